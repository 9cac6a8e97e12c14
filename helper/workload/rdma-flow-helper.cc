// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-flow-helper.h"

#include "ns3/rdma-flow-sink.h"
#include "ns3/rdma-flow-source.h"
#include "ns3/rdma-handover.h"
#include "ns3/rdma-mould.h"
#include "ns3/rdma-outline.h"
#include "ns3/rdma-plug-in-factory.h"
#include "ns3/rdma-setup-error.h"
#include "ns3/rdma-threads.h"

#include <algorithm>
#include <map>
#include <memory>
#include <set>
#include <utility>

namespace ns3::rdma
{

namespace
{

/// A flow's host, and the transport there.
using FlowPlace = std::pair<uint32_t, TypeId>;

FlowPlace
GetActivePlace(const Flow& flow)
{
    return {flow.verb == Opcode::READ ? flow.destination : flow.source, flow.transport};
}

FlowPlace
GetPassivePlace(const Flow& flow)
{
    return {flow.verb == Opcode::READ ? flow.source : flow.destination, flow.transport};
}

void
CheckFlowRate(const Flow& flow)
{
    if (flow.rate.GetBitRate() > 0 &&
        (flow.verb == Opcode::READ || flow.transport != VerbsTransport::GetTypeId()))
    {
        throw SetupError("only a write or a send over rocev2, infiniband or uet can have a rate");
    }
}

void
ConnectTriggers(const std::vector<FlowTrigger>& triggers,
                std::vector<FlowSource*> sourceOfFlow,
                const ApplicationContainer& applications)
{
    const auto fire = std::make_shared<std::function<void(uint32_t, bool)>>(
        [board = TriggerBoard(triggers), sources = std::move(sourceOfFlow)](uint32_t flow,
                                                                            bool isSent) mutable {
            for (const uint32_t started : board.Fire(flow, isSent))
            {
                sources[started]->Trigger(started);
            }
        });
    const Callback<void, uint32_t> onArrival([fire](uint32_t flow) { (*fire)(flow, false); });
    const Callback<void, const FlowRecord&> onEnd([fire](const FlowRecord& record) {
        if (record.status == WorkStatus::DONE)
        {
            (*fire)(record.flow, true);
        }
    });
    const Threads::SafeSinks safe;
    for (auto application = applications.Begin(); application != applications.End(); ++application)
    {
        // Each has one of the two.
        (*application)->TraceConnectWithoutContext("Arrival", onArrival);
        (*application)->TraceConnectWithoutContext("FlowEnd", onEnd);
    }
}

} // namespace

void
FlowHelper::Add(const Flow& flow)
{
    CheckFlowRate(flow);
    if (flow.source == flow.destination)
    {
        throw SetupError("a flow goes from host ", flow.source, " to itself");
    }
    if (flow.bytes > MAX_MESSAGE_BYTES)
    {
        throw SetupError("a flow of ", flow.bytes, " bytes is over the limit of 1 PiB");
    }
    if (flow.start.IsStrictlyNegative() || flow.priority.value_or(0) >= PRIORITIES)
    {
        throw SetupError("a flow needs a start from 0 on, and a priority from 0 to 7");
    }
    if (m_flows.size() == MAX_FLOWS)
    {
        throw SetupError("the flows are over the limit of ", MAX_FLOWS);
    }
    m_flows.push_back(flow);
}

void
FlowHelper::AddAll(const std::vector<Flow>& flows)
{
    for (const Flow& flow : flows)
    {
        Add(flow);
    }
}

void
FlowHelper::AddTrigger(FlowTrigger trigger)
{
    for (const auto* flows : {&trigger.starts, &trigger.onSent, &trigger.onReceived})
    {
        for (const uint32_t flow : *flows)
        {
            if (flow >= m_flows.size() || m_flows[flow].verb == Opcode::READ)
            {
                throw SetupError("a trigger names flow ", flow, ", which is no write or send");
            }
        }
    }
    for (const uint32_t flow : trigger.starts)
    {
        m_flows[flow].isTriggered = true;
    }
    m_triggers.push_back(std::move(trigger));
}

std::optional<uint32_t>
FlowHelper::FindUntriggered() const
{
    TriggerBoard board(m_triggers);
    std::vector<bool> hasRun(m_flows.size());
    for (uint32_t first = 0; first < m_flows.size(); ++first)
    {
        for (std::vector<uint32_t> open(m_flows[first].isTriggered ? 0 : 1, first); !open.empty();)
        {
            const uint32_t flow = open.back();
            open.pop_back();
            if (hasRun[flow])
            {
                continue;
            }
            hasRun[flow] = true;
            for (const bool isSent : {false, true})
            {
                const std::vector<uint32_t> started = board.Fire(flow, isSent);
                open.insert(open.end(), started.begin(), started.end());
            }
        }
    }
    const auto left = std::find(hasRun.begin(), hasRun.end(), false);
    return left != hasRun.end() ? std::optional<uint32_t>(left - hasRun.begin()) : std::nullopt;
}

void
FlowHelper::SetTransport(const std::string& type)
{
    const TypeId transport = LookUpPlugIn(type, Transport::GetTypeId());
    for (Flow& flow : m_flows)
    {
        flow.transport = transport;
        CheckFlowRate(flow);
    }
}

const std::vector<Flow>&
FlowHelper::GetFlows() const
{
    return m_flows;
}

ApplicationContainer
FlowHelper::Install(const Fabric& fabric) const
{
    ApplicationContainer applications;
    const auto install = [&](const auto& application, const FlowPlace& place) {
        fabric.GetHost(place.first)->AddApplication(application);
        applications.Add(application);
        return application;
    };

    const auto getHost = [&](const FlowPlace& place) {
        return &Outline::Of(fabric.GetHost(place.first));
    };
    std::map<FlowPlace, std::vector<uint32_t>> flowsAt;
    for (uint32_t i = 0; i < m_flows.size(); ++i)
    {
        const Ptr<Nic> nic = getHost(GetActivePlace(m_flows[i]))->GetLike<Nic>();
        nic->UsePriority(m_flows[i].priority.value_or(nic->GetPriority()));
        flowsAt[GetPassivePlace(m_flows[i])].push_back(i);
    }
    const ObjectFactory sinks("ns3::rdma::FlowSink");
    Mould sinkMould;
    std::vector<FlowPlace> places;
    places.reserve(flowsAt.size());
    for (const auto& [place, flows] : flowsAt)
    {
        places.push_back(place);
    }
    const std::vector<uint32_t> firstNumbers = Outline::AskEach(
        places.size(),
        [&](std::size_t i) { return getHost(places[i]); },
        [&](std::size_t i) {
            return install(StaticCast<FlowSink>(sinkMould.Cast(sinks)), places[i])
                ->Listen(places[i].second, std::move(flowsAt[places[i]]));
        });
    std::map<FlowPlace, QueuePairAddress> nextAddress;
    for (std::size_t i = 0; i < places.size(); ++i)
    {
        nextAddress[places[i]] = {getHost(places[i])->GetId(), firstNumbers[i], 0};
    }

    std::map<FlowPlace, std::vector<FlowSource::Order>> ordersAt;
    for (uint32_t i = 0; i < m_flows.size(); ++i)
    {
        const Flow& flow = m_flows[i];
        QueuePairAddress& address = nextAddress[GetPassivePlace(flow)];
        ordersAt[GetActivePlace(flow)].push_back(
            {i,
             address,
             flow.verb,
             flow.bytes,
             flow.isTriggered ? NEVER : flow.start.GetTimeStep(),
             flow.priority,
             flow.udpPorts,
             flow.rate,
             flow.stop.IsZero() ? NEVER : flow.stop.GetTimeStep()});
        ++address.number;
    }
    const ObjectFactory factory("ns3::rdma::FlowSource");
    Mould sourceMould;
    std::map<FlowPlace, FlowSource*> sources;
    for (auto& [place, orders] : ordersAt)
    {
        if (!getHost(place)->IsBuilt())
        {
            continue;
        }
        sources[place] =
            PeekPointer(install(StaticCast<FlowSource>(sourceMould.Cast(factory)), place));
        sources[place]->SetFlows(place.second, std::move(orders));
    }
    if (!m_triggers.empty())
    {
        std::vector<FlowSource*> sourceOfFlow(m_flows.size());
        std::transform(m_flows.begin(), m_flows.end(), sourceOfFlow.begin(), [&](const Flow& flow) {
            return sources[GetActivePlace(flow)];
        });
        TieTriggers(fabric);
        ConnectTriggers(m_triggers, std::move(sourceOfFlow), applications);
    }
    return applications;
}

void
FlowHelper::TieTriggers(const Fabric& fabric) const
{
    if (const std::optional<uint32_t> flow = FindUntriggered())
    {
        throw SetupError("no trigger ever starts flow ", *flow);
    }
    std::set<std::pair<uint32_t, uint32_t>> ties;
    for (const FlowTrigger& trigger : m_triggers)
    {
        std::set<uint32_t> hosts;
        for (const auto* flows : {&trigger.starts, &trigger.onSent, &trigger.onReceived})
        {
            for (const uint32_t flow : *flows)
            {
                hosts.insert(flows == &trigger.onReceived ? m_flows[flow].destination
                                                          : m_flows[flow].source);
            }
        }
        for (const uint32_t host : hosts)
        {
            if (host != *hosts.begin() && ties.emplace(*hosts.begin(), host).second)
            {
                TieHosts(fabric.GetHost(*hosts.begin()), fabric.GetHost(host), "a trigger");
            }
        }
    }
}

} // namespace ns3::rdma
