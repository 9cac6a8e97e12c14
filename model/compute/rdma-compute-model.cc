// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-compute-model.h"

#include "ns3/rdma-ticks.h"

#include <algorithm>
#include <cmath>

namespace ns3::rdma
{

namespace
{

/// @return The share of a large product's speed that one of this shape reaches.
double
GetShapeEfficiency(const Kernel& kernel, uint32_t multiprocessors)
{
    // A multiprocessor works on two tiles at a time, and half of the last wave is idle on average.
    constexpr double TILE = 128;
    const double tiles =
        kernel.count * std::ceil(kernel.rows / TILE) * std::ceil(kernel.columns / TILE);
    const double filled = kernel.count * kernel.rows * kernel.columns / (TILE * TILE);
    // Filling a tile's pipeline and writing it out cost as much as this depth.
    constexpr double RAMP = 256;
    return filled / (tiles + multiprocessors) * kernel.depth / (kernel.depth + RAMP);
}

/// @return Operations per second.
double
GetArithmeticRate(const Kernel& kernel, const GpuArithmetic& gpu)
{
    if (kernel.kind == Kernel::ATTENTION)
    {
        // Blocks on the diagonal of the causal mask are half empty.
        constexpr double RAMP = 512;
        return gpu.peakFlops * gpu.attentionEfficiency * kernel.depth / (kernel.depth + RAMP);
    }
    return gpu.GetPeakFlops(kernel.precision) * GetShapeEfficiency(kernel, gpu.multiprocessors) *
           (kernel.precision == Precision::FP8 ? gpu.fp8Efficiency : gpu.matrixEfficiency);
}

} // namespace

NS_OBJECT_ENSURE_REGISTERED(ComputeModel);

TypeId
ComputeModel::GetTypeId()
{
    static TypeId tid = TypeId("ns3::rdma::ComputeModel")
                            .SetParent<Object>()
                            .SetGroupName("GpuRdma")
                            .AddConstructor<ComputeModel>();
    return tid;
}

double
ComputeModel::GetSeconds(const Kernel& kernel, const GpuArithmetic& gpu) const
{
    // Time::GetSeconds() is slow, and this runs for every kernel of every rank.
    const double fixedTicks = kernel.kind == Kernel::ROUTING
                                  ? kernel.count * static_cast<double>(gpu.expertTime.GetTimeStep())
                                  : static_cast<double>(gpu.kernelTime.GetTimeStep());
    return fixedTicks / static_cast<double>(GetTicksPerSecond()) +
           std::max(kernel.flops > 0 ? kernel.flops / GetArithmeticRate(kernel, gpu) : 0,
                    gpu.GetMemorySeconds(kernel.bytes) / gpu.memoryEfficiency);
}

double
KernelWork::GetSeconds(uint32_t rank, const GpuArithmetic& gpu) const
{
    double seconds = 0;
    for (const Kernel& kernel : lists[rank / stride % lists.size()])
    {
        seconds += model->GetSeconds(kernel, gpu);
    }
    return seconds;
}

} // namespace ns3::rdma
