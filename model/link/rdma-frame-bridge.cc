// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-frame-bridge.h"

#include "rdma-outline.h"
#include "rdma-port.h"

#include "ns3/rdma-batched-simulator-impl.h"
#include "ns3/rdma-setup-error.h"

#include <cstring>

namespace ns3::rdma
{

void
FrameBridge::Install(const std::vector<const LinkEnd*>& ends)
{
    const auto engine = DynamicCast<BatchedSimulatorImpl>(Simulator::GetImplementation());
    if (!engine)
    {
        throw SetupError("Processes::Start() must come before the first node or event");
    }
    Ptr<ProcessMail>& mail = engine->GetMail();
    mail = mail ? mail : Ptr<ProcessMail>(Create<FrameBridge>());
    auto& bridge = static_cast<FrameBridge&>(*mail);
    for (const LinkEnd* end : ends)
    {
        const Outline& node = end->GetNode();
        const Outline& peer = end->GetPeer().GetNode();
        if (node.GetProcess() == peer.GetProcess())
        {
            continue;
        }
        if (end->GetLink().GetDelayTicks() == 0)
        {
            throw SetupError("the link between nodes ",
                             node.GetId(),
                             " and ",
                             peer.GetId(),
                             " is too short to join two processes");
        }
        if (end->GetPort() != nullptr && node.GetProcess() != Processes::GetOwn())
        {
            end->GetPort()->SetBridge(&bridge, bridge.m_ends.size());
        }
        bridge.m_ends.push_back({end->GetPort(), node.GetId(), node.GetProcess()});
    }
}

void
FrameBridge::OnFirstFrame(uint32_t place)
{
    m_lock.Acquire();
    m_loaded.push_back(place);
    m_lock.Release();
}

void
FrameBridge::Collect(std::vector<Processes::Letter>& letters, const Forecast& forecast)
{
    for (const uint32_t place : m_loaded)
    {
        const End& end = m_ends[place];
        Processes::Letter& letter = letters[end.process];
        RingBuffer<Port::InFlight>& frames = end.port->m_inbound;
        forecast(end.node, frames.GetFront().arrival);
        while (!frames.IsEmpty())
        {
            const auto [frame, arrival] = frames.Pop();
            NS_ABORT_MSG_IF(frame.kind == FrameKind::IP,
                            "An IP packet cannot cross between processes");
            const std::vector<uint8_t> extensions = frame.extensions.Pack();
            const Crossing crossing{frame,
                                    arrival,
                                    place,
                                    static_cast<uint32_t>(extensions.size())};
            const auto* bytes = reinterpret_cast<const uint8_t*>(&crossing);
            letter.insert(letter.end(), bytes, bytes + sizeof(crossing));
            letter.insert(letter.end(), extensions.begin(), extensions.end());
        }
    }
    m_loaded.clear();
}

void
FrameBridge::Deliver(const uint8_t* first, const uint8_t* end)
{
    for (const uint8_t* next = first; next < end;)
    {
        Crossing crossing{};
        std::memcpy(static_cast<void*>(&crossing), next, sizeof(crossing));
        next += sizeof(crossing);
        m_ends[crossing.place].port->Expect(
            {crossing.fields, FrameExtensions::Unpack(next, crossing.extensionBytes)},
            crossing.arrival);
        next += crossing.extensionBytes;
    }
}

} // namespace ns3::rdma
