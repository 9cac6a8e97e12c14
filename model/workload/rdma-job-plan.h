// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_JOB_PLAN_H
#define RDMA_JOB_PLAN_H

#include "rdma-task-graph.h"

#include "ns3/rdma-group.h"

#include <deque>

namespace ns3::rdma
{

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
 * The n-th task of each member on a list of ranks, with one match key, is the same call.
 */
class JobPlan
{
  public:
    /// The most calls of one iteration.
    static constexpr uint32_t MAX_CALLS = 1 << 22;
    /// The most tasks of one iteration, summed over all ranks.
    static constexpr uint64_t MAX_TASKS = 1 << 28;
    static constexpr uint32_t MAX_NICS = MAX_STRIPES;
    static constexpr uint32_t MAX_ITERATIONS = 10'000'000;

    /// The memory that a rank takes for each of its tasks.
    static constexpr double RANK_TASK_BYTES = 8;

    /// One call of each iteration.
    struct PlannedCall
    {
        const CollectiveTask* task;
        uint32_t step; ///< The task's number at the lowest rank.
        uint32_t group;
        Ptr<const Collective> algorithm{}; ///< Set by Place().
        const MessageTask* send{nullptr};  ///< If the call is a message; `step` is then its number.
        const Tuning* tuning{nullptr};     ///< Set by Place().
        uint32_t channels{0};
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
    const PlannedCall& GetCall(uint32_t call) const;
    const Group& GetGroup(uint32_t call) const;

    /// @return The tag of a call's messages.
    static uint64_t GetTag(uint32_t iteration, uint32_t call)
    {
        return uint64_t{iteration} * MAX_CALLS + call;
    }

  private:
    class Matcher;

    JobSettings m_settings;
    RankGraphs m_graphs;
    std::vector<std::vector<uint32_t>> m_callOfTask; ///< By rank.
    std::vector<PlannedCall> m_calls;
    std::deque<CollectiveTask> m_messageCalls;
    uint32_t m_nics{1};
    RankLists m_members; ///< By group.
    std::vector<Group> m_groups;
    std::deque<Tuning> m_tunings;
};

} // namespace ns3::rdma

#endif // RDMA_JOB_PLAN_H
