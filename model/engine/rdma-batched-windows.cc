// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-batched-sharing.h"
#include "rdma-batched-simulator-impl.h"

#include "ns3/channel-list.h"
#include "ns3/node-list.h"

#include <algorithm>

namespace ns3::rdma
{

void
BatchedSimulatorImpl::RunNext(Partition& partition)
{
    const EventQueue::Entry next = partition.events.Pop();
    partition.lastRun = next.key;
    g_lane.now = next.key.time;
    g_lane.context = next.context;
    g_lane.isScripted = next.isScripted;
    ++g_lane.eventCount;
    // It is freed even if it throws.
    const Ptr<EventImpl> event(next.event, false);
    event->Invoke();
}

/// Leaves the clock at the latest event. @return The first event that these partitions have left.
EventKey
BatchedSimulatorImpl::RunTurns(const uint32_t* first, const uint32_t* end)
{
    Tick latest = g_lane.now;
    EventKey left = NO_EVENT;
    for (const uint32_t* slot = first; slot != end; ++slot)
    {
        Partition& partition = m_partitions[*slot];
        partition.hot.PrefetchQueues();
        if (end - slot > 3)
        {
            PrefetchObject(m_partitions[slot[3]]);
        }
        if (end - slot > 2)
        {
            m_partitions[slot[2]].hot.PrefetchList();
        }
        if (end - slot > 1)
        {
            m_partitions[slot[1]].hot.PrefetchLines();
        }
        const uint64_t eventsBefore = g_lane.eventCount;
        g_lane.running = &partition;
        while (partition.events.GetNextKey() < m_windowEnd)
        {
            RunNext(partition);
        }
        g_lane.running = nullptr;
        Rank(partition);
        left = std::min(left, partition.events.GetNextKey());
        latest = std::max(latest, g_lane.now);
        if (m_sharing)
        {
            m_sharing->lastEvents[*slot] = g_lane.eventCount - eventsBefore;
        }
    }
    g_lane.now = latest;
    return left;
}

void
BatchedSimulatorImpl::RunDueTurns()
{
    m_caughtUpTo = std::min(m_caughtUpTo, RunTurns(m_due.data(), m_due.data() + m_due.size()));
}

void
BatchedSimulatorImpl::RunSide(uint8_t side, EventKey end)
{
    const Tick earliest = GetEarliest();
    m_windowEnd = end;
    m_runningSide = side;
    m_due.clear();
    m_sides[side].TakeDue(std::min(end.serial == 0 ? end.time - 1 : end.time, NEVER - 1), m_due);
    m_isInWindow = true;
    if (!m_sharing || !TryToShare(earliest))
    {
        RunDueTurns();
    }
    m_isInWindow = false;
}

/// Runs both sides up to a point that no event of either can come before any more.
void
BatchedSimulatorImpl::CatchUp(EventKey end)
{
    m_otherSideEnd = end;
    m_caughtUpTo = {end.time, end.serial == 0 ? 0 : g_lane.nextSerial};
    RunSide(0, end);
    RunSide(1, end);
}

void
BatchedSimulatorImpl::RunWindow(const std::array<Tick, 2>& earliest, EventKey limit)
{
    const auto after = [this](Tick time) {
        return time < NEVER - m_lookahead ? EventKey{time + m_lookahead, 0} : NO_EVENT;
    };
    const uint8_t side = earliest[1] < earliest[0] ? 1 : 0;
    const EventKey arrival = after(earliest[side]);
    // A side hears only from the other: from its next event, or from its answer to this side's.
    const EventKey safe = m_hasSides ? after(std::min(earliest[1 - side], arrival.time)) : arrival;
    const EventKey end = std::min(safe, limit);
    m_otherSideEnd = std::min(arrival, end);
    RunSide(side, end);
    m_windowTrace();
}

/// No node may have an event before the time of the next global one.
void
BatchedSimulatorImpl::RunGlobalEvent()
{
    if (const EventKey next = m_global.events.GetNextKey();
        GetEarliest() == next.time && m_caughtUpTo < next)
    {
        CatchUp(next);
        return;
    }
    RunNext(m_global);
    if (NodeList::GetNNodes() != m_partitionOfNode.size() ||
        ChannelList::GetNChannels() != m_knownChannels)
    {
        Repartition();
    }
}

void
BatchedSimulatorImpl::RunAlone()
{
    while (!IsFinished())
    {
        const EventKey next = m_global.events.GetNextKey();
        if (GetEarliest() >= next.time)
        {
            RunGlobalEvent();
            continue;
        }
        RunWindow({m_sides[0].GetEarliest(), m_sides[1].GetEarliest()}, next);
        if (m_stop)
        {
            CatchUp(m_windowEnd);
        }
    }
}

} // namespace ns3::rdma
