// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-switch-algorithms.h"

namespace ns3::rdma
{

NS_OBJECT_ENSURE_REGISTERED(Nvls);

TypeId
Nvls::GetTypeId()
{
    static TypeId tid = TypeId("ns3::rdma::Nvls")
                            .SetParent<SwitchCollective>()
                            .SetGroupName("GpuRdma")
                            .AddConstructor<Nvls>();
    return tid;
}

Ptr<Collective>
Nvls::Fork() const
{
    return CopyObject<Nvls>(this);
}

std::vector<CollectiveKind>
Nvls::GetKinds() const
{
    return {CollectiveKind::ALL_REDUCE, CollectiveKind::REDUCE_SCATTER, CollectiveKind::ALL_GATHER};
}

std::string
Nvls::GetAlgorithm() const
{
    return "nvls";
}

bool
Nvls::UsesNvls() const
{
    return true;
}

bool
Nvls::UsesSharp() const
{
    return true;
}

NS_OBJECT_ENSURE_REGISTERED(NvlsTree);

TypeId
NvlsTree::GetTypeId()
{
    static TypeId tid = TypeId("ns3::rdma::NvlsTree")
                            .SetParent<SwitchCollective>()
                            .SetGroupName("GpuRdma")
                            .AddConstructor<NvlsTree>();
    return tid;
}

Ptr<Collective>
NvlsTree::Fork() const
{
    return CopyObject<NvlsTree>(this);
}

std::vector<CollectiveKind>
NvlsTree::GetKinds() const
{
    return {CollectiveKind::ALL_REDUCE};
}

std::string
NvlsTree::GetAlgorithm() const
{
    return "nvls-tree";
}

bool
NvlsTree::UsesNvls() const
{
    return true;
}

bool
NvlsTree::UsesSharp() const
{
    return false;
}

NS_OBJECT_ENSURE_REGISTERED(CollNet);

TypeId
CollNet::GetTypeId()
{
    static TypeId tid = TypeId("ns3::rdma::CollNet")
                            .SetParent<SwitchCollective>()
                            .SetGroupName("GpuRdma")
                            .AddConstructor<CollNet>();
    return tid;
}

Ptr<Collective>
CollNet::Fork() const
{
    return CopyObject<CollNet>(this);
}

std::vector<CollectiveKind>
CollNet::GetKinds() const
{
    return {CollectiveKind::ALL_REDUCE};
}

std::string
CollNet::GetAlgorithm() const
{
    return "collnet";
}

bool
CollNet::UsesNvls() const
{
    return false;
}

bool
CollNet::UsesSharp() const
{
    return true;
}

} // namespace ns3::rdma
