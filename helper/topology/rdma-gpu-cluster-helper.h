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
 * leaves, the tiers above them, and the NVSwitches.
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

    Topology Build() const override;

  private:
    uint32_t AddLeaves(Topology& topology) const;
    void AddUpperTiers(Topology& topology, uint32_t leaves) const;
    uint32_t Join(Topology& topology,
                  const std::vector<uint32_t>& lower,
                  uint32_t uplinks,
                  DataRate rate) const;

    uint32_t m_servers;
    uint32_t m_gpusPerServer;
    ServerProfile m_profile;
    Time m_delay{MicroSeconds(1)};
    bool m_railOptimized{true};
    uint32_t m_radix{64};
    double m_oversubscription{1};
};

} // namespace ns3::rdma

#endif // RDMA_GPU_CLUSTER_HELPER_H
