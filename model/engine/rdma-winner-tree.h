// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_WINNER_TREE_H
#define RDMA_WINNER_TREE_H

#include "ns3/rdma-ticks.h"

#include <algorithm>
#include <cstdint>
#include <vector>

namespace ns3::rdma
{

/**
 * @ingroup gpu-rdma
 * Finds the earliest of some times that each live in a numbered slot; the lower slot wins a tie.
 *
 * Unlike a heap, changing a time takes a fixed number of steps and no unpredictable branch. Each
 * step compares one word, which holds the time since a base above the slot. Times that are too far
 * for that count as equal until they are the earliest, and the base then moves up to them.
 */
class WinnerTree
{
  public:
    /// Makes room for at least so many slots. New ones hold NEVER.
    void Reserve(std::size_t slots)
    {
        if (m_leaves < slots)
        {
            Rebuild(m_base, 64 - __builtin_clzll(slots - 1));
        }
    }

    /// Changes the time of a slot, which must not be negative.
    void Set(uint32_t slot, Tick time)
    {
        const auto offset = static_cast<uint64_t>(time - m_base);
        uint64_t word = time == NEVER    ? VACANT
                        : offset < m_far ? offset << m_slotBits | slot
                                         : PackFar(slot, time);
        uint64_t* nodes = m_nodes.data();
        std::size_t at = m_leaves + slot;
        for (; at > 1; at /= 2)
        {
            nodes[at] = word;
            word = std::min(word, nodes[at ^ 1]);
        }
        nodes[1] = word;
    }

    /// @return The earliest time.
    Tick GetLeastKey()
    {
        const uint64_t offset = m_nodes[1] >> m_slotBits;
        return offset < m_far         ? m_base + static_cast<Tick>(offset)
               : m_nodes[1] == VACANT ? NEVER
                                      : MoveBaseUp();
    }

    /// @return After GetLeastKey() has found one, its slot.
    uint32_t GetLeastSlot() const
    {
        return m_nodes[1] & (m_leaves - 1);
    }

    /// @return The memory that it takes.
    const std::vector<uint64_t>& GetStorage() const
    {
        return m_nodes;
    }

  private:
    static constexpr uint64_t VACANT = UINT64_MAX;

    Tick GetTime(uint32_t slot) const;
    uint64_t PackFar(uint32_t slot, Tick time);
    Tick MoveBaseUp();
    void Rebuild(Tick base, uint32_t slotBits);

    /// The root is at 1; the children of i are at 2i and 2i + 1.
    std::vector<uint64_t> m_nodes = std::vector<uint64_t>(8, VACANT);
    Tick m_base{0};
    uint64_t m_far{(VACANT >> 2) - 1}; ///< The offset of all that do not fit.
    uint32_t m_slotBits{2};
    uint32_t m_leaves{4};
    std::vector<Tick> m_farTimes; ///< By slot; empty until one is far.
};

} // namespace ns3::rdma

#endif // RDMA_WINNER_TREE_H
