// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-wan-transport.h"

#include "ns3/boolean.h"
#include "ns3/drop-tail-queue.h"
#include "ns3/error-model.h"
#include "ns3/ipv4-static-routing-helper.h"
#include "ns3/rdma-ip-device.h"
#include "ns3/rdma-setup-error.h"
#include "ns3/simple-net-device.h"
#include "ns3/string.h"
#include "ns3/tcp-cubic.h"
#include "ns3/uinteger.h"

namespace ns3::rdma
{

namespace
{

constexpr uint16_t WAN_PORT = 4212;

/// In 172.16.0.0/12, apart from the fabric's addresses.
Ipv4Address
GetWanAddress(uint32_t node)
{
    return Ipv4Address(0xAC100001 + node);
}

class WanLoss : public ErrorModel
{
  public:
    WanLoss(std::array<WanLink, 2> ends, const Ptr<UniformRandomVariable>& random)
        : m_ends(std::move(ends)),
          m_random(random)
    {
    }

  private:
    bool DoCorrupt(Ptr<Packet> /* packet */) override
    {
        const auto isDown = [now = Simulator::Now()](const WanLink& end) {
            return end.downAt && now >= *end.downAt && (!end.upAt || now < *end.upAt);
        };
        return isDown(m_ends[0]) || isDown(m_ends[1]) ||
               m_random->GetValue() < std::max(m_ends[0].lossRate, m_ends[1].lossRate);
    }

    void DoReset() override
    {
    }

    std::array<WanLink, 2> m_ends;
    Ptr<UniformRandomVariable> m_random;
};

} // namespace

// Its parent is not StreamTransport, so that what is set for the fabric's TCP does not reach it.
NS_OBJECT_ENSURE_REGISTERED(WanTransport);

TypeId
WanTransport::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::rdma::WanTransport")
            .SetParent<Transport>()
            .SetGroupName("GpuRdma")
            .AddConstructor<WanTransport>()
            .AddAttribute("CongestionControl",
                          "ns-3's TCP congestion control. The default is Linux's.",
                          TypeIdValue(TcpCubic::GetTypeId()),
                          MakeTypeIdAccessor(&WanTransport::m_congestionControl),
                          MakeTypeIdChecker())
            .AddAttribute(
                "SegmentSize",
                "The payload of a segment. The default is that of Ethernet's 1,500 bytes.",
                UintegerValue(1460),
                MakeUintegerAccessor(&WanTransport::m_segmentBytes),
                MakeUintegerChecker<uint32_t>(64, wire::MAX_MTU))
            .AddAttribute("SlowStartAfterIdle",
                          "Whether a window halves for each timeout's length of silence, down to "
                          "the first one. The default is Linux's.",
                          BooleanValue(true),
                          MakeBooleanAccessor(&WanTransport::m_restartsAfterIdle),
                          MakeBooleanChecker())
            .AddAttribute("MinRto",
                          "The least by which the retransmission timeout exceeds the round trip. "
                          "The default is Linux's.",
                          StringValue("200ms"),
                          MakeTimeAccessor(&WanTransport::m_minRto),
                          MakeTimeChecker(MicroSeconds(1)))
            .AddAttribute("RetryCount",
                          "How many timeouts in a row a connection survives. With the default that "
                          "takes about a minute.",
                          UintegerValue(8),
                          MakeUintegerAccessor(&WanTransport::m_retries),
                          MakeUintegerChecker<uint32_t>(1, 20));
    return tid;
}

void
WanTransport::Join(const Ptr<Node>& a, const Ptr<Node>& b, const WanLink& link)
{
    Join(a, b, link, link);
}

void
WanTransport::Join(const Ptr<Node>& a, const Ptr<Node>& b, const WanLink& ofA, const WanLink& ofB)
{
    const auto channel =
        CreateObjectWithAttributes<SimpleChannel>("Delay",
                                                  TimeValue(std::max(ofA.delay, ofB.delay)));
    StaticCast<WanTransport>(Of(a, GetTypeId()))->Attach(b->GetId(), {ofA, ofB}, channel);
    StaticCast<WanTransport>(Of(b, GetTypeId()))->Attach(a->GetId(), {ofA, ofB}, channel);
}

void
WanTransport::Attach(uint32_t peer,
                     const std::array<WanLink, 2>& ends,
                     const Ptr<SimpleChannel>& channel)
{
    const Ptr<Node> node = GetNic().GetNode();
    const auto random = CreateObject<UniformRandomVariable>();
    const DataRate rate = std::min(ends[0].rate, ends[1].rate);
    const Path path{static_cast<double>(rate.GetBitRate()),
                    2 * std::max(ends[0].delay, ends[1].delay)};
    if (!m_peers.emplace(peer, Peer{path, random}).second)
    {
        throw SetupError("nodes ", node->GetId(), " and ", peer, " already have a wide-area link");
    }

    const auto device = CreateObjectWithAttributes<SimpleNetDevice>("PointToPointMode",
                                                                    BooleanValue(true),
                                                                    "DataRate",
                                                                    DataRateValue(rate));
    device->SetAddress(Mac48Address::Allocate());
    // TCP's window bounds the queue, so all loss is the link's.
    device->SetQueue(CreateObjectWithAttributes<DropTailQueue<Packet>>(
        "MaxSize",
        QueueSizeValue(QueueSize(PACKETS, UINT32_MAX))));
    device->SetReceiveErrorModel(CreateObject<WanLoss>(ends, random));
    node->AddDevice(device);
    device->SetChannel(channel);

    const Ptr<Ipv4> ip = node->GetObject<Ipv4>();
    const uint32_t interface = ip->AddInterface(device);
    ip->AddAddress(interface,
                   Ipv4InterfaceAddress(GetWanAddress(node->GetId()), Ipv4Mask::GetOnes()));
    ip->SetUp(interface);
    Ipv4StaticRoutingHelper().GetStaticRouting(ip)->AddHostRouteTo(GetWanAddress(peer), interface);
}

int64_t
WanTransport::AssignLossStreams(int64_t stream)
{
    for (const auto& [node, peer] : m_peers)
    {
        peer.loss->SetStream(stream++);
    }
    return m_peers.size();
}

StreamTransport::Traits
WanTransport::GetTraits(uint32_t /* mtu */) const
{
    return {WAN_PORT, wire::MAX_MTU, m_segmentBytes, true, false, 0, 0};
}

void
WanTransport::InstallInterfaces()
{
    IpDevice::InstallStack(GetNic().GetNode());
}

bool
WanTransport::IsOnFabric() const
{
    return false;
}

StreamTransport::Path
WanTransport::GetPath(std::optional<uint32_t> peer) const
{
    Path most{};
    for (const auto& [node, other] : m_peers)
    {
        if (peer.value_or(node) == node)
        {
            most = {std::max(most.bitsPerSecond, other.path.bitsPerSecond),
                    std::max(most.rtt, other.path.rtt)};
        }
    }
    return most;
}

std::optional<Ipv4Address>
WanTransport::FindAddress(uint32_t node) const
{
    return m_peers.count(node) > 0 ? std::optional(GetWanAddress(node)) : std::nullopt;
}

} // namespace ns3::rdma
