// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-fabric.h"

#include "rdma-fabric-warnings.h"
#include "rdma-fabric-watch.h"
#include "rdma-route-builder.h"

#include "ns3/object-factory.h"
#include "ns3/rdma-frame-bridge.h"
#include "ns3/rdma-link.h"
#include "ns3/rdma-outline.h"
#include "ns3/rdma-prefetcher.h"
#include "ns3/rdma-processes.h"
#include "ns3/rdma-setup-error.h"

#include <algorithm>
#include <iostream>
#include <string>
#include <utility>
#include <vector>

namespace ns3::rdma
{

namespace
{

void
CheckAgreement(const Port& port, const Port& first)
{
    if (port.GetMtu() != first.GetMtu())
    {
        throw SetupError("node ",
                         port.GetNode()->GetId(),
                         " has a port with MTU ",
                         port.GetMtu(),
                         " and node ",
                         first.GetNode()->GetId(),
                         " one with ",
                         first.GetMtu(),
                         ", but a fabric has one MTU");
    }
    if (port.GetWire().isInfiniBand != first.GetWire().isInfiniBand)
    {
        throw SetupError("a fabric is all InfiniBand or all Ethernet, but nodes ",
                         first.GetNode()->GetId(),
                         " and ",
                         port.GetNode()->GetId(),
                         " differ");
    }
}

void
AllowForExtraHeaders(const NodeContainer& hosts,
                     const NodeContainer& switches,
                     const std::vector<Ptr<Port>>& ports)
{
    uint32_t atHost = 0;
    uint32_t longestPath = 0;
    for (auto host = hosts.Begin(); host != hosts.End(); ++host)
    {
        const Ptr<Nic> nic = (*host)->GetObject<Nic>();
        if (!nic)
        {
            continue;
        }
        longestPath = nic->GetFabricInfo().longestSwitches;
        atHost =
            std::max(atHost,
                     nic->GetExtraHeaderBytes() + nic->GetPrograms().GetHeaderBytes(longestPath));
    }
    uint32_t bytes = atHost;
    for (auto node = switches.Begin(); node != switches.End(); ++node)
    {
        bytes =
            std::max(bytes,
                     atHost + Outline::Of(*node).GetLike<Switch>()->GetPrograms().GetHeaderBytes(
                                  longestPath));
    }
    for (const Ptr<Port>& port : ports)
    {
        port->SetExtraHeaderBytes(bytes);
        if (port->GetLargestFrame() > UINT16_MAX)
        {
            throw SetupError("with ",
                             bytes,
                             " bytes of telemetry and other headers a frame would be over 65,535 "
                             "bytes; lower the MTU");
        }
    }
}

void
SetDefaultLossRecovery(const NodeContainer& hosts, const NodeContainer& switches)
{
    const bool reorders =
        std::any_of(switches.Begin(),
                    switches.End(),
                    [](const Ptr<Node>& node) {
                        return Outline::Of(node).GetLike<Switch>()->GetPrograms().Any(
                            &NodeProgram::Reorders);
                    }) ||
        std::any_of(hosts.Begin(), hosts.End(), [](const Ptr<Node>& node) {
            return Outline::Of(node).GetLike<Nic>()->GetPrograms().Any(&NodeProgram::Reorders);
        });
    const ObjectFactory factory(reorders ? "ns3::rdma::OutOfOrderPlacement" : "ns3::rdma::GoBackN");
    for (auto host = hosts.Begin(); host != hosts.End(); ++host)
    {
        if (const Ptr<Nic> nic = (*host)->GetObject<Nic>(); nic && !nic->HasLossRecovery())
        {
            nic->SetLossRecovery(factory.Create<LossRecovery>());
        }
    }
}

void
AssignRoles(const NodeContainer& nodes, NodeContainer& hosts, NodeContainer& switches)
{
    for (auto node = nodes.Begin(); node != nodes.End(); ++node)
    {
        const Outline& outline = Outline::Of(*node);
        const bool isSwitch = static_cast<bool>(outline.GetLike<Switch>());
        if (!isSwitch && !outline.GetLike<Nic>())
        {
            throw SetupError("node ", outline.GetId(), " is neither a host nor a switch");
        }
        (isSwitch ? switches : hosts).Add(*node);
        if (outline.IsBuilt())
        {
            Prefetcher::Install(*node);
        }
    }
}

} // namespace

Fabric::Fabric(const NodeContainer& nodes)
    : m_nodes(nodes),
      m_ends(ListEnds(nodes)),
      m_watch(Create<FabricWatch>(nodes))
{
    AssignRoles(nodes, m_hosts, m_switches);
    const Link* first = nullptr;
    std::vector<Ptr<Port>> network;
    for (const LinkEnd* end : m_ends)
    {
        Link& link = end->GetLink();
        link.KeepBuiltRate();
        if (end->GetPort() != nullptr)
        {
            m_ports.emplace_back(end->GetPort());
        }
        if (link.IsNvLink())
        {
            continue;
        }
        first = first != nullptr ? first : &link;
        m_uniform = m_uniform && link.GetBitRate() == first->GetBitRate() &&
                    link.GetDelayTicks() == first->GetDelayTicks();
        if (end->GetPort() != nullptr)
        {
            network.emplace_back(end->GetPort());
            CheckAgreement(*network.back(), *network.front());
        }
    }
    m_longestRtt = InstallRoutes(nodes);
    GetWatch().Watch(m_ends);
    SetDefaultLossRecovery(m_hosts, m_switches);
    AllowForExtraHeaders(m_hosts, m_switches, network);
    const std::string rounding = network.empty() ? "" : DescribeRounding(m_ends, *network.front());
    m_warnings = ConfigureFlowControl(m_ends);
    for (auto node = m_switches.Begin(); node != m_switches.End(); ++node)
    {
        if (const Ptr<Switch> device = (*node)->GetObject<Switch>())
        {
            device->Configure();
        }
    }
    for (const std::string& warning : {rounding, DescribeAddedBuffers(m_switches)})
    {
        m_warnings.insert(m_warnings.begin(), warning.empty() ? 0 : 1, warning);
    }
    // Stream 0 is left for drawing the traffic.
    AssignStreams(1);
    if (Processes::GetCount() > 1)
    {
        FrameBridge::Install(m_ends);
    }
    if (!m_warnings.empty() && Processes::GetOwn() == 0)
    {
        std::clog << "gpu-rdma: warning: " << m_warnings.front()
                  << (m_warnings.size() > 1
                          ? Concat("; and ", m_warnings.size() - 1, " more like it")
                          : "")
                  << "\n";
    }
}

const std::vector<std::string>&
Fabric::GetWarnings() const
{
    return m_warnings;
}

const NodeContainer&
Fabric::GetNodes() const
{
    return m_nodes;
}

const NodeContainer&
Fabric::GetHosts() const
{
    return m_hosts;
}

const NodeContainer&
Fabric::GetSwitches() const
{
    return m_switches;
}

const std::vector<const LinkEnd*>&
Fabric::GetEnds() const
{
    return m_ends;
}

const std::vector<Ptr<Port>>&
Fabric::GetPorts() const
{
    return m_ports;
}

Ptr<Node>
Fabric::GetHost(uint32_t number) const
{
    if (number >= m_nodes.GetN() || !Outline::Of(m_nodes.Get(number)).GetLike<Nic>())
    {
        throw SetupError("node ", number, " is not a host of the fabric");
    }
    return m_nodes.Get(number);
}

Ptr<Nic>
Fabric::GetNic(uint32_t number) const
{
    Ptr<Nic> nic = number < m_nodes.GetN() ? m_nodes.Get(number)->GetObject<Nic>() : nullptr;
    if (!nic)
    {
        throw SetupError("host ",
                         GetHost(number)->GetId(),
                         " is built only in the process that runs it");
    }
    return nic;
}

Time
Fabric::GetLongestRtt() const
{
    return m_longestRtt;
}

bool
Fabric::IsUniform() const
{
    return m_uniform;
}

FabricWatch&
Fabric::GetWatch() const
{
    return static_cast<FabricWatch&>(*m_watch);
}

int64_t
Fabric::AssignStreams(int64_t stream) const
{
    int64_t next = stream;
    for (const LinkEnd* end : m_ends)
    {
        next += end->GetPort() != nullptr ? end->GetPort()->AssignStreams(next) : Port::STREAMS;
    }
    for (auto node = m_switches.Begin(); node != m_switches.End(); ++node)
    {
        next += Outline::Of(*node).GetLike<Switch>()->AssignStreams(next);
    }
    for (auto node = m_hosts.Begin(); node != m_hosts.End(); ++node)
    {
        next += Outline::Of(*node).GetLike<Nic>()->GetPrograms().AssignStreams(next);
    }
    return next - stream;
}

} // namespace ns3::rdma
