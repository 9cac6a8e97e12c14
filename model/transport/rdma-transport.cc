// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-transport.h"

#include "ns3/object-factory.h"
#include "ns3/rdma-setup-error.h"

namespace ns3::rdma
{

NS_OBJECT_ENSURE_REGISTERED(Transport);

TypeId
Transport::GetTypeId()
{
    static TypeId tid = TypeId("ns3::rdma::Transport").SetParent<Object>().SetGroupName("GpuRdma");
    return tid;
}

Ptr<Transport>
Transport::Of(const Ptr<Node>& host, const TypeId& type)
{
    Ptr<Transport> transport = host->GetObject<Transport>(type);
    if (!transport)
    {
        transport = ObjectFactory(type.GetName()).Create<Transport>();
        Install(host, transport);
    }
    return transport;
}

void
Transport::Install(const Ptr<Node>& host, const Ptr<Transport>& transport)
{
    const Ptr<Nic> nic = host->GetObject<Nic>();
    if (!nic)
    {
        throw SetupError("node ", host->GetId(), " is not a host");
    }
    if (const Ptr<Transport> first = host->GetObject<Transport>())
    {
        first->CheckCompany(transport->GetInstanceTypeId());
    }
    transport->m_nic = PeekPointer(nic);
    transport->OnInstall();
    host->AggregateObject(transport);
}

} // namespace ns3::rdma
