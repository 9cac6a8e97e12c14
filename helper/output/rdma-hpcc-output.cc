// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-hpcc-output.h"

#include "ns3/rdma-murmur-ecmp.h"
#include "ns3/rdma-path-walk.h"
#include "ns3/rdma-pfc.h"
#include "ns3/rdma-processes.h"

#include <iomanip>
#include <tuple>

namespace ns3::rdma
{

HpccOutput::HpccOutput(const Fabric& fabric, const std::vector<Flow>& flows)
{
    for (const Flow& flow : flows)
    {
        const Ptr<Nic> nic = fabric.GetNic(flow.source);
        const OwnPath path = WalkPath(*nic, fabric.GetNic(flow.destination)->GetNode()->GetId());
        const Port* port = nic->GetPorts().empty() ? nullptr : PeekPointer(nic->GetPorts().front());
        const uint64_t bytes =
            flow.bytes + (port != nullptr ? wire::GetPacketCount(flow.bytes, port->GetMtu()) *
                                                port->GetWire().overhead
                                          : 0);
        m_idealNanoseconds.push_back(path.rtt.GetNanoSeconds() +
                                     static_cast<int64_t>(8e9L * bytes / path.leastRate));
    }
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
        port->TraceConnectWithoutContext(
            "Blocked",
            Callback<void, PriorityMask>([this, place](PriorityMask blocked) {
                m_pauses.push_back(
                    {GetNowTicks(), place.node, place.port, place.isSwitch, blocked != 0});
            }));
    }
}

void
HpccOutput::WriteFct(std::ostream& out, const std::vector<FlowResult>& results) const
{
    std::vector<std::pair<Tick, std::size_t>> ends;
    for (std::size_t i = 0; i < results.size(); ++i)
    {
        if (results[i].completionTime)
        {
            ends.emplace_back((results[i].flow.start + *results[i].completionTime).GetTimeStep(),
                              i);
        }
    }
    std::sort(ends.begin(), ends.end());
    for (const auto& [end, i] : ends)
    {
        const Flow& flow = results[i].flow;
        const UdpPorts ports = flow.udpPorts.value_or(UdpPorts{0});
        out << std::hex << std::setfill('0') << std::setw(8) << MurmurEcmp::GetAddress(flow.source)
            << ' ' << std::setw(8) << MurmurEcmp::GetAddress(flow.destination) << std::dec << ' '
            << ports.source << ' ' << ports.destination << ' ' << flow.bytes << ' '
            << flow.start.GetNanoSeconds() << ' ' << results[i].completionTime->GetNanoSeconds()
            << ' ' << m_idealNanoseconds[i] << '\n';
    }
}

void
HpccOutput::Finish()
{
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
