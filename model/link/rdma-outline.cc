// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-outline.h"

#include "rdma-port.h"

namespace ns3::rdma
{

NS_OBJECT_ENSURE_REGISTERED(Outline);

TypeId
Outline::GetTypeId()
{
    static TypeId tid = TypeId("ns3::rdma::Outline").SetParent<Object>().SetGroupName("GpuRdma");
    return tid;
}

Outline&
Outline::Of(const Ptr<Node>& node)
{
    Ptr<Outline> outline = node->GetObject<Outline>();
    if (!outline)
    {
        outline = CreateObject<Outline>(*node);
        node->AggregateObject(outline);
    }
    return *outline;
}

Outline::Outline(const Node& node)
    : m_id(node.GetId()),
      m_process(node.GetSystemId())
{
}

void
Outline::DoDispose()
{
    m_sample = nullptr;
    m_like = nullptr;
    m_routeFinder = nullptr;
    Object::DoDispose();
}

void
Outline::BuildInOneProcess(const Ptr<Object>& sample, PortOwner* owner)
{
    m_isBuiltInAll = false;
    if (m_process != Processes::GetOwn())
    {
        m_sample = sample;
        m_like = PeekPointer(sample);
        m_owner = owner;
    }
}

void
Outline::Install(const Ptr<Object>& device)
{
    AggregateObject(device);
    m_like = PeekPointer(device);
}

void
Outline::SetRouteFinder(RouteFinder finder)
{
    m_routeFinder = std::move(finder);
}

uint32_t
Outline::AddEnd(const LinkEnd& end, bool isNvLinkOfHost)
{
    m_owner = IsBuilt() ? end.GetPort()->GetOwner() : m_owner;
    Ends& ends = isNvLinkOfHost ? m_nvLinkEnds : m_ends;
    ends.push_back(&end);
    return ends.size() - 1;
}

Outline::Ends
Outline::ListAllEnds() const
{
    Ends ends = m_ends;
    ends.insert(ends.end(), m_nvLinkEnds.begin(), m_nvLinkEnds.end());
    return ends;
}

std::vector<uint32_t>
Outline::FindRoutes(uint32_t destination) const
{
    return m_routeFinder(destination);
}

} // namespace ns3::rdma
