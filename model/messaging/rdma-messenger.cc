// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-messenger.h"

#include "ns3/uinteger.h"

namespace ns3::rdma
{

NS_OBJECT_ENSURE_REGISTERED(Messenger);

TypeId
Messenger::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::rdma::Messenger")
            .SetParent<Object>()
            .SetGroupName("GpuRdma")
            .AddAttribute("EagerLimit",
                          "The largest message, in bytes, that does not wait for its receiver.",
                          UintegerValue(16384),
                          MakeUintegerAccessor(&Messenger::m_eagerLimit),
                          MakeUintegerChecker<uint64_t>());
    return tid;
}

Messenger::Messenger(const Ptr<Node>& host,
                     uint32_t rank,
                     const std::shared_ptr<RankDirectory>& directory,
                     const MessagingOptions& options,
                     Handlers handlers)
    : m_host(PeekPointer(host)),
      m_handlers(std::move(handlers)),
      m_ownCourier(std::in_place, host, rank, directory, options, *this),
      m_courier(&*m_ownCourier),
      m_gpu(&m_courier->GetGpu()),
      m_nicBitsPerSecond(m_courier->GetBitRate(false))
{
}

Messenger::Messenger(const Messenger& original, Stage& stage, Gpu& gpu)
    : m_host(original.m_host),
      m_handlers{nullptr, [](const Envelope& /* message */) {}},
      m_courier(original.m_courier),
      m_gpu(&gpu),
      m_stage(&stage),
      m_nicBitsPerSecond(original.m_nicBitsPerSecond),
      m_eagerLimit(original.m_eagerLimit)
{
}

Tick
Messenger::GetNow() const
{
    return m_stage != nullptr ? m_stage->GetNow() : GetNowTicks();
}

void
Messenger::DoDispose()
{
    Disconnect();
    m_ownCourier.reset();
    Object::DoDispose();
}

const Courier&
Messenger::GetCourier() const
{
    return *m_courier;
}

bool
Messenger::IsLarge(uint64_t bytes) const
{
    return bytes > m_eagerLimit;
}

Mailbox*
Messenger::FindMailbox(uint64_t tag) const
{
    const auto exchange = m_exchanges.find(tag);
    return exchange != m_exchanges.end() ? exchange->second.mailbox : nullptr;
}

ChannelSet*
Messenger::FindChannels(uint64_t tag) const
{
    const auto exchange = m_exchanges.find(tag);
    return exchange != m_exchanges.end() ? exchange->second.channels.get() : nullptr;
}

void
Messenger::SetChannels(uint64_t tag, const ChannelSetup& setup)
{
    std::unique_ptr<ChannelSet>& channels = m_exchanges[tag].channels;
    if (!channels)
    {
        channels = std::make_unique<ChannelSet>(setup,
                                                *m_gpu,
                                                m_courier->GetBitRate(true),
                                                m_courier->GetBitRate(false));
    }
}

Tick
Messenger::GetEmptyTime(uint64_t tag) const
{
    const ChannelSet* channels = FindChannels(tag);
    return channels != nullptr ? channels->GetEmptyTime() : 0;
}

void
Messenger::TakeTurn(uint32_t key, std::function<void()> start)
{
    std::list<std::function<void()>>& line = m_turns[key];
    line.push_back(std::move(start));
    if (line.size() == 1)
    {
        line.front()();
    }
}

void
Messenger::EndTurn(uint32_t key)
{
    std::list<std::function<void()>>& line = m_turns.at(key);
    line.pop_front();
    if (!line.empty())
    {
        line.front()();
    }
}

RoomLedger&
Messenger::GetRoom(uint32_t group)
{
    return m_rooms[group];
}

void
Messenger::Remind(const Envelope& notice, const Time& delay)
{
    Schedule(GetNow() + delay.GetTimeStep(), Chore::HAND, notice);
}

Time
Messenger::GetOwnCopyTime(uint64_t bytes) const
{
    const auto rate = static_cast<double>(m_gpu->GetCopyRate().GetBitRate());
    return TimeStep(m_gpu->GetCopyLatency()) +
           Seconds(rate > 0 ? 8 * static_cast<double>(bytes) / rate : 0);
}

void
Messenger::Schedule(Tick due, Chore chore, const Envelope& message)
{
    if (m_stage != nullptr)
    {
        // Only data that needs no step time asks what is due.
        if (m_gpu->GetStepTime() == 0)
        {
            m_stagedTimes.push(due);
        }
        m_stage->Defer(*this, due, chore, message);
        return;
    }
    m_events.push({due, m_eventCount++, chore, message});
    if (!m_timer.IsBound())
    {
        m_timer.Bind<&Messenger::OnDue>(m_host, this);
    }
    m_timer.Set(m_events.top().due);
}

bool
Messenger::HasChoreAt(Tick now) const
{
    return m_stagedTimes.empty() ? !m_events.empty() && m_events.top().due == now
                                 : m_stagedTimes.top() == now;
}

void
Messenger::OnDue(Tick /* now */)
{
    const Event event = m_events.top();
    m_events.pop();
    m_timer.Set(m_events.empty() ? NEVER : m_events.top().due);
    Do(event.chore, event.message);
}

void
Messenger::OnStageDue(Chore chore, const Envelope& message)
{
    if (!m_stagedTimes.empty())
    {
        m_stagedTimes.pop();
    }
    Do(chore, message);
}

void
Messenger::Do(Chore chore, const Envelope& message)
{
    switch (chore)
    {
    case Chore::PACE_NV_LINK:
        PaceNvLink(message);
        break;
    case Chore::DISPATCH:
        Dispatch(message);
        break;
    case Chore::HAND:
        Hand(message);
        break;
    case Chore::USE:
        Use(message);
        break;
    case Chore::END_REDUCTION:
        OnReduced(message);
        break;
    }
}

void
Messenger::Open(uint64_t tag, Mailbox& mailbox)
{
    Exchange& exchange = m_exchanges[tag];
    exchange.mailbox = &mailbox;
    for (const Envelope& message : std::exchange(exchange.early, {}))
    {
        // The mailbox may close itself on any message.
        if (FindMailbox(tag) != nullptr)
        {
            Hand(message);
        }
    }
}

void
Messenger::Close(uint64_t tag)
{
    m_exchanges.erase(tag);
}

void
Messenger::Send(const Envelope& envelope)
{
    if (envelope.kind == EnvelopeKind::DATA)
    {
        std::map<uint32_t, Peer>& peers = m_exchanges[envelope.tag].peers;
        const auto peer = IsLarge(envelope.bytes) ? peers.try_emplace(envelope.peer).first
                                                  : peers.find(envelope.peer);
        if (peer != peers.end() && !peer->second.hasInvited)
        {
            peer->second.held.push_back(envelope);
            return;
        }
    }
    Put(envelope);
}

void
Messenger::Put(const Envelope& envelope)
{
    ChannelSet* channels =
        envelope.kind == EnvelopeKind::DATA ? FindChannels(envelope.tag) : nullptr;
    if (channels == nullptr)
    {
        Dispatch(envelope);
    }
    else if (channels->TakeSlot(envelope))
    {
        Pace(*channels, envelope);
    }
}

void
Messenger::Pace(ChannelSet& channels, const Envelope& message)
{
    Schedule(channels.ScheduleChannel(message, GetNow()),
             m_courier->IsNear(message.peer) ? Chore::PACE_NV_LINK : Chore::DISPATCH,
             message);
}

void
Messenger::PaceNvLink(const Envelope& message)
{
    Schedule(FindChannels(message.tag)->ScheduleNvLink(message, GetNow()),
             Chore::DISPATCH,
             message);
}

void
Messenger::Dispatch(const Envelope& envelope)
{
    if (m_handlers.trace != nullptr && !m_handlers.trace->IsEmpty() &&
        envelope.kind == EnvelopeKind::DATA)
    {
        m_traced.insert({{envelope.tag, envelope.peer, envelope.label},
                         {envelope.tag,
                          m_courier->GetRank(),
                          envelope.peer,
                          m_host->GetId(),
                          m_courier->GetDirectory().ranks[envelope.peer].node,
                          envelope.bytes,
                          GetNow(),
                          NEVER}});
    }
    m_stage != nullptr ? m_stage->Send(m_courier->GetRank(), envelope)
                       : m_ownCourier->Send(envelope);
}

bool
Messenger::Reduce(const Envelope& message)
{
    const Tick now = GetNow();
    const Tick end =
        m_gpu->ScheduleReduction(message.bytes, FindChannels(message.tag) != nullptr, now);
    if (end > now)
    {
        Schedule(end, Chore::END_REDUCTION, message);
    }
    return end == now;
}

void
Messenger::OnReduced(const Envelope& message)
{
    if (Mailbox* mailbox = FindMailbox(message.tag))
    {
        mailbox->OnReduced(message);
    }
}

void
Messenger::OnArrival(const Envelope& envelope)
{
    const Tick now = GetNow();
    if (envelope.kind == EnvelopeKind::INVITATION)
    {
        Peer& peer = m_exchanges[envelope.tag].peers[envelope.peer];
        peer.hasInvited = true;
        for (const Envelope& held : std::exchange(peer.held, {}))
        {
            Put(held);
        }
        return;
    }
    if (envelope.kind != EnvelopeKind::DATA)
    {
        Hand(envelope);
        return;
    }
    const Tick due = m_gpu->GetStepTime() +
                     (m_courier->IsNear(envelope.peer)
                          ? now
                          : m_gpu->ScheduleIntake(envelope.bytes, m_nicBitsPerSecond, now));
    if (due > now || HasChoreAt(now))
    {
        Schedule(due, Chore::HAND, envelope);
    }
    else
    {
        Hand(envelope);
    }
}

void
Messenger::Use(const Envelope& message)
{
    if (Mailbox* mailbox = FindMailbox(message.tag))
    {
        mailbox->OnMessage(message);
    }
}

void
Messenger::Hand(const Envelope& envelope)
{
    Exchange& exchange = m_exchanges[envelope.tag];
    if (exchange.mailbox != nullptr && exchange.channels && envelope.kind == EnvelopeKind::DATA)
    {
        Schedule(
            exchange.channels->ScheduleUse(envelope, m_courier->IsNear(envelope.peer), GetNow()),
            Chore::USE,
            envelope);
        return;
    }
    if (exchange.mailbox != nullptr)
    {
        exchange.mailbox->OnMessage(envelope);
        return;
    }
    exchange.early.push_back(envelope);
    if (exchange.early.size() == 1)
    {
        m_handlers.onEarlyMessage(envelope);
    }
}

void
Messenger::OnDelivery(const Envelope& envelope)
{
    const std::tuple key{envelope.tag, envelope.peer, envelope.label};
    if (const auto oldest = m_traced.lower_bound(key);
        oldest != m_traced.end() && oldest->first == key)
    {
        oldest->second.end = GetNow();
        (*m_handlers.trace)(m_traced.extract(oldest).mapped());
    }
    if (ChannelSet* channels = FindChannels(envelope.tag))
    {
        if (const std::optional<Envelope> next = channels->FreeSlot(envelope))
        {
            Pace(*channels, *next);
        }
    }
    if (Mailbox* mailbox = FindMailbox(envelope.tag))
    {
        mailbox->OnSent(envelope.peer, envelope.label);
    }
}

void
Messenger::OnFailure(uint32_t peer, CompletionStatus status)
{
    m_handlers.onFailure(peer, status);
}

void
Messenger::Disconnect()
{
    m_exchanges.clear();
    m_turns.clear();
    m_rooms.clear();
    m_events = {};
    m_timer.Unbind();
    if (m_ownCourier)
    {
        m_ownCourier->Disconnect();
    }
}

bool
Messenger::IsBusy() const
{
    return m_courier->IsSending() || !m_events.empty();
}

} // namespace ns3::rdma
