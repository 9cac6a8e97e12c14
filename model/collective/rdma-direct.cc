// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-direct.h"

#include "rdma-schedule-patterns.h"

namespace ns3::rdma
{

NS_OBJECT_ENSURE_REGISTERED(Direct);

TypeId
Direct::GetTypeId()
{
    static TypeId tid = TypeId("ns3::rdma::Direct")
                            .SetParent<ScheduledCollective>()
                            .SetGroupName("GpuRdma")
                            .AddConstructor<Direct>();
    return tid;
}

Ptr<Collective>
Direct::Fork() const
{
    return CopyObject<Direct>(this);
}

std::vector<CollectiveKind>
Direct::GetKinds() const
{
    return {CollectiveKind::ALL_TO_ALL,
            CollectiveKind::ALL_REDUCE,
            CollectiveKind::REDUCE_SCATTER,
            CollectiveKind::ALL_GATHER,
            CollectiveKind::BROADCAST,
            CollectiveKind::REDUCE,
            CollectiveKind::BARRIER,
            CollectiveKind::SEND_RECEIVE};
}

double
Direct::CountPeers(const Call& call, uint32_t ranks) const
{
    return call.kind == CollectiveKind::SEND_RECEIVE ? 0.5 : HasRoot(call.kind) ? 2 : ranks - 1;
}

double
Direct::CountSendersPerServer() const
{
    return HasRoot(GetCall().kind)
               ? 1
               : static_cast<double>(GetRankCount()) / GetGroup().GetIslandCount();
}

std::string
Direct::GetAlgorithm() const
{
    return "direct";
}

Direct::Shape
Direct::GetShape() const
{
    return {1, ChooseSlices(GetCall().bytes / (HasRoot(GetCall().kind) ? 1 : GetRankCount()), 1)};
}

Schedule
Direct::MakeSchedule(uint32_t /* channel */) const
{
    const Call& call = GetCall();
    const uint32_t ranks = GetRankCount();
    if (HasRoot(call.kind))
    {
        TreeLinks links;
        links.parent = GetRank() == call.root ? std::nullopt : std::optional(call.root);
        for (uint32_t i = 1; !links.parent && i < ranks; ++i)
        {
            links.children.push_back((call.root + i) % ranks);
        }
        return MakeTreeSchedule(links, call.kind);
    }
    // Each of NCCL's channels works on eight rounds at once.
    const Tuning& tuning = GetTuning();
    const uint32_t batch =
        tuning.protocol != Protocol::NONE ? 8 * tuning.allChannels / tuning.channels : ranks;
    Schedule schedule;
    const auto addExchange = [&](CollectiveKind kind) {
        for (uint32_t first = 1; first < ranks; first += batch)
        {
            const uint32_t rounds = std::min(batch, ranks - first);
            schedule.Add(
                2 * rounds,
                [kind, ranks, first, rounds, group = &GetGroup(), rank = GetRank()](uint32_t i) {
                    return GetExchangeStep(kind,
                                           rank,
                                           ranks,
                                           group->GetPartner(rank, first + i % rounds, i < rounds),
                                           i < rounds);
                });
        }
    };
    if (call.kind == CollectiveKind::ALL_REDUCE)
    {
        addExchange(CollectiveKind::REDUCE_SCATTER);
        addExchange(CollectiveKind::ALL_GATHER);
    }
    else
    {
        addExchange(call.kind);
    }
    return schedule;
}

} // namespace ns3::rdma
