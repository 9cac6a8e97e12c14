// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_SWITCH_COLLECTIVE_H
#define RDMA_SWITCH_COLLECTIVE_H

#include "ns3/rdma-scheduled-collective.h"

#include <array>
#include <map>

namespace ns3::rdma
{

/**
 * @ingroup gpu-rdma
 * An algorithm in which switches reduce. Each rank of an island is the head of one block.
 *
 * A switch waits for all members, and matches their packets by number. So the ranks first meet, and
 * then take the group's calls one at a time, in the order of meeting.
 */
class SwitchCollective : public ScheduledCollective
{
  public:
    /// What a rank can send to. Each is its number past Transfer::SWITCH.
    enum Circuit : uint8_t
    {
        ISLAND_SUM,    ///< The NVSwitch, which gives each head the sum of its block.
        ISLAND_SPREAD, ///< The same, which gives all ranks each head's block.
        RAIL_SUM,      ///< The network, which gives a block's heads their sum.
        CIRCUITS,
    };

    static TypeId GetTypeId();

    std::string FindObstacle(const Call& call, const Group& group) const override;

    /// @return The number by which envelopes name a group's circuit.
    static uint32_t NumberCircuit(Circuit circuit, const Group& group);

    /// The reverse.
    static Circuit GetCircuit(uint32_t number);

    /// @return Whether a call uses a circuit.
    bool Uses(Circuit circuit, const Call& call, const Group& group) const;

    /// Before the run: builds a circuit on each of a group's islands or rails.
    static void Build(Circuit circuit, const Group& group, const RankDirectory& directory);

  protected:
    Shape GetShape() const override;
    Schedule MakeSchedule(uint32_t channel) const override;
    void OnEnter() override;
    void OnNotice(uint32_t peer, uint32_t label) override;
    void OnReceive(uint32_t peer, uint32_t label) override;
    void OnSendComplete(uint32_t peer, uint32_t label) override;

  private:
    /// The pieces for one circuit, which must leave in the order of their parts.
    struct Line
    {
        uint32_t next{0};
        std::map<uint32_t, Piece> waiting;
    };

    /// @return Whether NVSwitches reduce within islands; else each head hears from every rank.
    virtual bool UsesNvls() const = 0;

    /// @return Whether the network reduces between them; else the heads form trees.
    virtual bool UsesSharp() const = 0;

    void SendToSwitch(uint32_t peer, uint32_t part, const Piece& piece) override;
    bool IsRemoteSwitch(uint32_t peer) const override;
    void OnLastStep() override;
    double GetNvLinkShare() const override;
    void AddIslandSteps(Schedule& schedule, Circuit circuit, const Blocks& own) const;
    std::vector<uint32_t> ListFollowers() const;
    void Arrive();
    void Go();

    std::array<Line, CIRCUITS> m_lines;
    std::size_t m_absent{0}; ///< Of this rank and those that it speaks for.
};

} // namespace ns3::rdma

#endif // RDMA_SWITCH_COLLECTIVE_H
