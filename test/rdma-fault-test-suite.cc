// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-test-support.h"

#include "ns3/rdma-fabric-watch.h"
#include "ns3/rdma-routing-table.h"

using namespace ns3;
using namespace ns3::rdma;

namespace rdmatest::fault_suite
{

Suite g_suite("gpu-rdma-fault");

/// Hosts 0 to 3 are under leaf 8, and 4 to 7 under leaf 9. The spines are 10 and 11.
const std::string TWO_SPINES =
    R"("topology": {"kind": "leaf-spine", "leaves": 2, "spines": 2, "hostsPerLeaf": 4, "rate": "10Gbps", "uplinkRate": "100Gbps"},
    "flows": [{"src": 0, "dst": 4, "size": "4MB"}, {"src": 1, "dst": 5, "size": "4MB", "verb": "read"}, {"src": 2, "dst": 6, "size": "4MB"}, {"src": 3, "dst": 7, "size": "4MB"}],)";

RDMA_TEST(FlowsFinishOverTheOtherSpineAndFailWithNeither)
{
    for (const char* setting : {R"("flowControl": "pfc")",
                                R"("flowControl": "credit", "congestionControl": "dbcc")",
                                R"("transport": "infiniband")",
                                R"("transport": "iwarp")"})
    {
        const RunResults one =
            Simulate(TWO_SPINES + setting + R"(, "faults": [{"at": "1ms", "linkDown": [8, 10]}])");
        RDMA_EXPECT(one.outcome.status == WorkStatus::DONE && one.totals.drops > 0, setting);
        NS_TEST_EXPECT_MSG_EQ(one.totals.deliveredBytes, 16'000'000, setting);
        const RunResults both = Simulate(
            TWO_SPINES + setting +
            R"(, "faults": [{"at": "1ms", "linkDown": [8, 10]}, {"at": "1ms", "linkDown": [11, 8]}])");
        for (const FlowResult& flow : both.flows)
        {
            NS_TEST_EXPECT_MSG_EQ(ToString(flow.status), "retry-exceeded", setting);
        }
    }
}

RDMA_TEST(RoutesChangeAfterTheDelayAndComeBack)
{
    ScenarioRun run(Prepare(
        TWO_SPINES +
        R"("faults": [{"at": "100us", "linkDown": [9, 10]}, {"at": "1ms", "linkUp": [9, 10]}], "attributes": {"ns3::rdma::FaultInjector::RerouteDelay": "300us"})"));
    std::vector<uint32_t> choices;
    for (const int microseconds : {399, 401, 1299, 1301})
    {
        Simulator::Schedule(MicroSeconds(microseconds), [&] {
            choices.push_back(GetHub(run.GetFabric()).GetRoutes().Lookup(4).size);
        });
    }
    run.Run();
    RDMA_EXPECT(choices == (std::vector<uint32_t>{2, 1, 1, 2}), "at the other leaf");
}

RDMA_TEST(AQueuePairMovesToItsHostsOtherPort)
{
    Scenario scenario = Prepare(
        Star(2) +
        R"("flows": [{"src": 0, "dst": 1, "size": "50MB"}], "faults": [{"at": "1ms", "linkDown": [0, 2], "index": 0}])");
    scenario.topology.AddLink({0, 2, DataRate("100Gbps"), MicroSeconds(1)});
    const RunResults results = ScenarioRun(scenario).Run();
    RDMA_EXPECT_NEAR(results.flows[0].completionTime.value().GetSeconds(),
                     4.08e-3 + 1e-3,
                     0.01,
                     "it loses the delay of rerouting");
}

RDMA_TEST(ASlowedLinkSetsThePace)
{
    const std::vector<double> rates = MeasureRates(
        Star(2) +
            R"("congestionControl": "none", "flows": [{"src": 0, "dst": 1, "size": "1TB"}], "faults": [{"at": "1ms", "linkSlow": [1, 2], "rate": "30Gbps"}])",
        MilliSeconds(2),
        MilliSeconds(6));
    RDMA_EXPECT_NEAR(rates[0], 30e9 * GetEfficiency(4096), 0.005, "after the fault");
    RDMA_EXPECT(CatchSetupError([] {
                    Simulate(Star(2) + R"("faults": [{"linkSlow": [1, 2], "rate": "200Gbps"}])");
                }).find("faster") != std::string::npos,
                "its headroom would be too small");
}

/// Five switches in a ring, whose flows all go two steps clockwise; and two hosts apart from them.
RunResults
RunRing(const std::string& flowControl,
        const std::string& attributes,
        Engine engine = Engine::BATCHED)
{
    constexpr uint32_t RING = 5;
    Scenario scenario =
        Prepare(Concat(Star(2),
                       R"("congestionControl": "none", "flowControl": ")",
                       flowControl,
                       R"(", "attributes": {"ns3::rdma::Switch::SharedSize": "200KB",)",
                       attributes,
                       "}"),
                engine);
    scenario.topology = {};
    scenario.topology.AddHosts(RING);
    scenario.topology.AddSwitches(RING);
    const uint32_t pair = scenario.topology.AddHosts(2);
    scenario.topology.AddLink({pair, pair + 1, DataRate("100Gbps"), MicroSeconds(1)});
    for (uint32_t i = 0; i < RING; ++i)
    {
        scenario.topology.AddLink({i, RING + i, DataRate("100Gbps"), MicroSeconds(1)});
        scenario.topology.AddLink(
            {RING + i, RING + (i + 1) % RING, DataRate("100Gbps"), MicroSeconds(1)});
        scenario.flows.Add({i, (i + 2) % RING, 5'000'000});
    }
    scenario.flows.Add({pair, pair + 1, 1000, MilliSeconds(250)});
    return ScenarioRun(scenario).Run();
}

RDMA_TEST(ADeadlockIsNamedAndOtherFlowsFinish)
{
    for (const char* flowControl : {"pfc", "credit"})
    {
        for (const Engine engine : {Engine::BATCHED, Engine::DEFAULT})
        {
            const RunResults results = RunRing(flowControl, "", engine);
            NS_TEST_EXPECT_MSG_EQ(ToString(results.flows[0].status), "deadlock", flowControl);
            RDMA_EXPECT(results.outcome.status == WorkStatus::DEADLOCK &&
                            results.outcome.cause.find("9 -> 5") != std::string::npos,
                        results.outcome.cause);
            RDMA_EXPECT(results.flows.back().status == WorkStatus::DONE &&
                            results.totals.drops == 0,
                        "the bystander");
        }
    }
}

RDMA_TEST(ALinkThatLosesEveryCreditIsNamed)
{
    const RunResults results = Simulate(Star(2) + R"("flowControl": "credit",
        "flows": [{"src": 0, "dst": 1, "size": "1MB"}],
        "attributes": {"ns3::rdma::Link::ControlLossRate": 1})");
    RDMA_EXPECT(results.outcome.status == WorkStatus::DEADLOCK &&
                    results.outcome.cause.find("from node 0 to node 2") != std::string::npos,
                results.outcome.cause);
}

RDMA_TEST(TheWatchdogTradesADeadlockForDrops)
{
    for (const char* flowControl : {"pfc", "credit"})
    {
        const RunResults results = RunRing(
            flowControl,
            R"("ns3::rdma::PfcWatchdog::DetectionTime": "200us", "ns3::rdma::PfcWatchdog::RestorationTime": "20us")");
        NS_TEST_EXPECT_MSG_EQ(ToString(results.outcome.status), "done", flowControl);
        RDMA_EXPECT(results.totals.drops > 0 && results.totals.deliveredBytes == 25'001'000,
                    flowControl);
    }
}

RDMA_TEST(TheWatchdogLeavesOrdinaryPausesAlone)
{
    const RunResults results = Simulate(
        R"("topology": {"kind": "fat-tree", "k": 4}, "congestionControl": "none", "traffic": {"kind": "incast", "senders": 15, "size": "5MB"},
        "attributes": {"ns3::rdma::PfcWatchdog::DetectionTime": "1ms"})");
    RDMA_EXPECT(results.totals.pauses > 0 && results.totals.drops == 0, "each is far shorter");
}

RDMA_TEST(ALossFaultActsAsALossRateOfTheLinkDoes)
{
    const auto run = [](bool asFault, int faultMicroseconds) {
        Scenario scenario = Prepare(Star(2) + R"("seed": 3)");
        scenario.topology = {};
        scenario.topology.AddHosts(2);
        scenario.topology.AddSwitches(1);
        scenario.topology.AddLink({0, 2, DataRate("100Gbps"), MicroSeconds(1), asFault ? 0 : 0.05});
        scenario.topology.AddLink({1, 2, DataRate("100Gbps"), MicroSeconds(1)});
        if (asFault)
        {
            scenario.faults.push_back({MicroSeconds(faultMicroseconds), 0, 2, {}, {}, {}, 0.05});
        }
        for (int i = 0; i < 100; ++i)
        {
            scenario.flows.Add({0, 1, 4000, NanoSeconds(uint64_t{100} * i)});
        }
        return ScenarioRun(scenario).Run();
    };
    const RunResults built = run(false, 0);
    RDMA_EXPECT(built.totals.timeouts > 0, "some last packet is lost");
    NS_TEST_EXPECT_MSG_EQ(PrintResults(run(true, 0)), PrintResults(built), "from the start");
    const RunResults later = run(true, 12);
    RDMA_EXPECT(later.totals.timeouts > 0 && later.outcome.end < MilliSeconds(10),
                "flows that were open do not wait 67 ms");
}

RDMA_TEST(WorkThatStartsDuringAFlapStallsAndGoesOn)
{
    for (const char* transport : {"rocev2", "infiniband", "iwarp", "tcp"})
    {
        for (const Engine engine : {Engine::BATCHED, Engine::DEFAULT})
        {
            const std::string work =
                Star(3) +
                Fill(
                    R"("transport": "%", "flows": [{"src": 1, "dst": 0, "size": 9000, "start": "2ms"}],
                "jobs": [{"hosts": 3, "steps": [{"compute": "2ms"}, {"collective": "all-reduce", "size": "90KB"}]}],
                "attributes": {"ns3::rdma::FaultInjector::RerouteDelay": "0s"}, "faults": [{"linkDown": [0, 3]})",
                    transport);
            const RunOutcome flap =
                Simulate(work + R"(, {"at": "3ms", "linkUp": [0, 3]}])", engine).outcome;
            RDMA_EXPECT(flap.status == WorkStatus::DONE && flap.end > MilliSeconds(3), transport);
            NS_TEST_EXPECT_MSG_EQ(ToString(Simulate(work + "]", engine).flows.at(0).status),
                                  "no-route",
                                  transport);
        }
    }
}

/// Two GPUs, 0 and 1, under leaf 2 and one NVSwitch for each of the given rates.
Scenario
MakeServer(const std::vector<const char*>& nvLinkRates, const std::string& members)
{
    Scenario scenario =
        Prepare(Star(2) + members +
                R"(, "attributes": {"ns3::rdma::FaultInjector::RerouteDelay": "50us"})");
    for (const char* rate : nvLinkRates)
    {
        const uint32_t nvSwitch = scenario.topology.AddNvSwitches(1);
        scenario.topology.AddLink({0, nvSwitch, DataRate(rate), NanoSeconds(50)});
        scenario.topology.AddLink({1, nvSwitch, DataRate(rate), NanoSeconds(50)});
    }
    return scenario;
}

RDMA_TEST(AFailedNvLinkLeavesTheOthersAndThenTheNetwork)
{
    constexpr double NV_LINK = 100e9; // Bytes per second, as is the next.
    constexpr double NETWORK = 12.5e9 * GetEfficiency(4096);
    for (const char* verb : {"write", "send", "read"})
    {
        for (const uint32_t gpu : {0, 1})
        {
            const auto getTime = [&](const std::vector<const char*>& rates,
                                     std::optional<int> repair) {
                Scenario scenario = MakeServer(
                    rates,
                    Fill(R"("flows": [{"src": 0, "dst": 1, "size": "20MB", "verb": "%"}])", verb));
                scenario.faults = {{MicroSeconds(100), gpu, 3, std::nullopt, false}};
                if (repair)
                {
                    scenario.faults.push_back({MicroSeconds(*repair), gpu, 3, std::nullopt, true});
                }
                const RunResults results = ScenarioRun(scenario).Run();
                NS_TEST_EXPECT_MSG_EQ(results.totals.deliveredBytes, 20'000'000, verb);
                return results.outcome.end.GetSeconds();
            };
            RDMA_EXPECT_NEAR(getTime({"800Gbps"}, {}), 150e-6 + 10e6 / NETWORK, 0.03, verb);
            RDMA_EXPECT_NEAR(getTime({"800Gbps"}, 500),
                             550e-6 + (10e6 - 400e-6 * NETWORK) / NV_LINK,
                             0.05,
                             verb);
            // If all was sent into the fault, a timeout of 100 us finds that out.
            const double other = getTime({"800Gbps", "800Gbps"}, {});
            RDMA_EXPECT(other > 250e-6 && other < 360e-6, verb << " " << other);
        }
    }
}

RDMA_TEST(ADetourThatIsFasterLowersTheIdealTime)
{
    Scenario scenario = MakeServer({"10Gbps"}, R"("flows": [{"src": 0, "dst": 1, "size": "5MB"}])");
    scenario.faults = {{MicroSeconds(1), 0, 3, std::nullopt, false}};
    const FlowResult flow = ScenarioRun(scenario).Run().flows.at(0);
    RDMA_EXPECT_NEAR(flow.idealTime.value().GetSeconds(),
                     5e6 / 12.5e9 / GetEfficiency(4096),
                     0.02,
                     "by the network");
    RDMA_EXPECT(flow.GetSlowdown() >= 1, flow.GetSlowdown().value());
}

RDMA_TEST(FaultsOfOneInstantRebuildTheRoutesOnce)
{
    ScenarioRun run(
        Prepare(TWO_SPINES +
                R"("attributes": {"ns3::rdma::FaultInjector::RerouteDelay": "0s"}, "stop": "30us",
        "faults": [{"at": "10us", "linkDown": [8, 10]}, {"at": "20us", "linkUp": [8, 10]}, {"at": "10us", "linkDown": [9, 11]}])"));
    int rebuilds = 0;
    run.GetFabric().GetWatch().GetRerouteTrace().ConnectWithoutContext(
        Callback<void>([&] { ++rebuilds; }));
    uint32_t choices = 1;
    Simulator::Schedule(MicroSeconds(15),
                        [&] { choices = GetHub(run.GetFabric()).GetRoutes().Lookup(4).size; });
    run.Run();
    NS_TEST_EXPECT_MSG_EQ(rebuilds, 2, "one for each instant");
    NS_TEST_EXPECT_MSG_EQ(choices, 0, "it saw both faults");
}

RDMA_TEST(APortsUseFollowsTheRatesOfItsLink)
{
    const auto getPort = [](const std::string& more) {
        const PortResults ports =
            Simulate(
                Star(2) +
                R"("congestionControl": "none", "mtu": 9000, "flows": [{"src": 0, "dst": 1, "size": "1GB"}], )" +
                more)
                .ports;
        return std::pair(ports.totals.at(0).bitsPerSecond,
                         ports.GetUtilisation(ports.totals.at(1)));
    };
    const auto [slowed, peerUse] =
        getPort(R"("stop": "1ms", "faults": [{"linkSlow": [0, 2], "rate": "20Gbps"}])");
    NS_TEST_EXPECT_MSG_EQ(slowed, 20'000'000'000, "from the start");
    RDMA_EXPECT(peerUse < 0.001, "the receiver only acknowledges");
    NS_TEST_EXPECT_MSG_EQ(
        getPort(
            R"("stop": "1ms", "faults": [{"at": "250us", "linkSlow": [0, 2], "rate": "20Gbps"}])")
            .first,
        40'000'000'000,
        "the mean");

    for (const char* more :
         {R"("stop": "1ms", "faults": [{"at": "250us", "linkSlow": [0, 2], "rate": "20Gbps"}])",
          R"("stop": "1us")"})
    {
        const PortResults ports =
            Simulate(
                Star(2) +
                R"("congestionControl": "none", "mtu": 9000, "flows": [{"src": 0, "dst": 1, "size": "1GB"}], )" +
                more)
                .ports;
        RDMA_EXPECT_NEAR(ports.totals.at(0).sendingSeconds,
                         TimeStep(ports.end).GetSeconds(),
                         0.002,
                         "it never stops, and a frame counts as far as it has left");
    }
}

RDMA_TEST(LinkChangeCallbacksSeeEachChange)
{
    ScenarioRun run(Prepare(Star(2) + R"("flows": [{"src": 0, "dst": 1, "size": 1, "start": "5ms"}],
        "faults": [{"at": "1us", "linkDown": [0, 2]}, {"at": "2us", "linkDown": [0, 2]}, {"at": "3us", "linkSlow": [0, 2], "rate": "1Gbps"}, {"at": "4us", "linkUp": [0, 2]}])"));
    Port& port = GetHostPort(run.GetFabric(), 0);
    std::string seen;
    for (Port* end : {&port, &port.GetPeer()})
    {
        end->AddLinkChangeCallback(Callback<void>([&seen, end] {
            seen += Concat(Simulator::Now().GetMicroSeconds(), end->IsLinkUp() ? "up " : "down ");
        }));
    }
    run.Run();
    NS_TEST_EXPECT_MSG_EQ(seen, "1down 1down 4up 4up ", "at both ends");
}

RDMA_TEST(ASlowGpuStretchesWhatIsLeftOfItsCompute)
{
    for (const Engine engine : {Engine::BATCHED, Engine::DEFAULT})
    {
        const RunResults results = Simulate(
            Star(2) + R"("jobs": [{"hosts": 2, "steps": [{"compute": "10ms"}, {"compute": "2ms"}]}],
            "faults": [{"at": "4ms", "gpuSlow": 1, "factor": 3}, {"at": "25ms", "gpuSlow": 1, "factor": 1}])",
            engine);
        RDMA_EXPECT_NEAR(results.outcome.end.GetSeconds(),
                         (4 + 3 * 7 + 1) * 1e-3,
                         1e-6,
                         "7 ms of work are slow");
        RDMA_EXPECT_NEAR(results.jobs.at(0).blame.at(0).cost.GetSeconds(),
                         14e-3,
                         1e-6,
                         "what that adds");
        NS_TEST_EXPECT_MSG_EQ(results.faults.at(0).end.value(), MilliSeconds(25), "until the next");
    }
}

RDMA_TEST(ASwitchTakesItsLinksDownAndRepairsOnlyThose)
{
    const auto getEnd = [](const std::string& faults) {
        const RunResults results = Simulate(
            Fill(R"("topology": {"kind": "leaf-spine", "leaves": 2, "spines": 2, "hostsPerLeaf": 1},
            "flows": [{"src": 0, "dst": 1, "size": "1MB", "start": "5ms"}], "faults": [%])",
                 faults));
        return results.flows.at(0).GetSlowdown().value_or(INFINITY);
    };
    const std::string both = R"({"switchDown": {"spine": 0}}, {"switchDown": 5},)";
    const std::string repair = R"({"at": "1ms", "switchUp": {"spine": 1}})";
    RDMA_EXPECT_NEAR(getEnd(both + repair), 1, 0.001, "one spine is enough");
    for (const std::string& faults :
         {both,
          Concat(both, R"({"linkDown": {"leaf": 0, "uplink": 1}},)", repair),
          both + R"({"at": "1ms", "linkUp": [2, 5]}, {"at": "1ms", "linkUp": [3, 5]})"})
    {
        RDMA_EXPECT(std::isinf(getEnd(faults)), faults);
    }
}

} // namespace rdmatest::fault_suite
