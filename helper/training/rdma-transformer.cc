// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-transformer.h"

#include "ns3/rdma-setup-error.h"

#include <algorithm>

namespace ns3::rdma
{

namespace
{

double
CountWeights(const std::vector<Transformer::Matrix>& matrices)
{
    double weights = 0;
    for (const Transformer::Matrix& matrix : matrices)
    {
        weights += matrix.inputs * matrix.outputs;
    }
    return weights;
}

void
FillIn(uint32_t& size, uint32_t fallback)
{
    size = size > 0 ? size : fallback;
}

void
CheckExperts(const Transformer& model)
{
    if (model.experts == 0 &&
        std::max({model.expertsPerToken, model.expertFfn, model.sharedFfn, model.denseLayers}) > 0)
    {
        throw SetupError(
            "expertsPerToken, expertFfn, sharedFfn and denseLayers need a model with experts");
    }
    if (model.experts > 0 && (model.expertsPerToken == 0 || model.expertsPerToken > model.experts))
    {
        throw SetupError("expertsPerToken must be from 1 to the ",
                         model.experts,
                         " experts, not ",
                         model.expertsPerToken);
    }
}

} // namespace

Transformer
Transformer::Complete() const
{
    if (std::min({layers, hidden, heads, vocabulary}) == 0 || hidden > UINT32_MAX / 4)
    {
        throw SetupError("a model needs layers, hidden, heads and vocabulary");
    }
    if (headSize == 0 && hidden % heads != 0)
    {
        throw SetupError("heads (",
                         heads,
                         ") must divide hidden (",
                         hidden,
                         "), unless headSize is given");
    }
    if (kvHeads > 0 && heads % kvHeads != 0)
    {
        throw SetupError("kvHeads (", kvHeads, ") must divide heads (", heads, ")");
    }
    if (kvRank == 0 ? queryRank + ropeSize > 0 : kvHeads > 0 && kvHeads != heads)
    {
        throw SetupError("latent attention has a kvRank and as many kvHeads as heads; queryRank "
                         "and ropeSize are for it alone");
    }
    CheckExperts(*this);
    Transformer model = *this;
    FillIn(model.ffn, 4 * hidden);
    FillIn(model.kvHeads, heads);
    FillIn(model.headSize, hidden / heads);
    FillIn(model.valueSize, model.headSize);
    FillIn(model.expertFfn, experts > 0 ? model.ffn : 0);
    return model;
}

bool
Transformer::HasExperts(uint32_t layer) const
{
    return experts > 0 && layer >= denseLayers;
}

std::vector<Transformer::Matrix>
Transformer::ListAttentionMatrices() const
{
    const double width = hidden;
    const double queries = static_cast<double>(heads) * (headSize + ropeSize);
    const double keysAndValues = static_cast<double>(kvHeads) * (headSize + valueSize);
    const Matrix output{static_cast<double>(heads) * valueSize, width, Matrix::BY_INPUTS};
    if (kvRank == 0)
    {
        return {{width, queries + keysAndValues, Matrix::BY_OUTPUTS}, output};
    }
    return {{width, static_cast<double>(queryRank) + kvRank + ropeSize, Matrix::BY_TOKENS},
            {queryRank > 0 ? queryRank : width, queries, Matrix::BY_OUTPUTS},
            {static_cast<double>(kvRank), keysAndValues, Matrix::BY_OUTPUTS},
            output};
}

std::vector<Transformer::Matrix>
Transformer::ListMlpMatrices(uint32_t width) const
{
    const double outer = hidden;
    const double inner = width;
    return {{outer, gated ? 2 * inner : inner, Matrix::BY_OUTPUTS},
            {inner, outer, Matrix::BY_INPUTS}};
}

double
Transformer::CountLayerParameters(bool hasExperts) const
{
    const double normsAndRouter = static_cast<double>(hidden) * (2 + (hasExperts ? experts : 0));
    return CountWeights(ListAttentionMatrices()) +
           CountWeights(ListMlpMatrices(hasExperts ? sharedFfn : ffn)) + normsAndRouter;
}

double
Transformer::CountExpertParameters() const
{
    return CountWeights(ListMlpMatrices(expertFfn));
}

double
Transformer::CountParameters() const
{
    const double expertLayers = experts > 0 ? layers - std::min(layers, denseLayers) : 0;
    return (layers - expertLayers) * CountLayerParameters(false) +
           expertLayers * (CountLayerParameters(true) + experts * CountExpertParameters()) +
           hidden * (1 + (tiedEmbeddings ? 1.0 : 2.0) * vocabulary);
}

double
Transformer::CountActiveParameters() const
{
    const double expertLayers = layers - std::min(layers, denseLayers);
    return CountParameters() - expertLayers * (experts - expertsPerToken) * CountExpertParameters();
}

double
Transformer::CountFlopsPerToken(uint32_t sequenceLength) const
{
    const double lookedUp = tiedEmbeddings ? 0 : static_cast<double>(vocabulary) * hidden;
    const double keys = window > 0 ? std::min(window, sequenceLength) : sequenceLength;
    return 6 * (CountActiveParameters() - lookedUp +
                keys * layers * heads * (headSize + ropeSize + valueSize));
}

// The shapes are those of each model's paper and its config.json.
std::map<std::string, Transformer>
GetNamedModels()
{
    const auto withExperts =
        [](Transformer model, uint32_t experts, uint32_t perToken, uint32_t width) {
            model.experts = experts;
            model.expertsPerToken = perToken;
            model.expertFfn = width;
            return model;
        };
    Transformer deepSeek =
        withExperts({61, 7168, 18432, 128, 128, 129280, true, false, 128, 0, 4096}, 256, 8, 2048);
    deepSeek.sharedFfn = 2048;
    deepSeek.denseLayers = 3;
    deepSeek.kvRank = 512;
    deepSeek.queryRank = 1536;
    deepSeek.ropeSize = 64;
    return {
        {"gpt3-175b", {96, 12288, 49152, 96, 96, 50257, false, true, 128, 0, 2048}},
        {"llama3-8b", {32, 4096, 14336, 32, 8, 128256, true, false, 128, 0, 8192}},
        {"llama3-70b", {80, 8192, 28672, 64, 8, 128256, true, false, 128, 0, 8192}},
        {"llama3-405b", {126, 16384, 53248, 128, 8, 128256, true, false, 128, 0, 8192}},
        {"mixtral-8x7b",
         withExperts({32, 4096, 14336, 32, 8, 32000, true, false, 128, 0, 32768}, 8, 2, 14336)},
        {"deepseek-v3", deepSeek},
        {"qwen3-235b",
         withExperts({94, 4096, 12288, 64, 4, 151936, true, false, 128, 0, 4096}, 128, 8, 1536)}};
}

} // namespace ns3::rdma
