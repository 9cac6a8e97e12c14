// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-port.h"

#include "rdma-frame-bridge.h"
#include "rdma-link-retry.h"
#include "rdma-link.h"
#include "rdma-outline.h"

#include "ns3/rdma-log.h"
#include "ns3/rdma-threads.h"
#include "ns3/rdma-wire-sizes.h"

#include <algorithm>
#include <utility>

namespace ns3::rdma
{

Port::Port() = default;

Port::~Port() = default;

void
Port::DoInitialize()
{
    if (m_link)
    {
        ReadLinkSettings();
    }
    m_flowControl->Configure();
    PortDevice::DoInitialize();
}

void
Port::DoDispose()
{
    m_arrivalTimer.Unbind();
    m_transmitTimer.Unbind();
    if (m_flowControl)
    {
        m_flowControl->Dispose();
    }
    for (const Ptr<LinkProtocol>& protocol : m_protocols)
    {
        protocol->Dispose();
    }
    m_flowControl = nullptr;
    m_scheduler = nullptr;
    m_link = nullptr;

    m_loss = {};
    PortDevice::DoDispose();
}

void
Port::SetOwner(PortOwner* owner, uint32_t index)
{
    m_owner = owner;
    m_index = index;
}

void
Port::SetSource(FrameSource* source)
{
    m_source = source;
}

void
Port::SetFlowControl(const Ptr<FlowControl>& flowControl)
{
    m_flowControl = flowControl;
    m_flowControl->SetPort(this);
    m_countFrames = m_flowControl->CountsFrames();
}

void
Port::SetScheduler(const Ptr<EgressScheduler>& scheduler)
{
    m_scheduler = scheduler;
}

void
Port::AddProtocol(const Ptr<LinkProtocol>& protocol)
{
    constexpr std::size_t MOST = 7;
    NS_ABORT_MSG_IF(m_protocols.size() == MOST,
                    "A port has at most seven protocols beside flow control");
    m_protocols.push_back(protocol);
    protocol->SetPort(this, m_protocols.size());
}

void
Port::SetDiscipline(std::unique_ptr<QueueDiscipline> discipline)
{
    NS_ABORT_MSG_IF(m_discipline, "A port has one queue discipline");
    m_discipline = std::move(discipline);
}

void
Port::SetLossFilter(const FrameLoss::Filter& filter)
{
    Threads::ConfineForSink([] { return "a port's loss filter"; });
    m_loss.SetFilter(filter);
    m_lossPossible = true;
}

int64_t
Port::AssignStreams(int64_t stream)
{
    m_stream = stream;
    m_loss.SetStream(stream);
    if (m_retry != nullptr)
    {
        m_retry->SetStream(stream);
    }
    return STREAMS;
}

void
Port::Attach(const LinkEnd& end)
{
    m_end = &end;
    m_link = &end.GetLink();
    m_peer = end.GetPeer().GetPort();
    m_arrivalTimer.Bind<&Port::ReceiveNext>(GetNode(), this);
    m_transmitTimer.Bind<&Port::SendNext>(GetNode(), this);
    ReadLinkSettings();
    if (m_up)
    {
        NotifyLinkChange();
    }
}

void
Port::ReadLinkSettings()
{
    m_wire = m_wire.isInfiniBand ? INFINIBAND : m_isUltraEthernet ? ULTRA_ETHERNET : ROCE_V2;
    m_wire.isFlat = m_wire.isFlat || m_headerBytes > 0;
    m_wire.overhead = m_headerBytes > 0 ? m_headerBytes : m_wire.overhead;
    m_wire.ackBytes = m_ackBytes > 0 ? m_ackBytes : m_wire.ackBytes;
    const uint64_t oldRate = std::exchange(m_bitsPerSecond, m_link->GetDataRate().GetBitRate());
    m_serializer.SetRate(m_bitsPerSecond, GetTicksPerSecond(), GetTimeStep());
    m_delay = m_link->GetDelay().GetTimeStep();
    if (m_link->HasRetry() && m_retry == nullptr)
    {
        const auto retry = CreateObject<LinkRetry>();
        AddProtocol(retry);
        m_retry = PeekPointer(retry);
        m_retry->SetStream(m_stream);
    }
    if (m_retry != nullptr)
    {
        m_retry->SetLossRate(m_link->HasRetry() ? m_link->GetLossRate() : 0);
        m_mayWithhold = true;
    }
    m_loss.SetRates(m_link->HasRetry() ? 0 : m_link->GetLossRate(), m_link->GetControlLossRate());
    m_lossPossible = m_loss.IsPossible() || !m_link->IsUp();
    if (m_up != m_link->IsUp())
    {
        m_up = m_link->IsUp();
        RDMA_LOG(g_portLog,
                 INFO,
                 "port " << m_index << " of node " << GetNode()->GetId()
                         << (m_up ? " is up" : " is down"));
        UpdateHeld(GetNowTicks());
        if (m_up)
        {
            m_flowControl->OnLinkUp();
        }
        NotifyLinkChange();
    }
    if (oldRate != 0 && oldRate != m_bitsPerSecond)
    {
        m_bytesAtPastRates.resize(m_link->GetPastRates().size(), m_counters.sentBytes);
        m_owner->OnRateChange(*this);
    }
}

bool
Port::IsLinkUp() const
{
    return m_link && m_up;
}

void
Port::SetInfiniBand(bool infiniBand)
{
    m_wire = infiniBand ? INFINIBAND : ROCE_V2;
}

bool
Port::IsInfiniBand() const
{
    return m_wire.isInfiniBand;
}

uint32_t
Port::GetPeerId() const
{
    return m_end->GetPeer().GetNode().GetId();
}

Ptr<Link>
Port::GetLink() const
{
    return m_link;
}

Ptr<Channel>
Port::GetChannel() const
{
    return m_link;
}

Tick
Port::GetWireTime(uint32_t bytes) const
{
    Serializer fresh = m_serializer;
    fresh.EndBurst();
    return fresh.Take(bytes);
}

Tick
Port::GetWireTime(uint32_t bytes, uint64_t bitsPerSecond) const
{
    if (bitsPerSecond == m_bitsPerSecond)
    {
        return GetWireTime(bytes);
    }
    Serializer other;
    other.SetRate(bitsPerSecond, GetTicksPerSecond(), GetTimeStep());
    return other.Take(bytes);
}

uint64_t
Port::GetLoopBytes(uint32_t frameBytes, uint32_t controlBytes) const
{
    const double onWire =
        2 * m_link->GetDelay().GetSeconds() * static_cast<double>(m_bitsPerSecond) / 8;
    return std::llround(onWire) + uint64_t{2} * frameBytes + controlBytes;
}

PortReading
Port::TakeReading(Tick now)
{
    const double unsent = m_up && now < m_freeAt ? m_serializer.GetBytesIn(m_freeAt - now) : 0;
    return {static_cast<double>(m_counters.sentBytes) - unsent,
            m_blockedTime + (m_blocked != 0 ? now : 0),
            m_totalQueueBytes,
            std::exchange(m_recentPeakBytes, m_totalQueueBytes),
            m_trims};
}

void
Port::SetQueueTally(const Ptr<QueueTally>& tally)
{
    m_queueTally = tally;
    m_queueChange = GetNowTicks();
}

// Call it before the length changes.
inline void
Port::TallyQueue(Tick now)
{
    if (m_queueTally && m_totalQueueBytes > 0 && now > m_queueChange)
    {
        m_queueTally->Add(m_totalQueueBytes, now - m_queueChange);
    }
    m_queueChange = now;
}

Tick
Port::CloseQueueTally(Tick now)
{
    if (m_totalQueueBytes > 0)
    {
        TallyQueue(now);
    }
    m_queueTally = nullptr;
    return m_queueChange;
}

bool
Port::IsHoldingBack(uint32_t ingress) const
{
    for (uint8_t priority = 0; priority < PRIORITIES; ++priority)
    {
        if (Contains(m_held, priority) && HoldsFrom(m_queues[priority].frames, ingress))
        {
            return true;
        }
    }
    return m_discipline && m_discipline->Holds(ingress, m_held);
}

void
Port::Enqueue(Frame&& frame, uint64_t origin, Tick now)
{
    if (now < m_freeAt || GetReady() != 0 || m_controlRequests != 0 ||
        Contains(m_heldQueues, frame.priority) || (m_discipline && !m_discipline->LetsPass(frame)))
    {
        Store(std::move(frame), origin, now);
    }
    else if (m_owner->OnDequeue(*this, frame, origin, now))
    {
        m_serializer.EndBurst();
        Transmit(std::move(frame), now);
    }
}

void
Port::Store(Frame&& frame, uint64_t origin, Tick now)
{
    const uint8_t priority = frame.priority;
    Queue& queue = m_queues[priority];
    queue.bytes += frame.wireBytes;
    TallyQueue(now);
    m_totalQueueBytes += frame.wireBytes;
    if (m_discipline && m_discipline->Push(frame, origin))
    {
        m_disciplineReady = m_discipline->GetReady();
    }
    else
    {
        queue.frames.Emplace(std::move(frame), origin);
        m_queued |= MaskOf(priority);
    }
    m_counters.peakQueueBytes = std::max(m_counters.peakQueueBytes, m_totalQueueBytes);
    m_recentPeakBytes = std::max(m_recentPeakBytes, m_totalQueueBytes);
    m_queueTrace(priority, queue.bytes);
    if (!Contains(m_heldQueues, priority))
    {
        WakeTransmitter(now);
    }
}

void
Port::EnqueueAnswer(Frame&& frame, uint64_t origin, Tick now)
{
    RingBuffer<WaitingFrame>& frames = m_queues[frame.priority].frames;
    const uint32_t before = frames.GetSize();
    Enqueue(std::move(frame), origin, now);
    if (frames.GetSize() > before)
    {
        frames.Promote([](const WaitingFrame& other) { return !other.frame.IsData(); });
    }
}

std::optional<WaitingFrame>
Port::TakeLastLike(const Frame& frame, Tick now)
{
    Queue& queue = m_queues[frame.priority];
    const uint32_t size = queue.frames.GetSize();
    if (size < 2 || !queue.frames[size - 1].frame.IsData() ||
        queue.frames[size - 1].frame.wireBytes != frame.wireBytes)
    {
        return std::nullopt;
    }
    TallyQueue(now);
    queue.bytes -= frame.wireBytes;
    m_totalQueueBytes -= frame.wireBytes;
    return queue.frames.PopBack();
}

void
Port::SetSourceReady(uint8_t priority, bool ready, Tick now)
{
    m_sourceReady = ready ? m_sourceReady | MaskOf(priority) : m_sourceReady & ~MaskOf(priority);
    if (ready)
    {
        WakeTransmitter(now);
    }
}

void
Port::SetBlocked(PriorityMask blocked, Tick now)
{
    if (blocked == m_blocked)
    {
        return;
    }
    m_blockedTime += (m_blocked != 0 ? now : 0) - (blocked != 0 ? now : 0);
    m_blocked = blocked;
    m_blockedTrace(blocked);
    UpdateHeld(now);
}

void
Port::SetDiscarding(PriorityMask discarding, Tick now)
{
    m_discarding = discarding;
    UpdateHeld(now);
}

void
Port::UpdateHeld(Tick now)
{
    const bool isReplaying = m_retry != nullptr && m_retry->IsReplaying();
    m_mayWithhold = !m_up || m_discarding != 0 || m_retry != nullptr;
    m_held = isReplaying ? UINT8_MAX : m_up ? m_blocked & ~m_discarding : 0;
    m_heldQueues = m_exemptsQueues && !isReplaying ? 0 : m_held;
    if (GetReady() != 0)
    {
        WakeTransmitter(now);
    }
}

void
Port::RequestControlSlot(uint8_t place)
{
    m_controlRequests |= 1U << place;
    WakeTransmitter(GetNowTicks());
}

void
Port::UpdateQueues(Tick now)
{
    m_disciplineReady = m_discipline ? m_discipline->GetReady() : 0;
    UpdateHeld(now);
}

std::optional<Frame>
Port::TakeControlFrame(Tick now)
{
    std::optional<Frame> control;
    for (uint32_t place = 0; !control && m_controlRequests >> place != 0; ++place)
    {
        if ((m_controlRequests >> place & 1) != 0)
        {
            m_controlRequests &= ~(1U << place);
            control = (place == 0 ? *m_flowControl : *m_protocols[place - 1]).MakeControlFrame(now);
        }
    }
    return control;
}

void
Port::WakeTransmitter(Tick now)
{
    if (m_transmitTimer.IsPending())
    {
        return;
    }
    if (now >= m_freeAt)
    {
        m_serializer.EndBurst();
    }
    m_transmitTimer.Set(std::max(now, m_freeAt));
}

void
Port::SendNext(Tick now)
{
    // A frame may have gone straight out since the timer was set.
    if (now < m_freeAt)
    {
        m_transmitTimer.Set(m_freeAt);
        return;
    }
    if (std::optional<Frame> control =
            m_controlRequests != 0 ? TakeControlFrame(now) : std::nullopt)
    {
        Transmit(std::move(*control), now);
    }
    else if (const PriorityMask ready = GetReady(); ready != 0)
    {
        const bool compete = (ready & (ready - 1)) != 0;
        SendInPriority(compete ? m_scheduler->Select(ready) : HighestOf(ready), compete, now);
    }
    m_transmitTimer.Set(GetReady() != 0 || m_controlRequests != 0 ? std::max(now, m_freeAt)
                                                                  : NEVER);
}

inline void
Port::SendInPriority(uint8_t priority, bool wasSelected, Tick now)
{
    NS_ASSERT_MSG(Contains(GetReady(), priority),
                  "The scheduler chose a priority that is not ready");
    const auto send = [&](Frame&& frame) {
        if (wasSelected)
        {
            m_scheduler->OnSelected(frame);
        }
        Transmit(std::move(frame), now);
    };
    if (!Contains(m_queued | m_disciplineReady, priority))
    {
        send(m_source->Pull(priority, now));
        return;
    }
    WaitingFrame next = Dequeue(priority);
    Queue& queue = m_queues[priority];
    queue.bytes -= next.frame.wireBytes;
    TallyQueue(now);
    m_totalQueueBytes -= next.frame.wireBytes;
    m_queueTrace(priority, queue.bytes);
    if (m_owner->OnDequeue(*this, next.frame, next.origin, now))
    {
        send(std::move(next.frame));
    }
}

inline WaitingFrame
Port::Dequeue(uint8_t priority)
{
    RingBuffer<WaitingFrame>& frames = m_queues[priority].frames;
    if (Contains(m_disciplineReady, priority))
    {
        if (std::optional<WaitingFrame> other =
                m_discipline->Pop(priority, frames.IsEmpty() ? nullptr : &frames.GetFront().frame))
        {
            m_disciplineReady = m_discipline->GetReady();
            return std::move(*other);
        }
    }
    if (frames.GetSize() == 1)
    {
        m_queued &= ~MaskOf(priority);
    }
    return frames.Pop();
}

/// @return Whether a frame that has taken its wire time goes no further, for now or for good.
bool
Port::Withholds(Frame& frame, Tick now)
{
    const bool isOfLink = IsLinkControl(frame.kind);
    bool isLost = !m_up || (Contains(m_discarding, frame.priority) && !isOfLink);
    if (m_retry != nullptr && !isOfLink && (!isLost || m_retry->IsReplaying()))
    {
        const bool wasReplaying = m_retry->IsReplaying();
        const LinkRetry::Fate fate = m_retry->Attempt(frame, m_freeAt);
        if (wasReplaying != m_retry->IsReplaying())
        {
            UpdateHeld(now);
        }
        if (fate == LinkRetry::Fate::KEPT)
        {
            return true;
        }
        isLost = isLost || fate == LinkRetry::Fate::FLUSHED;
    }
    if (isLost)
    {
        ++m_counters.discardedFrames;
        m_discardTrace(frame);
    }
    return isLost;
}

void
Port::Transmit(Frame&& frame, Tick now)
{
    NS_ASSERT_MSG(now >= m_freeAt, "Two frames overlap on the wire");
    m_freeAt = now + m_serializer.Take(frame.wireBytes);
    if (m_mayWithhold && Withholds(frame, now))
    {
        return;
    }
    if (m_countFrames && !IsLinkControl(frame.kind))
    {
        m_flowControl->OnTransmit(frame, now);
    }
    ++m_counters.sentFrames;
    m_counters.sentBytes += frame.wireBytes;
    m_counters.sentDataFrames += frame.IsData() ? 1 : 0;
    m_txTrace(frame);
    // An arrival at this very instant would depend on which of the two nodes the engine ran first.
    m_peer->Expect(std::move(frame), std::max(m_freeAt + m_delay, now + 1));
}

void
Port::SetBridge(FrameBridge* bridge, uint32_t place)
{
    m_bridge = bridge;
    m_bridgePlace = place;
    m_isStandIn = true;
}

// The one place where a node touches another. Neighbours never run at once.
void
Port::Expect(Frame&& frame, Tick arrival)
{
    if (m_inbound.IsEmpty())
    {
        m_isStandIn ? m_bridge->OnFirstFrame(m_bridgePlace) : m_arrivalTimer.SetFromAfar(arrival);
    }
    m_inbound.Emplace(std::move(frame), arrival);
}

void
Port::ReceiveNext(Tick now)
{
    InFlight arrived = m_inbound.Pop();
    Frame& frame = arrived.frame;
    if (!m_inbound.IsEmpty())
    {
        m_inbound.GetFront().frame.extensions.Prefetch();
        m_arrivalTimer.Set(m_inbound.GetFront().arrival);
    }
    if (m_lossPossible && (!m_up || m_loss.Strikes(frame)))
    {
        ++m_counters.lostFrames;
        RDMA_LOG(g_portLog,
                 DEBUG,
                 "port " << m_index << " loses PSN " << frame.psn << " from node " << frame.source);
        m_lossTrace(frame);
        return;
    }
    ++m_counters.receivedFrames;
    m_rxTrace(frame);
    if (IsLinkControl(frame.kind))
    {
        ReceiveControl(frame, now);
    }
    else if (m_countFrames)
    {
        // The owner may change the frame, and flow control counts what the link carried.
        const Frame carried{static_cast<const FrameFields&>(frame), {}};
        m_owner->Receive(*this, frame, now);
        m_flowControl->OnReceive(carried);
    }
    else
    {
        m_owner->Receive(*this, frame, now);
    }
}

void
Port::ReceiveControl(const Frame& frame, Tick now)
{
    if (frame.kind != FrameKind::LINK_CONTROL)
    {
        m_flowControl->OnControlFrame(frame, now);
        return;
    }
    for (const Ptr<LinkProtocol>& protocol : m_protocols)
    {
        protocol->OnControlFrame(frame, now);
    }
}

} // namespace ns3::rdma
