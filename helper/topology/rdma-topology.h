// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_TOPOLOGY_H
#define RDMA_TOPOLOGY_H

#include "rdma-fabric.h"
#include "rdma-helper.h"

#include "ns3/data-rate.h"
#include "ns3/nstime.h"
#include "ns3/rdma-gpu.h"

#include <map>
#include <optional>
#include <set>
#include <vector>

namespace ns3::rdma
{

/// A full-duplex link between two nodes of a Topology.
struct TopologyLink
{
    uint32_t a;
    uint32_t b;
    DataRate rate;
    Time delay;
    std::optional<double> lossRate{}; ///< The link attribute's value if empty.
};

/**
 * @ingroup gpu-rdma
 * A network as a plain graph. Nodes are numbered from 0 in the order of adding; links may repeat.
 *
 * Its methods throw SetupError for a link that cannot exist, or a graph over the limits.
 */
class Topology
{
  public:
    enum class Role : uint8_t
    {
        HOST,
        SWITCH,
        NV_SWITCH,
        SHARED_NIC,
        GATEWAY,
    };

    static constexpr uint64_t MAX_NODES = 1 << 18;
    static constexpr uint64_t MAX_LINKS = 1 << 20;

    /// Refuses a graph of this size before any of it is built.
    static void CheckSize(uint64_t nodes, uint64_t links);

    /// @return The number of the first new host.
    uint32_t AddHosts(uint64_t count);

    /// @return The number of the first new switch.
    uint32_t AddSwitches(uint64_t count);

    /// @return The number of the first new NVSwitch. Its links are NVLinks.
    uint32_t AddNvSwitches(uint64_t count);

    /// @return The number of the first new NIC for several hosts: a switch that holds their frames
    /// back, and neither marks nor drops them.
    uint32_t AddSharedNics(uint64_t count);

    /// @return The number of the first of some switches that join sites, one for each in order.
    uint32_t AddGateways(uint64_t count);

    void AddLink(const TopologyLink& link);

    /// Gives one switch all of its memory, headroom included. @throws SetupError if it is none.
    void SetBufferSize(uint32_t number, uint64_t bytes);

    /// Takes out the links at these places of GetLinks().
    void RemoveLinks(const std::set<std::size_t>& places);

    /// Gives every host a Gpu with these attributes, where the user has set no default. With a
    /// Generation, its NIC also gets NCCL's timeout.
    void SetGpuSettings(GpuSettings settings);

    const GpuSettings& GetGpuSettings() const
    {
        return m_gpuSettings;
    }

    bool IsNvLink(const TopologyLink& link) const;

    Role GetRole(uint32_t number) const;
    uint32_t GetNodeCount() const;
    /// @return The numbers of the hosts, in order.
    const std::vector<uint32_t>& GetHosts() const;
    const std::vector<TopologyLink>& GetLinks() const;

    /// Refuses a number that is not a host's, and says what it is instead.
    void CheckHost(uint64_t number) const;

    /// Creates the nodes and links, and routes them.
    Fabric Install(const RdmaHelper& network) const;

  private:
    uint32_t AddNodes(uint64_t count, Role role);

    // These are in rdma-topology-install.cc.
    bool HasNetworkInEach(const std::vector<uint32_t>& processes) const;
    NodeContainer InstallNodes(const RdmaHelper& usual, const RdmaHelper& inServer) const;
    void InstallLinks(const NodeContainer& nodes,
                      const RdmaHelper& usual,
                      const RdmaHelper& inServer) const;

    std::vector<Role> m_roles;
    GpuSettings m_gpuSettings;
    std::map<uint32_t, uint64_t> m_bufferSizes;
    std::vector<uint32_t> m_hosts;
    std::vector<TopologyLink> m_links;
};

} // namespace ns3::rdma

#endif // RDMA_TOPOLOGY_H
