// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-frame-bridge.h"

#include "rdma-link.h"
#include "rdma-port.h"

#include "ns3/rdma-processes.h"
#include "ns3/rdma-setup-error.h"

#include <cstring>

namespace ns3::rdma
{

void
FrameBridge::Install(const std::vector<Ptr<Port>>& ports)
{
    constexpr Tick SHORTEST_DELAY = 3;
    std::vector<Port*> receivers;
    Tick leastDelay = Seconds(MAX_LINK_DELAY_SECONDS).GetTimeStep();
    for (const Ptr<Port>& port : ports)
    {
        const Ptr<Node> peer = port->GetPeer().GetNode();
        if (port->GetNode()->GetSystemId() == peer->GetSystemId())
        {
            continue;
        }
        receivers.push_back(&port->GetPeer());
        leastDelay = std::min(leastDelay, port->GetLink()->GetDelay().GetTimeStep());
        if (leastDelay < SHORTEST_DELAY)
        {
            throw SetupError("the link between nodes ",
                             port->GetNode()->GetId(),
                             " and ",
                             peer->GetId(),
                             " is too short to join two processes");
        }
    }
    const auto bridge = Create<FrameBridge>(receivers, leastDelay);
    for (uint32_t place = 0; place < receivers.size(); ++place)
    {
        receivers[place]->GetPeer().SetBridge(bridge, place);
    }
}

FrameBridge::FrameBridge(std::vector<Port*> receivers, Tick leastDelay)
    : m_receivers(std::move(receivers)),
      m_mail(leastDelay, [this](const std::vector<uint8_t>& bytes) { Receive(bytes); })
{
    for (const Port* receiver : m_receivers)
    {
        m_processes.push_back(receiver->GetNode()->GetSystemId());
    }
}

void
FrameBridge::Send(uint32_t place, const Frame& frame, Tick arrival)
{
    NS_ABORT_MSG_IF(frame.kind == FrameKind::IP, "An IP packet cannot cross between processes");
    Crossing crossing{frame, arrival, place, 0, 0};
    if (!frame.hasTelemetry)
    {
        m_mail.Post(m_processes[place], &crossing, sizeof(crossing));
        return;
    }
    const Telemetry& telemetry = *frame.telemetry;
    crossing.frame.timestamp = telemetry.timestamp;
    crossing.telemetryBytes = telemetry.wireBytes;
    crossing.hops = telemetry.hops.size();
    m_mail.Post(m_processes[place], &crossing, sizeof(crossing));
    m_mail.Post(m_processes[place], telemetry.hops.data(), crossing.hops * sizeof(HopReport));
    frame.Dispose();
}

void
FrameBridge::Receive(const std::vector<uint8_t>& bytes) const
{
    std::size_t offset = 0;
    const auto read = [&](auto& item) {
        std::memcpy(&item, &bytes[offset], sizeof(item));
        offset += sizeof(item);
    };
    while (offset < bytes.size())
    {
        Crossing crossing{};
        read(crossing);
        if (Frame& frame = crossing.frame; frame.hasTelemetry)
        {
            frame.telemetry = new Telemetry{frame.timestamp,
                                            crossing.telemetryBytes,
                                            std::vector<HopReport>(crossing.hops)};
            std::for_each(frame.telemetry->hops.begin(), frame.telemetry->hops.end(), read);
        }
        m_receivers[crossing.place]->Expect(crossing.frame, crossing.arrival);
    }
}

} // namespace ns3::rdma
