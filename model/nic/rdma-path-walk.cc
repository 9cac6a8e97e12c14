// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-path-walk.h"

#include "rdma-port-chooser.h"

#include "ns3/rdma-outline.h"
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
    for (const LinkEnd* end = &first.GetEnd(); end != nullptr;)
    {
        const Link& link = end->GetLink();
        const Port& port = end->GetPortOr(first);
        path.rtt +=
            TimeStep(2 * link.GetDelayTicks() + port.GetWireTime(port.GetMtu(), link.GetBitRate()));
        path.leastRate = std::min(path.leastRate, static_cast<double>(link.GetBitRate()));
        path.secondsPerByte += 8 / static_cast<double>(link.GetBitRate());

        const Outline& next = end->GetPeer().GetNode();
        const bool isSwitch = Switch::Like(next) != nullptr;
        path.switches += isSwitch ? 1 : 0;
        const std::vector<uint32_t> ports =
            isSwitch ? Switch::PeekRoutes(next, destination) : std::vector<uint32_t>{};
        end = !ports.empty() ? next.GetEnds()[ports.front()] : nullptr;
    }
    return path;
}

std::vector<const Port*>
PredictPath(const Port& first, const Frame& frame)
{
    std::vector<const Port*> path{&first};
    while (const auto* next = dynamic_cast<const Switch*>(path.back()->GetPeer().GetOwner()))
    {
        if (!path.back()->GetEnd().GetPeer().GetNode().IsBuilt())
        {
            return {};
        }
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
