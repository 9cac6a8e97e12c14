// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-job-helper.h"

#include "rdma-job-numbers.h"
#include "rdma-job-wiring.h"
#include "rdma-work-memory.h"

#include "ns3/rdma-call-planner.h"
#include "ns3/rdma-gpu.h"
#include "ns3/rdma-job-rank.h"
#include "ns3/rdma-job-replay.h"
#include "ns3/rdma-outline.h"
#include "ns3/rdma-processes.h"
#include "ns3/rdma-result-text.h"

#include <iostream>

namespace ns3::rdma
{

namespace
{

template <typename Function>
auto
WithinJob(const std::string& name, Function function)
{
    try
    {
        return function();
    }
    catch (const SetupError& error)
    {
        throw SetupError("job \"", name, "\": ", error.what());
    }
}

/// Refuses a precision that a GPU lacks. @return A warning if the model does not fit one.
std::string
CheckModel(const JobPlan& plan, const ApplicationContainer& ranks)
{
    std::pair<uint64_t, uint64_t> worst{0, 0};
    for (uint32_t rank = 0; rank < ranks.GetN(); ++rank)
    {
        const std::optional<ModelShare>& share = plan.GetGraph(rank).GetModelShare();
        const Gpu& gpu = *Gpu::Of(ranks.Get(rank)->GetNode());
        if (share && gpu.GetPeakFlops(share->precision) == 0)
        {
            throw SetupError(
                "precision fp8 needs a GPU that has it, such as an h100; bf16 would fit");
        }
        if (share && share->memoryBytes > gpu.memoryBytes)
        {
            worst = std::max(worst, {share->memoryBytes, gpu.memoryBytes});
        }
    }
    return worst.first == 0
               ? ""
               : Concat(
                     "its layout does not fit: it needs ",
                     (worst.first + (1 << 30) - 1) >> 30,
                     " GiB of memory on a GPU that has ",
                     worst.second >> 30,
                     " GiB; try sharding, recompute, more parallelism or a smaller microBatchSize");
}

} // namespace

JobHelper::JobHelper(std::string name)
    : m_settings{std::move(name)}
{
}

void
JobHelper::AddCompute(const Time& duration, const Time& jitter)
{
    AddCompute(std::vector<Time>{duration}, jitter);
}

void
JobHelper::AddCompute(const std::vector<Time>& durations, const Time& jitter)
{
    AddStep(ComputeTask{durations, jitter});
}

void
JobHelper::AddCollective(const Call& call, const std::string& type)
{
    AddStep(
        CollectiveTask{call, type.empty() ? ObjectFactory() : MakePlugInFactory<Collective>(type)});
}

void
JobHelper::AddStep(TaskGraph::Task task, uint32_t stream, const std::vector<uint32_t>& after)
{
    m_steps.Append(std::move(task), stream, after);
}

void
JobHelper::SetLibrary(const std::string& type)
{
    m_settings.wishes.tuner = LookUpPlugIn(type, Tuner::GetTypeId());
}

void
JobHelper::SetAlgorithm(const std::string& type)
{
    for (const CollectiveKind kind :
         MakePlugInFactory<Collective>(type).Create<Collective>()->GetKinds())
    {
        SetAlgorithm(kind, type);
    }
}

void
JobHelper::SetAlgorithm(CollectiveKind kind, const std::string& type)
{
    m_settings.algorithms[kind] = MakePlugInFactory<Collective>(type);
}

void
JobHelper::SetProtocol(Protocol protocol)
{
    m_settings.wishes.protocol = protocol;
}

void
JobHelper::SetChannels(uint32_t channels)
{
    m_settings.wishes.channels = channels;
}

void
JobHelper::SetGraphs(RankGraphs graphs)
{
    m_graphs = std::move(graphs);
}

void
JobHelper::SetIterations(uint32_t iterations)
{
    m_settings.iterations = iterations;
}

void
JobHelper::SetStartTime(const Time& start)
{
    m_start = start;
}

Time
JobHelper::GetStartTime() const
{
    return m_start;
}

void
JobHelper::SetTransport(const std::string& type)
{
    m_settings.messaging.transport = LookUpPlugIn(type, Transport::GetTypeId());
}

void
JobHelper::SetRanksPerHost(uint32_t ranks)
{
    m_ranksPerHost = ranks;
}

void
JobHelper::SetHostsPerRank(uint32_t hosts)
{
    m_hostsPerRank = hosts;
    m_settings.hasHostPerNic = hosts > 1;
}

void
JobHelper::SetGpuSettings(GpuSettings settings)
{
    m_gpuSettings = std::move(settings);
}

void
JobHelper::SetQueuePairs(uint32_t queuePairs)
{
    m_settings.messaging.queuePairs = queuePairs;
}

void
JobHelper::SetNumber(uint16_t number)
{
    m_number = number;
}

void
JobHelper::SetLearnsVolume(bool learns)
{
    m_settings.learnsVolume = learns;
}

const std::string&
JobHelper::GetName() const
{
    return m_settings.name;
}

void
JobHelper::CheckTimes(const TaskGraph& graph, uint32_t ranks) const
{
    double seconds = m_start.GetSeconds();
    for (uint32_t task = 0; task < graph.GetSize(); ++task)
    {
        const auto* compute = std::get_if<ComputeTask>(&graph.GetTask(task));
        if (compute == nullptr)
        {
            continue;
        }
        if (compute->durations.size() != 1 && compute->durations.size() != ranks)
        {
            throw SetupError("it has ",
                             ranks,
                             " ranks, but a step with ",
                             compute->durations.size(),
                             " compute times");
        }
        const auto [shortest, longest] =
            std::minmax_element(compute->durations.begin(), compute->durations.end());
        if (std::min({*shortest, compute->jitter, compute->hostJitter}).IsStrictlyNegative())
        {
            throw SetupError("it has a negative time");
        }
        seconds +=
            (*longest + compute->jitter + compute->hostJitter).GetSeconds() * m_settings.iterations;
    }
    if (m_start.IsStrictlyNegative() || seconds > Days(MAX_RUN_DAYS).GetSeconds())
    {
        throw SetupError("it starts before 0, or computes for longer than the limit of ",
                         MAX_RUN_DAYS,
                         " days");
    }
}

std::shared_ptr<JobPlan>
JobHelper::MakePlan(uint32_t hosts, uint16_t number, Gpu::Generation generation) const
{
    if (m_hostsPerRank == 0 || hosts % m_hostsPerRank != 0)
    {
        throw SetupError(hosts, " hosts are no multiple of the ", m_hostsPerRank, " of a rank");
    }
    const uint64_t ranks = uint64_t{hosts} / m_hostsPerRank * m_ranksPerHost;
    const uint32_t queuePairs = m_settings.messaging.queuePairs;
    for (const auto& [what, count, most] :
         {std::tuple<const char*, uint64_t, uint64_t>{"ranks", ranks, MAX_RANKS},
          {"iterations", m_settings.iterations, JobPlan::MAX_ITERATIONS},
          {"queue pairs", queuePairs, MAX_QUEUE_PAIRS}})
    {
        if (count == 0 || count > most)
        {
            throw SetupError("it has ", count, " ", what, ", but needs 1 to ", most);
        }
    }
    // Each rank sets a queue pair number aside for every peer.
    if (constexpr uint64_t NUMBERS = 1 << 30; ranks * m_ranksPerHost * 2 * MAX_STRIPES > NUMBERS)
    {
        throw SetupError("the ranks of one host would need more than ",
                         NUMBERS,
                         " queue pair numbers");
    }
    if (!m_graphs.empty() && m_steps.GetSize() > 0)
    {
        throw SetupError("it has both steps and task graphs");
    }
    const RankGraphs graphs =
        m_graphs.empty() ? RankGraphs{std::make_shared<TaskGraph>(m_steps)} : m_graphs;
    for (const auto& graph : std::set(graphs.begin(), graphs.end()))
    {
        CheckTimes(*graph, ranks);
    }
    JobSettings settings = m_settings;
    settings.messaging.job = number;
    const auto tuner = ObjectFactory(ChooseTuner(settings, generation).GetName()).Create<Tuner>();
    settings.messaging.queuePairs =
        std::clamp(queuePairs * tuner->CountConnections(), 1U, MAX_STRIPES);
    return std::make_shared<JobPlan>(std::move(settings), graphs, ranks);
}

void
JobHelper::CheckNics(const JobPlan& plan, const NodeContainer& hosts) const
{
    const uint32_t nics = plan.GetNicCount();
    if (m_hostsPerRank > 1 && m_hostsPerRank != nics)
    {
        throw SetupError("a rank has ", m_hostsPerRank, " hosts, but uses ", nics, " NICs");
    }
    for (uint32_t i = 0; nics > m_hostsPerRank && i < hosts.GetN(); ++i)
    {
        if (Outline::Of(hosts.Get(i)).GetEnds().size() < nics ||
            GetTransport() != VerbsTransport::GetTypeId())
        {
            throw SetupError("its ranks use ",
                             nics,
                             " NICs, so each needs so many hosts, or a host with so many ports "
                             "over rocev2, infiniband or uet");
        }
    }
}

void
JobHelper::Check(uint32_t hosts) const
{
    WithinJob(GetName(), [&] { MakePlan(hosts, 1, Gpu::NO_GENERATION); });
}

std::vector<MemoryUse>
JobHelper::ListMemoryUses(const JobSite& site) const
{
    return WithinJob(GetName(), [&] {
        const std::shared_ptr<JobPlan> plan =
            MakePlan(site.directory.ranks.size() / std::max(m_ranksPerHost, 1U),
                     1,
                     site.costs.generation);
        plan->Place(site.directory, site.costs);
        return rdma::ListMemoryUses(*plan, site);
    });
}

uint32_t
JobHelper::GetRanksPerHost() const
{
    return m_ranksPerHost;
}

TypeId
JobHelper::GetTransport() const
{
    return m_settings.messaging.transport;
}

ApplicationContainer
JobHelper::Install(const NodeContainer& hosts) const
{
    return WithinJob(GetName(), [&] {
        std::set<uint32_t> seen;
        for (auto host = hosts.Begin(); host != hosts.End(); ++host)
        {
            if (!Outline::Of(*host).GetLike<Nic>() || !seen.insert((*host)->GetId()).second)
            {
                throw SetupError("node ", (*host)->GetId(), " is not a host, or is listed twice");
            }
            Gpu::Of(*host)->ApplyPreset(m_gpuSettings);
        }
        const std::shared_ptr<JobPlan> plan = MakePlan(
            hosts.GetN(),
            m_number != NO_JOB ? m_number : FindNextJobNumber(),
            hosts.GetN() > 0 ? Gpu::Of(hosts.Get(0))->GetGeneration() : Gpu::NO_GENERATION);
        CheckNics(*plan, hosts);
        std::vector<std::shared_ptr<RankDirectory>> directories(plan->GetNicCount());
        for (std::shared_ptr<RankDirectory>& ofNic : directories)
        {
            ofNic = std::make_shared<RankDirectory>();
            ofNic->ranks.resize(plan->GetRankCount());
        }
        const std::shared_ptr<RankDirectory>& directory = directories.front();
        const Ptr<Coordinator> coordinator = Coordinator::Of(hosts.Get(0));
        const auto replay =
            coordinator ? std::make_shared<JobReplay>(coordinator, plan->GetRankCount()) : nullptr;
        ApplicationContainer ranks;
        for (uint32_t number = 0; number < plan->GetRankCount(); ++number)
        {
            const auto rank = CreateObject<JobRank>();
            rank->SetStartTime(m_start);
            const uint32_t host = number / m_ranksPerHost * m_hostsPerRank;
            hosts.Get(host)->AddApplication(rank);
            rank->Join(plan, number, directory, replay);
            for (uint32_t nic = 1; nic < directories.size(); ++nic)
            {
                rank->AddNic(hosts.Get(host + nic % m_hostsPerRank), directories[nic]);
            }
            ranks.Add(rank);
        }
        for (const std::shared_ptr<RankDirectory>& ofNic : directories)
        {
            ShareAddresses(*ofNic);
        }
        // When a script will stop the run is not known, so only its beginning is sure to come.
        JobSite site{*directory,
                     Outline::Of(hosts.Get(0)).Ask([&] { return EstimateCosts(hosts.Get(0)); }),
                     Gpu::Of(hosts.Get(0))->RelaysAcrossRails(),
                     TimeStep(1)};
        site.isFast = static_cast<bool>(coordinator);
        site.costs.reducesInNetwork =
            site.costs.reducesInNetwork && GetTransport() == VerbsTransport::GetTypeId();
        // With several NICs, each message says which one it takes.
        plan->Place(*directory,
                    site.costs,
                    directories.size() == 1 ? FindReach(*directory) : Reach());
        BuildCircuits(*plan, *directory);
        Processes::SetUpTogether([&] { RequireMemory(rdma::ListMemoryUses(*plan, site)); });
        if (const std::string warning = CheckModel(*plan, ranks);
            !warning.empty() && Processes::GetOwn() == 0)
        {
            std::clog << "gpu-rdma: warning: job \"" << FormatPrintable(GetName())
                      << "\": " << warning << "\n";
        }
        AssignStreams(ranks, GetFirstJobStream(plan->GetSettings().messaging.job));
        return ranks;
    });
}

int64_t
JobHelper::AssignStreams(const ApplicationContainer& ranks, int64_t stream)
{
    int64_t next = stream;
    for (auto rank = ranks.Begin(); rank != ranks.End(); ++rank)
    {
        next += DynamicCast<JobRank>(*rank)->AssignJitterStream(next);
    }
    return next - stream;
}

} // namespace ns3::rdma
