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

BoardTree
BoardCollective::ChooseTree() const
{
    const Group& group = GetGroup();
    const Tuning& tuning = GetTuning();
    const uint32_t useful = group.GetLargestIsland();
    const uint32_t most = std::min(ChooseChannels(GetCall().bytes, useful), MAX_CHANNELS);
    std::vector<uint32_t> keepers{most};
    if (!HasGivenChannels())
    {
        // A protocol's channels that meet at one board go in step.
        keepers = {std::min(most, useful),
                   std::clamp(useful - 1, 1U, most),
                   std::min(most, group.GetRailCount())};
        for (uint32_t fewer = 1; fewer < keepers.front(); fewer *= 2)
        {
            keepers.push_back(fewer);
        }
    }
    return BoardTree::Choose(
        GetCall(),
        group,
        {keepers, m_fixedFan, tuning, MAX_SLICES, [this](uint64_t bytes, uint32_t depth) {
             return ChooseSlices(bytes, depth, 1);
         }});
}

uint32_t
BoardCollective::CountPaths() const
{
    return ChooseTree().keepers;
}

void
BoardCollective::OnPrepare()
{
    m_tree = ChooseTree();
}

uint32_t
BoardCollective::GetChannelCount() const
{
    return m_tree.keepers * m_tree.CountTrees();
}

uint32_t
BoardCollective::CountLanes() const
{
    return GetChannelCount();
}

uint32_t
BoardCollective::Pack(const Label& label) const
{
    return (label.slice * TOPICS + label.topic) * GetChannelCount() + label.channel;
}

BoardCollective::Label
BoardCollective::Unpack(uint32_t packed) const
{
    const uint32_t rest = packed / GetChannelCount();
    return {rest % TOPICS, packed % GetChannelCount(), rest / TOPICS};
}

uint32_t
BoardCollective::GetSliceCount() const
{
    return m_tree.slices;
}

TreeLinks
BoardCollective::GetNeighbours(uint32_t channel) const
{
    const uint32_t places = m_tree.places;
    const uint32_t top = GetSite(GetCall().root);
    TreeLinks links;
    AddLinks(links,
             m_tree.GetLinks((GetSite(GetRank()) + places - top) % places, channel),
             [&](uint32_t place) { return GetKeeper((place + top) % places, channel); });
    return links;
}

uint32_t
BoardCollective::GetSite(uint32_t rank) const
{
    return m_tree.shape == BoardTree::Shape::FLAT ? rank : GetGroup().GetIsland(rank);
}

uint32_t
BoardCollective::GetKeeper(uint32_t site, uint32_t channel) const
{
    if (m_tree.shape == BoardTree::Shape::FLAT)
    {
        return site;
    }
    const Group& group = GetGroup();
    const uint32_t keeper = channel / m_tree.CountTrees();

    const uint32_t distance =
        m_tree.SparesRoot(group)
            ? 1 + keeper
            : keeper * std::max(group.GetLargestIsland(), m_tree.keepers) / m_tree.keepers;
    return group.GetAtSlot(site, group.GetSlot(GetCall().root) + distance);
}

uint32_t
BoardCollective::GetOwnKeeper(uint32_t channel) const
{
    return GetKeeper(GetSite(GetRank()), channel);
}

uint32_t
BoardCollective::CountBoardUsers() const
{
    return m_tree.shape == BoardTree::Shape::FLAT ? 1
                                                  : GetGroup().GetIslandSize(GetSite(GetRank()));
}

bool
BoardCollective::IsAtTop() const
{
    return GetSite(GetRank()) == GetSite(GetCall().root);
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
