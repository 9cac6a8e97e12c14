// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_BOARD_COLLECTIVE_H
#define RDMA_BOARD_COLLECTIVE_H

#include "rdma-board-tree.h"

#include "ns3/rdma-sliced-collective.h"

namespace ns3::rdma
{

/**
 * @ingroup gpu-rdma
 * The ground that the tolerant reduce and broadcast share. For each channel, each island has a
 * board: staging memory and a counter in one rank's memory, which other ranks use by messages
 * whether or not that rank is in the call. The boards of a channel form a tree.
 */
class BoardCollective : public SlicedCollective
{
  public:
    static TypeId GetTypeId();

    std::string GetAlgorithm() const override;
    bool ActsEarly() const override;
    uint32_t CountPaths() const override;

  protected:
    /// What a message says. Each algorithm has up to 8 topics.
    struct Label
    {
        uint32_t topic;
        uint32_t channel;
        uint32_t slice{0};
    };

    uint32_t Pack(const Label& label) const;
    Label Unpack(uint32_t packed) const;

    void OnPrepare() override;

    uint32_t GetChannelCount() const;
    uint32_t GetSliceCount() const;

    /// @return The ranks that hold the boards above and below that of this rank's island.
    TreeLinks GetNeighbours(uint32_t channel) const;

    /// @return The rank that holds the board of this rank's island.
    uint32_t GetOwnKeeper(uint32_t channel) const;

    /// @return The ranks that share this one's boards.
    uint32_t CountBoardUsers() const;

    /// @return Whether the root is among them.
    bool IsAtTop() const;

    bool IsRoot() const;
    Piece GetPiece(RankBuffer buffer, const Label& label) const;

    /// Calls a function once this rank's earlier calls leave room on the boards for this one.
    void AwaitRoom(std::function<void()> start);

    /// Says that this call has left all boards.
    void FreeRoom();

    /// Makes this rank stay for so many more calls of CountOff().
    void StayFor(uint64_t events);

    void CountOff();

  private:
    static constexpr uint32_t TOPICS = 8;

    uint32_t CountLanes() const override;
    BoardTree ChooseTree() const;

    /// @return A rank's island, or the rank if each has a board.
    uint32_t GetSite(uint32_t rank) const;

    uint32_t GetKeeper(uint32_t site, uint32_t channel) const;

    uint32_t m_fixedFan{0};
    uint64_t m_roomBytes{0};

    BoardTree m_tree;
    uint64_t m_awaited{0};
};

} // namespace ns3::rdma

#endif // RDMA_BOARD_COLLECTIVE_H
