// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_CALL_MERGER_H
#define RDMA_CALL_MERGER_H

#include "rdma-job-result.h"

#include "ns3/rdma-job-plan.h"

#include <deque>

namespace ns3::rdma
{

/// What stays of a call that all have left. A run may have millions.
struct EndedCall
{
    std::pair<uint32_t, uint32_t> key; ///< Its iteration and its number.
    Tick firstEntry;
    Tick lastEntry;
    Tick end;
    Tick meanRankTime;
    Tick transferTime; ///< NEVER if it is not known.
    bool rootWasLast;
    Imbalance imbalance;
};

/**
 * @ingroup gpu-rdma
 * Sums the like calls of a job that has too many to list: those of one group with the same
 * arguments, or if even these are too many, those of all groups that run the same step.
 */
class CallMerger
{
  public:
    static constexpr uint64_t MAX_ROWS = 100'000;

    /// @return Whether a job has too many. Packets are slow, so they seldom get that far.
    static bool IsNeeded(const JobPlan& plan, bool isFast);

    explicit CallMerger(const JobPlan& plan);

    void Add(const EndedCall& call, uint32_t form);

    /// @param start Gives the result of the call with an iteration and a number, without its times.
    std::vector<CollectiveResult> GetResults(
        const std::function<CollectiveResult(uint32_t, uint32_t)>& start) const;

  private:
    struct Sum
    {
        uint32_t groups{0};
        uint64_t calls{0};
        uint64_t timedCalls{0};
        std::pair<uint32_t, uint32_t> first{UINT32_MAX, UINT32_MAX};
        uint32_t lastIteration{0};
        Tick firstEntry{NEVER};
        Tick lastEntry{0};
        Tick end{0};
        // These are exact, so the order of the calls does not matter.
        long double rankTime{0};
        long double transferTime{0};
        long double bubble{0};
        std::array<long double, 6> skews{};
    };

    std::vector<uint32_t> m_sumOfForm;
    std::vector<Sum> m_sums;
};

} // namespace ns3::rdma

#endif // RDMA_CALL_MERGER_H
