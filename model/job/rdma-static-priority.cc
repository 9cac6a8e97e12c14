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

std::optional<JobControl::FluidRank>
StaticPriority::RankPhase(uint16_t job, double /* start */, double /* seconds */) const
{
    return typeid(*this) == typeid(StaticPriority)
               ? std::optional(FluidRank{static_cast<double>(job), m_trickle})
               : std::nullopt;
}

} // namespace ns3::rdma
