// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_TRAINING_H
#define RDMA_TRAINING_H

#include "rdma-transformer.h"

#include "ns3/rdma-job-plan.h"

namespace ns3::rdma
{

/// What the ranks that hold the same weights divide among themselves.
enum class Sharding : uint8_t
{
    NONE,
    OPTIMIZER, ///< ZeRO-1.
    FULL,      ///< FSDP, or ZeRO-3.
};

/// The order in which a pipeline's stages take their passes.
enum class PipelineSchedule : uint8_t
{
    ONE_F_ONE_B, ///< Interleaved if there are virtual stages.
    GPIPE,
    ZERO_BUBBLE,
    DUAL_PIPE,
};

/// What the backward pass computes again, to save memory.
enum class Recompute : uint8_t
{
    NONE,
    SELECTIVE, ///< The attention itself.
    FULL,
};

/**
 * A model and how it is split over GPUs; see doc/training.rst. What is left unset is derived from
 * the model, or else is zero, or one for a count.
 */
struct Training
{
    static constexpr uint64_t UNSET = UINT64_MAX;

    uint32_t dataParallel{1};
    uint32_t tensorParallel{1};
    uint32_t pipelineParallel{1};
    uint32_t expertParallel{1}; ///< It adds no ranks.
    uint32_t layers{0};         ///< Zero is unset, as with the other counts.
    uint32_t microBatches{0};
    Time forward{Time::Min()};   ///< One GPU's time for one layer and one micro-batch.
    Time backward{Time::Min()};  ///< Twice a given `forward`, if unset.
    Time optimizer{Time::Min()}; ///< Once per iteration, after the gradients are reduced.
    Time jitter{};               ///< Each rank adds a uniform draw up to this to each iteration.
    uint64_t activationBytes{UNSET};     ///< Of one micro-batch, between two layers.
    uint64_t gradientBytes{UNSET};       ///< Of the whole model, experts aside.
    uint64_t expertGradientBytes{UNSET}; ///< Of all experts.
    uint32_t expertsPerToken{0};
    uint64_t bucketBytes{UNSET}; ///< PyTorch's default; with a model, Megatron's.
    ObjectFactory algorithm{};   ///< For reducing gradients; the job chooses if it has no type.

    uint32_t virtualStages{1};
    std::vector<uint32_t> stageLayers{}; ///< In the order of the forward pass; even if empty.
    PipelineSchedule schedule{PipelineSchedule::ONE_F_ONE_B};
    Sharding sharding{Sharding::NONE};
    Recompute recompute{Recompute::NONE};
    bool sequenceParallel{false};

    std::optional<Transformer> model{}; ///< The rest needs it.
    uint32_t contextParallel{1};
    uint32_t sequence{0};
    uint32_t microBatchSize{1};
    uint32_t globalBatchSize{0};
    Precision precision{Precision::BF16};
    bool flashAttention{true};
    std::optional<bool> tensorOverlap{}; ///< As `sequenceParallel`, if empty.
    double expertSkew{0};                ///< The exponent of Zipf's law for the experts' tokens.
    ObjectFactory computeModel{"ns3::rdma::ComputeModel"};

    /// @throws SetupError if there would be too many.
    uint32_t GetRankCount() const;
};

/**
 * @return Each rank's iteration, for JobHelper::SetGraphs(). Ranks are numbered by tensor, then
 * context, then data, then pipeline parallelism.
 * @throws SetupError naming a key that does not fit, and what would.
 */
RankGraphs MakeTrainingGraphs(const Training& training);

} // namespace ns3::rdma

#endif // RDMA_TRAINING_H
