// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-batched-simulator-impl.h"

#include "rdma-batched-sharing.h"
#include "rdma-partition-plan.h"

#include "ns3/abort.h"
#include "ns3/boolean.h"
#include "ns3/channel-list.h"
#include "ns3/global-value.h"
#include "ns3/make-event.h"
#include "ns3/node-list.h"
#include "ns3/string.h"
#include "ns3/trace-source-accessor.h"
#include "ns3/uinteger.h"

#include <algorithm>

namespace ns3::rdma
{

// The usual model for a shared library would make a call of every look at the clock.
[[gnu::tls_model("initial-exec")]] __thread BatchedSimulatorImpl::Lane BatchedSimulatorImpl::g_lane;

NS_OBJECT_ENSURE_REGISTERED(BatchedSimulatorImpl);

TypeId
BatchedSimulatorImpl::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::rdma::BatchedSimulatorImpl")
            .SetParent<SimulatorImpl>()
            .SetGroupName("GpuRdma")
            .AddConstructor<BatchedSimulatorImpl>()
            .AddAttribute("MinLookahead",
                          "Nodes joined by a shorter delay share a partition, because windows that "
                          "short would hold too few events to pay.",
                          StringValue("100ns"),
                          MakeTimeAccessor(&BatchedSimulatorImpl::m_minLookahead),
                          MakeTimeChecker(Time(0)))
            .AddAttribute(
                "MaxWindow",
                "The longest window, which bounds how late a stop called from a node takes effect.",
                StringValue("100us"),
                MakeTimeAccessor(&BatchedSimulatorImpl::m_maxWindow),
                MakeTimeChecker(Time(0)))
            .AddAttribute("Leapfrog",
                          "Whether the odd and even tiers of a network take turns, each running "
                          "ahead of the other. That doubles the windows, but an event for a node "
                          "that is no neighbour then needs twice the delay.",
                          BooleanValue(false),
                          MakeBooleanAccessor(&BatchedSimulatorImpl::m_leapfrogs),
                          MakeBooleanChecker())
            .AddAttribute("Prefetch",
                          "Whether a node's memory is fetched while the node before it runs.",
                          BooleanValue(true),
                          MakeBooleanAccessor(&BatchedSimulatorImpl::m_prefetches),
                          MakeBooleanChecker())
            .AddAttribute("Threads",
                          "How many threads run the nodes. No result depends on it.",
                          UintegerValue(1),
                          MakeUintegerAccessor(&BatchedSimulatorImpl::m_threads),
                          MakeUintegerChecker<uint32_t>(1, MAX_THREADS))
            .AddAttribute("MinSharedEvents",
                          "Threads share a window only if it is likely to have so many events "
                          "for each of them, besides those of its busiest partition.",
                          UintegerValue(50),
                          MakeUintegerAccessor(&BatchedSimulatorImpl::m_minSharedEvents),
                          MakeUintegerChecker<uint32_t>())
            .AddTraceSource("Share",
                            "Threads have run partitions together: their events, those of the "
                            "busiest, and the seconds on the clock.",
                            MakeTraceSourceAccessor(&BatchedSimulatorImpl::m_shareTrace),
                            "ns3::rdma::BatchedSimulatorImpl::ShareTracedCallback")
            .AddTraceSource("Window",
                            "A window has ended. A sink may call Simulator::Stop(), but nodes may "
                            "be at different times.",
                            MakeTraceSourceAccessor(&BatchedSimulatorImpl::m_windowTrace),
                            "ns3::TracedValueCallback::Void");
    return tid;
}

BatchedSimulatorImpl::BatchedSimulatorImpl()
{
    g_lane = {0, nullptr, nullptr, EventId::UID::VALID, 0, Simulator::NO_CONTEXT, true, false};
    Threads::GetConfinement().clear();
}

BatchedSimulatorImpl::~BatchedSimulatorImpl() = default;

Ptr<ProcessMail>&
BatchedSimulatorImpl::GetMail()
{
    return m_mail;
}

void
BatchedSimulatorImpl::Enable()
{
    GlobalValue::Bind("SimulatorImplementationType", StringValue(GetTypeId().GetName()));
    NS_ABORT_MSG_UNLESS(DynamicCast<BatchedSimulatorImpl>(Simulator::GetImplementation()),
                        "BatchedSimulatorImpl::Enable() must come before the first node or event");
}

void
BatchedSimulatorImpl::DoDispose()
{
    for (const EventQueue::Entry& entry : TakeAllEvents())
    {
        entry.event->Unref();
    }
    SimulatorImpl::DoDispose();
}

void
BatchedSimulatorImpl::Destroy()
{
    while (!m_destroyEvents.empty())
    {
        const EventId id = m_destroyEvents.front();
        m_destroyEvents.pop_front();
        id.PeekEventImpl()->Invoke();
    }
}

const BatchedSimulatorImpl::Partition&
BatchedSimulatorImpl::GetPartition(uint32_t context) const
{
    return context < m_partitionOfNode.size() ? m_partitions[m_partitionOfNode[context]] : m_global;
}

BatchedSimulatorImpl::Partition&
BatchedSimulatorImpl::GetPartition(uint32_t context)
{
    return const_cast<Partition&>(std::as_const(*this).GetPartition(context));
}

uint32_t
BatchedSimulatorImpl::GetSlot(const Partition& partition) const
{
    return static_cast<uint32_t>(&partition - m_partitions.data());
}

void
BatchedSimulatorImpl::Rank(const Partition& partition)
{
    // NEVER stands for no event, so one at the end of the clock ranks just before it.
    if (const EventKey next = partition.events.GetNextKey();
        next < NO_EVENT && &partition != &m_global && &partition != g_lane.running &&
        partition.isOwn)
    {
        DueTimes& times = m_sides[partition.side];
        const Tick time = std::min(next.time, NEVER - 1);
        g_lane.isShared ? times.AdvanceAtomically(GetSlot(partition), time)
                        : times.Advance(GetSlot(partition), time);
    }
}

Tick
BatchedSimulatorImpl::GetEarliest() const
{
    return std::min(m_sides[0].GetEarliest(), m_sides[1].GetEarliest());
}

void
BatchedSimulatorImpl::ListHotMemory(uint32_t node, HotMemory& hot) const
{
    const Partition& partition = GetPartition(node);
    hot.Add(partition.events);
    partition.events.ListHotMemory(hot);
}

EventKey
BatchedSimulatorImpl::Insert(uint32_t context, Tick delay, EventImpl* event, bool isScripted)
{
    NS_ABORT_MSG_IF(delay < 0 || delay > NEVER - g_lane.now,
                    "An event was scheduled in the past, or beyond the end of the clock");
    // An EventId keeps only the low 32 bits, and ns-3 reserves their smallest values.
    if (static_cast<uint32_t>(g_lane.nextSerial) == 0)
    {
        g_lane.nextSerial += EventId::UID::VALID;
    }
    const EventKey key{g_lane.now + delay, g_lane.nextSerial++};
    Partition& partition = GetPartition(context);
    NS_ABORT_MSG_IF(
        m_isInWindow && &partition != g_lane.running &&
            key < (&partition == &m_global || partition.side == m_runningSide ? m_windowEnd
                                                                              : m_otherSideEnd),
        "Node "
            << g_lane.context << " scheduled an event for "
            << (&partition == &m_global ? "no node" : "node " + std::to_string(context)) << " only "
            << TimeStep(delay).As(Time::NS) << " ahead, but BatchedSimulatorImpl lets nodes drift "
            << TimeStep(m_hasSides ? 2 * m_lookahead : m_lookahead).As(Time::NS)
            << " apart. Reach other nodes through a channel, or use ns3::DefaultSimulatorImpl.");
    if (g_lane.isShared && &partition != g_lane.running && &partition != g_lane.visited)
    {
        Threads::InOrder([this, context, delay, event, isScripted] {
            Insert(context, delay, event, isScripted);
        });
        return key;
    }
    if (isScripted && m_sharing && &partition != &m_global)
    {
        m_sharing->scriptedTimes.insert(key.time);
    }
    const bool isFirst = key < partition.events.GetNextKey();
    partition.events.Push({key, event, context, isScripted});
    if (isFirst)
    {
        Rank(partition);
    }
    return key;
}

EventId
BatchedSimulatorImpl::Schedule(const Time& delay, EventImpl* event)
{
    const EventKey key = Insert(g_lane.context, delay.GetTimeStep(), event, g_lane.isScripted);
    return {event,
            static_cast<uint64_t>(key.time),
            g_lane.context,
            static_cast<uint32_t>(key.serial)};
}

void
BatchedSimulatorImpl::ScheduleWithContext(uint32_t context, const Time& delay, EventImpl* event)
{
    Insert(context, delay.GetTimeStep(), event, g_lane.isScripted);
}

EventId
BatchedSimulatorImpl::ScheduleNow(EventImpl* event)
{
    return Schedule(Time(0), event);
}

EventId
BatchedSimulatorImpl::ScheduleDestroy(EventImpl* event)
{
    const Threads::Lock lock;
    return m_destroyEvents.emplace_back(Ptr<EventImpl>(event, false),
                                        g_lane.now,
                                        Simulator::NO_CONTEXT,
                                        EventId::UID::DESTROY);
}

void
BatchedSimulatorImpl::Stop()
{
    Threads::InOrder([this] { m_stop = true; });
}

BatchedSimulatorImpl::StopResult
BatchedSimulatorImpl::Stop(const Time& delay)
{
    const Tick restOfWindow = m_isInWindow ? m_windowEnd.time - g_lane.now : 0;
    EventImpl* event = MakeEvent([this] { m_stop = true; });
    const EventKey key =
        Insert(Simulator::NO_CONTEXT, std::max(delay.GetTimeStep(), restOfWindow), event, false);
    // NOLINTNEXTLINE(readability-avoid-return-with-void-value): it is void in older ns-3
    return static_cast<StopResult>(
        EventId(event, key.time, Simulator::NO_CONTEXT, static_cast<uint32_t>(key.serial)));
}

void
BatchedSimulatorImpl::Remove(const EventId& id)
{
    if (id.GetUid() == EventId::UID::DESTROY)
    {
        m_destroyEvents.remove(id);
    }
    else if (!IsExpired(id))
    {
        Partition& partition = GetPartition(id.GetContext());
        id.PeekEventImpl()->Cancel();
        if ((g_lane.isShared && &partition != g_lane.running) ||
            !partition.events.Erase(id.GetUid()))
        {
            return;
        }
        if (&partition != &m_global && &partition != g_lane.running)
        {
            m_sides[partition.side].Set(GetSlot(partition), NEVER);
            Rank(partition);
        }
        id.PeekEventImpl()->Unref();
    }
}

void
BatchedSimulatorImpl::Cancel(const EventId& id)
{
    if (!IsExpired(id))
    {
        id.PeekEventImpl()->Cancel();
    }
}

bool
BatchedSimulatorImpl::IsExpired(const EventId& id) const
{
    if (id.PeekEventImpl() == nullptr || id.PeekEventImpl()->IsCancelled())
    {
        return true;
    }
    if (id.GetUid() == EventId::UID::DESTROY)
    {
        return std::find(m_destroyEvents.begin(), m_destroyEvents.end(), id) ==
               m_destroyEvents.end();
    }
    // The event's own partition may be ahead of the caller's clock, or behind it.
    const uint32_t age = static_cast<uint32_t>(g_lane.nextSerial) - id.GetUid();
    const EventKey key{static_cast<Tick>(id.GetTs()), g_lane.nextSerial - age};
    return !(GetPartition(id.GetContext()).lastRun < key);
}

std::vector<EventQueue::Entry>
BatchedSimulatorImpl::TakeAllEvents()
{
    std::vector<EventQueue::Entry> all = m_global.events.TakeAll();
    for (Partition& partition : m_partitions)
    {
        const std::vector<EventQueue::Entry> some = partition.events.TakeAll();
        all.insert(all.end(), some.begin(), some.end());
        m_global.lastRun = std::max(m_global.lastRun, partition.lastRun);
    }
    return all;
}

void
BatchedSimulatorImpl::Repartition()
{
    PartitionPlan plan = PlanPartitions(m_minLookahead);
    const std::vector<EventQueue::Entry> pending = TakeAllEvents();
    m_hasSides = m_leapfrogs && !plan.sideOfPartition.empty();
    m_lookahead =
        std::max<Tick>(1,
                       std::min(plan.lookahead, m_maxWindow.GetTimeStep() / (m_hasSides ? 2 : 1)));
    m_partitionOfNode = std::move(plan.partitionOfNode);
    m_knownChannels = ChannelList::GetNChannels();
    m_partitions.assign(plan.partitions, Partition{{}, m_global.lastRun});
    for (const EventQueue::Entry& entry : pending)
    {
        GetPartition(entry.context).events.Push(entry);
    }
    m_sides.fill(DueTimes(plan.partitions));
    for (uint32_t node = 0; Processes::GetCount() > 1 && node < m_partitionOfNode.size(); ++node)
    {
        GetPartition(node).isOwn = Processes::Runs(NodeList::GetNode(node));
    }
    for (Partition& partition : m_partitions)
    {
        partition.side = m_hasSides ? plan.sideOfPartition[GetSlot(partition)] : 0;
        Rank(partition);
    }
    if (m_threads > 1)
    {
        PrepareSharing(std::move(plan.colourOfPartition), pending);
    }
}

void
BatchedSimulatorImpl::Run()
{
    const auto leave = [this] {
        m_sharing.reset();
        m_isInWindow = false;
        g_lane.running = nullptr;
        g_lane.context = Simulator::NO_CONTEXT;
        g_lane.isScripted = true;
    };
    m_stop = false;
    try
    {
        Repartition();
        Processes::GetCount() > 1 ? RunWithOthers() : RunAlone();
    }
    catch (...)
    {
        leave();
        throw;
    }
    leave();
}

bool
BatchedSimulatorImpl::IsFinished() const
{
    return m_stop || (GetEarliest() == NEVER && m_global.events.GetNextKey() == NO_EVENT);
}

Time
BatchedSimulatorImpl::Now() const
{
    return TimeStep(g_lane.now);
}

Time
BatchedSimulatorImpl::GetDelayLeft(const EventId& id) const
{
    return TimeStep(IsExpired(id) ? 0
                                  : std::max<Tick>(0, static_cast<Tick>(id.GetTs()) - g_lane.now));
}

Time
BatchedSimulatorImpl::GetMaximumSimulationTime() const
{
    return TimeStep(NEVER);
}

void
BatchedSimulatorImpl::SetScheduler(ObjectFactory /* schedulerFactory */)
{
}

uint32_t
BatchedSimulatorImpl::GetSystemId() const
{
    return Processes::GetOwn();
}

uint32_t
BatchedSimulatorImpl::GetContext() const
{
    return g_lane.context;
}

uint64_t
BatchedSimulatorImpl::GetEventCount() const
{
    return g_lane.eventCount;
}

} // namespace ns3::rdma
