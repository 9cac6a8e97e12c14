// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-scenario-run.h"

#include "rdma-memory-need.h"
#include "rdma-packet-cost.h"

#include "ns3/config.h"
#include "ns3/rdma-fidelity-helper.h"
#include "ns3/rdma-job-rank.h"
#include "ns3/rdma-processes.h"
#include "ns3/rng-seed-manager.h"

namespace ns3::rdma
{

namespace
{

Fabric
BuildFabric(const Scenario& scenario, bool isWhole)
{
    if (isWhole)
    {
        Processes::SetUpTogether([&] { CheckMemory(scenario); });
    }
    RngSeedManager::SetRun(scenario.seed);
    RngSeedManager::SetSeed(scenario.rngSeed.value_or(RngSeedManager::GetSeed()));
    for (const AttributeSetting& setting : scenario.attributes)
    {
        Config::SetDefault(setting.name, *setting.value);
    }
    RdmaHelper network = scenario.network;
    // A user's plug-in may look into any node while it is set up.
    if (!network.HasUserPlugIn())
    {
        network.BuildOwnNodesOnly();
    }
    Fabric fabric = scenario.topology.Install(network);
    UseFidelity(fabric, scenario.fidelity);
    return fabric;
}

Time
GetFirstStart(const Scenario& scenario)
{
    Time first = Days(MAX_RUN_DAYS);
    for (const Flow& flow : scenario.flows.GetFlows())
    {
        first = std::min(first, flow.start);
    }
    for (const ScenarioJob& placed : scenario.jobs)
    {
        first =
            std::min(first,
                     std::visit([](const auto& job) { return job.GetStartTime(); }, placed.job));
    }
    return first;
}

} // namespace

ScenarioRun::ScenarioRun(const Scenario& scenario, std::optional<std::size_t> onlyJob)
    : m_isWhole(!onlyJob),
      m_fabric(BuildFabric(scenario, m_isWhole)),
      m_supervisor(CreateObject<Supervisor>())
{
    Processes::SetUpTogether([&] { InstallWork(scenario, onlyJob); });
}

void
ScenarioRun::InstallWork(const Scenario& scenario, std::optional<std::size_t> onlyJob)
{
    if (scenario.stop)
    {
        m_supervisor->SetStopTime(*scenario.stop);
    }
    const auto injector = CreateObject<FaultInjector>();
    for (const Fault& fault : scenario.faults)
    {
        injector->Schedule(m_fabric, fault);
    }
    const FlowHelper none;
    const FlowHelper& flows = onlyJob ? none : scenario.flows;
    const ApplicationContainer sources = flows.Install(m_fabric);
    m_flows.emplace(m_fabric, flows.GetFlows(), sources);
    m_faults.emplace(m_fabric, scenario.faults, sources);
    m_supervisor->Watch(sources);

    std::vector<std::shared_ptr<const JobPlan>> plans;
    for (std::size_t i = onlyJob.value_or(0); i < (onlyJob ? *onlyJob + 1 : scenario.jobs.size());
         ++i)
    {
        const ScenarioJob& placed = scenario.jobs.at(i);
        NodeContainer hosts;
        for (const uint32_t host : placed.hosts)
        {
            hosts.Add(m_fabric.GetNodes().Get(host));
        }
        const ApplicationContainer ranks =
            std::visit([&](const auto& helper) { return helper.Install(hosts); }, placed.job);
        if (std::holds_alternative<JobHelper>(placed.job))
        {
            (m_timelines[m_jobs.size()] = CreateObject<TimelineCollector>())->Watch(ranks);
            m_jobs.emplace_back(std::in_place_type<JobCollector>, ranks);
            plans.push_back(DynamicCast<JobRank>(ranks.Get(0))->GetPlan());
            if (!onlyJob && (scenario.writesMessages || scenario.hpccOutput))
            {
                m_messages->Watch(ranks);
            }
        }
        else
        {
            m_jobs.emplace_back(std::in_place_type<FederatedCollector>, ranks);
        }
        m_supervisor->Watch(ranks);
    }
    StartSeries(scenario, sources);
    m_packetSeconds = EstimatePacketSeconds(scenario, m_fabric, plans);
}

void
ScenarioRun::StartSeries(const Scenario& scenario, const ApplicationContainer& flows)
{
    NodeContainer hosts;
    if (const std::optional<TimeSeriesRequest>& request = scenario.timeSeries)
    {
        m_sampler->SetAttribute("Interval", TimeValue(request->interval));
        m_sampler->SetNodes(request->nodes);
        for (const uint32_t number : request->nodes)
        {
            if (const Ptr<Node> node = m_fabric.GetNodes().Get(number); node->GetObject<Nic>())
            {
                hosts.Add(node);
            }
        }
        m_rates.emplace(hosts, request->interval);
        if (request->flows)
        {
            m_flowSampler =
                CreateObjectWithAttributes<FlowSampler>("Interval", TimeValue(request->interval));
            m_flowSampler->Start(flows);
        }
    }
    m_sampler->Start(m_fabric, GetFirstStart(scenario));
}

const Fabric&
ScenarioRun::GetFabric() const
{
    return m_fabric;
}

double
ScenarioRun::GetPacketSeconds() const
{
    return m_packetSeconds;
}

Supervisor&
ScenarioRun::GetSupervisor() const
{
    return *m_supervisor;
}

std::shared_ptr<const MessageCollector>
ScenarioRun::GetMessages() const
{
    return m_messages;
}

RunResults
ScenarioRun::Run()
{
    RunResults results;
    results.outcome = m_supervisor->Run(m_fabric);
    results.totals = SumCounters(m_fabric);
    results.flows = m_flows->TakeResults();
    for (const auto& job : m_jobs)
    {
        results.jobs.push_back(
            std::visit([](const auto& collector) { return collector.GetResult(); }, job));
    }
    for (const auto& [job, timeline] : m_timelines)
    {
        results.jobs[job].spans =
            timeline->GetSpans(results.outcome.end, results.jobs[job].collectives);
    }
    m_messages->Finish();
    results.ports = m_sampler->Finish(results.outcome.end);
    results.rates = m_rates ? m_rates->GetResults() : std::vector<RateChange>();
    results.flowSeries = m_flowSampler ? m_flowSampler->Finish() : FlowSeries();
    results.faults = m_faults->GetResults(results.flows, results.outcome.end);
    for (std::size_t i = 0; m_isWhole && i < m_jobs.size(); ++i)
    {
        if (const auto* collector = std::get_if<JobCollector>(&m_jobs[i]))
        {
            results.jobs[i].blame = collector->GetBlame();
        }
    }
    return results;
}

void
RunJobsAlone(const Scenario& scenario,
             RunResults& results,
             const std::function<RunResults(ScenarioRun&)>& run)
{
    for (std::size_t i = 0; i < results.jobs.size(); ++i)
    {
        if (results.jobs[i].status != WorkStatus::DONE)
        {
            continue;
        }
        Simulator::Destroy();
        ScenarioRun alone(scenario, i);
        const std::vector<JobResult> jobs = run(alone).jobs;
        if (jobs.empty())
        {
            return;
        }
        if (jobs.front().status == WorkStatus::DONE)
        {
            results.jobs[i].meanIterationAlone = jobs.front().GetMeanIterationTime();
        }
    }
}

} // namespace ns3::rdma
