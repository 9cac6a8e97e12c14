// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-ring.h"

#include "rdma-schedule-patterns.h"

namespace ns3::rdma
{

namespace
{

/// Every other island is crossed backwards, so that the ring leaves one on the rail of the next.
struct RingOrder
{
    const Group* group;
    uint32_t channel;

    uint32_t GetRank(uint32_t place) const
    {
        const uint32_t island = group->GetIsland(group->GetInOrder(place));
        const uint32_t offset = place - group->GetIslandStart(island);
        return group->GetAtSlot(island, channel * group->GetRailStride() + Orient(island, offset));
    }

    uint32_t GetPlace(uint32_t rank) const
    {
        const uint32_t island = group->GetIsland(rank);
        const uint32_t size = group->GetIslandSize(island);
        const uint32_t offset =
            (group->GetSlot(rank) + size - channel * group->GetRailStride() % size) % size;
        return group->GetIslandStart(island) + Orient(island, offset);
    }

    uint32_t Orient(uint32_t island, uint32_t offset) const
    {
        return island % 2 == 0 ? offset : group->GetIslandSize(island) - 1 - offset;
    }
};

} // namespace

NS_OBJECT_ENSURE_REGISTERED(Ring);

TypeId
Ring::GetTypeId()
{
    static TypeId tid = TypeId("ns3::rdma::Ring")
                            .SetParent<ScheduledCollective>()
                            .SetGroupName("GpuRdma")
                            .AddConstructor<Ring>();
    return tid;
}

Ptr<Collective>
Ring::Fork() const
{
    return CopyObject<Ring>(this);
}

std::vector<CollectiveKind>
Ring::GetKinds() const
{
    return {CollectiveKind::ALL_REDUCE,
            CollectiveKind::REDUCE_SCATTER,
            CollectiveKind::ALL_GATHER,
            CollectiveKind::BROADCAST,
            CollectiveKind::REDUCE,
            CollectiveKind::BARRIER};
}

std::string
Ring::GetAlgorithm() const
{
    return "ring";
}

Ring::Shape
Ring::GetShape() const
{
    const bool isChain = HasRoot(GetCall().kind);
    const uint64_t message = GetCall().bytes / (isChain ? 1 : GetRankCount());
    const uint32_t channels =
        ChooseChannels(message, GetGroup().GetIslandCount() > 1 ? GetGroup().GetRailCount() : 1);
    return {channels, ChooseSlices(message / channels, isChain ? GetRankCount() - 1 : 1, channels)};
}

Schedule
Ring::MakeSchedule(uint32_t channel) const
{
    const RingOrder order{&GetGroup(), channel};
    const uint32_t ranks = GetRankCount();
    const uint32_t place = order.GetPlace(GetRank());
    const uint32_t previous = order.GetRank((place + ranks - 1) % ranks);
    const uint32_t next = order.GetRank((place + 1) % ranks);
    const Call& call = GetCall();
    if (!HasRoot(call.kind))
    {
        Schedule schedule;
        AddRingSteps(schedule,
                     {ranks,
                      place,
                      previous,
                      next,
                      [order](uint32_t owner) { return order.GetRank(owner); }},
                     call.kind);
        return schedule;
    }
    const bool isReduce = call.kind == CollectiveKind::REDUCE;
    TreeLinks links;
    if (GetRank() != call.root)
    {
        links.parent = isReduce ? next : previous;
    }
    if (const uint32_t child = isReduce ? previous : next; child != call.root)
    {
        links.children = {child};
    }
    return MakeTreeSchedule(links, call.kind);
}

NS_OBJECT_ENSURE_REGISTERED(RingAllReduce);

TypeId
RingAllReduce::GetTypeId()
{
    static TypeId tid = TypeId("ns3::rdma::RingAllReduce")
                            .SetParent<Ring>()
                            .SetGroupName("GpuRdma")
                            .AddConstructor<RingAllReduce>();
    return tid;
}

Ptr<Collective>
RingAllReduce::Fork() const
{
    return CopyObject<RingAllReduce>(this);
}

std::vector<CollectiveKind>
RingAllReduce::GetKinds() const
{
    return {CollectiveKind::ALL_REDUCE};
}

} // namespace ns3::rdma
