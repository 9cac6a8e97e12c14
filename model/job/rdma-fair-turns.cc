// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-fair-turns.h"

#include <algorithm>
#include <bitset>
#include <cmath>
#include <utility>

namespace ns3::rdma
{

FairTurns::FairTurns(double levelShare, double aging)
    : m_levelShare(levelShare),
      m_aging(aging)
{
}

void
FairTurns::SetWeight(Job& job, uint32_t weight)
{
    m_weights += weight - std::exchange(job.weight, weight);
}

inline FairTurns::Job&
FairTurns::Find(const JobTag& tag)
{
    // Each choice asks about every job, and few have news.
    if (const auto known = m_jobs.find(tag.job);
        known != m_jobs.end() && known->second.phase == tag.phase && known->second.weight > 0)
    {
        known->second.wasSeen = true;
        return known->second;
    }
    return Admit(tag);
}

FairTurns::Job&
FairTurns::Admit(const JobTag& tag)
{
    const auto [entry, isUnknown] = m_jobs.try_emplace(tag.job);
    Job& job = entry->second;
    const auto volume = static_cast<double>(tag.GetVolume());
    // A sender that lags behind the job's others begins no phase while they compete.
    const auto ahead = static_cast<int16_t>(tag.phase - job.phase);
    if (isUnknown || ahead > 0 || (ahead < 0 && job.weight == 0))
    {
        job.phase = tag.phase;
        job.senders = 0;
        job.served = std::max(job.served, m_clock);
        job.slack = m_levelShare * volume;
        // Where ends are about level, the lower number goes first, and so all ports agree.
        const double end = job.served + volume;
        double level = INFINITY;
        for (const auto& [number, other] : m_jobs)
        {
            level =
                other.weight > 0 && number != tag.job && std::abs(other.end - end) < job.slack / 2
                    ? std::min(level, other.end)
                    : level;
        }
        job.end = std::isinf(level) ? end : level;
    }
    job.wasSeen = true;
    SetWeight(job, std::max(job.weight, 1U));
    return job;
}

double
FairTurns::GetEnd(const JobTag& tag)
{
    return Find(tag).end;
}

void
FairTurns::Count(const JobTag& tag, uint32_t sender, uint32_t bytes)
{
    Job& job = Find(tag);
    constexpr uint64_t GOLDEN_RATIO = 0x9E3779B97F4A7C15;
    job.senders |= uint64_t{1} << (sender * GOLDEN_RATIO >> 58);
    SetWeight(job, std::bitset<64>(job.senders).count());
    const double left = std::max(0.0, static_cast<double>(tag.GetVolume()) - bytes);
    // A job that is slow elsewhere saves up no more than it takes to go first.
    job.served =
        std::max(job.served + static_cast<double>(bytes) / job.weight, m_clock - left - job.slack);
    // A lone job neither owes nor saves.
    m_clock += (m_weights > job.weight ? m_aging : 1) * bytes / m_weights;
    // The volume was a guess, or some of it takes other ports.
    if (std::abs(job.served + left - job.end) > job.slack + 4.0 * bytes)
    {
        job.end = job.served + left;
    }
    if (left == 0)
    {
        SetWeight(job, 0);
    }
    // Even a job that waits is seen now and then, by its least share.
    if (++m_framesSinceSweep >= std::max<std::size_t>(256, 32 * m_jobs.size()))
    {
        Sweep();
    }
}

void
FairTurns::Sweep()
{
    m_framesSinceSweep = 0;
    for (auto& [number, job] : m_jobs)
    {
        SetWeight(job, std::exchange(job.wasSeen, false) ? job.weight : 0);
    }
    boost::unordered::erase_if(m_jobs, [this](const auto& entry) {
        return entry.second.weight == 0 && entry.second.end < m_clock;
    });
}

} // namespace ns3::rdma
