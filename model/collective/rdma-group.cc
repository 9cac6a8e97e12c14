// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-group.h"

#include "ns3/rdma-gpu.h"
#include "ns3/rdma-link.h"

#include <cmath>
#include <numeric>
#include <set>

namespace ns3::rdma
{

Group::Group(std::vector<uint32_t> members,
             const RankDirectory& directory,
             const GroupCosts& costs,
             uint32_t number,
             const std::vector<uint32_t>& servers)
    : m_members(std::move(members)),
      m_islands(m_members.size()),
      m_slots(m_members.size()),
      m_number(number),
      m_costs(costs)
{
    m_first = m_members.empty() ? 0 : m_members.front();
    m_stride = GetSize() > 1 ? m_members[1] - std::min(m_members[1], m_first) : 1;
    for (uint32_t rank = 0; rank < GetSize(); ++rank)
    {
        m_stride = m_members[rank] == m_first + uint64_t{rank} * m_stride ? m_stride : 0;
    }
    std::map<uint32_t, uint32_t> islandOfServer;
    for (const uint32_t server : servers)
    {
        islandOfServer.emplace(server, islandOfServer.size());
    }
    std::map<uint32_t, uint32_t> leafOfRail;
    std::vector<std::multimap<uint32_t, uint32_t>> ranksByRail;
    for (uint32_t rank = 0; rank < GetSize(); ++rank)
    {
        const RankAddress& address = directory.ranks.at(m_members[rank]);
        m_islands[rank] =
            islandOfServer.emplace(address.server, islandOfServer.size()).first->second;
        ranksByRail.resize(islandOfServer.size());
        ranksByRail[m_islands[rank]].emplace(address.rail, rank);
        m_spansLeaves =
            m_spansLeaves ||
            leafOfRail.emplace(address.rail, address.leaf).first->second != address.leaf;
        if (m_stride == 0)
        {
            m_ranks.emplace(m_members[rank], rank);
        }
    }
    for (const auto& island : ranksByRail)
    {
        std::set<uint32_t> rails;
        for (const auto& [rail, rank] : island)
        {
            rails.insert(rail);
            m_slots[rank] = m_order.size() - m_islandStarts.back();
            m_order.push_back(rank);
        }
        m_islandStarts.push_back(m_order.size());
        m_largestIsland = std::max<uint32_t>(m_largestIsland, island.size());
        m_rails = std::max<uint32_t>(m_rails, rails.size());
        m_isRegular = m_isRegular && rails.size() == island.size() &&
                      island.size() == ranksByRail.front().size();
        m_squad = std::gcd<uint32_t>(m_squad, island.size());
    }

    // As NCCL's ncclP2pSchedule(): triangular numbers modulo a power of two are all different.
    m_squad = GetIslandCount() > 1 ? std::gcd(m_squad, 8U) : m_squad;
    const uint32_t squads = GetSize() / m_squad;
    const uint32_t modulus = 1U << static_cast<uint32_t>(std::ceil(std::log2(squads)));
    for (uint32_t i = 0, distance = 0; i < modulus; distance = (distance + ++i) % modulus)
    {
        if (distance < squads)
        {
            m_distances.push_back(distance);
        }
    }
}

uint32_t
Group::GetPartner(uint32_t rank, uint32_t round, bool isSend) const
{
    const auto move = [isSend](uint32_t place, uint32_t by, uint32_t count) {
        return (isSend ? place + by : place + count - by) % count;
    };
    const uint32_t place = GetIslandStart(GetIsland(rank)) + GetSlot(rank);
    return GetInOrder(move(place / m_squad, m_distances[round / m_squad], m_distances.size()) *
                          m_squad +
                      move(place % m_squad, round % m_squad, m_squad));
}

uint32_t
Group::FindRank(uint32_t jobRank) const
{
    // With a stride the map is empty, so it refuses what is no member.
    const uint32_t rank = m_stride > 0 ? (jobRank - m_first) / m_stride : GetSize();
    return rank < GetSize() && m_first + rank * m_stride == jobRank ? rank : m_ranks.at(jobRank);
}

GroupCosts
EstimateCosts(const Gpu& gpu, const HostLinks& nvLink, const HostLinks& network)
{
    const HopCost copy{TimeStep(gpu.GetCopyLatency()).GetSeconds(),
                       static_cast<double>(gpu.GetCopyRate().GetBitRate()) / 8};
    GroupCosts costs{nvLink.ports > 0 ? nvLink.cost : copy,
                     network.cost,
                     gpu.GetSliceBytes(),
                     gpu.GetGeneration(),
                     nvLink.ports == 1 ? gpu.GetNvlsShare() : 0,
                     network.ports == 1};
    for (HopCost* cost : {&costs.local, &costs.network})
    {
        cost->seconds += TimeStep(gpu.GetStepTime()).GetSeconds();
        cost->bytesPerSecond = cost->bytesPerSecond > 0 ? cost->bytesPerSecond : INFINITY;
    }
    const auto channelRate = static_cast<double>(gpu.GetChannelRate().GetBitRate());
    for (const Protocol protocol : {Protocol::LL, Protocol::LL128, Protocol::SIMPLE})
    {
        costs.protocols[static_cast<std::size_t>(protocol)] = {
            TimeStep(gpu.GetStepTime()).GetSeconds(),
            TimeStep(gpu.GetSyncTime(protocol, false)).GetSeconds(),
            TimeStep(gpu.GetProxyTime(protocol)).GetSeconds(),
            TimeStep(gpu.GetPostTime()).GetSeconds(),
            channelRate > 0 ? 8 / channelRate : 0};
    }
    return costs;
}

GroupCosts
EstimateCosts(const Ptr<Node>& host)
{
    const auto describe = [](const std::vector<Ptr<Port>>& ports) {
        HostLinks links{static_cast<uint32_t>(ports.size())};
        for (const Ptr<Port>& port : ports)
        {
            links.cost = {2 * TimeStep(port->GetDelay()).GetSeconds(),
                          links.cost.bytesPerSecond + static_cast<double>(port->GetBitRate()) / 8};
        }
        return links;
    };
    const Nic& nic = *host->GetObject<Nic>();
    HostLinks network = describe(nic.GetPorts());
    network.cost.seconds = (nic.GetLongestRtt() / 2 + 2 * nic.GetLatency()).GetSeconds();
    return EstimateCosts(*Gpu::Of(host), describe(nic.GetNvLinkPorts()), network);
}

} // namespace ns3::rdma
