// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-prefetcher.h"

#include "ns3/rdma-credit-flow-control.h"
#include "ns3/rdma-requester.h"

#include <memory>
#include <utility>

namespace ns3::rdma
{

void
Prefetcher::Install(const Ptr<Node>& node)
{
    const Ptr<Nic> nic = node->GetObject<Nic>();
    Agenda::Of(node)->SetHotSource(
        std::make_unique<Prefetcher>(PeekPointer(node->GetObject<Switch>()),
                                     nic ? &nic->GetCore() : nullptr));
}

Prefetcher::Prefetcher(const Switch* device, NicCore* nic)
    : m_switch(device),
      m_nic(nic)
{
}

void
Prefetcher::List(HotMemory& hot, uint32_t turns)
{
    if (m_switch != nullptr)
    {
        ListSwitch(hot, turns);
    }
    else
    {
        ListNic(hot, turns);
    }
}

void
Prefetcher::ListSwitch(HotMemory& hot, uint32_t turns)
{
    const Switch& device = *m_switch;
    hot.AddRange(&device, &device.m_counters);
    const LoadBalancer* balancer = PeekPointer(device.m_balancer);
    hot.AddRange(balancer, reinterpret_cast<const char*>(balancer) + sizeof(void*));
    hot.AddRange(FindDerivedPart(balancer),
                 FindDerivedPart(balancer) + sizeof(Ecmp) - sizeof(LoadBalancer));
    hot.Add(*device.m_policy);
    hot.Add(*device.m_marker);
    std::size_t busyPorts = 0;
    uint64_t frames = 0;
    m_seen.resize(device.m_ports.size());
    for (const Ptr<Port>& port : device.m_ports)
    {
        frames +=
            static_cast<uint32_t>(port->m_counters.sentFrames - m_seen[port->GetIndex()].sent);
        if (ListPort(*port, port->GetIndex(), hot, turns))
        {
            hot.Add(device.m_buffer.m_queues[DEFAULT_PRIORITY][port->GetIndex()]);
            ++busyPorts;
        }
    }
    if (2 * busyPorts <= device.m_ports.size())
    {
        return;
    }
    hot.AddItems(device.m_ports);
    // With fewer frames in a turn than bins, most of those would be fetched in vain.
    if (const Ptr<QueueTally>& tally = device.m_ports.front()->m_queueTally;
        tally && frames > uint64_t{turns} * tally->GetBins().size())
    {
        hot.AddItems(tally->GetBins());
    }
    const RoutingTable& routes = *device.m_routes;
    hot.AddRange(&routes, &routes.m_routing);
    if (constexpr std::size_t MOST = 4096; routes.m_entries.size() + routes.m_sets.size() <= MOST)
    {
        hot.AddItems(routes.m_entries);
        hot.AddItems(routes.m_sets);
    }
}

void
Prefetcher::ListNic(HotMemory& hot, uint32_t turns)
{
    const NicCore& nic = *m_nic;
    hot.AddRange(&nic, &nic.resendTrace);
    hot.Add(nic.m_recent);
    m_nic->m_lookout = nic.GetQueuePairCount() > FEW ? static_cast<Lookout*>(this) : nullptr;
    std::size_t place = 0;
    for (const PortChooser::Arbiters* arbiters : {&nic.chooser.m_network, &nic.chooser.m_nvLink})
    {
        for (const std::unique_ptr<Arbiter>& arbiter : *arbiters)
        {
            arbiter->m_lookout = nic.m_lookout;
            if (ListPort(arbiter->GetPort(), place++, hot, turns))
            {
                hot.AddRange(arbiter.get(), &arbiter->m_rotations);
                hot.Add(arbiter->m_rotations[DEFAULT_PRIORITY]);
            }
        }
    }

    if (nic.m_lookout != nullptr)
    {
        hot.SetScout(this);
        return;
    }
    for (const NicCore::Recent& recent : nic.m_recent)
    {
        if (recent.queuePair != nullptr)
        {
            ListQueuePair(*recent.queuePair, hot);
        }
    }
    ListRank(hot, turns);
}

/// @return Whether the port was busy in so many turns, and so was listed.
bool
Prefetcher::ListPort(const Port& port, std::size_t place, HotMemory& hot, uint32_t turns)
{
    m_seen.resize(std::max(m_seen.size(), place + 1));
    const auto isBusy = [turns](uint32_t count, uint32_t& seen) {
        return count - std::exchange(seen, count) > turns / 2;
    };
    const bool sends = isBusy(port.m_counters.sentFrames, m_seen[place].sent);
    const bool receives = isBusy(port.m_counters.receivedFrames, m_seen[place].received);
    if (!sends && !receives)
    {
        return false;
    }
    hot.AddRange(&port.m_inbound, &port.m_queues);
    if (receives)
    {
        hot.AddCursor(port.m_inbound.m_front);
    }
    if (port.m_countFrames)
    {
        ListFlowControl(*port.m_flowControl, hot);
    }
    if (!sends)
    {
        return true;
    }
    for (const Port::Queue& queue : port.m_queues)
    {
        if (queue.frames.HasStorage())
        {
            hot.Add(queue);
            hot.AddCursor(queue.frames.m_front);
            hot.AddCursor(queue.frames.m_back);
        }
    }
    const Port& peer = *port.m_peer;
    hot.Add(peer.m_inbound);
    hot.AddCursor(peer.m_inbound.m_back);
    peer.m_arrivalTimer.m_agenda->ListHotMemory(peer.m_arrivalTimer.m_slot, hot);
    return true;
}

void
Prefetcher::ListFlowControl(const FlowControl& control, HotMemory& hot)
{
    const auto* credits = dynamic_cast<const CreditFlowControl*>(&control);
    if (credits == nullptr)
    {
        hot.Add(control);
        return;
    }
    hot.AddRange(credits, &credits->m_state);
    hot.Add(credits->m_state[DEFAULT_PRIORITY]);
    hot.Add(credits->m_creditsTrace);
}

void
Prefetcher::ListQueuePair(const QueuePairBase& base, HotMemory& hot)
{
    hot.AddRange(&base, &base.m_sends);
    const auto* reliable = dynamic_cast<const QueuePair*>(&base);
    if (reliable == nullptr)
    {
        return;
    }
    hot.AddRange(&reliable->m_peer, &reliable->m_requests);
    if (const Requester* requester = reliable->m_requester.get())
    {
        hot.Add(*requester);
        hot.Add(*requester->m_control);
    }
}

} // namespace ns3::rdma
