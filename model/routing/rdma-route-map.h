// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_ROUTE_MAP_H
#define RDMA_ROUTE_MAP_H

#include <cstdint>
#include <memory>
#include <vector>

namespace ns3::rdma
{

/// Where a host hangs. Hosts with the same neighbours form a group.
struct HostLocation
{
    uint32_t group{0}; ///< Group 0 holds what is not a host, and has no routes.
    uint32_t member{0};
};

/// The location of each node, by node id. All tables of a fabric share one, and only read it.
using HostDirectory = std::vector<HostLocation>;

/// The most that any path between two hosts has.
struct PathBounds
{
    double rttSeconds{0}; ///< Of a full packet and its ACK, when idle.
    uint32_t switches{0};
};

/**
 * @ingroup gpu-rdma
 * The links that were up when the routes were last made, and the distances over them. It never
 * changes. Nodes go by their ids, and NVLinks are no part of it.
 */
class RouteMap
{
  public:
    /// The distance of what cannot be reached.
    static constexpr uint32_t UNREACHED = UINT16_MAX;

    /// One direction of a link.
    struct Edge
    {
        uint32_t port; ///< Its number at the node that it leaves.
        uint32_t peer;
        uint64_t bitsPerSecond;
        double rttSeconds; ///< Of a full packet and its ACK over this link alone.
    };

    /// A node. One that is not in the fabric is neither a host nor a switch.
    struct Vertex
    {
        bool isHost{false};
        bool isSwitch{false};
        std::vector<Edge> edges; ///< In order of their ports.
    };

    /// @throws SetupError if its tables would be too large.
    explicit RouteMap(std::vector<Vertex> vertices);

    /// @return All nodes, by id.
    const std::vector<Vertex>& GetVertices() const
    {
        return m_vertices;
    }

    /// @return The fewest links from a switch to a host, or UNREACHED. Hosts never forward.
    uint32_t GetDistance(uint32_t node, uint32_t destination) const;

    /// @return The ports of a host or a switch on all its paths with the fewest links to a host.
    std::vector<uint32_t> GetShortestPorts(uint32_t node, uint32_t destination) const;

    /// @return Whether a link joins a node to a host.
    bool IsAttached(uint32_t node, uint32_t host) const;

    const std::shared_ptr<const HostDirectory>& GetDirectory() const
    {
        return m_directory;
    }

    /// @return The hosts of each group.
    const std::vector<std::vector<uint32_t>>& GetGroups() const
    {
        return m_groups;
    }

    /// @return Those of the shortest paths.
    const PathBounds& GetShortestBounds() const
    {
        return m_bounds;
    }

    /// @return The longest round trip of a link that has a host at an end.
    double GetLongestAccess() const
    {
        return m_longestAccess;
    }

  private:
    void GroupHosts();
    bool CopyFromTwin(uint32_t group);
    void Search(uint32_t group, std::vector<double>& transit);

    std::vector<Vertex> m_vertices;
    std::shared_ptr<const HostDirectory> m_directory;
    std::vector<std::vector<uint32_t>> m_groups;
    std::vector<uint32_t> m_places; ///< Of each switch among the switches.
    uint32_t m_switches{0};
    /// Links between switches, with the place of the peer in that of its id. By place.
    std::vector<std::vector<Edge>> m_trunks;
    std::vector<bool> m_hasHosts;      ///< By place.
    std::vector<uint16_t> m_distances; ///< By group, then by place.
    double m_longestAccess{0};
    PathBounds m_bounds;
};

} // namespace ns3::rdma

#endif // RDMA_ROUTE_MAP_H
