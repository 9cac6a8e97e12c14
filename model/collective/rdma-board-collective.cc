// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-board-collective.h"

#include "ns3/uinteger.h"

namespace ns3::rdma
{

namespace
{

uint32_t
GetDepth(uint32_t places, uint32_t fan)
{
    if (fan == 1)
    {
        return places - 1;
    }
    uint32_t depth = 0;
    for (uint32_t last = places - 1; last > 0; last = (last - 1) / fan)
    {
        ++depth;
    }
    return depth;
}

} // namespace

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
                          "number that is estimated to be fastest when all ranks arrive together.",
                          UintegerValue(0),
                          MakeUintegerAccessor(&BoardCollective::m_fixedFan),
                          MakeUintegerChecker<uint32_t>(0, MAX_RANKS));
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
    return ChooseChannels(GetCall().bytes, GetGroup().GetRailCount());
}

void
BoardCollective::OnPrepare()
{
    const Group& group = GetGroup();
    const uint32_t islands = group.GetIslandCount();
    m_channelCount = CountPaths();
    const uint64_t bytes = GetCall().bytes / m_channelCount;
    double fastest = std::numeric_limits<double>::infinity();
    for (uint32_t fan = std::max(m_fixedFan, 1U);
         fan == m_fixedFan || (m_fixedFan == 0 && fan <= islands);
         fan += 1 + fan / 8)
    {
        const uint32_t depth = GetDepth(islands, fan);
        const uint32_t slices =
            std::min(ChooseSlices(bytes, depth + 2, m_channelCount), MAX_SLICES);
        const HopCost& hop = group.GetCosts().network;
        const double sliceSeconds = static_cast<double>(bytes) / slices / hop.bytesPerSecond;
        const double seconds = depth * hop.seconds + (depth + slices - 1) * fan * sliceSeconds;
        if (seconds < fastest)
        {
            fastest = seconds;
            m_fan = fan;
            m_sliceCount = slices;
        }
    }
}

uint32_t
BoardCollective::GetChannelCount() const
{
    return m_channelCount;
}

uint32_t
BoardCollective::GetSliceCount() const
{
    return m_sliceCount;
}

uint32_t
BoardCollective::GetFan() const
{
    return m_fan;
}

uint32_t
BoardCollective::GetChildCount(uint32_t place) const
{
    return std::clamp<int64_t>(GetGroup().GetIslandCount() - 1 - int64_t{place} * m_fan, 0, m_fan);
}

uint32_t
BoardCollective::GetKeeper(uint32_t island, uint32_t channel) const
{
    return GetGroup().GetAtSlot(island,
                                GetGroup().GetSlot(GetCall().root) +
                                    channel * GetGroup().GetRailStride());
}

uint32_t
BoardCollective::GetOwnKeeper(uint32_t channel) const
{
    return GetKeeper(GetGroup().GetIsland(GetRank()), channel);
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
            label.value * m_channelCount + label.channel,
            m_sliceCount * m_channelCount};
}

uint32_t
BoardCollective::CountBoardUsers() const
{
    return GetGroup().GetIslandSize(GetGroup().GetIsland(GetRank())) -
           (IsRemote(GetCall().root) ? 0 : 1);
}

void
BoardCollective::StayFor(uint64_t events)
{
    m_awaited = events;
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
