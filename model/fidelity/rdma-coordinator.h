// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_COORDINATOR_H
#define RDMA_COORDINATOR_H

#include "rdma-fidelity.h"
#include "rdma-situation.h"
#include "rdma-timetable.h"

#include "ns3/node.h"
#include "ns3/object.h"
#include "ns3/rdma-fluid-fabric.h"
#include "ns3/rdma-node-timer.h"
#include "ns3/traced-callback.h"

#include <boost/unordered/unordered_flat_map.hpp>
#include <map>
#include <unordered_map>

namespace ns3::rdma
{

class Activity;
class JobMeter;
class Nic;

/**
 * @ingroup gpu-rdma
 * Runs a fabric's traffic as fluids, and decides with each Activity when that needs packets. It
 * sees all hosts, so they must run in one order of time.
 */
class Coordinator : public Object
{
  public:
    /// The signature of the Cross trace source.
    using CrossTracedCallback = void (*)(const Port& port, const Frame& frame);

    static TypeId GetTypeId();

    /// @param home Any host of the fabric.
    Coordinator(Fidelity fidelity, const Ptr<Node>& home);

    /// @return That of a node's fabric, if the node is a host or the first; else null.
    static Ptr<Coordinator> Of(const Ptr<Node>& node);

    /// The routes or some links have changed, or will at this instant.
    void OnFabricChange();

    FidelityTotals GetTotals();

    /// Brings FluidFabric::GetTraffic() up to the present.
    void CountTraffic();

    Fidelity GetFidelity() const;
    FluidFabric& GetFabric();
    LearningLimits GetLimits() const;
    Tick GetPartTime() const;
    double GetMostPartBytes() const;

    /// Calls a function at a time that is not past.
    void Schedule(Tick due, std::function<void()> action);

    /// @return The situation with a key, which is made on first use.
    Situation& FindSituation(uint64_t key, Contention contention, uint64_t family = 0);

    /// @param backlog What the sender has to send, should its meter not know.
    Precedence FindPrecedence(const Nic& nic,
                              uint8_t priority,
                              const JobMeter* meter,
                              uint64_t backlog);

    /// @return A number that nothing else has got.
    uint64_t TakeNumber();

    /// @return The next of a sequence of random words that depends on the seed alone.
    uint64_t Draw();

    void AddFluidBytes(double bytes);
    void Report(const ReplayRecord& record) const;
    void Report(const Trail& trail, const FrameFields& header) const;

  protected:
    void DoDispose() override;

  private:
    friend class Activity;

    struct Phase
    {
        uint16_t count;
        Tick start;
        uint64_t bytes;
    };

    void Enrol(uint32_t fluid, Activity* activity);
    void Touch(uint32_t fluid);
    void WakeUpBy(Tick time);
    void OnDue(Tick now);
    void ReviewTouched(Tick now);
    bool DrawCheck();
    void AddCheck(double asFluid, double byPackets);

    Fidelity m_fidelity;
    Time m_settleTime;
    Time m_partTime;
    uint64_t m_learningBytes{0};
    double m_tolerance{0};
    double m_checkShare{0};
    TracedCallback<const ReplayRecord&> m_replayTrace;
    TracedCallback<const Port&, const Frame&> m_crossTrace;

    FluidFabric m_fabric;
    bool m_fabricHasChanged{false};
    std::vector<Activity*> m_activities; ///< By fluid.
    std::vector<uint32_t> m_touched;
    uint32_t m_learners{0};
    uint32_t m_onPackets{0};
    std::unordered_map<uint64_t, Situation> m_situations;
    std::unordered_map<uint64_t, Family> m_families;
    boost::unordered_flat_map<const JobMeter*, Phase> m_phases;
    Timetable<std::function<void()>> m_events;
    NodeTimer m_timer;
    uint64_t m_numbers{0};
    uint64_t m_seed;
    uint64_t m_draws{0};

    double m_fluidBytes{0};
    double m_movedBytes{0};
    double m_contendedBytes{0};
    double m_unlearntBytes{0};
    uint64_t m_checks{0};
    double m_checkedAsFluid{0};
    double m_checkedByPackets{0};
    double m_worstCheckError{0};
};

} // namespace ns3::rdma

#endif // RDMA_COORDINATOR_H
