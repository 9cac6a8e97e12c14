// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_SCOREBOARD_H
#define RDMA_SCOREBOARD_H

#include "rdma-loss-recovery.h"

#include "ns3/rdma-congestion-control.h"
#include "ns3/rdma-fabric-scale.h"
#include "ns3/rdma-frame.h"

#include <map>
#include <vector>

namespace ns3::rdma
{

/// What a receiver knows once it has dealt with a data packet. Packets count from its first.
struct Receipt
{
    const Frame& frame;
    uint64_t packet;
    uint64_t awaited; ///< By now.
    bool isNew;       ///< It was neither delivered nor held before.
    const std::map<uint64_t, Frame>& early;
    uint64_t ackEveryBytes;
};

/// An ACK or a NAK, and what its sender knows beside it.
struct Answer
{
    const Frame& frame;
    uint64_t awaited;
    uint32_t awaitedPsn;
    uint64_t windowBytes;
    uint32_t mtu;
    const FabricScale& scale;
    bool mayLoseSilently; ///< And not by trimming alone.
};

/**
 * @ingroup gpu-rdma
 * The seam for a recovery that follows every packet. The receiver decides when to answer, and the
 * sender what is in flight and what has timed out. Over NVLink it is plain go-back-N.
 */
class Scoreboard : public GoBackN
{
  public:
    using Losses = std::vector<LossSample>;

    static TypeId GetTypeId();

    /// @return Whether the receiver keeps packets that come after a gap.
    virtual bool PlacesEarlyPackets() const = 0;

    /// At the receiver. @return ACK or NAK, if a whole packet is to draw one.
    virtual std::optional<FrameKind> OnArrival(const Receipt& receipt) = 0;

    /// At the receiver: adds to an ACK what it holds.
    virtual void Describe(const Receipt& receipt, Frame& ack) const = 0;

    /// A packet leaves, for the first time or as FindLost() said.
    virtual void OnSend(uint64_t packet, const Frame& frame) = 0;

    /// Appends the losses that an answer shows. @return The payload that it shows to have arrived.
    virtual uint64_t OnAnswer(const Answer& answer, Losses& losses) = 0;

    /// All packets before this one have arrived.
    virtual void OnAcknowledged(uint64_t awaited) = 0;

    /// The receiver was not ready, and has kept nothing.
    virtual void OnAllRefused() = 0;

    /// Gives up on the packets that left by then.
    virtual void OnSilenceSince(Tick sentBy, Losses& losses) = 0;

    /// @return The packet to send again next.
    virtual std::optional<uint64_t> FindLost() const = 0;

    /// @return Since when an answer is due, or NEVER.
    virtual Tick GetDueSince() const = 0;

    /// @return Whether a packet that asked for an answer is on its way.
    virtual bool HasAsked() const = 0;

    virtual uint64_t GetFlightBytes() const = 0;
    virtual uint64_t GetLostBytes() const = 0;

    /// @return The first timeout where frames may be lost.
    virtual Time GetTimeout(const FabricScale& scale) const = 0;
};

} // namespace ns3::rdma

#endif // RDMA_SCOREBOARD_H
