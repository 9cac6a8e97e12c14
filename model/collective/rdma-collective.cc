// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-collective.h"

#include "ns3/abort.h"
#include "ns3/rdma-messenger.h"

namespace ns3::rdma
{

NS_OBJECT_ENSURE_REGISTERED(Collective);

TypeId
Collective::GetTypeId()
{
    static TypeId tid = TypeId("ns3::rdma::Collective").SetParent<Object>().SetGroupName("GpuRdma");
    return tid;
}

bool
Collective::Computes(CollectiveKind kind) const
{
    const std::vector<CollectiveKind> kinds = GetKinds();
    return std::find(kinds.begin(), kinds.end(), kind) != kinds.end();
}

void
Collective::Prepare(Participation participation)
{
    m_participation = std::move(participation);
    OnPrepare();
}

Ptr<const Collective>
Collective::Rehearse(const Call& call,
                     const Group& group,
                     uint32_t rank,
                     const Tuning& tuning) const
{
    const Ptr<Collective> fork = Fork();
    fork->m_participation = {&call, &group, rank, 0, nullptr, nullptr, {}, {}, tuning};
    return fork;
}

void
Collective::SetChannels() const
{
    if (const Tuning& tuning = GetTuning(); tuning.protocol != Protocol::NONE)
    {
        m_participation.messenger->SetChannels(
            m_participation.tag,
            {tuning.protocol,
             tuning.channels,
             tuning.allChannels,
             CountLanes(),
             tuning.slots,
             CountLanes() * std::max(1.0, CountPeers(GetCall(), GetRankCount()) / 2),
             GetNvLinkShare(),
             CountSendersPerServer(),
             GetGroup().CountHeads()});
    }
}

void
Collective::Open()
{
    if (!std::exchange(m_opened, true))
    {
        SetChannels();
        m_participation.messenger->Open(m_participation.tag, *this);
    }
}

void
Collective::Enter()
{
    SetChannels();
    OnEnter();
    Open();
    Settle();
}

Envelope
Collective::Address(uint32_t peer, uint32_t label, EnvelopeKind kind, uint64_t bytes) const
{
    NS_ABORT_MSG_IF(peer >= GetRankCount() || label >> Envelope::LABEL_BITS != 0,
                    GetAlgorithm() << " names rank " << peer << " of " << GetRankCount()
                                   << " with label " << label);
    return {m_participation.tag, bytes, GetGroup().GetJobRank(peer), label, kind};
}

void
Collective::Expect(uint32_t peer, const Piece& piece)
{
    if (IsLarge(GetBytes(piece)) && m_invited.insert(peer).second)
    {
        m_participation.messenger->Put(Address(peer, 0, EnvelopeKind::INVITATION));
    }
}

Envelope
Collective::StartSend(uint32_t peer, uint32_t label, const Piece& piece)
{
    ++m_openSends;
    (*m_participation.trace)(
        {m_participation.tag, GetRank(), peer, label, Transfer::Action::SEND, piece});
    return Address(peer,
                   label,
                   EnvelopeKind::DATA,
                   AddFlags(GetTuning().protocol, GetBytes(piece)));
}

void
Collective::Send(uint32_t peer, uint32_t label, const Piece& piece)
{
    if (GetCall().isBuffered)
    {
        Put(peer, label, piece);
        return;
    }
    m_participation.messenger->Send(StartSend(peer, label, piece));
}

void
Collective::Put(uint32_t peer, uint32_t label, const Piece& piece)
{
    m_participation.messenger->Put(StartSend(peer, label, piece));
}

void
Collective::PutBundle(uint32_t peer, uint32_t label, const std::vector<Piece>& pieces)
{
    uint64_t bytes = 0;
    for (const Piece& piece : pieces)
    {
        (*m_participation.trace)(
            {m_participation.tag, GetRank(), peer, label, Transfer::Action::SEND, piece});
        bytes += GetBytes(piece);
    }
    ++m_openSends;
    m_participation.messenger->Put(
        Address(peer, label, EnvelopeKind::DATA, AddFlags(GetTuning().protocol, bytes)));
}

bool
Collective::Move(uint32_t label, const Piece& from, const Piece& to, Transfer::Action action)
{
    (*m_participation.trace)(
        {m_participation.tag, GetRank(), GetRank(), label, Transfer::Action::SEND, from});
    return Store(GetRank(), label, to, action);
}

void
Collective::NotifyAfterCopy(uint32_t label, uint64_t bytes)
{
    NotifyAfter(label, m_participation.messenger->GetOwnCopyTime(bytes));
}

void
Collective::NotifyAfter(uint32_t label, const Time& delay)
{
    m_participation.messenger->Remind(Address(GetRank(), label, EnvelopeKind::NOTICE), delay);
}

void
Collective::Notify(uint32_t peer, uint32_t label)
{
    m_participation.messenger->Put(Address(peer, label, EnvelopeKind::NOTICE));
}

bool
Collective::Store(uint32_t peer, uint32_t label, const Piece& piece, Transfer::Action action)
{
    (*m_participation.trace)({m_participation.tag, GetRank(), peer, label, action, piece});
    const uint64_t bytes = GetBytes(piece);
    return action != Transfer::Action::REDUCE || bytes == 0 ||
           m_participation.messenger->Reduce(Address(peer, label, EnvelopeKind::DATA, bytes));
}

void
Collective::Finish()
{
    m_finished = true;
}

void
Collective::Leave()
{
    if (!std::exchange(m_left, true))
    {
        m_participation.onLeave();
    }
}

void
Collective::OnMessage(const Envelope& message)
{
    const uint32_t peer = GetGroup().FindRank(message.peer);
    if (message.kind == EnvelopeKind::DATA)
    {
        OnReceive(peer, message.label);
    }
    else
    {
        OnNotice(peer, message.label);
    }
    Settle();
}

void
Collective::OnSent(uint32_t peer, uint32_t label)
{
    --m_openSends;
    OnSendComplete(GetGroup().FindRank(peer), label);
    Settle();
}

void
Collective::OnReduced(const Envelope& message)
{
    OnStored(GetGroup().FindRank(message.peer), message.label);
    Settle();
}

void
Collective::Settle()
{
    if (m_openSends > 0)
    {
        return;
    }
    if (m_finished)
    {
        Leave();
    }
    if (m_left && !HasDuties() && !std::exchange(m_closed, true))
    {
        m_participation.messenger->Close(m_participation.tag);
        m_participation.onClose();
    }
}

bool
Collective::IsLarge(uint64_t bytes) const
{
    return !GetCall().isBuffered &&
           m_participation.messenger->IsLarge(AddFlags(GetTuning().protocol, bytes));
}

} // namespace ns3::rdma
