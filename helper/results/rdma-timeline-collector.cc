// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-timeline-collector.h"

#include "ns3/rdma-coordinator.h"
#include "ns3/rdma-processes.h"
#include "ns3/rdma-threads.h"
#include "ns3/uinteger.h"

#include <algorithm>

namespace ns3::rdma
{

NS_OBJECT_ENSURE_REGISTERED(TimelineCollector);

TypeId
TimelineCollector::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::rdma::TimelineCollector")
            .SetParent<Object>()
            .SetGroupName("GpuRdma")
            .AddConstructor<TimelineCollector>()
            .AddAttribute(
                "Ranks",
                "How many ranks of each job to record, spread evenly from the first to the last.",
                UintegerValue(8),
                MakeUintegerAccessor(&TimelineCollector::m_ranks),
                MakeUintegerChecker<uint32_t>())
            .AddAttribute("MaxTasks",
                          "How many of each rank's first tasks to record.",
                          UintegerValue(10'000),
                          MakeUintegerAccessor(&TimelineCollector::m_maxTasks),
                          MakeUintegerChecker<uint32_t>());
    return tid;
}

void
TimelineCollector::Watch(const ApplicationContainer& ranks)
{
    const uint64_t count = std::min(m_ranks, ranks.GetN());
    const Threads::SafeSinks safe;
    for (uint64_t i = 0; i < count; ++i)
    {
        const auto rank =
            DynamicCast<JobRank>(ranks.Get(count > 1 ? i * (ranks.GetN() - 1) / (count - 1) : 0));
        m_plan = rank->GetPlan();
        rank->TraceConnectWithoutContext("TaskStart",
                                         MakeCallback(&TimelineCollector::OnStart, this));
        rank->TraceConnectWithoutContext("TaskEnd", MakeCallback(&TimelineCollector::OnEnd, this));
    }
    if (const Ptr<Coordinator> coordinator =
            count > 0 ? Coordinator::Of(ranks.Get(0)->GetNode()) : nullptr)
    {
        coordinator->TraceConnectWithoutContext("Replay",
                                                MakeCallback(&TimelineCollector::OnReplay, this));
    }
}

void
TimelineCollector::OnReplay(const ReplayRecord& record)
{
    if (record.job != m_plan->GetSettings().messaging.job)
    {
        return;
    }
    const JobPlan::PlannedCall planned = m_plan->GetCall(m_plan->GetCallOf(record.tag));
    const Call& call = planned.task->call;
    const Group& group = m_plan->GetGroup(planned);
    if (call.kind == CollectiveKind::SEND_RECEIVE && group.GetJobRank(call.root) == record.lastRank)
    {
        const auto tasks = m_tasks.find(group.GetJobRank(1 - call.root));
        if (tasks != m_tasks.end() && tasks->second.size() < m_maxTasks)
        {
            m_lateSenders[record.tag] = record.start;
        }
    }
}

void
TimelineCollector::OnStart(const TaskRecord& record)
{
    Threads::InOrder([this, record] {
        if (std::vector<TaskRecord>& tasks = m_tasks[record.rank]; tasks.size() < m_maxTasks)
        {
            m_running[{record.rank, record.task}] = tasks.size();
            tasks.push_back(record);
        }
    });
}

void
TimelineCollector::OnEnd(const TaskRecord& record)
{
    Threads::InOrder([this, record] {
        if (const auto running = m_running.extract({record.rank, record.task}))
        {
            m_tasks[record.rank][running.mapped()] = record;
        }
    });
}

/// @return The task's start if it has no bubble.
Tick
TimelineCollector::FindBubbleEnd(const TaskRecord& task,
                                 const std::vector<CollectiveResult>& calls) const
{
    if (task.call == NO_CALL)
    {
        return task.start;
    }
    const uint32_t step = m_plan->GetCall(task.call).step;
    const auto call =
        std::partition_point(calls.begin(), calls.end(), [&](const CollectiveResult& other) {
            return std::tie(other.iteration, other.step, other.call) <
                   std::tie(task.iteration, step, task.call);
        });
    if (call != calls.end() && call->call == task.call && call->iteration == task.iteration &&
        call->calls == 1)
    {
        return call->bubble > Time(0) ? call->lastEntry->GetTimeStep() : task.start;
    }
    const auto sender = m_lateSenders.find(m_plan->GetTag(task.iteration, task.call));
    return sender != m_lateSenders.end() ? sender->second : task.start;
}

std::vector<Span>
TimelineCollector::GetSpans(const Time& end, const std::vector<CollectiveResult>& calls) const
{
    std::vector<TaskRecord> own;
    for (const auto& [rank, tasks] : m_tasks)
    {
        own.insert(own.end(), tasks.begin(), tasks.end());
    }
    const std::vector<TaskRecord> all = Processes::Gather(std::move(own));
    std::map<uint32_t, uint32_t> counts;
    std::vector<Span> spans;
    spans.reserve(all.size());
    for (const TaskRecord& task : all)
    {
        ++counts[task.rank];
        const bool computes =
            task.call == NO_CALL && m_plan->FindMessage(task.rank, task.task) == nullptr;
        const Tick start = FindBubbleEnd(task, calls);
        if (start > task.start)
        {
            spans.push_back({task.rank,
                             task.iteration,
                             Span::Activity::WAIT,
                             "pipeline bubble",
                             task.start,
                             start});
        }
        if (const Tick until = std::min(task.end, end.GetTimeStep()); until > start)
        {
            spans.push_back({task.rank,
                             task.iteration,
                             computes ? Span::Activity::COMPUTE : Span::Activity::COMMUNICATE,
                             computes ? "compute"
                             : task.call == NO_CALL
                                 ? "message"
                                 : m_plan->GetCall(task.call).task->call.Describe(),
                             start,
                             until,
                             task.call == NO_CALL ? std::nullopt : std::optional(task.call)});
            if (task.call != NO_CALL)
            {
                spans.back().kind = m_plan->GetCall(task.call).task->call.kind;
                spans.back().algorithm = m_plan->GetCall(task.call).algorithm->GetAlgorithm();
            }
        }
    }
    for (Span& span : spans)
    {
        span.isCut = counts[span.rank] == m_maxTasks;
    }
    std::stable_sort(spans.begin(), spans.end(), [](const Span& a, const Span& b) {
        return std::tie(a.rank, a.start) < std::tie(b.rank, b.start);
    });
    return spans;
}

} // namespace ns3::rdma
