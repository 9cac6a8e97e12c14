// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_GROUP_H
#define RDMA_GROUP_H

#include "ns3/rdma-gpu.h"
#include "ns3/rdma-rank-directory.h"

#include <algorithm>
#include <array>
#include <unordered_map>
#include <vector>

namespace ns3::rdma
{

/// At most so many ranks of an NVLink domain each have a block summed by the switch.
constexpr uint32_t MOST_NVLS_HEADS = 32;

/// What it costs to get a message to another rank.
struct HopCost
{
    double seconds;        ///< For an empty one.
    double bytesPerSecond; ///< Of one NIC, NVLink or copy.

    double Get(double bytes) const
    {
        return seconds + bytes / bytesPerSecond;
    }
};

/// What a protocol adds to each message, as the attributes of a Gpu give it.
struct ProtocolCosts
{
    double stepSeconds{0};
    double syncSeconds{0};
    double proxySeconds{0};
    double postSeconds{0};
    double channelSecondsPerByte{0};
};

/// Rough costs, from which algorithms and their shapes are chosen.
struct GroupCosts
{
    HopCost local; ///< Within an island.
    HopCost network;
    uint64_t sliceBytes; ///< The least that a message is cut into.
    Gpu::Generation generation{Gpu::NO_GENERATION};
    double nvlsShare{0};                      ///< Zero unless an NVSwitch can reduce.
    bool reducesInNetwork{false};             ///< The network's switches could.
    std::array<ProtocolCosts, 4> protocols{}; ///< By Protocol. Those of NONE are zero.
};

/**
 * @ingroup gpu-rdma
 * The ranks of a job that make a call together, and where they are. Within the group a rank is
 * known by its place in the list. An island is those that reach each other without the network: the
 * ranks of a server, or of a host with no NVLink.
 */
class Group
{
  public:
    /**
     * @param members Ranks of the job, each once.
     * @param number Among the job's groups.
     * @param servers The order of the islands, if not that of their first ranks.
     */
    Group(std::vector<uint32_t> members,
          const RankDirectory& directory,
          const GroupCosts& costs,
          uint32_t number = 0,
          const std::vector<uint32_t>& servers = {});

    uint32_t GetNumber() const
    {
        return m_number;
    }

    uint32_t GetSize() const
    {
        return m_members.size();
    }

    /// @return The job's number for a rank of the group.
    uint32_t GetJobRank(uint32_t rank) const
    {
        return m_members[rank];
    }

    /// @return The reverse, for a member.
    uint32_t FindRank(uint32_t jobRank) const;

    /// @return How many islands there are. A ring visits them in the order of their numbers.
    uint32_t GetIslandCount() const
    {
        return m_islandStarts.size() - 1;
    }

    uint32_t GetIsland(uint32_t rank) const
    {
        return m_islands[rank];
    }

    uint32_t GetIslandSize(uint32_t island) const
    {
        return m_islandStarts[island + 1] - m_islandStarts[island];
    }

    /// @return How many ranks the islands before this one have.
    uint32_t GetIslandStart(uint32_t island) const
    {
        return m_islandStarts[island];
    }

    /// @return A rank's place in its island, where ranks are in the order of their rails.
    uint32_t GetSlot(uint32_t rank) const
    {
        return m_slots[rank];
    }

    /// @return The rank at a place in an island, counted round and round.
    uint32_t GetAtSlot(uint32_t island, uint32_t slot) const
    {
        return m_order[m_islandStarts[island] + slot % GetIslandSize(island)];
    }

    /// @return The rank at a place in the list of all, island by island.
    uint32_t GetInOrder(uint32_t place) const
    {
        return m_order[place];
    }

    /// @return The most ranks of any island.
    uint32_t GetLargestIsland() const
    {
        return m_largestIsland;
    }

    /// @return How many ranks of that island have a block summed by the switch.
    uint32_t CountHeads() const
    {
        return std::min(m_largestIsland, MOST_NVLS_HEADS);
    }

    /// @return The most NICs of any island.
    uint32_t GetRailCount() const
    {
        return m_rails;
    }

    /// @return The slots from one rail to the next.
    uint32_t GetRailStride() const
    {
        return m_largestIsland / m_rails;
    }

    /// @return Whether all islands have equally many ranks, each with a NIC of its own.
    bool IsRegular() const
    {
        return m_isRegular;
    }

    /// @return Whether the ranks of some rail hang on several switches.
    bool SpansLeaves() const
    {
        return m_spansLeaves;
    }

    /// @return Whom a rank sends to, or hears from, in a round of an exchange; 0 is itself.
    uint32_t GetPartner(uint32_t rank, uint32_t round, bool isSend) const;

    const GroupCosts& GetCosts() const
    {
        return m_costs;
    }

  private:
    uint32_t m_first{0};
    uint32_t m_stride{1}; ///< From each member to the next; zero if they are not evenly spaced.
    std::vector<uint32_t> m_members;
    std::unordered_map<uint32_t, uint32_t> m_ranks; ///< By job rank, if there is no stride.
    std::vector<uint32_t> m_order;
    std::vector<uint32_t> m_islandStarts{0};
    std::vector<uint32_t> m_islands;
    std::vector<uint32_t> m_slots;
    uint32_t m_largestIsland{1};
    uint32_t m_rails{1};
    uint32_t m_number;
    bool m_isRegular{true};
    bool m_spansLeaves{false};
    uint32_t m_squad{0}; ///< So many neighbouring ranks turn to another squad together.
    std::vector<uint32_t> m_distances; ///< To those, in order.
    GroupCosts m_costs;
};

/// A host's links of one kind.
struct HostLinks
{
    uint32_t ports{0};
    HopCost cost{0, 0}; ///< Of the links alone, and the rate of all together.
};

/// @return The costs of a job that has a rank on such a host.
GroupCosts EstimateCosts(const Gpu& gpu, const HostLinks& nvLink, const HostLinks& network);

/// @return The same on a host that is built.
GroupCosts EstimateCosts(const Ptr<Node>& host);

} // namespace ns3::rdma

#endif // RDMA_GROUP_H
