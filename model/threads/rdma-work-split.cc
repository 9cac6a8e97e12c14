// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-work-split.h"

#include <algorithm>
#include <numeric>

namespace ns3::rdma
{

WorkSplit
SplitWork(const std::vector<uint32_t>& weights, uint32_t threads)
{
    constexpr uint64_t SHARE_OF_REST = 3;
    constexpr uint64_t FINEST_PARTS = 64;
    const uint64_t total = std::accumulate(weights.begin(), weights.end(), uint64_t{0});
    WorkSplit split;
    uint64_t dealt = 0;
    uint32_t next = 0;
    for (uint32_t thread = 1; thread <= threads; ++thread)
    {
        const uint64_t limit = total * thread / threads;
        const auto fits = [&] {
            return next < weights.size() && dealt + weights[next] / 2 <= limit;
        };
        while (fits())
        {
            const uint64_t end =
                dealt + std::max((limit - dealt) / SHARE_OF_REST, total / threads / FINEST_PARTS);
            do
            {
                dealt += weights[next++];
            } while (dealt < end && fits());
            split.runEnds.push_back(next);
        }
        split.threadEnds.push_back(split.runEnds.size());
    }
    return split;
}

} // namespace ns3::rdma
