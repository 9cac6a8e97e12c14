// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-port-sampler.h"

#include "ns3/rdma-coordinator.h"
#include "ns3/rdma-nv-switch.h"
#include "ns3/rdma-outline.h"
#include "ns3/rdma-processes.h"
#include "ns3/simulator.h"
#include "ns3/string.h"
#include "ns3/uinteger.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace ns3::rdma
{

namespace
{

/// Makes a sweep stand for the interval before its own too.
void
Absorb(std::vector<PortReading>& later, const std::vector<PortReading>& earlier)
{
    for (std::size_t i = 0; i < later.size(); ++i)
    {
        later[i].peakQueueBytes = std::max(later[i].peakQueueBytes, earlier[i].peakQueueBytes);
    }
}

PortResult::Owner
GetOwner(const Ptr<Node>& node)
{
    const Ptr<Switch> device = node->GetObject<Switch>();
    return !device                         ? PortResult::Owner::HOST
           : DynamicCast<NvSwitch>(device) ? PortResult::Owner::NV_SWITCH
                                           : PortResult::Owner::SWITCH;
}

/// @return What knows of a fabric's fluids as they stand now; null if it has none.
const FluidFabric*
CountFluids(const Fabric& fabric)
{
    const Ptr<Coordinator> coordinator =
        fabric.GetNodes().GetN() > 0 ? Coordinator::Of(fabric.GetNodes().Get(0)) : nullptr;
    if (!coordinator)
    {
        return nullptr;
    }
    coordinator->CountTraffic();
    return &coordinator->GetFabric();
}

PortResult
SumUp(Port& port, Tick start, Tick end)
{
    const PortReading reading = port.TakeReading(GetNowTicks());
    double seconds = 0;
    double bytesBefore = 0;
    // The mean is the last rate and what the others differ from it by, which is exact if there are
    // none.
    const auto lastRate = static_cast<double>(port.GetBitRate());
    double meanRate = lastRate;
    Tick from = start;
    for (std::size_t i = 0; i < port.GetBytesAtPastRates().size(); ++i)
    {
        const PastRate& past = port.GetLink()->GetPastRates()[i];
        const auto rate = static_cast<double>(past.bitsPerSecond);
        const auto bytes = static_cast<double>(port.GetBytesAtPastRates()[i]);
        seconds += 8 * (bytes - std::exchange(bytesBefore, bytes)) / rate;
        const Tick until = std::clamp(past.until, start, end);
        meanRate += (rate - lastRate) * static_cast<double>(until - std::exchange(from, until)) /
                    static_cast<double>(std::max<Tick>(1, end - start));
    }
    return {port.GetNode()->GetId(),
            port.GetIfIndex(),
            port.GetPeerId(),
            GetOwner(port.GetNode()),
            static_cast<uint64_t>(std::llround(meanRate)),
            port.GetCounters().sentBytes,
            port.GetCounters().peakQueueBytes,
            reading.blockedTime,
            seconds + 8 * std::max(0.0, reading.sentBytes - bytesBefore) / lastRate,
            reading.trims};
}

} // namespace

double
PortResults::GetUtilisation(const PortResult& port) const
{
    // Rounding to Port::TimeStep makes a link a little faster than its rate.
    return end > start ? std::min(1.0, port.sendingSeconds / TimeStep(end - start).GetSeconds())
                       : 0;
}

NS_OBJECT_ENSURE_REGISTERED(PortSampler);

TypeId
PortSampler::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::rdma::PortSampler")
            .SetParent<Object>()
            .SetGroupName("GpuRdma")
            .AddConstructor<PortSampler>()
            .AddAttribute("Interval",
                          "The time between samples. Zero takes at most 128, at next to no cost.",
                          StringValue("0s"),
                          MakeTimeAccessor(&PortSampler::m_givenInterval),
                          MakeTimeChecker(Time(0)))
            .AddAttribute(
                "Hottest",
                "How many ports' series to keep, unless nodes are named. Zero samples nothing.",
                UintegerValue(8),
                MakeUintegerAccessor(&PortSampler::m_hottest),
                MakeUintegerChecker<uint32_t>())
            .AddAttribute("MaxReadings",
                          "With an Interval: the most samples of all ports together, at 40 bytes "
                          "each. The interval doubles to stay within it.",
                          UintegerValue(20'000'000),
                          MakeUintegerAccessor(&PortSampler::m_maxReadings),
                          MakeUintegerChecker<uint64_t>());
    return tid;
}

void
PortSampler::SetNodes(std::set<uint32_t> nodes)
{
    m_nodes = std::move(nodes);
}

void
PortSampler::Start(const Fabric& fabric, const Time& start)
{
    m_fabric = &fabric;
    m_queues.emplace(fabric);
    m_start = std::max(start.GetTimeStep(), GetNowTicks());
    uint64_t ports = 0; // Of all processes, which must agree on the times.
    for (uint32_t place = 0; place < fabric.GetEnds().size(); ++place)
    {
        if (const Outline& node = fabric.GetEnds()[place]->GetNode();
            m_nodes.empty() ? m_hottest > 0 : m_nodes.count(node.GetId()) > 0)
        {
            ++ports;
            if (node.IsRunHere())
            {
                m_sampled.push_back({place, fabric.GetEnds()[place]->GetPort()});
            }
        }
    }
    if (ports == 0)
    {
        return;
    }

    constexpr uint64_t FEWEST_SWEEPS = 8;
    if (m_givenInterval.IsZero())
    {
        // Larger fabrics get fewer and longer intervals, so that sweeps stay a small part of a run.
        constexpr uint64_t READINGS = 1 << 19;
        constexpr uint64_t MOST_SWEEPS = 128;
        constexpr uint64_t PORTS_PER_MICROSECOND = 200;
        m_interval =
            MicroSeconds(std::clamp<uint64_t>(ports / PORTS_PER_MICROSECOND, 1, 10)).GetTimeStep();
        m_maxSweeps = std::clamp(READINGS / ports, FEWEST_SWEEPS, MOST_SWEEPS) / 2 * 2;
    }
    else
    {
        m_interval = m_givenInterval.GetTimeStep();
        m_maxSweeps = std::max(m_maxReadings / ports, FEWEST_SWEEPS) / 2 * 2;
    }
    ScheduleSweep();
}

void
PortSampler::ScheduleSweep()
{
    const Tick last = m_start + static_cast<Tick>(m_sweeps.size()) * m_interval;
    if (m_interval > NEVER - last)
    {
        return;
    }
    // The second step puts the sweep after all node events of its instant, on every engine.
    m_event = Simulator::Schedule(TimeStep(last + m_interval - GetNowTicks()), [this] {
        m_event = Simulator::ScheduleNow([this] {
            TakeSweep();
            if (m_sweeps.size() == m_maxSweeps)
            {
                DropEverySecondSweep();
            }
            // Sampling alone must not keep a simulation going.
            if (Processes::GetCount() > 1 || !Simulator::IsFinished())
            {
                ScheduleSweep();
            }
        });
    });
}

void
PortSampler::TakeSweep()
{
    const Tick now = GetNowTicks();
    const FluidFabric* fluids = CountFluids(*m_fabric);
    Sweep& sweep = m_sweeps.emplace_back();
    sweep.reserve(m_sampled.size());
    for (const auto& [place, port] : m_sampled)
    {
        sweep.push_back(port->TakeReading(now));
        sweep.back().sentBytes += fluids != nullptr ? fluids->GetTraffic(*port).bytes : 0;
    }
}

void
PortSampler::DropEverySecondSweep()
{
    for (std::size_t i = 0; i < m_sweeps.size() / 2; ++i)
    {
        Absorb(m_sweeps[2 * i + 1], m_sweeps[2 * i]);
        m_sweeps[i] = std::move(m_sweeps[2 * i + 1]);
    }
    m_sweeps.resize(m_sweeps.size() / 2);
    m_interval *= 2;
}

std::vector<PortResult>
PortSampler::GatherTotals(Tick end) const
{
    const Outline::Ends& ends = m_fabric->GetEnds();
    const FluidFabric* fluids = CountFluids(*m_fabric);
    return Processes::AskEach(
        ends.size(),
        [&](std::size_t place) { return ends[place]->GetNode().GetProcess(); },
        [&](std::size_t place) {
            Port& port = *ends[place]->GetPort();
            PortResult total = SumUp(port, m_start, end);
            const FluidTraffic traffic =
                fluids != nullptr ? fluids->GetTraffic(port) : FluidTraffic{};
            total.sentBytes += std::llround(std::min(traffic.bytes, 0x1p62));
            total.sendingSeconds += traffic.ticks / static_cast<double>(GetTicksPerSecond());
            return total;
        });
}

/// Takes in turn the port with the longest queue, the one that paused or trimmed most, and the
/// busiest.
std::vector<uint32_t>
PortSampler::ChooseSeries(const std::vector<PortResult>& totals) const
{
    std::vector<uint32_t> candidates;
    for (uint32_t place = 0; place < totals.size(); ++place)
    {
        if (m_nodes.empty() ? totals[place].sentBytes > 0 : m_nodes.count(totals[place].node) > 0)
        {
            candidates.push_back(place);
        }
    }
    const std::size_t count =
        std::min<std::size_t>(m_nodes.empty() ? m_hottest : SIZE_MAX, candidates.size());
    const auto rank = [&](auto getHeat) {
        std::vector<uint32_t> ranking(count);
        std::partial_sort_copy(candidates.begin(),
                               candidates.end(),
                               ranking.begin(),
                               ranking.end(),
                               [&](uint32_t a, uint32_t b) {
                                   return std::pair(getHeat(totals[a]), b) >
                                          std::pair(getHeat(totals[b]), a);
                               });
        return ranking;
    };
    const std::vector<uint32_t> byQueue =
        rank([](const PortResult& port) { return std::pair(port.peakQueueBytes, port.sentBytes); });
    const std::vector<uint32_t> byPause = rank([](const PortResult& port) {
        return std::tuple(port.blockedTime, port.trims, port.peakQueueBytes);
    });
    const std::vector<uint32_t> byUse =
        rank([](const PortResult& port) { return port.sendingSeconds; });

    std::vector<uint32_t> chosen;
    std::set<uint32_t> seen;
    for (std::size_t i = 0; i < count; ++i)
    {
        for (const uint32_t place : {byQueue[i], byPause[i], byUse[i]})
        {
            if (chosen.size() < count && seen.insert(place).second)
            {
                chosen.push_back(place);
            }
        }
    }
    return chosen;
}

std::vector<PortSample>
PortSampler::GetSamples(uint32_t port, const PortResults& results) const
{
    std::vector<PortSample> samples;
    const auto own = std::partition_point(m_sampled.begin(),
                                          m_sampled.end(),
                                          [&](const Sampled& other) { return other.place < port; });
    PortReading before;
    for (std::size_t i = 0;
         own != m_sampled.end() && own->place == port && i < results.times.size();
         ++i)
    {
        const PortReading& reading = m_sweeps[i][own - m_sampled.begin()];
        const Tick length = results.times[i] - (i > 0 ? results.times[i - 1] : results.start);
        samples.push_back({8 * std::max(0.0, reading.sentBytes - before.sentBytes) /
                               TimeStep(length).GetSeconds(),
                           static_cast<double>(reading.blockedTime - before.blockedTime) /
                               static_cast<double>(length),
                           reading.queueBytes,
                           reading.peakQueueBytes,
                           reading.trims - before.trims});
        before = reading;
    }
    return Processes::Gather(samples);
}

PortResults
PortSampler::Finish(const Time& end)
{
    m_event.Cancel();
    PortResults results{m_start, std::max(m_start, end.GetTimeStep()), {}, {}, {}};
    const Tick now = GetNowTicks();
    for (std::size_t i = 0; i < m_sweeps.size() && (i == 0 || results.times.back() < results.end);
         ++i)
    {
        results.times.push_back(m_start + static_cast<Tick>(i + 1) * m_interval);
    }
    if (const Tick last = results.times.empty() ? m_start : results.times.back();
        m_interval > 0 && last < std::min(now, results.end))
    {
        TakeSweep();
        results.times.push_back(now);
    }
    results.totals = GatherTotals(results.end);
    results.queues = m_queues->Finish(results.start, results.end);
    for (const uint32_t port : ChooseSeries(results.totals))
    {
        results.series.push_back({port, GetSamples(port, results)});
    }
    return results;
}

} // namespace ns3::rdma
