// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-route-builder.h"

#include "rdma-nv-link-routes.h"

#include "ns3/node-list.h"
#include "ns3/rdma-link.h"
#include "ns3/rdma-log.h"
#include "ns3/rdma-nic.h"
#include "ns3/rdma-nv-switch.h"
#include "ns3/rdma-routing-table.h"
#include "ns3/rdma-setup-error.h"
#include "ns3/rdma-switch.h"
#include "ns3/rdma-wire-sizes.h"

#include <algorithm>
#include <memory>
#include <vector>

namespace ns3::rdma
{

namespace
{

/// Keeps a helper's choice on a node until a Fabric is made of it.
class RoutingChoice : public Object
{
  public:
    static TypeId GetTypeId()
    {
        static TypeId tid =
            TypeId("ns3::rdma::RoutingChoice").SetParent<Object>().SetGroupName("GpuRdma");
        return tid;
    }

    ObjectFactory factory;
};

double
GetRttSeconds(const Port& port)
{
    const double bits = 8.0 * (wire::GetLargestFrame(port.GetMtu()) + port.GetWire().GetAckBytes());
    return 2 * TimeStep(port.GetDelay()).GetSeconds() +
           bits / static_cast<double>(port.GetBitRate());
}

/// @return All nodes by id, where those of another fabric and NVSwitches are nothing.
std::vector<RouteMap::Vertex>
ListVertices(const NodeContainer& network)
{
    std::vector<RouteMap::Vertex> vertices(NodeList::GetNNodes());
    for (auto node = network.Begin(); node != network.End(); ++node)
    {
        RouteMap::Vertex& vertex = vertices[(*node)->GetId()];
        vertex.isSwitch = static_cast<bool>((*node)->GetObject<Switch>());
        vertex.isHost = !vertex.isSwitch;
    }
    for (auto node = network.Begin(); node != network.End(); ++node)
    {
        for (const Ptr<Port>& port : GetPortsOf(*node))
        {
            const uint32_t peer = port->GetPeer().GetNode()->GetId();
            if (!vertices[peer].isHost && !vertices[peer].isSwitch)
            {
                throw SetupError("node ",
                                 (*node)->GetId(),
                                 " is linked to node ",
                                 peer,
                                 ", which is not in the fabric");
            }
            if (port->IsLinkUp())
            {
                vertices[(*node)->GetId()].edges.push_back(
                    {port->GetIndex(), peer, port->GetBitRate(), GetRttSeconds(*port)});
            }
        }
    }
    return vertices;
}

Ptr<Routing>
MakeRouting(const NodeContainer& network)
{
    Ptr<RoutingChoice> first;
    for (auto node = network.Begin(); node != network.End(); ++node)
    {
        const Ptr<RoutingChoice> choice = (*node)->GetObject<RoutingChoice>();
        first = first ? first : choice;
        if (choice && choice->factory.GetTypeId() != first->factory.GetTypeId())
        {
            throw SetupError("a fabric has one routing, but its nodes were given ",
                             first->factory.GetTypeId().GetName(),
                             " and ",
                             choice->factory.GetTypeId().GetName());
        }
    }
    return first ? first->factory.Create<Routing>()
                 : Ptr<Routing>(CreateObject<ShortestPathRouting>());
}

FabricScale
MeasureScale(const NodeContainer& network, const FabricInfo& info)
{
    FabricScale scale;
    Tick longestDelay = 0;
    uint32_t mtu = 0;
    uint32_t ackBytes = 0;
    for (auto node = network.Begin(); node != network.End(); ++node)
    {
        const Ptr<Switch> device = (*node)->GetObject<Switch>();
        scale.trims = scale.trims || (device && device->GetPrograms().Any(&SwitchProgram::Trims));
        for (const Ptr<Port>& port : GetPortsOf(*node))
        {
            longestDelay = std::max(longestDelay, port->GetDelay());
            scale.hostRate =
                std::max(scale.hostRate, device ? 1 : static_cast<double>(port->GetBitRate()));
            mtu = port->GetMtu();
            ackBytes = port->GetWire().GetAckBytes();
            scale.frameBytes = port->GetWire().GetDataBytes(Operation::WRITE, mtu, false, false);
        }
    }
    // Where links have one delay, the second leaves slow links out.
    const auto getTime = [&](uint32_t bytes) {
        return Seconds(8 * bytes / std::max(scale.hostRate, 1.0));
    };
    const int64_t links = info.longestSwitches + 1;
    scale.rtt =
        std::min(info.longestRtt + links * getTime(scale.frameBytes + ackBytes - mtu),
                 links * (TimeStep(2 * longestDelay) + getTime(scale.frameBytes + ackBytes)));
    return scale;
}

} // namespace

const std::vector<Ptr<Port>>&
GetPortsOf(const Ptr<Node>& node)
{
    if (const Ptr<Switch> device = node->GetObject<Switch>())
    {
        return device->GetPorts();
    }
    if (const Ptr<Nic> nic = node->GetObject<Nic>())
    {
        return nic->GetPorts();
    }
    throw SetupError("node ", node->GetId(), " is neither a host nor a switch");
}

std::vector<Ptr<Port>>
GetAllPortsOf(const Ptr<Node>& node)
{
    std::vector<Ptr<Port>> ports = GetPortsOf(node);
    if (const Ptr<Nic> nic = node->GetObject<Nic>())
    {
        ports.insert(ports.end(), nic->GetNvLinkPorts().begin(), nic->GetNvLinkPorts().end());
    }
    return ports;
}

Time
InstallRoutes(const NodeContainer& nodes)
{
    NodeContainer network;
    for (auto node = nodes.Begin(); node != nodes.End(); ++node)
    {
        if (!(*node)->GetObject<NvSwitch>())
        {
            network.Add(*node);
        }
    }
    const Ptr<Routing> routing = MakeRouting(network);
    const PathBounds bounds = routing->Start(std::make_shared<RouteMap>(ListVertices(network)));
    InstallNvLinkRoutes(nodes);
    constexpr double LONGEST_RTT_SECONDS = 1e5; // Keeps timeouts derived from it on the clock.
    FabricInfo info{Seconds(std::min(bounds.rttSeconds, LONGEST_RTT_SECONDS)),
                    bounds.switches,
                    routing->IsShortest(),
                    std::any_of(network.Begin(), network.End(), [](const Ptr<Node>& node) {
                        return node->GetObject<Nic>() && GetPortsOf(node).size() > 1;
                    })};
    info.scale = MeasureScale(network, info);
    RDMA_LOG(g_routingLog,
             INFO,
             "new routes, with up to " << bounds.switches << " switches and "
                                       << info.longestRtt.As(Time::US));
    const std::vector<RouteMap::Vertex>& vertices = routing->GetMap().GetVertices();
    for (uint32_t id = 0; id < vertices.size(); ++id)
    {
        if (vertices[id].isSwitch)
        {
            const Ptr<Switch> device = NodeList::GetNode(id)->GetObject<Switch>();
            device->SetRoutes(std::make_shared<RoutingTable>(routing, id));
            // As at the hosts, a fault changes nothing that was derived from the fabric.
            if (device->GetScale().hostRate == 0)
            {
                device->SetScale(info.scale);
            }
        }
    }
    // Hosts come last, since their rate controls look up their new paths.
    for (uint32_t id = 0; id < vertices.size(); ++id)
    {
        const Ptr<Node> node = NodeList::GetNode(id);
        const std::vector<RouteMap::Edge>& edges = vertices[id].edges;
        if (vertices[id].isHost && !vertices[id].isSwitch)
        {
            const bool hasGateway = GetPortsOf(node).size() == 1 && edges.size() == 1 &&
                                    vertices[edges[0].peer].isSwitch;
            node->GetObject<Nic>()->SetRoutes(
                std::make_shared<RoutingTable>(hasGateway
                                                   ? RoutingTable::Behind(routing, edges[0].peer)
                                                   : RoutingTable(routing, id)),
                info);
        }
    }
    return info.longestRtt;
}

void
ChooseRouting(const Ptr<Node>& node, const ObjectFactory& routing)
{
    const auto choice = CreateObject<RoutingChoice>();
    choice->factory = routing;
    node->AggregateObject(choice);
}

} // namespace ns3::rdma
