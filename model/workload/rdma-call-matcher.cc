// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-call-matcher.h"

#include "ns3/rdma-setup-error.h"

#include <algorithm>
#include <numeric>

namespace ns3::rdma
{

namespace
{

std::string
DescribeWishes(const CollectiveTask& task)
{
    const LibraryWishes& wishes = task.wishes;
    return Concat(task.algorithm.IsTypeIdSet() ? " by " + task.algorithm.GetTypeId().GetName() : "",
                  wishes.tuner ? " of " + wishes.tuner->GetName() : "",
                  wishes.protocol != Protocol::NONE ? " with " + ToString(wishes.protocol) : "",
                  wishes.channels > 0 ? Concat(" on ", wishes.channels, " channels") : "");
}

std::string
DescribeStep(const TaskGraph& graph, uint32_t step)
{
    const auto& task = std::get<CollectiveTask>(graph.GetTask(step));
    return Concat(task.call.Describe(), DescribeWishes(task), " (step ", step, ")");
}

[[noreturn]] void
RefuseAbsence(uint32_t absent, const std::string& step, uint32_t present)
{
    throw SetupError("rank ", absent, " never joins the ", step, " of rank ", present);
}

/// @return What is equal for tasks that are planned alike.
auto
GetFormKey(uint32_t line, const CollectiveTask& task)
{
    const Call& call = task.call;
    return std::tuple(line,
                      call.kind,
                      call.bytes,
                      call.root,
                      call.isBuffered,
                      task.dimension,
                      call.sizes,
                      DescribeWishes(task) +
                          (task.algorithm.IsTypeIdSet() ? Concat(task.algorithm) : ""));
}

} // namespace

JobPlan::Matcher::Matcher(JobPlan& plan)
    : m_plan(plan),
      m_groupsOfRank(plan.GetRankCount())
{
    std::vector<uint32_t> all(plan.GetRankCount());
    std::iota(all.begin(), all.end(), 0);
    Intern(all);
}

void
JobPlan::Matcher::AddRank(uint32_t rank)
{
    const TaskGraph& graph = m_plan.GetGraph(rank);
    GraphNotes& notes = GetNotes(graph);
    std::vector<uint32_t> groups;
    std::vector<uint32_t> pattern;
    std::map<uint32_t, uint32_t> firstSources;
    for (const Source& source : notes.sources)
    {
        const uint32_t group = groups.emplace_back(FindGroup(source, rank));
        const auto own = static_cast<uint32_t>(pattern.size());
        pattern.push_back(group == NO_CALL ? NO_CALL
                          : std::holds_alternative<uint32_t>(source)
                              ? own
                              : firstSources.try_emplace(group, own).first->second);
    }
    const Script*& script = notes.scripts[pattern];
    script = script != nullptr ? script : &WriteScript(graph, notes, pattern);

    Role& role = m_plan.m_roles[rank];
    role.script = script;
    for (const Line& line : script->lines)
    {
        role.series.push_back(line.isOfMessages ? AddSeries(line, rank, groups[line.source])
                                                : Join(line, rank, groups[line.source]));
    }

    const std::set<uint32_t> joined(role.series.begin(), role.series.end());
    for (const uint32_t group : m_groupsOfRank[rank])
    {
        for (auto known = m_series.lower_bound({group, 0});
             known != m_series.end() && known->first.first == group;
             ++known)
        {
            if (const Series& series = m_plan.m_series[known->second];
                joined.count(known->second) == 0)
            {
                RefuseAbsence(rank,
                              DescribeStep(*series.graph, series.line->steps.front()),
                              m_lowest[group]);
            }
        }
    }
}

JobPlan::Matcher::GraphNotes&
JobPlan::Matcher::GetNotes(const TaskGraph& graph)
{
    const auto [entry, isNew] = m_notes.try_emplace(&graph);
    GraphNotes& notes = entry->second;
    const auto add = [&notes](const Source& source) {
        if (notes.numbers.emplace(source, notes.sources.size()).second)
        {
            notes.sources.push_back(source);
        }
    };
    for (uint32_t step = 0; isNew && step < graph.GetSize(); ++step)
    {
        if (const auto* task = std::get_if<CollectiveTask>(&graph.GetTask(step)))
        {
            add(task->groups.get());
        }
        else if (const auto* message = std::get_if<MessageTask>(&graph.GetTask(step)))
        {
            CheckMessage(*message);
            if (message->isSend)
            {
                add(*message->peer);
            }
        }
        else if (const auto& compute = std::get<ComputeTask>(graph.GetTask(step));
                 compute.durations.size() > 1)
        {
            std::vector<Time> times = compute.durations;
            const auto median = times.begin() + static_cast<std::ptrdiff_t>(times.size() - 1) / 2;
            std::nth_element(times.begin(), median, times.end());
            m_plan.m_usualTimes[&compute] = median->GetTimeStep();
        }
    }
    return notes;
}

void
JobPlan::Matcher::CheckMessage(const MessageTask& message)
{
    if ((message.isSend && !(message.peer && message.tag)) || message.nic >= MAX_NICS)
    {
        throw SetupError("a send needs a rank, a tag and a NIC below ", MAX_NICS);
    }
    CheckMembers({message.peer.value_or(0)});
    m_plan.m_nics = std::max(m_plan.m_nics, message.nic + 1);
}

/// A send to another rank is a call of the two, which the receive that takes it joins.
/// @return NO_CALL if the rank makes no call.
uint32_t
JobPlan::Matcher::FindGroup(const Source& source, uint32_t rank)
{
    if (const auto* peer = std::get_if<uint32_t>(&source))
    {
        return *peer != rank ? Intern({rank, *peer}) : NO_CALL;
    }
    const RankLists* lists = std::get<const RankLists*>(source);
    if (lists == nullptr)
    {
        return 0;
    }
    const auto [known, isNew] = m_groupOfRank.try_emplace(lists);
    for (std::size_t i = 0; isNew && i < lists->size(); ++i)
    {
        const std::vector<uint32_t>& members = (*lists)[i];
        CheckMembers(members);
        const uint32_t group = Intern(members);
        for (const uint32_t member : members)
        {
            if (!known->second.emplace(member, group).second)
            {
                throw SetupError("a collective lists rank ", member, " twice");
            }
        }
    }
    const auto found = known->second.find(rank);
    return found != known->second.end() ? found->second : NO_CALL;
}

uint32_t
JobPlan::Matcher::Intern(const std::vector<uint32_t>& members)
{
    const auto [entry, isNew] = m_groups.emplace(members, m_groups.size());
    if (isNew)
    {
        for (const uint32_t rank : members)
        {
            m_groupsOfRank[rank].push_back(entry->second);
        }
        m_plan.m_members.push_back(members);
        m_lowest.push_back(*std::min_element(members.begin(), members.end()));
    }
    return entry->second;
}

void
JobPlan::Matcher::CheckMembers(const std::vector<uint32_t>& members) const
{
    if (members.empty())
    {
        throw SetupError("a collective has a group with no ranks");
    }
    if (const uint32_t highest = *std::max_element(members.begin(), members.end());
        highest >= m_plan.GetRankCount())
    {
        throw SetupError("a collective lists rank ",
                         highest,
                         ", but the ranks are 0 to ",
                         m_plan.GetRankCount() - 1);
    }
}

const JobPlan::Script&
JobPlan::Matcher::WriteScript(const TaskGraph& graph,
                              const GraphNotes& notes,
                              const std::vector<uint32_t>& pattern)
{
    Script& script = m_plan.m_scripts.emplace_back();
    script.places.assign(graph.GetSize(), {NO_CALL, 0});
    std::map<std::pair<uint32_t, uint64_t>, uint32_t> lines;
    std::map<decltype(GetFormKey(0, {})), uint32_t> forms;
    std::map<const CollectiveTask*, uint32_t> formOfTask;
    for (uint32_t step = 0; step < graph.GetSize(); ++step)
    {
        const auto* task = std::get_if<CollectiveTask>(&graph.GetTask(step));
        const auto* message = std::get_if<MessageTask>(&graph.GetTask(step));
        const bool isSend = message != nullptr && message->isSend;
        const uint32_t source = task != nullptr ? pattern[notes.numbers.at(task->groups.get())]
                                : isSend        ? pattern[notes.numbers.at(*message->peer)]
                                                : NO_CALL;
        if (source == NO_CALL)
        {
            continue;
        }
        const CollectiveTask send{
            {CollectiveKind::SEND_RECEIVE, isSend ? message->bytes : 0, 0, {}, true}};
        const CollectiveTask& call = isSend ? send : *task;
        const auto [number, isNewLine] = lines.try_emplace({source, call.matchKey}, lines.size());
        Line& line = isNewLine ? script.lines.emplace_back(Line{source, call.matchKey, isSend})
                               : script.lines[number->second];
        // A task that is repeated may have sizes that are slow to compare.
        const auto repeated = formOfTask.find(&call);
        const uint32_t form =
            repeated != formOfTask.end()
                ? repeated->second
                : forms.try_emplace(GetFormKey(number->second, call), line.forms.size())
                      .first->second;
        if (!call.call.sizes.empty())
        {
            formOfTask.emplace(&call, form);
        }
        if (form == line.forms.size())
        {
            line.forms.push_back(
                {isSend ? &m_plan.m_messageCalls.emplace_back(send) : task, step, 0});
        }
        ++line.forms[form].calls;
        script.places[step] = {number->second, line.steps.size()};
        line.steps.push_back(step);
        line.formOfStep.push_back(form);
    }
    return script;
}

uint32_t
JobPlan::Matcher::AddSeries(const Line& line, uint32_t rank, uint32_t group)
{
    if (line.steps.size() > MAX_CALLS - m_plan.m_callCount)
    {
        throw SetupError("an iteration has more calls than the limit of ", MAX_CALLS);
    }
    m_plan.m_series.push_back(
        {&line, &m_plan.GetGraph(rank), group, static_cast<uint32_t>(m_plan.m_forms.size())});
    m_plan.m_firstCalls.push_back(m_plan.m_callCount);
    m_plan.m_callCount += line.steps.size();
    for (const CallForm& form : line.forms)
    {
        form.task->call.Check(m_plan.m_members[group].size());
        m_plan.m_forms.emplace_back(form).group = group;
    }
    return m_plan.m_series.size() - 1;
}

uint32_t
JobPlan::Matcher::Join(const Line& line, uint32_t rank, uint32_t group)
{
    if (rank == m_lowest[group])
    {
        return m_series[{group, line.matchKey}] = AddSeries(line, rank, group);
    }
    const auto known = m_series.find({group, line.matchKey});
    if (known == m_series.end())
    {
        RefuseAbsence(m_lowest[group],
                      DescribeStep(m_plan.GetGraph(rank), line.steps.front()),
                      rank);
    }
    const Series& series = m_plan.m_series[known->second];
    if (series.line != &line && m_agreeing.emplace(series.line, &line).second)
    {
        CheckAgreement(line, rank, series);
    }
    return known->second;
}

void
JobPlan::Matcher::CheckAgreement(const Line& line, uint32_t rank, const Series& series)
{
    const TaskGraph& graph = m_plan.GetGraph(rank);
    const std::vector<uint32_t>& firstSteps = series.line->steps;
    const uint32_t lowest = m_lowest[series.group];
    for (std::size_t i = 0; i < line.steps.size(); ++i)
    {
        if (i == firstSteps.size())
        {
            RefuseAbsence(lowest, DescribeStep(graph, line.steps[i]), rank);
        }
        const auto& own = std::get<CollectiveTask>(graph.GetTask(line.steps[i]));
        const auto& first = std::get<CollectiveTask>(series.graph->GetTask(firstSteps[i]));
        if (!(own.takesArguments ? own.call.kind == first.call.kind : own.call == first.call) ||
            DescribeWishes(own) != DescribeWishes(first))
        {
            throw SetupError("rank ",
                             rank,
                             " joins with ",
                             DescribeStep(graph, line.steps[i]),
                             " where rank ",
                             lowest,
                             " has ",
                             DescribeStep(*series.graph, firstSteps[i]));
        }
    }
    if (line.steps.size() < firstSteps.size())
    {
        RefuseAbsence(rank, DescribeStep(*series.graph, firstSteps[line.steps.size()]), lowest);
    }
}

} // namespace ns3::rdma
