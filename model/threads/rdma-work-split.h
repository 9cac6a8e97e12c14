// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_WORK_SPLIT_H
#define RDMA_WORK_SPLIT_H

#include <cstdint>
#include <vector>

namespace ns3::rdma
{

/**
 * @ingroup gpu-rdma
 * A row of items cut into runs, and those dealt out to threads.
 */
struct WorkSplit
{
    std::vector<uint32_t> runEnds;    ///< In items.
    std::vector<uint32_t> threadEnds; ///< In runs.
};

/// Gives each thread about equal weight. Its runs grow shorter, so that the last ones, which others
/// may take over, even out what the weights missed.
WorkSplit SplitWork(const std::vector<uint32_t>& weights, uint32_t threads);

} // namespace ns3::rdma

#endif // RDMA_WORK_SPLIT_H
