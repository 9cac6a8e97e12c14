// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-test-support.h"

#include "ns3/rdma-port-sampler.h"
#include "ns3/rdma-run-report.h"

#include <sstream>

using namespace ns3;
using namespace ns3::rdma;

namespace rdmatest::series_suite
{

Suite g_suite("gpu-rdma-series");

RDMA_TEST(ASaturatedPortShowsItsLineRateInEveryInterval)
{
    const PortResults ports =
        Simulate(Star(2) + R"("flows": [{"src": 0, "dst": 1, "size": "10MB", "start": "2s"}],
        "stop": "2.0001s", "timeSeries": {"interval": "1us", "nodes": [0]})")
            .ports;
    NS_TEST_ASSERT_MSG_EQ(ports.series.size(), 1, "the host's port");
    NS_TEST_EXPECT_MSG_EQ(ports.times.size(), 100, "from the first start");
    for (const PortSample& sample : ports.series.at(0).samples)
    {
        RDMA_EXPECT_NEAR(sample.bitsPerSecond, 100e9, 0.002, "three frames and a part of one");
    }
}

RDMA_TEST(AQueueGrowsAtTheRateOfTheExcess)
{
    const PortResults ports =
        Simulate(
            Star(3) +
            R"("congestionControl": "none", "traffic": {"kind": "incast", "senders": 2, "size": "2MB"},
        "timeSeries": {"interval": "50us"})")
            .ports;
    const PortSeries& hottest = ports.series.at(0);
    NS_TEST_EXPECT_MSG_EQ(ports.totals[hottest.port].peer, 0, "the port to the receiver");
    RDMA_EXPECT_NEAR(hottest.samples.at(2).queueBytes - hottest.samples.at(0).queueBytes,
                     100e9 / 8 * 100e-6,
                     0.01,
                     "two links into one");
}

RDMA_TEST(SeriesAddUpToTheTotalsHoweverOftenTheIntervalDoubled)
{
    for (const char* size : {"30KB", "700KB", "9MB"})
    {
        const RunResults results = Simulate(
            Star(5) +
            Fill(
                R"("congestionControl": "none", "traffic": {"kind": "incast", "senders": 4, "size": "%"},
            "attributes": {"ns3::rdma::Switch::SharedSize": "500KB"})",
                size));
        const PortResults& ports = results.ports;
        RDMA_EXPECT(ports.times.size() <= 128 && ports.times.back() >= ports.end, size);
        for (const PortSeries& series : ports.series)
        {
            double bytes = 0;
            double blocked = 0;
            uint64_t peak = 0;
            for (std::size_t i = 0; i < ports.times.size(); ++i)
            {
                const Time length = TimeStep(ports.times[i] - (i > 0 ? ports.times[i - 1] : 0));
                bytes += series.samples[i].bitsPerSecond * length.GetSeconds() / 8;
                blocked += series.samples[i].blockedShare * length.GetDouble();
                peak = std::max(peak, series.samples[i].peakQueueBytes);
            }
            const PortResult& total = ports.totals[series.port];
            RDMA_EXPECT_NEAR(bytes, total.sentBytes, 1e-6, size);
            RDMA_EXPECT_NEAR(blocked, total.blockedTime, 1e-6, size);
            NS_TEST_EXPECT_MSG_EQ(peak, total.peakQueueBytes, size);
        }
    }
}

RDMA_TEST(FourSendersIntoOneLinkArePausedThreeQuartersOfTheTime)
{
    const PortResults ports =
        Simulate(
            Star(5) +
            R"("congestionControl": "none", "traffic": {"kind": "incast", "senders": 4, "size": "20MB"},
        "attributes": {"ns3::rdma::Switch::SharedSize": "500KB"})")
            .ports;
    RDMA_EXPECT_NEAR(ports.totals.at(1).blockedTime,
                     0.75 * static_cast<double>(ports.end),
                     0.02,
                     "host 1");
    RDMA_EXPECT_NEAR(ports.GetUtilisation(ports.totals.at(1)), 0.25, 0.01, "host 1");
}

RDMA_TEST(SamplingChangesNoResult)
{
    const std::string work =
        Star(5) + R"("traffic": {"kind": "incast", "senders": 4, "size": "2MB"}, )";
    const RunResults sampled =
        Simulate(work + R"("timeSeries": {"interval": "700ns", "nodes": [1, 5]})");
    NS_TEST_EXPECT_MSG_EQ(
        PrintResults(sampled),
        PrintResults(Simulate(work + R"("attributes": {"ns3::rdma::PortSampler::Hottest": 0})")),
        "the files");
    RDMA_EXPECT_NEAR(sampled.rates.at(0).bitsPerSecond,
                     50e9,
                     1e-9,
                     "DCQCN's first cut halves the rate");
}

RDMA_TEST(ASamplerDoesNotKeepAScriptRunning)
{
    Restart();
    const Fabric fabric = MakePlainStar(2);
    const auto sampler = CreateObject<PortSampler>();
    sampler->Start(fabric, Time(0));
    const Pair pair(fabric, 0, 1);
    pair.Write(100'000);
    Simulator::Run();
    NS_TEST_EXPECT_MSG_LT(Simulator::Now(), Seconds(1), "the last event is a stale ACK timeout");
    NS_TEST_EXPECT_MSG_EQ(sampler->Finish(pair.sent.at(0).time).series.size(),
                          4,
                          "both ways over two links");
}

RDMA_TEST(TheReportOfAMillionFlowsIsSmall)
{
    RunResults results = Simulate(
        R"("topology": {"kind": "fat-tree", "k": 16}, "traffic": {"kind": "permutation", "size": "10KB"})");
    while (results.flows.size() < 1'000'000)
    {
        FlowResult more = results.flows[results.flows.size() - 1024];
        more.flow.bytes = results.flows.size();
        results.flows.push_back(more);
    }
    std::string longScenario;
    longScenario.resize(50'000'000, 'x');
    std::ostringstream page;
    WriteRunReport(page, results, longScenario);
    NS_TEST_EXPECT_MSG_LT(page.str().size(), 10'000'000, "bytes");
}

} // namespace rdmatest::series_suite
