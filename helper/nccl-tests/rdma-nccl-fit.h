// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_NCCL_FIT_H
#define RDMA_NCCL_FIT_H

#include "rdma-nccl-bench.h"

#include <vector>

namespace ns3::rdma
{

/// One size of a log, and how to simulate it.
struct NcclSample
{
    const NcclBench* bench;
    NcclLog::Row row;
};

/**
 * Fits the costs of the samples' preset, with the least relative error. A few far outliers count
 * little, and a cost that the samples say little of stays near the preset's.
 * @return The keys of a scenario that hold them.
 */
ScenarioKeys FitNcclCosts(const std::vector<NcclSample>& samples);

} // namespace ns3::rdma

#endif // RDMA_NCCL_FIT_H
