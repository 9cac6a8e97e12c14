// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-circuit-tree.h"

#include "ns3/rdma-hash.h"
#include "ns3/rdma-routing-table.h"
#include "ns3/rdma-setup-error.h"
#include "ns3/rdma-switch.h"

#include <algorithm>
#include <map>

namespace ns3::rdma
{

namespace
{

Switch*
GetSwitchBehind(const Port& port)
{
    return dynamic_cast<Switch*>(port.GetPeer().GetOwner());
}

/// The switches on the routes from one of them to all members.
class CircuitTree
{
  public:
    /// @param salt It spreads different trees over parallel routes.
    CircuitTree(const std::vector<Port*>& memberPorts, uint64_t salt)
        : m_salt(salt)
    {
        std::vector<Port*> longest;
        for (const Port* member : memberPorts)
        {
            if (std::vector<Port*> path = Walk(GetSwitchBehind(*memberPorts.front()), *member);
                path.size() > longest.size())
            {
                longest = std::move(path);
            }
        }
        auto* root = dynamic_cast<Switch*>(longest[longest.size() / 2]->GetOwner());
        m_uplinks[root] = nullptr;
        for (const Port* member : memberPorts)
        {
            for (Port* down : Walk(root, *member))
            {
                m_uplinks.emplace(GetSwitchBehind(*down), &down->GetPeer());
            }
        }
    }

    /// @return The ports from a member up to the root, its own first.
    std::vector<Port*> Climb(Port* member) const
    {
        std::vector<Port*> ports;
        for (Port* up = member; up != nullptr; up = m_uplinks.at(GetSwitchBehind(*up)))
        {
            ports.push_back(up);
        }
        return ports;
    }

  private:
    /// @return The egress ports from a switch to a member.
    std::vector<Port*> Walk(Switch* from, const Port& member) const
    {
        const uint32_t host = member.GetNode()->GetId();
        std::vector<Port*> ports;
        while (ports.empty() || ports.back() != &member.GetPeer())
        {
            const PortSet hops = from != nullptr ? from->GetRoutes().Lookup(host) : PortSet{};
            if (hops.size == 0)
            {
                throw SetupError("no switches join node ",
                                 host,
                                 " to the others that it would reduce with");
            }
            ports.push_back(PeekPointer(
                from->GetPorts()[hops.ports[HashPair(m_salt, ports.size()) % hops.size]]));
            from = GetSwitchBehind(*ports.back());
        }
        return ports;
    }

    uint64_t m_salt;
    std::map<const Switch*, Port*> m_uplinks;
};

SwitchReducer&
GetReducer(Switch& device)
{
    if (!device.GetPrograms().Find(SwitchReducer::GetTypeId()))
    {
        device.AddProgram(CreateObject<SwitchReducer>());
    }
    return dynamic_cast<SwitchReducer&>(*device.GetPrograms().Find(SwitchReducer::GetTypeId()));
}

} // namespace

void
BuildCircuit(uint32_t circuit, Reduction reduction, const std::vector<Courier*>& members)
{
    const bool isNear = members.front()->IsNear(members.back()->GetRank());
    std::vector<Port*> ports;
    for (const Courier* member : members)
    {
        const std::vector<Ptr<Port>>& own =
            isNear ? member->GetNic().GetNvLinkPorts() : member->GetNic().GetPorts();
        if (own.size() != 1)
        {
            throw SetupError("rank ",
                             member->GetRank(),
                             " needs exactly one port to the switch that reduces for it");
        }
        ports.push_back(PeekPointer(own.front()));
    }
    const CircuitTree tree(ports, HashPair(circuit, ports.front()->GetNode()->GetId()));

    std::map<Switch*, std::vector<SwitchReducer::Leg>> legs;
    for (std::size_t i = 0; i < members.size(); ++i)
    {
        const std::size_t next = (i + 1) % members.size();
        const uint32_t host = ports[next]->GetNode()->GetId();
        const uint32_t queuePair = members[i]->AddCircuit(circuit, *members[next]);
        std::vector<Port*> up = tree.Climb(ports[i]);
        std::vector<Port*> down = tree.Climb(ports[next]);
        while (up.back() == down.back())
        {
            up.pop_back();
            down.pop_back();
        }
        for (std::size_t hop = 1; hop < up.size(); ++hop)
        {
            legs[GetSwitchBehind(*up[hop - 1])].push_back({host, queuePair, up[hop], true, true});
        }
        for (Port* port : down)
        {
            legs[GetSwitchBehind(*port)].push_back(
                {host, queuePair, &port->GetPeer(), port == down.back(), false});
        }
    }
    for (const auto& [device, own] : legs)
    {
        GetReducer(*device).AddCircuit(reduction, own);
    }
}

} // namespace ns3::rdma
