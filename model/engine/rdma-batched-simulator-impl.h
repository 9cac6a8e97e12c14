// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_BATCHED_SIMULATOR_IMPL_H
#define RDMA_BATCHED_SIMULATOR_IMPL_H

#include "rdma-due-times.h"
#include "rdma-event-queue.h"
#include "rdma-hot-memory.h"

#include "ns3/simulator-impl.h"
#include "ns3/traced-callback.h"

#include <array>
#include <list>
#include <utility>
#include <vector>

namespace ns3::rdma
{

/**
 * @ingroup gpu-rdma
 * A simulator that runs one partition of nodes at a time, so that a node's state stays in cache.
 *
 * Time advances in windows no longer than the shortest delay between partitions, within which no
 * partition can affect another. Events with no node context run between windows and see every node
 * at their own time. Traces of different nodes fire out of time order.
 */
class BatchedSimulatorImpl : public SimulatorImpl
{
  public:
    /// ns-3.41 changed this from void to EventId.
    using StopResult = decltype(std::declval<SimulatorImpl&>().Stop(Time()));

    static TypeId GetTypeId();

    /// Selects this engine. Call it before creating a node or scheduling an event.
    static void Enable();

    void Destroy() override;
    bool IsFinished() const override;
    /// Called from a node, it takes effect at the end of the window.
    void Stop() override;
    StopResult Stop(const Time& delay) override;
    EventId Schedule(const Time& delay, EventImpl* event) override;
    void ScheduleWithContext(uint32_t context, const Time& delay, EventImpl* event) override;
    EventId ScheduleNow(EventImpl* event) override;
    EventId ScheduleDestroy(EventImpl* event) override;
    void Remove(const EventId& id) override;
    void Cancel(const EventId& id) override;
    bool IsExpired(const EventId& id) const override;
    void Run() override;
    Time Now() const override;
    Time GetDelayLeft(const EventId& id) const override;
    Time GetMaximumSimulationTime() const override;
    /// Does nothing: partitions have queues of their own kind.
    void SetScheduler(ObjectFactory schedulerFactory) override;
    uint32_t GetSystemId() const override;
    uint32_t GetContext() const override;
    uint64_t GetEventCount() const override;

    /**
     * Lets the running event stand in for one that it would schedule for itself.
     * @return True, with the clock moved to `time`, if that event would have been the next to run.
     */
    bool TryAdvance(Tick time)
    {
        if (time >= m_windowEnd.time || m_running == nullptr ||
            time >= m_running->events.GetNextKey().time)
        {
            return false;
        }
        m_now = time;
        ++m_eventCount;
        return true;
    }

    /// @return Whether the running event is its partition's last in this window.
    bool EndsTurn() const
    {
        return m_running == nullptr || !(m_running->events.GetNextKey() < m_windowEnd);
    }

    /// @return What is prefetched before the running partition's turns; null between windows.
    HotMemory* GetHotMemory()
    {
        return m_running != nullptr && m_prefetches ? &m_running->hot : nullptr;
    }

    /// Lists what scheduling an event for a node touches.
    void ListHotMemory(uint32_t node, HotMemory& hot) const;

  protected:
    void DoDispose() override;

  private:
    struct alignas(64) Partition
    {
        EventQueue events;
        EventKey lastRun{0, 0};
        uint8_t side{0};
        HotMemory hot{};
    };

    Partition& GetPartition(uint32_t context);
    const Partition& GetPartition(uint32_t context) const;
    EventKey Insert(uint32_t context, Tick delay, EventImpl* event);
    uint32_t GetSlot(const Partition& partition) const;
    void Rank(const Partition& partition);
    Tick GetEarliest() const;
    std::vector<EventQueue::Entry> TakeAllEvents();
    void Repartition();
    void RunWindow();
    void CatchUp(EventKey end);
    void RunSide(uint8_t side, EventKey end);
    void RunNext(Partition& partition);

    Time m_minLookahead;
    Time m_maxWindow;
    bool m_leapfrogs{false};
    bool m_prefetches{false};
    TracedCallback<> m_windowTrace;

    Partition m_global; ///< Events of no node, and of nodes that have no partition yet.
    std::vector<Partition> m_partitions;
    std::vector<uint32_t> m_partitionOfNode;
    uint32_t m_knownChannels{0};
    std::array<DueTimes, 2> m_sides; ///< The next event of each partition.
    std::vector<uint32_t> m_due;
    std::list<EventId> m_destroyEvents;

    Tick m_lookahead{0};
    bool m_hasSides{false};
    EventKey m_windowEnd{0, 0};
    EventKey m_otherSideEnd{0, 0}; ///< How far the side that is not running may have come.
    EventKey m_caughtUpTo{0, 0};   ///< No event of a node is left before it.
    Partition* m_running{nullptr}; ///< Null between windows.
    Tick m_now{0};
    uint32_t m_context{Simulator::NO_CONTEXT};
    uint64_t m_nextSerial{EventId::UID::VALID};
    uint64_t m_eventCount{0};
    bool m_stop{false};
};

} // namespace ns3::rdma

#endif // RDMA_BATCHED_SIMULATOR_IMPL_H
