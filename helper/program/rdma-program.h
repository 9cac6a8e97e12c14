// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_PROGRAM_H
#define RDMA_PROGRAM_H

namespace ns3::rdma
{

/**
 * The whole of gpu-rdma-sim. Call it from your own main() to run scenarios that name your classes.
 * It sets picosecond resolution, so it must come before any other use of ns-3.
 * @return 0 if all work finished, 2 for bad input, 3 if work was left unfinished, 1 if results
 * could not be written.
 */
int RunProgram(int argc, const char* const* argv);

} // namespace ns3::rdma

#endif // RDMA_PROGRAM_H
