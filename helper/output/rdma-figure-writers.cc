// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-figure-writers.h"

#include "rdma-result-text.h"

#include "ns3/rdma-port-tiers.h"
#include "ns3/rdma-setup-error.h"
#include "ns3/rdma-size-buckets.h"

namespace ns3::rdma
{

void
WriteSlowdownBySizeCsv(std::ostream& out, const std::vector<FlowResult>& flows)
{
    out << "traffic,low_bytes,high_bytes,flows,mean,p50,p95,p99\n";
    for (const SizeBucket& bucket : BucketBySize(flows))
    {
        const auto& [mean, p50, p95, p99] = bucket.slowdowns;
        WriteRow(out,
                 FormatCsvText(bucket.traffic),
                 bucket.lowBytes,
                 bucket.highBytes,
                 bucket.flows,
                 FormatFixed(mean, 6),
                 FormatFixed(p50, 6),
                 FormatFixed(p95, 6),
                 FormatFixed(p99, 6));
    }
}

void
WriteQueueDistributionCsv(std::ostream& out, const PortResults& ports)
{
    out << "queue_bytes,time_share\n";
    for (const QueueShare& queue : ports.queues)
    {
        WriteRow(out, queue.bytes, FormatFixed(queue.share, 15));
    }
}

void
WritePausedByTierCsv(std::ostream& out, const PortResults& ports)
{
    out << "tier,ports,paused_ns,paused_share\n";
    for (const TierPause& pause : SumPausesByTier(ports))
    {
        WriteRow(out,
                 pause.tier,
                 pause.ports,
                 FormatFixed(pause.seconds * 1e9L, 3),
                 FormatFixed(pause.share, 9));
    }
}

void
WriteFaultsCsv(std::ostream& out, const std::vector<FaultResult>& faults)
{
    out << "fault,kind,node,peer,start_ns,end_ns,drops,flows,flow_numbers\n";
    for (std::size_t i = 0; i < faults.size(); ++i)
    {
        const FaultResult& row = faults[i];
        std::string numbers;
        for (const uint32_t flow : row.flows)
        {
            numbers += (numbers.empty() ? "" : " ") + std::to_string(flow);
        }
        WriteRow(out,
                 i,
                 row.GetKind(),
                 row.fault.a,
                 row.fault.b != row.fault.a ? Concat(row.fault.b) : "",
                 FormatNanoseconds(row.fault.at),
                 FormatNanoseconds(row.end),
                 row.drops,
                 row.flows.size(),
                 numbers);
    }
}

} // namespace ns3::rdma
