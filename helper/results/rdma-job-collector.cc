// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-job-collector.h"

#include "rdma-job-tally.h"
#include "rdma-pause-clock.h"

#include "ns3/rdma-blame.h"
#include "ns3/rdma-coordinator.h"
#include "ns3/rdma-gpu.h"
#include "ns3/rdma-processes.h"
#include "ns3/rdma-setup-error.h"
#include "ns3/rdma-threads.h"
#include "ns3/rdma-verbs-transport.h"

#include <algorithm>
#include <cmath>

namespace ns3::rdma
{

namespace
{

std::shared_ptr<const JobPlan>
GetCommonPlan(const ApplicationContainer& ranks)
{
    std::shared_ptr<const JobPlan> plan;
    for (uint32_t number = 0; number < ranks.GetN(); ++number)
    {
        const Ptr<JobRank> rank = DynamicCast<JobRank>(ranks.Get(number));
        if (!rank || rank->GetPlan()->GetRankCount() != ranks.GetN() || rank->GetRank() != number ||
            (plan && plan != rank->GetPlan()))
        {
            throw SetupError("a JobCollector needs all the ranks of one job, in order");
        }
        plan = rank->GetPlan();
    }
    if (!plan)
    {
        throw SetupError("a JobCollector needs at least one rank");
    }
    return plan;
}

std::optional<ModelResult>
SumModelShares(const JobPlan& plan, const ApplicationContainer& ranks)
{
    ModelResult model{0, 0, 0};
    double flops = 0;
    double peak = 0;
    for (uint32_t rank = 0; rank < ranks.GetN(); ++rank)
    {
        const std::optional<ModelShare>& share = plan.GetGraph(rank).GetModelShare();
        if (!share)
        {
            return std::nullopt;
        }
        model.tokens += share->tokens;
        model.memoryBytes = std::max(model.memoryBytes, share->memoryBytes);
        flops += share->flops;
        peak += Gpu::Of(ranks.Get(rank)->GetNode())->GetPeakFlops(share->precision);
    }
    model.peakSeconds = flops / peak;
    return model;
}

} // namespace

JobCollector::JobCollector(const ApplicationContainer& ranks)
    : m_ranks(ranks)
{
    const std::shared_ptr<const JobPlan> plan = GetCommonPlan(ranks);
    m_model = SumModelShares(*plan, ranks);
    m_tally =
        std::make_unique<JobTally>(plan,
                                   static_cast<bool>(Coordinator::Of(ranks.Get(0)->GetNode())));
    m_hasStarted.resize(ranks.GetN());
    const Threads::SafeSinks safe;
    const auto onTask =
        MakeCallback(&JobCollector::OnTask, this); // One for all stays in the cache.
    for (auto application = ranks.Begin(); application != ranks.End(); ++application)
    {
        const Ptr<JobRank> rank = DynamicCast<JobRank>(*application);
        const MessagingOptions& messaging = rank->GetPlan()->GetSettings().messaging;
        // IP traffic is in a class that nothing pauses.
        m_canBePaused = messaging.transport == VerbsTransport::GetTypeId();
        m_pauses.push_back(
            Processes::Runs(rank->GetNode())
                ? std::make_unique<PauseClock>(*rank->GetNode()->GetObject<Nic>(), messaging.job)
                : nullptr);
        rank->SetSinkMemory([this, number = rank->GetRank()](HotMemory& hot) {
            m_tally->ListHotMemory(number, hot);
        });
        rank->TraceConnectWithoutContext("TaskStart", onTask);
        rank->TraceConnectWithoutContext("TaskEnd", onTask);
        rank->TraceConnectWithoutContext("Match", onTask);
        rank->TraceConnectWithoutContext("IterationEnd",
                                         MakeCallback(&JobCollector::OnIterationEnd, this));
        rank->TraceConnectWithoutContext("End", MakeCallback(&JobCollector::OnRankEnd, this));
    }
}

JobCollector::~JobCollector() = default;

void
JobCollector::OnTask(const TaskRecord& record)
{
    if (m_hasStarted[record.rank] == 0)
    {
        m_hasStarted[record.rank] = 1;
        m_pauses[record.rank]->SetRunning(m_canBePaused);
    }
    Threads::InOrder([this, record] {
        if (Processes::GetCount() > 1)
        {
            m_tasks.push_back(record);
        }
        else
        {
            m_tally->AddTask(record);
        }
    });
}

void
JobCollector::OnIterationEnd(
    uint32_t iteration,
    Time end) // NOLINT(performance-unnecessary-value-param): the trace's signature
{
    Threads::InOrder([this, iteration, end] {
        if (Processes::GetCount() > 1)
        {
            m_iterationEnds.push_back({iteration, end.GetTimeStep()});
        }
        else
        {
            m_tally->AddIterationEnd(iteration, end.GetTimeStep());
        }
    });
}

void
JobCollector::OnRankEnd(const RankRecord& record)
{
    m_pauses[record.rank]->SetRunning(false);
    Threads::InOrder([this, record] {
        if (Processes::GetCount() > 1)
        {
            m_rankEnds.push_back(record);
        }
        else
        {
            m_tally->AddRankEnd(record);
        }
    });
}

void
JobCollector::AddRankEnds(JobTally& tally) const
{
    struct PlainEnd
    {
        uint32_t rank;
        WorkStatus status;
        Tick start;
        std::size_t problemSize;
    };

    std::vector<PlainEnd> ends;
    std::vector<char> problems;
    for (const RankRecord& record : m_rankEnds)
    {
        ends.push_back({record.rank, record.status, record.start, record.problem.size()});
        problems.insert(problems.end(), record.problem.begin(), record.problem.end());
    }
    problems = Processes::Gather(problems);
    const char* problem = problems.data();
    for (const PlainEnd& end : Processes::Gather(ends))
    {
        tally.AddRankEnd({end.rank, end.status, end.start, {problem, problem + end.problemSize}});
        problem += end.problemSize;
    }
}

JobTally
JobCollector::GatherTally() const
{
    JobTally tally = *m_tally;
    Processes::ForEach(m_tasks, [&](const TaskRecord& record) { tally.AddTask(record); });
    Processes::ForEach(m_iterationEnds, [&](const IterationEnd& end) {
        tally.AddIterationEnd(end.iteration, end.time);
    });
    AddRankEnds(tally);
    return tally;
}

std::vector<Culprit>
JobCollector::GetBlame() const
{
    return AssignBlame(Processes::GetCount() > 1 ? GatherTally().ListCriticalPath()
                                                 : m_tally->ListCriticalPath(),
                       m_ranks);
}

JobResult
JobCollector::GetResult() const
{
    JobResult job = Processes::GetCount() > 1 ? GatherTally().GetResult() : m_tally->GetResult();
    job.model = m_model;

    std::vector<Tick> pausedTimes(m_pauses.size());
    std::transform(
        m_pauses.begin(),
        m_pauses.end(),
        pausedTimes.begin(),
        [](const std::unique_ptr<PauseClock>& clock) { return clock ? clock->GetTotal() : 0; });
    long double paused = 0;
    Processes::ForEach(pausedTimes, [&](Tick time) { paused += time; });

    job.pausedTime = TimeStep(std::llround(paused / job.ranks));
    return job;
}

} // namespace ns3::rdma
