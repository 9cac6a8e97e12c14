// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-scenario-sections.h"

#include "ns3/rdma-host-pool.h"

namespace ns3::rdma
{

namespace
{

/// @return A link with the keys that a field has, and else the values of another.
WanLink
ReadWan(const JsonField& field, WanLink link)
{
    field.AllowKeys({"rate", "delay", "lossRate", "downAt", "upAt"});
    if (const std::optional<JsonField> rate = field.Find("rate"))
    {
        link.rate = ReadLinkRate(*rate);
    }
    if (const std::optional<JsonField> delay = field.Find("delay"))
    {
        link.delay = delay->AsTime();
    }
    if (const std::optional<JsonField> loss = field.Find("lossRate"))
    {
        link.lossRate = loss->AsNumber(0, 1);
    }
    if (const std::optional<JsonField> down = field.Find("downAt"))
    {
        link.downAt = down->AsTime();
        link.upAt.reset();
    }
    if (const std::optional<JsonField> up = field.Find("upAt"))
    {
        link.upAt = up->AsTime();
    }
    return link;
}

WanLink
ReadJobsWan(const JsonField& field)
{
    WanLink link = ReadWan(field, {});
    // Asking for a default writes it into the saved scenario.
    field.Get("rate", "100Mbps");
    field.Get("delay", "10ms");
    field.Get("lossRate", 0);
    return link;
}

Party
ReadParty(const JsonField& field,
          const Federation& federation,
          const Topology& topology,
          HostPool& pool,
          std::vector<uint32_t>& hosts)
{
    field.AllowKeys(
        {"name", "hosts", "compute", "jitter", "data", "resultSize", "encryptionRate", "wan"});
    const JsonField workers = field.Get("hosts");
    const std::size_t before = hosts.size();
    if (workers.IsList())
    {
        AppendHosts(workers, topology, hosts);
    }
    else
    {
        const uint32_t count = workers.AsCount(1, FederatedHelper::MAX_WORKERS);
        const std::vector<uint32_t> taken =
            workers.Within([&] { return pool.TakeOrShare(count, 1, hosts); });
        hosts.insert(hosts.end(), taken.begin(), taken.end());
    }
    Party party{
        field.Get("name", boost::json::value(std::to_string(federation.parties.size()))).AsText(),
        static_cast<uint32_t>(hosts.size() - before),
        ReadSeries(field.Get("compute"), &JsonField::AsTime),
        ReadSeries(field.Get("data"), &JsonField::AsSize),
        field.Get("jitter", "0s").AsTime(),
        field.Get("resultSize", 0).AsSize()};
    if (const std::optional<JsonField> rate = field.Find("encryptionRate"))
    {
        party.encryptionRate = rate->AsRate();
    }
    if (const std::optional<JsonField> wan = field.Find("wan"))
    {
        party.wan = ReadWan(*wan, federation.wan);
    }
    return party;
}

} // namespace

ScenarioJob
ReadFederatedJob(const JsonField& job, const Scenario& scenario, HostPool& pool)
{
    job.AllowKeys({"name", "start", "iterations", "transport", "federated"});
    Federation federation{
        job.Get("name", boost::json::value(Concat("job", scenario.jobs.size()))).AsText()};
    federation.start = job.Get("start", "0s").AsTime();
    federation.iterations = job.Get("iterations", 1).AsCount(1, JobPlan::MAX_ITERATIONS);
    federation.transport = TypeId::LookupByName(ReadTransport(job, scenario));
    federation.number = scenario.jobs.size() + 1;

    const JsonField field = job.Get("federated");
    field.AllowKeys(
        {"parties", "rpc", "querySize", "encryptionFactor", "wan", "arbiter", "optimizer"});
    federation.rpc = ObjectFactory(
        ReadPlugIn(field.Get("rpc", "rdma"),
                   {{"rdma", "ns3::rdma::RdmaRpcStack"}, {"grpc", "ns3::rdma::GrpcStack"}},
                   RpcStack::GetTypeId()));
    if (const std::optional<JsonField> own = job.Find("transport");
        own && field.Get("rpc").AsText() == "grpc" && own->AsText() != "tcp")
    {
        own->Refuse("grpc always runs over tcp; the rpc that takes this transport is rdma");
    }
    federation.queryBytes = field.Get("querySize", federation.queryBytes).AsSize();
    federation.encryptionFactor =
        field.Get("encryptionFactor", federation.encryptionFactor).AsNumber(1, 1e9);
    federation.wan = ReadJobsWan(field.Get("wan", boost::json::object()));
    federation.hasArbiter = field.Get("arbiter", false).AsBoolean();
    federation.hasOptimizer = field.Get("optimizer", false).AsBoolean();
    std::vector<uint32_t> hosts;
    for (const JsonField& party : field.Get("parties").AsList())
    {
        federation.parties.push_back(ReadParty(party, federation, scenario.topology, pool, hosts));
    }
    return {field.Within([&] { return FederatedHelper(federation); }), std::move(hosts)};
}

} // namespace ns3::rdma
