// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-aicb-graph.h"

#include "rdma-trace-builder.h"

#include "ns3/rdma-even-parts.h"
#include "ns3/rdma-setup-error.h"

#include <algorithm>

namespace ns3::rdma
{

namespace
{

/// Consecutive rows. A pipeline's hands its result to the next stage.
struct RowRun
{
    uint32_t begin;
    uint32_t end;
    bool followsAStage{false};
    bool precedesAStage{false};
};

/// @return The first of the rows that repeat for each micro-batch, and how many one has.
std::pair<uint32_t, uint32_t>
FindMicroBatches(const RowWorkload& workload)
{
    constexpr uint32_t MOST_OTHER_ROWS = 64;
    const auto count = static_cast<uint32_t>(workload.rows.size());
    const uint32_t batches = workload.microBatches;
    for (uint32_t length = count / batches;
         length > 0 && count - length * batches <= MOST_OTHER_ROWS;
         --length)
    {
        uint32_t first = 0;
        for (uint32_t row = 0; row + length <= count; ++row)
        {
            if (row - first == (batches - 1) * length)
            {
                return {first, length};
            }
            if (row + length < count && workload.rows[row].name != workload.rows[row + length].name)
            {
                first = row + 1;
            }
        }
    }
    throw SetupError("line 1 gives a pipeline ",
                     batches,
                     " micro-batches, but the rows' names do not repeat so often");
}

/// @return The rows in the order of the forward pass: each virtual stage takes every micro-batch.
std::vector<RowRun>
ListRowRuns(const RowWorkload& workload, uint32_t stage)
{
    const auto count = static_cast<uint32_t>(workload.rows.size());
    if (workload.stages == 1 || workload.stageBytes == 0)
    {
        return {{0, count}};
    }
    const auto [first, length] = FindMicroBatches(workload);
    const uint32_t parts = std::min(workload.virtualStages, length);
    std::vector<RowRun> runs{{0, first}};
    for (uint32_t part = 0; part < parts; ++part)
    {
        for (uint32_t batch = 0; batch < workload.microBatches; ++batch)
        {
            const uint32_t begin = first + batch * length + GetEvenOffset(length, parts, part);
            runs.push_back({begin,
                            static_cast<uint32_t>(begin + GetEvenPart(length, parts, part)),
                            stage > 0 || part > 0,
                            stage + 1 < workload.stages || part + 1 < parts});
        }
    }
    runs.push_back({first + workload.microBatches * length, count});
    return runs;
}

/// Builds the graph of one pipeline stage.
class RowGraphBuilder
{
  public:
    RowGraphBuilder(const RowWorkload& workload,
                    uint32_t ranks,
                    uint32_t stage,
                    CallSplitter& splitter,
                    uint64_t& tasks)
        : m_workload(workload),
          m_stageRanks(ranks / workload.stages),
          m_stage(stage),
          m_splitter(splitter),
          m_tasks(tasks)
    {
    }

    TaskGraph Build()
    {
        const std::vector<RowRun> runs = ListRowRuns(m_workload, m_stage);
        const uint32_t previous = (m_stage + m_workload.stages - 1) % m_workload.stages;
        const uint32_t next = (m_stage + 1) % m_workload.stages;
        for (const RowRun& run : runs)
        {
            Exchange(run.followsAStage, previous, m_stage);
            for (uint32_t row = run.begin; row < run.end; ++row)
            {
                AddForward(row);
            }
            Exchange(run.precedesAStage, m_stage, next);
        }
        if (m_workload.order == RowOrder::CALLS_ONLY || m_workload.order == RowOrder::FORWARD_ONLY)
        {
            return std::move(m_graph);
        }
        for (auto run = runs.rbegin(); run != runs.rend(); ++run)
        {
            Exchange(run->precedesAStage && !m_workload.isInference, next, m_stage);
            for (uint32_t row = run->end; row-- > run->begin;)
            {
                AddBackward(row);
            }
            Exchange(run->followsAStage && !m_workload.isInference, m_stage, previous);
        }
        return std::move(m_graph);
    }

  private:
    using Tasks = std::vector<uint32_t>;
    using Row = RowWorkload::Row;

    static Tasks Join(Tasks a, const Tasks& b)
    {
        a.insert(a.end(), b.begin(), b.end());
        return a;
    }

    uint32_t Add(TaskGraph::Task task, const Tasks& after)
    {
        if (++m_tasks > TraceBuilder::MAX_OPERATIONS)
        {
            throw SetupError("the operations are over the limit of ", TraceBuilder::MAX_OPERATIONS);
        }
        if (constexpr uint64_t STEP = 1 << 20; m_tasks % STEP == 0)
        {
            TraceBuilder::CheckMemory(2 * m_tasks);
        }
        return m_graph.Add(std::move(task), after);
    }

    void Compute(const Time& time)
    {
        m_last = {Add(ComputeTask{{time}}, m_last)};
    }

    /// @return What ends the pass's call; or `after` if it has none.
    Tasks AddCall(const RowWorkload::Pass& pass, const Tasks& after)
    {
        if (!pass.call)
        {
            return after;
        }
        const std::vector<CallSplitter::Axis> axes = m_splitter.Cut(pass.groups);
        Tasks parts;
        for (const CallSplitter::Part& part : m_splitter.Split({*pass.call,
                                                                {},
                                                                m_splitter.GetGroups({pass.groups}),
                                                                0,
                                                                false,
                                                                {},
                                                                pass.dimension},
                                                               axes))
        {
            Tasks needed = part.after.empty() ? after : Tasks();
            for (const uint32_t earlier : part.after)
            {
                needed.push_back(parts[earlier]);
            }
            parts.push_back(Add(part.task, needed));
        }
        return parts;
    }

    Tasks Update(const Row& row, const RowWorkload::Pass& pass, const Tasks& after)
    {
        return pass.call && !row.update.IsZero() ? Tasks{Add(ComputeTask{{row.update}}, after)}
                                                 : after;
    }

    Tasks CallAndUpdate(const Row& row, const RowWorkload::Pass& pass)
    {
        return Update(row, pass, AddCall(pass, m_last));
    }

    /// The calls for weights run one after the other, beside the rest of the backward pass.
    void AddWeights(const Row& row)
    {
        Compute(row.weights.compute);
        if (row.weights.call)
        {
            m_lastForWeights = AddCall(row.weights, Join(m_lastForWeights, m_last));
            Update(row, row.weights, m_lastForWeights);
        }
    }

    /// Only the receiver waits for it.
    void Exchange(bool exists, uint32_t from, uint32_t to)
    {
        if (!exists)
        {
            return;
        }
        std::shared_ptr<RankLists>& pairs = m_pairs[{from, to}];
        pairs = pairs ? pairs : std::make_shared<RankLists>();
        for (uint32_t i = pairs->size(); i < m_stageRanks; ++i)
        {
            pairs->push_back({from * m_stageRanks + i, to * m_stageRanks + i});
        }
        const Call call{CollectiveKind::SEND_RECEIVE, m_workload.stageBytes, 0, {}, true};
        const uint32_t task =
            Add(CollectiveTask{call, {}, pairs, 1, false, {}, Dimension::PIPELINE}, m_last);
        m_last = to == m_stage ? Tasks{task} : m_last;
    }

    void AddForward(uint32_t number)
    {
        const Row& row = m_workload.rows[number];
        if (m_workload.order == RowOrder::CALLS_ONLY)
        {
            for (const RowWorkload::Pass* pass : {&row.forward, &row.inputs, &row.weights})
            {
                m_last = CallAndUpdate(row, *pass);
            }
            return;
        }
        Compute(row.forward.compute);
        if (m_workload.order != RowOrder::DLRM)
        {
            m_last = CallAndUpdate(row, row.forward);
            return;
        }
        m_embeddings = number == 0 ? CallAndUpdate(row, row.forward) : m_embeddings;
        m_last = number == m_workload.lastBottomRow ? Join(m_last, m_embeddings) : m_last;
    }

    void AddBackward(uint32_t number)
    {
        const Row& row = m_workload.rows[number];
        if (m_workload.order == RowOrder::DATA || m_workload.order == RowOrder::DLRM)
        {
            AddWeights(row);
            if (number > 0)
            {
                Compute(row.inputs.compute);
            }
            if (m_workload.order == RowOrder::DLRM && number == m_workload.lastBottomRow + 1)
            {
                CallAndUpdate(m_workload.rows[0], m_workload.rows[0].inputs);
            }
            return;
        }
        if (m_workload.recomputers.count(number) > 0)
        {
            for (uint32_t again = *std::prev(m_workload.checkpoints.upper_bound(number));
                 again < number;
                 ++again)
            {
                AddForward(again);
            }
        }
        Compute(row.inputs.compute);
        const Tasks inputs = CallAndUpdate(row, row.inputs);
        m_last = m_workload.order == RowOrder::TRANSFORMER ? inputs : m_last;
        AddWeights(row);
        m_last = m_workload.order == RowOrder::MODEL ? Join(m_last, inputs) : m_last;
    }

    const RowWorkload& m_workload;
    uint32_t m_stageRanks;
    uint32_t m_stage;
    CallSplitter& m_splitter;
    uint64_t& m_tasks; ///< Of all stages.
    TaskGraph m_graph;
    Tasks m_last;
    Tasks m_lastForWeights;
    Tasks m_embeddings;
    std::map<std::pair<uint32_t, uint32_t>, std::shared_ptr<RankLists>> m_pairs;
};

} // namespace

RankGraphs
MakeRowGraphs(const RowWorkload& workload, uint32_t ranks, CallSplitter& splitter)
{
    const uint32_t graphCount = workload.stageBytes > 0 ? workload.stages : 1;
    RankGraphs graphs;
    uint64_t tasks = 0;
    for (uint32_t stage = 0; stage < graphCount; ++stage)
    {
        graphs.insert(graphs.end(),
                      ranks / graphCount,
                      std::make_shared<TaskGraph>(
                          RowGraphBuilder(workload, ranks, stage, splitter, tasks).Build()));
    }
    return graphs;
}

} // namespace ns3::rdma
