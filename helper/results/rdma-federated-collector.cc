// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-federated-collector.h"

#include "ns3/rdma-federated-worker.h"
#include "ns3/rdma-setup-error.h"

#include <algorithm>

namespace ns3::rdma
{

namespace
{

void
AddSpans(const PartyRecord& record, std::vector<Span>& spans)
{
    Tick time = record.start;
    const auto add = [&](Span::Activity activity, const char* name, Tick length) {
        spans.push_back({record.party, record.iteration, activity, name, time, time + length});
        time += length;
    };
    add(Span::Activity::COMPUTE, "compute", record.compute);
    add(Span::Activity::COMMUNICATE, "transfer", record.transfer);
    add(Span::Activity::WAIT, "wait", record.wait);
}

} // namespace

FederatedCollector::FederatedCollector(const ApplicationContainer& workers)
    : m_workers(workers.GetN())
{
    for (auto application = workers.Begin(); application != workers.End(); ++application)
    {
        const Ptr<FederatedWorker> worker = DynamicCast<FederatedWorker>(*application);
        if (!worker)
        {
            throw SetupError("a FederatedCollector needs the workers of a federated job");
        }
        if (application == workers.Begin())
        {
            m_federation = worker->GetFederation();
        }
        worker->TraceConnectWithoutContext("Iteration",
                                           MakeCallback(&FederatedCollector::OnIteration, this));
        worker->TraceConnectWithoutContext("Failure",
                                           MakeCallback(&FederatedCollector::OnFailure, this));
    }
}

void
FederatedCollector::OnIteration(const PartyRecord& record)
{
    m_records.emplace(std::pair{record.iteration, record.party}, record);
}

void
FederatedCollector::OnFailure(const RankRecord& record)
{
    if (std::tie(record.status, m_worst.problem) > std::tie(m_worst.status, record.problem))
    {
        m_worst = record;
    }
}

JobResult
FederatedCollector::GetResult() const
{
    JobResult job{m_federation.name,
                  m_workers,
                  m_federation.iterations,
                  m_worst.status,
                  m_worst.problem,
                  m_federation.start};
    long double computed = 0;
    Time start = job.start;
    Time end;
    std::size_t ended = 0;
    Breakdown::Sums sums{};
    for (const auto& [key, record] : m_records)
    {
        const Party& party = m_federation.parties[record.party];
        job.parties.push_back({party.name, record});
        AddSpans(record, job.spans);
        computed += static_cast<long double>(record.compute - record.gpuWait) * party.workers;
        end =
            std::max(end, TimeStep(record.start + record.compute + record.transfer + record.wait));
        for (const auto& [cause, ticks] : {std::pair{Cause::COMPUTE, record.compute},
                                           {Cause::OTHER, record.transfer},
                                           {Cause::LATE_PEER, record.wait}})
        {
            sums.at(static_cast<std::size_t>(cause)) +=
                static_cast<long double>(ticks) * party.workers;
        }
        if (++ended == (record.iteration + 1) * m_federation.parties.size())
        {
            job.iterations.push_back({start,
                                      end - start,
                                      Breakdown::Apportion(std::exchange(sums, {}),
                                                           m_workers,
                                                           (end - start).GetTimeStep(),
                                                           Cause::LATE_PEER)});
            start = end;
        }
    }
    std::stable_sort(job.spans.begin(), job.spans.end(), [](const Span& a, const Span& b) {
        return a.rank < b.rank;
    });
    job.computeTime = TimeStep(std::llround(computed / std::max(m_workers, 1U)));
    if (job.iterations.size() < job.plannedIterations)
    {
        job.iterations.push_back({start, std::nullopt});
        job.status = std::max(job.status, WorkStatus::STOPPED);
    }
    return job;
}

} // namespace ns3::rdma
