// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-route-map.h"

#include "ns3/rdma-setup-error.h"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

namespace ns3::rdma
{

RouteMap::RouteMap(std::vector<Vertex> vertices)
    : m_vertices(std::move(vertices)),
      m_places(m_vertices.size())
{
    uint64_t routers = 0;
    for (uint32_t node = 0; node < m_vertices.size(); ++node)
    {
        const Vertex& vertex = m_vertices[node];
        m_places[node] = vertex.isSwitch ? m_switches++ : 0;
        routers += vertex.isSwitch || vertex.edges.size() > 1 ? 1 : 0;
    }
    GroupHosts();
    if (constexpr uint64_t MOST_ENTRIES = uint64_t{1} << 28;
        routers * m_groups.size() > MOST_ENTRIES)
    {
        throw SetupError("routes from ",
                         routers,
                         " switches and multi-port hosts to ",
                         m_groups.size() - 1,
                         " groups of hosts are over the limit of ",
                         MOST_ENTRIES,
                         " entries");
    }
    m_trunks.resize(m_switches);
    m_hasHosts.resize(m_switches);
    for (uint32_t node = 0; node < m_vertices.size(); ++node)
    {
        for (const Edge& edge : m_vertices[node].edges)
        {
            if (m_vertices[node].isHost)
            {
                m_longestAccess = std::max(m_longestAccess, edge.rttSeconds);
            }
            else if (m_vertices[edge.peer].isHost)
            {
                m_hasHosts[m_places[node]] = true;
            }
            else
            {
                m_trunks[m_places[node]].emplace_back(edge).peer = m_places[edge.peer];
            }
        }
    }
    m_distances.assign(m_groups.size() * m_switches, UNREACHED);
    std::vector<double> transit;
    for (uint32_t group = 1; group < m_groups.size(); ++group)
    {
        if (!CopyFromTwin(group))
        {
            Search(group, transit);
        }
    }
    m_bounds.rttSeconds += 2 * m_longestAccess;
}

void
RouteMap::GroupHosts()
{
    std::map<std::vector<uint32_t>, std::vector<uint32_t>> byNeighbours;
    for (uint32_t node = 0; node < m_vertices.size(); ++node)
    {
        if (m_vertices[node].isHost)
        {
            std::vector<uint32_t> neighbours;
            for (const Edge& edge : m_vertices[node].edges)
            {
                neighbours.push_back(edge.peer);
            }
            std::sort(neighbours.begin(), neighbours.end());
            neighbours.erase(std::unique(neighbours.begin(), neighbours.end()), neighbours.end());
            byNeighbours[neighbours].push_back(node);
        }
    }
    const auto directory = std::make_shared<HostDirectory>(m_vertices.size());
    m_groups.resize(1);
    for (const auto& [neighbours, members] : byNeighbours)
    {
        for (uint32_t member = 0; member < members.size(); ++member)
        {
            (*directory)[members[member]] = {static_cast<uint32_t>(m_groups.size()), member};
        }
        m_groups.push_back(members);
    }
    m_directory = directory;
}

/// Two leaves with the same uplinks, as in a pod, have each other's distances.
/// @return Whether this group and the one before hang on such leaves.
bool
RouteMap::CopyFromTwin(uint32_t group)
{
    const auto findLeaf = [this](uint32_t of) {
        const std::vector<Edge>& edges = m_vertices[m_groups[of].front()].edges;
        return edges.size() == 1 && m_vertices[edges[0].peer].isSwitch
                   ? std::optional(m_places[edges[0].peer])
                   : std::nullopt;
    };
    const std::optional<uint32_t> own = findLeaf(group);
    const std::optional<uint32_t> twin = group > 1 ? findLeaf(group - 1) : std::nullopt;
    if (!own || !twin ||
        !std::equal(m_trunks[*own].begin(),
                    m_trunks[*own].end(),
                    m_trunks[*twin].begin(),
                    m_trunks[*twin].end(),
                    [](const Edge& a, const Edge& b) {
                        return a.peer == b.peer && a.rttSeconds == b.rttSeconds;
                    }))
    {
        return false;
    }
    uint16_t* distances = m_distances.data() + std::size_t{group} * m_switches;
    std::copy_n(distances - m_switches, m_switches, distances);
    std::swap(distances[*own], distances[*twin]);
    return true;
}

/// Finds each switch's distance from a group, and its slowest shortest path there.
void
RouteMap::Search(uint32_t group, std::vector<double>& transit)
{
    uint16_t* distances = m_distances.data() + std::size_t{group} * m_switches;
    transit.assign(m_switches, 0);
    std::vector<uint32_t> queue;
    for (const Edge& edge : m_vertices[m_groups[group].front()].edges)
    {
        if (m_vertices[edge.peer].isSwitch && std::exchange(distances[m_places[edge.peer]], 1) != 1)
        {
            queue.push_back(m_places[edge.peer]);
        }
    }
    for (std::size_t i = 0; i < queue.size(); ++i)
    {
        const uint32_t from = queue[i];
        if (distances[from] + 1U == UNREACHED)
        {
            throw SetupError("a path is over the limit of ", UNREACHED - 2, " switches");
        }
        for (const Edge& trunk : m_trunks[from])
        {
            if (distances[trunk.peer] == UNREACHED)
            {
                distances[trunk.peer] = distances[from] + 1;
                queue.push_back(trunk.peer);
            }
            if (distances[trunk.peer] > distances[from])
            {
                transit[trunk.peer] =
                    std::max(transit[trunk.peer], transit[from] + trunk.rttSeconds);
            }
        }
        if (m_hasHosts[from])
        {
            m_bounds.rttSeconds = std::max(m_bounds.rttSeconds, transit[from]);
            m_bounds.switches = std::max<uint32_t>(m_bounds.switches, distances[from]);
        }
    }
}

uint32_t
RouteMap::GetDistance(uint32_t node, uint32_t destination) const
{
    return destination < m_vertices.size() && m_vertices[node].isSwitch
               ? m_distances[std::size_t{(*m_directory)[destination].group} * m_switches +
                             m_places[node]]
               : UNREACHED;
}

bool
RouteMap::IsAttached(uint32_t node, uint32_t host) const
{
    const std::vector<Edge>& edges = m_vertices[host].edges;
    return std::any_of(edges.begin(), edges.end(), [&](const Edge& edge) {
        return edge.peer == node;
    });
}

std::vector<uint32_t>
RouteMap::GetShortestPorts(uint32_t node, uint32_t destination) const
{
    std::vector<uint32_t> ports;
    uint32_t nearest = UNREACHED - 1;
    for (const Edge& edge : m_vertices[node].edges)
    {
        const uint32_t distance =
            edge.peer == destination ? 0 : GetDistance(edge.peer, destination);
        if (distance < nearest)
        {
            nearest = distance;
            ports.clear();
        }
        if (distance == nearest)
        {
            ports.push_back(edge.port);
        }
    }
    return ports;
}

} // namespace ns3::rdma
