// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-frame-header.h"

#include "rdma-transport-extensions.h"
#include "rdma-uet-header.h"

#include "ns3/abort.h"
#include "ns3/ethernet-header.h"
#include "ns3/ipv4-header.h"
#include "ns3/udp-header.h"

#include <algorithm>
#include <array>
#include <boost/endian/conversion.hpp>
#include <vector>

namespace ns3::rdma
{

namespace
{

constexpr uint16_t ETHER_TYPE_IPV4 = 0x0800;
constexpr uint16_t ETHER_TYPE_MAC_CONTROL = 0x8808;
/// The two that IEEE 802 keeps for experiments.
constexpr uint16_t ETHER_TYPE_CREDIT = 0x88B5;
constexpr uint16_t ETHER_TYPE_LINK_CONTROL = 0x88B6;
constexpr uint16_t ROCE_UDP_PORT = 4791;
constexpr uint8_t IP_PROTOCOL_UDP = 17;

constexpr uint8_t ROCE_CNP = 0x81;
constexpr uint8_t INFINIBAND_CNP = 0x80;
constexpr uint32_t FECN_BIT = 1U << 31;
constexpr uint32_t BECN_BIT = 1U << 30;
constexpr uint32_t ACK_REQUEST_BIT = 1U << 31;
constexpr uint32_t RESERVED_BITS = 0x7FU << 24;
constexpr uint32_t LOW_24_BITS = 0xFFFFFF;
constexpr uint32_t IPOIB_QUEUE_PAIR = LOW_24_BITS - 1;

/// One row of the standard's table of opcodes. An answer's syndrome tells its kinds apart.
struct Shape
{
    uint8_t opcode;
    FrameKind kind;
    Operation operation{Operation::WRITE};
    bool first{false};
    bool last{false};
    bool hasImmediate{false};
    uint8_t syndrome{0};
};

const std::vector<Shape>&
GetShapes()
{
    using K = FrameKind;
    using O = Operation;
    // 0xC0 and up are left to vendors.
    static const std::vector<Shape> SHAPES{
        {0x00, K::DATA, O::SEND, true, false},
        {0x01, K::DATA, O::SEND, false, false},
        {0x02, K::DATA, O::SEND, false, true},
        {0x03, K::DATA, O::SEND, false, true, true},
        {0x04, K::DATA, O::SEND, true, true},
        {0x05, K::DATA, O::SEND, true, true, true},
        {0x06, K::DATA, O::WRITE, true, false},
        {0x07, K::DATA, O::WRITE, false, false},
        {0x08, K::DATA, O::WRITE, false, true},
        {0x09, K::DATA, O::WRITE, false, true, true},
        {0x0A, K::DATA, O::WRITE, true, true},
        {0x0B, K::DATA, O::WRITE, true, true, true},
        {0x0C, K::DATA, O::READ_REQUEST, true, true},
        {0x0D, K::DATA, O::READ_RESPONSE, true, false},
        {0x0E, K::DATA, O::READ_RESPONSE, false, false},
        {0x0F, K::DATA, O::READ_RESPONSE, false, true},
        {0x10, K::DATA, O::READ_RESPONSE, true, true},
        {0x11, K::ACK, O::WRITE, false, false, false, 0x1F},
        {0x11, K::RNR_NAK, O::WRITE, false, false, false, 0x2C},
        {0x11, K::NAK, O::WRITE, false, false, false, 0x60},
        {0x11, K::FATAL_NAK, O::WRITE, false, false, false, 0x61},
        {0x64, K::DATAGRAM, O::SEND, true, true},
        {0x65, K::DATAGRAM, O::SEND, true, true, true},
        {ROCE_CNP, K::CNP},
        {INFINIBAND_CNP, K::CNP},
        {0xC0, K::CONTROL},
        {0xC1, K::SIGNAL},
    };
    return SHAPES;
}

template <typename Predicate>
const Shape&
FindShape(Predicate matches)
{
    const auto shape = std::find_if(GetShapes().begin(), GetShapes().end(), matches);
    NS_ABORT_MSG_IF(shape == GetShapes().end(), "No opcode fits this frame");
    return *shape;
}

const Shape&
GetShape(const Frame& frame)
{
    return FindShape([&](const Shape& shape) {
        // A scheme may make its own frames from copies of others.
        if (frame.kind == FrameKind::CONTROL || frame.kind == FrameKind::SIGNAL)
        {
            return shape.kind == frame.kind;
        }
        return shape.kind == frame.kind && shape.operation == frame.operation &&
               shape.first == bool{frame.first} && shape.last == bool{frame.last} &&
               shape.hasImmediate == bool{frame.hasImmediate};
    });
}

/// @return The bytes between the BTH and any immediate data.
uint32_t
GetExtendedBytes(const Shape& shape)
{
    switch (shape.kind)
    {
    case FrameKind::DATA:
        return wire::GetExtendedHeader(shape.operation, shape.first, shape.last);
    case FrameKind::DATAGRAM:
        return wire::DETH;
    case FrameKind::CNP:
        return wire::CNP_BODY;
    default:
        return shape.syndrome != 0 ? wire::AETH : 0;
    }
}

Mac48Address
GetMac(uint32_t node)
{
    std::array<uint8_t, 6> bytes{0x02};
    boost::endian::store_big_u32(bytes.data() + 2, node);
    Mac48Address address;
    address.CopyFrom(bytes.data());
    return address;
}

/// @return So many bytes: those of the extensions, and then zeros.
Ptr<Packet>
FitBytes(const ExtensionCapture& extensions, uint32_t size)
{
    const uint32_t own = std::min<uint32_t>(size, extensions.bytes.size());
    Ptr<Packet> packet = own > 0 ? Create<Packet>(extensions.bytes.data(), own) : Create<Packet>();
    packet->AddAtEnd(Create<Packet>(size - own));
    return packet;
}

Ptr<Packet>
MakeTransportPacket(const Frame& frame,
                    const WireFormat& format,
                    const ExtensionCapture& extensions)
{
    const TransportHeader header(frame, format.isInfiniBand, extensions.reservedBits);
    const uint32_t headers = format.overhead - wire::BTH + header.GetSerializedSize();
    Ptr<Packet> packet =
        FitBytes(extensions, std::max<uint32_t>(frame.wireBytes, headers) - headers);
    packet->AddAtEnd(Create<Packet>(wire::ICRC));
    packet->AddHeader(header);
    return packet;
}

Ptr<Packet>
MakeUdpBody(const Frame& frame, bool isUet, const ExtensionCapture& extensions)
{
    Ptr<Packet> packet =
        isUet ? MakeUetPacket(frame) : MakeTransportPacket(frame, ROCE_V2, extensions);
    UdpHeader udp;
    udp.SetSourcePort(frame.entropy);
    udp.SetDestinationPort(isUet ? UET_UDP_PORT : ROCE_UDP_PORT);
    packet->AddHeader(udp);
    Ipv4Header ip;
    ip.EnableChecksum();
    ip.SetTos(frame.priority << 5 | static_cast<uint8_t>(frame.ecn));
    ip.SetTtl(64);
    ip.SetDontFragment();
    ip.SetProtocol(IP_PROTOCOL_UDP);
    ip.SetPayloadSize(packet->GetSize());
    ip.SetSource(Ipv4Address(FIRST_IPV4_ADDRESS + frame.source));
    ip.SetDestination(Ipv4Address(FIRST_IPV4_ADDRESS + frame.destination));
    packet->AddHeader(ip);
    return packet;
}

/// Switches mark the frame and not the packet in it, and ns-3 leaves checksums out by default.
Ptr<Packet>
MakeIpBody(const Frame& frame, const ExtensionCapture& extensions)
{
    Ptr<Packet> packet = frame.Find<IpPayload>()->packet->Copy();
    Ipv4Header ip;
    packet->RemoveHeader(ip);
    ip.EnableChecksum();
    ip.SetEcn(frame.ecn == Ecn::MARKED ? Ipv4Header::ECN_CE : ip.GetEcn());
    packet->AddHeader(ip);
    packet->AddAtEnd(FitBytes(extensions, extensions.bytes.size()));
    return packet;
}

Ptr<Packet>
MakeIpDatagram(const Frame& frame, const ExtensionCapture& extensions)
{
    std::array<uint8_t, wire::IPOIB> protocol{};
    boost::endian::store_big_u16(protocol.data(), ETHER_TYPE_IPV4);
    Ptr<Packet> packet = Create<Packet>(protocol.data(), protocol.size());
    packet->AddAtEnd(MakeIpBody(frame, extensions));

    Frame datagram{static_cast<const FrameFields&>(frame), {}};
    datagram.kind = FrameKind::DATAGRAM;
    datagram.operation = Operation::SEND;
    datagram.first = true;
    datagram.last = true;
    datagram.payloadBytes = packet->GetSize();
    // Queue pairs 0 and 1 would make it a management datagram.
    datagram.sourceQp = IPOIB_QUEUE_PAIR;
    datagram.destinationQp = IPOIB_QUEUE_PAIR;
    packet->AddAtEnd(
        Create<Packet>(wire::GetPadded(packet->GetSize()) - packet->GetSize() + wire::ICRC));
    packet->AddHeader(TransportHeader(std::move(datagram), true, extensions.reservedBits));
    return packet;
}

Ptr<Packet>
MakeInfiniBandPacket(const Frame& frame, const ExtensionCapture& extensions)
{
    constexpr uint8_t NEXT_IS_BTH = 2;
    std::array<uint8_t, wire::LRH> route{static_cast<uint8_t>(frame.priority << 4),
                                         static_cast<uint8_t>(frame.priority << 4 | NEXT_IS_BTH)};
    boost::endian::store_big_u16(&route[2], frame.destination + 1);
    boost::endian::store_big_u16(&route[4], (frame.wireBytes - wire::VCRC) / 4);
    boost::endian::store_big_u16(&route[6], frame.source + 1);
    Ptr<Packet> packet = Create<Packet>(route.data(), route.size());
    packet->AddAtEnd(frame.kind == FrameKind::IP
                         ? MakeIpDatagram(frame, extensions)
                         : MakeTransportPacket(frame, INFINIBAND, extensions));
    packet->AddAtEnd(Create<Packet>(wire::VCRC));
    return packet;
}

Ptr<Packet>
MakeEthernetPacket(const Frame& frame, bool isUet, const ExtensionCapture& extensions)
{
    const bool isControl = IsLinkControl(frame.kind);
    Ptr<Packet> packet = isControl                     ? FitBytes(extensions, wire::PAUSE_BODY)
                         : frame.kind == FrameKind::IP ? MakeIpBody(frame, extensions)
                                                       : MakeUdpBody(frame, isUet, extensions);
    EthernetHeader ethernet(false);
    ethernet.SetSource(GetMac(frame.source));
    ethernet.SetDestination(isControl ? Mac48Address("01:80:C2:00:00:01")
                                      : GetMac(frame.destination));
    ethernet.SetLengthType(!isControl                        ? ETHER_TYPE_IPV4
                           : frame.kind == FrameKind::PAUSE  ? ETHER_TYPE_MAC_CONTROL
                           : frame.kind == FrameKind::CREDIT ? ETHER_TYPE_CREDIT
                                                             : ETHER_TYPE_LINK_CONTROL);
    packet->AddHeader(ethernet);
    return packet;
}

} // namespace

NS_OBJECT_ENSURE_REGISTERED(TransportHeader);

TypeId
TransportHeader::GetTypeId()
{
    static TypeId tid = TypeId("ns3::rdma::TransportHeader")
                            .SetParent<Header>()
                            .SetGroupName("GpuRdma")
                            .AddConstructor<TransportHeader>();
    return tid;
}

TransportHeader::TransportHeader(Frame frame, bool infiniBand, uint8_t reservedBits)
    : m_frame(std::move(frame)),
      m_infiniBand(infiniBand),
      m_reservedBits(reservedBits)
{
}

const Frame&
TransportHeader::GetFrame() const
{
    return m_frame;
}

TypeId
TransportHeader::GetInstanceTypeId() const
{
    return GetTypeId();
}

uint32_t
TransportHeader::GetSerializedSize() const
{
    return wire::BTH + GetExtendedBytes(GetShape(m_frame)) +
           (m_frame.hasImmediate ? wire::IMMEDIATE : 0);
}

void
TransportHeader::Serialize(Buffer::Iterator start) const
{
    const Shape& shape = GetShape(m_frame);
    const bool isCnp = m_frame.kind == FrameKind::CNP;
    const bool hasFecn = m_infiniBand && m_frame.ecn == Ecn::MARKED;
    start.WriteU8(isCnp && m_infiniBand ? INFINIBAND_CNP : shape.opcode);
    start.WriteU8((wire::GetPadded(m_frame.payloadBytes) - m_frame.payloadBytes) << 4);
    start.WriteHtonU16(0xFFFF); // The default partition.
    start.WriteHtonU32((hasFecn ? FECN_BIT : 0) | (isCnp ? BECN_BIT : 0) |
                       (m_frame.destinationQp & LOW_24_BITS));
    start.WriteHtonU32((m_frame.ackRequest ? ACK_REQUEST_BIT : 0) |
                       (uint32_t{m_reservedBits} << 24 & RESERVED_BITS) | m_frame.psn);

    // Each extended header is zero but for its last word.
    if (const uint32_t extended = GetExtendedBytes(shape))
    {
        const auto* length = m_frame.Find<MessageLength>();
        const auto messageBytes = static_cast<uint32_t>(
            std::min<uint64_t>(length != nullptr ? length->bytes : m_frame.payloadBytes,
                               UINT32_MAX));
        const bool isReth = m_frame.kind == FrameKind::DATA && extended == wire::RETH;
        start.WriteU8(0, extended - 4);
        start.WriteHtonU32(isReth                                ? messageBytes
                           : m_frame.kind == FrameKind::DATAGRAM ? m_frame.sourceQp & LOW_24_BITS
                                                                 : shape.syndrome << 24);
    }
    if (m_frame.hasImmediate)
    {
        start.WriteHtonU32(m_frame.immediate);
    }
}

uint32_t
TransportHeader::Deserialize(Buffer::Iterator start)
{
    const uint8_t opcode = start.ReadU8();
    start.Next(3);
    const uint32_t destination = start.ReadNtohU32();
    const uint32_t sequence = start.ReadNtohU32();
    const Shape& shape = FindShape([&](const Shape& row) {
        return row.opcode == opcode && (row.syndrome == 0 || row.syndrome == start.PeekU8());
    });
    start.Next(GetExtendedBytes(shape));
    m_infiniBand = opcode == INFINIBAND_CNP || (destination & FECN_BIT) != 0;
    m_frame = {};
    m_frame.kind = shape.kind;
    m_frame.operation = shape.operation;
    m_frame.first = shape.first;
    m_frame.last = shape.last;
    m_frame.hasImmediate = shape.hasImmediate;
    m_frame.immediate = shape.hasImmediate ? start.ReadNtohU32() : 0;
    m_frame.ecn = (destination & FECN_BIT) != 0 ? Ecn::MARKED : Ecn::NOT_CAPABLE;
    m_frame.destinationQp = destination & LOW_24_BITS;
    m_frame.psn = sequence & LOW_24_BITS;
    m_frame.ackRequest = (sequence & ACK_REQUEST_BIT) != 0;
    m_reservedBits = (sequence & RESERVED_BITS) >> 24;
    return GetSerializedSize();
}

void
TransportHeader::Print(std::ostream& os) const
{
    os << "opcode " << +GetShape(m_frame).opcode << " qp " << m_frame.destinationQp << " psn "
       << m_frame.psn;
}

Ptr<Packet>
ToPacket(const Frame& frame, const WireFormat& format)
{
    if (format.isInfiniBand && IsLinkControl(frame.kind))
    {
        return nullptr;
    }
    const ExtensionCapture extensions = frame.extensions.Capture();
    extensions.tags->AddAtEnd(format.isInfiniBand
                                  ? MakeInfiniBandPacket(frame, extensions)
                                  : MakeEthernetPacket(frame, format.isUltraEthernet, extensions));
    return extensions.tags;
}

} // namespace ns3::rdma
