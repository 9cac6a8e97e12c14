// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_SUPERVISOR_H
#define RDMA_SUPERVISOR_H

#include "ns3/application-container.h"
#include "ns3/object.h"
#include "ns3/rdma-fabric.h"
#include "ns3/rdma-workload.h"
#include "ns3/traced-callback.h"

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace ns3::rdma
{

class ProgressTracker;

/// How a run ended.
struct RunOutcome
{
    WorkStatus status{WorkStatus::DONE}; ///< The worst of all flows and ranks.
    Time end;                            ///< When the last work ended, or the run was cut short.
    std::string cause; ///< Why the run was cut short, and any cycle of pauses; else empty.
};

/**
 * @ingroup gpu-rdma
 * Runs a simulation until its workloads have ended or cannot end, and says which.
 *
 * A plain Simulator::Run() also returns when the work is done or deadlocked, but has no stop time,
 * progress or outcome.
 */
class Supervisor : public Object
{
  public:
    /// The signature of the Progress trace source.
    using ProgressTracedCallback = void (*)(double fraction);

    static TypeId GetTypeId();

    Supervisor();
    ~Supervisor() override;
    Supervisor(const Supervisor&) = delete;
    Supervisor& operator=(const Supervisor&) = delete;

    /// Follows those of these applications that are a Workload. The run waits for no other.
    void Watch(const ApplicationContainer& applications);

    /// Ends the run at this time at the latest. What is due at that instant still happens.
    void SetStopTime(const Time& stop);

    /// Ends the run at the next check, or at this one if called from the Progress trace source.
    void Interrupt();

    /// Calls Simulator::Run(), then abandons what is unfinished.
    RunOutcome Run(const Fabric& fabric);

  private:
    void ScheduleCheck(Tick delay);
    void Check();
    Tick ChooseFluidInterval(Tick now);
    Tick MeasureStall(const WorkProgress& progress, Tick now);
    void End(WorkStatus status, Tick end, const std::string& cause);

    Time m_checkInterval;
    Time m_stallTime;
    std::optional<Time> m_stopTime;
    std::unique_ptr<ProgressTracker> m_workloads;
    TracedCallback<double> m_progressTrace;

    const Fabric* m_fabric{nullptr};
    bool m_interrupted{false};
    WorkProgress m_previous;
    Tick m_delay{0};
    bool m_hasFluids{false};
    Tick m_fluidInterval{0};
    uint64_t m_events{0};
    uint64_t m_dataFrames{0};
    Tick m_lastMovement{0};
    EventId m_check;
    std::optional<RunOutcome> m_outcome;
};

} // namespace ns3::rdma

#endif // RDMA_SUPERVISOR_H
