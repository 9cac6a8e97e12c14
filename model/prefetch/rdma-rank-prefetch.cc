// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-prefetcher.h"

#include "ns3/rdma-job-rank.h"
#include "ns3/rdma-messenger.h"
#include "ns3/rdma-scheduled-collective.h"

#include <utility>

namespace ns3::rdma
{

// A message passes through some fifty lines on its way from the NIC to the algorithm and back.
void
Prefetcher::ListRank(HotMemory& hot, uint32_t turns)
{
    const Node& node = *m_nic->node;
    const Ptr<JobRank> rank =
        node.GetNApplications() == 1 ? DynamicCast<JobRank>(node.GetApplication(0)) : nullptr;
    const Messenger* messenger = rank ? rank->GetMessenger(0) : nullptr;
    if (messenger == nullptr)
    {
        return;
    }
    const Courier& courier = *messenger->m_courier;
    const int64_t writes = courier.m_completedWrites + courier.m_receivedWrites;
    if (constexpr int64_t MOST_TURNS_PER_WRITE = 4;
        (writes - std::exchange(m_seenWrites, writes)) * MOST_TURNS_PER_WRITE < turns ||
        messenger->m_exchanges.size() > FEW)
    {
        return;
    }
    hot.Add(*messenger);
    hot.Add(*messenger->m_gpu);
    ListCourier(courier, hot);
    for (const auto& exchange : messenger->m_exchanges)
    {
        hot.Add(exchange);
        // Every mailbox of a rank is a collective.
        if (const auto* scheduled = dynamic_cast<const ScheduledCollective*>(
                static_cast<const Collective*>(exchange.second.mailbox)))
        {
            ListCollective(*scheduled, hot);
        }
    }
    for (const NicCore::Recent& recent : m_nic->m_recent)
    {
        if (recent.queuePair != nullptr)
        {
            ListMessages(*recent.queuePair, hot);
        }
    }
    hot.Tidy();
}

void
Prefetcher::ListMessages(const QueuePairBase& base, HotMemory& hot)
{
    hot.Add(base);
    hot.Add(*base.m_completions);
    ListIfShort(base.m_sends, hot);
    if (const auto* reliable = dynamic_cast<const QueuePair*>(&base))
    {
        hot.AddRange(&reliable->m_requests, &reliable->m_resendHandler);
        ListIfShort(reliable->m_requests, hot);
    }
    if (const auto* waiting = base.m_reporting.m_waiting.get())
    {
        hot.Add(*waiting);
        ListIfShort(waiting->entries, hot);
    }
}

void
Prefetcher::ListCourier(const Courier& courier, HotMemory& hot)
{
    hot.Add(*courier.m_meter);
    hot.Add(*courier.m_transport);
    hot.Add(courier.GetNic());
    hot.Add(courier.m_directory->ranks[courier.m_rank]);
    for (const auto& route : courier.m_routes)
    {
        hot.Add(route);
        hot.AddItems(route.second.connections);
        ListIfShort(route.second.open, hot);
        for (const Ptr<Connection>& connection : route.second.connections)
        {
            // The transport's class is its own secret.
            const auto* bytes = reinterpret_cast<const char*>(PeekPointer(connection));
            hot.AddRange(bytes, bytes + 96);
        }
    }
}

void
Prefetcher::ListCollective(const ScheduledCollective& collective, HotMemory& hot)
{
    hot.Add(collective);
    if (collective.m_strands.size() <= FEW)
    {
        hot.AddItems(collective.m_strands);
        hot.AddItems(collective.m_schedules);
        for (const Schedule& schedule : collective.m_schedules)
        {
            hot.AddItems(schedule.m_runs);
        }
    }
}

} // namespace ns3::rdma
