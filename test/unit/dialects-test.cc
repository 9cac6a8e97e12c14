// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "unit-support.h"

#include "ns3/rdma-config-file.h"
#include "ns3/rdma-flow-file.h"
#include "ns3/rdma-topology-file.h"

using namespace ns3;
using namespace ns3::rdma;

namespace
{

Topology
ReadDialect(const std::string& text)
{
    std::vector<std::string> warnings;
    return ReadTopologyFile(TempFile(text).GetPath(), warnings);
}

const std::string STAR_LINKS = "2\n0 2 25000000000.0 1us 0\n1 2 25Gbps 0.001ms 0\n";

TEST(TopologyDialects, DifferOnlyInTheirFirstLine)
{
    for (const char* counts : {"3 1 2\n",
                               "3 1 1 2\n",
                               "3 1 1 2 25000000000 25000000000\n",
                               "3 2 0 1 2 h100\n",
                               "3 1 2 nodes, switches, links\n"})
    {
        const Topology topology = ReadDialect(counts + STAR_LINKS);
        EXPECT_EQ(topology.GetHosts(), (std::vector<uint32_t>{0, 1})) << counts;
        ASSERT_EQ(topology.GetLinks().size(), 2) << counts;
        EXPECT_EQ(topology.GetLinks()[0].rate, DataRate("25Gbps")) << counts;
    }
    EXPECT_EQ(ReadDialect("4 1 1 2\n3\n" + STAR_LINKS).GetHosts().size(), 2) << "a second list";
    EXPECT_TRUE(IsRefused([] { ReadDialect("3 2 0 1 2\n" + STAR_LINKS); }, "line 1"));
}

TEST(TopologyDialects, SimAiListsItsNvSwitchesFirst)
{
    const Topology topology =
        ReadDialect("4 2 1 1 4 A100\n3 2 \n0 3 2880Gbps 0.000025ms 0\n1 3 2880Gbps 0.000025ms "
                    "0\n0 2 400Gbps 1us 0\n1 2 400Gbps 1us 0");
    EXPECT_TRUE(topology.IsNvLink(topology.GetLinks()[0]));
    EXPECT_FALSE(topology.IsNvLink(topology.GetLinks()[2]));
}

TEST(FlowDialects, GiveTheSameFlow)
{
    const Topology topology = ReadDialect("3 1 2\n" + STAR_LINKS);
    for (const auto& [record, dialect] :
         {std::pair{"0 1 3 100 1000000000000 2.5", FlowDialect::BY_FIELDS},
          {"0 1 3 1000000000000 2.5", FlowDialect::BY_FIELDS},
          {"0 1 3 1000000000 2.5 9.5", FlowDialect::NS3_RDMA}})
    {
        const std::vector<Flow> flows =
            ReadFlowFile(TempFile(Concat("2\n", record, "\n", record)).GetPath(),
                         topology,
                         {dialect, 1000, true})
                .flows.GetFlows();
        EXPECT_EQ(flows.at(0).bytes, 1'000'000'000'000) << record;
        EXPECT_EQ(flows.at(0).start, MilliSeconds(2500)) << record;
        EXPECT_EQ(flows.at(1).udpPorts->source, 10001) << record;
    }
}

TEST(ConfigFile, TakesKeysAsTheyAreTypedAndKnowsTheUnused)
{
    const TempFile file("\xEF\xBB\xBF"
                        "cc_mode\t3 {1: DCQCN}\r\n\r\nKMAX_MAP 2 25 400\r\n 50 800\r\nBUFFER_SIZE "
                        "8\nBUFFER_SIZE x\nOTHER 1\nTWO 1 2");
    ConfigFile config(file.GetPath());
    EXPECT_EQ(config.GetCount("CC_MODE", 1), 3);
    EXPECT_EQ(config.GetCount("ABSENT", 5), 5);
    EXPECT_EQ(config.ParseAll("KMAX_MAP",
                              {},
                              [](const std::vector<std::string>& values) { return values.size(); }),
              5);
    EXPECT_TRUE(IsRefused([&] { config.GetCount("BUFFER_SIZE", 1); },
                          "line 6: BUFFER_SIZE: \"x\" is not a number"));
    EXPECT_TRUE(IsRefused([&] { config.GetCount("TWO", 1); }, "one value"));
    EXPECT_EQ(config.GetUnused(), std::vector<std::string>{"OTHER"});
}

} // namespace
