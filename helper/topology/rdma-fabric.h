// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_FABRIC_H
#define RDMA_FABRIC_H

#include "ns3/node-container.h"
#include "ns3/rdma-link.h"
#include "ns3/rdma-nic.h"
#include "ns3/rdma-switch.h"

#include <string>
#include <vector>

namespace ns3::rdma
{

class FabricWatch;

/**
 * @ingroup gpu-rdma
 * A routed network of hosts and switches. Nodes are numbered by their place in it.
 */
class Fabric
{
  public:
    /**
     * Computes the routes between linked nodes and checks their settings.
     * @throws SetupError if they cannot work, as when a buffer cannot hold its headroom.
     */
    explicit Fabric(const NodeContainer& nodes);

    /// @return What works but is likely a mistake. The first of these was printed.
    const std::vector<std::string>& GetWarnings() const;

    const NodeContainer& GetNodes() const;
    const NodeContainer& GetHosts() const;
    const NodeContainer& GetSwitches() const;

    /// @return Both ends of every link, node by node.
    const std::vector<const LinkEnd*>& GetEnds() const;

    /// @return Their ports, but for those that RdmaHelper::BuildOwnNodesOnly() leaves out.
    const std::vector<Ptr<Port>>& GetPorts() const;

    /// @throws SetupError if no host has this number.
    Ptr<Node> GetHost(uint32_t number) const;

    /// @return The NIC of that. @throws SetupError also if this process has not built it.
    Ptr<Nic> GetNic(uint32_t number) const;

    /// @return An upper bound on the round trip of a full packet between two idle hosts.
    Time GetLongestRtt() const;

    /// @return Whether all links but NVLinks had the same rate and delay when the fabric was made.
    bool IsUniform() const;

    FabricWatch& GetWatch() const;

    /// Gives the links, switches and programs other random streams than those from 1 on. @return
    /// How many that took.
    int64_t AssignStreams(int64_t stream) const;

  private:
    NodeContainer m_nodes;
    NodeContainer m_hosts;
    NodeContainer m_switches;
    std::vector<const LinkEnd*> m_ends;
    std::vector<Ptr<Port>> m_ports;
    std::vector<std::string> m_warnings;
    Ptr<FabricObserver> m_watch;
    Time m_longestRtt;
    bool m_uniform{true};
};

} // namespace ns3::rdma

#endif // RDMA_FABRIC_H
