// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_SEND_QUEUE_H
#define RDMA_SEND_QUEUE_H

#include "ns3/assert.h"
#include "ns3/rdma-frame.h"
#include "ns3/rdma-ring-buffer.h"
#include "ns3/rdma-wire-sizes.h"

namespace ns3::rdma
{

/// One message on the wire.
struct Message
{
    Operation operation;
    uint64_t bytes; ///< Of a READ request: how many it asks for.
    bool hasImmediate{false};
    uint32_t immediate{0};
    uint64_t address{0};

    uint64_t GetPayloadBytes() const
    {
        return operation == Operation::READ_REQUEST ? 0 : bytes;
    }
};

/**
 * @ingroup gpu-rdma
 * The unacknowledged messages of a queue pair, seen as one run of packets.
 *
 * Packets are numbered from 0 in 64 bits; only the wire sees 24-bit PSNs.
 */
class SendQueue
{
  public:
    /// How much an empty queue has had.
    struct Totals
    {
        uint64_t messages;
        uint64_t packets;
        uint64_t bytes;
    };

    SendQueue(uint32_t mtu, const WireFormat& format, const Totals& before = {});

    /// Appends a message. @return Its number, from 0.
    uint64_t Push(const Message& message);

    /// Removes the messages whose packets all come before `packet`. @return Whether any did.
    bool PopBefore(uint64_t packet);

    /// Cuts what is left from `packet` on, which is in the first message or the end, into packets
    /// of another size.
    void Recut(uint64_t packet, uint32_t mtu, const WireFormat& format);

    Totals GetTotals() const
    {
        return {m_popped, m_endPacket, m_endByte};
    }

    /// @return How many messages were removed so far.
    uint64_t GetPopped() const
    {
        return m_popped;
    }

    /// @return One past the last packet of a message; 0 if it was removed.
    uint64_t GetEndOf(uint64_t message) const
    {
        return message < m_popped ? 0 : Get(message - m_popped).endPacket;
    }

    uint32_t GetMtu() const
    {
        return m_mtu;
    }

    /// @return One past the last packet.
    uint64_t GetEnd() const
    {
        return m_endPacket;
    }

    /// @return The payload bytes of all packets before this one, which is queued or the end.
    uint64_t GetByteOffset(uint64_t packet) const
    {
        if (packet == m_endPacket)
        {
            return m_endByte;
        }
        const Entry& entry = Find(packet);
        return entry.firstByte + (packet - entry.firstPacket) * m_mtu;
    }

    /**
     * Fills in the operation, sizes, flags and immediate data of a queued packet.
     * @param ackEvery An ACK is asked for at each multiple of this within a message, and at its
     * end.
     */
    void Describe(uint64_t packet, uint32_t ackEvery, Frame& frame) const;

  private:
    friend class Prefetcher;

    struct Entry
    {
        Message message;
        uint64_t firstPacket;
        uint64_t endPacket;
        uint64_t firstByte;
    };

    const Entry& Get(uint32_t place) const
    {
        return place == 0 ? m_first : m_later[place - 1];
    }

    const Entry& Find(uint64_t packet) const
    {
        NS_ASSERT_MSG(m_size > 0 && packet >= m_first.firstPacket && packet < m_endPacket,
                      "Packet " << packet << " is not queued");
        return packet < m_first.endPacket ? m_first : FindLater(packet);
    }

    const Entry& FindLater(uint64_t packet) const;

    uint32_t m_mtu;
    WireFormat m_format;
    mutable uint32_t m_cursor{0}; ///< The last of m_later found: the next search mostly ends there.
    uint32_t m_size{0};
    bool m_firstIsRest{false}; ///< The first message began in packets of another size.
    uint64_t m_endPacket;
    uint64_t m_endByte;
    uint64_t m_popped;
    Entry m_first{}; ///< Most packets are of this one, which is best had without a pointer.
    RingBuffer<Entry> m_later;
};

} // namespace ns3::rdma

#endif // RDMA_SEND_QUEUE_H
