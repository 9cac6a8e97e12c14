// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_PROGRAM_OPTIONS_H
#define RDMA_PROGRAM_OPTIONS_H

#include "rdma-sweep-plan.h"

#include "ns3/rdma-scenario.h"

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

namespace ns3::rdma
{

/// The command line of gpu-rdma-sim.
struct ProgramOptions
{
    std::optional<std::string> scenario; ///< The built-in demo if empty.
    std::optional<std::string> hpccConfig;
    ScenarioOverrides overrides;
    std::string out{"results"};
    std::string engine{"batched"};
    std::optional<uint32_t> threads; ///< Of each process.

    std::vector<uint32_t> pcapNodes;
    bool quiet{false};
    std::vector<SweepAxis> sweep;
    std::optional<std::size_t> parallel; ///< Runs of a sweep at once.

    /// @return That, or else as many as have a core for each of their threads.
    std::size_t CountRunsAtOnce() const;
};

/// @return Whether the arguments choose MPI, even if others are bad.
bool AsksForMpi(const std::vector<std::string>& arguments);

/**
 * Reads the arguments that follow the program's name, on top of ns-3's environment variables. For
 * --help and ns-3's --Print options it prints and exits.
 * @throws SetupError for a bad argument, where ns-3's CommandLine would misread it or print its
 * help.
 */
ProgramOptions ParseProgramOptions(const std::vector<std::string>& arguments);

} // namespace ns3::rdma

#endif // RDMA_PROGRAM_OPTIONS_H
