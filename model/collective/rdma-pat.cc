// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-pat.h"

#include "rdma-schedule-patterns.h"

namespace ns3::rdma
{

NS_OBJECT_ENSURE_REGISTERED(Pat);

TypeId
Pat::GetTypeId()
{
    static TypeId tid = TypeId("ns3::rdma::Pat")
                            .SetParent<ScheduledCollective>()
                            .SetGroupName("GpuRdma")
                            .AddConstructor<Pat>();
    return tid;
}

Ptr<Collective>
Pat::Fork() const
{
    return CopyObject<Pat>(this);
}

std::vector<CollectiveKind>
Pat::GetKinds() const
{
    return {CollectiveKind::ALL_GATHER, CollectiveKind::REDUCE_SCATTER};
}

std::string
Pat::GetAlgorithm() const
{
    return "pat";
}

double
Pat::CountPeers(const Call& /* call */, uint32_t ranks) const
{
    return 2 * CeilLog2(ranks);
}

Pat::Shape
Pat::GetShape() const
{
    return {1, ChooseSlices(GetCall().bytes / GetRankCount(), 1)};
}

// A block is at the ranks 0, 2d, 4d, ... after its owner, and the round of d takes it d further. A
// reduce-scatter is the same backwards.
Schedule
Pat::MakeSchedule(uint32_t /* channel */) const
{
    const uint32_t ranks = GetRankCount();
    const uint32_t rounds = CeilLog2(ranks);
    const bool gathers = GetCall().kind == CollectiveKind::ALL_GATHER;
    Schedule schedule;
    for (uint32_t round = 0; round < rounds; ++round)
    {
        const uint32_t distance = 1U << (gathers ? rounds - 1 - round : round);
        const uint32_t blocks = (ranks + distance - 1) / (2 * distance);
        for (const bool isSend : {true, false})
        {
            const uint32_t lower = (GetRank() + ranks - (isSend == gathers ? 0 : distance)) % ranks;
            const uint32_t peer = isSend == gathers ? (lower + distance) % ranks : lower;
            const Transfer::Action action = isSend    ? Transfer::Action::SEND
                                            : gathers ? Transfer::Action::COPY
                                                      : Transfer::Action::REDUCE;
            schedule.Add(
                blocks,
                [=](uint32_t i) {
                    return Step{action,
                                peer,
                                {(lower + ranks - 2 * distance * i) % ranks, 1, ranks}};
                },
                1);
        }
    }
    return schedule;
}

} // namespace ns3::rdma
