// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-supervisor.h"

#include "rdma-progress-tracker.h"

#include "ns3/rdma-coordinator.h"
#include "ns3/rdma-fabric-watch.h"
#include "ns3/rdma-pause-cycle.h"
#include "ns3/rdma-processes.h"
#include "ns3/rdma-setup-error.h"
#include "ns3/string.h"

#include <algorithm>

namespace ns3::rdma
{

NS_OBJECT_ENSURE_REGISTERED(Supervisor);

TypeId
Supervisor::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::rdma::Supervisor")
            .SetParent<Object>()
            .SetGroupName("GpuRdma")
            .AddConstructor<Supervisor>()
            .AddAttribute(
                "CheckInterval",
                "The simulated time between looks at the workloads while they make progress.",
                StringValue("50us"),
                MakeTimeAccessor(&Supervisor::m_checkInterval),
                MakeTimeChecker(NanoSeconds(1)))
            .AddAttribute(
                "StallTime",
                "How long no data may move, while flow control blocks a link, before that is a "
                "deadlock. The default is the detection time of SONiC's PFC watchdog.",
                StringValue("200ms"),
                MakeTimeAccessor(&Supervisor::m_stallTime),
                MakeTimeChecker(NanoSeconds(1)))
            .AddTraceSource("Progress",
                            "At each check: about what share of the bytes to send is acknowledged.",
                            MakeTraceSourceAccessor(&Supervisor::m_progressTrace),
                            "ns3::rdma::Supervisor::ProgressTracedCallback");
    return tid;
}

Supervisor::Supervisor()
    : m_workloads(std::make_unique<ProgressTracker>())
{
}

Supervisor::~Supervisor() = default;

void
Supervisor::Watch(const ApplicationContainer& applications)
{
    for (auto application = applications.Begin(); application != applications.End(); ++application)
    {
        if (const Ptr<Workload> workload = DynamicCast<Workload>(*application))
        {
            m_workloads->Add(workload);
        }
    }
}

void
Supervisor::SetStopTime(const Time& stop)
{
    m_stopTime = stop;
}

void
Supervisor::Interrupt()
{
    m_interrupted = true;
}

RunOutcome
Supervisor::Run(const Fabric& fabric)
{
    m_fabric = &fabric;
    m_hasFluids = fabric.GetNodes().GetN() > 0 && Coordinator::Of(fabric.GetNodes().Get(0));
    m_stopTime = std::min(m_stopTime.value_or(Time::Max()), Days(MAX_RUN_DAYS));
    m_outcome.reset();
    m_stallTime = AllowForWatchdogs(m_stallTime, fabric.GetSwitches());
    fabric.GetWatch().GetDeadlockWatch().SetEnabled(false);
    m_delay = m_checkInterval.GetTimeStep();
    ScheduleCheck(m_delay);
    Simulator::Run();
    m_check.Cancel();
    m_interrupted = Processes::Sum(m_interrupted ? 1 : 0) > 0;
    fabric.GetWatch().GetDeadlockWatch().SetEnabled(true);

    RunOutcome outcome = m_outcome.value_or(
        RunOutcome{WorkStatus::STOPPED,
                   Simulator::Now(),
                   m_interrupted ? "the run was interrupted" : "the simulator was stopped"});
    m_workloads->Abandon(outcome.status);
    outcome.status = m_workloads->SumAfresh().status;
    outcome.cause = outcome.status == WorkStatus::DONE ? "" : outcome.cause;
    return outcome;
}

void
Supervisor::ScheduleCheck(Tick delay)
{
    const Tick untilStop = std::max<Tick>(0, m_stopTime->GetTimeStep() - GetNowTicks());
    // The second step puts the check after all node events of its instant, on every engine.
    m_check = Simulator::Schedule(TimeStep(std::min(delay, untilStop)), [this] {
        m_check = Simulator::ScheduleNow([this] { Check(); });
    });
}

Tick
Supervisor::MeasureStall(const WorkProgress& progress, Tick now)
{
    const bool progressed =
        progress.doneBytes != m_previous.doneBytes || progress.lastEnd != m_previous.lastEnd;
    m_previous = progress;
    if (progressed || !progress.sending)
    {
        m_lastMovement = now;
        return 0;
    }
    uint64_t dataFrames = 0;
    for (const Ptr<Port>& port : m_fabric->GetPorts())
    {
        dataFrames += port->GetCounters().sentDataFrames;
    }
    dataFrames = Processes::Sum(dataFrames);
    m_lastMovement = std::exchange(m_dataFrames, dataFrames) != dataFrames ? now : m_lastMovement;
    return now - m_lastMovement;
}

// Fluids may take a second with a few events, and looking must stay a small part of a run.
Tick
Supervisor::ChooseFluidInterval(Tick now)
{
    if (!m_hasFluids)
    {
        return 0;
    }
    constexpr uint64_t EVENTS_PER_LOOK = 32;
    constexpr Tick PARTS = 8;
    const uint64_t events =
        Simulator::GetEventCount() - std::exchange(m_events, Simulator::GetEventCount());
    const bool isCheap = events > EVENTS_PER_LOOK * m_fabric->GetPorts().size();
    m_fluidInterval =
        std::min(isCheap ? m_fluidInterval / 2
                         : std::max(2 * m_fluidInterval, m_checkInterval.GetTimeStep()),
                 std::max(m_stallTime.GetTimeStep(), now / PARTS) / PARTS);
    return m_fluidInterval;
}

void
Supervisor::Check()
{
    const Tick now = GetNowTicks();
    WorkProgress progress = m_workloads->Sum();
    if (!progress.sending && progress.nextWakeUp == NEVER)
    {
        progress = m_workloads->SumAfresh();
    }
    const Tick stall = MeasureStall(progress, now);
    m_progressTrace(
        progress.totalBytes > 0 ? std::min(1.0, progress.doneBytes / progress.totalBytes) : 0);

    if (!progress.sending && progress.nextWakeUp == NEVER)
    {
        // Whoever is left waits for a message that nobody will send.
        const bool anyFailed = progress.status != WorkStatus::DONE;
        End(anyFailed ? WorkStatus::STOPPED : WorkStatus::DEADLOCK,
            progress.lastEnd,
            anyFailed ? DescribePauseCycle(m_fabric->GetEnds())
                      : "ranks wait for messages that nobody sends");
        return;
    }
    m_interrupted = Processes::Sum(m_interrupted ? 1 : 0) > 0;
    const bool mustEnd = m_interrupted || now >= m_stopTime->GetTimeStep();
    const bool stalled =
        stall > 2 * m_fabric->GetLongestRtt().GetTimeStep() &&
        (mustEnd || (stall >= m_stallTime.GetTimeStep() && progress.nextWakeUp == NEVER));
    std::string blockage = stalled ? DescribePauseCycle(m_fabric->GetEnds()) : "";
    if (stalled && blockage.empty() && stall >= m_stallTime.GetTimeStep())
    {
        blockage = DescribeBlockedPort(m_fabric->GetEnds());
    }
    if (!blockage.empty())
    {
        End(WorkStatus::DEADLOCK, now, blockage);
        return;
    }
    if (mustEnd)
    {
        End(WorkStatus::STOPPED,
            now,
            m_interrupted ? "the run was interrupted" : "the stop time was reached");
        return;
    }

    // Look less often while nothing moves, and sleep through what only waits for a clock.
    constexpr Tick CHECKS_PER_STALL = 8;
    // A host does no more in an interval for having more jobs, so looking at it must not cost more.
    constexpr uint64_t LOOKS_PER_INTERVAL = 10;
    const Tick interval =
        std::max(ChooseFluidInterval(now),
                 m_checkInterval.GetTimeStep() *
                     static_cast<Tick>(1 + m_workloads->GetLooksPerHost() / LOOKS_PER_INTERVAL));
    m_delay =
        stall > 0 ? std::min(2 * m_delay, m_stallTime.GetTimeStep() / CHECKS_PER_STALL) : interval;
    m_delay = std::max(m_delay, interval);
    const Tick untilWakeUp = std::max(interval, progress.nextWakeUp - now);
    ScheduleCheck(progress.sending ? std::min(m_delay, untilWakeUp) : untilWakeUp);
}

void
Supervisor::End(WorkStatus status, Tick end, const std::string& cause)
{
    m_outcome = RunOutcome{status, TimeStep(end), cause};
    Simulator::Stop();
}

} // namespace ns3::rdma
