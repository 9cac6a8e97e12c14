// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_LEAF_MAP_H
#define RDMA_LEAF_MAP_H

#include "ns3/ptr.h"
#include "ns3/rdma-ticks.h"

#include <cstdint>
#include <string>
#include <vector>

namespace ns3::rdma
{

class Outline;
class Port;

/**
 * @ingroup gpu-rdma
 * The leaves of one plane, which are its switches that have hosts. They are numbered from 0. It
 * never changes, so all switches of the plane share one.
 */
class LeafMap
{
  public:
    static constexpr uint32_t NO_LEAF = UINT32_MAX;

    /**
     * @param switches All that links join, directly or through other switches.
     * @param ports Those of one of them, which stand for any that are not built.
     * @param scheme The name for messages.
     * @throws SetupError if a host hangs on two of them.
     */
    LeafMap(const std::vector<const Outline*>& switches,
            const std::vector<Ptr<Port>>& ports,
            const std::string& scheme);

    /// @return The leaf that a node is or hangs on, or NO_LEAF.
    uint32_t Find(uint32_t node) const
    {
        return node < m_leaves.size() ? m_leaves[node] : NO_LEAF;
    }

    /// @return The idle round trip of a full frame and an ACK, on the slowest path of fewest links.
    Tick GetRtt(uint32_t from, uint32_t to) const
    {
        return m_rtts[from][to];
    }

    /// @return The longest of those.
    Tick GetLongestRtt() const
    {
        return m_longestRtt;
    }

  private:
    void Assign(uint32_t node, uint32_t leaf);

    std::vector<uint32_t> m_leaves; ///< By node id.
    std::vector<std::vector<Tick>> m_rtts;
    Tick m_longestRtt{0};
};

} // namespace ns3::rdma

#endif // RDMA_LEAF_MAP_H
