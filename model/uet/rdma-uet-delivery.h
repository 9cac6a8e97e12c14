// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_UET_DELIVERY_H
#define RDMA_UET_DELIVERY_H

#include "ns3/rdma-ring-buffer.h"
#include "ns3/rdma-scoreboard.h"

#include <set>

namespace ns3::rdma
{

/**
 * @ingroup gpu-rdma
 * Ultra Ethernet's reliable unordered delivery (RUD). Packets are placed as they come, and only
 * those are sent again that were trimmed, overtaken by many others, or not answered in time.
 */
class UnorderedDelivery : public Scoreboard
{
  public:
    static TypeId GetTypeId();

    UnorderedDelivery() = default;
    UnorderedDelivery(const UnorderedDelivery& prototype);
    UnorderedDelivery& operator=(const UnorderedDelivery&) = delete;
    ~UnorderedDelivery() override = default;

    Ptr<LossRecovery> Fork() const override;
    bool PlacesEarlyPackets() const override;
    std::optional<FrameKind> OnArrival(const Receipt& receipt) override;
    void Describe(const Receipt& receipt, Frame& ack) const override;

    void OnSend(uint64_t packet, const Frame& frame) override;
    uint64_t OnAnswer(const Answer& answer, Losses& losses) override;
    void OnAcknowledged(uint64_t awaited) override;
    void OnAllRefused() override;
    void OnSilenceSince(Tick sentBy, Losses& losses) override;
    std::optional<uint64_t> FindLost() const override;
    Tick GetDueSince() const override;
    bool HasAsked() const override;
    uint64_t GetFlightBytes() const override;
    uint64_t GetLostBytes() const override;
    Time GetTimeout(const FabricScale& scale) const override;

  protected:
    /// Sends all from a packet on again, without counting them as lost.
    void GoBackTo(uint64_t packet);

    /// @return When the awaited packet last left, or NEVER if it is not on its way.
    Tick GetAwaitedDeparture() const;

    /// Takes the awaited packet for lost, if it is on its way.
    void LoseAwaited(LossSample::Cause cause, Losses& losses);

  private:
    enum class State : uint8_t
    {
        FLYING,
        ARRIVED,
        LOST,
    };

    struct Record
    {
        Tick sentAt;
        uint16_t bytes;
        uint16_t entropy;
        State state;
    };

    struct Departure
    {
        uint64_t packet;
        Tick time;
    };

    /// @return Null for one that is acknowledged, or was never sent.
    Record* Find(uint64_t packet);

    bool IsCurrent(const Departure& departure);
    void Change(uint64_t packet, Record& record, State state);
    void Lose(uint64_t packet, LossSample::Cause cause, bool marked, Losses& losses);
    void ReadSack(const Answer& answer);
    void FindOvertaken(const Answer& answer, Losses& losses);
    void DropStaleDepartures();

    Time m_givenTimeout;

    // At the receiver.
    uint64_t m_unansweredBytes{0};
    bool m_owesAnswer{false}; ///< Once the gaps behind a packet that asked have filled.

    // At the sender.
    uint64_t m_first{0}; ///< The packet of the first record.
    RingBuffer<Record> m_records;
    RingBuffer<Departure> m_departures;
    RingBuffer<Departure> m_requests; ///< Those that asked for an answer.
    std::set<uint64_t> m_lost;
    Tick m_latestAnswered{-1}; ///< When the latest packet to draw an answer had left.
    uint64_t m_flyingBytes{0};
    uint64_t m_lostBytes{0};
    uint64_t m_arrivedPackets{0}; ///< Since the start, as are the next three.
    uint64_t m_arrivedBytes{0};
    uint64_t m_reportedPackets{0}; ///< By the receiver's count, which no bitmap limits.
    uint64_t m_creditedBytes{0};   ///< That OnAnswer() has returned.
    uint32_t m_mtu{0};
};

/**
 * @ingroup gpu-rdma
 * Ultra Ethernet's reliable ordered delivery (ROD). An early packet is discarded and draws a NACK,
 * from which the sender goes back.
 */
class OrderedDelivery : public UnorderedDelivery
{
  public:
    static TypeId GetTypeId();

    Ptr<LossRecovery> Fork() const override;
    bool PlacesEarlyPackets() const override;
    std::optional<FrameKind> OnArrival(const Receipt& receipt) override;
    uint64_t OnAnswer(const Answer& answer, Losses& losses) override;
    void OnSilenceSince(Tick sentBy, Losses& losses) override;

  private:
    void GoBackAfter(const Losses& losses);
};

} // namespace ns3::rdma

#endif // RDMA_UET_DELIVERY_H
