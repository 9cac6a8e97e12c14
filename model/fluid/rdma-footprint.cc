// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-footprint.h"

#include "ns3/rdma-nic-core.h"

#include <algorithm>
#include <map>

namespace ns3::rdma
{

void
Footprint::Add(const Trail& trail, double wireBytes, double lastScale)
{
    constexpr double WHOLE = 0.999; // Shares that meet again are rounded.
    for (const Trail::Hop& hop : trail.hops)
    {
        marks.push_back({hop.link,
                         wireBytes * hop.share * (&hop == &trail.hops.back() ? lastScale : 1),
                         hop.share,
                         hop.share < WHOLE});
        isSprayed = isSprayed || marks.back().isSprayed;
    }
    if (!trail.hops.empty())
    {
        const double payloadShare = trail.mtu / trail.GetWireBytes(Opcode::SEND, trail.mtu);
        m_senders.push_back(
            {trail.hops.front().link,
             trail.source,
             wireBytes,
             trail.sender != nullptr
                 ? wireBytes * payloadShare * static_cast<double>(trail.sender->GetBusTicks(1))
                 : 0});
    }
    isBroken = isBroken || trail.isBroken;
    isLossy = isLossy || trail.isLossy;
    isGuessed = isGuessed || trail.isGuessed;
}

void
Footprint::Close(const FluidFabric& fabric)
{
    std::stable_sort(marks.begin(), marks.end(), [](const Mark& a, const Mark& b) {
        return a.link < b.link;
    });
    std::vector<Mark> sums;
    for (const Mark& mark : marks)
    {
        if (sums.empty() || sums.back().link != mark.link)
        {
            sums.push_back({mark.link, 0, 0});
        }
        sums.back().bytes += mark.bytes;
        sums.back().connections += mark.connections;
        sums.back().isSprayed = sums.back().isSprayed || mark.isSprayed;
    }
    marks = std::move(sums);

    std::map<uint32_t, double> portTicks;
    std::map<uint32_t, double> busTicks;
    for (const Sender& sender : std::exchange(m_senders, {}))
    {
        sendingTicks =
            std::max({sendingTicks,
                      portTicks[sender.link] += sender.bytes / fabric.GetCapacity(sender.link),
                      busTicks[sender.node] += sender.busTicks});
    }
}

std::vector<LinkUse>
Footprint::GetUses(double ticks) const
{
    std::vector<LinkUse> uses;
    uses.reserve(marks.size());
    for (const Mark& mark : marks)
    {
        uses.push_back({mark.link, mark.bytes / ticks, mark.connections});
    }
    return uses;
}

} // namespace ns3::rdma
