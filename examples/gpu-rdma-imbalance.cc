// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

// After the micro-benchmark of Parsons and Pai (ICS 2015): ranks enter a collective at different
// times, and each algorithm is judged by how long it keeps them there.

#include "ns3/core-module.h"
#include "ns3/gpu-rdma-module.h"

#include <algorithm>
#include <array>
#include <iomanip>
#include <iostream>
#include <map>
#include <set>
#include <sstream>
#include <string>
#include <vector>

using namespace ns3;

namespace
{

struct Options
{
    uint32_t hosts{16};
    uint32_t ranksPerHost{8};
    uint32_t seeds{20};
    uint32_t iterations{5};
    std::string collectives{"reduce,broadcast,all-to-all"};
    std::string sizes{"8KiB"};
    std::string pattern{"uniform"};
    std::string list;
    Time inside{MilliSeconds(2)};
    Time between;
    Time work{MilliSeconds(1)};
    bool rootFirst{true};
    bool perRank{false};
};

std::vector<std::string>
Split(const std::string& list)
{
    std::vector<std::string> items;
    std::istringstream text(list);
    for (std::string item; std::getline(text, item, ',');)
    {
        items.push_back(item);
    }
    return items;
}

/// @return When each rank arrives: a draw for its host plus one of its own, the first at 0.
std::vector<Time>
DrawArrivals(const Options& options)
{
    const auto uniform =
        CreateObjectWithAttributes<UniformRandomVariable>("Stream", IntegerValue(0));
    const auto normal = CreateObjectWithAttributes<NormalRandomVariable>("Stream", IntegerValue(1));
    const auto draw = [&](bool isLate) {
        return options.pattern == "uniform"              ? uniform->GetValue()
               : options.pattern == "normal"             ? normal->GetValue()
               : options.pattern == "one-late" && isLate ? 1.0
                                                         : 0.0;
    };
    std::vector<Time> arrivals;
    for (uint32_t host = 0; host < options.hosts; ++host)
    {
        const bool isLast = host + 1 == options.hosts;
        const Time shared = options.between * draw(isLast);
        for (uint32_t slot = 0; slot < options.ranksPerHost; ++slot)
        {
            arrivals.push_back(shared +
                               options.inside * draw(isLast && slot + 1 == options.ranksPerHost));
        }
    }
    const Time first = *std::min_element(arrivals.begin(), arrivals.end());
    for (Time& arrival : arrivals)
    {
        arrival -= first;
    }
    return arrivals;
}

rdma::ComputeTask
MakeWork(const Options& options, rdma::CollectiveKind kind)
{
    if (options.pattern == "noise")
    {
        return {{options.work}, options.inside, options.between};
    }
    if (options.pattern == "list")
    {
        std::vector<Time> arrivals;
        for (const std::string& time : Split(options.list))
        {
            arrivals.push_back(rdma::ParseTime(time));
        }
        return {arrivals};
    }
    std::vector<Time> arrivals = DrawArrivals(options);
    if (options.rootFirst && kind == rdma::CollectiveKind::BROADCAST)
    {
        std::swap(arrivals.front(), *std::min_element(arrivals.begin(), arrivals.end()));
    }
    return {arrivals};
}

/// Means over the seeds, in microseconds. With noise they are those of the last iteration.
struct Row
{
    double inCall{0};
    double afterLast{0};
    std::array<double, 6> skews{};
    std::vector<double> byRank;
};

void
Measure(const Options& options, const rdma::Call& call, const std::string& type, Row& row)
{
    const auto add = [&](double& mean, const Time& time) {
        mean += time.GetSeconds() * 1e6 / options.seeds;
    };
    const rdma::Fabric fabric =
        rdma::StarHelper(options.hosts, DataRate("100Gbps"), MicroSeconds(1)).Install({});
    rdma::JobHelper job("imbalance");
    job.SetRanksPerHost(options.ranksPerHost);
    job.AddStep(MakeWork(options, call.kind));
    job.AddCollective(call, type);
    const uint32_t iterations = options.pattern == "noise" ? options.iterations : 1;
    job.SetIterations(iterations);
    const ApplicationContainer ranks = job.Install(fabric.GetHosts());
    fabric.AssignStreams(2 + rdma::JobHelper::AssignStreams(ranks, 2));
    const rdma::JobCollector collector(ranks);
    row.byRank.resize(ranks.GetN());
    Config::ConnectWithoutContext(
        "/NodeList/*/ApplicationList/*/TaskEnd",
        Callback<void, const rdma::TaskRecord&>([&](const rdma::TaskRecord& task) {
            if (task.call != rdma::NO_CALL && task.iteration + 1 == iterations)
            {
                add(row.byRank[task.rank], TimeStep(task.end - task.start));
            }
        }));
    Simulator::Run();

    const rdma::CollectiveResult result = collector.GetResult().collectives.back();
    add(row.inCall, result.meanRankTime.value());
    add(row.afterLast, result.end.value() - result.lastEntry.value());
    auto* column = row.skews.data();
    for (const rdma::Skew& skew :
         {result.imbalance->overall, result.imbalance->inside, result.imbalance->between})
    {
        add(*column++, skew.worst);
        add(*column++, skew.average);
    }
    Simulator::Destroy();
}

void
Compare(const Options& options, const rdma::Call& call)
{
    std::map<std::string, Row> rows;
    for (const auto& [name, type] : rdma::GetAlgorithmNames(call.kind))
    {
        for (uint32_t seed = 1; seed <= options.seeds; ++seed)
        {
            RngSeedManager::SetRun(seed);
            Measure(options, call, type, rows[name]);
        }
    }
    const Row& tolerant = rows.at("imbalance-tolerant");
    std::cout << call.Describe()
              << "; times in us; speed-up of imbalance-tolerant; imbalance as worst and average\n"
              << "algorithm            in call speed-up   after last speed-up      all ranks       "
                 "inside nodes     between nodes\n"
              << std::fixed << std::setprecision(2);
    for (const auto& [name, row] : rows)
    {
        std::cout << std::left << std::setw(18) << name << std::right << std::setw(10) << row.inCall
                  << std::setw(9) << row.inCall / tolerant.inCall << std::setw(13) << row.afterLast
                  << std::setw(9) << row.afterLast / tolerant.afterLast;
        for (const double skew : row.skews)
        {
            std::cout << std::setw(9) << skew;
        }
        for (std::size_t rank = 0; options.perRank && rank < row.byRank.size(); ++rank)
        {
            std::cout << "\n  rank " << rank << ": " << row.byRank[rank];
        }
        std::cout << "\n";
    }
    std::cout << std::endl;
}

void
CompareAll(const Options& options)
{
    const std::set<std::string> patterns{"balanced",
                                         "one-late",
                                         "uniform",
                                         "normal",
                                         "list",
                                         "noise"};
    if (patterns.count(options.pattern) == 0 || options.seeds == 0)
    {
        throw rdma::SetupError("unknown pattern, or no seeds; see --help");
    }
    const std::map<std::string, rdma::CollectiveKind> kinds{
        {"all-reduce", rdma::CollectiveKind::ALL_REDUCE},
        {"reduce-scatter", rdma::CollectiveKind::REDUCE_SCATTER},
        {"all-gather", rdma::CollectiveKind::ALL_GATHER},
        {"reduce", rdma::CollectiveKind::REDUCE},
        {"broadcast", rdma::CollectiveKind::BROADCAST},
        {"all-to-all", rdma::CollectiveKind::ALL_TO_ALL}};
    for (const std::string& collective : Split(options.collectives))
    {
        if (kinds.count(collective) == 0)
        {
            throw rdma::SetupError(collective, " has no imbalance-tolerant algorithm");
        }
        for (const std::string& size : Split(options.sizes))
        {
            Compare(options, {kinds.at(collective), rdma::ParseSize(size)});
        }
    }
}

} // namespace

int
main(int argc, char* argv[])
try
{
    Time::SetResolution(Time::PS);
    Options options;
    CommandLine commandLine(__FILE__);
    commandLine.AddValue("hosts", "The hosts of a 100 Gb/s star", options.hosts);
    commandLine.AddValue("ranksPerHost", "The ranks of each", options.ranksPerHost);
    commandLine.AddValue("collectives", "Which to run", options.collectives);
    commandLine.AddValue("sizes", "Their sizes, such as 8KiB,1MiB", options.sizes);
    commandLine.AddValue("pattern",
                         "balanced, one-late, uniform, normal, list, or noise on equal work",
                         options.pattern);
    commandLine.AddValue("inside",
                         "Each rank's skew: the delay, range or standard deviation",
                         options.inside);
    commandLine.AddValue("between", "The same for each host", options.between);
    commandLine.AddValue("list", "For list: each rank's arrival, such as 0s,5us", options.list);
    commandLine.AddValue("work", "For noise: the work before each call", options.work);
    commandLine.AddValue("iterations",
                         "For noise: how often; skew from earlier calls adds to the last",
                         options.iterations);
    commandLine.AddValue("rootFirst",
                         "Whether a broadcast's root gets the first drawn arrival",
                         options.rootFirst);
    commandLine.AddValue("seeds", "How many runs to average", options.seeds);
    commandLine.AddValue("perRank", "Also print each rank's time in the call", options.perRank);
    commandLine.Parse(argc, argv);
    rdma::BatchedSimulatorImpl::Enable();
    CompareAll(options);
}

catch (const rdma::SetupError& error)
{
    std::cerr << error.what() << "\n";
    return 2;
}
