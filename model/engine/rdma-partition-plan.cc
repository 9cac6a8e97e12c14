// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-partition-plan.h"

#include "rdma-node-pair.h"

#include "ns3/channel-list.h"
#include "ns3/channel.h"
#include "ns3/net-device.h"
#include "ns3/node-list.h"
#include "ns3/node.h"

#include <algorithm>
#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/bipartite.hpp>
#include <boost/graph/sequential_vertex_coloring.hpp>
#include <boost/pending/disjoint_sets.hpp>

namespace ns3::rdma
{

namespace
{

/// @return Zero for a channel whose ends may share state, as the stations of a bus do.
Tick
GetIsolatingDelay(const Channel& channel)
{
    if (const auto* pair = dynamic_cast<const NodePair*>(&channel))
    {
        return pair->GetDelay().GetTimeStep();
    }
    TimeValue delay;
    const bool isolates = channel.GetNDevices() == 2 && channel.GetDevice(0)->IsPointToPoint() &&
                          channel.GetAttributeFailSafe("Delay", delay);
    return isolates ? delay.Get().GetTimeStep() : 0;
}

std::vector<uint32_t>
GetNodeIds(const Channel& channel)
{
    if (const auto* pair = dynamic_cast<const NodePair*>(&channel))
    {
        const std::array<uint32_t, 2> ids = pair->GetNodeIds();
        return {ids.begin(), ids.end()};
    }
    std::vector<uint32_t> ids;
    for (std::size_t i = 0; i < channel.GetNDevices(); ++i)
    {
        if (const Ptr<Node> node = channel.GetDevice(i)->GetNode())
        {
            ids.push_back(node->GetId());
        }
    }
    return ids;
}

} // namespace

PartitionPlan
PlanPartitions(const Time& minDelay)
{
    struct Cut
    {
        uint32_t a;
        uint32_t b;
        Tick delay;
    };

    const uint32_t nodes = NodeList::GetNNodes();
    boost::disjoint_sets_with_storage<> groups(nodes);
    std::vector<Cut> cuts;
    for (auto channel = ChannelList::Begin(); channel != ChannelList::End(); ++channel)
    {
        const std::vector<uint32_t> ids = GetNodeIds(**channel);
        const Tick delay = GetIsolatingDelay(**channel);
        if (ids.size() == 2 && delay > 0 &&
            (delay >= minDelay.GetTimeStep() ||
             NodeList::GetNode(ids[0])->GetSystemId() != NodeList::GetNode(ids[1])->GetSystemId()))
        {
            cuts.push_back({ids[0], ids[1], delay});
            continue;
        }
        for (const uint32_t id : ids)
        {
            groups.union_set(ids.front(), id);
        }
    }

    PartitionPlan plan;
    plan.partitionOfNode.resize(nodes);
    for (uint32_t node = 0; node < nodes; ++node)
    {
        if (groups.find_set(node) == node)
        {
            plan.partitionOfNode[node] = plan.partitions++;
        }
    }
    for (uint32_t node = 0; node < nodes; ++node)
    {
        plan.partitionOfNode[node] = plan.partitionOfNode[groups.find_set(node)];
    }
    boost::adjacency_list<boost::vecS, boost::vecS, boost::undirectedS> graph(plan.partitions);
    for (const Cut& cut : cuts)
    {
        if (plan.partitionOfNode[cut.a] != plan.partitionOfNode[cut.b])
        {
            plan.lookahead = std::min(plan.lookahead, cut.delay);
            boost::add_edge(plan.partitionOfNode[cut.a], plan.partitionOfNode[cut.b], graph);
        }
    }
    std::vector<boost::default_color_type> colours(plan.partitions);
    if (boost::num_edges(graph) > 0 &&
        boost::is_bipartite(graph, boost::get(boost::vertex_index, graph), colours.data()))
    {
        for (const boost::default_color_type colour : colours)
        {
            plan.sideOfPartition.push_back(colour == colours.front() ? 0 : 1);
        }
    }
    plan.colourOfPartition.assign(plan.sideOfPartition.begin(), plan.sideOfPartition.end());
    if (plan.sideOfPartition.empty())
    {
        plan.colourOfPartition.resize(plan.partitions);
        boost::sequential_vertex_coloring(graph, plan.colourOfPartition.data());
    }
    return plan;
}

} // namespace ns3::rdma
