// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "unit-support.h"

#include "ns3/rdma-model-config.h"

using namespace ns3::rdma;

namespace
{

Transformer
GetModel(const std::string& name)
{
    return GetNamedModels().at(name).Complete();
}

Transformer
ReadConfig(const std::string& members)
{
    return ReadModelConfig(TempFile("{" + members + "}").GetPath());
}

// In billions, from each model's paper or card, to the digits given there.
TEST(NamedModels, HaveThePublishedParameters)
{
    for (const auto& [name, all, active, within] : {std::tuple{"gpt3-175b", 174.6, 174.6, 0.05},
                                                    {"llama3-8b", 8.03, 8.03, 0.005},
                                                    {"llama3-70b", 70.55, 70.55, 0.005},
                                                    {"llama3-405b", 405.85, 405.85, 0.005},
                                                    {"mixtral-8x7b", 46.7, 12.9, 0.05},
                                                    {"deepseek-v3", 671, 37, 0.6},
                                                    {"qwen3-235b", 235, 22, 0.5}})
    {
        EXPECT_NEAR(GetModel(name).CountParameters() / 1e9, all, within) << name;
        EXPECT_NEAR(GetModel(name).CountActiveParameters() / 1e9, active, within) << name;
    }
}

TEST(NamedModels, HaveThePublishedOperations)
{
    // Narayanan et al., 2021, without recomputation: 72 l h^2 (1 + s / 6h + V / 12lh).
    constexpr double GPT =
        72.0 * 96 * 12288 * 12288 * (1 + 2048.0 / 6 / 12288 + 50257.0 / 12 / 96 / 12288);
    EXPECT_NEAR(GetModel("gpt3-175b").CountFlopsPerToken(2048) / GPT, 1, 1e-4);
    // Meta gives 3.8e25 for 15.6e12 tokens, which is that of the weights alone.
    EXPECT_NEAR(GetModel("llama3-405b").CountFlopsPerToken(1) * 15.6e12 / 3.8e25, 1, 0.01);
    // NVIDIA's TFLOP/s over its tokens/s. It counts no router, and half of the attention, as half
    // the sequence does.
    for (const auto& [name, sequence, teraflops, tokens] :
         {std::tuple{"llama3-8b", 8192, 1576, 30624},
          {"llama3-70b", 8192, 1815, 4040},
          {"llama3-405b", 8192, 1983, 786},
          {"qwen3-235b", 4096, 806, 5448}})
    {
        EXPECT_NEAR(GetModel(name).CountFlopsPerToken(sequence / 2) * tokens / 1e12 / teraflops,
                    1,
                    0.003)
            << name;
    }
    // Its figure for DeepSeek-V3 has a further layer and loss, which predict a second token.
    Transformer deepSeek = GetModel("deepseek-v3");
    ++deepSeek.layers;
    EXPECT_NEAR((deepSeek.CountFlopsPerToken(2048) + 6.0 * 7168 * (129280 + 2 * 7168)) * 3955 /
                    1028e12,
                1,
                0.005);
    EXPECT_NEAR(GetModel("mixtral-8x7b").CountFlopsPerToken(1) / (6 * 12.9e9), 1, 0.015);
}

TEST(ModelConfig, GivesTheNamedModels)
{
    for (
        const auto& [name, members] :
        {std::pair{
             "llama3-8b",
             R"("model_type": "llama", "num_hidden_layers": 32, "hidden_size": 4096, "intermediate_size": 14336,
            "num_attention_heads": 32, "num_key_value_heads": 8, "vocab_size": 128256, "rope_scaling": null, "rms_norm_eps": 1e-05)"},
         {"gpt3-175b",
          R"("model_type": "gpt2", "n_layer": 96, "n_embd": 12288, "n_head": 96, "n_inner": null, "vocab_size": 50257)"},
         {"mixtral-8x7b",
          R"("model_type": "mixtral", "num_hidden_layers": 32, "hidden_size": 4096, "intermediate_size": 14336, "num_attention_heads": 32,
            "num_key_value_heads": 8, "vocab_size": 32000, "num_local_experts": 8, "num_experts_per_tok": 2, "sliding_window": null)"},
         {"qwen3-235b",
          R"("model_type": "qwen3_moe", "num_hidden_layers": 94, "hidden_size": 4096, "intermediate_size": 12288, "num_attention_heads": 64, "head_dim": 128,
            "num_key_value_heads": 4, "vocab_size": 151936, "num_experts": 128, "num_experts_per_tok": 8, "moe_intermediate_size": 1536,
            "mlp_only_layers": [], "decoder_sparse_step": 1, "use_sliding_window": false, "sliding_window": 512)"},
         {"deepseek-v3",
          R"("model_type": "deepseek_v3", "num_hidden_layers": 61, "hidden_size": 7168, "intermediate_size": 18432, "num_attention_heads": 128,
            "num_key_value_heads": 128, "vocab_size": 129280, "n_routed_experts": 256, "num_experts_per_tok": 8, "moe_intermediate_size": 2048,
            "n_shared_experts": 1, "first_k_dense_replace": 3, "kv_lora_rank": 512, "q_lora_rank": 1536, "qk_nope_head_dim": 128, "qk_rope_head_dim": 64, "v_head_dim": 128)"}})
    {
        EXPECT_EQ(ReadConfig(members).CountParameters(), GetModel(name).CountParameters()) << name;
        EXPECT_EQ(ReadConfig(members).CountFlopsPerToken(4096),
                  GetModel(name).CountFlopsPerToken(4096))
            << name;
    }
}

TEST(ModelConfig, NamesWhatItCannotRead)
{
    EXPECT_TRUE(IsRefused([] { ReadConfig(R"("model_type": "mamba")"); },
                          R"(model_type: "mamba" is not available; the choices are deepseek_v2)"));
    EXPECT_TRUE(IsRefused([] { ReadConfig(R"("hidden_size": 1)"); }, R"("model_type" is missing)"));
    EXPECT_TRUE(IsRefused([] { ReadConfig(R"("model_type": "llama")"); },
                          R"("num_hidden_layers" is missing)"));
}

} // namespace
