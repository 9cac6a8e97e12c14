// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-packet-cost.h"

#include "ns3/rdma-nic.h"
#include "ns3/rdma-nv-switch.h"
#include "ns3/rdma-outline.h"
#include "ns3/rdma-port.h"

namespace ns3::rdma
{

namespace
{

// As doc/performance.rst has them for collectives. Frames on NVLink each end a message.
constexpr double SECONDS_PER_HOP = 0.5e-6;
constexpr double SECONDS_PER_NV_LINK_HOP = 1e-6;

/// What a byte costs over one kind of link, and how many hosts can send in a second.
struct Medium
{
    double secondsPerByte{0};
    double bytesPerSecond{0};
    double bytes{0};

    void AddEnds(const Outline::Ends& ends, double secondsPerPacket)
    {
        for (const LinkEnd* end : ends)
        {
            secondsPerByte = end->GetPort() != nullptr && end->GetNode().IsBuilt()
                                 ? secondsPerPacket / end->GetPort()->GetMtu()
                                 : secondsPerByte;
            bytesPerSecond += static_cast<double>(end->GetLink().GetBitRate()) / 8;
        }
    }

    double GetSeconds(const std::optional<Time>& stop) const
    {
        return secondsPerByte *
               (stop ? std::min(bytes, bytesPerSecond * stop->GetSeconds()) : bytes);
    }
};

} // namespace

double
EstimatePacketSeconds(const Scenario& scenario,
                      const Fabric& fabric,
                      const std::vector<std::shared_ptr<const JobPlan>>& plans)
{
    Medium network;
    Medium nvLink;
    for (auto host = fabric.GetHosts().Begin(); host != fabric.GetHosts().End(); ++host)
    {
        const Outline& outline = Outline::Of(*host);
        const Ptr<Nic> nic = outline.GetLike<Nic>();
        // Halfway between the shortest path and the longest.
        network.AddEnds(outline.GetEnds(),
                        SECONDS_PER_HOP * (3 + nic->GetFabricInfo().longestSwitches) / 2);
        nvLink.AddEnds(outline.GetNvLinkEnds(), 2 * SECONDS_PER_NV_LINK_HOP);
    }
    for (const Flow& flow : scenario.flows.GetFlows())
    {
        network.bytes += flow.stop.IsZero() ? static_cast<double>(flow.bytes) : 0;
    }
    for (const std::shared_ptr<const JobPlan>& plan : plans)
    {
        for (const JobPlan::CallForm& form : plan->GetForms())
        {
            const Group& group = plan->GetGroup(form);
            const Call& call = form.task->call;
            const double ranks = group.GetSize();
            const double bytes = call.GetBusBytes(group.GetSize()) *
                                 (HasRoot(call.kind) ? ranks - 1 : ranks) * form.calls *
                                 plan->GetSettings().iterations;
            const double remote = group.GetIslandCount() == 1 ? 0
                                  : call.kind == CollectiveKind::ALL_TO_ALL
                                      ? 1 - 1.0 / group.GetIslandCount()
                                      : group.GetIslandCount() / ranks;
            network.bytes += bytes * remote;
            nvLink.bytes += bytes * (1 - remote);
        }
    }
    return network.GetSeconds(scenario.stop) + nvLink.GetSeconds(scenario.stop);
}

} // namespace ns3::rdma
