// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-requester.h"

#include "rdma-nic.h"
#include "rdma-path-walk.h"
#include "rdma-queue-pair.h"

#include "ns3/rdma-link.h"
#include "ns3/rdma-psn.h"

#include <algorithm>
#include <optional>

namespace ns3::rdma
{

Requester::Requester(QueuePair& queuePair, Arbiter& arbiter)
    : m_queuePair(queuePair),
      m_nic(*queuePair.m_nic),
      m_control(*queuePair.m_control),
      m_queue(arbiter.GetPort().GetMtu(), arbiter.GetPort().GetWire()),
      m_pacer(
          {m_nic.m_pacingCatchesUp, m_nic.m_pacingChangesAtOnce, arbiter.GetPort().GetTimeStep()}),
      m_rate(static_cast<double>(arbiter.GetPort().GetBitRate())),
      m_lineRate(m_rate),
      m_ackEvery(m_nic.m_ackEvery),
      m_lacksPeerInfo(m_control.UsesPeerInfo()),
      m_peerInfoDue(m_lacksPeerInfo),
      m_timeout(
          m_nic.GetAckTimeout((m_nic.m_fabric.lossy && !queuePair.m_overNvLink) ||
                              !Contains(arbiter.GetPort().GetFlowControl().GetLosslessPriorities(),
                                        queuePair.m_priority))),
      m_seat(std::in_place,
             arbiter,
             static_cast<Sender&>(*this),
             queuePair.m_priority,
             PeekPointer(queuePair.m_job))
{
    m_header.kind = FrameKind::DATA;
    m_header.source = queuePair.m_address.node;
    m_header.sourceQp = queuePair.m_address.number;
    m_header.destination = queuePair.m_peer.node;
    m_header.destinationQp = queuePair.m_peer.number;
    m_header.SetUdpPorts(
        queuePair.m_udpPorts.value_or(UdpPorts{m_nic.GetEntropy(queuePair.m_pathKey)}));
    m_extraBytes = m_control.GetHeaderBytes(m_nic.m_fabric.longestSwitches);
    m_usesTelemetry = m_control.UsesTelemetry();
    m_header.priority = queuePair.m_priority;
    m_header.ecn = m_control.UsesEcn() ? Ecn::CAPABLE : Ecn::NOT_CAPABLE;
    m_pacingTimer.Bind<&Requester::Update>(m_nic.GetNode(), this);
    m_ackTimer.Bind<&Requester::OnAckTimeout>(m_nic.GetNode(), this);
    m_rateTimer.Bind<&Requester::OnRateTimer>(m_nic.GetNode(), this);
    m_control.Start({m_lineRate,
                     m_queue.GetMtu(),
                     m_nic.GetLongestRtt(),
                     m_control.UsesOwnPath() ? WalkPath(m_nic, m_header.destination) : OwnPath{}});
}

uint64_t
Requester::Post(const Message& message, Tick now)
{
    if (GetNextPacket() == m_queue.GetEnd())
    {
        m_pacer.OnResume(now);
    }
    m_queue.Push(message);
    Update(now);
    return m_queue.GetEnd();
}

void
Requester::Halt()
{
    m_seat.reset();
    m_pacingTimer.Unbind();
    m_ackTimer.Unbind();
    m_rateTimer.Unbind();
}

void
Requester::Reroute(Tick now)
{
    const PortSet ports = m_nic.GetRoutes().Lookup(m_header.destination);
    if (!m_queuePair.m_overNvLink && ports.size > 0 &&
        std::count(ports.begin(), ports.end(), m_seat->GetArbiter().GetPort().GetIndex()) == 0)
    {
        m_seat.emplace(*m_nic.ChoosePort(m_header.destination),
                       static_cast<Sender&>(*this),
                       m_header.priority,
                       PeekPointer(m_queuePair.m_job));
        Update(now);
    }
}

uint64_t
Requester::GetNextPacket()
{
    if (m_retry != Retry::NONE)
    {
        return m_acked;
    }
    if (m_resending)
    {
        if (const std::optional<uint64_t> packet =
                m_queuePair.GetRecovery().GetResend({m_acked, m_sent}))
        {
            return *packet;
        }
        m_resending = false;
    }
    return m_sent;
}

bool
Requester::IsWindowFull(uint64_t packet) const
{
    if (packet - m_acked >= PSN_WINDOW - 1)
    {
        return true;
    }
    if (m_control.GetWindow() == CongestionControl::NO_WINDOW)
    {
        return false;
    }
    const uint64_t oldest =
        m_hasRecovered ? std::max(m_acked, m_queuePair.GetRecovery().GetReported()) : m_acked;
    return packet > oldest &&
           m_queue.GetByteOffset(packet) - m_queue.GetByteOffset(oldest) >= m_control.GetWindow();
}

bool
Requester::MaySend(uint64_t packet) const
{
    if (m_retry != Retry::NONE)
    {
        return m_retry == Retry::DUE;
    }
    // A window that shrank may be full with no ACK asked for; one more packet then asks.
    return packet < m_queue.GetEnd() && (!AwaitsAck() || !IsWindowFull(packet));
}

void
Requester::ApplyRate()
{
    const double rate =
        std::min(m_nic.m_paces ? m_control.GetRate() : m_lineRate, m_queuePair.m_rateLimit);
    if (rate != m_rate)
    {
        m_rate = rate;
        m_pacer.SetTicksPerByte(
            rate < m_lineRate ? 8 * static_cast<double>(m_nic.m_ticksPerSecond) / rate : 0);
        m_nic.m_rateTrace(m_header.sourceQp, rate);
    }
}

void
Requester::Update(Tick now)
{
    ApplyRate();
    m_rateTimer.Set(m_control.GetTimerDeadline());
    const Tick due = MaySend(GetNextPacket()) ? std::max(m_pacer.GetDue(), m_notBefore) : NEVER;
    m_pacingTimer.Set(due > now ? due : NEVER);
    m_seat->SetReady(due <= now, now);
}

// A duplicate of the last packet, with no payload: a peer that is alive acknowledges it.
Frame
Requester::MakeKeepAlive() const
{
    Frame frame = m_header;
    frame.first = true;
    frame.last = true;
    frame.psn = AdvancePsn(m_queuePair.m_address.firstPsn, m_acked - 1);
    frame.wireBytes =
        m_seat->GetArbiter().GetPort().GetWire().GetDataBytes(Operation::WRITE, 0, true, true);
    return frame;
}

void
Requester::AccountToJob(Frame& frame, bool isResend, Tick now)
{
    m_seat->Account(frame, isResend, now);
    if (const JobControl* control = m_seat->GetArbiter().GetPort().GetJobControl())
    {
        m_control.SetWeight(control->GetWeight(m_queuePair.m_job->GetProgress()));
    }
}

Frame
Requester::Send(Tick now)
{
    const uint64_t packet = GetNextPacket();
    const bool isRetry = m_retry == Retry::DUE;
    const bool isResend = isRetry || packet < m_sent;
    Frame frame = m_header;
    if (isRetry && m_acked == m_sent)
    {
        frame = MakeKeepAlive();
    }
    else
    {
        m_queue.Describe(packet, std::min(m_ackEvery, m_control.GetAckEvery()), frame);
        frame.psn = AdvancePsn(m_queuePair.m_address.firstPsn, packet);
        m_sent = std::max(m_sent, packet + 1);
    }
    frame.timestamp = now;
    frame.wireBytes += m_extraBytes;
    if (m_queuePair.m_job)
    {
        AccountToJob(frame, isResend, now);
    }
    if (m_peerInfoDue && frame.operation != Operation::READ_REQUEST && !frame.hasAddress)
    {
        m_peerInfoDue = false;
        frame.ackRequest = true;
        Nic::AddPeerInfo(m_seat->GetArbiter().GetPort(), frame);
    }
    if (isRetry)
    {
        m_retry = Retry::SENT;
        frame.ackRequest = true;
    }
    else
    {
        if (isResend)
        {
            m_queuePair.GetRecovery().OnResend(packet, now);
        }
        frame.ackRequest = frame.ackRequest || IsWindowFull(packet + 1);
        m_ackAskedUpTo = frame.ackRequest ? std::max(m_ackAskedUpTo, packet + 1) : m_ackAskedUpTo;
    }
    // Timing only from a packet that asks for an ACK keeps a slow sender from timing itself out.
    if (frame.ackRequest && !m_ackTimer.IsPending())
    {
        m_ackTimer.Set(now + m_timeout.Get(m_rtt, m_timeouts));
    }

    m_queuePair.Count(&TransportCounters::dataPackets);
    if (isResend)
    {
        m_queuePair.Count(&TransportCounters::resentPackets);
        m_nic.m_resendTrace(frame);
        if (m_queuePair.m_resendHandler)
        {
            m_queuePair.m_resendHandler();
        }
    }
    m_pacer.OnSend(now, frame.wireBytes);
    m_control.OnSend(frame.wireBytes);
    Update(now);
    if (m_usesTelemetry && frame.ackRequest)
    {
        frame.hasTelemetry = true;
        frame.telemetry = new Telemetry{now, m_extraBytes};
        frame.telemetry->hops.reserve(m_nic.m_fabric.longestSwitches);
    }
    return frame;
}

// An offset between the two NICs' clocks would cancel out here.
Tick
Requester::MeasureReturnWait(const Frame& answer, Tick now)
{
    if (!answer.HasReturnStamp())
    {
        return 0;
    }
    const Tick crossing = now - static_cast<Tick>(answer.operand);
    m_quickestReturn = std::min(m_quickestReturn, crossing);
    return crossing - m_quickestReturn;
}

void
Requester::OnAnswer(const Frame& frame, Tick now)
{
    if (frame.kind == FrameKind::CNP)
    {
        m_control.OnCnp();
    }
    else if (frame.kind == FrameKind::PROBE_REPLY)
    {
        m_control.OnProbe(
            TimeStep(now - frame.timestamp - frame.immediate - MeasureReturnWait(frame, now)));
    }
    else
    {
        OnAcknowledgement(frame, now);
    }
    if (m_seat)
    {
        Update(now);
    }
}

/// @return The payload bytes that are newly acknowledged.
uint64_t
Requester::Advance(uint64_t acked, Tick now)
{
    const uint64_t bytes = m_queue.GetByteOffset(acked) - m_queue.GetByteOffset(m_acked);
    if (acked > m_acked)
    {
        m_timeouts = 0;
        m_refusals = 0;
    }
    m_acked = acked;
    m_queue.PopBefore(acked);
    m_queuePair.Count(&TransportCounters::ackedBytes, bytes);
    m_queuePair.CompleteAcknowledged(acked, now);
    return bytes;
}

void
Requester::OnAcknowledgement(const Frame& frame, Tick now)
{
    const bool isAck = frame.kind == FrameKind::ACK;
    const bool answersRetry = m_retry != Retry::NONE && frame.timestamp >= m_firstTimeout;
    const int32_t progress =
        GetPsnDistance(AdvancePsn(m_queuePair.m_address.firstPsn, m_acked), frame.psn) +
        (isAck ? 1 : 0);
    if (progress < (isAck && !answersRetry ? 1 : 0) || m_acked + progress > m_sent)
    {
        return;
    }

    const bool wasKeepAlive = m_acked == m_sent;
    const uint64_t acked = m_acked + progress;
    const bool fullSize = !isAck || (progress > 0 && m_queue.GetByteOffset(acked) -
                                                             m_queue.GetByteOffset(acked - 1) ==
                                                         m_queue.GetMtu());
    const AckSample sample{Advance(acked, now),
                           TimeStep(now - frame.timestamp - frame.immediate),
                           fullSize,
                           TimeStep(MeasureReturnWait(frame, now)),
                           m_queue.GetByteOffset(m_acked),
                           m_queue.GetByteOffset(m_sent),
                           frame.echoesMark,
                           m_nic.m_telemetry.get()};
    m_rtt = now - frame.timestamp;
    m_timeouts = answersRetry ? 0 : m_timeouts;
    m_retry = Retry::NONE;
    if (frame.hasPeerInfo)
    {
        m_control.OnPeerInfo(PeerInfo::Unpack(frame.operand));
    }
    m_lacksPeerInfo = m_lacksPeerInfo && !frame.hasPeerInfo;
    m_peerInfoDue = m_lacksPeerInfo;
    m_nic.m_rttTrace(m_header.sourceQp, sample.rtt);
    if (!frame.yielded)
    {
        m_control.OnAck(sample);
    }
    if (m_control.TakeProbeRequest())
    {
        SendProbe(now);
    }

    if (frame.kind == FrameKind::FATAL_NAK)
    {
        m_queuePair.Fail(CompletionStatus::REMOTE_ERROR, CompletionStatus::FLUSHED, now);
    }
    else if (frame.kind == FrameKind::RNR_NAK)
    {
        OnNotReady(static_cast<Tick>(frame.operand), now);
    }
    else if (!wasKeepAlive && (!isAck || answersRetry || m_hasRecovered))
    {
        Recover(frame, answersRetry);
    }
    if (m_seat)
    {
        RestartAckTimer(now);
    }
}

void
Requester::Recover(const Frame& frame, bool answersRetry)
{
    LossRecovery& recovery = m_queuePair.GetRecovery();
    const bool isNak = frame.kind == FrameKind::NAK;
    const uint64_t run = isNak ? frame.operand : 0;
    const PacketRange arrived{m_acked + (run >> 32), m_acked + (run & UINT32_MAX)};
    const bool lost = recovery.OnFeedback({{m_acked, m_sent}, isNak, arrived, frame.timestamp});
    m_hasRecovered = true;
    if (!lost && !answersRetry)
    {
        return;
    }
    if (answersRetry)
    {
        recovery.OnSilence({m_acked, m_sent});
        m_control.OnTimeout();
    }
    else
    {
        m_control.OnNak();
    }
    m_resending = true;
    // A selective resend must be answered even if it asks for nothing, since it fills a gap.
    m_ackAskedUpTo = recovery.KeepsEarlyPackets()
                         ? std::max(m_ackAskedUpTo, std::min(m_acked + 1, m_sent))
                         : m_acked;
    m_timeout = m_nic.GetAckTimeout(true);
}

void
Requester::OnNotReady(Tick wait, Tick now)
{
    if (m_refusals++ == m_nic.m_rnrRetryCount &&
        m_nic.m_rnrRetryCount != Nic::UNLIMITED_RNR_RETRIES)
    {
        m_queuePair.Fail(CompletionStatus::RNR_RETRY_EXCEEDED, CompletionStatus::FLUSHED, now);
        return;
    }
    m_queuePair.GetRecovery().OnRefusal({m_acked, m_sent});
    m_hasRecovered = true;
    m_resending = true;
    m_timeouts = 0;
    m_ackAskedUpTo = m_acked;
    m_notBefore = now + wait;
}

void
Requester::SendProbe(Tick now)
{
    Port& port = m_seat->GetArbiter().GetPort();
    Frame probe = m_header;
    probe.kind = FrameKind::PROBE;
    probe.ecn = Ecn::NOT_CAPABLE;
    probe.priority = m_nic.m_controlPriority;
    probe.wireBytes = port.GetWire().GetDataBytes(Operation::WRITE, m_queue.GetMtu(), false, false);
    port.Enqueue(probe, 0, now);
}

// While only a READ's response is awaited, the timer notices a peer that has died.
void
Requester::RestartAckTimer(Tick now)
{
    const Tick timeout = m_timeout.Get(m_rtt, m_timeouts);
    const bool awaitsResponse = m_acked == m_queue.GetEnd() && m_queuePair.m_unansweredReads > 0;
    m_ackTimer.Set(AwaitsAck()      ? now + timeout
                   : awaitsResponse ? now + std::max(timeout, m_timeout.most)
                                    : NEVER);
}

void
Requester::OnResponsePacket(Tick now)
{
    if (m_acked == m_queue.GetEnd() && m_retry == Retry::NONE)
    {
        RestartAckTimer(now);
    }
}

void
Requester::OnReadAnswered(uint64_t endPacket, Tick now)
{
    const bool progresses = endPacket > m_acked;
    Advance(std::max(m_acked, endPacket), now);
    if (progresses || m_acked == m_sent)
    {
        m_retry = Retry::NONE;
        RestartAckTimer(now);
        Update(now);
    }
}

void
Requester::OnAckTimeout(Tick now)
{
    m_queuePair.Count(&TransportCounters::timeouts);
    m_nic.m_timeoutTrace(m_header.sourceQp);
    if (m_timeouts++ == m_nic.m_retryCount)
    {
        m_queuePair.Fail(CompletionStatus::RETRY_EXCEEDED, CompletionStatus::FLUSHED, now);
        return;
    }
    m_firstTimeout = m_retry == Retry::NONE ? now : m_firstTimeout;
    m_retry = Retry::DUE;
    Update(now);
}

void
Requester::OnRateTimer(Tick now)
{
    m_control.FireTimer();
    Update(now);
}

void
Requester::ListHotMemory(HotMemory& hot) const
{
    hot.Add(*this);
    hot.Add(m_control);
    m_queue.ListHotMemory(hot);
}

} // namespace ns3::rdma
