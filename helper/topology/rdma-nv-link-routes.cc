// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-nv-link-routes.h"

#include "ns3/node-list.h"
#include "ns3/rdma-nic.h"
#include "ns3/rdma-nv-switch.h"
#include "ns3/rdma-outline.h"
#include "ns3/rdma-routing-table.h"
#include "ns3/rdma-setup-error.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <memory>
#include <vector>

namespace ns3::rdma
{

namespace
{

/// A NIC sends only to its own domain, so one group serves for all of them.
constexpr uint32_t NV_LINK_GROUP = 1;

using MemberPorts = std::vector<std::vector<uint32_t>>;

/// Once the NVSwitches have their routes.
MemberPorts
FindPortsToPeers(const Nic& nic, const NvLinkDomain& domain)
{
    MemberPorts ports(domain.size());
    for (const Ptr<Port>& port : nic.GetNvLinkPorts())
    {
        const RoutingTable& routes = port->GetPeer().GetNode()->GetObject<Switch>()->GetRoutes();
        for (std::size_t i = 0; port->IsLinkUp() && i < domain.size(); ++i)
        {
            if (routes.Lookup(domain[i]).size > 0)
            {
                ports[i].push_back(port->GetIndex());
            }
        }
    }
    return ports;
}

/// For an NVSwitch that is not built. Like a table, it keeps to the links that are up now.
Outline::RouteFinder
MakeNvLinkRouteFinder(const Outline& device)
{
    Outline::Ends up;
    std::copy_if(device.GetEnds().begin(),
                 device.GetEnds().end(),
                 std::back_inserter(up),
                 [](const LinkEnd* end) { return end->GetLink().IsUp(); });
    return [up](uint32_t destination) {
        std::vector<uint32_t> ports;
        for (const LinkEnd* end : up)
        {
            if (end->GetPeer().GetNode().GetId() == destination)
            {
                ports.push_back(end->GetIndex());
            }
        }
        return ports;
    };
}

} // namespace

void
InstallNvLinkRoutes(const NodeContainer& nodes)
{
    const auto directory = std::make_shared<HostDirectory>(NodeList::GetNNodes());
    std::map<uint32_t, std::shared_ptr<const NvLinkDomain>> domains;
    for (auto node = nodes.Begin(); node != nodes.End(); ++node)
    {
        if (Outline& outline = Outline::Of(*node);
            !outline.IsBuilt() && outline.GetLike<NvSwitch>())
        {
            outline.SetRouteFinder(MakeNvLinkRouteFinder(outline));
        }
        const Ptr<NvSwitch> device = (*node)->GetObject<NvSwitch>();
        if (!device)
        {
            continue;
        }
        std::map<uint32_t, std::vector<uint32_t>> portsToGpu;
        for (const Ptr<Port>& port : device->GetPorts())
        {
            std::vector<uint32_t>& ports = portsToGpu[port->GetPeerId()];
            if (port->IsLinkUp())
            {
                ports.push_back(port->GetIndex());
            }
        }
        const auto domain = std::make_shared<NvLinkDomain>();
        MemberPorts memberPorts;
        for (const auto& [gpu, ports] : portsToGpu)
        {
            (*directory)[gpu] = {NV_LINK_GROUP, static_cast<uint32_t>(domain->size())};
            domain->push_back(gpu);
            memberPorts.push_back(ports);
        }
        for (const uint32_t gpu : *domain)
        {
            if (*domains.emplace(gpu, domain).first->second != *domain)
            {
                throw SetupError("node ",
                                 gpu,
                                 " has NVSwitches that do not all reach the same GPUs");
            }
        }
        device->SetRoutes(std::make_shared<RoutingTable>(directory, memberPorts));
    }
    for (const auto& [gpu, domain] : domains)
    {
        const Ptr<Nic> nic = NodeList::GetNode(gpu)->GetObject<Nic>();
        nic->SetNvLinkRoutes(
            domain,
            std::make_shared<RoutingTable>(directory, FindPortsToPeers(*nic, *domain)));
    }
}

} // namespace ns3::rdma
