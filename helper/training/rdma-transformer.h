// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_TRANSFORMER_H
#define RDMA_TRANSFORMER_H

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace ns3::rdma
{

/// The shape of a decoder-only model. A zero stands for the default that its comment names.
struct Transformer
{
    /// Weights that turn `inputs` numbers of a token into `outputs`.
    struct Matrix
    {
        enum Split : uint8_t
        {
            BY_OUTPUTS,
            BY_INPUTS,
            BY_TOKENS, ///< Each rank of a tensor group has all of it.
        };

        double inputs;
        double outputs;
        Split split;
    };

    uint32_t layers{0};
    uint32_t hidden{0};
    uint32_t ffn{0}; ///< Four times `hidden`.
    uint32_t heads{0};
    uint32_t kvHeads{0}; ///< As many as `heads`.
    uint32_t vocabulary{0};
    bool gated{false};          ///< The MLP has three matrices, and not two.
    bool tiedEmbeddings{false}; ///< The loss uses the weights of the embedding.
    uint32_t headSize{0};       ///< `hidden` over `heads`.
    uint32_t window{0};         ///< How many keys a query sees at most: all.
    uint32_t sequence{0};       ///< The tokens of a sequence that it was published with: unknown.

    uint32_t experts{0}; ///< None.
    uint32_t expertsPerToken{0};
    uint32_t expertFfn{0};   ///< As `ffn`.
    uint32_t sharedFfn{0};   ///< Of the experts that every token visits, together: none.
    uint32_t denseLayers{0}; ///< So many of the first layers have no experts.

    uint32_t kvRank{0};    ///< With one, attention is latent.
    uint32_t queryRank{0}; ///< Queries are not compressed.
    uint32_t ropeSize{0};  ///< What positions add to `headSize` in latent attention.
    uint32_t valueSize{0}; ///< As `headSize`.

    /// @return It with its defaults filled in. @throws SetupError naming a key that does not fit.
    Transformer Complete() const;

    // The rest needs a complete one.

    bool HasExperts(uint32_t layer) const;

    /// @return Those before the attention itself, and last the one after it.
    std::vector<Matrix> ListAttentionMatrices() const;

    /// @return The two of an MLP of this width. A gate is part of the first.
    std::vector<Matrix> ListMlpMatrices(uint32_t width) const;

    /// @return Those of one layer, without its routed experts.
    double CountLayerParameters(bool hasExperts) const;

    /// @return Those of one routed expert.
    double CountExpertParameters() const;

    double CountParameters() const;

    /// @return Those that one token meets.
    double CountActiveParameters() const;

    /// @return The operations of both passes for one token, as PaLM counts them for its MFU: six
    /// for each weight of a product, and attention without the saving of its causal mask.
    double CountFlopsPerToken(uint32_t sequenceLength) const;
};

/// @return Published models by their names in scenarios, such as "llama3-70b".
std::map<std::string, Transformer> GetNamedModels();

} // namespace ns3::rdma

#endif // RDMA_TRANSFORMER_H
