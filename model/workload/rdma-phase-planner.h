// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_PHASE_PLANNER_H
#define RDMA_PHASE_PLANNER_H

#include "rdma-job-plan.h"
#include "rdma-task-graph.h"

#include "ns3/rdma-job-meter.h"

#include <map>

namespace ns3::rdma
{

/**
 * @ingroup gpu-rdma
 * Tells a rank's JobMeter where its phases of communication begin, and how large they are. A phase
 * is a call and all calls that follow from it with no compute between.
 */
class PhasePlanner
{
  public:
    /// Gives what the rank sends over the network in a call, if that is known.
    using Measure = std::function<std::optional<uint64_t>(uint32_t call)>;

    PhasePlanner(const JobPlan& plan, uint32_t rank, JobMeter& meter, Measure measure);

    void BeginIteration(uint32_t iteration);

    /// The rank enters a call.
    void OnEnter(uint32_t task);

    /// It leaves one.
    void OnLeave();

  private:
    std::optional<uint64_t> GetBytes(uint32_t task);

    const JobPlan& m_plan;
    uint32_t m_rank;
    const TaskGraph& m_graph;
    JobMeter& m_meter;
    Measure m_measure;
    std::map<std::pair<uint32_t, uint32_t>, std::optional<uint64_t>> m_bytes; ///< By form and NIC.
    std::vector<bool> m_announced;
    uint32_t m_openCalls{0};
};

} // namespace ns3::rdma

#endif // RDMA_PHASE_PLANNER_H
