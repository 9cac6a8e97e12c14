// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-flow-source.h"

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
                                            MakeTraceSourceAccessor(&FlowSource::m_flowEndTrace),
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
    for (const Order& order : m_orders)
    {
        m_ended.totalBytes += static_cast<double>(order.bytes);
    }
}

void
FlowSource::OnWakeUp(Tick now)
{
    for (; m_started < m_orders.size() && GetStart() + m_orders[m_started].start <= now;
         ++m_started)
    {
        const Order& order = m_orders[m_started];
        const Ptr<Connection> connection = m_transport->Connect(
            order.peer,
            {order.priority, nullptr, std::nullopt, order.udpPorts},
            [this](const WorkCompletion& completion) { OnCompletion(completion); });
        connection->Post({m_started, order.verb, order.bytes});
        m_running.emplace(m_started, connection);
        m_runningBytes += static_cast<double>(order.bytes);
    }
    WakeUpAt(m_started < m_orders.size() ? GetStart() + m_orders[m_started].start : NEVER);
}

void
FlowSource::OnCompletion(const WorkCompletion& completion)
{
    m_ended.lastEnd = GetNowTicks();
    End(completion.id, ToWorkStatus(completion.status));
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
    while (m_started < m_orders.size())
    {
        End(m_started++, status);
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
