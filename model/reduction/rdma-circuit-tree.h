// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_CIRCUIT_TREE_H
#define RDMA_CIRCUIT_TREE_H

#include "rdma-switch-reducer.h"

#include "ns3/rdma-courier.h"

namespace ns3::rdma
{

/**
 * Before the run: joins ranks in a circuit, and tells the switches of a tree between them. They are
 * all of one server, or each of another.
 * @throws SetupError if no switches join them.
 */
void BuildCircuit(uint32_t circuit, Reduction reduction, const std::vector<Courier*>& members);

} // namespace ns3::rdma

#endif // RDMA_CIRCUIT_TREE_H
