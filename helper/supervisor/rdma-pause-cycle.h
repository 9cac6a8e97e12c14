// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_PAUSE_CYCLE_H
#define RDMA_PAUSE_CYCLE_H

#include "ns3/rdma-fabric.h"

#include <cstdint>
#include <vector>

namespace ns3::rdma
{

/// @return The places in Fabric::GetPorts() of those that flow control holds back, in order.
std::vector<uint32_t> ListBlockedPorts(const Fabric& fabric);

/**
 * Looks for switch ports that each wait for buffer space held by frames at the next.
 * @return The node ids of the switches around one such cycle, or nothing.
 */
std::vector<uint32_t> FindPauseCycle(const Fabric& fabric);

} // namespace ns3::rdma

#endif // RDMA_PAUSE_CYCLE_H
