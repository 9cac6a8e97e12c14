// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-ring-order.h"

#include "ns3/rdma-hash.h"

#include <algorithm>
#include <optional>

namespace ns3::rdma
{

namespace
{

using Links = std::vector<std::vector<uint32_t>>;

/// @return The neighbour off the path that has the fewest such neighbours itself.
std::optional<uint32_t>
FindNext(const Links& links, const std::vector<bool>& isOnPath, uint32_t end)
{
    std::optional<std::pair<std::ptrdiff_t, uint32_t>> best;
    for (const uint32_t next : links[end])
    {
        if (!isOnPath[next])
        {
            const std::pair candidate{
                std::count_if(links[next].begin(),
                              links[next].end(),
                              [&](uint32_t other) { return !isOnPath[other]; }),
                next};
            best = std::min(best.value_or(candidate), candidate);
        }
    }
    return best ? std::optional(best->second) : std::nullopt;
}

} // namespace

// Posa's rotations: a path that is stuck is reversed after one of its end's neighbours, which gives
// it another end.
std::vector<uint32_t>
FindRingOrder(uint32_t places, const std::function<bool(uint32_t, uint32_t)>& areLinked)
{
    uint32_t linked = 0;
    while (linked < places && areLinked(linked, (linked + 1) % places))
    {
        ++linked;
    }
    if (linked == places || places <= 3)
    {
        return {};
    }
    Links links(places);
    for (uint32_t a = 0; a < places; ++a)
    {
        for (uint32_t b = 0; b < places; ++b)
        {
            if (a != b && areLinked(a, b))
            {
                links[a].push_back(b);
            }
        }
        if (links[a].size() < 2)
        {
            return {};
        }
    }

    std::vector<uint32_t> path{0};
    std::vector<bool> isOnPath(places);
    isOnPath[0] = true;
    constexpr uint64_t MOST_WORK = 1'000'000'000;
    for (uint64_t step = 0; step < std::min(MOST_WORK / places, 2000 * uint64_t{places}); ++step)
    {
        if (const std::optional<uint32_t> next = FindNext(links, isOnPath, path.back()))
        {
            path.push_back(*next);
            isOnPath[*next] = true;
            continue;
        }
        if (path.size() == places && areLinked(path.back(), path.front()))
        {
            return path;
        }
        const uint64_t draw = HashPair(step, path.back());
        const std::vector<uint32_t>& pivots = links[path.back()];
        std::reverse(draw % 8 == 0
                         ? path.begin()
                         : std::find(path.begin(), path.end(), pivots[draw / 8 % pivots.size()]) +
                               1,
                     path.end());
    }
    return {};
}

} // namespace ns3::rdma
