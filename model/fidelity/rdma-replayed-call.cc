// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-replayed-call.h"

#include "ns3/rdma-hash.h"
#include "ns3/rdma-job-control.h"
#include "ns3/rdma-link.h"
#include "ns3/rdma-messenger.h"
#include "ns3/rdma-nic.h"

#include <boost/container/small_vector.hpp>

namespace ns3::rdma
{

ReplayedCall::ReplayedCall(JobReplay& job,
                           uint64_t tag,
                           CallModel::Estimate& estimate,
                           Lineage& lineage)
    : Activity(job.m_coordinator, lineage, true),
      m_job(job),
      m_tag(tag),
      m_estimate(estimate),
      m_group(*estimate.spec.group),
      m_lineage(lineage),
      m_entries(m_group.GetSize())
{
}

double
ReplayedCall::GetPartTicks(bool settlesSlowly) const
{
    // The links drain between two parts, which would ease a contention that is being learnt.
    return static_cast<double>(
        std::max(GetCoordinator().GetPartTime(),
                 settlesSlowly ? GetCoordinator().GetLimits().settleTime / 4 : 0));
}

// Cutting a small call saves little, and the gap can tip an unfair rate control for good.
bool
ReplayedCall::IsTooLargeForAPart(const CallModel::Estimate& call, bool settlesSlowly) const
{
    const double most = GetCoordinator().GetMostPartBytes();
    return call.payload > most ||
           (call.payload > most / 32 && call.timing->ticks >= 2 * GetPartTicks(settlesSlowly));
}

bool
ReplayedCall::SettlesSlowly(const Crowding& crowding) const
{
    const Footprint& footprint = *m_estimate.footprint;
    return crowding.level > 0 || crowding.isRecent || footprint.isLossy || footprint.isGuessed ||
           m_estimate.timing->contention > LEAST_CONTENTION;
}

Situation&
ReplayedCall::FindSituation(const Crowding& crowding)
{
    const bool settlesSlowly = SettlesSlowly(crowding);
    const Courier& courier = m_job.m_messengers[m_group.GetJobRank(0)]->GetCourier();
    const std::vector<Ptr<Port>>& ports = courier.GetNic().GetPorts();
    const bool tellsJobsApart =
        crowding.level > 0 && !ports.empty() && JobControl::Of(*ports.front()) != nullptr;
    const uint64_t owner = m_estimate.footprint->isGuessed ? HashPair(m_lineage.number, 0)
                           : tellsJobsApart                ? courier.GetMeter().GetJob()
                                                           : 0;
    const uint64_t work =
        HashPair(m_estimate.kind,
                 Classify(std::min(m_estimate.timing->ticks, 2 * GetPartTicks(settlesSlowly)),
                          settlesSlowly ? 1 : 2));
    const uint64_t state =
        HashPair(crowding.level,
                 (crowding.isRecent ? 2 : 0) + (m_estimate.footprint->isLossy ? 1 : 0));
    return GetCoordinator().FindSituation(
        HashPair(HashPair(work, state), owner),
        !settlesSlowly                                       ? Contention::NONE
        : crowding.isRecent || m_estimate.footprint->isLossy ? Contention::LASTING
                                                             : Contention::FRESH,
        HashPair(m_estimate.family,
                 Classify(std::min(m_estimate.timing->ticks, 2 * GetPartTicks(true)), 0.5)));
}

// If packets are likely to be needed, the ranks may as well start as they come.
bool
ReplayedCall::StartsByPackets()
{
    if (GetCoordinator().GetFidelity() != Fidelity::HYBRID)
    {
        return false;
    }
    m_job.m_model.Refresh(m_estimate);
    const Crowding alone{0, WasContendedRecently()};
    if (IsTooLargeForAPart(m_estimate, SettlesSlowly(alone)))
    {
        return false;
    }
    Situation& situation = FindSituation(alone);
    if (!situation.CanAffordNeighbours() || !situation.CanAfford(m_estimate.payload))
    {
        return false;
    }
    if (m_lineage.expectsPackets)
    {
        situation.Charge(m_estimate.payload);
        return true;
    }
    // Twins that cross the network may meet, and should then have started alike.
    const bool joins = situation.SettlesSlowly() ||
                       (!m_estimate.networkPayloads.empty() && situation.HasCostLittle());
    if ((situation.isAwaited && !joins) ||
        !situation.TryToLead(m_lineage.number, joins, GetNowTicks()))
    {
        return false;
    }
    situation.Charge(m_estimate.payload);
    m_awaited = &situation;
    situation.isAwaited = true;
    return true;
}

void
ReplayedCall::Enter(uint32_t place)
{
    if (m_entered++ == 0 && StartsByPackets())
    {
        PreparePackets(1, true);
    }
    m_entries[place] = GetNowTicks();
    if (m_packets)
    {
        EnterPackets(place);
    }
    if (m_entered < m_group.GetSize() || m_isCancelled)
    {
        return;
    }
    m_lastPlace = place;
    m_start = GetNowTicks();
    Begin();
    if (m_awaited != nullptr)
    {
        // A call that is never alone would otherwise start by packets for ever.
        PassThrough(*m_awaited);
        m_awaited->isAwaited = false;
    }
    if (m_packets)
    {
        AdoptPart({1, static_cast<double>(m_timing->tail), true});
        MarkPaid();
    }
}

Activity::Plan
ReplayedCall::MakePlan()
{
    m_job.m_model.Refresh(m_estimate);
    std::vector<Tick> leads(m_entries.size());
    std::transform(m_entries.begin(), m_entries.end(), leads.begin(), [this](Tick entry) {
        return m_start - std::min(entry, m_start);
    });
    const auto [timing, scale] = m_job.m_model.FindSkewed(m_estimate, std::move(leads));
    m_timing = timing;
    m_ticks = timing->ticks * scale;
    SetMark();
    Precedence precedence{m_estimate.priority};
    if (!m_estimate.networkPayloads.empty())
    {
        const Courier& courier = m_job.m_messengers[m_group.GetJobRank(m_lastPlace)]->GetCourier();
        precedence = GetCoordinator().FindPrecedence(
            courier.GetNic(),
            m_estimate.priority,
            &courier.GetMeter(),
            static_cast<uint64_t>(m_estimate.spec.call->GetBusBytes(m_group.GetSize())));
    }
    return {m_estimate.footprint,
            m_ticks,
            m_estimate.payload,
            precedence,
            m_estimate.timing->contention};
}

double
ReplayedCall::GetMark() const
{
    return m_mark;
}

void
ReplayedCall::SetMark()
{
    Tick earliest = 0;
    for (uint32_t place = 0; place < m_group.GetSize(); ++place)
    {
        earliest = m_entries[place] != NEVER ? std::min(earliest, m_timing->lags[place]) : earliest;
    }
    m_mark = earliest < 0
                 ? std::max(GetPosition(), 1 + static_cast<double>(earliest) / m_timing->ticks)
                 : 1;
}

template <typename Test, typename Delay>
void
ReplayedCall::LeaveIf(Test isDue, Delay getDelay)
{
    boost::container::small_vector<uint32_t, 8> places;
    for (uint32_t place = 0; place < m_group.GetSize(); ++place)
    {
        if (m_entries[place] != NEVER && isDue(place))
        {
            places.push_back(place);
        }
    }
    const Tick now = GetNowTicks();
    m_job.m_hot.ForEachLeaver(m_group, places, [&](uint32_t place) {
        Leave(place, m_timing->invited[place], now + getDelay(place));
    });
}

// Those that are nearly due leave too, so a call has few marks.
void
ReplayedCall::LeaveEarly()
{
    constexpr double NEAR = 1.0 / 16;
    const double position = GetPosition();
    const auto getAhead = [&](uint32_t place) {
        return 1 + static_cast<double>(m_timing->lags[place]) / m_timing->ticks - position;
    };
    LeaveIf([&](uint32_t place) { return m_timing->lags[place] < 0 && getAhead(place) < NEAR; },
            [&](uint32_t place) { return std::llround(std::max(0.0, getAhead(place)) * m_ticks); });
    SetMark();
}

void
ReplayedCall::OnFlow(double units)
{
    m_fluidShare += units;
    GetCoordinator().AddFluidBytes(units * m_estimate.payload);
    const Tick now = GetNowTicks();
    for (const auto& [meter, payload] : m_estimate.networkPayloads)
    {
        PrefetchObject(*meter);
    }
    for (const auto& [meter, payload] : m_estimate.networkPayloads)
    {
        const auto bytes = static_cast<uint64_t>(std::round(units * payload));
        meter->OnPost(bytes, now);
        meter->OnSend(bytes, now);
    }
}

std::optional<Activity::Part>
ReplayedCall::StartPart(bool settlesSlowly)
{
    const double left = 1 - GetPosition();
    const bool hasLeavers = std::count(m_entries.begin(), m_entries.end(), NEVER) > 0;
    if (left <= 0 || (m_packets && m_packets->isLast) ||
        (hasLeavers && !m_estimate.footprint->isBroken))
    {
        return std::nullopt;
    }
    CallModel& model = m_job.m_model;
    const auto getWhole = [](const CallModel::Timing& timing) {
        return timing.ticks + static_cast<double>(timing.tail);
    };
    // A part must be large enough that bytes, and not latency, set its time as they do the call's.
    constexpr double MOST_OF_DOUBLE = 0.55;
    double share = 1;
    const CallModel::Estimate* part = &m_estimate;
    while (IsTooLargeForAPart(*part, settlesSlowly))
    {
        const CallModel::Estimate& half = model.FindScaled(m_estimate, share / 2);
        if (half.timing == nullptr || half.payload >= part->payload ||
            (getWhole(*half.timing) > MOST_OF_DOUBLE * getWhole(*part->timing) &&
             part->payload <= GetCoordinator().GetMostPartBytes()))
        {
            break;
        }
        share /= 2;
        part = &half;
    }
    const double ticks = getWhole(*part->timing);
    const double wanted = left * m_ticks + static_cast<double>(m_timing->tail);
    const double tolerance = GetCoordinator().GetLimits().tolerance;
    std::optional<Part> result = Part{left, static_cast<double>(m_timing->tail), true};
    if (ticks < left * m_ticks * (1 - tolerance))
    {
        result = Part{ticks / m_ticks, 0, true};
    }
    else if (wanted < ticks * (1 - tolerance))
    {
        const CallModel::Timing* half = model.FindScaled(m_estimate, share / 2).timing;
        const double slope = half != nullptr ? 2 * (ticks - getWhole(*half)) : 0;
        const double kept = slope > 0 ? 1 - (ticks - wanted) / slope : 0;
        constexpr double LEAST_KEPT = 1.0 / 32;
        if (kept < LEAST_KEPT && !m_estimate.footprint->isBroken)
        {
            return std::nullopt;
        }
        share *= std::max(kept, LEAST_KEPT);
        result->isMeasured = settlesSlowly && kept > 0.5;
    }
    else if (wanted > ticks * (1 + tolerance))
    {
        share = std::min(1.0, share * wanted / ticks);
    }
    result->missed = std::max(0.0, result->units - share);
    // Packets may repeat some of what has moved, to take the time that is left.
    GetCoordinator().AddFluidBytes(std::min(0.0, result->units - share) * m_estimate.payload);
    PreparePackets(share, result->units == left);
    for (uint32_t place = 0; place < m_group.GetSize(); ++place)
    {
        EnterPackets(place);
    }
    return result;
}

void
ReplayedCall::PreparePackets(double share, bool isLast)
{
    m_packets = std::make_unique<Packets>(Packets{CallModel::Scale(*m_estimate.spec.call, share),
                                                  m_job.m_nextPartTag++,
                                                  isLast,
                                                  std::vector<Ptr<Collective>>(m_group.GetSize()),
                                                  m_group.GetSize()});
}

void
ReplayedCall::EnterPackets(uint32_t place)
{
    const CallSpec& spec = m_estimate.spec;
    const Ptr<Collective> player = m_packets->players[place] = spec.algorithm->Fork();
    player->Prepare({&m_packets->call,
                     &m_group,
                     place,
                     m_packets->tag,
                     m_job.m_messengers[m_group.GetJobRank(place)],
                     &m_job.m_noTrace,
                     [this, place] { OnPacketsLeave(place); },
                     [] {},
                     *spec.tuning});
    player->Enter();
}

void
ReplayedCall::OnPacketsLeave(uint32_t place)
{
    const Tick end =
        std::max(GetNowTicks(),
                 m_job.m_messengers[m_group.GetJobRank(place)]->GetEmptyTime(m_packets->tag));
    m_packets->end = std::max(m_packets->end, end);
    if (m_packets->isLast && !IsOvertaken() && m_entries[place] != NEVER)
    {
        Leave(place, m_packets->players[place]->HasInvited(), end);
    }
    if (--m_packets->open == 0)
    {
        GetCoordinator().Schedule(m_packets->end, [this] { OnPacketsEnd(); });
    }
}

void
ReplayedCall::OnPacketsEnd()
{
    if (m_isCancelled)
    {
        return;
    }
    EndPart();
    if (!m_packets->isLast)
    {
        LeaveEarly();
        return;
    }
    m_mark = 1;
    if (!IsInDebt())
    {
        OnMark(0);
    }
}

void
ReplayedCall::OnMark(double late)
{
    if (m_mark < 1)
    {
        LeaveEarly();
        return;
    }
    // Packets have had the lags already.
    const bool hasLags = !m_packets || !m_packets->isLast;
    LeaveIf([](uint32_t /* place */) { return true; },
            [&](uint32_t place) {
                return hasLags ? std::max<Tick>(0, m_timing->lags[place] - std::llround(late)) : 0;
            });
    Finish();
}

void
ReplayedCall::Leave(uint32_t place, bool hasInvited, Tick end)
{
    JobReplay::Member& member = m_job.m_members[m_group.GetJobRank(place)];
    member.calls.erase(std::find(member.calls.begin(), member.calls.end(), this));
    member.sentBytes += m_fluidShare * m_estimate.payload / m_group.GetSize();
    m_entries[place] = NEVER;
    m_end = std::max(m_end, end);
    member.onLeave(m_tag, hasInvited, end);
}

void
ReplayedCall::Finish()
{
    End();
    const uint32_t link =
        GetLastBound() != FluidNetwork::NO_LINK ? GetLastBound() : m_estimate.busiestLink;
    const uint32_t lastRank = m_group.GetJobRank(m_lastPlace);
    GetCoordinator().Report({m_job.m_messengers.front()->GetCourier().GetMeter().GetJob(),
                             m_tag,
                             lastRank,
                             m_start,
                             m_end,
                             std::llround(m_ticks) + m_timing->tail,
                             link != FluidNetwork::NO_LINK
                                 ? GetCoordinator().GetFabric().GetEnd(link).GetPort()
                                 : nullptr,
                             m_packets ? std::max(0.0, 1 - m_fluidShare) : 0});
    m_job.Retire(m_tag);
}

void
ReplayedCall::Cancel()
{
    m_isCancelled = true;
    if (m_awaited != nullptr)
    {
        m_awaited->isAwaited = false;
    }
    if (IsActive())
    {
        End();
    }
}

} // namespace ns3::rdma
