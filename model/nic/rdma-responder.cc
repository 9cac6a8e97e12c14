// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-responder.h"

#include "rdma-nic-core.h"
#include "rdma-queue-pair.h"

#include "ns3/rdma-psn.h"
#include "ns3/rdma-scoreboard.h"
#include "ns3/rdma-transport-extensions.h"

#include <utility>

namespace ns3::rdma
{

Responder::Responder(QueuePair& queuePair, uint64_t received)
    : m_queuePair(&queuePair),
      m_received(received)
{
}

bool
Responder::IsBetweenMessages() const
{
    return m_messageBytes == 0 && m_early.empty() && !m_refusing && !m_screening &&
           m_voidBefore == 0;
}

uint32_t
Responder::GetAwaitedPsn() const
{
    return AdvancePsn(m_queuePair->m_peer.firstPsn, m_received);
}

void
Responder::OnData(Port& port, Frame& frame, Tick now)
{
    if (frame.timestamp < m_voidBefore)
    {
        Discard(frame);
        return;
    }
    if (const auto* notice = frame.payloadBytes == 0 ? frame.Find<RecutNotice>() : nullptr;
        notice != nullptr && notice->voidBefore > m_voidBefore)
    {
        m_voidBefore = notice->voidBefore;
        DiscardEarly();
    }
    if (frame.ecn == Ecn::MARKED && m_queuePair->GetControl().OnMarkedPacket())
    {
        m_queuePair->Count(&TransportCounters::cnpsSent);
        m_queuePair->m_nic->SendCnp(port,
                                    frame,
                                    m_queuePair->GetControl().GetCnpDelay().GetTimeStep(),
                                    now);
    }
    const int32_t ahead = GetPsnDistance(GetAwaitedPsn(), frame.psn);
    if (m_queuePair->m_nic->KeepsScore(port))
    {
        OnScored(port, frame, ahead, now);
        return;
    }
    if (((ahead > 0 && !m_refusing) || m_screening) && Screen(port, frame, m_received + ahead, now))
    {
        return;
    }
    if (ahead == 0)
    {
        OnAwaited(port, frame, now);
    }
    else if (ahead > 0)
    {
        OnEarly(port, frame, m_received + ahead, now);
    }
    else
    {
        Discard(frame);
        if (frame.ackRequest)
        {
            Acknowledge(port, frame, AdvancePsn(GetAwaitedPsn(), PSN_MODULUS - 1), now);
        }
    }
}

bool
Responder::Screen(Port& port, Frame& frame, uint64_t packet, Tick now)
{
    // Once its packets have changed their size, a sender has no more than the awaited one.
    const Screening screening =
        m_queuePair->GetRecovery().Screen({packet,
                                           m_received,
                                           m_voidBefore == 0 ? m_messageBytes : 0,
                                           port.GetMtu(),
                                           frame.ackRequest});
    m_screening = screening.discards;
    if (screening.discards)
    {
        Discard(frame);
    }
    if (screening.rewind)
    {
        Frame nak = m_queuePair->m_nic->MakeAnswer(port, frame, FrameKind::NAK, GetAwaitedPsn());
        nak.Add(Rewind{*screening.rewind});
        m_queuePair->m_nic->SendAnswer(port, frame, std::move(nak), now);
    }
    return screening.discards;
}

void
Responder::OnScored(Port& port, Frame& frame, int32_t ahead, Tick now)
{
    NicCore& nic = *m_queuePair->m_nic;
    const Ptr<Scoreboard> board =
        StaticCast<Scoreboard>(Ptr<LossRecovery>(&m_queuePair->GetRecovery()));
    const uint64_t packet = m_received + ahead;
    const bool isNew = ahead == 0 || (ahead > 0 && m_early.count(packet) == 0);
    FrameKind verdict = ahead == 0 && !frame.trimmed ? Judge(frame) : FrameKind::ACK;
    if (!isNew || frame.trimmed || verdict != FrameKind::ACK ||
        (ahead > 0 && !board->PlacesEarlyPackets()))
    {
        Discard(frame);
    }
    else if (ahead > 0)
    {
        m_early.emplace(packet, frame);
    }
    else
    {
        verdict = DeliverWithEarly(frame, now);
    }

    if (verdict != FrameKind::ACK)
    {
        Refuse(port, frame, verdict, now);
        m_refusing = false;
        return;
    }
    const Receipt receipt{frame,
                          packet,
                          m_received,
                          isNew,
                          m_early,
                          uint64_t{nic.ackEvery} * port.GetMtu()};
    const std::optional<FrameKind> kind =
        frame.trimmed && isNew ? FrameKind::NAK : board->OnArrival(receipt);
    if (kind == FrameKind::ACK)
    {
        frame.Remove<TrimReport>();
        Frame ack =
            nic.MakeAnswer(port, frame, *kind, AdvancePsn(GetAwaitedPsn(), PSN_MODULUS - 1));
        board->Describe(receipt, ack);
        nic.SendAnswer(port, frame, std::move(ack), now);
    }
    else if (kind)
    {
        nic.SendAnswer(port, frame, nic.MakeAnswer(port, frame, *kind, GetAwaitedPsn()), now);
    }
}

/// @return The NAK that refuses the packet which is then awaited, or else ACK.
FrameKind
Responder::DeliverWithEarly(const Frame& frame, Tick now)
{
    FrameKind verdict = FrameKind::ACK;
    Deliver(frame, now);
    while (m_queuePair->IsReady() && !m_early.empty() && m_early.begin()->first == m_received &&
           (verdict = Judge(m_early.begin()->second)) == FrameKind::ACK)
    {
        Deliver(m_early.extract(m_early.begin()).mapped(), now);
    }
    return verdict;
}

void
Responder::OnAwaited(Port& port, Frame& frame, Tick now)
{
    FrameKind verdict = Judge(frame);
    m_refusing = false;
    if (verdict != FrameKind::ACK)
    {
        Discard(frame);
    }
    else if (m_early.empty())
    {
        // The ACK goes ahead of any READ response that the packet sets off.
        Accept(frame);
        if (frame.ackRequest)
        {
            Acknowledge(port, frame, frame.psn, now);
        }
        if (frame.last)
        {
            m_queuePair->OnMessage(frame, std::exchange(m_messageBytes, 0), now);
        }
        return;
    }
    else
    {
        verdict = DeliverWithEarly(frame, now);
    }
    if (verdict == FrameKind::ACK)
    {
        Acknowledge(port, frame, AdvancePsn(GetAwaitedPsn(), PSN_MODULUS - 1), now);
    }
    else
    {
        Refuse(port, frame, verdict, now);
    }
}

void
Responder::OnEarly(Port& port, Frame& frame, uint64_t packet, Tick now)
{
    LossRecovery& recovery = m_queuePair->GetRecovery();
    const bool keeps = recovery.KeepsEarlyPackets() && !m_refusing;
    if (!keeps || !m_early.emplace(packet, frame).second)
    {
        Discard(frame);
    }
    if (m_refusing || !recovery.OnGap(m_received))
    {
        return;
    }
    Frame nak = m_queuePair->m_nic->MakeAnswer(port, frame, FrameKind::NAK, GetAwaitedPsn());
    if (keeps)
    {
        // Naming the whole run makes up for NAKs that were lost. It counts from the awaited packet.
        const bool continuesRun = packet == m_latestRun.end && m_latestRun.begin > m_received;
        m_latestRun = {continuesRun ? m_latestRun.begin : packet, packet + 1};
        nak.Add(KeptRun{static_cast<uint32_t>(m_latestRun.begin - m_received),
                        static_cast<uint32_t>(m_latestRun.end - m_received)});
    }
    m_queuePair->m_nic->SendAnswer(port, frame, std::move(nak), now);
}

FrameKind
Responder::Judge(const Frame& frame) const
{
    if (frame.operation != Operation::SEND && !frame.hasImmediate)
    {
        return FrameKind::ACK;
    }
    const std::optional<ReceiveRequest> buffer = m_queuePair->PeekReceive();
    if (!buffer)
    {
        return FrameKind::RNR_NAK;
    }
    const bool overflows =
        frame.operation == Operation::SEND && m_messageBytes + frame.payloadBytes > buffer->bytes;
    return overflows ? FrameKind::FATAL_NAK : FrameKind::ACK;
}

void
Responder::Refuse(Port& port, Frame& trigger, FrameKind kind, Tick now)
{
    m_refusing = true;
    DiscardEarly();
    Frame nak = m_queuePair->m_nic->MakeAnswer(port, trigger, kind, GetAwaitedPsn());
    nak.Add(RnrWait{m_queuePair->m_nic->rnrTimer.GetTimeStep()});
    m_queuePair->m_nic->SendAnswer(port, trigger, std::move(nak), now);
    if (kind == FrameKind::FATAL_NAK)
    {
        m_queuePair->Fail(CompletionStatus::FLUSHED, CompletionStatus::LENGTH_ERROR, now);
    }
}

void
Responder::Acknowledge(Port& port, Frame& trigger, uint32_t psn, Tick now)
{
    NicCore& nic = *m_queuePair->m_nic;
    nic.SendAnswer(port, trigger, nic.MakeAnswer(port, trigger, FrameKind::ACK, psn), now);
}

void
Responder::Accept(const Frame& frame)
{
    ++m_received;
    m_messageBytes += frame.payloadBytes;
    m_queuePair->Count(&TransportCounters::deliveredBytes, frame.payloadBytes);
    m_queuePair->m_nic->deliverTrace(frame);
}

void
Responder::Deliver(const Frame& frame, Tick now)
{
    Accept(frame);
    if (frame.last)
    {
        m_queuePair->OnMessage(frame, std::exchange(m_messageBytes, 0), now);
    }
}

void
Responder::Discard(const Frame& frame)
{
    m_queuePair->Count(&TransportCounters::discardedPackets);
    m_queuePair->m_nic->discardTrace(frame);
}

void
Responder::DiscardEarly()
{
    m_latestRun = {0, 0};
    for (const auto& [packet, early] : std::exchange(m_early, {}))
    {
        Discard(early);
    }
}

} // namespace ns3::rdma
