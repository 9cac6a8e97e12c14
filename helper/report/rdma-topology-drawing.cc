// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-topology-drawing.h"

#include "ns3/rdma-setup-error.h"
#include "ns3/rdma-tiers.h"

#include <algorithm>
#include <boost/json/array.hpp>
#include <map>
#include <optional>
#include <set>

namespace ns3::rdma
{

namespace
{

constexpr std::size_t MOST_POINTS_IN_A_ROW = 128;
constexpr std::size_t MOST_LINES = 3000;

using Rows = std::vector<std::vector<uint32_t>>;

/// @return NVSwitches first, then hosts, then each tier of switches. Unlinked nodes are left out.
Rows
ArrangeRows(const std::vector<PortResult>& ports, uint32_t nodes)
{
    Neighbours neighbours(nodes);
    std::map<PortResult::Owner, std::set<uint32_t>> members;
    for (const PortResult& port : ports)
    {
        members[port.owner].insert(port.node);
    }
    const std::set<uint32_t>& hosts = members[PortResult::Owner::HOST];
    const std::set<uint32_t>& nvSwitches = members[PortResult::Owner::NV_SWITCH];
    for (const PortResult& port : ports)
    {
        if (nvSwitches.count(port.peer) == 0)
        {
            neighbours[port.node].push_back(port.peer);
        }
    }
    Rows rows = FindTiers({hosts.begin(), hosts.end()}, neighbours);
    for (std::vector<uint32_t>& row : rows)
    {
        std::sort(row.begin(), row.end());
    }
    rows.emplace(rows.begin(), nvSwitches.begin(), nvSwitches.end());
    return rows;
}

} // namespace

boost::json::object
DrawTopology(const PortResults& ports)
{
    uint32_t nodes = 0;
    for (const PortResult& port : ports.totals)
    {
        nodes = std::max(nodes, port.node + 1);
    }
    const Rows rows = ArrangeRows(ports.totals, nodes);

    boost::json::array points;
    std::vector<std::optional<uint32_t>> pointOfNode(nodes);
    bool merges = false;
    for (std::size_t number = 0; number < rows.size(); ++number)
    {
        const std::vector<uint32_t>& row = rows[number];
        const std::size_t each = (row.size() + MOST_POINTS_IN_A_ROW - 1) / MOST_POINTS_IN_A_ROW;
        merges = merges || each > 1;
        for (std::size_t first = 0; first < row.size(); first += each)
        {
            const std::size_t end = std::min(first + each, row.size());
            std::for_each(&row[first], row.data() + end, [&](uint32_t node) {
                pointOfNode[node] = points.size();
            });
            points.push_back(
                {{"x", static_cast<double>(first + end) / static_cast<double>(2 * row.size())},
                 {"row",
                  number == 0   ? "NVSwitches"
                  : number == 1 ? "hosts"
                                : Concat("tier ", number - 1)},
                 {"name",
                  end - first > 1 ? Concat(row[first], " to ", row[end - 1]) : Concat(row[first])},
                 {"rowSize", row.size()}});
        }
    }

    std::map<std::pair<uint32_t, uint32_t>, const PortResult*> busiest;
    for (const PortResult& port : ports.totals)
    {
        if (pointOfNode[port.node] && pointOfNode[port.peer])
        {
            const PortResult*& known =
                busiest[std::minmax(*pointOfNode[port.node], *pointOfNode[port.peer])];
            known = known == nullptr || ports.GetUtilisation(port) > ports.GetUtilisation(*known)
                        ? &port
                        : known;
        }
    }
    std::vector<const PortResult*> lines;
    lines.reserve(busiest.size());
    for (const auto& [ends, port] : busiest)
    {
        lines.push_back(port);
    }
    std::stable_sort(lines.begin(), lines.end(), [&](const PortResult* a, const PortResult* b) {
        return ports.GetUtilisation(*a) > ports.GetUtilisation(*b);
    });
    boost::json::array links;
    for (std::size_t i = 0; i < std::min(lines.size(), MOST_LINES); ++i)
    {
        const PortResult& port = *lines[i];
        links.push_back({{"from", *pointOfNode[port.node]},
                         {"to", *pointOfNode[port.peer]},
                         {"node", port.node},
                         {"peer", port.peer},
                         {"utilisation", ports.GetUtilisation(port)}});
    }
    return {{"points", points},
            {"links", links},
            {"merges", merges},
            {"leftOut", lines.size() - links.size()}};
}

} // namespace ns3::rdma
