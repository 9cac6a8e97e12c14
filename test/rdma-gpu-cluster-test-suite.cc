// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-test-support.h"

#include "ns3/rdma-gpu-cluster-helper.h"
#include "ns3/rdma-topology-roles.h"

using namespace ns3;
using namespace ns3::rdma;

namespace rdmatest::gpu_cluster_suite
{

Suite g_suite("gpu-rdma-gpu-cluster");

std::string
Cluster(uint32_t servers, const std::string& more = "")
{
    return Fill(R"("topology": {"kind": "gpu-cluster", "servers": %, %},)", servers, more);
}

uint64_t
CountNetworkFrames(const Fabric& fabric, uint32_t gpu)
{
    return GetHostPort(fabric, gpu).GetCounters().sentDataFrames;
}

RDMA_TEST(TrafficInsideAServerTakesNvLink)
{
    ScenarioRun run(Prepare(Cluster(2, R"("nvlinkRate": "300GB/s")") +
                            R"("flows": [{"src": 1, "dst": 6, "size": "1GB"}])"));
    const RunResults results = run.Run();
    RDMA_EXPECT_NEAR(results.outcome.end.GetSeconds(), 1 / 300.0, 0.005, "its rate");
    RDMA_EXPECT_NEAR(results.flows[0].GetSlowdown().value(), 1, 0.001, "the ideal knows it");
    NS_TEST_EXPECT_MSG_EQ(CountNetworkFrames(run.GetFabric(), 1), 0, "the NIC is idle");
}

RDMA_TEST(TheRadixDecidesTheTiers)
{
    // Hosts, then links crossed from GPU 0 to its like in the last server and to the last GPU.
    for (const auto& [servers, railOptimized, sameRail, otherRail] : {std::tuple{4, true, 2, 4},
                                                                      {16, true, 4, 4},
                                                                      {2, false, 2, 2},
                                                                      {5, false, 4, 4},
                                                                      {64, true, 6, 6},
                                                                      {33, false, 6, 6}})
    {
        for (const int gpu : {0, 1})
        {
            const RunResults results = Simulate(
                Cluster(servers,
                        Fill(R"("gpusPerServer": 2, "switchRadix": 8, "railOptimized": %)",
                             railOptimized ? "true" : "false")) +
                Fill(R"("flows": [{"src": 0, "dst": %, "size": 1}])", 2 * servers - 2 + gpu));
            NS_TEST_EXPECT_MSG_EQ(static_cast<int>(results.totals.dataPacketHops),
                                  (gpu == 0 ? sameRail : otherRail),
                                  servers << " servers");
        }
    }
    RDMA_EXPECT(CatchSetupError([] {
                    Prepare(Cluster(65, R"("gpusPerServer": 2, "switchRadix": 8)"));
                }).find("larger switch radix") != std::string::npos,
                "k^3 / 4 GPUs at most");
}

RDMA_TEST(NoSwitchHasMorePortsThanTheRadixAndUplinksAreOversubscribed)
{
    for (const uint32_t servers : {1, 3, 9, 40, 100})
    {
        Restart();
        GpuClusterHelper cluster(servers, 8, GpuPreset::H100);
        cluster.SetSwitchRadix(16);
        cluster.SetOversubscription(2);
        const Topology topology = cluster.Build();
        std::map<uint32_t, uint32_t> ports;
        double uplinks = 0;
        double downlinks = 0;
        for (const TopologyLink& link : topology.GetLinks())
        {
            NS_TEST_EXPECT_MSG_LT(std::max(++ports[link.a], ++ports[link.b]),
                                  17,
                                  servers << " servers");
            uplinks += link.a == 8 * servers ? static_cast<double>(link.rate.GetBitRate()) : 0;
            downlinks += link.b == 8 * servers ? static_cast<double>(link.rate.GetBitRate()) : 0;
        }
        RDMA_EXPECT_NEAR(uplinks,
                         downlinks / 2,
                         1e-9,
                         "the first leaf of " << servers << " servers");
    }
}

RDMA_TEST(AMessageForAnotherRailCrossesNvLinkFirst)
{
    for (const bool relays : {true, false})
    {
        ScenarioRun run(Prepare(
            Cluster(2) +
            Fill(
                R"("attributes": {"ns3::rdma::Gpu::RailRelay": %}, "jobs": [{"hosts": 16, "steps": [
            {"collective": "send-receive", "ranks": [0, 11], "size": "1MB"}]}])",
                relays)));
        RDMA_EXPECT(run.Run().outcome.status == WorkStatus::DONE, "it arrives");
        NS_TEST_EXPECT_MSG_EQ((CountNetworkFrames(run.GetFabric(), 3) > 0),
                              relays,
                              "the GPU on the receiver's rail");
        NS_TEST_EXPECT_MSG_EQ((CountNetworkFrames(run.GetFabric(), 0) > 0),
                              !relays,
                              "the sender's own NIC");
    }
}

double
GetRingBandwidth(uint32_t servers)
{
    const RunResults results = Simulate(Cluster(servers) + Fill(R"("jobs": [{"hosts": %, "steps": [
        {"collective": "all-reduce", "algorithm": "ring", "size": "1GiB"}]}])",
                                                                8 * servers));
    return results.jobs.at(0).collectives.at(0).GetBusBandwidth().value() / 1e9;
}

// From nccl-tests logs published by Oracle and by Microsoft; see doc/validation.rst.
RDMA_TEST(ARingMatchesRealA100Servers)
{
    RDMA_EXPECT_NEAR(GetRingBandwidth(2), 184.92, 0.05, "two servers");
    RDMA_EXPECT_NEAR(GetRingBandwidth(1), 228.10, 0.05, "one server");
}

/// @return The payload rate of the slowest of some flows of 20 MB, over that of a NIC of 100 Gb/s.
double
MeasureShare(uint32_t servers,
             const std::string& cluster,
             const std::vector<std::pair<int, int>>& pairs,
             const std::string& more = "")
{
    std::string flows;
    for (const auto& [from, to] : pairs)
    {
        flows += Fill(R"({"src": %, "dst": %, "size": "20MB"},)", from, to);
    }
    const RunResults results = Simulate(Cluster(servers, R"("rate": "100Gbps", )" + cluster) +
                                        more + Fill(R"("flows": [%])", flows));
    return results.outcome.status == WorkStatus::DONE && results.totals.drops == 0
               ? 20e6 / (100e9 / 8 * GetEfficiency(4096)) / results.outcome.end.GetSeconds()
               : 0;
}

RDMA_TEST(FewerUplinksSlowOnlyFlowsThatShareThem)
{
    const std::string cluster = R"("gpusPerServer": 1, "switchRadix": 8, "uplinks": 1)";
    const std::string plain = R"("congestionControl": "none",)";
    RDMA_EXPECT_NEAR(MeasureShare(8, cluster, {{0, 4}}, plain), 1, 0.01, "one has the full rate");
    RDMA_EXPECT_NEAR(MeasureShare(8, cluster, {{0, 4}, {1, 5}, {2, 6}, {3, 7}}, plain),
                     0.25,
                     0.01,
                     "four share it");
}

RDMA_TEST(GpusShareANicWithoutMarksOrLoss)
{
    for (const char* more : {"", R"("flowControl": "none",)", R"("transport": "infiniband",)"})
    {
        const double alone = MeasureShare(2, R"("nicsPerServer": 8)", {{0, 8}}, more);
        RDMA_EXPECT_NEAR(MeasureShare(2, R"("nicsPerServer": 4)", {{0, 8}, {2, 10}}, more),
                         alone,
                         0.01,
                         "two NICs " << more);
        RDMA_EXPECT_NEAR(MeasureShare(2, R"("nicsPerServer": 4)", {{0, 8}, {1, 9}}, more) / alone,
                         0.5,
                         0.01,
                         "one NIC " << more);
    }
}

RDMA_TEST(PlanesAndRailsAreSeparateFabrics)
{
    RDMA_EXPECT_NEAR(MeasureShare(2, R"("planes": 4)", {{0, 9}}),
                     0.25,
                     0.01,
                     "a flow keeps to one plane");
    RDMA_EXPECT_NEAR(MeasureShare(2, R"("planes": 2)", {{0, 9}, {0, 9}}),
                     0.5,
                     0.01,
                     "two take one each");
    const std::string rails = R"("railOnly": true, "switchRadix": 4)";
    RDMA_EXPECT_NEAR(MeasureShare(4, rails, {{1, 25}}), 1, 0.01, "a rail's leaves are joined");
    RDMA_EXPECT(Simulate(Cluster(4, rails) + R"("flows": [{"src": 0, "dst": 25, "size": 1}])")
                        .outcome.status == WorkStatus::NO_ROUTE,
                "two rails are not");
    RDMA_EXPECT(
        Simulate(
            Cluster(4, rails) +
            R"("jobs": [{"hosts": 32, "steps": [{"collective": "all-to-all", "size": "1MB"}]}])")
                .outcome.status == WorkStatus::DONE,
        "a job changes rails over NVLink");
}

RDMA_TEST(SitesAreJoinedByTheirLongLinks)
{
    const std::string sites =
        R"("gpusPerServer": 2, "sites": 3, "siteRate": "25Gbps", "siteDelay": "100us")";
    const std::string plain = R"("congestionControl": "none",)";
    RDMA_EXPECT_NEAR(MeasureShare(7, sites, {{0, 5}}, plain),
                     1,
                     0.01,
                     "the first site has three servers");
    const double alone = 20e6 / (100e9 / 8 * GetEfficiency(4096));
    RDMA_EXPECT_NEAR(alone / MeasureShare(7, sites, {{0, 6}, {2, 10}}, plain),
                     4 * alone + 200e-6,
                     0.01,
                     "a link to each other site");
}

RDMA_TEST(RolesNameSwitchesAndLinks)
{
    GpuClusterHelper cluster(8, 2, GpuPreset::H100);
    cluster.SetSwitchRadix(8);
    // Hosts 0 to 15, leaves 16 to 19 by block and rail, two spines with two links to each, and
    // NVSwitches.
    const Topology topology = cluster.Build();
    const TopologyRoles roles(topology);
    NS_TEST_EXPECT_MSG_EQ(roles.FindNic(9).b, 19, "the second rail of the second block");
    NS_TEST_EXPECT_MSG_EQ(roles.FindNvLink(9).b, 22 + 4, "its server's");
    NS_TEST_EXPECT_MSG_EQ(roles.FindSwitch(TopologyRoles::SPINE, 1), 21, "after the leaves");
    const LinkEnds uplink = roles.FindUplink(17, 3);
    RDMA_EXPECT(uplink.a == 17 && uplink.b == 21 && uplink.index == 1U, "the last");
    RDMA_EXPECT(CatchSetupError([&] { roles.FindUplink(17, 4); }).find("has 4 uplinks") !=
                    std::string::npos,
                "one too far");
    cluster.SetNicsPerServer(1);
    cluster.SetSites(2, DataRate("1Gbps"), MilliSeconds(1));
    const Topology shared = cluster.Build();
    const TopologyRoles sharedRoles(shared);
    RDMA_EXPECT(sharedRoles.FindNic(0).a == sharedRoles.FindNic(1).a &&
                    sharedRoles.FindNic(1).b == sharedRoles.FindSwitch(TopologyRoles::LEAF, 0),
                "a shared NIC is no leaf");
    NS_TEST_EXPECT_MSG_EQ(sharedRoles.FindSiteLink(1, 0).a,
                          sharedRoles.FindUplink(sharedRoles.FindNic(15).b, 0).b,
                          "the second site's gateway");
}

} // namespace rdmatest::gpu_cluster_suite
