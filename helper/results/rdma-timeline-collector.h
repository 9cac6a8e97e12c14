// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_TIMELINE_COLLECTOR_H
#define RDMA_TIMELINE_COLLECTOR_H

#include "rdma-job-result.h"

#include "ns3/application-container.h"
#include "ns3/rdma-fidelity.h"
#include "ns3/rdma-job-rank.h"

#include <map>

namespace ns3::rdma
{

/**
 * @ingroup gpu-rdma
 * Records when some ranks of one job compute and communicate.
 */
class TimelineCollector : public Object
{
  public:
    static TypeId GetTypeId();

    /// Takes what JobHelper::Install() returned, before the run.
    void Watch(const ApplicationContainer& ranks);

    /**
     * @param calls Those of the job's result. They tell a receive's bubble from its transfer.
     * @return The spans by rank and start. Under MPI, every process must call it.
     */
    std::vector<Span> GetSpans(const Time& end,
                               const std::vector<CollectiveResult>& calls = {}) const;

  private:
    void OnStart(const TaskRecord& record);
    void OnEnd(const TaskRecord& record);
    void OnReplay(const ReplayRecord& record);
    Tick FindBubbleEnd(const TaskRecord& task, const std::vector<CollectiveResult>& calls) const;

    uint32_t m_ranks{0};
    uint32_t m_maxTasks{0};
    std::shared_ptr<const JobPlan> m_plan;
    std::map<uint32_t, std::vector<TaskRecord>> m_tasks; ///< By rank, in the order of starting.
    std::map<std::pair<uint32_t, uint32_t>, std::size_t>
        m_running; ///< Their places, by rank and task.
    std::map<uint64_t, Tick>
        m_lateSenders; ///< When they entered, by tag, since results may merge calls.
};

} // namespace ns3::rdma

#endif // RDMA_TIMELINE_COLLECTOR_H
