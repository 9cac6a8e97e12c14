// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-job-wiring.h"

#include "ns3/rdma-courier.h"
#include "ns3/rdma-port-chooser.h"
#include "ns3/rdma-switch-collective.h"
#include "ns3/rdma-switch.h"

#include <algorithm>
#include <set>

namespace ns3::rdma
{

Reach
FindReach(const RankDirectory& directory)
{
    // Hosts forward nothing. But if every port leads through switches to one host, and that has no
    // more ports than the others, then they all share those switches.
    const RankAddress& first = directory.ranks.front();
    const auto isBehindSwitches = [&first](const RankAddress& rank) {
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
    if (std::all_of(directory.ranks.begin(), directory.ranks.end(), isBehindSwitches))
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
