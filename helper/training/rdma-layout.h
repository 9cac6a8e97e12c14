// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_LAYOUT_H
#define RDMA_LAYOUT_H

#include "rdma-training.h"

#include <array>

namespace ns3::rdma
{

/// A layer of a model, or one of its two ends.
struct ModelPart
{
    enum Kind : uint8_t
    {
        EMBEDDING,
        DENSE,
        EXPERTS,
        LOSS,
    };

    Kind kind;
    uint32_t layer{0};
};

/// The two sets of a rank's weights, each with its own copies on other ranks.
enum WeightSet : uint8_t
{
    COMMON_WEIGHTS,
    EXPERT_WEIGHTS,
};

/**
 * A Training that is checked, and whose counts are all set. A stage holds one chunk of the model or
 * several, each of which has a position in the forward pass.
 */
struct Layout : Training
{
    /// The bytes of a weight, a gradient or an activation.
    static constexpr double NUMBER_BYTES = 2;

    /// Ranks that make a call together: so many, each so far from the last.
    struct Axis
    {
        uint32_t size;
        uint32_t stride;
    };

    /// @throws SetupError naming a key that does not fit, and what would.
    explicit Layout(const Training& training);

    uint32_t GetStageRanks() const;

    /// @return The groups of tensor, context or expert calls.
    Axis GetAxis(Dimension dimension) const;

    /// @return The ranks of a stage that hold the same weights.
    Axis GetReplicas(WeightSet set) const;

    /// @return Over how many ranks each expert is split.
    uint32_t GetExpertSplit() const;

    /// @return Those of a micro-batch that one tensor group has.
    double GetTokens() const;

    uint32_t GetChunkCount() const;
    uint32_t GetPosition(uint32_t stage, uint32_t chunk) const;

    /// @return The stage at a position on the way of a chunk's micro-batches, if there is one.
    std::optional<uint32_t> FindStage(int64_t position, uint32_t chunk) const;

    std::vector<ModelPart> ListParts(uint32_t stage, uint32_t chunk) const;

    /// @return What one rank has of a part's weights, before any sharding.
    uint64_t GetWeightBytes(const ModelPart& part, WeightSet set) const;

    /// @return The same of all parts of a stage.
    uint64_t SumWeightBytes(uint32_t stage, WeightSet set) const;

    /// @return Among how many ranks the optimizer's state of those is divided.
    uint32_t CountShards(WeightSet set) const;

    /// @return What of a part's weights a rank has to gather.
    double GetShardedBytes(const ModelPart& part) const;

    /// @return Whether a rank keeps the weights that it has gathered for the whole iteration.
    bool KeepsWeights() const;

  private:
    void CompleteModel();
    void CheckSplits() const;
    void CheckSchedule() const;
    void DealLayers();
    void CheckSize() const;

    std::vector<uint32_t> m_firstLayers; ///< By position.
};

} // namespace ns3::rdma

#endif // RDMA_LAYOUT_H
