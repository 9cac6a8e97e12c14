// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_NIC_CORE_H
#define RDMA_NIC_CORE_H

#include "rdma-ack-timeout.h"
#include "rdma-nic-programs.h"
#include "rdma-nic.h"
#include "rdma-port-chooser.h"

#include "ns3/rdma-node-timer.h"
#include "ns3/traced-callback.h"

#include <array>
#include <boost/unordered/unordered_flat_map.hpp>
#include <map>
#include <vector>

namespace ns3::rdma
{

/// The values of a Nic's attributes.
struct NicSettings
{
    bool paces{false};
    bool pacingCatchesUp{false};
    bool pacingChangesAtOnce{false};
    uint8_t priority{0};
    uint8_t controlPriority{0};
    uint32_t ackEvery{0};
    uint32_t retryCount{0};
    uint32_t rnrRetryCount{0};
    uint32_t queueDepth{0};
    uint32_t maxOutstandingReads{0};
    uint64_t messageRate{0};
    DataRate pcieRate;
    Time dmaLatency;
    uint64_t inlineBytes{0};
    uint32_t dmaEngines{1};
    Time latency;
    Time rnrTimer;
    Time ackTimeout;
    Time losslessAckTimeout;
    Time lossyAckTimeout;
    Ptr<CongestionControl> congestionControl;
    Ptr<LossRecovery> lossRecovery;
};

/**
 * @ingroup gpu-rdma
 * The inside of a Nic, which its queue pairs share. It finds the queue pair of each frame, and
 * sends their answers.
 */
class NicCore : public ObjectBase, public PortOwner, public NicSettings
{
  public:
    static constexpr uint32_t FIRST_NUMBER = 2; ///< InfiniBand keeps 0 and 1 for management.

    TypeId GetInstanceTypeId() const override;

    /// @return The first of so many new queue pair numbers.
    uint32_t TakeNumbers(uint32_t count);
    /// As Nic::ReserveQueuePairs().
    uint32_t Reserve(uint32_t count, Nic::AcceptHandler accept);
    Ptr<QueuePair> CreateQueuePair(const Ptr<CompletionQueue>& completions, uint32_t number);
    Ptr<DatagramQueuePair> CreateDatagramQueuePair(const Ptr<CompletionQueue>& completions);

    /// @return Null unless it is open.
    QueuePairBase* Find(uint32_t number) const;
    /// Forgets a queue pair that has closed.
    void Remove(uint32_t number);
    /// Goes on acknowledging for a queue pair that is about to close.
    void MarkRetired(uint32_t number);
    /// Keeps the state of one that is about to close, for the next with its number.
    void Park(uint32_t number, const QueuePair::Parked& state);
    /// Tells all queue pairs that routes, rates or faults have changed.
    void ReviewQueuePairs();
    /// Closes all queue pairs, and lets go of everything.
    void Clear();

    std::size_t GetQueuePairCount() const
    {
        return m_queuePairs.size();
    }

    /// As Nic::IsCrowded().
    bool IsCrowded() const
    {
        return m_crowded;
    }

    /// @return An ACK, a NAK or a CNP for a data packet.
    Frame MakeAnswer(const Port& port, const Frame& trigger, FrameKind kind, uint32_t psn) const;
    /// Sends an ACK or a NAK, which takes the packet's extensions that are echoed.
    void SendAnswer(Port& port, Frame& trigger, Frame&& answer, Tick now);
    /// Sends a CNP for a data packet, after a delay.
    void SendCnp(Port& port, const Frame& trigger, Tick delay, Tick now);

    /// As Nic::ScheduleMessage().
    Tick ScheduleMessage(Tick now, uint64_t bytes)
    {
        return ScheduleMessage(now, bytes, m_nextMessage);
    }

    /// The same with a clock of the caller's for the message rate.
    Tick ScheduleMessage(Tick now, uint64_t bytes, long double& nextMessage) const;

    /// @return From a request until its first bytes are in the NIC.
    Tick GetFetchTicks(uint64_t bytes) const;
    /// A packet with so much payload leaves. @return When the bus has the next one ready.
    Tick TakeBus(uint32_t bytes, Tick now);
    long double GetBusTicks(uint64_t bytes) const;
    long double GetFirstReadTicks(uint64_t bytes) const;
    AckTimeout GetAckTimeout(bool expectsLoss, const CongestionControl& control) const;

    /// @return Whether a Scoreboard follows the packets of a port.
    bool KeepsScore(const Port& port) const
    {
        return keepsScore && !chooser.IsNvLink(port);
    }

    /// @return That of the algorithm's path if it has looked that up, and else the fabric's
    /// longest.
    const Time& GetIdleRtt(const CongestionControl& control) const;
    uint16_t GetEntropy(uint64_t key) const;
    /// As Nic::UsePriority().
    void UsePriority(uint8_t used) const;

    // What every frame touches comes first, to share cache lines.
    bool answersUseControlPriority{false};
    bool keepsScore{false}; ///< Its LossRecovery is a Scoreboard.
    uint32_t nodeId{0};
    Node* node{nullptr};
    TransportCounters counters;
    TracedCallback<const Frame&> deliverTrace;
    TracedCallback<uint32_t, Time> rttTrace;
    TracedCallback<uint32_t, double> rateTrace;
    NicPrograms programs{*this};

    TracedCallback<const Frame&> resendTrace;
    TracedCallback<const Frame&> discardTrace;
    TracedCallback<uint32_t> timeoutTrace;
    PortChooser chooser;
    Ptr<FabricObserver> observer;
    FabricFaults faults;
    FabricInfo fabric;
    Tick ticksPerSecond{GetTicksPerSecond()};
    Nic::IpHandler ipHandler;

  private:
    friend class Prefetcher;

    struct Recent
    {
        uint32_t number{0};
        QueuePairBase* queuePair{nullptr};
    };

    struct Reservation
    {
        uint32_t first;
        Nic::AcceptHandler accept;
    };

    struct LateCnp
    {
        Port* port;
        Frame frame;
    };

    void SendLateCnps(Tick now);
    void Receive(Port& port, Frame& frame, Tick now) override;
    bool OnDequeue(Port& port, Frame& frame, uint64_t origin, Tick now) override;
    void OnRateChange(Port& port) override;
    QueuePairBase* Accept(const Frame& frame);
    void Discard(Port& port, Frame& frame, Tick now);
    void UpdateCrowded();
    bool IsRetired(uint32_t number) const;
    void Add(const Ptr<QueuePairBase>& queuePair);

    Recent& GetShortcut(uint32_t number) const
    {
        return m_shortcuts[number & (m_shortcuts.size() - 1)];
    }

    alignas(64)
        std::array<Recent, 2> m_recent; ///< Where the last data frame went, and the last other one.
    bool m_crowded{false};
    Arbiter::Lookout* m_lookout{nullptr};
    /// Open queue pairs by the low bits of their numbers, whose place is known without a search.
    mutable std::vector<Recent> m_shortcuts = std::vector<Recent>(1);
    boost::unordered_flat_map<uint32_t, Ptr<QueuePairBase>> m_queuePairs;
    boost::unordered_flat_map<uint32_t, QueuePair::Parked> m_parked;
    std::map<uint32_t, Reservation> m_reservations; ///< By one past their last number.
    std::vector<bool> m_retired;
    std::multimap<Tick, LateCnp> m_lateCnps;
    NodeTimer m_cnpTimer;
    uint32_t m_nextNumber{FIRST_NUMBER};
    long double m_nextMessage{0}; ///< In ticks, with the fraction carried.
    long double m_busFree{0};
};

} // namespace ns3::rdma

#endif // RDMA_NIC_CORE_H
