// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-scenario-sections.h"

#include <boost/algorithm/string.hpp>
#include <set>

namespace ns3::rdma
{

std::string
ReadKind(const JsonField& field, const std::vector<std::string>& kinds)
{
    // Without a kind the other keys cannot be checked, but one of them may be it, mistyped.
    if (!field.Find("kind"))
    {
        field.Refuse("the key \"kind\" is missing among ",
                     boost::join(field.GetKeys(), ", "),
                     "; its choices are ",
                     boost::join(kinds, ", "));
    }
    return field.Get("kind").AsChoice(kinds);
}

std::string
ReadPlugIn(const JsonField& field, const PlugInNames& shortNames, const TypeId& base)
{
    std::string text = field.AsText();
    TypeId registered;
    if (boost::contains(text, "::") || TypeId::LookupByNameFailSafe(text, &registered))
    {
        field.Within([&] { LookUpPlugIn(text, base); });
        return text;
    }
    return ReadChoice(field, shortNames);
}

DataRate
ReadLinkRate(const JsonField& field)
{
    const DataRate rate = field.AsRate();
    if (rate.GetBitRate() < MIN_LINK_RATE || rate.GetBitRate() > MAX_LINK_RATE)
    {
        field.Refuse(field.AsText(), " is out of range; expected 1Mbps to 1000Tbps");
    }
    return rate;
}

std::string
ReadTransport(const JsonField& object, const Scenario& scenario)
{
    const std::optional<JsonField> own = object.Find("transport");
    const std::vector<std::string> onThisFabric =
        scenario.transport == "infiniband"
            ? std::vector<std::string>{"infiniband", "tcp"}
            : std::vector<std::string>{scenario.transport == "uet" ? "uet" : "rocev2",
                                       "iwarp",
                                       "tcp"};
    const std::string name = own ? own->AsChoice(onThisFabric) : scenario.transport;
    return name == "iwarp" ? "ns3::rdma::IwarpTransport"
           : name == "tcp" ? "ns3::rdma::TcpTransport"
                           : "ns3::rdma::VerbsTransport";
}

void
WarnAndLeaveOut(const std::vector<std::string>& notes, Scenario& scenario)
{
    scenario.warnings.insert(scenario.warnings.end(), notes.begin(), notes.end());
    scenario.leftOut.insert(scenario.leftOut.end(), notes.begin(), notes.end());
}

uint32_t
ReadHost(const JsonField& field, const Topology& topology)
{
    const uint64_t number = field.AsCount(0, UINT32_MAX);
    field.Within([&] { topology.CheckHost(number); });
    return static_cast<uint32_t>(number);
}

void
AppendHosts(const JsonField& list, const Topology& topology, std::vector<uint32_t>& hosts)
{
    std::set<uint32_t> seen(hosts.begin(), hosts.end());
    for (const JsonField& item : list.AsList())
    {
        hosts.push_back(ReadHost(item, topology));
        if (!seen.insert(hosts.back()).second)
        {
            item.Refuse("host ", hosts.back(), " is listed twice");
        }
    }
}

} // namespace ns3::rdma
