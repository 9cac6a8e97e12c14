// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-tolerant-all-to-all.h"

#include "ns3/uinteger.h"

#include <algorithm>
#include <utility>

namespace ns3::rdma
{

NS_OBJECT_ENSURE_REGISTERED(TolerantAllToAll);

TypeId
TolerantAllToAll::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::rdma::TolerantAllToAll")
            .SetParent<Collective>()
            .SetGroupName("GpuRdma")
            .AddConstructor<TolerantAllToAll>()
            .AddAttribute("FragmentSize",
                          "The bytes that go to one peer before the next has its turn; under a "
                          "protocol, at least a chunk for each channel.",
                          UintegerValue(65536),
                          MakeUintegerAccessor(&TolerantAllToAll::m_fragmentBytes),
                          MakeUintegerChecker<uint64_t>(1))
            .AddAttribute(
                "Window",
                "The bytes that a rank may have on their way over the network, and as many "
                "locally. The default covers ACKs that queue behind a full switch buffer.",
                UintegerValue(32 << 20),
                MakeUintegerAccessor(&TolerantAllToAll::m_windowBytes),
                MakeUintegerChecker<uint64_t>(1))
            .AddAttribute("MessageOverhead",
                          "The bytes of a NIC's time that a bundle is taken to save for each "
                          "block. Blocks are gathered where that outweighs two more hops. The "
                          "default is RoCEv2's headers and ACK.",
                          UintegerValue(188),
                          MakeUintegerAccessor(&TolerantAllToAll::m_overheadBytes),
                          MakeUintegerChecker<uint32_t>());
    return tid;
}

Ptr<Collective>
TolerantAllToAll::Fork() const
{
    return CopyObject<TolerantAllToAll>(this);
}

std::vector<CollectiveKind>
TolerantAllToAll::GetKinds() const
{
    return {CollectiveKind::ALL_TO_ALL};
}

double
TolerantAllToAll::CountPeers(const Call& /* call */, uint32_t ranks) const
{
    return ranks - 1;
}

std::string
TolerantAllToAll::GetAlgorithm() const
{
    return "imbalance-tolerant";
}

std::string
TolerantAllToAll::FindObstacle(const Call& /* call */, const Group& group) const
{
    return group.GetSize() > UINT16_MAX ? "it takes at most 65,535 ranks" : "";
}

bool
TolerantAllToAll::ActsEarly() const
{
    return true;
}

std::optional<uint64_t>
TolerantAllToAll::GetNetworkBytes() const
{
    if (m_gathers)
    {
        return std::nullopt;
    }
    uint64_t bytes = 0;
    for (uint32_t peer = 0; peer < GetRankCount(); ++peer)
    {
        bytes += IsRemote(peer) ? GetCall().GetPairBytes(GetRank(), peer, GetRankCount()) : 0;
    }
    return bytes;
}

bool
TolerantAllToAll::PaysToGather() const
{
    const Group& group = GetGroup();
    const GroupCosts& costs = group.GetCosts();
    const double island = group.GetLargestIsland();
    const auto bytes = static_cast<double>(GetCall().bytes);
    const double perNic = island / group.GetRailCount();
    const double saved =
        (GetRankCount() - island) * perNic * m_overheadBytes / costs.network.bytesPerSecond;
    // With fewer islands than rails, bundles leave some NICs idle.
    const double crowding =
        std::max(0.0, group.GetRailCount() / (group.GetIslandCount() - 1.0) - 1);
    return island > 1 && group.GetIslandCount() > 1 &&
           saved > 2 * costs.local.Get(bytes) +
                       crowding * perNic * bytes / costs.network.bytesPerSecond;
}

Piece
TolerantAllToAll::GetFragment(RankBuffer buffer,
                              uint32_t from,
                              uint32_t to,
                              uint32_t fragment) const
{
    constexpr uint64_t MAX_FRAGMENTS = 1 << 20;
    const uint32_t ranks = GetRankCount();
    const auto fragments = static_cast<uint32_t>(std::clamp<uint64_t>(
        (GetCall().GetPairBytes(from, to, ranks) + m_fragmentBytes - 1) / m_fragmentBytes,
        1,
        m_gathers ? 1 : MAX_FRAGMENTS));
    const uint32_t block = buffer == RankBuffer::DATA     ? to
                           : buffer == RankBuffer::RESULT ? from
                                                          : from * ranks + to;
    return {buffer, {block, 1, ranks}, fragment, fragments};
}

std::vector<Piece>
TolerantAllToAll::GetBlocks(RankBuffer buffer, const Ranks& senders, const Ranks& receivers) const
{
    std::vector<Piece> pieces;
    for (const uint32_t from : senders)
    {
        for (const uint32_t to : receivers)
        {
            pieces.push_back(GetFragment(buffer, from, to));
        }
    }
    return pieces;
}

TolerantAllToAll::Ranks
TolerantAllToAll::ListIsland(uint32_t island) const
{
    Ranks ranks(GetGroup().GetIslandSize(island));
    for (uint32_t slot = 0; slot < ranks.size(); ++slot)
    {
        ranks[slot] = GetGroup().GetAtSlot(island, slot);
    }
    return ranks;
}

TolerantAllToAll::Ranks
TolerantAllToAll::ListSenders(uint32_t label) const
{
    const uint32_t named = label / TOPICS;
    if (label % TOPICS == ONLY)
    {
        return {named};
    }
    Ranks ranks = ListIsland(GetGroup().GetIsland(named));
    ranks.erase(ranks.begin() + GetGroup().GetSlot(named));
    return ranks;
}

uint32_t
TolerantAllToAll::GetGate(uint32_t home, uint32_t away) const
{
    return GetGroup().GetAtSlot(home, home + away);
}

TolerantAllToAll::Ranks
TolerantAllToAll::ListGated(uint32_t gate) const
{
    const uint32_t own = GetGroup().GetIsland(gate);
    Ranks ranks;
    for (uint32_t island = 0; island < GetGroup().GetIslandCount(); ++island)
    {
        if (island != own && GetGate(own, island) == gate)
        {
            const Ranks there = ListIsland(island);
            ranks.insert(ranks.end(), there.begin(), there.end());
        }
    }
    return ranks;
}

TolerantAllToAll::Outlet&
TolerantAllToAll::GetOutlet(uint32_t peer)
{
    return IsRemote(peer) ? m_remote : m_local;
}

void
TolerantAllToAll::OnPrepare()
{
    m_fragmentBytes = std::max(m_fragmentBytes, GetTuning().chunkBytes * GetTuning().channels);
    m_gathers = PaysToGather();
    m_ungathered = m_gathers ? ListIsland(GetGroup().GetIsland(GetRank())) : Ranks{};
    // One more stands for this rank's entry.
    m_awaited = 1;
    for (uint32_t peer = 0; peer < GetRankCount(); ++peer)
    {
        m_awaited += peer != GetRank() ? GetFragment(RankBuffer::RESULT, peer, GetRank()).parts : 0;
    }
}

void
TolerantAllToAll::OnEnter()
{
    m_entered = true;
    if (!m_staged.empty())
    {
        uint64_t bytes = 0;
        for (const Piece& piece : std::exchange(m_staged, {}))
        {
            bytes += GetBytes(piece);
            Take(piece);
        }
        ++m_awaited;
        NotifyAfterCopy(0, bytes);
    }
    if (m_gathers &&
        (m_ungathered.size() > 1 || GetGroup().GetIslandSize(GetGroup().GetIsland(GetRank())) == 1))
    {
        SendToGates();
    }
    else
    {
        for (uint32_t round = 1; round < GetRankCount(); ++round)
        {
            const uint32_t peer = GetGroup().GetPartner(GetRank(), round, true);
            m_awaited += GetFragment(RankBuffer::DATA, GetRank(), peer).parts;
            GetOutlet(peer).turns.push({0, round});
        }
        Pump(m_remote);
        Pump(m_local);
    }
    CountOff();
}

void
TolerantAllToAll::Pump(Outlet& outlet)
{
    while (!outlet.turns.empty() && outlet.openBytes < m_windowBytes)
    {
        const Turn turn = outlet.turns.top();
        outlet.turns.pop();
        const uint32_t peer = GetGroup().GetPartner(GetRank(), turn.round, true);
        const Piece piece = GetFragment(RankBuffer::DATA, GetRank(), peer, turn.fragment);
        outlet.openBytes += GetBytes(piece);
        Put(peer, turn.fragment * TOPICS + FRAGMENT, piece);
        if (turn.fragment + 1 < piece.parts)
        {
            outlet.turns.push({turn.fragment + 1, turn.round});
        }
    }
}

void
TolerantAllToAll::SendToGates()
{
    const uint32_t island = GetGroup().GetIsland(GetRank());
    for (uint32_t distance = 1; distance < GetGroup().GetIslandSize(island); ++distance)
    {
        const uint32_t gate =
            GetGroup().GetAtSlot(island, GetGroup().GetSlot(GetRank()) + distance);
        Ranks receivers = ListGated(gate);
        receivers.push_back(gate);
        PutBundle(gate, TO_GATE, GetBlocks(RankBuffer::DATA, {GetRank()}, receivers));
    }
    for (const uint32_t to : ListGated(GetRank()))
    {
        Move(TO_GATE,
             GetFragment(RankBuffer::DATA, GetRank(), to),
             GetFragment(RankBuffer::STAGE, GetRank(), to),
             Transfer::Action::COPY);
    }
    OnGathered(GetRank());
}

void
TolerantAllToAll::OnGathered(uint32_t sender)
{
    m_ungathered.erase(std::find(m_ungathered.begin(), m_ungathered.end(), sender));
    if (m_ungathered.size() > 1)
    {
        return;
    }
    const uint32_t label =
        m_ungathered.empty() ? sender * TOPICS + ONLY : m_ungathered.front() * TOPICS + ALL_BUT;
    const Ranks senders = ListSenders(label);
    const uint32_t own = GetGroup().GetIsland(GetRank());
    const uint32_t islands = GetGroup().GetIslandCount();
    for (uint32_t distance = 1; distance < islands; ++distance)
    {
        if (const uint32_t island = (own + distance) % islands; GetGate(own, island) == GetRank())
        {
            PutBundle(GetGate(island, own),
                      label,
                      GetBlocks(RankBuffer::STAGE, senders, ListIsland(island)));
        }
    }
}

void
TolerantAllToAll::OnReceive(uint32_t peer, uint32_t label)
{
    if (label % TOPICS == FRAGMENT)
    {
        Accept(peer, label, {GetFragment(RankBuffer::STAGE, peer, GetRank(), label / TOPICS)});
        return;
    }
    if (label == TO_GATE)
    {
        Ranks receivers = ListGated(GetRank());
        receivers.push_back(GetRank());
        Accept(peer, label, GetBlocks(RankBuffer::STAGE, {peer}, receivers));
        OnGathered(peer);
        return;
    }
    const Ranks senders = ListSenders(label);
    const Ranks receivers =
        IsRemote(peer) ? ListIsland(GetGroup().GetIsland(GetRank())) : Ranks{GetRank()};
    Accept(peer, label, GetBlocks(RankBuffer::STAGE, senders, receivers));
    for (const uint32_t to : receivers)
    {
        if (to != GetRank())
        {
            PutBundle(to, label, GetBlocks(RankBuffer::STAGE, senders, {to}));
        }
    }
}

void
TolerantAllToAll::Accept(uint32_t peer, uint32_t label, const std::vector<Piece>& pieces)
{
    for (const Piece& piece : pieces)
    {
        Store(peer, label, piece, Transfer::Action::COPY);
        if (piece.blocks.first % GetRankCount() == GetRank())
        {
            m_entered ? Take(piece) : m_staged.push_back(piece);
        }
    }
}

void
TolerantAllToAll::Take(const Piece& staged)
{
    Move(FRAGMENT,
         staged,
         GetFragment(RankBuffer::RESULT,
                     staged.blocks.first / GetRankCount(),
                     GetRank(),
                     staged.part),
         Transfer::Action::COPY);
    CountOff();
}

void
TolerantAllToAll::OnNotice(uint32_t /* peer */, uint32_t /* label */)
{
    CountOff();
}

void
TolerantAllToAll::OnSendComplete(uint32_t peer, uint32_t label)
{
    if (label % TOPICS == FRAGMENT)
    {
        GetOutlet(peer).openBytes -=
            GetBytes(GetFragment(RankBuffer::DATA, GetRank(), peer, label / TOPICS));
        Pump(GetOutlet(peer));
        CountOff();
    }
}

void
TolerantAllToAll::CountOff()
{
    if (--m_awaited == 0)
    {
        Finish();
    }
}

} // namespace ns3::rdma
