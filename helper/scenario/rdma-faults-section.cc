// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-scenario-sections.h"

#include "ns3/rdma-topology-roles.h"

#include <algorithm>
#include <boost/algorithm/string/join.hpp>

namespace ns3::rdma
{

namespace
{

/// @return The only one of some keys that an object has.
std::string
FindOnlyKey(const JsonField& field, const std::vector<std::string>& keys, const std::string& what)
{
    const auto isGiven = [&](const std::string& key) { return field.Find(key).has_value(); };
    if (std::count_if(keys.begin(), keys.end(), isGiven) != 1)
    {
        field.Refuse(what, " needs one of ", boost::join(keys, ", "));
    }
    return *std::find_if(keys.begin(), keys.end(), isGiven);
}

uint32_t
ReadNumber(const JsonField& field)
{
    return field.AsCount(0, UINT32_MAX);
}

class FaultReader
{
  public:
    explicit FaultReader(const Topology& topology)
        : m_topology(topology),
          m_roles(topology)
    {
    }

    Fault Read(const JsonField& field) const
    {
        // Each kind, and its other keys.
        static const std::map<std::string, std::vector<std::string>> KINDS{
            {"linkDown", {"index"}},
            {"linkUp", {"index"}},
            {"linkSlow", {"index", "rate"}},
            {"linkLoss", {"index", "lossRate"}},
            {"switchDown", {}},
            {"switchUp", {}},
            {"gpuSlow", {"factor"}}};
        std::vector<std::string>
            keys{"linkDown", "linkUp", "linkSlow", "linkLoss", "switchDown", "switchUp", "gpuSlow"};
        if (std::none_of(keys.begin(), keys.end(), [&](const std::string& key) {
                return field.Find(key);
            }))
        {
            std::vector<std::string> all{"at", "index", "rate", "lossRate", "factor"};
            all.insert(all.end(), keys.begin(), keys.end());
            field.AllowKeys(all);
        }
        const std::string kind = FindOnlyKey(field, keys, "a fault");
        keys = {"at", kind};
        keys.insert(keys.end(), KINDS.at(kind).begin(), KINDS.at(kind).end());
        field.AllowKeys(keys);
        const Time at = field.Get("at", "0s").AsTime();
        const JsonField place = field.Get(kind);
        if (kind == "gpuSlow")
        {
            return Fault::SlowGpu(at,
                                  ReadHost(place, m_topology),
                                  field.Get("factor").AsNumber(1, Gpu::MAX_SLOWDOWN));
        }
        if (kind == "switchDown" || kind == "switchUp")
        {
            return Fault::SetSwitchUp(at, ReadSwitch(place), kind == "switchUp");
        }
        const LinkEnds link = place.IsObject() ? ReadLinkRole(place) : ReadEnds(place);
        Fault fault{at, link.a, link.b, link.index};
        if (const std::optional<JsonField> index = field.Find("index"))
        {
            if (place.IsObject())
            {
                index->Refuse("a role names one link already");
            }
            fault.link = ReadNumber(*index);
        }
        if (kind == "linkSlow")
        {
            fault.rate = ReadLinkRate(field.Get("rate"));
        }
        else if (kind == "linkLoss")
        {
            fault.lossRate = field.Get("lossRate").AsNumber(0, 1);
        }
        else
        {
            fault.up = kind == "linkUp";
        }
        return fault;
    }

  private:
    LinkEnds ReadEnds(const JsonField& field) const
    {
        if (!field.IsList() || field.AsList().size() != 2)
        {
            field.Refuse(
                R"(expected the two nodes of a link, as in [0, 16], or a role, as in {"nic": 0})");
        }
        const auto readNode = [&](std::size_t end) {
            return static_cast<uint32_t>(
                field.AsList()[end].AsCount(0, m_topology.GetNodeCount() - 1));
        };
        const LinkEnds ends{readNode(0), readNode(1)};
        const auto joins = [&](const TopologyLink& link) {
            return std::minmax(link.a, link.b) == std::minmax(ends.a, ends.b);
        };
        if (std::none_of(m_topology.GetLinks().begin(), m_topology.GetLinks().end(), joins))
        {
            field.Refuse("no link joins nodes ", ends.a, " and ", ends.b);
        }
        return ends;
    }

    /// @param role One of "leaf", "leafOf", "spine" and "core".
    uint32_t ReadSwitchRole(const JsonField& field, const std::string& role) const
    {
        const uint32_t number = ReadNumber(field.Get(role));
        const uint32_t port = role == "leafOf" ? ReadNumber(field.Get("port", 0)) : 0;
        if (role != "leafOf" && field.Find("port"))
        {
            field.Get("port").Refuse("this is for leafOf");
        }
        return field.Within([&] {
            return role == "leafOf" ? m_roles.FindNic(number, port).b
                                    : m_roles.FindSwitch(role == "leaf"    ? TopologyRoles::LEAF
                                                         : role == "spine" ? TopologyRoles::SPINE
                                                                           : TopologyRoles::CORE,
                                                         number);
        });
    }

    uint32_t ReadSwitch(const JsonField& field) const
    {
        if (field.IsObject())
        {
            field.AllowKeys({"leaf", "leafOf", "spine", "core", "port"});
        }
        const uint32_t node =
            field.IsObject()
                ? ReadSwitchRole(
                      field,
                      FindOnlyKey(field, {"leaf", "leafOf", "spine", "core"}, "a switch"))
                : field.AsCount(0, m_topology.GetNodeCount() - 1);
        if (m_topology.GetRole(node) == Topology::Role::HOST)
        {
            field.Refuse("node ",
                         node,
                         R"( is a host; a switch can also be named, as in {"spine": 0})");
        }
        return node;
    }

    LinkEnds ReadLinkRole(const JsonField& field) const
    {
        field.AllowKeys(
            {"nic", "nvlink", "sites", "leaf", "leafOf", "spine", "core", "port", "uplink"});
        const std::string role =
            FindOnlyKey(field,
                        {"nic", "nvlink", "sites", "leaf", "leafOf", "spine", "core"},
                        "a link");
        if (role != "nic" && role != "nvlink" && role != "sites")
        {
            return field.Within([this,
                                 node = ReadSwitchRole(field, role),
                                 uplink = ReadNumber(field.Get("uplink"))] {
                return m_roles.FindUplink(node, uplink);
            });
        }
        if (const std::optional<JsonField> uplink = field.Find("uplink"))
        {
            uplink->Refuse("only a switch has uplinks");
        }
        const uint32_t port = ReadNumber(field.Get("port", 0));
        if (role != "sites")
        {
            return field.Within([&, host = ReadHost(field.Get(role), m_topology)] {
                return role == "nic" ? m_roles.FindNic(host, port) : m_roles.FindNvLink(host, port);
            });
        }
        const std::vector<JsonField> sites = field.Get(role).AsList();
        if (sites.size() != 2)
        {
            field.Get(role).Refuse("expected two sites, as in [0, 1]");
        }
        return field.Within([&, one = ReadNumber(sites[0]), other = ReadNumber(sites[1])] {
            return m_roles.FindSiteLink(one, other, port);
        });
    }

    const Topology& m_topology;
    TopologyRoles m_roles;
};

} // namespace

void
ReadFaultsSection(const JsonField& field, Scenario& scenario)
{
    if (field.AsList().empty())
    {
        return;
    }
    const FaultReader reader(scenario.topology);
    for (const JsonField& item : field.AsList())
    {
        scenario.faults.push_back(reader.Read(item));
    }
}

} // namespace ns3::rdma
