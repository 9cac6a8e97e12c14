// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-layout.h"

#include "ns3/rdma-even-parts.h"
#include "ns3/rdma-setup-error.h"
#include "ns3/rdma-work-memory.h"

#include <cmath>
#include <functional>
#include <numeric>
#include <utility>

namespace ns3::rdma
{

namespace
{

/// Of all stages together, whatever their ranks.
constexpr uint32_t MAX_PASSES = 1 << 24;

/// @return Such as "1, 2 or 4": the divisors of a number that pass a test.
std::string
ListDivisors(uint64_t number, const std::function<bool(uint64_t)>& fits = {})
{
    std::string list;
    std::string last;
    for (uint64_t divisor = 1; divisor <= std::min<uint64_t>(number, MAX_RANKS); ++divisor)
    {
        if (number % divisor == 0 && (!fits || fits(divisor)))
        {
            list += (list.empty() ? "" : ", ") + std::exchange(last, Concat(divisor));
        }
    }
    return list.empty() ? last : Concat(list, " or ", last);
}

void
RequireDivisor(const char* key, uint64_t value, const std::string& what, uint64_t whole)
{
    if (whole % value != 0)
    {
        throw SetupError(key,
                         " (",
                         value,
                         ") must divide ",
                         what,
                         " (",
                         whole,
                         "); ",
                         ListDivisors(whole),
                         " would fit");
    }
}

/// @return The multiples of a step on either side of a value, from `least` on.
std::string
ListNeighbours(uint64_t value, uint64_t step, uint64_t least)
{
    const uint64_t below = value / step * step;
    return below < least ? Concat(least) : Concat(below, " or ", below + step);
}

void
RefuseWithoutModel(const Training& training)
{
    for (const auto& [key, isSet] :
         {std::pair{"contextParallel", training.contextParallel > 1},
          {"sequence", training.sequence > 0},
          {"microBatchSize", training.microBatchSize > 1 && training.globalBatchSize == 0},
          {"recompute selective", training.recompute == Recompute::SELECTIVE},
          {"precision", training.precision != Precision::BF16},
          {"flashAttention", !training.flashAttention},
          {"tensorOverlap", training.tensorOverlap.value_or(false)},
          {"expertSkew", training.expertSkew != 0},
          {"computeModel", training.computeModel.GetTypeId() != ComputeModel::GetTypeId()}})
    {
        if (isSet)
        {
            throw SetupError(key, " needs a model");
        }
    }
}

} // namespace

Layout::Layout(const Training& training)
    : Training(training)
{
    GetRankCount();
    if (std::min({expertParallel, virtualStages, microBatchSize}) == 0 || bucketBytes == 0)
    {
        throw SetupError(
            "expertParallel, virtualStages, microBatchSize and bucketSize must be at least 1");
    }
    if (const uint64_t round = uint64_t{microBatchSize} * dataParallel;
        microBatches == 0 && globalBatchSize % round != 0)
    {
        throw SetupError("globalBatchSize (",
                         globalBatchSize,
                         ") must be a multiple of microBatchSize times dataParallel (",
                         round,
                         "); ",
                         ListNeighbours(globalBatchSize, round, round),
                         " would fit");
    }
    microBatches = microBatches > 0 ? microBatches
                                    : std::max(globalBatchSize / dataParallel / microBatchSize, 1U);
    backward = backward == Time::Min() && forward != Time::Min() ? 2 * forward : backward;
    if (model)
    {
        CompleteModel();
    }
    else
    {
        RefuseWithoutModel(training);
        for (Time* time : {&forward, &backward, &optimizer})
        {
            *time = *time == Time::Min() ? Time(0) : *time;
        }
        for (uint64_t* bytes : {&activationBytes, &gradientBytes, &expertGradientBytes})
        {
            *bytes = *bytes == UNSET ? 0 : *bytes;
        }
        bucketBytes = bucketBytes == UNSET ? 25 << 20 : bucketBytes;
    }
    layers = std::max(layers, 1U);
    expertsPerToken = std::max(expertsPerToken, 1U);
    CheckSplits();
    CheckSchedule();
    CheckSize();
    DealLayers();
}

void
Layout::CompleteModel()
{
    Transformer& shape = *model;
    shape.layers = layers = layers > 0 ? layers : shape.layers;
    shape.expertsPerToken = expertsPerToken =
        expertsPerToken > 0 ? expertsPerToken : shape.expertsPerToken;
    shape = shape.Complete();
    sequence = sequence > 0 ? sequence : shape.sequence;
    if (sequence == 0)
    {
        throw SetupError("a model that has no name needs sequence, the tokens of one");
    }
    if (shape.experts == 0 &&
        (expertParallel > 1 || expertSkew != 0 || expertGradientBytes != UNSET))
    {
        throw SetupError("expertParallel, expertSkew and expertGradientSize need a model with "
                         "experts; this one fits expertParallel 1");
    }
    if (!(expertSkew >= 0) || (expertSkew > 0 && expertParallel == 1))
    {
        throw SetupError("expertSkew cannot be negative, and needs expertParallel, since it loads "
                         "GPUs unevenly");
    }
    // Larger sizes are refused below.
    constexpr double MOST_BYTES = 0x1p62;
    activationBytes =
        activationBytes != UNSET
            ? activationBytes
            : std::llround(std::min(GetTokens() * shape.hidden * NUMBER_BYTES, MOST_BYTES));
    if (shape.CountParameters() * NUMBER_BYTES > MAX_MESSAGE_BYTES)
    {
        throw SetupError("the model's weights are over the limit of 1 PiB");
    }
    const double bucketWeights = 1e6 * std::max(40U, GetReplicas(COMMON_WEIGHTS).size);
    bucketBytes = bucketBytes != UNSET ? bucketBytes : std::llround(bucketWeights * NUMBER_BYTES);
    tensorOverlap = tensorOverlap.value_or(sequenceParallel);
}

void
Layout::CheckSplits() const
{
    if (!model)
    {
        RequireDivisor("expertParallel", expertParallel, "dataParallel", dataParallel);
        return;
    }
    // With more ranks than key heads, each of those is on several.
    const auto splitsHeads = [this](uint64_t ranks) {
        return model->kvHeads % ranks == 0 || ranks % model->kvHeads == 0;
    };
    if (model->heads % tensorParallel != 0 || !splitsHeads(tensorParallel))
    {
        throw SetupError("tensorParallel (",
                         tensorParallel,
                         ") must divide the model's ",
                         model->heads,
                         " heads and ",
                         model->kvHeads,
                         " kvHeads; ",
                         ListDivisors(model->heads, splitsHeads),
                         " would fit");
    }
    RequireDivisor("contextParallel", contextParallel, "sequence", sequence);
    if (const uint32_t fitting = std::gcd(model->experts, GetStageRanks());
        fitting % expertParallel != 0)
    {
        throw SetupError("expertParallel (",
                         expertParallel,
                         ") must divide the model's ",
                         model->experts,
                         " experts and the ",
                         GetStageRanks(),
                         " ranks of a stage; ",
                         ListDivisors(fitting),
                         " would fit");
    }
}

void
Layout::CheckSchedule() const
{
    const bool isDual = schedule == PipelineSchedule::DUAL_PIPE;
    if (virtualStages > 1 && (pipelineParallel == 1 || isDual))
    {
        throw SetupError("virtualStages (",
                         virtualStages,
                         ") must be 1 ",
                         isDual ? "under dualpipe" : "without pipelineParallel");
    }
    if (isDual && pipelineParallel % 2 != 0)
    {
        throw SetupError("pipelineParallel (",
                         pipelineParallel,
                         ") must be even under dualpipe; ",
                         ListNeighbours(pipelineParallel, 2, 2),
                         " would fit");
    }
    const uint64_t step = isDual ? 2
                          : virtualStages > 1 && schedule != PipelineSchedule::GPIPE
                              ? pipelineParallel
                              : 1;
    const uint64_t least = isDual ? uint64_t{2} * pipelineParallel : step;
    if (microBatches % step != 0 || microBatches < least)
    {
        const uint64_t round = uint64_t{microBatchSize} * dataParallel;
        throw SetupError(
            isDual
                ? "dualpipe needs an even number of microBatches, at least twice pipelineParallel ("
                : "virtualStages need microBatches that are a multiple of pipelineParallel (",
            pipelineParallel,
            "), not ",
            microBatches,
            "; ",
            ListNeighbours(microBatches, step, least),
            " would fit, or a globalBatchSize of ",
            ListNeighbours(microBatches * round, step * round, least * round));
    }
}

void
Layout::CheckSize() const
{
    if (activationBytes > MAX_MESSAGE_BYTES / expertsPerToken)
    {
        throw SetupError("the activations are over the limit of 1 PiB");
    }
    double bytes = model ? model->CountParameters() * NUMBER_BYTES / expertParallel : 0;
    for (const uint64_t given : {gradientBytes, expertGradientBytes})
    {
        bytes += given != UNSET ? static_cast<double>(given) : 0;
    }
    const double passes = 2.0 * layers * microBatches;
    const double buckets = bytes / static_cast<double>(bucketBytes) / tensorParallel;
    if (passes + buckets > MAX_PASSES)
    {
        throw SetupError("an iteration has ",
                         passes,
                         " passes through a layer and ",
                         buckets,
                         " buckets, over the limit of ",
                         MAX_PASSES,
                         " together");
    }
    const double calls = (tensorParallel > 1 ? (sequenceParallel ? 4 : 2) : 0) +
                         (expertParallel > 1 ? 2 : 0) + (KeepsWeights() ? 0 : 2);
    // A task that is repeated takes a third as much.
    const double tasks = buckets + passes * (1 + calls) * (model ? 2 : 1);
    RequireMemory(
        {{TASK_BYTES / 3 * tasks, Concat("the ", std::llround(tasks), " steps of the stages")}});
}

void
Layout::DealLayers()
{
    const uint64_t positions = uint64_t{pipelineParallel} * virtualStages;
    // A model's two ends can each fill a position.
    if (const uint64_t most = layers + (model ? 2 : 0); positions > most)
    {
        throw SetupError(layers,
                         " layers cannot fill ",
                         positions,
                         " pipeline stages; pipelineParallel times virtualStages may be at most ",
                         most);
    }
    if (stageLayers.empty())
    {
        // The ends of a model have other work, so they are the first to get fewer layers.
        const uint64_t turn = model && layers % positions < positions - 1 ? positions - 1 : 0;
        for (uint64_t position = 0; position < positions; ++position)
        {
            stageLayers.push_back(GetEvenPart(layers, positions, (position + turn) % positions));
        }
    }
    const uint64_t sum = std::accumulate(stageLayers.begin(), stageLayers.end(), uint64_t{0});
    if (stageLayers.size() != positions || sum != layers)
    {
        throw SetupError("stageLayers has ",
                         stageLayers.size(),
                         " numbers with the sum ",
                         sum,
                         ", but needs ",
                         positions,
                         " with the sum ",
                         layers);
    }
    std::exclusive_scan(stageLayers.begin(),
                        stageLayers.end(),
                        std::back_inserter(m_firstLayers),
                        0U);
}

uint32_t
Layout::GetStageRanks() const
{
    return tensorParallel * contextParallel * dataParallel;
}

// Where the other ranks are too few, tensor groups hold different experts and split none.
uint32_t
Layout::GetExpertSplit() const
{
    return contextParallel * dataParallel % expertParallel == 0 ? tensorParallel : 1;
}

Layout::Axis
Layout::GetAxis(Dimension dimension) const
{
    return dimension == Dimension::TENSOR    ? Axis{tensorParallel, 1}
           : dimension == Dimension::CONTEXT ? Axis{contextParallel, tensorParallel}
                                             : Axis{expertParallel, GetExpertSplit()};
}

Layout::Axis
Layout::GetReplicas(WeightSet set) const
{
    const uint32_t stride =
        set == COMMON_WEIGHTS ? tensorParallel : expertParallel * GetExpertSplit();
    return {GetStageRanks() / stride, stride};
}

double
Layout::GetTokens() const
{
    return static_cast<double>(microBatchSize) * sequence / contextParallel;
}

uint32_t
Layout::GetChunkCount() const
{
    return schedule == PipelineSchedule::DUAL_PIPE ? 2 : virtualStages;
}

uint32_t
Layout::GetPosition(uint32_t stage, uint32_t chunk) const
{
    return schedule == PipelineSchedule::DUAL_PIPE && chunk == 1 ? pipelineParallel - 1 - stage
                                                                 : chunk * pipelineParallel + stage;
}

std::optional<uint32_t>
Layout::FindStage(int64_t position, uint32_t chunk) const
{
    if (position < 0 || position >= static_cast<int64_t>(stageLayers.size()))
    {
        return std::nullopt;
    }
    return GetPosition(position % pipelineParallel, chunk) % pipelineParallel;
}

std::vector<ModelPart>
Layout::ListParts(uint32_t stage, uint32_t chunk) const
{
    const uint32_t position = GetPosition(stage, chunk);
    std::vector<ModelPart> parts;
    if (model && position == 0)
    {
        parts.push_back({ModelPart::EMBEDDING});
    }
    for (uint32_t i = 0; i < stageLayers[position]; ++i)
    {
        const uint32_t layer = m_firstLayers[position] + i;
        parts.push_back(
            {!model || model->HasExperts(layer) ? ModelPart::EXPERTS : ModelPart::DENSE, layer});
    }
    if (model && position + 1 == stageLayers.size())
    {
        parts.push_back({ModelPart::LOSS});
    }
    return parts;
}

uint64_t
Layout::GetWeightBytes(const ModelPart& part, WeightSet set) const
{
    const bool isEnd = part.kind == ModelPart::EMBEDDING || part.kind == ModelPart::LOSS;
    const uint32_t split = GetReplicas(set).stride;
    if (set == EXPERT_WEIGHTS)
    {
        const uint32_t first = model ? model->denseLayers : 0;
        return part.kind != ModelPart::EXPERTS ? 0
               : expertGradientBytes != UNSET
                   ? GetEvenPart(expertGradientBytes / split, layers - first, part.layer - first)
                   : std::llround(model->experts * model->CountExpertParameters() * NUMBER_BYTES /
                                  split);
    }
    if (gradientBytes != UNSET)
    {
        return isEnd ? 0 : GetEvenPart(gradientBytes / split, layers, part.layer);
    }
    // Tied weights are whole only when the backward pass has reached the embedding.
    if (part.kind == ModelPart::LOSS && model->tiedEmbeddings && pipelineParallel == 1)
    {
        return 0;
    }
    const double weights = isEnd ? static_cast<double>(model->vocabulary) * model->hidden
                                 : model->CountLayerParameters(part.kind == ModelPart::EXPERTS);
    return std::llround(weights * NUMBER_BYTES / split);
}

uint64_t
Layout::SumWeightBytes(uint32_t stage, WeightSet set) const
{
    uint64_t bytes = 0;
    for (uint32_t chunk = 0; chunk < GetChunkCount(); ++chunk)
    {
        for (const ModelPart& part : ListParts(stage, chunk))
        {
            bytes += GetWeightBytes(part, set);
        }
    }
    return bytes;
}

uint32_t
Layout::CountShards(WeightSet set) const
{
    return sharding == Sharding::NONE ? 1 : GetReplicas(set).size;
}

double
Layout::GetShardedBytes(const ModelPart& part) const
{
    double bytes = 0;
    for (const WeightSet set : {COMMON_WEIGHTS, EXPERT_WEIGHTS})
    {
        bytes += CountShards(set) > 1 ? static_cast<double>(GetWeightBytes(part, set)) : 0;
    }
    return bytes;
}

// A pipeline would otherwise gather them for each of its many small micro-batches.
bool
Layout::KeepsWeights() const
{
    return sharding != Sharding::FULL || pipelineParallel > 1;
}

} // namespace ns3::rdma
