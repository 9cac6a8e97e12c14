// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_STAGE_GRAPH_H
#define RDMA_STAGE_GRAPH_H

#include "rdma-layer-work.h"

namespace ns3::rdma
{

/// @return The graph that all ranks of one pipeline stage share.
TaskGraph MakeStageGraph(const Layout& layout,
                         const LayerWork& work,
                         uint32_t stage,
                         const std::vector<Pass>& passes);

} // namespace ns3::rdma

#endif // RDMA_STAGE_GRAPH_H
