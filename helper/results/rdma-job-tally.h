// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_JOB_TALLY_H
#define RDMA_JOB_TALLY_H

#include "rdma-call-tally.h"
#include "rdma-job-result.h"

#include "ns3/rdma-cause-tally.h"
#include "ns3/rdma-job-rank.h"

#include <deque>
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
    /// @param isFast Whether it runs at a fast fidelity.
    JobTally(std::shared_ptr<const JobPlan> plan, bool isFast);

    /// Takes the start of a task, or its end.
    void AddTask(const TaskRecord& record);

    /// Lists what that touches for a rank.
    void ListHotMemory(uint32_t rank, HotMemory& hot) const;

    void AddIterationEnd(uint32_t iteration, Tick end);
    void AddRankEnd(const RankRecord& record);

    /// @return All but the paused time.
    JobResult GetResult() const;

    std::vector<CriticalPath::Item> ListCriticalPath() const;

  private:
    using Intervals = std::vector<std::pair<Tick, Tick>>;

    struct alignas(64) RankState
    {
        uint32_t computing{0}; ///< Tasks may overlap.
        Tick computingSince{0};
        Tick computed{0}; ///< With the time in which it waited for its GPU.
        Tick gpuWait{0};
        uint32_t receiving{0};
        Tick lastReceiveEnd{0};
        uint32_t openCalls{0}; ///< Those of its receives that some rank has not left.
        Intervals waits;       ///< For a sender, since the last time that it had nothing open.
        Intervals hiddenWaits; ///< When it computed while it received, since then.
        Tick bubble{0};        ///< Before then.

        Tick MeasureBubble() const;
        void FoldWaits();
    };

    void StartTask(const TaskRecord& record);
    void EndTask(const TaskRecord& record);
    bool IsReceive(const TaskRecord& record) const;
    void OnCallEnd(const EndedCall& call);
    CauseTally FinishCauses() const;

    std::shared_ptr<const JobPlan> m_plan;
    std::vector<RankState> m_ranks;
    CallTally m_calls;
    CauseTally m_causes;
    std::deque<Milestone> m_iterationEnds;
    Milestone m_start;
    uint32_t m_doneRanks{0};
    RankRecord m_worst{UINT32_MAX, WorkStatus::DONE, 0, ""};
};

} // namespace ns3::rdma

#endif // RDMA_JOB_TALLY_H
