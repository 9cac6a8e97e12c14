// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-fluid-connection.h"

#include "ns3/node-list.h"
#include "ns3/rdma-envelope.h"
#include "ns3/rdma-hash.h"
#include "ns3/rdma-nic-core.h"

namespace ns3::rdma
{

FluidConnection::FluidConnection(FluidTransport& transport,
                                 const QueuePairAddress& peer,
                                 const ConnectionOptions& options,
                                 CompletionQueue::Handler onCompletion)
    : Activity(transport.m_coordinator, m_lineage, false),
      m_transport(transport),
      m_peerTransport(NodeList::GetNode(peer.node)->GetObject<FluidTransport>()),
      m_peer(peer),
      m_stripe(options.stripe),
      m_meter(options.job),
      m_onCompletion(std::move(onCompletion)),
      m_verbs(transport.VerbsTransport::Connect(
          peer,
          options,
          [this](const WorkCompletion& completion) { OnPieceCompletion(completion); })),
      m_lineage{GetCoordinator().TakeNumber()}
{
    NS_ABORT_MSG_UNLESS(m_peerTransport, "Node " << peer.node << " is no host of this fabric");
    m_peerTransport->m_incoming[peer.number] = this;
}

FluidConnection::~FluidConnection()
{
    if (!m_isClosed)
    {
        m_peerTransport->m_incoming.erase(m_peer.number);
    }
}

const Trail&
FluidConnection::GetTrail()
{
    FluidFabric& fabric = GetCoordinator().GetFabric();
    if (std::exchange(m_trailEpoch, fabric.GetEpoch()) == fabric.GetEpoch() || m_isClosed)
    {
        return m_trail;
    }
    FrameFields header = m_verbs->GetQueuePair()->MakeHeader();
    if (m_reads)
    {
        std::swap(header.source, header.destination);
        std::swap(header.sourceQp, header.destinationQp);
        header.entropy = m_peerTransport->GetNic().GetCore().GetEntropy(header.sourceQp);
        header.destinationPort = UdpPorts{}.destination;
    }
    m_trail = fabric.FindTrail(header,
                               m_stripe && !m_reads ? *m_stripe
                                                    : header.destinationQp - NicCore::FIRST_NUMBER,
                               m_stripe && !m_reads);
    return m_trail;
}

Activity::Plan
FluidConnection::MakePlan()
{
    const Trail& trail = GetTrail();
    const FrameFields header = m_verbs->GetQueuePair()->MakeHeader();
    GetCoordinator().Report(trail, header);
    const auto footprint = std::make_shared<Footprint>();
    footprint->Add(trail, 1);
    footprint->Close(GetCoordinator().GetFabric());
    m_pace = std::max({footprint->sendingTicks, 1 / trail.topRate, m_limitPace});
    return {footprint,
            m_pace,
            trail.mtu / trail.GetWireBytes(Opcode::SEND, trail.mtu),
            GetCoordinator().FindPrecedence(m_transport.GetNic(),
                                            header.priority,
                                            PeekPointer(m_meter),
                                            static_cast<uint64_t>(m_backlogEnd))};
}

void
FluidConnection::SetRateLimit(DataRate limit)
{
    m_verbs->SetRateLimit(limit);
    m_limitPace = limit.GetBitRate() > 0 ? 8 * static_cast<double>(GetTicksPerSecond()) /
                                               static_cast<double>(limit.GetBitRate())
                                         : 0;
    if (IsActive())
    {
        Replan();
    }
}

const QueuePair*
FluidConnection::GetQueuePair() const
{
    return m_verbs->GetQueuePair();
}

void
FluidConnection::Quiesce()
{
    m_verbs->Quiesce();
}

FluidConnection::Letter&
FluidConnection::GetLetter(uint64_t number)
{
    return m_letters[number - m_firstLetter];
}

const FluidConnection::Letter*
FluidConnection::FindHead() const
{
    return m_queued.IsEmpty() ? nullptr : &m_letters[m_queued.GetFront() - m_firstLetter];
}

void
FluidConnection::Post(const WorkRequest& request)
{
    if (m_isClosed)
    {
        return;
    }
    const uint64_t number = m_firstLetter + m_letters.size();
    Letter& letter = m_letters.emplace_back(Letter{request});
    const bool reads = request.opcode == Opcode::READ;
    if (!IsActive() && std::exchange(m_reads, reads) != reads)
    {
        m_trailEpoch = 0;
    }
    // An empty message takes nothing from others, and only packets can tell how long it queues.
    if (request.id == BY_PACKETS || reads != m_reads ||
        (request.bytes == 0 &&
         (GetCoordinator().GetFidelity() == Fidelity::HYBRID || GetTrail().isBroken)))
    {
        SendPiece(number, request.bytes);
        return;
    }
    const Tick now = GetNowTicks();
    const double wireBytes = GetTrail().GetWireBytes(request.opcode, request.bytes);
    letter.earliest = m_trail.Fetch(request.opcode, request.bytes, now, m_transport.m_nextMessage);
    if (!IsActive() && request.bytes == 0)
    {
        OnServed(letter, now + std::llround(std::ceil(wireBytes / m_trail.topRate)));
        return;
    }
    letter.begin = IsActive() ? m_backlogEnd : 0;
    letter.end = m_backlogEnd = letter.begin + wireBytes;
    letter.isQueued = true;
    m_queued.Push(number);
    if (!IsActive())
    {
        Begin();
    }
    else if (IsOnPackets() && m_packetsEnd < m_partLimit &&
             (m_backlogPieces == m_partPieces || WantsPackets()))
    {
        SendByPackets(m_packetsEnd, m_partLimit);
    }
}

uint64_t
FluidConnection::GetBytesBefore(const Letter& letter, double position) const
{
    const double share = std::max(0.0, position - letter.begin) / (letter.end - letter.begin);
    return share >= 1
               ? letter.request.bytes
               : std::max(letter.sent,
                          static_cast<uint64_t>(share * static_cast<double>(letter.request.bytes)) /
                              m_trail.mtu * m_trail.mtu);
}

double
FluidConnection::GetMark() const
{
    const Letter* head = FindHead();
    return head != nullptr ? head->end : m_backlogEnd;
}

void
FluidConnection::OnFlow(double /* units */)
{
    if (m_queued.IsEmpty())
    {
        return;
    }
    Letter& head = GetLetter(m_queued.GetFront());
    const uint64_t sent = GetBytesBefore(head, GetPosition());
    const uint64_t bytes = sent - std::exchange(head.sent, sent);
    m_fluidBytes += bytes;
    GetCoordinator().AddFluidBytes(static_cast<double>(bytes));
    if (m_meter && !m_reads)
    {
        m_meter->OnPost(bytes, GetNowTicks());
        m_meter->OnSend(bytes, GetNowTicks());
    }
}

void
FluidConnection::OnMark(double /* late */)
{
    if (!m_queued.IsEmpty())
    {
        OnFlow(0);
        OnServed(GetLetter(m_queued.Pop()), GetNowTicks());
    }
    if (m_queued.IsEmpty())
    {
        End();
    }
}

void
FluidConnection::OnServed(Letter& letter, Tick time)
{
    letter.isQueued = false;
    letter.reports =
        m_trail.GetReports(letter.request.opcode, letter.request.bytes, time, letter.earliest);
    for (const Tick due : {letter.reports.arrival, letter.reports.completion})
    {
        GetCoordinator().Schedule(due, [self = Ptr<FluidConnection>(this)] { self->Deliver(); });
    }
}

void
FluidConnection::SendPiece(uint64_t number, uint64_t bytes)
{
    Letter& letter = GetLetter(number);
    WorkRequest piece = letter.request;
    piece.id = number;
    piece.bytes = bytes;
    letter.sent += bytes;
    ++letter.openPieces;
    if (piece.opcode != Opcode::READ)
    {
        ++letter.unarrivedPieces;
        m_unarrived.Push(number);
    }
    ++m_sentPieces;
    m_verbs->Post(piece);
}

/// Gives the queue pair the backlog up to a position, or a packet more. @return The units.
double
FluidConnection::SendByPackets(double from, double until)
{
    m_packetsEnd = from;
    while (!m_queued.IsEmpty() && m_packetsEnd < until)
    {
        const uint64_t number = m_queued.GetFront();
        Letter& letter = GetLetter(number);
        const uint64_t upTo =
            std::min(letter.request.bytes, GetBytesBefore(letter, until) + m_trail.mtu);
        letter.isQueued = upTo < letter.request.bytes;
        m_packetsEnd = letter.isQueued
                           ? letter.begin + (letter.end - letter.begin) *
                                                static_cast<double>(upTo) /
                                                static_cast<double>(letter.request.bytes)
                           : letter.end;
        SendPiece(number, upTo - letter.sent);
        if (!letter.isQueued)
        {
            m_queued.Pop();
        }
    }
    m_backlogPieces = m_sentPieces;
    return m_packetsEnd - from;
}

// The link idles for a round trip between two parts, so they are long.
std::optional<Activity::Part>
FluidConnection::StartPart(bool /* settlesSlowly */)
{
    const Letter* head = FindHead();
    const double position = GetPosition();
    if (head == nullptr || position >= head->end)
    {
        return std::nullopt;
    }
    constexpr double ROUND_TRIPS = 200;
    const WorkRequest request = head->request;
    const bool isWhole = head->sent == 0;
    const double ticks = std::max(static_cast<double>(GetCoordinator().GetLimits().settleTime) / 2,
                                  ROUND_TRIPS * 2 * m_trail.GetAnswerTicks());
    m_partLimit = position + std::max(1.0, ticks * GetSpeed() / m_pace);
    const double units = SendByPackets(position, m_partLimit);
    m_partEnd = m_packetsEnd;
    m_partPieces = m_sentPieces;
    constexpr double LEAST_PACKETS = 100;
    return Part{
        units,
        static_cast<double>(m_trail.GetReports(request.opcode, request.bytes, 0, 0).completion),
        isWhole || units > LEAST_PACKETS * m_trail.mtu};
}

Situation&
FluidConnection::FindSituation(const Crowding& crowding)
{
    const LearningLimits limits = GetCoordinator().GetLimits();
    const double ticks = std::min((m_backlogEnd - GetPosition()) * m_pace,
                                  static_cast<double>(limits.settleTime) / 2 * GetSpeed());
    if (crowding.level > 0 || crowding.isRecent || m_trail.isLossy || m_trail.isGuessed)
    {
        // How connections share a link is a matter of their histories.
        return m_situations
            .try_emplace(HashPair(HashPair(Classify(ticks, 1), Classify(m_pace, 64)),
                                  HashPair(crowding.level, m_trail.isLossy ? 1 : 0)),
                         limits,
                         Contention::LASTING)
            .first->second;
    }
    const uint64_t path =
        HashPair(HashPair(Classify(m_pace, 64), Classify(m_trail.GetAnswerTicks(), 8)),
                 HashPair(m_trail.hops.size(), m_trail.mtu));
    const uint64_t work =
        HashPair(Classify(ticks, 2),
                 HashPair(m_reads ? 1 : 0, m_verbs->GetQueuePair()->MakeHeader().priority));
    return GetCoordinator().FindSituation(HashPair(path, work), Contention::NONE);
}

void
FluidConnection::OnPieceArrival()
{
    --GetLetter(m_unarrived.Pop()).unarrivedPieces;
    Deliver();
}

void
FluidConnection::OnPieceCompletion(const WorkCompletion& completion)
{
    const Ptr<FluidConnection> keepAlive(this);
    if (m_isClosed)
    {
        return;
    }
    if (completion.status != CompletionStatus::SUCCESS)
    {
        Leave();
        WorkCompletion failure = completion;
        for (const Letter& letter : std::exchange(m_letters, {}))
        {
            failure.id = letter.request.id;
            failure.bytes = letter.request.bytes;
            if (m_verbs->GetQueuePair()->GetState() != QueuePair::State::CLOSED)
            {
                m_onCompletion(failure);
            }
            failure.status = CompletionStatus::FLUSHED;
        }
        return;
    }
    --GetLetter(completion.id).openPieces;
    if (++m_donePieces == m_partPieces && IsOnPackets())
    {
        OnPartCompletion();
    }
    Deliver();
}

void
FluidConnection::OnPartCompletion()
{
    EndPart();
    if (m_backlogPieces > m_donePieces)
    {
        AdoptPart({m_packetsEnd - std::exchange(m_partEnd, m_packetsEnd), 0, false});
        m_partPieces = m_backlogPieces;
        m_partLimit = m_lineage.expectsPackets ? m_partLimit : 0;
    }
    else if (m_queued.IsEmpty())
    {
        End();
    }
}

void
FluidConnection::Deliver()
{
    const Ptr<FluidConnection> keepAlive(this);
    const Tick now = GetNowTicks();
    while (!m_isClosed && m_arrivedLetters < m_letters.size())
    {
        const Letter& letter = m_letters[m_arrivedLetters];
        const WorkRequest request = letter.request;
        if (letter.isQueued || letter.reports.arrival > now ||
            (request.opcode == Opcode::READ ? letter.openPieces : letter.unarrivedPieces) > 0)
        {
            break;
        }
        ++m_arrivedLetters;
        const auto& [first, listener] =
            *std::prev(m_peerTransport->m_listeners.upper_bound(m_peer.number));
        listener.onMessage(m_peer.number - first,
                           {0,
                            CompletionStatus::SUCCESS,
                            request.opcode,
                            true,
                            request.bytes,
                            request.immediate,
                            m_peer.number,
                            m_verbs->GetQueuePair()->GetAddress(),
                            request.address});
    }
    while (!m_isClosed && m_arrivedLetters > 0 && m_letters.front().openPieces == 0 &&
           m_letters.front().reports.completion <= now)
    {
        const WorkRequest request = m_letters.front().request;
        m_letters.pop_front();
        ++m_firstLetter;
        --m_arrivedLetters;
        m_onCompletion({request.id,
                        CompletionStatus::SUCCESS,
                        request.opcode,
                        false,
                        request.bytes,
                        request.immediate,
                        m_verbs->GetQueuePair()->GetAddress().number});
    }
}

void
FluidConnection::Leave()
{
    if (IsActive())
    {
        End();
    }
    m_queued = {};
    if (!std::exchange(m_isClosed, true))
    {
        m_peerTransport->m_incoming.erase(m_peer.number);
    }
}

void
FluidConnection::Close()
{
    const auto listener = m_peerTransport->m_listeners.upper_bound(m_peer.number);
    if (!m_isClosed && m_letters.empty() && listener != m_peerTransport->m_listeners.begin() &&
        std::prev(listener)->second.singleMessage)
    {
        if (auto* other =
                dynamic_cast<QueuePair*>(m_peerTransport->GetNic().GetCore().Find(m_peer.number)))
        {
            other->Retire();
        }
    }
    Leave();
    m_verbs->Close();
}

const TransportCounters&
FluidConnection::GetCounters() const
{
    m_counters = m_verbs->GetCounters();
    const Letter* head = FindHead();
    (m_reads ? m_counters.deliveredBytes : m_counters.ackedBytes) +=
        m_fluidBytes +
        (head != nullptr && !IsOnPackets() ? GetBytesBefore(*head, GetPosition()) - head->sent : 0);
    return m_counters;
}

} // namespace ns3::rdma
