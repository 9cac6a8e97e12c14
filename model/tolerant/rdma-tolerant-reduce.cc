// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-tolerant-reduce.h"

#include <utility>

namespace ns3::rdma
{

NS_OBJECT_ENSURE_REGISTERED(TolerantReduce);

TypeId
TolerantReduce::GetTypeId()
{
    static TypeId tid = TypeId("ns3::rdma::TolerantReduce")
                            .SetParent<BoardCollective>()
                            .SetGroupName("GpuRdma")
                            .AddConstructor<TolerantReduce>();
    return tid;
}

Ptr<Collective>
TolerantReduce::Fork() const
{
    return CopyObject<TolerantReduce>(this);
}

std::vector<CollectiveKind>
TolerantReduce::GetKinds() const
{
    return {CollectiveKind::REDUCE};
}

void
TolerantReduce::OnPrepare()
{
    BoardCollective::OnPrepare();
    m_awaitsFree = GetRankCount() > 1;
    m_totalsLeft = uint64_t{GetChannelCount()} * GetSliceCount();
    for (uint32_t channel = 0; GetRankCount() > 1 && channel < GetChannelCount(); ++channel)
    {
        if (GetOwnKeeper(channel) == GetRank())
        {
            // On its own island the root leads, so nobody there needs a ticket. It adds its part
            // last, unless the board is its own.
            const TreeLinks links = GetNeighbours(channel);
            const auto parts = static_cast<uint32_t>(CountBoardUsers() + links.children.size() -
                                                     (links.parent || IsRoot() ? 0 : 1));
            m_boards[channel] = {links.parent,
                                 links.parent ? CountBoardUsers() : 0,
                                 GetSliceCount(),
                                 std::vector(GetSliceCount(), Slice{parts})};
        }
    }
}

void
TolerantReduce::OnEnter()
{
    m_entered = true;
    if (GetRankCount() == 1)
    {
        Leave();
    }
    else if (IsRoot())
    {
        StayFor(1);
        Contribute();
        for (const auto& [peer, label] : std::exchange(m_earlyTotals, {}))
        {
            OnReceive(peer, label);
        }
    }
    else
    {
        AwaitRoom([this] { Contribute(); });
    }
}

void
TolerantReduce::Contribute()
{
    uint64_t copied = 0;
    StayFor(IsRoot() ? 0 : 1);
    for (uint32_t channel = 0; !IsAtTop() && channel < GetChannelCount(); ++channel)
    {
        StayFor(1);
        GetOwnKeeper(channel) == GetRank() ? TakeTicket(GetRank(), channel)
                                           : Notify(GetOwnKeeper(channel), Pack({TICKET, channel}));
    }
    for (uint32_t part = 0; part < GetSliceCount() * GetChannelCount(); ++part)
    {
        const Label label{PART, part % GetChannelCount(), part / GetChannelCount()};
        if (GetOwnKeeper(label.channel) == GetRank())
        {
            copied += GetBytes(GetPiece(RankBuffer::DATA, label));
            Add(GetRank(), label, true);
        }
        else if (!IsRoot())
        {
            StayFor(1);
            Put(GetOwnKeeper(label.channel), Pack(label), GetPiece(RankBuffer::DATA, label));
        }
    }
    if (!IsRoot())
    {
        NotifyAfterCopy(Pack({COPIED, 0}), copied);
    }
}

void
TolerantReduce::OnNotice(uint32_t peer, uint32_t label)
{
    const Label what = Unpack(label);
    what.topic == TICKET ? TakeTicket(peer, what.channel)
    : what.topic == FREE ? PassOnFree()
                         : CountOff();
}

void
TolerantReduce::TakeTicket(uint32_t rank, uint32_t channel)
{
    if (Board& board = m_boards.at(channel); --board.ticketsLeft > 0)
    {
        Release(rank, channel);
    }
    else
    {
        board.leader = rank;
        ReleaseIfDone(channel);
    }
}

void
TolerantReduce::Release(uint32_t rank, uint32_t channel)
{
    rank == GetRank() ? CountOff() : Notify(rank, Pack({RELEASE, channel}));
}

void
TolerantReduce::OnReceive(uint32_t peer, uint32_t label)
{
    const Label what = Unpack(label);
    if (what.topic != TOTAL)
    {
        Add(peer, what, false);
    }
    else if (!m_entered)
    {
        m_earlyTotals.emplace_back(peer, label);
    }
    else if (Store(peer, label, GetPiece(RankBuffer::DATA, what), Transfer::Action::REDUCE))
    {
        OnStored(peer, label);
    }
}

void
TolerantReduce::Add(uint32_t peer, const Label& label, bool isOwn)
{
    const bool isFirst =
        std::exchange(m_boards.at(label.channel).slices[label.slice].isEmpty, false);
    const Transfer::Action action = isFirst ? Transfer::Action::COPY : Transfer::Action::REDUCE;
    const Piece staged = GetPiece(RankBuffer::STAGE, label);
    if (isOwn ? Move(Pack(label), GetPiece(RankBuffer::DATA, label), staged, action)
              : Store(peer, Pack(label), staged, action))
    {
        OnStored(peer, Pack(label));
    }
}

void
TolerantReduce::OnStored(uint32_t /* peer */, uint32_t label)
{
    const Label what = Unpack(label);
    if (what.topic == TOTAL)
    {
        if (--m_totalsLeft == 0)
        {
            GetOwnKeeper(0) == GetRank() ? PassOnFree() : Notify(GetOwnKeeper(0), Pack({FREE, 0}));
            m_awaitsFree = false;
            CountOff();
        }
    }
    else if (--m_boards.at(what.channel).slices[what.slice].missing == 0)
    {
        Forward(what);
    }
}

void
TolerantReduce::Forward(const Label& label)
{
    const std::optional<uint32_t> above = m_boards.at(label.channel).above;
    const uint32_t next = Pack({above ? SUM : TOTAL, label.channel, label.slice});
    if (!IsRoot())
    {
        Put(above.value_or(GetCall().root), next, GetPiece(RankBuffer::STAGE, label));
        return;
    }
    Move(next,
         GetPiece(RankBuffer::STAGE, label),
         GetPiece(RankBuffer::DATA, label),
         Transfer::Action::COPY);
    OnForwarded(label.channel);
    OnStored(GetRank(), next);
}

void
TolerantReduce::OnSendComplete(uint32_t /* peer */, uint32_t label)
{
    const Label what = Unpack(label);
    what.topic == PART ? CountOff() : OnForwarded(what.channel);
}

void
TolerantReduce::OnForwarded(uint32_t channel)
{
    --m_boards.at(channel).slicesLeft;
    ReleaseIfDone(channel);
}

void
TolerantReduce::ReleaseIfDone(uint32_t channel)
{
    if (const Board& board = m_boards.at(channel); board.slicesLeft == 0 && board.ticketsLeft == 0)
    {
        if (board.leader)
        {
            Release(*board.leader, channel);
        }
        m_boards.erase(channel);
    }
}

void
TolerantReduce::PassOnFree()
{
    if (GetOwnKeeper(0) == GetRank())
    {
        std::vector<uint32_t> ranks = GetNeighbours(0).children;
        for (uint32_t slot = 1; slot < CountBoardUsers(); ++slot)
        {
            ranks.push_back(GetGroup().GetAtSlot(GetGroup().GetIsland(GetRank()),
                                                 GetGroup().GetSlot(GetRank()) + slot));
        }
        for (const uint32_t rank : ranks)
        {
            if (rank != GetCall().root)
            {
                Notify(rank, Pack({FREE, 0}));
            }
        }
    }
    m_awaitsFree = false;
    FreeRoom();
}

bool
TolerantReduce::HasDuties() const
{
    return m_awaitsFree || !m_boards.empty();
}

} // namespace ns3::rdma
