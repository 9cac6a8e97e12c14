// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-fabric-routing.h"

#include "rdma-ip-directory.h"
#include "rdma-ip-host.h"

#include "ns3/boolean.h"
#include "ns3/channel.h"
#include "ns3/ipv4-list-routing.h"
#include "ns3/ipv4-route.h"
#include "ns3/ipv4-routing-table-entry.h"
#include "ns3/ipv4-static-routing-helper.h"
#include "ns3/node-list.h"
#include "ns3/rdma-switch.h"

#include <algorithm>

namespace ns3::rdma
{

namespace
{

constexpr int16_t LAST_PRIORITY = -100;

bool
IsForwardingSwitch(const Ptr<Node>& node)
{
    BooleanValue forwards(false);
    if (const Ptr<Ipv4> ip = node->GetObject<Ipv4>(); ip && node->GetObject<Switch>())
    {
        ip->GetAttribute("IpForward", forwards);
    }
    return forwards.Get();
}

void
StopSwitchesForwarding()
{
    for (auto node = NodeList::Begin(); node != NodeList::End(); ++node)
    {
        if (IsForwardingSwitch(*node))
        {
            (*node)->GetObject<Ipv4>()->SetAttribute("IpForward", BooleanValue(false));
        }
    }
}

/// Once a port has an address, the wide subnet of IpDevice::Install() must not draw traffic from
/// it.
void
WithdrawWideSubnet(const IpHost& host)
{
    const std::vector<Ptr<IpDevice>>& ports = host.GetPortDevices();
    if (!host.GetOwnDevice() || std::none_of(ports.begin(), ports.end(), [](const auto& device) {
            return device->GetInterface() >= 0;
        }))
    {
        return;
    }
    const auto table = Ipv4StaticRoutingHelper().GetStaticRouting(host.GetObject<Ipv4>());
    for (uint32_t i = table->GetNRoutes(); i-- > 0;)
    {
        const Ipv4RoutingTableEntry route = table->GetRoute(i);
        if (static_cast<int32_t>(route.GetInterface()) == host.GetOwnDevice()->GetInterface() &&
            route.GetDestNetworkMask().GetPrefixLength() == 8)
        {
            table->RemoveRoute(i);
        }
    }
}

} // namespace

NS_OBJECT_ENSURE_REGISTERED(FabricRouting);

TypeId
FabricRouting::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::rdma::FabricRouting").SetParent<Ipv4StaticRouting>().SetGroupName("GpuRdma");
    return tid;
}

void
FabricRouting::Install(const Ptr<Ipv4>& ip)
{
    if (const auto list = DynamicCast<Ipv4ListRouting>(ip->GetRoutingProtocol()))
    {
        list->AddRoutingProtocol(CreateObject<FabricRouting>(), LAST_PRIORITY);
    }
}

void
FabricRouting::SetIpv4(Ptr<Ipv4> ip)
{
    m_ip = PeekPointer(ip);
    Ipv4StaticRouting::SetIpv4(ip);
}

// Switches forward frames and never packets. ns-3's global routing, which would abort at such a
// neighbour, passes over interfaces that do not forward.
void
FabricRouting::NotifyInterfaceUp(uint32_t interface)
{
    const Ptr<NetDevice> device = m_ip->GetNetDevice(interface);
    if (!DynamicCast<PortDevice>(device))
    {
        return;
    }
    IpDevice::CheckCanSend(device->GetNode());
    device->GetObject<IpDevice>()->ClaimLane();
    WithdrawWideSubnet(*m_ip->GetObject<IpHost>());
    m_ip->SetForwarding(interface, false);
    const Ptr<Port> port = DynamicCast<Port>(device);
    if (port && port->GetChannel() && IsForwardingSwitch(port->GetPeer().GetNode()))
    {
        StopSwitchesForwarding();
    }
}

void
FabricRouting::NotifyAddAddress(uint32_t interface, Ipv4InterfaceAddress /* address */)
{
    if (DynamicCast<Port>(m_ip->GetNetDevice(interface)))
    {
        IpDirectory::Get().Invalidate();
    }
}

void
FabricRouting::NotifyRemoveAddress(uint32_t interface, Ipv4InterfaceAddress address)
{
    NotifyAddAddress(interface, address);
}

int32_t
FabricRouting::ChooseInterface(Ipv4Address destination, const Ptr<NetDevice>& boundDevice) const
{
    if (boundDevice)
    {
        return DynamicCast<PortDevice>(boundDevice) ? m_ip->GetInterfaceForDevice(boundDevice) : -1;
    }
    const Ptr<IpHost> host = m_ip->GetObject<IpHost>();
    const IpDirectory::Place place = IpDirectory::Get().Resolve(destination, true);
    const int32_t own = host->GetOwnDevice() ? host->GetOwnDevice()->GetInterface() : -1;
    // For an unknown address too, so that the packet is counted as a drop.
    if (own >= 0 && !place.isOfPort)
    {
        return own;
    }
    for (const Ptr<IpDevice>& device : host->GetPortDevices())
    {
        if (const int32_t interface = device->GetInterface();
            interface >= 0 && m_ip->IsUp(interface) && m_ip->GetNAddresses(interface) > 0)
        {
            return interface;
        }
    }
    return own;
}

Ptr<Ipv4Route>
FabricRouting::RouteOutput(Ptr<Packet> /* packet */,
                           const Ipv4Header& header,
                           Ptr<NetDevice> boundDevice,
                           Socket::SocketErrno& error)
{
    const int32_t interface = ChooseInterface(header.GetDestination(), boundDevice);
    if (interface < 0 || !m_ip->IsUp(interface) || m_ip->GetNAddresses(interface) == 0)
    {
        error = Socket::ERROR_NOROUTETOHOST;
        return nullptr;
    }
    const auto route = Create<Ipv4Route>();
    route->SetDestination(header.GetDestination());
    route->SetSource(m_ip->GetAddress(interface, 0).GetLocal());
    route->SetGateway(Ipv4Address::GetAny());
    route->SetOutputDevice(m_ip->GetNetDevice(interface));
    error = Socket::ERROR_NOTERROR;
    return route;
}

} // namespace ns3::rdma
