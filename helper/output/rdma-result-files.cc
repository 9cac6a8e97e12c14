// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-result-files.h"

#include "rdma-diagnosis-output.h"
#include "rdma-figure-writers.h"
#include "rdma-result-writers.h"
#include "rdma-series-writers.h"
#include "rdma-timeline-writer.h"

#include <fstream>
#include <stdexcept>

namespace ns3::rdma
{

std::vector<ResultFile>
ListResultFiles(const RunResults& results, const std::string& scenarioJson)
{
    // Small files first, so that a disk that fills up costs the fewest.
    return {
        {"summary.json", [&](std::ostream& out) { WriteSummaryJson(out, results); }},
        {"scenario.json", [&](std::ostream& out) { out << scenarioJson; }},
        {"slowdown-by-size.csv",
         [&](std::ostream& out) { WriteSlowdownBySizeCsv(out, results.flows); }},
        {"queue-distribution.csv",
         [&](std::ostream& out) { WriteQueueDistributionCsv(out, results.ports); }},
        {"paused-by-tier.csv",
         [&](std::ostream& out) { WritePausedByTierCsv(out, results.ports); }},
        {"faults.csv", [&](std::ostream& out) { WriteFaultsCsv(out, results.faults); }},
        {"jobs.csv", [&](std::ostream& out) { WriteJobsCsv(out, results.jobs); }},
        {"blame.csv", [&](std::ostream& out) { WriteBlameCsv(out, results.jobs); }},
        {"iterations.csv", [&](std::ostream& out) { WriteIterationsCsv(out, results.jobs); }},
        {"breakdown.csv", [&](std::ostream& out) { WriteBreakdownCsv(out, results.jobs); }},
        {"collectives.csv", [&](std::ostream& out) { WriteCollectivesCsv(out, results.jobs); }},
        {"federated.csv", [&](std::ostream& out) { WriteFederatedCsv(out, results.jobs); }},
        {"flows.csv", [&](std::ostream& out) { WriteFlowsCsv(out, results.flows); }},
        {"ports.csv", [&](std::ostream& out) { WritePortsCsv(out, results.ports); }},
        {"port-series.csv", [&](std::ostream& out) { WritePortSeriesCsv(out, results.ports); }},
        {"rate-series.csv", [&](std::ostream& out) { WriteRateSeriesCsv(out, results.rates); }},
        {"flow-series.csv",
         [&](std::ostream& out) { WriteFlowSeriesCsv(out, results.flowSeries); }},
        {"timeline.json", [&](std::ostream& out) { WriteTimelineJson(out, results); }},
    };
}

std::vector<ResultFile>
ListResultFiles(const RunResults& results, const SavedScenario& scenario)
{
    std::vector<ResultFile> files = ListInputCopies(scenario);
    for (ResultFile& file : ListResultFiles(results, static_cast<const std::string&>(scenario)))
    {
        file.source = file.name == "scenario.json" ? scenario.GetSource() : "";
        files.push_back(std::move(file));
    }
    return files;
}

std::vector<ResultFile>
ListInputCopies(const SavedScenario& scenario)
{
    std::vector<ResultFile> files;
    for (const auto& [name, input] : scenario.GetInputs())
    {
        const auto copy = [input = input](std::ostream& out) {
            std::ifstream file(input.source, std::ios::binary);
            // To copy nothing would count as a failure.
            if (file.peek() != EOF)
            {
                out << file.rdbuf();
            }
            if (std::error_code gone;
                std::filesystem::last_write_time(input.source, gone) != input.changed)
            {
                throw std::runtime_error("its original has changed since it was read");
            }
            if (file.peek() != EOF || !file.eof())
            {
                out.setstate(std::ios::failbit);
            }
        };
        files.push_back({name, copy, input.source});
    }
    return files;
}

} // namespace ns3::rdma
