// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

// What the paper of each baseline mainly claims.

#include "rdma-test-support.h"

#include "ns3/rdma-swift.h"
#include "ns3/rdma-topology-helpers.h"

using namespace ns3;
using namespace ns3::rdma;

namespace rdmatest::claims_suite
{

Suite g_suite("gpu-rdma-claims");

constexpr double GOODPUT = 100e9 * GetEfficiency(4096);

std::string
Endless(uint32_t from, uint32_t to, uint32_t startMicroseconds = 0)
{
    return Fill(R"({"src": %, "dst": %, "size": "1TB", "start": "%us"},)",
                from,
                to,
                startMicroseconds);
}

struct Incast
{
    double queue{0}; ///< The mean at the receiver's port, in seconds.
    double busy{0};
    Ptr<const CongestionControl> control; ///< That of one sender.
};

/// @return How an endless incast has settled.
Incast
MeasureIncast(const std::string& preset, uint32_t senders, uint32_t gbps = 100)
{
    Restart();
    RdmaHelper network;
    network.UseRateControlPreset(preset);
    const Fabric fabric =
        StarHelper(senders + 1, DataRate(gbps * 1'000'000'000ULL), MicroSeconds(1))
            .Install(network);
    std::deque<Pair> pairs;
    for (uint32_t host = 1; host <= senders; ++host)
    {
        pairs.emplace_back(fabric, host, 0).Write(1'000'000'000);
    }
    RunFor(MilliSeconds(1000 / gbps));
    const Port& port = GetHostPort(fabric, 0).GetPeer();
    const uint64_t sentBefore = port.GetCounters().sentBytes;
    const double secondsPerByte = 8e-9 / gbps;
    Incast incast;
    for (int sample = 0; sample < 500; ++sample)
    {
        RunFor(MicroSeconds(1700 / gbps));
        incast.queue += static_cast<double>(port.GetTotalQueueBytes()) * secondsPerByte / 500;
    }
    incast.busy = static_cast<double>(port.GetCounters().sentBytes - sentBefore) * secondsPerByte /
                  (500 * 1700e-6 / gbps);
    incast.control = &pairs.front().sender->GetCongestionControl();
    return incast;
}

RDMA_TEST(EachAlgorithmRestsWhereItsDesignSays)
{
    RDMA_EXPECT_NEAR(MeasureIncast("dctcp", 16).queue, 24e-6, 0.15, "at the marking threshold");
    NS_TEST_EXPECT_MSG_LT(MeasureIncast("hpcc", 16).queue, 1e-6, "with next to no queue");
    const double timely = MeasureIncast("timely", 4).queue;
    RDMA_EXPECT(timely > 0.2 * 50e-6 && timely < 500e-6,
                "it rises to its low threshold, and stays under the high one: " << timely);
    NS_TEST_EXPECT_MSG_LT(MeasureIncast("dcqcn-paper", 4).queue,
                          16e-6,
                          "under the paper's Kmax of 200 KB");
    const Incast incast = MeasureIncast("swift", 16);
    const auto& swift = dynamic_cast<const Swift&>(*incast.control);
    RDMA_EXPECT_NEAR(4.7e-6 + incast.queue,
                     swift.GetTarget(static_cast<double>(swift.GetWindow()) / 4096),
                     0.25,
                     "at the target of its window");
}

RDMA_TEST(TimelyAndDctcpKeepTheThroughputWithATenthOfTheQueue)
{
    // TIMELY's thresholds are times, which its paper chose for 20 Gb/s.
    for (const auto& [preset, gbps] : {std::pair{"timely", 20U}, {"dctcp", 100U}})
    {
        const Incast incast = MeasureIncast(preset, 10, gbps);
        NS_TEST_EXPECT_MSG_LT(incast.queue, MeasureIncast("none", 10, gbps).queue / 10, preset);
        NS_TEST_EXPECT_MSG_GT(incast.busy, 0.9, preset);
    }
}

RDMA_TEST(DcqcnEndsTheUnfairnessOfPfc)
{
    const auto getNearShare = [](const char* preset) {
        const std::string flows = Endless(1, 0) + Endless(4, 0) + Endless(5, 0) + Endless(6, 0);
        const std::vector<double> rates = MeasureRates(
            Fill(
                R"("topology": {"kind": "leaf-spine", "leaves": 2, "spines": 1, "hostsPerLeaf": 4}, "congestionControl": "%", "flows": [%])",
                preset,
                flows),
            MilliSeconds(30),
            MilliSeconds(60));
        return rates[0] / Sum(rates);
    };
    RDMA_EXPECT_NEAR(getNearShare("none"), 0.5, 0.05, "PFC shares by port");
    RDMA_EXPECT_NEAR(getNearShare("dcqcn-paper"), 0.25, 0.25, "and DCQCN by flow");
    const std::vector<double> rates = MeasureRates(
        Star(65) +
            R"("congestionControl": "dcqcn-paper", "traffic": {"kind": "incast", "senders": 64, "size": "1TB"})",
        MilliSeconds(25),
        MilliSeconds(50));
    NS_TEST_EXPECT_MSG_GT(GetJainIndex(rates), 0.95, "also among many");
}

RDMA_TEST(HpccGivesFlowsThatJoinEqualSharesAndFillsAWideIncast)
{
    const std::string flows =
        Endless(1, 0) + Endless(2, 0, 500) + Endless(3, 0, 1000) + Endless(4, 0, 1500);
    for (const char* preset : {"hpcc", "pint"})
    {
        const std::string control = Fill(R"("congestionControl": "%",)", preset);
        for (const double rate : MeasureRates(Star(5) + control + Fill(R"("flows": [%])", flows),
                                              MilliSeconds(5),
                                              MilliSeconds(15)))
        {
            RDMA_EXPECT_NEAR(rate, 0.95 * GOODPUT / 4, 0.2, preset);
        }
        const RunResults wide =
            Simulate(Star(201) + control +
                     R"("traffic": {"kind": "incast", "senders": 200, "size": "300KB"})");
        RDMA_EXPECT_NEAR(wide.outcome.end.GetSeconds(), 60e6 * 8 / GOODPUT, 0.1, preset);
    }
}

RDMA_TEST(SwiftHoldsAnIncastOfMoreSendersThanThePathHoldsPackets)
{
    const Incast incast = MeasureIncast("swift", 200);
    NS_TEST_EXPECT_MSG_GT(incast.busy, 0.9, "busy");
    NS_TEST_EXPECT_MSG_LT(incast.queue,
                          200 * 4178 * 8 / 100e9 / 2,
                          "with under half a packet from each");
}

RDMA_TEST(SwiftsTargetGrowsWithEachSwitch)
{
    std::string flows = Endless(0, 1);
    Topology line;
    line.AddHosts(8);
    line.AddSwitches(4);
    const std::array<uint32_t, 8> switches{0, 3, 0, 1, 1, 2, 2, 3};
    for (uint32_t host = 0; host < 8; ++host)
    {
        line.AddLink({host, 8 + switches.at(host), DataRate("100Gbps"), MicroSeconds(1)});
    }
    for (uint32_t link = 0; link < 3; ++link)
    {
        line.AddLink({8 + link, 9 + link, DataRate("100Gbps"), MicroSeconds(1)});
        flows += Endless(2 + 2 * link, 3 + 2 * link);
    }
    Scenario scenario = Prepare(
        Star(8) + Fill(R"("congestionControl": "swift", "stop": "10ms", "flows": [%])", flows));
    scenario.topology = line;
    // Proportional fairness would give it a quarter.
    NS_TEST_EXPECT_MSG_GT(8 * static_cast<double>(ScenarioRun(scenario).Run().flows[0].ackedBytes) /
                              10e-3,
                          GOODPUT / 8,
                          "a flow over three bottlenecks");
}

RDMA_TEST(InfiniBandsControlFreesTheVictimOfAnIncast)
{
    const auto getVictim = [](const char* preset) {
        const std::string flows = Endless(4, 6) + Endless(0, 5) + Endless(1, 5) + Endless(2, 5) +
                                  Endless(7, 5) + Endless(8, 5);
        return MeasureRates(
            Fill(
                R"("topology": {"kind": "dumbbell", "hostsPerSide": 5, "bottleneckRate": "200Gbps"}, "transport": "infiniband", "congestionControl": "%", "flows": [%])",
                preset,
                flows),
            MilliSeconds(5),
            MilliSeconds(10))[0];
    };
    NS_TEST_EXPECT_MSG_GT(getVictim("ib-cc"), 3 * getVictim("none"), "its receiver is idle");
}

RDMA_TEST(MltcpComesToInterleaveTwoJobs)
{
    const double transfer = 8e6 * 8 / (0.95 * GOODPUT);
    std::string jobs;
    for (uint32_t i = 0; i < 2; ++i)
    {
        jobs += Fill(
            R"({"hosts": [%, %], "start": "%us", "iterations": 60, "steps": [{"compute": "%s"}, {"collective": "all-reduce", "size": "8MB"}]},)",
            i,
            2 + i,
            20 * i,
            1.2 * transfer);
    }
    const RunResults results = Simulate(Fill(
        R"("topology": {"kind": "dumbbell", "hostsPerSide": 2}, "congestionControl": "hpcc", "jobControl": "mltcp", "jobs": [%])",
        jobs));
    const std::vector<IterationResult>& iterations = results.jobs[0].iterations;
    RDMA_EXPECT_NEAR(iterations.front().time.value().GetSeconds(),
                     3.2 * transfer,
                     0.1,
                     "they share");
    RDMA_EXPECT_NEAR(iterations.back().time.value().GetSeconds(),
                     2.2 * transfer,
                     0.05,
                     "as if alone");
}

} // namespace rdmatest::claims_suite
