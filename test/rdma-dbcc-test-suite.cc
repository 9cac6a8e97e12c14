// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-test-support.h"

#include "ns3/rdma-dbcc.h"
#include "ns3/rdma-topology-helpers.h"

#include <algorithm>
#include <cmath>
#include <deque>

using namespace ns3;
using namespace ns3::rdma;

namespace rdmatest::dbcc_suite
{

Suite g_suite("gpu-rdma-dbcc");

const std::string DBCC = R"("flowControl": "credit", "congestionControl": "dbcc",)";

RdmaHelper
MakeNetwork(const std::string& flowControl = "ns3::rdma::CreditFlowControl")
{
    Restart();
    RdmaHelper network;
    network.SetFlowControl(flowControl);
    network.SetCongestionControl("ns3::rdma::Dbcc");
    return network;
}

const Dbcc&
GetDbcc(const Pair& pair)
{
    return dynamic_cast<const Dbcc&>(pair.sender->GetCongestionControl());
}

struct Settled
{
    std::vector<double> shares; ///< Of the goodput.
    double queueSeconds;
    double targetSeconds;
    uint64_t drops;
};

Settled
RunIncast(uint32_t senders, double gbps, const std::string& flowControl)
{
    const RdmaHelper network = MakeNetwork(flowControl);
    const Fabric fabric =
        StarHelper(senders + 1, DataRate(static_cast<uint64_t>(gbps * 1e9)), MicroSeconds(1))
            .Install(network);
    std::deque<Pair> pairs;
    for (uint32_t host = 1; host <= senders; ++host)
    {
        pairs.emplace_back(fabric, host, 0).Write(1'000'000'000'000);
    }
    const Time period = Seconds(0.6 / gbps);
    RunFor(period);
    Settled settled{{}, 0, GetDbcc(pairs[0]).GetTargetDelay(gbps * 1e9 / senders), 0};
    for (const Pair& pair : pairs)
    {
        settled.shares.push_back(static_cast<double>(pair.sender->GetCounters().ackedBytes));
    }
    const Port& outlet = GetHostPort(fabric, 0).GetPeer();
    constexpr int SAMPLES = 997;
    for (int i = 0; i < SAMPLES; ++i)
    {
        Simulator::Schedule(period * i / SAMPLES, [&] {
            settled.queueSeconds +=
                8e-9 * static_cast<double>(outlet.GetQueueBytes(3)) / gbps / SAMPLES;
        });
    }
    RunFor(period);
    for (uint32_t i = 0; i < senders; ++i)
    {
        settled.shares[i] =
            (static_cast<double>(pairs[i].sender->GetCounters().ackedBytes) - settled.shares[i]) *
            8 / 0.6e9 / GetEfficiency(4096);
    }
    settled.drops = SumCounters(fabric).drops;
    return settled;
}

RDMA_TEST(IncastsAreBusyFairAndShallow)
{
    for (const uint32_t senders : {2, 16, 128})
    {
        for (const double gbps : {25, 100, 400})
        {
            const Settled settled = RunIncast(senders, gbps, "ns3::rdma::CreditFlowControl");
            NS_TEST_EXPECT_MSG_GT(Sum(settled.shares), 0.95, senders << " at " << gbps);
            NS_TEST_EXPECT_MSG_GT(GetJainIndex(settled.shares), 0.98, senders << " at " << gbps);
            NS_TEST_EXPECT_MSG_LT(settled.queueSeconds,
                                  (gbps == 25 ? 100e-6 : 25e-6),
                                  senders << " at " << gbps);
            NS_TEST_EXPECT_MSG_EQ(settled.drops, 0, senders << " at " << gbps);
        }
    }
}

RDMA_TEST(TheQueueRestsAtTheTargetWithAnyFlowControl)
{
    for (const char* flowControl :
         {"ns3::rdma::CreditFlowControl", "ns3::rdma::Pfc", "ns3::rdma::NoFlowControl"})
    {
        const Settled settled = RunIncast(16, 100, flowControl);
        RDMA_EXPECT_NEAR(settled.queueSeconds, settled.targetSeconds, 0.15, flowControl);
        RDMA_EXPECT(Sum(settled.shares) > 0.95 && GetJainIndex(settled.shares) > 0.98, flowControl);
    }
}

RDMA_TEST(AShortFlowPaysNoExtraRoundTripAndALoneOneKeepsLineRate)
{
    for (const char* size : {"1", "\"20KB\"", "\"20MB\""})
    {
        const RunResults results = Simulate(Concat(
            DBCC,
            R"("topology": {"kind": "fat-tree", "k": 4}, "flows": [{"src": 0, "dst": 15, "size": )",
            size,
            "}]"));
        RDMA_EXPECT_NEAR(results.flows[0].GetSlowdown().value(), 1, 0.002, size);
    }
}

RDMA_TEST(ThePathGivesTheBaseRoundTripAndTheFirstAckThePeersRate)
{
    const RdmaHelper network = MakeNetwork();
    Topology topology;
    topology.AddHosts(2);
    topology.AddSwitches(1);
    topology.AddLink({0, 2, DataRate("400Gbps"), MicroSeconds(1)});
    topology.AddLink({1, 2, DataRate("25Gbps"), MicroSeconds(1)});
    Pair pair(topology.Install(network), 0, 1);
    pair.Write(1'000'000);
    const double base = 4e-6 + 8 * (4178 + 86) * (1 / 400e9 + 1 / 25e9);
    RunFor(Seconds(base) + NanoSeconds(30));
    RDMA_EXPECT_NEAR(GetDbcc(pair).GetRate(), 25e9, 1e-9, "the receiver's rate");
    RDMA_EXPECT_NEAR(GetDbcc(pair).GetBaseRtt(), base, 0.001, "a full packet and its ACK");
}

RDMA_TEST(SamplesLeaveOutPacingAndTheReceiversWait)
{
    const RdmaHelper network = MakeNetwork();
    Topology cable;
    cable.AddHosts(2);
    cable.AddLink({0, 1, DataRate("8Gbps"), MicroSeconds(1)});
    const Fabric fabric = cable.Install(network);
    Pair slow(fabric, 0, 1);
    Pair opposite(fabric, 1, 0);
    slow.sender->SetRateLimit(DataRate("77Mbps"));
    slow.Write(409'600);
    opposite.Write(100'000'000);
    int samples = 0;
    Trace<uint32_t, Time>(*fabric.GetNic(0), "Rtt", [&](uint32_t, const Time& rtt) {
        if (++samples > 1)
        {
            NS_TEST_EXPECT_MSG_EQ(rtt,
                                  NanoSeconds(2000 + 4178 + 86),
                                  "although ACKs wait up to 4 us behind data");
        }
    });
    Simulator::Run();
    NS_TEST_EXPECT_MSG_GT(samples, 10, "there were samples");
}

RDMA_TEST(ALateJoinerGetsItsShare)
{
    for (const uint32_t senders : {1, 16})
    {
        const std::vector<double> rates = MeasureRates(
            Concat(
                Star(18),
                DBCC,
                R"("flows": [{"src": 17, "dst": 0, "size": "1TB", "start": "3ms"}], "traffic": {"kind": "incast", "size": "1TB", "senders": )",
                senders,
                "}"),
            MilliSeconds(5),
            MilliSeconds(8));
        RDMA_EXPECT_NEAR(rates[0],
                         100e9 * GetEfficiency(4096) / (senders + 1),
                         0.1,
                         "after " << senders);
    }
}

RDMA_TEST(NearAndFarFlowsShareAlike)
{
    const std::vector<double> rates = MeasureRates(
        DBCC +
            R"("topology": {"kind": "fat-tree", "k": 4}, "flows": [{"src": 1, "dst": 0, "size": "1TB"}, {"src": 2, "dst": 0, "size": "1TB"}, {"src": 15, "dst": 0, "size": "1TB"}])",
        MilliSeconds(3),
        MilliSeconds(6));
    NS_TEST_EXPECT_MSG_GT(GetJainIndex(rates), 0.98, "2, 4 and 6 links");
}

RDMA_TEST(AFlowThroughTwoBottlenecksGetsOverHalfOfTheOthers)
{
    const RdmaHelper network = MakeNetwork();
    Topology topology;
    topology.AddHosts(6);
    topology.AddSwitches(3);
    for (const auto& [a, b] :
         {std::pair{0U, 6U}, {1U, 8U}, {2U, 6U}, {3U, 7U}, {4U, 7U}, {5U, 8U}, {6U, 7U}, {7U, 8U}})
    {
        topology.AddLink({a, b, DataRate("100Gbps"), MicroSeconds(1)});
    }
    const Fabric fabric = topology.Install(network);
    std::deque<Pair> pairs;
    for (uint32_t host = 0; host < 6; host += 2)
    {
        pairs.emplace_back(fabric, host, host + 1).Write(1'000'000'000);
    }
    RunFor(MilliSeconds(10));
    NS_TEST_EXPECT_MSG_GT(2 * pairs[0].sender->GetCounters().ackedBytes,
                          std::max(pairs[1].sender->GetCounters().ackedBytes,
                                   pairs[2].sender->GetCounters().ackedBytes),
                          "a parking lot");
}

RDMA_TEST(ItRecoversFromABlackoutOfSeveralTimeouts)
{
    const std::string scenario =
        Star(3) + DBCC +
        R"("traffic": {"kind": "incast", "senders": 2, "size": "1TB"}, "faults": [{"at": "1ms", "linkDown": [0, 3]}, {"at": "4ms", "linkUp": [0, 3]}], "attributes": {"ns3::rdma::Nic::AckTimeout": "1ms"})";
    NS_TEST_EXPECT_MSG_GT(Simulate(scenario + R"(, "stop": "6ms")").flows[0].timeouts,
                          2,
                          "several");
    const std::vector<double> rates = MeasureRates(scenario, MilliSeconds(7), MilliSeconds(9));
    RDMA_EXPECT(Sum(rates) > 0.95 * 100e9 * GetEfficiency(4096) && GetJainIndex(rates) > 0.98,
                "as before");
}

RDMA_TEST(RandomLossDoesNotSlowItAndOverflowDoes)
{
    const std::string lossy =
        R"("flowControl": "none", "congestionControl": "dbcc", "lossRecovery": "selective",)";
    const RunResults random = Simulate(
        Star(2) + lossy + R"("lossRate": 0.005, "flows": [{"src": 0, "dst": 1, "size": "100MB"}])");
    NS_TEST_EXPECT_MSG_LT(random.flows[0].GetSlowdown().value(), 1.1, "a loss with no queue");
    const RunResults shallow = Simulate(
        Star(17) + lossy +
        R"("traffic": {"kind": "incast", "senders": 16, "size": "10MB"}, "attributes": {"ns3::rdma::Switch::BufferSize": "80KB"})");
    RDMA_EXPECT(shallow.outcome.status == WorkStatus::DONE &&
                    shallow.totals.drops < shallow.totals.dataPackets / 10,
                "a buffer below the target: " << shallow.totals.drops << " drops");
}

RDMA_TEST(TheBaseRoundTripFollowsALongerPath)
{
    Scenario scenario = Prepare(
        Star(2) + DBCC +
        R"("stop": "20ms", "flows": [{"src": 0, "dst": 1, "size": "1TB"}], "attributes": {"ns3::rdma::Nic::AckTimeout": "200us"})");
    scenario.topology = {};
    scenario.topology.AddHosts(2);
    scenario.topology.AddSwitches(3);
    for (const auto& [a, b] : {std::pair{0U, 2U}, {1U, 3U}, {2U, 3U}, {2U, 4U}, {4U, 3U}})
    {
        scenario.topology.AddLink({a, b, DataRate("100Gbps"), MicroSeconds(b == 4 ? 5 : 1)});
    }
    scenario.faults.push_back({MilliSeconds(1), 2, 3, std::nullopt, false});
    const RunResults results = ScenarioRun(scenario).Run();
    NS_TEST_EXPECT_MSG_GT(results.flows[0].ackedBytes,
                          0.85 * 100e9 / 8 * 20e-3,
                          "the detour is not taken for a queue");
}

RDMA_TEST(TrafficOnTheWayBackIsNoCongestion)
{
    const std::vector<double> rates =
        MeasureRates(R"("topology": {"kind": "dumbbell", "hostsPerSide": 1},
    "congestionControl": "dbcc", "flowControl": "credit",
    "flows": [{"src": 0, "dst": 1, "size": "1TB"}, {"src": 1, "dst": 0, "size": "1TB"}])",
                     MilliSeconds(3),
                     MilliSeconds(5));
    RDMA_EXPECT_NEAR(Sum(rates), 200e9 * GetEfficiency(4096), 0.02, "both directions are full");
}

RDMA_TEST(ProbesFindAPathThatIsLongerThanTheOneLookedUp)
{
    for (uint32_t seed = 1; seed <= 12; ++seed)
    {
        Scenario scenario =
            Prepare(Star(2) + DBCC +
                    Fill(R"("seed": %, "flows": [{"src": 0, "dst": 1, "size": "100MB"}])", seed));
        scenario.topology = {};
        scenario.topology.AddHosts(2);
        scenario.topology.AddSwitches(4);
        const Time detour = NanoSeconds(25U << seed % 6 * 2);
        for (const auto& [a, b] :
             {std::pair{0U, 2U}, {1U, 3U}, {2U, 4U}, {4U, 3U}, {2U, 5U}, {5U, 3U}})
        {
            scenario.topology.AddLink(
                {a, b, DataRate("100Gbps"), MicroSeconds(1) + (b == 5 ? detour : Time(0))});
        }
        // Four rounds pass before the first probe, four probes must agree, and eight rounds of
        // haste regain the rate.
        const Time rounds = 16 * (MicroSeconds(10) + 2 * detour);
        NS_TEST_EXPECT_MSG_LT(ScenarioRun(scenario).Run().outcome.end.GetSeconds(),
                              100e6 * 8 / (0.99 * 100e9 * GetEfficiency(4096)) +
                                  rounds.GetSeconds(),
                              "seed " << seed);
    }
}

RDMA_TEST(NewcomersDoNotTakeTheQueueForTheirPath)
{
    for (const uint32_t microseconds : {7, 25, 60})
    {
        std::string flows;
        for (uint32_t host = 1; host <= 16; ++host)
        {
            flows += Fill(R"({"src": %, "dst": 0, "size": "4MB", "start": "%us"},)",
                          host,
                          (host - 1) * microseconds);
        }
        const RunResults results =
            Simulate(Star(17) + Fill(R"("congestionControl": "dbcc", "flows": [%])", flows));
        const double linkTime = 16 * 4e6 * 8 / 100e9 / GetEfficiency(4096);
        RDMA_EXPECT_NEAR(results.outcome.end.GetSeconds(), linkTime, 0.02, microseconds);
        NS_TEST_EXPECT_MSG_LT(results.flows[0].completionTime.value().GetSeconds(),
                              linkTime,
                              "the first has at least a sixteenth");
    }
}

RDMA_TEST(AThousandSendersKeepTheLinkBusy)
{
    for (const char* flowControl : {"pfc", "credit"})
    {
        const RunResults results = Simulate(Fill(
            R"("topology": {"kind": "leaf-spine", "leaves": 32, "spines": 4, "hostsPerLeaf": 32}, "congestionControl": "dbcc", "flowControl": "%", "traffic": {"kind": "incast", "senders": 1000, "size": "180KB"})",
            flowControl));
        RDMA_EXPECT_NEAR(results.outcome.end.GetSeconds(),
                         180e6 * 8 / 100e9 / GetEfficiency(4096),
                         0.1,
                         flowControl);
    }
}

RDMA_TEST(ANearSenderGainsLittleFromAQueueThatSpillsOver)
{
    for (const uint32_t far : {7, 15, 31})
    {
        std::string flows = R"({"src": 1, "dst": 0, "size": "1TB"})";
        for (uint32_t host = 32; host < 32 + far; ++host)
        {
            flows += Fill(R"(, {"src": %, "dst": 0, "size": "1TB"})", host);
        }
        const std::vector<double> rates = MeasureRates(
            DBCC +
                Fill(
                    R"("topology": {"kind": "leaf-spine", "leaves": 2, "spines": 1, "hostsPerLeaf": 32}, "flows": [%])",
                    flows),
            MilliSeconds(3),
            MilliSeconds(6));
        const auto [least, most] = std::minmax_element(rates.begin(), rates.end());
        NS_TEST_EXPECT_MSG_LT(*most / *least, 1.5, far << " far senders");
    }
}

} // namespace rdmatest::dbcc_suite
