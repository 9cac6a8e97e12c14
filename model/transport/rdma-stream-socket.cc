// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-stream-socket.h"

#include "ns3/node.h"
#include "ns3/object-factory.h"
#include "ns3/rdma-user-defaults.h"
#include "ns3/rtt-estimator.h"
#include "ns3/simulator.h"
#include "ns3/tcp-congestion-ops.h"
#include "ns3/tcp-header.h"
#include "ns3/tcp-l4-protocol.h"
#include "ns3/tcp-recovery-ops.h"
#include "ns3/tcp-tx-buffer.h"

#include <algorithm>

namespace ns3::rdma
{

namespace
{

/// As with Linux's small queues, the rest waits in the socket, where it is not dropped and delays
/// no other connection.
constexpr uint32_t MOST_SEGMENTS_IN_HOST = 4;

template <typename Part>
Ptr<Part>
MakePart(const TcpL4Protocol& protocol, const std::string& attribute)
{
    TypeIdValue type;
    protocol.GetAttribute(attribute, type);
    return ObjectFactory(type.Get().GetName()).Create<Part>();
}

} // namespace

NS_OBJECT_ENSURE_REGISTERED(StreamSocket);

TypeId
StreamSocket::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::rdma::StreamSocket").SetParent<TcpSocketBase>().SetGroupName("GpuRdma");
    return tid;
}

StreamSocket::StreamSocket(const StreamSocket& other)
    : TcpSocketBase(other),
      m_restartsAfterIdle(other.m_restartsAfterIdle)
{
}

StreamSocket::~StreamSocket()
{
    m_backlog->onLeave = nullptr;
}

Ptr<StreamSocket>
StreamSocket::Make(const Ptr<Node>& host, const Ptr<TcpCongestionOps>& congestionControl)
{
    const Ptr<TcpL4Protocol> protocol = host->GetObject<TcpL4Protocol>();
    const auto socket = CreateObject<StreamSocket>();
    socket->SetNode(host);
    socket->SetTcp(protocol);
    socket->SetRtt(MakePart<RttEstimator>(*protocol, "RttEstimatorType"));
    socket->SetCongestionControlAlgorithm(congestionControl);
    socket->SetRecoveryAlgorithm(MakePart<TcpRecoveryOps>(*protocol, "RecoveryType"));
    socket->m_pacingTimer.SetFunction(&StreamSocket::SendAll, PeekPointer(socket));
    return socket;
}

Ptr<TcpSocketBase>
StreamSocket::Fork()
{
    const Ptr<StreamSocket> socket = CopyObject<StreamSocket>(this);
    socket->m_pacingTimer.SetFunction(&StreamSocket::SendAll, PeekPointer(socket));
    return socket;
}

void
StreamSocket::OfferMaxPacingRate(DataRate rate)
{
    if (!HasUserDefault("ns3::TcpSocketState::MaxPacingRate"))
    {
        m_tcb->m_maxPacingRate = rate;
        m_tcb->m_pacingRate = rate;
    }
}

void
StreamSocket::SetRestartsAfterIdle(bool restarts)
{
    m_restartsAfterIdle = restarts;
}

void
StreamSocket::DoForwardUp(Ptr<Packet> packet, const Address& from, const Address& to)
{
    // It may close, and lose its last reference.
    const Ptr<StreamSocket> keepAlive(this);
    const bool wasOpening = m_state == SYN_SENT;
    TcpSocketBase::DoForwardUp(packet, from, to);
    if (wasOpening && m_state == ESTABLISHED)
    {
        // A SYN's window has no scale, and would hold the first flight to 64 KiB.
        m_rWnd = m_rWnd.Get() << m_sndWindShift;
    }
}

void
StreamSocket::ReceivedAck(Ptr<Packet> packet, const TcpHeader& header)
{
    const uint32_t before = m_tcb->m_cWnd;
    // ns-3 goes on counting duplicate ACKs across the end of a cut for ECN. It then misses its
    // threshold for a fast retransmit, or fails an assertion.
    if (m_tcb->m_congState == TcpSocketState::CA_CWR && header.GetAckNumber() > m_recover)
    {
        m_dupAckCount = 0;
    }
    TcpSocketBase::ReceivedAck(packet, header);

    // A window that is not used does not grow. ns-3's would, until a loss no longer slowed the
    // sender, and then wrap at 4 GB.
    const uint32_t useful = std::min(2 * m_peakFlight, m_txBuffer->MaxBufferSize());
    if (m_tcb->m_cWnd > std::max(before, useful) && !m_congestionControl->HasCongControl())
    {
        m_tcb->m_cWnd = std::max(before, useful);
        m_tcb->m_cWndInfl = m_tcb->m_cWnd;
    }
    SendNewData();
}

int
StreamSocket::Send(Ptr<Packet> packet, uint32_t flags)
{
    // ns-3 gives a whole write real bytes if it shares a segment, so that part goes in on its own.
    const uint32_t bytes = packet->GetSize();
    const uint32_t segment = m_tcb->m_segmentSize;
    const uint32_t shared =
        (segment - m_txBuffer->SizeFromSequence(m_tcb->m_highTxMark) % segment) % segment;
    const bool splits = shared > 0 && shared < bytes && bytes <= GetTxAvailable();
    if (TcpSocketBase::Send(splits ? packet->CreateFragment(0, shared) : packet, flags) < 0)
    {
        return -1;
    }
    if (splits)
    {
        TcpSocketBase::Send(packet->CreateFragment(shared, bytes - shared), flags);
    }

    // A tick later, as ns-3 does, so that what is written at once shares segments.
    SendSoon(TimeStep(1));
    return static_cast<int>(bytes);
}

void
StreamSocket::SendSoon(const Time& delay)
{
    if (m_sendPendingDataEvent.IsExpired())
    {
        m_sendPendingDataEvent = Simulator::Schedule(delay, &StreamSocket::SendAll, this);
    }
}

bool
StreamSocket::IsHostFull() const
{
    return m_backlog->packets >= MOST_SEGMENTS_IN_HOST;
}

bool
StreamSocket::HasNothingToResend() const
{
    return m_txBuffer->GetLost() == 0 && m_tcb->m_congState != TcpSocketState::CA_RECOVERY;
}

// ns-3 walks all that is in flight before each segment. So it is told that the window is full,
// unless there is something to find.
uint32_t
StreamSocket::AvailableWindow() const
{
    const uint32_t window = TcpSocketBase::AvailableWindow();
    return HasNothingToResend() || IsHostFull() ? 0 : window;
}

void
StreamSocket::SendAll()
{
    SendPendingData(m_connected);
    SendNewData();
}

void
StreamSocket::SendNewData()
{
    if (!HasNothingToResend() || m_endPoint == nullptr ||
        (m_state != ESTABLISHED && m_state != CLOSE_WAIT))
    {
        return;
    }
    while (const uint32_t unsent = m_txBuffer->SizeFromSequence(m_tcb->m_highTxMark))
    {
        if (BytesInFlight() == 0)
        {
            RestartIfIdle();
        }
        const uint32_t bytes = std::min(unsent, m_tcb->m_segmentSize);
        const bool waitsToFill = !m_noDelay && bytes < m_tcb->m_segmentSize && UnAckDataCount() > 0;
        if (waitsToFill || IsHostFull() || bytes > TcpSocketBase::AvailableWindow() ||
            UnAckDataCount() + bytes > m_rWnd || (IsPacingEnabled() && m_pacingTimer.IsRunning()))
        {
            return;
        }
        if (BytesInFlight() == 0)
        {
            m_congestionControl->CwndEvent(m_tcb, TcpSocketState::CA_EVENT_TX_START);
        }
        m_tcb->m_nextTxSequence = m_tcb->m_highTxMark;
        m_tcb->m_nextTxSequence += SendDataPacket(m_tcb->m_highTxMark, bytes, m_connected);
    }
}

uint32_t
StreamSocket::SendDataPacket(SequenceNumber32 sequence, uint32_t most, bool withAck)
{
    const Ptr<IpDevice> device = DynamicCast<IpDevice>(GetBoundNetDevice());
    if (device)
    {
        device->SetBacklog(PeekPointer(m_backlog));
    }
    const uint32_t bytes = TcpSocketBase::SendDataPacket(sequence, most, withAck);
    if (device)
    {
        device->SetBacklog(nullptr);
    }
    if (IsHostFull() && !m_backlog->onLeave)
    {
        m_backlog->onLeave = [this] {
            if (m_backlog->packets == MOST_SEGMENTS_IN_HOST / 2)
            {
                SendSoon(Time(0));
            }
        };
    }
    m_lastSent = Simulator::Now();
    m_peakFlight = std::max(m_peakFlight, BytesInFlight());
    return bytes;
}

// As Linux's tcp_cwnd_restart(), which leaves a control such as BBR to itself.
void
StreamSocket::RestartIfIdle()
{
    Time idle = Simulator::Now() - m_lastSent;
    if (!m_restartsAfterIdle || m_peakFlight == 0 || idle <= m_rto.Get() ||
        m_congestionControl->HasCongControl())
    {
        return;
    }
    m_congestionControl->CwndEvent(m_tcb, TcpSocketState::CA_EVENT_CWND_RESTART);
    uint32_t segments = m_tcb->GetCwndInSegments();
    m_tcb->m_ssThresh = std::max(m_tcb->m_ssThresh.Get(), m_tcb->m_cWnd.Get() / 4 * 3);
    const uint32_t least = std::min(GetInitialCwnd(), segments);
    for (; idle > m_rto.Get() && segments > least; idle -= m_rto.Get())
    {
        segments /= 2;
    }
    m_tcb->m_cWnd = std::max(segments, least) * m_tcb->m_segmentSize;
    m_tcb->m_cWndInfl = m_tcb->m_cWnd;
    m_peakFlight = 0;
}

} // namespace ns3::rdma
