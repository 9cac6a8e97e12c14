// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_NCCL_LOG_H
#define RDMA_NCCL_LOG_H

#include "ns3/rdma-call.h"

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace ns3::rdma
{

/// What a run of nccl-tests printed. What it did not say is empty.
struct NcclLog
{
    static constexpr std::size_t MAX_ROWS = 10'000;

    /// One size, out of place.
    struct Row
    {
        uint64_t bytes;
        double microseconds;
        std::optional<double> busFactor; ///< Bus over algorithm bandwidth, if that has the digits.
    };

    std::vector<Row> rows;
    std::optional<CollectiveKind> kind;
    std::optional<uint32_t> root;
    uint32_t ranks{0};
    uint32_t hosts{0};
    std::string device;                             ///< The end of the first rank's line.
    std::map<std::string, std::string> environment; ///< The variables that NCCL said it had read.
};

/// @return The kind of call that a program of nccl-tests times, such as "all_reduce_perf".
std::optional<CollectiveKind> FindNcclTest(const std::string& name);

/**
 * Reads the output of one program of nccl-tests, with or without NCCL's own lines and a launcher's
 * prefixes. Rows of `bytes,microseconds,algbw,busbw` will do too.
 * @throws SetupError with the file, the line and the cause.
 */
NcclLog ReadNcclLog(const std::filesystem::path& path);

} // namespace ns3::rdma

#endif // RDMA_NCCL_LOG_H
