// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-report-page.h"
#include "rdma-report-parts.h"

#include "ns3/rdma-port-tiers.h"
#include "ns3/rdma-setup-error.h"

#include <algorithm>
#include <set>

namespace ns3::rdma
{

namespace json = boost::json;

namespace
{

/// Those that lead by any measure, so that the table is right at its top in whatever order.
json::object
ListHottestPorts(const PortResults& ports)
{
    constexpr std::size_t LEADERS = 100;
    std::vector<const PortResult*> used;
    for (const PortResult& port : ports.totals)
    {
        if (port.WasUsed())
        {
            used.push_back(&port);
        }
    }
    std::set<const PortResult*> chosen;
    const auto choose = [&](auto getHeat) {
        std::vector<const PortResult*> leaders(used.size() <= 3 * LEADERS ? used.size() : LEADERS);
        std::partial_sort_copy(used.begin(),
                               used.end(),
                               leaders.begin(),
                               leaders.end(),
                               [&](const PortResult* a, const PortResult* b) {
                                   return std::pair(getHeat(*a), b) > std::pair(getHeat(*b), a);
                               });
        chosen.insert(leaders.begin(), leaders.end());
    };
    choose([](const PortResult& port) { return std::pair(port.blockedTime, port.trims); });
    choose([](const PortResult& port) { return port.peakQueueBytes; });
    choose([](const PortResult& port) { return port.sendingSeconds; });

    const PortTiers tiers(ports);
    json::array rows;
    for (const PortResult* port : chosen)
    {
        rows.push_back({{"node", port->node},
                        {"port", port->port},
                        {"peer", port->peer},
                        {"tier", PortTiers::GetName(tiers.GetTier(*port))},
                        {"rate", port->bitsPerSecond},
                        {"utilisation", ports.GetUtilisation(*port)},
                        {"queue", port->peakQueueBytes},
                        {"paused", ToSeconds(port->blockedTime)},
                        {"trims", port->trims}});
    }
    return {{"rows", rows}, {"count", used.size()}, {"leaders", LEADERS}};
}

/// A long series is merged: rates and pauses by their mean, and queues by their peak.
json::object
DescribeSeries(const PortResults& ports, const PortSeries& series)
{
    json::array points;
    const std::size_t stride = GetStride(series.samples.size());
    Tick time = ports.start;
    for (std::size_t first = 0; first < series.samples.size(); first += stride)
    {
        const Tick start = time;
        PortSample sum{};
        for (std::size_t i = first; i < std::min(first + stride, series.samples.size()); ++i)
        {
            const auto length = static_cast<double>(ports.times[i] - time);
            time = ports.times[i];
            sum.bitsPerSecond += series.samples[i].bitsPerSecond * length;
            sum.blockedShare += series.samples[i].blockedShare * length;
            sum.trims += series.samples[i].trims;
            sum.peakQueueBytes = std::max(sum.peakQueueBytes, series.samples[i].peakQueueBytes);
        }
        const auto length = static_cast<double>(time - start);
        points.push_back(json::array{ToSeconds(start),
                                     ToSeconds(time),
                                     sum.peakQueueBytes,
                                     sum.bitsPerSecond / length,
                                     sum.blockedShare / length,
                                     static_cast<double>(sum.trims) / ToSeconds(time - start)});
    }
    const PortResult& port = ports.totals[series.port];
    return {{"name",
             Concat(port.owner == PortResult::Owner::HOST ? "host " : "switch ",
                    port.node,
                    ":",
                    port.port,
                    " to ",
                    port.peer)},
            {"samples", points}};
}

} // namespace

json::object
DescribePorts(const PortResults& ports)
{
    const auto describeSeries = [&](const PortSeries& series) {
        return DescribeSeries(ports, series);
    };
    const auto describeTier = [](const TierPause& pause) {
        return json::object{{"name", pause.tier},
                            {"ports", pause.ports},
                            {"paused", static_cast<double>(pause.seconds)},
                            {"share", pause.share}};
    };
    json::array queues;
    for (const QueueShare& queue : ports.queues)
    {
        queues.push_back(json::array{queue.bytes, queue.share});
    }
    return {
        {"hottest", ListHottestPorts(ports)},
        {"series", ListFirst(ports.series, ports.times.empty() ? 0 : MOST_LINES, describeSeries)},
        {"merged", GetStride(ports.times.size())},
        {"tiers", ListFirst(SumPausesByTier(ports), MOST_ROWS, describeTier)},
        {"queues", queues}};
}

} // namespace ns3::rdma
