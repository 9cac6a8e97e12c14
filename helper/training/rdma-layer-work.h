// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_LAYER_WORK_H
#define RDMA_LAYER_WORK_H

#include "rdma-pipeline-schedule.h"

namespace ns3::rdma
{

/// Compute, and a call after it or beside it. Either may be missing.
struct LayerStep
{
    std::optional<ComputeTask> compute{};
    std::optional<Call> call{};
    Dimension dimension{Dimension::OTHER};
    bool overlaps{false};
};

/// What a rank does in each kind of pass through each kind of part.
class LayerWork
{
  public:
    explicit LayerWork(const Layout& layout);

    const std::vector<LayerStep>& GetSteps(ModelPart::Kind part, Pass::Kind pass) const;

    /// @return The update of the weights of a stage's rank.
    ComputeTask MakeOptimizerStep(uint32_t stage) const;

  private:
    std::vector<LayerStep> Derive(ModelPart::Kind part, Pass::Kind pass) const;
    std::vector<LayerStep> MakePlainSteps(Pass::Kind pass) const;
    void ApplyGivenTime(std::vector<LayerStep>& steps, Pass::Kind pass) const;

    const Layout& m_layout;
    Ptr<const ComputeModel> m_computeModel;
    std::array<std::array<std::vector<LayerStep>, 4>, 4> m_steps;
};

} // namespace ns3::rdma

#endif // RDMA_LAYER_WORK_H
