// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-model-config.h"

#include "rdma-json-document.h"
#include "rdma-scenario-sections.h"

#include "ns3/rdma-text-file.h"

namespace ns3::rdma
{

namespace
{

/// What a "model_type" implies.
struct ModelFamily
{
    bool gated;
    bool tiesByDefault;
    const char* expertsKey; ///< Null if it has none.
};

class ConfigReader
{
  public:
    explicit ConfigReader(JsonField config)
        : m_config(std::move(config))
    {
    }

    Transformer Read() const
    {
        const auto family =
            ReadChoice<ModelFamily>(m_config.Get("model_type"),
                                    {{"llama", {true, false, nullptr}},
                                     {"mistral", {true, false, nullptr}},
                                     {"qwen2", {true, false, nullptr}},
                                     {"qwen3", {true, false, nullptr}},
                                     {"phi3", {true, false, nullptr}},
                                     {"gemma", {true, true, nullptr}},
                                     {"gpt2", {false, true, nullptr}},
                                     {"gpt_neox", {false, false, nullptr}},
                                     {"mixtral", {true, false, "num_local_experts"}},
                                     {"qwen2_moe", {true, false, "num_experts"}},
                                     {"qwen3_moe", {true, false, "num_experts"}},
                                     {"deepseek_v2", {true, false, "n_routed_experts"}},
                                     {"deepseek_v3", {true, false, "n_routed_experts"}}});
        const bool isGpt2 = m_config.Get("model_type").AsText() == "gpt2";
        Transformer model{Get(isGpt2 ? "n_layer" : "num_hidden_layers"),
                          Get(isGpt2 ? "n_embd" : "hidden_size"),
                          isGpt2 ? Find("n_inner") : Get("intermediate_size"),
                          Get(isGpt2 ? "n_head" : "num_attention_heads"),
                          Find("num_key_value_heads"),
                          Get("vocab_size"),
                          family.gated,
                          IsTrue("tie_word_embeddings", family.tiesByDefault),
                          Find("head_dim")};
        ReadWindow(model);
        if (family.expertsKey != nullptr)
        {
            model.experts = Get(family.expertsKey);
            ReadExperts(model);
        }
        if (m_config.Find("kv_lora_rank"))
        {
            model.kvRank = Get("kv_lora_rank");
            model.queryRank = Find("q_lora_rank");
            model.headSize = Get("qk_nope_head_dim");
            model.ropeSize = Get("qk_rope_head_dim");
            model.valueSize = Get("v_head_dim");
        }
        return model.Complete();
    }

  private:
    static constexpr uint32_t MOST = 1 << 24;

    uint32_t Get(const std::string& key) const
    {
        return m_config.Get(key).AsCount(1, MOST);
    }

    uint32_t Find(const std::string& key) const
    {
        return m_config.Find(key) ? m_config.Get(key).AsCount(0, MOST) : 0;
    }

    bool IsTrue(const std::string& key, bool fallback) const
    {
        return m_config.Find(key) ? m_config.Get(key).AsBoolean() : fallback;
    }

    /// Qwen's window is off unless it is asked for, and then holds only for its last layers.
    void ReadWindow(Transformer& model) const
    {
        const bool isQwen = m_config.Get("model_type").AsText().rfind("qwen", 0) == 0;
        if (isQwen && IsTrue("use_sliding_window", false))
        {
            m_config.Get("use_sliding_window")
                .Refuse("layers with and without a window are not modelled; false would fit");
        }
        model.window = isQwen ? 0 : Find("sliding_window");
    }

    void ReadExperts(Transformer& model) const
    {
        for (const char* key : {"decoder_sparse_step", "moe_layer_freq"})
        {
            if (Find(key) > 1)
            {
                m_config.Get(key).Refuse("only the first layers may lack experts; 1 would fit");
            }
        }
        if (const std::optional<JsonField> dense = m_config.Find("mlp_only_layers");
            dense && !dense->AsList().empty())
        {
            dense->Refuse("dense layers by number are not modelled; [] would fit");
        }
        model.expertsPerToken = Get("num_experts_per_tok");
        const bool isMixtral = m_config.Get("model_type").AsText() == "mixtral";
        model.expertFfn = isMixtral ? model.ffn : Get("moe_intermediate_size");
        const uint64_t shared = Find("shared_expert_intermediate_size") +
                                uint64_t{Find("n_shared_experts")} * model.expertFfn;
        if (shared > MOST)
        {
            m_config.Refuse("the shared experts are wider than the limit of ", MOST);
        }
        model.sharedFfn = shared;
        model.denseLayers = Find("first_k_dense_replace");
    }

    JsonField m_config;
};

} // namespace

Transformer
ReadModelConfig(const std::filesystem::path& path)
{
    const std::string text = ReadTextFile(path);
    try
    {
        boost::json::value config = ParseJson(text);
        return ConfigReader(JsonField(config, "")).Read();
    }
    catch (const SetupError& error)
    {
        throw SetupError(path.string(), ": ", error.what());
    }
}

} // namespace ns3::rdma
