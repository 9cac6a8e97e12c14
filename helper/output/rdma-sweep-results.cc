// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-sweep-results.h"

#include "rdma-result-text.h"

#include "ns3/rdma-setup-error.h"

#include <algorithm>
#include <boost/algorithm/string/join.hpp>
#include <boost/algorithm/string/predicate.hpp>
#include <boost/math/distributions/students_t.hpp>
#include <boost/math/statistics/univariate_statistics.hpp>
#include <map>
#include <string_view>

namespace ns3::rdma
{

namespace
{

bool
IsSeed(const std::string& key)
{
    return boost::iequals(key, "seed");
}

} // namespace

std::vector<Metric>
SweepRun::ListEmptyMetrics()
{
    std::vector<Metric> metrics = ListMetrics({});
    for (Metric& metric : metrics)
    {
        metric.value.reset();
    }
    return metrics;
}

std::optional<Estimate>
Estimate::Of(const std::vector<double>& values)
{
    if (values.size() < 2)
    {
        return values.empty() ? std::nullopt
                              : std::optional(Estimate{1, values.front(), std::nullopt});
    }
    const auto count = static_cast<double>(values.size());
    // Boost's tables of long doubles overflow under Valgrind, before main() begins.
    using Plain = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
    const double t =
        boost::math::quantile(boost::math::students_t_distribution<double, Plain>(count - 1),
                              0.975);
    return Estimate{values.size(),
                    *GetMean(values),
                    t * std::sqrt(boost::math::statistics::sample_variance(values) / count)};
}

std::string
FormatEstimate(const std::optional<Estimate>& estimate, int decimals)
{
    const auto formatEnd = [&](int side) {
        return estimate->margin ? FormatFixed(estimate->mean + side * *estimate->margin, decimals)
                                : "";
    };
    return estimate ? Concat(FormatFixed(estimate->mean, decimals),
                             ",",
                             formatEnd(-1),
                             ",",
                             formatEnd(1))
                    : ",,";
}

std::size_t
SweepGroup::CountUnfinished() const
{
    return std::count_if(runs.begin(), runs.end(), [](const SweepRun* run) {
        return run->status != ToString(WorkStatus::DONE);
    });
}

std::optional<Estimate>
SweepGroup::GetEstimate(std::size_t metric) const
{
    std::vector<double> samples;
    for (const SweepRun* run : runs)
    {
        const Metric& own = run->metrics[metric];
        // Nor do the totals of an interrupted run tell anything, or the time at which one gave up.
        if (run->status != ToString(WorkStatus::DONE) &&
            (!own.value || run->fingerprint.empty() ||
             own.column == std::string_view("simulated_ns")))
        {
            return std::nullopt;
        }
        if (own.value)
        {
            samples.push_back(*own.value);
        }
    }
    return Estimate::Of(samples);
}

std::vector<std::string>
SweepResults::GetKeysButSeed() const
{
    std::vector<std::string> others;
    std::remove_copy_if(keys.begin(), keys.end(), std::back_inserter(others), IsSeed);
    return others;
}

std::vector<SweepGroup>
SweepResults::GroupBySeed() const
{
    std::vector<SweepGroup> groups;
    std::map<std::vector<std::string>, std::size_t> places;
    for (const SweepRun& run : runs)
    {
        std::vector<std::string> values;
        for (std::size_t i = 0; i < keys.size(); ++i)
        {
            if (!IsSeed(keys[i]))
            {
                values.push_back(run.values[i]);
            }
        }
        const auto [place, isNew] = places.emplace(values, groups.size());
        if (isNew)
        {
            groups.push_back({values, {}});
        }
        groups[place->second].runs.push_back(&run);
    }
    return groups;
}

void
WriteTexts(std::ostream& out, const std::vector<std::string>& texts)
{
    for (const std::string& text : texts)
    {
        out << FormatCsvText(text) << ',';
    }
}

void
WriteSweepCsv(std::ostream& out, const SweepResults& sweep)
{
    WriteTexts(out, sweep.keys);
    // Columns keep their places, so later metrics follow the message.
    const auto writeRow = [&out](std::vector<std::string> cells,
                                 const std::string& folder,
                                 const std::string& message) {
        constexpr int METRICS_BEFORE = 19;
        cells.insert(cells.begin() + METRICS_BEFORE, {folder, message});
        out << boost::join(cells, ",") << '\n';
    };
    out << "status,";
    std::vector<std::string> cells;
    for (const Metric& metric : SweepRun::ListEmptyMetrics())
    {
        cells.emplace_back(metric.column);
    }
    writeRow(cells, "folder", "message");
    for (const SweepRun& run : sweep.runs)
    {
        WriteTexts(out, run.values);
        out << run.status << ',';
        std::transform(
            run.metrics.begin(),
            run.metrics.end(),
            cells.begin(),
            [](const Metric& metric) { return FormatFixed(metric.value, metric.decimals); });
        writeRow(cells,
                 run.hasResults ? FormatCsvText(run.folder) : "",
                 FormatCsvText(run.message));
    }
}

void
WriteSweepMeansCsv(std::ostream& out, const SweepResults& sweep)
{
    WriteTexts(out, sweep.GetKeysButSeed());
    out << "metric,runs,unfinished_runs,mean,ci95_low,ci95_high\n";
    const std::vector<Metric> metrics = SweepRun::ListEmptyMetrics();
    for (const SweepGroup& group : sweep.GroupBySeed())
    {
        const std::size_t unfinished = group.CountUnfinished();
        for (std::size_t i = 0; i < metrics.size(); ++i)
        {
            const std::optional<Estimate> estimate = group.GetEstimate(i);
            if (!estimate && unfinished == 0)
            {
                continue;
            }
            WriteTexts(out, group.values);
            WriteRow(out,
                     metrics[i].column,
                     estimate ? estimate->runs : group.runs.size(),
                     unfinished,
                     FormatEstimate(estimate, 6));
        }
    }
}

void
PrintSweepTable(std::ostream& out, const SweepResults& sweep)
{
    std::map<std::string, std::string> headings{{"mean_slowdown", "mean slowdown"},
                                                {"p99_slowdown", "p99 slowdown"},
                                                {"mean_iteration_ns", "mean iteration ms"},
                                                {"mean_busbw_gbytes_s", "busbw GB/s"},
                                                {"simulated_ns", "simulated ms"},
                                                {"mfu", "MFU %"}};
    const std::vector<SweepGroup> groups = sweep.GroupBySeed();
    std::vector<std::vector<std::string>> rows{
        {FormatPrintable(boost::join(sweep.GetKeysButSeed(), ", ")), "done"}};
    for (const SweepGroup& group : groups)
    {
        if (group.CountUnfinished() > 0)
        {
            headings["flows_done"] = "flows done";
        }
        rows.push_back(
            {FormatPrintable(boost::join(group.values, ", ")),
             Concat(group.runs.size() - group.CountUnfinished(), "/", group.runs.size())});
    }
    const std::vector<Metric> metrics = SweepRun::ListEmptyMetrics();
    for (std::size_t i = 0; i < metrics.size(); ++i)
    {
        if (headings.count(metrics[i].column) == 0 ||
            std::none_of(groups.begin(), groups.end(), [&](const SweepGroup& group) {
                return group.GetEstimate(i);
            }))
        {
            continue;
        }
        rows.front().push_back(headings.at(metrics[i].column));
        for (std::size_t row = 0; row < groups.size(); ++row)
        {
            const std::optional<Estimate> estimate = groups[row].GetEstimate(i);
            rows[row + 1].push_back(
                !estimate ? ""
                          : FormatFixed(estimate->mean * metrics[i].scale, 3) +
                                (estimate->margin
                                     ? " +- " + FormatFixed(*estimate->margin * metrics[i].scale, 3)
                                     : ""));
        }
    }
    PrintRows(out, rows);
}

} // namespace ns3::rdma
