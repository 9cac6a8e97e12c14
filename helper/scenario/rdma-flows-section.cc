// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-scenario-sections.h"

#include "ns3/rdma-flow-file.h"

namespace ns3::rdma
{

namespace
{

Flow
ReadFlow(const JsonField& field, const Scenario& scenario)
{
    const Topology& topology = scenario.topology;
    field.AllowKeys({"src", "dst", "size", "start", "verb", "priority", "transport", "rate"});
    Flow flow{ReadHost(field.Get("src"), topology),
              ReadHost(field.Get("dst"), topology),
              field.Get("size").AsSize(),
              field.Get("start", "0s").AsTime()};
    const std::string verb = field.Get("verb", "write").AsChoice({"write", "send", "read"});
    flow.verb = verb == "read" ? Opcode::READ : verb == "send" ? Opcode::SEND : Opcode::WRITE;
    flow.transport = TypeId::LookupByName(ReadTransport(field, scenario));
    if (const std::optional<JsonField> priority = field.Find("priority"))
    {
        flow.priority = priority->AsCount(0, PRIORITIES - 1);
    }
    if (const std::optional<JsonField> rate = field.Find("rate"))
    {
        flow.rate = rate->AsRate();
        if (constexpr uint64_t LEAST = 1000; flow.rate.GetBitRate() < LEAST)
        {
            rate->Refuse("the least is 1kbps");
        }
    }
    return flow;
}

void
ReadFlowsFromFile(const JsonField& field, const std::filesystem::path& folder, Scenario& scenario)
{
    field.AllowKeys({"file", "dialect", "packetSize", "usePorts", "startUnit", "transport"});
    const std::string dialect =
        field.Get("dialect", "auto").AsChoice({"auto", "hpcc", "conweave", "ns3-rdma"});
    const std::string startUnit = field.Get("startUnit", "auto").AsChoice({"auto", "ps", "us"});
    const FlowFileOptions options{dialect == "hpcc"       ? FlowDialect::HPCC
                                  : dialect == "conweave" ? FlowDialect::CONWEAVE
                                  : dialect == "ns3-rdma" ? FlowDialect::NS3_RDMA
                                                          : FlowDialect::BY_FIELDS,
                                  field.Get("packetSize", 1000).AsCount(1, wire::MAX_MTU),
                                  field.Get("usePorts", false).AsBoolean(),
                                  startUnit == "auto" ? "" : startUnit};
    const JsonField name = field.Get("file");
    const std::filesystem::path path = name.AsPath(folder);
    FlowFile file = name.Within([&] { return ReadFlowFile(path, scenario.topology, options); });
    if (file.endlessLine && !scenario.stop)
    {
        name.Refuse(path.string(),
                    ", line ",
                    *file.endlessLine,
                    R"(: this flow has no end, so the scenario needs a "stop")");
    }
    scenario.flows = std::move(file.flows);
    scenario.flows.SetTransport(ReadTransport(field, scenario));
    scenario.topology.RemoveLinks({file.failedLinks.begin(), file.failedLinks.end()});
    WarnAndLeaveOut(file.warnings, scenario);
    scenario.leftOut.insert(scenario.leftOut.end(), file.leftOut.begin(), file.leftOut.end());
}

} // namespace

void
ReadFlowsSection(const JsonField& field, const std::filesystem::path& folder, Scenario& scenario)
{
    if (field.IsObject())
    {
        ReadFlowsFromFile(field, folder, scenario);
        return;
    }
    for (const JsonField& item : field.AsList())
    {
        item.Within([&, flow = ReadFlow(item, scenario)] { scenario.flows.Add(flow); });
    }
}

} // namespace ns3::rdma
