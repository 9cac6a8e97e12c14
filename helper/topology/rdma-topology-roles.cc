// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-topology-roles.h"

#include "rdma-tiers.h"

#include "ns3/rdma-setup-error.h"

#include <algorithm>

namespace ns3::rdma
{

TopologyRoles::TopologyRoles(const Topology& topology)
    : m_topology(topology),
      m_neighbours(topology.GetNodeCount())
{
    Neighbours inTree(topology.GetNodeCount());
    std::vector<uint32_t> ends = topology.GetHosts();
    for (const TopologyLink& link : topology.GetLinks())
    {
        for (const auto& [node, peer] : {std::pair{link.a, link.b}, {link.b, link.a}})
        {
            m_neighbours[node].push_back(peer);
            if (topology.GetRole(peer) == Topology::Role::SWITCH)
            {
                inTree[node].push_back(peer);
            }
            else if (topology.GetRole(peer) == Topology::Role::SHARED_NIC)
            {
                ends.push_back(peer);
            }
        }
    }
    m_tiers = FindTiers(ends, inTree);
    m_tiers.resize(std::max<std::size_t>(m_tiers.size(), CORE + 2));
    m_tiers.erase(m_tiers.begin());
    for (std::vector<uint32_t>& tier : m_tiers)
    {
        std::sort(tier.begin(), tier.end());
    }
}

LinkEnds
TopologyRoles::FindLink(uint32_t node,
                        uint32_t number,
                        const char* what,
                        const std::function<bool(uint32_t peer)>& fits) const
{
    const std::vector<uint32_t>& peers = m_neighbours.at(node);
    uint32_t count = 0;
    for (auto peer = peers.begin(); peer != peers.end(); ++peer)
    {
        if (fits(*peer) && count++ == number)
        {
            return {node, *peer, std::count(peers.begin(), peer, *peer)};
        }
    }
    throw SetupError("node ",
                     node,
                     " has ",
                     count,
                     " ",
                     what,
                     ", counted from 0, and so no number ",
                     number);
}

LinkEnds
TopologyRoles::FindNic(uint32_t host, uint32_t port) const
{
    m_topology.CheckHost(host);
    const LinkEnds link = FindLink(host, port, "ports", [this](uint32_t peer) {
        return m_topology.GetRole(peer) != Topology::Role::NV_SWITCH;
    });
    return m_topology.GetRole(link.b) != Topology::Role::SHARED_NIC
               ? link
               : FindLink(link.b, 0, "ports", [this](uint32_t peer) {
                     return m_topology.GetRole(peer) != Topology::Role::HOST;
                 });
}

LinkEnds
TopologyRoles::FindNvLink(uint32_t host, uint32_t number) const
{
    m_topology.CheckHost(host);
    return FindLink(host, number, "NVLinks", [this](uint32_t peer) {
        return m_topology.GetRole(peer) == Topology::Role::NV_SWITCH;
    });
}

uint32_t
TopologyRoles::FindSwitch(Tier tier, uint32_t number) const
{
    if (number >= m_tiers[tier].size())
    {
        throw SetupError("that tier has ",
                         m_tiers[tier].size(),
                         " switches, counted from 0, and so no number ",
                         number);
    }
    return m_tiers[tier][number];
}

LinkEnds
TopologyRoles::FindUplink(uint32_t node, uint32_t number) const
{
    const auto findTier = [this](uint32_t member) {
        return std::find_if(m_tiers.begin(),
                            m_tiers.end(),
                            [member](const std::vector<uint32_t>& tier) {
                                return std::binary_search(tier.begin(), tier.end(), member);
                            });
    };
    return FindLink(node, number, "uplinks", [&](uint32_t peer) {
        return m_topology.GetRole(peer) == Topology::Role::GATEWAY ||
               (findTier(peer) > findTier(node) && findTier(peer) != m_tiers.end());
    });
}

LinkEnds
TopologyRoles::FindSiteLink(uint32_t site, uint32_t other, uint32_t fabric) const
{
    const auto isGateway = [this](uint32_t node) {
        return m_topology.GetRole(node) == Topology::Role::GATEWAY;
    };
    std::vector<uint32_t> gateways;
    for (uint32_t node = 0; node < m_neighbours.size(); ++node)
    {
        if (isGateway(node))
        {
            gateways.push_back(node);
        }
    }
    const std::size_t sites =
        1 + (gateways.empty() ? 0
                              : std::count_if(m_neighbours[gateways.front()].begin(),
                                              m_neighbours[gateways.front()].end(),
                                              isGateway));
    if (site == other || std::max(site, other) >= sites || fabric >= gateways.size() / sites)
    {
        throw SetupError("expected two of the ",
                         sites,
                         " sites, which ",
                         gateways.size() / sites,
                         " long links join, all counted from 0");
    }
    return {gateways[fabric * sites + site], gateways[fabric * sites + other]};
}

} // namespace ns3::rdma
