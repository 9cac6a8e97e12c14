// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-longest-paths.h"

#include <set>
#include <tuple>

namespace ns3::rdma
{

namespace
{

struct Stretch
{
    uint32_t node;
    uint64_t nanoseconds;
    uint64_t rate;

    bool operator<(const Stretch& other) const
    {
        return std::tie(node, nanoseconds, rate) <
               std::tie(other.node, other.nanoseconds, other.rate);
    }
};

} // namespace

LongestPaths
FindLongestPaths(const Topology& topology, uint64_t payloadBytes)
{
    std::vector<std::vector<Stretch>> hops(topology.GetNodeCount());
    for (const TopologyLink& link : topology.GetLinks())
    {
        const uint64_t rate = link.rate.GetBitRate();
        const uint64_t nanoseconds =
            2 * link.delay.GetNanoSeconds() + payloadBytes * 8'000'000'000 / rate;
        if (!topology.IsNvLink(link))
        {
            hops[link.a].push_back({link.b, nanoseconds, rate});
            hops[link.b].push_back({link.a, nanoseconds, rate});
        }
    }
    const std::vector<uint32_t>& hosts = topology.GetHosts();
    LongestPaths longest{0,
                         0,
                         hosts.empty() || hops[hosts[0]].empty() ? 0 : hops[hosts[0]][0].rate};
    std::set<std::vector<Stretch>> searched;
    for (const uint32_t host : hosts)
    {
        if (!searched.insert(hops[host]).second)
        {
            continue;
        }
        std::vector<bool> seen(hops.size());
        seen[host] = true;
        std::vector<Stretch> queue{{host, 0, UINT64_MAX}};
        for (std::size_t i = 0; i < queue.size(); ++i)
        {
            const Stretch from = queue[i];
            if (i > 0 && std::binary_search(hosts.begin(), hosts.end(), from.node))
            {
                longest.rttNanoseconds = std::max(longest.rttNanoseconds, from.nanoseconds);
                longest.bytesInFlight =
                    std::max(longest.bytesInFlight,
                             static_cast<uint64_t>(std::min(
                                 static_cast<long double>(from.nanoseconds) * from.rate / 8e9L,
                                 0x1p50L)));
                continue;
            }
            for (const Stretch& hop : hops[from.node])
            {
                if (!seen[hop.node])
                {
                    seen[hop.node] = true;
                    queue.push_back({hop.node,
                                     from.nanoseconds + hop.nanoseconds,
                                     std::min(from.rate, hop.rate)});
                }
            }
        }
    }
    return longest;
}

} // namespace ns3::rdma
