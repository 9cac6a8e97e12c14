// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-stream-transport.h"

#include "rdma-stream-connection.h"
#include "rdma-stream-socket.h"

#include "ns3/boolean.h"
#include "ns3/double.h"
#include "ns3/inet-socket-address.h"
#include "ns3/ipv4.h"
#include "ns3/pointer.h"
#include "ns3/rdma-dctcp.h"
#include "ns3/rdma-ip-device.h"
#include "ns3/rdma-link.h"
#include "ns3/rdma-port-chooser.h"
#include "ns3/rdma-selective-repeat.h"
#include "ns3/rdma-setup-error.h"
#include "ns3/rdma-user-defaults.h"
#include "ns3/string.h"
#include "ns3/tcp-congestion-ops.h"
#include "ns3/tcp-dctcp.h"
#include "ns3/tcp-l4-protocol.h"
#include "ns3/tcp-linux-reno.h"
#include "ns3/uinteger.h"

#include <algorithm>
#include <utility>

namespace ns3::rdma
{

namespace
{

constexpr uint16_t IWARP_PORT = 4210;
constexpr uint16_t TCP_PORT = 4211;
constexpr uint64_t MAX_WINDOW_BYTES = 1 << 28;
constexpr uint32_t LINUX_INITIAL_SEGMENTS = 10;
constexpr uint32_t LINUX_REORDERING_SEGMENTS = 3;
constexpr uint32_t TCP_OPTION_BYTES = 40;
constexpr uint8_t ECN_BITS = 3;

/// @return The TOS of a class selector. A DSCP of 0 would stand for IpDevice::Priority.
uint8_t
GetTosOf(uint8_t priority)
{
    return priority > 0 ? priority << 5 : ECN_BITS + 1;
}

/// Socket::SetIpTos() will not do: ns-3.37 drops it at Connect(), and with it sends no ECN.
void
MarkSegment(uint8_t tos,
            Ptr<const Packet> segment, // NOLINT(performance-unnecessary-value-param)
            const TcpHeader& /* header */,
            Ptr<const TcpSocketBase> /* socket */) // NOLINT(performance-unnecessary-value-param)
{
    SocketIpTosTag tag;
    tag.SetTos(tos | (segment->PeekPacketTag(tag) ? tag.GetTos() & ECN_BITS : 0));
    ConstCast<Packet>(segment)->ReplacePacketTag(tag);
}

/// @return Whether a NIC's plug-in is of a class.
template <typename PlugIn>
bool
HasPlugIn(const Nic& nic, const std::string& attribute)
{
    PointerValue value;
    nic.GetAttribute(attribute, value);
    return value.Get<PlugIn>() != nullptr;
}

} // namespace

NS_OBJECT_ENSURE_REGISTERED(StreamTransport);

TypeId
StreamTransport::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::rdma::StreamTransport")
            .SetParent<Transport>()
            .SetGroupName("GpuRdma")
            .AddAttribute(
                "CongestionControl",
                "ns-3's TCP congestion control. Unless it is set, "
                "ns3::TcpL4Protocol::SocketType applies if that is, or else TcpDctcp on a "
                "NIC with Dctcp.",
                TypeIdValue(TcpLinuxReno::GetTypeId()),
                MakeTypeIdAccessor(&StreamTransport::m_congestionControl),
                MakeTypeIdChecker())
            .AddAttribute("Window",
                          "The most unacknowledged bytes of a connection, give or take a record. "
                          "Zero means twice what the host's link "
                          "carries in the fabric's longest round trip, plus four segments.",
                          UintegerValue(0),
                          MakeUintegerAccessor(&StreamTransport::m_windowBytes),
                          MakeUintegerChecker<uint64_t>(0, MAX_WINDOW_BYTES))
            .AddAttribute(
                "MinRto",
                "The least retransmission timeout, for a SYN too; at least four of the fabric's "
                "longest round trips. ns-3's own 1 s does not suit a data centre.",
                StringValue("1ms"),
                MakeTimeAccessor(&StreamTransport::m_minRto),
                MakeTimeChecker(MicroSeconds(1)))
            .AddAttribute("RetryCount",
                          "How many timeouts in a row a connection survives. With the default that "
                          "takes about as long as for verbs.",
                          UintegerValue(8),
                          MakeUintegerAccessor(&StreamTransport::m_retries),
                          MakeUintegerChecker<uint32_t>(1, 20));
    return tid;
}

void
StreamTransport::OnInstall()
{
    InstallInterfaces();
    Configure();
}

// A script can reach a host's TCP only once it is installed, so what it set there is read now.
void
StreamTransport::DoInitialize()
{
    Configure();
    if (!m_reservations.empty())
    {
        StartListening();
    }
    Transport::DoInitialize();
}

void
StreamTransport::Configure()
{
    const Nic& nic = GetNic();
    CheckTcpClass("CongestionControl", m_congestionControl, TcpCongestionOps::GetTypeId());
    m_choices = ReadTcpChoices(*this);
    if (IsOnFabric() && !m_choices.congestionControl && !IsSetByUser(*this, "CongestionControl") &&
        HasPlugIn<Dctcp>(nic, "CongestionControl"))
    {
        m_choices.congestionControl = TcpDctcp::GetTypeId();
    }
    if (IsOnFabric())
    {
        CheckSuitsFabric(m_choices.congestionControl.value_or(m_congestionControl));
    }
    m_expectsReordering = IsOnFabric() && HasPlugIn<OutOfOrderPlacement>(nic, "LossRecovery");

    const uint32_t mtu = nic.GetPorts().empty() ? 1 : nic.GetPorts().front()->GetMtu();
    m_traits = GetTraits(mtu);
    const bool isInfiniBand =
        IsOnFabric() && !nic.GetPorts().empty() && nic.GetPorts().front()->GetWire().isInfiniBand;
    if (isInfiniBand && m_traits.offloaded)
    {
        throw SetupError("iWARP needs a host on Ethernet, which node ",
                         nic.GetNode()->GetId(),
                         " is not");
    }
    const uint32_t ipMtu = IsOnFabric() ? IpDevice::Of(nic.GetNode())->GetMtu() : UINT16_MAX;
    m_traits.segmentBytes = std::min(m_traits.segmentBytes, ipMtu - wire::IPV4 - wire::TCP);
    if (m_choices.segmentBytes && (IsOnFabric() || !IsSetByUser(*this, "SegmentSize")))
    {
        const uint32_t most =
            IsOnFabric() ? ipMtu - wire::IPV4 - wire::TCP - (isInfiniBand ? 0 : TCP_OPTION_BYTES)
                         : wire::MAX_MTU;
        if (*m_choices.segmentBytes > most && !nic.GetPorts().empty())
        {
            throw SetupError("ns3::TcpSocket::SegmentSize is over the ",
                             most,
                             " bytes that fit a frame",
                             IsOnFabric() ? "; raise the MTU, which segments follow" : "");
        }
        m_traits.segmentBytes = *m_choices.segmentBytes;
    }
    // A record enters the buffer whole, so a small buffer needs small records.
    const uint64_t buffer =
        std::min<uint64_t>(m_choices.bufferBytes.value_or(UINT32_MAX), m_choices.largestWindow);
    const uint64_t least =
        uint64_t{2} *
        StreamRecord{Operation::READ_REQUEST, m_traits.segmentBytes, true}.GetStreamBytes();
    if (buffer < least)
    {
        throw SetupError("TCP's SndBufSize, RcvBufSize and MaxWindowSize must allow two segments, "
                         "which take ",
                         least,
                         " bytes");
    }
    m_traits.recordBytes =
        std::min<uint64_t>(m_traits.recordBytes,
                           std::max<uint64_t>(m_traits.segmentBytes, buffer / 16));
}

bool
StreamTransport::IsOnFabric() const
{
    return true;
}

void
StreamTransport::InstallInterfaces()
{
    IpDevice::Install(GetNic().GetNode());
}

StreamTransport::Path
StreamTransport::GetPath(std::optional<uint32_t> /* peer */) const
{
    const std::vector<Ptr<Port>>& ports = GetNic().GetPorts();
    return {ports.empty() ? 0 : static_cast<double>(ports.front()->GetBitRate()),
            GetNic().GetLongestRtt()};
}

std::optional<Ipv4Address>
StreamTransport::FindAddress(uint32_t node) const
{
    // What a fault has cut off may come back while the connection still tries.
    const bool isLinked = GetNic().GetRoutes().Lookup(node).size > 0 ||
                          GetNic().GetPortChooser().GetBuiltRoutes().Lookup(node).size > 0;
    return isLinked ? std::optional(IpDevice::GetAddressOf(node)) : std::nullopt;
}

void
StreamTransport::DoDispose()
{
    for (const auto& [key, connection] : std::exchange(m_connections, {}))
    {
        StaticCast<StreamConnection>(connection)->Detach();
    }
    m_listening = nullptr;
    m_reservations.clear();
    Transport::DoDispose();
}

Ptr<Socket>
StreamTransport::MakeSocket(std::optional<uint32_t> peer) const
{
    const Path path = GetPath(peer);
    const auto derived = static_cast<uint64_t>(2 * path.bitsPerSecond / 8 * path.rtt.GetSeconds()) +
                         uint64_t{4} * m_traits.segmentBytes;
    const uint64_t window = std::clamp<uint64_t>(m_windowBytes > 0 ? m_windowBytes : derived,
                                                 uint64_t{2} * m_traits.segmentBytes,
                                                 MAX_WINDOW_BYTES);
    const uint64_t windowAndRecord =
        window + StreamRecord{Operation::READ_REQUEST, m_traits.recordBytes, true}.GetStreamBytes();
    const uint64_t buffer =
        std::min({m_choices.bufferBytes ? *m_choices.bufferBytes : windowAndRecord,
                  m_windowBytes > 0 ? windowAndRecord : MAX_WINDOW_BYTES + wire::MAX_MTU,
                  m_choices.largestWindow - 1});
    const TimeValue timeout(std::max(m_minRto, 4 * path.rtt));

    const TypeId control = m_choices.congestionControl.value_or(m_congestionControl);
    const Ptr<StreamSocket> socket =
        StreamSocket::Make(GetNic().GetNode(), MakeTcpCongestionControl(control, path.rtt));
    socket->OfferMaxPacingRate(DataRate(static_cast<uint64_t>(path.bitsPerSecond)));
    socket->SetRestartsAfterIdle(m_restartsAfterIdle);
    socket->SetAttribute("SegmentSize", UintegerValue(m_traits.segmentBytes));
    if (IsOnFabric())
    {
        // The subnet of a user's addresses on the ports may cover the peer's.
        socket->BindToNetDevice(IpDevice::Of(GetNic().GetNode()));
    }
    // The send buffer alone limits what is in flight: before ns-3.41, a sender in loss recovery
    // crashes if it has filled the receiver's window exactly.
    socket->SetAttribute("RcvBufSize", UintegerValue(2 * MAX_WINDOW_BYTES));
    socket->SetAttribute("SndBufSize", UintegerValue(buffer));
    const auto suggest = [&](const char* name, const AttributeValue& value) {
        if (m_choices.given.count(name) == 0)
        {
            socket->SetAttribute(name, value);
        }
    };
    suggest("InitialCwnd",
            UintegerValue(m_traits.slowStart ? LINUX_INITIAL_SEGMENTS
                                             : window / m_traits.segmentBytes));
    if (m_expectsReordering)
    {
        // ns-3's TCP does not learn how late a segment can be, as Linux's does.
        suggest("ReTxThreshold",
                UintegerValue(std::max<uint64_t>(LINUX_REORDERING_SEGMENTS,
                                                 window / m_traits.segmentBytes / 2)));
    }
    // Its time stamps count milliseconds, which would wreck the estimate of the round trip.
    suggest("Timestamp", BooleanValue(NeedsTimestamps(control)));
    suggest("DelAckCount", UintegerValue(1));
    // With ns-3's 200 ms, the sender of a held ACK's segments would time out first.
    suggest("DelAckTimeout", TimeValue(path.rtt));
    // ns-3 walks a host's sockets for each segment, so closed ones go at once. Ports come round too
    // slowly for an old segment to meet a new connection.
    suggest("MaxSegLifetime", DoubleValue(0));
    suggest("ConnTimeout", timeout);
    suggest("PersistTimeout", timeout);
    suggest("MinRto", IsOnFabric() ? timeout : TimeValue(m_minRto));
    // Linux adds its least timeout to the round trip, and ns-3 adds this.
    TimeValue least;
    socket->GetAttribute("MinRto", least);
    suggest("ClockGranularity", IsOnFabric() ? TimeValue(MicroSeconds(1)) : least);
    for (const char* name : {"DataRetries", "ConnCount"})
    {
        suggest(name, UintegerValue(m_retries));
    }
    return socket;
}

Ptr<StreamConnection>
StreamTransport::Adopt(const Ptr<Socket>& socket, CompletionQueue::Handler onCompletion)
{
    auto connection =
        Create<StreamConnection>(*this, m_nextConnection, socket, std::move(onCompletion));
    m_connections.emplace(m_nextConnection++, connection);
    return connection;
}

void
StreamTransport::StartListening()
{
    if (m_listening)
    {
        return;
    }
    m_listening = MakeSocket(std::nullopt);
    m_listening->Bind(InetSocketAddress(Ipv4Address::GetAny(), m_traits.port));
    m_listening->Listen();
    m_listening->SetAcceptCallback(
        MakeCallback(&StreamTransport::OnRequest, this),
        Callback<void, Ptr<Socket>, const Address&>(
            [this](const Ptr<Socket>& socket, const Address&) { Adopt(socket, nullptr); }));
    GetNic().GetNode()->GetObject<Ipv4>()->TraceConnectWithoutContext(
        "LocalDeliver",
        MakeCallback(&StreamTransport::OnDeliver, this));
}

// NOLINTBEGIN(performance-unnecessary-value-param): the signatures are ns-3's
void
StreamTransport::OnDeliver(const Ipv4Header& header,
                           Ptr<const Packet> /* packet */,
                           uint32_t /* interface */)
{
    m_arrivingTos = header.GetTos() & ~ECN_BITS;
}

/// A connection answers in the class of its SYN. It is about to be copied from the listening
/// socket.
bool
StreamTransport::OnRequest(Ptr<Socket> socket, const Address& /* from */)
{
    if (m_listeningTos != 0)
    {
        socket->TraceDisconnectWithoutContext("Tx",
                                              MakeBoundCallback(&MarkSegment, m_listeningTos));
    }
    m_listeningTos = m_arrivingTos;
    if (m_listeningTos != 0)
    {
        socket->TraceConnectWithoutContext("Tx", MakeBoundCallback(&MarkSegment, m_listeningTos));
    }
    return true;
}

// NOLINTEND(performance-unnecessary-value-param)

uint32_t
StreamTransport::Listen(uint32_t count, Listener listener)
{
    if (IsInitialized() || GetNic().GetNode()->IsInitialized())
    {
        StartListening();
    }
    const uint32_t first = std::exchange(m_nextNumber, m_nextNumber + count);
    m_reservations.emplace(m_nextNumber, Reservation{first, std::move(listener)});
    return first;
}

Ptr<Connection>
StreamTransport::Connect(const QueuePairAddress& peer,
                         const ConnectionOptions& options,
                         CompletionQueue::Handler onCompletion)
{
    const Ptr<Socket> socket = MakeSocket(peer.node);
    if (options.priority)
    {
        socket->TraceConnectWithoutContext(
            "Tx",
            MakeBoundCallback(&MarkSegment, GetTosOf(*options.priority)));
    }
    const Ptr<StreamConnection> connection = Adopt(socket, std::move(onCompletion));
    connection->Open(peer);
    return connection;
}

// TCP may cut the stream anywhere, and smaller pieces pass store-and-forward hops sooner. So the
// bound is the same wire bytes in frames of the least size.
WirePlan
StreamTransport::Plan(uint32_t /* node */, Opcode opcode, uint64_t bytes) const
{
    const Operation operation = IsSend(opcode) ? Operation::SEND : Operation::WRITE;
    const uint64_t records = wire::GetPacketCount(bytes, m_traits.recordBytes);
    const uint64_t stream = bytes + records * StreamRecord{operation, 0, true}.GetStreamBytes();
    const WireFormat& format = GetNic().GetPorts().front()->GetWire();
    const uint32_t least = format.GetIpBytes(wire::IPV4 + wire::TCP);
    const uint64_t wireBytes = stream + wire::GetPacketCount(stream, m_traits.segmentBytes) *
                                            (format.GetIpOverhead() + wire::IPV4 + wire::TCP);
    const bool isRead = opcode == Opcode::READ;
    WirePlan
        plan{wireBytes / least, least, least, least, isRead ? 0 : least, false, 0, {}, Time(0)};
    plan.crossings.assign(isRead ? 3 : 2, least);
    plan.hostTime = m_traits.offloaded ? 2 * GetNic().GetLatency()
                                       : TimeStep(m_traits.cpuPerMessage * (isRead ? 4 : 1));
    return plan;
}

NS_OBJECT_ENSURE_REGISTERED(IwarpTransport);

TypeId
IwarpTransport::GetTypeId()
{
    static TypeId tid = TypeId("ns3::rdma::IwarpTransport")
                            .SetParent<StreamTransport>()
                            .SetGroupName("GpuRdma")
                            .AddConstructor<IwarpTransport>();
    return tid;
}

StreamTransport::Traits
IwarpTransport::GetTraits(uint32_t mtu) const
{
    return {IWARP_PORT,
            mtu,
            StreamRecord{Operation::WRITE, mtu, true}.GetStreamBytes(),
            false,
            true,
            0,
            0};
}

NS_OBJECT_ENSURE_REGISTERED(TcpTransport);

TypeId
TcpTransport::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::rdma::TcpTransport")
            .SetParent<StreamTransport>()
            .SetGroupName("GpuRdma")
            .AddConstructor<TcpTransport>()
            .AddAttribute("SlowStartAfterIdle",
                          "Whether a window halves for each timeout's length of silence, down to "
                          "the first one. The default is Linux's.",
                          BooleanValue(true),
                          MakeBooleanAccessor(&TcpTransport::m_restartsAfterIdle),
                          MakeBooleanChecker())
            .AddAttribute("MessageCost",
                          "The CPU time per message at each end, for system calls and wake-ups. "
                          "The default is an assumption, not a measurement.",
                          StringValue("4us"),
                          MakeTimeAccessor(&TcpTransport::m_messageCost),
                          MakeTimeChecker(Time(0)))
            .AddAttribute(
                "CopyRate",
                "The rate at which one core moves a connection's payload; zero for no limit. The "
                "default, 20 GB/s, is an assumption of a copy alone, with all else offloaded.",
                DataRateValue(DataRate(160'000'000'000)),
                MakeDataRateAccessor(&TcpTransport::m_copyRate),
                MakeDataRateChecker());
    return tid;
}

StreamTransport::Traits
TcpTransport::GetTraits(uint32_t mtu) const
{
    const auto rate = static_cast<double>(m_copyRate.GetBitRate());
    const double perByte = rate > 0 ? 8 * static_cast<double>(GetTicksPerSecond()) / rate : 0;
    return {TCP_PORT, wire::MAX_MTU, mtu, true, false, m_messageCost.GetTimeStep(), perByte};
}

} // namespace ns3::rdma
