// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-rate-collector.h"

#include "ns3/rdma-processes.h"
#include "ns3/rdma-threads.h"

#include <algorithm>
#include <tuple>

namespace ns3::rdma
{

RateCollector::RateCollector(const NodeContainer& hosts, const Time& interval)
    : m_interval(std::max<Tick>(1, interval.GetTimeStep()))
{
    const Threads::SafeSinks safe;
    for (auto host = hosts.Begin(); host != hosts.End(); ++host)
    {
        if (!Processes::Runs(*host))
        {
            continue;
        }
        (*host)->GetObject<Nic>()->TraceConnectWithoutContext(
            "Rate",
            Callback<void, uint32_t, double>(
                [this, node = (*host)->GetId()](uint32_t queuePair, double rate) {
                    Threads::InOrder([this, node, queuePair, rate] {
                        Add({GetNowTicks(), node, queuePair, rate});
                    });
                }));
    }
}

void
RateCollector::Add(const RateChange& change)
{
    const auto [latest, isFirst] = m_latest.try_emplace({change.node, change.queuePair});
    if (!isFirst && m_changes[latest->second].time / m_interval == change.time / m_interval)
    {
        m_changes[latest->second] = change;
        return;
    }
    latest->second = m_changes.size();
    m_changes.push_back(change);
}

std::vector<RateChange>
RateCollector::GetResults() const
{
    std::vector<RateChange> changes = Processes::Gather(m_changes);
    std::sort(changes.begin(), changes.end(), [](const RateChange& a, const RateChange& b) {
        return std::tie(a.time, a.node, a.queuePair) < std::tie(b.time, b.node, b.queuePair);
    });
    return changes;
}

} // namespace ns3::rdma
