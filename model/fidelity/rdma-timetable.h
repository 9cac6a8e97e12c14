// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_TIMETABLE_H
#define RDMA_TIMETABLE_H

#include "ns3/rdma-hot-memory.h"
#include "ns3/rdma-ticks.h"

#include <boost/unordered/unordered_flat_map.hpp>
#include <queue>
#include <utility>
#include <vector>

namespace ns3::rdma
{

/**
 * @ingroup gpu-rdma
 * Items by their time, and then in the order in which they came. Like ranks act at like times, so
 * it sorts only the instants.
 */
template <typename Item>
class Timetable
{
  public:
    void Push(Tick due, Item item)
    {
        if (m_free.empty())
        {
            m_free.push_back(m_entries.size());
            m_entries.emplace_back();
        }
        const uint32_t place = m_free.back();
        m_free.pop_back();
        m_entries[place] = {std::move(item), NONE};
        if (const auto [last, isNew] = m_lasts.try_emplace(due, place); isNew)
        {
            m_instants.push({due, place});
        }
        else
        {
            m_entries[std::exchange(last->second, place)].next = place;
        }
    }

    /// @return The time of the first item, or NEVER.
    Tick GetNextDue() const
    {
        return m_instants.empty() ? NEVER : m_instants.top().due;
    }

    Item Pop()
    {
        const Instant& instant = m_instants.top();
        Entry& entry = m_entries[m_free.emplace_back(instant.first)];
        instant.first = entry.next;
        if (entry.next == NONE)
        {
            m_lasts.erase(instant.due);
            m_instants.pop();
        }
        if (!m_instants.empty())
        {
            PrefetchObject(m_entries[m_instants.top().first]);
        }
        return std::move(entry.item);
    }

  private:
    static constexpr uint32_t NONE = UINT32_MAX;

    struct Entry
    {
        Item item;
        uint32_t next;
    };

    struct Instant
    {
        Tick due;
        mutable uint32_t first;

        bool operator<(const Instant& other) const
        {
            return due > other.due;
        }
    };

    std::vector<Entry> m_entries;
    std::vector<uint32_t> m_free;
    std::priority_queue<Instant> m_instants;
    boost::unordered_flat_map<Tick, uint32_t> m_lasts; ///< The last entry of each instant.
};

} // namespace ns3::rdma

#endif // RDMA_TIMETABLE_H
