// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_TOLERANT_REDUCE_H
#define RDMA_TOLERANT_REDUCE_H

#include "rdma-board-collective.h"

#include <map>
#include <optional>

namespace ns3::rdma
{

/**
 * @ingroup gpu-rdma
 * A reduce in which early ranks add their part to their island's board and leave. The last to
 * arrive there leads: it stays until the sum has gone up the tree of boards. The root takes it from
 * the top.
 */
class TolerantReduce : public BoardCollective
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
    void OnStored(uint32_t peer, uint32_t label) override;
    void OnSendComplete(uint32_t peer, uint32_t label) override;
    bool HasDuties() const override;

  private:
    enum Topic : uint32_t
    {
        TICKET,  ///< To a board: this rank has arrived.
        RELEASE, ///< From a board: it may go.
        PART,    ///< A rank's data.
        SUM,     ///< A board's data, for the board above.
        TOTAL,   ///< The top board's data, for the root.
        COPIED,  ///< This rank has put its part on its own boards.
        FREE,    ///< Down from the root: the call has left the boards.
    };

    struct Slice
    {
        uint32_t missing; ///< The contributions still to be added.
        bool isEmpty{true};
    };

    struct Board
    {
        std::optional<uint32_t> above; ///< The keeper of its parent.
        uint32_t ticketsLeft;
        uint32_t slicesLeft; ///< Those that have not reached the next rank.
        std::vector<Slice> slices;
        std::optional<uint32_t> leader{};
    };

    void Contribute();
    void Add(uint32_t peer, const Label& label, bool isOwn);
    void Forward(const Label& label);
    void OnForwarded(uint32_t channel);
    void TakeTicket(uint32_t rank, uint32_t channel);
    void Release(uint32_t rank, uint32_t channel);
    void ReleaseIfDone(uint32_t channel);
    void PassOnFree();

    std::map<uint32_t, Board>
        m_boards; ///< Those that this rank keeps and are not done, by channel.
    uint64_t m_totalsLeft{0};
    bool m_entered{false};
    bool m_awaitsFree{false};
    std::vector<std::pair<uint32_t, uint32_t>> m_earlyTotals;
};

} // namespace ns3::rdma

#endif // RDMA_TOLERANT_REDUCE_H
