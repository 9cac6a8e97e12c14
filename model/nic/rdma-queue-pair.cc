// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-queue-pair.h"

#include "rdma-nic-core.h"
#include "rdma-path-walk.h"
#include "rdma-requester.h"

#include "ns3/abort.h"
#include "ns3/rdma-psn.h"
#include "ns3/rdma-threads.h"
#include "ns3/rdma-transport-extensions.h"

#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <utility>

namespace ns3::rdma
{

/// Keeps a place in a port's rotation for a Requester that is yet to be made.
class QueuePair::Turn : public Sender
{
  public:
    Turn(QueuePair& queuePair, Arbiter& arbiter, Tick now)
        : m_queuePair(queuePair),
          m_seat(arbiter, *this, queuePair.m_priority, PeekPointer(queuePair.m_job))
    {
        m_claim.Set(&arbiter);
        m_seat.SetReady(true, now);
    }

    Frame Send(Tick now) override
    {
        // Waking destroys this.
        QueuePair& queuePair = m_queuePair;
        queuePair.Wake(now);
        return queuePair.m_requester->Send(now);
    }

  private:
    QueuePair& m_queuePair;
    Arbiter::Claim m_claim;
    Arbiter::Seat m_seat;
};

QueuePair::QueuePair(NicCore& nic, uint32_t number, const Ptr<CompletionQueue>& completions)
    : QueuePairBase(nic, number, completions),
      m_pathKey(number),
      m_prototype(nic.congestionControl)
{
}

QueuePair::~QueuePair() = default;

void
QueuePair::SetFirstPsn(uint32_t psn)
{
    NS_ABORT_MSG_IF(GetState() > State::INIT || psn >= PSN_MODULUS,
                    "A first PSN has 24 bits, and is set before the queue pair is ready");
    m_address.firstPsn = psn;
}

void
QueuePair::SetRateLimit(DataRate limit)
{
    m_rateLimit = limit.GetBitRate() > 0 ? static_cast<double>(limit.GetBitRate())
                                         : std::numeric_limits<double>::infinity();
    if (IsReady() && m_requester)
    {
        m_requester->Update(GetNowTicks());
    }
}

void
QueuePair::Quiesce()
{
    m_quiescent = true;
    if (IsReady() && m_requester)
    {
        m_requester->Update(GetNowTicks());
    }
}

void
QueuePair::SetPathKey(uint64_t key)
{
    m_pathKey = key;
}

void
QueuePair::SetStripe(uint8_t stripe)
{
    m_stripe = stripe;
}

void
QueuePair::SetUdpPorts(const UdpPorts& ports)
{
    m_udpPorts = ports;
}

void
QueuePair::SetResendHandler(std::function<void()> handler)
{
    m_resendHandler = std::move(handler);
}

void
QueuePair::SetReadyToReceive(const QueuePairAddress& peer)
{
    NS_ABORT_MSG_IF(peer.node == m_address.node, "A queue pair cannot connect to its own node");
    ChangeState(State::INIT, State::READY_TO_RECEIVE);
    m_peer = peer;
    m_overNvLink = m_nic->chooser.ReachesByNvLink(peer.node);
    m_control = m_overNvLink ? nullptr : m_control;
}

void
QueuePair::Connect(const QueuePairAddress& peer)
{
    if (GetState() == State::RESET)
    {
        Initialize();
    }
    SetReadyToReceive(peer);
    SetReadyToSend();
}

void
QueuePair::Retire()
{
    if (IsReady())
    {
        m_nic->MarkRetired(m_address.number);
    }
    Close();
}

void
QueuePair::Park()
{
    if (IsReady() && IsIdle() && !m_requester && !m_rest && m_responder.IsBetweenMessages())
    {
        m_nic->Park(m_address.number, {m_responder.GetReceived(), m_control, m_recovery});
        Close();
    }
}

void
QueuePair::Resume(const Parked& state)
{
    m_responder = Responder(*this, state.received);
    m_control = state.control;
    m_recovery = state.recovery;
}

void
QueuePair::Trim()
{
    QueuePairBase::Trim();
    m_requests.Trim();
    m_responses.Trim();
    if (!m_requester || !IsReady())
    {
        return;
    }
    if (const std::optional<RestingRequester> rest = m_requester->GetRest(GetNowTicks()))
    {
        m_rest = std::make_unique<RestingRequester>(*rest);
        m_requester.reset();
    }
}

void
QueuePair::Halt()
{
    // Its path may still be asked for when it has left its NIC.
    if (GetState() == State::CLOSED && !m_udpPorts)
    {
        m_udpPorts = UdpPorts{m_nic->GetEntropy(m_pathKey)};
    }

    m_turn.reset();
    if (m_requester)
    {
        m_requester->Halt();
    }
}

void
QueuePair::Forget()
{
    m_requester.reset();
    m_rest.reset();
    m_responder = Responder(*this);
    m_prototype = m_nic->congestionControl;
    m_control = nullptr;
    m_recovery = nullptr;
    m_overNvLink = false;
    m_blockers = 0;
    m_requests = {};
    m_responses = {};
    m_heldSends = 0;
    m_unansweredReads = 0;
    m_answeredReads = 0;
}

void
QueuePair::Review(Tick now)
{
    if (!IsReady())
    {
        return;
    }
    if (m_requester)
    {
        m_requester->Review(now);
    }
    else if (m_rest)
    {
        Wake(now);
        m_requester->Review(now);
        if (IsIdle())
        {
            Trim();
        }
    }
    else if (m_overNvLink != m_nic->chooser.ReachesByNvLink(m_peer.node))
    {
        m_overNvLink = !m_overNvLink;
        m_control = nullptr;
    }
}

void
QueuePair::Issue(const WorkRequest& request, Tick now)
{
    if (!PrepareRequester(now))
    {
        return;
    }
    if (m_job)
    {
        m_job->OnPost(request.opcode == Opcode::READ ? 0 : request.bytes, now);
    }
    ++m_heldSends;
    if (m_requester)
    {
        ReleaseHeld(now);
    }
    else if (!m_turn && m_nic->IsCrowded() && !m_rest->home.DependsOnLoad() && m_blockers == 0 &&
             !m_nic->programs.Uses(NicPrograms::Hook::ON_POST, m_rest->arbiter->GetPort()))
    {
        m_turn = std::make_unique<Turn>(*this, *m_rest->arbiter, now);
    }
    else if (!m_turn)
    {
        Wake(now);
    }
}

PortHome
QueuePair::ChooseHome() const
{
    // Senders to one host have consecutive numbers there, so ties spread them over its ports too.
    return {m_nic->chooser,
            m_peer.node,
            m_stripe ? *m_stripe : m_peer.number - NicCore::FIRST_NUMBER,
            m_stripe.has_value()};
}

FrameFields
QueuePair::MakeHeader() const
{
    const UdpPorts ports = m_udpPorts ? *m_udpPorts : UdpPorts{m_nic->GetEntropy(m_pathKey)};
    FrameFields header{};
    header.kind = FrameKind::DATA;
    header.source = m_address.node;
    header.sourceQp = m_address.number;
    header.destination = m_peer.node;
    header.destinationQp = m_peer.number;
    header.entropy = ports.source;
    header.destinationPort = ports.destination;
    header.priority = m_priority;
    return header;
}

std::vector<const Port*>
QueuePair::FindPath() const
{
    if (!IsReady() || m_nic->chooser.FindWay(m_peer.node).IsEmpty())
    {
        return {};
    }
    const Port& first = m_requester
                            ? m_requester->GetPort()
                            : (m_rest ? *m_rest->arbiter : ChooseHome().GetFirst()).GetPort();
    const bool splits =
        !m_nic->chooser.IsNvLink(first) && m_nic->programs.Any(&NodeProgram::SplitsConnections);
    return splits ? std::vector<const Port*>{} : PredictPath(first, {MakeHeader(), {}});
}

void
QueuePair::SetBlocked(uint32_t blocker, bool blocked)
{
    const uint16_t before =
        std::exchange(m_blockers,
                      blocked ? m_blockers | 1U << blocker : m_blockers & ~(1U << blocker));
    if (m_blockers == before || !IsReady())
    {
        return;
    }
    const Tick now = GetNowTicks();
    if (m_turn)
    {
        Wake(now);
    }
    if (m_requester)
    {
        m_requester->Update(now);
    }
}

/// @return False if no path leads to the peer, which fails the queue pair.
bool
QueuePair::PrepareRequester(Tick now)
{
    if (m_requester || m_rest)
    {
        return true;
    }
    if (m_nic->chooser.FindWayToTry(m_peer.node).IsEmpty())
    {
        Fail(CompletionStatus::NO_ROUTE, CompletionStatus::FLUSHED, now);
        return false;
    }
    const PortHome home = ChooseHome();
    m_rest = std::make_unique<RestingRequester>(RestingRequester{home, &home.GetFirst()});
    return true;
}

void
QueuePair::Wake(Tick now)
{
    if (m_rest)
    {
        m_requester = std::make_unique<Requester>(*this, *std::exchange(m_rest, nullptr));
        ReleaseHeld(now);
        m_turn.reset();
    }
}

// They wait here and not among the packets, where they would hold up responses to the peer's READs.
void
QueuePair::ReleaseHeld(Tick now)
{
    while (m_heldSends > 0)
    {
        const WorkRequest& request = GetSend(m_requests.GetSize());
        const bool isRead = request.opcode == Opcode::READ;
        if (isRead && m_unansweredReads >= m_nic->maxOutstandingReads)
        {
            return;
        }
        const Operation operation = isRead                   ? Operation::READ_REQUEST
                                    : IsSend(request.opcode) ? Operation::SEND
                                                             : Operation::WRITE;
        --m_heldSends;
        m_unansweredReads += isRead ? 1 : 0;
        Transmit({operation,
                  request.bytes,
                  HasImmediate(request.opcode),
                  request.immediate,
                  operation == Operation::WRITE ? request.address : 0},
                 m_requests,
                 now);
    }
}

void
QueuePair::Transmit(const Message& message, RingBuffer<Pending>& pending, Tick now)
{
    pending.Push({m_requester->Post(message, now),
                  message.bytes,
                  message.operation == Operation::READ_REQUEST});
}

bool
QueuePair::Receive(Port& port, Frame& frame, Tick now)
{
    if (!IsReady() || frame.source != m_peer.node || frame.sourceQp != m_peer.number ||
        frame.kind == FrameKind::DATAGRAM)
    {
        return false;
    }
    if (frame.kind == FrameKind::DATA)
    {
        if (m_unansweredReads > 0)
        {
            m_requester->OnResponsePacket(now);
        }
        m_responder.OnData(port, frame, now);
    }
    else
    {
        // All that a resting one has sent is acknowledged, but a signal may have been overtaken.
        if (frame.kind == FrameKind::CNP || frame.kind == FrameKind::SIGNAL)
        {
            Wake(now);
        }
        if (m_requester)
        {
            m_requester->OnAnswer(frame, now);
        }
    }
    return true;
}

void
QueuePair::OnMessage(const Frame& last, uint64_t bytes, Tick now)
{
    if (last.operation == Operation::READ_REQUEST)
    {
        if (!PrepareRequester(now))
        {
            return;
        }
        const uint64_t asked = last.Find<MessageLength>()->bytes;
        if (m_job)
        {
            m_job->OnPost(asked, now);
        }
        Wake(now);
        Transmit({Operation::READ_RESPONSE, asked}, m_responses, now);
    }
    else if (last.operation != Operation::READ_RESPONSE)
    {
        const Opcode withImmediate = last.operation == Operation::SEND
                                         ? Opcode::SEND_WITH_IMMEDIATE
                                         : Opcode::WRITE_WITH_IMMEDIATE;
        const Opcode plain = last.operation == Operation::SEND ? Opcode::SEND : Opcode::WRITE;
        const auto* remote = last.Find<RemoteAddress>();
        CompleteMessage({0,
                         CompletionStatus::SUCCESS,
                         last.hasImmediate ? withImmediate : plain,
                         true,
                         bytes,
                         last.immediate,
                         0,
                         m_peer,
                         remote != nullptr ? remote->address : 0},
                        now);
    }
    else if (m_unansweredReads > 0)
    {
        // The response shows that its request, and all before it, arrived, even if their ACK did
        // not.
        uint32_t read = 0;
        for (uint32_t answered = 0; !m_requests[read].isRead || answered++ < m_answeredReads;)
        {
            ++read;
        }
        --m_unansweredReads;
        ++m_answeredReads;
        m_requester->OnReadAnswered(m_requests[read].number, now);
        ReleaseHeld(now);
    }
}

void
QueuePair::CompleteAcknowledged(uint64_t messages, Tick now)
{
    while (!m_requests.IsEmpty() && m_requests.GetFront().number < messages &&
           (!m_requests.GetFront().isRead || m_answeredReads > 0))
    {
        m_answeredReads -= m_requests.GetFront().isRead ? 1 : 0;
        m_requests.Pop();
        CompleteSend(now);
    }
    for (; !m_responses.IsEmpty() && m_responses.GetFront().number < messages; m_responses.Pop())
    {
        CompleteMessage({0,
                         CompletionStatus::SUCCESS,
                         Opcode::READ,
                         true,
                         m_responses.GetFront().bytes,
                         0,
                         0,
                         m_peer},
                        now);
    }
}

CongestionControl&
QueuePair::GetControl() const
{
    if (!m_control && m_overNvLink)
    {
        const Threads::Lock lock;
        m_control = CreateObject<NoCongestionControl>();
    }
    else if (!m_control)
    {
        const Threads::Lock lock(*m_prototype);
        m_control = m_prototype->Fork();
    }
    return *m_control;
}

LossRecovery&
QueuePair::GetRecovery()
{
    if (!m_recovery)
    {
        const Threads::Lock lock(*m_nic->lossRecovery);
        m_recovery = m_nic->lossRecovery->Fork();
    }
    return *m_recovery;
}

} // namespace ns3::rdma
