// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-winner-tree.h"

namespace ns3::rdma
{

Tick
WinnerTree::GetTime(uint32_t slot) const
{
    const uint64_t word = m_nodes[m_leaves + slot];
    const uint64_t offset = word >> m_slotBits;
    return offset < m_far   ? m_base + static_cast<Tick>(offset)
           : word == VACANT ? NEVER
                            : m_farTimes[slot];
}

uint64_t
WinnerTree::PackFar(uint32_t slot, Tick time)
{
    if (time < m_base)
    {
        Rebuild(std::max<Tick>(0, time - static_cast<Tick>(m_far / 2)), m_slotBits);
        return static_cast<uint64_t>(time - m_base) << m_slotBits | slot;
    }
    m_farTimes.resize(m_leaves);
    m_farTimes[slot] = time;
    return m_far << m_slotBits | slot;
}

// Half of the range lies before the earliest, since earlier ones may follow.
Tick
WinnerTree::MoveBaseUp()
{
    Tick least = NEVER;
    for (uint32_t slot = 0; slot < m_leaves; ++slot)
    {
        least = std::min(least, GetTime(slot));
    }
    Rebuild(least - static_cast<Tick>(m_far / 2), m_slotBits);
    return least;
}

void
WinnerTree::Rebuild(Tick base, uint32_t slotBits)
{
    WinnerTree tree;
    tree.m_base = base;
    tree.m_slotBits = slotBits;
    tree.m_leaves = 1U << slotBits;
    tree.m_far = (VACANT >> slotBits) - 1;
    tree.m_nodes.assign(std::size_t{2} * tree.m_leaves, VACANT);
    for (uint32_t slot = 0; slot < m_leaves; ++slot)
    {
        tree.Set(slot, GetTime(slot));
    }
    *this = std::move(tree);
}

} // namespace ns3::rdma
