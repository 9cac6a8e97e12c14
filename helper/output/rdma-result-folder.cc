// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-result-folder.h"

#include "rdma-folder-change.h"
#include "rdma-folder-lock.h"
#include "rdma-message-writer.h"
#include "rdma-result-text.h"
#include "rdma-result-writers.h"

#include "ns3/rdma-processes.h"
#include "ns3/rdma-setup-error.h"

#include <algorithm>
#include <boost/algorithm/string/join.hpp>
#include <cstring>
#include <fstream>
#include <iostream>

namespace ns3::rdma
{

namespace fs = std::filesystem;

namespace
{

std::vector<std::string>
ListUsualNames()
{
    std::vector<std::string> names{FolderChange::MANIFEST,
                                   FolderChange::MARKER,
                                   MESSAGES_CSV,
                                   ResultFolder::REPORT};
    for (const ResultFile& file : ListResultFiles({}, ""))
    {
        names.push_back(file.name);
    }
    return names;
}

void
CheckKinds(const fs::path& folder)
{
    for (const std::string& name : ListUsualNames())
    {
        if (fs::is_directory(folder / name))
        {
            throw std::runtime_error(name + " is a folder");
        }
    }
    for (const std::string name : {FolderChange::EARLIER, SavedScenario::INPUT_FOLDER})
    {
        if (IsTaken(folder / name) && !fs::is_directory(fs::symlink_status(folder / name)))
        {
            throw std::runtime_error(name + " is not a plain folder");
        }
    }
}

uint64_t
GetSizeOrZero(const fs::path& path)
{
    std::error_code error;
    const uint64_t size = fs::file_size(path, error);
    return error ? 0 : size;
}

} // namespace

struct ResultFolder::State
{
    fs::path path;
    fs::path staging;
    Notify notify;
    std::shared_ptr<void> lock;
    bool needsStaging{true}; ///< It may hold results that are nowhere else.
    std::set<std::string> stagedAhead;
    std::set<fs::path> spared;
    std::vector<std::string> runs;
    std::set<std::string> keptRuns;
    bool hasAdmitted{false};

    ~State()
    {
        if (lock && !needsStaging)
        {
            try
            {
                fs::remove_all(staging);
            }
            catch (const std::exception&) // NOLINT(bugprone-empty-catch)
            {
                // The next run clears it.
            }
        }
    }

    bool Lock()
    {
        lock = LockFolder(path);
        if (lock)
        {
            FolderChange::Resume(path, notify);
        }
        return lock != nullptr;
    }

    /// @return Why that failed, or an empty string.
    std::string Stage(const ResultFile& file) const
    {
        const fs::path target = staging / file.name;
        std::string cause;
        try
        {
            fs::create_directories(target.parent_path());
            errno = 0;
            std::ofstream out(target, std::ios::binary);
            file.write(out);
            out.close();
            cause = out ? "" : errno != 0 ? std::strerror(errno) : "the disk may be full";
        }
        catch (const std::bad_alloc&)
        {
            cause = "out of memory";
        }
        catch (const std::runtime_error& error)
        {
            cause = error.what();
        }
        if (cause.empty())
        {
            return "";
        }
        // A table that is cut short would pass for a whole one.
        std::error_code ignored;
        fs::remove(target, ignored);
        return Concat((path / file.name).string(), ": cannot be written: ", cause);
    }

    /// @return Whether the staged results differ from these held ones only in the cost of the run.
    bool Repeats(const std::set<std::string>& held) const
    {
        return std::all_of(held.begin(), held.end(), [&](const std::string& name) {
            return name == FolderChange::MANIFEST
                       ? ReadManifest(path).size() == ReadManifest(staging).size()
                       : HaveSameContent(path / name, staging / name);
        });
    }

    void PutAside(const std::set<std::string>& names, FolderChange& change) const
    {
        for (const std::string& name : names)
        {
            std::error_code error;
            const bool stays = spared.count(fs::canonical(path / name, error)) > 0;
            (stays ? change.copied : change.leaving).push_back(name);
        }
    }

    /// @return What has to go before the first run of a sweep comes in.
    std::set<std::string> ListDisplaced() const
    {
        std::set<std::string> names = ListHeldResults(path);
        for (const std::string& name : runs)
        {
            if (keptRuns.count(name) > 0)
            {
                names.erase(name);
            }
            else if (IsTaken(path / name))
            {
                names.insert(name);
            }
        }
        return names;
    }
};

ResultFolder::ResultFolder(fs::path path, Notify notify)
    : m_state(std::make_shared<State>())
{
    State& state = *m_state;
    state.path = std::move(path);
    state.staging = state.path / FolderChange::STAGING;
    state.notify = notify ? std::move(notify) : [](const std::string& note) {
        std::clog << "gpu-rdma: note: " << FormatPrintable(note) << std::endl;
    };
    std::error_code error;
    fs::create_directories(state.path, error);
    if (error)
    {
        throw SetupError(state.path.string(),
                         ": cannot create this folder for results: ",
                         error.message());
    }
    try
    {
        if (Processes::GetOwn() == 0)
        {
            CheckKinds(state.path);
            if (!state.Lock())
            {
                throw std::runtime_error("another run is using it; wait, or choose another folder");
            }
            fs::remove_all(state.staging);
            state.needsStaging = false;
            fs::create_directory(state.staging);
        }
    }
    catch (const std::exception& failure)
    {
        throw SetupError(state.path.string(),
                         ": cannot write results to this folder: ",
                         failure.what());
    }
}

bool
ResultFolder::CanHold(const std::string& name)
{
    const std::vector<std::string> usual = ListUsualNames();
    return !name.empty() && name[0] != '.' &&
           name.find_first_of(std::string_view("/\0", 2)) == std::string::npos &&
           std::count(usual.begin(), usual.end(), name) == 0 && name != FolderChange::EARLIER &&
           name != SavedScenario::INPUT_FOLDER;
}

bool
ResultFolder::IsWhole(const fs::path& path)
{
    boost::json::object manifest = ReadManifest(path);
    if (!manifest["files"].is_array() || IsTaken(path / FolderChange::MARKER))
    {
        return false;
    }
    std::set<std::string> held = ListHeldResults(path);
    held.erase(FolderChange::MANIFEST);
    uint64_t bytes = 0;
    for (const std::string& name : held)
    {
        bytes += GetSizeOrZero(path / name);
    }
    return held.size() == manifest["files"].get_array().size() && manifest["file_bytes"] == bytes;
}

fs::path
ResultFolder::GetStagingPath(const std::string& name) const
{
    // Under MPI, only process 0 has made it.
    std::error_code ignored;
    fs::create_directory(m_state->staging, ignored);
    return m_state->staging / name;
}

void
ResultFolder::Stage(const ResultFile& file) const
{
    if (const std::string failure = m_state->Stage(file); !failure.empty())
    {
        throw SetupError(failure);
    }
    m_state->stagedAhead.insert(file.name);
}

void
ResultFolder::Spare(const fs::path& input) const
{
    if (std::error_code error; fs::is_regular_file(input, error))
    {
        m_state->spared.insert(fs::canonical(input, error));
    }
}

void
ResultFolder::ExpectRuns(std::vector<std::string> all, std::set<std::string> kept) const
{
    State& state = *m_state;
    state.runs = std::move(all);
    state.keptRuns = std::move(kept);
    const std::set<std::string> displaced = state.ListDisplaced();
    const fs::path real = fs::canonical(state.path);
    for (const fs::path& input : state.spared)
    {
        const fs::path inside = input.lexically_relative(real);
        for (fs::path part = inside.parent_path(); !part.empty(); part = part.parent_path())
        {
            if (displaced.count(part) > 0)
            {
                throw SetupError((state.path / inside).string(),
                                 ": the sweep reads this file, and would move its folder aside; "
                                 "choose another folder for the results");
            }
        }
    }
}

void
ResultFolder::AdmitRun(const fs::path& staged, const std::string& name) const
{
    State& state = *m_state;
    if (!state.hasAdmitted || IsTaken(state.path / name))
    {
        FolderChange change;
        state.PutAside(state.ListDisplaced(), change);
        for (const std::string& run : state.runs)
        {
            change.files.push_back(Concat(run, "/", FolderChange::MANIFEST));
        }
        change.Apply(state.path, state.notify);
        state.hasAdmitted = true;
    }
    fs::create_directories((state.path / name).parent_path());
    fs::rename(staged, state.path / name);
    state.keptRuns.insert(name);
}

void
ResultFolder::Write(const std::vector<ResultFile>& files,
                    const RunCost& cost,
                    const std::string& sweepPoint) const
{
    State& state = *m_state;
    // Under MPI, all processes have the same results, and process 0 has locked a shared folder.
    if (!state.lock && !state.Lock())
    {
        return;
    }
    FolderChange change;
    std::set<std::string> held = ListHeldResults(state.path);
    std::vector<std::string> failures;
    uint64_t bytes = 0;
    for (const ResultFile& file : files)
    {
        Spare(file.source);
        const std::string failure =
            file.write && state.stagedAhead.erase(file.name) == 0 ? state.Stage(file) : "";
        (failure.empty() ? change.files : change.missing).push_back(file.name);
        bytes += GetSizeOrZero(state.staging / file.name);
        if (!failure.empty())
        {
            failures.push_back(failure);
        }
        else if (!IsTaken(state.staging / file.name))
        {
            held.erase(GetResultUnit(file.name));
        }
    }
    state.needsStaging = true;
    try
    {
        const auto writeManifest = [&](std::ostream& out) {
            WriteRunJson(out, cost, change.files, bytes, sweepPoint);
        };
        if (const std::string failure = state.Stage({FolderChange::MANIFEST, writeManifest});
            !failure.empty())
        {
            throw std::runtime_error(failure);
        }
        change.files.emplace_back(FolderChange::MANIFEST);
        if (!state.Repeats(held))
        {
            state.PutAside(held, change);
        }
        change.Apply(state.path, state.notify);
        state.needsStaging = false;
    }
    catch (const std::runtime_error& error)
    {
        failures.push_back(Concat(error.what(),
                                  "; until the next run there, what was written is in ",
                                  state.staging.string()));
    }
    if (!failures.empty())
    {
        throw std::runtime_error(boost::join(failures, "; "));
    }
}

} // namespace ns3::rdma
