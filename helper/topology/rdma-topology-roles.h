// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_TOPOLOGY_ROLES_H
#define RDMA_TOPOLOGY_ROLES_H

#include "rdma-topology.h"

#include <functional>

namespace ns3::rdma
{

/// A link, or all links between two nodes.
struct LinkEnds
{
    uint32_t a;
    uint32_t b;
    std::optional<uint32_t> index{}; ///< Among those between the two.
};

/**
 * @ingroup gpu-rdma
 * Finds the switches and links of a Topology by what they do. All count from 0, and throw a
 * SetupError that says how many there are.
 */
class TopologyRoles
{
  public:
    enum Tier : uint8_t
    {
        LEAF,
        SPINE,
        CORE,
    };

    /// @param topology It must outlive this.
    explicit TopologyRoles(const Topology& topology);

    /// @return The link from a port of a host's NIC to its leaf, which is `b`.
    LinkEnds FindNic(uint32_t host, uint32_t port = 0) const;

    LinkEnds FindNvLink(uint32_t host, uint32_t number = 0) const;
    uint32_t FindSwitch(Tier tier, uint32_t number) const;

    /// @return One of a switch's links to the next tier.
    LinkEnds FindUplink(uint32_t node, uint32_t number) const;

    /// @return The long link between two sites, of one of the separate fabrics.
    LinkEnds FindSiteLink(uint32_t site, uint32_t other, uint32_t fabric = 0) const;

  private:
    LinkEnds FindLink(uint32_t node,
                      uint32_t number,
                      const char* what,
                      const std::function<bool(uint32_t peer)>& fits) const;

    const Topology& m_topology;
    std::vector<std::vector<uint32_t>> m_neighbours;
    std::vector<std::vector<uint32_t>> m_tiers; ///< From the leaves up.
};

} // namespace ns3::rdma

#endif // RDMA_TOPOLOGY_ROLES_H
