// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-scenario-sections.h"

#include "ns3/rdma-gpu-cluster-helper.h"
#include "ns3/rdma-topology-file.h"
#include "ns3/rdma-topology-helpers.h"
#include "ns3/rdma-units.h"

#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace ns3::rdma
{

namespace
{

uint32_t
ReadCount(const JsonField& field)
{
    return field.AsCount(1, Topology::MAX_NODES);
}

double
ReadOversubscription(const JsonField& field)
{
    constexpr double MAX_OVERSUBSCRIPTION = 1e6;
    return field.Get("oversubscription", 1).AsNumber(1, MAX_OVERSUBSCRIPTION);
}

std::unique_ptr<TopologyHelper>
ReadGpuCluster(const JsonField& field)
{
    field.AllowKeys({"kind",
                     "servers",
                     "gpusPerServer",
                     "serversPerDomain",
                     "preset",
                     "rate",
                     "delay",
                     "nvlinkRate",
                     "nvlinkDelay",
                     "railOptimized",
                     "switchRadix",
                     "oversubscription",
                     "uplinks",
                     "nicsPerServer",
                     "planes",
                     "railOnly",
                     "sites",
                     "siteRate",
                     "siteDelay"});
    const GpuPreset preset = ReadChoice(field.Get("preset", "a100"), GetGpuPresets());
    const ServerProfile profile = GetServerProfile(preset);
    const auto readRate = [&](const std::string& key, DataRate fallback) {
        return ReadLinkRate(
            field.Get(key,
                      boost::json::value(Concat(fallback.GetBitRate() / 1'000'000'000, "Gbps"))));
    };
    const uint32_t servers = ReadCount(field.Get("servers"));
    auto cluster = std::make_unique<GpuClusterHelper>(
        servers,
        ReadCount(field.Get("gpusPerServer", profile.gpusPerServer)),
        preset);
    cluster->SetServersPerDomain(
        ReadCount(field.Get("serversPerDomain", profile.serversPerDomain)));
    cluster->SetNetwork(readRate("rate", profile.nicRate), field.Get("delay", "1us").AsTime());
    cluster->SetNvLink(
        readRate("nvlinkRate", profile.nvLinkRate),
        field
            .Get("nvlinkDelay",
                 boost::json::value(Concat(profile.nvLinkDelay.GetNanoSeconds(), "ns")))
            .AsTime());
    cluster->SetRailOptimized(field.Get("railOptimized", true).AsBoolean());
    cluster->SetSwitchRadix(ReadCount(field.Get("switchRadix", 64)));
    cluster->SetOversubscription(ReadOversubscription(field));
    if (const std::optional<JsonField> uplinks = field.Find("uplinks"))
    {
        cluster->SetUplinks(ReadCount(*uplinks));
    }
    if (const std::optional<JsonField> nics = field.Find("nicsPerServer"))
    {
        cluster->SetNicsPerServer(ReadCount(*nics));
    }
    cluster->SetPlanes(ReadCount(field.Get("planes", 1)));
    cluster->SetRailOnly(field.Get("railOnly", false).AsBoolean());
    // A sweep over the sites may start with one, so their links are allowed there too.
    if (const uint32_t sites = ReadCount(field.Get("sites", 1));
        sites > 1 || field.Find("siteRate") || field.Find("siteDelay"))
    {
        const DataRate rate =
            ReadLinkRate(field.Get("siteRate", boost::json::value(field.Get("rate").AsText())));
        cluster->SetSites(sites, rate, field.Get("siteDelay", "500us").AsTime());
    }
    return cluster;
}

std::unique_ptr<TopologyHelper>
ReadShape(const JsonField& field, const std::string& kind)
{
    static const std::map<std::string, std::vector<std::string>> KEYS{
        {"star", {"kind", "hosts", "rate", "delay"}},
        {"dumbbell", {"kind", "hostsPerSide", "rate", "bottleneckRate", "delay"}},
        {"leaf-spine", {"kind", "leaves", "spines", "hostsPerLeaf", "rate", "uplinkRate", "delay"}},
        {"fat-tree", {"kind", "k", "oversubscription", "rate", "delay"}},
    };
    if (kind == "gpu-cluster")
    {
        return ReadGpuCluster(field);
    }
    field.AllowKeys(KEYS.at(kind));
    const DataRate rate = ReadLinkRate(field.Get("rate", "100Gbps"));
    const boost::json::value hostRate(field.Get("rate").AsText());
    const Time delay = field.Get("delay", "1us").AsTime();
    if (kind == "star")
    {
        return std::make_unique<StarHelper>(ReadCount(field.Get("hosts")), rate, delay);
    }
    if (kind == "dumbbell")
    {
        auto dumbbell =
            std::make_unique<DumbbellHelper>(ReadCount(field.Get("hostsPerSide")), rate, delay);
        dumbbell->SetBottleneckRate(ReadLinkRate(field.Get("bottleneckRate", hostRate)));
        return dumbbell;
    }
    if (kind == "leaf-spine")
    {
        const uint32_t leaves = ReadCount(field.Get("leaves"));
        const uint32_t spines = ReadCount(field.Get("spines"));
        auto leafSpine = std::make_unique<LeafSpineHelper>(leaves,
                                                           spines,
                                                           ReadCount(field.Get("hostsPerLeaf")),
                                                           rate,
                                                           delay);
        leafSpine->SetUplinkRate(ReadLinkRate(field.Get("uplinkRate", hostRate)));
        return leafSpine;
    }
    auto tree = std::make_unique<FatTreeHelper>(ReadCount(field.Get("k")), rate, delay);
    tree->SetOversubscription(ReadOversubscription(field));
    return tree;
}

} // namespace

void
ReadSwitchBuffers(const JsonField& field, Topology& topology)
{
    for (const std::string& key : field.GetKeys())
    {
        const JsonField size = field.Get(key);
        size.Within([&, bytes = size.AsSize()] {
            topology.SetBufferSize(ParseCount(key, 0, UINT32_MAX), bytes);
        });
    }
}

void
ReadTopologySection(const JsonField& field, const std::filesystem::path& folder, Scenario& scenario)
{
    const std::string kind =
        ReadKind(field, {"star", "dumbbell", "leaf-spine", "fat-tree", "gpu-cluster", "file"});
    if (kind == "file")
    {
        field.AllowKeys({"kind", "path"});
        const JsonField path = field.Get("path");
        std::vector<std::string> warnings;
        scenario.topology = path.Within(
            [&, file = path.AsPath(folder)] { return ReadTopologyFile(file, warnings); });
        WarnAndLeaveOut(warnings, scenario);
        return;
    }
    scenario.topology = field.Within([shape = ReadShape(field, kind)] { return shape->Build(); });
}

} // namespace ns3::rdma
