// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-test-support.h"

#include <random>

using namespace ns3;
using namespace ns3::rdma;

namespace rdmatest::reduction_suite
{

Suite g_suite("gpu-rdma-reduction");

constexpr double GOODPUT = 100e9 / 8 * GetEfficiency(4096);

std::string
MakeJob(uint32_t hosts,
        const std::string& algorithm,
        const std::string& steps,
        const std::string& library = "ideal")
{
    return Fill(R"("jobs": [{"hosts": %, "library": "%", "algorithm": "%", "steps": [%]}])",
                hosts,
                library,
                algorithm,
                steps);
}

RDMA_TEST(NvlsPutsTheBufferOnEachLinkOnce)
{
    for (const auto& [kind, up, down] : {std::tuple{"all-reduce", 1.125, 1.125},
                                         {"reduce-scatter", 1.0, 0.125},
                                         {"all-gather", 0.125, 1.0}})
    {
        ScenarioRun run(Prepare(
            R"("topology": {"kind": "gpu-cluster", "preset": "h100", "servers": 1, "nvlinkRate": "100GB/s"},)" +
            MakeJob(8, "nvls", Fill(R"({"collective": "%", "size": "400MB"})", kind))));
        RDMA_EXPECT_NEAR(run.Run().outcome.end.GetSeconds(), std::max(up, down) * 4e-3, 0.05, kind);
        const Port& port = *run.GetFabric().GetNic(3)->GetNvLinkPorts().at(0);
        RDMA_EXPECT_NEAR(port.GetCounters().sentBytes, up * 400e6, 0.03, kind);
        RDMA_EXPECT_NEAR(port.GetPeer().GetCounters().sentBytes, down * 400e6, 0.03, kind);
    }
}

RDMA_TEST(CollNetPutsTheBufferOnEachLinkOfOneTree)
{
    for (const auto& [topology, links] :
         {std::pair{R"("kind": "star", "hosts": 16)", 16},
          {R"("kind": "leaf-spine", "leaves": 4, "spines": 3, "hostsPerLeaf": 4)", 16 + 4},
          {R"("kind": "fat-tree", "k": 4)", 16 + 8 + 4}})
    {
        ScenarioRun run(
            Prepare(Fill(R"("topology": {%},)", topology) +
                    MakeJob(16, "collnet", R"({"collective": "all-reduce", "size": "10MB"})")));
        const RunResults results = run.Run();
        RDMA_EXPECT_NEAR(results.outcome.end.GetSeconds(), 10e6 / GOODPUT, 0.05, topology);
        int used = 0;
        for (const Ptr<Port>& port : run.GetFabric().GetPorts())
        {
            if (const auto bytes = static_cast<double>(port->GetCounters().sentBytes); bytes > 1e6)
            {
                ++used;
                RDMA_EXPECT_NEAR(bytes, 10e6 / GetEfficiency(4096), 0.02, topology);
            }
        }
        NS_TEST_EXPECT_MSG_EQ(used, 2 * links, topology);
    }
}

RDMA_TEST(NobodyHasTheSumBeforeTheSlowestHasSent)
{
    ScenarioRun run(
        Prepare(R"("topology": {"kind": "leaf-spine", "leaves": 3, "spines": 2, "hostsPerLeaf": 2},
        "faults": [{"linkSlow": [4, 8], "rate": "25Gbps"}],)" +
                MakeJob(6, "collnet", R"({"compute": ["0s", "200ms", "0s", "0s", "0s", "0s"]},
        {"collective": "all-reduce", "size": "2MB"})")));
    const RunResults results = run.Run();
    NS_TEST_EXPECT_MSG_EQ(results.totals.resentPackets, 0, "a late rank makes nobody time out");
    const CollectiveResult& call = results.jobs.at(0).collectives.at(0);
    RDMA_EXPECT_NEAR(6 * call.meanRankTime.value().GetSeconds() - 5 * 0.2,
                     6 * 4 * 2e6 / GOODPUT,
                     0.05,
                     "all wait for the slow link");
}

RDMA_TEST(CallsEndAcrossStreamsLossAndEveryControl)
{
    for (uint32_t seed = 1; seed <= 24; ++seed)
    {
        std::mt19937 random(seed);
        const auto pick = [&random](std::initializer_list<const char*> choices) {
            return *(choices.begin() + random() % choices.size());
        };
        std::string steps;
        for (int i = 0; i < 4; ++i)
        {
            const uint32_t stream = random() % 3;
            steps += Fill(
                R"({"compute": "0s", "jitter": "40us", "stream": %}, {"collective": "all-reduce", "size": %, "stream": %},)",
                stream,
                1 + random() % (2'000'000 >> random() % 8),
                stream);
        }
        const uint32_t servers = 1 + random() % 5;
        const char* control = pick({"dcqcn", "dbcc", "hpcc", "swift"});
        const char* balancer = pick({"ecmp", "spray", "flowlet"});
        const char* jobControl = pick({"none", "jafc"});
        const char* loss = pick({"0", "0", "0.001"});
        const char* flowControl = pick({"pfc", "credit", "none"});
        const char* algorithm = pick({"nvls", "nvls-tree", "collnet"});
        const std::string members =
            Fill(
                R"("topology": {"kind": "gpu-cluster", "preset": "h100", "servers": %, "gpusPerServer": 3, "switchRadix": 6}, "seed": %,
                "congestionControl": "%", "loadBalancing": "%", "jobControl": "%", "lossRate": %, "flowControl": "%",)",
                servers,
                seed,
                control,
                balancer,
                jobControl,
                loss,
                flowControl) +
            MakeJob(3 * servers, algorithm, steps, pick({"nccl", "ideal"}));
        const RunResults results = Simulate(members);
        RDMA_EXPECT(results.outcome.status == WorkStatus::DONE,
                    members << results.jobs.at(0).problem);
        RDMA_EXPECT(PrintResults(results) == PrintResults(Simulate(members, Engine::DEFAULT)),
                    members);
    }
}

RDMA_TEST(AFailedNvLinkKeepsTheLibraryFromNvlsAndEndsItIfItIsNamed)
{
    for (const auto& [algorithm, status] :
         {std::pair{"auto", WorkStatus::DONE}, {"nvls", WorkStatus::RETRY_EXCEEDED}})
    {
        const RunResults results = Simulate(
            R"("topology": {"kind": "gpu-cluster", "preset": "h100", "servers": 1, "railOptimized": false},
            "faults": [{"at": "100us", "linkDown": [2, 9]}],)" +
            MakeJob(8, algorithm, R"({"collective": "all-reduce", "size": "64MB"})", "nccl"));
        RDMA_EXPECT(results.jobs.at(0).status == status,
                    algorithm << ": " << results.jobs.at(0).problem);
    }
}

} // namespace rdmatest::reduction_suite
