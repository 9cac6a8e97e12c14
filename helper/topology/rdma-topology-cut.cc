// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-topology-cut.h"

#include "rdma-tiers.h"

#include "ns3/rdma-setup-error.h"

#include <algorithm>
#include <boost/pending/disjoint_sets.hpp>
#include <map>

namespace ns3::rdma
{

namespace
{

using NodeSets = boost::disjoint_sets_with_storage<>;

constexpr uint32_t NO_PROCESS = UINT32_MAX;

/// @return The number of hosts in each set that has any, in the order of their first hosts.
std::vector<std::pair<uint32_t, uint64_t>>
CountHosts(const Topology& topology, NodeSets& sets)
{
    std::map<uint32_t, std::size_t> places;
    std::vector<std::pair<uint32_t, uint64_t>> pods;
    for (const uint32_t host : topology.GetHosts())
    {
        const auto [place, isNew] = places.emplace(sets.find_set(host), pods.size());
        if (isNew)
        {
            pods.emplace_back(place->first, 0);
        }
        ++pods[place->second].second;
    }
    return pods;
}

/// @return The largest sets that whole tiers hold together while there is one for each process.
NodeSets
FindPods(const Topology& topology,
         const Neighbours& neighbours,
         const std::vector<std::vector<uint32_t>>& tiers,
         uint32_t processes)
{
    NodeSets pods(neighbours.size());
    for (const TopologyLink& link : topology.GetLinks())
    {
        if (topology.IsNvLink(link) || link.delay < NanoSeconds(100))
        {
            pods.union_set(link.a, link.b);
        }
    }
    if (const std::size_t count = CountHosts(topology, pods).size(); count < processes)
    {
        throw SetupError("the topology cannot be cut for ",
                         processes,
                         " processes: it has only ",
                         count,
                         " groups of hosts with no NVLink or link of under 100 ns between them");
    }
    std::vector<bool> joined(neighbours.size());
    for (const std::vector<uint32_t>& tier : tiers)
    {
        NodeSets larger = pods;
        for (const uint32_t node : tier)
        {
            joined[node] = true;
            for (const uint32_t neighbour : neighbours[node])
            {
                larger.union_set(node, joined[neighbour] ? neighbour : node);
            }
        }
        if (CountHosts(topology, larger).size() < processes)
        {
            break;
        }
        pods = std::move(larger);
    }
    return pods;
}

} // namespace

std::vector<uint32_t>
CutTopology(const Topology& topology, uint32_t processes)
{
    std::vector<uint32_t> owners(topology.GetNodeCount(), 0);
    if (processes == 1)
    {
        return owners;
    }
    Neighbours neighbours(owners.size());
    for (const TopologyLink& link : topology.GetLinks())
    {
        neighbours[link.a].push_back(link.b);
        neighbours[link.b].push_back(link.a);
    }
    const std::vector<std::vector<uint32_t>> tiers = FindTiers(topology.GetHosts(), neighbours);
    NodeSets pods = FindPods(topology, neighbours, tiers, processes);

    // Neighbouring pods talk most, so each process gets a run of them.
    std::vector<uint32_t> ownerOfSet(owners.size(), NO_PROCESS);
    const std::vector<std::pair<uint32_t, uint64_t>> sizes = CountHosts(topology, pods);
    uint64_t before = 0;
    uint32_t process = 0;
    for (std::size_t i = 0; i < sizes.size(); ++i)
    {
        const auto [set, hosts] = sizes[i];
        const bool hasItsShare = (2 * before + hosts) * processes >=
                                 2 * (process + uint64_t{1}) * topology.GetHosts().size();
        process += i > 0 && (hasItsShare || sizes.size() - i < processes - process) ? 1 : 0;
        ownerOfSet[set] = process;
        before += hosts;
    }

    // A switch above them joins most of its neighbours; on a tie, the process with the fewest.
    std::vector<int64_t> switches(processes);
    for (const std::vector<uint32_t>& tier : tiers)
    {
        for (const uint32_t node : tier)
        {
            if (uint32_t& owner = ownerOfSet[pods.find_set(node)]; owner == NO_PROCESS)
            {
                std::vector<std::pair<int64_t, int64_t>> claims(processes);
                for (const uint32_t neighbour : neighbours[node])
                {
                    if (const uint32_t other = ownerOfSet[pods.find_set(neighbour)];
                        other != NO_PROCESS)
                    {
                        claims[other] = {claims[other].first + 1, -switches[other]};
                    }
                }
                owner = std::max_element(claims.begin(), claims.end()) - claims.begin();
                ++switches[owner];
            }
            owners[node] = ownerOfSet[pods.find_set(node)];
        }
    }
    return owners;
}

} // namespace ns3::rdma
