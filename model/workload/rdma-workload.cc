// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-workload.h"

#include "ns3/abort.h"
#include "ns3/rdma-hot-memory.h"

namespace ns3::rdma
{

std::string
ToString(WorkStatus status)
{
    switch (status)
    {
    case WorkStatus::DONE:
        return "done";
    case WorkStatus::STOPPED:
        return "stopped";
    case WorkStatus::RETRY_EXCEEDED:
        return "retry-exceeded";
    case WorkStatus::NO_ROUTE:
        return "no-route";
    case WorkStatus::DEADLOCK:
        return "deadlock";
    }
    NS_ABORT_MSG("Unknown status");
}

WorkStatus
ToWorkStatus(CompletionStatus status)
{
    switch (status)
    {
    case CompletionStatus::SUCCESS:
        return WorkStatus::DONE;
    case CompletionStatus::NO_ROUTE:
        return WorkStatus::NO_ROUTE;
    default:
        return WorkStatus::RETRY_EXCEEDED;
    }
}

WorkProgress&
WorkProgress::operator+=(const WorkProgress& other)
{
    doneBytes += other.doneBytes;
    totalBytes += other.totalBytes;
    sending = sending || other.sending;
    nextWakeUp = std::min(nextWakeUp, other.nextWakeUp);
    lastEnd = std::max(lastEnd, other.lastEnd);
    status = std::max(status, other.status);
    messageBalance += other.messageBalance;
    return *this;
}

NS_OBJECT_ENSURE_REGISTERED(Workload);

TypeId
Workload::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::rdma::Workload").SetParent<Application>().SetGroupName("GpuRdma");
    return tid;
}

// Application's own start and stop are plain events, which engines order differently against a
// frame that arrives at the same instant.
void
Workload::DoInitialize()
{
    const Tick now = GetNowTicks();
    m_start = now + m_startTime.GetTimeStep();
    m_wakeUpTimer.Bind<&Workload::Fire>(GetNode(), this);
    m_wakeUpTimer.Set(m_start);
    if (!m_stopTime.IsZero())
    {
        m_stopTimer.Bind<&Workload::Stop>(GetNode(), this);
        m_stopTimer.Set(now + m_stopTime.GetTimeStep());
    }
    Object::DoInitialize(); // NOLINT(bugprone-parent-virtual-call): see above
}

void
Workload::DoDispose()
{
    m_wakeUpTimer.Unbind();
    m_stopTimer.Unbind();
    Application::DoDispose();
}

void
Workload::Fire(Tick now)
{
    OnWakeUp(now);
}

void
Workload::Stop(Tick /* now */)
{
    Abandon(WorkStatus::STOPPED);
}

void
Workload::WakeUpAt(Tick time)
{
    m_wakeUpTimer.Set(time);
}

Tick
Workload::GetWakeUp() const
{
    return m_wakeUpTimer.IsBound() ? m_wakeUpTimer.GetDeadline() : GetNowTicks();
}

void
Workload::ListTimer(HotMemory& hot) const
{
    hot.AddRange(this, reinterpret_cast<const char*>(this) + 1); // Its table of methods.
    hot.Add(m_wakeUpTimer);
    m_wakeUpTimer.ListHotMemory(hot);
}

Tick
Workload::GetStart() const
{
    return m_start;
}

} // namespace ns3::rdma
