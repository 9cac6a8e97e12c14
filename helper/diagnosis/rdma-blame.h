// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_BLAME_H
#define RDMA_BLAME_H

#include "rdma-critical-path.h"
#include "rdma-diagnosis.h"

#include "ns3/application-container.h"

namespace ns3::rdma
{

/**
 * Compares the calls on a job's critical path with rehearsals on an ideal fabric, and charges what
 * they took longer to one of their links. Under MPI, every process must call it.
 * @param ranks What JobHelper::Install() returned.
 * @return Those links and the late GPUs, the costliest first.
 */
std::vector<Culprit> AssignBlame(std::vector<CriticalPath::Item> path,
                                 const ApplicationContainer& ranks);

} // namespace ns3::rdma

#endif // RDMA_BLAME_H
