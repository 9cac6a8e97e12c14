// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-nccl-log.h"

#include "rdma-text-file.h"
#include "rdma-units.h"

#include "ns3/rdma-setup-error.h"
#include "ns3/rdma-verbs.h"

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <cmath>
#include <cstdlib>
#include <set>
#include <sstream>

namespace ns3::rdma
{

namespace
{

using Words = std::vector<std::string>;

std::optional<double>
ToFigure(const std::string& word)
{
    char* end = nullptr;
    const double number = std::strtod(word.c_str(), &end);
    return *end == '\0' && std::isfinite(number) ? std::optional(number) : std::nullopt;
}

/// @return The words of a line, less the prefixes of mpirun and srun.
Words
SplitLogLine(std::string line)
{
    std::replace(line.begin(), line.end(), ',', ' ');
    line = line.substr(0, 1) == "[" && line.find(">:") != std::string::npos
               ? line.substr(line.find(">:") + 2)
               : line;
    Words words;
    std::istringstream stream(line);
    for (std::string word; stream >> word;)
    {
        if (!words.empty() || word.back() != ':')
        {
            words.push_back(boost::to_lower_copy(word));
        }
    }
    return words;
}

/// The columns before the time differ between versions. It is the one that gives the next.
void
ReadRow(const Words& words, NcclLog& log)
{
    const uint64_t bytes = ParseCount(words[0], 0, MAX_MESSAGE_BYTES);
    for (std::size_t i = 1; bytes > 0 && i + 2 < words.size(); ++i)
    {
        const double time = ToFigure(words[i]).value_or(0);
        const double algorithm = ToFigure(words[i + 1]).value_or(-1);
        const double bus = ToFigure(words[i + 2]).value_or(-1);
        if (time > 0 && algorithm >= 0 && bus >= 0 &&
            std::abs(static_cast<double>(bytes) / time / 1e3 - algorithm) <=
                0.006 + 0.03 * algorithm)
        {
            log.rows.push_back(
                {bytes, time, algorithm >= 2 ? std::optional(bus / algorithm) : std::nullopt});
            if (const double root = i >= 4 ? ToFigure(words[i - 1]).value_or(-1) : -1;
                root >= 0 && root <= UINT16_MAX)
            {
                log.root = static_cast<uint32_t>(root);
            }
            return;
        }
    }
    if (bytes > 0)
    {
        throw SetupError("no time and bandwidths in it agree with its ", bytes, " bytes");
    }
}

void
ReadHeading(const Words& words, NcclLog& log, std::map<std::string, std::string>& hostOfRank)
{
    const auto after = [&words](const char* word) {
        const auto found = std::find(words.begin(), words.end(), word);
        return words.end() - found > 1 ? found[1] : "";
    };
    if (const std::optional<CollectiveKind> kind = FindNcclTest(after("starting:")))
    {
        if (log.kind.value_or(*kind) != *kind)
        {
            throw SetupError("a second test begins; give each a file of its own");
        }
        log.kind = kind;
    }
    if (!after("rank").empty() && !after("pid").empty() && !after("device").empty())
    {
        hostOfRank[after("rank")] = after("on");
        log.device =
            log.device.empty()
                ? boost::join(Words(std::find(words.begin(), words.end(), "device"), words.end()),
                              " ")
                : log.device;
    }
}

void
ReadVariable(const Words& words, NcclLog& log)
{
    const Words said{"set", "by", "environment", "to"};
    const auto found = std::search(words.begin(), words.end(), said.begin(), said.end());
    if (found != words.begin() && words.end() - found > 4)
    {
        log.environment[boost::to_upper_copy(found[-1])] = boost::trim_right_copy_if(
            boost::join(Words(found + 4, std::find(found + 4, words.end(), "#")), ","),
            boost::is_any_of("."));
    }
}

} // namespace

std::optional<CollectiveKind>
FindNcclTest(const std::string& name)
{
    std::string bare = boost::to_lower_copy(name.substr(name.rfind('/') + 1));
    bare = bare.substr(0, bare.find("_perf"));
    const auto squeeze = [](const std::string& text) {
        return boost::erase_all_copy(boost::erase_all_copy(text, "_"), "-");
    };
    for (const CollectiveKind kind : GetCollectiveKinds())
    {
        if (squeeze(bare) == squeeze(ToString(kind)) ||
            (kind == CollectiveKind::SEND_RECEIVE && bare == "sendrecv"))
        {
            return kind;
        }
    }
    return std::nullopt;
}

NcclLog
ReadNcclLog(const std::filesystem::path& path)
{
    NcclLog log;
    std::map<std::string, std::string> hostOfRank;
    std::istringstream text(ReadTextFile(path));
    uint64_t number = 0;
    for (std::string line; std::getline(text, line);)
    {
        ++number;
        try
        {
            const Words words = SplitLogLine(line);
            if (words.size() >= 2 && boost::all(words[0], boost::is_digit()) && ToFigure(words[1]))
            {
                ReadRow(words, log);
            }
            else if (!words.empty() && words[0][0] == '#')
            {
                ReadHeading(words, log, hostOfRank);
            }
            else
            {
                ReadVariable(words, log);
            }
            if (log.rows.size() > NcclLog::MAX_ROWS)
            {
                throw SetupError("its rows are over the limit of ", NcclLog::MAX_ROWS);
            }
        }
        catch (const SetupError& error)
        {
            throw SetupError(path.string(), ", line ", number, ": ", error.what());
        }
    }
    if (log.rows.empty())
    {
        throw SetupError(path.string(), ": it has no rows of nccl-tests");
    }
    std::set<std::string> hosts;
    for (const auto& [rank, host] : hostOfRank)
    {
        hosts.insert(host);
    }
    log.ranks = hostOfRank.size();
    log.hosts = hosts.size();
    return log;
}

} // namespace ns3::rdma
