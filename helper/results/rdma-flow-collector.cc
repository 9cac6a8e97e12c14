// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-flow-collector.h"

#include "rdma-ideal-time.h"

#include "ns3/rdma-fabric-watch.h"
#include "ns3/rdma-flow-sink.h"
#include "ns3/rdma-processes.h"
#include "ns3/rdma-threads.h"
#include "ns3/simulator.h"

#include <algorithm>

namespace ns3::rdma
{

std::optional<double>
FlowResult::GetSlowdown() const
{
    if (!completionTime || !idealTime)
    {
        return std::nullopt;
    }
    return completionTime->GetDouble() / idealTime->GetDouble();
}

const std::string&
FlowResult::GetTraffic() const
{
    static const std::string none;
    return flow.traffic ? *flow.traffic : none;
}

FlowCollector::FlowCollector(const Fabric& fabric,
                             const std::vector<Flow>& flows,
                             const ApplicationContainer& applications)
    : m_fabric(fabric),
      m_ended(flows.size())
{
    fabric.GetWatch().GetRerouteTrace().ConnectWithoutContext(
        MakeCallback(&FlowCollector::ReviewRunningFlows, this));
    m_results.reserve(flows.size());
    for (const std::optional<Time>& ideal : GetIdealTimes(fabric, flows))
    {
        m_results.push_back({flows[m_results.size()], WorkStatus::STOPPED, std::nullopt, ideal});
    }
    const Threads::SafeSinks safe;
    const auto onEnd = MakeCallback(&FlowCollector::OnFlowEnd, this);
    const auto onResend = MakeCallback(&FlowCollector::OnResend, this);
    const auto ends = FlowSource::GetTypeId().LookupTraceSourceByName("FlowEnd");
    const auto resends = FlowSink::GetTypeId().LookupTraceSourceByName("Resend");
    for (auto application = applications.Begin(); application != applications.End(); ++application)
    {
        if (!ends->ConnectWithoutContext(PeekPointer(*application), onEnd))
        {
            resends->ConnectWithoutContext(PeekPointer(*application), onResend);
        }
    }
}

FlowCollector::~FlowCollector()
{
    m_fabric.GetWatch().GetRerouteTrace().DisconnectWithoutContext(
        MakeCallback(&FlowCollector::ReviewRunningFlows, this));
}

void
FlowCollector::ReviewRunningFlows()
{
    for (uint32_t i = 0; i < m_results.size(); ++i)
    {
        const Flow& flow = m_results[i].flow;
        const uint32_t active = flow.verb == Opcode::READ ? flow.destination : flow.source;
        if (!m_ended[i] && flow.start <= Simulator::Now() &&
            Processes::Runs(m_fabric.GetNodes().Get(active)))
        {
            ReviewIdeal(i);
        }
    }
}

// The way around a fault may be faster than the shortest path was.
void
FlowCollector::ReviewIdeal(uint32_t flow)
{
    if (!m_fabric.GetWatch().HasChanged())
    {
        return;
    }
    const FlowResult& result = m_results[flow];
    const Tick ticks = FindIdealTicks(m_fabric, result.flow);
    if (ticks < (result.idealTime ? result.idealTime->GetTimeStep() : NEVER))
    {
        m_betterIdeals.push_back({flow, ticks});
    }
}

const std::vector<FlowResult>&
FlowCollector::GetResults() const
{
    for (const Ideal& ideal : Processes::Gather(std::exchange(m_betterIdeals, {})))
    {
        std::optional<Time>& known = m_results.at(ideal.flow).idealTime;
        known = std::min(known.value_or(Time::Max()), TimeStep(ideal.ticks));
    }
    for (const FlowRecord& record : Processes::Gather(std::exchange(m_ends, {})))
    {
        Enter(record);
    }
    for (const uint32_t flow : Processes::Gather(std::exchange(m_resends, {})))
    {
        ++m_results.at(flow).resentPackets;
    }
    return m_results;
}

std::vector<FlowResult>
FlowCollector::TakeResults()
{
    GetResults();
    return std::move(m_results);
}

void
FlowCollector::OnFlowEnd(const FlowRecord& record)
{
    Threads::InOrder([this, record] {
        m_ended.at(record.flow) = true;
        if (record.status == WorkStatus::DONE && !m_results.empty())
        {
            ReviewIdeal(record.flow);
        }
        if (Processes::GetCount() > 1)
        {
            m_ends.push_back(record);
        }
        else if (!m_results.empty())
        {
            Enter(record);
        }
    });
}

void
FlowCollector::Enter(const FlowRecord& record) const
{
    FlowResult& result = m_results.at(record.flow);
    result.flow.start = TimeStep(record.start);
    result.status = record.status;
    if (record.status == WorkStatus::DONE)
    {
        result.completionTime = TimeStep(record.end - record.start);
    }
    result.resentPackets += record.counters.resentPackets;
    result.timeouts = record.counters.timeouts;
    result.ackedBytes = record.counters.GetMovedBytes();
}

void
FlowCollector::OnResend(uint32_t flow)
{
    Threads::InOrder([this, flow] {
        if (Processes::GetCount() > 1)
        {
            m_resends.push_back(flow);
        }
        else if (!m_results.empty())
        {
            ++m_results.at(flow).resentPackets;
        }
    });
}

} // namespace ns3::rdma
