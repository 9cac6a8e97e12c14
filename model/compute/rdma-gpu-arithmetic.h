// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_GPU_ARITHMETIC_H
#define RDMA_GPU_ARITHMETIC_H

#include "rdma-kernel.h"

#include "ns3/data-rate.h"
#include "ns3/nstime.h"

namespace ns3::rdma
{

/// What a GPU computes with. These are the attributes of a Gpu with like names.
struct GpuArithmetic
{
    double peakFlops{1};
    double peakFp8Flops{0};
    uint32_t multiprocessors{1};
    DataRate memoryRate;
    uint64_t memoryBytes{0};
    double matrixEfficiency{1};
    double fp8Efficiency{1};
    double attentionEfficiency{1};
    double memoryEfficiency{1};
    Time kernelTime;
    Time expertTime;
    double overlapSlowdown{1};

    double GetPeakFlops(Precision precision) const
    {
        return precision == Precision::FP8 ? peakFp8Flops : peakFlops;
    }

    /// @return The time of so many bytes at the memory's full rate.
    double GetMemorySeconds(double bytes) const
    {
        const auto rate = static_cast<double>(memoryRate.GetBitRate());
        return rate > 0 ? 8 * bytes / rate : 0;
    }
};

} // namespace ns3::rdma

#endif // RDMA_GPU_ARITHMETIC_H
