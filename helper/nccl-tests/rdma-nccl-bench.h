// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_NCCL_BENCH_H
#define RDMA_NCCL_BENCH_H

#include "ns3/rdma-call.h"
#include "ns3/rdma-job-result.h"
#include "ns3/rdma-nccl-log.h"

#include <map>
#include <string>

namespace ns3::rdma
{

/// Keys of a scenario by their paths, such as "topology.rate".
using ScenarioKeys = std::map<std::string, std::string>;

/// What was simulated for one size.
struct NcclTiming
{
    double microseconds;
    CollectiveResult call;
};

/**
 * @ingroup gpu-rdma
 * One program of nccl-tests on one cluster.
 */
struct NcclBench
{
    CollectiveKind kind{CollectiveKind::ALL_REDUCE};
    std::string preset{"a100"};
    uint32_t servers{2};
    uint32_t gpusPerServer{0}; ///< Zero is the preset's.
    uint32_t root{0};
    uint32_t warmUps{1};
    uint32_t iterations{1};
    ScenarioKeys keys;

    uint32_t CountRanks() const;

    /// Takes what a log says of its set-up. Keys that are there already stay.
    void Adopt(const NcclLog& log);

    /// Refuses a log whose bandwidths are those of another call or another number of ranks.
    void Check(const NcclLog& log) const;

    /// @param more They win over `keys`. @throws SetupError if the call cannot run or end.
    NcclTiming Time(uint64_t bytes, const ScenarioKeys& more = {}) const;
};

} // namespace ns3::rdma

#endif // RDMA_NCCL_BENCH_H
