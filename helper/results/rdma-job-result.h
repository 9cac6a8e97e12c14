// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_JOB_RESULT_H
#define RDMA_JOB_RESULT_H

#include "rdma-imbalance.h"

#include "ns3/rdma-call.h"
#include "ns3/rdma-diagnosis.h"
#include "ns3/rdma-federation.h"
#include "ns3/rdma-protocol.h"
#include "ns3/rdma-task-graph.h"
#include "ns3/rdma-workload.h"

#include <optional>

namespace ns3::rdma
{

/// One call of a collective, over all ranks of its group. Empty times were not reached.
struct CollectiveResult
{
    uint32_t iteration;
    uint32_t step;
    uint32_t firstRank; ///< Of its group.
    CollectiveKind kind;
    std::string algorithm;
    uint32_t ranks;
    uint32_t call; ///< Its number in the JobPlan.
    uint64_t bytes;
    Time firstEntry;
    std::optional<Time> lastEntry{};
    std::optional<Time> end{};          ///< When the last rank left.
    std::optional<Time> meanRankTime{}; ///< The mean time from a rank's entry until it left.
    std::optional<Imbalance> imbalance{};
    /// How long it took without the wait for late ranks, if the two can be told apart.
    std::optional<Time> transferTime{};
    std::optional<Time>
        bubble{};       ///< Of a send-receive: how long before the sender its receiver entered.
    double busBytes{0}; ///< See Call::GetBusBytes().
    Protocol protocol{Protocol::NONE};
    uint32_t channels{0};

    /// More than 1 if it stands for like calls. Its entries and end are then the first and last of
    /// all, and its durations their means.
    uint64_t calls{1};
    uint32_t lastIteration{iteration};
    uint32_t groups{1}; ///< That made them.
    Dimension dimension{Dimension::OTHER};

    /// @return Bytes per second of the transfer time, if that is known and not zero.
    std::optional<double> GetAlgorithmBandwidth() const;

    /// @return The same scaled to what each link carries, as nccl-tests does.
    std::optional<double> GetBusBandwidth() const;
};

/// From when the slowest rank ended the previous iteration to when the slowest ended this one.
struct IterationResult
{
    Time start;
    std::optional<Time> time;
    Breakdown breakdown{}; ///< The mean over the ranks. It sums to the time.
};

/// One iteration of one party of a federated job.
struct PartyResult
{
    std::string name;
    PartyRecord record;
};

/// Something that a rank, or a party's leader, did for a while.
struct Span
{
    enum class Activity : uint8_t
    {
        COMPUTE,
        COMMUNICATE,
        WAIT,
    };

    uint32_t rank; ///< Or the party's number.
    uint32_t iteration;
    Activity activity;
    std::string name;
    Tick start;
    Tick end;
    std::optional<uint32_t> call{}; ///< Its number in the JobPlan, if it is one.
    bool isCut{
        false}; ///< Its rank has as many tasks as are recorded, so later ones may be missing.
    CollectiveKind kind{}; ///< Of a call, as is the next.
    std::string algorithm{};
};

/// What one iteration of a model comes to.
struct ModelResult
{
    double tokens;
    double peakSeconds;   ///< What its operations take at the peak rate of all the job's GPUs.
    uint64_t memoryBytes; ///< Of the fullest GPU.
};

/// What became of one job.
struct JobResult
{
    std::string name;
    uint32_t ranks;
    uint32_t plannedIterations;
    WorkStatus status; ///< The worst of its ranks.
    std::string
        problem; ///< If unfinished: what the first such rank was doing, and who was missing.
    Time start;
    Time computeTime{};                          ///< The mean time for which a rank had its GPU.
    Time pausedTime{};                           ///< The mean over the ranks; see PauseClock.
    std::optional<Time> meanIterationAlone{};    ///< From another run, with no other work.
    std::vector<IterationResult> iterations{};   ///< Those that ended, and one that was cut short.
    std::vector<CollectiveResult> collectives{}; ///< Those that any rank entered, in order.
    std::vector<PartyResult> parties{};          ///< Of a federated job, by iteration.
    std::vector<Span> spans{}; ///< Of some ranks, by rank and start; see TimelineCollector.
    Time bubbleTime{}; ///< The mean time in which a rank waited for a sender and did not compute.
    std::optional<ModelResult> model{};
    std::vector<Culprit> blame{}; ///< See JobCollector::GetBlame().

    /// @return Whose the spans with this number are: "rank 3", or a party.
    std::string GetActorName(uint32_t number) const;

    uint32_t GetFinishedIterations() const;

    /// @return From the start until the last rank ended, if all did.
    std::optional<Time> GetTime() const;

    /// @return The mean of the iterations that ended, if any did.
    std::optional<Time> GetMeanIterationTime() const;

    /// @return The least time within which at least this percentage of those ended.
    std::optional<Time> GetIterationPercentile(uint32_t percent) const;

    /// @return The mean iteration over that of the job alone, if it finished both ways.
    std::optional<double> GetSlowdown() const;

    /// @return The share of a finished job's time in which a rank computed.
    std::optional<double> GetBusyShare() const;

    /// @return Those of a finished job with a model, over all its GPUs.
    std::optional<double> GetTokensPerSecond() const;

    /// @return The share of its GPUs' peak that the model's own operations come to.
    std::optional<double> GetMfu() const;

    /// @return Each Cause's share of the iterations that ended, if those took any time.
    std::optional<std::array<double, CAUSE_COUNT>> GetCauseShares() const;
};

/// @return The blame of all jobs, the costliest first.
std::vector<std::pair<const JobResult*, const Culprit*>> RankCulprits(
    const std::vector<JobResult>& jobs);

} // namespace ns3::rdma

#endif // RDMA_JOB_RESULT_H
