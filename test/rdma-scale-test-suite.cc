// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-test-support.h"

using namespace ns3;
using namespace ns3::rdma;

namespace rdmatest::scale_suite
{

Suite g_suite("gpu-rdma-scale");

RDMA_TEST(SeventyThousandFlowsPassALongOneBetweenTheSameHosts)
{
    Scenario scenario = Prepare(Star(2) + R"("flows": [{"src": 0, "dst": 1, "size": "1GB"}])");
    for (uint32_t i = 0; i < 70'000; ++i)
    {
        Flow flow{0, 1, 100, MicroSeconds(i)};
        flow.udpPorts = UdpPorts{static_cast<uint16_t>(i)};
        scenario.flows.Add(flow);
    }
    const RunResults results = ScenarioRun(scenario).Run();
    RDMA_EXPECT(results.outcome.status == WorkStatus::DONE &&
                    results.totals.deliveredBytes == 1'007'000'000,
                "a port that repeats is another flow");
}

RDMA_TEST(OneHostServesThreeHundredPeersAtOnce)
{
    Scenario scenario = Prepare(Star(301) + R"("flows": [])");
    for (uint32_t peer = 1; peer <= 300; ++peer)
    {
        scenario.flows.Add({0, peer, 409'600});
    }
    const Time end = ScenarioRun(scenario).Run().outcome.end;
    RDMA_EXPECT_NEAR(end.GetSeconds(),
                     300 * 409'600 * 8 / 100e9 / GetEfficiency(4096),
                     0.005,
                     "at line rate");
}

RDMA_TEST(HostNumbersPassSixteenBits)
{
    Scenario scenario = Prepare(Star(2) + R"("flows": [])");
    scenario.topology = {};
    scenario.topology.AddHosts(65'537);
    const uint32_t hub = scenario.topology.AddSwitches(1);
    for (const uint32_t host : {0, 1, 65'536})
    {
        scenario.topology.AddLink({host, hub, DataRate("100Gbps"), MicroSeconds(1)});
    }
    scenario.flows.Add({1, 65'536, 1000});
    ScenarioRun run(scenario);
    run.Run();
    RDMA_EXPECT(run.GetFabric().GetNic(65'536)->GetCounters().deliveredBytes == 1000 &&
                    run.GetFabric().GetNic(0)->GetCounters().deliveredBytes == 0,
                "host 65,536 is not host 0");
}

RDMA_TEST(ALargeFatTreeCarriesAFlowInItsIdealTime)
{
    const RunResults results = Simulate(
        R"("topology": {"kind": "fat-tree", "k": 32}, "flows": [{"src": 0, "dst": 8191, "size": "1MB"}])");
    RDMA_EXPECT_NEAR(results.flows.at(0).GetSlowdown().value(), 1, 0.001, "8,192 hosts");
}

RDMA_TEST(ACollectiveSurvivesLossWithEverySeed)
{
    for (int seed = 1; seed <= 20; ++seed)
    {
        const RunResults results = Simulate(
            Star(4) +
            Fill(
                R"("seed": %, "lossRate": 0.001, "jobs": [{"hosts": 4, "steps": [{"collective": "all-reduce", "algorithm": "ring", "size": "1MB"}]}])",
                seed));
        RDMA_EXPECT(results.outcome.status == WorkStatus::DONE &&
                        results.totals.deliveredBytes == 6'000'000,
                    "seed " << seed);
    }
}

} // namespace rdmatest::scale_suite
