// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-send-queue.h"

#include "ns3/rdma-transport-extensions.h"

#include <algorithm>
#include <boost/range/irange.hpp>
#include <utility>

namespace ns3::rdma
{

SendQueue::SendQueue(uint32_t mtu, const WireFormat& format, const Totals& before)
    : m_mtu(mtu),
      m_format(format),
      m_endPacket(before.packets),
      m_endByte(before.bytes),
      m_popped(before.messages)
{
}

uint64_t
SendQueue::Push(const Message& message)
{
    const uint64_t end = m_endPacket + wire::GetPacketCount(message.GetPayloadBytes(), m_mtu);
    const Entry entry{message, m_endPacket, end, m_endByte};
    if (m_size++ == 0)
    {
        m_first = entry;
    }
    else
    {
        m_later.Push(entry);
    }
    m_endPacket = end;
    m_endByte += message.GetPayloadBytes();
    return m_popped + m_size - 1;
}

void
SendQueue::Recut(uint64_t packet, uint32_t mtu, const WireFormat& format)
{
    m_endByte = GetByteOffset(packet);
    m_endPacket = packet;
    m_mtu = mtu;
    m_format = format;
    const Entry first = m_first;
    const RingBuffer<Entry> later = std::exchange(m_later, {});
    for (uint32_t i = 0, size = std::exchange(m_size, 0); i < size; ++i)
    {
        const Entry& entry = i == 0 ? first : later[i - 1];
        Message rest = entry.message;
        const uint64_t done = m_endByte - entry.firstByte;
        rest.bytes -= done;
        m_firstIsRest = m_firstIsRest || done > 0;
        Push(rest);
    }
}

bool
SendQueue::PopBefore(uint64_t packet)
{
    const uint64_t before = m_popped;
    while (m_size > 0 && m_first.endPacket <= packet)
    {
        if (--m_size > 0)
        {
            m_first = m_later.Pop();
        }
        ++m_popped;
        m_firstIsRest = false;
        m_cursor -= m_cursor > 0 ? 1 : 0;
    }
    return m_popped > before;
}

const SendQueue::Entry&
SendQueue::FindLater(uint64_t packet) const
{
    if (packet < m_later[m_cursor].firstPacket || packet >= m_later[m_cursor].endPacket)
    {
        const auto indices = boost::irange(m_later.GetSize());
        m_cursor = *std::partition_point(indices.begin(), indices.end(), [&](uint32_t i) {
            return m_later[i].endPacket <= packet;
        });
    }
    return m_later[m_cursor];
}

void
SendQueue::Describe(uint64_t packet, uint32_t ackEvery, Frame& frame) const
{
    const Entry& entry = Find(packet);
    const Message& message = entry.message;
    const uint64_t index = packet - entry.firstPacket;
    const bool first = index == 0 && !(m_firstIsRest && &entry == &m_first);
    const bool last = packet + 1 == entry.endPacket;
    const bool hasImmediate = last && message.hasImmediate;
    frame.operation = message.operation;
    frame.first = first;
    frame.last = last;
    frame.hasImmediate = hasImmediate;
    frame.immediate = hasImmediate ? message.immediate : 0;
    frame.ackRequest = last || (index + 1) % ackEvery == 0;
    frame.payloadBytes =
        last ? static_cast<uint32_t>(message.GetPayloadBytes() - index * m_mtu) : m_mtu;
    frame.wireBytes = m_format.GetDataBytes(message.operation, frame.payloadBytes, first, last) +
                      (hasImmediate ? wire::IMMEDIATE : 0);
    if (last && message.address != 0)
    {
        frame.Add(RemoteAddress{message.address});
    }
    if (first && (message.operation == Operation::READ_REQUEST ||
                  (message.operation == Operation::WRITE && !last)))
    {
        frame.Add(MessageLength{message.bytes});
    }
}

} // namespace ns3::rdma
