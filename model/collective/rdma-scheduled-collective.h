// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_SCHEDULED_COLLECTIVE_H
#define RDMA_SCHEDULED_COLLECTIVE_H

#include "rdma-call.h"
#include "rdma-sliced-collective.h"

#include <functional>
#include <optional>
#include <set>
#include <utility>
#include <vector>

namespace ns3::rdma
{

/// One thing that a rank does with some blocks. It goes on at once after a SEND.
struct Step
{
    Transfer::Action action;
    uint32_t peer;
    Blocks blocks{};
    bool endsRound{false}; ///< The next step waits until all earlier sends have arrived.
};

/// A rank's steps on one channel. Long runs of them are made as they are needed.
class Schedule
{
  public:
    using Generator = std::function<Step(uint32_t index)>;

    void Add(const Step& step);

    /**
     * Appends so many steps, which a function gives by their index among them.
     * @param period After so many, their peers repeat.
     */
    void Add(uint32_t count, Generator generator, uint32_t period = UINT32_MAX);

    void AddPeersTo(std::set<uint32_t>& peers) const;

    uint32_t GetSize() const;
    Step Get(uint32_t index) const;

  private:
    friend class Prefetcher;

    struct Run
    {
        uint32_t first;
        uint32_t period;
        Generator generator;
    };

    std::vector<Run> m_runs;
    uint32_t m_size{0};
};

/**
 * @ingroup gpu-rdma
 * An algorithm in which each rank has a fixed list of steps. Every slice runs through that list on
 * its own, so that one is on the wire while the next is reduced.
 */
class ScheduledCollective : public SlicedCollective
{
  public:
    static TypeId GetTypeId();

    std::optional<uint64_t> GetNetworkBytes() const override;
    uint32_t CountPaths() const override;
    std::set<uint32_t> ListPeers() const override;

  protected:
    /// How a call is cut. All ranks must agree on it.
    struct Shape
    {
        uint32_t channels;
        uint32_t slices;
    };

    virtual Shape GetShape() const = 0;

    /// @return This rank's steps. It is asked only in a group of two or more.
    virtual Schedule MakeSchedule(uint32_t channel) const = 0;

    void OnPrepare() override;
    void OnEnter() override;
    void OnReceive(uint32_t peer, uint32_t label) override;
    void OnStored(uint32_t peer, uint32_t label) override;
    void OnSendComplete(uint32_t peer, uint32_t label) override;

  private:
    friend class Prefetcher;

    /// One slice on its way through the steps. Its part number is the label of its messages.
    struct Strand
    {
        enum class Wait : uint8_t
        {
            DATA,
            STORE,
            SENDS,
            OVER,
        };

        uint32_t part;
        uint32_t step{0};
        uint32_t openSends{0};
        Wait wait{Wait::SENDS};
        Step current{};
    };

    /// Sends a piece to a peer that is a switch.
    virtual void SendToSwitch(uint32_t /* peer */, uint32_t /* part */, const Piece& /* piece */)
    {
    }

    /// @return Whether the network lies between this rank and such a peer.
    virtual bool IsRemoteSwitch(uint32_t /* peer */) const
    {
        return false;
    }

    /// All its steps are done.
    virtual void OnLastStep()
    {
    }

    uint32_t CountLanes() const override;
    Piece GetPiece(const Step& step, uint32_t part) const;
    Strand& GetStrand(uint32_t part);
    bool TakeEarly(const Strand& strand);
    bool StoreCurrent(Strand& strand);
    void Advance(Strand& strand);

    uint32_t m_window{0};
    uint32_t m_parts{0};
    uint32_t m_unfinishedParts{0};
    std::vector<Schedule> m_schedules; ///< By channel.
    std::vector<Strand> m_strands;
    std::multiset<std::pair<uint32_t, uint32_t>>
        m_early; ///< The peer and label of what is not yet due.
};

} // namespace ns3::rdma

#endif // RDMA_SCHEDULED_COLLECTIVE_H
