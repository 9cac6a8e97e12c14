// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-prefetcher.h"

#include "ns3/rdma-credit-flow-control.h"
#include "ns3/rdma-dcqcn.h"
#include "ns3/rdma-requester.h"

#include <boost/container/static_vector.hpp>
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

Prefetcher::Prefetcher(const Switch* device, const NicCore* nic)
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
    // The balancer's class, and the first members of its subclass.
    const auto* balancer = reinterpret_cast<const char*>(PeekPointer(device.m_balancer));
    hot.Add(*balancer);
    hot.AddRange(balancer + sizeof(LoadBalancer), balancer + sizeof(Ecmp));
    hot.Add(*device.m_policy);
    hot.Add(*device.m_marker);
    std::size_t busyPorts = 0;
    for (const Ptr<Port>& port : device.m_ports)
    {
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
    std::size_t place = 0;
    for (const PortChooser::Arbiters* arbiters : {&nic.chooser.m_network, &nic.chooser.m_nvLink})
    {
        for (const std::unique_ptr<Arbiter>& arbiter : *arbiters)
        {
            if (ListPort(arbiter->GetPort(), place++, hot, turns))
            {
                const std::list<Arbiter::Seat*>& seats =
                    arbiter->m_rotations[DEFAULT_PRIORITY].seats;
                hot.AddRange(arbiter.get(), &arbiter->m_rotations);
                hot.Add(seats);
                if (!seats.empty())
                {
                    hot.Add(seats.front());
                }
            }
        }
    }

    if (nic.GetQueuePairCount() > FEW)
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

// The arriving frames and the rotation say which are next. Each pass follows one pointer of all,
// so that their waits overlap.
void
Prefetcher::Scout()
{
    constexpr std::size_t MOST = 64;
    const auto fetch = [](const void* first, const void* end) {
        for (const char* line = static_cast<const char*>(first); line < end; line += 64)
        {
            __builtin_prefetch(line);
        }
    };
    boost::container::static_vector<const QueuePairBase*, MOST> answered;
    boost::container::static_vector<const Arbiter::Seat*, MOST> seats;
    uint64_t sent = 0;
    for (const std::unique_ptr<Arbiter>& arbiter : m_nic->chooser.m_network)
    {
        const Port& port = arbiter->GetPort();
        sent += port.m_counters.sentDataFrames;
        for (uint32_t i = 0; i < std::min<uint32_t>(port.m_inbound.GetSize(), MOST); ++i)
        {
            const Frame& frame = port.m_inbound[i].frame;
            if (const QueuePairBase* base = m_nic->Find(frame.destinationQp))
            {
                fetch(base, &base->m_receives);
                const auto* bytes = reinterpret_cast<const char*>(base);
                fetch(bytes + sizeof(QueuePairBase), bytes + sizeof(QueuePair));
                if (!frame.IsData() && answered.size() < MOST)
                {
                    answered.push_back(base);
                }
            }
        }
    }
    const uint64_t expected =
        std::min<uint64_t>(sent - std::exchange(m_sentAtTurn, sent) + 1, MOST) /
        std::max<std::size_t>(1, m_nic->chooser.m_network.size());
    for (const std::unique_ptr<Arbiter>& arbiter : m_nic->chooser.m_network)
    {
        const std::list<Arbiter::Seat*>& rotation = arbiter->m_rotations[DEFAULT_PRIORITY].seats;
        auto seat = rotation.begin();
        for (uint64_t i = 0; i < expected && seat != rotation.end(); ++i, ++seat)
        {
            seats.push_back(*seat);
            __builtin_prefetch(*seat);
        }
    }

    boost::container::static_vector<const Requester*, 2 * MOST> requesters;
    for (const QueuePairBase* base : answered)
    {
        if (typeid(*base) == typeid(QueuePair) && static_cast<const QueuePair*>(base)->m_requester)
        {
            requesters.push_back(static_cast<const QueuePair*>(base)->m_requester.get());
            fetch(requesters.back(),
                  reinterpret_cast<const char*>(requesters.back()) + sizeof(Requester));
        }
    }
    for (const Arbiter::Seat* seat : seats)
    {
        fetch(&seat->m_sender, reinterpret_cast<const char*>(&seat->m_sender) + sizeof(Requester));
    }
    for (const Arbiter::Seat* seat : seats)
    {
        if (const Sender& sender = seat->m_sender; typeid(sender) == typeid(Requester))
        {
            requesters.push_back(static_cast<const Requester*>(&sender));
        }
    }
    for (const Requester* requester : requesters)
    {
        const QueuePair& queuePair = requester->m_queuePair;
        fetch(&queuePair, &queuePair.m_receives);
        fetch(&queuePair.m_peer, &queuePair.m_resendHandler);
        fetch(requester->m_control,
              reinterpret_cast<const char*>(requester->m_control) + sizeof(Dcqcn));
        __builtin_prefetch(requester->m_queue.m_entries.m_front);
        __builtin_prefetch(static_cast<const char*>(requester->m_queue.m_entries.m_front) + 63);
        requester->m_ackTimer.m_agenda->Prefetch(requester->m_ackTimer.m_slot);
    }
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
    hot.AddRange(&reliable->m_peer, &reliable->m_resendHandler);
    if (const Requester* requester = reliable->m_requester.get())
    {
        hot.Add(*requester);
        hot.Add(*requester->m_control);
        ListIfShort(requester->m_queue.m_entries, hot);
        ListIfShort(reliable->m_requests, hot);
    }
}

} // namespace ns3::rdma
