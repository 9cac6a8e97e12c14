// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-job-wiring.h"

#include "ns3/rdma-courier.h"
#include "ns3/rdma-outline.h"
#include "ns3/rdma-port-chooser.h"
#include "ns3/rdma-switch-collective.h"
#include "ns3/rdma-switch.h"

#include <algorithm>
#include <set>

namespace ns3::rdma
{

namespace
{

template <typename Find>
auto
AskEachRank(const RankDirectory& directory, Find find)
{
    return Outline::AskEach(
        directory.ranks.size(),
        [&](std::size_t rank) { return &directory.ranks[rank].courier->GetHost(); },
        [&](std::size_t rank) { return find(directory.ranks[rank]); });
}

} // namespace

void
ShareAddresses(RankDirectory& directory)
{
    std::vector<RankAddress> ranks =
        AskEachRank(directory, [](const RankAddress& address) { return address; });
    for (std::size_t rank = 0; rank < ranks.size(); ++rank)
    {
        ranks[rank].courier = directory.ranks[rank].courier;
    }
    directory.ranks = std::move(ranks);
}

Reach
FindReach(const RankDirectory& directory)
{
    // Hosts forward nothing. But if every port leads through switches to one host, and that has no
    // more ports than the others, then they all share those switches.
    const RankAddress& first = directory.ranks.front();
    const auto isBehindSwitches = [&first](const RankAddress& rank) -> uint8_t {
        const Nic& nic = rank.courier->GetNic();
        const std::vector<Ptr<Port>>& ports = nic.GetPorts();
        return rank.ports == first.ports &&
               std::all_of(ports.begin(),
                           ports.end(),
                           [](const Ptr<Port>& port) {
                               return dynamic_cast<Switch*>(port->GetPeer().GetOwner()) != nullptr;
                           }) &&
               (rank.node == first.node ||
                nic.GetPortChooser().GetBuiltRoutes().Peek(first.node).size() == rank.ports);
    };
    if (const std::vector<uint8_t> answers = AskEachRank(directory, isBehindSwitches);
        std::find(answers.begin(), answers.end(), 0) == answers.end())
    {
        return {};
    }
    return [&directory](uint32_t from, uint32_t to) {
        return directory.ranks[from].courier->Reaches(to);
    };
}

void
BuildCircuits(const JobPlan& plan, const RankDirectory& directory)
{
    std::set<std::pair<uint32_t, SwitchCollective::Circuit>> built;
    for (const JobPlan::CallForm& call : plan.GetForms())
    {
        const auto* algorithm = dynamic_cast<const SwitchCollective*>(call.algorithm);
        for (const auto circuit : {SwitchCollective::ISLAND_SUM,
                                   SwitchCollective::ISLAND_SPREAD,
                                   SwitchCollective::RAIL_SUM})
        {
            if (algorithm != nullptr &&
                algorithm->Uses(circuit, call.task->call, plan.GetGroup(call)) &&
                built.emplace(call.group, circuit).second)
            {
                SwitchCollective::Build(circuit, plan.GetGroup(call), directory);
            }
        }
    }
}

} // namespace ns3::rdma
