// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_BATCHED_SHARING_H
#define RDMA_BATCHED_SHARING_H

#include "rdma-batched-simulator-impl.h"

#include "ns3/rdma-crew.h"
#include "ns3/rdma-share-trial.h"
#include "ns3/rdma-threads.h"

#include <exception>
#include <set>

namespace ns3::rdma
{

/// What the engine needs to share windows among threads.
struct BatchedSimulatorImpl::Sharing
{
    /// What came of a run of partitions.
    struct alignas(64) Outcome
    {
        Lane lane;
        EventKey caughtUpTo;
        std::vector<Threads::Errand> errands;
        std::exception_ptr failure;
    };

    explicit Sharing(uint32_t threads)
        : crew(threads)
    {
    }

    std::vector<std::size_t> colours; ///< By partition, as is the next.
    std::vector<uint32_t> lastEvents; ///< Of its last turn.
    std::set<Tick>
        scriptedTimes; ///< Such events may touch anything, so their windows are not shared.
    std::vector<std::vector<uint32_t>> dueByColour;
    std::vector<Outcome> outcomes;
    std::vector<Threads::Errand> errands;
    ShareTrial trial;
    Crew crew;
};

} // namespace ns3::rdma

#endif // RDMA_BATCHED_SHARING_H
