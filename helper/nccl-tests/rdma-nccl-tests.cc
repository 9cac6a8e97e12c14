// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-nccl-tests.h"

#include "rdma-nccl-fit.h"
#include "rdma-nccl-options.h"

#include "ns3/rdma-batched-simulator-impl.h"
#include "ns3/rdma-json-document.h"
#include "ns3/rdma-setup-error.h"

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <boost/format.hpp>
#include <boost/json/serialize.hpp>
#include <cmath>
#include <deque>
#include <fstream>
#include <iostream>

namespace ns3::rdma
{

namespace
{

using boost::format;

/// @return A number with as many of two decimals as fit.
std::string
Squeeze(double value, std::size_t width)
{
    for (const char* form : {"%.2f", "%.1f", "%.0f"})
    {
        if (std::string text = str(format(form) % value); text.size() <= width)
        {
            return text;
        }
    }
    return str(format("%.1e") % value);
}

std::string
DescribeChoice(const CollectiveResult& call)
{
    return str(format("%-10s %-6s %2d") % call.algorithm %
               (call.protocol != Protocol::NONE ? ToString(call.protocol) : "-") % call.channels);
}

void
PrintHeading(const NcclOptions& options, const std::string& program)
{
    const NcclBench& bench = options.bench;
    const uint32_t gpus = bench.CountRanks() / bench.servers;
    std::cout << "# Collective test starting: " << program << "\n"
              << format("# nThread 1 nGpus %d minBytes %d maxBytes %d step: %d(%s) warmup iters: "
                        "%d iters: %d agg iters: 1 validation: 0 graph: 0\n") %
                     gpus % options.minBytes.value() % options.maxBytes.value() %
                     (options.stepFactor > 1 ? options.stepFactor : options.stepBytes) %
                     (options.stepFactor > 1 ? "factor" : "bytes") % bench.warmUps %
                     bench.iterations
              << "#\n# Using devices\n";
    for (uint32_t rank = 0; rank < bench.CountRanks(); ++rank)
    {
        std::cout << format("#  Rank %2d Group  0 Pid      0 on %10s device %2d [0000:00:00] "
                            "Simulated %s\n") %
                         rank % Concat("server", rank / gpus) % (rank % gpus) %
                         boost::to_upper_copy(bench.preset);
    }
    const std::string line =
        "# %10s  %12s  %8s  %6s  %6s  %7s  %6s  %6s  %6s  %7s  %6s  %6s  %6s\n";
    std::cout << "#\n#" << std::string(62, ' ') << "out-of-place" << std::string(23, ' ')
              << "in-place\n"
              << format(line) % "size" % "count" % "type" % "redop" % "root" % "time" % "algbw" %
                     "busbw" % "#wrong" % "time" % "algbw" % "busbw" % "#wrong"
              << format(line) % "(B)" % "(elements)" % "" % "" % "" % "(us)" % "(GB/s)" % "(GB/s)" %
                     "" % "(us)" % "(GB/s)" % "(GB/s)" % "";
}

void
Sweep(const NcclOptions& options)
{
    const NcclBench& bench = options.bench;
    const CollectiveKind kind = bench.kind;
    const std::vector<uint64_t> sizes = options.ListSizes();
    const std::string program =
        (kind == CollectiveKind::SEND_RECEIVE ? "sendrecv"
         : kind == CollectiveKind::ALL_TO_ALL ? "alltoall"
                                              : boost::replace_all_copy(ToString(kind), "-", "_")) +
        "_perf";
    const bool hasParts = kind == CollectiveKind::ALL_GATHER ||
                          kind == CollectiveKind::REDUCE_SCATTER ||
                          kind == CollectiveKind::ALL_TO_ALL;
    const bool reduces = kind == CollectiveKind::ALL_REDUCE ||
                         kind == CollectiveKind::REDUCE_SCATTER || kind == CollectiveKind::REDUCE;
    const bool hasRoot = HasRoot(kind) && kind != CollectiveKind::SEND_RECEIVE;
    const uint64_t parts = hasParts ? bench.CountRanks() : 1;
    bench.Time(0); // What is wrong with the set-up shows before any output.
    PrintHeading(options, program);
    std::string rows;
    std::string choices;
    double sum = 0;
    for (const uint64_t wanted : sizes)
    {
        // A rank's part is a multiple of 16 bytes.
        const uint64_t unit = hasParts ? 16 : options.typeBytes;
        const uint64_t bytes = wanted / parts / unit * unit * parts;
        const NcclTiming timing = bench.Time(bytes);
        const double rate =
            timing.microseconds > 0 ? static_cast<double>(bytes) / timing.microseconds / 1e3 : 0;
        const double busRate = rate * GetBusFactor(kind, bench.CountRanks());
        const std::string half =
            str(format("  %7s  %6s  %6s    N/A") % Squeeze(timing.microseconds, 7) %
                Squeeze(rate, 6) % Squeeze(busRate, 6));
        const std::string row = str(format("%12d  %12d  %8s  %6s  %6d%s%s\n") % bytes %
                                    (bytes / parts / options.typeBytes) % options.type %
                                    (reduces                                ? options.operation
                                     : kind == CollectiveKind::SEND_RECEIVE ? "sum"
                                                                            : "none") %
                                    (hasRoot ? int64_t{bench.root} : -1) % half % half);
        std::cout << row << std::flush;
        rows += row;
        choices += str(format("# %10d B ran as %s\n") % bytes % DescribeChoice(timing.call));
        sum += busRate;
    }
    for (uint32_t cycle = 1; cycle < options.cycles; ++cycle)
    {
        std::cout << rows;
    }
    std::cout << "# Out of bounds values : 0 OK\n# Avg bus bandwidth    : "
              << sum / static_cast<double>(sizes.size()) << " \n#\n"
              << choices << "#\n# Collective test concluded: " << program << "\n";
}

void
Compare(const std::vector<NcclSample>& samples,
        const std::map<const NcclBench*, std::string>& names,
        const ScenarioKeys& keys)
{
    std::vector<double> errors;
    for (std::size_t i = 0; i < samples.size(); ++i)
    {
        const auto& [bench, row] = samples[i];
        if (i == 0 || bench != samples[i - 1].bench)
        {
            std::cout << format("# %s: %s on %d x %d %s\n# %10s  %10s  %10s  %8s  %s\n") %
                             names.at(bench) % ToString(bench->kind) % bench->servers %
                             (bench->CountRanks() / bench->servers) % bench->preset % "bytes" %
                             "logged us" % "model us" % "error" % "algorithm, protocol, channels";
        }
        const NcclTiming timing = bench->Time(row.bytes, keys);
        const double error = 100 * (timing.microseconds / row.microseconds - 1);
        std::cout << format("%12d  %10.2f  %10.2f  %+7.1f%%  %s") % row.bytes % row.microseconds %
                         timing.microseconds % error % DescribeChoice(timing.call)
                  << std::endl;
        errors.push_back(std::abs(error));
    }
    std::sort(errors.begin(), errors.end());
    std::cout << format("# Median error: %.1f%%; worst: %.1f%%\n") %
                     ((errors[errors.size() / 2] + errors[(errors.size() - 1) / 2]) / 2) %
                     errors.back();
}

void
WriteFit(const std::string& path, const ScenarioKeys& keys)
{
    boost::json::value document = boost::json::object();
    for (const auto& [key, value] : keys)
    {
        SetJsonPath(document, key, value);
    }
    std::cout << "# Fitted: " << boost::json::serialize(document) << "\n";
    std::ofstream out(path);
    out << PrintJson(document) << std::endl;
    if (!out)
    {
        throw SetupError(path, " could not be written");
    }
}

void
CompareAndFit(const NcclOptions& options)
{
    std::deque<NcclBench> benches;
    std::map<const NcclBench*, std::string> names;
    std::vector<NcclSample> samples;
    for (const std::string& path : options.logs)
    {
        const NcclLog log = ReadNcclLog(path);
        try
        {
            names[&benches.emplace_back(options.GetBenchOf(log))] = path;
            benches.back().Time(0);
        }
        catch (const SetupError& error)
        {
            throw SetupError(path, ": ", error.what());
        }
        for (const NcclLog::Row& row : log.rows)
        {
            if (row.bytes >= options.minBytes.value_or(0) &&
                row.bytes <= options.maxBytes.value_or(UINT64_MAX))
            {
                samples.push_back({&benches.back(), row});
            }
        }
    }
    if (samples.empty())
    {
        throw SetupError("no row of the logs is between --minbytes and --maxbytes");
    }
    if (std::error_code error; std::filesystem::exists(options.fitFile, error))
    {
        throw SetupError("--fit: ", options.fitFile, " exists; remove it, or name another file");
    }
    Compare(samples, names, {});
    if (!options.fitFile.empty())
    {
        const ScenarioKeys keys = FitNcclCosts(samples);
        WriteFit(options.fitFile, keys);
        Compare(samples, names, keys);
    }
}

} // namespace

int
RunNcclTests(int argc, const char* const* argv)
try
{
    Time::SetResolution(Time::PS);
    BatchedSimulatorImpl::Enable();
    const NcclOptions options({argv, argv + argc});
    options.logs.empty() ? Sweep(options) : CompareAndFit(options);
    return 0;
}

catch (const SetupError& error)
{
    std::cerr << "gpu-rdma-nccl-tests: error: " << error.what() << "\n";
    return 2;
}

} // namespace ns3::rdma
