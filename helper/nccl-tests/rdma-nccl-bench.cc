// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-nccl-bench.h"

#include "ns3/rdma-gpu-presets.h"
#include "ns3/rdma-scenario-run.h"
#include "ns3/rdma-scenario.h"
#include "ns3/rdma-setup-error.h"
#include "ns3/rdma-units.h"
#include "ns3/simulator.h"

#include <boost/algorithm/string.hpp>
#include <boost/json.hpp>
#include <cmath>

namespace ns3::rdma
{

namespace
{

namespace json = boost::json;

/// In sendrecv_perf each rank sends to the next at once. Pairs with no rank in common share a
/// stream.
json::array
MakeShift(uint32_t ranks, uint64_t bytes)
{
    std::map<uint32_t, json::array> pairs;
    for (uint32_t rank = 0; rank < ranks; ++rank)
    {
        pairs[ranks % 2 == 1 && rank + 1 == ranks ? 2 : rank % 2].push_back(
            json::array{rank, (rank + 1) % ranks});
    }
    json::array steps;
    for (const auto& [stream, groups] : pairs)
    {
        steps.push_back({{"collective", "send-receive"},
                         {"size", bytes},
                         {"groups", groups},
                         {"stream", stream}});
    }
    return steps;
}

} // namespace

uint32_t
NcclBench::CountRanks() const
{
    const std::map<std::string, GpuPreset> presets = GetGpuPresets();
    if (presets.count(preset) == 0)
    {
        throw SetupError("no preset is named ", QuoteInput(preset));
    }
    const uint64_t ranks =
        uint64_t{servers} *
        (gpusPerServer > 0 ? gpusPerServer : GetServerProfile(presets.at(preset)).gpusPerServer);
    if (ranks == 0 || ranks > MAX_RANKS)
    {
        throw SetupError(ranks, " ranks are not from 1 to ", MAX_RANKS);
    }
    return ranks;
}

void
NcclBench::Adopt(const NcclLog& log)
{
    kind = log.kind.value_or(kind);
    root = log.root.value_or(root);
    if (log.ranks > 0)
    {
        servers = log.hosts;
        gpusPerServer = log.ranks / log.hosts;
        if (log.ranks % log.hosts != 0)
        {
            throw SetupError("its ",
                             log.ranks,
                             " ranks are not spread evenly over its ",
                             log.hosts,
                             " hosts");
        }
    }
    const auto get = [&log](const char* name) {
        return log.environment.count(name) > 0 ? log.environment.at(name) : "";
    };
    const std::map<std::string, std::string> algorithms{{"ring", "ring"},
                                                        {"tree", "tree"},
                                                        {"nvls", "nvls"},
                                                        {"nvlstree", "nvls-tree"},
                                                        {"collnetdirect", "collnet"},
                                                        {"pat", "pat"}};
    const bool isTuned = !IsPeerToPeer(kind);
    const std::string algorithm = isTuned ? get("NCCL_ALGO") : "";
    const auto getFlag = [&](const char* name) {
        return get(name).empty() ? "" : get(name) == "0" ? "false" : "true";
    };
    // A value that is not ours, such as a list, is refused when the scenario is read.
    for (const auto& [key, value] : ScenarioKeys{
             {"jobs.0.algorithm",
              algorithms.count(algorithm) > 0 ? algorithms.at(algorithm) : algorithm},
             {"jobs.0.protocol", isTuned ? get("NCCL_PROTO") : ""},
             {"jobs.0.channels", isTuned ? get("NCCL_MIN_NCHANNELS") : ""},
             {"jobs.0.queuePairs", get("NCCL_IB_QPS_PER_CONNECTION")},
             {"attributes.ns3::rdma::Tuner::Nvls", getFlag("NCCL_NVLS_ENABLE")},
             {"attributes.ns3::rdma::NcclTuner::CollNet", getFlag("NCCL_COLLNET_ENABLE")},
             {"attributes.ns3::rdma::Gpu::SliceSize",
              get("NCCL_BUFFSIZE").empty() ? ""
                                           : std::to_string(ParseSize(get("NCCL_BUFFSIZE")) / 8)}})
    {
        if (!value.empty())
        {
            keys.emplace(key, value);
        }
    }
}

void
NcclBench::Check(const NcclLog& log) const
{
    const double factor = GetBusFactor(kind, CountRanks());
    for (const NcclLog::Row& row : log.rows)
    {
        if (std::abs(row.busFactor.value_or(factor) - factor) > 0.015)
        {
            throw SetupError("its bus bandwidths are not those of ",
                             ToString(kind),
                             " on ",
                             CountRanks(),
                             " ranks; give --collective, --servers and --ngpus");
        }
    }
}

NcclTiming
NcclBench::Time(uint64_t bytes, const ScenarioKeys& more) const
{
    const uint32_t ranks = CountRanks();
    // A call with a root starts while the one before still drains, and nccl-tests times twenty.
    const uint64_t before =
        std::max<uint64_t>(warmUps, HasRoot(kind) && kind != CollectiveKind::SEND_RECEIVE ? 1 : 0);
    const json::value document{
        {"topology",
         {{"kind", "gpu-cluster"},
          {"preset", preset},
          {"servers", servers},
          {"gpusPerServer", ranks / servers}}},
        {"jobs",
         json::array{json::value{{"hosts", ranks},
                                 {"iterations", before + iterations},
                                 {"steps",
                                  kind == CollectiveKind::SEND_RECEIVE
                                      ? MakeShift(ranks, bytes)
                                      : json::array{json::value{{"collective", ToString(kind)},
                                                                {"size", bytes},
                                                                {"root", root}}}}}}}};
    ScenarioOverrides overrides;
    if (kind == CollectiveKind::SEND_RECEIVE)
    {
        overrides.keys.emplace_back("attributes.ns3::rdma::NcclTuner::SendRanks",
                                    std::to_string(std::max(ranks, 2U)));
    }
    overrides.keys.insert(overrides.keys.end(), keys.begin(), keys.end());
    overrides.keys.insert(overrides.keys.end(), more.begin(), more.end());
    const Scenario scenario = ReadScenario(json::serialize(document), "the test", ".", overrides);
    const JobResult job = ScenarioRun(scenario).Run().jobs.front();
    Simulator::Destroy();
    if (job.status != WorkStatus::DONE)
    {
        throw SetupError("the call of ", bytes, " bytes did not end: ", job.problem);
    }
    const ns3::Time start = before > 0 ? job.iterations.at(before - 1).start +
                                             job.iterations.at(before - 1).time.value()
                                       : job.iterations.front().start;
    return {(job.start + job.GetTime().value() - start).GetSeconds() * 1e6 / iterations,
            job.collectives.back()};
}

} // namespace ns3::rdma
