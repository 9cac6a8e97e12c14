// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_EVENT_QUEUE_H
#define RDMA_EVENT_QUEUE_H

#include "rdma-hot-memory.h"

#include "ns3/event-impl.h"
#include "ns3/rdma-ticks.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>
#include <vector>

namespace ns3::rdma
{

/// An event's place in the run: by time, then in the order of scheduling.
struct EventKey
{
    Tick time;
    uint64_t serial;

    bool operator<(const EventKey& other) const
    {
        return time != other.time ? time < other.time : serial < other.serial;
    }

    bool operator==(const EventKey& other) const
    {
        return time == other.time && serial == other.serial;
    }
};

/// After every event.
constexpr EventKey NO_EVENT{NEVER, UINT64_MAX};

/**
 * @ingroup gpu-rdma
 * The pending events of one partition of BatchedSimulatorImpl.
 */
class EventQueue
{
  public:
    /// A pending event. It holds one reference to `event`.
    struct Entry
    {
        EventKey key;
        EventImpl* event;
        uint32_t context;
        bool isScripted; ///< It stems from a script or another module, and not from a timer of a
                         ///< node.
    };

    /// @return The key of the first event, or NO_EVENT.
    EventKey GetNextKey() const
    {
        return m_heap.empty() ? NO_EVENT : m_heap.front().key;
    }

    /// Adds an event.
    void Push(const Entry& entry)
    {
        m_heap.push_back(entry);
        std::push_heap(m_heap.begin(), m_heap.end(), Later());
    }

    /// Removes and returns the first event.
    Entry Pop()
    {
        std::pop_heap(m_heap.begin(), m_heap.end(), Later());
        const Entry first = m_heap.back();
        m_heap.pop_back();
        return first;
    }

    /// Removes the event whose serial number has these low bits. @return Whether there was one.
    bool Erase(uint32_t uid)
    {
        const auto entry =
            std::find_if(m_heap.begin(), m_heap.end(), [uid](const Entry& candidate) {
                return static_cast<uint32_t>(candidate.key.serial) == uid;
            });
        if (entry == m_heap.end())
        {
            return false;
        }
        m_heap.erase(entry);
        std::make_heap(m_heap.begin(), m_heap.end(), Later());
        return true;
    }

    /// Removes and returns all events, in no particular order.
    std::vector<Entry> TakeAll()
    {
        return std::exchange(m_heap, {});
    }

    /// @return The contexts of the first three events, and starts to fetch those events.
    std::array<uint32_t, 3> Peek() const
    {
        // The children of the entry at i are at 2i + 1 and 2i + 2.
        if (m_heap.size() < 7)
        {
            return {};
        }
        const auto first = [this](std::size_t a, std::size_t b) {
            return m_heap[b].key < m_heap[a].key ? b : a;
        };
        const std::size_t second = first(1, 2);
        const std::size_t third = first(3 - second, first(2 * second + 1, 2 * second + 2));
        PrefetchLine(m_heap[second].event);
        return {m_heap[0].context, m_heap[second].context, m_heap[third].context};
    }

    void ListHotMemory(HotMemory& hot) const
    {
        hot.AddFront(m_heap, 4);
    }

  private:
    struct Later
    {
        bool operator()(const Entry& a, const Entry& b) const
        {
            return b.key < a.key;
        }
    };

    std::vector<Entry> m_heap;
};

} // namespace ns3::rdma

#endif // RDMA_EVENT_QUEUE_H
