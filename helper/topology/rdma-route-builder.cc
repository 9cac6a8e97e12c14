// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-route-builder.h"

#include "rdma-nv-link-routes.h"

#include "ns3/node-list.h"
#include "ns3/rdma-log.h"
#include "ns3/rdma-nic.h"
#include "ns3/rdma-nv-switch.h"
#include "ns3/rdma-outline.h"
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
GetRttSeconds(const Link& link, const Port& port)
{
    const double bits = 8.0 * (wire::GetLargestFrame(port.GetMtu()) + port.GetWire().GetAckBytes());
    return 2 * link.GetDelay().GetSeconds() + bits / static_cast<double>(link.GetBitRate());
}

/// The hosts and switches of a fabric but for its NVSwitches.
struct RoutedNodes
{
    std::vector<Outline*> nodes;
    const Port* port{nullptr}; ///< It stands for those that are not built.

    explicit RoutedNodes(const NodeContainer& all)
    {
        for (auto node = all.Begin(); node != all.End(); ++node)
        {
            Outline& outline = Outline::Of(*node);
            if (!outline.GetLike<NvSwitch>())
            {
                nodes.push_back(&outline);
                port = outline.IsBuilt() && !outline.GetEnds().empty()
                           ? outline.GetEnds().back()->GetPort()
                           : port;
            }
        }
    }
};

/// @return All nodes by id, where those of another fabric and NVSwitches are nothing.
std::vector<RouteMap::Vertex>
ListVertices(const RoutedNodes& network)
{
    std::vector<RouteMap::Vertex> vertices(NodeList::GetNNodes());
    for (const Outline* node : network.nodes)
    {
        RouteMap::Vertex& vertex = vertices[node->GetId()];
        vertex.isSwitch = static_cast<bool>(node->GetLike<Switch>());
        vertex.isHost = !vertex.isSwitch;
    }
    for (const Outline* node : network.nodes)
    {
        for (const LinkEnd* end : node->GetEnds())
        {
            const uint32_t peer = end->GetPeer().GetNode().GetId();
            if (!vertices[peer].isHost && !vertices[peer].isSwitch)
            {
                throw SetupError("node ",
                                 node->GetId(),
                                 " is linked to node ",
                                 peer,
                                 ", which is not in the fabric");
            }
            if (const Link& link = end->GetLink(); link.IsUp())
            {
                vertices[node->GetId()].edges.push_back(
                    {end->GetIndex(),
                     peer,
                     link.GetBitRate(),
                     GetRttSeconds(link, end->GetPortOr(*network.port))});
            }
        }
    }
    return vertices;
}

Ptr<Routing>
MakeRouting(const RoutedNodes& network)
{
    Ptr<RoutingChoice> first;
    for (const Outline* node : network.nodes)
    {
        const Ptr<RoutingChoice> choice = node->GetObject<RoutingChoice>();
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
MeasureScale(const RoutedNodes& network, const FabricInfo& info)
{
    FabricScale scale;
    Tick longestDelay = 0;
    uint32_t mtu = 0;
    uint32_t ackBytes = 0;
    for (const Outline* node : network.nodes)
    {
        const Ptr<Switch> device = node->GetLike<Switch>();
        scale.trims = scale.trims || (device && device->GetPrograms().Any(&SwitchProgram::Trims));
        for (const LinkEnd* end : node->GetEnds())
        {
            const Link& link = end->GetLink();
            const Port& port = end->GetPortOr(*network.port);
            longestDelay = std::max(longestDelay, link.GetDelayTicks());
            scale.hostRate =
                std::max(scale.hostRate, device ? 1 : static_cast<double>(link.GetBitRate()));
            mtu = port.GetMtu();
            ackBytes = port.GetWire().GetAckBytes();
            scale.frameBytes = port.GetWire().GetDataBytes(Operation::WRITE, mtu, false, false);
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

/// @return The switch behind a host's only port, if it has one.
std::optional<uint32_t>
FindGateway(const Outline& node, const RouteMap& map)
{
    const RouteMap::Vertex& vertex = map.GetVertices()[node.GetId()];
    return vertex.isHost && node.GetEnds().size() == 1 && vertex.edges.size() == 1 &&
                   map.GetVertices()[vertex.edges[0].peer].isSwitch
               ? std::optional(vertex.edges[0].peer)
               : std::nullopt;
}

/// The tables of the nodes that are built keep the routing alive, until there is another.
Outline::RouteFinder
MakeRouteFinder(const Outline& node, const Routing& routing)
{
    return [&node, &routing](uint32_t destination) {
        const std::optional<uint32_t> gateway = FindGateway(node, routing.GetMap());
        const std::vector<uint32_t> ports =
            routing.FindPorts(gateway.value_or(node.GetId()), destination);
        return gateway && !ports.empty() ? std::vector{0U} : ports;
    };
}

} // namespace

std::vector<Ptr<Port>>
GetPortsOf(const Ptr<Node>& node)
{
    std::vector<Ptr<Port>> ports;
    for (const LinkEnd* end : Outline::Of(node).GetEnds())
    {
        if (end->GetPort() != nullptr)
        {
            ports.emplace_back(end->GetPort());
        }
    }
    return ports;
}

std::vector<const LinkEnd*>
ListEnds(const NodeContainer& nodes)
{
    std::vector<const LinkEnd*> ends;
    for (auto node = nodes.Begin(); node != nodes.End(); ++node)
    {
        const Outline::Ends own = Outline::Of(*node).ListAllEnds();
        ends.insert(ends.end(), own.begin(), own.end());
    }
    return ends;
}

Time
InstallRoutes(const NodeContainer& nodes)
{
    const RoutedNodes network(nodes);
    const Ptr<Routing> routing = MakeRouting(network);
    const PathBounds bounds = routing->Start(std::make_shared<RouteMap>(ListVertices(network)));
    InstallNvLinkRoutes(nodes);
    constexpr double LONGEST_RTT_SECONDS = 1e5; // Keeps timeouts derived from it on the clock.
    FabricInfo info{
        Seconds(std::min(bounds.rttSeconds, LONGEST_RTT_SECONDS)),
        bounds.switches,
        routing->IsShortest(),
        std::any_of(network.nodes.begin(), network.nodes.end(), [](const Outline* node) {
            return node->GetEnds().size() > 1 && node->GetLike<Nic>();
        })};
    info.scale = MeasureScale(network, info);
    RDMA_LOG(g_routingLog,
             INFO,
             "new routes, with up to " << bounds.switches << " switches and "
                                       << info.longestRtt.As(Time::US));
    for (Outline* node : network.nodes)
    {
        if (!node->IsBuilt())
        {
            node->SetRouteFinder(MakeRouteFinder(*node, *routing));
        }
        else if (const Ptr<Switch> device = node->GetObject<Switch>())
        {
            device->SetRoutes(std::make_shared<RoutingTable>(routing, node->GetId()));
            // As at the hosts, a fault changes nothing that was derived from the fabric.
            if (device->GetScale().hostRate == 0)
            {
                device->SetScale(info.scale);
            }
        }
    }
    // Hosts come last, since their rate controls look up their new paths.
    for (const Outline* node : network.nodes)
    {
        if (const Ptr<Nic> nic = node->GetObject<Nic>())
        {
            const std::optional<uint32_t> gateway = FindGateway(*node, routing->GetMap());
            nic->SetRoutes(
                std::make_shared<RoutingTable>(gateway ? RoutingTable::Behind(routing, *gateway)
                                                       : RoutingTable(routing, node->GetId())),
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
