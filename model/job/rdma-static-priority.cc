// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-static-priority.h"

#include "ns3/double.h"

namespace ns3::rdma
{

NS_OBJECT_ENSURE_REGISTERED(StaticPriority);

TypeId
StaticPriority::GetTypeId()
{
    static TypeId tid = TypeId("ns3::rdma::StaticPriority")
                            .SetParent<Jafc>()
                            .SetGroupName("GpuRdma")
                            .AddConstructor<StaticPriority>()
                            .AddAttribute("Trickle",
                                          "Takes the place of MinShare. The default only keeps a "
                                          "starved job's connections from timing out.",
                                          DoubleValue(0.001),
                                          MakeDoubleAccessor(&StaticPriority::m_trickle),
                                          MakeDoubleChecker<double>(0, 1));
    return tid;
}

uint64_t
StaticPriority::GetRank(const JobTag& tag)
{
    return tag.job;
}

double
StaticPriority::GetMinShare() const
{
    return m_trickle;
}

} // namespace ns3::rdma
