// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-fork-configs.h"

#include "rdma-attribute-setting.h"

#include "ns3/rdma-record-reader.h"
#include "ns3/rdma-units.h"

#include <algorithm>
#include <boost/json/value.hpp>
#include <map>
#include <string>

namespace ns3::rdma
{

namespace json = boost::json;

namespace
{

json::value&
GetAttributeOf(json::object& scenario, const std::string& name)
{
    return scenario.at("attributes").as_object()["ns3::rdma::" + name];
}

std::string
ParseBalancingMode(const std::string& text)
{
    const std::map<uint64_t, std::string> names{{0, "murmur-ecmp"},
                                                {2, "drill"},
                                                {3, "conga"},
                                                {6, "flowlet"},
                                                {9, "conweave"}};
    const auto name = names.find(ParseCount(text, 0, UINT32_MAX));
    if (name == names.end())
    {
        throw SetupError(text,
                         " is a scheme of some fork, and not known; 0 is ECMP, 2 DRILL, 3 CONGA, 6 "
                         "LetFlow and 9 ConWeave");
    }
    return name->second;
}

void
TranslateConWeaveTimers(ConfigFile& config, json::object& scenario)
{
    struct Timer
    {
        const char* key;
        const char* attribute;
        const char* microseconds;
    };

    for (const Timer& timer : {Timer{"CONWEAVE_REPLY_TIMEOUT_EXTRA", "ReplyMargin", "4"},
                               {"CONWEAVE_PATH_PAUSE_TIME", "PathPause", "8"},
                               {"CONWEAVE_EXTRA_VOQ_FLUSH_TIME", "FlushMargin", "32"},
                               {"CONWEAVE_DEFAULT_VOQ_WAITING_TIME", "TailWait", "500"},
                               {"CONWEAVE_TX_EXPIRY_TIME", "IdleTime", "1000"}})
    {
        const Time time = config.Parse(timer.key, timer.microseconds, [](const std::string& text) {
            return ParseTimeIn(text, "us");
        });
        // Zero would ask for the default.
        GetAttributeOf(scenario, Concat("ConWeave::", timer.attribute)) =
            Concat(std::max<int64_t>(1, time.GetNanoSeconds()), "ns");
    }
}

} // namespace

void
TranslateConWeaveConfig(ConfigFile& config, json::object& scenario)
{
    const std::string balancer = config.Parse("LB_MODE", "0", ParseBalancingMode);
    if (balancer != "murmur-ecmp")
    {
        scenario["loadBalancing"] = balancer;
    }
    const auto set = [&](const std::string& name, const json::value& value) {
        GetAttributeOf(scenario, name) = value;
    };
    // Its headers take no room on the wire.
    if (balancer == "conweave")
    {
        set("ConWeave::HeaderSize", 0);
        TranslateConWeaveTimers(config, scenario);
    }
    else if (balancer == "conga")
    {
        set("Conga::HeaderSize", 0);
        set("Conga::Gap", "100us");
        set("Conga::TimeConstant", "250us");
    }
    else if (balancer == "flowlet")
    {
        set("FlowletSwitching::Gap", "100us");
    }
    // Other forks have LB_MODE too, but the HPCC simulator's NICs and buffers.
    if (!config.Has("FLOWGEN_START_TIME") && !config.Has("FLOWGEN_STOP_TIME"))
    {
        return;
    }
    if (scenario.at("congestionControl") == "dcqcn-hpcc")
    {
        // The marks of duplicates count there too, and here their ACKs would be ignored.
        set("Dcqcn::NotifyInAcks", false);
        set("Dcqcn::CnpInterval", "0s");
        set("Dcqcn::NotifyInNaks", true);
        set("CongestionControl::AckPriority", "Control");
    }
    if (json::value& recovery = scenario.at("lossRecovery"); recovery != "go-back-0")
    {
        recovery = recovery == "go-back-n" ? "ns3::rdma::RepeatingGoBackN"
                                           : "ns3::rdma::RewindingSelectiveRepeat";
    }
    set("DynamicThreshold::LosslessAlpha", 0.0625);
}

bool
TranslatePowerTcpConfig(ConfigFile& config, json::object& scenario)
{
    const json::value* path = scenario.at("topology").as_object().if_contains("path");
    std::error_code error;
    if (scenario.at("congestionControl") != "hpcc" || path == nullptr ||
        !std::filesystem::is_regular_file(path->as_string().c_str(), error))
    {
        return false;
    }
    // Only those programs read "nodes switches tors links".
    if (RecordReader reader(path->as_string().c_str());
        !reader.Next() || reader.CountNumbers() != 4)
    {
        return false;
    }
    scenario["congestionControl"] = "powertcp";
    GetAttributeOf(scenario, "PowerTcp::TelemetrySize") = 42;
    GetAttributeOf(scenario, "PowerTcp::AdditiveStep") = "150Mbps";
    GetAttributeOf(scenario, "PowerTcp::FastReact") = config.GetFlag("FAST_REACT", true);
    GetAttributeOf(scenario, "PowerTcp::Target") =
        config.Parse("U_TARGET", "0.95", [](const std::string& text) {
            ParseAttribute("ns3::rdma::PowerTcp::Target", text);
            return text;
        });
    return true;
}

} // namespace ns3::rdma
