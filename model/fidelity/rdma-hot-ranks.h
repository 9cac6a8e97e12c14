// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_HOT_RANKS_H
#define RDMA_HOT_RANKS_H

#include "ns3/rdma-group.h"
#include "ns3/rdma-hot-memory.h"

#include <array>

namespace ns3::rdma
{

/**
 * @ingroup gpu-rdma
 * The memory that each rank of a job touches when it acts. All ranks act in one order of time, so
 * a large job does not fit the cache, and each rank's is fetched while those before it act.
 */
class HotRanks
{
  public:
    explicit HotRanks(uint32_t ranks);

    void Place(uint32_t rank, uint32_t node);

    /// @return False for a job that fits the cache.
    bool IsUsed() const
    {
        return !m_lists.empty();
    }

    /// @param onLeave For when the rank is told that its call is over.
    void Relist(uint32_t rank, const HotMemory& onLeave, const HotMemory& onWakeUp);

    /// Fetches for the ranks whose nodes have the next events.
    void PrefetchComing() const;

    /// Calls `leave(place)` for some places of a group, and fetches for them in good time.
    template <typename Places, typename Action>
    void ForEachLeaver(const Group& group, const Places& places, Action leave) const
    {
        for (std::size_t i = 0; i < places.size(); ++i)
        {
            if (i % BATCH == 0 && IsUsed())
            {
                PrefetchLeavers(group, &places[i], std::min(BATCH, places.size() - i));
            }
            leave(places[i]);
        }
    }

  private:
    static constexpr std::size_t BATCH = 16;
    static constexpr std::ptrdiff_t LINE = 64;

    /// The lists must be fetched too, so they are kept short: as distances in lines from m_lists,
    /// up to the first zero.
    struct alignas(64) Lists
    {
        std::array<int32_t, 32> onLeave{};
        std::array<int32_t, 48> onWakeUp{};
    };

    template <std::size_t SIZE>
    void Pack(const HotMemory& hot, std::array<int32_t, SIZE>& list) const;
    template <std::size_t SIZE>
    void Fetch(const std::array<int32_t, SIZE>& list) const;
    const Lists& Find(uint32_t node) const;
    void PrefetchLeavers(const Group& group, const uint32_t* places, std::size_t count) const;

    std::vector<Lists> m_lists;
    std::vector<uint32_t> m_rankOfNode;
};

} // namespace ns3::rdma

#endif // RDMA_HOT_RANKS_H
