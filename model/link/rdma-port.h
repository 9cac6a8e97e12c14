// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_PORT_H
#define RDMA_PORT_H

#include "rdma-egress-scheduler.h"
#include "rdma-flow-control.h"
#include "rdma-frame-loss.h"
#include "rdma-port-device.h"
#include "rdma-port-owner.h"
#include "rdma-queue-discipline.h"
#include "rdma-queue-tally.h"
#include "rdma-serializer.h"

#include "ns3/rdma-node-timer.h"
#include "ns3/rdma-ring-buffer.h"
#include "ns3/rdma-wire-sizes.h"
#include "ns3/traced-callback.h"

#include <array>
#include <memory>
#include <vector>

namespace ns3::rdma
{

class FrameBridge;
class Link;
class LinkEnd;
class LinkRetry;

/// Totals of one port since the start.
struct PortCounters
{
    uint64_t sentFrames{0};
    uint64_t sentBytes{0};
    uint64_t sentDataFrames{0};
    uint64_t receivedFrames{0};
    uint64_t peakQueueBytes{0};  ///< Of all priorities together.
    uint64_t discardedFrames{0}; ///< Not sent, because the link was down or the watchdog acted.
    uint64_t lostFrames{0};      ///< Sent by the peer and lost on the link.
};

/// The state of a port at one instant.
struct PortReading
{
    double sentBytes{0}; ///< Since the start, with the part of a frame that has left.
    Tick blockedTime{0}; ///< Since the start: while flow control held back any priority.
    uint64_t queueBytes{0};
    uint64_t peakQueueBytes{0}; ///< Since the last reading.
    uint64_t trims{0};          ///< Since the start.
};

/**
 * @ingroup gpu-rdma
 * One end of a link: eight egress queues, the transmitter, and the frames on their way here.
 *
 * The port sets no limit on its queues; its owner decides what to admit.
 */
class Port : public PortDevice
{
  public:
    /// The signature of the QueueBytes trace source.
    using QueueTracedCallback = void (*)(uint8_t priority, uint64_t bytes);
    /// The signature of the Blocked trace source.
    using BlockedTracedCallback = void (*)(PriorityMask blocked);

    static TypeId GetTypeId();

    Port();
    ~Port() override;
    Port(const Port&) = delete;
    Port& operator=(const Port&) = delete;

    /// Called by the switch or NIC, which knows this port as number `index`.
    void SetOwner(PortOwner* owner, uint32_t index);
    /// Sets where frames come from when a priority's queue is empty.
    void SetSource(FrameSource* source);
    void SetFlowControl(const Ptr<FlowControl>& flowControl);
    void SetScheduler(const Ptr<EgressScheduler>& scheduler);
    /// Adds one of at most seven protocols beside flow control.
    void AddProtocol(const Ptr<LinkProtocol>& protocol);
    /// Before the run, gives some frames other queues than the FIFOs.
    void SetDiscipline(std::unique_ptr<QueueDiscipline> discipline);
    /// Loses the arriving frames for which the filter returns true.
    void SetLossFilter(const FrameLoss::Filter& filter);
    static constexpr int64_t STREAMS = 1;

    /// Fixes the random stream for losses. @return STREAMS.
    int64_t AssignStreams(int64_t stream);

    /// @return The owner's number for this port.
    uint32_t GetIndex() const
    {
        return m_index;
    }

    FlowControl& GetFlowControl() const
    {
        return *m_flowControl;
    }

    const EgressScheduler& GetScheduler() const
    {
        return *m_scheduler;
    }

    /// @return Those of AddProtocol().
    const std::vector<Ptr<LinkProtocol>>& GetProtocols() const
    {
        return m_protocols;
    }

    PortOwner* GetOwner() const
    {
        return m_owner;
    }

    FrameSource* GetSource() const
    {
        return m_source;
    }

    /// @return The sizes of frames on this port's link.
    const WireFormat& GetWire() const
    {
        return m_wire;
    }

    bool IsLinkUp() const override;

    /// @return The port at the other end of the link.
    Port& GetPeer() const
    {
        return *m_peer;
    }

    /// @return The id of the peer's node. Unlike GetPeer().GetNode() it is safe on any thread.
    uint32_t GetPeerId() const;

    const LinkEnd& GetEnd() const
    {
        return *m_end;
    }

    Ptr<Link> GetLink() const;
    Ptr<Channel> GetChannel() const override;

    /// @return The rate of its link.
    uint64_t GetBitRate() const
    {
        return m_bitsPerSecond;
    }

    /// @return The delay of its link.
    Tick GetDelay() const
    {
        return m_delay;
    }

    /// @return What it had sent by the end of each of Link::GetPastRates().
    const std::vector<uint64_t>& GetBytesAtPastRates() const
    {
        return m_bytesAtPastRates;
    }

    /// @return What times are rounded down to; zero if they are exact.
    Tick GetTimeStep() const
    {
        return m_timeStep.GetTimeStep();
    }

    /// Allows for frames with so many bytes of the headers of rate control and programs.
    void SetExtraHeaderBytes(uint32_t bytes)
    {
        m_extraHeaderBytes = bytes;
    }

    /// @return The wire bytes of the largest frame of any kind.
    uint32_t GetLargestFrame() const
    {
        return wire::GetLargestFrame(GetMtu()) + m_extraHeaderBytes;
    }

    /// @return The wire bytes that wait in all priorities.
    uint64_t GetTotalQueueBytes() const
    {
        return m_totalQueueBytes;
    }

    /// For flow control: at a NIC, lets queued frames, which are answers, leave while it is
    /// blocked.
    void ExemptAnswers(bool exempt)
    {
        m_exemptsQueues = exempt && m_source != nullptr;
    }

    /// @return How long so many bytes take on the link, rounded up.
    Tick GetWireTime(uint32_t bytes) const;

    /// @return The same if the link had another rate.
    Tick GetWireTime(uint32_t bytes, uint64_t bitsPerSecond) const;

    /**
     * @return The bytes of wire time from a frame's first bit until a control frame in answer has
     * taken effect: both delays, the frame, the frame that the answer waits behind, and the answer.
     */
    uint64_t GetLoopBytes(uint32_t frameBytes, uint32_t controlBytes) const;

    /// @return While a frame is dequeued: the bytes behind it that tell of congestion.
    uint64_t GetBacklog(const Frame& frame) const
    {
        const uint64_t bytes = m_queues[frame.priority].bytes;
        return m_discipline ? m_discipline->GetBacklog(frame, bytes) : bytes;
    }

    /// @return While a frame is dequeued: the load to report to its sender.
    PortLoad GetLoad(const Frame& frame) const
    {
        const PortLoad whole{m_counters.sentBytes, m_totalQueueBytes};
        return m_discipline ? m_discipline->GetLoad(frame, whole) : whole;
    }

    /// @return The wire bytes that wait in one priority.
    uint64_t GetQueueBytes(uint8_t priority) const
    {
        return m_queues[priority].bytes;
    }

    /// @return The priorities that flow control holds back.
    PriorityMask GetBlocked() const
    {
        return m_blocked;
    }

    bool HasBeenBlocked() const
    {
        return m_blocked != 0 || m_blockedTime != 0;
    }

    const PortCounters& GetCounters() const
    {
        return m_counters;
    }

    /// For its switch: a packet that was to leave here was trimmed.
    void CountTrim()
    {
        ++m_trims;
    }

    /// For one reader alone, since it starts a new peak.
    PortReading TakeReading(Tick now);

    /// Has the time at each length of all its queues together added up there.
    void SetQueueTally(const Ptr<QueueTally>& tally);

    /// Adds the present length, and no later one. @return When a frame last waited here.
    Tick CloseQueueTally(Tick now);

    /// @return Whether a frame from this port of its switch waits in a blocked queue.
    bool IsHoldingBack(uint32_t ingress) const;

    /// Sends a frame when its turn comes. `origin` is handed back in PortOwner::OnDequeue().
    void Enqueue(Frame&& frame, uint64_t origin, Tick now);

    /// The same, but never within this call, so that it is safe while the port takes a frame.
    void Store(Frame&& frame, uint64_t origin, Tick now);

    /// As Enqueue(), but ahead of the data that waits in its priority.
    void EnqueueAnswer(Frame&& frame, uint64_t origin, Tick now);

    /// Takes back the last of several frames in a FIFO, if it is a packet of the same size as this.
    std::optional<WaitingFrame> TakeLastLike(const Frame& frame, Tick now);

    /// Says whether the source has a frame of this priority.
    void SetSourceReady(uint8_t priority, bool ready, Tick now);

    /// For flow control: holds back these priorities, once the frame on the wire has ended.
    void SetBlocked(PriorityMask blocked, Tick now);

    /// For a watchdog: throws away these priorities' frames at line rate, blocked or not.
    void SetDiscarding(PriorityMask discarding, Tick now);

    /// Asks for a call of MakeControlFrame() of the protocol at a place, ahead of all traffic.
    void RequestControlSlot(uint8_t place = 0);

    /// For the discipline: what it has ready has changed.
    void UpdateQueues(Tick now);

  protected:
    void DoInitialize() override;
    void DoDispose() override;

  private:
    friend class FrameBridge;
    friend class Link;
    friend class Prefetcher;

    /// It fills one cache line exactly.
    struct alignas(64) InFlight
    {
        Frame frame;
        Tick arrival;
    };

    struct Queue
    {
        RingBuffer<WaitingFrame> frames; ///< Those that the discipline did not take.
        uint64_t bytes{0};
    };

    void Attach(const LinkEnd& end);
    void ReadLinkSettings();

    PriorityMask GetReady() const
    {
        return ((m_queued | m_disciplineReady) & ~m_heldQueues) | (m_sourceReady & ~m_held);
    }

    void SetInfiniBand(bool infiniBand);
    bool IsInfiniBand() const;
    bool Withholds(Frame& frame, Tick now);
    void TallyQueue(Tick now);
    void UpdateHeld(Tick now);
    void WakeTransmitter(Tick now);
    void SendNext(Tick now);
    std::optional<Frame> TakeControlFrame(Tick now);
    void SendInPriority(uint8_t priority, bool wasSelected, Tick now);
    void ReceiveControl(const Frame& frame, Tick now);
    WaitingFrame Dequeue(uint8_t priority);
    void Transmit(Frame&& frame, Tick now);
    void SetBridge(FrameBridge* bridge, uint32_t place);
    void Expect(Frame&& frame, Tick arrival);
    void ReceiveNext(Tick now);

    // What every frame touches comes first, to share cache lines.
    alignas(64) RingBuffer<InFlight> m_inbound;
    NodeTimer m_arrivalTimer;
    bool m_isStandIn{false}; ///< Another process runs its node.

    NodeTimer m_transmitTimer; ///< Pending only while something waits.
    PortOwner* m_owner{nullptr};
    Port* m_peer{nullptr};
    Tick m_delay{0};
    Tick m_freeAt{0};
    Serializer m_serializer;
    uint32_t m_index{0};
    PriorityMask m_queued{0};
    PriorityMask m_disciplineReady{0};
    PriorityMask m_sourceReady{0};
    PriorityMask m_blocked{0};
    PriorityMask m_discarding{0};
    PriorityMask m_held{0}; ///< Blocked, and not being thrown away.
    PriorityMask m_heldQueues{0};
    bool m_exemptsQueues{false};
    bool m_up{true};
    bool m_countFrames{false};
    uint8_t m_controlRequests{0}; ///< A bit for each place among the protocols.
    bool m_lossPossible{false};

    bool m_mayWithhold{false}; ///< It is down, discards, or retries.
    uint64_t m_totalQueueBytes{0};
    uint64_t m_recentPeakBytes{0};
    Tick m_queueChange{0};
    Ptr<QueueTally> m_queueTally;
    PortCounters m_counters;
    Ptr<FlowControl> m_flowControl;
    TracedCallback<const Frame&> m_txTrace;
    TracedCallback<const Frame&> m_rxTrace;
    TracedCallback<uint8_t, uint64_t> m_queueTrace;
    Tick m_blockedTime{0}; ///< While blocked, less the time at which that began.
    FrameSource* m_source{nullptr};
    std::unique_ptr<QueueDiscipline> m_discipline;

    std::array<Queue, PRIORITIES> m_queues;

    WireFormat m_wire{ROCE_V2};
    uint64_t m_bitsPerSecond{0};
    std::vector<uint64_t> m_bytesAtPastRates;
    const LinkEnd* m_end{nullptr};
    uint32_t m_headerBytes{0};
    uint32_t m_ackBytes{0};
    uint32_t m_extraHeaderBytes{0};
    Time m_timeStep;
    Ptr<EgressScheduler> m_scheduler;
    std::vector<Ptr<LinkProtocol>> m_protocols;
    Ptr<Link> m_link;
    FrameBridge* m_bridge{nullptr};
    uint32_t m_bridgePlace{0};
    FrameLoss m_loss;
    LinkRetry* m_retry{nullptr}; ///< Among the protocols, if the link has had that option.
    int64_t m_stream{-1};
    uint64_t m_trims{0};
    bool m_isUltraEthernet{false};
    TracedCallback<const Frame&> m_lossTrace;
    TracedCallback<const Frame&> m_discardTrace;
    TracedCallback<PriorityMask> m_blockedTrace;
};

} // namespace ns3::rdma

#endif // RDMA_PORT_H
