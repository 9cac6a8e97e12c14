// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-dcqcn.h"

#include "ns3/boolean.h"
#include "ns3/double.h"
#include "ns3/rdma-frame.h"
#include "ns3/rdma-serializer.h"
#include "ns3/string.h"
#include "ns3/uinteger.h"

#include <algorithm>
#include <cmath>

namespace ns3::rdma
{

NS_OBJECT_ENSURE_REGISTERED(Dcqcn);

TypeId
Dcqcn::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::rdma::Dcqcn")
            .SetParent<CongestionControl>()
            .SetGroupName("GpuRdma")
            .AddConstructor<Dcqcn>()
            .AddAttribute("CnpInterval",
                          "The least time between a receiver's CNPs for one queue pair (NVIDIA's "
                          "min_time_between_cnps).",
                          StringValue("4us"),
                          MakeTimeAccessor(&Dcqcn::m_cnpInterval),
                          MakeTimeChecker(Time(0)))
            .AddAttribute("CutInterval",
                          "The least time between rate cuts (NVIDIA's rate_reduce_monitor_period).",
                          StringValue("4us"),
                          MakeTimeAccessor(&Dcqcn::m_cutInterval),
                          MakeTimeChecker(Time(0)))
            .AddAttribute("AlphaInterval",
                          "The period of updates to alpha (NVIDIA's dce_tcp_rtt).",
                          StringValue("1us"),
                          MakeTimeAccessor(&Dcqcn::m_alphaInterval),
                          MakeTimeChecker(NanoSeconds(1)))
            .AddAttribute("Gain",
                          "The weight g of one period in alpha (NVIDIA's dce_tcp_g of 1019).",
                          DoubleValue(5.0 / 1024),
                          MakeDoubleAccessor(&Dcqcn::m_gain),
                          MakeDoubleChecker<double>(0, 1))
            .AddAttribute("InitialAlpha",
                          "Alpha at the first CNP (NVIDIA's initial_alpha_value).",
                          DoubleValue(1),
                          MakeDoubleAccessor(&Dcqcn::m_initialAlpha),
                          MakeDoubleChecker<double>(0, 1))
            .AddAttribute("IncreaseInterval",
                          "The time without a cut that ends a stage (NVIDIA's rpg_time_reset).",
                          StringValue("300us"),
                          MakeTimeAccessor(&Dcqcn::m_increaseInterval),
                          MakeTimeChecker(NanoSeconds(1)))
            .AddAttribute("ByteCounter",
                          "The bytes sent without a cut that end a stage (NVIDIA's "
                          "rpg_byte_reset). Zero for none.",
                          UintegerValue(uint64_t{32767} * 64),
                          MakeUintegerAccessor(&Dcqcn::m_byteCounter),
                          MakeUintegerChecker<uint64_t>())
            .AddAttribute("FastRecoveryStages",
                          "The stages after a cut that keep the target (NVIDIA's rpg_threshold).",
                          UintegerValue(1),
                          MakeUintegerAccessor(&Dcqcn::m_fastRecoveryStages),
                          MakeUintegerChecker<uint32_t>())
            .AddAttribute("AdditiveStep",
                          "The target's rise per stage, on a link of StepReferenceRate (NVIDIA's "
                          "rpg_ai_rate).",
                          DataRateValue(DataRate(5'000'000)),
                          MakeDataRateAccessor(&Dcqcn::m_additiveStep),
                          MakeDataRateChecker())
            .AddAttribute("HyperStep",
                          "The same once timer and byte counter are both past fast recovery "
                          "(NVIDIA's rpg_hai_rate).",
                          DataRateValue(DataRate(50'000'000)),
                          MakeDataRateAccessor(&Dcqcn::m_hyperStep),
                          MakeDataRateChecker())
            .AddAttribute("StepReferenceRate",
                          "Both steps are multiplied by the line rate over this, as in the HPCC "
                          "paper's experiments. Zero leaves them unscaled.",
                          DataRateValue(DataRate(25'000'000'000)),
                          MakeDataRateAccessor(&Dcqcn::m_stepReferenceRate),
                          MakeDataRateChecker())
            .AddAttribute("AdditiveStages",
                          "The stages of additive increase before hyper increase. Zero waits for "
                          "both the timer and the byte counter, as the paper does.",
                          UintegerValue(0),
                          MakeUintegerAccessor(&Dcqcn::m_additiveStages),
                          MakeUintegerChecker<uint32_t>(0, 1 << 30))
            .AddAttribute("NotifyInAcks",
                          "Whether the ACK of a marked packet takes the place of a CNP.",
                          BooleanValue(false),
                          MakeBooleanAccessor(&Dcqcn::m_notifyInAcks),
                          MakeBooleanChecker())
            .AddAttribute("NotifyInNaks",
                          "Whether each NAK counts as a CNP, as in ConWeave's simulator. "
                          "Reordering then cuts the rate.",
                          BooleanValue(false),
                          MakeBooleanAccessor(&Dcqcn::m_notifyInNaks),
                          MakeBooleanChecker())
            .AddAttribute("RemembersMarks",
                          "Whether a mark inside CnpInterval draws a CNP at its end. This and the "
                          "next two are as in the simulator of DCQCN's authors.",
                          BooleanValue(true),
                          MakeBooleanAccessor(&Dcqcn::m_remembersMarks),
                          MakeBooleanChecker())
            .AddAttribute("HyperStepGrows",
                          "Whether the n-th hyper stage takes n steps, and half the time.",
                          BooleanValue(true),
                          MakeBooleanAccessor(&Dcqcn::m_hyperStepGrows),
                          MakeBooleanChecker())
            .AddAttribute(
                "LowersFarTarget",
                "Whether the first stage divides a target of over ten times the rate by 8. With a "
                "cut every 4 us, even two flows that meet would then stay slow.",
                BooleanValue(false),
                MakeBooleanAccessor(&Dcqcn::m_lowersFarTarget),
                MakeBooleanChecker())
            .AddAttribute("CutsOnTimer",
                          "Whether a cut waits for the next check, one per CutInterval from the "
                          "first CNP on.",
                          BooleanValue(false),
                          MakeBooleanAccessor(&Dcqcn::m_cutsOnTimer),
                          MakeBooleanChecker())
            .AddAttribute("ResetsAtLineRate",
                          "Whether alpha starts anew once the rate has recovered.",
                          BooleanValue(true),
                          MakeBooleanAccessor(&Dcqcn::m_resets),
                          MakeBooleanChecker())
            .AddAttribute(
                "ClampTarget",
                "Whether every cut lowers the target to the current rate, as in the paper, and not "
                "only the first cut after an increase (NVIDIA's clamp_tgt_rate).",
                BooleanValue(false),
                MakeBooleanAccessor(&Dcqcn::m_clampTarget),
                MakeBooleanChecker());
    return tid;
}

Ptr<CongestionControl>
Dcqcn::Fork() const
{
    return CopyObject<Dcqcn>(this);
}

bool
Dcqcn::UsesEcn() const
{
    return true;
}

bool
Dcqcn::OnMarkedPacket()
{
    const Tick now = GetNowTicks();
    const Tick due =
        m_lastCnpSent ? std::max(now, *m_lastCnpSent + m_cnpInterval.GetTimeStep()) : now;
    if (m_notifyInAcks || (due > now && (!m_remembersMarks || *m_lastCnpSent > now)))
    {
        return false;
    }
    m_lastCnpSent = due;
    return true;
}

Time
Dcqcn::GetCnpDelay() const
{
    return TimeStep(m_lastCnpSent.value_or(GetNowTicks()) - GetNowTicks());
}

double
Dcqcn::GetUsualMinShare() const
{
    constexpr double NVIDIA_MIN_RATE = 1e6;
    return NVIDIA_MIN_RATE / GetPath().lineRate;
}

void
Dcqcn::OnAck(const AckSample& sample)
{
    if ((sample.marked && m_notifyInAcks) ||
        (m_notifyInNaks && sample.answer != nullptr && sample.answer->kind == FrameKind::NAK))
    {
        OnCnp();
    }
}

bool
Dcqcn::UsesOwnPath() const
{
    return HasCap() && CongestionControl::UsesOwnPath();
}

void
Dcqcn::OnCnp()
{
    const Tick now = GetNowTicks();
    const Tick interval = m_cutInterval.GetTimeStep();
    const bool isFirst = !std::exchange(m_throttled, true);
    if (isFirst)
    {
        m_target = GetRate();
        m_alpha = m_initialAlpha;
        m_alphaPeriodStart = now;
        m_lastCut = now;
    }
    UpdateAlpha(now);
    m_cnpInPeriod = true;
    if (m_cutsOnTimer && interval > 0)
    {
        m_cutAt = std::min(m_cutAt, m_lastCut + ((now - m_lastCut) / interval + 1) * interval);
        ArmTimer(now);
    }
    else if (isFirst || now - m_lastCut >= interval)
    {
        Cut(now);
    }
}

void
Dcqcn::ArmTimer(Tick now)
{
    if (const Tick next = std::min(m_cutAt, m_increaseAt); next == NEVER)
    {
        CancelTimer();
    }
    else if (next != GetTimerDeadline())
    {
        SetTimer(TimeStep(next - now));
    }
}

// Alpha matters only at a cut, so its periodic updates are caught up here and need no timer.
void
Dcqcn::UpdateAlpha(Tick now)
{
    const Tick periods = (now - m_alphaPeriodStart) / m_alphaInterval.GetTimeStep();
    if (periods > 0)
    {
        const double afterCnp =
            (1 - m_gain) * m_alpha + (std::exchange(m_cnpInPeriod, false) ? m_gain : 0);
        m_alpha = afterCnp * std::pow(1 - m_gain, static_cast<double>(periods - 1));
        m_alphaPeriodStart += periods * m_alphaInterval.GetTimeStep();
    }
}

void
Dcqcn::Cut(Tick now)
{
    if (m_clampTarget || m_timerStages > 0 || m_byteStages > 0)
    {
        m_target = GetRate();
    }
    SetRate(Bound(GetRate() * (1 - m_alpha / 2)));
    m_timerStages = 0;
    m_byteStages = 0;
    m_bytesInStage = 0;
    m_lastCut = now;
    m_cutAt = NEVER;
    m_increaseAt = now + m_increaseInterval.GetTimeStep();
    ArmTimer(now);
}

void
Dcqcn::OnSend(uint32_t wireBytes)
{
    m_bytesInStage += wireBytes;
    if (m_throttled && m_byteCounter > 0 && m_bytesInStage >= m_byteCounter / GetStageDivisor())
    {
        m_bytesInStage = 0;
        ++m_byteStages;
        Increase();
    }
}

void
Dcqcn::OnTimer()
{
    const Tick now = GetNowTicks();
    const Tick due = std::min(m_increaseAt, m_cutAt);
    if (m_increaseAt == due)
    {
        ++m_timerStages;
        m_increaseAt =
            now + std::max<Tick>(1, m_increaseInterval.GetTimeStep() / GetStageDivisor());
        Increase();
    }
    if (m_cutAt == due)
    {
        UpdateAlpha(now);
        Cut(now);
    }
}

/// @return The number of this stage of hyper increase, from 1; less before the first.
int64_t
Dcqcn::GetHyperStage() const
{
    const int64_t stages = m_additiveStages > 0
                               ? int64_t{std::max(m_timerStages, m_byteStages)} - m_additiveStages
                               : std::min(m_timerStages, m_byteStages);
    return stages - m_fastRecoveryStages;
}

uint32_t
Dcqcn::GetStageDivisor() const
{
    return m_hyperStepGrows && GetHyperStage() > 0 ? 2 : 1;
}

void
Dcqcn::Increase()
{
    if (m_lowersFarTarget && (m_timerStages == 1 || m_byteStages == 1) && m_target > 10 * GetRate())
    {
        m_target /= 8;
    }
    else if (const int64_t stage = GetHyperStage(); stage > 0)
    {
        m_target += GetScaled(m_hyperStep) * static_cast<double>(m_hyperStepGrows ? stage : 1);
    }
    else if (std::max(m_timerStages, m_byteStages) > m_fastRecoveryStages)
    {
        m_target += GetScaled(m_additiveStep);
    }
    const double lineRate = GetPath().lineRate;
    m_target = std::min(m_target, lineRate);
    SetRate((GetRate() + m_target) / 2);

    // Halving the distance never arrives, and a timer that changes nothing must not run for ever.
    constexpr double CLOSE_ENOUGH = 1 - 1e-5;
    if (GetRate() >= CLOSE_ENOUGH * lineRate)
    {
        SetRate(lineRate);
        m_throttled = !m_resets || m_cutAt != NEVER;
        m_increaseAt = NEVER;
    }
    else if (GetRate() >= m_target && m_additiveStep.GetBitRate() == 0 && m_additiveStages == 0)
    {
        m_increaseAt = NEVER;
    }
    ArmTimer(GetNowTicks());
}

double
Dcqcn::GetScaled(DataRate step) const
{
    const auto reference = static_cast<double>(m_stepReferenceRate.GetBitRate());
    return GetWeight() * static_cast<double>(step.GetBitRate()) *
           (reference > 0 ? GetPath().lineRate / reference : 1);
}

} // namespace ns3::rdma
