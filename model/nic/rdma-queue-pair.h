// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_QUEUE_PAIR_H
#define RDMA_QUEUE_PAIR_H

#include "rdma-loss-recovery.h"
#include "rdma-queue-pair-base.h"
#include "rdma-responder.h"
#include "rdma-send-queue.h"

#include "ns3/data-rate.h"
#include "ns3/rdma-congestion-control.h"

#include <functional>
#include <limits>
#include <memory>

namespace ns3::rdma
{

class Requester;

/**
 * @ingroup gpu-rdma
 * One end of a reliable connection. Make it with Nic::CreateQueuePair(), Connect() both ends, then
 * PostSend() on either.
 */
class QueuePair : public QueuePairBase
{
  public:
    /// Use Nic::CreateQueuePair().
    QueuePair(Nic& nic, uint32_t number, const Ptr<CompletionQueue>& completions);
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

    /// Sets the ports that switches hash, in place of ones drawn from the path key.
    void SetUdpPorts(const UdpPorts& ports);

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

    /// @return This queue pair's own instance of the algorithm.
    const CongestionControl& GetCongestionControl() const
    {
        return *m_control;
    }

  private:
    friend class Requester;
    friend class Responder;

    /// A message that is over once the packets before `endPacket` are acknowledged.
    struct Pending
    {
        uint64_t endPacket;
        uint64_t bytes;
        bool isRead;
    };

    void Issue(const WorkRequest& request, Tick now) override;
    bool Receive(Port& port, const Frame& frame, Tick now) override;
    void Halt() override;
    void Forget() override;
    void Reroute(Tick now) override;
    void ListHotMemory(HotMemory& hot) const override;

    void Transmit(const Message& message, RingBuffer<Pending>& pending, Tick now);
    void OnMessage(const Frame& last, uint64_t bytes, Tick now);
    void CompleteAcknowledged(uint64_t acked, Tick now);
    LossRecovery& GetRecovery();

    QueuePairAddress m_peer;
    uint64_t m_pathKey;
    std::optional<UdpPorts> m_udpPorts;
    double m_rateLimit{std::numeric_limits<double>::infinity()};
    Responder m_responder{*this};
    std::unique_ptr<Requester> m_requester; ///< Made when there is something to send.
    Ptr<CongestionControl> m_control;
    Ptr<LossRecovery> m_recovery;
    RingBuffer<Pending> m_requests;
    RingBuffer<Pending> m_responses; ///< To the peer's READs.
    uint32_t m_unansweredReads{0};
    uint32_t m_answeredReads{0}; ///< Their completions wait for earlier requests.
    std::function<void()> m_resendHandler;
};

} // namespace ns3::rdma

#endif // RDMA_QUEUE_PAIR_H
