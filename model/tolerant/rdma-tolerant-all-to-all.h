// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_TOLERANT_ALL_TO_ALL_H
#define RDMA_TOLERANT_ALL_TO_ALL_H

#include "ns3/rdma-collective.h"

#include <functional>
#include <queue>
#include <tuple>

namespace ns3::rdma
{

/**
 * @ingroup gpu-rdma
 * An all-to-all that waits for no receiver: what is for a late rank goes to its board.
 *
 * Small blocks for another island are gathered on the board of a gate, and cross the network in one
 * bundle. A gate does not wait for the last rank of its island, and a rank that finds all the
 * others there sends its blocks straight to their receivers.
 */
class TolerantAllToAll : public Collective
{
  public:
    static TypeId GetTypeId();

    Ptr<Collective> Fork() const override;
    std::vector<CollectiveKind> GetKinds() const override;
    std::string GetAlgorithm() const override;
    std::string FindObstacle(const Call& call, const Group& group) const override;
    bool ActsEarly() const override;
    double CountPeers(const Call& call, uint32_t ranks) const override;
    std::optional<uint64_t> GetNetworkBytes() const override;

  protected:
    void OnPrepare() override;
    void OnEnter() override;
    void OnReceive(uint32_t peer, uint32_t label) override;
    void OnNotice(uint32_t peer, uint32_t label) override;
    void OnSendComplete(uint32_t peer, uint32_t label) override;

  private:
    /// A label is one of these, and a fragment or a rank times their number.
    enum Topic : uint32_t
    {
        FRAGMENT,
        TO_GATE, ///< The receiver's block, and those for the islands of which it is the gate.
        ALL_BUT, ///< The blocks of an island's ranks but one.
        ONLY,    ///< Those of that one.
        TOPICS,
    };

    /// The next fragment for a peer.
    struct Turn
    {
        uint32_t fragment;
        uint32_t round;

        bool operator>(const Turn& other) const
        {
            return std::tie(fragment, round) > std::tie(other.fragment, other.round);
        }
    };

    /// Local peers have one of their own, so that neither path waits for the other.
    struct Outlet
    {
        std::priority_queue<Turn, std::vector<Turn>, std::greater<>> turns;
        uint64_t openBytes{0};
    };

    using Ranks = std::vector<uint32_t>;

    bool PaysToGather() const;

    /// @return A fragment of what one rank has for another.
    Piece GetFragment(RankBuffer buffer, uint32_t from, uint32_t to, uint32_t fragment = 0) const;

    std::vector<Piece> GetBlocks(RankBuffer buffer,
                                 const Ranks& senders,
                                 const Ranks& receivers) const;
    Ranks ListIsland(uint32_t island) const;
    Ranks ListSenders(uint32_t label) const;

    /// @return The rank of one island at which its bundles for and from another pass.
    uint32_t GetGate(uint32_t home, uint32_t away) const;

    /// @return The receivers of a rank's blocks that go to one of its island.
    Ranks ListGated(uint32_t gate) const;

    Outlet& GetOutlet(uint32_t peer);
    void Pump(Outlet& outlet);
    void SendToGates();
    void OnGathered(uint32_t sender);
    void Accept(uint32_t peer, uint32_t label, const std::vector<Piece>& pieces);
    void Take(const Piece& staged);
    void CountOff();

    uint64_t m_fragmentBytes{0};
    uint64_t m_windowBytes{0};
    uint32_t m_overheadBytes{0};
    bool m_gathers{false};
    bool m_entered{false};
    Outlet m_local;
    Outlet m_remote;
    uint64_t m_awaited{0};       ///< Fragments, in and out.
    std::vector<Piece> m_staged; ///< What came for this rank before it entered.
    Ranks m_ungathered;          ///< The ranks of this island whose blocks are not on this board.
};

} // namespace ns3::rdma

#endif // RDMA_TOLERANT_ALL_TO_ALL_H
