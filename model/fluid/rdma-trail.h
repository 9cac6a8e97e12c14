// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_TRAIL_H
#define RDMA_TRAIL_H

#include "ns3/rdma-ticks.h"
#include "ns3/rdma-verbs.h"
#include "ns3/rdma-wire-sizes.h"

#include <vector>

namespace ns3::rdma
{

class NicCore;

/**
 * @ingroup gpu-rdma
 * The links that a connection's data takes, and the time that its messages spend on them besides
 * waiting for their turn.
 */
struct Trail
{
    struct Hop
    {
        uint32_t link; ///< See FluidFabric.
        double share;  ///< Of the data; less than 1 where it is sprayed.
    };

    std::vector<Hop> hops{};       ///< From the sender on.
    double topRate{0};             ///< What the sender can put out, in wire bytes per tick.
    double delay{0};               ///< Of the cables, one way, in ticks.
    double ticksPerByte{0};        ///< Summed over the links in a row.
    double slowestTicksPerByte{0}; ///< Of any one link, for its share.
    WireFormat format{ROCE_V2};
    uint32_t mtu{1};
    uint32_t extraBytes{0};         ///< On each data packet.
    const NicCore* sender{nullptr}; ///< Null over NVLink, which passes no NIC.
    Tick receiverLatency{0};
    uint32_t source{0};   ///< The node of that NIC, which may be a sample for many.
    bool isBroken{false}; ///< A link is down, or no route leads on.
    bool isLossy{false};
    bool isGuessed{false}; ///< A scheme chooses in ways unknown, so the data was spread evenly.

    double GetWireBytes(Opcode opcode, uint64_t bytes) const;

    /// @return From when the slowest link has served a message until its last bit has arrived.
    double GetFlightTicks(Opcode opcode, uint64_t bytes) const;

    /// @return The time of an ACK, or of a READ's request.
    double GetAnswerTicks() const;

    /// The times at which the two ends learn of a message.
    struct Reports
    {
        Tick arrival;
        Tick completion;
    };

    /**
     * The fluid starts when a message is posted, and the NIC's time to fetch it is added here.
     * @param earliest What Fetch() gave.
     */
    Reports GetReports(Opcode opcode, uint64_t bytes, Tick served, Tick earliest) const;

    /**
     * Takes a message's turn under the NIC's message rate, whose state is `nextMessage`.
     * @return When it could have been served at best.
     */
    Tick Fetch(Opcode opcode, uint64_t bytes, Tick now, long double& nextMessage) const;
};

} // namespace ns3::rdma

#endif // RDMA_TRAIL_H
