// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-test-support.h"

using namespace ns3;
using namespace ns3::rdma;

namespace rdmatest::training_suite
{

Suite g_suite("gpu-rdma-training");

constexpr double GOODPUT = 100e9 / 8 * GetEfficiency(4096);

RunResults
Train(uint32_t hosts, const std::string& training)
{
    return Simulate(Star(hosts) + Fill(R"("jobs": [{"training": {%}}])", training));
}

RDMA_TEST(APipelineHasTheBubbleOfItsFormula)
{
    for (const auto& [stages, batches] : {std::pair{4, 8}, {4, 2}, {2, 1}, {1, 3}})
    {
        const JobResult job =
            Train(
                4,
                Fill(
                    R"("pipelineParallel": %, "microBatches": %, "layers": 8, "forward": "10ms", "activationSize": "20KB")",
                    stages,
                    batches))
                .jobs.at(0);
        RDMA_EXPECT_NEAR(job.GetTime().value().GetSeconds(),
                         (batches + stages - 1) * 8.0 / stages * 30e-3,
                         0.001,
                         stages << " stages");
        RDMA_EXPECT_NEAR(job.GetBusyShare().value(),
                         batches / (batches + stages - 1.0),
                         0.001,
                         stages << " stages");
    }
}

RDMA_TEST(BucketsOverlapTheBackwardPass)
{
    const auto getTime = [](const std::string& bucket) {
        return Train(
                   4,
                   Fill(
                       R"("dataParallel": 4, "layers": 10, "forward": "1ms", "gradientSize": "40MB", "algorithm": "ring", "bucketSize": "%")",
                       bucket))
                   .outcome.end.GetSeconds() -
               30e-3;
    };
    RDMA_EXPECT_NEAR(getTime("40MB"),
                     1.5 * 40e6 / GOODPUT,
                     0.02,
                     "one bucket waits for the last layer");
    RDMA_EXPECT_NEAR(getTime("4MB"), 1.5 * 4e6 / GOODPUT, 0.03, "only the last of ten is exposed");
}

RDMA_TEST(EachParallelismMovesItsVolume)
{
    const RunResults results = Train(
        24,
        R"("dataParallel": 4, "tensorParallel": 2, "pipelineParallel": 3, "expertParallel": 2, "layers": 7,
        "microBatches": 3, "forward": "1us", "activationSize": 1000, "expertsPerToken": 2, "gradientSize": 70000, "expertGradientSize": 140000, "bucketSize": 3000)");
    std::map<std::pair<CollectiveKind, uint32_t>, uint64_t> bytes;
    for (const CollectiveResult& call : results.jobs.at(0).collectives)
    {
        bytes[{call.kind, call.ranks}] += call.bytes;
    }
    constexpr uint64_t PER_GROUP = uint64_t{7} * 3 * 4 * 1000;
    RDMA_EXPECT(results.outcome.status == WorkStatus::DONE, results.jobs.at(0).problem);
    NS_TEST_EXPECT_MSG_EQ((bytes[{CollectiveKind::ALL_REDUCE, 4}]), 70000, "each gradient once");
    NS_TEST_EXPECT_MSG_EQ((bytes[{CollectiveKind::ALL_REDUCE, 2}]),
                          4 * PER_GROUP + 140000,
                          "tensors, and experts' gradients");
    NS_TEST_EXPECT_MSG_EQ((bytes[{CollectiveKind::ALL_TO_ALL, 2}]),
                          4 * PER_GROUP * 2 / 2,
                          "a tensor rank's half of the tokens");
    NS_TEST_EXPECT_MSG_EQ((bytes[{CollectiveKind::SEND_RECEIVE, 2}]),
                          uint64_t{8} * 2 * 3 * 2 * 1000 / 2,
                          "its half of the activations, over two boundaries, both ways");
}

RDMA_TEST(PlacementTakesFreeHostsAndKeepsTensorGroupsTogether)
{
    const Scenario scenario = Prepare(Star(32) + R"("jobs": [
        {"hosts": 4, "placement": "spread", "steps": [{"compute": 0}]},
        {"hosts": 3, "placement": "packed", "steps": [{"compute": 0}]},
        {"placement": "random", "training": {"tensorParallel": 4, "dataParallel": 4, "forward": 0, "activationSize": 0, "gradientSize": 0}}])");
    RDMA_EXPECT((scenario.jobs[0].hosts == std::vector<uint32_t>{0, 8, 16, 24}), "spread");
    RDMA_EXPECT((scenario.jobs[1].hosts == std::vector<uint32_t>{1, 2, 3}), "packed");
    const std::vector<uint32_t>& hosts = scenario.jobs[2].hosts;
    NS_TEST_EXPECT_MSG_EQ(std::set(hosts.begin(), hosts.end()).size(), 16, "each once");
    for (std::size_t i = 0; i < hosts.size(); ++i)
    {
        NS_TEST_EXPECT_MSG_EQ(hosts[i] % 8, 4 + i % 4, "only these runs of 4 are free");
    }
}

std::string
RefuseRanks(const std::string& second)
{
    return CatchSetupError([&] {
        Prepare(Star(3) + Fill(R"("jobs": [{"stepsByRank": [[%], [%], [%]]}])",
                               R"({"collective": "reduce", "size": 8})",
                               R"({"collective": "reduce", "size": 8})",
                               second));
    });
}

RDMA_TEST(ARankThatNeverJoinsOrDisagreesIsNamed)
{
    for (const auto& [steps, message] :
         {std::pair{R"({"compute": "1us"})", "rank 2 never joins the reduce of 8 bytes"},
          {R"({"collective": "reduce", "size": 9})", "rank 2 joins with reduce of 9 bytes"},
          {R"({"collective": "reduce", "size": 8, "root": 1})",
           "rank 2 joins with reduce of 8 bytes with root 1"},
          {R"({"collective": "reduce", "size": 8}, {"collective": "barrier"})",
           "rank 0 never joins the barrier"}})
    {
        RDMA_EXPECT(RefuseRanks(steps).find(message) != std::string::npos, RefuseRanks(steps));
    }
}

RDMA_TEST(RanksThatWaitForEachOtherEndTheRunAndAreNamed)
{
    const RunResults results = Simulate(Star(2) + R"("jobs": [{"stepsByRank": [
        [{"collective": "send-receive", "size": "1MB", "ranks": [0, 1]}, {"collective": "send-receive", "size": "1MB", "ranks": [1, 0]}],
        [{"collective": "send-receive", "size": "1MB", "ranks": [1, 0]}, {"collective": "send-receive", "size": "1MB", "ranks": [0, 1]}]]}])");
    RDMA_EXPECT(results.outcome.status == WorkStatus::DEADLOCK, "both send first");
    RDMA_EXPECT(results.jobs.at(0).problem.find("rank 1 never joined the send-receive") !=
                    std::string::npos,
                results.jobs.at(0).problem);
}

RDMA_TEST(ImbalanceIsSplitIntoInsideAndBetweenNodes)
{
    const auto measure = [](const std::string& compute) {
        return Simulate(
                   Star(2) +
                   Fill(
                       R"("jobs": [{"hosts": 2, "ranksPerHost": 2, "steps": [{"compute": %}, {"collective": "barrier"}]}])",
                       compute))
            .jobs.at(0)
            .collectives.at(0)
            .imbalance.value();
    };
    const auto is = [](const Skew& skew, int worst, int average) {
        return skew.worst == MicroSeconds(worst) && skew.average == MicroSeconds(average);
    };
    const Imbalance listed = measure(R"(["0us", "4us", "20us", "32us"])");
    RDMA_EXPECT(is(listed.overall, 32, 12) && is(listed.inside, 12, 4) &&
                    is(listed.between, 24, 12),
                "by hand");
    const Imbalance noisy = measure(R"("1ms", "hostJitter": "1ms")");
    RDMA_EXPECT(is(noisy.inside, 0, 0) && noisy.between.worst > Time(0),
                "a host's ranks share its noise");
}

} // namespace rdmatest::training_suite
