// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-board-collective.h"

#include "ns3/rdma-messenger.h"
#include "ns3/uinteger.h"

#include <algorithm>

namespace ns3::rdma
{

NS_OBJECT_ENSURE_REGISTERED(BoardCollective);

TypeId
BoardCollective::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::rdma::BoardCollective")
            .SetParent<SlicedCollective>()
            .SetGroupName("GpuRdma")
            .AddAttribute("Fan",
                          "The children of a board in the tree between islands. Zero means the "
                          "tree that is estimated to be fastest when all ranks arrive together.",
                          UintegerValue(0),
                          MakeUintegerAccessor(&BoardCollective::m_fixedFan),
                          MakeUintegerChecker<uint32_t>(0, MAX_RANKS))
            .AddAttribute("Size",
                          "The bytes of a group's calls that an island's boards hold together. One "
                          "call always fits, so zero means one message.",
                          UintegerValue(0),
                          MakeUintegerAccessor(&BoardCollective::m_roomBytes),
                          MakeUintegerChecker<uint64_t>());
    return tid;
}

std::string
BoardCollective::GetAlgorithm() const
{
    return "imbalance-tolerant";
}

bool
BoardCollective::ActsEarly() const
{
    return true;
}

uint32_t
BoardCollective::CountPaths() const
{
    const uint32_t ranks = GetGroup().GetLargestIsland();
    // With no NIC to use, the root has enough to do without a board.
    const uint32_t useful = GetGroup().GetIslandCount() == 1 ? std::max(ranks, 2U) - 1 : ranks;
    const uint32_t channels = std::min(ChooseChannels(GetCall().bytes, useful), MAX_CHANNELS);
    // A protocol's channels that meet at one board go in step.
    return GetTuning().protocol != Protocol::NONE ? std::min(channels, useful) : channels;
}

void
BoardCollective::OnPrepare()
{
    m_keepers = CountPaths();
    m_tree =
        BoardTree::Choose(GetCall(),
                          GetGroup(),
                          m_keepers,
                          m_fixedFan,
                          [this](uint64_t bytes, uint32_t depth, uint32_t channels) {
                              return std::min(ChooseSlices(bytes, depth, channels), MAX_SLICES);
                          });
}

uint32_t
BoardCollective::GetChannelCount() const
{
    return m_keepers * m_tree.CountTrees();
}

uint32_t
BoardCollective::GetSliceCount() const
{
    return m_tree.slices;
}

TreeLinks
BoardCollective::GetNeighbours(uint32_t channel) const
{
    const uint32_t islands = GetGroup().GetIslandCount();
    const uint32_t top = GetGroup().GetIsland(GetCall().root);
    TreeLinks links;
    AddLinks(links,
             m_tree.GetLinks((GetGroup().GetIsland(GetRank()) + islands - top) % islands, channel),
             [&](uint32_t place) { return GetKeeper((place + top) % islands, channel); });
    return links;
}

uint32_t
BoardCollective::GetKeeper(uint32_t island, uint32_t channel) const
{
    const Group& group = GetGroup();
    const uint32_t keeper = channel / m_tree.CountTrees();
    const bool sparesRoot = group.GetIslandCount() == 1 && m_keepers > 1;
    const uint32_t distance =
        sparesRoot ? 1 + keeper
                   : keeper * std::max(group.GetLargestIsland(), m_keepers) / m_keepers;
    return group.GetAtSlot(island, group.GetSlot(GetCall().root) + distance);
}

uint32_t
BoardCollective::GetOwnKeeper(uint32_t channel) const
{
    return GetKeeper(GetGroup().GetIsland(GetRank()), channel);
}

uint32_t
BoardCollective::GetOwnIslandSize() const
{
    return GetGroup().GetIslandSize(GetGroup().GetIsland(GetRank()));
}

bool
BoardCollective::IsRoot() const
{
    return GetRank() == GetCall().root;
}

Piece
BoardCollective::GetPiece(RankBuffer buffer, const Label& label) const
{
    return {buffer,
            {},
            label.slice * GetChannelCount() + label.channel,
            GetSliceCount() * GetChannelCount()};
}

void
BoardCollective::AwaitRoom(std::function<void()> start)
{
    m_participation.messenger->GetRoom(GetGroup().GetNumber())
        .Request(m_participation.tag, GetCall().bytes, m_roomBytes, std::move(start));
}

void
BoardCollective::FreeRoom()
{
    m_participation.messenger->GetRoom(GetGroup().GetNumber()).Release(m_participation.tag);
}

void
BoardCollective::StayFor(uint64_t events)
{
    m_awaited += events;
}

void
BoardCollective::CountOff()
{
    if (--m_awaited == 0)
    {
        Leave();
    }
}

} // namespace ns3::rdma
