// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-double-binary-tree.h"

#include "rdma-schedule-patterns.h"

namespace ns3::rdma
{

NS_OBJECT_ENSURE_REGISTERED(DoubleBinaryTree);

TypeId
DoubleBinaryTree::GetTypeId()
{
    static TypeId tid = TypeId("ns3::rdma::DoubleBinaryTree")
                            .SetParent<ScheduledCollective>()
                            .SetGroupName("GpuRdma")
                            .AddConstructor<DoubleBinaryTree>();
    return tid;
}

Ptr<Collective>
DoubleBinaryTree::Fork() const
{
    return CopyObject<DoubleBinaryTree>(this);
}

std::vector<CollectiveKind>
DoubleBinaryTree::GetKinds() const
{
    return {CollectiveKind::ALL_REDUCE,
            CollectiveKind::BROADCAST,
            CollectiveKind::REDUCE,
            CollectiveKind::BARRIER};
}

std::string
DoubleBinaryTree::GetAlgorithm() const
{
    return "tree";
}

DoubleBinaryTree::Shape
DoubleBinaryTree::GetShape() const
{
    const Group& group = GetGroup();
    const uint32_t trees = GetCall().bytes > 1 ? 2 : 1;
    // A library's channels count each tree.
    const uint32_t channels = (GetTuning().channels > 0 ? 1 : trees) *
                              ChooseChannels(GetCall().bytes / trees,
                                             group.GetIslandCount() > 1 ? group.GetRailCount() : 1);
    const uint32_t depth = group.GetLargestIsland() - 1 + CeilLog2(group.GetIslandCount());
    return {channels,
            ChooseSlices(GetCall().bytes / channels,
                         HasRoot(GetCall().kind) ? depth : 2 * depth,
                         channels)};
}

Schedule
DoubleBinaryTree::MakeSchedule(uint32_t channel) const
{
    const Group& group = GetGroup();
    const uint32_t islands = group.GetIslandCount();
    const uint32_t island = group.GetIsland(GetRank());
    const uint32_t top = group.GetIsland(GetCall().root);
    const uint32_t gate = channel / 2 * group.GetRailStride();
    TreeLinks links;

    if (group.GetAtSlot(island, gate) == GetRank() && islands > 1)
    {
        AddLinks(links,
                 GetTwinTreeLinks((island + islands - top) % islands, islands, channel % 2),
                 [&](uint32_t place) { return group.GetAtSlot((place + top) % islands, gate); });
    }
    const uint32_t size = group.GetIslandSize(island);
    const uint32_t head =
        island == top && HasRoot(GetCall().kind) ? group.GetSlot(GetCall().root) : gate % size;
    const uint32_t link = (group.GetSlot(GetRank()) + size - head) % size;
    if (link > 0)
    {
        links.parent = group.GetAtSlot(island, head + link - 1);
    }
    if (link + 1 < size)
    {
        links.children.push_back(group.GetAtSlot(island, head + link + 1));
    }
    return MakeTreeSchedule(links, GetCall().kind);
}

} // namespace ns3::rdma
