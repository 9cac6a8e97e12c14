// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-stage-graph.h"

#include "ns3/rdma-even-parts.h"

#include <algorithm>
#include <functional>
#include <utility>

namespace ns3::rdma
{

namespace
{

class StageBuilder
{
  public:
    StageBuilder(const Layout& layout, const LayerWork& work, uint32_t stage)
        : m_layout(layout),
          m_work(work),
          m_stage(stage),
          m_passesLeft(layout.GetChunkCount(),
                       layout.microBatches * layout.virtualStages / layout.GetChunkCount()),
          m_isGathered(layout.GetChunkCount(), layout.sharding == Sharding::NONE)
    {
    }

    TaskGraph Build(const std::vector<Pass>& passes)
    {
        if (!m_layout.jitter.IsZero())
        {
            m_last = {m_graph.Add(ComputeTask{{Time(0)}, m_layout.jitter}, {})};
        }
        Tasks previousStart;
        for (auto first = passes.begin(); first != passes.end();)
        {
            const auto end =
                std::find_if_not(first + 1, passes.end(), std::mem_fn(&Pass::joinsPrevious));
            AddTogether({std::exchange(first, end), end}, std::exchange(previousStart, m_last));
        }
        AddWaitingReductions();
        if (m_layout.schedule == PipelineSchedule::DUAL_PIPE)
        {
            AddMirrorReduction();
        }
        m_graph.Add(m_work.MakeOptimizerStep(m_stage), Join(m_last, m_lastOfData));
        return std::move(m_graph);
    }

  private:
    using Groups = std::shared_ptr<const RankLists>;
    using Tasks = std::vector<uint32_t>;

    /// Calls that run beside others of their group are matched apart from those.
    enum MatchKey : uint8_t
    {
        LAYER_KEY,
        DATA_KEY,
        FIRST_PIPELINE_KEY,
    };

    struct Reduction
    {
        WeightSet set;
        uint64_t bytes;
        Tasks after;
    };

    static Tasks Join(Tasks a, const Tasks& b)
    {
        a.insert(a.end(), b.begin(), b.end());
        std::sort(a.begin(), a.end());
        a.erase(std::unique(a.begin(), a.end()), a.end());
        return a;
    }

    Groups GetGroups(Layout::Axis axis)
    {
        const uint32_t ranks = m_layout.GetStageRanks();
        Groups& groups = m_groups[{axis.size, axis.stride}];
        return groups = groups ? groups
                               : MakeStridedGroups(m_stage * ranks, ranks, axis.size, axis.stride);
    }

    /// @return Each rank of a stage, paired with its like in another.
    Groups GetPairs(uint32_t from, uint32_t to)
    {
        const uint32_t ranks = m_layout.GetStageRanks();
        std::shared_ptr<RankLists>& pairs = m_pairs[{from, to}];
        pairs = pairs ? pairs : std::make_shared<RankLists>();
        for (uint32_t i = pairs->size(); i < ranks; ++i)
        {
            pairs->push_back({from * ranks + i, to * ranks + i});
        }
        return pairs;
    }

    /// As in Megatron, the ranks of a tensor group each pass on a part.
    uint32_t AddHandOver(uint32_t from, uint32_t to, const Pass& pass, const Tasks& after)
    {
        const uint32_t way =
            (pass.kind == Pass::FORWARD ? 0 : 1) +
            (m_layout.schedule == PipelineSchedule::DUAL_PIPE ? 2 * pass.chunk : 0);
        return m_graph.Add(
            CollectiveTask{{CollectiveKind::SEND_RECEIVE,
                            GetEvenPart(m_layout.activationBytes, m_layout.tensorParallel, 0)},
                           {},
                           GetPairs(from, to),
                           FIRST_PIPELINE_KEY + way,
                           false,
                           {},
                           Dimension::PIPELINE},
            after);
    }

    /// @param steps How far along its way: -1 or 1.
    std::optional<uint32_t> FindNeighbour(const Pass& pass, int64_t steps) const
    {
        return pass.kind == Pass::WEIGHTS
                   ? std::nullopt
                   : m_layout.FindStage(m_layout.GetPosition(m_stage, pass.chunk) +
                                            (pass.kind == Pass::FORWARD ? steps : -steps),
                                        pass.chunk);
    }

    /// @param previousStart What the passes before these waited for.
    void AddTogether(const std::vector<Pass>& passes, const Tasks& previousStart)
    {
        for (const Pass& pass : passes)
        {
            if (const std::optional<uint32_t> from = FindNeighbour(pass, -1))
            {
                // As in Megatron, only the plain schedules wait with a receive until they need it.
                const bool isEarly = m_layout.GetChunkCount() > 1 ||
                                     m_layout.schedule == PipelineSchedule::ZERO_BUBBLE;
                const uint32_t receive =
                    AddHandOver(*from, m_stage, pass, isEarly ? previousStart : m_last);
                m_last = isEarly ? Join(m_last, {receive}) : Tasks{receive};
            }
        }
        const Tasks start = m_last;
        Tasks ends;
        for (const Pass& pass : passes)
        {
            m_last = start;
            AddPass(pass);
            ends = Join(ends, m_last);
        }
        m_last = ends;
        for (const Pass& pass : passes)
        {
            if (const std::optional<uint32_t> to = FindNeighbour(pass, 1))
            {
                AddHandOver(m_stage, *to, pass, m_last);
            }
        }
    }

    void AddPass(const Pass& pass)
    {
        std::vector<ModelPart> parts = m_layout.ListParts(m_stage, pass.chunk);
        if (pass.kind != Pass::FORWARD)
        {
            std::reverse(parts.begin(), parts.end());
        }
        const bool gathers =
            m_layout.KeepsWeights() ? !m_isGathered[pass.chunk] : pass.kind != Pass::WEIGHTS;
        m_isGathered[pass.chunk] = true;
        const bool reduces = (pass.kind == Pass::BACKWARD || pass.kind == Pass::WEIGHTS) &&
                             (--m_passesLeft[pass.chunk] == 0 || !m_layout.KeepsWeights());
        for (const ModelPart& part : parts)
        {
            if (gathers)
            {
                AddGathers(part);
            }
            AddWaitingReductions();
            AddSteps(m_work.GetSteps(part.kind, pass.kind));
            if (reduces)
            {
                AddGradients(part, &part == &parts.back());
            }
        }
    }

    /// Adds a task that is made only the first time.
    template <typename Maker>
    uint32_t AddRepeated(const void* identity, const Tasks& after, const Maker& make)
    {
        const auto [first, isNew] = m_firstTasks.try_emplace(identity, m_graph.GetSize());
        return isNew ? m_graph.Add(make(), after) : m_graph.Repeat(first->second, after);
    }

    void AddSteps(const std::vector<LayerStep>& steps)
    {
        for (const LayerStep& step : steps)
        {
            const auto addCall = [&] {
                return AddRepeated(&step.call, m_last, [&] {
                    return CollectiveTask{*step.call,
                                          {},
                                          GetGroups(m_layout.GetAxis(step.dimension)),
                                          LAYER_KEY,
                                          false,
                                          {},
                                          step.dimension};
                });
            };
            Tasks ends = step.overlaps ? Tasks{addCall()} : Tasks();
            if (step.compute)
            {
                ends.push_back(AddRepeated(&step.compute, m_last, [&] {
                    ComputeTask task = *step.compute;
                    task.stream = m_layout.schedule == PipelineSchedule::DUAL_PIPE
                                      ? std::optional(0)
                                      : std::nullopt;
                    return task;
                }));
            }
            m_last = ends.empty() ? m_last : ends;
            m_last = step.call && !step.overlaps ? Tasks{addCall()} : m_last;
        }
    }

    CollectiveKind GetReductionKind() const
    {
        return m_layout.sharding == Sharding::NONE ? CollectiveKind::ALL_REDUCE
                                                   : CollectiveKind::REDUCE_SCATTER;
    }

    /// The calls for weights and gradients go one at a time.
    void AddDataCall(const Call& call, const Groups& groups, const Tasks& after)
    {
        const bool isReduction = call.kind == GetReductionKind();
        m_lastOfData = {
            m_graph.Add(CollectiveTask{call,
                                       isReduction ? m_layout.algorithm : ObjectFactory(),
                                       groups,
                                       DATA_KEY,
                                       false,
                                       {},
                                       Dimension::DATA},
                        Join(m_lastOfData, after))};
    }

    /// FSDP fetches one part ahead. ZeRO-1 fetches all that the last update has changed at once.
    void AddGathers(const ModelPart& part)
    {
        for (const WeightSet set : {COMMON_WEIGHTS, EXPERT_WEIGHTS})
        {
            const Layout::Axis replicas = m_layout.GetReplicas(set);
            if (const uint64_t bytes = m_layout.GetWeightBytes(part, set);
                bytes > 0 && replicas.size > 1)
            {
                AddDataCall({CollectiveKind::ALL_GATHER, bytes},
                            GetGroups(replicas),
                            m_layout.sharding == Sharding::FULL ? m_lastPartStart : Tasks());
                m_last = Join(m_last, m_lastOfData);
            }
        }
        m_lastPartStart = m_last;
    }

    /// A bucket goes as soon as the backward pass has filled it. FSDP has one for each part.
    void AddGradients(const ModelPart& part, bool isLast)
    {
        const bool isWhole = m_layout.sharding == Sharding::FULL;
        for (const WeightSet set : {COMMON_WEIGHTS, EXPERT_WEIGHTS})
        {
            uint64_t& ready = m_readyBytes[set];
            ready += m_layout.GetReplicas(set).size > 1 ? m_layout.GetWeightBytes(part, set) : 0;
            while (ready >= (isLast || isWhole ? 1 : m_layout.bucketBytes))
            {
                const uint64_t bytes = isWhole ? ready : std::min(ready, m_layout.bucketBytes);
                ready -= bytes;
                m_waiting.push_back({set, bytes, m_last});
            }
        }
        // The next part's weights are more urgent.
        if (m_layout.KeepsWeights())
        {
            AddWaitingReductions();
        }
    }

    void AddWaitingReductions()
    {
        for (const Reduction& reduction : std::exchange(m_waiting, {}))
        {
            AddDataCall({GetReductionKind(), reduction.bytes},
                        GetGroups(m_layout.GetReplicas(reduction.set)),
                        reduction.after);
        }
    }

    /// The stage as far from the other end has the same layers.
    void AddMirrorReduction()
    {
        uint64_t bytes = 0;
        for (const WeightSet set : {COMMON_WEIGHTS, EXPERT_WEIGHTS})
        {
            bytes += m_layout.SumWeightBytes(m_stage, set) / m_layout.CountShards(set);
        }
        const uint32_t mirror = m_layout.pipelineParallel - 1 - m_stage;
        if (bytes > 0)
        {
            AddDataCall({CollectiveKind::ALL_REDUCE, bytes},
                        GetPairs(std::min(m_stage, mirror), std::max(m_stage, mirror)),
                        m_last);
        }
    }

    const Layout& m_layout;
    const LayerWork& m_work;
    uint32_t m_stage;
    std::vector<uint32_t> m_passesLeft; ///< By chunk, of those for its weights.
    std::vector<bool> m_isGathered;
    std::map<std::pair<uint32_t, uint32_t>, Groups> m_groups;
    std::map<std::pair<uint32_t, uint32_t>, std::shared_ptr<RankLists>> m_pairs;
    std::map<const void*, uint32_t> m_firstTasks;
    std::array<uint64_t, 2> m_readyBytes{};
    std::vector<Reduction> m_waiting;
    TaskGraph m_graph;
    Tasks m_last;
    Tasks m_lastPartStart;
    Tasks m_lastOfData;
};

} // namespace

TaskGraph
MakeStageGraph(const Layout& layout,
               const LayerWork& work,
               uint32_t stage,
               const std::vector<Pass>& passes)
{
    return StageBuilder(layout, work, stage).Build(passes);
}

} // namespace ns3::rdma
