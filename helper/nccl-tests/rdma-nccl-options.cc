// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-nccl-options.h"

#include "ns3/command-line.h"
#include "ns3/rdma-gpu-presets.h"
#include "ns3/rdma-setup-error.h"
#include "ns3/rdma-units.h"

#include <boost/algorithm/string.hpp>

namespace ns3::rdma
{

namespace
{

struct NcclOption
{
    char letter; ///< Zero for those that nccl-tests does not have.
    const char* name;
    const char* help; ///< Null for one whose effect is not modelled.
    const char* fallback;
};

const std::vector<NcclOption>&
ListOptions()
{
    constexpr const char* NO_MATTER = "Accepted; it cannot change a time here";
    static const std::vector<NcclOption> OPTIONS{
        {'b', "minbytes", "The first size; K, M and G are powers of 1024", "32M"},
        {'e', "maxbytes", "The last size", "32M"},
        {'i', "stepbytes", "Added to the size, unless there is a factor", "1M"},
        {'f', "stepfactor", "Multiplies the size", "1"},
        {'n', "iters", "Timed calls", "1"},
        {'w', "warmup_iters", "Calls before those", "1"},
        {'N', "run_cycles", "How often each size is printed", "1"},
        {'r', "root", "The root rank", "0"},
        {'g',
         "ngpus",
         "GPUs of each thread; the preset's server if neither this nor -t is given",
         "1"},
        {'t', "nthreads", "Threads of each server", "1"},
        {'d', "datatype", "Such as float, half or int8; sizes are whole elements", "float"},
        {'o', "op", "Such as sum or max; it is only printed", "sum"},
        {'c', "check", NO_MATTER, "1"},
        {'p', "parallel_init", NO_MATTER, "0"},
        {'T', "timeout", NO_MATTER, "0"},
        {'y', "stream_null", NO_MATTER, "0"},
        {'a', "average", NO_MATTER, "1"},
        {'m', "agg_iters", nullptr, "1"},
        {'z', "blocking", nullptr, "0"},
        {'G', "cudagraph", nullptr, "0"},
        {'C', "report_cputime", nullptr, "0"},
        {'R', "local_register", nullptr, "0"},
        {0, "servers", "How many servers", "2"},
        {0, "preset", "As in a scenario's topology", "a100"},
        {0,
         "collective",
         "As in a scenario's step, or the name of a program of nccl-tests",
         "all-reduce"},
        {0, "library", "As in a scenario's job, as are the next four", "nccl"},
        {0, "algorithm", "Such as ring", "auto"},
        {0, "protocol", "Such as ll128", "auto"},
        {0, "channels", "A number", "auto"},
        {0, "queuePairs", "For each connection", "1"},
        {0, "calibration", "A file that --fit has written", ""},
        {0, "set", "KEY=VALUE of the scenario, such as topology.rate=200Gbps; repeatable", ""},
        {0, "log", "A log of nccl-tests to compare with, in place of sizes; repeatable", ""},
        {0, "fit", "Fits the preset's costs to the logs, and writes them to this file", ""},
    };
    return OPTIONS;
}

using Values = std::map<std::string, std::vector<std::string>>;

/// Takes ours out of the arguments, in any of getopt's forms. The rest is ns-3's.
Values
TakeOptions(std::vector<std::string> arguments)
{
    Values values;
    std::vector<std::string> rest{arguments.at(0)};
    for (std::size_t i = 1; i < arguments.size(); ++i)
    {
        const std::string& word = arguments[i];
        const auto option =
            std::find_if(ListOptions().begin(), ListOptions().end(), [&](const NcclOption& known) {
                return word.substr(0, word.find('=')) == Concat("--", known.name) ||
                       (word.size() >= 2 && word[0] == '-' && word[1] == known.letter);
            });
        const std::size_t start = word.size() > 2 && word[1] != '-' ? 2 : word.find('=') + 1;
        if (option == ListOptions().end() && word != "-h" && !boost::starts_with(word, "--ns3::") &&
            !boost::starts_with(word, "--Print") && word != "--help")
        {
            throw SetupError("there is no option ", QuoteInput(word), "; see --help");
        }
        if (option == ListOptions().end())
        {
            rest.push_back(word == "-h" ? "--help" : word);
        }
        else if (start > 0 || ++i < arguments.size())
        {
            values[option->name].push_back(start > 0 ? word.substr(start) : arguments[i]);
        }
        else
        {
            throw SetupError(word, " needs a value");
        }
    }
    CommandLine commandLine;
    std::map<std::string, std::string> shown;
    for (const NcclOption& option : ListOptions())
    {
        if (option.help != nullptr)
        {
            commandLine.AddValue(
                option.name,
                Concat(option.letter != 0 ? Concat("(-", option.letter, ") ") : "", option.help),
                shown[option.name] = option.fallback);
        }
    }
    commandLine.Parse(rest);
    return values;
}

uint64_t
ParseBytes(const std::string& text)
{
    const bool hasBarePrefix = !text.empty() && text.find_first_of("KMGkmg") == text.size() - 1;
    return ParseSize(hasBarePrefix ? text + "iB" : text);
}

uint32_t
FindTypeBytes(const std::string& type)
{
    const std::map<std::string, uint32_t> sizes{{"int8", 1},
                                                {"uint8", 1},
                                                {"f8e4m3", 1},
                                                {"f8e5m2", 1},
                                                {"half", 2},
                                                {"bfloat16", 2},
                                                {"int32", 4},
                                                {"uint32", 4},
                                                {"float", 4},
                                                {"int64", 8},
                                                {"uint64", 8},
                                                {"double", 8}};
    if (sizes.count(type) == 0)
    {
        throw SetupError("--datatype: ", QuoteInput(type), " is not one type of nccl-tests");
    }
    return sizes.at(type);
}

} // namespace

NcclOptions::NcclOptions(std::vector<std::string> arguments)
{
    Values values = TakeOptions(std::move(arguments));
    std::map<std::string, std::string> last;
    for (const NcclOption& option : ListOptions())
    {
        const bool isGiven = values.count(option.name) > 0;
        last[option.name] = isGiven ? values[option.name].back() : option.fallback;
        if (option.help == nullptr && last[option.name] != option.fallback)
        {
            throw SetupError("--",
                             option.name,
                             " is not modelled, and can only be ",
                             option.fallback);
        }
        if (isGiven)
        {
            m_given.insert(option.name);
        }
    }
    const auto count = [&last](const char* name, uint64_t least) -> uint32_t {
        try
        {
            return ParseCount(last[name], least, 1 << 20);
        }
        catch (const SetupError& error)
        {
            throw SetupError("--", name, ": ", error.what());
        }
    };
    const std::optional<CollectiveKind> kind = FindNcclTest(last["collective"]);
    if (!kind)
    {
        throw SetupError("--collective: nccl-tests has no ", QuoteInput(last["collective"]));
    }
    const bool hasGpus = m_given.count("ngpus") + m_given.count("nthreads") > 0;
    const uint64_t gpus = hasGpus ? uint64_t{count("ngpus", 1)} * count("nthreads", 1) : 0;
    bench = {*kind,
             boost::to_lower_copy(last["preset"]),
             count("servers", 1),
             static_cast<uint32_t>(std::min<uint64_t>(gpus, UINT32_MAX)),
             count("root", 0),
             count("warmup_iters", 0),
             count("iters", 1),
             {}};
    for (const std::string key :
         {"library", "algorithm", "protocol", "channels", "queuePairs", "calibration"})
    {
        if (m_given.count(key) > 0)
        {
            bench.keys[key == "calibration" ? key : "jobs.0." + key] = last[key];
        }
    }
    for (const std::string& setting : values["set"])
    {
        if (setting.find('=') == std::string::npos)
        {
            throw SetupError("--set: ", QuoteInput(setting), " is not KEY=VALUE");
        }
        bench.keys[setting.substr(0, setting.find('='))] = setting.substr(setting.find('=') + 1);
    }
    logs = values["log"];
    fitFile = last["fit"];
    if (!fitFile.empty() && logs.empty())
    {
        throw SetupError("--fit needs a --log");
    }
    minBytes = logs.empty() || m_given.count("minbytes") > 0
                   ? std::optional(ParseBytes(last["minbytes"]))
                   : std::nullopt;
    maxBytes = logs.empty() || m_given.count("maxbytes") > 0
                   ? std::optional(ParseBytes(last["maxbytes"]))
                   : std::nullopt;
    stepBytes = ParseBytes(last["stepbytes"]);
    stepFactor = count("stepfactor", 0);
    cycles = count("run_cycles", 1);
    type = last["datatype"];
    typeBytes = FindTypeBytes(type);
    operation = last["op"];
}

std::vector<uint64_t>
NcclOptions::ListSizes() const
{
    std::vector<uint64_t> sizes;
    for (uint64_t bytes = minBytes.value();
         bytes <= maxBytes.value() && sizes.size() <= NcclLog::MAX_ROWS;
         bytes = stepFactor > 1 ? std::min(bytes, UINT64_MAX / stepFactor) * stepFactor
                                : bytes + stepBytes)
    {
        sizes.push_back(bytes);
    }
    if (sizes.empty() || sizes.size() > NcclLog::MAX_ROWS)
    {
        throw SetupError("these options give no sizes, or more than ", NcclLog::MAX_ROWS);
    }
    return sizes;
}

NcclBench
NcclOptions::GetBenchOf(const NcclLog& log) const
{
    NcclBench own = bench;
    own.Adopt(log);
    own.kind = m_given.count("collective") > 0 ? bench.kind : own.kind;
    own.servers = m_given.count("servers") > 0 ? bench.servers : own.servers;
    own.gpusPerServer = bench.gpusPerServer > 0 ? bench.gpusPerServer : own.gpusPerServer;
    if (m_given.count("preset") == 0)
    {
        // The longest name wins, since gb200 holds b200.
        own.preset.clear();
        for (const auto& [name, preset] : GetGpuPresets())
        {
            own.preset = boost::contains(log.device, name) && name.size() > own.preset.size()
                             ? name
                             : own.preset;
        }
    }
    if (own.preset.empty() || (log.ranks == 0 && m_given.count("servers") == 0))
    {
        throw SetupError("it does not say on which preset and how many servers it ran; give "
                         "--preset and --servers");
    }
    own.Check(log);
    return own;
}

} // namespace ns3::rdma
