// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_PAUSE_CYCLE_H
#define RDMA_PAUSE_CYCLE_H

#include "ns3/rdma-outline.h"

#include <string>

namespace ns3::rdma
{

/**
 * Looks among a fabric's ports for those of switches that each wait for buffer space held by frames
 * at the next. Under MPI, every process must call it, and the next.
 * @return A sentence that names the switches around one such cycle, or nothing.
 */
std::string DescribePauseCycle(const Outline::Ends& ends);

/// @return A sentence that names a link that is up and that flow control holds back, or nothing.
std::string DescribeBlockedPort(const Outline::Ends& ends);

} // namespace ns3::rdma

#endif // RDMA_PAUSE_CYCLE_H
