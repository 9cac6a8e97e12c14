// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-tiers.h"

#include <utility>

namespace ns3::rdma
{

std::vector<std::vector<uint32_t>>
FindTiers(const std::vector<uint32_t>& hosts, const Neighbours& neighbours)
{
    std::vector<bool> seen(neighbours.size());
    for (const uint32_t host : hosts)
    {
        seen[host] = true;
    }
    std::vector<std::vector<uint32_t>> tiers{hosts};
    while (!tiers.back().empty())
    {
        std::vector<uint32_t> next;
        for (const uint32_t node : tiers.back())
        {
            for (const uint32_t neighbour : neighbours[node])
            {
                if (!seen[neighbour])
                {
                    seen[neighbour] = true;
                    next.push_back(neighbour);
                }
            }
        }
        tiers.push_back(std::move(next));
    }
    tiers.pop_back();
    return tiers;
}

} // namespace ns3::rdma
