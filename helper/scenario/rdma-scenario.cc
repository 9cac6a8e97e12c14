// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-scenario.h"

#include "rdma-json-document.h"
#include "rdma-scenario-sections.h"
#include "rdma-unused-settings.h"

#include "ns3/boolean.h"
#include "ns3/rdma-rate-control-presets.h"
#include "ns3/rdma-result-folder.h"
#include "ns3/rdma-result-writers.h"
#include "ns3/rdma-text-file.h"
#include "ns3/rdma-units.h"
#include "ns3/rdma-wire-sizes.h"
#include "ns3/rng-seed-manager.h"

#include <boost/algorithm/string.hpp>

namespace ns3::rdma
{

namespace json = boost::json;

namespace
{

/// A scenario key that is short for an attribute.
struct Shorthand
{
    std::string key;
    std::string attribute;
    json::value fallback;
};

std::vector<Shorthand>
GetShorthands(bool isUet = false)
{
    return {{"mtu", "ns3::rdma::Port::Mtu", 4096},
            {"ackEvery", "ns3::rdma::Nic::AckEvery", isUet ? 4 : 8},
            {"lossRate", "ns3::rdma::Link::LossRate", 0}};
}

/// @return The overrides with each "[a,b]=[1,2]" as two.
ScenarioOverrides
SplitTuples(ScenarioOverrides overrides)
{
    const auto split = [](const std::string& text) {
        std::vector<std::string> parts{text};
        if (boost::starts_with(text, "[") && boost::ends_with(text, "]"))
        {
            boost::split(parts, text.substr(1, text.size() - 2), boost::is_any_of(","));
        }
        std::for_each(parts.begin(), parts.end(), [](std::string& part) { boost::trim(part); });
        return parts;
    };
    for (const auto& [key, text] : std::exchange(overrides.keys, {}))
    {
        const std::vector<std::string> keys = split(key);
        const std::vector<std::string> values =
            boost::starts_with(key, "[") ? split(text) : std::vector{text};
        if (keys.size() != values.size())
        {
            throw SetupError(key,
                             " needs ",
                             keys.size(),
                             " plain values in brackets, not ",
                             QuoteInput(text));
        }
        for (std::size_t i = 0; i < keys.size(); ++i)
        {
            overrides.keys.emplace_back(keys[i], values[i]);
        }
    }
    for (const std::string& key : std::exchange(overrides.swept, {}))
    {
        for (const std::string& part : split(key))
        {
            overrides.swept.insert(overrides.swept.end(), part);
        }
    }
    return overrides;
}

void
ApplyOverrides(json::value& root, const ScenarioOverrides& overrides)
{
    const auto set =
        [&](const std::string& option, const std::string& path, const std::string& text) {
            JsonField(root, option).Within([&] { SetJsonPath(root, path, text); });
        };
    for (const auto& [name, text] : overrides.inheritedGlobals)
    {
        const std::string key = name == "RngRun" ? "seed" : "rngSeed";
        if ((name == "RngRun" || name == "RngSeed") && !JsonField(root, "").Find(key))
        {
            set("NS_GLOBAL_VALUE", key, text);
        }
    }
    for (const auto& [name, text] : overrides.inheritedDefaults)
    {
        JsonField(root, "NS_ATTRIBUTE_DEFAULT: " + name).Within([&name = name, &text = text] {
            ParseAttribute(name, text);
        });
        set("NS_ATTRIBUTE_DEFAULT", "attributes." + name, text);
    }
    for (const auto& [key, text] : overrides.keys)
    {
        set("--set=" + key, key, text);
        for (const Shorthand& shorthand : GetShorthands())
        {
            if (boost::iequals(key, shorthand.key))
            {
                set("--set=" + key, "attributes." + shorthand.attribute, "null");
            }
        }
    }
    for (const auto& [name, text] : overrides.attributes)
    {
        set("--" + name, "attributes." + name, text);
    }
}

/// A preset's attributes become the scenario's first, so that the user's win.
void
ReadRateControl(const JsonField& field, Scenario& scenario)
{
    const std::map<std::string, RateControlPreset> presets = GetRateControlPresets();
    PlugInNames names;
    for (const auto& [name, preset] : presets)
    {
        names[name] = preset.type;
    }
    scenario.network.SetCongestionControl(ReadPlugIn(field, names, CongestionControl::GetTypeId()));
    if (const auto preset = presets.find(field.AsText()); preset != presets.end())
    {
        for (const auto& [name, value] : preset->second.attributes)
        {
            scenario.attributes.push_back(ParseAttribute(name, value));
        }
    }
}

/// @return The classes that a key names: one, or a list.
std::vector<JsonField>
ListPrograms(const JsonField& root, const std::string& key)
{
    const std::optional<JsonField> field = root.Find(key);
    return !field            ? std::vector<JsonField>{}
           : field->IsList() ? field->AsList()
                             : std::vector{*field};
}

/// @return Whether any of them reorders packets.
bool
ReadPrograms(const JsonField& root, RdmaHelper& network)
{
    bool reorders = false;
    for (const bool isOfSwitch : {true, false})
    {
        for (const JsonField& field :
             ListPrograms(root, isOfSwitch ? "switchProgram" : "endpointProgram"))
        {
            const std::string type = field.AsText();
            field.Within([&] {
                isOfSwitch ? network.AddSwitchProgram(type) : network.AddEndpointProgram(type);
            });
            reorders = reorders || ObjectFactory(type).Create<NodeProgram>()->Reorders();
        }
    }
    return reorders;
}

/// @return Whether senders spray.
bool
ReadPathSelection(const JsonField& root, Scenario& scenario)
{
    if (scenario.transport != "uet" && !root.Find("pathSelection"))
    {
        return false;
    }
    const std::optional<JsonField> recovery = root.Find("lossRecovery");
    const bool isOrdered = recovery && boost::iequals(recovery->AsText(), "rod");
    const std::string type = ReadPlugIn(root.Get("pathSelection", isOrdered ? "single" : "mixed"),
                                        {{"single", ""},
                                         {"oblivious", "ns3::rdma::ObliviousPaths"},
                                         {"bitmap", "ns3::rdma::BitmapPaths"},
                                         {"reps", "ns3::rdma::RepsPaths"},
                                         {"mixed", "ns3::rdma::MixedPaths"}},
                                        EndpointProgram::GetTypeId());
    if (!type.empty())
    {
        scenario.network.AddEndpointProgram(type);
    }
    return !type.empty();
}

void
ReadPaths(const JsonField& root, Scenario& scenario)
{
    const std::string balancer = ReadPlugIn(root.Get("loadBalancing", "ecmp"),
                                            {{"ecmp", "ns3::rdma::Ecmp"},
                                             {"murmur-ecmp", "ns3::rdma::MurmurEcmp"},
                                             {"flowlet", "ns3::rdma::FlowletSwitching"},
                                             {"spray", "ns3::rdma::PacketSpray"},
                                             {"adaptive", "ns3::rdma::AdaptiveRouting"},
                                             {"conga", "ns3::rdma::Conga"},
                                             {"conweave", "ns3::rdma::ConWeave"},
                                             {"drill", "ns3::rdma::Drill"}},
                                            LoadBalancer::GetTypeId());
    scenario.network.SetLoadBalancer(balancer);
    if (const std::optional<JsonField> routing = root.Find("routing"))
    {
        scenario.network.SetRouting(
            ReadPlugIn(*routing,
                       {{"shortest-paths", "ns3::rdma::ShortestPathRouting"}},
                       Routing::GetTypeId()));
    }
    const bool isUet = scenario.transport == "uet";
    const bool sprays = ReadPathSelection(root, scenario);
    const bool programReorders = ReadPrograms(root, scenario.network) || sprays;
    const bool reorders =
        programReorders || ObjectFactory(balancer).Create<LoadBalancer>()->Reorders();
    const JsonField recovery = root.Get("lossRecovery",
                                        isUet      ? "rud"
                                        : reorders ? "out-of-order"
                                                   : "go-back-n");
    scenario.network.SetLossRecovery(ReadPlugIn(
        recovery,
        {{"go-back-n", "ns3::rdma::GoBackN"},
         {"go-back-0", "ns3::rdma::GoBackZero"},
         {"selective", sprays ? "ns3::rdma::OutOfOrderPlacement" : "ns3::rdma::SelectiveRepeat"},
         {"out-of-order", "ns3::rdma::OutOfOrderPlacement"},
         {"rud", "ns3::rdma::UnorderedDelivery"},
         {"rod", "ns3::rdma::OrderedDelivery"}},
        LossRecovery::GetTypeId()));
    if (reorders && (boost::starts_with(recovery.AsText(), "go-back-") ||
                     (recovery.AsText() == "selective" && !sprays) || recovery.AsText() == "rod"))
    {
        scenario.warnings.push_back(Concat(sprays            ? "this pathSelection"
                                           : programReorders ? "a program"
                                                             : "this loadBalancing",
                                           " reorders packets, which ",
                                           recovery.AsText(),
                                           " takes for losses; see lossRecovery out-of-order"));
    }
}

void
ReadPlugIns(const JsonField& root, Scenario& scenario)
{
    RdmaHelper& network = scenario.network;
    scenario.transport =
        root.Get("transport", "rocev2").AsChoice({"rocev2", "infiniband", "uet", "iwarp", "tcp"});
    const bool isUet = scenario.transport == "uet";
    const bool isInfiniBand = scenario.transport == "infiniband";
    if (isInfiniBand)
    {
        network.UseInfiniBand();
    }
    // The keys below choose the rest of it.
    if (isUet)
    {
        network.SetPortAttribute("UltraEthernet", BooleanValue(true));
    }
    if ((isUet || root.Find("trimming")) && root.Get("trimming", true).AsBoolean())
    {
        if (!isUet)
        {
            root.Get("trimming").Refuse("only the transport uet answers a trimmed packet");
        }
        network.AddSwitchProgram("ns3::rdma::Trimmer");
    }
    scenario.jobControl = ReadPlugIn(root.Get("jobControl", "none"),
                                     {{"none", ""},
                                      {"jafc", "ns3::rdma::Jafc"},
                                      {"mltcp", "ns3::rdma::Mltcp"},
                                      {"static-priority", "ns3::rdma::StaticPriority"}},
                                     JobControl::GetTypeId());
    if (!scenario.jobControl.empty())
    {
        network.SetJobControl(scenario.jobControl);
    }
    network.SetFlowControl(ReadPlugIn(root.Get("flowControl",
                                               isInfiniBand ? "credit"
                                               : isUet      ? "none"
                                                            : "pfc"),
                                      {{"pfc", "ns3::rdma::Pfc"},
                                       {"credit", "ns3::rdma::CreditFlowControl"},
                                       {"none", "ns3::rdma::NoFlowControl"}},
                                      FlowControl::GetTypeId()));
    ReadRateControl(root.Get("congestionControl",
                             isInfiniBand ? "ib-cc"
                             : isUet      ? "nscc"
                                          : "dcqcn"),
                    scenario);
    ReadPaths(root, scenario);
    network.SetEgressScheduler(
        ReadPlugIn(root.Get("egressScheduler", isUet ? "header-share" : "ets"),
                   {{"header-share", "ns3::rdma::HeaderShareScheduler"},
                    {"ets", "ns3::rdma::EtsScheduler"},
                    {"strict-priority", "ns3::rdma::StrictPriorityScheduler"}},
                   EgressScheduler::GetTypeId()));
    network.SetEgressMarker(ReadPlugIn(root.Get("egressMarking", isUet ? "uet" : "ecn"),
                                       {{"uet", "ns3::rdma::UetMarker"},
                                        {"ecn", "ns3::rdma::EcnMarker"},
                                        {"none", "ns3::rdma::NoMarker"}},
                                       EgressMarker::GetTypeId()));
    network.SetBufferPolicy(
        ReadPlugIn(root.Get("bufferPolicy", isUet ? "uet" : "dynamic-threshold"),
                   {{"uet", "ns3::rdma::UetQueues"},
                    {"dynamic-threshold", "ns3::rdma::DynamicThreshold"},
                    {"static-threshold", "ns3::rdma::StaticThreshold"}},
                   BufferPolicy::GetTypeId()));
}

void
ReadAttributes(const JsonField& root, std::vector<AttributeSetting>& settings)
{
    const auto add = [&](const JsonField& field, const std::string& name) {
        settings.push_back(
            field.Within([&, text = field.AsText()] { return ParseAttribute(name, text); }));
    };
    for (const Shorthand& shorthand : GetShorthands(root.Get("transport").AsText() == "uet"))
    {
        const auto preset =
            std::find_if(settings.begin(), settings.end(), [&](const AttributeSetting& setting) {
                return setting.name == shorthand.attribute;
            });
        add(root.Get(shorthand.key,
                     preset != settings.end()
                         ? json::value(preset->value->SerializeToString(nullptr))
                         : shorthand.fallback),
            shorthand.attribute);
    }
    const JsonField attributes = root.Get("attributes", json::object());
    for (const std::string& name : attributes.GetKeys())
    {
        if (const std::optional<JsonField> field = attributes.Find(name))
        {
            add(*field, name);
            if (settings.back().name == "ns3::rdma::Link::DataRate" ||
                settings.back().name == "ns3::rdma::Link::Delay")
            {
                field->Refuse(
                    R"(the topology sets this for each link; use its "rate" and "delay")");
            }
        }
    }
}

/// Rings go round a failed NVLink, but a switch that reduces would wait for it.
void
AvoidNvlsIfNvLinksFail(Scenario& scenario)
{
    if (std::any_of(scenario.faults.begin(), scenario.faults.end(), [&](const Fault& fault) {
            return fault.up == false && scenario.topology.IsNvLink({fault.a, fault.b, {}, {}});
        }))
    {
        scenario.attributes.insert(scenario.attributes.begin(),
                                   ParseAttribute("ns3::rdma::Tuner::Nvls", "false"));
    }
}

std::string
ReadFileName(const JsonField& field)
{
    std::string name = field.AsText();
    if (!ResultFolder::CanHold(name))
    {
        field.Refuse(QuoteInput(name), " is not a plain file name, or is that of another result");
    }
    return name;
}

void
ReadOutputs(const JsonField& root, Scenario& scenario)
{
    if (const std::optional<JsonField> series = root.Find("timeSeries"))
    {
        series->AllowKeys({"interval", "nodes", "flows"});
        const JsonField interval = series->Get("interval", "10us");
        scenario.timeSeries = {interval.AsTime(), {}, series->Get("flows", false).AsBoolean()};
        if (scenario.timeSeries->interval < NanoSeconds(1))
        {
            interval.Refuse("the least is 1ns");
        }
        for (const JsonField& node : series->Get("nodes", json::array()).AsList())
        {
            scenario.timeSeries->nodes.insert(
                node.AsCount(0, scenario.topology.GetNodeCount() - 1));
        }
    }
    if (const std::optional<JsonField> messages = root.Find("messages"))
    {
        scenario.writesMessages = messages->AsBoolean();
    }
    if (const std::optional<JsonField> output = root.Find("hpccOutput"))
    {
        output->AllowKeys({"fct", "pfc", "nodeNumbers"});
        scenario.hpccOutput = {ReadFileName(output->Get("fct", "fct.txt")),
                               ReadFileName(output->Get("pfc", "pfc.txt")),
                               output->Get("nodeNumbers", false).AsBoolean()};
        if (scenario.hpccOutput->fct == scenario.hpccOutput->pfc)
        {
            output->Refuse("the two files need different names");
        }
    }
}

/// Reading left a null for each optional key that has no default.
void
EraseNulls(json::value& value) // NOLINT(misc-no-recursion): the parser limits depth
{
    if (json::object* object = value.if_object())
    {
        for (auto* member = object->begin(); member != object->end();)
        {
            EraseNulls(member->value());
            member = member->value().is_null() ? object->stable_erase(member) : member + 1;
        }
    }
    else if (json::array* list = value.if_array())
    {
        std::for_each(list->begin(), list->end(), EraseNulls);
    }
}

// A stored scenario with no such key reads as it did, and so keeps its fingerprint.
void
ReadFidelity(const JsonField& root, Scenario& scenario)
{
    const std::optional<JsonField> field = root.Find("fidelity");
    const std::string name = field ? field->AsChoice({"packet", "hybrid", "flow"}) : "packet";
    scenario.fidelity = name == "flow"     ? Fidelity::FLOW
                        : name == "hybrid" ? Fidelity::HYBRID
                                           : Fidelity::PACKET;
    if (scenario.fidelity == Fidelity::FLOW &&
        std::any_of(scenario.faults.begin(), scenario.faults.end(), [](const Fault& fault) {
            return fault.lossRate > 0.0;
        }))
    {
        field->Refuse("flow cannot model a fault's lossRate; use hybrid or packet");
    }
}

Scenario
ReadDocument(json::value& document,
             const std::filesystem::path& folder,
             const ScenarioOverrides& overrides)
{
    Scenario scenario;
    UnusedSettings unused(document, overrides);
    const JsonField root(document, "", &scenario.json);
    root.AllowKeys({"$schema",         "formatVersion", "seed",
                    "rngSeed",         "stop",          "fidelity",
                    "topology",        "transport",     "mtu",
                    "ackEvery",        "flowControl",   "congestionControl",
                    "lossRecovery",    "loadBalancing", "egressScheduler",
                    "egressMarking",   "bufferPolicy",  "switchBuffers",
                    "calibration",     "jobControl",    "switchProgram",
                    "endpointProgram", "routing",       "lossRate",
                    "flows",           "traffic",       "jobs",
                    "runAlone",        "faults",        "timeSeries",
                    "messages",        "hpccOutput",    "attributes",
                    "pathSelection",   "trimming"});
    // It is for editors, and its path would not hold from another folder.
    document.at("$schema") = nullptr;
    root.Get("formatVersion", FORMAT_VERSION).AsCount(1, FORMAT_VERSION);
    // ns-3 has 2^51 runs, and gives wrong streams past them.
    scenario.seed = root.Get("seed", 1).AsCount(0, (uint64_t{1} << 51) - 1);
    RngSeedManager::SetRun(scenario.seed);
    if (const std::optional<JsonField> rngSeed = root.Find("rngSeed"))
    {
        // Its generator aborts at its modulus.
        scenario.rngSeed = rngSeed->AsCount(1, 4'294'944'442);
        RngSeedManager::SetSeed(*scenario.rngSeed);
    }
    if (const std::optional<JsonField> stop = root.Find("stop"))
    {
        scenario.stop = stop->AsTime();
    }
    ReadPlugIns(root, scenario);
    ReadAttributes(root, scenario.attributes);
    ReadTopologySection(root.Get("topology"), folder, scenario);
    if (const std::optional<JsonField> buffers = root.Find("switchBuffers"))
    {
        ReadSwitchBuffers(*buffers, scenario.topology);
    }
    ReadFlowsSection(root.Get("flows", json::array()), folder, scenario);
    if (const std::optional<JsonField> traffic = root.Find("traffic"))
    {
        ReadTrafficSection(*traffic, folder, scenario);
    }
    ReadJobsSection(root.Get("jobs", json::array()), folder, scenario);
    scenario.runAlone = root.Get("runAlone", false).AsBoolean();
    ReadFaultsSection(root.Get("faults", json::array()), scenario);
    AvoidNvlsIfNvLinksFail(scenario);
    ReadFidelity(root, scenario);
    ReadOutputs(root, scenario);
    if (scenario.flows.GetFlows().empty() && scenario.jobs.empty())
    {
        scenario.warnings.emplace_back("the scenario has no flows and no jobs");
    }
    if (unused.Remove(scenario))
    {
        // The network is to be what a later reading of this document makes.
        Scenario without;
        ReadPlugIns(root, without);
        ReadAttributes(root, without.attributes);
        scenario.network = without.network;
        scenario.jobControl = without.jobControl;
        scenario.attributes = without.attributes;
        AvoidNvlsIfNvLinksFail(scenario);
        unused.Remove(scenario);
    }
    EraseNulls(document);
    scenario.json = PrintJson(document) + "\n";
    return scenario;
}

} // namespace

Scenario
ReadScenario(const std::string& text,
             const std::string& name,
             const std::filesystem::path& folder,
             const ScenarioOverrides& overrides)
{
    json::value document;
    JsonField(document, name).Within([&] { document = ParseJson(text); });
    const bool changed = !overrides.keys.empty() || !overrides.attributes.empty();
    const bool inherits =
        !overrides.inheritedDefaults.empty() || !overrides.inheritedGlobals.empty();
    const std::string origin = inherits  ? " with the command line and the environment"
                               : changed ? " with the command line"
                                         : "";
    return JsonField(document, name + origin).Within([&] {
        const ScenarioOverrides plain = SplitTuples(overrides);
        ApplyOverrides(document, plain);
        ReadCalibration(document, folder);
        return ReadDocument(document, folder, plain);
    });
}

Scenario
ReadScenarioFile(const std::filesystem::path& path, const ScenarioOverrides& overrides)
{
    Scenario scenario =
        ReadScenario(ReadTextFile(path), path.string(), path.parent_path(), overrides);
    scenario.json.SetSource(path);
    return scenario;
}

} // namespace ns3::rdma
