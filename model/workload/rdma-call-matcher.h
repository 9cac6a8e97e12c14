// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_CALL_MATCHER_H
#define RDMA_CALL_MATCHER_H

#include "rdma-job-plan.h"

#include <map>
#include <set>
#include <unordered_map>
#include <variant>

namespace ns3::rdma
{

/// Finds which tasks are one call. It goes through the ranks in order, so the lowest member of a
/// group makes its calls.
class JobPlan::Matcher
{
  public:
    explicit Matcher(JobPlan& plan);

    void AddRank(uint32_t rank);

  private:
    /// What gives a task its group: a collective's lists, or the peer of a send.
    using Source = std::variant<const RankLists*, uint32_t>;

    struct GraphNotes
    {
        std::vector<Source> sources; ///< In the order of their first tasks.
        std::map<Source, uint32_t> numbers;
        /// By a pattern that gives each source the first with the same group, or NO_CALL for none.
        std::map<std::vector<uint32_t>, const Script*> scripts;
    };

    GraphNotes& GetNotes(const TaskGraph& graph);
    void CheckMessage(const MessageTask& message);
    uint32_t FindGroup(const Source& source, uint32_t rank);
    uint32_t Intern(const std::vector<uint32_t>& members);
    void CheckMembers(const std::vector<uint32_t>& members) const;
    const Script& WriteScript(const TaskGraph& graph,
                              const GraphNotes& notes,
                              const std::vector<uint32_t>& pattern);
    uint32_t AddSeries(const Line& line, uint32_t rank, uint32_t group);
    uint32_t Join(const Line& line, uint32_t rank, uint32_t group);
    void CheckAgreement(const Line& line, uint32_t rank, const Series& series);

    JobPlan& m_plan;
    std::unordered_map<const TaskGraph*, GraphNotes> m_notes;
    std::map<std::vector<uint32_t>, uint32_t> m_groups;
    std::vector<uint32_t> m_lowest; ///< By group.
    RankLists m_groupsOfRank;
    std::unordered_map<const RankLists*, std::map<uint32_t, uint32_t>> m_groupOfRank;
    std::map<std::pair<uint32_t, uint64_t>, uint32_t> m_series; ///< By group and match key.
    std::set<std::pair<const Line*, const Line*>> m_agreeing;
};

} // namespace ns3::rdma

#endif // RDMA_CALL_MATCHER_H
