// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_TOLERANT_BROADCAST_H
#define RDMA_TOLERANT_BROADCAST_H

#include "rdma-board-collective.h"

#include <map>

namespace ns3::rdma
{

/**
 * @ingroup gpu-rdma
 * A broadcast that goes down the tree of boards with no rank's help, so that nobody waits for a
 * late forwarder. Each rank copies it from the boards of its island.
 */
class TolerantBroadcast : public BoardCollective
{
  public:
    static TypeId GetTypeId();

    Ptr<Collective> Fork() const override;
    std::vector<CollectiveKind> GetKinds() const override;

  protected:
    void OnPrepare() override;
    void OnEnter() override;
    void OnReceive(uint32_t peer, uint32_t label) override;
    void OnNotice(uint32_t peer, uint32_t label) override;
    void OnSendComplete(uint32_t peer, uint32_t label) override;
    bool HasDuties() const override;

  private:
    enum Topic : uint32_t
    {
        FETCH,  ///< To a board: this rank has arrived.
        SEED,   ///< The root's data, for a top board.
        STAGED, ///< A board's data, for a board below.
        COPY,   ///< A board's data, for a rank.
        COPIED, ///< This rank has copied what its own boards had or needed.
        TAKEN,  ///< Up the first channel's tree: a rank, or all below a board, has the data.
        FREE,   ///< To the root: all ranks have.
    };

    struct Board
    {
        std::vector<uint32_t> below;
        uint32_t fetchesLeft;
        uint32_t slices{0}; ///< They come in order.
        std::vector<uint32_t> readers{};
    };

    void Seed();
    void Fetch();
    void OnStaged(const Label& label);
    void Serve(uint32_t reader, uint32_t channel);
    void Hand(uint32_t reader, const Label& label);
    void OnTaken();
    void CountTaken();

    std::map<uint32_t, Board> m_boards; ///< Those that this rank keeps, by channel.
    uint64_t m_missing{0};              ///< The slices that this rank has yet to get.
    uint32_t m_takersLeft{0};           ///< At the first channel's keeper.
    bool m_awaitsFree{false};
};

} // namespace ns3::rdma

#endif // RDMA_TOLERANT_BROADCAST_H
