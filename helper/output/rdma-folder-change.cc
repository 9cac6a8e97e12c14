// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-folder-change.h"

#include "ns3/rdma-setup-error.h"

#include <algorithm>
#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <fstream>
#include <sstream>

namespace ns3::rdma
{

namespace fs = std::filesystem;
namespace json = boost::json;

namespace
{

json::object
ReadObject(const fs::path& path)
{
    std::ostringstream text;
    if (std::error_code error; fs::is_regular_file(path, error))
    {
        text << std::ifstream(path).rdbuf();
    }
    // File names need not be UTF-8.
    json::parse_options options;
    options.allow_invalid_utf8 = true;
    json::error_code broken;
    const json::value value = json::parse(text.str(), broken, {}, options);
    return value.is_object() ? value.get_object() : json::object();
}

/// @return The names in a list, as far as they are inside the folder.
std::vector<std::string>
ReadNames(const json::object& object, const char* key, const fs::path& folder)
{
    std::vector<std::string> names;
    const json::value* list = object.if_contains(key);
    if (list == nullptr || !list->is_array())
    {
        return names;
    }
    const fs::path real = fs::canonical(folder);
    for (const json::value& name : list->get_array())
    {
        // A path that is its own real path has no ".." and passes no link.
        const fs::path path(name.is_string() ? name.get_string().c_str() : "");
        const fs::path parent = (real / path).parent_path();
        if (std::error_code error; path.is_relative() && path.has_filename() &&
                                   path.filename() != "." && path.filename() != ".." &&
                                   fs::weakly_canonical(parent, error) == parent)
        {
            names.push_back(path);
        }
    }
    return names;
}

json::value
ListNames(const std::vector<std::string>& names)
{
    return json::array(names.begin(), names.end());
}

fs::path
GetAsidePath(const fs::path& folder, uint64_t number, const char* suffix = "")
{
    return folder / FolderChange::EARLIER / Concat(number, suffix);
}

fs::path
CreateParent(const fs::path& path)
{
    fs::create_directories(path.parent_path());
    return path;
}

/// Renames a file that no run listed, or that this one read, before a result takes its name.
void
KeepOriginal(const fs::path& path, const FolderChange::Notify& notify)
{
    std::string kept = path.string() + ".orig";
    for (uint64_t number = 2; IsTaken(kept) && !HaveSameContent(kept, path); ++number)
    {
        kept = Concat(path.string(), ".orig.", number);
    }
    fs::rename(path, kept);
    notify(Concat("a result took the name ", path.string(), "; what had it is now ", kept));
}

} // namespace

void
FolderChange::Apply(const fs::path& folder, const Notify& notify)
{
    if (!leaving.empty() || !copied.empty())
    {
        for (aside = 1; IsTaken(GetAsidePath(folder, aside));)
        {
            ++aside;
        }
        // Incomplete results stay marked where they go.
        if (IsTaken(folder / MARKER))
        {
            fs::copy_file(folder / MARKER,
                          CreateParent(GetAsidePath(folder, aside, ".partial") / MARKER),
                          fs::copy_options::overwrite_existing);
        }
    }
    Mark(folder);
    MoveAside(folder, notify);
    MoveIn(folder, notify);
}

void
FolderChange::Resume(const fs::path& folder, const Notify& notify)
{
    const json::object marker = ReadObject(folder / MARKER);
    const json::value* aside = marker.if_contains("aside");
    FolderChange change{
        ReadNames(marker, "leaving", folder),
        ReadNames(marker, "copied", folder),
        ReadNames(marker, "files", folder),
        ReadNames(marker, "missing", folder),
        aside != nullptr && aside->is_int64() ? static_cast<uint64_t>(aside->get_int64()) : 0};
    change.MoveAside(folder, notify);
    change.MoveIn(folder, notify);
}

void
FolderChange::Mark(const fs::path& folder) const
{
    const fs::path staged = folder / STAGING / MARKER;
    std::ofstream out(CreateParent(staged));
    out << json::serialize(json::object{
               {"note",
                "The results here are incomplete: a run or a sweep is writing them, was killed, or "
                "could not write the missing files. Run it again."},
               {"missing", ListNames(missing)},
               {"files", ListNames(files)},
               {"aside", aside},
               {"leaving", ListNames(leaving)},
               {"copied", ListNames(copied)}})
        << "\n";
    out.close();
    if (!out)
    {
        throw std::runtime_error(Concat(staged.string(), ": cannot be written"));
    }
    fs::rename(staged, folder / MARKER);
}

void
FolderChange::MoveAside(const fs::path& folder, const Notify& notify)
{
    if (aside == 0)
    {
        return;
    }
    if (const fs::path target = GetAsidePath(folder, aside); !IsTaken(target))
    {
        const fs::path partial = GetAsidePath(folder, aside, ".partial");
        fs::create_directories(partial);
        // Readers take a run.json for the sign of whole results, so it is the first to go.
        std::stable_partition(leaving.begin(), leaving.end(), [](const std::string& name) {
            return name == MANIFEST;
        });
        for (const std::string& name : leaving)
        {
            if (IsTaken(folder / name) && !IsTaken(partial / name))
            {
                fs::rename(folder / name, CreateParent(partial / name));
            }
            // Only empty folders go.
            std::error_code ignored;
            for (fs::path part = fs::path(name).parent_path();
                 !part.empty() && fs::remove(folder / part, ignored);)
            {
                part = part.parent_path();
            }
        }
        for (const std::string& name : copied)
        {
            if (fs::is_regular_file(folder / name))
            {
                fs::copy_file(folder / name,
                              CreateParent(partial / name),
                              fs::copy_options::overwrite_existing);
            }
        }
        fs::rename(partial, target);
    }
    notify("the earlier results were moved to " + GetAsidePath(folder, aside).string());
    leaving.clear();
    copied.clear();
    aside = 0;
    Mark(folder);
}

void
FolderChange::MoveIn(const fs::path& folder, const Notify& notify) const
{
    for (const std::string& name : files)
    {
        const fs::path staged = folder / STAGING / name;
        if (!IsTaken(staged))
        {
            continue;
        }
        if (IsTaken(folder / name) && !HaveSameContent(staged, folder / name) &&
            (name != MANIFEST || ReadManifest(folder).empty()))
        {
            KeepOriginal(folder / name, notify);
        }
        fs::rename(staged, CreateParent(folder / name));
    }
    if (missing.empty() && !files.empty() && files.back() == MANIFEST && IsTaken(folder / MANIFEST))
    {
        fs::remove(folder / MARKER);
    }
}

json::object
ReadManifest(const fs::path& folder)
{
    json::object manifest = ReadObject(folder / FolderChange::MANIFEST);
    return manifest.contains("gpu_rdma_version") ? manifest : json::object();
}

std::set<std::string>
ListHeldResults(const fs::path& folder)
{
    const json::object manifest = ReadManifest(folder);
    std::set<std::string> held;
    if (!manifest.empty())
    {
        held.insert(FolderChange::MANIFEST);
    }
    for (const json::object& list : {manifest, ReadObject(folder / FolderChange::MARKER)})
    {
        for (const std::string& name : ReadNames(list, "files", folder))
        {
            if (IsTaken(folder / GetResultUnit(name)))
            {
                held.insert(GetResultUnit(name));
            }
        }
    }
    return held;
}

std::string
GetResultUnit(const std::string& name)
{
    const fs::path path(name);
    const bool isRunOfSweep = path.filename() == FolderChange::MANIFEST &&
                              path.parent_path().string().find('=') != std::string::npos;
    return isRunOfSweep ? path.parent_path().string() : name;
}

bool
IsTaken(const fs::path& path)
{
    std::error_code error;
    return fs::exists(fs::symlink_status(path, error));
}

bool
HaveSameContent(const fs::path& a, const fs::path& b)
{
    std::error_code error;
    if (!fs::is_regular_file(a, error) || !fs::is_regular_file(b, error) ||
        fs::file_size(a, error) != fs::file_size(b, error))
    {
        return false;
    }
    using Bytes = std::istreambuf_iterator<char>;
    std::ifstream first(a, std::ios::binary);
    std::ifstream second(b, std::ios::binary);
    return first && second && std::equal(Bytes(first), Bytes(), Bytes(second), Bytes());
}

} // namespace ns3::rdma
