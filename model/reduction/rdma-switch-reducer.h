// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_SWITCH_REDUCER_H
#define RDMA_SWITCH_REDUCER_H

#include "ns3/rdma-ring-buffer.h"
#include "ns3/rdma-switch-program.h"

#include <boost/unordered/unordered_flat_map.hpp>
#include <deque>
#include <vector>

namespace ns3::rdma
{

/// What the switches make of the packets of a circuit.
enum class Reduction : uint8_t
{
    SUM,     ///< Each member gets the sum of all.
    SCATTER, ///< Each gets its part of that.
    SPREAD,  ///< Each gets a copy of every member's.
};

/**
 * @ingroup gpu-rdma
 * Reduces and multicasts in a switch, for NVLS and SHARP.
 *
 * Each member of a circuit writes to the next over a reliable connection. The switch keeps the n-th
 * packet of each until it has them all, and then sends it on with the result for its payload. So
 * every link of the tree carries the data once each way, and the NICs still recover from losses.
 */
class SwitchReducer : public SwitchProgram
{
  public:
    /// One connection's way through this switch.
    struct Leg
    {
        uint32_t destination;
        uint32_t queuePair; ///< At that host.
        Port* egress;
        bool comesFromBelow;
        bool goesUp; ///< It takes a partial sum towards the root.
    };

    static TypeId GetTypeId();

    /// Before the run: the connections of a circuit that cross this switch.
    void AddCircuit(Reduction reduction, const std::vector<Leg>& legs);

  private:
    struct Input
    {
        Leg leg;
        uint64_t received{0};
        RingBuffer<Frame> held{};
    };

    /// How many inputs have brought one packet.
    struct Tally
    {
        uint32_t fromBelow{0};
        uint32_t all{0};
    };

    struct Circuit
    {
        Reduction reduction;
        std::vector<Input> inputs{};
        uint32_t fromBelow{0};
        uint64_t sentDown{0};
        std::deque<Tally> tallies{}; ///< From packet `sentDown` on.
    };

    void OnIngress(Passage& passage, Tick now) override;
    void SendOn(Circuit& circuit, bool up);
    void Send(const Circuit& circuit, const Leg& leg, Frame frame);

    std::deque<Circuit> m_circuits;
    /// By destination and queue pair.
    boost::unordered_flat_map<std::pair<uint32_t, uint32_t>, std::pair<Circuit*, Input*>> m_inputs;
};

} // namespace ns3::rdma

#endif // RDMA_SWITCH_REDUCER_H
