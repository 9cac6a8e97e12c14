// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-test-support.h"

#include "ns3/rdma-rate-control-presets.h"
#include "ns3/rdma-topology-helpers.h"

#include <ostream>

using namespace ns3;
using namespace ns3::rdma;

namespace rdmatest::rate_control_suite
{

Suite g_suite("gpu-rdma-rate-control");

struct Setting
{
    std::string name;
    double gbps;

    std::string GetMembers(uint32_t hosts) const
    {
        return Star(hosts, Concat(gbps, "Gbps")) + Fill(R"("congestionControl": "%",)", name);
    }

    double GetGoodput() const
    {
        return gbps * 1e9 * GetEfficiency(4096);
    }

    /// @return The time that so many megabytes take on the link.
    Time GetTime(double megabytes) const
    {
        return NanoSeconds(std::llround(8e6 * megabytes / gbps));
    }
};

std::ostream&
operator<<(std::ostream& out, const Setting& setting)
{
    return out << setting.name << " at " << setting.gbps << "G";
}

std::vector<Setting>
ListSettings()
{
    std::vector<Setting> settings;
    for (const auto& [name, preset] : GetRateControlPresets())
    {
        for (const double gbps : {10, 100, 800})
        {
            settings.push_back({name, gbps});
        }
    }
    return settings;
}

RDMA_TEST(ALoneFlowFillsTheLinkWheneverItStarts)
{
    for (const Setting& setting : ListSettings())
    {
        const RunResults results = Simulate(
            setting.GetMembers(4) +
            R"("flows": [{"src": 0, "dst": 1, "size": "20MB"}, {"src": 2, "dst": 3, "size": "20MB", "start": "2s"}])");
        // HPCC and PowerTCP keep 5% free, and pay for their telemetry. PINT's digests are powers
        // of 1.05 over 512, so it rests between the two around its target.
        const bool draws = setting.name == "pint";
        const bool keepsFree = setting.name == "hpcc" || setting.name == "powertcp";
        // RCCC grants 99% of a link, and its requests take a little.
        const bool grants = setting.name.find("rccc") != std::string::npos;
        const double limit =
            draws       ? 512 / std::pow(1.05, std::floor(std::log(0.95 * 512) / std::log(1.05)))
            : keepsFree ? 1.07
            : grants    ? 1.002 / 0.99
                        : 1.01;
        for (const FlowResult& flow : results.flows)
        {
            NS_TEST_EXPECT_MSG_LT(flow.GetSlowdown().value(), limit, setting);
        }
        // Two flows that draw get different numbers.
        RDMA_EXPECT(draws || results.flows[1].completionTime == results.flows[0].completionTime,
                    setting);
    }
}

RDMA_TEST(AnIncastKeepsTheLinkBusyAndDropsNothing)
{
    for (const Setting& setting : ListSettings())
    {
        const RunResults results = Simulate(
            setting.GetMembers(9) +
            Fill(R"("traffic": {"kind": "incast", "senders": 8, "size": %})", 4e5 * setting.gbps));
        RDMA_EXPECT(results.outcome.status == WorkStatus::DONE && results.totals.drops == 0,
                    setting);
        NS_TEST_EXPECT_MSG_GT(8 * 8 * 4e5 * setting.gbps / results.outcome.end.GetSeconds(),
                              0.5 * setting.GetGoodput(),
                              setting);
    }
}

RDMA_TEST(ALateJoinerIsNotStarvedAndDoesNotStarve)
{
    for (const Setting& setting : ListSettings())
    {
        const std::vector<double> rates = MeasureRates(
            setting.GetMembers(3) +
                Fill(
                    R"("flows": [{"src": 1, "dst": 0, "size": "1TB"}, {"src": 2, "dst": 0, "size": "1TB", "start": "%ns"}])",
                    setting.GetTime(20).GetNanoSeconds()),
            setting.GetTime(200),
            setting.GetTime(400));
        NS_TEST_EXPECT_MSG_GT(std::min(rates[0], rates[1]), 0.25 * setting.GetGoodput(), setting);
    }
}

RDMA_TEST(EveryByteArrivesThroughLossAtAnyPayload)
{
    for (const Setting& setting : ListSettings())
    {
        for (const uint64_t mtu : {1, 60, 1000, 9000})
        {
            const std::string members =
                setting.GetMembers(4) +
                Fill(
                    R"("mtu": %, "lossRate": 0.01, "traffic": {"kind": "incast", "senders": 3, "size": %})",
                    mtu,
                    300 * mtu);
            const RunResults results = Simulate(members);
            RDMA_EXPECT(results.outcome.status == WorkStatus::DONE &&
                            results.totals.deliveredBytes == 900 * mtu &&
                            results.totals.resentPackets > 0,
                        setting << " with " << mtu);
            RDMA_EXPECT(mtu != 1000 || PrintResults(results) ==
                                           PrintResults(Simulate(members, Engine::DEFAULT)),
                        setting);
        }
    }
}

RDMA_TEST(HpccHoldsItsTargetAndSharesItAtAnyRate)
{
    for (const double gbps : {10, 40, 800})
    {
        const Setting setting{"hpcc", gbps};
        const std::vector<double> rates = MeasureRates(
            setting.GetMembers(3) + R"("traffic": {"kind": "incast", "senders": 2, "size": "1TB"})",
            setting.GetTime(50),
            setting.GetTime(100));
        RDMA_EXPECT_NEAR(Sum(rates), 0.95 * setting.GetGoodput(), 0.03, setting);
        NS_TEST_EXPECT_MSG_GT(GetJainIndex(rates), 0.98, setting);
    }
}

RDMA_TEST(TelemetryCoversAPathOfAnyLength)
{
    constexpr uint32_t SWITCHES = 12;
    Restart();
    Topology line;
    line.AddHosts(2);
    line.AddSwitches(SWITCHES);
    for (uint32_t i = 0; i <= SWITCHES; ++i)
    {
        line.AddLink({i == 0 ? 0 : i + 1,
                      i == SWITCHES ? 1 : i + 2,
                      DataRate(i == 10 ? "25Gbps" : "100Gbps"),
                      MicroSeconds(1)});
    }
    RdmaHelper network;
    network.UseRateControlPreset("hpcc");
    const Fabric fabric = line.Install(network);
    Pair pair(fabric, 0, 1);
    pair.Write(1'000'000'000);
    uint32_t wireBytes = 0;
    Trace<const Frame&>(*fabric.GetNic(1), "Deliver", [&](const Frame& frame) {
        wireBytes = frame.wireBytes;
    });
    RunFor(MilliSeconds(5));
    RDMA_EXPECT_NEAR(pair.sender->GetCongestionControl().GetRate(),
                     0.95 * 25e9,
                     0.05,
                     "the tenth switch is the bottleneck");
    NS_TEST_EXPECT_MSG_EQ(wireBytes, 4096 + 82 + 2 + 8 * SWITCHES, "8 bytes a hop");
}

RDMA_TEST(AnUnusedLinkChangesNoResult)
{
    for (const auto& [name, preset] : GetRateControlPresets())
    {
        std::vector<Time> ends;
        for (const Time& delay : {MicroSeconds(1), MicroSeconds(500)})
        {
            Scenario scenario =
                Prepare(Setting{name, 100}.GetMembers(5) +
                        R"("traffic": {"kind": "incast", "senders": 4, "size": "2MB"})");
            scenario.topology = {};
            scenario.topology.AddHosts(6);
            scenario.topology.AddSwitches(1);
            for (uint32_t host = 0; host < 6; ++host)
            {
                scenario.topology.AddLink(
                    {host, 6, DataRate("100Gbps"), host < 5 ? MicroSeconds(1) : delay});
            }
            ends.push_back(ScenarioRun(scenario).Run().flows.at(0).completionTime.value());
        }
        // Ultra Ethernet derives its constants from the longest path of the fabric.
        RDMA_EXPECT(ends[0] == ends[1] || name.find("scc") != std::string::npos || name == "rccc",
                    name);
    }
}

RDMA_TEST(AcksInTheControlPriorityPassAQueueOnTheWayBack)
{
    std::string flows = R"({"src": 0, "dst": 1, "size": "1TB"})";
    for (uint32_t host = 2; host < 34; ++host)
    {
        flows += Fill(R"(, {"src": %, "dst": 0, "size": "1TB"})", host);
    }
    for (const std::string name : {"dbcc", "swift", "timely", "dctcp"})
    {
        for (const std::string priority : {"Usual", "Data", "Control"})
        {
            const Setting setting{name, 100};
            const double rate = MeasureRates(
                setting.GetMembers(34) +
                    Fill(
                        R"("flows": [%], "attributes": {"ns3::rdma::CongestionControl::AckPriority": "%"})",
                        flows,
                        priority),
                MilliSeconds(2),
                MilliSeconds(4))[0];
            // DBCC measures the way back, and leaves it out.
            const bool passes =
                name == "dbcc" || (priority == "Usual" ? name != "dctcp" : priority == "Control");
            NS_TEST_EXPECT_MSG_EQ((rate > 0.9 * setting.GetGoodput()),
                                  passes,
                                  name << ", " << priority << ": " << rate);
        }
    }
}

RDMA_TEST(TelemetryLetsASprayedFlowRegainTheLink)
{
    for (const char* name : {"hpcc", "pint", "powertcp"})
    {
        const RunResults results = Simulate(Fill(
            R"("topology": {"kind": "leaf-spine", "leaves": 2, "spines": 4, "hostsPerLeaf": 4, "uplinkRate": "200Gbps"}, "congestionControl": "%", "loadBalancing": "spray", "flows": [{"src": 0, "dst": 4, "size": "20MB"}, {"src": 5, "dst": 4, "size": "1MB", "start": "30us"}])",
            name));
        RDMA_EXPECT_NEAR(results.outcome.end.GetSeconds(),
                         21e6 * 8 / (0.95 * 100e9 * GetEfficiency(4096)),
                         0.1,
                         name);
    }
}

} // namespace rdmatest::rate_control_suite
