// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_DUE_TIMES_H
#define RDMA_DUE_TIMES_H

#include "ns3/rdma-ticks.h"

#include <algorithm>
#include <vector>

namespace ns3::rdma
{

/**
 * @ingroup gpu-rdma
 * A time for each of many slots. It hands out those that are due in the order of their numbers,
 * which is their order in memory, at a cost that hardly depends on the others.
 */
class DueTimes
{
  public:
    /// All times start as NEVER.
    explicit DueTimes(std::size_t slots = 0)
    {
        for (std::size_t groups = 0; groups != 1; slots = groups)
        {
            groups = std::max<std::size_t>(1, (slots + FAN_OUT - 1) / FAN_OUT);
            m_levels.emplace_back(groups * FAN_OUT, NEVER);
        }
        m_levels.emplace_back(1, NEVER);
    }

    Tick GetEarliest() const
    {
        return m_levels.back().front();
    }

    /// Moves a slot's time forward to this one, unless it is earlier already.
    void Advance(std::size_t slot, Tick time)
    {
        for (auto level = m_levels.begin(); level != m_levels.end() && time < (*level)[slot];
             ++level)
        {
            (*level)[slot] = time;
            slot /= FAN_OUT;
        }
    }

    /// The same while other threads do so too.
    void AdvanceAtomically(std::size_t slot, Tick time)
    {
        for (std::vector<Tick>& level : m_levels)
        {
            Tick known = __atomic_load_n(&level[slot], __ATOMIC_RELAXED);
            do
            {
                if (known <= time)
                {
                    return;
                }
            } while (!__atomic_compare_exchange_n(&level[slot],
                                                  &known,
                                                  time,
                                                  true,
                                                  __ATOMIC_RELAXED,
                                                  __ATOMIC_RELAXED));
            slot /= FAN_OUT;
        }
    }

    void Set(std::size_t slot, Tick time)
    {
        m_levels.front()[slot] = time;
        for (std::size_t level = 1; level < m_levels.size(); ++level)
        {
            slot /= FAN_OUT;
            Summarise(level, slot);
        }
    }

    /// Appends the slots whose time is at most `last`, which is not NEVER, and sets them to NEVER.
    void TakeDue(Tick last, std::vector<uint32_t>& slots)
    {
        TakeDue(m_levels.size() - 1, 0, last, slots);
    }

  private:
    static constexpr std::size_t FAN_OUT = 8;

    void Summarise(std::size_t level, std::size_t group)
    {
        const Tick* first = &m_levels[level - 1][group * FAN_OUT];
        Tick earliest = NEVER;
        for (std::size_t i = 0; i < FAN_OUT; ++i)
        {
            earliest = std::min(earliest, first[i]);
        }
        m_levels[level][group] = earliest;
    }

    void TakeDue(std::size_t level, std::size_t group, Tick last, std::vector<uint32_t>& slots)
    {
        for (std::size_t i = group * FAN_OUT; i < (group + 1) * FAN_OUT; ++i)
        {
            if (Tick& time = m_levels[level - 1][i]; time <= last && level == 1)
            {
                time = NEVER;
                slots.push_back(i);
            }
            else if (time <= last)
            {
                TakeDue(level - 1, i, last, slots);
            }
        }
        Summarise(level, group);
    }

    /// The first holds the slots. Each further one holds the earliest of each group below.
    std::vector<std::vector<Tick>> m_levels;
};

} // namespace ns3::rdma

#endif // RDMA_DUE_TIMES_H
