// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_RUN_RESULTS_H
#define RDMA_RUN_RESULTS_H

#include "rdma-fault-collector.h"
#include "rdma-flow-collector.h"
#include "rdma-flow-sampler.h"
#include "rdma-job-collector.h"
#include "rdma-job-result.h"
#include "rdma-port-sampler.h"
#include "rdma-rate-collector.h"

#include "ns3/rdma-fabric.h"
#include "ns3/rdma-fidelity.h"
#include "ns3/rdma-supervisor.h"

#include <algorithm>
#include <vector>

namespace ns3::rdma
{

/// Totals over a whole fabric.
struct FabricTotals
{
    uint64_t dataPackets{0};    ///< Resent ones too.
    uint64_t dataPacketHops{0}; ///< The links that they were put on.
    uint64_t drops{0};          ///< By switches, links, hosts and their queue discs.
    uint64_t pauses{0};         ///< Not refreshes or resumes.
    uint64_t jobPauses{0};      ///< Likewise.
    uint64_t ecnMarks{0};
    uint64_t trims{0};
    uint64_t cnps{0};
    uint64_t resentPackets{0};
    uint64_t timeouts{0};
    uint64_t deliveredBytes{0};
    uint64_t maxQueueBytes{0}; ///< Of any switch's egress port.
    FidelityTotals fidelity{}; ///< Of the counts above, only deliveredBytes includes fluids.

    /// @return The share of deliveredBytes that packets carried.
    double GetPacketShare() const;
};

/// @return The sums of the counters of all NICs, switches and ports.
FabricTotals SumCounters(const Fabric& fabric);

/// Everything that a run found.
struct RunResults
{
    RunOutcome outcome;
    FabricTotals totals;
    std::vector<FlowResult> flows;
    std::vector<JobResult> jobs;
    PortResults ports;
    std::vector<RateChange> rates;
    FlowSeries flowSeries{};
    std::vector<FaultResult> faults{};
};

/// What a run cost one process.
struct ProcessCost
{
    double setupCpuSeconds{0};
    double runCpuSeconds{0};
    uint64_t peakResidentBytes{0};
    uint64_t events{0};
};

/// The windows that threads ran together.
struct ThreadCost
{
    uint32_t count{1};
    double sharedSeconds{0};
    double secondsOn16{0}; ///< What they would take on so many cores, as is the next.
    double secondsOn64{0};

    /// The cores split the events evenly, but one of them has all those of the busiest partition.
    void AddWindow(uint64_t events, uint64_t ofBusiest, double seconds)
    {
        constexpr double MEETING_SECONDS = 10e-6;
        const double busiest =
            static_cast<double>(ofBusiest) / static_cast<double>(std::max<uint64_t>(events, 1));
        const auto estimate = [&](double cores) {
            return MEETING_SECONDS + seconds * std::min(1.0, count * std::max(1 / cores, busiest));
        };
        sharedSeconds += seconds;
        secondsOn16 += estimate(16);
        secondsOn64 += estimate(64);
    }
};

/// What a run cost. Unlike its results, this differs from one run to the next.
struct RunCost
{
    std::string engine;
    double runWallSeconds{0};
    std::vector<ProcessCost> processes;
    std::vector<std::string> leftOut{}; ///< What its input files hold that it did not use.
    ThreadCost threads{};
};

} // namespace ns3::rdma

#endif // RDMA_RUN_RESULTS_H
