// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_TOLERANT_ALL_REDUCE_H
#define RDMA_TOLERANT_ALL_REDUCE_H

#include "ns3/rdma-sliced-collective.h"

#include <map>
#include <optional>
#include <vector>

namespace ns3::rdma
{

/**
 * @ingroup gpu-rdma
 * An all-reduce, or either half of one, in which early ranks work among themselves.
 *
 * Each rank owns a block. On each island that block has a gate, the rank in the owner's slot, whose
 * board sums the island's parts for the owner and hands its result round. A rank that finds that it
 * is late sends each result once, to an early rank that passes it on.
 *
 * Where paths may meet or a proxy takes the messages, the gates of a long call form a ring instead
 * if all ranks come in time. If paths may meet and only one island does not, its gates own all
 * blocks of an all-reduce: the ring brings them the others' sum while they are awaited, and takes
 * the result round once they have come.
 */
class TolerantAllReduce : public SlicedCollective
{
  public:
    static TypeId GetTypeId();

    Ptr<Collective> Fork() const override;
    std::vector<CollectiveKind> GetKinds() const override;
    std::string GetAlgorithm() const override;
    bool ActsEarly() const override;
    double CountPeers(const Call& call, uint32_t ranks) const override;

  protected:
    void OnPrepare() override;
    void OnEnter() override;
    void OnReceive(uint32_t peer, uint32_t label) override;
    void OnNotice(uint32_t peer, uint32_t label) override;
    void OnStored(uint32_t peer, uint32_t label) override;

  private:
    static constexpr uint32_t HOPS = 4; ///< From a rank's part to its result, at most.

    enum Topic : uint32_t
    {
        PART,       ///< To a gate, or from there to the owner.
        RESULT,     ///< For the receiver alone.
        FOR_ISLAND, ///< A result for all ranks of the receiver's island that lack it.
        FOR_ALL,    ///< The same, and for the other gates.
        ON_RING,    ///< A result for the receiver's island, and for the next gate.
        TOPICS,
    };

    enum Notice : uint32_t
    {
        COPIED,    ///< This rank has taken what waited on its board.
        ARRIVED,   ///< To the first rank's board.
        WAITED,    ///< That board's patience is over.
        TAKE_RING, ///< From it, as are the next.
        GO_DIRECT,
        END_AT_LATE, ///< A ring whose sums end on a late island, whose number is added.
    };

    struct Label
    {
        Topic topic;
        uint32_t block;
        uint32_t slice;
    };

    /// One slice on a gate's board.
    struct Sum
    {
        uint32_t localParts{0}; ///< Those that are added, as are the next.
        uint32_t remoteParts{0};
        bool isEmpty{true};
    };

    /// The ranks of this island, or the gates of the others, as seen from here.
    struct Circle
    {
        uint32_t others{0};
        double hopBytes{0};            ///< What could be sent in the time of one more hop.
        std::vector<uint32_t> early{}; ///< Those that were heard from before this rank was ready.
        std::vector<uint32_t> heard{}; ///< By slice: from how many.
        std::vector<bool> isLate{};    ///< By slice.
        bool isReady{false};
    };

    uint32_t CountLanes() const override;
    uint64_t CountUsefulSlices() const;
    uint32_t Pack(const Label& label) const;
    Label Unpack(uint32_t packed) const;
    Piece GetPiece(RankBuffer buffer, const Label& label) const;
    uint32_t GetGate(uint32_t island, uint32_t block) const;
    uint32_t GetOwnIsland() const;
    uint32_t GetOwner(uint32_t block) const;

    void Hear(uint32_t peer, uint32_t slice);
    void Judge(Circle& circle, uint32_t slice) const;
    std::optional<uint32_t> FindHelper(const Circle& circle, const Label& label) const;

    double GetRingSeconds() const;
    bool DoesRingPay() const;
    void OnArrived(uint32_t rank);
    void OnWaited();
    void Announce(uint32_t way);
    void TakeWay(uint32_t way);

    void Add(uint32_t peer, const Label& label);
    void PassOnIfWhole(const Label& label);
    void SendOnRing(const Label& label);
    void OnOwnResult(const Label& sum);
    void SendToGates(const Label& label);
    void SendToIsland(const Label& label, uint32_t except);
    void Take(const Label& label);
    void CountOff();

    double m_patience{0};
    uint32_t m_slices{1};
    /// At the first rank, where the way is to be agreed: how many ranks each island still lacks.
    std::map<uint32_t, uint32_t> m_absent;
    bool m_isPatient{false}; ///< Some rank has come.
    std::optional<uint32_t> m_lateIsland;
    std::optional<Notice> m_way;    ///< Between the islands.
    std::vector<Label> m_undecided; ///< What waits for that.
    bool m_entered{false};
    bool m_agrees{false};  ///< On the way, through the first rank.
    uint64_t m_awaited{0}; ///< Results for this rank, and the sums on its board.
    std::map<std::pair<uint32_t, uint32_t>, Sum> m_sums; ///< By block and slice.
    std::vector<Label> m_staged; ///< The results that came before this rank entered.
    Circle m_local;
    Circle m_remote;
};

} // namespace ns3::rdma

#endif // RDMA_TOLERANT_ALL_REDUCE_H
