// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_AICB_GRAPH_H
#define RDMA_AICB_GRAPH_H

#include "rdma-astra-system.h"

#include "ns3/rdma-job-plan.h"

#include <optional>
#include <set>
#include <string>
#include <vector>

namespace ns3::rdma
{

/// The order in which a text workload of SimAI or ASTRA-sim runs its rows.
enum class RowOrder : uint8_t
{
    CALLS_ONLY, ///< Down the rows, with no compute.
    FORWARD_ONLY,
    TRANSFORMER, ///< A call for inputs ends before the weights' compute starts.
    MODEL,       ///< It runs beside that compute.
    DATA,        ///< Weights come before inputs.
    DLRM,        ///< The same, while the first row's calls run beside the bottom rows.
};

/// Such a workload, with the groups of its calls worked out.
struct RowWorkload
{
    struct Pass
    {
        Time compute;
        std::optional<Call> call{};
        CallSplitter::Axis groups{1, 1};
        Dimension dimension{Dimension::OTHER};
    };

    struct Row
    {
        std::string name;
        Pass forward;
        Pass inputs;
        Pass weights;
        Time update; ///< It follows each of the calls.
    };

    RowOrder order{RowOrder::TRANSFORMER};
    std::vector<Row> rows{};
    std::set<uint32_t> checkpoints{};
    std::set<uint32_t> recomputers{}; ///< Each runs the rows since a checkpoint forward again.
    uint32_t lastBottomRow{0};
    uint32_t stages{1};
    uint32_t virtualStages{1};
    uint32_t microBatches{1};
    uint64_t stageBytes{0}; ///< What a rank sends to the next stage, for a micro-batch.
    bool isInference{false};
};

/// @return A graph for each rank. @throws SetupError if the rows do not fit the rest.
RankGraphs MakeRowGraphs(const RowWorkload& workload, uint32_t ranks, CallSplitter& splitter);

} // namespace ns3::rdma

#endif // RDMA_AICB_GRAPH_H
