// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-circuit-tree.h"

#include "ns3/rdma-hash.h"
#include "ns3/rdma-outline.h"
#include "ns3/rdma-setup-error.h"
#include "ns3/rdma-switch.h"

#include <algorithm>
#include <map>

namespace ns3::rdma
{

namespace
{

const Outline*
GetNodeBehind(const LinkEnd& end)
{
    return &end.GetPeer().GetNode();
}

/// The switches on the routes from one of them to all members.
class CircuitTree
{
  public:
    /// @param salt It spreads different trees over parallel routes.
    CircuitTree(const Outline::Ends& members, uint64_t salt)
        : m_salt(salt)
    {
        Outline::Ends longest;
        for (const LinkEnd* member : members)
        {
            if (Outline::Ends path = Walk(GetNodeBehind(*members.front()), *member);
                path.size() > longest.size())
            {
                longest = std::move(path);
            }
        }
        const Outline* root = &longest[longest.size() / 2]->GetNode();
        m_uplinks[root] = nullptr;
        for (const LinkEnd* member : members)
        {
            for (const LinkEnd* down : Walk(root, *member))
            {
                m_uplinks.emplace(GetNodeBehind(*down), &down->GetPeer());
            }
        }
    }

    /// @return The ends that lead from a member up to the root, its own first.
    Outline::Ends Climb(const LinkEnd* member) const
    {
        Outline::Ends ends;
        for (const LinkEnd* up = member; up != nullptr; up = m_uplinks.at(GetNodeBehind(*up)))
        {
            ends.push_back(up);
        }
        return ends;
    }

  private:
    /// @return The ends that lead from a switch to a member.
    Outline::Ends Walk(const Outline* from, const LinkEnd& member) const
    {
        const uint32_t host = member.GetNode().GetId();
        Outline::Ends ends;
        while (ends.empty() || ends.back() != &member.GetPeer())
        {
            const std::vector<uint32_t> hops = Switch::Like(*from) != nullptr
                                                   ? Switch::PeekRoutes(*from, host)
                                                   : std::vector<uint32_t>();
            if (hops.empty())
            {
                throw SetupError("no switches join node ",
                                 host,
                                 " to the others that it would reduce with");
            }
            ends.push_back(from->GetEnds()[hops[HashPair(m_salt, ends.size()) % hops.size()]]);
            from = GetNodeBehind(*ends.back());
        }
        return ends;
    }

    uint64_t m_salt;
    std::map<const Outline*, const LinkEnd*> m_uplinks;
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
    Outline::Ends ends;
    for (const Courier* member : members)
    {
        const Outline::Ends& own =
            isNear ? member->GetHost().GetNvLinkEnds() : member->GetHost().GetEnds();
        if (own.size() != 1)
        {
            throw SetupError("rank ",
                             member->GetRank(),
                             " needs exactly one port to the switch that reduces for it");
        }
        ends.push_back(own.front());
    }
    const CircuitTree tree(ends, HashPair(circuit, ends.front()->GetNode().GetId()));

    std::map<const Outline*, std::vector<SwitchReducer::Leg>> legs;
    for (std::size_t i = 0; i < members.size(); ++i)
    {
        const std::size_t next = (i + 1) % members.size();
        const uint32_t host = ends[next]->GetNode().GetId();
        const uint32_t queuePair = members[i]->AddCircuit(circuit, *members[next]);
        Outline::Ends up = tree.Climb(ends[i]);
        Outline::Ends down = tree.Climb(ends[next]);
        while (up.back() == down.back())
        {
            up.pop_back();
            down.pop_back();
        }
        for (std::size_t hop = 1; hop < up.size(); ++hop)
        {
            legs[GetNodeBehind(*up[hop - 1])].push_back(
                {host, queuePair, up[hop]->GetPort(), true, true});
        }
        for (const LinkEnd* end : down)
        {
            legs[GetNodeBehind(*end)].push_back(
                {host, queuePair, end->GetPeer().GetPort(), end == down.back(), false});
        }
    }
    for (const auto& [node, own] : legs)
    {
        if (node->IsBuilt())
        {
            GetReducer(*Switch::Like(*node)).AddCircuit(reduction, own);
        }
    }
}

} // namespace ns3::rdma
