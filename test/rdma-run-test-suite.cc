// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-test-support.h"

#include "ns3/rdma-ideal-time.h"
#include "ns3/rdma-result-table.h"

#include <cmath>

using namespace ns3;
using namespace ns3::rdma;

namespace rdmatest::run_suite
{

Suite g_suite("gpu-rdma-run");

/// @return A scenario whose topology is a line of switches from host 0 to host 1.
Scenario
PrepareLine(const std::vector<uint64_t>& gbps, uint32_t ackEvery)
{
    Scenario scenario =
        Prepare(Concat(Star(2), R"("congestionControl": "none", "ackEvery": )", ackEvery));
    scenario.topology = {};
    scenario.topology.AddHosts(2);
    scenario.topology.AddSwitches(gbps.size() - 1);
    for (uint32_t i = 0; i < gbps.size(); ++i)
    {
        scenario.topology.AddLink({i == 0 ? 0 : i + 1,
                                   i + 1 == gbps.size() ? 1 : i + 2,
                                   DataRate(gbps[i] * 1'000'000'000),
                                   NanoSeconds(300 + 100 * i)});
    }
    return scenario;
}

RDMA_TEST(ALoneFlowTakesItsIdealTimeOverMixedRates)
{
    const std::vector<std::vector<uint64_t>> lines{{100, 100},
                                                   {10, 400, 400},
                                                   {400, 25, 100},
                                                   {800, 400, 10},
                                                   {56, 1600, 40, 56}};
    for (const std::vector<uint64_t>& line : lines)
    {
        for (const uint64_t bytes : {0, 1, 4096, 4097, 8 * 4096 + 1, 1'000'000})
        {
            for (const uint32_t ackEvery : {1, 8})
            {
                Scenario scenario = PrepareLine(line, ackEvery);
                scenario.flows.Add({0, 1, bytes, Seconds(2)});
                const FlowResult flow = ScenarioRun(scenario).Run().flows[0];
                const Tick excess =
                    (flow.completionTime.value() - flow.idealTime.value()).GetTimeStep();
                RDMA_EXPECT(excess >= 0 && excess <= static_cast<Tick>(2 * line.size()),
                            excess << " ticks over for " << bytes << " bytes from " << line[0]
                                   << " Gb/s; each link may round up one");
            }
        }
    }
}

RDMA_TEST(TheIdealTimeTakesTheFastestRouteForEachSize)
{
    Restart();
    Topology topology;
    topology.AddHosts(2);
    topology.AddLink({0, 1, DataRate("8Gbps"), MicroSeconds(1)});
    topology.AddLink({0, 1, DataRate("80Gbps"), MicroSeconds(10)});
    const Fabric fabric = topology.Install({});
    NS_TEST_EXPECT_MSG_EQ(GetIdealTime(fabric, {0, 1, 4}).value(),
                          NanoSeconds(102 + 86 + 2000),
                          "short and slow");
    RDMA_EXPECT_NEAR(GetIdealTime(fabric, {0, 1, 409'600}).value().GetSeconds(),
                     (417'816 / 10.0 + 10'000 + 86 + 1000) * 1e-9,
                     1e-4,
                     "long and fast, with the ACK on the other");
}

RDMA_TEST(AStopLeavesTimesEmptyAndKeepsWhatIsDone)
{
    const RunResults results = Simulate(Star(4) + R"("stop": "1ms",
        "flows": [{"src": 0, "dst": 1, "size": 1}, {"src": 0, "dst": 1, "size": "1TB"}, {"src": 0, "dst": 1, "size": 1, "start": "1s"}],
        "jobs": [{"name": "cut", "hosts": [2, 3], "iterations": 5, "steps": [{"collective": "all-reduce", "size": "8MB"}]}])");
    RDMA_EXPECT(results.outcome.status == WorkStatus::STOPPED &&
                    results.outcome.end == MilliSeconds(1),
                "the run");
    RDMA_EXPECT(results.flows[0].status == WorkStatus::DONE && !results.flows[1].completionTime &&
                    results.flows[2].status == WorkStatus::STOPPED,
                "the flows");
    const JobResult& job = results.jobs.at(0);
    RDMA_EXPECT(job.GetFinishedIterations() == 1 && job.iterations.size() == 2 &&
                    !job.collectives.at(1).end && !job.GetTime(),
                "an iteration takes 0.65 ms");
    const std::string message = DescribeUnfinished(results);
    RDMA_EXPECT(message.find("flow 1 ") != std::string::npos &&
                    message.find("iteration 1") != std::string::npos,
                message);
}

RDMA_TEST(TheRunEndsWithTheWorkAndIdleTimeCostsNothing)
{
    const RunResults results = Simulate(
        Star(2) +
        R"("stop": "1000s", "flows": [{"src": 0, "dst": 1, "size": "1KB", "start": "500s"}],
        "attributes": {"ns3::rdma::PortSampler::Hottest": 0})");
    NS_TEST_EXPECT_MSG_EQ(results.outcome.end,
                          Seconds(500) + results.flows[0].completionTime.value(),
                          "the last completion");
    NS_TEST_EXPECT_MSG_LT(Simulator::GetEventCount(), 100, "nothing ticks");
}

RDMA_TEST(SamplingCostsOnlyTheLogarithmOfIdleTime)
{
    Simulate(Star(2) + R"("flows": [{"src": 0, "dst": 1, "size": 1},
        {"src": 0, "dst": 1, "size": 1, "start": "500s"}])");
    // 128 sweeps in the first 128 us, and 64 more whenever the time doubles.
    const double sweeps = 128 + 64 * std::ceil(std::log2(500 / 128e-6));
    RDMA_EXPECT(Simulator::GetEventCount() < 100 + 2 * sweeps, "two events for each sweep");
}

RDMA_TEST(AnUnreachableHostFailsOnlyItsOwnFlowsAndIsRefusedInAJob)
{
    Scenario scenario = Prepare(
        Star(4) + R"("flows": [{"src": 0, "dst": 3, "size": 1}, {"src": 0, "dst": 1, "size": 1}],
        "jobs": [{"hosts": 4, "steps": [{"collective": "all-reduce", "size": "1MB"}]}])");
    scenario.topology = {};
    scenario.topology.AddHosts(4);
    scenario.topology.AddSwitches(1);
    for (uint32_t host = 0; host < 3; ++host)
    {
        scenario.topology.AddLink({host, 4, DataRate("100Gbps"), MicroSeconds(1)});
    }
    const std::string refusal = CatchSetupError([&] { ScenarioRun(scenario).Run(); });
    RDMA_EXPECT(refusal.find("rank 0 has no route to rank 3") != std::string::npos, refusal);

    Restart();
    scenario.jobs.clear();
    const RunResults results = ScenarioRun(scenario).Run();
    RDMA_EXPECT(results.flows[0].status == WorkStatus::NO_ROUTE && !results.flows[0].idealTime &&
                    results.flows[1].status == WorkStatus::DONE,
                "the flows");
    RDMA_EXPECT(results.outcome.status == WorkStatus::NO_ROUTE, "the run");
}

RDMA_TEST(AFlowsOwnPriorityIsLossless)
{
    const RunResults results = Simulate(
        Star(3) +
        R"("congestionControl": "none", "attributes": {"ns3::rdma::Switch::SharedSize": "100KB"},
        "flows": [{"src": 1, "dst": 0, "size": "1MB", "priority": 1}, {"src": 2, "dst": 0, "size": "1MB", "priority": 1}])");
    RDMA_EXPECT(results.totals.pauses > 0 && results.totals.drops == 0, "PFC protects priority 1");
}

} // namespace rdmatest::run_suite
