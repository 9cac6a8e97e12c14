// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-tolerant-all-reduce.h"

#include "ns3/double.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace ns3::rdma
{

NS_OBJECT_ENSURE_REGISTERED(TolerantAllReduce);

TypeId
TolerantAllReduce::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::rdma::TolerantAllReduce")
            .SetParent<SlicedCollective>()
            .SetGroupName("GpuRdma")
            .AddConstructor<TolerantAllReduce>()
            .AddAttribute(
                "Patience",
                "Under a protocol, or on several leaves: how long ranks wait for each other, "
                "to run a ring, as a share of that ring's time. Zero means never.",
                DoubleValue(0.25),
                MakeDoubleAccessor(&TolerantAllReduce::m_patience),
                MakeDoubleChecker<double>(0, 1000));
    return tid;
}

Ptr<Collective>
TolerantAllReduce::Fork() const
{
    return CopyObject<TolerantAllReduce>(this);
}

std::vector<CollectiveKind>
TolerantAllReduce::GetKinds() const
{
    return {CollectiveKind::ALL_REDUCE, CollectiveKind::REDUCE_SCATTER, CollectiveKind::ALL_GATHER};
}

std::string
TolerantAllReduce::GetAlgorithm() const
{
    return "imbalance-tolerant";
}

bool
TolerantAllReduce::ActsEarly() const
{
    return true;
}

double
TolerantAllReduce::CountPeers(const Call& /* call */, uint32_t ranks) const
{
    return ranks - 1;
}

// A protocol's channels are dealt out to the gates, and a gate's slices take them in turn.
uint32_t
TolerantAllReduce::CountLanes() const
{
    const uint32_t channels = std::max(GetTuning().channels, 1U);
    const uint32_t gates = std::min(channels, GetGroup().GetLargestIsland());
    return GetTuning().protocol != Protocol::NONE ? channels / gates * gates : 1;
}

uint32_t
TolerantAllReduce::Pack(const Label& label) const
{
    const Group& group = GetGroup();
    const uint32_t lane = group.GetSlot(label.block) +
                          group.GetLargestIsland() * (label.slice + group.GetIsland(label.block));
    return ((label.slice * GetRankCount() + label.block) * TOPICS + label.topic) * CountLanes() +
           lane % CountLanes();
}

TolerantAllReduce::Label
TolerantAllReduce::Unpack(uint32_t packed) const
{
    const uint32_t rest = packed / CountLanes() / TOPICS;
    return {static_cast<Topic>(packed / CountLanes() % TOPICS),
            rest % GetRankCount(),
            rest / GetRankCount()};
}

Piece
TolerantAllReduce::GetPiece(RankBuffer buffer, const Label& label) const
{
    return {buffer, {label.block, 1, GetRankCount()}, label.slice, m_slices};
}

uint32_t
TolerantAllReduce::GetGate(uint32_t island, uint32_t block) const
{
    return GetGroup().GetAtSlot(island, GetGroup().GetSlot(block));
}

uint32_t
TolerantAllReduce::GetOwnIsland() const
{
    return GetGroup().GetIsland(GetRank());
}

uint32_t
TolerantAllReduce::GetOwner(uint32_t block) const
{
    return m_lateIsland ? GetGate(*m_lateIsland, block) : block;
}

uint64_t
TolerantAllReduce::CountUsefulSlices() const
{
    const Group& group = GetGroup();
    const Tuning& tuning = GetTuning();
    const uint64_t blockBytes = GetCall().bytes / GetRankCount();
    if (tuning.protocol == Protocol::NONE)
    {
        // Gates that share a NIC share each slice.
        return ChooseSlices(blockBytes * group.GetLargestIsland() / group.GetRailCount(), HOPS);
    }
    // More slices fill the pipeline sooner, and the proxy pays for each. This balances the two.
    constexpr double LEAST_POST_BYTES = 8 << 10;
    const GroupCosts& costs = group.GetCosts();
    const double post = costs.protocols[static_cast<std::size_t>(tuning.protocol)].postSeconds;
    const double postBytes =
        std::max(LEAST_POST_BYTES, post > 0 ? post * costs.network.bytesPerSecond : 0);
    const double stages = GetCall().kind == CollectiveKind::ALL_REDUCE ? HOPS : 1;
    const double best =
        std::sqrt(stages * static_cast<double>(AddFlags(tuning.protocol, blockBytes)) / postBytes);
    const uint64_t stepBytes = GetStepBytes(tuning.protocol, costs.sliceBytes) *
                               std::max(1U, tuning.channels / CountLanes());
    return std::max<uint64_t>(
        {1, static_cast<uint64_t>(std::round(best)), (blockBytes + stepBytes - 1) / stepBytes});
}

bool
TolerantAllReduce::DoesRingPay() const
{
    const Group& group = GetGroup();
    const HopCost& network = group.GetCosts().network;
    const double hops =
        (GetCall().kind == CollectiveKind::ALL_REDUCE ? 2.0 : 1.0) * m_remote.others;
    if (GetTuning().protocol != Protocol::NONE)
    {
        // Its hops, and those of agreeing on it, must be a small part of its time.
        constexpr double HOPS_TO_SPARE = 20;
        return GetRingSeconds() >= std::max(HOPS_TO_SPARE, 2 * hops) * HOPS * network.seconds;
    }
    // Most of its hops are shorter than the longest path. Sending to all is slowed where paths
    // meet.
    constexpr double OF_LONGEST = 2.0 / 3;
    constexpr double SLOWED = 1.5;
    const double ofSlices = hops * OF_LONGEST * network.seconds + GetRingSeconds() / m_slices;
    return group.SpansLeaves() &&
           std::max(GetRingSeconds(), ofSlices) + 2 * network.seconds < SLOWED * GetRingSeconds();
}

void
TolerantAllReduce::OnPrepare()
{
    const Group& group = GetGroup();
    m_slices =
        std::min<uint64_t>(CountUsefulSlices(),
                           (1U << Envelope::LABEL_BITS) / TOPICS / CountLanes() / GetRankCount());
    const auto describe = [this](uint32_t members, const HopCost& hop) {
        return Circle{members - 1,
                      hop.seconds * hop.bytesPerSecond,
                      {},
                      std::vector(m_slices, 0U),
                      std::vector(m_slices, false)};
    };
    m_local = describe(group.GetIslandSize(GetOwnIsland()), group.GetCosts().local);
    m_remote = describe(group.GetIslandCount(), group.GetCosts().network);

    const CollectiveKind kind = GetCall().kind;
    m_awaited = kind == CollectiveKind::REDUCE_SCATTER ? 1 : GetRankCount();
    for (uint32_t block = 0; kind != CollectiveKind::ALL_GATHER && block < GetRankCount(); ++block)
    {
        m_awaited += GetGate(GetOwnIsland(), block) == GetRank() ? 1 : 0;
    }
    m_awaited *= m_slices;

    if (m_patience == 0 || m_remote.others < 2 || !DoesRingPay())
    {
        m_way = GO_DIRECT;
        return;
    }
    m_agrees = true;
    for (uint32_t island = 0; GetRank() == 0 && island < group.GetIslandCount(); ++island)
    {
        m_absent[island] = group.GetIslandSize(island);
    }
    // The decision, or at the first rank all arrivals and the end of its patience.
    m_awaited += 1 + (GetRank() == 0 ? GetRankCount() : 0);
}

double
TolerantAllReduce::GetRingSeconds() const
{
    return GetCall().GetBusBytes(GetGroup().GetIslandCount()) / GetGroup().GetRailCount() /
           GetGroup().GetCosts().network.bytesPerSecond;
}

void
TolerantAllReduce::OnArrived(uint32_t rank)
{
    if (!std::exchange(m_isPatient, true))
    {
        NotifyAfter(WAITED, Seconds(m_patience * GetRingSeconds()));
    }
    if (const uint32_t island = GetGroup().GetIsland(rank); --m_absent[island] == 0)
    {
        m_absent.erase(island);
    }
    if (m_absent.empty())
    {
        Announce(TAKE_RING);
    }
    CountOff();
}

void
TolerantAllReduce::OnWaited()
{
    const bool canEndThere = m_absent.size() == 1 && GetCall().kind == CollectiveKind::ALL_REDUCE &&
                             GetGroup().SpansLeaves();
    Announce(canEndThere ? END_AT_LATE + m_absent.begin()->first : GO_DIRECT);
}

void
TolerantAllReduce::Announce(uint32_t way)
{
    if (m_way)
    {
        return;
    }
    for (uint32_t rank = 1; rank < GetRankCount(); ++rank)
    {
        Notify(rank, way);
    }
    TakeWay(way);
}

void
TolerantAllReduce::TakeWay(uint32_t way)
{
    m_way = way == GO_DIRECT ? GO_DIRECT : TAKE_RING;
    m_lateIsland = way >= END_AT_LATE ? std::optional(way - END_AT_LATE) : std::nullopt;
    for (const Label& label : std::exchange(m_undecided, {}))
    {
        label.topic == PART ? PassOnIfWhole(label) : OnOwnResult(label);
    }
}

void
TolerantAllReduce::OnEnter()
{
    m_entered = true;
    if (m_agrees)
    {
        GetRank() == 0 ? OnArrived(0) : Notify(0, ARRIVED);
    }
    const bool gathers = GetCall().kind == CollectiveKind::ALL_GATHER;
    if (!m_staged.empty())
    {
        uint64_t bytes = 0;
        ++m_awaited;
        for (const Label& label : std::exchange(m_staged, {}))
        {
            bytes += GetBytes(GetPiece(RankBuffer::DATA, label));
            Take(label);
        }
        NotifyAfterCopy(COPIED, bytes);
    }
    for (uint32_t slice = 0; slice < m_slices; ++slice)
    {
        Judge(m_local, slice);
        if (gathers)
        {
            const Label label{RESULT, GetRank(), slice};
            Judge(m_remote, slice);
            Move(Pack(label),
                 GetPiece(RankBuffer::DATA, label),
                 GetPiece(RankBuffer::STAGE, label),
                 Transfer::Action::COPY);
            OnOwnResult(label);
        }
        // Its own island's blocks come last, as they have the shortest way.
        for (uint32_t round = GetRankCount(); !gathers && round-- > 0;)
        {
            const Label label{PART, GetGroup().GetPartner(GetRank(), round, true), slice};
            const uint32_t gate = GetGate(GetOwnIsland(), label.block);
            gate == GetRank() ? Add(gate, label)
                              : Put(gate, Pack(label), GetPiece(RankBuffer::DATA, label));
        }
    }
}

void
TolerantAllReduce::Hear(uint32_t peer, uint32_t slice)
{
    Circle& circle = IsRemote(peer) ? m_remote : m_local;
    ++circle.heard[slice];
    if (slice == 0 && !circle.isReady)
    {
        circle.early.push_back(peer);
    }
}

/// This rank is late with a slice if most others have sent theirs when its own is ready.
void
TolerantAllReduce::Judge(Circle& circle, uint32_t slice) const
{
    const auto saved =
        static_cast<double>(GetBytes({RankBuffer::DATA, {GetRank(), 1, GetRankCount()}})) *
        (circle.others - 1.0);
    circle.isReady = true;
    circle.isLate[slice] = 2 * circle.heard[slice] > circle.others && circle.early.size() > 1 &&
                           m_slices > 1 && saved > 2 * circle.hopBytes;
}

std::optional<uint32_t>
TolerantAllReduce::FindHelper(const Circle& circle, const Label& label) const
{
    return circle.isLate[label.slice]
               ? std::optional(circle.early[(label.slice + GetGroup().GetIsland(label.block)) %
                                            circle.early.size()])
               : std::nullopt;
}

void
TolerantAllReduce::OnReceive(uint32_t peer, uint32_t label)
{
    const Label what = Unpack(label);
    if (what.topic == PART)
    {
        if (what.block == GetRank())
        {
            Hear(peer, what.slice);
        }
        Add(peer, what);
        return;
    }
    if (!m_entered && what.block == peer &&
        GetGate(GetGroup().GetIsland(peer), IsRemote(peer) ? GetRank() : peer) == peer)
    {
        Hear(peer, what.slice);
    }
    Store(peer, label, GetPiece(RankBuffer::STAGE, what), Transfer::Action::COPY);
    if (what.topic == FOR_ALL)
    {
        SendToGates(what);
    }
    else if (what.topic == ON_RING)
    {
        SendOnRing(what);
    }
    if (what.topic != RESULT)
    {
        SendToIsland(what, peer);
    }
    m_entered ? Take(what) : m_staged.push_back(what);
}

void
TolerantAllReduce::Add(uint32_t peer, const Label& label)
{
    const bool isFirst = std::exchange(m_sums[{label.block, label.slice}].isEmpty, false);
    const Transfer::Action action = isFirst ? Transfer::Action::COPY : Transfer::Action::REDUCE;
    const Piece staged = GetPiece(RankBuffer::STAGE, label);
    if (peer == GetRank() ? Move(Pack(label), GetPiece(RankBuffer::DATA, label), staged, action)
                          : Store(peer, Pack(label), staged, action))
    {
        OnStored(peer, Pack(label));
    }
}

void
TolerantAllReduce::OnStored(uint32_t peer, uint32_t label)
{
    const Label what = Unpack(label);
    const bool isOwn = what.block == GetRank();
    Sum& sum = m_sums.at({what.block, what.slice});
    if (IsRemote(peer))
    {
        ++sum.remoteParts;
    }
    else if (++sum.localParts > m_local.others && isOwn)
    {
        Judge(m_remote, what.slice);
    }
    PassOnIfWhole(what);
}

void
TolerantAllReduce::PassOnIfWhole(const Label& label)
{
    const auto sum = m_sums.find({label.block, label.slice});
    if (sum == m_sums.end() || sum->second.localParts <= m_local.others)
    {
        return;
    }
    if (!m_way)
    {
        m_undecided.push_back(label);
        return;
    }
    // On a ring, a sum starts on the island after its owner's.
    const uint32_t islands = GetGroup().GetIslandCount();
    const uint32_t owner = GetOwner(label.block);
    const bool isOwn = owner == GetRank();
    const bool isFirst = (GetGroup().GetIsland(owner) + 1) % islands == GetOwnIsland();
    if (sum->second.remoteParts < (m_way == TAKE_RING ? (isFirst ? 0 : 1)
                                   : isOwn            ? m_remote.others
                                                      : 0))
    {
        return;
    }
    m_sums.erase(sum);
    const uint32_t next =
        m_way == TAKE_RING ? GetGate((GetOwnIsland() + 1) % islands, label.block) : owner;
    isOwn ? OnOwnResult(label) : Put(next, Pack(label), GetPiece(RankBuffer::STAGE, label));
    CountOff();
}

void
TolerantAllReduce::OnOwnResult(const Label& sum)
{
    const Label label{FOR_ALL, sum.block, sum.slice};
    if (!m_way)
    {
        m_undecided.push_back(label);
        return;
    }
    if (GetCall().kind != CollectiveKind::REDUCE_SCATTER)
    {
        const std::optional<uint32_t> helper = FindHelper(m_remote, label);
        m_way == TAKE_RING ? SendOnRing(label)
        : helper           ? Put(*helper, Pack(label), GetPiece(RankBuffer::STAGE, label))
                           : SendToGates(label);
        SendToIsland(label, GetRank());
    }
    Take(label);
}

void
TolerantAllReduce::SendOnRing(const Label& label)
{
    if (const uint32_t next = (GetOwnIsland() + 1) % GetGroup().GetIslandCount();
        next != GetGroup().GetIsland(GetOwner(label.block)))
    {
        Put(GetGate(next, label.block),
            Pack({ON_RING, label.block, label.slice}),
            GetPiece(RankBuffer::STAGE, label));
    }
}

void
TolerantAllReduce::SendToGates(const Label& label)
{
    const uint32_t islands = GetGroup().GetIslandCount();
    for (uint32_t distance = 1; distance < islands; ++distance)
    {
        if (const uint32_t island = (GetOwnIsland() + distance) % islands;
            island != GetGroup().GetIsland(label.block))
        {
            Put(GetGate(island, label.block),
                Pack({FOR_ISLAND, label.block, label.slice}),
                GetPiece(RankBuffer::STAGE, label));
        }
    }
}

void
TolerantAllReduce::SendToIsland(const Label& label, uint32_t except)
{
    const Piece piece = GetPiece(RankBuffer::STAGE, label);
    const bool isGate = GetGate(GetOwnIsland(), label.block) == GetRank();
    if (const std::optional<uint32_t> helper = isGate ? FindHelper(m_local, label) : std::nullopt)
    {
        Put(*helper, Pack({FOR_ISLAND, label.block, label.slice}), piece);
        return;
    }
    for (uint32_t distance = 1; distance <= m_local.others; ++distance)
    {
        if (const uint32_t rank =
                GetGroup().GetAtSlot(GetOwnIsland(), GetGroup().GetSlot(GetRank()) + distance);
            rank != except)
        {
            Put(rank, Pack({RESULT, label.block, label.slice}), piece);
        }
    }
}

void
TolerantAllReduce::Take(const Label& label)
{
    Move(Pack(label),
         GetPiece(RankBuffer::STAGE, label),
         GetPiece(RankBuffer::DATA, label),
         Transfer::Action::COPY);
    CountOff();
}

void
TolerantAllReduce::OnNotice(uint32_t peer, uint32_t label)
{
    if (label == ARRIVED)
    {
        OnArrived(peer);
        return;
    }
    if (label != COPIED)
    {
        label == WAITED ? OnWaited() : TakeWay(label);
    }
    CountOff();
}

void
TolerantAllReduce::CountOff()
{
    if (--m_awaited == 0)
    {
        Finish();
    }
}

} // namespace ns3::rdma
