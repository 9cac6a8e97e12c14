// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-job-tally.h"

#include "ns3/rdma-setup-error.h"

#include <algorithm>
#include <cmath>

namespace ns3::rdma
{

void
JobTally::Milestone::Reach(Tick time)
{
    ++ranks;
    first = std::min(first, time);
    last = std::max(last, time);
}

std::optional<Time>
JobTally::Milestone::GetLast(uint32_t all) const
{
    return ranks == all ? std::optional(TimeStep(last)) : std::nullopt;
}

JobTally::JobTally(std::shared_ptr<const JobPlan> plan)
    : m_plan(std::move(plan)),
      m_ranks(m_plan->GetRankCount())
{
}

void
JobTally::AddTask(const TaskRecord& record)
{
    if (record.end == NEVER)
    {
        StartTask(record);
    }
    else
    {
        EndTask(record);
    }
}

void
JobTally::StartTask(const TaskRecord& record)
{
    m_start.Reach(record.start);
    RankState& rank = m_ranks[record.rank];

    if (record.call == NO_CALL)
    {
        rank.computingSince = rank.computing++ == 0 ? record.start : rank.computingSince;
        return;
    }
    const Group& group = m_plan->GetGroup(record.call);
    CallRecord& call = m_calls[{record.iteration, record.call}];
    call.entry.Reach(record.start);
    call.entries.resize(group.GetSize(), NEVER);
    call.entries[group.FindRank(record.rank)] = record.start;
    if (call.entry.ranks == group.GetSize())
    {
        std::vector<std::vector<Tick>> byNode(group.GetIslandCount());
        for (uint32_t place = 0; place < group.GetSize(); ++place)
        {
            byNode[group.GetIsland(place)].push_back(call.entries[place]);
        }
        call.imbalance = MeasureImbalance(byNode);
        call.entries = std::vector<Tick>();
    }
}

void
JobTally::EndTask(const TaskRecord& record)
{
    if (record.call != NO_CALL)
    {
        CallRecord& call = m_calls[{record.iteration, record.call}];
        call.exit.Reach(record.end);
        call.rankTicks += record.end - record.start;
    }
    else if (RankState& rank = m_ranks[record.rank]; --rank.computing == 0)
    {
        rank.computed += record.end - rank.computingSince;
    }
}

void
JobTally::AddIterationEnd(uint32_t iteration, Tick end)
{
    m_iterationEnds.resize(std::max<std::size_t>(m_iterationEnds.size(), iteration + 1));
    m_iterationEnds[iteration].Reach(end);
}

void
JobTally::AddRankEnd(const RankRecord& record)
{
    m_doneRanks += record.status == WorkStatus::DONE ? 1 : 0;
    if (record.status > m_worst.status ||
        (record.status == m_worst.status && record.rank < m_worst.rank))
    {
        m_worst = record;
    }
}

std::vector<CollectiveResult>
JobTally::GetCollectives() const
{
    std::vector<CollectiveResult> results;
    for (const auto& [key, call] : m_calls)
    {
        const JobPlan::PlannedCall& planned = m_plan->GetCall(key.second);
        const Group& group = m_plan->GetGroup(key.second);
        const uint32_t ranks = group.GetSize();
        results.push_back({key.first,
                           planned.step,
                           group.GetJobRank(0),
                           planned.task->call.kind,
                           planned.algorithm->GetAlgorithm(),
                           ranks,
                           planned.task->call.bytes,
                           TimeStep(call.entry.first),
                           call.entry.GetLast(ranks),
                           call.exit.GetLast(ranks),
                           call.exit.ranks == ranks
                               ? std::optional(TimeStep(std::llround(call.rankTicks / ranks)))
                               : std::nullopt,
                           call.imbalance});
    }
    std::stable_sort(results.begin(),
                     results.end(),
                     [](const CollectiveResult& a, const CollectiveResult& b) {
                         return std::tie(a.iteration, a.step) < std::tie(b.iteration, b.step);
                     });
    return results;
}

/// Of the calls that lack a rank, the one that has waited longest is the likeliest cause.
std::string
JobTally::DescribeAbsence() const
{
    const auto getWait = [](const auto& call) {
        return call.second.entries.empty() ? NEVER : call.second.entry.first;
    };
    const auto oldest =
        std::min_element(m_calls.begin(), m_calls.end(), [&](const auto& a, const auto& b) {
            return getWait(a) < getWait(b);
        });
    if (oldest == m_calls.end() || oldest->second.entries.empty())
    {
        return "";
    }
    const auto [iteration, number] = oldest->first;
    const std::vector<Tick>& entries = oldest->second.entries;
    const std::size_t others = entries.size() - oldest->second.entry.ranks - 1;
    return Concat("; rank ",
                  m_plan->GetGroup(number).GetJobRank(
                      std::find(entries.begin(), entries.end(), NEVER) - entries.begin()),
                  others > 0 ? Concat(" and ", others, " more") : "",
                  " never joined the ",
                  m_plan->GetCall(number).task->call.Describe(),
                  " of iteration ",
                  iteration);
}

JobResult
JobTally::GetResult() const
{
    const JobSettings& settings = m_plan->GetSettings();
    const uint32_t ranks = m_plan->GetRankCount();
    const bool started = m_start.first != NEVER;
    const WorkStatus status =
        std::max(m_worst.status, m_doneRanks < ranks ? WorkStatus::STOPPED : WorkStatus::DONE);
    JobResult job{settings.name,
                  ranks,
                  settings.iterations,
                  status,
                  m_worst.problem + DescribeAbsence(),
                  TimeStep(started ? m_start.first : m_worst.start)};

    long double computed = 0;
    for (const RankState& rank : m_ranks)
    {
        computed += rank.computed;
    }
    job.computeTime = TimeStep(std::llround(computed / ranks));

    std::optional<Time> start = started ? std::optional(job.start) : std::nullopt;
    for (uint32_t i = 0; start && i < settings.iterations; ++i)
    {
        const std::optional<Time> end =
            i < m_iterationEnds.size() ? m_iterationEnds[i].GetLast(ranks) : std::nullopt;
        job.iterations.push_back({*start, end ? std::optional(*end - *start) : std::nullopt});
        start = end;
    }
    job.collectives = GetCollectives();
    return job;
}

} // namespace ns3::rdma
