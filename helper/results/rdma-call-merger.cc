// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-call-merger.h"

#include <map>

namespace ns3::rdma
{

bool
CallMerger::IsNeeded(const JobPlan& plan, bool isFast)
{
    constexpr uint32_t MOST_BY_PACKETS = 1 << 22;
    return isFast ? uint64_t{plan.GetCallCount()} * plan.GetSettings().iterations > MAX_ROWS
                  : plan.GetCallCount() > MOST_BY_PACKETS;
}

CallMerger::CallMerger(const JobPlan& plan)
{
    const std::vector<JobPlan::CallForm>& forms = plan.GetForms();
    std::map<std::tuple<const CollectiveTask*, const Collective*, const Tuning*, uint32_t>,
             uint32_t>
        numbers;
    for (const JobPlan::CallForm& form : forms)
    {
        const auto next = static_cast<uint32_t>(m_sums.size());
        m_sumOfForm.push_back(
            forms.size() <= MAX_ROWS
                ? next
                : numbers
                      .try_emplace(
                          {form.task, form.algorithm, form.tuning, plan.GetGroup(form).GetSize()},
                          next)
                      .first->second);
        m_sums.resize(std::max(next, m_sumOfForm.back() + 1));
        ++m_sums[m_sumOfForm.back()].groups;
    }
}

void
CallMerger::Add(const EndedCall& call, uint32_t form)
{
    Sum& sum = m_sums[m_sumOfForm[form]];
    ++sum.calls;
    sum.first = std::min(sum.first, call.key);
    sum.lastIteration = std::max(sum.lastIteration, call.key.first);
    sum.firstEntry = std::min(sum.firstEntry, call.firstEntry);
    sum.lastEntry = std::max(sum.lastEntry, call.lastEntry);
    sum.end = std::max(sum.end, call.end);
    sum.rankTime += call.meanRankTime;
    if (call.transferTime != NEVER)
    {
        ++sum.timedCalls;
        sum.transferTime += call.transferTime;
    }
    sum.bubble += call.rootWasLast ? call.lastEntry - call.firstEntry : 0;
    auto* skewSum = sum.skews.begin();
    for (const Skew* skew :
         {&call.imbalance.overall, &call.imbalance.inside, &call.imbalance.between})
    {
        *skewSum++ += skew->worst.GetTimeStep();
        *skewSum++ += skew->average.GetTimeStep();
    }
}

std::vector<CollectiveResult>
CallMerger::GetResults(const std::function<CollectiveResult(uint32_t, uint32_t)>& start) const
{
    std::vector<CollectiveResult> results;
    for (const Sum& sum : m_sums)
    {
        if (sum.calls == 0)
        {
            continue;
        }
        const auto getMean = [&sum](long double ticks) {
            return TimeStep(std::llround(ticks / sum.calls));
        };
        const auto getSkew = [&](std::size_t i) {
            return Skew{getMean(sum.skews[2 * i]), getMean(sum.skews[2 * i + 1])};
        };
        CollectiveResult& result = results.emplace_back(start(sum.first.first, sum.first.second));
        result.firstEntry = TimeStep(sum.firstEntry);
        result.lastEntry = TimeStep(sum.lastEntry);
        result.end = TimeStep(sum.end);
        result.meanRankTime = getMean(sum.rankTime);
        result.imbalance = {getSkew(0), getSkew(1), getSkew(2)};
        if (sum.timedCalls > 0)
        {
            result.transferTime = TimeStep(std::llround(sum.transferTime / sum.timedCalls));
        }
        if (result.kind == CollectiveKind::SEND_RECEIVE)
        {
            result.bubble = getMean(sum.bubble);
        }
        result.calls = sum.calls;
        result.lastIteration = sum.lastIteration;
        result.groups = sum.groups;
    }
    return results;
}

} // namespace ns3::rdma
