// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-queue-pair.h"

#include "rdma-nic.h"
#include "rdma-requester.h"

#include "ns3/abort.h"
#include "ns3/rdma-psn.h"

#include <functional>
#include <limits>
#include <memory>
#include <utility>

namespace ns3::rdma
{

QueuePair::QueuePair(Nic& nic, uint32_t number, const Ptr<CompletionQueue>& completions)
    : QueuePairBase(nic, number, completions),
      m_pathKey(number),
      m_control(nic.m_congestionControl->Fork())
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
QueuePair::SetPathKey(uint64_t key)
{
    m_pathKey = key;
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
    m_overNvLink = m_nic->ReachesByNvLink(peer.node);
    if (m_overNvLink)
    {
        m_control = CreateObject<NoCongestionControl>();
    }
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
QueuePair::Halt()
{
    if (m_requester)
    {
        m_requester->Halt();
    }
}

void
QueuePair::Forget()
{
    m_requester.reset();
    m_responder = Responder(*this);
    m_control = m_nic->m_congestionControl->Fork();
    m_recovery = nullptr;
    m_overNvLink = false;
    m_requests = {};
    m_responses = {};
    m_unansweredReads = 0;
    m_answeredReads = 0;
}

void
QueuePair::Reroute(Tick now)
{
    if (IsReady() && m_requester)
    {
        m_requester->Reroute(now);
    }
}

void
QueuePair::Issue(const WorkRequest& request, Tick now)
{
    const bool isRead = request.opcode == Opcode::READ;
    const Operation operation = isRead                   ? Operation::READ_REQUEST
                                : IsSend(request.opcode) ? Operation::SEND
                                                         : Operation::WRITE;
    m_unansweredReads += isRead ? 1 : 0;
    Transmit({operation,
              request.bytes,
              HasImmediate(request.opcode),
              request.immediate,
              operation == Operation::WRITE ? request.address : 0},
             m_requests,
             now);
}

void
QueuePair::Transmit(const Message& message, RingBuffer<Pending>& pending, Tick now)
{
    if (!m_requester)
    {
        Arbiter* arbiter = m_nic->ChoosePort(m_peer.node);
        if (arbiter == nullptr)
        {
            Fail(CompletionStatus::NO_ROUTE, CompletionStatus::FLUSHED, now);
            return;
        }
        m_requester = std::make_unique<Requester>(*this, *arbiter);
    }
    if (m_job)
    {
        m_job->OnPost(message.GetPayloadBytes(), now);
    }
    pending.Push({m_requester->Post(message, now),
                  message.bytes,
                  message.operation == Operation::READ_REQUEST});
}

bool
QueuePair::Receive(Port& port, const Frame& frame, Tick now)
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
    else if (m_requester)
    {
        m_requester->OnAnswer(frame, now);
    }
    return true;
}

void
QueuePair::OnMessage(const Frame& last, uint64_t bytes, Tick now)
{
    if (last.operation == Operation::READ_REQUEST)
    {
        Transmit({Operation::READ_RESPONSE, last.operand}, m_responses, now);
    }
    else if (last.operation != Operation::READ_RESPONSE)
    {
        const Opcode withImmediate = last.operation == Operation::SEND
                                         ? Opcode::SEND_WITH_IMMEDIATE
                                         : Opcode::WRITE_WITH_IMMEDIATE;
        const Opcode plain = last.operation == Operation::SEND ? Opcode::SEND : Opcode::WRITE;
        CompleteMessage({0,
                         CompletionStatus::SUCCESS,
                         last.hasImmediate ? withImmediate : plain,
                         true,
                         bytes,
                         last.immediate,
                         0,
                         m_peer,
                         last.hasAddress ? last.operand : 0},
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
        m_requester->OnReadAnswered(m_requests[read].endPacket, now);
    }
}

void
QueuePair::CompleteAcknowledged(uint64_t acked, Tick now)
{
    while (!m_requests.IsEmpty() && m_requests.GetFront().endPacket <= acked &&
           (!m_requests.GetFront().isRead || m_answeredReads > 0))
    {
        m_answeredReads -= m_requests.GetFront().isRead ? 1 : 0;
        m_requests.Pop();
        CompleteSend(now);
    }
    for (; !m_responses.IsEmpty() && m_responses.GetFront().endPacket <= acked; m_responses.Pop())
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

LossRecovery&
QueuePair::GetRecovery()
{
    if (!m_recovery)
    {
        m_recovery = m_nic->m_lossRecovery->Fork();
    }
    return *m_recovery;
}

void
QueuePair::ListHotMemory(HotMemory& hot) const
{
    QueuePairBase::ListHotMemory(hot);
    hot.AddRange(&m_peer, &m_resendHandler);
    if (m_requester)
    {
        m_requester->ListHotMemory(hot);
        m_requests.ListIfShort(hot);
    }
}

} // namespace ns3::rdma
