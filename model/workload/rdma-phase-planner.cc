// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-phase-planner.h"

namespace ns3::rdma
{

PhasePlanner::PhasePlanner(const JobPlan& plan, uint32_t rank, JobMeter& meter, Measure measure)
    : m_plan(plan),
      m_rank(rank),
      m_graph(plan.GetGraph(rank)),
      m_meter(meter),
      m_measure(std::move(measure))
{
}

std::optional<uint64_t>
PhasePlanner::GetBytes(uint32_t task)
{
    const uint32_t number = m_plan.FindCall(m_rank, task);
    if (m_plan.GetSettings().learnsVolume)
    {
        return std::nullopt;
    }
    if (number == NO_CALL)
    {
        return 0;
    }
    const JobPlan::PlannedCall call = m_plan.GetCall(number);
    const auto [known, isNew] =
        m_bytes.try_emplace({call.form, call.send != nullptr ? call.send->nic : 0});
    return known->second = isNew ? m_measure(number) : known->second;
}

void
PhasePlanner::BeginIteration(uint32_t iteration)
{
    m_announced.assign(m_graph.GetSize(), false);
    m_meter.BeginIteration(iteration);
}

void
PhasePlanner::OnEnter(uint32_t task)
{
    const bool overlaps = m_openCalls++ > 0;
    if (m_announced[task])
    {
        return;
    }
    uint64_t bytes = 0;
    bool isKnown = true;
    m_announced[task] = true;
    for (std::vector<uint32_t> open{task}; !open.empty();)
    {
        const uint32_t next = open.back();
        open.pop_back();
        const std::optional<uint64_t> own = GetBytes(next);
        bytes += own.value_or(0);
        isKnown = isKnown && own;
        for (const uint32_t dependent : m_graph.GetDependents(next))
        {
            if (!m_announced[dependent] &&
                !std::holds_alternative<ComputeTask>(m_graph.GetTask(dependent)))
            {
                m_announced[dependent] = true;
                open.push_back(dependent);
            }
        }
    }
    if (overlaps)
    {
        m_meter.ExtendPhase(bytes);
    }
    else
    {
        m_meter.BeginPhase(isKnown ? std::optional(bytes) : std::nullopt);
    }
}

void
PhasePlanner::OnLeave()
{
    --m_openCalls;
}

} // namespace ns3::rdma
