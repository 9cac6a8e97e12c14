// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-uet-delivery.h"

#include "rdma-uet-queues.h"

#include "ns3/rdma-psn.h"
#include "ns3/rdma-transport-extensions.h"
#include "ns3/string.h"

#include <algorithm>
#include <utility>

namespace ns3::rdma
{

NS_OBJECT_ENSURE_REGISTERED(UnorderedDelivery);

TypeId
UnorderedDelivery::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::rdma::UnorderedDelivery")
            .SetParent<Scoreboard>()
            .SetGroupName("GpuRdma")
            .AddConstructor<UnorderedDelivery>()
            .AddAttribute("Timeout",
                          "The first timeout of a packet. Zero means 15 us and six full queues.",
                          StringValue("0s"),
                          MakeTimeAccessor(&UnorderedDelivery::m_givenTimeout),
                          MakeTimeChecker(Time(0), Seconds(1000)));
    return tid;
}

UnorderedDelivery::UnorderedDelivery(const UnorderedDelivery& prototype)
    : Scoreboard(prototype),
      m_givenTimeout(prototype.m_givenTimeout)
{
}

Ptr<LossRecovery>
UnorderedDelivery::Fork() const
{
    return CopyObject<UnorderedDelivery>(this);
}

bool
UnorderedDelivery::PlacesEarlyPackets() const
{
    return true;
}

Time
UnorderedDelivery::GetTimeout(const FabricScale& scale) const
{
    constexpr double QUEUES = 6;
    return !m_givenTimeout.IsZero()
               ? m_givenTimeout
               : MicroSeconds(15) +
                     Seconds(QUEUES * 8 * UetQueues::GetUsualBytes(scale) / scale.hostRate);
}

std::optional<FrameKind>
UnorderedDelivery::OnArrival(const Receipt& receipt)
{
    const Frame& frame = receipt.frame;
    m_unansweredBytes += frame.payloadBytes;
    m_owesAnswer = m_owesAnswer || frame.ackRequest;
    const bool isFirst = receipt.awaited + receipt.early.size() == 1;
    const bool isSettled = receipt.early.empty() && std::exchange(m_owesAnswer, false);
    if (receipt.isNew && !isFirst && !isSettled && !frame.ackRequest && frame.ecn != Ecn::MARKED &&
        m_unansweredBytes < receipt.ackEveryBytes)
    {
        return std::nullopt;
    }
    m_unansweredBytes = 0;
    return FrameKind::ACK;
}

void
UnorderedDelivery::Describe(const Receipt& receipt, Frame& ack) const
{
    if (receipt.early.empty())
    {
        return;
    }
    const uint64_t base =
        std::max(receipt.packet + 1, receipt.awaited + 1 + SelectiveAck::BITS) - SelectiveAck::BITS;
    SelectiveAck sack{static_cast<uint32_t>(receipt.early.size()),
                      static_cast<uint32_t>(base - receipt.awaited),
                      0};
    for (auto held = receipt.early.lower_bound(base);
         held != receipt.early.end() && held->first < base + SelectiveAck::BITS;
         ++held)
    {
        sack.bitmap |= uint64_t{1} << (held->first - base);
    }
    ack.Add(sack);
}

UnorderedDelivery::Record*
UnorderedDelivery::Find(uint64_t packet)
{
    return packet - m_first < m_records.GetSize() ? &m_records[packet - m_first] : nullptr;
}

void
UnorderedDelivery::Change(uint64_t packet, Record& record, State state)
{
    const auto count = [&](State of, int64_t sign) {
        (of == State::FLYING ? m_flyingBytes
         : of == State::LOST ? m_lostBytes
                             : m_arrivedBytes) += sign * record.bytes;
        m_arrivedPackets += of == State::ARRIVED ? sign : 0;
    };
    if (record.state == State::LOST)
    {
        m_lost.erase(packet);
    }
    if (state == State::LOST)
    {
        m_lost.insert(packet);
    }
    count(std::exchange(record.state, state), -1);
    count(state, 1);
}

void
UnorderedDelivery::OnSend(uint64_t packet, const Frame& frame)
{
    if (m_records.IsEmpty())
    {
        m_first = packet;
        m_arrivedPackets = packet;
        m_reportedPackets = packet;
    }
    if (Record* record = Find(packet))
    {
        Change(packet, *record, State::FLYING);
        record->sentAt = frame.timestamp;
        record->entropy = frame.entropy;
    }
    else
    {
        m_records.Push({frame.timestamp, frame.payloadBytes, frame.entropy, State::FLYING});
        m_flyingBytes += frame.payloadBytes;
    }
    m_departures.Push({packet, frame.timestamp});
    if (frame.ackRequest)
    {
        m_requests.Push({packet, frame.timestamp});
    }
}

void
UnorderedDelivery::OnAcknowledged(uint64_t awaited)
{
    for (; m_first < awaited && !m_records.IsEmpty(); ++m_first, m_records.Pop())
    {
        Change(m_first, m_records[0], State::ARRIVED);
    }
    DropStaleDepartures();
}

uint64_t
UnorderedDelivery::OnAnswer(const Answer& answer, Losses& losses)
{
    const Frame& frame = answer.frame;
    m_mtu = answer.mtu;
    OnAcknowledged(answer.awaited);
    if (const auto* trim = frame.Find<TrimReport>())
    {
        const uint64_t packet = answer.awaited + GetPsnDistance(answer.awaitedPsn, trim->psn);
        if (IsCurrent({packet, frame.timestamp}))
        {
            Lose(packet,
                 trim->atLastHop ? LossSample::Cause::TRIMMED_AT_LAST_HOP
                                 : LossSample::Cause::TRIMMED,
                 frame.echoesMark,
                 losses);
        }
    }
    else if (frame.kind == FrameKind::ACK)
    {
        ReadSack(answer);
        FindOvertaken(answer, losses);
    }
    // A receiver that was not ready has let go of what an earlier answer named.
    if (!m_records.IsEmpty() && m_records[0].state == State::ARRIVED)
    {
        Change(m_first, m_records[0], State::LOST);
    }
    DropStaleDepartures();

    const uint64_t arrived = m_arrivedBytes + (m_flyingBytes - GetFlightBytes());
    const bool isNews = frame.kind == FrameKind::ACK && arrived > m_creditedBytes;
    return isNews ? arrived - std::exchange(m_creditedBytes, arrived) : 0;
}

void
UnorderedDelivery::ReadSack(const Answer& answer)
{
    const auto* sack = answer.frame.Find<SelectiveAck>();
    m_latestAnswered = std::max(m_latestAnswered, answer.frame.timestamp);
    m_reportedPackets =
        std::max(m_reportedPackets, answer.awaited + (sack != nullptr ? sack->held : 0));
    for (uint64_t bits = sack != nullptr ? sack->bitmap : 0; bits != 0; bits &= bits - 1)
    {
        const uint64_t packet = answer.awaited + sack->base + __builtin_ctzll(bits);
        if (Record* record = Find(packet); record != nullptr && record->state != State::ARRIVED)
        {
            Change(packet, *record, State::ARRIVED);
        }
    }
}

/// Reordering alone is no loss, unless more than a window has passed a packet.
void
UnorderedDelivery::FindOvertaken(const Answer& answer, Losses& losses)
{
    constexpr double LEAST_PACKETS = 5;
    const double window =
        1.5 * std::min(static_cast<double>(answer.windowBytes), answer.scale.GetBdpBytes());
    const auto* sack = answer.frame.Find<SelectiveAck>();
    if (!answer.mayLoseSilently || sack == nullptr ||
        sack->held < std::max(LEAST_PACKETS, window / answer.mtu))
    {
        return;
    }
    const Tick overtakenBy = answer.frame.timestamp - answer.scale.rtt.GetTimeStep();
    for (DropStaleDepartures();
         !m_departures.IsEmpty() && m_departures.GetFront().time < overtakenBy;
         DropStaleDepartures())
    {
        // One that no bitmap has named may yet be among those that the receiver counts.
        const uint64_t packet = m_departures.GetFront().packet;
        if (packet != m_first && m_reportedPackets > m_arrivedPackets + SelectiveAck::BITS / 8)
        {
            return;
        }
        Lose(packet, LossSample::Cause::OVERTAKEN, false, losses);
    }
}

void
UnorderedDelivery::Lose(uint64_t packet, LossSample::Cause cause, bool marked, Losses& losses)
{
    Record& record = *Find(packet);
    losses.push_back(
        {cause, record.bytes, record.entropy, marked, GetFlightBytes(), record.sentAt});
    Change(packet, record, State::LOST);
}

void
UnorderedDelivery::LoseAwaited(LossSample::Cause cause, Losses& losses)
{
    if (GetAwaitedDeparture() != NEVER)
    {
        Lose(m_first, cause, false, losses);
    }
}

bool
UnorderedDelivery::IsCurrent(const Departure& departure)
{
    const Record* record = Find(departure.packet);
    return record != nullptr && record->state == State::FLYING && record->sentAt == departure.time;
}

void
UnorderedDelivery::DropStaleDepartures()
{
    for (RingBuffer<Departure>* departures : {&m_departures, &m_requests})
    {
        while (!departures->IsEmpty() && !IsCurrent(departures->GetFront()))
        {
            departures->Pop();
        }
    }
}

void
UnorderedDelivery::GoBackTo(uint64_t packet)
{
    for (uint32_t i = packet - m_first; i < m_records.GetSize(); ++i)
    {
        Change(m_first + i, m_records[i], State::LOST);
    }
    m_reportedPackets = m_arrivedPackets;
    m_creditedBytes = std::min(m_creditedBytes, m_arrivedBytes);
    DropStaleDepartures();
}

void
UnorderedDelivery::OnAllRefused()
{
    GoBackTo(m_first);
}

void
UnorderedDelivery::OnSilenceSince(Tick sentBy, Losses& losses)
{
    for (; !m_departures.IsEmpty() && m_departures.GetFront().time <= sentBy; DropStaleDepartures())
    {
        Lose(m_departures.GetFront().packet, LossSample::Cause::TIMED_OUT, false, losses);
    }
    // What the receiver counts beyond that is of no use now, and must not hide what follows.
    m_reportedPackets = m_arrivedPackets;
}

std::optional<uint64_t>
UnorderedDelivery::FindLost() const
{
    return m_lost.empty() ? std::nullopt : std::optional(*m_lost.begin());
}

// A packet that did not ask is owed nothing, until a later one has been answered or has asked.
Tick
UnorderedDelivery::GetDueSince() const
{
    if (!m_departures.IsEmpty() && m_departures.GetFront().time <= m_latestAnswered)
    {
        return m_departures.GetFront().time;
    }
    return HasAsked() ? m_requests.GetFront().time : NEVER;
}

Tick
UnorderedDelivery::GetAwaitedDeparture() const
{
    return !m_records.IsEmpty() && m_records[0].state == State::FLYING ? m_records[0].sentAt
                                                                       : NEVER;
}

bool
UnorderedDelivery::HasAsked() const
{
    return !m_requests.IsEmpty();
}

uint64_t
UnorderedDelivery::GetFlightBytes() const
{
    const uint64_t unnamed = m_reportedPackets - std::min(m_reportedPackets, m_arrivedPackets);
    return m_flyingBytes - std::min(m_flyingBytes, unnamed * m_mtu);
}

uint64_t
UnorderedDelivery::GetLostBytes() const
{
    return m_lostBytes;
}

NS_OBJECT_ENSURE_REGISTERED(OrderedDelivery);

TypeId
OrderedDelivery::GetTypeId()
{
    static TypeId tid = TypeId("ns3::rdma::OrderedDelivery")
                            .SetParent<UnorderedDelivery>()
                            .SetGroupName("GpuRdma")
                            .AddConstructor<OrderedDelivery>();
    return tid;
}

Ptr<LossRecovery>
OrderedDelivery::Fork() const
{
    return CopyObject<OrderedDelivery>(this);
}

bool
OrderedDelivery::PlacesEarlyPackets() const
{
    return false;
}

std::optional<FrameKind>
OrderedDelivery::OnArrival(const Receipt& receipt)
{
    return receipt.packet > receipt.awaited ? FrameKind::NAK
                                            : UnorderedDelivery::OnArrival(receipt);
}

uint64_t
OrderedDelivery::OnAnswer(const Answer& answer, Losses& losses)
{
    const uint64_t arrived = UnorderedDelivery::OnAnswer(answer, losses);
    // The NACKs of packets that left before the awaited one's resend tell nothing new.
    if (answer.frame.kind == FrameKind::NAK && answer.frame.Find<TrimReport>() == nullptr &&
        GetAwaitedDeparture() < answer.frame.timestamp)
    {
        LoseAwaited(LossSample::Cause::OVERTAKEN, losses);
    }
    GoBackAfter(losses);
    return arrived;
}

void
OrderedDelivery::OnSilenceSince(Tick sentBy, Losses& losses)
{
    UnorderedDelivery::OnSilenceSince(sentBy, losses);
    GoBackAfter(losses);
}

void
OrderedDelivery::GoBackAfter(const Losses& losses)
{
    if (!losses.empty())
    {
        GoBackTo(*FindLost());
    }
}

} // namespace ns3::rdma
