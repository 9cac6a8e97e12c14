// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-flow-collector.h"

#include "rdma-ideal-time.h"

#include "ns3/rdma-processes.h"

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

FlowCollector::FlowCollector(const Fabric& fabric,
                             const std::vector<Flow>& flows,
                             const ApplicationContainer& applications)
{
    m_results.reserve(flows.size());
    for (const Flow& flow : flows)
    {
        m_results.push_back({flow, WorkStatus::STOPPED, std::nullopt, GetIdealTime(fabric, flow)});
    }
    for (auto application = applications.Begin(); application != applications.End(); ++application)
    {
        // Each has one of the two.
        (*application)
            ->TraceConnectWithoutContext("FlowEnd", MakeCallback(&FlowCollector::OnFlowEnd, this));
        (*application)
            ->TraceConnectWithoutContext("Resend", MakeCallback(&FlowCollector::OnResend, this));
    }
}

const std::vector<FlowResult>&
FlowCollector::GetResults() const
{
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
    if (Processes::GetCount() > 1)
    {
        m_ends.push_back(record);
    }
    else if (!m_results.empty())
    {
        Enter(record);
    }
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
    if (Processes::GetCount() > 1)
    {
        m_resends.push_back(flow);
    }
    else if (!m_results.empty())
    {
        ++m_results.at(flow).resentPackets;
    }
}

} // namespace ns3::rdma
