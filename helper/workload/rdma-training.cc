// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-training.h"

#include "rdma-work-memory.h"

#include "ns3/rdma-even-parts.h"
#include "ns3/rdma-setup-error.h"

namespace ns3::rdma
{

namespace
{

/// Of all stages together, whatever their ranks.
constexpr uint32_t MAX_PASSES = 1 << 24;

using Groups = std::shared_ptr<const RankLists>;

/// @return Each of so many ranks, paired with its like in another stage.
Groups
MakePairs(uint32_t from, uint32_t to, uint32_t count)
{
    auto pairs = std::make_shared<RankLists>();
    for (uint32_t i = 0; i < count; ++i)
    {
        pairs->push_back({from * count + i, to * count + i});
    }
    return pairs;
}

/// Builds the graph that all ranks of one pipeline stage share.
class StageBuilder
{
  public:
    StageBuilder(const Training& training, uint32_t stage)
        : m_training(training),
          m_stage(stage),
          m_width(training.tensorParallel * training.dataParallel),
          m_layers(GetEvenPart(training.layers, training.pipelineParallel, stage)),
          m_tensor(MakeStridedGroups(stage * m_width, m_width, training.tensorParallel, 1)),
          m_experts(MakeStridedGroups(stage * m_width,
                                      m_width,
                                      training.expertParallel,
                                      training.tensorParallel)),
          m_gradients{
              {{MakeStridedGroups(stage * m_width,
                                  m_width,
                                  training.dataParallel,
                                  training.tensorParallel),
                training.gradientBytes / training.tensorParallel},
               {MakeStridedGroups(stage * m_width,
                                  m_width,
                                  training.dataParallel / training.expertParallel,
                                  training.tensorParallel * training.expertParallel),
                training.expertGradientBytes / training.tensorParallel / training.expertParallel}}}
    {
    }

    /// One forward, one backward (Narayanan et al., 2021): a stage runs ahead by the stages after
    /// it.
    TaskGraph Build()
    {
        const uint32_t batches = m_training.microBatches;
        const uint32_t lead = std::min(m_training.pipelineParallel - 1 - m_stage, batches);
        if (!m_training.jitter.IsZero())
        {
            Chain(ComputeTask{{Time(0)}, m_training.jitter});
        }
        for (uint32_t i = 0; i < batches + lead; ++i)
        {
            if (i < batches)
            {
                AddPass(true, false);
            }
            if (i >= lead)
            {
                AddPass(false, i + 1 == batches + lead);
            }
        }
        m_last.insert(m_last.end(), m_lastBucket.begin(), m_lastBucket.end());
        Chain(ComputeTask{{m_training.optimizer}});
        return std::move(m_graph);
    }

  private:
    struct Gradients
    {
        Groups groups;
        uint64_t modelBytes; ///< One rank's share of all layers.
        uint64_t readyBytes{0};
    };

    void Chain(TaskGraph::Task task)
    {
        m_last = {m_graph.Add(std::move(task), m_last)};
    }

    void ChainCall(CollectiveKind kind, uint64_t bytes, const Groups& groups)
    {
        if (groups->front().size() > 1)
        {
            Chain(CollectiveTask{{kind, bytes}, {}, groups});
        }
    }

    /// As in Megatron, the ranks of a tensor group each pass on a part.
    uint64_t GetOwnActivations() const
    {
        return GetEvenPart(m_training.activationBytes, m_training.tensorParallel, 0);
    }

    CollectiveTask MakeHandOver(uint32_t from, uint32_t to)
    {
        Groups& pairs = m_pairs[{from, to}];
        pairs = pairs ? pairs : MakePairs(from, to, m_width);
        return {{CollectiveKind::SEND_RECEIVE, GetOwnActivations()}, {}, pairs};
    }

    void AddPass(bool isForward, bool isLast)
    {
        // Past either end of the pipeline these wrap, and fail the tests below.
        const uint32_t before = isForward ? m_stage - 1 : m_stage + 1;
        const uint32_t after = isForward ? m_stage + 1 : m_stage - 1;
        if (before < m_training.pipelineParallel)
        {
            Chain(MakeHandOver(before, m_stage));
        }
        for (uint32_t layer = 0; layer < m_layers; ++layer)
        {
            Chain(ComputeTask{{isForward ? m_training.forward : m_training.backward}});
            for (int half = 0; half < 2; ++half)
            {
                ChainCall(CollectiveKind::ALL_REDUCE, m_training.activationBytes, m_tensor);
                ChainCall(CollectiveKind::ALL_TO_ALL,
                          GetOwnActivations() * m_training.expertsPerToken,
                          m_experts);
            }
            if (isLast)
            {
                AddBuckets(layer);
            }
        }
        if (after < m_training.pipelineParallel)
        {
            m_graph.Add(MakeHandOver(m_stage, after), m_last);
        }
    }

    /// Buckets go one at a time, each as soon as the backward pass has filled it.
    void AddBuckets(uint32_t layer)
    {
        const uint64_t modelLayer =
            GetEvenOffset(m_training.layers, m_training.pipelineParallel, m_stage) + layer;
        for (Gradients& gradients : m_gradients)
        {
            gradients.readyBytes +=
                gradients.groups->front().size() > 1
                    ? GetEvenPart(gradients.modelBytes, m_training.layers, modelLayer)
                    : 0;
            while (gradients.readyBytes >= (layer + 1 == m_layers ? 1 : m_training.bucketBytes))
            {
                const uint64_t bytes = std::min(gradients.readyBytes, m_training.bucketBytes);
                gradients.readyBytes -= bytes;
                m_lastBucket.push_back(m_last.front());
                m_lastBucket = {m_graph.Add(CollectiveTask{{CollectiveKind::ALL_REDUCE, bytes},
                                                           m_training.algorithm,
                                                           gradients.groups,
                                                           GRADIENT_KEY},
                                            m_lastBucket)};
            }
        }
    }

    /// Buckets run beside the other calls of a group, so they are matched apart from them.
    static constexpr uint64_t GRADIENT_KEY = 1;

    const Training& m_training;
    uint32_t m_stage;
    uint32_t m_width;
    uint32_t m_layers;
    Groups m_tensor;
    Groups m_experts;
    std::array<Gradients, 2> m_gradients;
    std::map<std::pair<uint32_t, uint32_t>, Groups> m_pairs;
    TaskGraph m_graph;
    std::vector<uint32_t> m_last;
    std::vector<uint32_t> m_lastBucket;
};

void
CheckTraining(const Training& training)
{
    if (std::min({training.expertParallel, training.microBatches, training.expertsPerToken}) == 0 ||
        training.bucketBytes == 0)
    {
        throw SetupError(
            "expertParallel, microBatches, expertsPerToken and bucketSize must be at least 1");
    }
    if (training.dataParallel % training.expertParallel != 0)
    {
        throw SetupError("expertParallel (",
                         training.expertParallel,
                         ") must divide dataParallel (",
                         training.dataParallel,
                         ")");
    }
    if (training.layers < training.pipelineParallel)
    {
        throw SetupError(training.layers,
                         " layers cannot fill ",
                         training.pipelineParallel,
                         " pipeline stages");
    }
    if (training.activationBytes > MAX_MESSAGE_BYTES / training.expertsPerToken)
    {
        throw SetupError("the activations are over the limit of 1 PiB");
    }
    const double passes = 2.0 * training.layers * training.microBatches;
    const double buckets = (static_cast<double>(training.gradientBytes) +
                            static_cast<double>(training.expertGradientBytes)) /
                           static_cast<double>(training.bucketBytes) / training.tensorParallel;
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
    const double tasks = buckets + passes * (1 + (training.tensorParallel > 1 ? 2 : 0) +
                                             (training.expertParallel > 1 ? 2 : 0));
    RequireMemory(
        {{TASK_BYTES * tasks, Concat("the ", std::llround(tasks), " steps of the stages")}});
}

} // namespace

uint32_t
Training::GetRankCount() const
{
    const double ranks = static_cast<double>(dataParallel) * tensorParallel * pipelineParallel;
    if (ranks < 1 || ranks > MAX_RANKS)
    {
        throw SetupError("the parallelism makes ",
                         ranks,
                         " ranks, but a job needs 1 to ",
                         MAX_RANKS);
    }
    return static_cast<uint32_t>(ranks);
}

RankGraphs
MakeTrainingGraphs(const Training& training)
{
    const uint32_t width = training.GetRankCount() / training.pipelineParallel;
    CheckTraining(training);
    RankGraphs graphs;
    for (uint32_t stage = 0; stage < training.pipelineParallel; ++stage)
    {
        graphs.insert(graphs.end(),
                      width,
                      std::make_shared<TaskGraph>(StageBuilder(training, stage).Build()));
    }
    return graphs;
}

} // namespace ns3::rdma
