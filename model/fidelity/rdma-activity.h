// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_ACTIVITY_H
#define RDMA_ACTIVITY_H

#include "rdma-coordinator.h"

#include "ns3/rdma-footprint.h"

#include <memory>

namespace ns3::rdma
{

/// Activities that follow each other on the same connections, and so share a rate control's state.
struct Lineage
{
    uint64_t number;
    std::optional<Tick> lastContention{};
    bool expectsPackets{false}; ///< Its latest activity went by packets, which are still needed.
};

/// What an activity has met, as far as that tells situations apart.
struct Crowding
{
    uint32_t level; ///< Zero if it has its links to itself; higher as it gets slower.
    bool isRecent;  ///< Its rate control may still be recovering from earlier contention.
};

/**
 * @ingroup gpu-rdma
 * Work that moves as one fluid: a call, or the backlog of a connection. It goes in stints, each
 * either as that fluid or as a part that packets run.
 *
 * The fluid flows during a part too. It then keeps others from the links, and shows what an ideal
 * rate control would have served in the time that the packets took.
 */
class Activity
{
  public:
    Activity(const Activity&) = delete;
    Activity& operator=(const Activity&) = delete;
    virtual ~Activity();

    bool IsActive() const
    {
        return m_fluid.has_value();
    }

  protected:
    /// With a smaller share of its own contention, a call does not stir its rate control.
    static constexpr double LEAST_CONTENTION = 0.1;

    /// The fluid, for a unit of work of the subclass's choice.
    struct Plan
    {
        std::shared_ptr<const Footprint> footprint;
        double pace;    ///< Ticks for a unit, at full speed.
        double payload; ///< Bytes in a unit.
        Precedence precedence;
        double ownContention{0}; ///< The share of its bytes that contend with each other.
    };

    /// Work that packets run.
    struct Part
    {
        double units;
        double latency; ///< The ticks from the fluid's end until theirs, if all is ideal.
        bool isMeasured;
        double missed{0}; ///< The units whose bytes it lacks, since it takes their time with fewer.
    };

    /// @param isCall Its pace allows for its slowest link, and others of its kind are like it.
    Activity(const Ptr<Coordinator>& coordinator, Lineage& lineage, bool isCall);

    /// Starts at position zero.
    void Begin();

    /// Makes packets that already run the present stint.
    void AdoptPart(const Part& part);

    /// Its part was charged to a situation before it began.
    void MarkPaid();

    /// Counts the present part towards a situation, even if it gives no sample there.
    void PassThrough(Situation& situation);

    void EndPart();

    /// Stops, at the end or before.
    void End();

    /// Takes up a new MakePlan().
    void Replan();

    Coordinator& GetCoordinator() const;
    double GetPosition() const;
    double GetSpeed() const;
    bool IsOnPackets() const;

    /// @return Whether the packets of its part have missed a rival that was a fluid.
    bool IsOvertaken() const;

    /// @return Whether a next part would be needed too.
    bool WantsPackets() const;

    /// @return Whether its last part was too fast for that reason, and it has yet to make up for
    /// it.
    bool IsInDebt() const;

    bool WasContendedRecently() const;

    /// @return The link that last held it back, or FluidNetwork::NO_LINK.
    uint32_t GetLastBound() const;

  private:
    friend class Coordinator;

    struct Stint
    {
        Tick start{0};
        double served{0}; ///< Of the fluid, at the start.
        double stretch{1};
        std::optional<uint64_t> draw{};
        Crowding worst{0, false};
        Situation* situation{nullptr};
        std::vector<Situation*> passed{};
        std::optional<Part> part{};
        bool isAssessed{false};
        bool isPilot{false};
        bool learns{false};
        bool isChecked{false};
        bool isOvertaken{false};
        bool isSpoilt{false};   ///< The fabric has changed under it.
        bool isTooShort{false}; ///< For packets to take over.
        bool endsAtMark{false};
        bool isPaid{false}; ///< Its packets were charged to a situation.
        bool isUnlearnt{false};
    };

    virtual Plan MakePlan() = 0;

    /// @return The position at which OnMark() is next due.
    virtual double GetMark() const = 0;

    /// @param late The ticks by which that is past.
    virtual void OnMark(double late) = 0;

    /// So many more units have moved as a fluid.
    virtual void OnFlow(double units) = 0;

    /// Starts packets from the present position, unless too little is left.
    virtual std::optional<Part> StartPart(bool settlesSlowly) = 0;

    virtual Situation& FindSituation(const Crowding& crowding) = 0;

    // The coordinator's steps, in order, after any change.
    void Assess(Tick now);
    void Lead(Tick now);
    void Decide(Tick now);
    void WatchRivals(Tick now);

    void OnGoal(Tick now);
    void Account(Tick now);
    bool IsNew() const;

    template <typename Visitor>
    void ForEachRival(Visitor visit) const
    {
        // Bursts collide on a link that is far from full on average.
        constexpr double TIGHT = 0.6;
        GetNetwork().ForEachRival(
            *m_fluid,
            m_plan.footprint->isGuessed ? 0 : TIGHT,
            [&](uint32_t fluid) { visit(*m_coordinator->m_activities[fluid]); });
    }

    /**
     * Goes through its rivals, theirs and so on, until `stops` is true of one. In a large fabric
     * all are linked, so it goes past its own only while their packets would be few.
     * @return Whether it stopped.
     */
    bool SearchRivals(const std::function<bool(Activity&)>& stops, bool goesPastOwn = true) const;

    FluidNetwork& GetNetwork() const;
    const Activity* FindLearner() const;
    void StartFluid(Tick now);
    void StopFluid();
    void TouchRivals() const;
    double GetServed(Tick now) const;
    void NextStint(Tick now);
    bool SpraysOnFullLink() const;
    void CountContention(double units, Tick now);
    void CountFlow(double units);
    uint32_t MeasureLevel() const;
    void ExpectPackets();
    void SetLearns(bool learns);
    void SetPilot(bool isPilot, Tick now);
    bool GoByPackets(Tick now);
    void Join(const Activity& learner, Tick now);
    double EstimatePartBytes() const;
    bool PayForRivals();
    void ChargeTo(Situation* situation);
    double FindStretch();
    void SetGoal();

    Ptr<Coordinator> m_coordinator;
    Lineage& m_lineage;
    bool m_isCall;
    Plan m_plan{};
    std::optional<uint32_t> m_fluid;
    Stint m_stint;
    double m_position{0};  ///< At the start of the stint.
    double m_accounted{0}; ///< The links have counted the bytes up to here.
    double m_reached{0};   ///< The last mark.
    double m_countedServed{0};
    double m_countedContended{0};
    uint32_t m_lastBound{FluidNetwork::NO_LINK};
    mutable uint64_t m_search{0};
};

} // namespace ns3::rdma

#endif // RDMA_ACTIVITY_H
