// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-report-page.h"
#include "rdma-report-parts.h"

#include "ns3/rdma-run-metrics.h"
#include "ns3/rdma-setup-error.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

namespace ns3::rdma
{

namespace json = boost::json;

namespace
{

constexpr std::size_t MOST_SPANS = 8'000;

/// Of a CollectiveResult or a Span.
template <typename Result>
std::string
DescribeKind(const Result& call)
{
    return Concat(ToString(call.kind), ", ", Shorten(call.algorithm));
}

/// @param actors How many of its ranks or parties to show.
json::array
ListTimelines(const JobResult& job, std::size_t actors, std::size_t mostSpans)
{
    json::array timelines;
    for (auto first = job.spans.begin(); first != job.spans.end() && timelines.size() < actors;)
    {
        const auto end = std::find_if(first, job.spans.end(), [&](const Span& span) {
            return span.rank != first->rank;
        });
        json::array spans;
        for (auto span = first; span != end && spans.size() < mostSpans / actors; ++span)
        {
            spans.push_back(json::array{ToSeconds(span->start),
                                        ToSeconds(span->end),
                                        span->call ? DescribeKind(*span) : span->name,
                                        span->name,
                                        span->iteration});
        }
        timelines.push_back(
            {{"name", Shorten(job.GetActorName(first->rank))},
             {"spans", spans},
             {"isCut", first->isCut || static_cast<std::size_t>(end - first) > spans.size()}});
        first = end;
    }
    return timelines;
}

json::object
DescribeJob(const JobResult& job)
{
    const std::optional<Time> mean =
        job.status == WorkStatus::DONE ? job.GetMeanIterationTime() : std::nullopt;
    return {{"name", Shorten(job.name)},
            {"ranks", job.ranks},
            {"status", ToString(job.status)},
            {"finished", job.GetFinishedIterations()},
            {"planned", job.plannedIterations},
            {"mean", mean ? json::value(ToSeconds(mean->GetTimeStep())) : json::value()},
            {"slowdown", OrNull(job.GetSlowdown())},
            {"busy", OrNull(job.GetBusyShare())}};
}

json::object
DescribeCauses(const JobResult& job)
{
    json::array causes;
    const auto shares = job.GetCauseShares();
    for (uint8_t cause = 0; shares && cause < CAUSE_COUNT; ++cause)
    {
        causes.push_back(json::array{ToString(Cause{cause}), shares->at(cause)});
    }
    return {{"name", Shorten(job.name)}, {"causes", causes}};
}

json::object
ListBlame(const std::vector<JobResult>& jobs)
{
    constexpr std::size_t MOST_CULPRITS = 5;
    return ListFirst(RankCulprits(jobs), MOST_CULPRITS, [](const auto& entry) {
        const auto& [job, culprit] = entry;
        const std::optional<Time> time = job->GetTime();
        return json::object{{"job", Shorten(job->name)},
                            {"name", culprit->Describe()},
                            {"cost", culprit->cost.GetSeconds()},
                            {"share",
                             time > Time(0)
                                 ? json::value(culprit->cost.GetDouble() / time->GetDouble())
                                 : json::value()}};
    });
}

/// @param jobs How many share the plots.
json::object
DescribeCourse(const JobResult& job, std::size_t jobs)
{
    constexpr std::size_t FEW_ACTORS = 8;
    const std::size_t stride = GetStride(job.GetFinishedIterations());
    json::array iterations;
    for (auto first = job.iterations.begin(), last = first + job.GetFinishedIterations();
         first != last;)
    {
        const auto end = first + std::min<std::ptrdiff_t>(stride, last - first);
        const auto slowest =
            std::max_element(std::exchange(first, end), end, [](const auto& a, const auto& b) {
                return a.time < b.time;
            });
        iterations.push_back(
            json::array{slowest - job.iterations.begin(), ToSeconds(slowest->time->GetTimeStep())});
    }
    uint32_t parties = 0;
    for (const PartyResult& party : job.parties)
    {
        parties = std::max(parties, party.record.party + 1);
    }
    return {{"name", Shorten(job.name)},
            {"actors", parties > 0 ? parties : job.ranks},
            {"iterations", iterations},
            {"isThinned", stride > 1},
            {"timelines",
             ListTimelines(job, jobs == 1 || parties > 0 ? FEW_ACTORS : 1, MOST_SPANS / jobs)}};
}

/// The calls of one job with one collective, algorithm and number of ranks.
struct CallTotal
{
    const JobResult* job;
    const CollectiveResult* first;
    uint64_t calls{0};
    uint64_t unfinished{0};
    double seconds{0}; ///< The sum of the calls' means over their ranks.

    double GetSecondsPerRank() const
    {
        return seconds * first->ranks / job->ranks;
    }
};

json::object
ListCallTotals(const std::vector<JobResult>& jobs)
{
    std::vector<CallTotal> totals;
    for (const JobResult& job : jobs)
    {
        std::map<std::tuple<CollectiveKind, std::string_view, uint32_t>, std::size_t> places;
        for (const CollectiveResult& call : job.collectives)
        {
            const auto [place, isNew] =
                places.try_emplace({call.kind, call.algorithm, call.ranks}, totals.size());
            CallTotal& total =
                isNew ? totals.emplace_back(CallTotal{&job, &call}) : totals[place->second];
            (call.meanRankTime ? total.calls : total.unfinished) += call.calls;
            total.seconds += call.meanRankTime
                                 ? call.meanRankTime->GetSeconds() * static_cast<double>(call.calls)
                                 : 0;
        }
    }
    std::stable_sort(totals.begin(), totals.end(), [](const CallTotal& a, const CallTotal& b) {
        return a.GetSecondsPerRank() > b.GetSecondsPerRank();
    });
    return ListFirst(totals, MOST_ROWS, [](const CallTotal& total) {
        const std::optional<Time> time = total.job->GetTime();
        return json::object{
            {"job", Shorten(total.job->name)},
            {"collective", ToString(total.first->kind)},
            {"algorithm", Shorten(total.first->algorithm)},
            {"kind", DescribeKind(*total.first)},
            {"ranks", total.first->ranks},
            {"calls", total.calls},
            {"unfinished", total.unfinished},
            {"time", total.GetSecondsPerRank()},
            {"share",
             time > Time(0) ? json::value(total.GetSecondsPerRank() / time->GetSeconds())
                            : json::value()},
            {"mean",
             total.calls > 0 ? json::value(total.seconds / static_cast<double>(total.calls))
                             : json::value()}};
    });
}

/// @return Null if a job did not finish.
json::value
ListBandwidths(const std::vector<JobResult>& jobs)
{
    std::map<std::string, std::map<uint64_t, WeightedMean>> calls;
    for (const JobResult& job : jobs)
    {
        if (job.status != WorkStatus::DONE)
        {
            return nullptr;
        }
        for (const CollectiveResult& call : job.collectives)
        {
            if (const std::optional<double> bandwidth = call.GetBusBandwidth(); bandwidth > 0.0)
            {
                calls[Concat(DescribeKind(call), ", ", call.ranks, " ranks")][call.bytes].Add(
                    *bandwidth,
                    call.calls);
            }
        }
    }
    return ListFirst(calls, MOST_LINES, [](const auto& kind) {
        const std::size_t stride = GetStride(kind.second.size());
        json::array sizes;
        std::size_t index = 0;
        for (const auto& [bytes, bandwidths] : kind.second)
        {
            if (index++ % stride == 0)
            {
                sizes.push_back({{"bytes", bytes},
                                 {"bandwidth", *bandwidths.Get()},
                                 {"calls", bandwidths.GetCount()}});
            }
        }
        return json::object{{"name", kind.first}, {"sizes", sizes}, {"isThinned", stride > 1}};
    });
}

json::object
ListRounds(const std::vector<JobResult>& jobs)
{
    std::vector<std::pair<const JobResult*, const PartyResult*>> rounds;
    for (const JobResult& job : jobs)
    {
        for (const PartyResult& party : job.parties)
        {
            rounds.emplace_back(&job, &party);
        }
    }
    return ListFirst(rounds, MOST_ROWS, [](const auto& round) {
        const PartyRecord& record = round.second->record;
        return json::object{{"job", Shorten(round.first->name)},
                            {"party", Shorten(round.second->name)},
                            {"round", record.iteration},
                            {"limit", record.rateLimit},
                            {"wasLifted", record.wasLifted},
                            {"queryBytes", record.queryBytes},
                            {"compute", ToSeconds(record.compute)},
                            {"transfer", ToSeconds(record.transfer)},
                            {"wait", ToSeconds(record.wait)}};
    });
}

} // namespace

json::object
DescribeJobs(const std::vector<JobResult>& jobs)
{
    const auto describeCourse = [&](const JobResult& job) {
        return DescribeCourse(job, std::min(jobs.size(), MOST_LINES));
    };
    return {{"totals", ListFirst(jobs, MOST_ROWS, DescribeJob)},
            {"courses", ListFirst(jobs, MOST_LINES, describeCourse)},
            {"causes", ListFirst(jobs, MOST_LINES, DescribeCauses)},
            {"blame", ListBlame(jobs)},
            {"calls", ListCallTotals(jobs)},
            {"bandwidths", ListBandwidths(jobs)},
            {"rounds", ListRounds(jobs)}};
}

} // namespace ns3::rdma
