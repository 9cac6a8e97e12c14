// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-board-tree.h"

#include <algorithm>
#include <cmath>

namespace ns3::rdma
{

namespace
{

/// What the first slice meets on its way to the last place.
struct Span
{
    double hops;
    double sends;   ///< Its own, and those that it waits for.
    double busiest; ///< The children of the board with the most.
};

Span
Measure(const BoardTree& tree)
{
    const double levels = CeilLog2(tree.places);
    if (tree.shape == BoardTree::Shape::BINOMIAL)
    {
        return {std::floor(std::log2(tree.places)), levels, levels};
    }
    if (tree.shape == BoardTree::Shape::TWIN)
    {
        return {levels, 2 * levels, 2};
    }
    Span span{0, 0, static_cast<double>(std::min(tree.fan, tree.places - 1))};
    uint64_t level = 1;
    for (uint64_t left = tree.places - 1; left > 0; left -= std::min(left, level))
    {
        level *= tree.fan;
        ++span.hops;
        span.sends += static_cast<double>(std::min<uint64_t>(left, tree.fan));
    }
    return span;
}

/// A burst is over before rate control acts, or before paths that meet matter.
double
GetContention(const Call& call, const Group& group, double seconds)
{
    constexpr double BURST_HOPS = 20;
    constexpr double OF_PATHS = 2;
    constexpr double OF_INCAST = 1.2;
    return seconds < BURST_HOPS * group.GetCosts().network.seconds ? 1
           : group.SpansLeaves()                                   ? OF_PATHS
           : call.kind == CollectiveKind::REDUCE                   ? OF_INCAST
                                                                   : 1;
}

} // namespace

BoardTree
BoardTree::Choose(const Call& call,
                  const Group& group,
                  uint32_t keepers,
                  uint32_t fan,
                  const Slicer& slicer)
{
    const uint32_t places = group.GetIslandCount();
    std::vector<BoardTree> trees{{Shape::FAN, std::max(fan, 1U), places}};
    if (fan == 0 && places > 2)
    {
        trees.push_back({Shape::BINOMIAL, 0, places});
        trees.push_back({Shape::TWIN, 0, places});
        trees.push_back({Shape::FAN, places - 1, places});
        for (uint32_t wider = 2; wider < places - 1; wider += 1 + wider / 8)
        {
            trees.push_back({Shape::FAN, wider, places});
        }
    }

    const HopCost& hop = group.GetCosts().network;
    const double rate =
        hop.bytesPerSecond * std::min(1.0, static_cast<double>(group.GetRailCount()) / keepers);
    BoardTree best;
    double fastest = INFINITY;
    for (BoardTree& tree : trees)
    {
        const Span span = Measure(tree);
        const uint32_t channels = keepers * tree.CountTrees();
        const uint64_t bytes = call.bytes / channels;
        tree.slices = slicer(bytes, static_cast<uint32_t>(span.hops) + 2, channels);
        const double wire = (span.sends + (tree.slices - 1) * span.busiest) *
                            static_cast<double>(bytes) / tree.slices / rate;
        const double seconds = span.hops * hop.seconds +
                               wire * (span.busiest > 1 ? GetContention(call, group, wire) : 1);
        if (seconds < fastest)
        {
            fastest = seconds;
            best = tree;
        }
    }
    return best;
}

TreeLinks
BoardTree::GetLinks(uint32_t place, uint32_t channel) const
{
    if (shape != Shape::FAN)
    {
        return shape == Shape::TWIN ? GetTwinTreeLinks(place, places, channel % 2)
                                    : GetBinomialLinks(place, places);
    }
    TreeLinks links{place > 0 ? std::optional((place - 1) / fan) : std::nullopt};
    for (uint64_t child = uint64_t{place} * fan + 1; child < places && links.children.size() < fan;
         ++child)
    {
        links.children.push_back(child);
    }
    return links;
}

} // namespace ns3::rdma
