// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-job-result.h"

#include <algorithm>
#include <numeric>

namespace ns3::rdma
{

namespace
{

std::optional<double>
GetRate(double bytes, const std::optional<Time>& time)
{
    return time && !time->IsZero()
               ? std::optional(bytes * static_cast<double>(GetTicksPerSecond()) / time->GetDouble())
               : std::nullopt;
}

} // namespace

std::optional<double>
CollectiveResult::GetAlgorithmBandwidth() const
{
    return GetRate(static_cast<double>(bytes), transferTime);
}

std::optional<double>
CollectiveResult::GetBusBandwidth() const
{
    return GetRate(busBytes, transferTime);
}

uint32_t
JobResult::GetFinishedIterations() const
{
    return iterations.size() - (iterations.empty() || iterations.back().time ? 0 : 1);
}

std::optional<Time>
JobResult::GetTime() const
{
    return status == WorkStatus::DONE
               ? std::optional(iterations.back().start + *iterations.back().time - start)
               : std::nullopt;
}

std::optional<Time>
JobResult::GetMeanIterationTime() const
{
    const uint32_t finished = GetFinishedIterations();
    if (finished == 0)
    {
        return std::nullopt;
    }
    const IterationResult& last = iterations[finished - 1];
    return TimeStep((last.start + *last.time - start).GetTimeStep() / finished);
}

std::optional<Time>
JobResult::GetIterationPercentile(uint32_t percent) const
{
    std::vector<Time> times;
    times.reserve(iterations.size());
    for (uint32_t i = 0; i < GetFinishedIterations(); ++i)
    {
        times.push_back(*iterations[i].time);
    }
    std::sort(times.begin(), times.end());
    return times.empty() ? std::nullopt
                         : std::optional(times.at(
                               std::max<std::size_t>((times.size() * percent + 99) / 100, 1) - 1));
}

std::optional<double>
JobResult::GetSlowdown() const
{
    if (status != WorkStatus::DONE || !meanIterationAlone || meanIterationAlone->IsZero())
    {
        return std::nullopt;
    }
    return GetMeanIterationTime()->GetDouble() / meanIterationAlone->GetDouble();
}

std::optional<double>
JobResult::GetBusyShare() const
{
    const std::optional<Time> time = GetTime();
    return time && !time->IsZero() ? std::optional(computeTime.GetDouble() / time->GetDouble())
                                   : std::nullopt;
}

std::optional<double>
JobResult::GetTokensPerSecond() const
{
    return model && status == WorkStatus::DONE ? GetRate(model->tokens, GetMeanIterationTime())
                                               : std::nullopt;
}

std::optional<double>
JobResult::GetMfu() const
{
    return model && status == WorkStatus::DONE ? GetRate(model->peakSeconds, GetMeanIterationTime())
                                               : std::nullopt;
}

std::optional<std::array<double, CAUSE_COUNT>>
JobResult::GetCauseShares() const
{
    std::array<double, CAUSE_COUNT> shares{};
    for (const IterationResult& iteration : iterations)
    {
        std::transform(shares.begin(),
                       shares.end(),
                       iteration.breakdown.begin(),
                       shares.begin(),
                       std::plus());
    }
    const double whole = std::accumulate(shares.begin(), shares.end(), 0.0);
    for (double& share : shares)
    {
        share /= std::max(whole, 1.0);
    }
    return whole > 0 ? std::optional(shares) : std::nullopt;
}

std::vector<std::pair<const JobResult*, const Culprit*>>
RankCulprits(const std::vector<JobResult>& jobs)
{
    std::vector<std::pair<const JobResult*, const Culprit*>> all;
    for (const JobResult& job : jobs)
    {
        for (const Culprit& culprit : job.blame)
        {
            all.emplace_back(&job, &culprit);
        }
    }
    std::stable_sort(all.begin(), all.end(), [](const auto& a, const auto& b) {
        return a.second->cost > b.second->cost;
    });
    return all;
}

std::string
JobResult::GetActorName(uint32_t number) const
{
    const auto party = std::find_if(parties.begin(), parties.end(), [&](const PartyResult& row) {
        return row.record.party == number;
    });
    return party != parties.end() ? "party " + party->name : "rank " + std::to_string(number);
}

} // namespace ns3::rdma
