// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_LAYER_OPERATIONS_H
#define RDMA_LAYER_OPERATIONS_H

#include "rdma-layout.h"

namespace ns3::rdma
{

/// A call inside a layer.
struct LayerCall
{
    CollectiveKind kind;
    uint64_t bytes; ///< If the experts' loads are even.
    Dimension dimension;
    bool isToExperts{false};
};

/// One piece of a layer's forward pass, and what the backward pass has in its place.
struct LayerOperation
{
    /// Tensor calls can run beside the half of their block that is next to them.
    enum Place : uint8_t
    {
        INSIDE,
        BLOCK_START,
        BLOCK_MIDDLE,
        BLOCK_END,
    };

    std::vector<Kernel> forward{};
    std::vector<Kernel> inputs{};
    std::vector<Kernel> weights{};
    std::optional<LayerCall> forwardCall{};
    std::optional<LayerCall> backwardCall{};
    Place place{INSIDE};
    double keptBytes{0}; ///< Until the backward pass.
};

/// @return The tokens of each place in an expert group, over their mean.
std::vector<double> ListExpertLoads(const Layout& layout);

/// @return What a rank does for a micro-batch in a part of the model, at one of those loads.
std::vector<LayerOperation> ListOperations(const Layout& layout, ModelPart::Kind part, double load);

} // namespace ns3::rdma

#endif // RDMA_LAYER_OPERATIONS_H
