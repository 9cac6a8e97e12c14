// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-coordinator.h"

#include "rdma-activity.h"
#include "rdma-fluid-transport.h"

#include "ns3/double.h"
#include "ns3/rdma-hash.h"
#include "ns3/rdma-job-control.h"
#include "ns3/rdma-link.h"
#include "ns3/rdma-nic.h"
#include "ns3/rng-seed-manager.h"
#include "ns3/string.h"
#include "ns3/uinteger.h"

namespace ns3::rdma
{

NS_OBJECT_ENSURE_REGISTERED(Coordinator);

TypeId
Coordinator::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::rdma::Coordinator")
            .SetParent<Object>()
            .SetGroupName("GpuRdma")
            .AddAttribute("SettleTime",
                          "In hybrid: how long contention of a new kind runs by "
                          "packets. The default is the least that DCQCN needs.",
                          StringValue("20ms"),
                          MakeTimeAccessor(&Coordinator::m_settleTime),
                          MakeTimeChecker(MicroSeconds(1), Seconds(1000)))
            .AddAttribute("LearningSize",
                          "In hybrid: after so many bytes by packets, the contention of a kind of "
                          "call counts as known even if it has not settled.",
                          UintegerValue(32'000'000'000),
                          MakeUintegerAccessor(&Coordinator::m_learningBytes),
                          MakeUintegerChecker<uint64_t>(1))
            .AddAttribute("PartTime",
                          "Of a long call that meets no contention, packets run a "
                          "part that takes at least this long.",
                          StringValue("250us"),
                          MakeTimeAccessor(&Coordinator::m_partTime),
                          MakeTimeChecker(MicroSeconds(1), Seconds(1000)))
            .AddAttribute("Tolerance",
                          "In hybrid: what meets no contention is known once two "
                          "runs by packets differ by no more than this share.",
                          DoubleValue(0.005),
                          MakeDoubleAccessor(&Coordinator::m_tolerance),
                          MakeDoubleChecker<double>(0, 1))
            .AddAttribute("CheckShare",
                          "The share of the shortcuts that are run by packets "
                          "instead, to report their error.",
                          DoubleValue(0),
                          MakeDoubleAccessor(&Coordinator::m_checkShare),
                          MakeDoubleChecker<double>(0, 1))
            .AddTraceSource("Replay",
                            "A call that was moved as a whole is over.",
                            MakeTraceSourceAccessor(&Coordinator::m_replayTrace),
                            "ns3::rdma::ReplayRecord::TracedCallback")
            .AddTraceSource("Cross",
                            "A connection's fluid starts to leave by a port, or goes on after a "
                            "change to the fabric. The frame is one such as its packets would be.",
                            MakeTraceSourceAccessor(&Coordinator::m_crossTrace),
                            "ns3::rdma::Coordinator::CrossTracedCallback");
    return tid;
}

Coordinator::Coordinator(Fidelity fidelity, const Ptr<Node>& home)
    : m_fidelity(fidelity),
      m_fabric([this](const Link& /* link */) { OnFabricChange(); }),
      m_seed(HashPair(RngSeedManager::GetSeed(), RngSeedManager::GetRun()))
{
    m_timer.Bind<&Coordinator::OnDue>(home, this);
}

Ptr<Coordinator>
Coordinator::Of(const Ptr<Node>& node)
{
    const Ptr<FluidTransport> transport = node->GetObject<FluidTransport>();
    return transport ? transport->GetCoordinator() : node->GetObject<Coordinator>();
}

void
Coordinator::DoDispose()
{
    m_timer.Unbind();
    m_events = {};
    Object::DoDispose();
}

Fidelity
Coordinator::GetFidelity() const
{
    return m_fidelity;
}

FluidFabric&
Coordinator::GetFabric()
{
    return m_fabric;
}

LearningLimits
Coordinator::GetLimits() const
{
    return {m_settleTime.GetTimeStep(), static_cast<double>(m_learningBytes), m_tolerance};
}

Tick
Coordinator::GetPartTime() const
{
    return m_partTime.GetTimeStep();
}

// One part must leave room for others.
double
Coordinator::GetMostPartBytes() const
{
    return static_cast<double>(m_learningBytes) / 8;
}

uint64_t
Coordinator::TakeNumber()
{
    return ++m_numbers;
}

uint64_t
Coordinator::Draw()
{
    return HashPair(m_seed, ++m_draws);
}

bool
Coordinator::DrawCheck()
{
    return m_checkShare > 0 && static_cast<double>(Draw() >> 11) * 0x1p-53 < m_checkShare;
}

Situation&
Coordinator::FindSituation(uint64_t key, Contention contention, uint64_t family)
{
    return m_situations
        .try_emplace(HashPair(key, static_cast<uint64_t>(contention)),
                     GetLimits(),
                     contention,
                     contention != Contention::NONE ? &m_families[family] : nullptr)
        .first->second;
}

Precedence
Coordinator::FindPrecedence(const Nic& nic,
                            uint8_t priority,
                            const JobMeter* meter,
                            uint64_t backlog)
{
    const Port* port =
        meter != nullptr && !nic.GetPorts().empty() ? PeekPointer(nic.GetPorts().front()) : nullptr;
    const JobControl* control = port != nullptr ? JobControl::Of(*port) : nullptr;
    if (control == nullptr)
    {
        return {priority};
    }
    const Phase fresh{meter->GetPhaseCount(), GetNowTicks(), std::max(meter->GetVolume(), backlog)};
    Phase& phase = m_phases.try_emplace(meter, fresh).first->second;
    phase = phase.count == fresh.count ? phase : fresh;
    const std::optional<JobControl::FluidRank> rank = control->RankPhase(
        meter->GetJob(),
        TimeStep(phase.start).GetSeconds(),
        8 * static_cast<double>(phase.bytes) / static_cast<double>(port->GetBitRate()));
    return rank ? Precedence{priority, meter->GetJob(), rank->rank, rank->minShare}
                : Precedence{priority};
}

void
Coordinator::WakeUpBy(Tick time)
{
    if (m_timer.IsBound() && time < m_timer.GetDeadline())
    {
        m_timer.Set(time);
    }
}

void
Coordinator::Schedule(Tick due, std::function<void()> action)
{
    m_events.Push(due, std::move(action));
    WakeUpBy(due);
}

void
Coordinator::OnFabricChange()
{
    m_fabricHasChanged = true;
    WakeUpBy(GetNowTicks());
}

void
Coordinator::Enrol(uint32_t fluid, Activity* activity)
{
    m_activities.resize(std::max<std::size_t>(m_activities.size(), fluid + 1));
    m_activities[fluid] = activity;
    if (m_timer.IsBound())
    {
        WakeUpBy(GetNowTicks());
    }
}

void
Coordinator::Touch(uint32_t fluid)
{
    m_touched.push_back(fluid);
    WakeUpBy(GetNowTicks());
}

void
Coordinator::OnDue(Tick now)
{
    FluidNetwork& network = m_fabric.GetNetwork();
    while (m_events.GetNextDue() <= now)
    {
        m_events.Pop()();
    }
    while (const std::optional<uint32_t> fluid = network.TakeDue(now))
    {
        m_activities[*fluid]->OnGoal(now);
    }
    if (std::exchange(m_fabricHasChanged, false))
    {
        m_fabric.Refresh();
        for (Activity* activity : std::vector(m_activities))
        {
            if (activity != nullptr)
            {
                activity->Replan();
            }
        }
    }
    const std::vector<uint32_t>& changed = network.Solve(now);
    if (m_fidelity == Fidelity::HYBRID || m_onPackets > 0)
    {
        m_touched.insert(m_touched.end(), changed.begin(), changed.end());
    }
    ReviewTouched(now);
    m_timer.Set(!m_touched.empty()
                    ? now
                    : std::max(now, std::min(network.GetNextDue(), m_events.GetNextDue())));
}

// Each step needs the one before it done for all.
void
Coordinator::ReviewTouched(Tick now)
{
    std::vector<uint32_t> touched = std::exchange(m_touched, {});
    if (m_fidelity == Fidelity::HYBRID || m_onPackets > 0)
    {
        for (const uint32_t fluid : std::vector(touched))
        {
            if (const Activity* activity = m_activities[fluid];
                activity != nullptr && activity->IsNew())
            {
                activity->ForEachRival(
                    [&](const Activity& rival) { touched.push_back(*rival.m_fluid); });
            }
        }
    }
    std::sort(touched.begin(), touched.end());
    touched.erase(std::unique(touched.begin(), touched.end()), touched.end());
    for (const auto step :
         {&Activity::Assess, &Activity::Lead, &Activity::Decide, &Activity::WatchRivals})
    {
        for (const uint32_t fluid : touched)
        {
            if (Activity* activity = m_activities[fluid])
            {
                (activity->*step)(now);
            }
        }
    }
}

void
Coordinator::AddFluidBytes(double bytes)
{
    m_fluidBytes += bytes;
}

void
Coordinator::AddCheck(double asFluid, double byPackets)
{
    ++m_checks;
    m_checkedAsFluid += asFluid;
    m_checkedByPackets += byPackets;
    const double error = asFluid / byPackets - 1;
    m_worstCheckError = std::abs(error) > std::abs(m_worstCheckError) ? error : m_worstCheckError;
}

void
Coordinator::Report(const ReplayRecord& record) const
{
    m_replayTrace(record);
}

void
Coordinator::Report(const Trail& trail, const FrameFields& header) const
{
    for (auto hop = trail.hops.begin(); !m_crossTrace.IsEmpty() && hop != trail.hops.end(); ++hop)
    {
        m_crossTrace(*m_fabric.GetEnd(hop->link).GetPort(), {header, {}});
    }
}

void
Coordinator::CountTraffic()
{
    for (Activity* activity : m_activities)
    {
        if (activity != nullptr)
        {
            activity->Account(GetNowTicks());
        }
    }
}

FidelityTotals
Coordinator::GetTotals()
{
    CountTraffic();
    FidelityTotals totals{m_fidelity,
                          static_cast<uint64_t>(std::round(std::clamp(m_fluidBytes, 0.0, 0x1p63))),
                          m_movedBytes > 0 ? std::min(1.0, m_contendedBytes / m_movedBytes) : 0,
                          m_checks};
    totals.unlearntShare = m_movedBytes > 0 ? std::min(1.0, m_unlearntBytes / m_movedBytes) : 0;
    if (m_checks > 0)
    {
        totals.checkError = m_checkedAsFluid / m_checkedByPackets - 1;
        totals.worstCheckError = m_worstCheckError;
    }
    return totals;
}

} // namespace ns3::rdma
