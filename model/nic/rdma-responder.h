// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_RESPONDER_H
#define RDMA_RESPONDER_H

#include "ns3/rdma-frame.h"
#include "ns3/rdma-loss-recovery.h"

#include <cstdint>
#include <map>

namespace ns3::rdma
{

class Port;
class QueuePair;

/**
 * @ingroup gpu-rdma
 * The receiving half of a queue pair: delivers each packet once and in order, and answers.
 */
class Responder
{
  public:
    explicit Responder(QueuePair& queuePair, uint64_t received = 0);

    /// Takes a data packet. Answers leave by the port that it came in on.
    void OnData(Port& port, Frame& frame, Tick now);

    /// @return How many packets it has delivered.
    uint64_t GetReceived() const
    {
        return m_received;
    }

    /// @return Whether that is all that it needs to remember.
    bool IsBetweenMessages() const;

  private:
    uint32_t GetAwaitedPsn() const;
    /// @return Whether the LossRecovery has discarded the packet.
    bool Screen(Port& port, Frame& frame, uint64_t packet, Tick now);
    void OnScored(Port& port, Frame& frame, int32_t ahead, Tick now);
    void OnAwaited(Port& port, Frame& frame, Tick now);
    void OnEarly(Port& port, Frame& frame, uint64_t packet, Tick now);
    /// @return The NAK that refuses the awaited packet, or ACK if it can be delivered.
    FrameKind Judge(const Frame& frame) const;
    void Refuse(Port& port, Frame& trigger, FrameKind kind, Tick now);
    void Accept(const Frame& frame);
    void Deliver(const Frame& frame, Tick now);
    FrameKind DeliverWithEarly(const Frame& frame, Tick now);
    void Discard(const Frame& frame);
    void DiscardEarly();
    void Acknowledge(Port& port, Frame& trigger, uint32_t psn, Tick now);

    QueuePair* m_queuePair;
    uint64_t m_received{0};     ///< Packets delivered so far.
    uint64_t m_messageBytes{0}; ///< Of the message that is arriving.
    bool m_refusing{false};     ///< After an RNR NAK, later packets are no gap to report.
    bool m_screening{false};    ///< The LossRecovery sees every packet.
    Tick m_voidBefore{0};       ///< Packets that left earlier were of another size.
    std::map<uint64_t, Frame> m_early;
    PacketRange m_latestRun{0, 0}; ///< Of early packets.
};

} // namespace ns3::rdma

#endif // RDMA_RESPONDER_H
