// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-call-tally.h"

#include "ns3/rdma-setup-error.h"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace ns3::rdma
{

namespace
{

/// @return Whether the call's bus bytes cannot cross their link before this rank has entered.
bool
HoldsBytesBack(const Call& call, uint32_t place, bool hasInvited, double busBytes)
{
    if (!call.sizes.empty())
    {
        const auto [sent, received] = call.GetUnevenLoad(place);
        return static_cast<double>(std::max(sent, hasInvited ? received : 0)) == busBytes;
    }
    const bool sends = (place == call.root) != (call.kind == CollectiveKind::REDUCE);
    return !HasRoot(call.kind) || sends || hasInvited;
}

} // namespace

void
Milestone::Reach(Tick time)
{
    ++ranks;
    first = std::min(first, time);
    last = std::max(last, time);
}

std::optional<Time>
Milestone::GetLast(uint32_t all) const
{
    return ranks == all ? std::optional(TimeStep(last)) : std::nullopt;
}

CallTally::CallTally(std::shared_ptr<const JobPlan> plan, bool isFast)
    : m_plan(std::move(plan))
{
    if (CallMerger::IsNeeded(*m_plan, isFast))
    {
        m_merger.emplace(*m_plan);
    }
}

void
CallTally::Enter(const TaskRecord& record)
{
    const Group& group = m_plan->GetGroup(record.call);
    OpenCall& call = m_open[{record.iteration, record.call}];
    if (call.entry.ranks == 0)
    {
        call.entries.resize(group.GetSize(), NEVER);
        call.busBytes = m_plan->GetCall(record.call).task->call.GetBusBytes(group.GetSize());
    }
    call.entry.Reach(record.start);
    call.entries[group.FindRank(record.rank)] = record.start;
    if (call.entry.ranks == group.GetSize())
    {
        std::vector<std::vector<Tick>> byNode(group.GetIslandCount());
        for (uint32_t place = 0; place < group.GetSize(); ++place)
        {
            byNode[group.GetIsland(place)].push_back(call.entries[place]);
        }
        call.imbalance = MeasureImbalance(byNode);
        call.entries = std::vector<Tick>();
    }
}

std::optional<EndedCall>
CallTally::Leave(const TaskRecord& record)
{
    const JobPlan::PlannedCall planned = m_plan->GetCall(record.call);
    const Call& arguments = planned.task->call;
    const Group& group = m_plan->GetGroup(planned);
    const uint32_t place = group.FindRank(record.rank);
    const auto open = m_open.find({record.iteration, record.call});
    OpenCall& call = open->second;
    call.exit.Reach(record.end);
    call.rankTicks += record.end - record.start;
    if (HoldsBytesBack(arguments, place, record.hasInvited, call.busBytes))
    {
        call.unblocked = std::max(call.unblocked.value_or(0), record.start);
    }
    if (place == arguments.root)
    {
        call.rootEntry = record.start;
        call.rootExit = record.end;
    }
    if (call.exit.ranks < group.GetSize())
    {
        return std::nullopt;
    }
    EndedCall ended{open->first,
                    call.entry.first,
                    call.entry.last,
                    call.exit.last,
                    std::llround(call.rankTicks / group.GetSize()),
                    MeasureTransfer(call, arguments.kind),
                    call.rootEntry == call.entry.last,
                    *call.imbalance};
    m_open.erase(open);
    m_merger ? m_merger->Add(ended, planned.form) : m_ended.push_back(ended);
    return ended;
}

// Counted from the last entry, data that did not wait for it would seem faster than its links.
Tick
CallTally::MeasureTransfer(const OpenCall& call, CollectiveKind kind)
{
    const Tick start = call.unblocked.value_or(call.entry.first);
    const Tick wait = call.entry.last - start;
    if (wait > 0 && kind == CollectiveKind::SEND_RECEIVE)
    {
        return call.rootExit - start;
    }
    constexpr Tick MOST_WAIT_IN = 10;
    return wait <= (call.exit.last - start) / MOST_WAIT_IN ? call.exit.last - start : NEVER;
}

CollectiveResult
CallTally::StartResult(const Key& key, Tick firstEntry) const
{
    const JobPlan::PlannedCall& planned = m_plan->GetCall(key.second);
    const Group& group = m_plan->GetGroup(key.second);
    CollectiveResult result{key.first,
                            planned.step,
                            group.GetJobRank(0),
                            planned.task->call.kind,
                            planned.algorithm->GetAlgorithm(),
                            group.GetSize(),
                            key.second,
                            planned.task->call.bytes,
                            TimeStep(firstEntry)};
    result.protocol = planned.tuning->protocol;
    result.channels = planned.channels;
    result.dimension = planned.task->dimension;
    result.busBytes = planned.task->call.GetBusBytes(group.GetSize());
    return result;
}

std::vector<CollectiveResult>
CallTally::GetResults() const
{
    std::vector<CollectiveResult> results;
    if (m_merger)
    {
        results = m_merger->GetResults([this](uint32_t iteration, uint32_t call) {
            return StartResult({iteration, call}, 0);
        });
    }
    results.reserve(results.size() + m_ended.size() + m_open.size());
    for (const EndedCall& call : m_ended)
    {
        CollectiveResult& result = results.emplace_back(StartResult(call.key, call.firstEntry));
        result.lastEntry = TimeStep(call.lastEntry);
        result.end = TimeStep(call.end);
        result.meanRankTime = TimeStep(call.meanRankTime);
        result.imbalance = call.imbalance;
        if (call.transferTime != NEVER)
        {
            result.transferTime = TimeStep(call.transferTime);
        }
        if (result.kind == CollectiveKind::SEND_RECEIVE)
        {
            result.bubble = TimeStep(call.rootWasLast ? call.lastEntry - call.firstEntry : 0);
        }
    }
    for (const auto& [key, call] : m_open)
    {
        CollectiveResult& result = results.emplace_back(StartResult(key, call.entry.first));
        result.lastEntry = call.entry.GetLast(result.ranks);
        result.imbalance = call.imbalance;
    }
    std::sort(results.begin(),
              results.end(),
              [](const CollectiveResult& a, const CollectiveResult& b) {
                  return std::tie(a.iteration, a.step, a.call) <
                         std::tie(b.iteration, b.step, b.call);
              });
    return results;
}

/// Of the calls that lack a rank, the one that has waited longest is the likeliest cause.
std::string
CallTally::DescribeAbsence() const
{
    const auto getWait = [](const auto& call) {
        return std::pair(call.second.entries.empty() ? NEVER : call.second.entry.first, call.first);
    };
    const auto oldest =
        std::min_element(m_open.begin(), m_open.end(), [&](const auto& a, const auto& b) {
            return getWait(a) < getWait(b);
        });
    if (oldest == m_open.end() || oldest->second.entries.empty())
    {
        return "";
    }
    const auto [iteration, number] = oldest->first;
    const std::vector<Tick>& entries = oldest->second.entries;
    const std::size_t others = entries.size() - oldest->second.entry.ranks - 1;
    return Concat("; rank ",
                  m_plan->GetGroup(number).GetJobRank(
                      std::find(entries.begin(), entries.end(), NEVER) - entries.begin()),
                  others > 0 ? Concat(" and ", others, " more") : "",
                  " never joined the ",
                  m_plan->GetCall(number).task->call.Describe(),
                  " of iteration ",
                  iteration);
}

} // namespace ns3::rdma
