// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_PATH_WALK_H
#define RDMA_PATH_WALK_H

#include "ns3/rdma-congestion-control.h"

#include <vector>

namespace ns3::rdma
{

class Nic;
class Port;

// These only read other nodes: their routes and their links' rates, which no node's event changes.

/// @return The first of the paths from a NIC to a host, as the routes now stand.
OwnPath WalkPath(const Nic& nic, uint32_t destination);

/// The same from one of a host's ports.
OwnPath WalkPath(const Port& first, uint32_t destination);

/// @return The ports that all frames like this one leave by, from a host's on; none if that is not
/// known, if they do not arrive, or if this process has not built them all.
std::vector<const Port*> PredictPath(const Port& first, const Frame& frame);

} // namespace ns3::rdma

#endif // RDMA_PATH_WALK_H
