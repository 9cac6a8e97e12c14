// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-job-plan.h"

#include "rdma-call-matcher.h"
#include "rdma-call-planner.h"
#include "rdma-workload.h"

#include "ns3/rdma-hot-memory.h"
#include "ns3/rdma-setup-error.h"

#include <algorithm>

namespace ns3::rdma
{

JobPlan::JobPlan(JobSettings settings, RankGraphs graphs, uint32_t ranks)
    : m_settings(std::move(settings)),
      m_graphs(std::move(graphs)),
      m_roles(ranks)
{
    if (m_graphs.size() != 1 && m_graphs.size() != ranks)
    {
        throw SetupError("it has ", ranks, " ranks, but work for ", m_graphs.size());
    }
    if (std::all_of(m_graphs.begin(), m_graphs.end(), [](const auto& graph) {
            return graph->GetSize() == 0;
        }))
    {
        throw SetupError("its ranks have 0 steps in all, but need at least 1");
    }
    Matcher matcher(*this);
    for (uint32_t rank = 0; rank < ranks; ++rank)
    {
        matcher.AddRank(rank);
    }
    if (GetTag(m_settings.iterations, 0) > FIRST_PART_TAG)
    {
        throw SetupError("its iterations have more calls than the limit of ", FIRST_PART_TAG);
    }
    IndexSeries();
}

void
JobPlan::IndexSeries()
{
    while (uint64_t{m_callCount} >> m_indexShift > 4 * m_series.size())
    {
        ++m_indexShift;
    }
    for (uint64_t step = 0; step < (uint64_t{m_callCount} >> m_indexShift) + 2; ++step)
    {
        m_seriesIndex.push_back(
            std::upper_bound(m_firstCalls.begin(), m_firstCalls.end(), step << m_indexShift) -
            m_firstCalls.begin());
    }
}

void
JobPlan::Place(const RankDirectory& directory, const GroupCosts& costs, const Reach& reach)
{
    CallPlanner planner(m_settings, reach, m_tunings);
    for (std::vector<uint32_t>& members : std::exchange(m_members, {}))
    {
        m_groups.push_back(
            planner.MakeGroup(std::move(members), directory, costs, m_groups.size()));
    }
    for (CallForm& form : m_forms)
    {
        m_algorithms.insert(planner.Plan(form, GetGroup(form)));
    }
    planner.CheckAlgorithmsAreUsed();
}

const JobSettings&
JobPlan::GetSettings() const
{
    return m_settings;
}

uint32_t
JobPlan::GetRankCount() const
{
    return m_roles.size();
}

const TaskGraph&
JobPlan::GetGraph(uint32_t rank) const
{
    return *m_graphs[m_graphs.size() == 1 ? 0 : rank];
}

uint32_t
JobPlan::GetNicCount() const
{
    return m_nics;
}

const MessageTask*
JobPlan::FindMessage(uint32_t rank, uint32_t task) const
{
    return std::get_if<MessageTask>(&GetGraph(rank).GetTask(task));
}

uint32_t
JobPlan::FindCall(uint32_t rank, uint32_t task) const
{
    const Role& role = m_roles[rank];
    const auto [line, place] = role.script->places[task];
    return line != NO_CALL ? m_firstCalls[role.series[line]] + place : NO_CALL;
}

uint32_t
JobPlan::GetCallCount() const
{
    return m_callCount;
}

uint32_t
JobPlan::FindSeries(uint32_t call) const
{
    const uint32_t* range = &m_seriesIndex[call >> m_indexShift];
    const auto first = m_firstCalls.begin();
    return std::upper_bound(first + range[0], first + range[1], call) - first - 1;
}

JobPlan::PlannedCall
JobPlan::GetCall(uint32_t call) const
{
    const uint32_t number = FindSeries(call);
    const Series& series = m_series[number];
    const uint32_t place = call - m_firstCalls[number];
    const uint32_t form = series.firstForm + series.line->formOfStep[place];
    const uint32_t step = series.line->steps[place];
    PlannedCall planned{
        m_forms[form],
        form,
        series.line->isOfMessages ? &std::get<MessageTask>(series.graph->GetTask(step)) : nullptr};
    planned.step = step;
    return planned;
}

const Group&
JobPlan::GetGroup(uint32_t call) const
{
    return m_groups[m_series[FindSeries(call)].group];
}

const Group&
JobPlan::GetGroup(const CallForm& form) const
{
    return m_groups[form.group];
}

const std::vector<JobPlan::CallForm>&
JobPlan::GetForms() const
{
    return m_forms;
}

Tick
JobPlan::GetUsualTime(const ComputeTask& compute) const
{
    return m_usualTimes.at(&compute);
}

void
JobPlan::ListHotMemory(uint32_t rank, HotMemory& hot) const
{
    hot.Add(m_graphs[m_graphs.size() == 1 ? 0 : rank]);
    hot.Add(m_roles[rank]);
    hot.AddFront(m_roles[rank].series);
}

double
JobPlan::GetBusBytes(uint32_t rank) const
{
    double bytes = 0;
    for (const uint32_t number : m_roles[rank].series)
    {
        const Series& series = m_series[number];
        for (const CallForm& form : series.line->forms)
        {
            const Call& call = form.task->call;
            bytes += static_cast<double>(call.bytes) * form.calls *
                     GetBusFactor(call.kind, m_groups[series.group].GetSize());
        }
    }
    return bytes;
}

} // namespace ns3::rdma
