// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-path-walk.h"

#include "rdma-port-chooser.h"

#include "ns3/rdma-switch.h"

namespace ns3::rdma
{

OwnPath
WalkPath(const Nic& nic, uint32_t destination)
{
    const PortChooser::Way way = nic.GetPortChooser().FindWay(destination);
    return way.IsEmpty() ? OwnPath{Time(0), INFINITY} : WalkPath(way.Get(0).GetPort(), destination);
}

OwnPath
WalkPath(const Port& first, uint32_t destination)
{
    OwnPath path{Time(0), INFINITY};
    for (const Port* port = &first; port != nullptr;)
    {
        path.rtt += TimeStep(2 * port->GetDelay() + port->GetWireTime(port->GetMtu()));
        path.leastRate = std::min(path.leastRate, static_cast<double>(port->GetBitRate()));
        path.secondsPerByte += 8 / static_cast<double>(port->GetBitRate());
        const auto* next = dynamic_cast<const Switch*>(port->GetPeer().GetOwner());
        path.switches += next != nullptr ? 1 : 0;
        const std::vector<uint32_t> ports =
            next != nullptr ? next->GetRoutes().Peek(destination) : std::vector<uint32_t>{};
        port = !ports.empty() ? PeekPointer(next->GetPorts()[ports.front()]) : nullptr;
    }
    return path;
}

std::vector<const Port*>
PredictPath(const Port& first, const Frame& frame)
{
    std::vector<const Port*> path{&first};
    while (const auto* next = dynamic_cast<const Switch*>(path.back()->GetPeer().GetOwner()))
    {
        const std::vector<uint32_t> ports = next->GetRoutes().Peek(frame.destination);
        const std::vector<Ptr<SwitchProgram>>& programs = next->GetPrograms().GetAll();
        // The last is the balancer, which has no say where there is no choice.
        if (ports.empty() || std::any_of(programs.begin(),
                                         programs.end() - 1,
                                         [](const Ptr<SwitchProgram>& program) {
                                             return program->SplitsConnections();
                                         }))
        {
            return {};
        }
        const std::optional<uint32_t> port =
            ports.size() == 1 ? ports.front()
                              : next->GetLoadBalancer().Predict(
                                    frame,
                                    {ports.data(), static_cast<uint32_t>(ports.size())});
        if (!port)
        {
            return {};
        }
        path.push_back(PeekPointer(next->GetPorts()[*port]));
    }
    return path;
}

} // namespace ns3::rdma
