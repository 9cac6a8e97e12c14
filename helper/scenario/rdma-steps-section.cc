// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-scenario-sections.h"

#include "ns3/rdma-algorithm-choice.h"
#include "ns3/rdma-sliced-collective.h"
#include "ns3/rdma-tuner.h"
#include "ns3/rdma-workload.h"

#include <boost/algorithm/string/predicate.hpp>

namespace ns3::rdma
{

namespace
{

std::map<std::string, CollectiveKind>
GetKindNames()
{
    std::map<std::string, CollectiveKind> kinds;
    for (const CollectiveKind kind : GetCollectiveKinds())
    {
        kinds[ToString(kind)] = kind;
    }
    return kinds;
}

/// Those that are left out stay so, since their defaults follow the job and the topology.
LibraryWishes
ReadWishes(const JsonField& owner)
{
    LibraryWishes wishes;
    if (const std::optional<JsonField> library = owner.Find("library"))
    {
        wishes.tuner = TypeId::LookupByName(
            ReadPlugIn(*library,
                       {{"nccl", "ns3::rdma::NcclTuner"}, {"ideal", "ns3::rdma::IdealTuner"}},
                       Tuner::GetTypeId()));
    }
    if (const std::optional<JsonField> protocol = owner.Find("protocol"))
    {
        wishes.protocol = ReadChoice<Protocol>(*protocol,
                                               {{"auto", Protocol::NONE},
                                                {"ll", Protocol::LL},
                                                {"ll128", Protocol::LL128},
                                                {"simple", Protocol::SIMPLE}});
    }
    if (const std::optional<JsonField> channels = owner.Find("channels");
        channels && !boost::iequals(channels->AsText(), "auto"))
    {
        wishes.channels = channels->AsCount(1, SlicedCollective::MAX_CHANNELS);
    }
    return wishes;
}

ComputeTask
ReadCompute(const JsonField& step, uint32_t ranks)
{
    step.AllowKeys({"compute", "jitter", "hostJitter", "stream", "after"});
    const JsonField compute = step.Get("compute");
    const std::vector<Time> durations = ReadSeries(compute, &JsonField::AsTime);
    if (compute.IsList() && durations.size() != ranks)
    {
        compute.Refuse("expected a time for each of the ",
                       ranks,
                       " ranks, but found ",
                       durations.size());
    }
    return {durations, step.Get("jitter", "0s").AsTime(), step.Get("hostJitter", "0s").AsTime()};
}

std::shared_ptr<const RankLists>
ReadGroups(const JsonField& step, uint32_t ranks)
{
    const std::optional<JsonField> one = step.Find("ranks");
    const std::optional<JsonField> several = step.Find("groups");
    if (one && several)
    {
        step.Refuse(R"(give "ranks" or "groups", not both)");
    }
    if (!one && !several)
    {
        return nullptr;
    }
    auto groups = std::make_shared<RankLists>();
    for (const JsonField& list : one ? std::vector{*one} : several->AsList())
    {
        groups->emplace_back();
        for (const JsonField& rank : list.AsList())
        {
            groups->back().push_back(rank.AsCount(0, ranks - 1));
        }
    }
    if (groups->empty())
    {
        several->Refuse("expected at least one list of ranks");
    }
    return groups;
}

Call
ReadCall(const JsonField& step)
{
    const CollectiveKind kind = ReadChoice(step.Get("collective"), GetKindNames());
    const std::optional<JsonField> rows = step.Find("sizes");
    if (!rows)
    {
        // As in nccl-tests, a size or a root that a kind has no use for is allowed.
        const uint64_t bytes =
            (kind == CollectiveKind::BARRIER ? step.Get("size", 0) : step.Get("size")).AsSize();
        return {kind, kind == CollectiveKind::BARRIER ? 0 : bytes};
    }
    if (kind != CollectiveKind::ALL_TO_ALL || step.Find("size") || rows->AsList().empty())
    {
        rows->Refuse(R"(only an all-to-all takes these, in place of "size": a row for each rank)");
    }
    std::vector<std::vector<uint64_t>> sizes;
    for (const JsonField& row : rows->AsList())
    {
        sizes.emplace_back();
        for (const JsonField& size : row.AsList())
        {
            sizes.back().push_back(size.AsSize());
        }
    }
    return MakeUnevenAllToAll(std::move(sizes));
}

CollectiveTask
ReadCollective(const JsonField& step, uint32_t ranks)
{
    step.AllowKeys({"collective",
                    "library",
                    "algorithm",
                    "protocol",
                    "channels",
                    "size",
                    "sizes",
                    "root",
                    "ranks",
                    "groups",
                    "dimension",
                    "stream",
                    "after"});
    CollectiveTask task{ReadCall(step), {}, ReadGroups(step, ranks)};
    task.algorithm = ReadAlgorithm(step.Get("algorithm", "auto"), task.call.kind);
    task.wishes = ReadWishes(step);
    if (const std::optional<JsonField> dimension = step.Find("dimension"))
    {
        std::map<std::string, Dimension> names;
        for (uint8_t i = 0; i <= static_cast<uint8_t>(Dimension::OTHER); ++i)
        {
            names[ToString(Dimension{i})] = Dimension{i};
        }
        task.dimension = ReadChoice(*dimension, names);
    }
    if (const std::optional<JsonField> root = step.Find("root"))
    {
        const uint32_t place = root->AsCount(0, ranks - 1);
        task.call.root = HasRoot(task.call.kind) ? place : 0;
    }
    return task;
}

} // namespace

ObjectFactory
ReadAlgorithm(const JsonField& field, CollectiveKind kind)
{
    PlugInNames names = GetAlgorithmNames(kind);
    names.emplace("auto", "");
    const std::string type = ReadPlugIn(field, names, Collective::GetTypeId());
    return type.empty() ? ObjectFactory() : ObjectFactory(type);
}

TaskGraph
ReadSteps(const JsonField& field, uint32_t ranks)
{
    TaskGraph graph;
    for (const JsonField& step : field.AsList())
    {
        const bool isCompute = step.Find("compute").has_value();
        if (isCompute == step.Find("collective").has_value())
        {
            step.AllowKeys({"compute",
                            "jitter",
                            "hostJitter",
                            "collective",
                            "algorithm",
                            "size",
                            "sizes",
                            "root",
                            "ranks",
                            "groups",
                            "library",
                            "protocol",
                            "channels",
                            "dimension",
                            "stream",
                            "after"});
            step.Refuse(R"(a step needs either "compute" or "collective")");
        }
        TaskGraph::Task task =
            isCompute ? TaskGraph::Task(ReadCompute(step, ranks)) : ReadCollective(step, ranks);
        std::vector<uint32_t> after;
        if (const std::optional<JsonField> earlier = step.Find("after"))
        {
            for (const JsonField& number :
                 earlier->IsList() ? earlier->AsList() : std::vector{*earlier})
            {
                after.push_back(number.AsCount(0, UINT32_MAX));
            }
        }
        const std::optional<JsonField> stream = step.Find("stream");
        const uint32_t streamNumber = stream ? stream->AsCount(0, UINT32_MAX) : 0;
        step.Within([&] { graph.Append(std::move(task), streamNumber, after); });
    }
    return graph;
}

void
ReadLibrary(const JsonField& field, JobHelper& job)
{
    const LibraryWishes wishes = ReadWishes(field);
    if (wishes.tuner)
    {
        job.SetLibrary(wishes.tuner->GetName());
    }
    job.SetProtocol(wishes.protocol);
    job.SetChannels(wishes.channels);
    const std::optional<JsonField> algorithm = field.Find("algorithm");
    if (!algorithm)
    {
        return;
    }
    std::vector<std::string> kinds;
    PlugInNames names{{"auto", ""}};
    for (const auto& [name, kind] : GetKindNames())
    {
        kinds.push_back(name);
        names.merge(GetAlgorithmNames(kind));
    }
    if (algorithm->IsObject())
    {
        algorithm->AllowKeys(kinds);
    }
    const std::string forAll =
        algorithm->IsObject() ? "" : ReadPlugIn(*algorithm, names, Collective::GetTypeId());
    if (!forAll.empty() && forAll == algorithm->AsText())
    {
        job.SetAlgorithm(forAll);
        return;
    }
    // One short name may stand for another class in each kind of call.
    for (const auto& [name, kind] : GetKindNames())
    {
        const std::optional<JsonField> own =
            algorithm->IsObject()                                    ? algorithm->Find(name)
            : GetAlgorithmNames(kind).count(algorithm->AsText()) > 0 ? algorithm
                                                                     : std::nullopt;
        if (const ObjectFactory factory = own ? ReadAlgorithm(*own, kind) : ObjectFactory();
            factory.IsTypeIdSet())
        {
            job.SetAlgorithm(kind, factory.GetTypeId().GetName());
        }
    }
}

} // namespace ns3::rdma
