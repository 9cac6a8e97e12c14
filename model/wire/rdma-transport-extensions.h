// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_TRANSPORT_EXTENSIONS_H
#define RDMA_TRANSPORT_EXTENSIONS_H

#include "rdma-wire-sizes.h"

#include "ns3/rdma-frame-extension.h"

#include <functional>
#include <optional>

namespace ns3::rdma
{

// What the standard's headers hold for only some frames. Their bytes count among those headers.

/// The size that a READ asks for, or in the first of several packets that of a WRITE.
struct MessageLength
{
    static constexpr uint32_t WIRE_BYTES = 0;

    uint64_t bytes;
};

/// Where a WRITE goes. It is in the first packet on the wire, but is needed only with the last.
struct RemoteAddress
{
    static constexpr uint32_t WIRE_BYTES = 0;

    uint64_t address;
};

/// How long an RNR NAK asks the sender to wait.
struct RnrWait
{
    static constexpr uint32_t WIRE_BYTES = 0;

    Tick ticks;
};

/// The packets beyond a gap that a NAK's sender has kept, counted from the one that it awaits.
struct KeptRun
{
    static constexpr uint32_t WIRE_BYTES = wire::KEPT_RUN;

    uint32_t begin;
    uint32_t end;

    void Write(ExtensionCapture& capture) const
    {
        capture.Write(begin, 4);
        capture.Write(end, 4);
    }
};

/// What a receiver holds beyond a gap. Packets are counted from the one that it awaits.
struct SelectiveAck
{
    static constexpr uint32_t WIRE_BYTES = 0;
    static constexpr uint32_t BITS = 64;

    uint32_t held; ///< How many in all.
    uint32_t base;
    uint64_t bitmap; ///< Bit b stands for the packet base + b.
};

/// On a packet that a switch has trimmed, and on the NAK that it draws.
struct TrimReport
{
    static constexpr uint32_t WIRE_BYTES = 0;
    static constexpr bool ECHOED = true;

    uint32_t psn;
    uint8_t priority; ///< The one that it had.
    bool atLastHop;
};

/// How many packets before the awaited one a NAK's sender wants again. Both ends know this of a
/// real NAK.
struct Rewind
{
    static constexpr uint32_t WIRE_BYTES = 0;

    uint64_t packets;
};

/// The sender is about to cut its messages into other packets, and voids those that left earlier.
struct RecutNotice
{
    static constexpr uint32_t WIRE_BYTES = 0;

    Tick voidBefore;
};

/// Counts one sender's packets that wait in its host's ports.
struct HostBacklog : SimpleRefCount<HostBacklog>
{
    uint32_t packets{0};
    std::function<void()> onLeave; ///< It must not send at once. It may be empty.
};

/// The content of an IP frame.
struct IpPayload
{
    static constexpr uint32_t WIRE_BYTES = 0;

    Ptr<Packet> packet;
    bool isForPort;               ///< Its destination is the address of a port, and not of a host.
    std::optional<uint32_t> ring; ///< The device in whose transmit ring it has a slot.
    Ptr<HostBacklog> backlog{};   ///< Null unless its sender counts it.
};

} // namespace ns3::rdma

#endif // RDMA_TRANSPORT_EXTENSIONS_H
