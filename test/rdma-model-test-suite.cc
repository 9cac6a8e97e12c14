// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-test-support.h"

#include "ns3/config.h"
#include "ns3/double.h"
#include "ns3/rdma-compute-model.h"
#include "ns3/rdma-training.h"

#include <numeric>
#include <random>

using namespace ns3;
using namespace ns3::rdma;

namespace rdmatest::model_suite
{

Suite g_suite("gpu-rdma-model");

// A small dense model with grouped queries. A layer has 2 (128 + 32) 128 + 3 * 128 * 384 weights
// and two norms.
constexpr const char* DENSE =
    R"("layers": 4, "hidden": 128, "ffn": 384, "heads": 8, "kvHeads": 2, "vocabulary": 512, "gated": true)";
constexpr double LAYER_BYTES = 2 * (40'960 + 147'456 + 256);
constexpr double MODEL_BYTES = 4 * LAYER_BYTES + 2 * 2 * 512 * 128;
constexpr double ACTIVATIONS = 2 * 256 * 128;
constexpr const char* EXPERTS = R"(, "experts": 8, "expertsPerToken": 2, "expertFfn": 64)";

std::string
Describe(const std::string& training, const std::string& experts = "")
{
    return Fill(R"("jobs": [{"training": {"model": {%%}, "sequence": 256, %}}])",
                DENSE,
                experts,
                training);
}

JobResult
Train(const std::string& training, const std::string& experts = "", const std::string& more = "")
{
    return Simulate(Star(16) + more + Describe(training, experts)).jobs.at(0);
}

/// @return The sum of the sizes of the calls of all groups.
double
SumBytes(const JobResult& job, Dimension dimension, CollectiveKind kind)
{
    double bytes = 0;
    for (const CollectiveResult& call : job.collectives)
    {
        bytes += call.dimension == dimension && call.kind == kind
                     ? static_cast<double>(call.bytes * call.calls)
                     : 0;
    }
    return bytes;
}

RDMA_TEST(TensorCallsAreFourALayerAndTwoForTheEnds)
{
    const std::string layout = R"("tensorParallel": 2, "microBatches": 3)";
    const JobResult plain = Train(layout);
    RDMA_EXPECT_NEAR(SumBytes(plain, Dimension::TENSOR, CollectiveKind::ALL_REDUCE),
                     3 * 18 * ACTIVATIONS,
                     0,
                     "all-reduces");
    RDMA_EXPECT_NEAR(SumBytes(Train(layout + R"(, "recompute": "full")"),
                              Dimension::TENSOR,
                              CollectiveKind::ALL_REDUCE),
                     3 * 26 * ACTIVATIONS,
                     0,
                     "two more to recompute a layer");
    for (const char* more : {R"(, "sequenceParallel": true)",
                             R"(, "sequenceParallel": true, "tensorOverlap": false)",
                             R"(, "sequenceParallel": true, "schedule": "zero-bubble")"})
    {
        const JobResult job = Train(layout + more);
        for (const CollectiveKind kind :
             {CollectiveKind::ALL_GATHER, CollectiveKind::REDUCE_SCATTER})
        {
            RDMA_EXPECT_NEAR(SumBytes(job, Dimension::TENSOR, kind),
                             3 * 18 * ACTIVATIONS,
                             0,
                             "each half of an all-reduce with " << more);
        }
    }
    const JobResult given =
        Simulate(
            Star(2) +
            R"("jobs": [{"training": {"tensorParallel": 2, "sequenceParallel": true, "layers": 3, "forward": "1us", "activationSize": 1000}}])")
            .jobs.at(0);
    RDMA_EXPECT_NEAR(SumBytes(given, Dimension::TENSOR, CollectiveKind::ALL_GATHER),
                     3 * 4 * 1000,
                     0,
                     "with no model");
}

RDMA_TEST(ShardingMovesTheBytesOfZero)
{
    for (const auto& [sharding, allReduces, gathers, scatters] :
         {std::tuple{"none", 1, 0, 0}, {"optimizer", 0, 1, 1}, {"full", 0, 2 * 3, 3}})
    {
        const JobResult job =
            Train(Fill(R"("dataParallel": 4, "globalBatchSize": 12, "sharding": "%")", sharding));
        RDMA_EXPECT_NEAR(SumBytes(job, Dimension::DATA, CollectiveKind::ALL_REDUCE),
                         allReduces * MODEL_BYTES,
                         0,
                         sharding);
        RDMA_EXPECT_NEAR(SumBytes(job, Dimension::DATA, CollectiveKind::ALL_GATHER),
                         gathers * MODEL_BYTES,
                         0,
                         sharding);
        RDMA_EXPECT_NEAR(SumBytes(job, Dimension::DATA, CollectiveKind::REDUCE_SCATTER),
                         scatters * MODEL_BYTES,
                         0,
                         sharding);
    }
}

RDMA_TEST(FsdpFetchesTheNextLayerWhileItComputes)
{
    const JobResult job =
        Simulate(
            Star(4) +
            R"("jobs": [{"algorithm": "ring", "training": {"dataParallel": 4, "layers": 10, "forward": "1ms", "gradientSize": "40MB", "sharding": "full"}}])")
            .jobs.at(0);
    RDMA_EXPECT_NEAR(job.GetTime().value().GetSeconds() - 30e-3,
                     2 * 0.75 * 4e6 / (100e9 / 8 * GetEfficiency(4096)),
                     0.05,
                     "only the first gather and the last reduction are exposed");
}

RDMA_TEST(ContextExpertAndPipelineCallsMoveTheirVolumes)
{
    const JobResult context = Train(R"("contextParallel": 4)");
    constexpr double KEYS_AND_VALUES = 2 * 256 * 2 * 32;
    RDMA_EXPECT_NEAR(SumBytes(context, Dimension::CONTEXT, CollectiveKind::ALL_GATHER),
                     4 * 2 * KEYS_AND_VALUES,
                     0,
                     "in both passes");
    RDMA_EXPECT_NEAR(SumBytes(context, Dimension::CONTEXT, CollectiveKind::REDUCE_SCATTER),
                     4 * KEYS_AND_VALUES,
                     0,
                     "their gradients");
    RDMA_EXPECT_NEAR(SumBytes(context, Dimension::DATA, CollectiveKind::ALL_REDUCE),
                     MODEL_BYTES,
                     0,
                     "its ranks share weights");
    const std::string experts = R"("dataParallel": 4, "expertParallel": 4)";
    RDMA_EXPECT_NEAR(
        SumBytes(Train(experts, EXPERTS), Dimension::EXPERT, CollectiveKind::ALL_TO_ALL),
        4 * 4 * 2 * ACTIVATIONS,
        0,
        "four a layer, with two copies of each token");
    RDMA_EXPECT_NEAR(SumBytes(Train(experts + R"(, "precision": "fp8")", EXPERTS),
                              Dimension::EXPERT,
                              CollectiveKind::ALL_TO_ALL),
                     4 * 3 * 2 * ACTIVATIONS,
                     0,
                     "two of them in 8 bits");
    RDMA_EXPECT_NEAR(
        SumBytes(
            Train(
                R"("pipelineParallel": 2, "virtualStages": 2, "tensorParallel": 2, "microBatches": 2)"),
            Dimension::PIPELINE,
            CollectiveKind::SEND_RECEIVE),
        3 * 2 * 2 * ACTIVATIONS,
        0,
        "three boundaries, both ways");
}

RDMA_TEST(ASkewLoadsTheFirstExpertMost)
{
    // Under Zipf's law with the exponent 1, the first of eight has 1 / H(8) of all.
    const JobResult job =
        Train(R"("dataParallel": 8, "expertParallel": 8, "expertSkew": 1)", EXPERTS);
    const auto largest =
        std::max_element(job.collectives.begin(),
                         job.collectives.end(),
                         [](const auto& a, const auto& b) {
                             return std::pair(a.dimension == Dimension::EXPERT, a.bytes) <
                                    std::pair(b.dimension == Dimension::EXPERT, b.bytes);
                         });
    RDMA_EXPECT_NEAR(largest->bytes, 8 * 2 * ACTIVATIONS * 280 / 761, 0.001, "what it sends back");
    RDMA_EXPECT(job.iterations.at(0).breakdown[Cause::LATE_PEER] > 0, "the others wait for it");
}

RDMA_TEST(EachScheduleHasTheBubbleOfItsPaper)
{
    // In units of a stage's forward pass. The two halves of the backward pass take one each.
    for (const auto& [stages, batches] : {std::pair{2, 4}, {4, 8}, {4, 12}, {8, 24}})
    {
        const double gaps = stages - 1;
        for (const auto& [schedule, bubble] :
             {std::pair{R"("schedule": "1f1b")", 3 * gaps},
              {R"("schedule": "gpipe")", 3 * gaps},
              {R"("virtualStages": 3)", gaps},
              {R"("schedule": "gpipe", "virtualStages": 3)", gaps},
              {R"("schedule": "zero-bubble")", gaps},
              {R"("schedule": "dualpipe")", (stages / 2.0 - 1) * (3 + 2 - 3)}})
        {
            const JobResult job =
                Simulate(
                    Star(8) +
                    Fill(
                        R"("jobs": [{"training": {"pipelineParallel": %, "microBatches": %, "layers": %, "forward": "100ms", "activationSize": "20KB", %}}])",
                        stages,
                        batches,
                        3 * stages,
                        schedule))
                    .jobs.at(0);
            RDMA_EXPECT_NEAR(job.GetTime().value().GetSeconds(),
                             0.3 * (3 * batches + bubble),
                             0.001,
                             schedule << " on " << stages);
            RDMA_EXPECT_NEAR(1 - job.GetCauseShares().value().at(static_cast<int>(Cause::BUBBLE)),
                             3 * batches / (3 * batches + bubble),
                             0.001,
                             schedule << " on " << stages);
        }
    }
}

RDMA_TEST(TheEndsOfAModelGetFewerLayers)
{
    Training training;
    training.model = GetNamedModels().at("llama3-405b");
    training.pipelineParallel = 16;
    training.forward = Seconds(1);
    const auto countLayers = [&](uint32_t stage) {
        const std::shared_ptr<const TaskGraph> graph = MakeTrainingGraphs(training).at(stage);
        Time time;
        for (uint32_t task = 0; task < graph->GetSize(); ++task)
        {
            const auto* compute = std::get_if<ComputeTask>(&graph->GetTask(task));
            time += compute != nullptr ? compute->durations.front() : Time(0);
        }
        return time.GetSeconds() / 3;
    };
    for (uint32_t stage = 0; stage < 16; ++stage)
    {
        RDMA_EXPECT_NEAR(countLayers(stage), stage % 15 == 0 ? 7 : 8, 0, "stage " << stage);
    }
    training.pipelineParallel = 2;
    training.stageLayers = {100, 26};
    RDMA_EXPECT_NEAR(countLayers(1), 26, 0, "as given");
}

RDMA_TEST(MemoryFollowsTheFormulasOfZeroAndOfMegatron)
{
    Training training;
    training.model = GetNamedModels().at("gpt3-175b");
    training.dataParallel = 64;
    training.sequence = 1;
    const auto getBytes = [&training] {
        return static_cast<double>(
            MakeTrainingGraphs(training).front()->GetModelShare()->memoryBytes);
    };
    RDMA_EXPECT_NEAR(getBytes(), 16 * 174.6e9, 0.001, "16 bytes a weight");
    training.sharding = Sharding::OPTIMIZER;
    RDMA_EXPECT_NEAR(getBytes(), (4 + 12.0 / 64) * 174.6e9, 0.001, "ZeRO-1");
    training.sharding = Sharding::FULL;
    RDMA_EXPECT_NEAR(getBytes(),
                     (16.0 / 64 + 3 * 2.0 / 96) * 174.6e9,
                     0.005,
                     "ZeRO-3, and three layers whole");

    // The first stage has all layers' worth of one micro-batch. The paper's 34 includes 2 for
    // dropout.
    training.sharding = Sharding::NONE;
    training.tensorParallel = training.pipelineParallel = training.microBatches = 8;
    training.sequenceParallel = true;
    training.flashAttention = false;
    const double states = getBytes();
    training.sequence = 2048;
    constexpr double NUMBERS = 96.0 * 2048 * 12288 / 8;
    RDMA_EXPECT_NEAR(getBytes() - states,
                     NUMBERS * (32 + 5.0 * 96 * 2048 / 12288),
                     0.005,
                     "Korthikanti et al.");
    training.recompute = Recompute::SELECTIVE;
    RDMA_EXPECT_NEAR(getBytes() - states, NUMBERS * 32, 0.005, "without the scores");
}

/// Runs each product at 1 TFLOP/s, and all else in no time.
class ProductsOnly : public ComputeModel
{
  public:
    static TypeId GetTypeId()
    {
        static TypeId tid = TypeId("rdmatest::ProductsOnly")
                                .SetParent<ComputeModel>()
                                .AddConstructor<ProductsOnly>();
        return tid;
    }

    double GetSeconds(const Kernel& kernel, const GpuArithmetic& /* gpu */) const override
    {
        return kernel.flops / 1e12;
    }
};

NS_OBJECT_ENSURE_REGISTERED(ProductsOnly);

RDMA_TEST(TheKernelsHaveTheOperationsThatMfuCounts)
{
    const std::string gpu =
        R"("attributes": {"ns3::rdma::Gpu::PeakFlops": 1e12, "ns3::rdma::Gpu::OverlapSlowdown": 1},)";
    const std::string latent =
        R"({"layers": 3, "hidden": 512, "heads": 4, "vocabulary": 512, "kvRank": 64, "queryRank": 96, "ropeSize": 32, "experts": 8, "expertsPerToken": 2, "expertFfn": 64, "sharedFfn": 128, "denseLayers": 1})";
    for (const auto& [model, layout] :
         {std::pair{Fill("{%}", DENSE), R"("dataParallel": 1)"},
          {Fill("{%}", DENSE),
           R"("tensorParallel": 2, "contextParallel": 2, "pipelineParallel": 2)"},
          {latent, R"("tensorParallel": 2, "dataParallel": 2, "expertParallel": 2)"},
          {latent,
           R"("tensorParallel": 2, "dataParallel": 2, "expertParallel": 4, "expertSkew": 0.7)"}})
    {
        const JobResult job =
            Simulate(
                Star(8) + gpu +
                Fill(
                    R"("jobs": [{"training": {"model": %, "sequence": 256, "microBatchSize": 2, "flashAttention": false, "computeModel": "rdmatest::ProductsOnly", %}}])",
                    model,
                    layout))
                .jobs.at(0);
        RDMA_EXPECT_NEAR(job.GetMfu().value(),
                         job.GetBusyShare().value(),
                         0.003,
                         "it is at its peak whenever it computes, with " << layout);
    }
    const JobResult job = Train(R"("dataParallel": 2, "globalBatchSize": 6)");
    RDMA_EXPECT_NEAR(job.GetTokensPerSecond().value() * job.GetTime().value().GetSeconds(),
                     6 * 256,
                     1e-9,
                     "tokens");
}

RDMA_TEST(TheRooflineIsBoundByArithmeticOrByMemory)
{
    const auto gpu = CreateObjectWithAttributes<Gpu>("KernelTime", TimeValue(Time(0)));
    const auto model = CreateObject<ComputeModel>();
    const auto getRate = [&](double rows, double columns, double depth) {
        const double flops = 2 * rows * columns * depth;
        return flops / model->GetSeconds({Kernel::MATRIX, 0, flops, rows, columns, depth}, *gpu);
    };
    RDMA_EXPECT_NEAR(getRate(1 << 20, 1 << 20, 1 << 20),
                     gpu->peakFlops * gpu->matrixEfficiency,
                     0.001,
                     "a large product");
    RDMA_EXPECT(getRate(512, 512, 4096) < getRate(4096, 4096, 4096) / 4,
                "16 tiles leave most multiprocessors idle");
    RDMA_EXPECT(getRate(4097, 4096, 4096) < getRate(4096, 4096, 4096),
                "a row of tiles is nearly empty");
    RDMA_EXPECT_NEAR(model->GetSeconds({Kernel::ELEMENTWISE, 3.35e12}, *gpu),
                     1 / gpu->memoryEfficiency,
                     1e-9,
                     "memory");
    const std::string job = Describe(R"("dataParallel": 1)", EXPERTS);
    NS_TEST_EXPECT_MSG_EQ(
        Simulate(Star(2) + job).outcome.end,
        Simulate(R"("topology": {"kind": "gpu-cluster", "servers": 1, "preset": "h100"},)" + job)
            .outcome.end,
        "the default GPU is an H100");
}

RDMA_TEST(ACollectiveSlowsKernelsForAsLongAsItOverlapsThem)
{
    for (const uint64_t bytes : {10'000'000, 100'000'000})
    {
        Restart();
        Config::SetDefault("ns3::rdma::Gpu::OverlapSlowdown", DoubleValue(1.25));
        const Fabric fabric = MakePlainStar(2);
        ComputeTask compute{{Time(0)}};
        compute.kernels = std::make_shared<KernelWork>(
            KernelWork{CreateObject<ProductsOnly>(), {{{Kernel::MATRIX, 0, 4e9}}}});
        JobHelper helper("overlap");
        helper.AddStep(compute);
        helper.AddStep(CollectiveTask{{CollectiveKind::ALL_REDUCE, bytes}}, 1);
        const JobCollector collector(helper.Install(fabric.GetHosts()));
        Simulator::Run();
        const JobResult job = collector.GetResult();
        const double call = job.collectives.at(0).meanRankTime.value().GetSeconds();
        RDMA_EXPECT_NEAR(job.computeTime.GetSeconds(),
                         std::min(4e-3 + call / 5, 5e-3),
                         1e-4,
                         bytes);
        RDMA_EXPECT(collector.GetBlame().empty(), "that is healthy");
    }
}

RDMA_TEST(WhatIsGivenWinsOverTheModel)
{
    const std::string given =
        R"("tensorParallel": 2, "dataParallel": 2, "layers": 6, "optimizer": 0, "activationSize": 1000, "gradientSize": 6000, "forward": )";
    const JobResult job = Train(given + R"("1s")");
    RDMA_EXPECT_NEAR(job.computeTime.GetSeconds(), 6 * 3, 1e-4, "times");
    RDMA_EXPECT_NEAR(SumBytes(job, Dimension::TENSOR, CollectiveKind::ALL_REDUCE),
                     2 * 26 * 1000,
                     0,
                     "activations");
    RDMA_EXPECT_NEAR(SumBytes(job, Dimension::DATA, CollectiveKind::ALL_REDUCE),
                     6000,
                     0,
                     "gradients");
}

RDMA_TEST(AnyProductOfLayoutsEndsAtEveryFidelityWithTheSameBytes)
{
    for (uint32_t seed = 1; seed <= CountSeeds(12); ++seed)
    {
        std::mt19937 random(seed);
        const auto pick = [&random](const std::vector<std::string>& choices) {
            return choices[random() % choices.size()];
        };
        const std::string training = Concat(
            R"("microBatches": 8, "tensorParallel": )",
            pick({"1", "2"}),
            R"(, "sequenceParallel": )",
            pick({"true", "false"}),
            pick({R"(, "dataParallel": 2)",
                  R"(, "contextParallel": 2)",
                  R"(, "dataParallel": 2, "expertParallel": 2, "expertSkew": 0.6)",
                  R"(, "contextParallel": 2, "expertParallel": 2)"}),
            pick({"",
                  R"(, "pipelineParallel": 3)",
                  R"(, "pipelineParallel": 2, "virtualStages": 3)",
                  R"(, "pipelineParallel": 4, "schedule": "dualpipe")",
                  R"(, "pipelineParallel": 2, "schedule": "dualpipe")",
                  R"(, "pipelineParallel": 2, "virtualStages": 2, "schedule": "zero-bubble")",
                  R"(, "schedule": "zero-bubble")",
                  R"(, "pipelineParallel": 4, "schedule": "gpipe")"}),
            R"(, "sharding": ")",
            pick({"none", "optimizer", "full"}),
            R"(", "recompute": ")",
            pick({"none", "selective", "full"}),
            '"');
        const std::string members = Concat(
            R"("topology": {"kind": "gpu-cluster", "preset": "h100", "servers": 8, "gpusPerServer": 2)",
            pick({"",
                  R"(, "planes": 2)",
                  R"(, "railOnly": true)",
                  R"(, "nicsPerServer": 1)",
                  R"(, "sites": 2, "siteDelay": "20us")"}),
            "},",
            Describe(training, EXPERTS));
        const RunResults packets = Simulate(members);
        RDMA_EXPECT(packets.outcome.status == WorkStatus::DONE, members);
        for (const char* fidelity : {"flow", "hybrid"})
        {
            const RunResults fast = Simulate(Fill(R"("fidelity": "%",)", fidelity) + members);
            RDMA_EXPECT_NEAR(fast.outcome.end.GetSeconds(),
                             packets.outcome.end.GetSeconds(),
                             0.05,
                             fidelity << members);
            RDMA_EXPECT_NEAR(fast.totals.deliveredBytes,
                             packets.totals.deliveredBytes,
                             0.01,
                             fidelity << members);
        }
    }
}

RDMA_TEST(ALayoutThatDoesNotDivideNamesItsKeyAndWhatWouldFit)
{
    for (const auto& [training, message] :
         {std::pair{R"("tensorParallel": 3)",
                    "tensorParallel (3) must divide the model's 8 heads and 2 kvHeads; 1, 2, 4 or "
                    "8 would fit"},
          {R"("dataParallel": 4, "globalBatchSize": 10)",
           "globalBatchSize (10) must be a multiple of microBatchSize times dataParallel (4); 8 or "
           "12 would fit"},
          {R"("dataParallel": 12, "expertParallel": 3)",
           "expertParallel (3) must divide the model's 8 experts and the 12 ranks of a stage; 1, 2 "
           "or 4 would fit"},
          {R"("contextParallel": 3)", "contextParallel (3) must divide sequence (256); 1, 2, 4"},
          {R"("pipelineParallel": 2, "virtualStages": 2, "microBatches": 3)",
           "not 3; 2 or 4 would fit"},
          {R"("pipelineParallel": 3, "schedule": "dualpipe")",
           "pipelineParallel (3) must be even under dualpipe; 2 or 4 would fit"},
          {R"("pipelineParallel": 7)", "pipelineParallel times virtualStages may be at most 6"},
          {R"("pipelineParallel": 2, "stageLayers": [1, 2])", "needs 2 with the sum 4"}})
    {
        const std::string error =
            CatchSetupError([text = training] { Prepare(Star(16) + Describe(text, EXPERTS)); });
        RDMA_EXPECT(error.find(message) != std::string::npos, error);
    }
    const std::string error = CatchSetupError([] {
        Simulate(R"("topology": {"kind": "gpu-cluster", "servers": 1},)" +
                 Describe(R"("precision": "fp8")"));
    });
    RDMA_EXPECT(error.find("precision fp8 needs a GPU that has it") != std::string::npos, error);
}

} // namespace rdmatest::model_suite
