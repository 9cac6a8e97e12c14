// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_SWEEP_H
#define RDMA_SWEEP_H

#include "rdma-program-options.h"

namespace ns3::rdma
{

/**
 * Runs every combination of the options' sweep, each in a process of its own, and compares them.
 * @return The program's exit status.
 * @throws SetupError before any run if one cannot be read, and std::runtime_error if results cannot
 * be written.
 */
int RunSweep(const ProgramOptions& options);

} // namespace ns3::rdma

#endif // RDMA_SWEEP_H
