// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-topology.h"

#include "ns3/nstime.h"
#include "ns3/rdma-link.h"

#include <algorithm>
#include <utility>
#include <vector>

namespace ns3::rdma
{

void
Topology::CheckSize(uint64_t nodes, uint64_t links)
{
    if (nodes > MAX_NODES)
    {
        throw SetupError(nodes, " nodes are over the limit of ", MAX_NODES);
    }
    if (links > MAX_LINKS)
    {
        throw SetupError(links, " links are over the limit of ", MAX_LINKS);
    }
}

uint32_t
Topology::AddNodes(uint64_t count, Role role)
{
    const uint32_t first = GetNodeCount();
    CheckSize(count > MAX_NODES ? count : first + count, 0);
    m_roles.resize(first + count, role);
    for (uint32_t number = first; role == Role::HOST && number < GetNodeCount(); ++number)
    {
        m_hosts.push_back(number);
    }
    return first;
}

uint32_t
Topology::AddHosts(uint64_t count)
{
    return AddNodes(count, Role::HOST);
}

uint32_t
Topology::AddSwitches(uint64_t count)
{
    return AddNodes(count, Role::SWITCH);
}

uint32_t
Topology::AddNvSwitches(uint64_t count)
{
    return AddNodes(count, Role::NV_SWITCH);
}

uint32_t
Topology::AddSharedNics(uint64_t count)
{
    return AddNodes(count, Role::SHARED_NIC);
}

uint32_t
Topology::AddGateways(uint64_t count)
{
    return AddNodes(count, Role::GATEWAY);
}

Topology::Role
Topology::GetRole(uint32_t number) const
{
    return m_roles.at(number);
}

void
Topology::SetGpuSettings(GpuSettings settings)
{
    m_gpuSettings = std::move(settings);
}

bool
Topology::IsNvLink(const TopologyLink& link) const
{
    return m_roles[link.a] == Role::NV_SWITCH || m_roles[link.b] == Role::NV_SWITCH;
}

void
Topology::AddLink(const TopologyLink& link)
{
    CheckSize(0, m_links.size() + 1);
    if (std::max(link.a, link.b) >= GetNodeCount())
    {
        throw SetupError("a link names node ",
                         std::max(link.a, link.b),
                         ", but there are only ",
                         GetNodeCount(),
                         " nodes, numbered from 0");
    }
    if (link.a == link.b)
    {
        throw SetupError("a link joins node ", link.a, " to itself");
    }
    if (link.rate.GetBitRate() < MIN_LINK_RATE || link.rate.GetBitRate() > MAX_LINK_RATE)
    {
        throw SetupError("a link's rate must be from 1 Mb/s to 1,000 Tb/s, not ",
                         link.rate.GetBitRate(),
                         " b/s");
    }
    if (link.delay.IsStrictlyNegative() || link.delay > Seconds(MAX_LINK_DELAY_SECONDS))
    {
        throw SetupError("a link's delay must be from 0 to ",
                         MAX_LINK_DELAY_SECONDS,
                         " s, not ",
                         link.delay.GetSeconds(),
                         " s");
    }
    if (link.lossRate && !(*link.lossRate >= 0 && *link.lossRate <= 1))
    {
        throw SetupError("a link's loss rate must be from 0 to 1, not ", *link.lossRate);
    }
    if (IsNvLink(link) && m_roles[link.a] != Role::HOST && m_roles[link.b] != Role::HOST)
    {
        throw SetupError("an NVSwitch can be linked to hosts only, but a link joins nodes ",
                         link.a,
                         " and ",
                         link.b);
    }
    m_links.push_back(link);
}

void
Topology::SetBufferSize(uint32_t number, uint64_t bytes)
{
    if (number >= GetNodeCount() || m_roles[number] == Role::HOST ||
        m_roles[number] == Role::NV_SWITCH || bytes == 0)
    {
        throw SetupError("node ",
                         number,
                         " is no switch of the network, or its buffer has no size");
    }
    m_bufferSizes[number] = bytes;
}

void
Topology::RemoveLinks(const std::set<std::size_t>& places)
{
    for (auto place = places.rbegin(); place != places.rend(); ++place)
    {
        m_links.erase(m_links.begin() + static_cast<std::ptrdiff_t>(*place));
    }
}

uint32_t
Topology::GetNodeCount() const
{
    return m_roles.size();
}

const std::vector<uint32_t>&
Topology::GetHosts() const
{
    return m_hosts;
}

const std::vector<TopologyLink>&
Topology::GetLinks() const
{
    return m_links;
}

void
Topology::CheckHost(uint64_t number) const
{
    if (number < GetNodeCount() && m_roles[number] == Role::HOST)
    {
        return;
    }
    const bool consecutive =
        !m_hosts.empty() && m_hosts.back() - m_hosts.front() + 1 == m_hosts.size();
    throw SetupError(
        "host ",
        number,
        " is out of range: ",
        number < GetNodeCount() ? "that node is a switch" : "there is no such node",
        consecutive ? Concat(", and the hosts are ", m_hosts.front(), " to ", m_hosts.back()) : "");
}

} // namespace ns3::rdma
