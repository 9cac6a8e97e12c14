// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "unit-support.h"

#include "ns3/rdma-scenario-run.h"

#include <boost/algorithm/string.hpp>

using namespace ns3;
using namespace ns3::rdma;

namespace
{

JobResult
Replay(const std::string& format,
       const std::string& path,
       const std::string& more = "",
       const std::string& moreOfTrace = "")
{
    Simulator::Destroy();
    const Scenario scenario =
        ReadScenario(Concat(R"({"topology": {"kind": "star", "hosts": 8}, "jobs": [{)",
                            more,
                            R"("trace": {)",
                            moreOfTrace,
                            R"("format": ")",
                            format,
                            R"(", "path": ")",
                            path,
                            "\"}}]}"),
                     "test",
                     ".");
    JobResult job = ScenarioRun(scenario).Run().jobs.at(0);
    Simulator::Destroy();
    return job;
}

JobResult
ReplayText(const std::string& format, const std::string& text, const std::string& more = "")
{
    return Replay(format, TempFile(text).GetPath(), more);
}

/// As another editor or another hand would have saved it.
std::string
Retype(const std::string& text)
{
    return "\xEF\xBB\xBF\r\n" +
           boost::replace_all_copy(boost::replace_all_copy(boost::to_lower_copy(text), " ", " \t"),
                                   "\n",
                                   " # a note\r\n\r\n");
}

const std::string GOAL = R"(num_ranks 3
rank 1{ /* two
lines */
b requires a
a: recv 9b from -1 tag -1 // any
b: calc 1000000
}
rank 0 {
x: calc 2000000
y: calc 3000000
z: calc 4000000 cpu 1
s: send 8b to 1 tag 5070042001 cpu 2 nic 0
s irequires y
}
)";

TEST(GoalFile, FollowsDependenciesStreamsAndWildcards)
{
    for (const std::string& text : {GOAL, Retype(GOAL)})
    {
        const JobResult job = ReplayText("goal", text);
        EXPECT_EQ(job.GetTime(), MilliSeconds(5)) << "x and y share a cpu";
        ASSERT_EQ(job.collectives.size(), 1);
        EXPECT_EQ(job.collectives[0].lastEntry, MilliSeconds(2)) << "the send starts with y";
        EXPECT_EQ(job.collectives[0].bytes, 8);
    }
}

TEST(GoalFile, NamesTheLineAndTheCause)
{
    for (const auto& [body, message] :
         {std::pair{"a: put 8b to 1",
                    "line 3: expected send, recv, calc or a dependency, but found \"put\""},
          {"send 8b to 1", "line 3: rank 1 never receives this"},
          {"recv 8b from 1", "line 3: no rank sends"},
          {"send 8b to 2", "line 3: rank 0 has a message with rank 2"},
          {"a: calc 1\na requires q", "no label \"q\", which line 4 names"},
          {"a: calc 1\nb: calc 1\na requires b\nb requires a", "line 3: this waits for a cycle"},
          {"a: calc 1\na: calc 2", "line 4: the label \"a\" is used twice"},
          {"calc -5", "negative"},
          {"/* open", "never closed"}})
    {
        EXPECT_TRUE(IsRefused(
            [&, body = body] {
                ReplayText("goal", Concat("num_ranks 2\nrank 0 {\n", body, "\n}\n"));
            },
            message));
    }
    EXPECT_TRUE(IsRefused([] { ReplayText("goal", "num_ranks 1000000000000"); }, "out of range"));
}

const std::string AICB =
    "HYBRID_TRANSFORMER_FWD_IN_BCKWD model_parallel_NPU_group: 2 ep: 2 pp: 1 all_gpus: 8 pp_comm "
    "1.5\n2\n"
    "first -1 1000000 ALLREDUCE 100 2000000 NONE 0 3000000 REDUCESCATTER_DP_EP 200 7\n"
    "second -1 4000000 ALLTOALL_EP 300 5000000 ALLGATHER 400 6000000 ALLREDUCE 500 7\n";

TEST(AicbFile, RunsForwardThenBackwardInTheRightGroups)
{
    for (const std::string& text : {AICB, Retype(AICB)})
    {
        const JobResult job = ReplayText("aicb", text);
        std::vector<std::string> calls;
        for (const CollectiveResult& call : job.collectives)
        {
            if (call.firstRank == 0)
            {
                calls.push_back(Concat(ToString(call.kind),
                                       " ",
                                       call.bytes,
                                       " of ",
                                       call.ranks,
                                       " at ",
                                       call.firstEntry.GetMilliSeconds()));
            }
        }
        EXPECT_EQ(calls,
                  (std::vector<std::string>{"all-reduce 100 of 2 at 1",
                                            "all-to-all 300 of 2 at 5",
                                            "all-gather 400 of 2 at 10",
                                            "all-reduce 500 of 4 at 16",
                                            "reduce-scatter 200 of 2 at 21"}));
    }
}

TEST(AicbFile, LeavesPipelineStagesOutOfTheDataParallelGroups)
{
    const JobResult job = ReplayText("aicb",
                                     "HYBRID_TRANSFORMER model_parallel_NPU_group: 2 pp: 2\n1\nrow "
                                     "-1 0 ALLTOALL_EP 8 0 NONE 0 0 ALLREDUCE 8 0\n",
                                     R"("hosts": 8,)");
    EXPECT_EQ(job.status, WorkStatus::DONE);
    ASSERT_EQ(job.collectives.size(), 4) << "an expert group of one makes no call";
    EXPECT_EQ(job.collectives[0].ranks, 2);
}

TEST(AicbFile, NamesTheLineAndTheCause)
{
    for (const auto& [from, to, message] :
         {std::tuple{"ALLGATHER", "GOSSIP", "line 4: unknown collective \"GOSSIP\""},
          {"\n2\n", "\n3\n", "declares 3 rows, but the file ends after 2"},
          {"all_gpus: 8", "", "needs \"hosts\""},
          {"all_gpus: 8", "all_gpus: 7", "no multiple"},
          {" 500 7", " 500", "line 4: a row has 12 fields"},
          {"ep: 2", "ep: 3", "does not divide"}})
    {
        EXPECT_TRUE(IsRefused(
            [text = boost::replace_first_copy(AICB, from, to)] { ReplayText("aicb", text); },
            message));
    }
}

#ifdef GPU_RDMA_HAS_PROTOBUF

// Protobuf's wire format by hand, so that the test does not rest on the reader's own schema.
std::string
Varint(uint64_t value)
{
    std::string bytes;
    for (; value >= 128; value /= 128)
    {
        bytes += static_cast<char>(value % 128 + 128);
    }
    return bytes + static_cast<char>(value);
}

std::string
Number(uint64_t field, uint64_t value)
{
    return Varint(field << 3) + Varint(value);
}

std::string
Bytes(uint64_t field, const std::string& value)
{
    return Varint(field << 3 | 2) + Varint(value.size()) + value;
}

std::string
Named(const std::string& name, uint64_t value, uint64_t field = 9)
{
    return Bytes(10, Bytes(1, name) + Number(field, value));
}

JobResult
ReplayChakra(const std::vector<std::vector<std::string>>& ranks,
             std::size_t cut = 0,
             const std::string& moreOfTrace = "")
{
    const TempFile prefix("");
    const auto getPath = [&](std::size_t rank) {
        return Concat(prefix.GetPath(), ".", rank, ".et");
    };
    const std::shared_ptr<void> cleanUp(nullptr, [&](void*) {
        for (std::size_t rank = 0; rank < ranks.size(); ++rank)
        {
            std::filesystem::remove(getPath(rank));
        }
    });
    for (std::size_t rank = 0; rank < ranks.size(); ++rank)
    {
        std::string file = Varint(7) + Bytes(1, "0.0.4");
        for (const std::string& node : ranks[rank])
        {
            file += Varint(node.size()) + node;
        }
        std::ofstream(getPath(rank), std::ios::binary) << file.substr(0, file.size() - cut);
    }
    return Replay("chakra", prefix.GetPath(), "", moreOfTrace);
}

TEST(ChakraFiles, ReadASizeOfAnyIntegerTypeAndRefuseNone)
{
    const std::string gather = Number(3, 7) + Named("comm_type", 2);
    for (const uint64_t field : {7, 9, 11, 13})
    {
        const std::vector<std::string> nodes{gather + Named("comm_size", 1000, field)};
        EXPECT_EQ(ReplayChakra({nodes, nodes, nodes}).collectives.at(0).bytes, 3000)
            << "each rank's share";
    }
    EXPECT_TRUE(IsRefused([&] { ReplayChakra({{gather}}); }, ".0.et, node 0: it has no comm_size"));
    EXPECT_TRUE(
        IsRefused([&] { ReplayChakra({{gather + Named("comm_size", 1)}}, 2); }, "cut short"));
}

TEST(ChakraFiles, FollowDependenciesMessagesAndGroups)
{
    const std::string compute = Number(1, 9) + Number(3, 4) + Number(7, 2000);
    const std::string send = Number(1, 1) + Number(3, 5) + Bytes(5, Varint(9)) +
                             Named("comm_dst", 2) + Named("comm_size", 64);
    const std::string receive =
        Number(1, 1) + Number(3, 6) + Named("comm_src", 0) + Named("comm_size", 64);
    const std::string reduce = Number(1, 2) + Number(3, 7) + Bytes(5, Varint(1)) +
                               Named("comm_type", 0) + Named("comm_size", 8) +
                               Bytes(10, Bytes(1, "pg_name") + Bytes(29, "4"));
    const JobResult job = ReplayChakra({{send, reduce, compute}, {compute}, {receive, reduce}});
    ASSERT_EQ(job.collectives.size(), 2);
    EXPECT_EQ(job.collectives[0].lastEntry, MilliSeconds(2));
    EXPECT_EQ(job.collectives[1].ranks, 2);
    EXPECT_EQ(job.status, WorkStatus::DONE);
}

std::string
NamedText(const std::string& name, const std::string& text)
{
    return Bytes(10, Bytes(1, name) + Bytes(29, text));
}

std::string
CallNode(uint64_t type, uint64_t bytes)
{
    return Number(3, 7) + Named("comm_type", type) + Named("comm_size", bytes);
}

/// @return The first rank, the number of ranks and the size of each call.
std::vector<std::string>
ListCalls(const JobResult& job)
{
    std::vector<std::string> calls;
    calls.reserve(job.collectives.size());
    for (const CollectiveResult& call : job.collectives)
    {
        calls.push_back(Concat(call.firstRank, " ", call.ranks, " ", call.bytes));
    }
    std::sort(calls.begin(), calls.end());
    return calls;
}

TEST(ChakraFiles, TakeGroupsFromEitherAttributeOrFromDimensions)
{
    using Calls = std::vector<std::string>;
    const Calls odd{CallNode(2, 500) + Named("comm_group", 7, 7)};
    const Calls even{CallNode(2, 500) + Named("comm_group", 3, 7)};
    EXPECT_EQ(ListCalls(ReplayChakra({even, odd, even, odd, even})),
              (Calls{"0 3 1500", "1 2 1000"}));

    const Calls outer{CallNode(0, 600) +
                      Bytes(10, Bytes(1, "involved_dim") + Bytes(28, Number(1, 0) + Number(1, 1)))};
    const std::vector<Calls> ranks(6, outer);
    EXPECT_EQ(ListCalls(ReplayChakra(ranks, 0, R"("dimensions": [2, 3],)")),
              (Calls{"0 3 600", "1 3 600"}));
    EXPECT_TRUE(IsRefused([&] { ReplayChakra(ranks); }, "needs \"dimensions\""));
    EXPECT_TRUE(IsRefused([&] { ReplayChakra(ranks, 0, R"("dimensions": [2, 2],)"); }, "hold 4"));
}

TEST(ChakraFiles, RunTheCallsOfAStreamInOrder)
{
    std::vector<std::string> nodes;
    for (const uint64_t stream : {7, 7, 20})
    {
        nodes.push_back(Number(1, nodes.size()) + CallNode(0, 100'000) + Named("stream", stream));
    }
    const std::vector<CollectiveResult> calls = ReplayChakra({nodes, nodes}).collectives;
    EXPECT_EQ(calls.at(1).lastEntry, calls.at(0).end);
    EXPECT_EQ(calls.at(2).lastEntry, Time(0));
}

TEST(ChakraFiles, RefuseAGroupWithARankThatHasNoFile)
{
    const std::string groups =
        Number(1, 1) + Number(3, 1) +
        Bytes(8, Bytes(1, R"(['[{"pg_name": "0", "ranks": [], "group_size": 2}]'])"));
    const std::vector<std::string> nodes{groups, CallNode(0, 8) + NamedText("pg_name", "0")};
    EXPECT_EQ(ReplayChakra({nodes, nodes}).collectives.at(0).ranks, 2);
    EXPECT_TRUE(IsRefused([&] { ReplayChakra({nodes}); }, "each rank needs its file"));
}

TEST(ChakraFiles, TimeWorkByTheRoofline)
{
    const TempFile system(R"({"peak-perf": 500, "local-mem-bw": 2000})");
    const auto getTime = [&](uint64_t flops, uint64_t bytes, const std::string& more) {
        return ReplayChakra(
                   {{Number(3, 4) + Named("num_ops", flops) + Named("tensor_size", bytes)}},
                   0,
                   more)
            .GetTime();
    };
    const std::string given = Concat(R"("system": ")", system.GetPath(), "\",");
    EXPECT_EQ(getTime(1e12, 1e9, given), MilliSeconds(2));
    EXPECT_EQ(getTime(1e12, 8e9, given), MilliSeconds(4));
    EXPECT_EQ(getTime(989e9, 1, ""), MilliSeconds(1));
}

TEST(ChakraFiles, TakeAnAllToAllWhoseSizeDiffersByRank)
{
    const JobResult job = ReplayChakra({{CallNode(6, 300)}, {CallNode(6, 9000)}, {CallNode(6, 0)}});
    EXPECT_EQ(job.status, WorkStatus::DONE);
    EXPECT_EQ(job.collectives.at(0).busBytes, 6000) << "two thirds of the largest leave their rank";
}

TEST(ChakraFiles, InferAPeerWhereTheGroupLeavesOneChoice)
{
    const auto message = [](uint64_t type, const std::string& group) {
        return Number(1, type) + Number(3, type) + Named("comm_size", 64) +
               NamedText("pg_name", group);
    };
    const JobResult job =
        ReplayChakra({{message(6, "b")}, {message(5, "a")}, {message(6, "a"), message(5, "b")}});
    EXPECT_EQ(job.status, WorkStatus::DONE);
    EXPECT_EQ(ListCalls(job), (std::vector<std::string>{"1 2 64", "2 2 64"}));
    EXPECT_TRUE(IsRefused(
        [&] {
            ReplayChakra({{message(5, "a")}, {message(6, "a")}, {message(6, "a")}});
        },
        "add comm_dst"));
}

TEST(ChakraFiles, FollowControlDependenciesThatCloseNoCycle)
{
    const std::string cpu =
        Number(1, 1) + Number(3, 4) + Number(7, 1000) + Number(4, 2) + Named("is_cpu_op", 1, 27);
    const std::string gpu = Number(1, 2) + Number(3, 4) + Number(7, 2000);
    EXPECT_EQ(ReplayChakra({{cpu, gpu}}).GetTime(), MilliSeconds(3));
    EXPECT_EQ(ReplayChakra({{cpu, gpu + Number(5, 1)}}).GetTime(), MilliSeconds(3));
}

#endif

} // namespace
