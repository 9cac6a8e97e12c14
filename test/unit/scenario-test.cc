// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "unit-support.h"

#include "ns3/rdma-program-options.h"
#include "ns3/rdma-scenario.h"
#include "ns3/uinteger.h"

using namespace ns3;
using namespace ns3::rdma;

namespace
{

const std::string STAR = R"("topology": {"kind": "star", "hosts": 4})";

Scenario
Read(const std::string& members, const std::vector<std::string>& arguments = {})
{
    return ReadScenario("{" + members + "}",
                        "s.json",
                        "/",
                        ParseProgramOptions(arguments).overrides);
}

uint64_t
GetMtu(const Scenario& scenario)
{
    const auto last = std::find_if(
        scenario.attributes.rbegin(),
        scenario.attributes.rend(),
        [](const AttributeSetting& setting) { return setting.name == "ns3::rdma::Port::Mtu"; });
    return DynamicCast<const UintegerValue>(last->value)->Get();
}

} // namespace

TEST(Scenario, CommentsCommasAndLetterCaseChangeNothing)
{
    const std::string typed = "// A note\n{\"Topology\": {\"KIND\": \"Star\", \"hosts\": 4,}, /* "
                              "why */\n\t\"CongestionControl\": \"DCQCN\",} // The end";
    EXPECT_EQ(ReadScenario(typed, "s.json", "/").json, Read(STAR).json);
}

TEST(Scenario, ItsFilledInFormReadsBackUnchanged)
{
    const Scenario scenario = Read(
        R"("topology": {"kind": "dumbbell", "hostsPerSide": 2, "rate": "25Gbps"}, "lossRate": 0.001,
        "flows": [{"src": 0, "dst": 3, "size": 1e6}], "jobs": [{"name": "a\"b", "hosts": 2, "steps": [{"compute": "1ms"}]}])",
        {"--ns3::rdma::Dcqcn::Gain=0.1"});
    for (const char* part : {R"("bottleneckRate": "25Gbps")",
                             R"("lossRate": 0.001)",
                             R"("verb": "write")",
                             R"("iterations": 1)",
                             R"("ns3::rdma::Dcqcn::Gain": 0.1)"})
    {
        EXPECT_NE(scenario.json.find(part), std::string::npos) << part;
    }
    EXPECT_EQ(ReadScenario(scenario.json, "again", "/").json, scenario.json);
}

TEST(Scenario, SettingsWinInTheirOrder)
{
    const std::string both =
        STAR + R"(, "mtu": 1000, "attributes": {"ns3::rdma::Port::Mtu": "2KiB"})";
    EXPECT_EQ(GetMtu(Read(STAR + R"(, "mtu": 1000)")), 1000);
    EXPECT_EQ(GetMtu(Read(both)), 2048);
    EXPECT_EQ(GetMtu(Read(both, {"--set=mtu=3000"})), 3000);
    EXPECT_EQ(GetMtu(Read(both, {"--ns3::rdma::Port::Mtu=4000", "--set=mtu=3000"})), 4000);
}

TEST(Scenario, SetReachesIntoListsAndAddsWhatIsMissing)
{
    const Scenario scenario = Read(STAR + R"(, "flows": [{"src": 0, "dst": 1, "size": 1}])",
                                   {"--set=flows.0.size=2 MB",
                                    R"(--set=flows.1={"src": 2, "dst": 3, "size": 5})",
                                    "--set=stop=1ms",
                                    "--set=traffic.kind=permutation",
                                    "--set=traffic.size=9"});
    const std::vector<Flow>& flows = scenario.flows.GetFlows();
    ASSERT_EQ(flows.size(), 6);
    EXPECT_TRUE(flows[0].bytes == 2'000'000 && flows[1].bytes == 5 && flows[2].bytes == 9);
    EXPECT_EQ(scenario.stop, MilliSeconds(1));
}

TEST(Scenario, NamesTheKeyAndTheCause)
{
    const std::string job = R"("jobs": [{"hosts": 2, "steps": [)";
    for (
        const auto& bad : std::vector<std::pair<std::string, std::string>>{
            {"\n\n\"mtu\" 1", "s.json: line 3: broken JSON"},
            {"\"seed\": 1,\n\"Seed\": 2", R"(line 2: the key "Seed" is given twice)"},
            {R"("congestionControll": "none")", R"(did you mean "congestionControl"?)"},
            {R"("congestionControl": "reno")", "the choices are dbcc, dcqcn, dcqcn-hpcc"},
            {R"("congestionControl": "ns3::rdma::Pfc")",
             "not an implementation of ns3::rdma::CongestionControl"},
            {R"("faults": [{"at": "1ms", "linkDown": [0, 1]}])",
             "faults.0.linkDown: no link joins nodes 0 and 1"},
            {R"("faults": [{"at": "1ms", "linkDwn": [0, 4]}])", R"(did you mean "linkDown"?)"},
            {R"("faults": [{"linkSlow": [0, 4]}])", R"(the key "rate" is missing)"},
            {R"("transport": "infiniband", "flows": [{"src": 0, "dst": 1, "size": 1, "transport": "iwarp"}])",
             "flows.0.transport"},
            {R"("mtu": 0)", "mtu: \"0\" is out of range"},
            {R"("lossRate": 1.5)", "lossRate: \"1.5\" is out of range"},
            {R"("stop": 5)", "stop: \"5\" has no unit"},
            {R"("formatVersion": 2)", "formatVersion"},
            {R"("flows": [{"src": 0, "dst": 4, "size": 1}])",
             "flows.0.dst: host 4 is out of range"},
            {R"("flows": [{"src": -1, "dst": 1, "size": 1}])", "flows.0.src"},
            {R"("flows": [{"src": 0, "dst": 1}])", R"(flows.0: the key "size" is missing)"},
            {R"("flows": [{"src": 0, "dst": 1, "size": [1]}])",
             "flows.0.size: expected a single value"},
            {R"("flows": {"file": "none.txt"})", "/none.txt: cannot be read"},
            {R"("traffic": {"kind": "incast", "senders": 4, "size": 1})",
             "traffic.senders: this traffic needs 5 hosts"},
            {R"("jobs": [{"hosts": 5, "steps": []}])", "jobs.0.hosts: 5 hosts are out of range"},
            {R"("jobs": [{"hosts": [1, 1], "steps": []}])",
             "jobs.0.hosts.1: host 1 is listed twice"},
            {job + "]}]", "0 steps in all"},
            {job + R"({"compte": "1ms"}]}])", R"(did you mean "compute"?)"},
            {job + R"({"compute": ["1ms"]}]}])", "a time for each of the 2 ranks"},
            {job + R"({"compute": "9d"}], "iterations": 100}])", "limit of 50 days"},
            {R"("attributes": {"ns3::rdma::Switch::BuferSize": 1})",
             "ns3::rdma::Switch::BufferSize"},
            {R"("attributes": {"ns3::rdma::Dcqcn::Gain": "1/16"})", "not a number"},
            {R"("attributes": {"ns3::rdma::Dcqcn::ClampTarget": "maybe"})", "true or false"},
            {R"("attributes": {"ns3::rdma::Link::Delay": "1us"})", "the topology sets this"},
        })
    {
        EXPECT_TRUE(IsRefused([&] { Read(STAR + "," + bad.first); }, bad.second));
    }
}

TEST(Scenario, RefusesImpossibleTopologiesAtOnce)
{
    for (const auto& bad :
         {std::pair{R"("kind": "fat-tree", "k": 7)", "even"},
          {R"("kind": "fat-tree", "k": 10000)", "over the limit"},
          {R"("kind": "star", "hosts": 1e12)", "out of range"},
          {R"("kind": "leaf-spine", "leaves": 50000, "spines": 50000, "hostsPerLeaf": 1)",
           "over the limit"},
          {R"("kind": "star", "hosts": 2, "rate": "0Gbps")", "topology.rate"},
          {R"("kind": "star", "k": 4)", "unknown key \"k\""}})
    {
        EXPECT_TRUE(
            IsRefused([&] { Read(Concat(R"("topology": {)", bad.first, "}")); }, bad.second));
    }
}

TEST(ProgramOptions, KeepValuesWholeAndRefuseMistakes)
{
    const ProgramOptions options =
        ParseProgramOptions({"--scenario=a b=c.json", "--quiet", "--pcap=3,0", "--engine=Default"});
    EXPECT_TRUE(options.scenario == "a b=c.json" && options.quiet && options.engine == "default");
    EXPECT_EQ(options.pcapNodes, (std::vector<uint32_t>{3, 0}));
    for (const auto& bad : {std::pair{"--senario=x", "--scenario"},
                            {"x.json", "expected an option"},
                            {"--out", "needs a value"},
                            {"--set=k", "KEY=VALUE"},
                            {"--pcap=1x", "not a number"},
                            {"--engine=fast", "choices"}})
    {
        EXPECT_TRUE(IsRefused([&] { ParseProgramOptions({bad.first}); }, bad.second));
    }
}
