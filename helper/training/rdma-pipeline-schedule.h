// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_PIPELINE_SCHEDULE_H
#define RDMA_PIPELINE_SCHEDULE_H

#include "rdma-layout.h"

namespace ns3::rdma
{

/// One micro-batch's way through one chunk of a stage.
struct Pass
{
    enum Kind : uint8_t
    {
        FORWARD,
        BACKWARD,
        INPUTS,  ///< The half of a backward pass that the previous stage waits for.
        WEIGHTS, ///< The other half.
    };

    Kind kind;
    uint32_t chunk;
    bool joinsPrevious{
        false}; ///< The two take turns on the GPU, each while the other is in a call.
};

/// @return A stage's passes in order. Each chunk takes its micro-batches in order too.
std::vector<Pass> ListPasses(const Layout& layout, uint32_t stage);

} // namespace ns3::rdma

#endif // RDMA_PIPELINE_SCHEDULE_H
