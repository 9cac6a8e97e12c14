// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-result-folder.h"

#include "rdma-result-writers.h"
#include "rdma-series-writers.h"
#include "rdma-timeline-writer.h"

#include "ns3/rdma-setup-error.h"

#include <algorithm>
#include <boost/algorithm/string/join.hpp>
#include <boost/algorithm/string/predicate.hpp>
#include <boost/json/parse.hpp>
#include <cstring>
#include <fstream>
#include <set>
#include <sstream>
#include <unistd.h>

namespace ns3::rdma
{

namespace fs = std::filesystem;

namespace
{

constexpr const char* MANIFEST = "run.json";
constexpr const char* STAGED = ".partial-";

std::vector<std::string>
ListUsualNames()
{
    std::vector<std::string> names{MANIFEST, ResultFolder::REPORT};
    for (const ResultFile& file : ListResultFiles({}, ""))
    {
        names.push_back(file.name);
    }
    return names;
}

/// @return What an earlier run says that it wrote, as far as that is inside its folder.
std::vector<fs::path>
ReadManifest(const fs::path& folder)
{
    std::error_code error;
    std::ostringstream text;
    if (fs::is_regular_file(folder / MANIFEST, error))
    {
        text << std::ifstream(folder / MANIFEST).rdbuf();
    }
    boost::json::error_code broken;
    const boost::json::value manifest = boost::json::parse(text.str(), broken);
    const boost::json::value* files = manifest.find_pointer("/files", broken);
    std::vector<fs::path> paths;
    if (files == nullptr || !files->is_array())
    {
        return paths;
    }
    const fs::path real = fs::canonical(folder, error);
    for (const boost::json::value& name : files->get_array())
    {
        // A path that is its own real path has no ".." and passes no link.
        const fs::path path(name.is_string() ? name.get_string().c_str() : "");
        if (path.is_relative() && path.has_filename() && path.filename() != "." &&
            path.filename() != ".." &&
            fs::canonical((real / path).parent_path(), error) == (real / path).parent_path())
        {
            paths.push_back(path);
        }
    }
    return paths;
}

/// Removes what an earlier run or sweep wrote, but for the names to keep.
void
RemoveStale(const fs::path& folder, const std::set<fs::path>& kept)
{
    std::error_code ignored;
    for (const fs::path& file : ReadManifest(folder))
    {
        if (kept.count(file) > 0)
        {
            continue;
        }
        if (file.has_parent_path() && file.filename() == MANIFEST)
        {
            RemoveStale(folder / file.parent_path(), {});
        }
        // Only empty folders go.
        for (fs::path part = file; !part.empty() && fs::remove(folder / part, ignored);)
        {
            part = part.parent_path();
        }
    }
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored))
    {
        if (const std::string name = entry.path().filename();
            boost::starts_with(name, STAGED) && kept.count(name.substr(std::strlen(STAGED))) == 0)
        {
            fs::remove(entry, ignored);
        }
    }
}

} // namespace

std::vector<ResultFile>
ListResultFiles(const RunResults& results, const std::string& scenarioJson)
{
    // Small files first, so that a disk that fills up costs the fewest.
    return {
        {"summary.json", [&](std::ostream& out) { WriteSummaryJson(out, results); }},
        {"scenario.json", [&](std::ostream& out) { out << scenarioJson; }},
        {"jobs.csv", [&](std::ostream& out) { WriteJobsCsv(out, results.jobs); }},
        {"iterations.csv", [&](std::ostream& out) { WriteIterationsCsv(out, results.jobs); }},
        {"collectives.csv", [&](std::ostream& out) { WriteCollectivesCsv(out, results.jobs); }},
        {"federated.csv", [&](std::ostream& out) { WriteFederatedCsv(out, results.jobs); }},
        {"flows.csv", [&](std::ostream& out) { WriteFlowsCsv(out, results.flows); }},
        {"ports.csv", [&](std::ostream& out) { WritePortsCsv(out, results.ports); }},
        {"port-series.csv", [&](std::ostream& out) { WritePortSeriesCsv(out, results.ports); }},
        {"rate-series.csv", [&](std::ostream& out) { WriteRateSeriesCsv(out, results.rates); }},
        {"timeline.json", [&](std::ostream& out) { WriteTimelineJson(out, results); }},
    };
}

ResultFolder::ResultFolder(fs::path path)
    : m_path(std::move(path))
{
    std::error_code error;
    fs::create_directories(m_path, error);
    if (error)
    {
        throw SetupError(m_path.string(),
                         ": cannot create this folder for results: ",
                         error.message());
    }
    // Permissions do not tell: root passes them all, and still cannot write to a read-only disk.
    std::string probe = GetStagingPath("XXXXXX");
    const int descriptor = mkstemp(probe.data());
    if (descriptor < 0)
    {
        throw SetupError(m_path.string(),
                         ": cannot write results to this folder: ",
                         std::strerror(errno));
    }
    close(descriptor);
    fs::remove(probe, error);

    for (const std::string& name : ListUsualNames())
    {
        if (const fs::path old = m_path / name;
            fs::exists(old, error) && !std::ofstream(old, std::ios::app))
        {
            throw SetupError(old.string(), ": cannot be replaced: ", std::strerror(errno));
        }
    }
}

bool
ResultFolder::CanHold(const std::string& name)
{
    const std::vector<std::string> usual = ListUsualNames();
    return !name.empty() && name[0] != '.' &&
           name.find_first_of(std::string_view("/\0", 2)) == std::string::npos &&
           std::count(usual.begin(), usual.end(), name) == 0;
}

fs::path
ResultFolder::GetStagingPath(const std::string& name) const
{
    return m_path / (STAGED + name);
}

std::string
ResultFolder::WriteOne(const ResultFile& file) const
{
    const fs::path path = m_path / file.name;
    std::error_code error;
    if (file.write)
    {
        std::ofstream out(path);
        file.write(out);
        out.close();
        error.assign(out ? 0 : errno != 0 ? errno : EIO, std::generic_category());
    }
    else if (std::error_code missing; fs::exists(GetStagingPath(file.name), missing))
    {
        fs::rename(GetStagingPath(file.name), path, error);
    }
    // A table that is cut short would pass for a whole one.
    if (std::error_code ignored; error && fs::is_regular_file(fs::symlink_status(path, ignored)))
    {
        fs::remove(path, ignored);
    }
    return error ? Concat(path.string(), ": cannot be written: ", error.message()) : "";
}

void
ResultFolder::Write(std::vector<ResultFile> files, const RunCost& cost) const
{
    std::vector<std::string> names(files.size());
    std::transform(files.begin(), files.end(), names.begin(), std::mem_fn(&ResultFile::name));
    // With no run here before, a scenario.json is the user's own.
    if (std::error_code error; !fs::exists(m_path / MANIFEST, error) &&
                               std::count(names.begin(), names.end(), "scenario.json") > 0 &&
                               fs::is_regular_file(m_path / "scenario.json", error))
    {
        fs::rename(m_path / "scenario.json", m_path / "scenario.json.orig", error);
    }
    RemoveStale(m_path, {names.begin(), names.end()});

    files.insert(files.begin(),
                 {MANIFEST, [&](std::ostream& out) { WriteRunJson(out, cost, names); }});
    std::vector<std::string> failures;
    for (const ResultFile& file : files)
    {
        if (std::string failure = WriteOne(file); !failure.empty())
        {
            failures.push_back(std::move(failure));
        }
    }
    if (!failures.empty())
    {
        throw std::runtime_error(boost::join(failures, "; "));
    }
}

} // namespace ns3::rdma
