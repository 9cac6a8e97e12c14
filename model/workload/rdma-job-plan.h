// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_JOB_PLAN_H
#define RDMA_JOB_PLAN_H

#include "rdma-task-graph.h"

#include "ns3/rdma-group.h"

#include <deque>
#include <set>

namespace ns3::rdma
{

class HotMemory;

/// Stands in the place of a call's number for a task that is none.
constexpr uint32_t NO_CALL = UINT32_MAX;

/// The tasks of a job: one graph that all ranks run, or one for each.
using RankGraphs = std::vector<std::shared_ptr<const TaskGraph>>;

/// How a job runs, apart from its tasks.
struct JobSettings
{
    std::string name;
    uint32_t iterations{1};
    MessagingOptions messaging{};
    bool learnsVolume{false};  ///< Job tags take a phase's volume from the last iteration.
    bool hasHostPerNic{false}; ///< A rank's NICs are hosts of their own, and not its host's ports.
    LibraryWishes wishes{};
    std::map<CollectiveKind, ObjectFactory> algorithms{}; ///< For the calls that name none.
};

/// Whether one rank of a job can send to another.
using Reach = std::function<bool(uint32_t from, uint32_t to)>;

/**
 * @ingroup gpu-rdma
 * What all ranks of a job have in common: their tasks, and which of those are one call. They only
 * read it.
 *
 * The n-th task of each member on a list of ranks, with one match key, is the same call. Ranks with
 * one graph share all that is kept by task, so the plan does not grow as ranks times calls.
 */
class JobPlan
{
  public:
    /// The most calls of one iteration.
    static constexpr uint32_t MAX_CALLS = NO_CALL - 1;
    static constexpr uint32_t MAX_NICS = MAX_STRIPES;
    static constexpr uint32_t MAX_ITERATIONS = 10'000'000;

    /// What those calls of a group that have the same arguments share.
    struct CallForm
    {
        const CollectiveTask* task;
        uint32_t step; ///< The task's number at the lowest rank; in a message, at its sender.
        uint32_t group;
        uint32_t calls{0};                    ///< How many an iteration has.
        const Collective* algorithm{nullptr}; ///< Set by Place(), as are the next two.
        const Tuning* tuning{nullptr};
        uint32_t channels{0};
    };

    /// One call of each iteration, with its own `step`.
    struct PlannedCall : CallForm
    {
        uint32_t form;
        const MessageTask* send; ///< Null unless the call is a message.
    };

    /// @throws SetupError naming a rank that never joins a call, or joins it with other arguments.
    JobPlan(JobSettings settings, RankGraphs graphs, uint32_t ranks);

    /**
     * Lays out the groups and chooses the algorithms, once all ranks have an address.
     * @param reach Empty if every rank reaches every other.
     * @throws SetupError naming a call that cannot run there.
     */
    void Place(const RankDirectory& directory, const GroupCosts& costs, const Reach& reach = {});

    const JobSettings& GetSettings() const;
    uint32_t GetRankCount() const;
    const TaskGraph& GetGraph(uint32_t rank) const;

    /// @return How many NICs of each rank the messages name.
    uint32_t GetNicCount() const;

    /// @return A rank's task if it is a send or a receive, or else null.
    const MessageTask* FindMessage(uint32_t rank, uint32_t task) const;

    /// @return The call that a rank's task is part of, or NO_CALL. A receive finds its own later.
    uint32_t FindCall(uint32_t rank, uint32_t task) const;

    uint32_t GetCallCount() const;
    PlannedCall GetCall(uint32_t call) const;
    const Group& GetGroup(uint32_t call) const;
    const Group& GetGroup(const CallForm& form) const;
    const std::vector<CallForm>& GetForms() const;

    /// @return The median of a task that has a time for each rank.
    Tick GetUsualTime(const ComputeTask& compute) const;

    /// @return About what a rank sends in an iteration.
    double GetBusBytes(uint32_t rank) const;

    /// Lists what finding a rank's tasks and calls reads of its own.
    void ListHotMemory(uint32_t rank, HotMemory& hot) const;

    /// @return The tag of a call's messages.
    uint64_t GetTag(uint32_t iteration, uint32_t call) const
    {
        return uint64_t{iteration} * m_callCount + call;
    }

    uint32_t GetCallOf(uint64_t tag) const
    {
        return tag % m_callCount;
    }

    uint32_t GetIterationOf(uint64_t tag) const
    {
        return tag / m_callCount;
    }

  private:
    class Matcher;

    /// A rank's tasks with one group and match key, or its sends to one peer.
    struct Line
    {
        uint32_t source; ///< What names the group: its number among those of the graph.
        uint64_t matchKey;
        bool isOfMessages;
        std::vector<uint32_t> steps{};
        std::vector<uint32_t> formOfStep{};
        std::vector<CallForm> forms{}; ///< With no group.
    };

    /// A graph's tasks sorted into lines, for all ranks whose groups coincide alike.
    struct Script
    {
        std::deque<Line> lines;
        std::vector<std::pair<uint32_t, uint32_t>> places; ///< By task: its line, and where in it.
    };

    /// The calls of one group along a line. They have consecutive numbers.
    struct Series
    {
        const Line* line;
        const TaskGraph* graph;
        uint32_t group;
        uint32_t firstForm;
    };

    struct Role
    {
        const Script* script;
        std::vector<uint32_t> series; ///< By line.
    };

    void IndexSeries();
    uint32_t FindSeries(uint32_t call) const;

    JobSettings m_settings;
    RankGraphs m_graphs;
    std::deque<Script> m_scripts;
    std::vector<Role> m_roles; ///< By rank.
    std::vector<Series> m_series;
    std::vector<uint32_t> m_firstCalls; ///< By series.
    /// For evenly spaced calls, how many series have begun by then. It narrows the search.
    std::vector<uint32_t> m_seriesIndex;
    uint32_t m_indexShift{0};
    std::vector<CallForm> m_forms;
    uint32_t m_callCount{0};
    std::deque<CollectiveTask> m_messageCalls;
    uint32_t m_nics{1};
    RankLists m_members; ///< By group.
    std::vector<Group> m_groups;
    std::deque<Tuning> m_tunings;
    std::map<const ComputeTask*, Tick> m_usualTimes;
    /// Calls name them by plain pointers, since threads would race on the counts of references.
    std::set<Ptr<const Collective>> m_algorithms;
};

} // namespace ns3::rdma

#endif // RDMA_JOB_PLAN_H
