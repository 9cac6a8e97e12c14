// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-deadlock-watch.h"

#include "rdma-pause-cycle.h"
#include "rdma-route-builder.h"

#include "ns3/rdma-outline.h"
#include "ns3/rdma-processes.h"
#include "ns3/rdma-switch.h"
#include "ns3/rdma-workload.h"
#include "ns3/simulator.h"

#include <algorithm>
#include <iostream>
#include <string>
#include <utility>
#include <vector>

namespace ns3::rdma
{

namespace
{

constexpr Tick LOOKS_PER_STALL = 8;

Time
GetSupervisorStallTime()
{
    TypeId::AttributeInformation attribute;
    TypeId::LookupByName("ns3::rdma::Supervisor").LookupAttributeByName("StallTime", &attribute);
    return DynamicCast<const TimeValue>(
               attribute.checker->CreateValidValue(*attribute.initialValue))
        ->Get();
}

std::vector<Ptr<Workload>>
ListWorkloads(const NodeContainer& nodes)
{
    std::vector<Ptr<Workload>> workloads;
    for (auto node = nodes.Begin(); node != nodes.End(); ++node)
    {
        for (uint32_t i = 0; i < (*node)->GetNApplications(); ++i)
        {
            if (const Ptr<Workload> workload = DynamicCast<Workload>((*node)->GetApplication(i)))
            {
                workloads.push_back(workload);
            }
        }
    }
    return workloads;
}

} // namespace

Time
AllowForWatchdogs(Time stallTime, const NodeContainer& nodes)
{
    for (auto node = nodes.Begin(); node != nodes.End(); ++node)
    {
        if (const Ptr<Switch> device = Outline::Of(*node).GetLike<Switch>())
        {
            stallTime = std::max(stallTime, 2 * device->GetWatchdog().GetDetectionTime());
        }
    }
    return stallTime;
}

DeadlockWatch::DeadlockWatch(const NodeContainer& nodes)
    : m_nodes(nodes),
      m_stallTime(GetSupervisorStallTime())
{
}

void
DeadlockWatch::SetEnabled(bool enabled)
{
    m_enabled = enabled;
}

Tick
DeadlockWatch::GetInterval() const
{
    return m_stallTime.GetTimeStep() / LOOKS_PER_STALL;
}

// Under MPI all processes would have to look at once, which one of them cannot bring about.
void
DeadlockWatch::OnStall()
{
    if (m_enabled && Processes::GetCount() == 1 && !std::exchange(m_checkIsDue, true))
    {
        // The delay is beyond any window of the batched engine, so all nodes are at one time then.
        Simulator::ScheduleWithContext(Simulator::NO_CONTEXT,
                                       std::max(MilliSeconds(1), TimeStep(GetInterval())),
                                       [this] { Check(); });
    }
}

void
DeadlockWatch::Check()
{
    m_checkIsDue = false;
    const Outline::Ends ends = ListEnds(m_nodes);
    uint64_t dataFrames = 0;
    for (const LinkEnd* end : ends)
    {
        dataFrames += end->GetPort()->GetCounters().sentDataFrames;
    }
    if (std::exchange(m_dataFrames, dataFrames) != dataFrames)
    {
        m_lastMovement = Simulator::Now();
    }
    const std::vector<Ptr<Workload>> workloads = ListWorkloads(m_nodes);
    const auto waitsForClock = [](const Ptr<Workload>& workload) {
        return workload->GetProgress().nextWakeUp != NEVER;
    };
    if (!m_enabled || Simulator::Now() - m_lastMovement < AllowForWatchdogs(m_stallTime, m_nodes) ||
        std::any_of(workloads.begin(), workloads.end(), waitsForClock))
    {
        return;
    }
    std::string cause = DescribePauseCycle(ends);
    cause = cause.empty() ? DescribeBlockedPort(ends) : cause;
    if (cause.empty())
    {
        return;
    }
    std::clog << "gpu-rdma: deadlock: " << cause << "\n";
    for (const Ptr<Workload>& workload : workloads)
    {
        workload->Abandon(WorkStatus::DEADLOCK);
    }
    Simulator::Stop();
}

} // namespace ns3::rdma
