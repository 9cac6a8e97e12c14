// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-memory-limit.h"

#include "rdma-setup-error.h"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iomanip>
#include <optional>
#include <sys/resource.h>

namespace ns3::rdma
{

namespace
{

constexpr double PROGRAM_BYTES = 36e6;
constexpr double NO_MEMORY_LIMIT = 0x1p62;

/// @return The number after a word in a file of the kernel's, or with no word the first.
std::optional<double>
ReadKernelNumber(const std::filesystem::path& path, const std::string& key = "")
{
    std::ifstream file(path);
    for (std::string word; word != key && file >> word;)
    {
    }
    double number = 0;
    return file >> number ? std::optional(number) : std::nullopt;
}

double
ReadOwnBytes(const std::string& key)
{
    return 1024 * ReadKernelNumber("/proc/self/status", key).value_or(0);
}

/// A group's limit holds for all groups below it. Its page cache gives way, so it is not counted.
double
GetRoomInControlGroups()
{
    double room = NO_MEMORY_LIMIT;
    std::ifstream groups("/proc/self/cgroup");
    for (std::string line; std::getline(groups, line);)
    {
        const bool isUnified = line.rfind("0::", 0) == 0;
        if (!isUnified && line.find(":memory:") == std::string::npos)
        {
            continue;
        }
        std::filesystem::path folder = isUnified ? "/sys/fs/cgroup" : "/sys/fs/cgroup/memory";
        for (const auto& part : std::filesystem::path(line.substr(line.find(":/") + 1)))
        {
            folder /= part.relative_path();
            if (const std::optional<double> limit =
                    ReadKernelNumber(folder / (isUnified ? "memory.max" : "memory.limit_in_bytes")))
            {
                const std::optional<double> used =
                    ReadKernelNumber(folder / "memory.stat", isUnified ? "anon" : "total_rss");
                room = std::min(room, *limit - used.value_or(0));
            }
        }
    }
    return room;
}

} // namespace

uint64_t
GetAvailableMemory()
{
    double room = GetRoomInControlGroups();
    if (const std::optional<double> free = ReadKernelNumber("/proc/meminfo", "MemAvailable:"))
    {
        room = std::min(room, 1024 * *free);
    }
    for (const auto& [resource, key] : {std::pair{RLIMIT_AS, "VmSize:"}, {RLIMIT_DATA, "VmData:"}})
    {
        if (rlimit limit{}; getrlimit(resource, &limit) == 0)
        {
            room = std::min(room, static_cast<double>(limit.rlim_cur) - ReadOwnBytes(key));
        }
    }
    return static_cast<uint64_t>(std::max(0.0, room) + ReadOwnBytes("VmRSS:"));
}

uint64_t
SumMemory(const std::vector<MemoryUse>& uses)
{
    double bytes = PROGRAM_BYTES;
    for (const MemoryUse& use : uses)
    {
        bytes += use.bytes;
    }
    return static_cast<uint64_t>(std::min(bytes, NO_MEMORY_LIMIT));
}

void
RequireMemory(const std::vector<MemoryUse>& uses)
{
    // Asking the kernel for each of thousands of small jobs would take longer than running them.
    const auto needed = static_cast<double>(SumMemory(uses));
    const double available =
        needed < 2 * PROGRAM_BYTES ? needed : static_cast<double>(GetAvailableMemory());
    if (needed <= available)
    {
        return;
    }
    const MemoryUse& largest =
        *std::max_element(uses.begin(), uses.end(), [](const MemoryUse& a, const MemoryUse& b) {
            return a.bytes < b.bytes;
        });
    throw SetupError("this needs about ",
                     FormatMemory(needed),
                     " of memory, but ",
                     FormatMemory(available),
                     " are available; ",
                     largest.what,
                     " take ",
                     FormatMemory(largest.bytes));
}

std::string
FormatMemory(double bytes)
{
    return bytes < 1e9 ? Concat(std::fixed, std::setprecision(0), bytes / 1e6, " MB")
                       : Concat(std::fixed, std::setprecision(1), bytes / 1e9, " GB");
}

} // namespace ns3::rdma
