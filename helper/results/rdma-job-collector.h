// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_JOB_COLLECTOR_H
#define RDMA_JOB_COLLECTOR_H

#include "rdma-job-result.h"

#include "ns3/application-container.h"
#include "ns3/rdma-job-rank.h"

#include <memory>

namespace ns3::rdma
{

class JobTally;
class PauseClock;

/**
 * @ingroup gpu-rdma
 * Records the iterations and collectives of one job. It must stay in place until the run is over.
 */
class JobCollector
{
  public:
    /// Takes what JobHelper::Install() returned.
    explicit JobCollector(const ApplicationContainer& ranks);
    ~JobCollector();
    JobCollector(const JobCollector&) = delete;
    JobCollector& operator=(const JobCollector&) = delete;

    /// Under MPI, every process must call it.
    JobResult GetResult() const;

    /// @return The GPUs and links that have lengthened its critical path, the costliest first. Call
    /// it after the run and before Simulator::Destroy(); under MPI, in every process.
    std::vector<Culprit> GetBlame() const;

  private:
    struct IterationEnd
    {
        uint32_t iteration;
        Tick time;
    };

    void OnTask(const TaskRecord& record);
    void OnIterationEnd(uint32_t iteration, Time end);
    void OnRankEnd(const RankRecord& record);
    void AddRankEnds(JobTally& tally) const;
    JobTally GatherTally() const;

    ApplicationContainer m_ranks;
    std::optional<ModelResult> m_model;
    std::unique_ptr<JobTally> m_tally;
    bool m_canBePaused{false};
    std::vector<std::unique_ptr<PauseClock>> m_pauses; ///< By rank.
    std::vector<uint8_t> m_hasStarted;
    // With several processes, reports wait here until all are gathered.
    std::vector<RankRecord> m_rankEnds;
    std::vector<TaskRecord> m_tasks;
    std::vector<IterationEnd> m_iterationEnds;
};

} // namespace ns3::rdma

#endif // RDMA_JOB_COLLECTOR_H
