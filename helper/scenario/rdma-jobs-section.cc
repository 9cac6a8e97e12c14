// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-scenario-sections.h"

#include "ns3/rdma-host-pool.h"
#include "ns3/rdma-units.h"

#include <boost/algorithm/string.hpp>
#include <numeric>
#include <set>

namespace ns3::rdma
{

namespace
{

/// Between the streams of the fabric and those of the jobs.
constexpr int64_t PLACEMENT_STREAM = (int64_t{1} << 32) - 1;

std::optional<uint64_t>
CountGivenHosts(const JsonField& job)
{
    const std::optional<JsonField> hosts = job.Find("hosts");
    if (!hosts)
    {
        return std::nullopt;
    }
    const uint64_t count = hosts->IsList() ? hosts->AsList().size() : hosts->AsCount(1, MAX_RANKS);
    if (count == 0 || count * job.Get("ranksPerHost").AsCount(1, MAX_RANKS) > MAX_RANKS)
    {
        hosts->Refuse("a job needs 1 to ", MAX_RANKS, " ranks");
    }
    return count;
}

/// @return 1 if a rank's NICs are to be the ports of its host.
uint32_t
CountHostsPerRank(const JsonField& job, const WorkloadTrace& work, const Topology& topology)
{
    if (work.nics == 1)
    {
        return 1;
    }
    if (const std::optional<uint64_t> hosts = CountGivenHosts(job))
    {
        return *hosts * job.Get("ranksPerHost").AsCount(1, MAX_RANKS) > work.graphs.size()
                   ? work.nics
                   : 1;
    }
    const uint32_t first = topology.GetHosts().empty() ? 0 : topology.GetHosts().front();
    const auto ports =
        std::count_if(topology.GetLinks().begin(),
                      topology.GetLinks().end(),
                      [&](const TopologyLink& link) {
                          return (link.a == first || link.b == first) && !topology.IsNvLink(link);
                      });
    return ports >= work.nics ? 1 : work.nics;
}

/// @return The work that decides how many ranks its job has, or none.
WorkloadTrace
ReadSizedWork(const JsonField& job,
              const std::filesystem::path& folder,
              JobHelper& helper,
              Scenario& scenario)
{
    WorkloadTrace work;
    if (const std::optional<JsonField> trace = job.Find("trace"))
    {
        const std::optional<uint64_t> hosts = CountGivenHosts(job);
        work = ReadTraceSection(*trace,
                                folder,
                                hosts ? std::optional<uint32_t>(*hosts * helper.GetRanksPerHost())
                                      : std::nullopt,
                                helper,
                                scenario);
    }
    else if (const std::optional<JsonField> field = job.Find("training"))
    {
        const Training training = ReadTraining(*field, folder, scenario.warnings);
        work = {field->Within([&] { return MakeTrainingGraphs(training); }),
                training.tensorParallel};
    }
    else if (const std::optional<JsonField> byRank = job.Find("stepsByRank"))
    {
        const std::vector<JsonField> lists = byRank->AsList();
        for (const JsonField& steps : lists)
        {
            work.graphs.push_back(std::make_shared<TaskGraph>(ReadSteps(steps, lists.size())));
        }
        if (lists.empty())
        {
            byRank->Refuse("expected a list of steps for each rank");
        }
    }
    return work;
}

std::vector<uint32_t>
ReadHostList(const JsonField& field, const Topology& topology)
{
    std::vector<uint32_t> hosts;
    AppendHosts(field, topology, hosts);
    if (hosts.empty())
    {
        field.Refuse("a job needs at least one host");
    }
    return hosts;
}

std::vector<uint32_t>
ReadHosts(const JsonField& job, uint32_t unit, const Topology& topology, HostPool& pool)
{
    const JsonField field = job.Get("hosts");
    const std::optional<JsonField> placement = job.Find("placement");
    if (field.IsList())
    {
        if (placement)
        {
            placement->Refuse(R"(this needs "hosts" to be a count, not a list)");
        }
        return ReadHostList(field, topology);
    }
    const std::vector<uint32_t>& all = topology.GetHosts();
    const uint64_t count = field.AsCount(1, UINT64_MAX);
    if (count > all.size())
    {
        field.Refuse(count, " hosts are out of range: the topology has ", all.size());
    }
    if (!placement)
    {
        return pool.TakeOrShare(count, unit);
    }
    const std::string name = placement->AsChoice({"packed", "spread", "random"});
    return placement->Within([&] {
        return pool.Take(count,
                         name == "packed"   ? Placement::PACKED
                         : name == "spread" ? Placement::SPREAD
                                            : Placement::RANDOM,
                         unit);
    });
}

void
ReadSettings(const JsonField& field, Scenario& scenario, JobHelper& job)
{
    const std::string transport = ReadTransport(field, scenario);
    if (!scenario.jobControl.empty() && transport != VerbsTransport::GetTypeId().GetName())
    {
        scenario.warnings.push_back(
            Concat("job ",
                   QuoteInput(job.GetName()),
                   " runs over TCP, so jobControl takes it for traffic of no job"));
    }
    job.SetTransport(transport);
    job.SetNumber(scenario.jobs.size() + 1);
    job.SetStartTime(field.Get("start", "0s").AsTime());
    job.SetIterations(field.Get("iterations", 1).AsCount(1, JobPlan::MAX_ITERATIONS));
    job.SetQueuePairs(field.Get("queuePairs", 1).AsCount(1, JobHelper::MAX_QUEUE_PAIRS));
    ReadLibrary(field, job);
    job.SetLearnsVolume(field.Get("volume", "known").AsChoice({"known", "learned"}) == "learned");
}

ScenarioJob
ReadJob(const JsonField& field,
        const std::filesystem::path& folder,
        Scenario& scenario,
        HostPool& pool)
{
    const std::vector<std::string> kinds{"steps", "stepsByRank", "training", "trace", "federated"};
    std::vector<std::string> keys{"name",
                                  "hosts",
                                  "placement",
                                  "ranksPerHost",
                                  "start",
                                  "iterations",
                                  "transport",
                                  "queuePairs",
                                  "volume",
                                  "library",
                                  "algorithm",
                                  "protocol",
                                  "channels"};
    keys.insert(keys.end(), kinds.begin(), kinds.end());
    field.AllowKeys(keys);
    if (std::count_if(kinds.begin(), kinds.end(), [&](const std::string& key) {
            return field.Find(key);
        }) != 1)
    {
        field.Refuse("a job needs one of ", boost::join(kinds, ", "));
    }
    JobHelper job(
        field.Get("name", boost::json::value(Concat("job", scenario.jobs.size()))).AsText());
    ReadSettings(field, scenario, job);
    const uint32_t ranksPerHost = field.Get("ranksPerHost", 1).AsCount(1, MAX_RANKS);
    job.SetRanksPerHost(ranksPerHost);

    WorkloadTrace work = ReadSizedWork(field, folder, job, scenario);
    const uint32_t hostsPerRank = CountHostsPerRank(field, work, scenario.topology);
    job.SetHostsPerRank(hostsPerRank);
    if (!work.graphs.empty())
    {
        const uint64_t needed =
            (work.graphs.size() + ranksPerHost - 1) / ranksPerHost * hostsPerRank;
        if (hostsPerRank > 1 && needed > scenario.topology.GetHosts().size())
        {
            field.Refuse("its ranks use ",
                         work.nics,
                         " NICs each, so it needs ",
                         needed,
                         " hosts, or hosts with a port for each NIC");
        }
        field.Get("hosts", needed);
    }
    std::vector<uint32_t> hosts =
        ReadHosts(field,
                  hostsPerRank * work.neighbours / std::gcd(work.neighbours, ranksPerHost),
                  scenario.topology,
                  pool);

    const uint64_t ranks = hosts.size() / hostsPerRank * ranksPerHost;
    if (ranks > MAX_RANKS)
    {
        field.Refuse(ranks, " ranks are over the limit of ", MAX_RANKS);
    }
    if (work.graphs.empty())
    {
        work.graphs = {std::make_shared<TaskGraph>(ReadSteps(field.Get("steps"), ranks))};
    }
    else if (work.graphs.size() != ranks)
    {
        field.Get("hosts").Refuse("they hold ",
                                  ranks,
                                  " ranks, but the job has work for ",
                                  work.graphs.size());
    }
    job.SetGraphs(std::move(work.graphs));
    field.Within([&] { job.Check(hosts.size()); });
    return {std::move(job), std::move(hosts)};
}

/// A count keeps clear of the hosts that any job lists, also a later one.
void
AnnounceLists(const JsonField& job, const Topology& topology, HostPool& pool)
{
    const std::optional<JsonField> federated = job.Find("federated");
    const std::optional<JsonField> parties = federated ? federated->Find("parties") : std::nullopt;
    for (const JsonField& owner : parties ? parties->AsList() : std::vector{job})
    {
        if (const std::optional<JsonField> list = owner.Find("hosts"); list && list->IsList())
        {
            std::vector<uint32_t> hosts;
            AppendHosts(*list, topology, hosts);
            pool.Announce(hosts);
        }
    }
}

} // namespace

void
ReadJobsSection(const JsonField& field, const std::filesystem::path& folder, Scenario& scenario)
{
    const std::vector<JsonField> items = field.AsList();
    if (items.size() > UINT16_MAX)
    {
        field.Refuse(items.size(), " jobs are over the limit of ", UINT16_MAX);
    }
    HostPool pool(scenario.topology.GetHosts());
    pool.AssignStreams(PLACEMENT_STREAM);
    for (const JsonField& item : items)
    {
        AnnounceLists(item, scenario.topology, pool);
    }
    std::set<std::string> names;
    for (const JsonField& item : items)
    {
        const bool hadShared = pool.HasShared();
        scenario.jobs.push_back(item.Find("federated") ? ReadFederatedJob(item, scenario, pool)
                                                       : ReadJob(item, folder, scenario, pool));
        pool.Reserve(scenario.jobs.back().hosts);
        const std::string& name = scenario.jobs.back().GetName();
        if (!hadShared && pool.HasShared())
        {
            scenario.warnings.push_back(
                Concat("too few hosts are free from job ",
                       QuoteInput(name),
                       " on; jobs that share a host take turns on its GPU"));
        }
        if (!names.insert(name).second)
        {
            item.Get("name").Refuse("another job is already named ", QuoteInput(name));
        }
    }
}

} // namespace ns3::rdma
