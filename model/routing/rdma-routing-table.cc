// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-routing-table.h"

#include <algorithm>
#include <utility>

namespace ns3::rdma
{

RoutingTable::RoutingTable(const Ptr<const Routing>& routing, uint32_t node)
    : m_directory(routing->GetMap().GetDirectory()),
      m_node(node),
      m_entries(routing->GetMap().GetGroups().size(), UNKNOWN),
      m_routing(routing)
{
    m_entries[0] = 0;
}

RoutingTable
RoutingTable::Behind(const Ptr<const Routing>& routing, uint32_t gateway)
{
    RoutingTable table;
    table.m_isGateway = true;
    table.m_node = gateway;
    table.m_routing = routing;
    return table;
}

RoutingTable::RoutingTable(std::shared_ptr<const HostDirectory> directory,
                           const std::vector<std::vector<uint32_t>>& ports)
    : m_directory(std::move(directory)),
      m_entries{0, BY_MEMBER | 2}
{
    for (const std::vector<uint32_t>& memberPorts : ports)
    {
        m_entries.push_back(Append(memberPorts));
    }
    m_outgrown.clear();
}

bool
RoutingTable::Reaches(uint32_t destination) const
{
    const RouteMap& map = m_routing->GetMap();
    return map.GetDistance(m_node, destination) != RouteMap::UNREACHED &&
           (m_routing->IsShortest() || !m_routing->FindPorts(m_node, destination).empty());
}

std::optional<uint32_t>
RoutingTable::FindDistanceFromGateway(uint32_t node) const
{
    return m_isGateway ? std::optional(m_routing->GetMap().GetDistance(m_node, node))
                       : std::nullopt;
}

std::vector<uint32_t>
RoutingTable::Peek(uint32_t node) const
{
    if (m_routing && !m_isGateway)
    {
        const bool isHost = node < m_directory->size() && (*m_directory)[node].group != 0;
        return isHost ? m_routing->FindPorts(m_node, node) : std::vector<uint32_t>{};
    }
    const PortSet ports = Lookup(node);
    return {ports.begin(), ports.end()};
}

uint32_t
RoutingTable::Learn(uint32_t destination) const
{
    const RouteMap& map = m_routing->GetMap();
    const auto [group, member] = (*m_directory)[destination];
    const bool isAttached = map.IsAttached(m_node, destination);
    const std::vector<uint32_t> ports = m_routing->FindPorts(m_node, destination);
    const uint32_t position = isAttached ? Append(ports) : Share(ports);
    if (!isAttached && m_routing->TreatsGroupsAlike())
    {
        return m_entries[group] = position;
    }
    if (m_entries[group] == UNKNOWN)
    {
        m_entries[group] = BY_MEMBER | m_entries.size();
        m_entries.resize(m_entries.size() + map.GetGroups()[group].size(), UNKNOWN);
    }
    return m_entries[(m_entries[group] & ~BY_MEMBER) + member] = position;
}

uint32_t
RoutingTable::Share(const std::vector<uint32_t>& ports) const
{
    const auto known =
        std::find_if(m_sharedSets.begin(), m_sharedSets.end(), [&](uint32_t position) {
            return m_sets[position] == ports.size() &&
                   std::equal(ports.begin(), ports.end(), m_sets.begin() + position + 1);
        });
    return known != m_sharedSets.end() ? *known : m_sharedSets.emplace_back(Append(ports));
}

uint32_t
RoutingTable::Append(const std::vector<uint32_t>& ports) const
{
    const auto position = static_cast<uint32_t>(m_sets.size());
    if (const std::size_t needed = position + 1 + ports.size(); needed > m_sets.capacity())
    {
        std::vector<uint32_t> larger;
        larger.reserve(2 * needed);
        larger.assign(m_sets.begin(), m_sets.end());
        m_outgrown.push_back(std::exchange(m_sets, std::move(larger)));
    }
    m_sets.push_back(ports.size());
    m_sets.insert(m_sets.end(), ports.begin(), ports.end());
    return position;
}

} // namespace ns3::rdma
