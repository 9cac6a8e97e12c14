// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_HOT_MEMORY_H
#define RDMA_HOT_MEMORY_H

#include "ns3/rdma-prefetch.h"
#include "ns3/traced-callback.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <vector>

namespace ns3::rdma
{

class HotMemory;

/// What knows a node's memory.
class HotSource
{
  public:
    virtual ~HotSource() = default;

    /// Lists what was in use in most of the node's last `turns` turns.
    virtual void List(HotMemory& hot, uint32_t turns) = 0;

    /// As a turn begins, if it has asked for that: fetches what differs from turn to turn.
    virtual void Scout() = 0;
};

/**
 * @ingroup gpu-rdma
 * The cache lines that a node is likely to touch when it next runs.
 *
 * A large network does not fit the cache, and a node that finds its state one pointer at a time
 * waits for memory at each. Fetched together from a list, the waits overlap. The list is only a
 * hint: one that is out of date costs time, and changes no result.
 */
class HotMemory
{
  public:
    void Clear()
    {
        m_lines.clear();
        m_cursors.clear();
        m_scout = nullptr;
    }

    /// Adds the bytes from `first` up to `end`.
    void AddRange(const void* first, const void* end)
    {
        const char* line = static_cast<const char*>(first);
        for (line -= reinterpret_cast<uintptr_t>(line) % LINE;
             line < end && m_lines.size() < MAX_LINES;
             line += LINE)
        {
            m_lines.push_back(line);
        }
    }

    template <typename T>
    void Add(const T& object)
    {
        AddRange(&object, &object + 1);
    }

    template <typename T>
    void AddItems(const std::vector<T>& items)
    {
        AddRange(items.data(), items.data() + items.size());
    }

    /// Adds the first items of a short list, even while it has none.
    template <typename T>
    void AddFront(const std::vector<T>& items, std::size_t count = 1)
    {
        AddRange(items.data(), items.data() + std::min(items.capacity(), count));
    }

    /// Adds the first sink of a trace source. ns-3 hides those in a list, which starts with a
    /// pointer to it.
    template <typename... Arguments>
    void AddSink(const TracedCallback<Arguments...>& source)
    {
        const char* first = nullptr;
        std::memcpy(static_cast<void*>(&first), static_cast<const void*>(&source), sizeof(first));
        AddRange(first, first + 3 * sizeof(first));
    }

    /// Adds a pointer into a queue, wherever it then points. It must stay in place for the run.
    void AddCursor(const void* const& cursor)
    {
        if (m_lines.size() < MAX_LINES)
        {
            m_cursors.push_back(&cursor);
        }
    }

    void SetScout(HotSource* scout)
    {
        m_scout = scout;
    }

    /// Drops the lines that were added twice.
    void Tidy()
    {
        std::sort(m_lines.begin(), m_lines.end());
        m_lines.erase(std::unique(m_lines.begin(), m_lines.end()), m_lines.end());
    }

    const std::vector<const void*>& GetLines() const
    {
        return m_lines;
    }

    /// Two turns ahead.
    void PrefetchList() const
    {
        PrefetchLine(m_cursors.data());
        for (std::size_t i = 0; i < m_lines.size(); i += LINE / sizeof(void*))
        {
            PrefetchLine(&m_lines[i]);
        }
    }

    /// One turn ahead.
    void PrefetchLines() const
    {
        for (const void* line : m_lines)
        {
            PrefetchLine(line);
        }
    }

    /// As the turn begins, when the cursors themselves have arrived.
    void PrefetchQueues() const
    {
        for (const void* const* cursor : m_cursors)
        {
            if (const char* item = static_cast<const char*>(*cursor))
            {
                PrefetchLine(item);
                PrefetchLine(item + LINE);
            }
        }
        if (m_scout != nullptr)
        {
            m_scout->Scout();
        }
    }

  private:
    static constexpr std::size_t LINE = 64;
    /// Two lists must fit the second-level cache, beside the frames.
    static constexpr std::size_t MAX_LINES = 2048;

    std::vector<const void*> m_lines;
    std::vector<const void* const*> m_cursors;
    HotSource* m_scout{nullptr};
};

} // namespace ns3::rdma

#endif // RDMA_HOT_MEMORY_H
