// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-tolerant-broadcast.h"

#include <algorithm>

namespace ns3::rdma
{

NS_OBJECT_ENSURE_REGISTERED(TolerantBroadcast);

TypeId
TolerantBroadcast::GetTypeId()
{
    static TypeId tid = TypeId("ns3::rdma::TolerantBroadcast")
                            .SetParent<BoardCollective>()
                            .SetGroupName("GpuRdma")
                            .AddConstructor<TolerantBroadcast>();
    return tid;
}

Ptr<Collective>
TolerantBroadcast::Fork() const
{
    return CopyObject<TolerantBroadcast>(this);
}

std::vector<CollectiveKind>
TolerantBroadcast::GetKinds() const
{
    return {CollectiveKind::BROADCAST};
}

void
TolerantBroadcast::OnPrepare()
{
    BoardCollective::OnPrepare();
    m_awaitsFree = IsRoot() && GetRankCount() > 1;
    const uint32_t readers = CountBoardUsers() - (IsAtTop() ? 1 : 0);
    for (uint32_t channel = 0; GetRankCount() > 1 && channel < GetChannelCount(); ++channel)
    {
        if (GetOwnKeeper(channel) == GetRank())
        {
            m_boards[channel] = {GetNeighbours(channel).children, readers};
            m_takersLeft += channel == 0 ? readers + m_boards[0].below.size() : 0;
        }
    }
}

void
TolerantBroadcast::OnEnter()
{
    GetRankCount() == 1 ? Leave() : IsRoot() ? AwaitRoom([this] { Seed(); }) : Fetch();
}

void
TolerantBroadcast::Seed()
{
    uint64_t copied = 0;
    StayFor(1);
    for (uint32_t part = 0; part < GetChannelCount() * GetSliceCount(); ++part)
    {
        const Label label{SEED, part % GetChannelCount(), part / GetChannelCount()};
        const Piece piece = GetPiece(RankBuffer::DATA, label);
        if (GetOwnKeeper(label.channel) == GetRank())
        {
            copied += GetBytes(piece);
            Move(Pack(label), piece, GetPiece(RankBuffer::STAGE, label), Transfer::Action::COPY);
            OnStaged(label);
        }
        else
        {
            StayFor(1);
            Put(GetOwnKeeper(label.channel), Pack(label), piece);
        }
    }
    NotifyAfterCopy(Pack({COPIED, 0}), copied);
}

void
TolerantBroadcast::Fetch()
{
    m_missing = uint64_t{GetChannelCount()} * GetSliceCount();
    StayFor(1);
    // What comes while a keeper is in the call goes to both places at once.
    std::optional<uint64_t> copied;
    for (const auto& [channel, board] : m_boards)
    {
        for (uint32_t slice = 0; slice < board.slices; ++slice)
        {
            copied =
                copied.value_or(0) + GetBytes(GetPiece(RankBuffer::DATA, {COPY, channel, slice}));
        }
    }
    if (copied)
    {
        StayFor(1);
        NotifyAfterCopy(Pack({COPIED, 0}), *copied);
    }
    for (uint32_t channel = 0; channel < GetChannelCount(); ++channel)
    {
        GetOwnKeeper(channel) == GetRank() ? Serve(GetRank(), channel)
                                           : Notify(GetOwnKeeper(channel), Pack({FETCH, channel}));
    }
}

void
TolerantBroadcast::OnNotice(uint32_t peer, uint32_t label)
{
    const Label what = Unpack(label);
    if (what.topic == FREE)
    {
        m_awaitsFree = false;
        FreeRoom();
        return;
    }
    what.topic == FETCH   ? Serve(peer, what.channel)
    : what.topic == TAKEN ? CountTaken()
                          : CountOff();
}

void
TolerantBroadcast::Serve(uint32_t reader, uint32_t channel)
{
    Board& board = m_boards.at(channel);
    --board.fetchesLeft;
    board.readers.push_back(reader);
    for (uint32_t slice = 0; slice < board.slices; ++slice)
    {
        Hand(reader, {COPY, channel, slice});
    }
}

void
TolerantBroadcast::Hand(uint32_t reader, const Label& label)
{
    if (reader != GetRank())
    {
        Put(reader, Pack(label), GetPiece(RankBuffer::STAGE, label));
        return;
    }
    Move(Pack(label),
         GetPiece(RankBuffer::STAGE, label),
         GetPiece(RankBuffer::DATA, label),
         Transfer::Action::COPY);
    OnTaken();
}

void
TolerantBroadcast::OnReceive(uint32_t peer, uint32_t label)
{
    const Label what = Unpack(label);
    Store(peer,
          label,
          GetPiece(what.topic == COPY ? RankBuffer::DATA : RankBuffer::STAGE, what),
          Transfer::Action::COPY);
    what.topic == COPY ? OnTaken() : OnStaged(what);
}

void
TolerantBroadcast::OnStaged(const Label& label)
{
    Board& board = m_boards.at(label.channel);
    ++board.slices;
    // The boards below go first, since more ranks wait for them.
    for (const uint32_t keeper : board.below)
    {
        Hand(keeper, {STAGED, label.channel, label.slice});
    }
    for (const uint32_t reader : board.readers)
    {
        Hand(reader, {COPY, label.channel, label.slice});
    }
}

void
TolerantBroadcast::OnTaken()
{
    if (--m_missing == 0)
    {
        GetOwnKeeper(0) == GetRank() ? CountTaken() : Notify(GetOwnKeeper(0), Pack({TAKEN, 0}));
        CountOff();
    }
}

void
TolerantBroadcast::CountTaken()
{
    if (--m_takersLeft > 0)
    {
        return;
    }
    if (IsRoot())
    {
        m_awaitsFree = false;
        FreeRoom();
        return;
    }
    const std::optional<uint32_t> above = GetNeighbours(0).parent;
    Notify(above.value_or(GetCall().root), Pack({above ? TAKEN : FREE, 0}));
}

void
TolerantBroadcast::OnSendComplete(uint32_t /* peer */, uint32_t label)
{
    if (Unpack(label).topic == SEED)
    {
        CountOff();
    }
}

bool
TolerantBroadcast::HasDuties() const
{
    return m_awaitsFree || m_takersLeft > 0 ||
           std::any_of(m_boards.begin(), m_boards.end(), [this](const auto& entry) {
               return entry.second.fetchesLeft > 0 || entry.second.slices < GetSliceCount();
           });
}

} // namespace ns3::rdma
