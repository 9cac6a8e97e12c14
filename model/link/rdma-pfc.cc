// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-pfc.h"

#include "rdma-link.h"
#include "rdma-port.h"

#include "ns3/boolean.h"
#include "ns3/double.h"
#include "ns3/rdma-log.h"
#include "ns3/rdma-node-trace.h"
#include "ns3/rdma-pause-order.h"
#include "ns3/rdma-setup-error.h"
#include "ns3/uinteger.h"

#include <algorithm>
#include <cmath>

namespace ns3::rdma
{

NS_OBJECT_ENSURE_REGISTERED(Pfc);

TypeId
Pfc::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::rdma::Pfc")
            .SetParent<FlowControl>()
            .SetGroupName("GpuRdma")
            .AddConstructor<Pfc>()
            .AddAttribute("Priorities",
                          "The lossless priorities: bit p stands for priority p. 256 stands for "
                          "those that RDMA traffic uses.",
                          UintegerValue(PRIORITIES_IN_USE),
                          MakeUintegerAccessor(&Pfc::m_priorities),
                          MakeUintegerChecker<uint16_t>(0, PRIORITIES_IN_USE))
            .AddAttribute("PauseQuanta",
                          "The length of a pause, in units of 512 bit times. It is refreshed "
                          "halfway. The default is the most that a frame can say.",
                          UintegerValue(UINT16_MAX),
                          MakeUintegerAccessor(&Pfc::m_quanta),
                          MakeUintegerChecker<uint16_t>(1))
            .AddAttribute("ResumeGap",
                          "How many full frames under its limit an ingress account must fall "
                          "before the peer is resumed. The default is the DCQCN paper's.",
                          UintegerValue(2),
                          MakeUintegerAccessor(&Pfc::m_resumeGapFrames),
                          MakeUintegerChecker<uint32_t>())
            .AddAttribute("ResumeBytes",
                          "The same in bytes. Zero uses ResumeGap.",
                          UintegerValue(0),
                          MakeUintegerAccessor(&Pfc::m_resumeBytes),
                          MakeUintegerChecker<uint32_t>())
            .AddAttribute("HeadroomDelays",
                          "The least headroom, in link delays at the link's rate.",
                          DoubleValue(0),
                          MakeDoubleAccessor(&Pfc::m_headroomDelays),
                          MakeDoubleChecker<double>(0, 1000))
            .AddAttribute(
                "HostAcksIgnorePause",
                "Whether a paused NIC still sends its ACKs. The headroom does not allow for them.",
                BooleanValue(false),
                MakeBooleanAccessor(&Pfc::m_exemptsAnswers),
                MakeBooleanChecker())
            .AddTraceSource(
                "Pause",
                "This port told its peer to pause or resume a priority. Refreshes are left out.",
                MakeNodeTraceAccessor(&Pfc::m_pauseTrace),
                "ns3::rdma::Pfc::PauseTracedCallback");
    return tid;
}

void
Pfc::DoDispose()
{
    m_refreshTimer.Unbind();
    m_expiryTimer.Unbind();
    FlowControl::DoDispose();
}

PriorityMask
Pfc::GetLosslessPriorities() const
{
    return Resolve(m_priorities);
}

uint64_t
Pfc::GetHeadroom() const
{
    const uint64_t frame = GetPort().GetLargestFrame();
    const uint64_t leastQuanta = 2 * (frame + wire::PAUSE) / PauseOrder::QUANTUM_BYTES + 1;
    if (m_quanta < leastQuanta)
    {
        throw SetupError("ns3::rdma::Pfc::PauseQuanta is ",
                         m_quanta,
                         ", so a pause could run out while its refresh waits behind a frame of ",
                         frame,
                         " bytes; it must be at least ",
                         leastQuanta);
    }
    // Each of the four frames below may end on a rounded tick.
    const Tick delay = GetPort().GetDelay();
    const long double roundTrip = 2.0L * delay + 4;
    const long double onWire = roundTrip * GetPort().GetBitRate() / 8 / GetTicksPerSecond();
    // The frame that crossed the limit, the one that the pause waits behind, the pause itself, and
    // the frame that the peer has just begun.
    const uint64_t needed = static_cast<uint64_t>(std::ceil(onWire)) + 3 * frame + wire::PAUSE;
    return std::max<uint64_t>(needed,
                              std::llround(m_headroomDelays * TimeStep(delay).GetSeconds() *
                                           static_cast<double>(GetPort().GetBitRate()) / 8));
}

std::string
Pfc::Configure()
{
    GetPort().ExemptAnswers(m_exemptsAnswers);
    return "";
}

bool
Pfc::WatchesHeadroomOnly() const
{
    // A subclass may have other rules.
    return typeid(*this) == typeid(Pfc);
}

void
Pfc::OnAdmit(const Frame& frame, const BufferAccount& account)
{
    if (account.headroomBytes > 0 && !Contains(m_full, frame.priority))
    {
        m_full |= MaskOf(frame.priority);
        RequestControlSlot();
    }
}

void
Pfc::OnRelease(const Frame& frame, const BufferAccount& account)
{
    if (!Contains(m_full, frame.priority) || account.headroomBytes > 0)
    {
        return;
    }
    const uint64_t gap = m_resumeBytes > 0
                             ? m_resumeBytes
                             : uint64_t{m_resumeGapFrames} * GetPort().GetLargestFrame();
    if (account.sharedBytes == 0 || account.sharedBytes + gap <= account.limitBytes)
    {
        m_full &= ~MaskOf(frame.priority);
        RequestControlSlot();
    }
}

std::optional<Frame>
Pfc::MakeControlFrame(Tick now)
{
    if (m_full == 0 && m_told == 0)
    {
        return std::nullopt;
    }
    for (uint8_t priority = 0; priority < PRIORITIES; ++priority)
    {
        if (Contains(m_full ^ m_told, priority))
        {
            const bool paused = Contains(m_full, priority);
            if (paused)
            {
                CountPause();
            }
            RDMA_LOG(g_flowControlLog,
                     INFO,
                     "port " << GetPort().GetIndex() << (paused ? " pauses" : " resumes")
                             << " priority " << +priority);
            m_pauseTrace(priority, paused);
        }
    }
    const PauseOrder order{m_full, static_cast<PriorityMask>(m_told & ~m_full), m_quanta};
    m_told = m_full;
    // Most ports never pause, so they take no place in the node's agenda until they do.
    if (!m_refreshTimer.IsBound())
    {
        m_refreshTimer.Bind<&Pfc::Refresh>(GetPort().GetNode(), this);
    }
    m_refreshTimer.Set(m_full != 0 ? now + std::max<Tick>(1, GetDuration(m_quanta) / 2) : NEVER);
    return order.ToFrame();
}

void
Pfc::Refresh(Tick /* now */)
{
    RequestControlSlot();
}

void
Pfc::OnControlFrame(const Frame& frame, Tick now)
{
    NS_ASSERT_MSG(frame.kind == FrameKind::PAUSE, "The peer uses another flow control");
    const PauseOrder order = PauseOrder::FromFrame(frame);
    for (uint8_t priority = 0; priority < PRIORITIES; ++priority)
    {
        if (Contains(order.pause, priority))
        {
            m_pausedUntil[priority] = now + GetDuration(order.quanta);
        }
        else if (Contains(order.resume, priority))
        {
            m_pausedUntil[priority] = now;
        }
    }
    if (!m_expiryTimer.IsBound())
    {
        m_expiryTimer.Bind<&Pfc::ApplyPauses>(GetPort().GetNode(), this);
    }
    ApplyPauses(now);
}

void
Pfc::ApplyPauses(Tick now)
{
    PriorityMask paused = 0;
    Tick nextExpiry = NEVER;
    for (uint8_t priority = 0; priority < PRIORITIES; ++priority)
    {
        if (m_pausedUntil[priority] > now)
        {
            paused |= MaskOf(priority);
            nextExpiry = std::min(nextExpiry, m_pausedUntil[priority]);
        }
    }
    m_expiryTimer.Set(nextExpiry);
    ReportBlocked(paused != 0, now);
    GetPort().SetBlocked(paused, now);
}

Tick
Pfc::GetDuration(uint16_t quanta) const
{
    return GetPort().GetWireTime(quanta * PauseOrder::QUANTUM_BYTES);
}

} // namespace ns3::rdma
