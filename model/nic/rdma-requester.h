// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_REQUESTER_H
#define RDMA_REQUESTER_H

#include "rdma-ack-timeout.h"
#include "rdma-pacer.h"
#include "rdma-port-chooser.h"
#include "rdma-send-queue.h"

#include "ns3/rdma-endpoint-program.h"
#include "ns3/rdma-lazy-timer.h"
#include "ns3/rdma-scoreboard.h"

#include <optional>

namespace ns3::rdma
{

class NicCore;
class QueuePair;

/// What is kept of a Requester while it has nothing to send. It is a fifth of the size.
struct RestingRequester
{
    PortHome home;
    Arbiter* arbiter;
    SendQueue::Totals sent{};
    Tick rtt{0};
    bool hasRecovered{false};
    bool expectsLoss{false};
};

/**
 * @ingroup gpu-rdma
 * The sending half of a queue pair: what leaves when, and what the answers mean.
 */
class Requester : public Sender
{
  public:
    Requester(QueuePair& queuePair, const RestingRequester& rest);

    /// Queues a message. @return Its number in the SendQueue.
    uint64_t Post(const Message& message, Tick now);

    Frame Send(Tick now) override;

    /// Takes any frame but data from the peer.
    void OnAnswer(const Frame& frame, Tick now);

    /// Data has come while a READ is open, so the peer is alive.
    void OnResponsePacket(Tick now);

    /// A READ has its whole response, which acknowledges its request and all before it.
    void OnReadAnswered(uint64_t message, Tick now);

    /// Takes up a new rate, window or timer, and joins or leaves the rotation.
    void Update(Tick now);

    /// Takes up a change of the routes, of its port's rate, or of the fabric's faults.
    void Review(Tick now);

    /// @return Nothing if it has work, or waits for any time to pass.
    std::optional<RestingRequester> GetRest(Tick now) const;

    /// Stops for good.
    void Halt();

    Port& GetPort() const
    {
        return m_seat->GetArbiter().GetPort();
    }

  private:
    friend class Prefetcher;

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
        return m_board != nullptr ? m_board->HasAsked() : m_ackAskedUpTo > m_acked;
    }

    // Its port and path: these are in rdma-requester-path.cc.
    void AdoptControl();
    void StartControl(Tick now);
    void RestartControl(Tick now);
    bool IsOnNvLink() const;
    bool ExpectsLoss() const;
    void ExpectLoss(Tick now);
    void ReviewPort(Tick now);
    void MoveTo(Arbiter& arbiter, Tick now);
    void Recut();

    // Under a Scoreboard: these are in rdma-requester-scored.cc.
    void AdoptBoard();
    void OnScoredSend(uint64_t packet, const Frame& frame, Tick now);
    void OnScoredAnswer(const Frame& frame, Tick now);
    void OnScoredTimeout(Tick now);
    void ReportLosses(const Scoreboard::Losses& losses, Tick now);

    Frame MakeKeepAlive() const;
    SendingEnd Describe() const;
    uint64_t GetNextPacket();
    bool MaySend(uint64_t packet) const;
    bool IsWindowFull(uint64_t packet) const;
    void ApplyRate();
    void Report(AckSample& sample, bool isCurrent, Tick now);
    void OnAcknowledgement(const Frame& frame, Tick now);
    uint64_t Advance(uint64_t acked, Tick now);
    void OnProgress(Tick now);
    void Recover(const Frame& frame, bool answersRetry);
    void OnNotReady(Tick wait, Tick now);
    void RestartAckTimer(Tick now);
    bool CountTimeout(Tick now);
    void OnAckTimeout(Tick now);
    void OnRateTimer(Tick now);

    QueuePair& m_queuePair;
    NicCore& m_nic;
    CongestionControl* m_control{nullptr};
    Scoreboard* m_board{nullptr}; ///< Null unless one follows its packets.
    SendQueue m_queue;
    FrameFields m_header; ///< The fields that all packets share.
    Pacer m_pacer;
    double m_rate{0};
    double m_lineRate{0};
    uint32_t m_ackEvery{0};
    uint32_t m_extraBytes{0}; ///< The congestion control's.

    uint64_t m_acked;           ///< Packets before this one are acknowledged.
    uint64_t m_sent;            ///< Packets before this one were sent at least once.
    uint64_t m_ackAskedUpTo{0}; ///< One past the last packet that asked for an ACK.
    bool m_hasRecovered;
    bool m_resending{false};
    bool m_takesBus{false};
    bool m_leaving{false};   ///< It awaits its ACKs, to move to the claimed port.
    bool m_recutting{false}; ///< It has asked how many packets of the old size arrived.
    Retry m_retry{Retry::NONE};
    Tick m_controlSince{0}; ///< Answers to earlier packets tell of another path.
    Tick m_voidBefore{0};   ///< Earlier packets were of another size.
    Tick m_firstTimeout{0}; ///< Of those since the last answer.
    Tick m_notBefore{0};    ///< The end of a wait that the receiver asked for.
    uint32_t m_timeouts{0};
    uint32_t m_refusals{0};
    Tick m_rtt;
    AckTimeout m_timeout{};

    PortHome m_home;
    Arbiter::Claim m_claim;              ///< While anything is unacknowledged.
    std::optional<Arbiter::Seat> m_seat; ///< Empty once halted.
    LazyTimer m_pacingTimer;
    LazyTimer m_ackTimer;
    LazyTimer m_rateTimer;
};

} // namespace ns3::rdma

#endif // RDMA_REQUESTER_H
