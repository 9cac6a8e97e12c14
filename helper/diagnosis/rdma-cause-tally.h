// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_CAUSE_TALLY_H
#define RDMA_CAUSE_TALLY_H

#include "rdma-critical-path.h"
#include "rdma-diagnosis.h"

#include "ns3/rdma-job-rank.h"

#include <boost/unordered/unordered_flat_map.hpp>

namespace ns3::rdma
{

/**
 * @ingroup gpu-rdma
 * Follows what each task of a job has waited for. A task starts because its rank has just ended
 * another, and a call ends because its last rank has entered.
 */
class CauseTally
{
  public:
    /// @param isInOrder Whether the reports of all ranks come in the order of time.
    CauseTally(std::shared_ptr<const JobPlan> plan, bool isInOrder);

    /// Takes the start of a task, its match, or its end.
    void AddTask(const TaskRecord& record);

    void ListHotMemory(uint32_t rank, HotMemory& hot) const;

    /// Works through the reports that it holds back. Call it before the next two.
    void Finish();

    /// @param time How long the whole job took for it.
    Breakdown GetBreakdown(uint32_t iteration, Tick time) const;

    /// @return That of the task that ended last.
    std::vector<CriticalPath::Item> ListCriticalPath() const;

  private:
    /// What led up to a task's start or end.
    struct Past
    {
        CriticalPath path;
        Tick since{0}; ///< The waits count from here, and only if the rank is idle since then.
        Breakdown waits{};
    };

    struct alignas(64) RankState
    {
        uint32_t computing{0};
        uint32_t endedTasks{0};
        Tick since{NEVER}; ///< When it last began or ceased to compute, or began an iteration.
        Past last;
        RecentMap<uint32_t, Past> running;
        Breakdown sums{};
    };

    struct OpenCall
    {
        CriticalPath path; ///< Of the last to enter so far.
        Tick lastEntry;
        uint32_t lastRank;
        uint32_t ranksLeft;
        uint32_t form;
        uint8_t nic;
        Cause transfer;
        Cause wait;
        std::optional<uint32_t> eagerSender; ///< It waits for nobody.
        Tick senderEntry{0};
    };

    struct Report
    {
        Tick time;
        TaskRecord record;
    };

    void TakeReportsBefore(Tick time);
    void Take(const TaskRecord& record);
    bool Computes(const TaskRecord& record) const;
    void Start(const TaskRecord& record);
    void Enter(const TaskRecord& record, const CriticalPath& path);
    void End(const TaskRecord& record);
    void Leave(const TaskRecord& record, RankState& rank);
    static void CountIdleTime(RankState& rank, Tick now);

    std::shared_ptr<const JobPlan> m_plan;
    std::vector<RankState> m_ranks;
    boost::unordered_flat_map<uint64_t, OpenCall> m_calls; ///< By tag.
    std::deque<Breakdown::Sums> m_iterations;
    bool m_hasPipeline{false};
    Tick m_lastEnd{0};
    uint32_t m_lastRank{0};

    std::vector<Tick> m_reached; ///< By each rank's reports; empty if they come in order.
    std::vector<Report> m_held;
    std::size_t m_mostHeld{0};
};

} // namespace ns3::rdma

#endif // RDMA_CAUSE_TALLY_H
