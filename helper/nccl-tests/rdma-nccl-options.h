// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_NCCL_OPTIONS_H
#define RDMA_NCCL_OPTIONS_H

#include "rdma-nccl-bench.h"

#include <set>
#include <vector>

namespace ns3::rdma
{

/// The command line of gpu-rdma-nccl-tests.
struct NcclOptions
{
    /// @throws SetupError for an option that is wrong, or whose effect is not modelled.
    explicit NcclOptions(std::vector<std::string> arguments);

    /// @return The sizes that the options ask for, before any rounding.
    std::vector<uint64_t> ListSizes() const;

    /// @return What a log was run on, as far as the options do not say otherwise.
    NcclBench GetBenchOf(const NcclLog& log) const;

    NcclBench bench;
    std::optional<uint64_t> minBytes;
    std::optional<uint64_t> maxBytes;
    uint64_t stepBytes{0};
    uint32_t stepFactor{1};
    uint32_t cycles{1};
    std::string type{"float"};
    uint32_t typeBytes{4};
    std::string operation{"sum"};
    std::vector<std::string> logs;
    std::string fitFile;

  private:
    std::set<std::string> m_given;
};

} // namespace ns3::rdma

#endif // RDMA_NCCL_OPTIONS_H
