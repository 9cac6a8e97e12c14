// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_SITUATION_H
#define RDMA_SITUATION_H

#include "ns3/rdma-ticks.h"

#include <optional>
#include <vector>

namespace ns3::rdma
{

/// When packets have told enough of a situation.
struct LearningLimits
{
    Tick settleTime;
    double bytes;
    double tolerance;
};

/// What the outcome of a situation depends on, and so how it comes to be known.
enum class Contention : uint8_t
{
    NONE,    ///< Nothing: two runs agree.
    FRESH,   ///< Chance, since the rate control was at rest: a few episodes tell.
    LASTING, ///< The rate control's history too: it has to settle.
};

/// What the contended situations of one kind of call share.
struct Family
{
    double spentBytes{0};          ///< Of packets, counted as they start.
    std::vector<double> stretches; ///< For those that have no sample of their own.
};

/// @return The number of a positive value's class, with so many classes to a doubling.
int64_t Classify(double value, double classesPerOctave);

/**
 * @ingroup gpu-rdma
 * What packets have shown of one kind of activity under one kind of contention. That is its
 * stretch: the service that it needs, over what an ideal rate control would need.
 */
class Situation
{
  public:
    Situation(const LearningLimits& limits, Contention contention, Family* family = nullptr);

    bool IsKnown() const;
    bool SettlesSlowly() const;

    /**
     * One lineage stays by packets until its rate control has settled.
     * @param joins Whether it may do so beside another, while that is cheap.
     * @return Whether this one is to.
     */
    bool TryToLead(uint64_t lineage, bool joins, Tick now);

    /// Packets begin in it, which would take so long alone.
    void AddPilot(double ticks, double bytes);

    /// They have ended, or gone on to another situation. @return The fluids that were waiting.
    std::vector<uint32_t> RemovePilot(uint64_t lineage, Tick now);

    /// Has a fluid told when a pilot ends. @return Whether a first sample comes within such work.
    bool Follow(uint32_t fluid, double ticks);

    /// @return Whether its family may start so many more bytes as packets for its sake.
    bool CanAfford(double bytes) const;

    /// @return Whether it has so much left that the rivals of rivals may be packets too.
    bool CanAffordNeighbours() const;

    bool HasCostLittle() const;

    /// Counts such packets.
    void Charge(double bytes);

    /// Counts packets that ran in it, or through it, and gave no sample.
    void Pass(Tick start, Tick end, double bytes);

    /// @param slack How many times less than the stretch their whole time depends on it.
    void AddSample(Tick start, Tick end, double bytes, double stretch, double slack);

    /// @param draw Chooses one sample. With none, they are averaged.
    std::optional<double> GetStretch(std::optional<uint64_t> draw) const;

    bool isAwaited{false}; ///< A call goes by packets for it, and lacks some ranks yet.

  private:
    struct Sample
    {
        double stretch;
        Tick covered;
    };

    void Summarise();

    LearningLimits m_limits;
    Contention m_contention;
    Family* m_family;
    bool m_agrees{false};
    bool m_isNoisy{false};         ///< The mean of the samples is not yet within the tolerance.
    std::vector<Sample> m_samples; ///< Of the later half of the time covered.
    double m_typical{1};
    Tick m_lastSampleEnd{0};
    uint32_t m_episodes{0};       ///< Samples that began after all earlier ones had ended.
    uint32_t m_steadyEpisodes{0}; ///< The last so many agreed.
    Tick m_covered{0};            ///< The time in which any packets ran in it.
    Tick m_coveredUntil{0};
    double m_startedBytes{0};
    double m_endedBytes{0};
    double m_chargedBytes{0};
    uint64_t m_leader{0};
    Tick m_leadsUntil{-1};
    uint32_t m_pilots{0};
    double m_pilotTicks{0};
    std::vector<uint32_t> m_followers;
};

} // namespace ns3::rdma

#endif // RDMA_SITUATION_H
