// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_FABRIC_WARNINGS_H
#define RDMA_FABRIC_WARNINGS_H

#include "ns3/node-container.h"
#include "ns3/rdma-outline.h"

#include <string>
#include <vector>

namespace ns3::rdma
{

// What works in a fabric but is likely a mistake. All processes must ask, and get the same.

/**
 * @param like It stands for the ports that are not built.
 * @return Which rates Port::TimeStep makes noticeably faster, or an empty string.
 * @throws SetupError if it leaves a frame no time.
 */
std::string DescribeRounding(const Outline::Ends& ends, const Port& like);

/// Configures the flow control of all ports. @return Its warnings, in their order.
std::vector<std::string> ConfigureFlowControl(const Outline::Ends& ends);

/// @return Which switches got more than a usual buffer, or an empty string.
std::string DescribeAddedBuffers(const NodeContainer& switches);

} // namespace ns3::rdma

#endif // RDMA_FABRIC_WARNINGS_H
