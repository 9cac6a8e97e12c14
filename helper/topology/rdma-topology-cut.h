// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_TOPOLOGY_CUT_H
#define RDMA_TOPOLOGY_CUT_H

#include "rdma-topology.h"

#include <vector>

namespace ns3::rdma
{

/**
 * Divides a topology among processes, between pods where there are enough of them. Nodes joined by
 * NVLink, or by a link of under 100 ns, stay together.
 * @return The process of each node.
 * @throws SetupError if there are fewer groups of hosts than processes.
 */
std::vector<uint32_t> CutTopology(const Topology& topology, uint32_t processes);

} // namespace ns3::rdma

#endif // RDMA_TOPOLOGY_CUT_H
