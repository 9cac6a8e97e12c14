// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-unused-settings.h"

#include "rdma-json-document.h"
#include "rdma-json-field.h"

#include "ns3/rdma-dctcp.h"
#include "ns3/rdma-rpc-stack.h"
#include "ns3/rdma-units.h"
#include "ns3/rdma-verbs-transport.h"

#include <algorithm>
#include <array>
#include <boost/algorithm/string.hpp>
#include <map>

namespace ns3::rdma
{

namespace json = boost::json;

namespace
{

/// The keys that some work has no use for.
constexpr std::array MECHANISM_KEYS{"ackEvery",
                                    "flowControl",
                                    "congestionControl",
                                    "lossRecovery",
                                    "egressMarking",
                                    "jobControl"};

constexpr const char* ONLY_TCP = "all work runs over iWARP or TCP, ";

/// The kinds of work that a scenario has.
struct WorkKinds
{
    bool verbs{false};
    bool verbsJob{false};
    bool fabricTcp{false};
    bool wanTcp{false};
    bool namesPriority{false};
};

/// A key, or the full name of an attribute.
struct UnusedSetting
{
    std::string name;
    std::string cause;
    bool isDefault{false};
};

WorkKinds
SurveyWork(const Scenario& scenario)
{
    WorkKinds work;
    const auto note = [&, verbs = VerbsTransport::GetTypeId()](const TypeId& type, bool isJob) {
        (type == verbs ? work.verbs : work.fabricTcp) = true;
        work.verbsJob = work.verbsJob || (isJob && type == verbs);
    };
    for (const Flow& flow : scenario.flows.GetFlows())
    {
        note(flow.transport, false);
        work.namesPriority = work.namesPriority || flow.priority;
    }
    for (const ScenarioJob& placed : scenario.jobs)
    {
        if (const auto* job = std::get_if<JobHelper>(&placed.job))
        {
            note(job->GetTransport(), true);
            continue;
        }
        const Federation& federation = std::get<FederatedHelper>(placed.job).GetFederation();
        note(federation.rpc.Create<RpcStack>()->GetTransport(federation.transport), true);
        work.wanTcp = work.wanTcp || federation.parties.size() > 1;
    }
    return work;
}

std::vector<UnusedSetting>
FindKeysOfVerbs(const JsonField& root, const Scenario& scenario, const WorkKinds& work)
{
    const JsonField attributes = root.Get("attributes");
    const auto getAttribute = [&](const std::string& name) {
        const std::optional<JsonField> field = attributes.Find(name);
        return field ? field->AsText() : "";
    };
    const auto is = [&](const std::string& key, const std::string& value) {
        return root.Get(key).AsText() == value;
    };
    std::vector<UnusedSetting> unused{
        {"ackEvery",
         Concat(ONLY_TCP, "whose ACKs follow ns3::TcpSocket::DelAckCount"),
         is("ackEvery", "8")},
        {"lossRecovery",
         Concat(ONLY_TCP,
                "whose recovery follows ns3::TcpSocketBase::Sack and "
                "ns3::TcpL4Protocol::RecoveryType"),
         is("lossRecovery", "go-back-n") || is("lossRecovery", "out-of-order")}};

    if (root.Find("pathSelection"))
    {
        unused.push_back({"pathSelection",
                          Concat(ONLY_TCP, "whose paths follow loadBalancing"),
                          is("pathSelection", "single") || scenario.transport == "uet"});
    }

    std::string control = getAttribute("ns3::rdma::StreamTransport::CongestionControl");
    control = control.empty() ? getAttribute("ns3::TcpL4Protocol::SocketType") : control;
    if ((is("congestionControl", "dctcp") ||
         is("congestionControl", Dctcp::GetTypeId().GetName())) &&
        (control.empty() || control == "ns3::TcpDctcp"))
    {
        control = "ns3::TcpDctcp";
    }
    else
    {
        unused.push_back({"congestionControl",
                          control.empty() ? Concat(ONLY_TCP,
                                                   "which take dctcp, null for Reno, or any class "
                                                   "of ns-3's in ns3::TcpL4Protocol::SocketType")
                                          : Concat(ONLY_TCP, "which an attribute gives ", control),
                          is("congestionControl", "dcqcn")});
    }
    // A user's own class may turn ECN on, as DCTCP does.
    const bool mayUseEcn =
        boost::iequals(getAttribute("ns3::TcpSocketBase::UseEcn"), "On") ||
        control == "ns3::TcpDctcp" ||
        (!control.empty() && TypeId::LookupByName(control).GetGroupName() != "Internet");
    if (!mayUseEcn)
    {
        unused.push_back({"egressMarking",
                          Concat(ONLY_TCP,
                                 "which use ECN only with the congestionControl dctcp, or with "
                                 "ns3::TcpSocketBase::UseEcn=On"),
                          is("egressMarking", "ecn")});
    }
    // Headroom comes out of a buffer of a given size, whoever uses it.
    const bool mayBeLossless =
        work.namesPriority ||
        std::any_of(scenario.attributes.begin(), scenario.attributes.end(), [](const auto& given) {
            return given.name == "ns3::rdma::Pfc::Priorities" ||
                   given.name == "ns3::rdma::CreditFlowControl::Priorities" ||
                   given.name == "ns3::rdma::IpDevice::Priority" ||
                   given.name == "ns3::rdma::Switch::BufferSize";
        });
    if (!mayBeLossless)
    {
        unused.push_back({"flowControl",
                          Concat(ONLY_TCP,
                                 "which are lossy unless a flow has a \"priority\", or "
                                 "ns3::rdma::Pfc::Priorities or "
                                 "ns3::rdma::CreditFlowControl::Priorities is 1"),
                          is("flowControl", "pfc")});
    }
    return unused;
}

/// @return Why an attribute is of no use without verbs, or else an empty string.
std::string
ExplainAttributeOfVerbs(const std::string& name)
{
    const std::string timeout = "ns3::rdma::StreamTransport::MinRto";
    const std::map<std::string, std::string> counterparts{
        {"ns3::rdma::Nic::AckEvery", "ns3::TcpSocket::DelAckCount"},
        {"ns3::rdma::Nic::Priority", "ns3::rdma::IpDevice::Priority"},
        {"ns3::rdma::Nic::ControlPriority", "ns3::rdma::IpDevice::Priority"},
        {"ns3::rdma::Nic::RetryCount", "ns3::rdma::StreamTransport::RetryCount"},
        {"ns3::rdma::Nic::AckTimeout", timeout},
        {"ns3::rdma::Nic::LosslessAckTimeout", timeout},
        {"ns3::rdma::Nic::LossyAckTimeout", timeout}};
    if (const auto found = counterparts.find(name); found != counterparts.end())
    {
        return Concat(ONLY_TCP, "which take ", found->second, " in its place");
    }
    const TypeId owner = TypeId::LookupByName(name.substr(0, name.rfind("::")));
    for (const TypeId& base :
         {CongestionControl::GetTypeId(), LossRecovery::GetTypeId(), JobControl::GetTypeId()})
    {
        if (owner == base || owner.IsChildOf(base))
        {
            return Concat(ONLY_TCP, "which take ns-3's own, as of ns3::TcpSocket");
        }
    }
    return "";
}

/// @return Why an attribute of TCP is of no use, or else an empty string.
std::string
ExplainAttributeOfTcp(const std::string& name, const JsonField& attributes, const WorkKinds& work)
{
    const std::string own = "ns3::rdma::StreamTransport::";
    const bool isOfNs3 = boost::starts_with(name, "ns3::Tcp") && !work.wanTcp;
    if (!work.fabricTcp && (isOfNs3 || boost::starts_with(name, own) ||
                            boost::starts_with(name, "ns3::rdma::TcpTransport::")))
    {
        return "no work has the transport iwarp or tcp; queue pairs follow congestionControl, "
               "lossRecovery, ackEvery and mtu";
    }
    for (const auto& [loser, winner] :
         {std::pair{"ns3::TcpL4Protocol::SocketType", "CongestionControl"},
          {"ns3::TcpSocketBase::MinRto", "MinRto"},
          {"ns3::TcpSocket::DataRetries", "RetryCount"}})
    {
        if (isOfNs3 && name == loser && attributes.Find(own + winner))
        {
            return Concat(own, winner, " is set too, and wins");
        }
    }
    return "";
}

/// @return Why an attribute is of no use to the chosen loss recovery, or else an empty string.
std::string
ExplainAttributeOfRecovery(const std::string& name, const JsonField& root)
{
    const std::string recovery = root.Get("lossRecovery").AsText();
    return name == "ns3::rdma::Nic::LossyAckTimeout" && (recovery == "rud" || recovery == "rod")
               ? Concat(recovery, " takes ns3::rdma::UnorderedDelivery::Timeout in its place")
               : "";
}

/// @return Why an attribute of the fast fidelities is of no use, or else an empty string.
std::string
ExplainAttributeOfFidelity(const std::string& name, const JsonField& attributes, Fidelity fidelity)
{
    const std::string checkShare = "ns3::rdma::Coordinator::CheckShare";
    if (fidelity == Fidelity::HYBRID || !boost::starts_with(name, "ns3::rdma::Coordinator::"))
    {
        return "";
    }
    if (fidelity == Fidelity::PACKET)
    {
        return "it needs the fidelity hybrid or flow";
    }
    return attributes.Find(checkShare) ? "" : "it needs the fidelity hybrid, or " + checkShare;
}

std::vector<UnusedSetting>
FindUnused(const JsonField& root, const Scenario& scenario)
{
    const WorkKinds work = SurveyWork(scenario);
    // A script may add its work later.
    if (!work.verbs && !work.fabricTcp)
    {
        return {};
    }
    std::vector<UnusedSetting> unused;
    if (!work.verbs)
    {
        unused = FindKeysOfVerbs(root, scenario, work);
    }
    if (!work.verbsJob && !scenario.jobControl.empty())
    {
        unused.push_back({"jobControl", "it needs a job over rocev2, infiniband or uet"});
    }
    const JsonField attributes = root.Get("attributes");
    std::set<std::string> seen;
    for (const AttributeSetting& setting : scenario.attributes)
    {
        // Those of presets and shorthands stand and fall with their keys.
        if (!attributes.Find(setting.name) || !seen.insert(setting.name).second)
        {
            continue;
        }
        const std::string cause =
            ExplainAttributeOfTcp(setting.name, attributes, work) +
            ExplainAttributeOfFidelity(setting.name, attributes, scenario.fidelity) +
            (work.verbs ? ExplainAttributeOfRecovery(setting.name, root)
                        : ExplainAttributeOfVerbs(setting.name));
        if (!cause.empty())
        {
            unused.push_back({setting.name, cause});
        }
    }
    return unused;
}

/// @return Whether a key's path, or an attribute's name, ends with this name.
bool
NamesSetting(const std::string& path, const std::string& name)
{
    return boost::iends_with("." + path, "." + name);
}

bool
IsOverridden(const ScenarioOverrides& overrides, const std::string& name)
{
    const auto names = [&](const auto& pair) { return NamesSetting(pair.first, name); };
    return std::any_of(overrides.keys.begin(), overrides.keys.end(), names) ||
           std::any_of(overrides.attributes.begin(), overrides.attributes.end(), names) ||
           std::any_of(overrides.inheritedDefaults.begin(),
                       overrides.inheritedDefaults.end(),
                       names);
}

bool
IsSwept(const ScenarioOverrides& overrides, const std::string& name)
{
    return std::any_of(overrides.swept.begin(), overrides.swept.end(), [&](const std::string& key) {
        return NamesSetting(key, name);
    });
}

} // namespace

UnusedSettings::UnusedSettings(json::value& document, const ScenarioOverrides& overrides)
    : m_document(document),
      m_overrides(overrides)
{
    const JsonField root(document, "");
    for (const char* key : MECHANISM_KEYS)
    {
        if (root.Find(key))
        {
            m_givenKeys.insert(key);
        }
    }
    m_wasSaved = root.Find("formatVersion") && root.Find("bufferPolicy") && root.Find("runAlone");
    m_hasAllKeys = m_givenKeys.size() == MECHANISM_KEYS.size();
    if (root.Find("pathSelection"))
    {
        m_givenKeys.insert("pathSelection");
    }
}

bool
UnusedSettings::Remove(Scenario& scenario)
{
    const JsonField root(m_document, "");
    const std::vector<UnusedSetting> unused = FindUnused(root, scenario);
    for (const auto& [name, cause, isDefault] : unused)
    {
        const bool isAttribute = boost::contains(name, "::");
        const bool isGiven = m_givenKeys.erase(name) > 0 || isAttribute;
        const bool servesOtherRuns =
            (boost::contains(name, "::Coordinator::")
                 ? IsOverridden(m_overrides, "fidelity")
                 : IsSwept(m_overrides, "transport") || IsSwept(m_overrides, "rpc")) &&
            !IsSwept(m_overrides, name);
        const bool isAsSaved =
            m_wasSaved && !IsOverridden(m_overrides, name) &&
            (isDefault || (m_hasAllKeys && !IsOverridden(m_overrides, "transport")));
        const JsonField field = (isAttribute ? root.Get("attributes") : root).Get(name);
        if (isGiven && !servesOtherRuns && !isAsSaved)
        {
            field.Refuse(QuoteInput(field.AsText()), " would have no effect: ", cause);
        }
        if (isGiven && !isDefault)
        {
            scenario.warnings.push_back(Concat(name, " has no effect, and is left out: ", cause));
        }
        SetJsonPath(m_document, isAttribute ? "attributes." + name : name, "null");
    }
    return !unused.empty();
}

} // namespace ns3::rdma
