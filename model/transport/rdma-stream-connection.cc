// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-stream-connection.h"

#include "ns3/abort.h"
#include "ns3/inet-socket-address.h"
#include "ns3/rdma-routing-table.h"
#include "ns3/tcp-socket-base.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace ns3::rdma
{

namespace
{

using SocketCallback = Callback<void, Ptr<Socket>>;

/// A reader with nothing to send would never notice a dead peer, so it sends an empty record.
constexpr int KEEP_ALIVE_MILLISECONDS = 100;

} // namespace

StreamConnection::StreamConnection(StreamTransport& transport,
                                   uint64_t key,
                                   const Ptr<Socket>& socket,
                                   CompletionQueue::Handler onCompletion)
    : m_transport(transport),
      m_key(key),
      m_socket(socket),
      m_onCompletion(std::move(onCompletion)),
      m_socketCapacity(socket->GetTxAvailable()),
      m_parser(m_onCompletion ? nullptr : StreamParser::OpeningHandler([this](uint32_t number) {
                   const StreamTransport::Reservation& reservation =
                       m_transport.m_reservations.upper_bound(number)->second;
                   m_listener = &reservation.listener;
                   m_index = number - reservation.first;
               }),
               [this](const StreamRecord& record) { OnRecord(record); })
{
    m_pumpTimer.Bind<&StreamConnection::Pump>(socket->GetNode(), this);
    m_keepAliveTimer.Bind<&StreamConnection::KeepAlive>(socket->GetNode(), this);
    const SocketCallback ended([this](const Ptr<Socket>&) { OnEnded(); });
    socket->SetCloseCallbacks(ended, ended);
    socket->SetConnectCallback(SocketCallback([this](const Ptr<Socket>&) { OnConnected(); }),
                               ended);
    socket->SetRecvCallback(SocketCallback([this](const Ptr<Socket>&) { OnReadable(); }));
    socket->SetSendCallback(Callback<void, Ptr<Socket>, uint32_t>(
        [this](const Ptr<Socket>&, uint32_t) { OnAcknowledged(); }));
    socket->TraceConnectWithoutContext("Tx", MakeCallback(&StreamConnection::OnSegment, this));
}

void
StreamConnection::Open(const QueuePairAddress& peer)
{
    const std::optional<Ipv4Address> address = m_transport.FindAddress(peer.node);
    if (!address)
    {
        m_failure = CompletionStatus::NO_ROUTE;
        return;
    }
    if (m_socket->Connect(InetSocketAddress(*address, m_transport.m_traits.port)) != 0)
    {
        NS_ABORT_MSG("Node " << m_socket->GetNode()->GetId()
                             << " has no TCP port left: too many connections are open at once");
    }
    m_index = peer.number;
    m_peerNode = peer.node;
}

void
StreamConnection::OnEnded()
{
    const bool neverReached = m_onCompletion && m_streamBytes == 0 &&
                              m_transport.GetNic().GetRoutes().Lookup(m_peerNode).size == 0;
    Fail(neverReached ? CompletionStatus::NO_ROUTE : CompletionStatus::RETRY_EXCEEDED);
}

void
StreamConnection::OnConnected()
{
    m_owesOpening = true;
    m_streamBytes = STREAM_OPENING_BYTES;
    StartHeld(GetNowTicks());
}

void
StreamConnection::Detach()
{
    m_pumpTimer.Unbind();
    m_keepAliveTimer.Unbind();
    m_reports.Clear();
    m_socket->SetCloseCallbacks({}, {});
    m_socket->SetConnectCallback({}, {});
    m_socket->SetRecvCallback({});
    m_socket->SetSendCallback({});
    m_socket->TraceDisconnectWithoutContext("Tx", MakeCallback(&StreamConnection::OnSegment, this));
    m_socket = nullptr;
}

void
StreamConnection::Close()
{
    if (const Ptr<Socket> socket = m_socket)
    {
        Detach();
        socket->Close();
        // This may drop the last reference, so nothing can follow it.
        const uint64_t key = m_key;
        m_transport.m_connections.erase(key);
    }
}

const TransportCounters&
StreamConnection::GetCounters() const
{
    return m_counters;
}

void
StreamConnection::Count(uint64_t TransportCounters::*counter, uint64_t amount)
{
    m_counters.*counter += amount;
    m_transport.GetNic().GetCounters().*counter += amount;
}

Tick
StreamConnection::GetCpuTime(uint32_t bytes, bool withMessage) const
{
    return (withMessage ? m_transport.m_traits.cpuPerMessage : 0) +
           std::llround(bytes * m_transport.m_traits.cpuPerByte);
}

void
StreamConnection::Post(const WorkRequest& request)
{
    m_requests.Push(request);
    if (m_failure)
    {
        Fail(*m_failure);
    }
    else
    {
        ++m_heldRequests;
        StartHeld(GetNowTicks());
    }
}

void
StreamConnection::StartHeld(Tick now)
{
    for (; m_heldRequests > 0 && m_streamBytes > 0 && !m_failure; --m_heldRequests)
    {
        const WorkRequest& request = m_requests[m_requests.GetSize() - m_heldRequests];
        if (request.opcode == Opcode::READ)
        {
            if (m_transport.m_traits.offloaded &&
                m_unansweredReads >= m_transport.GetNic().GetMaxOutstandingReads())
            {
                return;
            }
            ++m_unansweredReads;
        }
        Start(request, now);
    }
}

void
StreamConnection::Start(const WorkRequest& request, Tick now)
{
    const Operation operation = request.opcode == Opcode::READ ? Operation::READ_REQUEST
                                : IsSend(request.opcode)       ? Operation::SEND
                                                               : Operation::WRITE;
    m_outgoing.Push({operation,
                     request.bytes,
                     request.immediate,
                     m_transport.m_traits.offloaded
                         ? m_transport.GetNic().ScheduleMessage(
                               now,
                               request.opcode == Opcode::READ ? 0 : request.bytes)
                         : now,
                     operation == Operation::WRITE ? request.address : 0});
    m_pumpTimer.Set(now);
}

void
StreamConnection::Pump(Tick now)
{
    while (!m_failure && !m_outgoing.IsEmpty() && WriteRecord(now))
    {
    }
}

/// @return False if the next record must wait: for the host, which sets the timer, or for room.
bool
StreamConnection::WriteRecord(Tick now)
{
    const Outgoing& message = m_outgoing.GetFront();
    const bool isReadRequest = message.operation == Operation::READ_REQUEST;
    const uint64_t left = isReadRequest ? 0 : message.bytes - m_messageOffset;
    const auto payload =
        static_cast<uint32_t>(std::min<uint64_t>(left, m_transport.m_traits.recordBytes));
    const StreamRecord record{message.operation,
                              payload,
                              payload == left,
                              message.tag,
                              isReadRequest ? message.bytes : 0,
                              message.address};
    if (!std::exchange(m_recordIsCopied, true))
    {
        m_sendCpuFree =
            std::max(now, message.notBefore) + GetCpuTime(payload, m_messageOffset == 0);
    }
    if (m_sendCpuFree > now)
    {
        m_pumpTimer.Set(m_sendCpuFree);
        return false;
    }
    // With the first record, so that it takes no segment of the first window.
    if (std::exchange(m_owesOpening, false))
    {
        m_socket->Send(MakeStreamOpening(m_index));
    }
    if (m_socket->GetTxAvailable() < record.GetStreamBytes() ||
        m_socket->Send(record.ToPacket()) < 0)
    {
        return false;
    }
    m_recordIsCopied = false;
    m_streamBytes += record.GetStreamBytes();
    m_written.Push({m_streamBytes, payload, record.last});
    m_messageOffset = record.last ? 0 : m_messageOffset + payload;
    if (record.last)
    {
        m_outgoing.Pop();
    }
    return true;
}

void
StreamConnection::OnAcknowledged()
{
    const Tick now = GetNowTicks();
    const uint64_t acked = m_streamBytes - (m_socketCapacity - m_socket->GetTxAvailable());
    for (; !m_written.IsEmpty() && m_written.GetFront().streamEnd <= acked; m_written.Pop())
    {
        Count(&TransportCounters::ackedBytes, m_written.GetFront().payloadBytes);
        m_ackedMessages += m_written.GetFront().last ? 1 : 0;
    }
    CompleteFinished(now);
    if (!m_outgoing.IsEmpty())
    {
        m_pumpTimer.Set(std::max(now, m_sendCpuFree));
    }
}

void
StreamConnection::CompleteFinished(Tick now)
{
    for (; m_ackedMessages > 0 && !m_failure; --m_ackedMessages, m_requests.Pop())
    {
        const WorkRequest& request = m_requests.GetFront();
        const bool isOwnRead = m_onCompletion && request.opcode == Opcode::READ;
        if (isOwnRead && m_answeredReads == 0)
        {
            m_keepAliveTimer.Set(now + MilliSeconds(KEEP_ALIVE_MILLISECONDS).GetTimeStep());
            return;
        }
        m_answeredReads -= isOwnRead ? 1 : 0;
        Schedule({request.id,
                  CompletionStatus::SUCCESS,
                  request.opcode,
                  !m_onCompletion,
                  request.bytes,
                  request.immediate},
                 std::max(now, isOwnRead ? m_receiveCpuFree : 0));
    }
    m_keepAliveTimer.Cancel();
}

void
StreamConnection::KeepAlive(Tick /* now */)
{
    const StreamRecord nothing{Operation::WRITE, 0, false};
    if (m_messageOffset == 0 && m_socket->Send(nothing.ToPacket()) >= 0)
    {
        m_streamBytes += nothing.GetStreamBytes();
    }
}

void
StreamConnection::OnReadable()
{
    while (m_socket->GetRxAvailable() > 0)
    {
        m_parser.Feed(*m_socket->Recv());
    }
    CompleteFinished(GetNowTicks());
}

void
StreamConnection::OnRecord(const StreamRecord& record)
{
    const Tick now = GetNowTicks();
    Count(&TransportCounters::deliveredBytes, record.payloadBytes);
    m_arrivingBytes += record.payloadBytes;
    m_receiveCpuFree =
        std::max(now, m_receiveCpuFree) + GetCpuTime(record.payloadBytes, record.last);
    if (!record.last)
    {
        return;
    }
    const uint64_t bytes = std::exchange(m_arrivingBytes, 0);
    if (record.operation == Operation::READ_REQUEST)
    {
        m_requests.Push({0, Opcode::READ, record.readBytes});
        m_outgoing.Push({Operation::READ_RESPONSE, record.readBytes, 0, m_receiveCpuFree});
        m_pumpTimer.Set(now);
    }
    else if (record.operation == Operation::READ_RESPONSE)
    {
        ++m_answeredReads;
        --m_unansweredReads;
        StartHeld(now);
    }
    else
    {
        Schedule({0,
                  CompletionStatus::SUCCESS,
                  record.operation == Operation::SEND ? Opcode::SEND : Opcode::WRITE,
                  true,
                  bytes,
                  record.tag,
                  0,
                  {},
                  record.address},
                 m_receiveCpuFree);
    }
}

void
StreamConnection::OnSegment(
    Ptr<const Packet> payload,
    const TcpHeader& header,
    Ptr<const TcpSocketBase> /* socket */) // NOLINT(performance-unnecessary-value-param):
                                           // the trace's signature
{
    const SequenceNumber32 end =
        header.GetSequenceNumber() + static_cast<int32_t>(payload->GetSize());
    if (payload->GetSize() > 0 && end <= m_highestSent)
    {
        Count(&TransportCounters::resentPackets, 1);
        if (m_listener != nullptr && m_listener->onResend)
        {
            m_listener->onResend(m_index);
        }
    }
    m_highestSent = std::max(m_highestSent, end);
}

// At the accepting end this is also the ordinary close, after the initiator's FIN.
void
StreamConnection::Fail(CompletionStatus status)
{
    m_failure = CompletionStatus::FLUSHED;
    if (!m_onCompletion)
    {
        Schedule({0, CompletionStatus::FLUSHED}, GetNowTicks());
    }
    for (; m_onCompletion && !m_requests.IsEmpty(); m_requests.Pop())
    {
        const WorkRequest& request = m_requests.GetFront();
        Schedule({request.id,
                  std::exchange(status, CompletionStatus::FLUSHED),
                  request.opcode,
                  false,
                  request.bytes,
                  request.immediate},
                 GetNowTicks());
    }
}

void
StreamConnection::Schedule(const WorkCompletion& completion, Tick ready)
{
    const Nic& nic = m_transport.GetNic();
    m_reports.Push(nic.GetNode(),
                   completion,
                   ready + (m_transport.m_traits.offloaded ? nic.GetLatency().GetTimeStep() : 0));
}

void
StreamConnection::Deliver(const WorkCompletion& completion, Tick /* now */)
{
    const Ptr<Connection> keepAlive(this);
    if (m_onCompletion)
    {
        m_onCompletion(completion);
    }
    else if (completion.status == CompletionStatus::SUCCESS)
    {
        m_listener->onMessage(m_index, completion);
    }
    else
    {
        Close();
    }
}

} // namespace ns3::rdma
