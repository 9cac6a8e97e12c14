// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_KERNEL_H
#define RDMA_KERNEL_H

#include <cstdint>

namespace ns3::rdma
{

/// The format of the numbers that matrix products read.
enum class Precision : uint8_t
{
    BF16,
    FP8,
};

/// One piece of a GPU's work.
struct Kernel
{
    enum Kind : uint8_t
    {
        MATRIX,      ///< Products of `rows` by `depth` and `depth` by `columns`.
        ATTENTION,   ///< Fused: `rows` queries of each head, which see `depth` keys on average.
        ELEMENTWISE, ///< A pass through memory, such as a norm.
        ROUTING,     ///< Sorting tokens for the experts of a GPU, and launching those.
    };

    Kind kind;
    double bytes; ///< All that it reads and writes.
    double flops{0};
    double rows{0};
    double columns{0};
    double depth{0};
    double count{1}; ///< Of its products, heads or experts.
    Precision precision{Precision::BF16};
};

} // namespace ns3::rdma

#endif // RDMA_KERNEL_H
