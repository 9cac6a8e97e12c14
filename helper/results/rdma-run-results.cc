// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-run-results.h"

#include "ns3/rdma-coordinator.h"
#include "ns3/rdma-ip-host.h"
#include "ns3/rdma-job-control.h"
#include "ns3/rdma-outline.h"
#include "ns3/rdma-processes.h"

#include <algorithm>

namespace ns3::rdma
{

FabricTotals
SumCounters(const Fabric& fabric)
{
    FabricTotals totals;
    for (const Ptr<Port>& port : fabric.GetPorts())
    {
        totals.dataPacketHops += port->GetCounters().sentDataFrames;
        totals.drops += port->GetCounters().lostFrames + port->GetCounters().discardedFrames;
        totals.pauses += port->GetFlowControl().GetPauseCount();
        totals.jobPauses +=
            JobControl::Of(*port) != nullptr ? JobControl::Of(*port)->GetPauseCount() : 0;
    }
    for (auto node = fabric.GetSwitches().Begin(); node != fabric.GetSwitches().End(); ++node)
    {
        const Ptr<Switch> device = Outline::Of(*node).GetLike<Switch>();
        totals.drops += device->GetCounters().drops;
        totals.ecnMarks += device->GetCounters().ecnMarks;
        totals.trims += device->GetCounters().trims;
        for (const Ptr<Port>& port : device->GetPorts())
        {
            totals.maxQueueBytes =
                std::max(totals.maxQueueBytes, port->GetCounters().peakQueueBytes);
        }
    }
    for (auto node = fabric.GetHosts().Begin(); node != fabric.GetHosts().End(); ++node)
    {
        const TransportCounters& counters = Outline::Of(*node).GetLike<Nic>()->GetCounters();
        totals.dataPackets += counters.dataPackets;
        totals.cnps += counters.cnpsSent;
        totals.resentPackets += counters.resentPackets;
        totals.timeouts += counters.timeouts;
        totals.deliveredBytes += counters.deliveredBytes;
        if (const Ptr<IpHost> ip = (*node)->GetObject<IpHost>())
        {
            totals.drops += ip->GetDrops();
        }
    }
    // What other processes run stays at zero here.
    for (uint64_t* count : {&totals.dataPackets,
                            &totals.dataPacketHops,
                            &totals.drops,
                            &totals.pauses,
                            &totals.jobPauses,
                            &totals.ecnMarks,
                            &totals.trims,
                            &totals.cnps,
                            &totals.resentPackets,
                            &totals.timeouts,
                            &totals.deliveredBytes})
    {
        *count = Processes::Sum(*count);
    }
    const std::vector<uint64_t> peaks = Processes::Gather(std::vector{totals.maxQueueBytes});
    totals.maxQueueBytes = *std::max_element(peaks.begin(), peaks.end());
    if (const Ptr<Coordinator> coordinator =
            fabric.GetNodes().GetN() > 0 ? Coordinator::Of(fabric.GetNodes().Get(0)) : nullptr)
    {
        totals.fidelity = coordinator->GetTotals();
        totals.deliveredBytes += totals.fidelity.fluidBytes;
    }
    return totals;
}

double
FabricTotals::GetPacketShare() const
{
    return fidelity.fluidBytes > 0 ? static_cast<double>(deliveredBytes - fidelity.fluidBytes) /
                                         static_cast<double>(deliveredBytes)
           : fidelity.fidelity == Fidelity::FLOW && deliveredBytes == 0 ? 0
                                                                        : 1;
}

} // namespace ns3::rdma
