// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_TIMETABLE_H
#define RDMA_TIMETABLE_H

#include "ns3/rdma-prefetch.h"
#include "ns3/rdma-ticks.h"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

namespace ns3::rdma
{

/**
 * @ingroup gpu-rdma
 * Items by their time, and then in the order in which they came.
 *
 * It compares no times. An item is filed by the highest digit in which its time differs from the
 * present, and filed again, by a lower one, when that digit comes up.
 */
template <typename Item>
class Timetable
{
  public:
    /// @param due A time before that of the last Pop() counts as that.
    void Push(Tick due, Item item)
    {
        if (m_free.empty())
        {
            m_free.push_back(m_items.size());
            m_items.emplace_back();
            m_slips.emplace_back();
        }
        const uint32_t place = m_free.back();
        m_free.pop_back();
        m_items[place] = std::move(item);
        m_slips[place].due = std::max(due, m_now);
        File(place);
    }

    /// @return The time of the first item, or NEVER.
    Tick GetNextDue() const
    {
        return m_filledLevels == 0 ? NEVER : m_trays[FindFirstTray()].least;
    }

    Item Pop()
    {
        uint32_t tray = FindFirstTray();
        m_now = m_trays[tray].least;
        if (tray >= DIGITS)
        {
            Vacate(tray);
            for (uint32_t place = m_trays[tray].first; place != NONE;)
            {
                File(std::exchange(place, m_slips[place].next));
            }
            tray = m_now % DIGITS;
        }
        const uint32_t place = m_free.emplace_back(m_trays[tray].first);
        m_trays[tray].first = m_slips[place].next;
        if (m_slips[place].next == NONE)
        {
            Vacate(tray);
        }
        if (m_filledLevels != 0)
        {
            PrefetchObject(m_items[m_trays[FindFirstTray()].first]);
        }
        return std::move(m_items[place]);
    }

  private:
    static constexpr uint32_t NONE = UINT32_MAX;
    static constexpr uint32_t DIGIT_BITS = 6;
    static constexpr uint32_t DIGITS = 1 << DIGIT_BITS;
    static constexpr uint32_t LEVELS = 64 / DIGIT_BITS + 1;

    struct Slip
    {
        Tick due;
        uint32_t next;
    };

    /// The list of one digit at one level. At the lowest, that is a single instant.
    struct Tray
    {
        Tick least;
        uint32_t first;
        uint32_t last;
    };

    uint32_t FindFirstTray() const
    {
        const uint32_t level = __builtin_ctz(m_filledLevels);
        return level * DIGITS + __builtin_ctzll(m_filledTrays[level]);
    }

    void File(uint32_t place)
    {
        const Tick due = m_slips[place].due;
        const uint32_t level = (63 - __builtin_clzll((due ^ m_now) | 1)) / DIGIT_BITS;
        const uint32_t digit = (due >> level * DIGIT_BITS) % DIGITS;
        Tray& tray = m_trays[level * DIGITS + digit];
        m_slips[place].next = NONE;
        if ((m_filledTrays[level] >> digit & 1) != 0)
        {
            m_slips[std::exchange(tray.last, place)].next = place;
            tray.least = std::min(tray.least, due);
            return;
        }
        tray = {due, place, place};
        m_filledTrays[level] |= uint64_t{1} << digit;
        m_filledLevels |= 1U << level;
    }

    void Vacate(uint32_t tray)
    {
        uint64_t& filled = m_filledTrays[tray / DIGITS];
        filled &= ~(uint64_t{1} << tray % DIGITS);
        m_filledLevels &= ~(static_cast<uint32_t>(filled == 0) << tray / DIGITS);
    }

    Tick m_now{0};
    uint32_t m_filledLevels{0};
    std::array<uint64_t, LEVELS> m_filledTrays{};
    std::vector<Tray> m_trays = std::vector<Tray>(std::size_t{LEVELS} * DIGITS);
    std::vector<Slip> m_slips;
    std::vector<Item> m_items;
    std::vector<uint32_t> m_free;
};

} // namespace ns3::rdma

#endif // RDMA_TIMETABLE_H
