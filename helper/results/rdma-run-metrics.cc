// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-run-metrics.h"

#include <algorithm>
#include <numeric>

namespace ns3::rdma
{

std::optional<double>
GetMean(const std::vector<double>& values)
{
    return values.empty() ? std::nullopt
                          : std::optional(std::accumulate(values.begin(), values.end(), 0.0) /
                                          static_cast<double>(values.size()));
}

std::optional<double>
GetPercentile(const std::vector<double>& sorted, double percent)
{
    const auto place = static_cast<std::size_t>(static_cast<double>(sorted.size()) * percent / 100);
    return sorted.empty() ? std::nullopt
                          : std::optional(sorted[std::min(place, sorted.size() - 1)]);
}

std::vector<double>
GetSlowdowns(const std::vector<FlowResult>& flows)
{
    std::vector<double> slowdowns;
    for (const FlowResult& flow : flows)
    {
        if (const std::optional<double> slowdown = flow.GetSlowdown())
        {
            slowdowns.push_back(*slowdown);
        }
    }
    std::sort(slowdowns.begin(), slowdowns.end());
    return slowdowns;
}

std::vector<Metric>
ListMetrics(const RunResults& results)
{
    const double tickNs = 1e9 / static_cast<double>(GetTicksPerSecond());
    std::vector<double> times;
    for (const FlowResult& flow : results.flows)
    {
        if (flow.completionTime)
        {
            times.push_back(flow.completionTime->GetDouble() * tickNs);
        }
    }
    std::sort(times.begin(), times.end());
    std::vector<double> slowdowns = GetSlowdowns(results.flows);
    const std::size_t flowsDone = times.size();
    if (flowsDone < results.flows.size())
    {
        times.clear();
        slowdowns.clear();
    }

    std::vector<double> iterations;
    std::vector<double> jobSlowdowns;
    WeightedMean bandwidths;
    double tokens = 0;
    std::vector<double> mfus;
    for (const JobResult& job : results.jobs)
    {
        if (const std::optional<Time> mean = job.GetMeanIterationTime())
        {
            iterations.push_back(mean->GetDouble() * tickNs);
        }
        if (const std::optional<double> slowdown = job.GetSlowdown())
        {
            jobSlowdowns.push_back(*slowdown);
        }
        if (const std::optional<double> mfu = job.GetMfu())
        {
            mfus.push_back(*mfu);
            tokens += *job.GetTokensPerSecond();
        }
        for (const CollectiveResult& call : job.collectives)
        {
            if (const std::optional<double> bandwidth = call.GetBusBandwidth(); bandwidth > 0.0)
            {
                bandwidths.Add(*bandwidth / 1e9, call.calls);
            }
        }
    }
    if (jobSlowdowns.size() < results.jobs.size())
    {
        jobSlowdowns.clear();
    }
    if (std::any_of(results.jobs.begin(), results.jobs.end(), [](const JobResult& job) {
            return job.status != WorkStatus::DONE;
        }))
    {
        iterations.clear();
        mfus.clear();
        bandwidths = {};
    }

    const FabricTotals& totals = results.totals;
    const auto count = [](const char* column, const char* label, uint64_t value) {
        return Metric{column, label, 1, 0, static_cast<double>(value)};
    };
    // What only packets show would pass for that of the whole run.
    const auto ofPackets = [&totals](Metric metric) {
        metric.value = totals.fidelity.fluidBytes == 0 ? metric.value : std::nullopt;
        return metric;
    };
    return {
        {"mean_slowdown", "Mean slowdown of flows", 1, 6, GetMean(slowdowns)},
        {"median_slowdown", "Median slowdown of flows", 1, 6, GetPercentile(slowdowns, 50)},
        {"p99_slowdown", "p99 slowdown of flows", 1, 6, GetPercentile(slowdowns, 99)},
        {"mean_fct_ns", "Mean flow completion time (\u00b5s)", 1e-3, 3, GetMean(times)},
        {"p99_fct_ns", "p99 flow completion time (\u00b5s)", 1e-3, 3, GetPercentile(times, 99)},
        {"mean_iteration_ns", "Mean iteration time (ms)", 1e-6, 3, GetMean(iterations)},
        {"mean_job_slowdown", "Mean slowdown of jobs", 1, 6, GetMean(jobSlowdowns)},
        {"mean_busbw_gbytes_s", "Mean bus bandwidth (GB/s)", 1, 6, bandwidths.Get()},
        {"simulated_ns", "End of the run (ms)", 1e-6, 3, results.outcome.end.GetDouble() * tickNs},
        ofPackets({"max_queue_bytes",
                   "Longest switch queue (kB)",
                   1e-3,
                   0,
                   static_cast<double>(totals.maxQueueBytes)}),
        ofPackets(count("pauses", "PFC pauses", totals.pauses)),
        ofPackets(count("job_pauses", "Job pauses", totals.jobPauses)),
        ofPackets(count("ecn_marks", "ECN marks (packets)", totals.ecnMarks)),
        ofPackets(count("drops", "Drops (frames)", totals.drops)),
        ofPackets(count("retransmitted_packets", "Retransmitted packets", totals.resentPackets)),
        ofPackets(count("timeouts", "ACK timeouts", totals.timeouts)),
        count("data_packets", "Data packets", totals.dataPackets),
        count("data_packet_hops", "Data packet hops", totals.dataPacketHops),
        count("flows_done", "Finished flows", flowsDone),
        {"packet_share",
         "Bytes by packets (%)",
         100,
         6,
         totals.fidelity.contendedShare ? std::optional(totals.GetPacketShare()) : std::nullopt},
        {"contended_share",
         "Bytes that met contention (%)",
         100,
         6,
         totals.fidelity.contendedShare},
        {"tokens_per_s",
         "Tokens per second",
         1,
         3,
         mfus.empty() ? std::nullopt : std::optional(tokens)},
        {"mfu", "MFU (%)", 100, 6, GetMean(mfus)},
        ofPackets(count("trimmed_packets", "Trimmed packets", totals.trims)),
    };
}

} // namespace ns3::rdma
