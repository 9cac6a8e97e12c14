// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_RING_BUFFER_H
#define RDMA_RING_BUFFER_H

#include "rdma-prefetch.h"

#include <algorithm>
#include <cstdint>
#include <memory>
#include <new>
#include <utility>

namespace ns3::rdma
{

/**
 * @ingroup gpu-rdma
 * A FIFO that holds no memory until used, and allocates only to grow.
 */
template <typename T>
class RingBuffer
{
  public:
    RingBuffer() = default;
    RingBuffer(const RingBuffer&) = delete;
    RingBuffer& operator=(const RingBuffer&) = delete;

    RingBuffer(RingBuffer&& other) noexcept
    {
        *this = std::move(other);
    }

    RingBuffer& operator=(RingBuffer&& other) noexcept
    {
        std::swap(m_items, other.m_items);
        std::swap(m_front, other.m_front);
        std::swap(m_back, other.m_back);
        std::swap(m_capacity, other.m_capacity);
        std::swap(m_size, other.m_size);
        return *this;
    }

    ~RingBuffer()
    {
        for (; m_size > 0; --m_size, m_front = GetNext(m_front))
        {
            std::destroy_at(static_cast<T*>(m_front));
        }
        std::allocator<T>().deallocate(m_items, m_capacity);
    }

    bool IsEmpty() const
    {
        return m_size == 0;
    }

    uint32_t GetSize() const
    {
        return m_size;
    }

    /// @return The item at a distance from the front.
    const T& operator[](uint32_t index) const
    {
        return m_items[(&GetFront() - m_items + index) & (m_capacity - 1)];
    }

    T& operator[](uint32_t index)
    {
        return m_items[(&GetFront() - m_items + index) & (m_capacity - 1)];
    }

    const T& GetFront() const
    {
        return *static_cast<const T*>(m_front);
    }

    /// Makes a new last item of its members, which spares a large one a copy.
    template <typename... Members>
    void Emplace(Members&&... members)
    {
        if (m_size == m_capacity)
        {
            Grow();
        }
        ++m_size;
        new (m_back) T{std::forward<Members>(members)...};
        m_back = GetNext(m_back);
        PrefetchLine(m_back);
    }

    void Push(const T& item)
    {
        Emplace(item);
    }

    /// Moves the last item forward, to just behind the leading ones for which a test holds.
    template <typename Test>
    void Promote(Test staysAhead)
    {
        RingBuffer& self = *this;
        T* last = &self[m_size - 1];
        T item = std::move(*last);
        std::destroy_at(last);
        m_back = last;
        m_front = &self[m_capacity - 1];
        new (m_front) T(std::move(item));
        for (uint32_t i = 1; i < m_size && staysAhead(self[i]); ++i)
        {
            std::swap(self[i - 1], self[i]);
        }
    }

    /// Removes the first item. @return It.
    T Pop()
    {
        T item = std::move(*static_cast<T*>(m_front));
        std::destroy_at(static_cast<T*>(m_front));
        m_front = GetNext(m_front);
        // A link's frames were written a whole window ago, and have left the cache since.
        void* second = GetNext(m_front);
        PrefetchLine(second);
        PrefetchLine(GetNext(second));
        // Starting over when empty keeps a short queue in the same few cache lines.
        if (--m_size == 0)
        {
            Restart();
        }
        return item;
    }

    /// Removes the last of several items. @return It.
    T PopBack()
    {
        T* last = &(*this)[--m_size];
        T item = std::move(*last);
        std::destroy_at(last);
        m_back = last;
        return item;
    }

    /// Gives back the memory of a buffer that is empty.
    void Trim()
    {
        if (IsEmpty())
        {
            *this = {};
        }
    }

    bool HasStorage() const
    {
        return m_capacity > 0;
    }

  private:
    friend class Prefetcher;

    /// Beyond this, an empty buffer gives its memory back: not all queues are long at once.
    static constexpr uint32_t MOST_IDLE_CAPACITY = 256;

    void* GetNext(void* item) const
    {
        T* next = static_cast<T*>(item) + 1;
        return next == m_items + m_capacity ? m_items : next;
    }

    void Restart()
    {
        if (m_capacity > MOST_IDLE_CAPACITY)
        {
            std::allocator<T>().deallocate(std::exchange(m_items, nullptr),
                                           std::exchange(m_capacity, 0));
        }
        m_front = m_back = m_items;
    }

    [[gnu::noinline]] void Grow()
    {
        const uint32_t capacity = std::max(1U, 2 * m_capacity);
        T* items = std::allocator<T>().allocate(capacity);
        for (uint32_t i = 0; i < m_size; ++i, m_front = GetNext(m_front))
        {
            new (items + i) T(std::move(*static_cast<T*>(m_front)));
            std::destroy_at(static_cast<T*>(m_front));
        }
        std::allocator<T>().deallocate(std::exchange(m_items, items),
                                       std::exchange(m_capacity, capacity));
        m_front = m_items;
        m_back = m_items + m_size;
    }

    T* m_items{nullptr};
    void* m_front{nullptr}; ///< Untyped, as is the next, so that the prefetcher may read it.
    void* m_back{nullptr};
    uint32_t m_capacity{0}; ///< Zero or a power of two.
    uint32_t m_size{0};
};

} // namespace ns3::rdma

#endif // RDMA_RING_BUFFER_H
