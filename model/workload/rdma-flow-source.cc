// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-flow-source.h"

#include "ns3/rdma-node-trace.h"

#include <algorithm>
#include <utility>

namespace ns3::rdma
{

NS_OBJECT_ENSURE_REGISTERED(FlowSource);

TypeId
FlowSource::GetTypeId()
{
    static TypeId tid = TypeId("ns3::rdma::FlowSource")
                            .SetParent<Workload>()
                            .SetGroupName("GpuRdma")
                            .AddConstructor<FlowSource>()
                            .AddTraceSource("FlowEnd",
                                            "A flow completed, failed or was abandoned.",
                                            MakeNodeTraceAccessor(&FlowSource::m_flowEndTrace),
                                            "ns3::rdma::FlowRecord::TracedCallback");
    return tid;
}

void
FlowSource::DoDispose()
{
    m_running.clear();
    m_transport = nullptr;
    Workload::DoDispose();
}

void
FlowSource::SetFlows(const TypeId& transport, std::vector<Order> orders)
{
    m_transport = Transport::Of(GetNode(), transport);
    m_orders = std::move(orders);
    std::stable_sort(m_orders.begin(), m_orders.end(), [](const Order& a, const Order& b) {
        return a.start < b.start;
    });
    m_ended = {};
    for (std::size_t i = 0; i < m_orders.size(); ++i)
    {
        m_ended.totalBytes += static_cast<double>(m_orders[i].bytes);
        if (m_orders[i].start == NEVER)
        {
            m_waiting.emplace(m_orders[i].flow, i);
            m_orders[i].start = 0;
        }
    }
    m_timed = m_orders.size() - m_waiting.size();
}

void
FlowSource::Trigger(uint32_t flow)
{
    if (const auto waiting = m_waiting.extract(flow))
    {
        Order& order = m_orders[waiting.mapped()];
        order.start = std::max<Tick>(0, GetNowTicks() + 1 - GetStart());
        m_triggered.emplace(order.start, waiting.mapped());
        WakeUpForNext();
    }
}

void
FlowSource::OnWakeUp(Tick now)
{
    for (; m_started < m_timed && GetStart() + m_orders[m_started].start <= now; ++m_started)
    {
        Start(m_started);
    }
    while (!m_triggered.empty() && GetStart() + m_triggered.begin()->first <= now)
    {
        Start(m_triggered.extract(m_triggered.begin()).value().second);
    }
    while (!m_stops.empty() && GetStart() + m_stops.begin()->first <= now)
    {
        m_ended.lastEnd = now;
        End(m_stops.begin()->second, WorkStatus::STOPPED);
    }
    WakeUpForNext();
}

void
FlowSource::WakeUpForNext()
{
    const Tick next = std::min({m_started < m_timed ? m_orders[m_started].start : NEVER,
                                m_triggered.empty() ? NEVER : m_triggered.begin()->first,
                                m_stops.empty() ? NEVER : m_stops.begin()->first});
    WakeUpAt(next == NEVER ? NEVER : GetStart() + next);
}

void
FlowSource::Start(std::size_t order)
{
    const Order& flow = m_orders[order];
    if (flow.stop <= flow.start)
    {
        m_ended.lastEnd = GetNowTicks();
        End(order, WorkStatus::STOPPED);
        return;
    }
    const Ptr<Connection> connection = m_transport->Connect(
        flow.peer,
        {flow.priority, nullptr, std::nullopt, flow.udpPorts},
        [this](const WorkCompletion& completion) { OnCompletion(completion); });
    if (flow.rate.GetBitRate() > 0)
    {
        connection->SetRateLimit(flow.rate);
    }
    connection->Post({order, flow.verb, flow.bytes});
    m_running.emplace(order, connection);
    m_runningBytes += static_cast<double>(flow.bytes);
    if (flow.stop != NEVER)
    {
        m_stops.emplace(flow.stop, order);
    }
}

void
FlowSource::OnCompletion(const WorkCompletion& completion)
{
    m_ended.lastEnd = GetNowTicks();
    const bool hadStop = m_orders[completion.id].stop != NEVER;
    End(completion.id, ToWorkStatus(completion.status));
    if (hadStop)
    {
        WakeUpForNext();
    }
}

void
FlowSource::End(std::size_t order, WorkStatus status)
{
    FlowRecord record{m_orders[order].flow,
                      status,
                      GetStart() + m_orders[order].start,
                      GetNowTicks(),
                      {}};
    if (const auto running = m_running.extract(order))
    {
        m_stops.erase({m_orders[order].stop, order});
        record.counters = running.mapped()->GetCounters();
        running.mapped()->Close();
        m_runningBytes -= static_cast<double>(m_orders[order].bytes);
    }
    m_ended.doneBytes += static_cast<double>(record.counters.GetMovedBytes());
    m_ended.status = std::max(m_ended.status, status);
    m_flowEndTrace(record);
}

void
FlowSource::Abandon(WorkStatus status)
{
    while (!m_running.empty())
    {
        End(m_running.begin()->first, status);
    }
    while (m_started < m_timed)
    {
        End(m_started++, status);
    }
    for (const auto& [start, order] : std::exchange(m_triggered, {}))
    {
        End(order, status);
    }
    for (const auto& [flow, order] : std::exchange(m_waiting, {}))
    {
        End(order, status);
    }
    WakeUpAt(NEVER);
}

WorkProgress
FlowSource::GetProgress() const
{
    WorkProgress progress = m_ended;
    // The oldest stand for all, or each look at many flows would cost more than running them.
    constexpr int SAMPLES = 16;
    double moved = 0;
    double sampled = 0;
    auto flow = m_running.begin();
    for (int i = 0; i < SAMPLES && flow != m_running.end(); ++i, ++flow)
    {
        moved += static_cast<double>(flow->second->GetCounters().GetMovedBytes());
        sampled += static_cast<double>(m_orders[flow->first].bytes);
    }
    progress.doneBytes += moved > 0 ? moved * (m_runningBytes / sampled) : 0;
    progress.sending = !m_running.empty();
    progress.nextWakeUp = GetWakeUp();
    return progress;
}

} // namespace ns3::rdma
