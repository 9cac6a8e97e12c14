// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-diagnosis-output.h"

#include "rdma-result-text.h"

#include "ns3/rdma-setup-error.h"

#include <algorithm>

namespace ns3::rdma
{

namespace
{

using TableRows = std::vector<std::vector<std::string>>;

void
PrintIfAny(std::ostream& out, const TableRows& rows)
{
    if (rows.size() > 1)
    {
        PrintRows(out, rows);
    }
}

std::string
FormatPercent(double share)
{
    return FormatFixed(100 * share, 1) + "%";
}

} // namespace

void
WriteBreakdownCsv(std::ostream& out, const std::vector<JobResult>& jobs)
{
    out << "job,iteration,cause,time_ns\n";
    for (const JobResult& job : jobs)
    {
        const std::string name = FormatCsvText(job.name);
        for (uint32_t i = 0; i < job.GetFinishedIterations(); ++i)
        {
            for (uint8_t cause = 0; cause < CAUSE_COUNT; ++cause)
            {
                WriteRow(out,
                         name,
                         i,
                         ToString(Cause{cause}),
                         FormatNanoseconds(TimeStep(job.iterations[i].breakdown.at(cause))));
            }
        }
    }
}

void
WriteBlameCsv(std::ostream& out, const std::vector<JobResult>& jobs)
{
    out << "job,kind,node,peer,cost_ns\n";
    for (const auto& [job, culprit] : RankCulprits(jobs))
    {
        WriteRow(out,
                 FormatCsvText(job->name),
                 culprit->GetKind(),
                 culprit->node,
                 culprit->peer ? Concat(*culprit->peer) : "",
                 FormatNanoseconds(culprit->cost));
    }
}

void
PrintDiagnosis(std::ostream& out, const std::vector<JobResult>& jobs)
{
    TableRows models{
        {"job", "iteration s", "tokens/s", "tokens/s per GPU", "MFU", "memory per GPU GiB"}};
    TableRows causes{{"time of"}};
    for (uint8_t cause = 0; cause < CAUSE_COUNT; ++cause)
    {
        causes.front().push_back(ToString(Cause{cause}));
    }
    for (const JobResult& job : jobs)
    {
        if (const std::optional<double> tokens = job.GetTokensPerSecond())
        {
            models.push_back(
                {FormatPrintable(job.name),
                 FormatFixed(job.GetMeanIterationTime()->GetSeconds(), 3),
                 FormatFixed(tokens, 0),
                 FormatFixed(*tokens / job.ranks, 0),
                 FormatPercent(*job.GetMfu()),
                 FormatFixed(static_cast<double>(job.model->memoryBytes) / (1 << 30), 1)});
        }
        if (const auto shares = job.GetCauseShares())
        {
            std::vector<std::string>& row = causes.emplace_back(1, FormatPrintable(job.name));
            std::transform(shares->begin(), shares->end(), std::back_inserter(row), FormatPercent);
        }
    }
    constexpr std::size_t MOST_CULPRITS = 3;
    TableRows blame{{"delayed", "by", "cost ms"}};
    for (const auto& [job, culprit] : RankCulprits(jobs))
    {
        if (blame.size() <= MOST_CULPRITS)
        {
            blame.push_back({FormatPrintable(job->name),
                             culprit->Describe(),
                             FormatFixed(culprit->cost.GetSeconds() * 1e3, 3)});
        }
    }
    for (const TableRows* rows : {&models, &causes, &blame})
    {
        PrintIfAny(out, *rows);
    }
}

} // namespace ns3::rdma
