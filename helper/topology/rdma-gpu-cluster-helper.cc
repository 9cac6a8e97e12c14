// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-gpu-cluster-helper.h"

#include "ns3/boolean.h"
#include "ns3/rdma-even-parts.h"
#include "ns3/rdma-rank-directory.h"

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

void
GpuClusterHelper::SetUplinks(uint32_t uplinks)
{
    m_uplinks = uplinks;
}

void
GpuClusterHelper::SetNicsPerServer(uint32_t nics)
{
    m_nics = nics;
}

void
GpuClusterHelper::SetPlanes(uint32_t planes)
{
    m_planes = planes;
}

void
GpuClusterHelper::SetRailOnly(bool railOnly)
{
    m_railOnly = railOnly;
}

void
GpuClusterHelper::SetSites(uint32_t sites, DataRate rate, const Time& delay)
{
    m_sites = sites;
    m_siteRate = rate;
    m_siteDelay = delay;
}

DataRate
GpuClusterHelper::GetPortRate() const
{
    return {m_profile.nicRate.GetBitRate() / m_planes};
}

/// @return What the leaves of one plane are linked to, server by server.
GpuClusterHelper::Nodes
GpuClusterHelper::AddNics(Topology& topology, uint32_t firstServer, uint32_t servers) const
{
    Nodes gpus = CountFrom(firstServer * m_gpusPerServer, servers * m_gpusPerServer);
    if (m_nics == m_gpusPerServer)
    {
        return gpus;
    }
    const uint32_t first = topology.AddSharedNics(uint64_t{servers} * m_nics);
    for (uint32_t i = 0; i < gpus.size(); ++i)
    {
        topology.AddLink({gpus[i], first + i / (m_gpusPerServer / m_nics), GetPortRate(), Time(0)});
    }
    return CountFrom(first, servers * m_nics);
}

/// @return The leaves of each separate fabric.
std::vector<GpuClusterHelper::Nodes>
GpuClusterHelper::AddLeaves(Topology& topology, const Nodes& nics) const
{
    const uint32_t half = m_radix / 2;
    const uint32_t rails = m_railOptimized ? m_nics : 1;
    const uint32_t perRail = DivideUp(nics.size() / rails, half);
    const uint32_t first = topology.AddSwitches(uint64_t{perRail} * rails);
    for (uint32_t i = 0; i < nics.size(); ++i)
    {
        topology.AddLink(
            {nics[i], first + i / rails / half * rails + i % rails, GetPortRate(), m_delay});
    }
    std::vector<Nodes> fabrics;
    for (uint32_t rail = 0; m_railOnly && rail < rails; ++rail)
    {
        fabrics.push_back(CountFrom(first + rail, perRail, rails));
    }
    return m_railOnly ? fabrics : std::vector<Nodes>{CountFrom(first, perRail * rails)};
}

/// Puts as few switches over some as can take the uplinks evenly. @return The new ones.
GpuClusterHelper::Nodes
GpuClusterHelper::Join(Topology& topology,
                       const Nodes& lower,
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
    return CountFrom(first, uplinks / parallel);
}

/// @return The top tier.
GpuClusterHelper::Nodes
GpuClusterHelper::AddUpperTiers(Topology& topology, const Nodes& leaves, uint32_t downlinks) const
{
    if (leaves.size() == 1)
    {
        return leaves;
    }
    const uint32_t half = m_radix / 2;
    const uint32_t uplinks = m_uplinks.value_or(std::min(half, downlinks));
    const DataRate uplinkRate(
        std::llround(static_cast<double>(GetPortRate().GetBitRate()) / m_oversubscription));
    if (leaves.size() <= m_radix)
    {
        return Join(topology, leaves, uplinks, uplinkRate);
    }
    const uint32_t pods = DivideUp(leaves.size(), half);
    if (pods > m_radix)
    {
        throw SetupError("three tiers of switches with ",
                         m_radix,
                         " ports join at most ",
                         uint64_t{m_radix} * half,
                         " leaves, and these servers need ",
                         leaves.size(),
                         "; use a larger switch radix");
    }
    const uint32_t firstSpine = topology.AddSwitches(uint64_t{pods} * uplinks);
    for (uint32_t leaf = 0; leaf < leaves.size(); ++leaf)
    {
        for (uint32_t up = 0; up < uplinks; ++up)
        {
            topology.AddLink(
                {leaves[leaf], firstSpine + leaf / half * uplinks + up, uplinkRate, m_delay});
        }
    }
    Nodes top;
    for (uint32_t up = 0; up < uplinks; ++up)
    {
        const Nodes cores =
            Join(topology, CountFrom(firstSpine + up, pods, uplinks), half, GetPortRate());
        top.insert(top.end(), cores.begin(), cores.end());
    }
    return top;
}

/// @param tops By site and by separate fabric. Each gets a gateway, whose links are as fast as the
/// long ones.
void
GpuClusterHelper::JoinSites(Topology& topology, const std::vector<std::vector<Nodes>>& tops) const
{
    const DataRate rate(m_siteRate.GetBitRate() / tops.front().size());
    for (std::size_t fabric = 0; fabric < tops.front().size(); ++fabric)
    {
        const uint32_t first = topology.AddGateways(m_sites);
        for (uint32_t site = 0; site < m_sites; ++site)
        {
            for (const uint32_t node : tops[site][fabric])
            {
                topology.AddLink(
                    {node, first + site, DataRate(rate.GetBitRate() * (m_sites - 1)), m_delay});
            }
            for (uint32_t earlier = 0; earlier < site; ++earlier)
            {
                topology.AddLink({first + earlier, first + site, rate, m_siteDelay});
            }
        }
    }
}

void
GpuClusterHelper::AddNvSwitches(Topology& topology) const
{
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
}

void
GpuClusterHelper::Check() const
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
    if (m_uplinks && (m_uplinks == 0U || m_uplinks > m_radix / 2))
    {
        throw SetupError("uplinks must be from 1 to half the switchRadix, ",
                         m_radix / 2,
                         ", not ",
                         *m_uplinks);
    }
    if (m_nics == 0 || m_gpusPerServer % m_nics != 0)
    {
        throw SetupError("nicsPerServer (",
                         m_nics,
                         ") must divide gpusPerServer (",
                         m_gpusPerServer,
                         ")");
    }
    if (m_planes == 0 || m_planes > MAX_STRIPES)
    {
        throw SetupError("planes must be from 1 to ", MAX_STRIPES, ", not ", m_planes);
    }
    if (m_railOnly && !m_railOptimized)
    {
        throw SetupError("railOnly needs railOptimized, without which there are no rails");
    }
    if (const uint32_t domains = DivideUp(m_servers, m_profile.serversPerDomain);
        m_sites == 0 || m_sites > domains)
    {
        throw SetupError("sites must be from 1 to the ", domains, " NVLink domains, not ", m_sites);
    }
}

Topology
GpuClusterHelper::Build() const
{
    Check();
    Topology topology;
    topology.AddHosts(uint64_t{m_servers} * m_gpusPerServer);
    const uint32_t domains = DivideUp(m_servers, m_profile.serversPerDomain);
    const auto findFirstServer = [&](uint32_t site) {
        return static_cast<uint32_t>(
            std::min<uint64_t>(m_servers,
                               GetEvenOffset(domains, m_sites, site) * m_profile.serversPerDomain));
    };
    std::vector<std::vector<Nodes>> tops(m_sites);
    bool hasUplinks = false;
    for (uint32_t site = 0; site < m_sites; ++site)
    {
        const uint32_t servers = findFirstServer(site + 1) - findFirstServer(site);
        for (uint32_t plane = 0; plane < m_planes; ++plane)
        {
            for (const Nodes& leaves :
                 AddLeaves(topology, AddNics(topology, findFirstServer(site), servers)))
            {
                tops[site].push_back(
                    AddUpperTiers(topology, leaves, servers * (m_railOptimized ? 1 : m_nics)));
                hasUplinks = hasUplinks || leaves.size() > 1;
            }
        }
    }
    if (m_uplinks && !hasUplinks)
    {
        throw SetupError("uplinks would have no effect, since each fabric has one leaf; a smaller "
                         "switchRadix makes more");
    }
    if (m_sites > 1)
    {
        JoinSites(topology, tops);
    }
    AddNvSwitches(topology);
    GpuSettings settings = m_profile.gpu;
    settings.emplace("RailRelay", Create<BooleanValue>(m_railOptimized));
    topology.SetGpuSettings(std::move(settings));
    return topology;
}

} // namespace ns3::rdma
