// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-nic-programs.h"

#include "rdma-nic-core.h"

#include "ns3/rdma-routing-table.h"

#include <utility>

namespace ns3::rdma
{

void
NicPrograms::Add(const Ptr<EndpointProgram>& program)
{
    if (GetAll().size() == QueuePair::MAX_BLOCKERS)
    {
        throw SetupError("a NIC has at most ", QueuePair::MAX_BLOCKERS, " programs");
    }
    EndpointPrograms::Add(program, *this);
}

bool
NicPrograms::IsOfNetwork(const Port& port) const
{
    return !m_nic.chooser.IsNvLink(port);
}

void
NicPrograms::Emit(Frame&& frame, Port* port)
{
    if (port == nullptr)
    {
        const PortChooser::Way way = m_nic.chooser.FindNetworkWay(frame.destination);
        if (way.IsEmpty())
        {
            return;
        }
        port = &way.Get(frame.entropy).GetPort();
    }
    if (port->GetOwner() != &m_nic)
    {
        throw SetupError("a program of node ",
                         m_nic.nodeId,
                         " sends a frame by a port of another node");
    }
    CheckProgrammedFrame(frame, *port);
    const Tick now = GetNowTicks();
    if (IsReceiving())
    {
        port->Enqueue(std::move(frame), now, now);
    }
    else
    {
        port->Store(std::move(frame), now, now);
    }
}

void
NicPrograms::SetBlocked(uint32_t queuePair, const EndpointProgram& by, bool blocked)
{
    const std::vector<Ptr<EndpointProgram>>& all = GetAll();
    if (auto* reliable = dynamic_cast<QueuePair*>(m_nic.Find(queuePair)))
    {
        reliable->SetBlocked(std::find(all.begin(), all.end(), &by) - all.begin(), blocked);
    }
}

bool
NicPrograms::IsOpen(uint32_t queuePair) const
{
    return m_nic.Find(queuePair) != nullptr;
}

const FabricScale&
NicPrograms::GetScale() const
{
    return m_nic.fabric.scale;
}

uint32_t
NicPrograms::GetLongestSwitches() const
{
    return m_nic.fabric.longestSwitches;
}

} // namespace ns3::rdma
