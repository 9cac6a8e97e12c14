// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_STAGE_MEMORY_H
#define RDMA_STAGE_MEMORY_H

#include "rdma-pipeline-schedule.h"

namespace ns3::rdma
{

/// @return The most bytes that a rank of a model's stage holds at one time.
uint64_t EstimateStageMemory(const Layout& layout, uint32_t stage, const std::vector<Pass>& passes);

} // namespace ns3::rdma

#endif // RDMA_STAGE_MEMORY_H
