// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-requester.h"

#include "rdma-nic-core.h"
#include "rdma-queue-pair.h"

#include "ns3/rdma-log.h"
#include "ns3/rdma-psn.h"
#include "ns3/rdma-transport-extensions.h"

#include <algorithm>
#include <optional>

namespace ns3::rdma
{

uint64_t
Requester::Post(const Message& message, Tick now)
{
    if (GetNextPacket() == m_queue.GetEnd())
    {
        m_pacer.OnResume(now);
    }
    if (m_claim.Get() == nullptr)
    {
        if (m_home.DependsOnLoad() && m_sent > 0)
        {
            ReviewPort(now);
        }
        m_claim.Set(&m_seat->GetArbiter());
    }
    const uint64_t number = m_queue.Push(message);
    if (m_nic.programs.Uses(NicPrograms::Hook::ON_POST, GetPort()))
    {
        m_nic.programs.OnPost(Describe(), now);
    }
    Update(now);
    return number;
}

void
Requester::Halt()
{
    m_seat.reset();
    m_claim.Set(nullptr);
    m_pacingTimer.Unbind();
    m_ackTimer.Unbind();
    m_rateTimer.Unbind();
}

uint64_t
Requester::GetNextPacket()
{
    if (m_retry != Retry::NONE)
    {
        return m_acked;
    }
    if (m_board != nullptr)
    {
        return m_board->FindLost().value_or(m_sent);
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
    if (packet >= m_acked + PSN_WINDOW - 1 || m_leaving)
    {
        return true;
    }
    if (m_control->GetWindow() == CongestionControl::NO_WINDOW)
    {
        return false;
    }
    if (m_board != nullptr)
    {
        return m_board->GetFlightBytes() >= m_control->GetWindow();
    }
    const uint64_t oldest =
        m_hasRecovered ? std::max(m_acked, m_queuePair.GetRecovery().GetReported()) : m_acked;
    return packet > oldest &&
           m_queue.GetByteOffset(packet) - m_queue.GetByteOffset(oldest) >= m_control->GetWindow();
}

bool
Requester::MaySend(uint64_t packet) const
{
    if (m_retry != Retry::NONE)
    {
        return m_retry == Retry::DUE;
    }
    // A window that shrank may be full with no ACK asked for; one more packet then asks.
    return packet < m_queue.GetEnd() && m_queuePair.m_blockers == 0 &&
           (!AwaitsAck() || !IsWindowFull(packet));
}

void
Requester::ApplyRate()
{
    const double rate =
        std::min(m_nic.paces ? m_control->GetRate() : m_lineRate, m_queuePair.m_rateLimit);
    if (rate != m_rate)
    {
        m_rate = rate;
        m_pacer.SetTicksPerByte(
            rate < m_lineRate ? 8 * static_cast<double>(m_nic.ticksPerSecond) / rate : 0);
        RDMA_LOG(g_rateControlLog,
                 INFO,
                 "queue pair " << m_header.sourceQp << " sends at " << rate / 1e9 << " Gb/s");
        m_nic.rateTrace(m_header.sourceQp, rate);
    }
}

void
Requester::Update(Tick now)
{
    ApplyRate();
    m_rateTimer.Set(m_queuePair.m_quiescent && m_acked == m_queue.GetEnd()
                        ? NEVER
                        : std::max(now, m_control->GetTimerDeadline()));
    const Tick due = MaySend(GetNextPacket()) ? std::max(m_pacer.GetDue(), m_notBefore) : NEVER;
    m_pacingTimer.Set(due > now ? due : NEVER);
    m_seat->SetReady(due <= now, now);
}

// A duplicate of the last packet, with no payload: a peer that is alive acknowledges it.
Frame
Requester::MakeKeepAlive() const
{
    Frame frame{m_header, {}};
    if (m_recutting)
    {
        frame.Add(RecutNotice{m_voidBefore});
    }
    frame.first = true;
    frame.last = true;
    frame.psn = AdvancePsn(m_queuePair.m_address.firstPsn, m_acked - 1);
    frame.wireBytes = GetPort().GetWire().GetDataBytes(Operation::WRITE, 0, true, true);
    return frame;
}

SendingEnd
Requester::Describe() const
{
    const uint64_t sent = m_queue.GetByteOffset(m_sent);
    return {m_header,
            GetPort(),
            m_control,
            PeekPointer(m_queuePair.m_job),
            m_queue.GetTotals().bytes - sent,
            sent - m_queue.GetByteOffset(m_acked),
            m_controlSince,
            m_board != nullptr ? m_board->GetLostBytes() : 0};
}

Frame
Requester::Send(Tick now)
{
    const uint64_t packet = GetNextPacket();
    const bool isRetry = m_retry == Retry::DUE;
    const bool isResend = isRetry || packet < m_sent;
    Frame frame{m_header, {}};
    if (isRetry && (m_acked == m_sent || m_recutting))
    {
        frame = MakeKeepAlive();
    }
    else
    {
        const uint32_t wanted = m_control->GetAckEvery();
        m_queue.Describe(packet, wanted < m_nic.ackEvery ? wanted : m_ackEvery, frame);
        frame.psn = AdvancePsn(m_queuePair.m_address.firstPsn, packet);
        m_sent = std::max(m_sent, packet + 1);
    }
    frame.timestamp = now;
    frame.wireBytes += m_extraBytes;
    if (isRetry)
    {
        m_retry = Retry::SENT;
    }
    else if (isResend && m_board == nullptr)
    {
        m_queuePair.GetRecovery().OnResend(packet, now);
    }
    // An ACK for a packet that is wanted again would bring no news, and the timer would run out.
    frame.ackRequest =
        packet >= m_acked &&
        (frame.ackRequest || isRetry || IsWindowFull(packet + 1) ||
         (m_board != nullptr &&
          (isResend || m_board->GetFlightBytes() + frame.payloadBytes >= m_control->GetWindow())));
    if (m_nic.programs.Uses(NicPrograms::Hook::ON_SEND, GetPort()))
    {
        m_nic.programs.OnSend(Describe(), frame, isResend, now);
        frame.ackRequest = frame.ackRequest || isRetry || frame.last || m_queuePair.m_blockers != 0;
    }
    if (m_queuePair.m_job)
    {
        m_queuePair.m_job->OnSend(isResend ? 0 : frame.payloadBytes, now);
    }
    if (frame.ackRequest && !isRetry)
    {
        m_ackAskedUpTo = std::max(m_ackAskedUpTo, packet + 1);
    }
    // Timing only from a packet that asks for an ACK keeps a slow sender from timing itself out.
    if (m_board != nullptr && !isRetry)
    {
        OnScoredSend(packet, frame, now);
    }
    else if (frame.ackRequest && !m_ackTimer.IsPending())
    {
        m_ackTimer.Postpone(now + m_timeout.Get(m_rtt, m_timeouts));
    }

    m_queuePair.Count(&TransportCounters::dataPackets);
    if (isResend)
    {
        m_queuePair.Count(&TransportCounters::resentPackets);
        m_nic.resendTrace(frame);
        if (m_queuePair.m_resendHandler)
        {
            m_queuePair.m_resendHandler();
        }
    }
    if (m_takesBus && !IsOnNvLink())
    {
        m_notBefore = std::max(m_notBefore, m_nic.TakeBus(frame.payloadBytes, now));
    }
    m_pacer.OnSend(now, frame.wireBytes);
    m_control->OnSend(frame.wireBytes);
    Update(now);
    return frame;
}

void
Requester::OnAnswer(const Frame& frame, Tick now)
{
    const bool isSignal = frame.kind == FrameKind::CNP || frame.kind == FrameKind::SIGNAL;
    if (frame.timestamp < (isSignal ? m_controlSince : m_voidBefore))
    {
        return;
    }
    if (frame.kind == FrameKind::CNP)
    {
        m_control->OnCnp();
    }
    else if (frame.kind == FrameKind::SIGNAL)
    {
        m_control->OnSignal(frame);
    }
    else if (m_board != nullptr && m_retry == Retry::NONE)
    {
        OnScoredAnswer(frame, now);
    }
    else
    {
        OnAcknowledgement(frame, now);
    }
    if (m_seat)
    {
        OnProgress(now);
    }
}

void
Requester::OnProgress(Tick now)
{
    if (m_acked == m_queue.GetEnd() && !m_leaving)
    {
        m_claim.Set(nullptr);
    }
    else if (m_leaving || m_home.DependsOnLoad())
    {
        ReviewPort(now);
    }
    Update(now);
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
    const bool endsMessage = m_queue.PopBefore(acked);
    m_queuePair.Count(&TransportCounters::ackedBytes, bytes);
    if (endsMessage || m_queuePair.m_answeredReads > 0)
    {
        m_queuePair.CompleteAcknowledged(m_queue.GetPopped(), now);
    }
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
        if (m_hasRecovered)
        {
            m_queuePair.GetRecovery().OnLateAnswer(frame.timestamp);
        }
        return;
    }
    if (m_recutting)
    {
        Advance(m_acked + progress, now);
        Recut();
        RestartAckTimer(now);
        return;
    }

    const bool wasKeepAlive = m_acked == m_sent;
    const uint64_t acked = m_acked + progress;
    const bool fullSize = !isAck || (progress > 0 && m_queue.GetByteOffset(acked) -
                                                             m_queue.GetByteOffset(acked - 1) ==
                                                         m_queue.GetMtu());
    AckSample sample{Advance(acked, now),
                     TimeStep(now - frame.timestamp - frame.GetWait()),
                     fullSize,
                     m_queue.GetByteOffset(m_acked),
                     m_queue.GetByteOffset(m_sent),
                     frame.echoesMark,
                     nullptr,
                     &frame,
                     m_queue.GetByteOffset(m_sent) - m_queue.GetByteOffset(m_acked)};
    m_rtt = now - frame.timestamp;
    m_timeouts = answersRetry ? 0 : m_timeouts;
    m_retry = Retry::NONE;
    Report(sample, frame.timestamp >= m_controlSince, now);

    if (frame.kind == FrameKind::FATAL_NAK)
    {
        m_queuePair.Fail(CompletionStatus::REMOTE_ERROR, CompletionStatus::FLUSHED, now);
    }
    else if (frame.kind == FrameKind::RNR_NAK)
    {
        OnNotReady(frame.Find<RnrWait>()->ticks, now);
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
Requester::Report(AckSample& sample, bool isCurrent, Tick now)
{
    NicPrograms& programs = m_nic.programs;
    const bool counts = !programs.Uses(NicPrograms::Hook::ON_SAMPLE, GetPort()) ||
                        programs.OnSample(Describe(), sample, now);
    m_nic.rttTrace(m_header.sourceQp, sample.rtt);
    if (counts && isCurrent)
    {
        m_control->OnAck(sample);
    }
    if (programs.Uses(NicPrograms::Hook::ON_ACK, GetPort()))
    {
        programs.OnAck(Describe(), sample, now);
    }
}

void
Requester::Recover(const Frame& frame, bool answersRetry)
{
    LossRecovery& recovery = m_queuePair.GetRecovery();
    const bool isNak = frame.kind == FrameKind::NAK;
    const auto* kept = frame.Find<KeptRun>();
    const PacketRange arrived = kept != nullptr
                                    ? PacketRange{m_acked + kept->begin, m_acked + kept->end}
                                    : PacketRange{m_acked, m_acked};
    // Where nothing can be lost, a packet is merely late for as long as a lossless queue may last.
    const Time patience =
        ExpectsLoss() || m_nic.faults.any ? m_nic.GetIdleRtt(*m_control) : m_nic.losslessAckTimeout;
    const auto* rewind = frame.Find<Rewind>();
    const bool lost = recovery.OnFeedback({{m_acked, m_sent},
                                           isNak,
                                           arrived,
                                           frame.timestamp,
                                           patience.GetTimeStep(),
                                           rewind != nullptr ? rewind->packets : 0});
    m_hasRecovered = true;
    if (!lost && !answersRetry)
    {
        return;
    }
    if (answersRetry)
    {
        recovery.OnSilence({m_acked, m_sent});
        m_control->OnTimeout();
    }
    else
    {
        m_control->OnNak();
    }
    m_resending = true;
    // A selective resend must be answered even if it asks for nothing, since it fills a gap.
    m_ackAskedUpTo = recovery.KeepsEarlyPackets()
                         ? std::max(m_ackAskedUpTo, std::min(m_acked + 1, m_sent))
                         : m_acked;
    m_timeout = m_nic.GetAckTimeout(true, *m_control);
}

void
Requester::OnNotReady(Tick wait, Tick now)
{
    if (m_refusals++ == m_nic.rnrRetryCount && m_nic.rnrRetryCount != Nic::UNLIMITED_RNR_RETRIES)
    {
        m_queuePair.Fail(CompletionStatus::RNR_RETRY_EXCEEDED, CompletionStatus::FLUSHED, now);
        return;
    }
    if (m_board != nullptr)
    {
        m_board->OnAllRefused();
    }
    else
    {
        m_queuePair.GetRecovery().OnRefusal({m_acked, m_sent});
        m_hasRecovered = true;
        m_resending = true;
    }
    m_timeouts = 0;
    m_ackAskedUpTo = m_acked;
    m_notBefore = now + wait;
}

// While only a READ's response is awaited, the timer notices a peer that has died.
void
Requester::RestartAckTimer(Tick now)
{
    const Tick timeout = m_timeout.Get(m_rtt, m_timeouts);
    const bool awaitsResponse = m_acked == m_queue.GetEnd() && m_queuePair.m_unansweredReads > 0;
    const Tick dueSince = m_board != nullptr ? m_board->GetDueSince() : AwaitsAck() ? now : NEVER;
    const Tick deadline = dueSince != NEVER ? std::max(now, dueSince + timeout)
                          : awaitsResponse  ? now + std::max(timeout, m_timeout.most)
                                            : NEVER;
    m_acked < m_queue.GetEnd() ? m_ackTimer.Postpone(deadline) : m_ackTimer.Set(deadline);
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
Requester::OnReadAnswered(uint64_t message, Tick now)
{
    const uint64_t endPacket = m_queue.GetEndOf(message);
    const bool progresses = endPacket > m_acked;
    Advance(std::max(m_acked, endPacket), now);
    if (m_board != nullptr)
    {
        m_board->OnAcknowledged(m_acked);
    }
    if ((progresses || m_acked == m_sent) && !m_recutting)
    {
        m_retry = Retry::NONE;
        RestartAckTimer(now);
        OnProgress(now);
    }
}

/// @return False if that was one too many, and the queue pair has failed.
bool
Requester::CountTimeout(Tick now)
{
    m_queuePair.Count(&TransportCounters::timeouts);
    RDMA_LOG(g_queuePairLog,
             INFO,
             "queue pair " << m_header.sourceQp << " times out at packet " << m_acked);
    m_nic.timeoutTrace(m_header.sourceQp);
    if (m_timeouts++ == m_nic.retryCount)
    {
        const bool neverReached =
            m_acked == 0 && m_nic.chooser.FindWay(m_header.destination).IsEmpty();
        m_queuePair.Fail(neverReached ? CompletionStatus::NO_ROUTE
                                      : CompletionStatus::RETRY_EXCEEDED,
                         CompletionStatus::FLUSHED,
                         now);
        return false;
    }
    return true;
}

void
Requester::OnAckTimeout(Tick now)
{
    if (m_board != nullptr && m_acked < m_sent)
    {
        OnScoredTimeout(now);
    }
    else if (CountTimeout(now))
    {
        m_firstTimeout = m_retry == Retry::NONE ? now : m_firstTimeout;
        m_retry = Retry::DUE;
        Update(now);
    }
}

void
Requester::OnRateTimer(Tick now)
{
    m_control->FireTimer();
    Update(now);
}

} // namespace ns3::rdma
