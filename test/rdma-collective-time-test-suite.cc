// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-test-support.h"

using namespace ns3;
using namespace ns3::rdma;

namespace rdmatest::collective_time_suite
{

Suite g_suite("gpu-rdma-collective-time");

constexpr double GOODPUT = 100e9 / 8 * GetEfficiency(4096);

CollectiveResult
RunCall(const std::string& fabric,
        uint32_t hosts,
        const std::string& kind,
        const std::string& algorithm,
        uint64_t bytes)
{
    return Simulate(fabric + Fill(R"("congestionControl": "none", "jobs": [{"hosts": %, "steps": [
        {"collective": "%", "algorithm": "%", "size": %}]}])",
                                  hosts,
                                  kind,
                                  algorithm,
                                  bytes))
        .jobs.at(0)
        .collectives.at(0);
}

/// An algorithm on 8 ranks takes so many one-way latencies if tiny, and so many sizes if large.
struct Formula
{
    const char* kind;
    const char* algorithm;
    double hops;
    double sizes;
};

// Each count of hops ends with the last message's ACK. The tree of 8 is 3 deep, with 2 children.
const std::vector<Formula> FORMULAS{
    {"all-reduce", "ring", 14 + 1, 2 * 7 / 8.0},
    {"reduce-scatter", "ring", 7 + 1, 7 / 8.0},
    {"all-gather", "ring", 7 + 1, 7 / 8.0},
    {"broadcast", "ring", 7 + 1, 1},
    {"reduce", "ring", 7 + 1, 1},
    {"all-reduce", "tree", 2 * 3 + 1, 2},
    {"broadcast", "tree", 3 + 1, 1},
    {"reduce", "tree", 3 + 1, 1},
    {"all-reduce", "halving-doubling", 2 * 3 + 1, 2 * 7 / 8.0},
    {"reduce-scatter", "halving-doubling", 3 + 1, 7 / 8.0},
    {"all-gather", "halving-doubling", 3 + 1, 7 / 8.0},
    {"all-reduce", "hierarchical", 14 + 1, 2 * 7 / 8.0},
    {"broadcast", "hierarchical", 3 + 1, 3},
    {"broadcast", "binomial", 3 + 1, 3},
    {"reduce", "binomial", 3 + 1, 3},
    {"all-to-all", "pairwise", 7 * 2, 7 / 8.0},
    {"reduce-scatter", "pairwise", 7 * 2, 7 / 8.0},
    {"all-to-all", "direct", 1 + 1, 7 / 8.0},
    {"all-reduce", "direct", 2 + 1, 2 * 7 / 8.0},
    {"broadcast", "direct", 1 + 1, 7},
    {"reduce", "direct", 1 + 1, 7},
    {"all-to-all", "imbalance-tolerant", 1 + 1, 7 / 8.0},
    {"all-reduce", "imbalance-tolerant", 2 + 1, 2 * 7 / 8.0},
    {"reduce-scatter", "imbalance-tolerant", 1 + 1, 7 / 8.0},
    {"all-gather", "imbalance-tolerant", 1 + 1, 7 / 8.0},
    // One level of boards. The root of a broadcast awaits no ACK.
    {"reduce", "imbalance-tolerant", 1 + 1, 1},
    {"broadcast", "imbalance-tolerant", 1, 1},
};

RDMA_TEST(ATinyCallTakesItsHops)
{
    const std::string farApart = R"("topology": {"kind": "star", "hosts": 8, "delay": "50us"},)";
    for (const Formula& formula : FORMULAS)
    {
        RDMA_EXPECT_NEAR(
            RunCall(farApart, 8, formula.kind, formula.algorithm, 32).end.value().GetSeconds(),
            formula.hops * 100e-6,
            0.01,
            formula.algorithm << " " << formula.kind);
    }
}

RDMA_TEST(ALargeCallTakesTheTimeOfItsBusiestLink)
{
    constexpr uint64_t BYTES = 32 << 20;
    for (const Formula& formula : FORMULAS)
    {
        RDMA_EXPECT_NEAR(
            RunCall(Star(8), 8, formula.kind, formula.algorithm, BYTES).end.value().GetSeconds(),
            formula.sizes * BYTES / GOODPUT,
            0.05,
            formula.algorithm << " " << formula.kind);
    }
}

RDMA_TEST(LaunchesAndReductionsAreCharged)
{
    const std::string slow =
        Star(2) +
        R"("attributes": {"ns3::rdma::Gpu::LaunchTime": "1ms", "ns3::rdma::Gpu::ReduceRate": "8Gbps"},)";
    RDMA_EXPECT_NEAR(RunCall(slow, 2, "reduce", "direct", 4'000'000).end.value().GetSeconds(),
                     1e-3 + 4e-3,
                     0.01,
                     "a byte per ns");
    RDMA_EXPECT_NEAR(RunCall(slow, 2, "broadcast", "direct", 4'000'000).end.value().GetSeconds(),
                     1e-3 + 4e6 / GOODPUT,
                     0.01,
                     "nothing to reduce");
}

RDMA_TEST(OnlyALargeMessageWaitsForItsReceiver)
{
    for (const uint64_t bytes : {16384, 16385})
    {
        const CollectiveResult call =
            Simulate(Star(2) + Fill(R"("jobs": [{"hosts": 2, "steps": [{"compute": ["0s", "1ms"]},
            {"collective": "send-receive", "size": %}]}])",
                                    bytes))
                .jobs.at(0)
                .collectives.at(0);
        NS_TEST_EXPECT_MSG_EQ((call.meanRankTime > MicroSeconds(500)),
                              (bytes > 16384),
                              "the eager limit");
    }
}

RDMA_TEST(RanksOfOneHostCopyAndShareItsNic)
{
    const auto run = [](const std::string& groups) {
        return Simulate(Star(2) + Fill(R"("jobs": [{"hosts": 2, "ranksPerHost": 2, "steps": [
            {"collective": "send-receive", "size": "50MB", "groups": %}]}])",
                                       groups));
    };
    const RunResults local = run("[[0, 1]]");
    RDMA_EXPECT_NEAR(local.outcome.end.GetSeconds(), 50e6 / 50e9, 0.01, "CopyRate");
    NS_TEST_EXPECT_MSG_EQ(local.totals.dataPackets, 0, "no packet");
    RDMA_EXPECT_NEAR(run("[[0, 2], [1, 3]]").outcome.end.GetSeconds(),
                     100e6 / GOODPUT,
                     0.01,
                     "one NIC");
}

RDMA_TEST(TheChosenAlgorithmIsCloseToTheBest)
{
    for (const CollectiveKind kind :
         {CollectiveKind::ALL_REDUCE, CollectiveKind::ALL_GATHER, CollectiveKind::BROADCAST})
    {
        for (const uint64_t bytes : {64, 4 << 20})
        {
            const Time chosen = RunCall(Star(32), 32, ToString(kind), "auto", bytes).end.value();
            for (const char* rival :
                 {"ring", kind == CollectiveKind::ALL_GATHER ? "halving-doubling" : "tree"})
            {
                NS_TEST_EXPECT_MSG_LT(chosen.GetSeconds(),
                                      1.25 * RunCall(Star(32), 32, ToString(kind), rival, bytes)
                                                 .end.value()
                                                 .GetSeconds(),
                                      ToString(kind) << " of " << bytes << " against " << rival);
            }
        }
    }
}

} // namespace rdmatest::collective_time_suite
