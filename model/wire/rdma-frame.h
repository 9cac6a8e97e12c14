// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_FRAME_H
#define RDMA_FRAME_H

#include "ns3/rdma-frame-extension.h"
#include "ns3/rdma-ticks.h"

#include <cstdint>

namespace ns3::rdma
{

/// The number of traffic classes on a link.
constexpr uint8_t PRIORITIES = 8;

/// The class that RDMA traffic uses, and that PFC protects, unless told otherwise.
constexpr uint8_t DEFAULT_PRIORITY = 3;

/// The class of CNPs and other feedback that must not queue behind data.
constexpr uint8_t CONTROL_PRIORITY = 6;

/// A set of priorities: bit p stands for priority p.
using PriorityMask = uint8_t;

/// @return The set that holds one priority.
constexpr PriorityMask
MaskOf(uint8_t priority)
{
    return static_cast<PriorityMask>(1U << priority);
}

/// @return Whether a set holds a priority.
constexpr bool
Contains(PriorityMask mask, uint8_t priority)
{
    return (mask & MaskOf(priority)) != 0;
}

/// @return The highest priority in a set, which must not be empty.
constexpr uint8_t
HighestOf(PriorityMask mask)
{
    return static_cast<uint8_t>(31 - __builtin_clz(mask));
}

/// What a frame is for.
enum class FrameKind : uint8_t
{
    DATA, ///< Of a reliable connection.
    DATAGRAM,
    IP,        ///< Carries an IpPayload.
    ACK,       ///< Acknowledges `psn` and everything before it.
    NAK,       ///< Asks for `psn`, and acknowledges everything before it.
    RNR_NAK,   ///< The same, but after a wait: the receiver was not ready.
    FATAL_NAK, ///< Refuses `psn` for good, and acknowledges everything before it.
    CNP,       ///< Congestion notification; on InfiniBand, a packet with BECN set.
    CONTROL,   ///< A scheme's own, for a program. Its extensions say what it means.
    SIGNAL,    ///< The same for the rate control of the queue pair that it answers.
    PAUSE,
    CREDIT,
    LINK_CONTROL, ///< A LinkProtocol's own.
};

/// @return Whether frames of this kind go from one port to its peer, and no further.
constexpr bool
IsLinkControl(FrameKind kind)
{
    return kind >= FrameKind::PAUSE;
}

/// What a data frame is part of.
enum class Operation : uint8_t
{
    WRITE,
    SEND,
    READ_REQUEST,
    READ_RESPONSE,
};

/// The ECN field of the IP header, with its values on the wire. On InfiniBand a mark is FECN.
enum class Ecn : uint8_t
{
    NOT_CAPABLE = 0,
    CAPABLE = 2,
    MARKED = 3,
};

/// The UDP ports of a connection's data.
struct UdpPorts
{
    static constexpr uint16_t ROCE = 4791;

    uint16_t source;
    uint16_t destination{ROCE};
};

/// The fields that every frame has.
struct FrameFields
{
    Tick timestamp;       ///< When a data frame left its NIC; an answer echoes it.
    uint32_t source;      ///< A node id.
    uint32_t destination; ///< A node id.
    uint32_t sourceQp;
    uint32_t destinationQp;
    uint32_t psn;
    uint32_t immediate;
    uint32_t waitCode;  ///< See Frame::GetWait().
    uint16_t wireBytes; ///< Everything that takes wire time, preamble and gap included.
    uint16_t payloadBytes;
    uint16_t entropy; ///< The UDP source port, which spreads connections over paths.
    uint16_t destinationPort{UdpPorts::ROCE};
    FrameKind kind;
    uint8_t priority;
    Operation operation : 2;
    Ecn ecn : 2;
    bool first : 1; ///< It starts a message.
    bool last : 1;  ///< It ends a message.
    bool hasImmediate : 1;
    bool ackRequest : 1;
    bool echoesMark : 1; ///< The packet that it answers had an ECN mark.
    bool trimmed : 1;    ///< See Frame::Trim().
};

/**
 * @ingroup gpu-rdma
 * One packet on the wire. It is moved from hop to hop, so it stays small: what only some frames
 * have is in their extensions, which FrameExtensions describes.
 */
struct Frame : FrameFields
{
    FrameExtensions extensions;

    /// Adds an extension that takes so many bytes on the wire. @return It, in its place.
    template <typename T>
    T& Add(T extension, uint32_t bytes = T::WIRE_BYTES)
    {
        wireBytes += bytes;
        return extensions.Add(std::move(extension), bytes);
    }

    /// The same in bytes that the frame has already, such as CongestionControl::GetHeaderBytes().
    template <typename T>
    T& Fill(T extension, uint32_t bytes)
    {
        return extensions.Add(std::move(extension), bytes);
    }

    /// @return The latest extension of this type, or null.
    template <typename T>
    T* Find()
    {
        return extensions.Find<T>();
    }

    /// @return The latest extension of this type, or null.
    template <typename T>
    const T* Find() const
    {
        return extensions.Find<T>();
    }

    /// Takes that extension and its bytes off, if it is there.
    template <typename T>
    void Remove()
    {
        wireBytes -= extensions.Remove<T>();
    }

    /// Cuts the payload off. The receiver discards the rest, unless a program takes it.
    void Trim()
    {
        wireBytes -= std::exchange(payloadBytes, 0);
        trimmed = true;
    }

    /// @return A frame back to this one's sender, in its priority and with no extensions.
    Frame MakeAnswer(FrameKind answerKind, uint32_t bytes) const
    {
        Frame answer{};
        answer.kind = answerKind;
        answer.wireBytes = bytes;
        answer.timestamp = timestamp;
        answer.source = destination;
        answer.sourceQp = destinationQp;
        answer.destination = source;
        answer.destinationQp = sourceQp;
        answer.entropy = entropy;
        answer.destinationPort = destinationPort;
        answer.echoesMark = ecn == Ecn::MARKED;
        answer.priority = priority;
        return answer;
    }

    /// @return Whether it counts as a data packet: one of a message, or IP with a payload.
    bool IsData() const
    {
        return kind < FrameKind::IP || (kind == FrameKind::IP && payloadBytes > 0);
    }

    /// Sets what GetWait() gives: exactly up to 2^31 ticks, and then to 26 bits.
    void SetWait(Tick wait)
    {
        if (wait < LONG_WAIT)
        {
            waitCode = wait;
            return;
        }
        const int shift = 64 - __builtin_clzll(wait) - WAIT_DIGITS;
        waitCode = LONG_WAIT | (shift - LEAST_WAIT_SHIFT) << WAIT_DIGITS | wait >> shift;
    }

    /// @return How long it queued at the NIC that sent it. Data never does.
    Tick GetWait() const
    {
        if (waitCode < LONG_WAIT)
        {
            return waitCode;
        }
        const uint32_t shift = ((waitCode - LONG_WAIT) >> WAIT_DIGITS) + LEAST_WAIT_SHIFT;
        return Tick{waitCode % (1U << WAIT_DIGITS)} << shift;
    }

    /// The signature of trace sources that report a frame.
    using TracedCallback = void (*)(const Frame& frame);

  private:
    static constexpr uint32_t LONG_WAIT = 1U << 31;
    static constexpr int WAIT_DIGITS = 26;
    static constexpr int LEAST_WAIT_SHIFT = 32 - WAIT_DIGITS;
};

static_assert(sizeof(Frame) <= 56, "A frame and its arrival time must fit a cache line");

} // namespace ns3::rdma

#endif // RDMA_FRAME_H
