// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-training.h"

#include "rdma-stage-graph.h"
#include "rdma-stage-memory.h"

#include "ns3/rdma-setup-error.h"

namespace ns3::rdma
{

uint32_t
Training::GetRankCount() const
{
    const double ranks =
        static_cast<double>(dataParallel) * contextParallel * tensorParallel * pipelineParallel;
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
    const Layout layout(training);
    const LayerWork work(layout);
    RankGraphs graphs;
    for (uint32_t stage = 0; stage < layout.pipelineParallel; ++stage)
    {
        const std::vector<Pass> passes = ListPasses(layout, stage);
        const auto graph = std::make_shared<TaskGraph>(MakeStageGraph(layout, work, stage, passes));
        if (layout.model)
        {
            const double tokens = static_cast<double>(layout.microBatches) * layout.microBatchSize *
                                  layout.sequence * layout.dataParallel / layout.GetRankCount();
            graph->SetModelShare({tokens,
                                  tokens * layout.model->CountFlopsPerToken(layout.sequence),
                                  layout.precision,
                                  EstimateStageMemory(layout, stage, passes)});
        }
        graphs.insert(graphs.end(), layout.GetStageRanks(), graph);
    }
    return graphs;
}

} // namespace ns3::rdma
