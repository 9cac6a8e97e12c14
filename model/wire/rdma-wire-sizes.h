// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_WIRE_SIZES_H
#define RDMA_WIRE_SIZES_H

#include "rdma-frame.h"

#include <algorithm>
#include <cstdint>

namespace ns3::rdma
{

/// Sizes of headers, in bytes of wire time.
namespace wire
{

constexpr uint32_t PREAMBLE_AND_GAP = 8 + 12;
constexpr uint32_t ETHERNET = 14;
constexpr uint32_t FCS = 4;
constexpr uint32_t IPV4 = 20;
constexpr uint32_t UDP = 8;
constexpr uint32_t TCP = 20;
constexpr uint32_t LRH = 8;   ///< InfiniBand's local route header.
constexpr uint32_t VCRC = 2;  ///< InfiniBand's per-link checksum.
constexpr uint32_t BTH = 12;  ///< Base transport header.
constexpr uint32_t RETH = 16; ///< Remote address and length.
constexpr uint32_t AETH = 4;  ///< Acknowledgement header.
constexpr uint32_t DETH = 8;  ///< Datagram header.
constexpr uint32_t IMMEDIATE = 4;
constexpr uint32_t IPOIB = 4; ///< Names the protocol of an IP packet in a datagram (RFC 4391).
constexpr uint32_t ICRC = 4;
constexpr uint32_t PDS_REQUEST = 12; ///< Ultra Ethernet's delivery header of data.
constexpr uint32_t PDS_ACK = 32;     ///< With a SACK and the state of congestion.
constexpr uint32_t SES = 44;         ///< Its semantic header.
constexpr uint32_t CNP_BODY = 16;
constexpr uint32_t KEPT_RUN = 8; ///< The range in a selective NAK.

/// What Ethernet adds to an IP packet.
constexpr uint32_t ETHERNET_OVERHEAD = PREAMBLE_AND_GAP + ETHERNET + FCS;

/// Ethernet's shortest frame, which is also a PFC frame.
constexpr uint32_t PAUSE = PREAMBLE_AND_GAP + 64;

/// What that frame has room for.
constexpr uint32_t PAUSE_BODY = PAUSE - ETHERNET_OVERHEAD;

/// The largest payload whose packet still fits IPv4's length field, rounded down.
constexpr uint32_t MAX_MTU = 65000;

/// @return A payload's size once padded to whole 32-bit words.
constexpr uint32_t
GetPadded(uint32_t payload)
{
    return (payload + 3) / 4 * 4;
}

/// @return The largest IP packet on a link: the payload, iWARP's framing, and TCP with all options.
constexpr uint32_t
GetIpMtu(uint32_t mtu)
{
    return GetPadded(mtu) + 24 + IPV4 + TCP + 40;
}

/// @return The size of the largest frame of any kind on a link with this MTU.
constexpr uint32_t
GetLargestFrame(uint32_t mtu)
{
    return GetIpMtu(mtu) + ETHERNET_OVERHEAD;
}

/// @return How many packets a message needs. An empty one needs one too.
constexpr uint64_t
GetPacketCount(uint64_t bytes, uint32_t mtu)
{
    return bytes == 0 ? 1 : (bytes - 1) / mtu + 1;
}

/// @return The bytes between the BTH and the payload of a reliable packet, immediate data aside.
constexpr uint32_t
GetExtendedHeader(Operation operation, bool first, bool last)
{
    if (operation == Operation::READ_RESPONSE)
    {
        return first || last ? AETH : 0;
    }
    return first && operation != Operation::SEND ? RETH : 0;
}

} // namespace wire

/**
 * @ingroup gpu-rdma
 * What the link layer under the InfiniBand transport costs.
 */
struct WireFormat
{
    bool isInfiniBand;
    uint32_t overhead;    ///< Of every packet, beyond its payload and extended headers.
    uint32_t creditBytes; ///< Of a credit update.

    bool isFlat{false}; ///< A data packet has no padding and no extended headers.
    uint32_t ackBytes{overhead + wire::AETH};
    bool isUltraEthernet{false};

    constexpr uint32_t GetAckBytes() const
    {
        return ackBytes;
    }

    constexpr uint32_t GetCnpBytes() const
    {
        return overhead + wire::CNP_BODY;
    }

    /// @return What an IP packet takes beyond its own bytes.
    constexpr uint32_t GetIpOverhead() const
    {
        return isInfiniBand
                   ? wire::LRH + wire::BTH + wire::DETH + wire::IPOIB + wire::ICRC + wire::VCRC
                   : wire::ETHERNET_OVERHEAD;
    }

    /// @return The size of the frame around an IP packet.
    constexpr uint32_t GetIpBytes(uint32_t packet) const
    {
        return isInfiniBand ? GetIpOverhead() + wire::GetPadded(packet)
                            : std::max(GetIpOverhead() + packet, wire::PAUSE);
    }

    /// @return The size of a reliable packet with no immediate data.
    constexpr uint32_t GetDataBytes(Operation operation,
                                    uint32_t payload,
                                    bool first,
                                    bool last) const
    {
        return overhead + (isFlat ? payload
                                  : wire::GetExtendedHeader(operation, first, last) +
                                        wire::GetPadded(payload));
    }
};

/// Untagged Ethernet, IPv4 and UDP: 82 bytes a packet.
constexpr WireFormat ROCE_V2{false,
                             wire::ETHERNET_OVERHEAD + wire::IPV4 + wire::UDP + wire::BTH +
                                 wire::ICRC,
                             wire::PAUSE};

/// Within one subnet: 26 bytes a packet.
constexpr WireFormat INFINIBAND{true, wire::LRH + wire::BTH + wire::ICRC + wire::VCRC, 6};

/// Over IPv4 and UDP, with no CRC and no security: 122 bytes a packet, and 98 an ACK.
constexpr WireFormat ULTRA_ETHERNET{
    false,
    wire::ETHERNET_OVERHEAD + wire::IPV4 + wire::UDP + wire::PDS_REQUEST + wire::SES,
    wire::PAUSE,
    true,
    wire::ETHERNET_OVERHEAD + wire::IPV4 + wire::UDP + wire::PDS_ACK,
    true};

/// @return A frame from a port to its peer, whose body is one extension.
template <typename Body>
Frame
MakeLinkFrame(FrameKind kind, Body body, uint32_t wireBytes = wire::PAUSE)
{
    Frame frame{};
    frame.kind = kind;
    frame.Add(std::move(body), wire::PAUSE_BODY);
    frame.wireBytes = wireBytes;
    return frame;
}

} // namespace ns3::rdma

#endif // RDMA_WIRE_SIZES_H
