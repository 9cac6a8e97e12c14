// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_TOPOLOGY_DRAWING_H
#define RDMA_TOPOLOGY_DRAWING_H

#include "ns3/rdma-port-sampler.h"

#include <boost/json/object.hpp>

namespace ns3::rdma
{

/**
 * @return The nodes in rows by their distance from the hosts, and the links with their utilisation.
 * In a long row, a point stands for several neighbours and a line for the busiest of their links.
 */
boost::json::object DrawTopology(const PortResults& ports);

} // namespace ns3::rdma

#endif // RDMA_TOPOLOGY_DRAWING_H
