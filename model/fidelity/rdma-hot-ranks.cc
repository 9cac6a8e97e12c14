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

// A line that is too far away becomes another, which only wastes a fetch.
template <std::size_t SIZE>
void
HotRanks::Pack(const HotMemory& hot, std::array<int32_t, SIZE>& list) const
{
    list = {};
    for (std::size_t i = 0; i < std::min(SIZE, hot.GetLines().size()); ++i)
    {
        list[i] = static_cast<int32_t>((reinterpret_cast<intptr_t>(hot.GetLines()[i]) -
                                        reinterpret_cast<intptr_t>(m_lists.data())) /
                                       LINE);
    }
}

template <std::size_t SIZE>
void
HotRanks::Fetch(const std::array<int32_t, SIZE>& list) const
{
    for (const int32_t line : list)
    {
        if (line == 0)
        {
            return;
        }
        PrefetchLine(reinterpret_cast<const char*>(m_lists.data()) + LINE * line);
    }
}

void
HotRanks::Relist(uint32_t rank, const HotMemory& onLeave, const HotMemory& onWakeUp)
{
    Pack(onLeave, m_lists[rank].onLeave);
    Pack(onWakeUp, m_lists[rank].onWakeUp);
}

const HotRanks::Lists&
HotRanks::Find(uint32_t node) const
{
    return m_lists[node < m_rankOfNode.size() ? m_rankOfNode[node] : 0];
}

void
HotRanks::PrefetchComing() const
{
    if (IsUsed())
    {
        const std::array<uint32_t, 3> nodes = Agenda::ListComingNodes();
        PrefetchObject(Find(nodes.back()).onWakeUp);
        Fetch(Find(nodes.front()).onWakeUp);
    }
}

void
HotRanks::PrefetchLeavers(const Group& group, const uint32_t* places, std::size_t count) const
{
    for (std::size_t i = 0; i < count; ++i)
    {
        PrefetchObject(m_lists[group.GetJobRank(places[i])].onLeave);
    }
    for (std::size_t i = 0; i < count; ++i)
    {
        Fetch(m_lists[group.GetJobRank(places[i])].onLeave);
    }
}

} // namespace ns3::rdma
