// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-routing-table.h"

#include <algorithm>
#include <utility>

namespace ns3::rdma
{

RoutingTable::RoutingTable(std::shared_ptr<const HostDirectory> directory, uint32_t groups)
    : m_directory(std::move(directory)),
      m_entries(groups, 0)
{
}

RoutingTable::RoutingTable(std::shared_ptr<const RoutingTable> gateway)
    : m_gateway(std::move(gateway))
{
}

bool
RoutingTable::Holds(uint32_t position, const std::vector<uint32_t>& ports) const
{
    return m_sets[position] == ports.size() &&
           std::equal(ports.begin(), ports.end(), m_sets.begin() + position + 1);
}

uint32_t
RoutingTable::Append(const std::vector<uint32_t>& ports)
{
    const auto position = static_cast<uint32_t>(m_sets.size());
    m_sets.push_back(ports.size());
    m_sets.insert(m_sets.end(), ports.begin(), ports.end());
    return position;
}

void
RoutingTable::SetGroupRoute(uint32_t group, const std::vector<uint32_t>& ports)
{
    // Neighbouring groups mostly share a set, so the newest is the likeliest match.
    const auto known = std::find_if(m_groupSets.rbegin(),
                                    m_groupSets.rend(),
                                    [&](uint32_t position) { return Holds(position, ports); });
    m_entries[group] =
        known != m_groupSets.rend() ? *known : m_groupSets.emplace_back(Append(ports));
}

void
RoutingTable::SetMemberRoutes(uint32_t group, const std::vector<std::vector<uint32_t>>& ports)
{
    m_entries[group] = ATTACHED | static_cast<uint32_t>(m_entries.size());
    for (const std::vector<uint32_t>& memberPorts : ports)
    {
        m_entries.push_back(Append(memberPorts));
    }
}

void
RoutingTable::ListHotMemory(HotMemory& hot) const
{
    constexpr std::size_t MOST_ENTRIES = 4096;
    hot.Add(*this);
    if (m_entries.size() + m_sets.size() <= MOST_ENTRIES)
    {
        hot.AddItems(m_entries);
        hot.AddItems(m_sets);
    }
}

} // namespace ns3::rdma
