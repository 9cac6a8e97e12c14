// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-hpcc-output.h"

#include "ns3/rdma-murmur-ecmp.h"
#include "ns3/rdma-outline.h"
#include "ns3/rdma-path-walk.h"
#include "ns3/rdma-pfc.h"
#include "ns3/rdma-processes.h"
#include "ns3/rdma-threads.h"

#include <iomanip>
#include <map>
#include <tuple>

namespace ns3::rdma
{

int64_t
HpccOutput::GetIdealNanoseconds(uint32_t source, uint32_t destination, uint64_t bytes) const
{
    const Ptr<Nic> nic = m_fabric.GetNic(source);
    const uint32_t node = m_fabric.GetHost(destination)->GetId();
    const std::vector<Ptr<Port>>& ports =
        nic->ReachesByNvLink(node) ? nic->GetNvLinkPorts() : nic->GetPorts();
    if (!ports.empty())
    {
        const Port& port = *ports.front();
        bytes += wire::GetPacketCount(bytes, port.GetMtu()) * port.GetWire().overhead;
    }
    const OwnPath path = WalkPath(*nic, node);
    return path.rtt.GetNanoSeconds() + static_cast<int64_t>(8e9L * bytes / path.leastRate);
}

HpccOutput::HpccOutput(const Fabric& fabric, const std::vector<Flow>& flows, bool writesNodes)
    : m_fabric(fabric),
      m_writesNodes(writesNodes)
{
    m_idealNanoseconds = Outline::AskEach(
        flows.size(),
        [&](std::size_t i) { return &Outline::Of(fabric.GetHost(flows[i].source)); },
        [&](std::size_t i) {
            return GetIdealNanoseconds(flows[i].source, flows[i].destination, flows[i].bytes);
        });
    for (const Ptr<Port>& port : fabric.GetPorts())
    {
        if (dynamic_cast<const Pfc*>(&port->GetFlowControl()) == nullptr)
        {
            continue;
        }
        const PauseEvent place{0,
                               port->GetNode()->GetId(),
                               port->GetIndex(),
                               static_cast<bool>(port->GetNode()->GetObject<Switch>()),
                               false};
        const Threads::SafeSinks safe;
        port->TraceConnectWithoutContext(
            "Blocked",
            Callback<void, PriorityMask>([this, place](PriorityMask blocked) {
                Threads::InOrder([this, place, blocked] {
                    m_pauses.push_back(
                        {GetNowTicks(), place.node, place.port, place.isSwitch, blocked != 0});
                });
            }));
    }
}

void
HpccOutput::WriteFct(std::ostream& out, const std::vector<FlowResult>& results) const
{
    std::vector<Line> lines;
    for (std::size_t i = 0; i < results.size(); ++i)
    {
        if (const Flow& flow = results[i].flow; results[i].completionTime)
        {
            lines.push_back({flow.source,
                             flow.destination,
                             flow.udpPorts.value_or(UdpPorts{0}),
                             flow.bytes,
                             flow.start.GetTimeStep(),
                             (flow.start + *results[i].completionTime).GetTimeStep(),
                             m_idealNanoseconds[i]});
        }
    }
    lines.insert(lines.end(), m_messages.begin(), m_messages.end());
    std::stable_sort(lines.begin(), lines.end(), [](const Line& a, const Line& b) {
        return a.end < b.end;
    });
    for (const Line& line : lines)
    {
        for (const uint32_t host : {line.source, line.destination})
        {
            if (m_writesNodes)
            {
                out << host << ' ';
            }
            else
            {
                out << std::hex << std::setfill('0') << std::setw(8) << MurmurEcmp::GetAddress(host)
                    << std::dec << ' ';
            }
        }
        out << line.ports.source << ' ' << line.ports.destination << ' ' << line.bytes << ' '
            << TimeStep(line.start).GetNanoSeconds() << ' '
            << TimeStep(line.end - line.start).GetNanoSeconds() << ' ' << line.idealNanoseconds
            << '\n';
    }
}

void
HpccOutput::Finish(const std::vector<MessageResult>& messages)
{
    // SimAI opens a connection for each message, and numbers its ports so.
    constexpr uint16_t FIRST_PORT = 10000;
    constexpr uint16_t DESTINATION_PORT = 100;
    std::map<std::pair<uint32_t, uint32_t>, uint16_t> counts;
    for (const MessageResult& message : messages)
    {
        if (const MessageRecord& sent = message.record; sent.source != sent.destination)
        {
            const uint16_t port = FIRST_PORT + counts[{sent.source, sent.destination}]++;
            m_messages.push_back({sent.source,
                                  sent.destination,
                                  {port, DESTINATION_PORT},
                                  sent.bytes,
                                  sent.start,
                                  sent.end,
                                  0});
        }
    }
    const std::vector<int64_t> ideals = Outline::AskEach(
        m_messages.size(),
        [&](std::size_t i) { return &Outline::Of(m_fabric.GetHost(m_messages[i].source)); },
        [&](std::size_t i) {
            const Line& line = m_messages[i];
            return GetIdealNanoseconds(line.source, line.destination, line.bytes);
        });
    for (std::size_t i = 0; i < ideals.size(); ++i)
    {
        m_messages[i].idealNanoseconds = ideals[i];
    }
    m_pauses = Processes::Gather(std::move(m_pauses));
    std::stable_sort(m_pauses.begin(),
                     m_pauses.end(),
                     [](const PauseEvent& a, const PauseEvent& b) {
                         return std::tie(a.time, a.node) < std::tie(b.time, b.node);
                     });
}

void
HpccOutput::WritePfc(std::ostream& out) const
{
    for (const PauseEvent& event : m_pauses)
    {
        // Its interface 0 is the loopback.
        out << TimeStep(event.time).GetNanoSeconds() << ' ' << event.node << ' ' << event.isSwitch
            << ' ' << event.port + 1 << ' ' << event.paused << '\n';
    }
}

} // namespace ns3::rdma
