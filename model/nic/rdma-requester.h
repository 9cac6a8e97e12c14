// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_REQUESTER_H
#define RDMA_REQUESTER_H

#include "rdma-ack-timeout.h"
#include "rdma-arbiter.h"
#include "rdma-pacer.h"
#include "rdma-send-queue.h"

#include "ns3/rdma-node-timer.h"

#include <optional>

namespace ns3::rdma
{

class CongestionControl;
class Nic;
class QueuePair;

/**
 * @ingroup gpu-rdma
 * The sending half of a queue pair: what leaves when, and what the answers mean.
 */
class Requester : private Sender
{
  public:
    Requester(QueuePair& queuePair, Arbiter& arbiter);

    /// Queues a message. @return One past the number of its last packet.
    uint64_t Post(const Message& message, Tick now);

    /// Takes any frame but data from the peer.
    void OnAnswer(const Frame& frame, Tick now);

    /// Data has come while a READ is open, so the peer is alive.
    void OnResponsePacket(Tick now);

    /// A READ has its whole response, which acknowledges the packets before `endPacket`.
    void OnReadAnswered(uint64_t endPacket, Tick now);

    /// Takes up a new rate, window or timer, and joins or leaves the rotation.
    void Update(Tick now);

    /// Moves to another port if the routes no longer allow this one.
    void Reroute(Tick now);

    /// Stops for good.
    void Halt();

    void ListHotMemory(HotMemory& hot) const;

  private:
    /**
     * After a timeout only the oldest packet is sent again. Its answer shows whether the others
     * were lost or merely slow, and senders that all timed out do not flood the network anew.
     */
    enum class Retry : uint8_t
    {
        NONE,
        DUE,
        SENT,
    };

    bool AwaitsAck() const
    {
        return m_ackAskedUpTo > m_acked;
    }

    Frame Send(Tick now) override;
    Frame MakeKeepAlive() const;
    void AccountToJob(Frame& frame, bool isResend, Tick now);
    uint64_t GetNextPacket();
    bool MaySend(uint64_t packet) const;
    bool IsWindowFull(uint64_t packet) const;
    void ApplyRate();
    Tick MeasureReturnWait(const Frame& answer, Tick now);
    void OnAcknowledgement(const Frame& frame, Tick now);
    uint64_t Advance(uint64_t acked, Tick now);
    void Recover(const Frame& frame, bool answersRetry);
    void OnNotReady(Tick wait, Tick now);
    void SendProbe(Tick now);
    void RestartAckTimer(Tick now);
    void OnAckTimeout(Tick now);
    void OnRateTimer(Tick now);

    QueuePair& m_queuePair;
    Nic& m_nic;
    CongestionControl& m_control;
    SendQueue m_queue;
    Frame m_header{}; ///< The fields that all packets share.
    Pacer m_pacer;
    double m_rate;
    double m_lineRate;
    uint32_t m_ackEvery;
    uint32_t m_extraBytes{0}; ///< The congestion control's.
    bool m_usesTelemetry{false};

    uint64_t m_acked{0};        ///< Packets before this one are acknowledged.
    uint64_t m_sent{0};         ///< Packets before this one were sent at least once.
    uint64_t m_ackAskedUpTo{0}; ///< One past the last packet that asked for an ACK.
    bool m_lacksPeerInfo;
    bool m_peerInfoDue; ///< The next packet is to carry ours and ask for the peer's.
    bool m_hasRecovered{false};
    bool m_resending{false};
    Retry m_retry{Retry::NONE};
    Tick m_firstTimeout{0}; ///< Of those since the last answer.
    Tick m_notBefore{0};    ///< The end of a wait that the receiver asked for.
    uint32_t m_timeouts{0};
    uint32_t m_refusals{0};
    Tick m_rtt{0};
    Tick m_quickestReturn{NEVER};
    AckTimeout m_timeout;

    std::optional<Arbiter::Seat> m_seat; ///< Empty once halted.
    NodeTimer m_pacingTimer;
    NodeTimer m_ackTimer;
    NodeTimer m_rateTimer;
};

} // namespace ns3::rdma

#endif // RDMA_REQUESTER_H
