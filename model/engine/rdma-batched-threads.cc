// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-batched-sharing.h"
#include "rdma-batched-simulator-impl.h"

#include "ns3/log.h"
#include "ns3/net-device.h"
#include "ns3/node-list.h"
#include "ns3/node.h"
#include "ns3/rdma-work-split.h"

#include <algorithm>
#include <chrono>
#include <iostream>
#include <iterator>

namespace ns3::rdma
{

void
BatchedSimulatorImpl::PrepareSharing(std::vector<std::size_t> colours,
                                     const std::vector<EventQueue::Entry>& pending)
{
    // ns-3's packets share their buffers and counters.
    for (auto node = NodeList::Begin(); node != NodeList::End(); ++node)
    {
        for (uint32_t i = 0; i < (*node)->GetNDevices(); ++i)
        {
            if (const TypeId type = (*node)->GetDevice(i)->GetInstanceTypeId();
                !Threads::IsOfModule(type))
            {
                Threads::Confine("the device " + type.GetName());
            }
        }
    }
    for (const auto& [name, component] : *LogComponent::GetComponentList())
    {
        if (!component->IsNoneEnabled())
        {
            Threads::Confine("the log " + name);
        }
    }
    m_sharing = std::make_unique<Sharing>(m_threads);
    m_sharing->dueByColour.resize(
        colours.empty() ? 0 : 1 + *std::max_element(colours.begin(), colours.end()));
    m_sharing->colours = std::move(colours);
    m_sharing->lastEvents.resize(m_partitions.size());
    for (const EventQueue::Entry& entry : pending)
    {
        if (entry.isScripted && &GetPartition(entry.context) != &m_global)
        {
            m_sharing->scriptedTimes.insert(entry.key.time);
        }
    }
}

/// @return Whether it has run the window.
bool
BatchedSimulatorImpl::TryToShare(Tick earliest)
{
    if (const std::string& cause = Threads::GetConfinement(); !cause.empty())
    {
        if (!std::exchange(m_hasWarned, true) && Processes::GetOwn() == 0)
        {
            std::clog << "gpu-rdma: warning: " << cause
                      << " is not safe on several threads, so the run takes one\n";
        }
        m_sharing.reset();
        return false;
    }
    std::set<Tick>& times = m_sharing->scriptedTimes;
    times.erase(times.begin(), times.lower_bound(earliest));
    uint64_t events = 0;
    uint32_t ofBusiest = 0;
    for (const uint32_t slot : m_due)
    {
        events += m_sharing->lastEvents[slot];
        ofBusiest = std::max(ofBusiest, m_sharing->lastEvents[slot]);
    }
    const uint64_t each = (events - ofBusiest) / m_threads;
    if (m_due.size() <= 1 || each < m_minSharedEvents ||
        (!times.empty() && *times.begin() <= m_windowEnd.time))
    {
        return false;
    }
    if (constexpr uint64_t THIN = 10; each >= THIN * m_minSharedEvents)
    {
        ShareTurns();
        return true;
    }
    const uint64_t eventsBefore = g_lane.eventCount;
    const auto start = std::chrono::steady_clock::now();
    m_sharing->trial.Shares() ? ShareTurns() : RunDueTurns();
    const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;
    m_sharing->trial.Record(g_lane.eventCount - eventsBefore, seconds.count());
    return true;
}

// A node writes straight into its neighbours, so those take turns.
void
BatchedSimulatorImpl::ShareTurns()
{
    for (const uint32_t slot : m_due)
    {
        m_sharing->dueByColour[m_sharing->colours[slot]].push_back(slot);
    }
    for (std::vector<uint32_t>& slots : m_sharing->dueByColour)
    {
        if (!slots.empty())
        {
            ShareColour(slots);
            slots.clear();
        }
    }

    std::vector<Threads::Errand> errands = std::exchange(m_sharing->errands, {});
    if (!m_hasSides)
    {
        std::stable_sort(errands.begin(), errands.end(), [this](const auto& a, const auto& b) {
            return m_partitionOfNode[a.context] < m_partitionOfNode[b.context];
        });
    }
    const Tick latest = g_lane.now;
    for (const Threads::Errand& errand : errands)
    {
        g_lane.now = errand.time;
        g_lane.context = errand.context;
        errand.action();
    }
    g_lane.now = latest;
}

void
BatchedSimulatorImpl::ShareColour(const std::vector<uint32_t>& slots)
{
    constexpr uint32_t EVENTS_OF_A_TURN = 4;
    std::vector<uint32_t> weights(slots.size());
    std::transform(slots.begin(), slots.end(), weights.begin(), [this](uint32_t slot) {
        return m_sharing->lastEvents[slot] + EVENTS_OF_A_TURN;
    });
    const WorkSplit split = SplitWork(weights, m_threads);
    std::vector<Sharing::Outcome>& outcomes = m_sharing->outcomes;
    outcomes.resize(split.runEnds.size());

    // Serial numbers order the events of one partition, so all runs may start from the same.
    Lane lane = g_lane;
    const auto start = std::chrono::steady_clock::now();
    m_sharing->crew.Run(split.threadEnds, [&](uint32_t run) {
        Sharing::Outcome& outcome = outcomes[run];
        g_lane = {lane.now, nullptr, nullptr, lane.nextSerial, 0, lane.context, false, true};
        Threads::SetErrands(&outcome.errands);
        try
        {
            outcome.caughtUpTo = RunTurns(slots.data() + (run > 0 ? split.runEnds[run - 1] : 0),
                                          slots.data() + split.runEnds[run]);
        }
        catch (...)
        {
            outcome.failure = std::current_exception();
        }
        Threads::SetErrands(nullptr);
        outcome.lane = g_lane;
    });
    const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;

    g_lane = lane;
    for (Sharing::Outcome& outcome : outcomes)
    {
        if (outcome.failure)
        {
            std::rethrow_exception(outcome.failure);
        }
        g_lane.now = std::max(g_lane.now, outcome.lane.now);
        g_lane.nextSerial = std::max(g_lane.nextSerial, outcome.lane.nextSerial);
        g_lane.eventCount += outcome.lane.eventCount;
        m_caughtUpTo = std::min(m_caughtUpTo, outcome.caughtUpTo);
        std::move(outcome.errands.begin(),
                  outcome.errands.end(),
                  std::back_inserter(m_sharing->errands));
        outcome.errands.clear();
    }
    uint32_t ofBusiest = 0;
    for (const uint32_t slot : slots)
    {
        ofBusiest = std::max(ofBusiest, m_sharing->lastEvents[slot]);
    }
    m_shareTrace(g_lane.eventCount - lane.eventCount, ofBusiest, seconds.count());
}

} // namespace ns3::rdma
