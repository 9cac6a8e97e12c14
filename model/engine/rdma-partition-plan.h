// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_PARTITION_PLAN_H
#define RDMA_PARTITION_PLAN_H

#include "ns3/rdma-ticks.h"

#include <cstdint>
#include <vector>

namespace ns3::rdma
{

/**
 * @ingroup gpu-rdma
 * Which nodes must run together, and how far apart in time the groups may drift.
 */
struct PartitionPlan
{
    std::vector<uint32_t> partitionOfNode; ///< Indexed by node id.
    uint32_t partitions{0};
    Tick lookahead{NEVER}; ///< The shortest delay between two partitions.
    /// Two sides such that every channel between partitions joins one to the other, as the odd and
    /// even tiers of a tree do. Empty if there are none.
    std::vector<uint8_t> sideOfPartition;
    /// Partitions of one colour have no channel between them.
    std::vector<std::size_t> colourOfPartition;
};

/**
 * Splits all of the simulation's nodes along point-to-point channels.
 * @param minDelay Channels with a shorter `Delay`, or none, keep their nodes together, unless two
 * processes run them.
 */
PartitionPlan PlanPartitions(const Time& minDelay);

} // namespace ns3::rdma

#endif // RDMA_PARTITION_PLAN_H
