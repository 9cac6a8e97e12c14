// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-model-config.h"
#include "rdma-scenario-sections.h"

#include <boost/algorithm/string.hpp>

namespace ns3::rdma
{

namespace
{

/// Far above any published size.
constexpr uint32_t MAX_MODEL_SIZE = 1 << 24;

Transformer
ReadModelShape(const JsonField& field)
{
    Transformer model;
    const std::vector<std::pair<std::string, uint32_t*>> sizes{
        {"layers", &model.layers},
        {"hidden", &model.hidden},
        {"heads", &model.heads},
        {"vocabulary", &model.vocabulary},
        {"ffn", &model.ffn},
        {"kvHeads", &model.kvHeads},
        {"headSize", &model.headSize},
        {"window", &model.window},
        {"experts", &model.experts},
        {"expertsPerToken", &model.expertsPerToken},
        {"expertFfn", &model.expertFfn},
        {"sharedFfn", &model.sharedFfn},
        {"denseLayers", &model.denseLayers},
        {"kvRank", &model.kvRank},
        {"queryRank", &model.queryRank},
        {"ropeSize", &model.ropeSize},
        {"valueSize", &model.valueSize}};
    std::vector<std::string> keys(sizes.size());
    std::transform(sizes.begin(), sizes.end(), keys.begin(), [](const auto& size) {
        return size.first;
    });
    keys.insert(keys.end(), {"gated", "tiedEmbeddings"});
    field.AllowKeys(keys);
    for (const char* key : {"layers", "hidden", "heads"})
    {
        field.Get(key).AsCount(1, MAX_MODEL_SIZE);
    }
    field.Get("vocabulary", 51200).AsCount(1, MAX_MODEL_SIZE);
    for (const auto& [key, size] : sizes)
    {
        const std::optional<JsonField> given = field.Find(key);
        *size = given ? given->AsCount(0, MAX_MODEL_SIZE) : 0;
    }
    model.gated = field.Get("gated", false).AsBoolean();
    model.tiedEmbeddings = field.Get("tiedEmbeddings", false).AsBoolean();
    return model;
}

Transformer
ReadModel(const JsonField& field, const std::filesystem::path& folder)
{
    if (field.IsObject())
    {
        return ReadModelShape(field);
    }
    const std::map<std::string, Transformer> named = GetNamedModels();
    const std::string text = field.AsText();
    std::error_code error;
    if (named.count(boost::to_lower_copy(boost::trim_copy(text))) > 0 ||
        !(boost::iends_with(text, ".json") ||
          std::filesystem::is_regular_file(folder / text, error)))
    {
        try
        {
            return ReadChoice(field, named);
        }
        catch (const SetupError& unknown)
        {
            throw SetupError(unknown.what(), ", the path of a config.json, or a shape in { }");
        }
    }
    return field.Within([path = field.AsPath(folder)] { return ReadModelConfig(path); });
}

/// Without a model, the defaults of these keys would mean nothing, so they are not filled in.
void
ReadModelKeys(const JsonField& field, Training& training)
{
    const auto read = [&](const std::string& key, const boost::json::value& fallback) {
        return training.model ? std::optional(field.Get(key, fallback)) : field.Find(key);
    };
    if (const auto size = read("microBatchSize", 1))
    {
        training.microBatchSize = size->AsCount(1, MAX_RANKS);
    }
    if (const auto precision = read("precision", "bf16"))
    {
        training.precision =
            ReadChoice<Precision>(*precision, {{"bf16", Precision::BF16}, {"fp8", Precision::FP8}});
    }
    if (const auto flash = read("flashAttention", true))
    {
        training.flashAttention = flash->AsBoolean();
    }
    if (const auto overlap = read("tensorOverlap", training.sequenceParallel))
    {
        training.tensorOverlap = overlap->AsBoolean();
    }
    if (const auto skew = read("expertSkew", 0))
    {
        constexpr double MAX_SKEW = 10;
        training.expertSkew = skew->AsNumber(0, MAX_SKEW);
    }
    if (const auto type = field.Find("computeModel"))
    {
        training.computeModel = ObjectFactory(ReadPlugIn(*type,
                                                         {{"roofline", "ns3::rdma::ComputeModel"}},
                                                         ComputeModel::GetTypeId()));
    }
}

void
ReadTimesAndSizes(const JsonField& field, Training& training)
{
    // What a job needs has no default, since zero would pass for a fast network.
    const auto read = [&](const std::string& key, bool isNeeded) {
        return isNeeded && !training.model ? std::optional(field.Get(key)) : field.Find(key);
    };
    for (const auto& [key, time] : {std::pair{"forward", &training.forward},
                                    {"backward", &training.backward},
                                    {"optimizer", &training.optimizer}})
    {
        const std::optional<JsonField> given = read(key, time == &training.forward);
        *time = given ? given->AsTime() : *time;
    }
    training.jitter = field.Get("jitter", "0s").AsTime();
    const bool sendsActivations =
        std::max({training.tensorParallel, training.pipelineParallel, training.expertParallel}) > 1;
    for (const auto& [key, bytes, isNeeded] :
         {std::tuple{"activationSize", &training.activationBytes, sendsActivations},
          {"gradientSize", &training.gradientBytes, training.dataParallel > 1},
          {"expertGradientSize", &training.expertGradientBytes, false},
          {"bucketSize", &training.bucketBytes, false}})
    {
        const std::optional<JsonField> given = read(key, isNeeded);
        *bytes = given ? given->AsSize() : *bytes;
    }
    if (training.sharding == Sharding::FULL && field.Find("bucketSize"))
    {
        field.Get("bucketSize")
            .Refuse("this has no effect with sharding full, which reduces each layer on its own");
    }
}

} // namespace

Training
ReadTraining(const JsonField& field,
             const std::filesystem::path& folder,
             std::vector<std::string>& warnings)
{
    field.AllowKeys({"model",
                     "sequence",
                     "microBatchSize",
                     "globalBatchSize",
                     "dataParallel",
                     "tensorParallel",
                     "contextParallel",
                     "pipelineParallel",
                     "expertParallel",
                     "sequenceParallel",
                     "virtualStages",
                     "stageLayers",
                     "schedule",
                     "sharding",
                     "recompute",
                     "precision",
                     "flashAttention",
                     "tensorOverlap",
                     "expertSkew",
                     "computeModel",
                     "layers",
                     "microBatches",
                     "forward",
                     "backward",
                     "optimizer",
                     "jitter",
                     "activationSize",
                     "gradientSize",
                     "expertGradientSize",
                     "expertsPerToken",
                     "bucketSize",
                     "algorithm"});
    Training training;
    if (const std::optional<JsonField> model = field.Find("model"))
    {
        training.model = ReadModel(*model, folder);
    }
    for (const auto& [key, count] : {std::pair{"dataParallel", &training.dataParallel},
                                     {"tensorParallel", &training.tensorParallel},
                                     {"contextParallel", &training.contextParallel},
                                     {"pipelineParallel", &training.pipelineParallel},
                                     {"expertParallel", &training.expertParallel},
                                     {"virtualStages", &training.virtualStages}})
    {
        *count = field.Get(key, 1).AsCount(1, MAX_RANKS);
    }
    for (const auto& [key, count] : {std::pair{"layers", &training.layers},
                                     {"microBatches", &training.microBatches},
                                     {"expertsPerToken", &training.expertsPerToken},
                                     {"sequence", &training.sequence},
                                     {"globalBatchSize", &training.globalBatchSize}})
    {
        const std::optional<JsonField> given = field.Find(key);
        *count = given ? given->AsCount(1, MAX_MODEL_SIZE) : 0;
    }
    if (const std::optional<JsonField> list = field.Find("stageLayers"))
    {
        for (const JsonField& layers : list->AsList())
        {
            training.stageLayers.push_back(layers.AsCount(0, MAX_MODEL_SIZE));
        }
    }
    training.sequenceParallel = field.Get("sequenceParallel", false).AsBoolean();
    training.schedule =
        ReadChoice<PipelineSchedule>(field.Get("schedule", "1f1b"),
                                     {{"1f1b", PipelineSchedule::ONE_F_ONE_B},
                                      {"gpipe", PipelineSchedule::GPIPE},
                                      {"zero-bubble", PipelineSchedule::ZERO_BUBBLE},
                                      {"dualpipe", PipelineSchedule::DUAL_PIPE}});
    training.sharding = ReadChoice<Sharding>(
        field.Get("sharding", "none"),
        {{"none", Sharding::NONE}, {"optimizer", Sharding::OPTIMIZER}, {"full", Sharding::FULL}});
    training.recompute = ReadChoice<Recompute>(field.Get("recompute", "none"),
                                               {{"none", Recompute::NONE},
                                                {"selective", Recompute::SELECTIVE},
                                                {"full", Recompute::FULL}});
    ReadModelKeys(field, training);
    ReadTimesAndSizes(field, training);
    training.algorithm =
        ReadAlgorithm(field.Get("algorithm", "auto"),
                      training.sharding == Sharding::NONE ? CollectiveKind::ALL_REDUCE
                                                          : CollectiveKind::REDUCE_SCATTER);
    const double sequences = static_cast<double>(training.microBatches) * training.microBatchSize *
                             training.dataParallel;
    if (sequences > 0 && training.globalBatchSize > 0 && sequences != training.globalBatchSize)
    {
        warnings.push_back(Concat("microBatches wins over globalBatchSize, so an iteration has ",
                                  std::llround(sequences),
                                  " sequences and not ",
                                  training.globalBatchSize));
    }
    return training;
}

} // namespace ns3::rdma
