// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-batched-simulator-impl.h"

#include "rdma-partition-plan.h"

#include "ns3/abort.h"
#include "ns3/boolean.h"
#include "ns3/channel-list.h"
#include "ns3/global-value.h"
#include "ns3/make-event.h"
#include "ns3/node-list.h"
#include "ns3/string.h"
#include "ns3/trace-source-accessor.h"

#include <algorithm>

namespace ns3::rdma
{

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
            .AddTraceSource("Window",
                            "A window has ended. A sink may call Simulator::Stop(), but nodes may "
                            "be at different times.",
                            MakeTraceSourceAccessor(&BatchedSimulatorImpl::m_windowTrace),
                            "ns3::TracedValueCallback::Void");
    return tid;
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
        next < NO_EVENT && &partition != &m_global && &partition != m_running)
    {
        m_sides[partition.side].Advance(GetSlot(partition), std::min(next.time, NEVER - 1));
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
BatchedSimulatorImpl::Insert(uint32_t context, Tick delay, EventImpl* event)
{
    NS_ABORT_MSG_IF(delay < 0 || delay > NEVER - m_now,
                    "An event was scheduled in the past, or beyond the end of the clock");
    // An EventId keeps only the low 32 bits, and ns-3 reserves their smallest values.
    if (static_cast<uint32_t>(m_nextSerial) == 0)
    {
        m_nextSerial += EventId::UID::VALID;
    }
    const EventKey key{m_now + delay, m_nextSerial++};
    Partition& partition = GetPartition(context);
    NS_ABORT_MSG_IF(
        m_running != nullptr && &partition != m_running &&
            key < (&partition == &m_global || partition.side == m_running->side ? m_windowEnd
                                                                                : m_otherSideEnd),
        "Node "
            << m_context << " scheduled an event for "
            << (&partition == &m_global ? "no node" : "node " + std::to_string(context)) << " only "
            << TimeStep(delay).As(Time::NS) << " ahead, but BatchedSimulatorImpl lets nodes drift "
            << TimeStep(m_hasSides ? 2 * m_lookahead : m_lookahead).As(Time::NS)
            << " apart. Reach other nodes through a channel, or use ns3::DefaultSimulatorImpl.");
    const bool isFirst = key < partition.events.GetNextKey();
    partition.events.Push({key, event, context});
    if (isFirst)
    {
        Rank(partition);
    }
    return key;
}

EventId
BatchedSimulatorImpl::Schedule(const Time& delay, EventImpl* event)
{
    const EventKey key = Insert(m_context, delay.GetTimeStep(), event);
    return {event, static_cast<uint64_t>(key.time), m_context, static_cast<uint32_t>(key.serial)};
}

void
BatchedSimulatorImpl::ScheduleWithContext(uint32_t context, const Time& delay, EventImpl* event)
{
    Insert(context, delay.GetTimeStep(), event);
}

EventId
BatchedSimulatorImpl::ScheduleNow(EventImpl* event)
{
    return Schedule(Time(0), event);
}

EventId
BatchedSimulatorImpl::ScheduleDestroy(EventImpl* event)
{
    return m_destroyEvents.emplace_back(Ptr<EventImpl>(event, false),
                                        m_now,
                                        Simulator::NO_CONTEXT,
                                        EventId::UID::DESTROY);
}

void
BatchedSimulatorImpl::Stop()
{
    m_stop = true;
}

BatchedSimulatorImpl::StopResult
BatchedSimulatorImpl::Stop(const Time& delay)
{
    const Tick restOfWindow = m_running != nullptr ? m_windowEnd.time - m_now : 0;
    EventImpl* event = MakeEvent([this] { m_stop = true; });
    const EventKey key =
        Insert(Simulator::NO_CONTEXT, std::max(delay.GetTimeStep(), restOfWindow), event);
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
        partition.events.Erase(id.GetUid());
        if (&partition != &m_global)
        {
            m_sides[partition.side].Set(GetSlot(partition), NEVER);
            Rank(partition);
        }
        id.PeekEventImpl()->Cancel();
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
    const uint32_t age = static_cast<uint32_t>(m_nextSerial) - id.GetUid();
    const EventKey key{static_cast<Tick>(id.GetTs()), m_nextSerial - age};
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
    for (Partition& partition : m_partitions)
    {
        partition.side = m_hasSides ? plan.sideOfPartition[GetSlot(partition)] : 0;
        Rank(partition);
    }
}

void
BatchedSimulatorImpl::RunNext(Partition& partition)
{
    const EventQueue::Entry next = partition.events.Pop();
    partition.lastRun = next.key;
    m_now = next.key.time;
    m_context = next.context;
    ++m_eventCount;
    // It is freed even if it throws.
    const Ptr<EventImpl> event(next.event, false);
    event->Invoke();
}

void
BatchedSimulatorImpl::RunSide(uint8_t side, EventKey end)
{
    m_windowEnd = end;
    m_due.clear();
    m_sides[side].TakeDue(std::min(end.serial == 0 ? end.time - 1 : end.time, NEVER - 1), m_due);

    Tick latest = m_now;
    for (std::size_t turn = 0; turn < m_due.size(); ++turn)
    {
        Partition& partition = m_partitions[m_due[turn]];
        partition.hot.PrefetchQueues();
        if (turn + 3 < m_due.size())
        {
            __builtin_prefetch(&m_partitions[m_due[turn + 3]].events);
            __builtin_prefetch(&m_partitions[m_due[turn + 3]].hot + 1);
        }
        if (turn + 2 < m_due.size())
        {
            m_partitions[m_due[turn + 2]].hot.PrefetchList();
        }
        if (turn + 1 < m_due.size())
        {
            m_partitions[m_due[turn + 1]].hot.PrefetchLines();
        }

        m_running = &partition;
        while (partition.events.GetNextKey() < end)
        {
            RunNext(partition);
        }
        m_running = nullptr;
        Rank(partition);
        m_caughtUpTo = std::min(m_caughtUpTo, partition.events.GetNextKey());
        latest = std::max(latest, m_now);
    }
    m_now = latest;
}

/// Runs both sides up to a point that no event of either can come before any more.
void
BatchedSimulatorImpl::CatchUp(EventKey end)
{
    m_otherSideEnd = end;
    m_caughtUpTo = {end.time, end.serial == 0 ? 0 : m_nextSerial};
    RunSide(0, end);
    RunSide(1, end);
}

void
BatchedSimulatorImpl::RunWindow()
{
    const auto after = [this](Tick time) {
        return time < NEVER - m_lookahead ? EventKey{time + m_lookahead, 0} : NO_EVENT;
    };
    const uint8_t side = m_sides[1].GetEarliest() < m_sides[0].GetEarliest() ? 1 : 0;
    const EventKey arrival = after(m_sides[side].GetEarliest());
    // A side hears only from the other: from its next event, or from its answer to this side's.
    const EventKey safe =
        m_hasSides ? after(std::min(m_sides[1 - side].GetEarliest(), arrival.time)) : arrival;
    const EventKey end = std::min(safe, m_global.events.GetNextKey());
    m_otherSideEnd = std::min(arrival, end);
    RunSide(side, end);
    m_windowTrace();
    if (m_stop)
    {
        CatchUp(end);
    }
}

void
BatchedSimulatorImpl::Run()
{
    m_stop = false;
    Repartition();
    while (!IsFinished())
    {
        const EventKey next = m_global.events.GetNextKey();
        if (GetEarliest() < next.time)
        {
            RunWindow();
            continue;
        }
        if (GetEarliest() == next.time && m_caughtUpTo < next)
        {
            CatchUp(next);
            continue;
        }
        RunNext(m_global);
        if (NodeList::GetNNodes() != m_partitionOfNode.size() ||
            ChannelList::GetNChannels() != m_knownChannels)
        {
            Repartition();
        }
    }
    m_context = Simulator::NO_CONTEXT;
}

bool
BatchedSimulatorImpl::IsFinished() const
{
    return m_stop || (GetEarliest() == NEVER && m_global.events.GetNextKey() == NO_EVENT);
}

Time
BatchedSimulatorImpl::Now() const
{
    return TimeStep(m_now);
}

Time
BatchedSimulatorImpl::GetDelayLeft(const EventId& id) const
{
    return TimeStep(IsExpired(id) ? 0 : std::max<Tick>(0, static_cast<Tick>(id.GetTs()) - m_now));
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
    return 0;
}

uint32_t
BatchedSimulatorImpl::GetContext() const
{
    return m_context;
}

uint64_t
BatchedSimulatorImpl::GetEventCount() const
{
    return m_eventCount;
}

} // namespace ns3::rdma
