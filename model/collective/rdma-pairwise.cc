// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-pairwise.h"

#include "rdma-schedule-patterns.h"

namespace ns3::rdma
{

NS_OBJECT_ENSURE_REGISTERED(Pairwise);

TypeId
Pairwise::GetTypeId()
{
    static TypeId tid = TypeId("ns3::rdma::Pairwise")
                            .SetParent<ScheduledCollective>()
                            .SetGroupName("GpuRdma")
                            .AddConstructor<Pairwise>();
    return tid;
}

Ptr<Collective>
Pairwise::Fork() const
{
    return CopyObject<Pairwise>(this);
}

std::vector<CollectiveKind>
Pairwise::GetKinds() const
{
    return {CollectiveKind::ALL_TO_ALL, CollectiveKind::REDUCE_SCATTER, CollectiveKind::ALL_GATHER};
}

double
Pairwise::CountPeers(const Call& /* call */, uint32_t ranks) const
{
    return ranks - 1;
}

std::string
Pairwise::GetAlgorithm() const
{
    return "pairwise";
}

Pairwise::Shape
Pairwise::GetShape() const
{
    return {1, ChooseSlices(GetCall().bytes / GetRankCount(), 0)};
}

Schedule
Pairwise::MakeSchedule(uint32_t /* channel */) const
{
    Schedule schedule;
    schedule.Add(2 * (GetRankCount() - 1),
                 [kind = GetCall().kind, rank = GetRank(), ranks = GetRankCount()](uint32_t i) {
                     const uint32_t distance = i % 2 == 0 ? i / 2 + 1 : ranks - i / 2 - 1;
                     Step step =
                         GetExchangeStep(kind, rank, ranks, (rank + distance) % ranks, i % 2 == 0);
                     step.endsRound = i % 2 == 1;
                     return step;
                 });
    return schedule;
}

} // namespace ns3::rdma
