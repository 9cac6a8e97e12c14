// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-run-report.h"

#include "rdma-report-page.h"
#include "rdma-report-parts.h"

#include "ns3/rdma-result-table.h"
#include "ns3/rdma-run-curves.h"
#include "ns3/rdma-run-metrics.h"
#include "ns3/rdma-setup-error.h"
#include "ns3/rdma-size-buckets.h"

#include <algorithm>
#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>

namespace ns3::rdma
{

namespace json = boost::json;

namespace
{

constexpr std::size_t MOST_TEXT = 20'000;

json::array
ListFigures(const RunResults& results)
{
    json::array figures;
    for (const Metric& metric : ListMetrics(results))
    {
        if (metric.value)
        {
            figures.push_back({{"label", metric.label}, {"value", *metric.value * metric.scale}});
        }
    }
    return figures;
}

json::object
DescribeBucket(const SizeBucket& bucket)
{
    json::object row{{"traffic", Shorten(bucket.traffic)},
                     {"low", bucket.lowBytes},
                     {"high", bucket.highBytes},
                     {"flows", bucket.flows}};
    for (std::size_t i = 0; i < SizeBucket::STATISTICS.size(); ++i)
    {
        row[SizeBucket::STATISTICS[i]] = OrNull(bucket.slowdowns[i]);
    }
    return row;
}

json::object
DescribeGoodput(const Curve& curve)
{
    json::array points;
    for (const auto& [place, point] : curve.points)
    {
        points.push_back(json::array{ToSeconds(place * curve.step),
                                     ToSeconds((place + 1) * curve.step),
                                     *point.y});
    }
    return {{"name", curve.subject}, {"points", points}};
}

json::object
DescribeFlows(const std::vector<FlowResult>& flows, const FlowSeries& series)
{
    json::array goodputs;
    for (const Curve& curve : ListGoodputs(series, MOST_LINES - 1, MOST_POINTS))
    {
        goodputs.push_back(DescribeGoodput(curve));
    }
    // Counted from the slowest, which must not be left out.
    const std::vector<double> slowdowns = GetSlowdowns(flows);
    json::array distribution;
    for (std::size_t rank = slowdowns.size(); rank > 0;
         rank -= std::min(rank, GetStride(slowdowns.size())))
    {
        distribution.push_back(
            {{"x", slowdowns[rank - 1]},
             {"y", 100 * static_cast<double>(rank) / static_cast<double>(flows.size())}});
    }
    return {{"count", flows.size()},
            {"finished", slowdowns.size()},
            {"buckets", ListFirst(BucketBySize(flows), MOST_ROWS, DescribeBucket)},
            {"distribution", distribution},
            {"goodputs", goodputs}};
}

json::object
DescribeFault(const FaultResult& result)
{
    constexpr std::size_t MOST_FLOWS = 50;
    const Fault& fault = result.fault;
    return {{"kind", result.GetKind()},
            {"node", fault.a},
            {"peer", fault.b},
            {"index", OrNull(fault.link)},
            {"rate", fault.rate ? json::value(fault.rate->GetBitRate()) : json::value()},
            {"lossRate", OrNull(fault.lossRate)},
            {"factor", OrNull(fault.gpuSlowdown)},
            {"start", ToSeconds(fault.at.GetTimeStep())},
            {"end", result.end ? json::value(ToSeconds(result.end->GetTimeStep())) : json::value()},
            {"drops", result.drops},
            {"flows", ListFirst(result.flows, MOST_FLOWS, [](uint32_t flow) { return flow; })}};
}

json::object
DescribeFaults(const RunResults& results)
{
    json::object faults = ListFirst(results.faults, MOST_ROWS, DescribeFault);
    uint64_t drops = 0;
    for (const FaultResult& fault : results.faults)
    {
        drops += fault.drops;
    }
    faults["drops"] = drops;
    faults["allDrops"] = results.totals.drops;
    return faults;
}

/// @return The choices that tell one run from another. A script may give any text.
json::array
ListTraits(const std::string& scenarioJson)
{
    json::error_code error;
    const json::value scenario = json::parse(scenarioJson, error);
    json::array traits;
    for (const std::string key : {"/jobs/0/name",
                                  "/traffic/kind",
                                  "/traffic/0/kind",
                                  "/congestionControl",
                                  "/loadBalancing",
                                  "/transport",
                                  "/fidelity",
                                  "/topology/kind",
                                  "/seed"})
    {
        if (const json::value* value = scenario.find_pointer(key, error))
        {
            traits.emplace_back(Shorten(value->is_string()
                                            ? std::string(value->get_string())
                                            : Concat(key.substr(1), " ", json::serialize(*value))));
        }
    }
    return traits;
}

} // namespace

void
WriteRunReport(std::ostream& out, const RunResults& results, const std::string& scenarioJson)
{
    WriteReportPage(out,
                    {{"traits", ListTraits(scenarioJson)},
                     {"status", ToString(results.outcome.status)},
                     {"problem", Shorten(DescribeUnfinished(results), MOST_TEXT)},
                     {"fidelity", DescribeFidelity(results.totals)},
                     {"doubt", DescribeFidelityDoubt(results.totals)},
                     {"start", ToSeconds(results.ports.start)},
                     {"end", ToSeconds(results.outcome.end.GetTimeStep())},
                     {"figures", ListFigures(results)},
                     {"faults", DescribeFaults(results)},
                     {"jobs", DescribeJobs(results.jobs)},
                     {"flows", DescribeFlows(results.flows, results.flowSeries)},
                     {"topology", DrawTopology(results.ports, results.faults)},
                     {"ports", DescribePorts(results.ports)},
                     {"scenario", Shorten(scenarioJson, MOST_TEXT)},
                     {"isScenarioCut", scenarioJson.size() > MOST_TEXT}});
}

} // namespace ns3::rdma
