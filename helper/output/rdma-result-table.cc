// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-result-table.h"

#include "rdma-diagnosis-output.h"
#include "rdma-result-text.h"

#include "ns3/rdma-run-metrics.h"
#include "ns3/rdma-setup-error.h"

#include <algorithm>
#include <boost/algorithm/string/join.hpp>
#include <map>
#include <vector>

namespace ns3::rdma
{

namespace
{

using Row = std::vector<std::string>;

std::string
FormatMilliseconds(const std::optional<Time>& time)
{
    return time ? FormatFixed(time->GetSeconds() * 1e3, 3) : "";
}

void
PrintJobs(std::ostream& out, const std::vector<JobResult>& jobs)
{
    std::vector<Row> rows{{"job",
                           "ranks",
                           "iterations",
                           "mean iteration ms",
                           "slowdown",
                           "GPU busy",
                           "bubble ms",
                           "algorithms",
                           "mean collective ms",
                           "mean busbw GB/s",
                           "status"}};
    for (const JobResult& job : jobs)
    {
        WeightedMean milliseconds;
        std::set<std::string> algorithms;
        WeightedMean bandwidths;
        for (const CollectiveResult& call : job.collectives)
        {
            algorithms.insert(call.algorithm);
            if (call.transferTime)
            {
                milliseconds.Add(call.transferTime->GetSeconds() * 1e3, call.calls);
            }
            if (const std::optional<double> bandwidth = call.GetBusBandwidth(); bandwidth > 0.0)
            {
                bandwidths.Add(*bandwidth / 1e9, call.calls);
            }
        }
        const bool isDone = job.status == WorkStatus::DONE;
        rows.push_back({FormatPrintable(job.name),
                        Concat(job.ranks),
                        Concat(job.GetFinishedIterations(), "/", job.plannedIterations),
                        isDone ? FormatMilliseconds(job.GetMeanIterationTime()) : "",
                        FormatFixed(job.GetSlowdown(), 3),
                        FormatFixed(job.GetBusyShare(), 2),
                        job.bubbleTime.IsZero() ? "" : FormatMilliseconds(job.bubbleTime),
                        FormatPrintable(boost::join(algorithms, "+")),
                        isDone ? FormatFixed(milliseconds.Get(), 3) : "",
                        isDone ? FormatFixed(bandwidths.Get(), 2) : "",
                        ToString(job.status)});
    }
    PrintRows(out, rows);
}

void
PrintFlows(std::ostream& out, const std::vector<FlowResult>& flows)
{
    std::vector<double> microseconds;
    for (const FlowResult& flow : flows)
    {
        if (flow.completionTime)
        {
            microseconds.push_back(flow.completionTime->GetSeconds() * 1e6);
        }
    }
    std::vector<double> slowdowns = GetSlowdowns(flows);
    const std::size_t done = microseconds.size();
    if (done < flows.size())
    {
        microseconds.clear();
        slowdowns.clear();
    }
    const auto percentile = [&](double percent) {
        return FormatFixed(GetPercentile(slowdowns, percent), 2);
    };
    PrintRows(out,
              {{"flows done", "mean FCT us", "mean slowdown", "median", "p99", "max"},
               {Concat(done, "/", flows.size()),
                FormatFixed(GetMean(microseconds), 3),
                FormatFixed(GetMean(slowdowns), 2),
                percentile(50),
                percentile(99),
                percentile(100)}});
}

} // namespace

void
PrintResultTable(std::ostream& out, const RunResults& results)
{
    if (!results.jobs.empty())
    {
        PrintJobs(out, results.jobs);
        PrintDiagnosis(out, results.jobs);
    }
    if (!results.flows.empty())
    {
        PrintFlows(out, results.flows);
    }
    const FabricTotals& totals = results.totals;
    if (totals.fidelity.fidelity != Fidelity::PACKET)
    {
        out << DescribeFidelity(totals) << "\n\n";
    }
    PrintRows(out,
              {{"status",
                "simulated ms",
                "data packets",
                "resent",
                "timeouts",
                "drops",
                "pauses",
                "ECN marks",
                "max queue B"},
               {ToString(results.outcome.status),
                FormatMilliseconds(results.outcome.end),
                Concat(totals.dataPackets),
                Concat(totals.resentPackets),
                Concat(totals.timeouts),
                Concat(totals.drops),
                Concat(totals.pauses),
                Concat(totals.ecnMarks),
                Concat(totals.maxQueueBytes)}});
    if (totals.trims > 0)
    {
        out << "Switches trimmed " << totals.trims << " packets.\n";
    }
}

std::string
DescribeUnfinished(const RunResults& results)
{
    std::vector<std::string> parts;
    if (!results.outcome.cause.empty())
    {
        parts.push_back(results.outcome.cause);
    }
    std::map<WorkStatus, std::vector<std::size_t>> unfinished;
    for (std::size_t i = 0; i < results.flows.size(); ++i)
    {
        if (results.flows[i].status != WorkStatus::DONE)
        {
            unfinished[results.flows[i].status].push_back(i);
        }
    }
    for (const auto& [status, numbers] : unfinished)
    {
        const Flow& first = results.flows[numbers.front()].flow;
        parts.push_back(
            Concat("flow ",
                   numbers.front(),
                   " (host ",
                   first.source,
                   " to ",
                   first.destination,
                   ")",
                   numbers.size() > 1 ? Concat(" and ", numbers.size() - 1, " more") : "",
                   ": ",
                   ToString(status)));
    }
    for (const JobResult& job : results.jobs)
    {
        if (job.status != WorkStatus::DONE)
        {
            parts.push_back(Concat("job \"",
                                   FormatPrintable(job.name),
                                   "\": ",
                                   ToString(job.status),
                                   " (",
                                   job.problem,
                                   ")"));
        }
    }
    return boost::join(parts, "; ");
}

std::string
DescribeFidelity(const FabricTotals& totals)
{
    const FidelityTotals& fidelity = totals.fidelity;
    if (fidelity.fidelity == Fidelity::PACKET)
    {
        return "";
    }
    const auto percent = [](double share) { return FormatFixed(100 * share, 2) + "%"; };
    return Concat(
        "At the fidelity ",
        ToString(fidelity.fidelity),
        ", ",
        percent(totals.GetPacketShare()),
        " of the bytes went by packets, and ",
        percent(fidelity.contendedShare.value_or(0)),
        " met contention. Queues, pauses, marks and drops are those of the packets alone.",
        fidelity.checks > 0 ? Concat(" Against packets, ",
                                     fidelity.checks,
                                     " shortcuts were off by ",
                                     percent(*fidelity.checkError),
                                     " together, and ",
                                     percent(*fidelity.worstCheckError),
                                     " at worst.")
                            : "");
}

std::string
DescribeFidelityDoubt(const FabricTotals& totals)
{
    // Nine tenths of a dense model's bytes never leave their server.
    constexpr double MATTERS = 0.01;
    if (totals.fidelity.fidelity == Fidelity::HYBRID && totals.fidelity.unlearntShare >= MATTERS)
    {
        return Concat(FormatFixed(100 * *totals.fidelity.unlearntShare, 1),
                      "% of the bytes met contention that was too large to learn by packets, and "
                      "got an ideal rate control; raise ns3::rdma::Coordinator::LearningSize");
    }
    return totals.fidelity.fidelity == Fidelity::FLOW && totals.fidelity.contendedShare >= MATTERS
               ? Concat(FormatFixed(100 * *totals.fidelity.contendedShare, 1),
                        "% of the bytes met contention, where the fidelity flow assumes an ideal "
                        "rate control; a real one may be far slower, as hybrid would show")
               : "";
}

} // namespace ns3::rdma
