// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-hierarchical.h"

#include "rdma-schedule-patterns.h"

namespace ns3::rdma
{

NS_OBJECT_ENSURE_REGISTERED(Hierarchical);

TypeId
Hierarchical::GetTypeId()
{
    static TypeId tid = TypeId("ns3::rdma::Hierarchical")
                            .SetParent<ScheduledCollective>()
                            .SetGroupName("GpuRdma")
                            .AddConstructor<Hierarchical>();
    return tid;
}

Ptr<Collective>
Hierarchical::Fork() const
{
    return CopyObject<Hierarchical>(this);
}

std::vector<CollectiveKind>
Hierarchical::GetKinds() const
{
    return {CollectiveKind::ALL_REDUCE,
            CollectiveKind::BROADCAST,
            CollectiveKind::REDUCE,
            CollectiveKind::BARRIER};
}

std::string
Hierarchical::GetAlgorithm() const
{
    return "hierarchical";
}

Hierarchical::Shape
Hierarchical::GetShape() const
{
    const Group& group = GetGroup();
    const bool usesRing = GetCall().kind == CollectiveKind::ALL_REDUCE;
    const uint64_t message = GetCall().bytes / (usesRing ? group.GetIslandCount() : 1);
    const uint32_t channels =
        ChooseChannels(message, usesRing ? group.GetLargestIsland() : group.GetRailCount());
    return {channels,
            ChooseSlices(message / channels,
                         2 + (usesRing ? 0 : CeilLog2(group.GetIslandCount())),
                         channels)};
}

Schedule
Hierarchical::MakeSchedule(uint32_t channel) const
{
    const Group& group = GetGroup();
    const Call& call = GetCall();
    const bool usesRing = call.kind == CollectiveKind::ALL_REDUCE;
    const uint32_t islands = group.GetIslandCount();
    const uint32_t island = group.GetIsland(GetRank());
    const uint32_t top = group.GetIsland(call.root);
    const uint32_t slot =
        group.GetSlot(call.root) + channel * (usesRing ? 1 : group.GetRailStride());
    const auto getLeader = [&](uint32_t place) {
        return group.GetAtSlot((top + place) % islands, slot);
    };
    const uint32_t place = (island + islands - top) % islands;
    const uint32_t leader = getLeader(place);

    // A root that does not lead this channel hangs above its leader.
    const bool rootIsAbove = HasRoot(call.kind) && island == top && leader != call.root;
    TreeLinks links;
    if (GetRank() != leader)
    {
        links = rootIsAbove && GetRank() == call.root ? TreeLinks{std::nullopt, {leader}}
                                                      : TreeLinks{leader};
    }
    else
    {
        if (!usesRing)
        {
            AddLinks(links, GetBinomialLinks(place, islands), getLeader);
        }
        links.parent = rootIsAbove ? call.root : links.parent;
        for (uint32_t i = 1; i < group.GetIslandSize(island); ++i)
        {
            if (const uint32_t rank = group.GetAtSlot(island, slot + i); rank != links.parent)
            {
                links.children.push_back(rank);
            }
        }
    }
    if (!usesRing)
    {
        return MakeTreeSchedule(links, call.kind);
    }

    const Blocks whole{0, islands, islands};
    Schedule schedule;
    AddUpwardSteps(schedule, links, call.kind, whole);
    if (GetRank() == leader)
    {
        AddRingSteps(schedule,
                     {islands,
                      place,
                      getLeader(place + islands - 1),
                      getLeader(place + 1),
                      [](uint32_t owner) { return owner; }},
                     call.kind);
    }
    AddDownwardSteps(schedule, links, call.kind, whole);
    return schedule;
}

} // namespace ns3::rdma
