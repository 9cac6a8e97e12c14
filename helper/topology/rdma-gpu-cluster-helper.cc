// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-gpu-cluster-helper.h"

#include "ns3/boolean.h"

namespace ns3::rdma
{

namespace
{

uint32_t
DivideUp(uint32_t count, uint32_t size)
{
    return (count + size - 1) / size;
}

std::vector<uint32_t>
CountFrom(uint32_t first, uint32_t count, uint32_t stride = 1)
{
    std::vector<uint32_t> numbers;
    numbers.reserve(count);
    for (uint32_t i = 0; i < count; ++i)
    {
        numbers.push_back(first + i * stride);
    }
    return numbers;
}

} // namespace

GpuClusterHelper::GpuClusterHelper(uint32_t servers, uint32_t gpusPerServer, GpuPreset preset)
    : m_servers(servers),
      m_gpusPerServer(gpusPerServer),
      m_profile(GetServerProfile(preset))
{
}

void
GpuClusterHelper::SetNetwork(DataRate rate, const Time& delay)
{
    m_profile.nicRate = rate;
    m_delay = delay;
}

void
GpuClusterHelper::SetNvLink(DataRate rate, const Time& delay)
{
    m_profile.nvLinkRate = rate;
    m_profile.nvLinkDelay = delay;
}

void
GpuClusterHelper::SetServersPerDomain(uint32_t servers)
{
    m_profile.serversPerDomain = servers;
}

void
GpuClusterHelper::SetRailOptimized(bool railOptimized)
{
    m_railOptimized = railOptimized;
}

void
GpuClusterHelper::SetSwitchRadix(uint32_t radix)
{
    m_radix = radix;
}

void
GpuClusterHelper::SetOversubscription(double factor)
{
    m_oversubscription = factor;
}

/// @return How many there are.
uint32_t
GpuClusterHelper::AddLeaves(Topology& topology) const
{
    const uint32_t half = m_radix / 2;
    const uint32_t gpus = m_servers * m_gpusPerServer;
    const uint32_t leaves =
        m_railOptimized ? DivideUp(m_servers, half) * m_gpusPerServer : DivideUp(gpus, half);
    topology.AddSwitches(leaves);
    for (uint32_t gpu = 0; gpu < gpus; ++gpu)
    {
        const uint32_t leaf =
            m_railOptimized ? gpu / m_gpusPerServer / half * m_gpusPerServer + gpu % m_gpusPerServer
                            : gpu / half;
        topology.AddLink({gpu, gpus + leaf, m_profile.nicRate, m_delay});
    }
    return leaves;
}

/// Puts as few switches over some as can take the uplinks evenly. @return The first new one.
uint32_t
GpuClusterHelper::Join(Topology& topology,
                       const std::vector<uint32_t>& lower,
                       uint32_t uplinks,
                       DataRate rate) const
{
    auto parallel = std::min<uint32_t>(uplinks, m_radix / lower.size());
    while (uplinks % parallel != 0)
    {
        --parallel;
    }
    const uint32_t first = topology.AddSwitches(uplinks / parallel);
    for (const uint32_t node : lower)
    {
        for (uint32_t up = 0; up < uplinks; ++up)
        {
            topology.AddLink({node, first + up / parallel, rate, m_delay});
        }
    }
    return first;
}

void
GpuClusterHelper::AddUpperTiers(Topology& topology, uint32_t leaves) const
{
    const uint32_t half = m_radix / 2;
    const uint32_t firstLeaf = m_servers * m_gpusPerServer;
    const uint32_t uplinks = std::min(half, m_railOptimized ? m_servers : firstLeaf);
    const DataRate uplinkRate(
        std::llround(static_cast<double>(m_profile.nicRate.GetBitRate()) / m_oversubscription));
    if (leaves <= m_radix)
    {
        Join(topology, CountFrom(firstLeaf, leaves), uplinks, uplinkRate);
        return;
    }
    const uint32_t pods = DivideUp(leaves, half);
    if (pods > m_radix)
    {
        throw SetupError("three tiers of switches with ",
                         m_radix,
                         " ports join at most ",
                         uint64_t{m_radix} * half,
                         " leaves, and these servers need ",
                         leaves,
                         "; use a larger switch radix");
    }
    const uint32_t firstSpine = topology.AddSwitches(uint64_t{pods} * uplinks);
    for (uint32_t leaf = 0; leaf < leaves; ++leaf)
    {
        for (uint32_t up = 0; up < uplinks; ++up)
        {
            topology.AddLink(
                {firstLeaf + leaf, firstSpine + leaf / half * uplinks + up, uplinkRate, m_delay});
        }
    }
    for (uint32_t plane = 0; plane < uplinks; ++plane)
    {
        Join(topology, CountFrom(firstSpine + plane, pods, uplinks), half, m_profile.nicRate);
    }
}

Topology
GpuClusterHelper::Build() const
{
    if (m_servers == 0 || m_gpusPerServer == 0 || m_profile.serversPerDomain == 0)
    {
        throw SetupError("a cluster needs at least one server with one GPU, also in a domain");
    }
    if (m_radix < 2 || m_radix % 2 != 0 || m_radix > Topology::MAX_NODES)
    {
        throw SetupError("a switch radix must be even and at least 2, not ", m_radix);
    }
    if (!(m_oversubscription >= 1))
    {
        throw SetupError("oversubscription must be at least 1, not ", m_oversubscription);
    }
    Topology topology;
    topology.AddHosts(uint64_t{m_servers} * m_gpusPerServer);
    if (const uint32_t leaves = AddLeaves(topology); leaves > 1)
    {
        AddUpperTiers(topology, leaves);
    }
    const uint32_t perDomain = std::min(m_profile.serversPerDomain, m_servers);
    if (m_gpusPerServer * perDomain > 1)
    {
        const uint32_t first = topology.AddNvSwitches(DivideUp(m_servers, perDomain));
        for (const uint32_t gpu : topology.GetHosts())
        {
            topology.AddLink({gpu,
                              first + gpu / m_gpusPerServer / perDomain,
                              m_profile.nvLinkRate,
                              m_profile.nvLinkDelay});
        }
    }
    GpuSettings settings = m_profile.gpu;
    settings.emplace("RailRelay", Create<BooleanValue>(m_railOptimized));
    topology.SetGpuSettings(std::move(settings));
    return topology;
}

} // namespace ns3::rdma
