// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-queue-collector.h"

#include "ns3/rdma-processes.h"

#include <algorithm>

namespace ns3::rdma
{

QueueCollector::QueueCollector(const Fabric& fabric)
{
    for (auto node = fabric.GetSwitches().Begin(); node != fabric.GetSwitches().End(); ++node)
    {
        if (!Processes::Runs(*node))
        {
            continue;
        }
        m_tallies.push_back(Create<QueueTally>());
        for (const Ptr<Port>& port : (*node)->GetObject<Switch>()->GetPorts())
        {
            port->SetQueueTally(m_tallies.back());
            m_ports.push_back(port);
        }
    }
}

std::vector<QueueShare>
QueueCollector::Finish(Tick start, Tick end) const
{
    uint64_t used = 0;
    for (const Ptr<Port>& port : m_ports)
    {
        end = std::max(end, port->CloseQueueTally(GetNowTicks()));
        const PortCounters& counters = port->GetCounters();
        const bool wasUsed = counters.sentBytes > 0 || counters.peakQueueBytes > 0 ||
                             port->TakeReading(GetNowTicks()).blockedTime > 0;
        used += wasUsed ? 1 : 0;
    }
    const std::vector<Tick> ends = Processes::Gather(std::vector{end});
    const long double whole = static_cast<long double>(Processes::Sum(used)) *
                              (*std::max_element(ends.begin(), ends.end()) - start);
    if (whole <= 0)
    {
        return {};
    }

    // Whole numbers add up exactly, so the order of the processes makes no difference.
    struct Sum
    {
        uint64_t mostBytes;
        long double ticks;
    };

    const auto add = [](std::vector<Sum>& sums, const auto& bin) {
        if (bin.ticks > 0)
        {
            const std::size_t place = QueueTally::GetPlace(bin.mostBytes);
            sums.resize(std::max(sums.size(), place + 1));
            sums[place] = {std::max(sums[place].mostBytes, bin.mostBytes),
                           sums[place].ticks + bin.ticks};
        }
    };
    std::vector<Sum> own;
    for (const Ptr<QueueTally>& tally : m_tallies)
    {
        for (const QueueTally::Bin& bin : tally->GetBins())
        {
            add(own, bin);
        }
    }
    std::vector<Sum> all;
    Processes::ForEach(own, [&](const Sum& sum) { add(all, sum); });

    std::vector<QueueShare> shares(1);
    long double empty = whole;
    for (const Sum& sum : all)
    {
        if (sum.ticks > 0)
        {
            shares.push_back({sum.mostBytes, static_cast<double>(sum.ticks / whole)});
            empty -= sum.ticks;
        }
    }
    shares.front().share = static_cast<double>(std::max(0.0L, empty) / whole);
    return shares;
}

} // namespace ns3::rdma
