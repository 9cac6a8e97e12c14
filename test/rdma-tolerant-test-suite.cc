// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-test-support.h"

#include "ns3/rdma-algorithm-choice.h"
#include "ns3/rdma-hash.h"

#include <random>

using namespace ns3;
using namespace ns3::rdma;

namespace rdmatest::tolerant_suite
{

Suite g_suite("gpu-rdma-tolerant");

constexpr double GOODPUT = 100e9 / 8 * GetEfficiency(4096);

CollectiveResult
RunSkewed(const std::string& kind,
          const std::string& algorithm,
          const std::string& size,
          const std::string& compute,
          int seed = 1)
{
    return Simulate(
               Star(16) +
               Fill(
                   R"("seed": %, "jobs": [{"hosts": 16, "ranksPerHost": 8, "steps": [{"compute": %},
        {"collective": "%", "algorithm": "%", "size": "%"}]}])",
                   seed,
                   compute,
                   kind,
                   algorithm,
                   size))
        .jobs.at(0)
        .collectives.at(0);
}

/// @return A time for each of 128 ranks.
template <typename Function>
std::string
ListMicroseconds(Function get)
{
    std::string list = "[";
    for (uint32_t rank = 0; rank < 128; ++rank)
    {
        list += Concat('"', get(rank), "us\",");
    }
    return list + "]";
}

RDMA_TEST(EarlyRanksHardlyWaitInATolerantReduceOrBroadcast)
{
    for (const std::string kind : {"reduce", "broadcast"})
    {
        std::map<std::string, double> seconds;
        for (int seed = 1; seed <= 20; ++seed)
        {
            const std::string arrivals = ListMicroseconds([&](uint32_t rank) {
                return rank == 0 && kind == "broadcast" ? 0 : HashPair(seed, rank) % 2000;
            });
            for (const char* algorithm : {"binomial", "imbalance-tolerant"})
            {
                seconds[algorithm] += RunSkewed(kind, algorithm, "8KiB", arrivals, seed)
                                          .meanRankTime.value()
                                          .GetSeconds();
            }
        }
        NS_TEST_EXPECT_MSG_GT(seconds["binomial"], 5 * seconds["imbalance-tolerant"], kind);
    }
}

RDMA_TEST(ALateRankHoldsUpOnlyItsOwnDataInATolerantAllToAll)
{
    const std::string arrivals =
        ListMicroseconds([](uint32_t rank) { return rank == 77 ? 50'000 : 0; });
    const auto getRest = [&](const std::string& algorithm) {
        const CollectiveResult call = RunSkewed("all-to-all", algorithm, "8MiB", arrivals);
        return (call.end.value() - call.lastEntry.value()).GetSeconds();
    };
    const double tolerant = getRest("imbalance-tolerant");
    RDMA_EXPECT_NEAR(tolerant, (120 << 16) / GOODPUT, 0.1, "its blocks for other hosts");
    NS_TEST_EXPECT_MSG_GT(getRest("pairwise"), 3 * tolerant, "pairwise");
}

RDMA_TEST(ToleranceCostsLittleWhenRanksArriveTogether)
{
    for (const CollectiveKind kind :
         {CollectiveKind::REDUCE, CollectiveKind::BROADCAST, CollectiveKind::ALL_TO_ALL})
    {
        const auto getTime = [&](const std::string& algorithm) {
            return RunSkewed(ToString(kind), algorithm, "8KiB", "0").end.value().GetSeconds();
        };
        const double tolerant = getTime("imbalance-tolerant");
        for (const auto& [name, type] : GetAlgorithmNames(kind))
        {
            NS_TEST_EXPECT_MSG_LT(tolerant,
                                  1.15 * getTime(name),
                                  ToString(kind) << " against " << name);
        }
    }
}

/// @return The seconds from the last entry to the end of a call on 16 hosts.
double
GetRest(const std::string& fabric,
        const std::string& kind,
        const std::string& algorithm,
        uint64_t bytes,
        std::optional<uint32_t> late = {})
{
    std::string arrivals;
    for (uint32_t rank = 0; rank < 16; ++rank)
    {
        arrivals += rank == late ? R"("10ms",)" : "0,";
    }
    const CollectiveResult call =
        Simulate(
            fabric +
            Fill(
                R"("jobs": [{"hosts": 16, "steps": [{"compute": [%]}, {"collective": "%", "algorithm": "%", "size": %}]}])",
                arrivals,
                kind,
                algorithm,
                bytes))
            .jobs.at(0)
            .collectives.at(0);
    return (call.end.value() - call.lastEntry.value()).GetSeconds();
}

RDMA_TEST(ALateRankOfAnAllReduceSendsItsBufferOnce)
{
    for (uint32_t seed = 0; seed < CountSeeds(2); ++seed)
    {
        std::mt19937 random(seed);
        const uint64_t bytes = 24'000'000 + random() % 8'000'000;
        RDMA_EXPECT_NEAR(
            GetRest(Star(16), "all-reduce", "imbalance-tolerant", bytes, random() % 16),
            static_cast<double>(bytes) / GOODPUT,
            0.15,
            "seed " << seed);
    }
}

RDMA_TEST(ALateRankOfAnAllGatherFindsTheOthersBlocksOnItsBoard)
{
    constexpr uint64_t BYTES = 32 << 20;
    RDMA_EXPECT_NEAR(GetRest(Star(16), "all-gather", "imbalance-tolerant", BYTES, 7),
                     15.0 / 16 * BYTES / 50e9,
                     0.02,
                     "it copies them at 400 Gb/s");
}

RDMA_TEST(TimelyRanksOnSeveralLeavesRunARing)
{
    const std::string fatTree = R"("topology": {"kind": "fat-tree", "k": 4},)";
    for (const char* kind : {"all-reduce", "reduce-scatter", "all-gather"})
    {
        RDMA_EXPECT_NEAR(GetRest(fatTree, kind, "imbalance-tolerant", 8 << 20),
                         GetRest(fatTree, kind, "ring", 8 << 20),
                         0.05,
                         kind);
    }
}

RDMA_TEST(OnSeveralLeavesTheRingEndsAtALateRank)
{
    constexpr uint64_t BYTES = 24'000'000;
    for (const uint32_t late : {0, 11})
    {
        RDMA_EXPECT_NEAR(GetRest(R"("topology": {"kind": "fat-tree", "k": 4},)",
                                 "all-reduce",
                                 "imbalance-tolerant",
                                 BYTES,
                                 late),
                         BYTES / GOODPUT + 14 * 65536 / GOODPUT + 15 * 3e-6,
                         0.03,
                         "its buffer, and one slice's way along the ring");
    }
}

RDMA_TEST(UnderAProtocolCallsKeepUpWithTheOtherAlgorithms)
{
    const std::string servers =
        R"("topology": {"kind": "gpu-cluster", "preset": "a100", "servers": 8, "gpusPerServer": 2},)";
    for (const CollectiveKind kind :
         {CollectiveKind::REDUCE, CollectiveKind::BROADCAST, CollectiveKind::REDUCE_SCATTER})
    {
        for (const uint64_t bytes : {150'000, 3'500'000})
        {
            const double tolerant = GetRest(servers, ToString(kind), "imbalance-tolerant", bytes);
            for (const char* other :
                 {"ring", "direct", HasRoot(kind) ? "hierarchical" : "halving-doubling"})
            {
                NS_TEST_EXPECT_MSG_LT(tolerant,
                                      1.15 * GetRest(servers, ToString(kind), other, bytes),
                                      ToString(kind) << " of " << bytes << " against " << other);
            }
        }
    }
}

RDMA_TEST(LargeBalancedCallsWithARootKeepUpWithTheTree)
{
    for (const char* kind : {"reduce", "broadcast"})
    {
        for (const uint64_t bytes : {100'000, 700'000, 5'000'000})
        {
            NS_TEST_EXPECT_MSG_LT(GetRest(Star(16), kind, "imbalance-tolerant", bytes),
                                  1.15 * GetRest(Star(16), kind, "tree", bytes),
                                  kind << " of " << bytes);
        }
    }
}

RDMA_TEST(BundlesMakeASmallAllToAllFasterThanEitherOther)
{
    const auto getTime = [](const char* algorithm) {
        return RunSkewed("all-to-all", algorithm, "8KiB", "0").end.value().GetSeconds();
    };
    NS_TEST_EXPECT_MSG_LT(1.5 * getTime("imbalance-tolerant"),
                          std::min(getTime("direct"), getTime("pairwise")),
                          "15 bundles for 960 messages");
}

RDMA_TEST(RanksRunAheadOnlyAsFarAsTheBoardsHaveRoom)
{
    // Rank 0 is the slow one: the root of the reduce, and a reader of the broadcast.
    for (const char* call :
         {R"("collective": "reduce")", R"("collective": "broadcast", "root": 2)"})
    {
        for (const uint32_t messages : {0, 3})
        {
            const std::vector<CollectiveResult> calls =
                Simulate(
                    Star(4) +
                    Fill(
                        R"("attributes": {"ns3::rdma::BoardCollective::Size": %}, "jobs": [{"hosts": 4, "iterations": 8, "steps": [{"compute": ["1ms", 0, 0, 0]}, {%, "size": 100000, "algorithm": "imbalance-tolerant"}]}])",
                        messages * 100'000,
                        call))
                    .jobs.at(0)
                    .collectives;
            // The first to enter a call has left the one before, which had to find room.
            const uint32_t ahead = std::max(messages, 1U) + 1;
            RDMA_EXPECT_NEAR(calls.at(7).firstEntry.GetSeconds(),
                             calls.at(7 - ahead).end.value().GetSeconds(),
                             0.02,
                             call << " with room for " << messages);
        }
    }
}

} // namespace rdmatest::tolerant_suite
