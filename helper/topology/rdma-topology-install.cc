// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

// How a Topology becomes nodes and links.

#include "rdma-topology-cut.h"
#include "rdma-topology.h"

#include "ns3/double.h"
#include "ns3/rdma-nic-core.h"
#include "ns3/rdma-outline.h"
#include "ns3/rdma-user-defaults.h"
#include "ns3/uinteger.h"

#include <algorithm>

namespace ns3::rdma
{

namespace
{

void
ApplyPreset(const Ptr<Node>& host, const GpuSettings& settings)
{
    Gpu::Of(host)->ApplyPreset(settings);
    // NCCL's timeout code of 20, in units of 4,096 ns.
    const Ptr<Nic> nic = host->GetObject<Nic>();
    if (nic && Gpu::Of(host)->GetGeneration() != Gpu::NO_GENERATION &&
        !IsSetByUser(*nic, "LosslessAckTimeout"))
    {
        nic->SetAttribute("LosslessAckTimeout", TimeValue(NanoSeconds(int64_t{4096} << 20)));
    }
}

PortOwner*
GetPortOwner(const Ptr<Object>& device)
{
    if (const Ptr<Nic> nic = DynamicCast<Nic>(device))
    {
        return &nic->GetCore();
    }
    return PeekPointer(StaticCast<Switch>(device));
}

} // namespace

/// A process learns the network's formats from a port of its own.
bool
Topology::HasNetworkInEach(const std::vector<uint32_t>& processes) const
{
    std::vector<bool> hasPort(Processes::GetCount());
    for (const TopologyLink& link : m_links)
    {
        if (!IsNvLink(link))
        {
            hasPort[processes[link.a]] = hasPort[processes[link.b]] = true;
        }
    }
    return std::find(hasPort.begin(), hasPort.end(), false) == hasPort.end();
}

NodeContainer
Topology::InstallNodes(const RdmaHelper& usual, const RdmaHelper& inServer) const
{
    const std::vector<uint32_t> processes = CutTopology(*this, Processes::GetCount());
    const bool isSplit =
        usual.BuildsOwnNodesOnly() && Processes::GetCount() > 1 && HasNetworkInEach(processes);
    const auto make = [&](Role role) -> Ptr<Object> {
        if (role == Role::HOST)
        {
            return usual.MakeNic();
        }
        return role == Role::NV_SWITCH ? RdmaHelper::MakeNvSwitch()
                                       : (role == Role::SHARED_NIC ? inServer : usual).MakeSwitch();
    };
    NodeContainer nodes;
    for (const uint32_t process : processes)
    {
        nodes.Create(1, process);
    }
    std::map<Role, Ptr<Object>> samples;
    for (uint32_t number = 0; number < GetNodeCount(); ++number)
    {
        const Ptr<Node> node = nodes.Get(number);
        const Role role = m_roles[number];
        if (isSplit)
        {
            Ptr<Object>& sample = samples[role];
            sample = sample ? sample : make(role);
            Outline::Of(node).BuildInOneProcess(sample, GetPortOwner(sample));
        }
        if (!isSplit || Processes::Runs(node))
        {
            usual.Install(node, make(role));
        }
        if (role == Role::HOST && !m_gpuSettings.empty())
        {
            ApplyPreset(node, m_gpuSettings);
        }
    }
    for (const auto& [number, bytes] : m_bufferSizes)
    {
        if (const Ptr<Switch> device = nodes.Get(number)->GetObject<Switch>())
        {
            device->SetAttribute("BufferSize", UintegerValue(bytes));
            device->SetAttribute("LongLinkDelay", TimeValue(Time(0)));
        }
    }
    return nodes;
}

void
Topology::InstallLinks(const NodeContainer& nodes,
                       const RdmaHelper& usual,
                       const RdmaHelper& inServer) const
{
    for (const TopologyLink& link : m_links)
    {
        const bool isInServer = std::min(m_roles[link.a], m_roles[link.b]) == Role::HOST &&
                                std::max(m_roles[link.a], m_roles[link.b]) == Role::SHARED_NIC;
        const Ptr<Link> channel =
            (isInServer ? inServer : usual).MakeLink(nodes.Get(link.a), nodes.Get(link.b));
        if (channel->GetDataRate() != link.rate || channel->GetDelay() != link.delay)
        {
            channel->SetAttribute("DataRate", DataRateValue(link.rate));
            channel->SetAttribute("Delay", TimeValue(link.delay));
        }
        if (link.lossRate && *link.lossRate != channel->GetLossRate())
        {
            channel->SetAttribute("LossRate", DoubleValue(*link.lossRate));
        }
    }
}

Fabric
Topology::Install(const RdmaHelper& network) const
{
    const RdmaHelper usual = network.MakeForMany();
    const RdmaHelper inServer = network.MakeForSharedNics().MakeForMany();
    std::optional<Fabric> fabric;
    Processes::SetUpTogether([&] {
        const NodeContainer nodes = InstallNodes(usual, inServer);
        InstallLinks(nodes, usual, inServer);
        fabric.emplace(nodes);
    });
    return std::move(*fabric);
}

} // namespace ns3::rdma
