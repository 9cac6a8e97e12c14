// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_CALL_TALLY_H
#define RDMA_CALL_TALLY_H

#include "rdma-call-merger.h"
#include "rdma-job-result.h"

#include "ns3/rdma-job-rank.h"

#include <boost/unordered/unordered_flat_map.hpp>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace ns3::rdma
{

/// Something that each rank reaches once.
struct Milestone
{
    uint32_t ranks{0};
    Tick first{NEVER};
    Tick last{0};

    void Reach(Tick time);

    /// @return When the last of so many ranks reached it, if all did.
    std::optional<Time> GetLast(uint32_t all) const;
};

/**
 * @ingroup gpu-rdma
 * Turns the entries and exits of a job's ranks into the results of its calls.
 */
class CallTally
{
  public:
    /// @param isFast Whether it runs at a fast fidelity.
    CallTally(std::shared_ptr<const JobPlan> plan, bool isFast);

    void Enter(const TaskRecord& record);

    /// @return The call, if that was its last rank.
    std::optional<EndedCall> Leave(const TaskRecord& record);

    /// @return The calls that any rank entered, by iteration, step and number.
    std::vector<CollectiveResult> GetResults() const;

    /// @return Who never joined a call, after a semicolon; or nothing.
    std::string DescribeAbsence() const;

  private:
    /// An iteration and a call's number.
    using Key = std::pair<uint32_t, uint32_t>;

    struct OpenCall
    {
        Milestone entry;
        Milestone exit;
        long double rankTicks{0};  ///< Exact up to 2^64.
        std::vector<Tick> entries; ///< By place in the group, until all have entered.
        std::optional<Imbalance> imbalance;
        double busBytes{0};
        std::optional<Tick> unblocked; ///< The last entry that the call's bytes had to wait for.
        Tick rootEntry{NEVER};
        Tick rootExit{NEVER};
    };

    static Tick MeasureTransfer(const OpenCall& call, CollectiveKind kind);
    CollectiveResult StartResult(const Key& key, Tick firstEntry) const;

    std::shared_ptr<const JobPlan> m_plan;
    boost::unordered_flat_map<Key, OpenCall> m_open;
    std::deque<EndedCall> m_ended;
    std::optional<CallMerger> m_merger; ///< Takes them instead, if they are too many.
};

} // namespace ns3::rdma

#endif // RDMA_CALL_TALLY_H
