// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_BATCHED_SIMULATOR_IMPL_H
#define RDMA_BATCHED_SIMULATOR_IMPL_H

#include "rdma-due-times.h"
#include "rdma-event-queue.h"
#include "rdma-hot-memory.h"

#include "ns3/rdma-process-mail.h"
#include "ns3/rdma-spin-lock.h"
#include "ns3/simulator-impl.h"
#include "ns3/traced-callback.h"

#include <array>
#include <list>
#include <memory>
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
 * at their own time. Traces of different nodes fire out of time order. Threads and MPI processes
 * share the partitions of a window.
 */
class BatchedSimulatorImpl : public SimulatorImpl
{
  public:
    /// ns-3.41 changed this from void to EventId.
    using StopResult = decltype(std::declval<SimulatorImpl&>().Stop(Time()));

    /// The signature of the Share trace source.
    using ShareTracedCallback = void (*)(uint64_t events, uint64_t ofBusiest, double seconds);

    /// The most threads of a process.
    static constexpr uint32_t MAX_THREADS = 1024;

    static TypeId GetTypeId();

    BatchedSimulatorImpl();
    ~BatchedSimulatorImpl() override;
    BatchedSimulatorImpl(const BatchedSimulatorImpl&) = delete;
    BatchedSimulatorImpl& operator=(const BatchedSimulatorImpl&) = delete;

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

    /// @return What carries frames between processes; null until somebody sets it.
    Ptr<ProcessMail>& GetMail();

  protected:
    void DoDispose() override;

  private:
    friend class Agenda;

    struct alignas(64) Partition
    {
        EventQueue events;
        EventKey lastRun{0, 0};
        uint8_t side{0};
        bool isOwn{true}; ///< This process runs it.
        SpinLock lock{};  ///< Held by a neighbour that wakes it.
        HotMemory hot{};
    };

    /// What each thread has for itself.
    struct Lane
    {
        Tick now;
        Partition* running; ///< Null outside a turn.
        Partition* visited; ///< The neighbour whose lock it holds.
        uint64_t nextSerial;
        uint64_t eventCount;
        uint32_t context;
        bool isScripted; ///< Of the running event.
        bool isShared;   ///< Other threads are running too.
    };

    /// While one exists, the running node may wake a neighbour.
    class Visit
    {
      public:
        Visit(BatchedSimulatorImpl* engine, uint32_t node)
        {
            if (g_lane.isShared && &engine->GetPartition(node) != g_lane.running)
            {
                g_lane.visited = &engine->GetPartition(node);
                g_lane.visited->lock.Acquire();
            }
        }

        ~Visit()
        {
            if (g_lane.visited != nullptr)
            {
                std::exchange(g_lane.visited, nullptr)->lock.Release();
            }
        }

        Visit(const Visit&) = delete;
        Visit& operator=(const Visit&) = delete;
    };

    struct Sharing;
    struct Outlook;

    /**
     * Lets the running event stand in for one that it would schedule for itself.
     * @return True, with the clock moved to `time`, if that event would have been the next to run.
     */
    bool TryAdvance(Tick time) const
    {
        if (time >= m_windowEnd.time || g_lane.running == nullptr ||
            time >= g_lane.running->events.GetNextKey().time)
        {
            return false;
        }
        g_lane.now = time;
        ++g_lane.eventCount;
        return true;
    }

    /// @return Whether the running event is its partition's last in this window.
    bool EndsTurn() const
    {
        return g_lane.running == nullptr || !(g_lane.running->events.GetNextKey() < m_windowEnd);
    }

    /// @return What is prefetched before the running partition's turns; null between windows.
    HotMemory* GetHotMemory() const
    {
        return g_lane.running != nullptr && m_prefetches ? &g_lane.running->hot : nullptr;
    }

    /// Lists what scheduling an event for a node touches.
    void ListHotMemory(uint32_t node, HotMemory& hot) const;

    Partition& GetPartition(uint32_t context);
    const Partition& GetPartition(uint32_t context) const;
    EventKey Insert(uint32_t context, Tick delay, EventImpl* event, bool isScripted);
    uint32_t GetSlot(const Partition& partition) const;
    void Rank(const Partition& partition);
    Tick GetEarliest() const;
    std::vector<EventQueue::Entry> TakeAllEvents();
    void Repartition();

    // In rdma-batched-windows.cc.
    void RunAlone();
    void RunGlobalEvent();
    void RunWindow(const std::array<Tick, 2>& earliest, EventKey limit);
    void CatchUp(EventKey end);
    void RunSide(uint8_t side, EventKey end);
    void RunDueTurns();
    EventKey RunTurns(const uint32_t* first, const uint32_t* end);
    static void RunNext(Partition& partition);

    // In rdma-batched-threads.cc.
    void PrepareSharing(std::vector<std::size_t> colours,
                        const std::vector<EventQueue::Entry>& pending);
    bool TryToShare(Tick earliest);
    void ShareTurns();
    void ShareColour(const std::vector<uint32_t>& slots);

    // In rdma-batched-processes.cc.
    void RunWithOthers();
    void RunInstant(Tick time);
    Outlook Exchange();

    [[gnu::tls_model("initial-exec")]] static __thread Lane g_lane;

    Time m_minLookahead;
    Time m_maxWindow;
    bool m_leapfrogs{false};
    bool m_prefetches{false};
    uint32_t m_threads{1};
    uint32_t m_minSharedEvents{0};
    TracedCallback<> m_windowTrace;
    TracedCallback<uint64_t, uint64_t, double> m_shareTrace;

    Partition m_global; ///< Events of no node, and of nodes that have no partition yet.
    std::vector<Partition> m_partitions;
    std::vector<uint32_t> m_partitionOfNode;
    uint32_t m_knownChannels{0};
    std::array<DueTimes, 2> m_sides; ///< The next event of each partition.
    std::vector<uint32_t> m_due;
    std::list<EventId> m_destroyEvents;

    Tick m_lookahead{0};
    bool m_hasSides{false};
    bool m_isInWindow{false};
    uint8_t m_runningSide{0};
    EventKey m_windowEnd{0, 0};
    EventKey m_otherSideEnd{0, 0}; ///< How far the side that is not running may have come.
    EventKey m_caughtUpTo{0, 0};   ///< No event of a node is left before it.
    bool m_stop{false};

    std::unique_ptr<Sharing> m_sharing; ///< Only during a run on several threads.
    bool m_hasWarned{false};
    Ptr<ProcessMail> m_mail;
    std::vector<Processes::Letter> m_outgoing;
    std::vector<Processes::Letter> m_incoming;
};

} // namespace ns3::rdma

#endif // RDMA_BATCHED_SIMULATOR_IMPL_H
