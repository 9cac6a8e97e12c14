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
        return {levels, 2 * std::log2(tree.places), 2};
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

/// Paths that meet slow a stream of slices, and so does an incast that lasts until rate control
/// acts.
double
GetContention(const BoardTree& tree, bool isReduce, const Group& group, double seconds)
{
    constexpr double BURST_SECONDS = 200e-6;
    constexpr double SLOWED = 1.5;
    // One sum leaves each subtree of a binomial tree, so its paths do not meet.
    if (isReduce && tree.shape == BoardTree::Shape::BINOMIAL)
    {
        return 1;
    }
    return group.SpansLeaves() || (isReduce && seconds > BURST_SECONDS) ? SLOWED : 1;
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

/// The first slice takes the sum of all stages, and each further one the time of the slowest.
double
Estimate(const BoardTree& tree,
         const Span& span,
         const Call& call,
         const Group& group,
         const Tuning& tuning)
{
    const GroupCosts& costs = group.GetCosts();
    const ProtocolCosts& protocol = costs.protocols[static_cast<std::size_t>(tuning.protocol)];
    const bool isReduce = call.kind == CollectiveKind::REDUCE;
    const double lanes = tree.keepers * tree.CountTrees();
    const double slice =
        static_cast<double>(AddFlags(tuning.protocol, call.bytes)) / lanes / tree.slices;
    const double width = std::max(tuning.channels, 1U) / lanes;
    const double use = protocol.syncSeconds + slice * protocol.channelSecondsPerByte / width;
    double first = 0;
    double next = protocol.stepSeconds + use;

    if (tree.places > 1)
    {
        const double alone = slice / costs.network.bytesPerSecond;
        const double wire =
            alone * std::max(1.0, static_cast<double>(tree.keepers) / group.GetRailCount());
        const double stream =
            span.busiest * wire *
            (span.busiest > 1
                 ? GetContention(tree, isReduce, group, wire * span.busiest * tree.slices)
                 : 1);
        // The proxy takes the messages that arrive together one after the other.
        const double post = protocol.postSeconds > 0 ? alone + width * protocol.postSeconds : 0;
        // The latency is that of the longest path, and most hops of a chain stay near their leaf.
        const double latency =
            costs.network.seconds * (group.SpansLeaves() && span.busiest == 1 ? 0.5 : 1);
        const double hop = latency + protocol.proxySeconds + use;
        first += span.hops * hop + span.sends * wire +
                 (isReduce ? span.sends - span.hops : tree.CountTrees() - 1) * post;
        if (isReduce && tree.shape == BoardTree::Shape::BINOMIAL)
        {
            // The root takes its near children's slices while the first of the farthest is on its
            // way.
            first -= std::min((span.hops - 1) * (hop + wire),
                              (tree.slices - 1) * (span.busiest - 1) * std::max(wire, post));
        }
        next = std::max({next, stream, (isReduce ? span.busiest : tree.CountTrees()) * post});
    }

    // Ranks that share a NIC copy their parts with their own cores, so none waits for another's.
    const double copy = slice * tree.CountTrees() / costs.local.bytesPerSecond +
                        (protocol.stepSeconds + protocol.syncSeconds) / tree.keepers;
    const double others = group.GetLargestIsland() - 1.0;
    const double ofKeeper = isReduce && group.GetRailCount() == 1 ? std::min(others, 1.0) : others;
    const bool sparesRoot = tree.SparesRoot(group);
    const double ofRoot = tree.keepers - (sparesRoot ? 0.0 : 1.0);
    for (const double copies : {ofKeeper, ofRoot})
    {
        first += copies > 0 ? costs.local.seconds + use + copies * copy : 0;
    }
    const double busiest = sparesRoot ? std::max(ofKeeper, ofRoot) : ofKeeper + ofRoot;
    return first + (tree.slices - 1) * std::max(next, busiest * copy);
}

/// @return The fewest and the most slices to consider.
std::pair<uint64_t, uint64_t>
BoundSlices(const BoardTree& tree,
            const Span& span,
            const Call& call,
            const Group& group,
            const BoardTree::Options& options)
{
    const Tuning& tuning = options.tuning;
    if (tuning.protocol == Protocol::NONE)
    {
        // Keepers that share a NIC share each slice.
        const uint32_t paths = std::min(tree.keepers, group.GetRailCount()) * tree.CountTrees();
        const uint32_t slices =
            options.slicer(call.bytes / paths, static_cast<uint32_t>(span.hops) + 2);
        return {slices, slices};
    }
    constexpr uint64_t SMALLEST = 2048;
    const uint64_t ofChannel = call.bytes / tuning.channels;
    const uint64_t step =
        std::max(tuning.chunkBytes, GetStepBytes(tuning.protocol, group.GetCosts().sliceBytes));
    const uint64_t fewest =
        std::clamp<uint64_t>((ofChannel + step - 1) / step, 1, options.mostSlices);
    return {fewest, std::clamp<uint64_t>(ofChannel / SMALLEST, fewest, options.mostSlices)};
}

} // namespace

BoardTree
BoardTree::Choose(const Call& call, const Group& group, const Options& options)
{
    // More messages must be worth their cost in simulating.
    constexpr double WORTHWHILE = 0.995;
    BoardTree best;
    double fastest = INFINITY;
    for (BoardTree& tree : ListShapes(group.GetIslandCount(), options.fan))
    {
        const Span span = Measure(tree, call.kind == CollectiveKind::REDUCE);
        for (const uint32_t keepers : options.keepers)
        {
            tree.keepers = keepers;
            const auto [fewest, most] = BoundSlices(tree, span, call, group, options);
            for (uint64_t slices = fewest; slices < 2 * most; slices += 1 + slices / 2)
            {
                tree.slices = std::min(slices, most);
                if (const double seconds = Estimate(tree, span, call, group, options.tuning);
                    seconds < WORTHWHILE * fastest)
                {
                    fastest = seconds;
                    best = tree;
                }
            }
        }
    }

    // A tiny broadcast is at all ranks before a board could pass it on.
    const GroupCosts& costs = group.GetCosts();
    const double toAll =
        static_cast<double>(AddFlags(options.tuning.protocol, call.bytes)) *
        (group.GetSize() - 1.0) /
        std::min(costs.local.bytesPerSecond, costs.network.bytesPerSecond * group.GetRailCount());
    const bool isFlat = call.kind == CollectiveKind::BROADCAST && options.fan == 0 &&
                        options.tuning.protocol != Protocol::NONE &&
                        toAll < 2 * costs.local.seconds + costs.network.seconds;
    return isFlat ? BoardTree{Shape::FLAT, group.GetSize(), group.GetSize()} : best;
}

bool
BoardTree::SparesRoot(const Group& group) const
{
    const uint32_t ranks = group.GetLargestIsland();
    const bool spreadsOverNics = group.GetIslandCount() > 1 && group.GetRailCount() > 1;
    return keepers > 1 && (spreadsOverNics ? keepers == ranks - 1 : keepers < ranks);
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
