// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-fabric-socket-factory.h"

#include "rdma-ip-host.h"

#include "ns3/boolean.h"
#include "ns3/double.h"
#include "ns3/loopback-net-device.h"
#include "ns3/pointer.h"
#include "ns3/rdma-selective-repeat.h"
#include "ns3/rdma-user-defaults.h"
#include "ns3/socket.h"
#include "ns3/tcp-l4-protocol.h"
#include "ns3/tcp-linux-reno.h"
#include "ns3/uinteger.h"

#include <algorithm>

namespace ns3::rdma
{

namespace
{

constexpr uint32_t LARGEST_TCP_IP_HEADERS = wire::IPV4 + wire::TCP + 40;
constexpr uint64_t STOCK_BUFFER_BYTES = 128 << 10;
constexpr uint64_t RECEIVE_BUFFER_BYTES = 1 << 29;
constexpr uint32_t LINUX_RETRIES = 15;

/// A socket does not know yet where it leads, so another kind of device rules out the defaults.
bool
IsOnlyOnFabric(const Node& host)
{
    for (uint32_t i = 0; i < host.GetNDevices(); ++i)
    {
        const Ptr<NetDevice> device = host.GetDevice(i);
        if (!DynamicCast<PortDevice>(device) && !DynamicCast<LoopbackNetDevice>(device))
        {
            return false;
        }
    }
    return !host.GetObject<Nic>()->GetPorts().empty();
}

/// @return The largest segment that no interface of the host cuts into fragments.
uint32_t
GetSegmentBytes(const IpHost& host)
{
    const auto less = [](uint32_t mtu) { return mtu - std::min(LARGEST_TCP_IP_HEADERS, mtu / 2); };
    const uint32_t mtu = host.GetObject<Nic>()->GetPorts().front()->GetMtu();
    uint32_t bytes =
        host.GetOwnDevice() ? std::min(mtu, less(host.GetOwnDevice()->GetMtu())) : less(mtu);
    for (const Ptr<IpDevice>& device : host.GetPortDevices())
    {
        if (device->GetInterface() >= 0)
        {
            bytes = std::min(bytes, less(device->GetStackDevice()->GetMtu()));
        }
    }
    return bytes;
}

void
SuitToFabric(Socket& socket, const IpHost& host)
{
    const auto offer = [&](const std::string& attribute, const AttributeValue& value) {
        if (!HasUserDefault(attribute))
        {
            socket.SetAttribute(attribute.substr(attribute.rfind(':') + 1), value);
        }
    };
    const Ptr<Nic> nic = host.GetObject<Nic>();
    uint64_t bitsPerSecond = 0;
    for (const Ptr<Port>& port : nic->GetPorts())
    {
        bitsPerSecond = std::max(bitsPerSecond, port->GetBitRate());
    }
    const Time rtt = nic->GetLongestRtt();
    const auto inFlight =
        static_cast<uint64_t>(static_cast<double>(bitsPerSecond) / 8 * rtt.GetSeconds());

    offer("ns3::TcpSocket::SegmentSize", UintegerValue(GetSegmentBytes(host)));
    // The send buffer alone limits what is in flight: before ns-3.41, a sender in loss recovery
    // crashes if it has more to send than the receiver's window allows.
    offer("ns3::TcpSocket::RcvBufSize", UintegerValue(RECEIVE_BUFFER_BYTES));
    UintegerValue window;
    socket.GetAttribute("RcvBufSize", window);
    offer("ns3::TcpSocket::SndBufSize",
          UintegerValue(std::min(2 * inFlight + STOCK_BUFFER_BYTES, window.Get())));

    PointerValue recovery;
    nic->GetAttribute("LossRecovery", recovery);
    if (recovery.Get<OutOfOrderPlacement>())
    {
        // Paths reorder, and ns-3's TCP does not learn how late a segment can be.
        offer("ns3::TcpSocketBase::ReTxThreshold",
              UintegerValue(3 + inFlight / GetSegmentBytes(host)));
    }

    // Its time stamps count milliseconds, which would wreck the estimate of the round trip.
    offer("ns3::TcpSocketBase::Timestamp", BooleanValue(false));
    offer("ns3::TcpSocketBase::ClockGranularity", TimeValue(MicroSeconds(1)));
    const Time timeout = std::max(MilliSeconds(1), 4 * rtt);
    offer("ns3::TcpSocketBase::MinRto", TimeValue(timeout));
    offer("ns3::TcpSocketBase::MaxSegLifetime", DoubleValue(timeout.GetSeconds()));
    offer("ns3::TcpSocket::ConnTimeout", TimeValue(timeout));
    offer("ns3::TcpSocket::PersistTimeout", TimeValue(timeout));
    offer("ns3::TcpSocket::DelAckCount", UintegerValue(1));
    offer("ns3::TcpSocket::DelAckTimeout", TimeValue(timeout / 4));
    // So that short timeouts do not end a connection in an outage that it would have survived.
    offer("ns3::TcpSocket::ConnCount", UintegerValue(LINUX_RETRIES));
    offer("ns3::TcpSocket::DataRetries", UintegerValue(LINUX_RETRIES));
}

} // namespace

NS_OBJECT_ENSURE_REGISTERED(FabricSocketFactory);

TypeId
FabricSocketFactory::GetTypeId()
{
    static TypeId tid = TypeId("ns3::rdma::FabricSocketFactory")
                            .SetParent<TcpSocketFactory>()
                            .SetGroupName("GpuRdma");
    return tid;
}

void
FabricSocketFactory::Install(const Ptr<Node>& host)
{
    const auto factory = CreateObject<FabricSocketFactory>();
    host->AggregateObject(factory);
    // Of two aggregates that match, ns-3 gives the one that was asked for more often. Once ahead,
    // this one gets all further requests and stays so.
    while (host->GetObject<SocketFactory>(TcpSocketFactory::GetTypeId()) != factory)
    {
        host->GetObject<SocketFactory>(GetTypeId());
        host->GetObject<SocketFactory>(GetTypeId());
    }
}

Ptr<Socket>
FabricSocketFactory::CreateSocket()
{
    const Ptr<TcpL4Protocol> tcp = GetObject<TcpL4Protocol>();
    if (!IsOnlyOnFabric(*GetObject<Node>()))
    {
        return tcp->CreateSocket();
    }
    // Cubic, ns-3's default, takes seconds to regain its window.
    Ptr<Socket> socket = IsSetByUser(*tcp, "SocketType")
                             ? tcp->CreateSocket()
                             : tcp->CreateSocket(TcpLinuxReno::GetTypeId());
    SuitToFabric(*socket, *GetObject<IpHost>());
    return socket;
}

} // namespace ns3::rdma
