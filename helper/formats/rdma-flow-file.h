// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_FLOW_FILE_H
#define RDMA_FLOW_FILE_H

#include "ns3/rdma-flow-helper.h"
#include "ns3/rdma-topology.h"

#include <filesystem>

namespace ns3::rdma
{

/// Whose records a flow file holds.
enum class FlowDialect : uint8_t
{
    BY_FIELDS, ///< ConWeave's if the first has five fields, and else HPCC's.
    HPCC,      ///< "src dst priority dst_port size_bytes start_seconds"
    CONWEAVE,  ///< "src dst priority size_bytes start_seconds"
    NS3_RDMA,  ///< "src dst priority packets start_seconds stop_seconds"
};

/// How to read a flow file.
struct FlowFileOptions
{
    FlowDialect dialect{FlowDialect::BY_FIELDS};
    uint64_t packetBytes{1000}; ///< For a size in packets.
    bool usesPorts{false};      ///< Flows get the file's UDP port, and source ports from 10000.
    std::string startUnit{}; ///< Of htsim's start times, "ps" or "us"; if empty, they must show it.
};

/// All that a flow file says.
struct FlowFile
{
    FlowHelper flows{};
    std::vector<std::size_t> failedLinks{}; ///< Places among the topology's links.
    std::optional<uint64_t> endlessLine{};  ///< The first with a flow that has no end.
    std::vector<std::string> warnings{};    ///< Like the next, they name no folder.
    std::vector<std::string> leftOut{};     ///< What cannot change a result.
};

/// @return The size that stands for a flow with no end: more than a run can send.
uint64_t GetEndlessSize(const Topology& topology);

/**
 * Reads a count and a record for each flow, or a connection matrix of htsim. An empty file has no
 * flows.
 * @throws SetupError with the file, the line and the cause.
 */
FlowFile ReadFlowFile(const std::filesystem::path& path,
                      const Topology& topology,
                      const FlowFileOptions& options = {});

} // namespace ns3::rdma

#endif // RDMA_FLOW_FILE_H
