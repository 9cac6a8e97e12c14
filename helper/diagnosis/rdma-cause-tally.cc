// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-cause-tally.h"

#include "ns3/rdma-hot-memory.h"

#include <algorithm>
#include <numeric>

namespace ns3::rdma
{

CauseTally::CauseTally(std::shared_ptr<const JobPlan> plan, bool isInOrder)
    : m_plan(std::move(plan)),
      m_ranks(m_plan->GetRankCount())
{
    for (uint32_t rank = 0; !isInOrder && rank < m_ranks.size(); ++rank)
    {
        m_reached.push_back(m_plan->GetGraph(rank).GetSize() > 0 ? 0 : NEVER);
    }
    m_hasPipeline = std::any_of(
        m_plan->GetForms().begin(),
        m_plan->GetForms().end(),
        [](const JobPlan::CallForm& form) { return form.task->dimension == Dimension::PIPELINE; });
}

// Engines and processes run nodes in orders of their own, which must not show in the result.
void
CauseTally::AddTask(const TaskRecord& record)
{
    if (m_reached.empty())
    {
        Take(record);
        return;
    }
    Tick& reached = m_reached[record.rank];
    reached = std::max(reached, record.end != NEVER ? record.end : record.start);
    m_held.push_back({reached, record});
    if (m_held.size() > m_mostHeld)
    {
        TakeReportsBefore(*std::min_element(m_reached.begin(), m_reached.end()));
        constexpr std::size_t BATCH = 64;
        m_mostHeld = 2 * m_held.size() + m_ranks.size() + BATCH;
    }
}

void
CauseTally::ListHotMemory(uint32_t rank, HotMemory& hot) const
{
    hot.Add(m_ranks[rank]);
}

void
CauseTally::Finish()
{
    TakeReportsBefore(NEVER);
}

void
CauseTally::TakeReportsBefore(Tick time)
{
    const auto due =
        std::stable_partition(m_held.begin(), m_held.end(), [time](const Report& report) {
            return report.time >= time;
        });
    std::stable_sort(due, m_held.end(), [](const Report& a, const Report& b) {
        return std::tie(a.time, a.record.rank) < std::tie(b.time, b.record.rank);
    });
    std::for_each(due, m_held.end(), [this](const Report& report) { Take(report.record); });
    m_held.erase(due, m_held.end());
}

void
CauseTally::Take(const TaskRecord& record)
{
    record.end == NEVER ? Start(record) : End(record);
}

bool
CauseTally::Computes(const TaskRecord& record) const
{
    return record.call == NO_CALL &&
           std::holds_alternative<ComputeTask>(m_plan->GetGraph(record.rank).GetTask(record.task));
}

// Of the calls that were open, only those count that led to what ends the idle time.
void
CauseTally::CountIdleTime(RankState& rank, Tick now)
{
    Tick rest = now - rank.since;
    for (std::size_t cause = 0; rest > 0 && rank.last.since == rank.since && cause < CAUSE_COUNT;
         ++cause)
    {
        rank.sums.at(cause) += rank.last.waits.at(cause);
        rest -= rank.last.waits.at(cause);
    }
    rank.sums[Cause::OTHER] += rest;
    rank.since = now;
}

void
CauseTally::Start(const TaskRecord& record)
{
    RankState& rank = m_ranks[record.rank];
    const MessageTask* message =
        record.call != NO_CALL ? m_plan->FindMessage(record.rank, record.task) : nullptr;
    if (message != nullptr && !message->isSend)
    {
        Enter(record, rank.running[record.task].path);
        return;
    }
    rank.since = std::min(rank.since, record.start);
    if (Computes(record) && rank.computing++ == 0)
    {
        CountIdleTime(rank, record.start);
    }
    rank.running[record.task] = rank.last;
    if (record.call != NO_CALL)
    {
        Enter(record, rank.last.path);
    }
}

void
CauseTally::Enter(const TaskRecord& record, const CriticalPath& path)
{
    const auto [entry, isNew] = m_calls.try_emplace(m_plan->GetTag(record.iteration, record.call));
    OpenCall& call = entry->second;
    if (isNew)
    {
        const JobPlan::PlannedCall planned = m_plan->GetCall(record.call);
        const Group& group = m_plan->GetGroup(planned);
        const Call& arguments = planned.task->call;
        const Dimension dimension = planned.task->dimension;
        const bool isMessage = arguments.kind == CollectiveKind::SEND_RECEIVE;
        const bool isEager = isMessage && arguments.isBuffered &&
                             (planned.send == nullptr || !planned.send->waitsForReceive);
        call = {{},
                -1,
                0,
                group.GetSize(),
                planned.form,
                static_cast<uint8_t>(planned.send != nullptr ? planned.send->nic : 0),
                static_cast<Cause>(static_cast<uint8_t>(dimension) + 1),
                dimension == Dimension::PIPELINE || (isMessage && dimension == Dimension::OTHER)
                    ? Cause::BUBBLE
                    : Cause::LATE_PEER,
                isEager ? std::optional(group.GetJobRank(arguments.root)) : std::nullopt};
    }
    call.senderEntry = call.eagerSender == record.rank ? record.start : call.senderEntry;
    if (std::tie(record.start, call.lastRank) > std::tie(call.lastEntry, record.rank))
    {
        call.path = path;
        call.lastEntry = record.start;
        call.lastRank = record.rank;
    }
}

void
CauseTally::Leave(const TaskRecord& record, RankState& rank)
{
    const auto entry = m_calls.find(m_plan->GetTag(record.iteration, record.call));
    OpenCall& call = entry->second;
    const bool hasWaited = call.eagerSender != record.rank;
    const Tick start = hasWaited ? call.lastEntry : record.start;
    if (hasWaited)
    {
        call.path.PrepareToShare();
        rank.last.path = call.path;
    }
    // A message that was mostly there already says nothing about its links.
    if (!call.eagerSender || 2 * (record.end - start) >= record.end - call.senderEntry)
    {
        rank.last.path.Add({call.form, call.nic, 1, record.end - start, start, record.end});
    }
    if (rank.computing == 0)
    {
        const Tick exposed = std::max(record.start, rank.since);
        rank.last.waits[call.wait] += std::max(start, exposed) - exposed;
        rank.last.waits[call.transfer] += record.end - std::max(start, exposed);
    }
    if (--call.ranksLeft == 0)
    {
        m_calls.erase(entry);
    }
}

void
CauseTally::End(const TaskRecord& record)
{
    RankState& rank = m_ranks[record.rank];
    rank.last = rank.running.Take(record.task);
    if (Computes(record) && --rank.computing == 0)
    {
        rank.sums[Cause::COMPUTE] += record.end - std::exchange(rank.since, record.end);
    }
    if (std::exchange(rank.last.since, rank.since) != rank.since)
    {
        rank.last.waits = {};
    }
    if (record.call != NO_CALL)
    {
        Leave(record, rank);
    }
    else if (record.excess > 0)
    {
        rank.last.path.Add(
            {record.rank, CriticalPath::Item::OF_GPU, 1, record.excess, record.start, record.end});
    }
    if (std::tie(record.end, m_lastRank) > std::tie(m_lastEnd, record.rank))
    {
        m_lastEnd = record.end;
        m_lastRank = record.rank;
    }
    if (++rank.endedTasks < m_plan->GetGraph(record.rank).GetSize())
    {
        return;
    }
    CountIdleTime(rank, record.end);
    m_iterations.resize(std::max<std::size_t>(m_iterations.size(), record.iteration + 1));
    Breakdown::Sums& sums = m_iterations[record.iteration];
    std::transform(sums.begin(), sums.end(), rank.sums.begin(), sums.begin(), std::plus());
    rank.sums = {};
    rank.endedTasks = 0;
    if (!m_reached.empty() && record.iteration + 1 == m_plan->GetSettings().iterations)
    {
        m_reached[record.rank] = NEVER;
    }
}

Breakdown
CauseTally::GetBreakdown(uint32_t iteration, Tick time) const
{
    return Breakdown::Apportion(m_iterations.at(iteration),
                                m_ranks.size(),
                                time,
                                m_hasPipeline ? Cause::BUBBLE : Cause::LATE_PEER);
}

std::vector<CriticalPath::Item>
CauseTally::ListCriticalPath() const
{
    return m_ranks[m_lastRank].last.path.List();
}

} // namespace ns3::rdma
