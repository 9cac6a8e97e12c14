// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-series-writers.h"

#include "rdma-result-text.h"

#include "ns3/rdma-port-tiers.h"

namespace ns3::rdma
{

void
WritePortsCsv(std::ostream& out, const PortResults& ports)
{
    out << "node,port,peer,link_gbps,sent_bytes,utilisation,max_queue_bytes,paused_ns,tier,"
           "trimmed_packets\n";
    const PortTiers tiers(ports);
    for (const PortResult& port : ports.totals)
    {
        if (port.WasUsed())
        {
            WriteRow(out,
                     port.node,
                     port.port,
                     port.peer,
                     static_cast<double>(port.bitsPerSecond) / 1e9,
                     port.sentBytes,
                     FormatFixed(ports.GetUtilisation(port), 6),
                     port.peakQueueBytes,
                     FormatNanoseconds(TimeStep(port.blockedTime)),
                     PortTiers::GetName(tiers.GetTier(port)),
                     port.trims);
        }
    }
}

void
WritePortSeriesCsv(std::ostream& out, const PortResults& ports)
{
    out << "node,port,peer,start_ns,end_ns,rate_gbps,queue_bytes,max_queue_bytes,paused_share,"
           "trimmed_packets\n";
    for (const PortSeries& series : ports.series)
    {
        const PortResult& port = ports.totals[series.port];
        for (std::size_t i = 0; i < series.samples.size(); ++i)
        {
            const PortSample& sample = series.samples[i];
            WriteRow(out,
                     port.node,
                     port.port,
                     port.peer,
                     FormatNanoseconds(TimeStep(i > 0 ? ports.times[i - 1] : ports.start)),
                     FormatNanoseconds(TimeStep(ports.times[i])),
                     FormatFixed(sample.bitsPerSecond / 1e9, 6),
                     sample.queueBytes,
                     sample.peakQueueBytes,
                     FormatFixed(sample.blockedShare, 6),
                     sample.trims);
        }
    }
}

void
WriteRateSeriesCsv(std::ostream& out, const std::vector<RateChange>& rates)
{
    out << "time_ns,node,queue_pair,rate_gbps\n";
    for (const RateChange& change : rates)
    {
        WriteRow(out,
                 FormatNanoseconds(TimeStep(change.time)),
                 change.node,
                 change.queuePair,
                 FormatFixed(change.bitsPerSecond / 1e9, 6));
    }
}

void
WriteFlowSeriesCsv(std::ostream& out, const FlowSeries& series)
{
    out << "flow,start_ns,end_ns,bytes,goodput_gbps\n";
    for (const FlowSample& sample : series.samples)
    {
        WriteRow(out,
                 sample.flow,
                 FormatNanoseconds(TimeStep(sample.start)),
                 FormatNanoseconds(TimeStep(sample.end)),
                 sample.bytes,
                 FormatFixed(sample.GetBitsPerSecond() / 1e9, 6));
    }
}

} // namespace ns3::rdma
