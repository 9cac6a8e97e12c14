// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-job-tally.h"

#include "ns3/rdma-hot-memory.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace ns3::rdma
{

JobTally::JobTally(std::shared_ptr<const JobPlan> plan, bool isFast)
    : m_plan(std::move(plan)),
      m_ranks(m_plan->GetRankCount()),
      m_calls(m_plan, isFast),
      m_causes(m_plan, isFast)
{
}

void
JobTally::AddTask(const TaskRecord& record)
{
    m_causes.AddTask(record);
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
JobTally::ListHotMemory(uint32_t rank, HotMemory& hot) const
{
    hot.Add(m_ranks[rank]);
    m_causes.ListHotMemory(rank, hot);
}

void
JobTally::StartTask(const TaskRecord& record)
{
    m_start.Reach(record.start);
    RankState& rank = m_ranks[record.rank];
    if (m_plan->FindMessage(record.rank, record.task) != nullptr)
    {
        // A receive is reported again when it has found its call.
        if (record.call != NO_CALL)
        {
            m_calls.Enter(record);
            rank.openCalls += IsReceive(record) ? 1 : 0;
        }
        else if (IsReceive(record))
        {
            ++rank.receiving;
        }
        return;
    }
    if (record.call == NO_CALL)
    {
        rank.computingSince = rank.computing++ == 0 ? record.start : rank.computingSince;
        return;
    }
    m_calls.Enter(record);
    if (IsReceive(record))
    {
        ++rank.receiving;
        ++rank.openCalls;
    }
}

void
JobTally::EndTask(const TaskRecord& record)
{
    RankState& rank = m_ranks[record.rank];
    if (const std::optional<EndedCall> call =
            record.call != NO_CALL ? m_calls.Leave(record) : std::nullopt)
    {
        OnCallEnd(*call);
    }
    if (record.call != NO_CALL || m_plan->FindMessage(record.rank, record.task) != nullptr)
    {
        if (IsReceive(record))
        {
            --rank.receiving;
            rank.lastReceiveEnd = record.end;
        }
    }
    else if (--rank.computing == 0)
    {
        rank.computed += record.end - rank.computingSince;
        rank.gpuWait = record.gpuWait;
        if (record.end > rank.computingSince &&
            (rank.receiving > 0 || rank.lastReceiveEnd > rank.computingSince))
        {
            rank.hiddenWaits.emplace_back(rank.computingSince, record.end);
        }
    }
    rank.FoldWaits();
}

void
JobTally::OnCallEnd(const EndedCall& call)
{
    const JobPlan::PlannedCall planned = m_plan->GetCall(call.key.second);
    if (planned.task->call.kind != CollectiveKind::SEND_RECEIVE)
    {
        return;
    }
    RankState& receiver =
        m_ranks[m_plan->GetGroup(planned).GetJobRank(1 - planned.task->call.root)];
    --receiver.openCalls;
    if (call.rootWasLast && call.lastEntry > call.firstEntry)
    {
        receiver.waits.emplace_back(call.firstEntry, call.lastEntry);
    }
}

bool
JobTally::IsReceive(const TaskRecord& record) const
{
    if (const MessageTask* message = m_plan->FindMessage(record.rank, record.task))
    {
        return !message->isSend;
    }
    const Call& call = m_plan->GetCall(record.call).task->call;
    return call.kind == CollectiveKind::SEND_RECEIVE &&
           m_plan->GetGroup(record.call).GetJobRank(call.root) != record.rank;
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

// A rank may have several receives open, and compute meanwhile.
Tick
JobTally::RankState::MeasureBubble() const
{
    const auto measureUnion = [](Intervals intervals) {
        std::sort(intervals.begin(), intervals.end());
        Tick length = 0;
        Tick covered = 0;
        for (const auto& [start, end] : intervals)
        {
            length += std::max(end, covered) - std::max(start, covered);
            covered = std::max(end, covered);
        }
        return length;
    };
    Intervals all = waits;
    all.insert(all.end(), hiddenWaits.begin(), hiddenWaits.end());
    return bubble + measureUnion(std::move(all)) - measureUnion(hiddenWaits);
}

void
JobTally::RankState::FoldWaits()
{
    if (computing + receiving + openCalls == 0 && waits.size() + hiddenWaits.size() > 0)
    {
        bubble = MeasureBubble();
        waits.clear();
        hiddenWaits.clear();
    }
}

// The run may go on, so the reports that are held back must stay so.
CauseTally
JobTally::FinishCauses() const
{
    CauseTally causes = m_causes;
    causes.Finish();
    return causes;
}

std::vector<CriticalPath::Item>
JobTally::ListCriticalPath() const
{
    return FinishCauses().ListCriticalPath();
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
                  m_worst.problem + m_calls.DescribeAbsence(),
                  TimeStep(started ? m_start.first : m_worst.start)};

    long double computed = 0;
    long double bubbles = 0;
    for (const RankState& rank : m_ranks)
    {
        computed += rank.computed - rank.gpuWait;
        bubbles += rank.MeasureBubble();
    }
    job.computeTime = TimeStep(std::llround(computed / ranks));

    std::optional<Time> start = started ? std::optional(job.start) : std::nullopt;
    const CauseTally causes = FinishCauses();
    job.iterations.reserve(m_iterationEnds.size() + 1);
    for (uint32_t i = 0; start && i < settings.iterations; ++i)
    {
        const std::optional<Time> end =
            i < m_iterationEnds.size() ? m_iterationEnds[i].GetLast(ranks) : std::nullopt;
        job.iterations.push_back(
            end ? IterationResult{*start,
                                  *end - *start,
                                  causes.GetBreakdown(i, (*end - *start).GetTimeStep())}
                : IterationResult{*start, std::nullopt});
        start = end;
    }
    job.collectives = m_calls.GetResults();
    job.bubbleTime = TimeStep(std::llround(bubbles / ranks));
    return job;
}

} // namespace ns3::rdma
