// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-sweep-plan.h"

#include "ns3/rdma-setup-error.h"
#include "ns3/rdma-units.h"

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <boost/format.hpp>
#include <climits>
#include <set>

namespace ns3::rdma
{

namespace
{

std::vector<std::string>
SplitValues(const std::string& list)
{
    std::vector<std::string> values(1);
    int depth = 0;
    bool quoted = false;
    bool escaped = false;
    for (const char character : list)
    {
        if (character == ',' && depth == 0 && !quoted)
        {
            values.emplace_back();
            continue;
        }
        values.back() += character;
        quoted = quoted != (character == '"' && !escaped);
        escaped = quoted && !escaped && character == '\\';
        depth += !quoted && (character == '[' || character == '{') ? 1 : 0;
        depth -= !quoted && (character == ']' || character == '}') ? 1 : 0;
    }
    if (depth != 0 || quoted)
    {
        throw SetupError("a bracket or a quote is not closed");
    }
    return values;
}

std::vector<std::string>
ExpandRange(const std::string& value)
{
    const std::size_t dots = value.find("..");
    const auto isCount = [](const std::string& text) {
        return !text.empty() && boost::all(text, boost::is_digit());
    };
    if (dots == std::string::npos || !isCount(value.substr(0, dots)) ||
        !isCount(value.substr(dots + 2)))
    {
        return {value};
    }
    const uint64_t first = ParseCount(value.substr(0, dots), 0, INT64_MAX);
    std::vector<std::string> values(
        ParseCount(value.substr(dots + 2), first, first + MAX_SWEEP_RUNS - 1) - first + 1);
    for (std::size_t i = 0; i < values.size(); ++i)
    {
        values[i] = std::to_string(first + i);
    }
    return values;
}

/// Writes what a file name cannot hold as in a URL.
std::string
GetFolderName(const std::string& key, const std::string& value)
{
    std::string name;
    for (const unsigned char character : Concat(key, "=", value))
    {
        const bool isSpecial = character == '/' || character == '%' || std::iscntrl(character) != 0;
        name += isSpecial ? (boost::format("%%%02X") % +character).str()
                          : std::string(1, static_cast<char>(character));
    }
    if (name.size() > NAME_MAX)
    {
        throw SetupError(QuoteInput(value), " is too long for the name of a folder");
    }
    return name;
}

} // namespace

void
AddSweepAxis(std::vector<SweepAxis>& axes, const std::string& key, const std::string& list)
{
    std::size_t runs = 1;
    for (const SweepAxis& earlier : axes)
    {
        if (boost::iequals(earlier.key, key))
        {
            throw SetupError("this key is swept twice");
        }
        runs *= earlier.values.size();
    }
    SweepAxis axis{key, {}};
    std::set<std::string> folders;
    for (const std::string& item : SplitValues(list))
    {
        for (const std::string& value : ExpandRange(boost::trim_copy(item)))
        {
            if (key.empty() || value.empty())
            {
                throw SetupError("expected KEY=A,B,C with nothing left empty");
            }
            if (!folders.insert(GetFolderName(key, value)).second)
            {
                throw SetupError(QuoteInput(value), " is given twice");
            }
            if (runs * folders.size() > MAX_SWEEP_RUNS)
            {
                throw SetupError("the runs are over the limit of ", MAX_SWEEP_RUNS);
            }
            axis.values.push_back(value);
        }
    }
    axes.push_back(std::move(axis));
}

SweepResults
PlanSweep(const std::vector<SweepAxis>& axes)
{
    SweepResults sweep{{}, {SweepRun()}};
    for (const SweepAxis& axis : axes)
    {
        sweep.keys.push_back(axis.key);
        for (const SweepRun& outer : std::exchange(sweep.runs, {}))
        {
            for (const std::string& value : axis.values)
            {
                SweepRun& run = sweep.runs.emplace_back(outer);
                run.values.push_back(value);
                run.folder += (run.folder.empty() ? "" : "/") + GetFolderName(axis.key, value);
            }
        }
    }
    return sweep;
}

} // namespace ns3::rdma
