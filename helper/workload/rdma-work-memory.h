// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_WORK_MEMORY_H
#define RDMA_WORK_MEMORY_H

#include "ns3/nstime.h"
#include "ns3/rdma-federation.h"
#include "ns3/rdma-flow.h"
#include "ns3/rdma-job-plan.h"
#include "ns3/rdma-memory-limit.h"

#include <optional>
#include <vector>

namespace ns3::rdma
{

/// The memory that a flow takes from its input to its row of results.
constexpr double FLOW_BYTES = 310;
/// The same for a task of a graph, with its share of a call.
constexpr double TASK_BYTES = 270;

/// What the memory of a job depends on, besides its plan.
struct JobSite
{
    RankDirectory directory;
    GroupCosts costs;
    bool relaysAcrossRails;
    std::optional<Time> duration{}; ///< From its start until the run is stopped.
    uint32_t timelineRanks{0};      ///< The attributes of its TimelineCollector.
    uint32_t timelineTasks{0};
    bool isFast{false}; ///< Its fidelity.
};

/// @return What a job that is placed will take, by its largest parts.
std::vector<MemoryUse> ListMemoryUses(const JobPlan& plan, const JobSite& site);

/// The same for a federated job, which may be stopped after so long.
std::vector<MemoryUse> ListMemoryUses(const Federation& federation,
                                      const std::optional<Time>& duration);

/// The same for flows. @param bytesPerSecond Of each node's links together.
std::vector<MemoryUse> ListMemoryUses(const std::vector<Flow>& flows,
                                      const std::vector<double>& bytesPerSecond,
                                      const std::optional<Time>& stop);

} // namespace ns3::rdma

#endif // RDMA_WORK_MEMORY_H
