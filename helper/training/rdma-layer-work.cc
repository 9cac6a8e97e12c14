// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-layer-work.h"

#include "rdma-layer-operations.h"

#include "ns3/rdma-even-parts.h"
#include "ns3/rdma-setup-error.h"

#include <algorithm>
#include <cmath>

namespace ns3::rdma
{

namespace
{

/// A LayerStep of one rank.
struct RankStep
{
    std::vector<Kernel> kernels{};
    std::optional<LayerCall> call{};
    bool overlaps{false};
};

/// Joins all kernels between two calls into one step.
std::vector<RankStep>
Fuse(std::vector<LayerOperation> operations, Pass::Kind pass, bool overlaps)
{
    if (pass != Pass::FORWARD)
    {
        std::reverse(operations.begin(), operations.end());
    }
    std::vector<RankStep> steps(1);
    const auto close = [&steps] {
        if (steps.back().call || !steps.back().kernels.empty())
        {
            steps.emplace_back();
        }
    };
    const auto add = [&steps](const std::vector<Kernel>& kernels, bool isDue) {
        std::vector<Kernel>& open = steps.back().kernels;
        open.insert(open.end(), kernels.begin(), isDue ? kernels.end() : kernels.begin());
    };
    const auto opening =
        pass == Pass::FORWARD ? LayerOperation::BLOCK_START : LayerOperation::BLOCK_END;
    for (const LayerOperation& operation : operations)
    {
        add(operation.forward, pass == Pass::FORWARD);
        add(operation.inputs, pass == Pass::BACKWARD || pass == Pass::INPUTS);
        add(operation.weights, pass == Pass::BACKWARD || pass == Pass::WEIGHTS);
        const std::optional<LayerCall>& call =
            pass == Pass::FORWARD ? operation.forwardCall : operation.backwardCall;
        const bool hides = overlaps && operation.place != LayerOperation::INSIDE;
        if (pass == Pass::WEIGHTS ||
            !(call || (hides && operation.place == LayerOperation::BLOCK_MIDDLE)))
        {
            continue;
        }
        const bool opens = hides && operation.place == opening;
        if (opens || steps.back().call)
        {
            close();
        }
        steps.back().call = call;
        steps.back().overlaps = hides && call;
        if (!opens)
        {
            close();
        }
    }
    close();
    steps.pop_back();
    return steps;
}

Call
MakeLayerCall(const LayerCall& call, const std::vector<double>& loads)
{
    if (call.dimension != Dimension::EXPERT || loads.size() == 1)
    {
        return {call.kind, call.bytes};
    }
    const double even = static_cast<double>(call.bytes) / static_cast<double>(loads.size());
    std::vector<std::vector<uint64_t>> sizes(loads.size());
    for (std::size_t from = 0; from < loads.size(); ++from)
    {
        for (std::size_t to = 0; to < loads.size(); ++to)
        {
            sizes[from].push_back(std::llround(even * loads[call.isToExperts ? to : from]));
        }
    }
    return MakeUnevenAllToAll(std::move(sizes));
}

} // namespace

LayerWork::LayerWork(const Layout& layout)
    : m_layout(layout),
      m_computeModel(DynamicCast<ComputeModel>(layout.computeModel.Create()))
{
    if (!m_computeModel)
    {
        throw SetupError(layout.computeModel.GetTypeId().GetName(), " is no ComputeModel");
    }
    for (const auto part :
         {ModelPart::EMBEDDING, ModelPart::DENSE, ModelPart::EXPERTS, ModelPart::LOSS})
    {
        const bool isLayer = part == ModelPart::DENSE || part == ModelPart::EXPERTS;
        if (layout.model && part == ModelPart::EXPERTS &&
            !layout.model->HasExperts(layout.layers - 1))
        {
            continue;
        }
        for (const auto pass : {Pass::FORWARD, Pass::BACKWARD, Pass::INPUTS, Pass::WEIGHTS})
        {
            std::vector<LayerStep>& steps = m_steps[part][pass] =
                layout.model ? Derive(part, pass) : MakePlainSteps(pass);
            if (isLayer)
            {
                ApplyGivenTime(steps, pass);
            }
            if (isLayer && layout.recompute == Recompute::FULL &&
                (pass == Pass::BACKWARD || pass == Pass::INPUTS))
            {
                const std::vector<LayerStep>& again = m_steps[part][Pass::FORWARD];
                steps.insert(steps.begin(), again.begin(), again.end());
            }
        }
    }
}

const std::vector<LayerStep>&
LayerWork::GetSteps(ModelPart::Kind part, Pass::Kind pass) const
{
    return m_steps[part][pass];
}

std::vector<LayerStep>
LayerWork::Derive(ModelPart::Kind part, Pass::Kind pass) const
{
    const std::vector<double> loads =
        part == ModelPart::EXPERTS ? ListExpertLoads(m_layout) : std::vector{1.0};
    std::vector<std::vector<RankStep>> byPlace;
    byPlace.reserve(loads.size());
    for (const double load : loads)
    {
        // A product with no rows has no efficiency.
        constexpr double LEAST_LOAD = 1e-9;
        byPlace.push_back(Fuse(ListOperations(m_layout, part, std::max(load, LEAST_LOAD)),
                               pass,
                               *m_layout.tensorOverlap && m_layout.tensorParallel > 1));
    }
    std::vector<LayerStep> steps;
    for (const RankStep& first : byPlace.front())
    {
        KernelWork work{m_computeModel, {}, m_layout.GetExpertSplit()};
        for (const std::vector<RankStep>& ofPlace : byPlace)
        {
            work.lists.push_back(ofPlace[steps.size()].kernels);
        }
        LayerStep& step = steps.emplace_back();
        if (!first.kernels.empty())
        {
            step.compute = ComputeTask{{Time(0)}};
            step.compute->kernels = std::make_shared<KernelWork>(std::move(work));
        }
        if (first.call)
        {
            step.call = MakeLayerCall(*first.call, loads);
            step.dimension = first.call->dimension;
            step.overlaps = first.overlaps;
        }
    }
    return steps;
}

std::vector<LayerStep>
LayerWork::MakePlainSteps(Pass::Kind pass) const
{
    std::vector<LayerStep> steps{{ComputeTask{{Time(0)}}}};
    const auto add = [&](Dimension dimension, CollectiveKind kind, uint64_t bytes) {
        if (m_layout.GetAxis(dimension).size > 1)
        {
            steps.push_back({std::nullopt, Call{kind, bytes}, dimension});
        }
    };
    for (int block = 0; block < 2 && pass != Pass::WEIGHTS; ++block)
    {
        for (const CollectiveKind kind :
             m_layout.sequenceParallel
                 ? std::vector{CollectiveKind::ALL_GATHER, CollectiveKind::REDUCE_SCATTER}
                 : std::vector{CollectiveKind::ALL_REDUCE})
        {
            add(Dimension::TENSOR, kind, m_layout.activationBytes);
        }
        add(Dimension::EXPERT,
            CollectiveKind::ALL_TO_ALL,
            GetEvenPart(m_layout.activationBytes, m_layout.tensorParallel, 0) *
                m_layout.expertsPerToken);
    }
    return steps;
}

void
LayerWork::ApplyGivenTime(std::vector<LayerStep>& steps, Pass::Kind pass) const
{
    const Time& given = pass == Pass::FORWARD ? m_layout.forward : m_layout.backward;
    if (given == Time::Min())
    {
        return;
    }
    Tick left = given.GetTimeStep();
    left = pass == Pass::WEIGHTS ? left / 2 : pass == Pass::INPUTS ? left - left / 2 : left;
    auto count = std::count_if(steps.begin(), steps.end(), [](const LayerStep& step) {
        return step.compute.has_value();
    });
    for (LayerStep& step : steps)
    {
        if (step.compute)
        {
            const Tick part = left / count--;
            left -= part;
            step.compute = ComputeTask{{Time(part)}};
        }
    }
}

ComputeTask
LayerWork::MakeOptimizerStep(uint32_t stage) const
{
    if (m_layout.optimizer != Time::Min())
    {
        return {{m_layout.optimizer}};
    }
    // Adam reads and writes three numbers of 32 bits. The gradient is read for its norm and for the
    // update and then cleared, and the weight is written.
    constexpr double BYTES_PER_WEIGHT = 2 * 12 + 4 * Layout::NUMBER_BYTES;
    double weights = 0;
    for (const WeightSet set : {COMMON_WEIGHTS, EXPERT_WEIGHTS})
    {
        weights += static_cast<double>(m_layout.SumWeightBytes(stage, set)) / Layout::NUMBER_BYTES /
                   m_layout.CountShards(set);
    }
    ComputeTask task{{Time(0)}};
    task.kernels = std::make_shared<KernelWork>(
        KernelWork{m_computeModel, {{{Kernel::ELEMENTWISE, weights * BYTES_PER_WEIGHT}}}});
    return task;
}

} // namespace ns3::rdma
