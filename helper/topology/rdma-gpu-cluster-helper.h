// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_GPU_CLUSTER_HELPER_H
#define RDMA_GPU_CLUSTER_HELPER_H

#include "rdma-gpu-presets.h"
#include "rdma-topology-helpers.h"

#include "ns3/rdma-gpu.h"

#include <vector>

namespace ns3::rdma
{

/**
 * @ingroup gpu-rdma
 * Servers whose GPUs share an NVSwitch and have a NIC each, under a fat tree of as many tiers as
 * the switch radix needs. Each GPU is a host. They are numbered server by server; then come the
 * leaves, the tiers above them, and the NVSwitches. TopologyRoles finds them by name.
 */
class GpuClusterHelper : public TopologyHelper
{
  public:
    GpuClusterHelper(uint32_t servers, uint32_t gpusPerServer, GpuPreset preset);

    /// Sets the rate and delay of the network's links; the preset's NIC and 1 us by default.
    void SetNetwork(DataRate rate, const Time& delay);

    /// Sets the rate and delay between a GPU and its NVSwitch, in place of the preset's.
    void SetNvLink(DataRate rate, const Time& delay);

    /// Sets how many servers share one NVSwitch, in place of the preset's.
    void SetServersPerDomain(uint32_t servers);

    /// Whether a leaf takes the same GPU of many servers, as by default, or whole servers.
    void SetRailOptimized(bool railOptimized);

    /// Sets the ports of a switch; 64 by default. Half of a leaf's face the GPUs.
    void SetSwitchRadix(uint32_t radix);

    /// Divides the rate of the leaves' uplinks by a factor of at least 1.
    void SetOversubscription(double factor);

    /// Gives each leaf so many uplinks; by default, as many as it has downlinks.
    void SetUplinks(uint32_t uplinks);

    /// Lets neighbouring GPUs share a NIC.
    void SetNicsPerServer(uint32_t nics);

    /// Splits each NIC into so many ports, each on a fabric of its own.
    void SetPlanes(uint32_t planes);

    /// Whether each rail is a fabric of its own.
    void SetRailOnly(bool railOnly);

    /// Deals the servers out to sites in blocks. @param rate Between any two, one way.
    void SetSites(uint32_t sites, DataRate rate, const Time& delay);

    Topology Build() const override;

  private:
    using Nodes = std::vector<uint32_t>;

    void Check() const;
    DataRate GetPortRate() const;
    Nodes AddNics(Topology& topology, uint32_t firstServer, uint32_t servers) const;
    std::vector<Nodes> AddLeaves(Topology& topology, const Nodes& nics) const;
    Nodes AddUpperTiers(Topology& topology, const Nodes& leaves, uint32_t downlinks) const;
    Nodes Join(Topology& topology, const Nodes& lower, uint32_t uplinks, DataRate rate) const;
    void JoinSites(Topology& topology, const std::vector<std::vector<Nodes>>& tops) const;
    void AddNvSwitches(Topology& topology) const;

    uint32_t m_servers;
    uint32_t m_gpusPerServer;
    ServerProfile m_profile;
    Time m_delay{MicroSeconds(1)};
    bool m_railOptimized{true};
    uint32_t m_radix{64};
    double m_oversubscription{1};
    std::optional<uint32_t> m_uplinks;
    uint32_t m_nics{m_gpusPerServer};
    uint32_t m_planes{1};
    bool m_railOnly{false};
    uint32_t m_sites{1};
    DataRate m_siteRate;
    Time m_siteDelay;
};

} // namespace ns3::rdma

#endif // RDMA_GPU_CLUSTER_HELPER_H
