// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_ROUTE_BUILDER_H
#define RDMA_ROUTE_BUILDER_H

#include "ns3/node-container.h"
#include "ns3/nstime.h"
#include "ns3/object-factory.h"
#include "ns3/rdma-port.h"

#include <vector>

namespace ns3::rdma
{

/// @return The ports of a host or switch, in order of their numbers, but not a host's NVLinks. One
/// that is not built has only those that face this process.
std::vector<Ptr<Port>> GetPortsOf(const Ptr<Node>& node);

/// @return The ends of all links of some nodes, node by node.
std::vector<const LinkEnd*> ListEnds(const NodeContainer& nodes);

/// Says which Routing the fabric of a node is to have.
void ChooseRouting(const Ptr<Node>& node, const ObjectFactory& routing);

/**
 * Gives each host and switch its routes over the links that are up. NVLinks have routes of their
 * own.
 * @return An upper bound on the round trip of a full packet and its ACK between two idle hosts.
 * @throws SetupError if a link leaves the nodes, they chose different routings, the routing cannot
 * work, or the tables would be too large.
 */
Time InstallRoutes(const NodeContainer& nodes);

} // namespace ns3::rdma

#endif // RDMA_ROUTE_BUILDER_H
