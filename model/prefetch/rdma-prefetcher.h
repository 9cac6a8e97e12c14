// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_PREFETCHER_H
#define RDMA_PREFETCHER_H

#include "ns3/rdma-hot-memory.h"
#include "ns3/rdma-nic-core.h"
#include "ns3/rdma-switch.h"

#include <vector>

namespace ns3::rdma
{

class Courier;
class Messenger;
class ScheduledCollective;

/**
 * @ingroup gpu-rdma
 * Knows which members of ports, switches, NICs and ranks each frame touches. It lists them for the
 * engine to fetch before a node's turn, and on a NIC with many queue pairs fetches them packet by
 * packet. A wrong guess costs only time.
 */
class Prefetcher : public HotSource, private Arbiter::Lookout
{
  public:
    /// Gives a host or a switch one.
    static void Install(const Ptr<Node>& node);

    /// Use Install().
    Prefetcher(const Switch* device, NicCore* nic);

    void List(HotMemory& hot, uint32_t turns) override;
    void Scout() override;

  private:
    /// A port's counters at the last listing.
    struct Seen
    {
        uint32_t sent{0};
        uint32_t received{0};
    };

    void ListSwitch(HotMemory& hot, uint32_t turns);
    void ListNic(HotMemory& hot, uint32_t turns);
    bool ListPort(const Port& port, std::size_t place, HotMemory& hot, uint32_t turns);
    static void ListFlowControl(const FlowControl& control, HotMemory& hot);
    static void ListQueuePair(const QueuePairBase& base, HotMemory& hot);

    // A NIC with many queue pairs fetches them as it goes: see rdma-queue-pair-prefetch.cc.
    void OnSend(const Arbiter::Rotation& rotation) override;
    void OnReceive(const Port& port) override;
    void FetchNumber(const Port& port, uint32_t place) const;
    void FetchQueuePair(const Port& port, uint32_t place) const;
    const Requester* FindAnswered(const Port& port, uint32_t place) const;
    void FetchRequester(const Port& port, uint32_t place) const;
    void FetchForAnswer(const Port& port, uint32_t place) const;
    static void FetchForSending(const Sender& sender);
    static void FetchControl(const Requester& requester);

    // What lies above the NIC is in rdma-rank-prefetch.cc.
    void ListRank(HotMemory& hot, uint32_t turns);
    static void ListMessages(const QueuePairBase& base, HotMemory& hot);
    static void ListCourier(const Courier& courier, HotMemory& hot);
    static void ListCollective(const ScheduledCollective& collective, HotMemory& hot);

    /// @return Where the members of an object's subclass begin.
    template <typename Base>
    static const char* FindDerivedPart(const Base* object)
    {
        return reinterpret_cast<const char*>(object) + sizeof(Base);
    }

    template <typename T>
    static void ListIfShort(const RingBuffer<T>& buffer, HotMemory& hot)
    {
        constexpr uint32_t SHORT = 2;
        hot.AddRange(buffer.m_items,
                     buffer.m_items + (buffer.m_capacity <= SHORT ? buffer.m_capacity : 0));
    }

    /// Among more queue pairs or peers, the last to be used is unlikely to be the next.
    static constexpr std::size_t FEW = 8;

    const Switch* m_switch;
    NicCore* m_nic;
    std::vector<Seen> m_seen;
    int64_t m_seenWrites{0}; ///< By the rank, at the last listing.
};

} // namespace ns3::rdma

#endif // RDMA_PREFETCHER_H
