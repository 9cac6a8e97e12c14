// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_ROUTING_TABLE_H
#define RDMA_ROUTING_TABLE_H

#include "rdma-port-set.h"
#include "rdma-routing.h"

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

namespace ns3::rdma
{

/**
 * @ingroup gpu-rdma
 * The next hops of one node, found when first asked for: an entry per group of hosts, or per host.
 */
class RoutingTable
{
  public:
    /// Makes a table that asks a routing.
    RoutingTable(const Ptr<const Routing>& routing, uint32_t node);

    /// Makes the table of a host whose only port leads to a switch. It needs no entries.
    static RoutingTable Behind(const Ptr<const Routing>& routing, uint32_t gateway);

    /// Makes a table with these ports for the members of group 1, and no others.
    RoutingTable(std::shared_ptr<const HostDirectory> directory,
                 const std::vector<std::vector<uint32_t>>& ports);

    /// @return The ports that lead to a host; none if it cannot be reached.
    PortSet Lookup(uint32_t node) const
    {
        if (m_isGateway)
        {
            return {m_sets.data(), Reaches(node) ? 1U : 0U};
        }
        const HostLocation location =
            node < m_directory->size() ? (*m_directory)[node] : HostLocation{};
        uint32_t entry = m_entries[location.group];
        if ((entry & BY_MEMBER) != 0)
        {
            entry = entry != UNKNOWN ? m_entries[(entry & ~BY_MEMBER) + location.member] : UNKNOWN;
            entry = entry != UNKNOWN ? entry : Learn(node);
        }
        return {m_sets.data() + entry + 1, m_sets[entry]};
    }

    /// @return The same for another node to read, since it leaves the table as it is.
    std::vector<uint32_t> Peek(uint32_t node) const;

    /// @return For a table that Behind() made: the fewest links from its switch to a host.
    std::optional<uint32_t> FindDistanceFromGateway(uint32_t node) const;

  private:
    friend class Prefetcher;

    /// Flags an entry that holds the position of its members' entries.
    static constexpr uint32_t BY_MEMBER = 1U << 31;
    static constexpr uint32_t UNKNOWN = UINT32_MAX;

    RoutingTable() = default;

    bool Reaches(uint32_t destination) const;
    uint32_t Learn(uint32_t destination) const;
    uint32_t Share(const std::vector<uint32_t>& ports) const;
    uint32_t Append(const std::vector<uint32_t>& ports) const;

    std::shared_ptr<const HostDirectory> m_directory;
    bool m_isGateway{false};
    uint32_t m_node{0};                      ///< Whose ports the routing is asked for.
    mutable std::vector<uint32_t> m_entries; ///< Positions in m_sets.
    mutable std::vector<uint32_t> m_sets{
        0}; ///< Each set is its size, then its ports. The first is empty.
    Ptr<const Routing> m_routing;
    mutable std::vector<uint32_t> m_sharedSets;            ///< The positions of the distinct ones.
    mutable std::vector<std::vector<uint32_t>> m_outgrown; ///< A PortSet may still point into one.
};

} // namespace ns3::rdma

#endif // RDMA_ROUTING_TABLE_H
