// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-fabric.h"

#include "rdma-fabric-watch.h"
#include "rdma-route-builder.h"

#include "ns3/object-factory.h"
#include "ns3/rdma-frame-bridge.h"
#include "ns3/rdma-link.h"
#include "ns3/rdma-nv-switch.h"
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
        longestPath = nic->GetFabricInfo().longestSwitches;
        atHost =
            std::max(atHost,
                     nic->GetExtraHeaderBytes() + nic->GetPrograms().GetHeaderBytes(longestPath));
    }
    uint32_t bytes = atHost;
    for (auto node = switches.Begin(); node != switches.End(); ++node)
    {
        bytes = std::max(
            bytes,
            atHost + (*node)->GetObject<Switch>()->GetPrograms().GetHeaderBytes(longestPath));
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
                        return node->GetObject<Switch>()->GetPrograms().Any(&NodeProgram::Reorders);
                    }) ||
        std::any_of(hosts.Begin(), hosts.End(), [](const Ptr<Node>& node) {
            return node->GetObject<Nic>()->GetPrograms().Any(&NodeProgram::Reorders);
        });
    const ObjectFactory factory(reorders ? "ns3::rdma::OutOfOrderPlacement" : "ns3::rdma::GoBackN");
    for (auto host = hosts.Begin(); host != hosts.End(); ++host)
    {
        if (const Ptr<Nic> nic = (*host)->GetObject<Nic>(); !nic->HasLossRecovery())
        {
            nic->SetLossRecovery(factory.Create<LossRecovery>());
        }
    }
}

std::string
DescribeRounding(const std::vector<Ptr<Port>>& ports)
{
    constexpr double NOTICEABLE = 1.005;
    std::map<uint64_t, double> factors;
    for (const Ptr<Port>& port : ports)
    {
        if (port->GetTimeStep() == 0)
        {
            continue;
        }
        const uint32_t bytes =
            port->GetWire().GetDataBytes(Operation::WRITE, port->GetMtu(), false, false);
        const Tick rounded = port->GetWireTime(bytes);
        if (rounded == 0)
        {
            throw SetupError("ns3::rdma::Port::TimeStep rounds a full frame at ",
                             port->GetBitRate(),
                             " b/s down to no time at all");
        }
        if (const double factor = 8.0 * bytes / static_cast<double>(port->GetBitRate()) /
                                  TimeStep(rounded).GetSeconds();
            factor > NOTICEABLE)
        {
            factors[port->GetBitRate()] = factor;
        }
    }
    std::string text;
    for (const auto& [rate, factor] : factors)
    {
        text +=
            Concat(text.empty() ? "rounding to ns3::rdma::Port::TimeStep makes links fast: " : ", ",
                   static_cast<double>(rate) / 1e9,
                   " Gb/s by ",
                   std::round(1000 * (factor - 1)) / 10,
                   "%");
    }
    return text;
}

/// @return Which switches got more than a usual buffer, or an empty string.
std::string
DescribeAddedBuffers(const NodeContainer& switches)
{
    std::string numbers;
    uint64_t most = 0;
    for (auto node = switches.Begin(); node != switches.End(); ++node)
    {
        if (const uint64_t bytes = (*node)->GetObject<Switch>()->GetAddedBytes(); bytes > 0)
        {
            numbers += Concat(numbers.empty() ? "" : ", ", (*node)->GetId());
            most = std::max(most, bytes);
        }
    }
    return most == 0 ? ""
                     : Concat("the switches ",
                              numbers,
                              " get up to ",
                              most,
                              " bytes on top of their buffer, as headroom for long links; "
                              "switchBuffers sets their size");
}

} // namespace

Fabric::Fabric(const NodeContainer& nodes)
    : m_nodes(nodes),
      m_watch(Create<FabricWatch>(nodes))
{
    std::vector<Ptr<Port>> network;
    for (auto node = nodes.Begin(); node != nodes.End(); ++node)
    {
        const std::vector<Ptr<Port>> ports = GetAllPortsOf(*node);
        m_ports.insert(m_ports.end(), ports.begin(), ports.end());
        if (!(*node)->GetObject<NvSwitch>())
        {
            network.insert(network.end(), GetPortsOf(*node).begin(), GetPortsOf(*node).end());
        }
        ((*node)->GetObject<Switch>() ? m_switches : m_hosts).Add(*node);
        Prefetcher::Install(*node);
    }
    for (const Ptr<Port>& port : network)
    {
        const Port& first = *network.front();
        CheckAgreement(*port, first);
        m_uniform = m_uniform && port->GetBitRate() == first.GetBitRate() &&
                    port->GetDelay() == first.GetDelay();
    }
    m_longestRtt = InstallRoutes(nodes);
    GetWatch().Watch(m_ports);
    SetDefaultLossRecovery(m_hosts, m_switches);
    AllowForExtraHeaders(m_hosts, m_switches, network);
    if (std::string warning = DescribeRounding(network); !warning.empty())
    {
        m_warnings.push_back(std::move(warning));
    }
    for (const Ptr<Port>& port : m_ports)
    {
        port->KeepBuiltRate();
        if (std::string warning = port->GetFlowControl().Configure(); !warning.empty())
        {
            m_warnings.push_back(std::move(warning));
        }
    }

    for (auto node = m_switches.Begin(); node != m_switches.End(); ++node)
    {
        (*node)->GetObject<Switch>()->Configure();
    }
    if (std::string warning = DescribeAddedBuffers(m_switches); !warning.empty())
    {
        m_warnings.insert(m_warnings.begin(), std::move(warning));
    }
    // Stream 0 is left for drawing the traffic.
    AssignStreams(1);
    if (Processes::GetCount() > 1)
    {
        FrameBridge::Install(m_ports);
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

const std::vector<Ptr<Port>>&
Fabric::GetPorts() const
{
    return m_ports;
}

Ptr<Nic>
Fabric::GetNic(uint32_t number) const
{
    Ptr<Nic> nic = number < m_nodes.GetN() ? m_nodes.Get(number)->GetObject<Nic>() : nullptr;
    if (!nic)
    {
        throw SetupError("node ", number, " is not a host of the fabric");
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
    for (const Ptr<Port>& port : m_ports)
    {
        next += port->AssignStreams(next);
    }
    for (auto node = m_switches.Begin(); node != m_switches.End(); ++node)
    {
        next += (*node)->GetObject<Switch>()->AssignStreams(next);
    }
    for (auto node = m_hosts.Begin(); node != m_hosts.End(); ++node)
    {
        next += (*node)->GetObject<Nic>()->GetPrograms().AssignStreams(next);
    }
    return next - stream;
}

} // namespace ns3::rdma
