// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-activity.h"

#include "ns3/rdma-setup-error.h"

#include <algorithm>
#include <cmath>

namespace ns3::rdma
{

Activity::Activity(const Ptr<Coordinator>& coordinator, Lineage& lineage, bool isCall)
    : m_coordinator(coordinator),
      m_lineage(lineage),
      m_isCall(isCall)
{
}

Activity::~Activity()
{
    if (IsActive())
    {
        GetNetwork().Stop(*m_fluid);
        m_coordinator->Enrol(*m_fluid, nullptr);
    }
}

Coordinator&
Activity::GetCoordinator() const
{
    return *m_coordinator;
}

FluidNetwork&
Activity::GetNetwork() const
{
    return m_coordinator->m_fabric.GetNetwork();
}

double
Activity::GetServed(Tick now) const
{
    return GetNetwork().GetServed(*m_fluid, now) - m_stint.served;
}

double
Activity::GetPosition() const
{
    if (!IsActive() || IsOnPackets())
    {
        return m_position;
    }
    const double moved = std::max(0.0, GetServed(GetNowTicks())) / m_stint.stretch / m_plan.pace;
    return std::max(m_reached, std::min(m_position + moved, GetMark()));
}

double
Activity::GetSpeed() const
{
    return GetNetwork().GetSpeed(*m_fluid);
}

bool
Activity::IsOnPackets() const
{
    return m_stint.part.has_value();
}

bool
Activity::IsOvertaken() const
{
    return m_stint.isOvertaken;
}

bool
Activity::IsInDebt() const
{
    return GetServed(GetNowTicks()) < 0;
}

bool
Activity::IsNew() const
{
    return !m_stint.isAssessed;
}

uint32_t
Activity::GetLastBound() const
{
    const uint32_t bound = IsActive() ? GetNetwork().GetBound(*m_fluid) : FluidNetwork::NO_LINK;
    return bound != FluidNetwork::NO_LINK ? bound : m_lastBound;
}

bool
Activity::WasContendedRecently() const
{
    return m_lineage.lastContention &&
           GetNowTicks() - *m_lineage.lastContention < m_coordinator->GetLimits().settleTime;
}

void
Activity::StartFluid(Tick now)
{
    if (m_plan.footprint->isLossy && m_coordinator->m_fidelity == Fidelity::FLOW)
    {
        throw SetupError("the fidelity flow cannot model a link's LossRate; use hybrid or packet");
    }
    std::vector<LinkUse> uses = m_plan.footprint->GetUses(m_plan.pace);
    // Some of a call's bytes leave before its last rank enters, or after its first has left.
    for (auto use = uses.begin(); m_isCall && use != uses.end(); ++use)
    {
        use->load = std::min(use->load, m_coordinator->m_fabric.GetCapacity(use->link));
    }
    m_fluid = GetNetwork().Start(uses, m_plan.precedence, now);
    m_countedServed = m_countedContended = 0;
    m_coordinator->Enrol(*m_fluid, this);
    m_coordinator->Touch(*m_fluid);
}

void
Activity::TouchRivals() const
{
    if (m_coordinator->m_fidelity == Fidelity::HYBRID)
    {
        ForEachRival([this](const Activity& rival) { m_coordinator->Touch(*rival.m_fluid); });
    }
}

void
Activity::StopFluid()
{
    m_lastBound = GetLastBound();
    TouchRivals();
    GetNetwork().Stop(*m_fluid);
    m_coordinator->Enrol(*std::exchange(m_fluid, std::nullopt), nullptr);
}

void
Activity::Begin()
{
    const Tick now = GetNowTicks();
    m_plan = MakePlan();
    m_position = m_accounted = m_reached = 0;
    StartFluid(now);
    m_stint = {now};
}

void
Activity::End()
{
    NextStint(GetNowTicks());
    StopFluid();
}

void
Activity::Replan()
{
    Plan plan = MakePlan();
    const Footprint& old = *m_plan.footprint;
    const Footprint& fresh = *plan.footprint;
    if (plan.pace == m_plan.pace &&
        std::tie(old.isBroken, old.isLossy) == std::tie(fresh.isBroken, fresh.isLossy) &&
        std::equal(old.marks.begin(),
                   old.marks.end(),
                   fresh.marks.begin(),
                   fresh.marks.end(),
                   [](const Footprint::Mark& a, const Footprint::Mark& b) {
                       return a.link == b.link && a.bytes == b.bytes;
                   }))
    {
        return;
    }
    const Tick now = GetNowTicks();
    const std::optional<Part> part = m_stint.part;
    NextStint(now);
    StopFluid();
    m_plan = std::move(plan);
    StartFluid(now);
    m_stint = {now};
    if (part)
    {
        AdoptPart(*part);
        m_stint.isSpoilt = true;
    }
}

// No fluid is held back there, but packets queue by chance, and a rate control may answer that.
bool
Activity::SpraysOnFullLink() const
{
    constexpr double NEARLY_FULL = 0.85;
    const Footprint& footprint = *m_plan.footprint;
    return footprint.isSprayed &&
           std::any_of(footprint.marks.begin(),
                       footprint.marks.end(),
                       [this](const Footprint::Mark& mark) {
                           return mark.isSprayed && !m_coordinator->m_fabric.IsNvLink(mark.link) &&
                                  GetNetwork().GetUtilisation(mark.link) > NEARLY_FULL;
                       });
}

void
Activity::CountContention(double units, Tick now)
{
    const double served = GetNetwork().GetServed(*m_fluid, now);
    const double contended = GetNetwork().GetContended(*m_fluid, now);
    const double share = served > m_countedServed
                             ? (contended - m_countedContended) / (served - m_countedServed)
                             : 0;
    m_coordinator->m_movedBytes += units * m_plan.payload;
    const double bytes =
        units * m_plan.payload * (SpraysOnFullLink() ? 1 : std::max(share, m_plan.ownContention));
    m_coordinator->m_contendedBytes += bytes;
    m_coordinator->m_unlearntBytes +=
        !IsOnPackets() && (m_stint.situation == nullptr || m_stint.isUnlearnt) ? bytes : 0;
    if (contended > std::exchange(m_countedContended, contended) ||
        m_plan.ownContention > LEAST_CONTENTION)
    {
        m_lineage.lastContention = now;
    }
    m_countedServed = served;
}

void
Activity::Account(Tick now)
{
    const double units = GetPosition() - m_accounted;
    if (units <= 0)
    {
        return;
    }
    m_accounted += units;
    CountContention(units, now);
    CountFlow(units);
}

void
Activity::CountFlow(double units)
{
    m_coordinator->m_fabric.AddTraffic(*m_plan.footprint, units);
    OnFlow(units);
}

void
Activity::NextStint(Tick now)
{
    Account(now);
    m_position = m_accounted;
    SetPilot(false, now);
    SetLearns(false);
    m_coordinator->m_onPackets -= IsOnPackets() ? 1 : 0;
    m_stint = {now, GetNetwork().GetServed(*m_fluid, now)};
}

void
Activity::SetLearns(bool learns)
{
    m_coordinator->m_learners +=
        static_cast<int>(learns) - static_cast<int>(std::exchange(m_stint.learns, learns));
}

void
Activity::SetPilot(bool isPilot, Tick now)
{
    if (m_stint.situation == nullptr || std::exchange(m_stint.isPilot, isPilot) == isPilot)
    {
        return;
    }
    if (isPilot)
    {
        m_stint.situation->AddPilot(m_stint.part->units * m_plan.pace,
                                    m_stint.part->units * m_plan.payload);
        return;
    }
    for (const uint32_t follower : m_stint.situation->RemovePilot(m_lineage.number, now))
    {
        m_coordinator->Touch(follower);
    }
}

// A call's rivals come and go too fast for fine levels. A connection is skipped only while its
// share stays the same within 5%.
uint32_t
Activity::MeasureLevel() const
{
    bool isShared = GetSpeed() < FluidNetwork::FULL_SPEED;
    if (!isShared)
    {
        ForEachRival([&](const Activity& /* rival */) { isShared = true; });
    }
    constexpr double SLOWEST = 1e-6;
    return isShared ? 1 + Classify(1 / std::max(GetSpeed(), SLOWEST), m_isCall ? 1 : 16) : 0;
}

// A short stint is known by the worst that it has met. A long one ends when things change.
void
Activity::Assess(Tick now)
{
    m_lastBound = GetLastBound();
    const bool learnsAtAll =
        m_coordinator->m_fidelity == Fidelity::HYBRID && !m_plan.footprint->isBroken;
    const uint32_t level = learnsAtAll ? MeasureLevel() : 0;
    if (!IsNew() && !IsOnPackets() && level != m_stint.worst.level &&
        GetServed(now) >= static_cast<double>(m_coordinator->GetPartTime()) &&
        GetPosition() < GetMark())
    {
        NextStint(now);
    }
    if (IsNew())
    {
        m_stint.isChecked = !IsOnPackets() && m_coordinator->DrawCheck();
        m_stint.worst.isRecent = WasContendedRecently();
    }
    if (learnsAtAll && (IsNew() || level > m_stint.worst.level))
    {
        SetPilot(false, now);
        if (m_stint.situation != nullptr && m_stint.situation->SettlesSlowly() && m_isCall)
        {
            PassThrough(*m_stint.situation);
        }
        m_stint.worst.level = level;
        m_stint.situation = &FindSituation(m_stint.worst);
    }
    m_stint.isAssessed = true;
}

void
Activity::Lead(Tick now)
{
    Situation* situation = m_stint.situation;
    const bool leads =
        situation != nullptr && (m_stint.learns || situation->CanAfford(0)) &&
        situation->TryToLead(m_lineage.number, situation->SettlesSlowly() || !m_isCall, now) &&
        (m_stint.learns || !m_isCall || !situation->SettlesSlowly() ||
         (!m_stint.isTooShort && PayForRivals()));
    m_stint.isChecked = m_stint.isChecked && (IsOnPackets() || !leads);
    const bool learns = leads || m_stint.isChecked;
    if ((learns || m_plan.footprint->isBroken) && GoByPackets(now))
    {
        SetLearns(learns);
    }
    else
    {
        SetLearns(false);
    }
    SetPilot(IsOnPackets() && m_stint.part->isMeasured && !m_stint.isSpoilt, now);
}

bool
Activity::GoByPackets(Tick now)
{
    if (IsOnPackets() || m_stint.isTooShort)
    {
        return IsOnPackets();
    }
    Account(now);
    const std::optional<Part> part =
        StartPart(m_stint.situation != nullptr ? m_stint.situation->SettlesSlowly()
                                               : GetSpeed() < FluidNetwork::FULL_SPEED);
    m_stint.isTooShort = !part;
    if (part)
    {
        m_position = m_accounted;
        m_stint.start = now;
        m_stint.served = GetNetwork().GetServed(*m_fluid, now);
        AdoptPart(*part);
        SetPilot(part->isMeasured, now);
    }
    return IsOnPackets();
}

double
Activity::EstimatePartBytes() const
{
    const double units = IsOnPackets()
                             ? m_stint.part->units
                             : std::min(GetMark() - GetPosition(),
                                        static_cast<double>(m_coordinator->GetLimits().settleTime) /
                                            2 / m_plan.pace);
    return std::min(units * m_plan.payload, m_coordinator->GetMostPartBytes());
}

void
Activity::MarkPaid()
{
    m_stint.isPaid = true;
}

void
Activity::ChargeTo(Situation* situation)
{
    if (situation != nullptr && !std::exchange(m_stint.isPaid, true))
    {
        situation->Charge(EstimatePartBytes());
    }
}

/// A sample needs all its own rivals as packets. @return Whether it can afford that.
bool
Activity::PayForRivals()
{
    std::vector<Activity*> unpaid{this};
    double bytes = m_stint.isPaid ? 0 : EstimatePartBytes();
    SearchRivals(
        [&](Activity& rival) {
            if (!rival.m_stint.isPaid)
            {
                bytes += unpaid.emplace_back(&rival)->EstimatePartBytes();
            }
            return false;
        },
        false);
    if (!m_stint.situation->CanAfford(bytes))
    {
        return false;
    }
    for (Activity* activity : unpaid)
    {
        activity->ChargeTo(m_stint.situation);
    }
    return true;
}

void
Activity::Join(const Activity& learner, Tick now)
{
    Situation* situation = learner.m_stint.situation;
    if ((m_stint.isPaid || learner.m_stint.isChecked ||
         situation->CanAfford(EstimatePartBytes())) &&
        GoByPackets(now))
    {
        ChargeTo(situation);
    }
}

void
Activity::AdoptPart(const Part& part)
{
    m_stint.part = part;
    ++m_coordinator->m_onPackets;
    GetNetwork().SetGoal(*m_fluid, INFINITY);
}

void
Activity::PassThrough(Situation& situation)
{
    if (std::count(m_stint.passed.begin(), m_stint.passed.end(), &situation) == 0)
    {
        m_stint.passed.push_back(&situation);
    }
}

bool
Activity::SearchRivals(const std::function<bool(Activity&)>& stops, bool goesPastOwn) const
{
    constexpr double EPISODES = 32;
    double room = goesPastOwn ? m_coordinator->GetLimits().bytes / EPISODES : 0;
    const uint64_t search = m_search = m_coordinator->TakeNumber();
    bool found = false;
    std::vector<const Activity*> open{this};
    for (std::size_t i = 0; i < open.size() && !found && (i == 0 || room > 0); ++i)
    {
        open[i]->ForEachRival([&](Activity& rival) {
            if (!found && (i == 0 || room > 0) && std::exchange(rival.m_search, search) != search)
            {
                room -= rival.EstimatePartBytes();
                found = stops(rival);
                open.push_back(&rival);
            }
        });
    }
    return found;
}

/// @return This one or a rival, if any still learns.
const Activity*
Activity::FindLearner() const
{
    const Activity* learner = nullptr;
    const auto learns = [&learner](const Activity& activity) {
        const Stint& stint = activity.m_stint;
        learner =
            stint.learns && (stint.isChecked || !stint.situation->IsKnown()) ? &activity : nullptr;
        return learner != nullptr;
    };
    return learns(*this) || (m_coordinator->m_learners > 0 && SearchRivals(learns)) ? learner
                                                                                    : nullptr;
}

bool
Activity::WantsPackets() const
{
    return m_plan.footprint->isBroken || FindLearner() != nullptr;
}

// Packets that learn need their rivals as packets, and those theirs.
void
Activity::Decide(Tick now)
{
    bool hasFluidRival = false;
    if (IsOnPackets() && m_coordinator->m_learners > 0)
    {
        ForEachRival([&](const Activity& rival) {
            hasFluidRival = hasFluidRival || (!rival.IsOnPackets() && !rival.m_stint.isTooShort);
        });
    }
    const Activity* learner =
        hasFluidRival || (!IsOnPackets() && !m_stint.isTooShort) ? FindLearner() : nullptr;
    if (learner != nullptr)
    {
        const Situation* situation = learner->m_stint.situation;
        learner->SearchRivals(
            [learner, now](Activity& rival) {
                rival.Join(*learner, now);
                return false;
            },
            situation == nullptr || situation->CanAffordNeighbours());
    }
    if (IsOnPackets())
    {
        return;
    }
    m_stint.stretch = FindStretch();
    if (m_isCall && m_stint.situation != nullptr && !m_stint.situation->IsKnown() &&
        m_stint.situation->Follow(*m_fluid, (GetMark() - m_position) * m_plan.pace))
    {
        GetNetwork().SetGoal(*m_fluid, INFINITY);
    }
    else
    {
        SetGoal();
    }
}

// Only contention lasts from one call to the next.
void
Activity::ExpectPackets()
{
    m_lineage.expectsPackets =
        IsOnPackets() &&
        (!m_isCall || (m_stint.situation != nullptr && m_stint.situation->SettlesSlowly())) &&
        WantsPackets();
}

void
Activity::WatchRivals(Tick /* now */)
{
    // A rank may enter the next call before this one ends.
    if (m_isCall && (m_stint.learns || !IsOnPackets()))
    {
        ExpectPackets();
    }
    if (IsOnPackets())
    {
        ForEachRival([this](const Activity& rival) {
            m_stint.isOvertaken =
                m_stint.isOvertaken || (!rival.IsOnPackets() && !rival.m_stint.isTooShort);
        });
    }
}

// With no sample of its own, a situation takes that of the next milder one.
double
Activity::FindStretch()
{
    if (m_stint.situation == nullptr)
    {
        return 1;
    }
    // Longer work averages its luck.
    if (!m_stint.draw && m_stint.situation->SettlesSlowly() &&
        2 * (GetMark() - m_position) * m_plan.pace <=
            static_cast<double>(m_coordinator->GetLimits().settleTime))
    {
        m_stint.draw = m_coordinator->Draw();
    }
    std::optional<double> stretch = m_stint.situation->GetStretch(m_stint.draw);
    m_stint.isUnlearnt = !stretch;
    for (Crowding milder = m_stint.worst; !stretch && (milder.level > 0 || milder.isRecent);)
    {
        milder = m_isCall && milder.level > 1 ? Crowding{milder.level - 1, milder.isRecent}
                                              : Crowding{0, false};
        stretch = FindSituation(milder).GetStretch(m_stint.draw);
    }
    // No connection beats its links.
    return std::max(stretch.value_or(1), m_isCall ? 0 : GetSpeed());
}

// What was learnt of a rate control that was just disturbed does not hold for long.
void
Activity::SetGoal()
{
    const double toMark = std::max(0.0, GetMark() - m_position) * m_plan.pace * m_stint.stretch;
    const bool isPassing =
        m_stint.situation != nullptr && (m_stint.worst.level > 0) != m_stint.worst.isRecent;
    const double most =
        isPassing ? static_cast<double>(m_coordinator->GetLimits().settleTime) : INFINITY;
    m_stint.endsAtMark = toMark <= most;
    GetNetwork().SetGoal(*m_fluid, m_stint.served + std::min(toMark, most));
}

void
Activity::OnGoal(Tick now)
{
    if (!m_stint.endsAtMark)
    {
        NextStint(now);
        m_coordinator->Touch(*m_fluid);
        return;
    }
    const double excess =
        GetServed(now) - std::max(0.0, GetMark() - m_position) * m_plan.pace * m_stint.stretch;
    m_reached = GetMark();
    Account(now);
    OnMark(excess > 1 && GetSpeed() > 0 ? excess / GetSpeed() : 0);
    if (IsActive())
    {
        m_stint.isTooShort = false;
        SetGoal();
    }
}

void
Activity::EndPart()
{
    const Tick now = GetNowTicks();
    const Part part = *m_stint.part;
    const double work = part.units * m_plan.pace;
    const double bytes = part.units * m_plan.payload;
    const double latency = part.latency * GetSpeed();
    const double served = GetServed(now);
    const double expected = work * FindStretch() + latency;
    const bool isSample = part.isMeasured && !m_stint.isSpoilt && !m_stint.isOvertaken &&
                          !m_plan.footprint->isBroken && served > latency;
    if (isSample && m_stint.isChecked)
    {
        m_coordinator->AddCheck(expected, served);
    }
    else if (isSample && m_stint.situation != nullptr)
    {
        m_stint.situation->AddSample(m_stint.start,
                                     now,
                                     bytes,
                                     (served - latency) / work,
                                     (work + latency) / work);
    }
    else if (m_stint.situation != nullptr && m_stint.situation->SettlesSlowly() && m_isCall)
    {
        PassThrough(*m_stint.situation);
    }
    for (Situation* passed : m_stint.passed)
    {
        if (!isSample || passed != m_stint.situation)
        {
            passed->Pass(m_stint.start, now, bytes);
        }
    }
    m_stint.isChecked = false;
    SetLearns(m_stint.learns && m_stint.situation != nullptr);
    ExpectPackets();

    const double debt =
        m_stint.isOvertaken && !m_stint.isSpoilt ? std::max(0.0, expected - served) : 0;
    CountContention(part.units, now);
    if (part.missed > 0)
    {
        CountFlow(part.missed);
    }
    m_reached = m_accounted = m_position += part.units;
    NextStint(now);
    m_stint.served += debt;
    m_coordinator->Touch(*m_fluid);
}

} // namespace ns3::rdma
