// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-switch.h"

#include "ns3/object-vector.h"
#include "ns3/pointer.h"
#include "ns3/queue-disc.h"
#include "ns3/rdma-link.h"
#include "ns3/rdma-node-trace.h"
#include "ns3/rdma-outline.h"
#include "ns3/rdma-routing-table.h"
#include "ns3/rdma-setup-error.h"
#include "ns3/rdma-wire-sizes.h"
#include "ns3/string.h"
#include "ns3/traffic-control-layer.h"
#include "ns3/uinteger.h"

#include <bitset>
#include <utility>

namespace ns3::rdma
{

namespace
{

constexpr uint64_t MEBIBYTE = 1 << 20;
constexpr uint64_t MAX_BUFFER_BYTES = uint64_t{1} << 50;

void
RefuseQueueDisc(const Ptr<Port>& port)
{
    const auto control = port->GetNode()->GetObject<TrafficControlLayer>();
    if (control && control->GetRootQueueDiscOnDevice(port))
    {
        throw SetupError(
            "switch ",
            port->GetNode()->GetId(),
            " has a queue disc, which no frame would pass. Its EgressMarker marks, and "
            "its BufferPolicy drops");
    }
}

} // namespace

NS_OBJECT_ENSURE_REGISTERED(Switch);

TypeId
Switch::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::rdma::Switch")
            .SetParent<Object>()
            .SetGroupName("GpuRdma")
            .AddConstructor<Switch>()
            .AddAttribute("BufferSize",
                          "All of the switch's memory in bytes, headroom included. Zero means the "
                          "headroom of its ports plus SharedSize.",
                          UintegerValue(0),
                          MakeUintegerAccessor(&Switch::m_bufferBytes),
                          MakeUintegerChecker<uint64_t>(0, MAX_BUFFER_BYTES))
            .AddAttribute("SharedSize",
                          "The bytes of the shared pool when BufferSize is zero. The default is "
                          "the buffer of the HPCC paper's switches.",
                          UintegerValue(32 * MEBIBYTE),
                          MakeUintegerAccessor(&Switch::m_defaultPoolBytes),
                          MakeUintegerChecker<uint64_t>(0, MAX_BUFFER_BYTES))
            .AddAttribute("ReservedSize",
                          "The bytes that each lossless ingress queue has to itself before it "
                          "takes from the pool. BufferSize includes them.",
                          UintegerValue(0),
                          MakeUintegerAccessor(&Switch::m_reservedBytes),
                          MakeUintegerChecker<uint32_t>())
            .AddAttribute("MaxPortHeadroom",
                          "The most bytes of headroom that a port gets when BufferSize is zero, so "
                          "that a mistyped delay does not make a switch that nobody could build. "
                          "A long link has no such limit.",
                          UintegerValue(16 * MEBIBYTE),
                          MakeUintegerAccessor(&Switch::m_maxPortHeadroom),
                          MakeUintegerChecker<uint64_t>())
            .AddAttribute("LongLinkDelay",
                          "A link with at least this delay joins two sites. If "
                          "BufferSize is too small, its headroom comes on top. Zero for none.",
                          StringValue("10us"),
                          MakeTimeAccessor(&Switch::m_longLinkDelay),
                          MakeTimeChecker(Time(0)))
            .AddAttribute("Ports",
                          "The switch's ports.",
                          TypeId::ATTR_GET,
                          ObjectVectorValue(),
                          MakeObjectVectorAccessor(&Switch::m_ports),
                          MakeObjectVectorChecker<Port>())
            .AddAttribute("LoadBalancer",
                          "What chooses among the ports that the routes offer.",
                          TypeId::ATTR_GET,
                          PointerValue(),
                          MakePointerAccessor(&Switch::m_balancer),
                          MakePointerChecker<LoadBalancer>())
            .AddAttribute("Programs",
                          "Its programs beside the balancer.",
                          TypeId::ATTR_GET,
                          ObjectVectorValue(),
                          MakeObjectVectorAccessor(&Switch::GetProgram, &Switch::GetProgramCount),
                          MakeObjectVectorChecker<SwitchProgram>())
            .AddAttribute("BufferPolicy",
                          "What divides the shared pool.",
                          TypeId::ATTR_GET,
                          PointerValue(),
                          MakePointerAccessor(&Switch::m_policy),
                          MakePointerChecker<BufferPolicy>())
            .AddAttribute("EgressMarker",
                          "What marks leaving frames.",
                          TypeId::ATTR_GET,
                          PointerValue(),
                          MakePointerAccessor(&Switch::m_marker),
                          MakePointerChecker<EgressMarker>())
            .AddAttribute("Watchdog",
                          "What breaks pauses that last too long.",
                          TypeId::ATTR_GET,
                          PointerValue(),
                          MakePointerAccessor(&Switch::m_watchdog),
                          MakePointerChecker<PfcWatchdog>())
            .AddTraceSource("BufferBytes",
                            "The number of bytes stored changed.",
                            MakeNodeTraceAccessor(&Switch::m_bufferTrace),
                            "ns3::rdma::Switch::BufferTracedCallback")
            .AddTraceSource("Mark",
                            "A frame got an ECN mark.",
                            MakeNodeTraceAccessor(&Switch::m_markTrace),
                            "ns3::rdma::Frame::TracedCallback")
            .AddTraceSource("Trim",
                            "A program cut a packet's payload off.",
                            MakeNodeTraceAccessor(&Switch::m_trimTrace),
                            "ns3::rdma::Frame::TracedCallback")
            .AddTraceSource("Drop",
                            "A frame was dropped.",
                            MakeNodeTraceAccessor(&Switch::m_dropTrace),
                            "ns3::rdma::Switch::DropTracedCallback");
    return tid;
}

Switch*
Switch::Like(const Outline& node)
{
    return dynamic_cast<Switch*>(node.GetOwner());
}

std::vector<uint32_t>
Switch::PeekRoutes(const Outline& node, uint32_t destination)
{
    return node.IsBuilt() ? Like(node)->GetRoutes().Peek(destination)
                          : node.FindRoutes(destination);
}

void
Switch::DoInitialize()
{
    Configure();
    m_watchdog->Watch(m_ports);
    m_programs.Start(*GetObject<Node>(), m_ports, CONTROL_PRIORITY);
    Object::DoInitialize();
}

void
Switch::DoDispose()
{
    m_programs.Dispose();
    m_ports.clear();
    m_balancer = nullptr;
    m_marker = nullptr;
    m_watchdog->Dispose();
    Object::DoDispose();
}

void
Switch::AddPort(const Ptr<Port>& port)
{
    port->SetOwner(this, m_ports.size());
    m_ports.push_back(port);
}

void
Switch::SetRoutes(std::shared_ptr<const RoutingTable> routes)
{
    m_routes = std::move(routes);
}

void
Switch::SetScale(const FabricScale& scale)
{
    m_scale = scale;
}

const FabricScale&
Switch::GetScale() const
{
    return m_scale;
}

void
Switch::SetLoadBalancer(const Ptr<LoadBalancer>& balancer)
{
    m_programs.Remove(m_balancer);
    m_balancer = balancer;
    balancer->m_host = this;
    m_programs.Add(balancer);
}

void
Switch::AddProgram(const Ptr<SwitchProgram>& program)
{
    program->m_host = this;
    m_programs.Add(program, m_balancer ? 1 : 0);
}

const ProgramList<SwitchProgram>&
Switch::GetPrograms() const
{
    return m_programs;
}

std::size_t
Switch::GetProgramCount() const
{
    return m_programs.GetAll().size() - (m_programs.GetAll().empty() || !m_balancer ? 0 : 1);
}

Ptr<SwitchProgram>
Switch::GetProgram(std::size_t index) const
{
    return m_programs.GetAll()[index];
}

void
Switch::SetBufferPolicy(const Ptr<BufferPolicy>& policy)
{
    m_policy = policy;
}

void
Switch::SetEgressMarker(const Ptr<EgressMarker>& marker)
{
    m_marker = marker;
}

int64_t
Switch::AssignStreams(int64_t stream)
{
    int64_t used = m_marker->AssignStreams(stream);
    used += m_policy->AssignStreams(stream + used);
    return used + m_programs.AssignStreams(stream + used);
}

const std::vector<Ptr<Port>>&
Switch::GetPorts() const
{
    return m_ports;
}

const RoutingTable&
Switch::GetRoutes() const
{
    return *m_routes;
}

const SharedBuffer&
Switch::GetBuffer() const
{
    return m_buffer;
}

const PfcWatchdog&
Switch::GetWatchdog() const
{
    return *m_watchdog;
}

const LoadBalancer&
Switch::GetLoadBalancer() const
{
    return *m_balancer;
}

const SwitchCounters&
Switch::GetCounters() const
{
    return m_counters;
}

uint32_t
Switch::GetNodeId() const
{
    return GetObject<Node>()->GetId();
}

bool
Switch::IsLong(const Port& port) const
{
    // A delay beyond the earth's, or one that all links of a star have, is likely to be mistyped.
    const Time delay = TimeStep(port.GetDelay());
    return !m_longLinkDelay.IsZero() && delay >= m_longLinkDelay && delay <= MilliSeconds(200) &&
           std::any_of(m_ports.begin(), m_ports.end(), [&](const Ptr<Port>& other) {
               return other->GetLink()->GetDelay() < m_longLinkDelay ||
                      Like(other->GetEnd().GetPeer().GetNode()) != nullptr;
           });
}

uint64_t
Switch::GetAddedBytes() const
{
    return m_addedBytes;
}

uint64_t
Switch::ReserveHeadroom(const Port& port)
{
    FlowControl& flowControl = port.GetFlowControl();
    const uint64_t priorities =
        std::bitset<PRIORITIES>(flowControl.GetLosslessPriorities()).count();
    const uint64_t each = priorities > 0 ? flowControl.GetHeadroom() : 0;
    if (m_bufferBytes == 0 && each * priorities > m_maxPortHeadroom && !IsLong(port))
    {
        throw SetupError(
            "switch ",
            GetNodeId(),
            ": its link to node ",
            port.GetPeerId(),
            " (",
            static_cast<double>(port.GetBitRate()) / 1e9,
            " Gb/s, ",
            port.GetLink()->GetDelay().GetSeconds() * 1e6,
            " us) needs ",
            each * priorities,
            " bytes of headroom to be lossless, and a port may have ",
            m_maxPortHeadroom,
            ". Shorten the link, turn flow control off, or set ns3::rdma::Switch::BufferSize");
    }
    m_buffer.AddPort(flowControl, each);
    return (each + m_reservedBytes) * priorities;
}

void
Switch::CheckLossyRoom(const Port& port) const
{
    const uint32_t frame = port.GetLargestFrame();
    if (port.GetFlowControl().GetLosslessPriorities() == 0 &&
        m_policy->GetLimit({m_buffer.GetPoolBytes(),
                            m_buffer.GetPoolBytes(),
                            port.GetIndex(),
                            DEFAULT_PRIORITY,
                            false}) < frame)
    {
        throw SetupError("switch ",
                         GetNodeId(),
                         ": a buffer of ",
                         m_buffer.GetPoolBytes(),
                         " bytes leaves a queue no room for one frame of ",
                         frame,
                         " bytes");
    }
}

void
Switch::Configure()
{
    if (!m_routes)
    {
        throw SetupError("switch ",
                         GetNodeId(),
                         " has no routes: make a Fabric of the nodes once all are linked");
    }
    m_nodeId = GetNodeId();
    m_buffer = {};
    m_policy->Configure(m_ports);
    m_buffer.SetPolicy(m_policy);
    m_buffer.SetReservedBytes(m_reservedBytes);
    uint64_t headroom = 0;
    uint64_t ofLongLinks = 0;
    bool isUnusual = false;
    for (const Ptr<Port>& port : m_ports)
    {
        const uint64_t bytes = ReserveHeadroom(*port);
        headroom += bytes;
        ofLongLinks += IsLong(*port) ? bytes : 0;
        isUnusual = isUnusual || bytes > m_maxPortHeadroom;
    }
    if (m_bufferBytes > 0 ? m_bufferBytes <= headroom : isUnusual)
    {
        m_addedBytes = ofLongLinks;
        headroom -= ofLongLinks;
    }
    if (m_bufferBytes > 0 && m_bufferBytes < headroom)
    {
        throw SetupError("switch ",
                         GetNodeId(),
                         ": its ",
                         m_ports.size(),
                         " ports need ",
                         headroom,
                         " bytes of headroom to be lossless, but ns3::rdma::Switch::BufferSize is ",
                         m_bufferBytes,
                         " bytes");
    }
    m_buffer.SetPoolBytes(m_bufferBytes > 0 ? m_bufferBytes - headroom : m_defaultPoolBytes);
    for (const Ptr<Port>& port : m_ports)
    {
        CheckLossyRoom(*port);
        RefuseQueueDisc(port);
    }
    m_balancer->Configure(m_ports);
    m_marker->Configure(m_ports, m_buffer);
}

void
Switch::UpdateLosslessPriorities()
{
    if (!IsInitialized())
    {
        Configure();
        return;
    }
    for (const Ptr<Port>& port : m_ports)
    {
        if (!m_buffer.UpdateLosslessPriorities(port->GetIndex(), m_bufferBytes > 0))
        {
            throw SetupError("switch ",
                             m_nodeId,
                             ": ns3::rdma::Switch::BufferSize has no room for the headroom of "
                             "another lossless priority");
        }
    }
}

} // namespace ns3::rdma
