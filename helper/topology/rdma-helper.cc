// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-helper.h"

#include "rdma-mould.h"
#include "rdma-rate-control-presets.h"
#include "rdma-route-builder.h"

#include "ns3/boolean.h"
#include "ns3/double.h"
#include "ns3/rdma-credit-flow-control.h"
#include "ns3/rdma-nic.h"
#include "ns3/rdma-nv-switch.h"
#include "ns3/rdma-outline.h"
#include "ns3/rdma-threads.h"
#include "ns3/rdma-user-defaults.h"
#include "ns3/string.h"
#include "ns3/uinteger.h"

#include <algorithm>
#include <string>

namespace ns3::rdma
{

namespace
{

Ptr<Port>
AddNvLinkPort(const Ptr<Node>& node, const Ptr<NvSwitch>& nvSwitch)
{
    const auto port = CreateObjectWithAttributes<Port>("Mtu",
                                                       UintegerValue(nvSwitch->GetFrameBytes()),
                                                       "InfiniBand",
                                                       BooleanValue(false),
                                                       "UltraEthernet",
                                                       BooleanValue(false),
                                                       "HeaderSize",
                                                       UintegerValue(0),
                                                       "AckSize",
                                                       UintegerValue(0),
                                                       "TimeStep",
                                                       TimeValue(Time(0)));
    port->SetFlowControl(
        CreateObjectWithAttributes<CreditFlowControl>("Priorities",
                                                      UintegerValue(UINT8_MAX),
                                                      "Credits",
                                                      UintegerValue(nvSwitch->GetCreditBytes()),
                                                      "BlockSize",
                                                      UintegerValue(0)));
    port->SetScheduler(CreateObject<EtsScheduler>());
    if (const Ptr<Nic> nic = node->GetObject<Nic>())
    {
        nic->AddNvLinkPort(port);
    }
    else if (node == nvSwitch->GetObject<Node>())
    {
        nvSwitch->AddPort(port);
    }
    else
    {
        throw SetupError("an NVSwitch can be linked to hosts only, and not to node ",
                         node->GetId());
    }
    node->AddDevice(port);
    return port;
}

} // namespace

RdmaHelper::RdmaHelper()
    : m_nic("ns3::rdma::Nic"),
      m_switch("ns3::rdma::Switch"),
      m_port("ns3::rdma::Port"),
      m_link("ns3::rdma::Link"),
      m_flowControl("ns3::rdma::Pfc"),
      m_scheduler("ns3::rdma::EtsScheduler"),
      m_congestionControl("ns3::rdma::Dcqcn"),
      m_balancer("ns3::rdma::Ecmp"),
      m_bufferPolicy("ns3::rdma::DynamicThreshold"),
      m_marker("ns3::rdma::EcnMarker")
{
}

RdmaHelper
RdmaHelper::MakeForMany() const
{
    RdmaHelper helper = *this;
    helper.m_moulds = std::make_shared<std::map<const ObjectFactory*, Mould>>();
    return helper;
}

template <typename Part>
Ptr<Part>
RdmaHelper::Make(const ObjectFactory& factory) const
{
    return m_moulds ? StaticCast<Part>((*m_moulds)[&factory].Cast(factory))
                    : factory.Create<Part>();
}

void
RdmaHelper::UseRateControlPreset(const std::string& name)
{
    const std::map<std::string, RateControlPreset> presets = GetRateControlPresets();
    if (presets.count(name) == 0)
    {
        throw SetupError("no rate control preset is named ", name);
    }
    SetCongestionControl(presets.at(name).type);
    for (const auto& [attribute, value] : presets.at(name).attributes)
    {
        const std::size_t split = attribute.rfind("::");
        const TypeId owner = TypeId::LookupByName(attribute.substr(0, split));
        ObjectFactory& factory = owner == m_nic.GetTypeId()      ? m_nic
                                 : owner == m_marker.GetTypeId() ? m_marker
                                                                 : m_congestionControl;
        factory.Set(attribute.substr(split + 2), StringValue(value));
    }
}

void
RdmaHelper::CheckIsNoBalancer(const std::string& type)
{
    if (LookUpPlugIn(type, SwitchProgram::GetTypeId()).IsChildOf(LoadBalancer::GetTypeId()))
    {
        throw SetupError(type,
                         " would choose no port as a program: give it to SetLoadBalancer(), or as "
                         "loadBalancing");
    }
}

void
RdmaHelper::UseInfiniBand()
{
    SetPortAttribute("InfiniBand", BooleanValue(true));
    SetFlowControl("ns3::rdma::CreditFlowControl");
    SetCongestionControl("ns3::rdma::InfiniBandCc");
}

void
RdmaHelper::UseUltraEthernet(const std::string& pathSelection, bool trims)
{
    SetPortAttribute("UltraEthernet", BooleanValue(true));
    SetFlowControl("ns3::rdma::NoFlowControl");
    SetCongestionControl("ns3::rdma::Nscc");
    SetLossRecovery("ns3::rdma::UnorderedDelivery");
    SetBufferPolicy("ns3::rdma::UetQueues");
    SetEgressMarker("ns3::rdma::UetMarker");
    SetEgressScheduler("ns3::rdma::HeaderShareScheduler");
    if (!HasUserDefault("ns3::rdma::Nic::AckEvery"))
    {
        SetNicAttribute("AckEvery", UintegerValue(4));
    }
    if (!pathSelection.empty())
    {
        AddEndpointProgram(pathSelection);
    }
    if (trims)
    {
        AddSwitchProgram("ns3::rdma::Trimmer");
    }
}

RdmaHelper
RdmaHelper::MakeForSharedNics() const
{
    RdmaHelper helper = *this;
    helper.SetEgressMarker("ns3::rdma::NoMarker");
    if (m_flowControl.GetTypeId() == NoFlowControl::GetTypeId())
    {
        helper.SetFlowControl("ns3::rdma::Pfc");
    }
    helper.SetLinkAttribute("LossRate", DoubleValue(0));
    return helper;
}

void
RdmaHelper::SetNicAttribute(const std::string& name, const AttributeValue& value)
{
    m_nic.Set(name, value);
}

void
RdmaHelper::SetSwitchAttribute(const std::string& name, const AttributeValue& value)
{
    m_switch.Set(name, value);
}

void
RdmaHelper::SetPortAttribute(const std::string& name, const AttributeValue& value)
{
    m_port.Set(name, value);
}

void
RdmaHelper::SetLinkAttribute(const std::string& name, const AttributeValue& value)
{
    m_link.Set(name, value);
}

void
RdmaHelper::BuildOwnNodesOnly()
{
    m_buildsOwnNodesOnly = true;
}

bool
RdmaHelper::BuildsOwnNodesOnly() const
{
    return m_buildsOwnNodesOnly;
}

bool
RdmaHelper::HasUserPlugIn() const
{
    std::vector<ObjectFactory> plugIns{m_flowControl,
                                       m_scheduler,
                                       m_jobControl,
                                       m_congestionControl,
                                       m_lossRecovery,
                                       m_balancer,
                                       m_bufferPolicy,
                                       m_marker,
                                       m_routing};
    plugIns.insert(plugIns.end(), m_switchPrograms.begin(), m_switchPrograms.end());
    plugIns.insert(plugIns.end(), m_endpointPrograms.begin(), m_endpointPrograms.end());
    return std::any_of(plugIns.begin(), plugIns.end(), [](const ObjectFactory& plugIn) {
        return plugIn.IsTypeIdSet() && !Threads::IsOfModule(plugIn.GetTypeId());
    });
}

Ptr<Nic>
RdmaHelper::MakeNic() const
{
    Ptr<Nic> nic = Make<Nic>(m_nic);
    nic->SetCongestionControl(Make<CongestionControl>(m_congestionControl));
    if (m_lossRecovery.IsTypeIdSet())
    {
        nic->SetLossRecovery(Make<LossRecovery>(m_lossRecovery));
    }
    for (const ObjectFactory& program : m_endpointPrograms)
    {
        nic->AddProgram(Make<EndpointProgram>(program));
    }
    return nic;
}

Ptr<Switch>
RdmaHelper::MakeSwitch() const
{
    Ptr<Switch> device = Make<Switch>(m_switch);
    device->SetLoadBalancer(Make<LoadBalancer>(m_balancer));
    device->SetBufferPolicy(Make<BufferPolicy>(m_bufferPolicy));
    device->SetEgressMarker(Make<EgressMarker>(m_marker));
    for (const ObjectFactory& program : m_switchPrograms)
    {
        device->AddProgram(Make<SwitchProgram>(program));
    }
    return device;
}

Ptr<Switch>
RdmaHelper::MakeNvSwitch()
{
    // Settings that are meant for the network must not reach it.
    RdmaHelper helper;
    helper.m_switch = ObjectFactory("ns3::rdma::NvSwitch",
                                    "BufferSize",
                                    UintegerValue(0),
                                    "ReservedSize",
                                    UintegerValue(0),
                                    "MaxPortHeadroom",
                                    UintegerValue(UINT64_MAX));
    return helper.MakeSwitch();
}

void
RdmaHelper::Install(const Ptr<Node>& node, const Ptr<Object>& device) const
{
    Outline& outline = Outline::Of(node);
    if (outline.GetLike<Nic>() || outline.GetLike<Switch>())
    {
        throw SetupError("node ", node->GetId(), " is already a host or a switch");
    }
    outline.Install(device);
    if (m_routing.IsTypeIdSet() && !DynamicCast<NvSwitch>(device))
    {
        ChooseRouting(node, m_routing);
    }
}

void
RdmaHelper::InstallNics(const NodeContainer& nodes) const
{
    for (auto node = nodes.Begin(); node != nodes.End(); ++node)
    {
        Install(*node, MakeNic());
    }
}

void
RdmaHelper::InstallSwitches(const NodeContainer& nodes) const
{
    for (auto node = nodes.Begin(); node != nodes.End(); ++node)
    {
        Install(*node, MakeSwitch());
    }
}

void
RdmaHelper::InstallNvSwitches(const NodeContainer& nodes)
{
    for (auto node = nodes.Begin(); node != nodes.End(); ++node)
    {
        RdmaHelper().Install(*node, MakeNvSwitch());
    }
}

Ptr<Port>
RdmaHelper::AddPort(const Ptr<Node>& node, const Outline& outline) const
{
    Ptr<Port> port = Make<Port>(m_port);
    port->SetFlowControl(Make<FlowControl>(m_flowControl));
    port->SetScheduler(Make<EgressScheduler>(m_scheduler));
    if (!outline.IsBuilt())
    {
        port->SetOwner(outline.GetOwner(), outline.GetEnds().size());
    }
    else if (const Ptr<Switch> device = node->GetObject<Switch>())
    {
        device->AddPort(port);
    }
    else
    {
        node->GetObject<Nic>()->AddPort(port);
    }
    node->AddDevice(port);
    if (m_jobControl.IsTypeIdSet() && outline.IsBuilt())
    {
        Make<JobControl>(m_jobControl)->Install(*port);
    }
    return port;
}

Ptr<Link>
RdmaHelper::MakeLink(const Ptr<Node>& a, const Ptr<Node>& b) const
{
    if (a == b)
    {
        throw SetupError("node ", a->GetId(), " cannot be linked to itself");
    }
    std::array<Link::Plug, 2> plugs{{{&Outline::Of(a)}, {&Outline::Of(b)}}};
    Ptr<NvSwitch> nvSwitch;
    for (const Link::Plug& plug : plugs)
    {
        const Ptr<Switch> device = plug.node->GetLike<Switch>();
        if (!device && !plug.node->GetLike<Nic>())
        {
            throw SetupError("node ",
                             plug.node->GetId(),
                             " needs InstallNics() or InstallSwitches() before it can be linked");
        }
        nvSwitch = nvSwitch ? nvSwitch : DynamicCast<NvSwitch>(device);
    }
    // The far end of a cut link gets a port too, at which frames wait for their process.
    const bool hasPorts = plugs[0].node->IsBuilt() || plugs[1].node->IsBuilt();
    for (Link::Plug& plug : plugs)
    {
        const Ptr<Node>& node = &plug == plugs.data() ? a : b;
        plug.isNvLinkOfHost = nvSwitch && plug.node->GetLike<Nic>();
        if (hasPorts)
        {
            plug.port =
                PeekPointer(nvSwitch ? AddNvLinkPort(node, nvSwitch) : AddPort(node, *plug.node));
        }
    }
    Ptr<Link> link = Make<Link>(m_link);
    if (nvSwitch)
    {
        link->SetAttribute("LossRate", DoubleValue(0));
        link->SetAttribute("ControlLossRate", DoubleValue(0));
    }
    link->Connect(plugs[0], plugs[1]);
    return link;
}

NetDeviceContainer
RdmaHelper::Connect(const Ptr<Node>& a, const Ptr<Node>& b) const
{
    const Ptr<Link> link = MakeLink(a, b);
    NetDeviceContainer ports;
    for (std::size_t i = 0; i < link->GetNDevices(); ++i)
    {
        ports.Add(link->GetDevice(i));
    }
    return ports;
}

} // namespace ns3::rdma
