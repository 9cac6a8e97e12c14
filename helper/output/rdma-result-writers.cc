// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-result-writers.h"

#include "rdma-result-text.h"

#include "ns3/rdma-setup-error.h"
#include "ns3/rdma-version.h"

#include <boost/algorithm/string/join.hpp>
#include <boost/json/array.hpp>
#include <boost/json/serialize.hpp>
#include <string>
#include <utility>

namespace ns3::rdma
{

namespace
{

std::string
FormatGigabytes(std::optional<double> bytesPerSecond)
{
    return bytesPerSecond ? FormatFixed(*bytesPerSecond / 1e9, 6) : "";
}

/// @return Six fields.
std::string
FormatImbalance(const std::optional<Imbalance>& imbalance)
{
    const auto format = [](const Skew& skew) {
        return FormatNanoseconds(skew.worst) + "," + FormatNanoseconds(skew.average);
    };
    return imbalance ? Concat(format(imbalance->overall),
                              ",",
                              format(imbalance->inside),
                              ",",
                              format(imbalance->between))
                     : ",,,,,";
}

/// For the program's own words, which need no escaping.
std::string
Quote(const std::string& word)
{
    return '"' + word + '"';
}

using Members = std::vector<std::pair<std::string, std::string>>;

std::string
FormatObject(const Members& members, const std::string& indent = "")
{
    std::string text;
    for (const auto& [key, value] : members)
    {
        text += Concat(text.empty() ? "{\n" : ",\n", indent, "  ", Quote(key), ": ", value);
    }
    return Concat(text, "\n", indent, "}");
}

Members
ListCosts(const ProcessCost& cost)
{
    return {{"setup_cpu_s", FormatFixed(cost.setupCpuSeconds, 6)},
            {"run_cpu_s", FormatFixed(cost.runCpuSeconds, 6)},
            {"peak_rss_bytes", Concat(cost.peakResidentBytes)},
            {"events", Concat(cost.events)}};
}

} // namespace

void
WriteFlowsCsv(std::ostream& out, const std::vector<FlowResult>& flows)
{
    out << "flow,src,dst,size_bytes,start_ns,fct_ns,ideal_ns,slowdown,retransmitted_packets,status,"
           "timeouts,acked_bytes,traffic\n";
    for (std::size_t i = 0; i < flows.size(); ++i)
    {
        const FlowResult& row = flows[i];
        WriteRow(out,
                 i,
                 row.flow.source,
                 row.flow.destination,
                 row.flow.bytes,
                 FormatNanoseconds(row.flow.start),
                 FormatNanoseconds(row.completionTime),
                 FormatNanoseconds(row.idealTime),
                 FormatFixed(row.GetSlowdown(), 6),
                 row.resentPackets,
                 ToString(row.status),
                 row.timeouts,
                 row.ackedBytes,
                 FormatCsvText(row.GetTraffic()));
    }
}

void
WriteCollectivesCsv(std::ostream& out, const std::vector<JobResult>& jobs)
{
    out << "job,iteration,step,collective,algorithm,ranks,size_bytes,first_entry_ns,last_entry_ns,"
           "end_ns,mean_rank_time_ns,algbw_gbytes_s,busbw_gbytes_s,first_rank,"
           "worst_imbalance_ns,average_imbalance_ns,worst_inside_ns,average_inside_ns,"
           "worst_between_ns,average_between_ns,transfer_ns,bubble_ns,protocol,channels,"
           "calls,last_iteration,groups,dimension\n";
    for (const JobResult& job : jobs)
    {
        for (const CollectiveResult& row : job.collectives)
        {
            WriteRow(out,
                     FormatCsvText(job.name),
                     row.iteration,
                     row.step,
                     ToString(row.kind),
                     FormatCsvText(row.algorithm),
                     row.ranks,
                     row.bytes,
                     FormatNanoseconds(row.firstEntry),
                     FormatNanoseconds(row.lastEntry),
                     FormatNanoseconds(row.end),
                     FormatNanoseconds(row.meanRankTime),
                     FormatGigabytes(row.GetAlgorithmBandwidth()),
                     FormatGigabytes(row.GetBusBandwidth()),
                     row.firstRank,
                     FormatImbalance(row.imbalance),
                     FormatNanoseconds(row.transferTime),
                     FormatNanoseconds(row.bubble),
                     ToString(row.protocol),
                     row.channels,
                     row.calls,
                     row.lastIteration,
                     row.groups,
                     ToString(row.dimension));
        }
    }
}

void
WriteIterationsCsv(std::ostream& out, const std::vector<JobResult>& jobs)
{
    out << "job,iteration,start_ns,time_ns\n";
    for (const JobResult& job : jobs)
    {
        for (std::size_t i = 0; i < job.iterations.size(); ++i)
        {
            WriteRow(out,
                     FormatCsvText(job.name),
                     i,
                     FormatNanoseconds(job.iterations[i].start),
                     FormatNanoseconds(job.iterations[i].time));
        }
    }
}

void
WriteJobsCsv(std::ostream& out, const std::vector<JobResult>& jobs)
{
    out << "job,ranks,iterations,finished_iterations,start_ns,time_ns,mean_iteration_ns,status,"
           "p99_iteration_ns,alone_iteration_ns,slowdown,gpu_busy_share,paused_ns,bubble_ns,"
           "tokens_per_s,mfu,memory_bytes\n";
    for (const JobResult& job : jobs)
    {
        const bool isDone = job.status == WorkStatus::DONE;
        WriteRow(out,
                 FormatCsvText(job.name),
                 job.ranks,
                 job.plannedIterations,
                 job.GetFinishedIterations(),
                 FormatNanoseconds(job.start),
                 FormatNanoseconds(job.GetTime()),
                 isDone ? FormatNanoseconds(job.GetMeanIterationTime()) : "",
                 ToString(job.status),
                 isDone ? FormatNanoseconds(job.GetIterationPercentile(99)) : "",
                 FormatNanoseconds(job.meanIterationAlone),
                 FormatFixed(job.GetSlowdown(), 6),
                 FormatFixed(job.GetBusyShare(), 6),
                 FormatNanoseconds(job.pausedTime),
                 FormatNanoseconds(job.bubbleTime),
                 FormatFixed(job.GetTokensPerSecond(), 3),
                 FormatFixed(job.GetMfu(), 6),
                 job.model ? Concat(job.model->memoryBytes) : "");
    }
}

void
WriteFederatedCsv(std::ostream& out, const std::vector<JobResult>& jobs)
{
    out << "iteration,party,compute_ns,transfer_ns,wait_ns,rate_limit_gbps,query_bytes,"
           "limit_lifted,job,encrypt_ns\n";
    for (const JobResult& job : jobs)
    {
        for (const auto& [name, row] : job.parties)
        {
            WriteRow(out,
                     row.iteration,
                     FormatCsvText(name),
                     FormatNanoseconds(TimeStep(row.compute)),
                     FormatNanoseconds(TimeStep(row.transfer)),
                     FormatNanoseconds(TimeStep(row.wait)),
                     FormatFixed(static_cast<double>(row.rateLimit) / 1e9, 9),
                     row.queryBytes,
                     row.wasLifted,
                     FormatCsvText(job.name),
                     FormatNanoseconds(TimeStep(row.encryption)));
        }
    }
}

void
WriteSummaryJson(std::ostream& out, const RunResults& results)
{
    const FabricTotals& totals = results.totals;
    const auto formatShare = [](std::optional<double> share) {
        return share ? FormatFixed(*share, 6) : "null";
    };
    out << FormatObject({{"status", Quote(ToString(results.outcome.status))},
                         {"simulated_ns", FormatNanoseconds(results.outcome.end)},
                         {"data_packets", Concat(totals.dataPackets)},
                         {"data_packet_hops", Concat(totals.dataPacketHops)},
                         {"drops", Concat(totals.drops)},
                         {"pauses", Concat(totals.pauses)},
                         {"ecn_marks", Concat(totals.ecnMarks)},
                         {"retransmitted_packets", Concat(totals.resentPackets)},
                         {"max_queue_bytes", Concat(totals.maxQueueBytes)},
                         {"job_pauses", Concat(totals.jobPauses)},
                         {"cnps", Concat(totals.cnps)},
                         {"timeouts", Concat(totals.timeouts)},
                         {"delivered_bytes", Concat(totals.deliveredBytes)},
                         {"fidelity", Quote(ToString(totals.fidelity.fidelity))},
                         {"packet_share", formatShare(totals.GetPacketShare())},
                         {"contended_share", formatShare(totals.fidelity.contendedShare)},
                         {"unlearnt_share", formatShare(totals.fidelity.unlearntShare)},
                         {"checks", Concat(totals.fidelity.checks)},
                         {"check_error", formatShare(totals.fidelity.checkError)},
                         {"worst_check_error", formatShare(totals.fidelity.worstCheckError)},
                         {"trimmed_packets", Concat(totals.trims)}})
        << "\n";
}

void
WriteRunJson(std::ostream& out,
             const RunCost& cost,
             const std::vector<std::string>& files,
             uint64_t fileBytes,
             const std::string& sweepPoint)
{
    ProcessCost total;
    std::vector<std::string> processes;
    for (const ProcessCost& process : cost.processes)
    {
        total.setupCpuSeconds += process.setupCpuSeconds;
        total.runCpuSeconds += process.runCpuSeconds;
        total.peakResidentBytes = std::max(total.peakResidentBytes, process.peakResidentBytes);
        total.events += process.events;
        processes.push_back(FormatObject(ListCosts(process), "    "));
    }
    Members members{{"gpu_rdma_version", Quote(std::string(VERSION))},
                    {"ns3_version", Quote(GPU_RDMA_NS3_VERSION)},
                    {"format_version", Concat(FORMAT_VERSION)},
                    {"engine", Quote(cost.engine)}};
    for (const auto& member : ListCosts(total))
    {
        members.push_back(member);
    }
    members.emplace_back("run_wall_s", FormatFixed(cost.runWallSeconds, 6));
    members.emplace_back("processes", "[\n    " + boost::join(processes, ",\n    ") + "\n  ]");
    members.emplace_back("files",
                         boost::json::serialize(boost::json::array(files.begin(), files.end())));
    members.emplace_back("file_bytes", Concat(fileBytes));
    if (!sweepPoint.empty())
    {
        members.emplace_back("sweep_point", sweepPoint);
    }
    members.emplace_back(
        "left_out",
        boost::json::serialize(boost::json::array(cost.leftOut.begin(), cost.leftOut.end())));
    members.emplace_back("threads", Concat(cost.threads.count));
    members.emplace_back("shared_wall_s", FormatFixed(cost.threads.sharedSeconds, 6));
    members.emplace_back("shared_on_16_cores_s", FormatFixed(cost.threads.secondsOn16, 6));
    members.emplace_back("shared_on_64_cores_s", FormatFixed(cost.threads.secondsOn64, 6));
    out << FormatObject(members) << "\n";
}

std::string
DescribeVersion()
{
    return Concat("gpu-rdma ", VERSION, " on ns-3 " GPU_RDMA_NS3_VERSION);
}

} // namespace ns3::rdma
