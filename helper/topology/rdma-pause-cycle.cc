// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-pause-cycle.h"

#include "ns3/rdma-processes.h"
#include "ns3/rdma-setup-error.h"
#include "ns3/rdma-switch.h"

#include <algorithm>
#include <map>
#include <set>

namespace ns3::rdma
{

namespace
{

/// A blocked port, and a port of the next switch that holds back frames from it.
struct Wait
{
    uint32_t port;
    uint32_t blocker;
};

/// Only the process that runs the next switch sees its queues.
std::vector<Wait>
ListWaits(const Outline::Ends& ends, const std::vector<uint32_t>& blocked)
{
    std::map<const LinkEnd*, uint32_t> numbers;
    for (uint32_t number = 0; !blocked.empty() && number < ends.size(); ++number)
    {
        numbers.emplace(ends[number], number);
    }
    std::vector<Wait> waits;
    for (const uint32_t number : blocked)
    {
        const LinkEnd& ingress = ends[number]->GetPeer();
        if (const Ptr<Switch> next = ingress.GetNode().GetObject<Switch>())
        {
            const auto blocker = std::find_if(
                next->GetPorts().begin(),
                next->GetPorts().end(),
                [&](const Ptr<Port>& egress) { return egress->IsHoldingBack(ingress.GetIndex()); });
            if (blocker != next->GetPorts().end())
            {
                waits.push_back({number, numbers.at(&(*blocker)->GetEnd())});
            }
        }
    }
    return Processes::Gather(waits);
}

std::vector<uint32_t>
ListBlockedPorts(const Outline::Ends& ends)
{
    std::vector<uint32_t> blocked;
    for (uint32_t number = 0; number < ends.size(); ++number)
    {
        const Port* port = ends[number]->GetPort();
        if (port != nullptr && port->GetBlocked() != 0 && Processes::Runs(port->GetNode()))
        {
            blocked.push_back(number);
        }
    }
    blocked = Processes::Gather(blocked);
    std::sort(blocked.begin(), blocked.end());
    return blocked;
}

std::vector<uint32_t>
FindPauseCycle(const Outline::Ends& ends)
{
    const std::vector<uint32_t> blocked = ListBlockedPorts(ends);
    std::map<uint32_t, uint32_t> blockers;
    for (const Wait& wait : ListWaits(ends, blocked))
    {
        blockers.emplace(wait.port, wait.blocker);
    }
    std::set<uint32_t> seen;
    for (uint32_t port : blocked)
    {
        std::vector<uint32_t> chain;
        for (; blockers.count(port) > 0 && seen.insert(port).second; port = blockers[port])
        {
            chain.push_back(port);
        }
        std::vector<uint32_t> cycle;
        for (auto member = std::find(chain.begin(), chain.end(), port); member != chain.end();
             ++member)
        {
            cycle.push_back(ends[*member]->GetNode().GetId());
        }
        if (!cycle.empty())
        {
            return cycle;
        }
    }
    return {};
}

} // namespace

std::string
DescribePauseCycle(const Outline::Ends& ends)
{
    const std::vector<uint32_t> cycle = FindPauseCycle(ends);
    std::string switches;
    for (const uint32_t node : cycle)
    {
        switches += Concat(node, " -> ");
    }
    return cycle.empty() ? ""
                         : Concat("flow control is deadlocked in the cycle of switches ",
                                  switches,
                                  cycle.front());
}

std::string
DescribeBlockedPort(const Outline::Ends& ends)
{
    for (const uint32_t number : ListBlockedPorts(ends))
    {
        if (const LinkEnd& end = *ends[number]; end.GetLink().IsUp())
        {
            return Concat("flow control never releases the link from node ",
                          end.GetNode().GetId(),
                          " to node ",
                          end.GetPeer().GetNode().GetId());
        }
    }
    return "";
}

} // namespace ns3::rdma
