// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-test-support.h"

#include "ns3/rdma-critical-path.h"

#include <numeric>
#include <random>

using namespace ns3;
using namespace ns3::rdma;

namespace rdmatest::diagnosis_suite
{

Suite g_suite("gpu-rdma-diagnosis");

constexpr double GOODPUT = 100e9 / 8 * GetEfficiency(4096);
constexpr std::array FIDELITIES{"packet", "hybrid", "flow"};

double
GetSeconds(const JobResult& job, Cause cause, uint32_t iteration = 0)
{
    return TimeStep(job.iterations.at(iteration).breakdown[cause]).GetSeconds();
}

std::string
NameFirst(const JobResult& job)
{
    return job.blame.empty() ? "" : job.blame.front().Describe();
}

RDMA_TEST(ALateRankIsWaitedForAndBlamed)
{
    for (const char* fidelity : FIDELITIES)
    {
        const JobResult job =
            Simulate(
                Star(4) +
                Fill(
                    R"("fidelity": "%", "jobs": [{"hosts": 4, "iterations": 2, "steps": [{"compute": ["1ms", "1ms", "5ms", "1ms"]},
            {"collective": "all-reduce", "algorithm": "ring", "size": "20MB", "dimension": "data"}]}])",
                    fidelity))
                .jobs.at(0);
        for (const uint32_t iteration : {0, 1})
        {
            RDMA_EXPECT_NEAR(GetSeconds(job, Cause::COMPUTE, iteration), 2e-3, 1e-9, fidelity);
            RDMA_EXPECT_NEAR(GetSeconds(job, Cause::LATE_PEER, iteration), 3e-3, 0.15, fidelity);
            RDMA_EXPECT_NEAR(GetSeconds(job, Cause::DATA, iteration),
                             1.5 * 20e6 / GOODPUT,
                             0.2,
                             fidelity);
        }
        NS_TEST_ASSERT_MSG_EQ(job.blame.size(), 1, "the links are healthy");
        NS_TEST_EXPECT_MSG_EQ(NameFirst(job), "gpu 2", fidelity);
        NS_TEST_EXPECT_MSG_EQ(job.blame.at(0).cost, MilliSeconds(8), fidelity);
    }
}

RDMA_TEST(OnlyTheCallThatHoldsComputeUpIsExposed)
{
    const JobResult job = Simulate(Star(4) + R"("jobs": [{"hosts": 4, "steps": [
        {"collective": "all-gather", "algorithm": "ring", "size": "20MB", "groups": [[0, 1], [2, 3]], "dimension": "data", "stream": 1},
        {"compute": "100us"},
        {"collective": "all-gather", "algorithm": "ring", "size": "40MB", "groups": [[0, 1], [2, 3]], "dimension": "tensor"},
        {"compute": "1ms"}]}])")
                              .jobs.at(0);
    RDMA_EXPECT_NEAR(GetSeconds(job, Cause::DATA), 0, 0, "it ends while the other still runs");
    RDMA_EXPECT_NEAR(GetSeconds(job, Cause::TENSOR),
                     30e6 / GOODPUT - 100e-6,
                     0.02,
                     "the two share a link");
}

RDMA_TEST(ASlowLinkCostsWhatItAddsToTheCalls)
{
    for (const char* fidelity : FIDELITIES)
    {
        const JobResult job =
            Simulate(
                Star(4) +
                Fill(
                    R"("fidelity": "%", "congestionControl": "none", "faults": [{"linkSlow": {"nic": 3}, "rate": "25Gbps"}],
            "jobs": [{"hosts": 4, "iterations": 3, "steps": [{"collective": "all-gather", "algorithm": "ring", "size": "8MB"}]}])",
                    fidelity))
                .jobs.at(0);
        NS_TEST_EXPECT_MSG_EQ(NameFirst(job), "link 3-4", fidelity);
        RDMA_EXPECT_NEAR(job.blame.at(0).cost.GetSeconds(),
                         3 * (4 - 1) * 6e6 / GOODPUT,
                         0.03,
                         fidelity);
    }
}

RDMA_TEST(AJobThatIsStoppedHasTheBlameOfWhatItDid)
{
    for (const char* fidelity : FIDELITIES)
    {
        const JobResult job =
            Simulate(
                Star(4) +
                Fill(
                    R"("fidelity": "%", "stop": "5ms", "faults": [{"linkSlow": {"nic": 1}, "rate": "25Gbps"}],
            "jobs": [{"hosts": 4, "iterations": 100, "steps": [{"collective": "all-reduce", "size": "2MB"}]}])",
                    fidelity))
                .jobs.at(0);
        RDMA_EXPECT(job.status == WorkStatus::STOPPED && NameFirst(job) == "link 1-4", fidelity);
    }
}

RDMA_TEST(ALinkThatOthersFillOrThatFailsIsBlamed)
{
    const std::string job =
        R"("jobs": [{"hosts": [0, 2], "iterations": 4, "steps": [{"collective": "all-gather", "algorithm": "ring", "size": "8MB"}]}])";
    for (const char* fidelity : FIDELITIES)
    {
        const std::string start =
            Fill(R"("fidelity": "%", "topology": {"kind": "dumbbell", "hostsPerSide": 2},)",
                 fidelity);
        NS_TEST_EXPECT_MSG_EQ(
            NameFirst(
                Simulate(Concat(start, R"("flows": [{"src": 1, "dst": 3, "size": "40MB"}],)", job))
                    .jobs.at(0)),
            "link 4-5",
            fidelity);
        NS_TEST_EXPECT_MSG_EQ(
            Simulate(
                Concat(
                    start,
                    R"("faults": [{"at": "100us", "linkDown": {"nic": 2}}, {"at": "2ms", "linkUp": {"nic": 2}}],)",
                    job))
                .jobs.at(0)
                .blame.at(0)
                .Describe(),
            "link 2-5",
            fidelity);
        RDMA_EXPECT(Simulate(start + job).jobs.at(0).blame.empty(), fidelity);
    }
}

RDMA_TEST(APlantedGpuOrLinkIsTheFirstCulpritAndTheCausesSum)
{
    for (uint32_t seed = 1; seed <= CountSeeds(8); ++seed)
    {
        std::mt19937 random(seed);
        const auto pick = [&random](const std::vector<std::string>& choices) {
            return choices[random() % choices.size()];
        };
        const std::string members = Concat(
            R"("topology": {"kind": "gpu-cluster", "preset": "h100", "servers": 8, "gpusPerServer": 2, "rate": "100Gbps"}, "seed": )",
            seed,
            R"(, "jobs": [{"iterations": 2, "training": {"model": {"layers": 4, "hidden": 256, "heads": 4, "vocabulary": 256}, "sequence": 512, "microBatches": 4, "jitter": "5us", "tensorParallel": 2, )",
            pick({R"("dataParallel": 8)",
                  R"("dataParallel": 4, "pipelineParallel": 2, "virtualStages": 2)",
                  R"("dataParallel": 4, "contextParallel": 2)",
                  R"("dataParallel": 4, "pipelineParallel": 2, "schedule": "zero-bubble")"}),
            R"(, "sharding": ")",
            pick({"none", "optimizer"}),
            R"(", "sequenceParallel": )",
            pick({"true", "false"}),
            "}}]");
        const uint32_t host = random() % 16;
        const bool isGpu = seed % 2 == 0;
        const bool isNvLink = random() % 3 == 0;
        const std::string fault =
            isGpu ? Fill(R"({"gpuSlow": %, "factor": %})", host, pick({"1.5", "2", "3"}))
                  : Fill(R"({"linkSlow": {"%": %}, "rate": "10Gbps"})",
                         isNvLink ? "nvlink" : "nic",
                         host);
        for (const char* fidelity : FIDELITIES)
        {
            const Scenario scenario =
                Prepare(Fill(R"("fidelity": "%", "faults": [%],)", fidelity, fault) + members);
            const JobResult job = ScenarioRun(scenario).Run().jobs.at(0);
            const std::string planted =
                isGpu ? Concat("gpu ", host) : Concat("link ", host, "-", scenario.faults.at(0).b);
            NS_TEST_EXPECT_MSG_EQ(NameFirst(job), planted, fidelity << fault << members);
            for (const IterationResult& iteration : job.iterations)
            {
                NS_TEST_EXPECT_MSG_EQ(TimeStep(std::accumulate(iteration.breakdown.begin(),
                                                               iteration.breakdown.end(),
                                                               Tick{0})),
                                      iteration.time.value(),
                                      members);
                RDMA_EXPECT(
                    *std::min_element(iteration.breakdown.begin(), iteration.breakdown.end()) >= 0,
                    members);
                RDMA_EXPECT(iteration.breakdown[Cause::OTHER] == 0, members);
            }
        }
    }
}

RDMA_TEST(ACriticalPathKeepsItsSumsWhenCopiesGoTheirOwnWays)
{
    std::mt19937 random(1); // NOLINT(cert-msc51-cpp,bugprone-random-generator-seed): it must repeat
    std::vector<std::pair<CriticalPath, std::map<uint32_t, Tick>>> paths(4);
    for (int step = 0; step < 20'000; ++step)
    {
        auto& [path, sums] = paths[random() % 4];
        const uint32_t subject = random() % 300;
        path.Add({subject, 0, 1, step, 0, 0});
        sums[subject] += step;
        if (random() % 50 == 0)
        {
            paths[random() % 4] = {path, sums};
        }
    }
    for (const auto& [path, sums] : paths)
    {
        std::map<uint32_t, Tick> listed;
        for (const CriticalPath::Item& item : path.List())
        {
            listed.emplace(item.subject, item.ticks);
        }
        RDMA_EXPECT(listed == sums, "as a plain map has them");
    }
}

} // namespace rdmatest::diagnosis_suite
