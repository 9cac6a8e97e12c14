// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-situation.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace ns3::rdma
{

namespace
{

/// The share of the limits that others may use beside the leader, and that it may pause for.
constexpr int LEADER_PARTS = 8;

/// Rate controls that are unfair drift for so many times as long as they take to settle.
constexpr int MOST_SETTLE_TIMES = 16;

constexpr std::size_t MANY_SAMPLES = 256;

} // namespace

int64_t
Classify(double value, double classesPerOctave)
{
    return value > 0 ? std::llround(std::log2(value) * classesPerOctave) : INT64_MIN;
}

Situation::Situation(const LearningLimits& limits, Contention contention, Family* family)
    : m_limits(limits),
      m_contention(contention),
      m_family(family)
{
}

bool
Situation::IsKnown() const
{
    return m_agrees || m_covered >= m_limits.settleTime * (m_isNoisy ? MOST_SETTLE_TIMES : 1) ||
           std::max(m_endedBytes, m_chargedBytes) >= m_limits.bytes;
}

bool
Situation::SettlesSlowly() const
{
    return m_contention != Contention::NONE;
}

bool
Situation::TryToLead(uint64_t lineage, bool joins, Tick now)
{
    if (IsKnown())
    {
        return false;
    }
    if (now > m_leadsUntil && m_pilots == 0)
    {
        m_leader = lineage;
    }
    return m_leader == lineage || (joins && m_startedBytes < m_limits.bytes / LEADER_PARTS);
}

void
Situation::AddPilot(double ticks, double bytes)
{
    m_pilotTicks = m_pilots++ == 0 ? ticks : std::min(m_pilotTicks, ticks);
    m_startedBytes += bytes;
}

std::vector<uint32_t>
Situation::RemovePilot(uint64_t lineage, Tick now)
{
    --m_pilots;
    m_leadsUntil = lineage == m_leader ? now + m_limits.settleTime / LEADER_PARTS : m_leadsUntil;
    return std::exchange(m_followers, {});
}

bool
Situation::Follow(uint32_t fluid, double ticks)
{
    if (m_pilots == 0)
    {
        return false;
    }
    m_followers.push_back(fluid);
    return m_samples.empty() && m_pilotTicks <= ticks * (1 + m_limits.tolerance);
}

// The less is known, the more a sample is worth.
bool
Situation::CanAfford(double bytes) const
{
    if (m_family == nullptr)
    {
        return true;
    }
    const double limits = !m_samples.empty() ? 1 : !m_family->stretches.empty() ? 2 : 4;
    return m_family->spentBytes + bytes <= limits * m_limits.bytes;
}

bool
Situation::CanAffordNeighbours() const
{
    return m_family == nullptr || m_family->spentBytes < m_limits.bytes / 2;
}

bool
Situation::HasCostLittle() const
{
    return m_chargedBytes < m_limits.bytes / 32;
}

void
Situation::Charge(double bytes)
{
    (m_family != nullptr ? m_family->spentBytes : m_chargedBytes) += bytes;
}

void
Situation::Pass(Tick start, Tick end, double bytes)
{
    m_covered += std::max<Tick>(0, end - std::max(start, m_coveredUntil));
    m_coveredUntil = std::max(m_coveredUntil, end);
    m_endedBytes += bytes;
}

void
Situation::AddSample(Tick start, Tick end, double bytes, double stretch, double slack)
{
    // Later packets run for others' sake.
    if ((m_agrees && !SettlesSlowly()) ||
        (m_covered >= MOST_SETTLE_TIMES * m_limits.settleTime && !m_samples.empty()))
    {
        return;
    }
    Pass(start, end, bytes);
    // Twins that ran side by side are as cold as each other.
    const bool isEpisode = start >= m_lastSampleEnd;
    const bool agrees =
        !m_samples.empty() && std::abs(stretch - m_typical) <= m_limits.tolerance * slack * stretch;
    m_episodes += isEpisode ? 1 : 0;
    m_steadyEpisodes = !agrees ? 1 : m_steadyEpisodes + (isEpisode ? 1 : 0);
    constexpr uint32_t FEW = 4;
    m_agrees =
        m_agrees || (m_contention == Contention::NONE
                         ? m_steadyEpisodes >= 2
                         : (m_steadyEpisodes >= FEW && m_covered >= m_limits.settleTime / FEW) ||
                               (m_contention == Contention::FRESH &&
                                (m_episodes >= FEW * FEW || m_samples.size() >= MANY_SAMPLES)));
    m_lastSampleEnd = end;
    if (m_family != nullptr && m_family->stretches.size() < MANY_SAMPLES)
    {
        m_family->stretches.push_back(stretch);
    }
    m_samples.push_back({stretch, m_covered});
    m_samples.erase(
        m_samples.begin(),
        std::find_if(m_samples.begin(), m_samples.end() - 1, [this](const Sample& sample) {
            return m_contention == Contention::FRESH || sample.covered > m_covered / 2;
        }));
    Summarise();
}

void
Situation::Summarise()
{
    if (!SettlesSlowly())
    {
        // Alone, only what others have left in the queues can make it slower.
        m_typical = m_agrees ? m_samples.back().stretch
                             : std::min_element(m_samples.begin(),
                                                m_samples.end(),
                                                [](const Sample& a, const Sample& b) {
                                                    return a.stretch < b.stretch;
                                                })
                                   ->stretch;
        return;
    }
    double sum = 0;
    double squares = 0;
    for (const Sample& sample : m_samples)
    {
        sum += sample.stretch;
        squares += sample.stretch * sample.stretch;
    }
    const auto count = static_cast<double>(m_samples.size());
    m_typical = sum / count;
    // Samples of one episode tell little more than one, and only half of the episodes are kept.
    const double independent = std::clamp(m_episodes / 2.0, 1.0, count);
    const double error =
        std::sqrt(std::max(0.0, squares / count - m_typical * m_typical) / independent);
    m_isNoisy = m_contention == Contention::LASTING && error > m_limits.tolerance * m_typical;
}

std::optional<double>
Situation::GetStretch(std::optional<uint64_t> draw) const
{
    if (m_samples.empty())
    {
        if (m_family == nullptr || m_family->stretches.empty())
        {
            return std::nullopt;
        }
        const std::vector<double>& others = m_family->stretches;
        return draw ? others[*draw % others.size()]
                    : std::accumulate(others.begin(), others.end(), 0.0) /
                          static_cast<double>(others.size());
    }
    return draw && SettlesSlowly() ? m_samples[*draw % m_samples.size()].stretch : m_typical;
}

} // namespace ns3::rdma
