// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-stage-memory.h"

#include "rdma-layer-operations.h"

#include <algorithm>
#include <cmath>

namespace ns3::rdma
{

namespace
{

/// Weights and gradients have 16 bits, and Adam three numbers of 32 (Rajbhandari et al., 2020).
double
SumStates(const Layout& layout, uint32_t stage)
{
    constexpr double OPTIMIZER_PER_WEIGHT_BYTE = 12 / Layout::NUMBER_BYTES;
    double bytes = 0;
    for (const WeightSet set : {COMMON_WEIGHTS, EXPERT_WEIGHTS})
    {
        const auto weights = static_cast<double>(layout.SumWeightBytes(stage, set));
        const double shards = layout.CountShards(set);
        bytes += weights *
                 (2 / (layout.KeepsWeights() ? 1 : shards) + OPTIMIZER_PER_WEIGHT_BYTE / shards);
    }
    double largest = 0;
    for (const ModelPart& part :
         layout.KeepsWeights() ? std::vector<ModelPart>() : layout.ListParts(stage, 0))
    {
        largest = std::max(largest, layout.GetShardedBytes(part));
    }
    // The weights in use, those that are fetched ahead, and the gradients.
    return bytes + 3 * largest;
}

} // namespace

uint64_t
EstimateStageMemory(const Layout& layout, uint32_t stage, const std::vector<Pass>& passes)
{
    const std::vector<double> loads = ListExpertLoads(layout);
    const double input = static_cast<double>(layout.activationBytes) /
                         (layout.sequenceParallel ? layout.tensorParallel : 1);
    std::map<ModelPart::Kind, double> kept;
    std::vector<double> ofChunk(layout.GetChunkCount());
    double recomputed = 0;
    for (uint32_t chunk = 0; chunk < ofChunk.size(); ++chunk)
    {
        for (const ModelPart& part : layout.ListParts(stage, chunk))
        {
            const auto [known, isNew] = kept.try_emplace(part.kind, 0);
            for (const LayerOperation& operation :
                 isNew ? ListOperations(layout, part.kind, loads.front())
                       : std::vector<LayerOperation>())
            {
                known->second += operation.keptBytes;
            }
            const bool keepsOnlyInput =
                layout.recompute == Recompute::FULL &&
                (part.kind == ModelPart::DENSE || part.kind == ModelPart::EXPERTS);
            ofChunk[chunk] += keepsOnlyInput ? input : known->second;
            recomputed = std::max(recomputed, keepsOnlyInput ? known->second : 0);
        }
    }
    double held = 0;
    double most = 0;
    for (const Pass& pass : passes)
    {
        held += ofChunk[pass.chunk] * (pass.kind == Pass::FORWARD  ? 1
                                       : pass.kind == Pass::INPUTS ? 0
                                                                   : -1);
        most = std::max(most, held);
    }
    return std::llround(std::min(SumStates(layout, stage) + most + recomputed, 0x1p62));
}

} // namespace ns3::rdma
