// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

// The benchmark's yardstick: a scenario's flows as packets on ns-3's own point-to-point links, sent
// at line rate with an ACK each. It has no flow control, rate control or loss. It forwards from a
// table, because ns-3's global routing scans all routes per packet and would take most of the time.

#include "ns3/abort.h"
#include "ns3/core-module.h"
#include "ns3/ipv4-header.h"
#include "ns3/point-to-point-module.h"
#include "ns3/rdma-hash.h"
#include "ns3/rdma-scenario.h"
#include "ns3/string.h"

#include <iostream>

using namespace ns3;

namespace
{

constexpr uint32_t PAYLOAD = 1000;
constexpr uint32_t HEADERS = 2 + 20;
constexpr uint16_t IPV4 = 0x0800;
constexpr uint8_t DATA = 253;
constexpr uint8_t ACK = 254;

/// A node's address is its number.
class Network
{
  public:
    explicit Network(const rdma::Topology& topology)
        : m_exits(topology.GetNodeCount()),
          m_routes(topology.GetNodeCount())
    {
        NodeContainer nodes;
        nodes.Create(topology.GetNodeCount());
        PointToPointHelper links;
        links.SetQueue("ns3::DropTailQueue", "MaxSize", StringValue("100000000p"));
        links.DisableFlowControl();
        for (const rdma::TopologyLink& link : topology.GetLinks())
        {
            links.SetDeviceAttribute("DataRate", DataRateValue(link.rate));
            links.SetChannelAttribute("Delay", TimeValue(link.delay));
            const NetDeviceContainer ends = links.Install(nodes.Get(link.a), nodes.Get(link.b));
            AddExit(link.a, {ends.Get(0), link.b, link.rate});
            AddExit(link.b, {ends.Get(1), link.a, link.rate});
        }
        for (const uint32_t host : topology.GetHosts())
        {
            AddRoutesTo(host);
        }
    }

    void Send(const rdma::Flow& flow, uint64_t unsent)
    {
        const auto bytes = static_cast<uint32_t>(std::min<uint64_t>(PAYLOAD, unsent));
        ++m_unacknowledged;
        Emit(flow.source, flow.destination, DATA, bytes);
        if (unsent > bytes)
        {
            Simulator::Schedule(
                m_exits[flow.source].front().rate.CalculateBytesTxTime(bytes + HEADERS),
                [this, &flow, left = unsent - bytes] { Send(flow, left); });
        }
    }

    bool IsAllAcknowledged() const
    {
        return m_unacknowledged == 0;
    }

  private:
    struct Exit
    {
        Ptr<NetDevice> device;
        uint32_t peer;
        DataRate rate;
    };

    void AddExit(uint32_t node, const Exit& exit)
    {
        m_exits[node].push_back(exit);
        exit.device->SetReceiveCallback(
            NetDevice::ReceiveCallback([this, node](const Ptr<NetDevice>&,
                                                    const Ptr<const Packet>& packet,
                                                    uint16_t,
                                                    const Address&) {
                Forward(node, packet->Copy());
                return true;
            }));
    }

    void AddRoutesTo(uint32_t host)
    {
        m_routes[host].resize(m_exits.size());
        std::vector<uint32_t> distance(m_exits.size(), UINT32_MAX);
        distance[host] = 0;
        std::vector<uint32_t> queue{host};
        for (std::size_t i = 0; i < queue.size(); ++i)
        {
            const uint32_t node = queue[i];
            for (const Exit& exit : m_exits[node])
            {
                if (distance[exit.peer] < distance[node])
                {
                    m_routes[host][node].push_back(exit.device);
                }
                else if (distance[exit.peer] == UINT32_MAX)
                {
                    distance[exit.peer] = distance[node] + 1;
                    queue.push_back(exit.peer);
                }
            }
        }
    }

    void Emit(uint32_t from, uint32_t to, uint8_t protocol, uint32_t bytes)
    {
        Ipv4Header header;
        header.SetSource(Ipv4Address(from));
        header.SetDestination(Ipv4Address(to));
        header.SetProtocol(protocol);
        const Ptr<Packet> packet = Create<Packet>(bytes);
        packet->AddHeader(header);
        Forward(from, packet);
    }

    void Forward(uint32_t node, const Ptr<Packet>& packet)
    {
        Ipv4Header header;
        packet->PeekHeader(header);
        const uint32_t from = header.GetSource().Get();
        const uint32_t to = header.GetDestination().Get();
        if (node != to)
        {
            const std::vector<Ptr<NetDevice>>& choices = m_routes[to][node];
            const uint64_t hash = rdma::HashPair(uint64_t{from} << 32 | to, node);
            choices.at(hash % std::max<std::size_t>(1, choices.size()))->Send(packet, {}, IPV4);
        }
        else if (header.GetProtocol() == DATA)
        {
            Emit(to, from, ACK, 20);
        }
        else
        {
            --m_unacknowledged;
        }
    }

    std::vector<std::vector<Exit>> m_exits;
    std::vector<std::vector<std::vector<Ptr<NetDevice>>>> m_routes; ///< By destination and node.
    uint64_t m_unacknowledged{0};
};

} // namespace

int
main(int argc, char* argv[])
{
    NS_ABORT_MSG_IF(argc != 2, "Usage: gpu-rdma-stock-baseline SCENARIO");
    Time::SetResolution(Time::PS);
    const rdma::Scenario scenario = rdma::ReadScenarioFile(argv[1]);
    Network network(scenario.topology);
    for (const rdma::Flow& flow : scenario.flows.GetFlows())
    {
        Simulator::ScheduleWithContext(flow.source, flow.start, [&] {
            network.Send(flow, flow.bytes);
        });
    }
    Simulator::Run();
    std::cout << (network.IsAllAcknowledged() ? scenario.flows.GetFlows().size() : 0) << "\n";
    Simulator::Destroy();
}
