// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "unit-support.h"

#include "ns3/applications-module.h"
#include "ns3/boolean.h"
#include "ns3/config.h"
#include "ns3/double.h"
#include "ns3/flow-monitor-helper.h"
#include "ns3/internet-stack-helper.h"
#include "ns3/ipv4-address-helper.h"
#include "ns3/ipv4-global-routing-helper.h"
#include "ns3/ipv6-address-helper.h"
#include "ns3/node-list.h"
#include "ns3/pointer.h"
#include "ns3/queue-disc.h"
#include "ns3/rdma-batched-simulator-impl.h"
#include "ns3/rdma-fault-injector.h"
#include "ns3/rdma-flow-collector.h"
#include "ns3/rdma-flow-helper.h"
#include "ns3/rdma-ip-device.h"
#include "ns3/rdma-link.h"
#include "ns3/rdma-run-results.h"
#include "ns3/rdma-topology-helpers.h"
#include "ns3/string.h"
#include "ns3/tcp-congestion-ops.h"
#include "ns3/tcp-socket-factory.h"
#include "ns3/traffic-control-helper.h"
#include "ns3/udp-socket-factory.h"
#include "ns3/uinteger.h"

#include <algorithm>
#include <gtest/gtest.h>
#include <set>

using namespace ns3;
using namespace ns3::rdma;

class StockApplications : public testing::Test
{
  protected:
    static constexpr uint32_t DATAGRAM_BYTES = 4000;
    static constexpr double DATAGRAM_WIRE_BITS = 8 * (DATAGRAM_BYTES + 8 + 20 + 38);

    void TearDown() override
    {
        Simulator::Destroy();
        Config::Reset();
    }

    /// Makes a star at 100 Gb/s whose hosts have a stack and no address.
    static Fabric MakeStar(uint32_t hosts, const RdmaHelper& network = {})
    {
        Fabric fabric = StarHelper(hosts, DataRate("100Gbps"), MicroSeconds(1)).Install(network);
        InternetStackHelper().Install(fabric.GetHosts());
        return fabric;
    }

    static Ptr<Port> GetPort(const Fabric& fabric, uint32_t host, uint32_t index = 0)
    {
        return fabric.GetHosts().Get(host)->GetObject<Nic>()->GetPorts().at(index);
    }

    Ipv4Address Assign(const Ptr<NetDevice>& device)
    {
        return m_addresses.Assign(NetDeviceContainer(device)).GetAddress(0);
    }

    static Ptr<PacketSink> Listen(const Ptr<Node>& host,
                                  Ipv4Address address,
                                  const std::string& factory = "ns3::UdpSocketFactory")
    {
        return DynamicCast<PacketSink>(
            PacketSinkHelper(factory, InetSocketAddress(address, 9)).Install(host).Get(0));
    }

    /// Sends datagrams all at once, 1 us into the run.
    static void SendBurst(const Ptr<Node>& host, Ipv4Address to, uint32_t count, uint8_t tos = 0)
    {
        Simulator::ScheduleWithContext(host->GetId(), MicroSeconds(1), [=] {
            const Ptr<Socket> socket = Socket::CreateSocket(host, UdpSocketFactory::GetTypeId());
            socket->Connect(InetSocketAddress(to, 9));
            socket->SetIpTos(tos);
            for (uint32_t i = 0; i < count; ++i)
            {
                socket->Send(Create<Packet>(DATAGRAM_BYTES));
            }
        });
    }

    static void RunUntil(const Time& end)
    {
        Simulator::Stop(end - Simulator::Now());
        Simulator::Run();
    }

  private:
    Ipv4AddressHelper m_addresses{"192.168.0.0", "255.255.255.0"};
};

TEST_F(StockApplications, RunOverAFatTree)
{
    BatchedSimulatorImpl::Enable();
    const Fabric fabric = FatTreeHelper(4, DataRate("100Gbps"), MicroSeconds(1)).Install({});
    const Ptr<Node> client = fabric.GetHosts().Get(0);
    const Ptr<Node> server = fabric.GetHosts().Get(15);
    IpDevice::Install(client);
    const Ipv4Address address = IpDevice::Install(server);

    BulkSendHelper bulk("ns3::TcpSocketFactory", InetSocketAddress(address, 80));
    bulk.SetAttribute("MaxBytes", UintegerValue(200'000));
    bulk.Install(client);
    const ApplicationContainer sink =
        PacketSinkHelper("ns3::TcpSocketFactory", InetSocketAddress(Ipv4Address::GetAny(), 80))
            .Install(server);

    // Larger than the MTU, so that it goes in fragments.
    UdpEchoServerHelper(7).Install(server);
    UdpEchoClientHelper echo(address, 7);
    echo.SetAttribute("MaxPackets", UintegerValue(3));
    echo.SetAttribute("PacketSize", UintegerValue(10'000));
    int echoes = 0;
    echo.Install(client).Get(0)->TraceConnectWithoutContext(
        "Rx",
        Callback<void, Ptr<const Packet>>([&](const Ptr<const Packet>&) { ++echoes; }));

    Simulator::Run();
    EXPECT_EQ(DynamicCast<PacketSink>(sink.Get(0))->GetTotalRx(), 200'000);
    EXPECT_EQ(echoes, 3);
    const FabricTotals totals = SumCounters(fabric);
    EXPECT_EQ(totals.dataPacketHops, 6 * totals.dataPackets);
}

TEST_F(StockApplications, TosChoosesThePriority)
{
    Config::SetDefault("ns3::rdma::IpDevice::Priority", UintegerValue(2));
    const Fabric fabric = MakeStar(2);
    const Ipv4Address to = Assign(GetPort(fabric, 0));
    Assign(GetPort(fabric, 1));
    Listen(fabric.GetHosts().Get(0), to);
    std::multiset<int> priorities;
    GetPort(fabric, 1)->TraceConnectWithoutContext(
        "Tx",
        Callback<void, const Frame&>(
            [&](const Frame& frame) { priorities.insert(frame.priority); }));
    for (const uint8_t tos : {0x00, 0x02, 0x04, 0xB8})
    {
        SendBurst(fabric.GetHosts().Get(1), to, 1, tos);
    }
    Simulator::Run();
    EXPECT_EQ(priorities, (std::multiset{2, 2, 0, 5}));
}

TEST_F(StockApplications, ASubnetPerLinkWithGlobalRouting)
{
    for (const bool onSwitches : {false, true})
    {
        const Fabric fabric = FatTreeHelper(4, DataRate("100Gbps"), MicroSeconds(1)).Install({});
        InternetStackHelper().Install(onSwitches ? fabric.GetNodes() : fabric.GetHosts());
        Ipv4AddressHelper addresses("172.20.0.0", "255.255.255.252");
        Ipv4Address to;
        for (uint32_t host = 0; host < 16; ++host)
        {
            NetDeviceContainer ends(GetPort(fabric, host));
            if (onSwitches)
            {
                ends.Add(&GetPort(fabric, host)->GetPeer());
            }
            to = addresses.Assign(ends).GetAddress(0);
            addresses.NewNetwork();
        }
        Ipv4GlobalRoutingHelper::PopulateRoutingTables();
        const Ptr<PacketSink> sink = Listen(fabric.GetHosts().Get(15), to);
        SendBurst(fabric.GetHosts().Get(0), to, 10);
        Simulator::Run();
        EXPECT_EQ(sink->GetTotalRx(), 10 * DATAGRAM_BYTES);
        Simulator::Destroy();
    }
}

TEST_F(StockApplications, EachPortHasItsAddressAndStandsInForTheOther)
{
    Topology rails;
    rails.AddHosts(2);
    rails.AddSwitches(2);
    for (const uint32_t link : {0, 1, 2, 3})
    {
        rails.AddLink({link / 2, 2 + link % 2, DataRate("100Gbps"), MicroSeconds(1)});
    }
    const Fabric fabric = rails.Install({});
    InternetStackHelper().Install(fabric.GetHosts());
    Ipv4AddressHelper addresses("172.20.0.0", "255.255.255.0");
    std::vector<Ptr<PacketSink>> sinks;
    for (const uint32_t rail : {0, 1})
    {
        const Ipv4Address to = addresses
                                   .Assign({NetDeviceContainer(GetPort(fabric, 0, rail)),
                                            NetDeviceContainer(GetPort(fabric, 1, rail))})
                                   .GetAddress(0);
        addresses.NewNetwork();
        sinks.push_back(Listen(fabric.GetHosts().Get(0), to));
        SendBurst(fabric.GetHosts().Get(1), to, 3 + rail);
    }
    const auto faults = CreateObject<FaultInjector>();
    faults->Schedule(fabric, {MicroSeconds(101), 1, 2, {}, false});
    RunUntil(MicroSeconds(100));
    for (const uint32_t rail : {0, 1})
    {
        EXPECT_EQ(GetPort(fabric, 1, rail)->GetCounters().sentDataFrames, 3 + rail);
        EXPECT_EQ(sinks[rail]->GetTotalRx(), (3 + rail) * DATAGRAM_BYTES);
    }

    RunUntil(MilliSeconds(100));
    SendBurst(fabric.GetHosts().Get(1), Ipv4Address("172.20.0.1"), 5);
    Simulator::Run();
    EXPECT_EQ(sinks[0]->GetTotalRx(), (3 + 5) * DATAGRAM_BYTES);
}

TEST_F(StockApplications, AddressesOfPortsLeaveIwarpAsItWas)
{
    std::vector<Time> times;
    for (const bool assigns : {false, true})
    {
        const Fabric fabric = MakeStar(4);
        FlowHelper flows;
        flows.Add({0, 1, 100'000});
        flows.SetTransport("ns3::rdma::IwarpTransport");
        const FlowCollector collector(fabric, flows.GetFlows(), flows.Install(fabric));
        // In reverse, so that each host takes the address that iWARP has on another.
        Ipv4AddressHelper addresses("10.0.0.0", "255.0.0.0");
        for (uint32_t host = 4; assigns && host-- > 0;)
        {
            addresses.Assign(NetDeviceContainer(GetPort(fabric, host)));
        }
        const Ptr<PacketSink> sink = Listen(fabric.GetHosts().Get(3), Ipv4Address::GetAny());
        SendBurst(fabric.GetHosts().Get(2), Ipv4Address("10.0.0.1"), assigns ? 5 : 0);
        Simulator::Run();
        EXPECT_EQ(sink->GetTotalRx(), assigns ? 5 * DATAGRAM_BYTES : 0);
        times.push_back(collector.GetResults()[0].completionTime.value_or(Time(0)));
        Simulator::Destroy();
    }
    EXPECT_GT(times[0], Time(0));
    EXPECT_EQ(times[0], times[1]);
}

TEST_F(StockApplications, TheQueueBuildsInTheDiscAndTheLinkStaysBusy)
{
    constexpr uint32_t SENT = 300;
    constexpr uint32_t LIMIT = 100;
    for (const bool onPort : {false, true})
    {
        for (const char* type :
             {"ns3::FqCoDelQueueDisc", "ns3::CoDelQueueDisc", "ns3::RedQueueDisc"})
        {
            SCOPED_TRACE(type);
            BatchedSimulatorImpl::Enable();
            const Fabric fabric = MakeStar(2);
            const Ptr<Node> sender = fabric.GetHosts().Get(1);
            // The port's subnet is not the receiver's, which lies in that of the IpDevice.
            const Ipv4Address to = onPort ? Ipv4AddressHelper("10.7.0.0", "255.255.0.0")
                                                .Assign(NetDeviceContainer(GetPort(fabric, 0)))
                                                .GetAddress(0)
                                          : IpDevice::Install(fabric.GetHosts().Get(0));
            IpDevice::Install(sender);
            const Ptr<NetDevice> device =
                onPort ? Ptr<NetDevice>(GetPort(fabric, 1)) : Ptr<NetDevice>(IpDevice::Of(sender));
            TrafficControlHelper control;
            control.SetRootQueueDisc(type, "MaxSize", QueueSizeValue(QueueSize(PACKETS, LIMIT)));
            const Ptr<QueueDisc> disc = control.Install(device).Get(0);
            if (onPort)
            {
                Assign(device);
            }
            const Ptr<PacketSink> sink = Listen(fabric.GetHosts().Get(0), to);
            std::vector<double> arrivals;
            sink->TraceConnectWithoutContext("Rx",
                                             Callback<void, Ptr<const Packet>, const Address&>(
                                                 [&](const Ptr<const Packet>&, const Address&) {
                                                     arrivals.push_back(
                                                         Simulator::Now().GetSeconds());
                                                 }));
            SendBurst(sender, to, SENT);
            Simulator::Run();

            const uint32_t dropped = disc->GetStats().nTotalDroppedPackets;
            EXPECT_GE(dropped, SENT - LIMIT - 2);
            ASSERT_EQ(arrivals.size(), SENT - dropped);
            EXPECT_EQ(SumCounters(fabric).drops, dropped);
            EXPECT_LE(GetPort(fabric, 1)->GetCounters().peakQueueBytes, 2 * DATAGRAM_WIRE_BITS / 8);
            EXPECT_NEAR(arrivals.back() - arrivals.front(),
                        (SENT - dropped - 1) * DATAGRAM_WIRE_BITS / 100e9,
                        1e-9);
            Simulator::Destroy();
        }
    }
}

TEST_F(StockApplications, FlowMonitorLearnsOfEachKindOfDrop)
{
    constexpr uint32_t SENT = 100;
    for (const std::string kind : {"switch", "link", "down", "host", "nobody"})
    {
        SCOPED_TRACE(kind);
        Config::SetDefault("ns3::rdma::IpDevice::QueueSize",
                           UintegerValue(kind == "host" ? 1 : 1 << 20));
        RdmaHelper network;
        network.SetSwitchAttribute("SharedSize",
                                   UintegerValue(kind == "switch" ? 200'000 : 1 << 25));
        const Fabric fabric = MakeStar(3, network);
        FlowMonitorHelper monitors;
        const Ptr<FlowMonitor> monitor = monitors.InstallAll();
        const Ipv4Address to = IpDevice::Install(fabric.GetHosts().Get(0));
        const Ptr<PacketSink> sink = Listen(fabric.GetHosts().Get(0), to);
        for (const uint32_t host : {1, 2})
        {
            IpDevice::Install(fabric.GetHosts().Get(host));
            SendBurst(fabric.GetHosts().Get(host), kind == "nobody" ? "10.9.9.9" : to, SENT);
        }
        const Ptr<Link> link = GetPort(fabric, 0)->GetLink();
        link->SetAttribute("LossRate", DoubleValue(kind == "link" ? 0.3 : 0));
        Simulator::Schedule(MicroSeconds(10),
                            [&] { link->SetAttribute("Up", BooleanValue(kind != "down")); });
        RunUntil(MilliSeconds(1));

        uint64_t lost = 0;
        for (const auto& [id, flow] : monitor->GetFlowStats())
        {
            EXPECT_EQ(flow.rxPackets + flow.lostPackets, SENT);
            lost += flow.lostPackets;
        }
        EXPECT_GT(lost, 0);
        EXPECT_EQ(lost, uint64_t{2} * SENT - sink->GetTotalRx() / DATAGRAM_BYTES);
        EXPECT_EQ(lost, SumCounters(fabric).drops);
        Simulator::Destroy();
    }
}

TEST_F(StockApplications, PlainBulkSendFillsTheLink)
{
    for (const bool onPort : {false, true})
    {
        const Fabric fabric = FatTreeHelper(4, DataRate("100Gbps"), MicroSeconds(1)).Install({});
        InternetStackHelper().Install(fabric.GetHosts());
        const auto getAddress = [&](uint32_t host) {
            return onPort ? Assign(GetPort(fabric, host))
                          : IpDevice::Install(fabric.GetHosts().Get(host));
        };
        getAddress(0);
        const Ipv4Address to = getAddress(15);
        const Ptr<PacketSink> sink = Listen(fabric.GetHosts().Get(15), to, "ns3::TcpSocketFactory");
        BulkSendHelper("ns3::TcpSocketFactory", InetSocketAddress(to, 9))
            .Install(fabric.GetHosts().Get(0));
        RunUntil(MicroSeconds(200));
        const uint64_t before = sink->GetTotalRx();
        RunUntil(MicroSeconds(400));
        // At worst a short segment follows each full one, as writes of 512 bytes fill the buffer.
        EXPECT_GE(8.0 * static_cast<double>(sink->GetTotalRx() - before) / 200e-6,
                  100e9 * 4016 / (4016 + 2 * 78));
        Simulator::Destroy();
    }
}

TEST_F(StockApplications, SocketsKeepWhatTheUserSet)
{
    // Even a value that is ns-3's own default.
    Config::SetDefault("ns3::TcpSocket::SegmentSize", UintegerValue(536));
    const Fabric fabric = MakeStar(2);
    const auto outsider = CreateObject<Node>();
    InternetStackHelper().Install(outsider);
    const auto read = [](const Ptr<Node>& node, const std::string& name, auto value) {
        Socket::CreateSocket(node, TcpSocketFactory::GetTypeId())->GetAttribute(name, value);
        return value;
    };
    const Ptr<Node> host = fabric.GetHosts().Get(0);
    EXPECT_EQ(read(host, "SegmentSize", UintegerValue()).Get(), 536);
    EXPECT_EQ(read(host, "MinRto", TimeValue()).Get(), MilliSeconds(1));
    EXPECT_EQ(read(outsider, "MinRto", TimeValue()).Get(), Seconds(1));

    const auto getAlgorithm = [&] {
        return read(host, "CongestionOps", PointerValue()).Get<TcpCongestionOps>()->GetName();
    };
    EXPECT_EQ(getAlgorithm(), "TcpLinuxReno");
    Config::Set("/NodeList/*/$ns3::TcpL4Protocol/SocketType", StringValue("ns3::TcpVegas"));
    EXPECT_EQ(getAlgorithm(), "TcpVegas");
}

TEST_F(StockApplications, WhatCannotWorkIsRefused)
{
    // What a run does first, but outside an event, which an exception would leak.
    const auto initialize = [] {
        std::for_each(NodeList::Begin(), NodeList::End(), [](auto& node) { node->Initialize(); });
    };

    Ipv6AddressHelper().Assign(NetDeviceContainer(GetPort(MakeStar(2), 0)));
    EXPECT_TRUE(IsRefused(initialize, "IPv6"));
    Simulator::Destroy();

    for (const bool onSwitch : {false, true})
    {
        const Fabric fabric = MakeStar(2);
        InternetStackHelper().Install(fabric.GetSwitches());
        IpDevice::Install(fabric.GetHosts().Get(0));
        const Ptr<Port> port = GetPort(fabric, 0);
        TrafficControlHelper control;
        control.SetRootQueueDisc("ns3::FifoQueueDisc");
        control.Install(onSwitch ? Ptr<Port>(&port->GetPeer()) : port);
        EXPECT_TRUE(IsRefused(initialize, onSwitch ? "EgressMarker" : "IpDevice::Of"));
        Simulator::Destroy();
    }
}
