// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_JOB_TALLY_H
#define RDMA_JOB_TALLY_H

#include "rdma-job-result.h"

#include "ns3/rdma-job-rank.h"

#include <map>
#include <memory>
#include <optional>
#include <vector>

namespace ns3::rdma
{

/**
 * @ingroup gpu-rdma
 * Turns the reports of a job's ranks into its result. Each rank's must come in order; how those of
 * different ranks mix makes no difference.
 */
class JobTally
{
  public:
    explicit JobTally(std::shared_ptr<const JobPlan> plan);

    /// Takes the start of a task, or its end.
    void AddTask(const TaskRecord& record);
    void AddIterationEnd(uint32_t iteration, Tick end);
    void AddRankEnd(const RankRecord& record);

    /// @return All but the paused time.
    JobResult GetResult() const;

  private:
    /// Something that each rank reaches once.
    struct Milestone
    {
        uint32_t ranks{0};
        Tick first{NEVER};
        Tick last{0};

        void Reach(Tick time);

        /// @return When the last of so many ranks reached it, if all did.
        std::optional<Time> GetLast(uint32_t all) const;
    };

    struct CallRecord
    {
        Milestone entry;
        Milestone exit;
        long double rankTicks{0};  ///< Exact up to 2^64.
        std::vector<Tick> entries; ///< By place in the group, until all have entered.
        std::optional<Imbalance> imbalance;
    };

    struct RankState
    {
        uint32_t computing{0}; ///< Tasks may overlap.
        Tick computingSince{0};
        Tick computed{0};
    };

    void StartTask(const TaskRecord& record);
    void EndTask(const TaskRecord& record);
    std::vector<CollectiveResult> GetCollectives() const;
    std::string DescribeAbsence() const;

    std::shared_ptr<const JobPlan> m_plan;
    std::vector<RankState> m_ranks;
    std::map<std::pair<uint32_t, uint32_t>, CallRecord> m_calls; ///< By iteration and call.
    std::vector<Milestone> m_iterationEnds;
    Milestone m_start;
    uint32_t m_doneRanks{0};
    RankRecord m_worst{UINT32_MAX, WorkStatus::DONE, 0, ""};
};

} // namespace ns3::rdma

#endif // RDMA_JOB_TALLY_H
