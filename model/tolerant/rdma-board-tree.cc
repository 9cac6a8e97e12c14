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

/// A NIC sends to all children side by side, where in a reduce they have their data in turn.
Span
Measure(const BoardTree& tree, bool isReduce)
{
    const double levels = CeilLog2(tree.places);
    if (tree.shape == BoardTree::Shape::BINOMIAL)
    {
        return {std::floor(std::log2(tree.places)),
                isReduce ? levels : levels * (levels + 1) / 2,
                levels};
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

std::vector<BoardTree>
ListShapes(uint32_t places, uint32_t fan)
{
    using Shape = BoardTree::Shape;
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
    return trees;
}

double
Estimate(const BoardTree& tree,
         const Span& span,
         const Call& call,
         const Group& group,
         Protocol protocol)
{
    const GroupCosts& costs = group.GetCosts();
    // A protocol's flags and proxy about double a hop.
    const double latency = protocol == Protocol::NONE ? 1 : 2;
    const double ofKeeper = static_cast<double>(AddFlags(protocol, call.bytes)) / tree.keepers;
    const double slice = ofKeeper / tree.CountTrees() / tree.slices;
    const double rate = costs.network.bytesPerSecond *
                        std::min(1.0, static_cast<double>(group.GetRailCount()) / tree.keepers);
    const double wire = (span.sends + (tree.slices - 1) * span.busiest) * slice / rate;

    // Ranks that share a NIC copy with their own cores, so only a keeper that serves them is a
    // limit.
    const double others = group.GetLargestIsland() - 1.0;
    const bool isKeepersWork = call.kind == CollectiveKind::BROADCAST || group.GetRailCount() > 1;
    const double inside = (isKeepersWork ? others : 0) * ofKeeper / costs.local.bytesPerSecond;
    const double fromRoot = tree.keepers > 1 ? latency * costs.local.seconds : 0;
    // Under a protocol, the second tree's messages cost about one hop more.
    const double hops = span.hops + (protocol != Protocol::NONE ? tree.CountTrees() - 1 : 0);
    return latency * hops * costs.network.seconds + fromRoot + inside / tree.slices +
           std::max(wire * (span.busiest > 1 ? GetContention(call, group, wire) : 1),
                    inside - inside / tree.slices);
}

} // namespace

BoardTree
BoardTree::Choose(const Call& call, const Group& group, const Options& options)
{
    BoardTree best;
    double fastest = INFINITY;
    for (BoardTree& tree : ListShapes(group.GetIslandCount(), options.fan))
    {
        const Span span = Measure(tree, call.kind == CollectiveKind::REDUCE);
        for (const uint32_t keepers : options.keepers)
        {
            const uint32_t channels = keepers * tree.CountTrees();
            tree.keepers = keepers;
            tree.slices = options.slicer(call.bytes / channels,
                                         static_cast<uint32_t>(span.hops) + 2,
                                         channels);
            if (const double seconds = Estimate(tree, span, call, group, options.protocol);
                seconds < fastest)
            {
                fastest = seconds;
                best = tree;
            }
        }
    }

    // A tiny broadcast is at all ranks before a board could pass it on.
    const GroupCosts& costs = group.GetCosts();
    const double toAll =
        static_cast<double>(AddFlags(options.protocol, call.bytes)) * (group.GetSize() - 1.0) /
        std::min(costs.local.bytesPerSecond, costs.network.bytesPerSecond * group.GetRailCount());
    const bool isFlat = call.kind == CollectiveKind::BROADCAST && options.fan == 0 &&
                        options.protocol != Protocol::NONE &&
                        toAll < 2 * costs.local.seconds + costs.network.seconds;
    return isFlat ? BoardTree{Shape::FLAT, group.GetSize(), group.GetSize()} : best;
}

TreeLinks
BoardTree::GetLinks(uint32_t place, uint32_t channel) const
{
    if (shape == Shape::TWIN || shape == Shape::BINOMIAL)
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
