// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-uet-header.h"

#include "rdma-transport-extensions.h"
#include "rdma-wire-sizes.h"

#include <algorithm>

namespace ns3::rdma
{

namespace
{

enum PdsType : uint16_t
{
    RUD_REQUEST = 2,
    UUD_REQUEST = 6,
    ACK_WITH_CC = 8,
    NACK = 10,
    CONTROL_PACKET = 11,
};

constexpr uint16_t NEXT_IS_STANDARD_REQUEST = 3;
constexpr uint16_t FLAG_ACK_REQUEST = 0x08;
constexpr uint16_t FLAG_MARKED = 0x20;

PdsType
GetPdsType(FrameKind kind)
{
    switch (kind)
    {
    case FrameKind::DATA:
        return RUD_REQUEST;
    case FrameKind::DATAGRAM:
        return UUD_REQUEST;
    case FrameKind::ACK:
        return ACK_WITH_CC;
    case FrameKind::NAK:
    case FrameKind::RNR_NAK:
    case FrameKind::FATAL_NAK:
        return NACK;
    default:
        return CONTROL_PACKET;
    }
}

} // namespace

Ptr<Packet>
MakeUetPacket(const Frame& frame)
{
    const PdsType type = GetPdsType(frame.kind);
    const auto* trim = frame.Find<TrimReport>();
    ExtensionCapture header;
    header.Write(type << 11 | (frame.IsData() ? NEXT_IS_STANDARD_REQUEST << 7 : 0) |
                     (frame.ackRequest ? FLAG_ACK_REQUEST : 0) |
                     (frame.echoesMark ? FLAG_MARKED : 0),
                 2);
    header.Write(0, 2);
    header.Write(trim != nullptr ? trim->psn : frame.psn, 4);
    header.Write(frame.sourceQp, 2);
    header.Write(frame.destinationQp, 2);
    if (const auto* sack = frame.Find<SelectiveAck>())
    {
        header.Write(0, 2);
        header.Write(sack->base + 1, 2);
        header.Write(sack->bitmap, 8);
    }
    constexpr uint32_t BELOW = wire::ETHERNET_OVERHEAD + wire::IPV4 + wire::UDP;
    const Ptr<Packet> packet = Create<Packet>(header.bytes.data(), header.bytes.size());
    packet->AddAtEnd(Create<Packet>(std::max<uint32_t>(frame.wireBytes, BELOW + packet->GetSize()) -
                                    BELOW - packet->GetSize()));
    return packet;
}

} // namespace ns3::rdma
