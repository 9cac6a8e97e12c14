// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "unit-support.h"

#include "ns3/rdma-cdf-file.h"
#include "ns3/rdma-flow-file.h"
#include "ns3/rdma-topology-file.h"
#include "ns3/rdma-topology-helpers.h"

#include <boost/algorithm/string.hpp>

using namespace ns3;
using namespace ns3::rdma;

namespace
{

/// @return A clean file, and the same as editors and people leave it.
std::vector<std::string>
GetVariants(const std::string& clean)
{
    return {clean,
            boost::replace_all_copy(clean, "\n", "\r\n"),
            boost::replace_all_copy(clean, "\n", "\r"),
            boost::replace_all_copy(clean, " ", " \t"),
            boost::replace_all_copy(clean, "\n", " \n\n"),
            boost::replace_all_copy(clean, "\n", " a note\n"),
            boost::replace_all_copy(clean, "\n", "# 12 more\n"),
            boost::replace_all_copy(clean, " ", "\u00a0"),
            boost::to_lower_copy(clean),
            boost::trim_right_copy(clean),
            "\xEF\xBB\xBF" + clean,
            "# A title\n" + clean,
            clean + "\nFirst line: counts\nsrc dst ...\n"};
}

std::vector<std::string> g_warnings;

Topology
ReadTopology(const std::string& text)
{
    return ReadTopologyFile(TempFile(text).GetPath(), g_warnings);
}

std::vector<Flow>
ReadFlows(const std::string& text)
{
    const FlowFile file =
        ReadFlowFile(TempFile(text).GetPath(), StarHelper(3, DataRate("1Gbps"), Time(0)).Build());
    g_warnings.insert(g_warnings.end(), file.warnings.begin(), file.warnings.end());
    return file.flows.GetFlows();
}

SizeDistribution
ReadCdf(const std::string& text)
{
    return ReadCdfFile(TempFile(text).GetPath());
}

} // namespace

TEST(TopologyFile, ReadsAnySpellingOfTheSameFile)
{
    for (const std::string& text :
         GetVariants("4 2 3\n0 3\n0 1 100Gbps 0.001ms 0\n2 3 25000000000.0 500ns 0.25\n0 3 400Gbps "
                     "1us 0.000000\n"))
    {
        SCOPED_TRACE(text);
        const Topology topology = ReadTopology(text);
        EXPECT_EQ(topology.GetHosts(), (std::vector<uint32_t>{1, 2}));
        const std::vector<TopologyLink>& links = topology.GetLinks();
        ASSERT_EQ(links.size(), 3);
        EXPECT_TRUE(links[0].delay == MicroSeconds(1) && !links[0].lossRate);
        EXPECT_TRUE(links[1].a == 2 && links[1].rate == DataRate("25Gbps") &&
                    links[1].lossRate == 0.25);
    }
}

TEST(TopologyFile, TakesNoSwitchesAndWarnsOfSurplusLinks)
{
    g_warnings.clear();
    EXPECT_EQ(ReadTopology("2 0 1\n\n0 1 1Gbps 1us 0\n0 1 1Gbps 1us 0\n").GetLinks().size(), 1);
    ASSERT_EQ(g_warnings.size(), 1);
    EXPECT_NE(g_warnings[0].find("line 4"), std::string::npos);
}

TEST(TopologyFile, NamesTheLineAndTheCause)
{
    for (const auto& bad : {
             std::pair{"", "found nothing"},
             {"1000000000000 1 1\n", "line 1: 1000000000000 nodes are over the limit"},
             {"18 8 1 9 24\n", "line 1: expected \"nodes switches links\""},
             {"3 2 1\n2\n0 2 1Gbps 1us 0\n", "line 3: the file declares 2 switches, but lists 1"},
             {"3 2 0\n2 2\n", "line 2: switch 2 is listed twice"},
             {"3 1 2\n2\n0 2 1Gbps 1us 0\n", "declares 2 links, but it ends after 1"},
             {"3 1 1\n2\n0 3 1Gbps 1us 0\n", "line 3: a link names node 3"},
             {"3 1 1\n2\n2 2 1Gbps 1us 0\n", "line 3: a link joins node 2 to itself"},
             {"3 1 1\n2\n0 2 1Gbps 1 0\n", "line 3: \"1\" has no unit"},
             {"3 1 1\n2\n0 2 100 1us 0\n", "line 3: a link's rate"},
             {"3 1 1\n2\n0 2 1Gbps 1us\n", "found 4 fields"},
             {"3 1 1\n2\n0 2 1Gbps 1us 2\n", "loss rate"},
         })
    {
        EXPECT_TRUE(IsRefused([&] { ReadTopology(bad.first); }, bad.second));
    }
    EXPECT_TRUE(IsRefused([] { ReadTopology(std::string("3\0 \0", 4)); }, "not plain text"));
}

TEST(FlowFile, ReadsAnySpellingOfTheSameFile)
{
    for (const std::string& text :
         GetVariants("2\n0 1 3 100 1000000000000 2.000000001\n2 0 1 10000 1 0\n"))
    {
        SCOPED_TRACE(text);
        const std::vector<Flow> flows = ReadFlows(text);
        ASSERT_EQ(flows.size(), 2);
        EXPECT_TRUE(flows[0].bytes == 1'000'000'000'000 &&
                    flows[0].start == NanoSeconds(2'000'000'001));
        EXPECT_TRUE(flows[1].source == 2 && flows[1].destination == 0 && flows[1].priority == 1);
    }
}

TEST(FlowFile, NamesTheLineAndTheCause)
{
    for (const auto& bad : {
             std::pair{"1\n0 3 3 100 1 0\n",
                       "line 2: host 3 is out of range: that node is a switch"},
             {"1\n1 1 3 100 1 0\n", "line 2: a flow goes from host 1 to itself"},
             {"1\n0 1 8 100 1 0\n", "\"8\" is out of range"},
             {"2\n0 1 3 100 1000 2.0\n0 1 3 1000 2.0\n", "found 5 fields"},
             {"1\n0 1 3 1000 2.0 9.5\n", "not a port and a size"},
             {"2\n0 1 3 100 1 0\nThe end\n", "line 3: the file declares 2 flows"},
             {"1000000000000\n", "out of range"},
             {"1\n0 1 3 100 1 2,5\n", "\"2,5\" is not a number"},
             {"1\n0 1 3 100 1 5m\n", "\"5m\" is not a number"},
         })
    {
        EXPECT_TRUE(IsRefused([&] { ReadFlows(bad.first); }, bad.second));
    }
}

TEST(CdfFile, TakesPercentagesFractionsAndRepeats)
{
    std::vector<std::string> texts = GetVariants("100 0\n100 25\n200 25\n1000 100\n");
    texts.emplace_back("size share\n100 0.25\n200 0.25\n1e3 1\n");
    for (const std::string& text : texts)
    {
        SCOPED_TRACE(text);
        const SizeDistribution sizes = ReadCdf(text);
        EXPECT_DOUBLE_EQ(sizes.GetMean(), 0.25 * 100 + 0.75 * 600);
        EXPECT_EQ(sizes.GetQuantile(0.1), 100);
        EXPECT_EQ(sizes.GetQuantile(0.625), 600);
    }
}

TEST(CdfFile, NamesTheCause)
{
    for (const auto& bad : {std::pair{"0 0\n10 50\n", "must be 1 or 100"},
                            {"0 0\n10 60\n20 50\n30 100\n", "line 3"},
                            {"0 0\nl0 50\n20 100\n", "line 3: the line before"},
                            {"0 0 0\n", "3 fields"},
                            {"\n", "no line"}})
    {
        EXPECT_TRUE(IsRefused([&] { ReadCdf(bad.first); }, bad.second));
    }
}
