// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-hot-ranks.h"

#include "ns3/rdma-agenda.h"

namespace ns3::rdma
{

HotRanks::HotRanks(uint32_t ranks)
{
    constexpr uint32_t MOST_THAT_FIT = 256;
    m_lists.resize(ranks > MOST_THAT_FIT ? ranks : 0);
}

void
HotRanks::Place(uint32_t rank, uint32_t node)
{
    if (!m_lists.empty())
    {
        m_rankOfNode.resize(std::max<std::size_t>(m_rankOfNode.size(), node + 1));
        m_rankOfNode[node] = rank;
    }
}

HotRanks::Lists*
HotRanks::Relist(uint32_t rank)
{
    return m_lists.empty() ? nullptr : &(m_lists[rank] = {});
}

const HotMemory&
HotRanks::Find(uint32_t node) const
{
    return m_lists[node < m_rankOfNode.size() ? m_rankOfNode[node] : 0].onWakeUp;
}

void
HotRanks::PrefetchComing() const
{
    if (!m_lists.empty())
    {
        const auto [next, second, third] = Agenda::ListComingNodes();
        Find(third).PrefetchSelf();
        Find(second).PrefetchList();
        Find(next).PrefetchLines();
    }
}

void
HotRanks::PrefetchLeavers(const Group& group, const uint32_t* places, std::size_t count) const
{
    for (const auto stage :
         {&HotMemory::PrefetchSelf, &HotMemory::PrefetchList, &HotMemory::PrefetchLines})
    {
        for (std::size_t i = 0; i < count; ++i)
        {
            (m_lists[group.GetJobRank(places[i])].onLeave.*stage)();
        }
    }
}

} // namespace ns3::rdma
