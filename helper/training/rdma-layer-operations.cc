// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-layer-operations.h"

#include <cmath>

namespace ns3::rdma
{

namespace
{

constexpr double NUMBER = Layout::NUMBER_BYTES;

/// Writes down the operations of one part.
class OperationList
{
  public:
    explicit OperationList(const Layout& layout)
        : m_layout(layout),
          m_model(*layout.model),
          m_tokens(layout.GetTokens()),
          m_ranks(layout.tensorParallel),
          m_activations(static_cast<double>(layout.activationBytes)),
          m_ownNumbers(m_tokens * m_model.hidden / (layout.sequenceParallel ? m_ranks : 1))
    {
    }

    void AddEmbedding()
    {
        AddElementwise(2 * m_tokens * m_model.hidden, 0);
        AddBlockEnd();
    }

    void AddLoss()
    {
        AddBlockStart();
        AddNorm();
        AddProduct({1.0 * m_model.hidden, 1.0 * m_model.vocabulary, Matrix::BY_OUTPUTS},
                   m_tokens,
                   m_ranks,
                   1,
                   Precision::BF16);
        // The softmax is in 32 bits.
        const double logits = m_tokens * m_model.vocabulary / m_ranks;
        AddElementwise(5 * logits, 2 * logits);
    }

    void AddAttention()
    {
        AddBlockStart();
        AddNorm();
        const std::vector<Matrix> matrices = m_model.ListAttentionMatrices();
        for (auto matrix = matrices.begin(); matrix + 1 != matrices.end(); ++matrix)
        {
            AddProduct(*matrix, m_tokens, m_ranks, 1, m_layout.precision);
        }
        const double headNumbers = m_model.headSize + m_model.ropeSize + m_model.valueSize;
        const double keysAndValues = m_tokens * headNumbers * std::ceil(m_model.kvHeads / m_ranks);
        const double all = keysAndValues + m_tokens * headNumbers * m_model.heads / m_ranks;
        AddElementwise(all, all); // Positions, and a new order in memory.
        // Ranks keep only their own keys and values, so the backward pass gathers them again.
        const double gathered = keysAndValues * NUMBER * m_layout.contextParallel;
        AddCalls(Dimension::CONTEXT,
                 gathered,
                 CollectiveKind::ALL_GATHER,
                 CollectiveKind::REDUCE_SCATTER);
        LayerOperation core = m_layout.flashAttention ? MakeFusedCore(all) : MakePlainCore();
        if (m_layout.recompute == Recompute::SELECTIVE)
        {
            core.inputs.insert(core.inputs.begin(), core.forward.begin(), core.forward.end());
            core.keptBytes = 0;
        }
        m_operations.push_back(core);
        AddCalls(Dimension::CONTEXT, gathered, std::nullopt, CollectiveKind::ALL_GATHER);
        Mark(LayerOperation::BLOCK_MIDDLE);
        AddProduct(matrices.back(), m_tokens, m_ranks, 1, m_layout.precision);
        AddBlockEnd();
    }

    void AddMlp(uint32_t width)
    {
        AddBlockStart();
        AddNorm();
        AddMlpProducts(width, m_tokens, m_ranks, 1);
        AddBlockEnd();
    }

    /// As in Megatron, a tensor group sends each token once, and then gathers what has come.
    void AddExperts(double load)
    {
        const bool travels = m_layout.expertParallel > 1;
        const double split = m_layout.GetExpertSplit();
        const double experts = 1.0 * m_model.experts / m_layout.expertParallel;
        const double copies = m_model.expertsPerToken;
        const double tokens = m_tokens / m_ranks * split * copies * load;
        const double bytes = m_activations / m_ranks * copies;
        // Tokens travel to their experts in 8 bits, as in DeepSeek-V3, and back in 16.
        const double outward = bytes / (m_layout.precision == Precision::FP8 ? 2 : 1);
        if (m_model.sharedFfn > 0)
        {
            AddMlp(m_model.sharedFfn);
        }
        else
        {
            AddNorm();
        }
        if (travels && !m_layout.sequenceParallel)
        {
            AddCalls(Dimension::TENSOR, m_activations, std::nullopt, CollectiveKind::ALL_GATHER);
        }
        AddProduct({1.0 * m_model.hidden, 1.0 * m_model.experts, Matrix::BY_TOKENS},
                   m_tokens,
                   m_ranks,
                   1,
                   Precision::BF16);
        const double sorted = m_tokens / m_ranks * copies * m_model.hidden;
        AddElementwise(2 * sorted, 0);
        AddExchange(outward, bytes, true);
        if (!travels)
        {
            AddBlockStart();
        }
        else if (split > 1)
        {
            AddCalls(Dimension::TENSOR,
                     m_activations * copies,
                     CollectiveKind::ALL_GATHER,
                     CollectiveKind::REDUCE_SCATTER);
        }
        const Kernel
            routing{Kernel::ROUTING, 2 * tokens * m_model.hidden * NUMBER, 0, 0, 0, 0, experts};
        m_operations.push_back({{routing}, {routing}});
        m_operations.back().keptBytes = tokens * m_model.hidden * NUMBER;
        AddMlpProducts(m_model.expertFfn, tokens / experts, split, experts);
        if (!travels)
        {
            AddBlockEnd();
        }
        else if (split > 1)
        {
            AddCalls(Dimension::TENSOR,
                     m_activations * copies,
                     CollectiveKind::REDUCE_SCATTER,
                     CollectiveKind::ALL_GATHER);
        }
        AddExchange(bytes, outward, false);
        AddElementwise(2 * sorted, 0);
        if (travels && !m_layout.sequenceParallel)
        {
            AddCalls(Dimension::TENSOR, m_activations, CollectiveKind::ALL_GATHER, std::nullopt);
        }
    }

    /// FSDP copies weights out of the buffer that it has gathered, and gradients into another.
    void AddShardCopies(ModelPart::Kind kind)
    {
        const double bytes =
            m_layout.GetShardedBytes({kind, kind == ModelPart::EXPERTS ? m_model.denseLayers : 0});
        const Kernel copy{Kernel::ELEMENTWISE, 2 * bytes};
        // Inside a block, so that they make no step of their own.
        m_operations.insert(m_operations.begin() + 1, {{copy}, {copy}, {copy}});
    }

    std::vector<LayerOperation> Take()
    {
        return std::move(m_operations);
    }

  private:
    using Matrix = Transformer::Matrix;

    static Kernel MakeProduct(double rows,
                              double columns,
                              double depth,
                              double count,
                              Precision precision)
    {
        const double input = precision == Precision::FP8 ? 1 : NUMBER;
        return {Kernel::MATRIX,
                count * ((rows + columns) * depth * input + rows * columns * NUMBER),
                2 * count * rows * columns * depth,
                rows,
                columns,
                depth,
                count,
                precision};
    }

    void AddProduct(Matrix matrix, double tokens, double ranks, double count, Precision precision)
    {
        (matrix.split == Matrix::BY_OUTPUTS  ? matrix.outputs
         : matrix.split == Matrix::BY_INPUTS ? matrix.inputs
                                             : tokens) /= ranks;
        LayerOperation operation{
            {MakeProduct(tokens, matrix.outputs, matrix.inputs, count, precision)},
            {MakeProduct(tokens, matrix.inputs, matrix.outputs, count, precision)},
            {MakeProduct(matrix.inputs, matrix.outputs, tokens, count, precision)}};
        if (precision == Precision::FP8)
        {
            // Each operand is read, and written in 8 bits both as it is and transposed.
            operation.forward.push_back(
                {Kernel::ELEMENTWISE, count * tokens * matrix.inputs * (NUMBER + 2)});
            operation.inputs.push_back(
                {Kernel::ELEMENTWISE, count * tokens * matrix.outputs * (NUMBER + 2)});
        }
        m_operations.push_back(operation);
    }

    /// Its backward pass also reads the gradient.
    void AddElementwise(double numbers, double keptNumbers)
    {
        m_operations.push_back({{{Kernel::ELEMENTWISE, numbers * NUMBER}},
                                {{Kernel::ELEMENTWISE, 1.5 * numbers * NUMBER}}});
        m_operations.back().keptBytes = keptNumbers * NUMBER;
    }

    /// With the block's residual sum. Its input and its output are kept.
    void AddNorm()
    {
        AddElementwise(2 * m_ownNumbers, 2 * m_ownNumbers);
        AddElementwise(3 * m_ownNumbers, 0);
    }

    void AddMlpProducts(uint32_t width, double tokens, double ranks, double count)
    {
        const std::vector<Matrix> matrices = m_model.ListMlpMatrices(width);
        AddProduct(matrices.front(), tokens, ranks, count, m_layout.precision);
        const double numbers = count * tokens * (matrices.front().outputs + width) / ranks;
        AddElementwise(numbers, numbers);
        Mark(LayerOperation::BLOCK_MIDDLE);
        AddProduct(matrices.back(), tokens, ranks, count, m_layout.precision);
    }

    /// Its backward pass has five products in place of two, since it computes the scores again.
    LayerOperation MakeFusedCore(double numbers) const
    {
        const double length = m_layout.sequence;
        const double window =
            m_model.window > 0 ? std::min<double>(m_model.window, length) : length;
        const double keys = window - window * window / (2 * length);
        const double heads = m_model.heads / m_ranks;
        const double width = m_model.headSize + m_model.ropeSize + m_model.valueSize;
        const Kernel forward{Kernel::ATTENTION,
                             numbers * NUMBER,
                             2 * heads * m_tokens * keys * width,
                             m_tokens,
                             width,
                             keys,
                             heads};
        Kernel backward = forward;
        backward.bytes *= 2;
        backward.flops *= 2.5;
        return {{forward}, {backward}};
    }

    /// All scores are in memory, where they pass a softmax and a dropout (Korthikanti et al.,
    /// 2022).
    LayerOperation MakePlainCore() const
    {
        const double queries = m_tokens / m_layout.microBatchSize;
        const double count = m_model.heads / m_ranks * m_layout.microBatchSize;
        const double scores = count * queries * m_layout.sequence;
        const auto toScores = [&](double width) {
            return MakeProduct(queries, m_layout.sequence, width, count, Precision::BF16);
        };
        const auto fromScores = [&](double width) {
            return MakeProduct(queries, width, m_layout.sequence, count, Precision::BF16);
        };
        const double key = m_model.headSize + m_model.ropeSize;
        const double value = m_model.valueSize;
        LayerOperation core{
            {toScores(key), {Kernel::ELEMENTWISE, scores * (4 * NUMBER + 1)}, fromScores(value)},
            {toScores(value),
             fromScores(value),
             {Kernel::ELEMENTWISE, scores * (5 * NUMBER + 1)},
             fromScores(key),
             fromScores(key)}};
        core.keptBytes = scores * (2 * NUMBER + 1);
        return core;
    }

    void Mark(LayerOperation::Place place)
    {
        m_operations.emplace_back().place = place;
    }

    void AddCalls(Dimension dimension,
                  double bytes,
                  std::optional<CollectiveKind> forward,
                  std::optional<CollectiveKind> backward)
    {
        const auto makeCall = [&](std::optional<CollectiveKind> kind) {
            return kind && m_layout.GetAxis(dimension).size > 1
                       ? std::optional(
                             LayerCall{*kind, static_cast<uint64_t>(std::ceil(bytes)), dimension})
                       : std::nullopt;
        };
        m_operations.push_back({{}, {}, {}, makeCall(forward), makeCall(backward)});
    }

    void AddBlockStart()
    {
        m_layout.sequenceParallel
            ? AddCalls(Dimension::TENSOR,
                       m_activations,
                       CollectiveKind::ALL_GATHER,
                       CollectiveKind::REDUCE_SCATTER)
            : AddCalls(Dimension::TENSOR, m_activations, std::nullopt, CollectiveKind::ALL_REDUCE);
        m_operations.back().place = LayerOperation::BLOCK_START;
    }

    void AddBlockEnd()
    {
        AddBlockStart();
        LayerOperation& end = m_operations.back();
        std::swap(end.forwardCall, end.backwardCall);
        end.place = LayerOperation::BLOCK_END;
    }

    /// Gradients go the other way than their tokens.
    void AddExchange(double forwardBytes, double backwardBytes, bool isToExperts)
    {
        if (m_layout.expertParallel == 1)
        {
            return;
        }
        const auto makeCall = [](double bytes, bool toExperts) {
            return LayerCall{CollectiveKind::ALL_TO_ALL,
                             static_cast<uint64_t>(std::ceil(bytes)),
                             Dimension::EXPERT,
                             toExperts};
        };
        m_operations.push_back({{},
                                {},
                                {},
                                makeCall(forwardBytes, isToExperts),
                                makeCall(backwardBytes, !isToExperts)});
    }

    const Layout& m_layout;
    const Transformer& m_model;
    double m_tokens;
    double m_ranks; ///< Of a tensor group.
    double m_activations;
    double m_ownNumbers; ///< Of those, between two blocks.
    std::vector<LayerOperation> m_operations;
};

} // namespace

// No expert gets a token twice, so the most popular may be capped. They are dealt out in turn.
std::vector<double>
ListExpertLoads(const Layout& layout)
{
    if (layout.expertSkew == 0)
    {
        return {1};
    }
    const uint32_t experts = layout.model->experts;
    std::vector<double> weights(experts);
    std::vector<double> sumsFrom(experts + 1);
    for (uint32_t expert = experts; expert-- > 0;)
    {
        weights[expert] = std::pow(expert + 1, -layout.expertSkew);
        sumsFrom[expert] = sumsFrom[expert + 1] + weights[expert];
    }
    std::vector<double> loads(layout.expertParallel);
    double copies = layout.expertsPerToken;
    for (uint32_t expert = 0; expert < experts; ++expert)
    {
        const double share = std::min(1.0, copies * weights[expert] / sumsFrom[expert]);
        copies -= share;
        loads[expert % loads.size()] += share * layout.expertParallel / layout.expertsPerToken;
    }
    return loads;
}

std::vector<LayerOperation>
ListOperations(const Layout& layout, ModelPart::Kind part, double load)
{
    OperationList list(layout);

    if (part == ModelPart::EMBEDDING)
    {
        list.AddEmbedding();
    }
    else if (part == ModelPart::LOSS)
    {
        list.AddLoss();
    }
    else
    {
        list.AddAttention();
        part == ModelPart::DENSE ? list.AddMlp(layout.model->ffn) : list.AddExperts(load);
    }
    if (!layout.KeepsWeights())
    {
        list.AddShardCopies(part);
    }
    return list.Take();
}

} // namespace ns3::rdma
