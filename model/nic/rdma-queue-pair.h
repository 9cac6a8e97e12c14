// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_QUEUE_PAIR_H
#define RDMA_QUEUE_PAIR_H

#include "rdma-queue-pair-base.h"
#include "rdma-responder.h"

#include "ns3/data-rate.h"
#include "ns3/rdma-congestion-control.h"
#include "ns3/rdma-loss-recovery.h"

#include <functional>
#include <limits>
#include <memory>
#include <optional>

namespace ns3::rdma
{

class PortHome;
class Requester;
struct Message;
struct RestingRequester;

/**
 * @ingroup gpu-rdma
 * One end of a reliable connection. Make it with Nic::CreateQueuePair(), Connect() both ends, then
 * PostSend() on either.
 */
class QueuePair : public QueuePairBase
{
  public:
    /// How many programs can block it.
    static constexpr uint32_t MAX_BLOCKERS = 16;

    /// All that is left of a queue pair after Park().
    struct Parked
    {
        uint64_t received; ///< Packets.
        Ptr<CongestionControl> control;
        Ptr<LossRecovery> recovery;
    };

    /// Use Nic::CreateQueuePair().
    QueuePair(NicCore& nic, uint32_t number, const Ptr<CompletionQueue>& completions);
    ~QueuePair() override;
    QueuePair(const QueuePair&) = delete;
    QueuePair& operator=(const QueuePair&) = delete;

    /// Sets the PSN of the first packet, before the peer is given GetAddress(). The default is 0.
    void SetFirstPsn(uint32_t psn);

    /// Paces the sender to at most this wire rate, whatever congestion control allows. Zero lifts
    /// it.
    void SetRateLimit(DataRate limit);

    /// Makes the path depend on this key and the seed, and not on the queue pair's number.
    void SetPathKey(uint64_t key);

    /// Makes it one of several that share each message to a peer. They take the host's ports in
    /// turn, by number.
    void SetStripe(uint8_t stripe);

    /// Sets the ports that switches hash, in place of ones drawn from the path key.
    void SetUdpPorts(const UdpPorts& ports);

    /// Stops the rate control's timer whenever all is acknowledged, so that it keeps no simulation
    /// going.
    void Quiesce();

    /// Sets a function to call each time a packet is sent again.
    void SetResendHandler(std::function<void()> handler);

    /// INIT to READY_TO_RECEIVE: points this end at the other.
    void SetReadyToReceive(const QueuePairAddress& peer);

    /// Goes from RESET or INIT all the way to READY_TO_SEND.
    void Connect(const QueuePairAddress& peer);

    /**
     * Closes a queue pair that has received all that its peer will send. The NIC goes on
     * acknowledging duplicates, so the peer completes even if the last ACK is lost.
     */
    void Retire();

    /**
     * Closes a queue pair with a reserved number that has only received, if it is between messages.
     * The next one with that number goes on where this left off.
     */
    void Park();

    /// For the NIC's programs: the one with this number keeps it from sending, or ceases to.
    void SetBlocked(uint32_t blocker, bool blocked);

    /// @return The ports by which its next packet will leave this host and each switch. None if no
    /// route leads to the peer, or if packets may go different ways. It changes nothing.
    std::vector<const Port*> FindPath() const;

    /// @return What all its data packets have in common.
    FrameFields MakeHeader() const;

    /// @return This queue pair's own instance of the algorithm, until its port or that port's rate
    /// changes.
    const CongestionControl& GetCongestionControl() const
    {
        return GetControl();
    }

  private:
    friend class NicCore;
    friend class Prefetcher;
    friend class Requester;
    friend class Responder;

    class Turn;

    /// A message that is over once it is acknowledged.
    struct Pending
    {
        uint64_t number; ///< In the SendQueue.
        uint64_t bytes;
        bool isRead;
    };

    void Issue(const WorkRequest& request, Tick now) override;
    bool Receive(Port& port, Frame& frame, Tick now) override;
    void Halt() override;
    void Forget() override;
    void Review(Tick now) override;
    void Trim() override;

    void Resume(const Parked& state);
    PortHome ChooseHome() const;
    bool PrepareRequester(Tick now);
    void Wake(Tick now);
    void ReleaseHeld(Tick now);
    void Transmit(const Message& message, RingBuffer<Pending>& pending, Tick now);
    void OnMessage(const Frame& last, uint64_t bytes, Tick now);
    void CompleteAcknowledged(uint64_t messages, Tick now);
    CongestionControl& GetControl() const;
    LossRecovery& GetRecovery();

    QueuePairAddress m_peer;
    std::optional<uint8_t> m_stripe;
    bool m_quiescent{false};
    uint16_t m_blockers{0}; ///< A bit for each of the NIC's programs.

    double m_rateLimit{std::numeric_limits<double>::infinity()};
    /// Made when there is something to send. On a crowded NIC it exists only from its turn at the
    /// port until it is idle.
    std::unique_ptr<Requester> m_requester;
    uint32_t m_unansweredReads{0};
    uint32_t m_answeredReads{0}; ///< Their completions wait for earlier requests.
    Responder m_responder{*this};

    // Only a packet that ends a message touches the rest.

    RingBuffer<Pending> m_requests;
    RingBuffer<Pending> m_responses; ///< To the peer's READs.
    uint32_t m_heldSends{0}; ///< Fetched, but awaiting m_turn, or behind a READ over the limit.
    std::function<void()> m_resendHandler;
    uint64_t m_pathKey;
    std::optional<UdpPorts> m_udpPorts;
    Ptr<CongestionControl> m_prototype;
    mutable Ptr<CongestionControl> m_control; ///< Forked on first use, as is the next.
    Ptr<LossRecovery> m_recovery;
    std::unique_ptr<RestingRequester> m_rest; ///< In the place of m_requester at other times.
    std::unique_ptr<Turn> m_turn;
};

} // namespace ns3::rdma

#endif // RDMA_QUEUE_PAIR_H
