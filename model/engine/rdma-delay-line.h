// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_DELAY_LINE_H
#define RDMA_DELAY_LINE_H

#include "rdma-node-timer.h"

#include "ns3/rdma-ring-buffer.h"

#include <algorithm>
#include <memory>

namespace ns3::rdma
{

/**
 * @ingroup gpu-rdma
 * Hands items to their owner later, in order. It takes next to no memory, and no place in the
 * node's agenda, until used.
 */
template <typename Owner, typename Item>
class DelayLine
{
  public:
    /// Takes an item that is due. It may destroy the line.
    using Handler = void (Owner::*)(const Item& item, Tick now);

    DelayLine(Owner* owner, Handler handler)
        : m_owner(owner),
          m_handler(handler)
    {
    }

    bool IsEmpty() const
    {
        return !m_waiting || m_waiting->entries.IsEmpty();
    }

    /// Adds an item, which comes out at `due` or right after the one before it.
    void Push(const Ptr<Node>& node, const Item& item, Tick due)
    {
        if (!m_waiting)
        {
            m_waiting = std::make_unique<Waiting>();
            m_waiting->timer.template Bind<&DelayLine::Fire>(node, this);
        }
        if (IsEmpty())
        {
            m_waiting->timer.Set(due);
        }
        m_waiting->entries.Push({item, due});
    }

    /// Forgets all items, and lets go of the node and the memory.
    void Clear()
    {
        m_waiting.reset();
    }

  private:
    friend class Prefetcher;

    struct Entry
    {
        Item item;
        Tick due;
    };

    struct Waiting
    {
        RingBuffer<Entry> entries;
        NodeTimer timer;
    };

    void Fire(Tick now)
    {
        RingBuffer<Entry>& entries = m_waiting->entries;
        const Item item = entries.GetFront().item;
        entries.Pop();
        m_waiting->timer.Set(entries.IsEmpty() ? NEVER : std::max(now, entries.GetFront().due));
        (m_owner->*m_handler)(item, now);
    }

    Owner* m_owner;
    Handler m_handler;
    std::unique_ptr<Waiting> m_waiting;
};

} // namespace ns3::rdma

#endif // RDMA_DELAY_LINE_H
