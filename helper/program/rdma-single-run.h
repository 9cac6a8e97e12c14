// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_SINGLE_RUN_H
#define RDMA_SINGLE_RUN_H

#include "rdma-program-options.h"

#include "ns3/rdma-run-results.h"

namespace ns3::rdma
{

/// @return The scenario that the options name, or the demo. @throws SetupError for bad input.
Scenario ReadInput(const ProgramOptions& options);

/**
 * Reads, builds and runs a scenario, prints its table unless quiet, and writes its results.
 * @param warns Whether to print the scenario's warnings.
 * @throws SetupError before the run, and std::runtime_error if results cannot be written.
 */
RunResults RunOnce(const ProgramOptions& options, bool warns);

} // namespace ns3::rdma

#endif // RDMA_SINGLE_RUN_H
