// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-leaf-balancer.h"

#include "ns3/rdma-outline.h"
#include "ns3/rdma-setup-error.h"
#include "ns3/rdma-switch.h"

#include <algorithm>
#include <unordered_set>
#include <vector>

namespace ns3::rdma
{

NS_OBJECT_ENSURE_REGISTERED(LeafBalancer);

TypeId
LeafBalancer::GetTypeId()
{
    static TypeId tid = TypeId("ns3::rdma::LeafBalancer").SetParent<Ecmp>().SetGroupName("GpuRdma");
    return tid;
}

bool
LeafBalancer::SplitsConnections() const
{
    return true;
}

void
LeafBalancer::OnStart()
{
    const TypeId type = GetInstanceTypeId();
    std::vector<const Outline*> plane{&Outline::Of(GetNode())};
    std::unordered_set<const Outline*> seen{plane.front()};
    // The first switch of a plane to start makes the map, and the others soon meet one that has it.
    for (std::size_t next = 0; !m_leaves && next < plane.size(); ++next)
    {
        const LoadBalancer& balancer = plane[next]->GetLike<Switch>()->GetLoadBalancer();
        if (balancer.GetInstanceTypeId() != type)
        {
            throw SetupError(type.GetName(),
                             " must run on all switches of a plane, but switch ",
                             plane[next]->GetId(),
                             " has ",
                             balancer.GetInstanceTypeId().GetName());
        }
        m_leaves = static_cast<const LeafBalancer&>(balancer).m_leaves;
        for (const LinkEnd* end : plane[next]->GetEnds())
        {
            const Outline* peer = &end->GetPeer().GetNode();
            if (Switch::Like(*peer) != nullptr && seen.insert(peer).second)
            {
                plane.push_back(peer);
            }
        }
    }
    if (!m_leaves)
    {
        // Each process starts from another switch, and all must number the leaves alike.
        std::sort(plane.begin(), plane.end(), [](const Outline* a, const Outline* b) {
            return a->GetId() < b->GetId();
        });
        m_leaves = std::make_shared<const LeafMap>(plane, GetPorts(), type.GetName());
    }
    m_ownLeaf = m_leaves->Find(GetNodeId());
}

} // namespace ns3::rdma
