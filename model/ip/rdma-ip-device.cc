// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-ip-device.h"

#include "rdma-ip-directory.h"
#include "rdma-ip-host.h"

#include "ns3/channel.h"
#include "ns3/internet-stack-helper.h"
#include "ns3/ipv4-l3-protocol.h"
#include "ns3/ipv4-list-routing-helper.h"
#include "ns3/ipv4-static-routing-helper.h"
#include "ns3/queue-disc.h"
#include "ns3/rdma-frame-header.h"
#include "ns3/rdma-hash.h"
#include "ns3/rdma-processes.h"
#include "ns3/rdma-routing-table.h"
#include "ns3/rdma-setup-error.h"
#include "ns3/rdma-threads.h"
#include "ns3/rdma-transport-extensions.h"
#include "ns3/simulator.h"
#include "ns3/traffic-control-layer.h"
#include "ns3/uinteger.h"

#include <algorithm>
#include <array>
#include <boost/endian/conversion.hpp>
#include <utility>

namespace ns3::rdma
{

namespace
{

constexpr uint8_t PROTOCOL_TCP = 6;
constexpr uint8_t PROTOCOL_UDP = 17;
constexpr uint32_t LEAST_INFINIBAND_MTU = 256;

/// The IP header and the fixed part of the next one.
using LeadingBytes = std::array<uint8_t, wire::IPV4 + wire::TCP>;

bool
IsOnInfiniBand(const Nic& nic)
{
    return !nic.GetPorts().empty() && nic.GetPorts().front()->GetWire().isInfiniBand;
}

uint32_t
GetIpWireBytes(const Nic& nic, uint32_t size)
{
    return (IsOnInfiniBand(nic) ? INFINIBAND : ROCE_V2).GetIpBytes(size);
}

bool
IsBareAck(const LeadingBytes& bytes, const Frame& frame)
{
    constexpr uint8_t ACK = 0x10;
    constexpr uint8_t ECN_FLAGS = 0xC0;
    return bytes[9] == PROTOCOL_TCP && frame.payloadBytes == 0 &&
           (bytes[wire::IPV4 + 13] & ~ECN_FLAGS) == ACK;
}

/// Fills in what switches and counters read from a packet's IP and transport headers.
/// @return The sum of its ports, which rises by one with each connection that a host opens.
uint32_t
Describe(const LeadingBytes& bytes, uint32_t size, Frame& frame)
{
    const bool isFragment = (boost::endian::load_big_u16(&bytes[6]) & 0x3FFF) != 0;
    const uint8_t protocol = isFragment ? 0 : bytes[9];
    const uint32_t header = protocol == PROTOCOL_TCP   ? 4U * (bytes[wire::IPV4 + 12] >> 4)
                            : protocol == PROTOCOL_UDP ? wire::UDP
                                                       : 0;
    if (bytes[1] >> 2 != 0)
    {
        frame.priority = bytes[1] >> 5;
    }
    frame.ecn = (bytes[1] & 3) == 0 ? Ecn::NOT_CAPABLE : Ecn::CAPABLE;
    frame.entropy = header > 0
                        ? static_cast<uint16_t>(
                              HashPair(boost::endian::load_big_u32(&bytes[wire::IPV4]), protocol))
                        : 0;
    frame.payloadBytes = size - std::min(size, wire::IPV4 + header);

    return header > 0 ? boost::endian::load_big_u16(&bytes[wire::IPV4]) +
                            boost::endian::load_big_u16(&bytes[wire::IPV4 + 2])
                      : 0;
}

} // namespace

void
IpDevice::CheckIsOneProcess()
{
    Threads::Confine("IP");
    if (Processes::GetCount() > 1)
    {
        throw SetupError("IP cannot cross between MPI processes, so iwarp, tcp and federated jobs "
                         "and ns-3's own applications need a single one");
    }
}

NS_OBJECT_ENSURE_REGISTERED(IpDevice);

TypeId
IpDevice::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::rdma::IpDevice")
            .SetParent<PortDevice>()
            .SetGroupName("GpuRdma")
            .AddConstructor<IpDevice>()
            .AddAttribute("Priority",
                          "The traffic class of IP packets whose DSCP is 0. Others take the top "
                          "three bits of their TOS.",
                          UintegerValue(0),
                          MakeUintegerAccessor(&IpDevice::m_priority),
                          MakeUintegerChecker<uint8_t>(0, PRIORITIES - 1))
            .AddAttribute("QueueSize",
                          "With no queue disc, the most bytes that wait in one priority of a "
                          "port. The default is about Linux's 10,240 packets of 1,500 bytes.",
                          UintegerValue(16 << 20),
                          MakeUintegerAccessor(&IpDevice::m_queueLimit),
                          MakeUintegerChecker<uint64_t>())
            .AddAttribute("RingSize",
                          "Under a queue disc, how many packets per port wait below it.",
                          UintegerValue(2),
                          MakeUintegerAccessor(&IpDevice::m_ringSize),
                          MakeUintegerChecker<uint32_t>(1, UINT16_MAX))
            .AddTraceSource("Drop",
                            "A packet had no route, or found the queue full.",
                            MakeTraceSourceAccessor(&IpDevice::m_dropTrace),
                            "ns3::Packet::TracedCallback");
    return tid;
}

Ipv4Address
IpDevice::GetAddressOf(uint32_t node)
{
    return Ipv4Address(FIRST_IPV4_ADDRESS + node);
}

void
IpDevice::CheckCanSend(const Ptr<Node>& node)
{
    const Ptr<Nic> nic = node->GetObject<Nic>();
    if (!nic)
    {
        throw SetupError("IP needs a host, which node ", node->GetId(), " is not");
    }
    CheckIsOneProcess();
}

void
IpDevice::InstallStack(const Ptr<Node>& node)
{
    CheckIsOneProcess();
    if (!node->GetObject<Ipv4>())
    {
        Ipv4ListRoutingHelper routing;
        routing.Add(Ipv4StaticRoutingHelper(), 0);
        InternetStackHelper stack;
        stack.SetIpv6StackInstall(false);
        stack.SetRoutingHelper(routing);
        stack.Install(node);
    }
}

Ptr<IpDevice>
IpDevice::Of(const Ptr<Node>& host)
{
    const Ptr<IpHost> ipHost = host->GetObject<IpHost>();
    return ipHost ? ipHost->GetOwnDevice() : nullptr;
}

Ipv4Address
IpDevice::Install(const Ptr<Node>& host)
{
    CheckCanSend(host);
    InstallStack(host);
    const Ipv4Address address = GetAddressOf(host->GetId());
    if (!Of(host))
    {
        const Ptr<Nic> nic = host->GetObject<Nic>();
        const auto device = CreateObject<IpDevice>();
        device->m_nic = PeekPointer(nic);
        const uint32_t mtu = nic->GetPorts().empty() ? 1 : nic->GetPorts().front()->GetMtu();
        if (IsOnInfiniBand(*nic) && mtu < LEAST_INFINIBAND_MTU)
        {
            throw SetupError("IP over InfiniBand needs an MTU of at least ", LEAST_INFINIBAND_MTU);
        }
        device->SetMtu(IsOnInfiniBand(*nic) ? mtu - wire::IPOIB : wire::GetIpMtu(mtu));
        device->AddTxQueue();
        host->AddDevice(device);
        const Ptr<Ipv4> ip = host->GetObject<Ipv4>();
        const uint32_t interface = ip->AddInterface(device);
        ip->AddAddress(interface, Ipv4InterfaceAddress(address, Ipv4Mask("255.0.0.0")));
        ip->SetUp(interface);
    }
    return address;
}

Ptr<IpDevice>
IpDevice::Serve(const Ptr<Port>& port)
{
    if (port->GetAddress() == Mac48Address())
    {
        port->SetAddress(Mac48Address::Allocate());
    }
    const auto device = CreateObject<IpDevice>();
    device->m_nic = PeekPointer(port->GetNode()->GetObject<Nic>());
    device->m_port = PeekPointer(port);
    device->SetNode(port->GetNode());
    device->SetIfIndex(port->GetIfIndex());
    device->SetMtu(port->GetMtu());
    device->AddTxQueue();
    port->AggregateObject(device);
    return device;
}

void
IpDevice::AddTxQueue()
{
    const auto queues =
        CreateObjectWithAttributes<NetDeviceQueueInterface>("NTxQueues", UintegerValue(1));
    GetStackDevice()->AggregateObject(queues);
    m_txQueue = queues->GetTxQueue(0);
}

void
IpDevice::DoDispose()
{
    m_receive.Nullify();
    m_txQueue = nullptr;
    m_nic = nullptr;
    PortDevice::DoDispose();
}

void
IpDevice::ClaimLane() const
{
    if (IsOnInfiniBand(*m_nic))
    {
        m_nic->UsePriority(m_priority);
    }
}

Ptr<NetDevice>
IpDevice::GetStackDevice()
{
    return m_port != nullptr ? Ptr<NetDevice>(m_port) : Ptr<NetDevice>(this);
}

int32_t
IpDevice::GetInterface()
{
    return GetNode()->GetObject<Ipv4>()->GetInterfaceForDevice(GetStackDevice());
}

Ptr<QueueDisc>
IpDevice::GetQueueDisc()
{
    return GetNode()->GetObject<TrafficControlLayer>()->GetRootQueueDiscOnDevice(GetStackDevice());
}

void
IpDevice::SetReceiveCallback(ReceiveCallback callback)
{
    m_receive = callback;
}

Ptr<Channel>
IpDevice::GetChannel() const
{
    return nullptr;
}

bool
IpDevice::IsLinkUp() const
{
    return true;
}

bool
IpDevice::IsPointToPoint() const
{
    return false;
}

Port*
IpDevice::ChoosePort(uint32_t destination, uint32_t connection) const
{
    const PortSet ports = m_nic->GetRoutes().Lookup(destination);
    for (const uint32_t index : ports)
    {
        if (PeekPointer(m_nic->GetPorts()[index]) == m_port)
        {
            return m_port;
        }
    }
    return ports.size > 0 ? PeekPointer(m_nic->GetPorts()[ports.ports[connection % ports.size]])
                          : nullptr;
}

bool
IpDevice::Send(Ptr<Packet> packet, const Address& /* dest */, uint16_t protocol)
{
    if (m_nic == nullptr || protocol != Ipv4L3Protocol::PROT_NUMBER)
    {
        return false;
    }
    IpDirectory& directory = IpDirectory::Get();
    directory.WatchLosses();

    LeadingBytes bytes{};
    packet->CopyData(bytes.data(), bytes.size());
    const IpDirectory::Place place =
        directory.Resolve(Ipv4Address::Deserialize(&bytes[16]), m_port != nullptr);
    Frame frame{};
    frame.kind = FrameKind::IP;
    frame.priority = m_priority;
    frame.source = GetNode()->GetId();
    frame.destination = place.node;
    frame.Add(IpPayload{packet, place.isOfPort, std::nullopt});
    Port* port = ChoosePort(place.node, Describe(bytes, packet->GetSize(), frame));

    frame.wireBytes = GetIpWireBytes(*m_nic, packet->GetSize());
    if (port != nullptr && port->GetWire().isInfiniBand)
    {
        // FECN does not reach IP, and nothing travels without credits.
        frame.ecn = Ecn::NOT_CAPABLE;
        frame.priority = Contains(port->GetFlowControl().GetLosslessPriorities(), frame.priority)
                             ? frame.priority
                             : m_priority;
    }
    const bool hasDisc = static_cast<bool>(GetQueueDisc());
    if (hasDisc)
    {
        TakeSlot(frame);
    }
    else if (m_backlog != nullptr)
    {
        WatchPorts();
        ++m_backlog->packets;
        frame.Find<IpPayload>()->backlog = m_backlog;
    }
    if (port == nullptr ||
        (!hasDisc && m_backlog == nullptr && port->GetQueueBytes(frame.priority) > m_queueLimit))
    {
        OnLeave(frame);
        m_dropTrace(packet);
        GetNode()->GetObject<IpHost>()->CountDrop(frame.source, packet);
        return false;
    }
    m_nic->GetCounters().dataPackets += frame.IsData() ? 1 : 0;
    const Tick now = GetNowTicks();
    // A real NIC does not hold an ACK behind the data of all its connections.
    IsBareAck(bytes, frame) ? port->EnqueueAnswer(std::move(frame), now, now)
                            : port->Enqueue(std::move(frame), now, now);
    return true;
}

uint32_t
IpDevice::GetRingLimit() const
{
    return m_ringSize * (m_port != nullptr ? 1 : std::max<uint32_t>(1, m_nic->GetPorts().size()));
}

void
IpDevice::SetBacklog(HostBacklog* backlog)
{
    m_backlog = backlog;
}

void
IpDevice::WatchPorts()
{
    if (!std::exchange(m_watchesPorts, true))
    {
        for (const Ptr<Port>& port : m_nic->GetPorts())
        {
            port->TraceConnectWithoutContext("Tx", MakeCallback(&IpDevice::OnLeave, this));
            port->TraceConnectWithoutContext("Discard", MakeCallback(&IpDevice::OnLeave, this));
        }
    }
}

// The port's queue also holds other traffic, so the frame says whose ring it is in.
void
IpDevice::TakeSlot(Frame& frame)
{
    WatchPorts();
    frame.Find<IpPayload>()->ring = GetIfIndex();
    m_txQueue->NotifyQueuedBytes(frame.wireBytes);
    if (++m_slotsTaken >= GetRingLimit())
    {
        m_txQueue->Stop();
    }
}

void
IpDevice::OnLeave(const Frame& frame)
{
    if (frame.kind != FrameKind::IP)
    {
        return;
    }
    // Only the host's own device has such senders.
    if (const Ptr<HostBacklog>& backlog = frame.Find<IpPayload>()->backlog;
        backlog && m_port == nullptr)
    {
        --backlog->packets;
        if (backlog->onLeave)
        {
            backlog->onLeave();
        }
    }
    // In an event of its own, because the disc must not send while the port does.
    if (frame.Find<IpPayload>()->ring == GetIfIndex())
    {
        Simulator::ScheduleWithContext(
            frame.source,
            Time(0),
            &IpDevice::FreeSlot,
            this,
            GetIpWireBytes(*m_nic, frame.Find<IpPayload>()->packet->GetSize()));
    }
}

void
IpDevice::FreeSlot(uint32_t bytes)
{
    --m_slotsTaken;
    m_txQueue->NotifyTransmittedBytes(bytes);
    if (m_slotsTaken < GetRingLimit())
    {
        // Only a stopped queue wakes its disc, which may have run out of quota with a large ring.
        m_txQueue->Stop();
        m_txQueue->Wake();
    }
}

void
IpDevice::Deliver(const Ptr<Packet>& packet)
{
    if (m_port == nullptr)
    {
        m_receive(this, packet, Ipv4L3Protocol::PROT_NUMBER, GetAddress());
        return;
    }
    GetNode()->GetObject<TrafficControlLayer>()->Receive(m_port,
                                                         packet,
                                                         Ipv4L3Protocol::PROT_NUMBER,
                                                         m_port->GetAddress(),
                                                         m_port->GetAddress(),
                                                         PACKET_HOST);
}

} // namespace ns3::rdma
