// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-fault-collector.h"

#include "ns3/rdma-coordinator.h"
#include "ns3/rdma-link.h"
#include "ns3/rdma-processes.h"
#include "ns3/rdma-threads.h"

#include <algorithm>
#include <tuple>
#include <utility>

namespace ns3::rdma
{

namespace
{

/// A frame that a fault hit, by the connection or the pair of hosts that it belongs to.
struct FaultHit
{
    uint32_t node;
    uint32_t number;
    Tick time; ///< Of an IP packet. It is NEVER for a queue pair.
    uint32_t fault;

    bool operator<(const FaultHit& other) const
    {
        return std::tie(node, number, time) < std::tie(other.node, other.number, other.time);
    }
};

struct HitFlow
{
    uint32_t fault;
    uint32_t flow;
};

/// An IP packet does not say whose it is, so it counts for each stream that its hosts then had.
void
AddHitFlows(const FlowSource& source,
            const std::vector<FlowResult>& flows,
            const std::vector<FaultHit>& hits,
            std::vector<HitFlow>& hitFlows)
{
    const TypeId verbs = VerbsTransport::GetTypeId();
    for (const FlowSource::Order& order : source.GetOrders())
    {
        const FlowResult& result = flows.at(order.flow);
        const Flow& flow = result.flow;
        FaultHit first{order.peer.node, order.peer.number, NEVER, 0};
        FaultHit last = first;
        if (flow.transport != verbs)
        {
            const auto [low, high] = std::minmax(flow.source, flow.destination);
            first = last = {low, high, flow.start.GetTimeStep(), 0};
            last.time = result.completionTime ? first.time + result.completionTime->GetTimeStep()
                                              : NEVER - 1;
        }
        std::set<uint32_t> faults;
        for (auto hit = std::lower_bound(hits.begin(), hits.end(), first);
             hit != hits.end() && !(last < *hit);
             ++hit)
        {
            if (faults.insert(hit->fault).second)
            {
                hitFlows.push_back({hit->fault, order.flow});
            }
        }
    }
}

/// Each lasts until the next one of its GPU.
void
EndSlowdowns(std::vector<FaultResult>& results, const Time& end)
{
    std::multimap<std::pair<uint32_t, Time>, FaultResult*> slowdowns;
    for (FaultResult& result : results)
    {
        if (result.fault.gpuSlowdown && result.end)
        {
            slowdowns.emplace(std::pair(result.fault.a, result.fault.at), &result);
        }
    }
    for (auto entry = slowdowns.begin(); entry != slowdowns.end(); ++entry)
    {
        const auto next = std::next(entry);
        entry->second->end = next != slowdowns.end() && next->first.first == entry->first.first
                                 ? next->first.second
                                 : end;
    }
}

} // namespace

std::string
FaultResult::GetKind() const
{
    if (fault.up)
    {
        return std::string(fault.a == fault.b ? "switch" : "link") + (*fault.up ? "Up" : "Down");
    }
    return fault.gpuSlowdown ? "gpuSlow" : fault.rate ? "linkSlow" : "linkLoss";
}

FaultCollector::FaultCollector(const Fabric& fabric,
                               const std::vector<Fault>& faults,
                               ApplicationContainer applications)
    : m_faults(faults),
      m_applications(std::move(applications))
{
    std::map<const LinkEnd*, Watch*> watches;
    for (uint32_t number = 0; number < faults.size(); ++number)
    {
        const Fault& fault = faults[number];
        for (const Ptr<Link>& link : FindLinks(fabric, fault))
        {
            for (const LinkEnd& end : link->GetEnds())
            {
                Watch*& watch = watches[&end];
                if (watch == nullptr)
                {
                    watch = &m_watches.emplace_back(Watch{link->GetBitRate(), {}, {}, {}});
                    if (end.GetPort() != nullptr)
                    {
                        Listen(*end.GetPort(), *watch);
                    }
                }
                for (const auto& [sets, history] : {std::pair{fault.up.has_value(), &watch->state},
                                                    {fault.rate.has_value(), &watch->rate},
                                                    {fault.lossRate.has_value(), &watch->loss}})
                {
                    if (sets)
                    {
                        history->insert_or_assign(fault.at.GetTimeStep(), Toll{number});
                    }
                }
            }
        }
    }
    if (const Ptr<Coordinator> coordinator =
            !faults.empty() ? Coordinator::Of(fabric.GetNodes().Get(0)) : nullptr)
    {
        coordinator->TraceConnectWithoutContext(
            "Cross",
            Callback<void, const Port&, const Frame&>(
                [watches](const Port& port, const Frame& frame) {
                    if (const auto watch = watches.find(&port.GetEnd());
                        watch != watches.end() && port.GetBitRate() < watch->second->fullRate)
                    {
                        Charge(watch->second->rate, frame, false);
                    }
                }));
    }
}

void
FaultCollector::Listen(Port& port, Watch& watch)
{
    const Threads::SafeSinks safe;
    const auto connect = [&](const std::string& source, auto sink) {
        port.TraceConnectWithoutContext(source, Callback<void, const Frame&>(sink));
    };
    connect("Tx", [&port, &watch](const Frame& frame) {
        if (port.GetBitRate() < watch.fullRate)
        {
            Charge(watch.rate, frame, false);
        }
    });
    connect("Loss", [&port, &watch](const Frame& frame) {
        Charge(port.IsLinkUp() ? watch.loss : watch.state, frame, true);
    });
    // On a link that is up, it is the watchdog's doing.
    connect("Discard", [&port, &watch](const Frame& frame) {
        if (!port.IsLinkUp())
        {
            Charge(watch.state, frame, true);
        }
    });
}

void
FaultCollector::Charge(History& history, const Frame& frame, bool isDrop)
{
    const Tick now = GetNowTicks();
    const auto next = history.upper_bound(now);
    if (next == history.begin())
    {
        return;
    }
    Toll& toll = std::prev(next)->second;
    toll.drops += isDrop ? 1 : 0;
    if (frame.kind == FrameKind::IP)
    {
        toll.packets.emplace_back(std::minmax(frame.source, frame.destination), now);
    }
    else if (!IsLinkControl(frame.kind) && frame.kind != FrameKind::CONTROL)
    {
        toll.queuePairs.insert(
            {{frame.source, frame.sourceQp}, {frame.destination, frame.destinationQp}});
    }
}

std::vector<FaultResult>
FaultCollector::GetResults(const std::vector<FlowResult>& flows, const Time& end) const
{
    std::vector<FaultResult> results;
    results.reserve(m_faults.size());
    for (const Fault& fault : m_faults)
    {
        results.push_back({fault, fault.at <= end ? std::optional(fault.at) : std::nullopt});
    }
    EndSlowdowns(results, end);
    std::vector<uint64_t> drops(m_faults.size());
    std::vector<FaultHit> hits;
    for (const Watch& watch : m_watches)
    {
        for (const History* history : {&watch.state, &watch.rate, &watch.loss})
        {
            Time until = end;
            for (auto entry = history->rbegin(); entry != history->rend(); ++entry)
            {
                const Toll& toll = entry->second;
                if (std::optional<Time>& known = results[toll.fault].end)
                {
                    known = std::max(*known, std::exchange(until, TimeStep(entry->first)));
                }
                drops[toll.fault] += toll.drops;
                for (const auto& [node, number] : toll.queuePairs)
                {
                    hits.push_back({node, number, NEVER, toll.fault});
                }
                for (const auto& [hosts, time] : toll.packets)
                {
                    hits.push_back({hosts.first, hosts.second, time, toll.fault});
                }
            }
        }
    }
    drops = Processes::Gather(std::move(drops));
    for (std::size_t i = 0; i < drops.size(); ++i)
    {
        results[i % results.size()].drops += drops[i];
    }
    hits = Processes::Gather(std::move(hits));
    std::sort(hits.begin(), hits.end());

    std::vector<HitFlow> hitFlows;
    for (uint32_t i = 0; !hits.empty() && i < m_applications.GetN(); ++i)
    {
        if (const Ptr<FlowSource> source = DynamicCast<FlowSource>(m_applications.Get(i));
            source && Processes::Runs(source->GetNode()))
        {
            AddHitFlows(*source, flows, hits, hitFlows);
        }
    }
    Processes::ForEach(hitFlows,
                       [&](HitFlow hit) { results[hit.fault].flows.push_back(hit.flow); });
    for (FaultResult& result : results)
    {
        std::sort(result.flows.begin(), result.flows.end());
    }
    return results;
}

} // namespace ns3::rdma
