// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_JOB_HELPER_H
#define RDMA_JOB_HELPER_H

#include "ns3/application-container.h"
#include "ns3/node-container.h"
#include "ns3/rdma-call.h"
#include "ns3/rdma-gpu.h"
#include "ns3/rdma-job-meter.h"
#include "ns3/rdma-job-plan.h"
#include "ns3/rdma-plug-in-factory.h"
#include "ns3/rdma-task-graph.h"

namespace ns3::rdma
{

struct JobSite;
struct MemoryUse;

/**
 * @ingroup gpu-rdma
 * Installs a training job. Its ranks each run a list of steps, in order, for some iterations, or
 * else task graphs of their own.
 */
class JobHelper
{
  public:
    static constexpr uint32_t MAX_QUEUE_PAIRS = MAX_STRIPES;

    explicit JobHelper(std::string name);

    /// Appends a step of the same length on every rank, plus a uniform draw up to `jitter`.
    void AddCompute(const Time& duration, const Time& jitter = Time(0));

    /// Appends a step with a length for each rank.
    void AddCompute(const std::vector<Time>& durations, const Time& jitter = Time(0));

    /// Appends the first kind of call of a Collective, by TypeId name and pairs of attribute and
    /// value.
    template <typename... Attributes>
    void AddCollective(const std::string& type, uint64_t bytes, Attributes&&... attributes)
    {
        const ObjectFactory algorithm =
            MakePlugInFactory<Collective>(type, std::forward<Attributes>(attributes)...);
        AddStep(
            CollectiveTask{{algorithm.Create<Collective>()->GetKinds().front(), bytes}, algorithm});
    }

    /// Appends a call of all ranks. With no TypeId name, the algorithm is chosen by size and
    /// topology.
    void AddCollective(const Call& call, const std::string& type = "");

    /// Appends any step. It follows the last one of its stream, and those that `after` numbers.
    void AddStep(TaskGraph::Task task,
                 uint32_t stream = 0,
                 const std::vector<uint32_t>& after = {});

    /// Chooses the Tuner by TypeId name. By default it is NCCL's on a GPU preset, and else
    /// "ns3::rdma::IdealTuner".
    void SetLibrary(const std::string& type);

    /// Forces a Collective, by TypeId name, on all calls that it computes and that name none.
    void SetAlgorithm(const std::string& type);

    /// The same for one kind of call.
    void SetAlgorithm(CollectiveKind kind, const std::string& type);

    /// Forces a protocol on all calls that name none.
    void SetProtocol(Protocol protocol);

    /// Likewise a number of channels.
    void SetChannels(uint32_t channels);

    /// Gives the ranks these graphs in place of steps: one for all, or one for each.
    void SetGraphs(RankGraphs graphs);

    /// Sets how often the steps run; once by default.
    void SetIterations(uint32_t iterations);

    /// Sets when the first iteration starts; at 0 by default.
    void SetStartTime(const Time& start);
    Time GetStartTime() const;

    /// Chooses the Transport by TypeId name; "ns3::rdma::VerbsTransport" by default.
    void SetTransport(const std::string& type);

    /// Sets how many consecutive ranks share a host; 1 by default.
    void SetRanksPerHost(uint32_t ranks);

    /// Sets how many consecutive hosts a rank has, one for each NIC that its messages name. With 1,
    /// the default, those NICs are the ports of its host.
    void SetHostsPerRank(uint32_t hosts);

    /// Gives the GPUs of its hosts these attributes, where the user has set no default.
    void SetGpuSettings(GpuSettings settings);

    /// Sets over how many queue pairs a connection to another server is spread; 1 by default.
    void SetQueuePairs(uint32_t queuePairs);

    /// Sets the number in job tags, from 1. By default it follows those of the jobs installed
    /// before.
    void SetNumber(uint16_t number);

    /// Whether job tags take a phase's volume from the last iteration, and not from the steps.
    void SetLearnsVolume(bool learns);

    const std::string& GetName() const;

    /// Refuses a job that cannot run on so many hosts. @throws SetupError.
    void Check(uint32_t hosts) const;

    /// @return What it would take there. @throws SetupError as Install() does.
    std::vector<MemoryUse> ListMemoryUses(const JobSite& site) const;

    uint32_t GetRanksPerHost() const;
    TypeId GetTransport() const;

    /// @return The JobRanks, host by host. @throws SetupError if the job cannot run there.
    ApplicationContainer Install(const NodeContainer& hosts) const;

    /// Fixes the random streams of what Install() returned. @return How many that took.
    static int64_t AssignStreams(const ApplicationContainer& ranks, int64_t stream);

  private:
    std::shared_ptr<JobPlan> MakePlan(uint32_t hosts,
                                      uint16_t number,
                                      Gpu::Generation generation) const;
    void CheckNics(const JobPlan& plan, const NodeContainer& hosts) const;
    void CheckTimes(const TaskGraph& graph, uint32_t ranks) const;

    JobSettings m_settings;
    TaskGraph m_steps;
    RankGraphs m_graphs;
    Time m_start;
    uint32_t m_ranksPerHost{1};
    uint32_t m_hostsPerRank{1};
    GpuSettings m_gpuSettings;
    uint16_t m_number{NO_JOB};
};

} // namespace ns3::rdma

#endif // RDMA_JOB_HELPER_H
