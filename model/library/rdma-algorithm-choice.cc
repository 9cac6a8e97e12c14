// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-algorithm-choice.h"

#include "ns3/object-factory.h"
#include "ns3/rdma-binomial.h"
#include "ns3/rdma-direct.h"
#include "ns3/rdma-double-binary-tree.h"
#include "ns3/rdma-halving-doubling.h"
#include "ns3/rdma-hierarchical.h"
#include "ns3/rdma-pairwise.h"
#include "ns3/rdma-pat.h"
#include "ns3/rdma-ring.h"
#include "ns3/rdma-switch-algorithms.h"
#include "ns3/rdma-tolerant-all-reduce.h"
#include "ns3/rdma-tolerant-all-to-all.h"
#include "ns3/rdma-tolerant-broadcast.h"
#include "ns3/rdma-tolerant-reduce.h"

namespace ns3::rdma
{

std::map<std::string, std::string>
GetAlgorithmNames(CollectiveKind kind)
{
    std::map<std::string, std::string> names;
    for (const TypeId& type : {Ring::GetTypeId(),
                               DoubleBinaryTree::GetTypeId(),
                               HalvingDoubling::GetTypeId(),
                               Hierarchical::GetTypeId(),
                               Binomial::GetTypeId(),
                               Pairwise::GetTypeId(),
                               Direct::GetTypeId(),
                               Pat::GetTypeId(),
                               Nvls::GetTypeId(),
                               NvlsTree::GetTypeId(),
                               CollNet::GetTypeId(),
                               TolerantAllReduce::GetTypeId(),
                               TolerantReduce::GetTypeId(),
                               TolerantBroadcast::GetTypeId(),
                               TolerantAllToAll::GetTypeId()})
    {
        if (const Ptr<Collective> algorithm = ObjectFactory(type.GetName()).Create<Collective>();
            algorithm->Computes(kind))
        {
            names.emplace(algorithm->GetAlgorithm(), type.GetName());
        }
    }
    return names;
}

} // namespace ns3::rdma
