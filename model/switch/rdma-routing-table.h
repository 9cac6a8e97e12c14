// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_ROUTING_TABLE_H
#define RDMA_ROUTING_TABLE_H

#include "ns3/rdma-hot-memory.h"

#include <cstdint>
#include <memory>
#include <vector>

namespace ns3::rdma
{

/// A view of equally good ports, by their owner's numbers.
struct PortSet
{
    const uint32_t* ports;
    uint32_t size;

    const uint32_t* begin() const
    {
        return ports;
    }

    const uint32_t* end() const
    {
        return ports + size;
    }
};

/// Where a host hangs. Hosts with the same neighbours form a group, and share their routes.
struct HostLocation
{
    uint32_t group{0}; ///< Group 0 holds what is not a host, and has no routes.
    uint32_t member{0};
};

/// The location of each node, by node id. All tables of a fabric share one, and only read it.
using HostDirectory = std::vector<HostLocation>;

/**
 * @ingroup gpu-rdma
 * The next hops of one node: an entry per group of hosts, and one per directly attached host.
 */
class RoutingTable
{
  public:
    /// Makes a table with no routes.
    RoutingTable(std::shared_ptr<const HostDirectory> directory, uint32_t groups);

    /// Makes the table of a host whose only port leads to a switch. It needs no entries.
    explicit RoutingTable(std::shared_ptr<const RoutingTable> gateway);

    /// Routes every host of a group through the same ports.
    void SetGroupRoute(uint32_t group, const std::vector<uint32_t>& ports);

    /// Routes each host of an attached group through its own ports, given in order of members.
    void SetMemberRoutes(uint32_t group, const std::vector<std::vector<uint32_t>>& ports);

    /// @return The ports on shortest paths to a host; none if it cannot be reached.
    PortSet Lookup(uint32_t node) const
    {
        if (m_gateway)
        {
            return {m_sets.data(), m_gateway->LookupEntry(node).size > 0 ? 1U : 0U};
        }
        return LookupEntry(node);
    }

    /// Lists the table, unless it is too large for that to pay.
    void ListHotMemory(HotMemory& hot) const;

  private:
    /// Flags an entry that holds the position of its members' entries.
    static constexpr uint32_t ATTACHED = 1U << 31;

    PortSet LookupEntry(uint32_t node) const
    {
        const HostLocation location =
            node < m_directory->size() ? (*m_directory)[node] : HostLocation{};
        uint32_t entry = m_entries[location.group];
        if ((entry & ATTACHED) != 0)
        {
            entry = m_entries[(entry & ~ATTACHED) + location.member];
        }
        return {m_sets.data() + entry + 1, m_sets[entry]};
    }

    bool Holds(uint32_t position, const std::vector<uint32_t>& ports) const;
    uint32_t Append(const std::vector<uint32_t>& ports);

    std::shared_ptr<const HostDirectory> m_directory;
    std::shared_ptr<const RoutingTable> m_gateway;
    std::vector<uint32_t> m_entries; ///< Positions in m_sets.
    std::vector<uint32_t> m_sets{0}; ///< Each set is its size, then its ports. The first is empty.
    std::vector<uint32_t> m_groupSets; ///< The distinct sets that groups share.
};

} // namespace ns3::rdma

#endif // RDMA_ROUTING_TABLE_H
