// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-job-plan.h"

#include "rdma-call-planner.h"
#include "rdma-workload.h"

#include "ns3/rdma-memory-limit.h"
#include "ns3/rdma-setup-error.h"

#include <numeric>

namespace ns3::rdma
{

/// Goes through the ranks in order, so the lowest member of a group makes its calls.
class JobPlan::Matcher
{
  public:
    explicit Matcher(JobPlan& plan)
        : m_plan(plan),
          m_groupsOfRank(plan.GetRankCount())
    {
        std::vector<uint32_t> all(plan.GetRankCount());
        std::iota(all.begin(), all.end(), 0);
        Intern(all);
    }

    void AddRank(uint32_t rank)
    {
        const TaskGraph& graph = m_plan.GetGraph(rank);
        m_plan.m_callOfTask[rank].assign(graph.GetSize(), NO_CALL);
        std::map<Key, uint32_t> joined;
        for (uint32_t step = 0; step < graph.GetSize(); ++step)
        {
            const auto* task = std::get_if<CollectiveTask>(&graph.GetTask(step));
            if (const std::optional<uint32_t> group =
                    task != nullptr ? FindGroup(*task, rank) : std::nullopt)
            {
                const Key key{*group, task->matchKey};
                m_plan.m_callOfTask[rank][step] = Join(rank, {task, step, *group}, joined[key]++);
            }
            else if (const MessageTask* message = m_plan.FindMessage(rank, step))
            {
                m_plan.m_callOfTask[rank][step] = AddMessage(rank, step, *message);
            }
        }
        for (const uint32_t group : m_groupsOfRank[rank])
        {
            for (auto series = m_series.lower_bound({group, 0});
                 series != m_series.end() && series->first.first == group;
                 ++series)
            {
                if (const uint32_t count = joined[series->first]; count < series->second.size())
                {
                    RefuseAbsence(rank, m_plan.m_calls[series->second[count]], m_lowest[group]);
                }
            }
        }
    }

  private:
    /// A group and a match key.
    using Key = std::pair<uint32_t, uint64_t>;

    uint32_t Intern(const std::vector<uint32_t>& members)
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

    std::optional<uint32_t> FindGroup(const CollectiveTask& task, uint32_t rank)
    {
        if (!task.groups)
        {
            return 0;
        }
        const auto [known, isNew] = m_groupOfRank.try_emplace(task.groups.get());
        for (std::size_t i = 0; isNew && i < task.groups->size(); ++i)
        {
            const std::vector<uint32_t>& members = (*task.groups)[i];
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
        return found != known->second.end() ? std::optional(found->second) : std::nullopt;
    }

    void CheckMembers(const std::vector<uint32_t>& members) const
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

    uint32_t AddCall(const PlannedCall& call)
    {
        if (m_plan.m_calls.size() == MAX_CALLS)
        {
            throw SetupError("an iteration has more calls than the limit of ", MAX_CALLS);
        }
        call.task->call.Check(m_plan.m_members[call.group].size());
        m_plan.m_calls.push_back(call);
        return m_plan.m_calls.size() - 1;
    }

    /// A send to another rank is a call of the two, which the receive that takes it joins.
    uint32_t AddMessage(uint32_t rank, uint32_t step, const MessageTask& message)
    {
        if ((message.isSend && !(message.peer && message.tag)) || message.nic >= MAX_NICS)
        {
            throw SetupError("a send needs a rank, a tag and a NIC below ", MAX_NICS);
        }
        const std::vector<uint32_t> pair{rank, message.peer.value_or(rank)};
        CheckMembers(pair);
        m_plan.m_nics = std::max(m_plan.m_nics, message.nic + 1);
        if (!message.isSend || pair[1] == rank)
        {
            return NO_CALL;
        }
        m_plan.m_messageCalls.push_back(
            {{CollectiveKind::SEND_RECEIVE, message.bytes, 0, {}, true}});
        return AddCall({&m_plan.m_messageCalls.back(), step, Intern(pair), nullptr, &message});
    }

    uint32_t Join(uint32_t rank, const PlannedCall& own, uint32_t index)
    {
        std::vector<uint32_t>& series = m_series[{own.group, own.task->matchKey}];
        const uint32_t lowest = m_lowest[own.group];
        if (index == series.size())
        {
            if (rank != lowest)
            {
                RefuseAbsence(lowest, own, rank);
            }
            series.push_back(AddCall(own));
        }
        const PlannedCall& first = m_plan.m_calls[series[index]];
        if (own.task != first.task &&
            !((own.task->takesArguments ? own.task->call.kind == first.task->call.kind
                                        : own.task->call == first.task->call) &&
              GetAlgorithm(own) == GetAlgorithm(first)))
        {
            throw SetupError("rank ",
                             rank,
                             " joins with ",
                             Describe(own),
                             " where rank ",
                             lowest,
                             " has ",
                             Describe(first));
        }
        return series[index];
    }

    static std::string GetAlgorithm(const PlannedCall& call)
    {
        const CollectiveTask& task = *call.task;
        const LibraryWishes& wishes = task.wishes;
        return Concat(task.algorithm.IsTypeIdSet() ? " by " + task.algorithm.GetTypeId().GetName()
                                                   : "",
                      wishes.tuner ? " of " + wishes.tuner->GetName() : "",
                      wishes.protocol != Protocol::NONE ? " with " + ToString(wishes.protocol) : "",
                      wishes.channels > 0 ? Concat(" on ", wishes.channels, " channels") : "");
    }

    static std::string Describe(const PlannedCall& call)
    {
        return Concat(call.task->call.Describe(), GetAlgorithm(call), " (step ", call.step, ")");
    }

    [[noreturn]] static void RefuseAbsence(uint32_t absent,
                                           const PlannedCall& call,
                                           uint32_t present)
    {
        throw SetupError("rank ",
                         absent,
                         " never joins the ",
                         Describe(call),
                         " of rank ",
                         present);
    }

    JobPlan& m_plan;
    std::map<std::vector<uint32_t>, uint32_t> m_groups;
    std::vector<uint32_t> m_lowest; ///< By group.
    RankLists m_groupsOfRank;
    std::unordered_map<const RankLists*, std::map<uint32_t, uint32_t>> m_groupOfRank;
    std::map<Key, std::vector<uint32_t>> m_series; ///< The calls, in order.
};

JobPlan::JobPlan(JobSettings settings, RankGraphs graphs, uint32_t ranks)
    : m_settings(std::move(settings)),
      m_graphs(std::move(graphs)),
      m_callOfTask(ranks)
{
    if (m_graphs.size() != 1 && m_graphs.size() != ranks)
    {
        throw SetupError("it has ", ranks, " ranks, but work for ", m_graphs.size());
    }
    uint64_t tasks = 0;
    for (uint32_t rank = 0; rank < ranks; ++rank)
    {
        tasks += GetGraph(rank).GetSize();
    }
    if (tasks == 0 || tasks > MAX_TASKS)
    {
        throw SetupError("its ranks have ", tasks, " steps in all, but need 1 to ", MAX_TASKS);
    }
    RequireMemory({{RANK_TASK_BYTES * static_cast<double>(tasks),
                    Concat("the ", tasks, " steps of all ranks")}});
    Matcher matcher(*this);
    for (uint32_t rank = 0; rank < ranks; ++rank)
    {
        matcher.AddRank(rank);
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
    for (PlannedCall& call : m_calls)
    {
        planner.Plan(call, m_groups[call.group]);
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
    return m_callOfTask.size();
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
    return m_callOfTask[rank][task];
}

uint32_t
JobPlan::GetCallCount() const
{
    return m_calls.size();
}

const JobPlan::PlannedCall&
JobPlan::GetCall(uint32_t call) const
{
    return m_calls[call];
}

const Group&
JobPlan::GetGroup(uint32_t call) const
{
    return m_groups[m_calls[call].group];
}

} // namespace ns3::rdma
