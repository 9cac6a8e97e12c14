// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-test-support.h"

#include "ns3/double.h"
#include "ns3/rdma-gpu-presets.h"
#include "ns3/rdma-ring.h"
#include "ns3/rdma-tuner.h"

using namespace ns3;
using namespace ns3::rdma;

namespace rdmatest::library_suite
{

Suite g_suite("gpu-rdma-library");

std::string
Servers(const std::string& preset, uint32_t servers, const std::string& more = "")
{
    return Fill(R"("topology": {"kind": "gpu-cluster", "preset": "%", "servers": %, %},)",
                preset,
                servers,
                more);
}

std::string
OneCall(uint32_t hosts,
        const std::string& kind,
        const std::string& size,
        const std::string& ofJob = "")
{
    return Fill(R"("jobs": [{"hosts": %, % "steps": [{"collective": "%", "size": "%"}]}])",
                hosts,
                ofJob,
                kind,
                size);
}

std::string
Describe(const CollectiveResult& call)
{
    return Concat(call.algorithm, " ", ToString(call.protocol), " ", call.channels);
}

double
GetSeconds(const std::string& members)
{
    const RunResults results = Simulate(members);
    return results.outcome.status == WorkStatus::DONE ? results.outcome.end.GetSeconds() : INFINITY;
}

// On one H100 server NCCL expects 15 us + S / 80.6 GB/s of a ring with LL, and 25 us + S / 272 of
// NVLS. On an A100 the ring takes 15 + S / 50.1, 40.6 + S / 126 or 56 + S / 137.
RDMA_TEST(NcclChoosesByItsOwnEstimate)
{
    for (const auto& [members, choice] :
         {std::pair{Servers("h100", 1) + OneCall(8, "all-reduce", "1KiB"), "ring ll 1"},
          {Servers("h100", 1) + OneCall(8, "all-reduce", "256KiB"), "ring ll 8"},
          {Servers("h100", 1) + OneCall(8, "all-reduce", "4MiB"), "nvls simple 16"},
          {Servers("a100", 1) + OneCall(8, "all-reduce", "8MiB"), "ring ll128 24"},
          {Servers("a100", 1) + OneCall(8, "all-reduce", "64MiB"), "ring simple 24"},
          {Servers("a100", 4) + OneCall(32, "all-reduce", "1KiB"), "tree ll 1"},
          {Servers("h100", 2) + OneCall(16, "all-reduce", "32MiB"), "nvls-tree simple 16"},
          {Servers("h100", 2) + OneCall(16, "all-gather", "1KiB"), "ring ll 1"},
          {Servers("gb200", 8) + OneCall(32, "all-gather", "1KiB"), "nvls simple 24"},
          {Servers("gb200", 9) + OneCall(36, "all-gather", "1KiB"), "ring ll 1"},
          {Servers("h100", 32, R"("gpusPerServer": 1)") + OneCall(32, "all-gather", "2MiB"),
           "pat simple 4"},
          {Servers("h100", 1) +
               OneCall(8, "all-reduce", "4MiB", R"("library": "ideal", "algorithm": "ring",)"),
           "ring  1"}})
    {
        NS_TEST_EXPECT_MSG_EQ(Describe(Simulate(members).jobs.at(0).collectives.at(0)),
                              choice,
                              members);
    }
}

// By addP2pToPlan(): of 32 channels a peer has 32 / ranks, and twice as many until none has over
// 16 MiB.
RDMA_TEST(APeerHasItsShareOfTheChannels)
{
    const std::string ofEight = R"("attributes": {"ns3::rdma::NcclTuner::SendRanks": 8},)";
    for (const auto& [members, channels] : {std::pair{OneCall(8, "all-to-all", "1MiB"), 2U},
                                            {OneCall(8, "all-to-all", "64MiB"), 4U},
                                            {OneCall(4, "all-to-all", "64MiB"), 8U},
                                            {OneCall(2, "send-receive", "64MiB"), 16U},
                                            {ofEight + OneCall(2, "send-receive", "64MiB"), 4U},
                                            {ofEight + OneCall(2, "send-receive", "65MiB"), 8U}})
    {
        NS_TEST_EXPECT_MSG_EQ(
            Simulate(Servers("h100", 1) + members).jobs.at(0).collectives.at(0).channels,
            channels,
            members);
    }
}

RDMA_TEST(OnlySendsAndAllToAllsTakeThePeersLaunchTime)
{
    const std::string slow = R"("attributes": {"ns3::rdma::Gpu::PeerLaunchTime": "1ms"},)";
    for (const auto& [kind, added] :
         {std::pair{"all-to-all", 1e-3}, {"send-receive", 1e-3}, {"all-reduce", 0.0}})
    {
        const std::string call = Star(2) + OneCall(2, kind, "1KB");
        NS_TEST_EXPECT_MSG_EQ_TOL(GetSeconds(slow + call) - GetSeconds(call), added, 1e-9, kind);
    }
}

RDMA_TEST(AStepByASwitchGrowsWithTheHeadsOfARack)
{
    for (const auto& [servers, eights] : {std::pair{1U, 1}, {2U, 1}, {4U, 2}, {8U, 4}, {16U, 4}})
    {
        const auto time = [servers = servers](const char* step) {
            return GetSeconds(Servers("gb200", servers) +
                              Fill(R"("attributes": {"ns3::rdma::Gpu::SwitchTime": "%"},)", step) +
                              OneCall(4 * servers,
                                      "all-reduce",
                                      "1KiB",
                                      R"("algorithm": {"all-reduce": "nvls"},)"));
        };
        // One step sums, and one spreads.
        RDMA_EXPECT_NEAR(time("2ms") - time("1ms"), 2e-3 * eights, 0.001, servers);
    }
}

// From the sample log of NVIDIA's NCCL microbenchmark, which no fit has seen.
RDMA_TEST(OneH100ServerTakesAsLongAsARealOne)
{
    RDMA_EXPECT_NEAR(GetSeconds(Servers("h100", 1) + OneCall(8, "all-reduce", "8")),
                     13e-6,
                     0.3,
                     "8 B");
    RDMA_EXPECT_NEAR(GetSeconds(Servers("h100", 1) + OneCall(8, "all-reduce", "1GiB")),
                     4016e-6,
                     0.05,
                     "1 GiB");
}

RDMA_TEST(FlagsCrossTheWire)
{
    for (const auto& [protocol, factor] :
         {std::pair{"ll", 2.0}, {"ll128", 16.0 / 15}, {"simple", 1.0}})
    {
        const RunResults results = Simulate(
            Star(4) +
            OneCall(4,
                    "all-gather",
                    "12MB",
                    Fill(R"("library": "nccl", "algorithm": "ring", "protocol": "%",)", protocol)));
        RDMA_EXPECT_NEAR(results.totals.deliveredBytes, 3 * 12e6 * factor, 1e-4, protocol);
    }
}

RDMA_TEST(EightStepsOfEachChannelAreOnTheirWay)
{
    for (const uint32_t channels : {1, 3})
    {
        const double seconds = GetSeconds(
            R"("topology": {"kind": "star", "hosts": 2, "rate": "400Gbps", "delay": "250us"}, "flowControl": "none",)" +
            OneCall(2,
                    "send-receive",
                    "96MiB",
                    Fill(R"("library": "nccl", "channels": %,)", channels)));
        // One more round trip passes before the receiver's word has come and the first slice is
        // there.
        RDMA_EXPECT_NEAR(seconds,
                         (96.0 / channels + 0.5) * 1e-3,
                         0.03,
                         channels << " channels of 8 x 128 KiB");
    }
}

RDMA_TEST(AChannelIsNoFasterThanItsRate)
{
    const double seconds =
        GetSeconds(Star(2) + R"("attributes": {"ns3::rdma::Gpu::ChannelRate": "1GB/s"},)" +
                   OneCall(2, "send-receive", "60MB", R"("library": "nccl", "channels": 3,)"));
    RDMA_EXPECT_NEAR(seconds, 20e-3, 0.02, "three of 1 GB/s");
}

RDMA_TEST(AJobForcesWhatItsStepsLeaveOpen)
{
    const RunResults results =
        Simulate(Servers("h100", 2) + R"("jobs": [{"hosts": 16, "protocol": "ll128", "channels": 3,
        "algorithm": {"all-reduce": "tree", "all-gather": "halving-doubling"}, "steps": [
        {"collective": "all-reduce", "size": "1MB"}, {"collective": "all-gather", "size": "1MB"},
        {"collective": "reduce-scatter", "size": "1MB"},
        {"collective": "all-reduce", "size": "1MB", "algorithm": "ring", "protocol": "ll", "channels": 5},
        {"collective": "all-reduce", "size": "1MB", "library": "ideal"}]}])");
    std::string choices;
    for (const CollectiveResult& call : results.jobs.at(0).collectives)
    {
        choices += Describe(call) + "; ";
    }
    NS_TEST_EXPECT_MSG_EQ(
        choices,
        "tree ll128 3; halving-doubling ll128 3; ring ll128 3; ring ll 5; tree  3; ",
        "each call");
}

RDMA_TEST(WhatCannotTakeEffectIsRefused)
{
    for (const auto& [members, cause] :
         {std::pair{Star(4) + OneCall(4, "all-reduce", "1MB", R"("protocol": "ll",)"),
                    "ideal has no protocols"},
          {Star(4) + OneCall(4, "all-gather", "1MB", R"("algorithm": "tree",)"),
           "would have no effect"},
          {Servers("a100", 1) + OneCall(8, "all-reduce", "1MB", R"("algorithm": "nvls",)"),
           "NVSwitch that reduces"},
          {Servers("h100", 2) + OneCall(12, "all-reduce", "1MB", R"("algorithm": "nvls-tree",)"),
           "equally many ranks"},
          {Servers("h100", 1) +
               OneCall(8, "all-reduce", "1MB", R"("algorithm": "nvls", "protocol": "ll",)"),
           "only the protocol simple"}})
    {
        const std::string message = CatchSetupError([&, members = members] { Simulate(members); });
        RDMA_EXPECT(message.find(cause) != std::string::npos, cause << ", but: " << message);
    }
}

class TwoRings : public Tuner
{
  public:
    static TypeId GetTypeId()
    {
        static TypeId tid = TypeId("TwoRings").SetParent<Tuner>().AddConstructor<TwoRings>();
        return tid;
    }

    std::vector<Choice> ListChoices(const Call& /* call */,
                                    const Group& /* group */,
                                    const std::optional<TypeId>& /* algorithm */,
                                    const LibraryWishes& /* wishes */) const override
    {
        return {{Ring::GetTypeId(), {Protocol::LL, 2, 2, 4096, 1, 8, 0}}};
    }
};

RDMA_TEST(AUsersTunerDecides)
{
    TwoRings::GetTypeId();
    const RunResults results =
        Simulate(Star(3) + OneCall(3, "all-reduce", "1MB", R"("library": "TwoRings",)"));
    NS_TEST_EXPECT_MSG_EQ(Describe(results.jobs.at(0).collectives.at(0)),
                          "ring ll 2",
                          "its choice");
    RDMA_EXPECT(results.outcome.status == WorkStatus::DONE, "it runs");
}

RDMA_TEST(AutoIsNearTheBetterOfRingAndTree)
{
    for (const char* library : {"nccl", "ideal"})
    {
        for (const auto& [servers, gpus] : {std::pair{4U, 8U}, {8U, 8U}, {12U, 1U}})
        {
            const auto time = [&, servers = servers, gpus = gpus](const char* algorithm) {
                return GetSeconds(
                    Servers("h100", servers, Fill(R"("gpusPerServer": %)", gpus)) +
                    OneCall(servers * gpus,
                            "all-reduce",
                            "25MiB",
                            Fill(R"("library": "%", "algorithm": "%",)", library, algorithm)));
            };
            NS_TEST_EXPECT_MSG_LT(time("auto"),
                                  1.3 * std::min(time("ring"), time("tree")),
                                  library << " on " << servers);
        }
    }
}

RDMA_TEST(AnAllToAllThroughRelaysComesNearItsBound)
{
    for (const char* library : {"nccl", "ideal"})
    {
        const double seconds =
            GetSeconds(Servers("h100", 8, R"("switchRadix": 8, "gpusPerServer": 4)") +
                       R"("loadBalancing": "spray",)" +
                       OneCall(32, "all-to-all", "32MiB", Fill(R"("library": "%",)", library)));
        // The bound is at the rate of a large call: the NIC's share of the link.
        const double share =
            dynamic_cast<const DoubleValue&>(*GetServerProfile(GpuPreset::H100).gpu.at("NicShare"))
                .Get();
        NS_TEST_EXPECT_MSG_LT(seconds, 1.35 * 28 * (1 << 20) / (50e9 * share), library);
    }
}

RDMA_TEST(TheMessagesOfOneRelayShareAPost)
{
    for (const auto& [relays, sharers] : {std::pair{"true", 8.0}, {"false", 1.0}})
    {
        const auto time = [relays = relays](const char* post) {
            return GetSeconds(Servers("h100", 2) +
                              Fill(R"("attributes": {"ns3::rdma::Gpu::RailRelay": "%",
                                                     "ns3::rdma::Gpu::PostTime": "%"},)",
                                   relays,
                                   post) +
                              OneCall(16, "all-to-all", "8MiB", R"("channels": 1,)"));
        };
        // A rank gets 512 KiB from each of 8 on the other server, in chunks of 64 KiB.
        RDMA_EXPECT_NEAR(time("2ms") - time("1ms"), (8 * 8 - 1) * 1e-3 / sharers, 0.01, relays);
    }
}

/// @return A job's call on hosts that only these links join.
Scenario
Wire(uint32_t hosts,
     const std::vector<std::pair<uint32_t, uint32_t>>& links,
     const std::string& job)
{
    Scenario scenario = Prepare(Star(hosts) + job);
    scenario.topology = {};
    scenario.topology.AddHosts(hosts);
    for (const auto& [a, b] : links)
    {
        scenario.topology.AddLink({a, b, DataRate("100Gbps"), MicroSeconds(1)});
    }
    return scenario;
}

RDMA_TEST(RingsFollowTheLinksThatExist)
{
    for (const auto& [rows, columns] : {std::pair{2U, 4U}, {3U, 5U}, {6U, 6U}})
    {
        std::vector<std::pair<uint32_t, uint32_t>> torus;
        const uint32_t hosts = rows * columns;
        for (uint32_t host = 0; host < hosts; ++host)
        {
            torus.emplace_back(host, host / columns * columns + (host + 1) % columns);
            torus.emplace_back(host, (host + columns) % hosts);
        }
        for (const char* job : {R"("algorithm": "ring",)", "", R"("library": "nccl",)"})
        {
            const RunResults results =
                ScenarioRun(Wire(hosts, torus, OneCall(hosts, "all-reduce", "1KB", job))).Run();
            RDMA_EXPECT(results.outcome.status == WorkStatus::DONE,
                        rows << " x " << columns << job);
        }
    }
}

RDMA_TEST(ACallThatNothingCanRouteIsNamedBeforeTheRun)
{
    const std::string message = CatchSetupError([] {
        const ScenarioRun run(
            Wire(4, {{0, 1}, {1, 2}, {2, 3}, {3, 0}}, OneCall(4, "all-to-all", "1KB")));
    });
    RDMA_EXPECT(message.find("all-to-all of 1000 bytes in step 0") != std::string::npos &&
                    message.find("rank 0 has no route to rank 2") != std::string::npos,
                message);
}

RDMA_TEST(RailsWithNoSpineAreJoinedByNvLink)
{
    Scenario scenario = Prepare(Star(6) + OneCall(6, "all-to-all", "12MB"));
    scenario.topology = {};
    scenario.topology.AddHosts(6);
    const uint32_t rails = scenario.topology.AddSwitches(2);
    const uint32_t servers = scenario.topology.AddNvSwitches(3);
    for (uint32_t gpu = 0; gpu < 6; ++gpu)
    {
        scenario.topology.AddLink({gpu, rails + gpu % 2, DataRate("100Gbps"), MicroSeconds(1)});
        scenario.topology.AddLink({gpu, servers + gpu / 2, DataRate("3200Gbps"), NanoSeconds(50)});
    }
    RDMA_EXPECT_NEAR(ScenarioRun(scenario).Run().outcome.end.GetSeconds(),
                     8 * 8e6 / 100e9 / GetEfficiency(4096),
                     0.1,
                     "four parts through each NIC");
}

RDMA_TEST(APresetWaitsOutAFlapAsNcclDoes)
{
    for (const char* transport : {"rocev2", "infiniband"})
    {
        const double seconds = GetSeconds(
            Servers("h100", 2, R"("gpusPerServer": 1)") +
            Fill(
                R"("transport": "%", "faults": [{"at": "100us", "linkDown": [0, 2]}, {"at": "1s", "linkUp": [0, 2]}],)",
                transport) +
            OneCall(2, "all-reduce", "32MiB"));
        RDMA_EXPECT_NEAR(seconds,
                         4.096e-6 * (1 << 20),
                         0.001,
                         transport << ": one timeout of code 20");
    }
}

RDMA_TEST(ServersOfADomainNeedNoNetwork)
{
    for (const auto& [more, usesNetwork] :
         {std::pair{"", false}, {R"("serversPerDomain": 2)", true}})
    {
        ScenarioRun run(Prepare(Servers("gb200", 4, more) + OneCall(16, "all-reduce", "8MB")));
        RDMA_EXPECT(run.Run().outcome.status == WorkStatus::DONE, more);
        NS_TEST_EXPECT_MSG_EQ((GetHostPort(run.GetFabric(), 0).GetCounters().sentFrames > 0),
                              usesNetwork,
                              more);
    }
}

RDMA_TEST(StepsOfAStreamRunInOrderAndStreamsOverlap)
{
    const RunResults results = Simulate(Star(2) + R"("jobs": [{"hosts": 2, "steps": [
        {"compute": "1ms"}, {"collective": "barrier", "stream": 1}, {"compute": "2ms"},
        {"compute": "500us", "stream": 1}, {"collective": "barrier", "stream": 1},
        {"collective": "barrier", "stream": 2, "after": 0}, {"collective": "barrier"}]}])");
    const std::array<double, 4> entries{0, 0.5e-3, 1e-3, 3e-3};
    for (std::size_t i = 0; i < entries.size(); ++i)
    {
        NS_TEST_EXPECT_MSG_EQ_TOL(results.jobs.at(0).collectives.at(i).firstEntry.GetSeconds(),
                                  entries.at(i),
                                  1e-5,
                                  "call " << i);
    }
}

RDMA_TEST(EachTensorRankPassesOnItsPartOfTheActivations)
{
    const RunResults results =
        Simulate(Star(16) + R"("jobs": [{"training": {"tensorParallel": 4, "pipelineParallel": 2,
        "dataParallel": 2, "expertParallel": 2, "expertsPerToken": 3, "layers": 2, "forward": "1us",
        "activationSize": 4000, "gradientSize": 0}}])");
    std::map<CollectiveKind, std::set<uint64_t>> sizes;
    for (const CollectiveResult& call : results.jobs.at(0).collectives)
    {
        sizes[call.kind].insert(call.bytes);
    }
    RDMA_EXPECT(sizes == decltype(sizes)({{CollectiveKind::ALL_REDUCE, {4000}},
                                          {CollectiveKind::SEND_RECEIVE, {1000}},
                                          {CollectiveKind::ALL_TO_ALL, {3000}}}),
                "a quarter each");
}

} // namespace rdmatest::library_suite
