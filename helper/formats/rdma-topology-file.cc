// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-topology-file.h"

#include "rdma-htsim-topology.h"
#include "rdma-record-reader.h"
#include "rdma-units.h"

#include "ns3/boolean.h"
#include "ns3/rdma-gpu-cluster-helper.h"

#include <boost/algorithm/string.hpp>
#include <boost/algorithm/string/case_conv.hpp>
#include <cctype>
#include <map>
#include <set>
#include <string_view>

namespace ns3::rdma
{

namespace
{

struct Counts
{
    uint64_t nodes;
    uint64_t nvSwitches;
    uint64_t switches; ///< With the NVSwitches, which are listed first.
    uint64_t links;
    std::string gpu{};
    std::optional<uint64_t> tors{};
};

/// The number of fields tells the dialect.
Counts
ReadCounts(const RecordReader& reader)
{
    const std::size_t numbers = reader.CountNumbers();
    const std::vector<std::string>& words = reader.GetWords();
    const bool isSimAi = numbers == 5 && words.size() > numbers;
    if (!isSimAi && numbers != 4 && numbers != 6)
    {
        reader.RequireFields(3, "nodes switches links");
    }
    const uint64_t nodes = ParseCount(words[0], 1, UINT64_MAX);
    const uint64_t links = ParseCount(words[isSimAi ? 4 : numbers == 3 ? 2 : 3], 0, UINT64_MAX);
    Topology::CheckSize(nodes, links);
    const uint64_t nvSwitches = isSimAi ? ParseCount(words[2], 0, nodes) : 0;
    return {nodes,
            nvSwitches,
            nvSwitches + ParseCount(words[isSimAi ? 3 : 1], 0, nodes - nvSwitches),
            links,
            isSimAi ? boost::to_upper_copy(words[5]) : "",
            numbers == 4 ? std::optional(ParseCount(words[2], 0, UINT64_MAX)) : std::nullopt};
}

using AddNodes = uint32_t (Topology::*)(uint64_t count);

/// In a fork of the dialect with ToRs, that field counts further switches on a line of their own.
void
MoveToFirstLink(RecordReader& reader, const Counts& counts, std::vector<AddNodes>& kinds)
{
    reader.NextDeclared(0, counts.links, "links");
    const std::vector<std::string>& words = reader.GetWords();
    const std::size_t numbers = reader.CountNumbers();
    if (numbers != counts.tors ||
        (numbers > 3 && std::isalpha(static_cast<unsigned char>(words[3].back())) != 0))
    {
        return;
    }
    for (std::size_t i = 0; i < numbers; ++i)
    {
        kinds[ParseCount(words[i], 0, counts.nodes - 1)] = &Topology::AddSwitches;
    }
    reader.NextDeclared(0, counts.links, "links");
}

/// @return For each node, the method that adds its kind. The reader is then at the first link.
std::vector<AddNodes>
ReadSwitches(RecordReader& reader, const Counts& counts)
{
    const uint64_t switches = counts.switches;
    std::vector<AddNodes> kinds(counts.nodes, &Topology::AddHosts);
    for (uint64_t listed = 0; listed < switches; listed += reader.CountNumbers())
    {
        reader.NextDeclared(listed, switches, "switches");
        const std::vector<std::string>& words = reader.GetWords();
        const std::size_t numbers = reader.CountNumbers();
        const bool isLink =
            numbers > 3 && std::isalpha(static_cast<unsigned char>(words[3].back())) != 0;
        if (numbers == 0 || isLink || listed + numbers > switches)
        {
            throw SetupError("the file declares ",
                             switches,
                             " switches, but lists ",
                             isLink ? listed : listed + numbers);
        }
        for (std::size_t i = 0; i < numbers; ++i)
        {
            const uint64_t number = ParseCount(words[i], 0, counts.nodes - 1);
            if (kinds[number] != &Topology::AddHosts)
            {
                throw SetupError("switch ", number, " is listed twice");
            }
            kinds[number] =
                listed + i < counts.nvSwitches ? &Topology::AddNvSwitches : &Topology::AddSwitches;
        }
    }
    if (counts.links > 0)
    {
        MoveToFirstLink(reader, counts, kinds);
    }
    return kinds;
}

void
ApplyGpuType(const std::string& gpu,
             Topology& topology,
             const std::string& file,
             std::vector<std::string>& warnings)
{
    // NVIDIA's names start with their generation. Those before Ampere get its costs.
    if (gpu.empty())
    {
        return;
    }
    const std::size_t letter = gpu[0] == 'G' ? 1 : 0;
    const char generation = gpu[letter];
    if (std::string_view("ABHLPTV").find(generation) == std::string_view::npos ||
        !StartsWithNumber(gpu.substr(letter + 1)))
    {
        throw SetupError("no preset is near the GPU ",
                         QuoteInput(gpu),
                         "; write A100, H100 or B200, and set ns3::rdma::Gpu's attributes");
    }
    const std::map<std::string, GpuPreset> presets = GetGpuPresets();
    const std::string name = presets.count(boost::to_lower_copy(gpu)) > 0 ? gpu
                             : generation == 'B'                          ? "B200"
                             : generation == 'H'                          ? "H100"
                                                                          : "A100";
    topology.SetGpuSettings(GetServerProfile(presets.at(boost::to_lower_copy(name))).gpu);
    if (gpu != name)
    {
        warnings.push_back(
            Concat(file, ": the GPU ", gpu, " has no preset, and gets the costs of the ", name));
    }
}

/// NCCL's PXN pays where no two GPUs of a server hang on one switch.
void
RelayIfRailOptimized(Topology& topology)
{
    std::map<uint32_t, uint32_t> serverOfGpu;
    const std::set<uint32_t> hosts(topology.GetHosts().begin(), topology.GetHosts().end());
    const auto getEnds = [&hosts](const TopologyLink& link) {
        return hosts.count(link.a) > 0 ? std::pair(link.a, link.b) : std::pair(link.b, link.a);
    };
    for (const TopologyLink& link : topology.GetLinks())
    {
        if (topology.IsNvLink(link))
        {
            serverOfGpu.insert(getEnds(link));
        }
    }
    std::map<std::pair<uint32_t, uint32_t>, uint32_t> gpuOfServerAndLeaf;
    bool hasRails = !serverOfGpu.empty();
    for (const TopologyLink& link : topology.GetLinks())
    {
        if (const auto [gpu, leaf] = getEnds(link);
            !topology.IsNvLink(link) && serverOfGpu.count(gpu) > 0)
        {
            hasRails =
                hasRails &&
                gpuOfServerAndLeaf.try_emplace({serverOfGpu[gpu], leaf}, gpu).first->second == gpu;
        }
    }
    if (hasRails)
    {
        GpuSettings settings = topology.GetGpuSettings();
        settings.emplace("RailRelay", Create<BooleanValue>(true));
        topology.SetGpuSettings(std::move(settings));
    }
}

TopologyLink
ReadLink(const RecordReader& reader)
{
    reader.RequireFields(5, "a b rate delay error_rate");
    const std::vector<std::string>& words = reader.GetWords();
    const bool rateHasUnit = std::isalpha(static_cast<unsigned char>(words[2].back())) != 0;
    TopologyLink link{static_cast<uint32_t>(ParseCount(words[0], 0, UINT32_MAX)),
                      static_cast<uint32_t>(ParseCount(words[1], 0, UINT32_MAX)),
                      ParseRate(rateHasUnit ? words[2] : words[2] + "bps"),
                      ParseTime(words[3])};
    if (const long double errorRate = ParseNumber(words[4]); errorRate != 0)
    {
        link.lossRate = static_cast<double>(errorRate);
    }
    return link;
}

} // namespace

Topology
ReadTopologyFile(const std::filesystem::path& path, std::vector<std::string>& warnings)
{
    RecordReader reader(path);
    return reader.Parse([&] {
        reader.Next();
        if (IsHtsimHeader(reader))
        {
            return ReadHtsimTopology(reader);
        }
        const Counts counts = ReadCounts(reader);
        const uint64_t links = counts.links;
        Topology topology;
        ApplyGpuType(counts.gpu, topology, path.filename().string(), warnings);
        for (const AddNodes add : ReadSwitches(reader, counts))
        {
            (topology.*add)(1);
        }
        for (uint64_t i = 0; i < links; ++i)
        {
            if (i > 0)
            {
                reader.NextDeclared(i, links, "links");
            }
            topology.AddLink(ReadLink(reader));
        }
        reader.WarnOfSurplus(links, "links", warnings);
        RelayIfRailOptimized(topology);
        return topology;
    });
}

} // namespace ns3::rdma
