// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-nic-core.h"
#include "rdma-queue-pair.h"
#include "rdma-requester.h"

#include "ns3/rdma-psn.h"
#include "ns3/rdma-transport-extensions.h"

#include <algorithm>

namespace ns3::rdma
{

void
Requester::AdoptBoard()
{
    const bool isScored = m_nic.KeepsScore(GetPort()) && !m_recutting;
    m_board = isScored ? static_cast<Scoreboard*>(&m_queuePair.GetRecovery()) : nullptr;
    // There the receiver counts.
    m_ackEvery = isScored ? UINT32_MAX : m_nic.ackEvery;
}

void
Requester::OnScoredSend(uint64_t packet, const Frame& frame, Tick now)
{
    m_board->OnSend(packet, frame);
    RestartAckTimer(now);
}

void
Requester::OnScoredAnswer(const Frame& frame, Tick now)
{
    const uint32_t firstPsn = m_queuePair.m_address.firstPsn;
    const int32_t progress = GetPsnDistance(AdvancePsn(firstPsn, m_acked), frame.psn) +
                             (frame.kind == FrameKind::ACK ? 1 : 0);
    if (progress > static_cast<int64_t>(m_sent - m_acked))
    {
        return;
    }
    // Answers overtake each other, and one that is behind may still tell of later packets.
    const uint64_t awaited = m_acked + progress;
    const FabricScale& scale = m_nic.fabric.scale;
    Scoreboard::Losses losses;
    const uint64_t arrived =
        m_board->OnAnswer({frame,
                           awaited,
                           AdvancePsn(firstPsn, awaited),
                           m_control->GetWindow(),
                           m_queue.GetMtu(),
                           scale,
                           m_nic.faults.any || (!scale.trims && ExpectsLoss())},
                          losses);
    Advance(std::max(m_acked, awaited), now);
    m_timeouts = 0;
    m_rtt = now - frame.timestamp;
    if (frame.kind == FrameKind::ACK)
    {
        AckSample sample{arrived,
                         TimeStep(m_rtt - frame.GetWait()),
                         arrived > 0 && arrived % m_queue.GetMtu() == 0,
                         m_queue.GetByteOffset(m_acked),
                         m_queue.GetByteOffset(m_sent),
                         frame.echoesMark,
                         nullptr,
                         &frame,
                         m_board->GetFlightBytes()};
        Report(sample, frame.timestamp >= m_controlSince, now);
    }
    ReportLosses(losses, now);
    if (frame.kind == FrameKind::FATAL_NAK)
    {
        m_queuePair.Fail(CompletionStatus::REMOTE_ERROR, CompletionStatus::FLUSHED, now);
    }
    else if (frame.kind == FrameKind::RNR_NAK && progress >= 0)
    {
        OnNotReady(frame.Find<RnrWait>()->ticks, now);
    }
    if (m_seat)
    {
        RestartAckTimer(now);
    }
}

void
Requester::OnScoredTimeout(Tick now)
{
    // Packets time out one by one, but those that left before the last timeout share its retry.
    const Tick sentBy = now - m_timeout.Get(m_rtt, m_timeouts);
    if (m_board->GetDueSince() >= m_firstTimeout)
    {
        m_firstTimeout = now;
        if (!CountTimeout(now))
        {
            return;
        }
    }
    Scoreboard::Losses losses;
    m_board->OnSilenceSince(sentBy, losses);
    ReportLosses(losses, now);
    RestartAckTimer(now);
    Update(now);
}

void
Requester::ReportLosses(const Scoreboard::Losses& losses, Tick now)
{
    for (const LossSample& loss : losses)
    {
        m_control->OnLoss(loss);
        if (m_nic.programs.Uses(NicPrograms::Hook::ON_LOSS, GetPort()))
        {
            m_nic.programs.OnLoss(Describe(), loss, now);
        }
    }
}

} // namespace ns3::rdma
