// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_BOARD_COLLECTIVE_H
#define RDMA_BOARD_COLLECTIVE_H

#include "rdma-call.h"
#include "rdma-sliced-collective.h"

#include <string>

namespace ns3::rdma
{

/**
 * @ingroup gpu-rdma
 * The ground that the tolerant reduce and broadcast share. For each channel, each island has a
 * board: staging memory and a counter in one rank's memory, which other ranks use whether or not
 * that rank is in the call. Every use of a board is a message. The boards of a channel form a tree.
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
        uint32_t value{0}; ///< A slice or a rank.

        uint32_t Pack() const
        {
            return (value * MAX_CHANNELS + channel) * TOPICS + topic;
        }

        static Label Unpack(uint32_t packed)
        {
            return {packed % TOPICS,
                    packed / TOPICS % MAX_CHANNELS,
                    packed / TOPICS / MAX_CHANNELS};
        }

        static constexpr uint32_t TOPICS = 8;
    };

    void OnPrepare() override;

    uint32_t GetChannelCount() const;
    uint32_t GetSliceCount() const;

    /// @return How many children a board has at most. Place p has those from p times this plus 1.
    uint32_t GetFan() const;

    /// @return How many children the board at a place has. The root's island is at place 0.
    uint32_t GetChildCount(uint32_t place) const;

    /// @return The rank that holds an island's board.
    uint32_t GetKeeper(uint32_t island, uint32_t channel) const;

    /// @return The rank that holds the board of this rank's island.
    uint32_t GetOwnKeeper(uint32_t channel) const;

    bool IsRoot() const;
    Piece GetPiece(RankBuffer buffer, const Label& label) const;

    /// @return The ranks of this rank's island, but for the root, which keeps its part to itself.
    uint32_t CountBoardUsers() const;

    /// Makes this rank leave at so many calls of CountOff().
    void StayFor(uint64_t events);
    void CountOff();

  private:
    uint32_t m_fixedFan{0};
    uint32_t m_channelCount{1};
    uint32_t m_sliceCount{1};
    uint32_t m_fan{1};
    uint64_t m_awaited{0};
};

} // namespace ns3::rdma

#endif // RDMA_BOARD_COLLECTIVE_H
