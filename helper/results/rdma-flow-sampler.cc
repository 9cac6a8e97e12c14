// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-flow-sampler.h"

#include "ns3/rdma-processes.h"
#include "ns3/rdma-threads.h"
#include "ns3/simulator.h"
#include "ns3/string.h"
#include "ns3/uinteger.h"

#include <algorithm>
#include <tuple>

namespace ns3::rdma
{

double
FlowSample::GetBitsPerSecond() const
{
    return 8 * static_cast<double>(bytes) / TimeStep(end - start).GetSeconds();
}

NS_OBJECT_ENSURE_REGISTERED(FlowSampler);

TypeId
FlowSampler::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::rdma::FlowSampler")
            .SetParent<Object>()
            .SetGroupName("GpuRdma")
            .AddConstructor<FlowSampler>()
            .AddAttribute("Interval",
                          "The time between samples. A scenario's timeSeries.interval wins.",
                          StringValue("10us"),
                          MakeTimeAccessor(&FlowSampler::m_givenInterval),
                          MakeTimeChecker(NanoSeconds(1)))
            .AddAttribute("MaxReadings",
                          "The most samples of all flows together, besides each flow's last. The "
                          "interval doubles to stay within it.",
                          UintegerValue(5'000'000),
                          MakeUintegerAccessor(&FlowSampler::m_maxReadings),
                          MakeUintegerChecker<uint64_t>(1));
    return tid;
}

void
FlowSampler::Start(const ApplicationContainer& applications)
{
    const Threads::SafeSinks safe;
    for (auto application = applications.Begin(); application != applications.End(); ++application)
    {
        if (const Ptr<FlowSource> source = DynamicCast<FlowSource>(*application);
            source && Processes::Runs(source->GetNode()))
        {
            source->TraceConnectWithoutContext("FlowEnd",
                                               MakeCallback(&FlowSampler::OnFlowEnd, this));
            m_sources.push_back(source);
        }
    }
    m_interval = m_givenInterval.GetTimeStep();
    ScheduleSweep();
}

void
FlowSampler::OnFlowEnd(const FlowRecord& record)
{
    if (record.end > record.start)
    {
        Threads::InOrder([this, record] {
            m_wholes.push_back(
                {record.flow, record.start, record.end, record.counters.GetMovedBytes()});
        });
    }
}

void
FlowSampler::ScheduleSweep()
{
    // Sleep until a flow runs. Before the run, no source knows when that is.
    const Tick now = GetNowTicks();
    Tick busy = NEVER;
    for (auto source = m_sources.begin(); source != m_sources.end() && busy > now; ++source)
    {
        const WorkProgress progress = (*source)->GetProgress();
        busy = progress.sending || !(*source)->IsInitialized()
                   ? now
                   : std::min(busy, progress.nextWakeUp);
    }
    if (busy > NEVER - m_interval)
    {
        return;
    }
    const Tick next = (std::max(now, busy - 1) / m_interval + 1) * m_interval;
    // The second step puts the sweep after all node events of its instant, on every engine.
    m_event = Simulator::Schedule(TimeStep(next - now), [this] {
        m_event = Simulator::ScheduleNow([this] {
            TakeSweep();
            ScheduleSweep();
        });
    });
}

void
FlowSampler::TakeSweep()
{
    const Tick now = GetNowTicks();
    for (const Ptr<FlowSource>& source : m_sources)
    {
        source->ForEachRunning([&](uint32_t flow, const TransportCounters& counters) {
            m_readings.push_back({flow, now, counters.GetMovedBytes()});
        });
    }
    Thin();
}

void
FlowSampler::Widen(Tick interval)
{
    m_interval = interval;
    const auto isBetween = [&](const Reading& reading) { return reading.time % interval != 0; };
    m_readings.erase(std::remove_if(m_readings.begin(), m_readings.end(), isBetween),
                     m_readings.end());
}

void
FlowSampler::Thin()
{
    while (m_readings.size() > m_maxReadings)
    {
        Widen(2 * m_interval);
    }
}

FlowSeries
FlowSampler::Finish()
{
    m_event.Cancel();
    for (const Ptr<FlowSource>& source : m_sources)
    {
        source->TraceDisconnectWithoutContext("FlowEnd",
                                              MakeCallback(&FlowSampler::OnFlowEnd, this));
    }
    // No process has thinned its own readings more than a lone one would have thinned all.
    const std::vector<Tick> intervals = Processes::Gather(std::vector{m_interval});
    m_readings = Processes::Gather(std::move(m_readings));
    Widen(*std::max_element(intervals.begin(), intervals.end()));
    Thin();
    std::sort(m_readings.begin(), m_readings.end(), [](const Reading& a, const Reading& b) {
        return std::tie(a.flow, a.time) < std::tie(b.flow, b.time);
    });
    std::vector<FlowSample> wholes = Processes::Gather(std::move(m_wholes));
    std::sort(wholes.begin(), wholes.end(), [](const FlowSample& a, const FlowSample& b) {
        return a.flow < b.flow;
    });

    FlowSeries series{m_interval};
    auto reading = m_readings.begin();
    for (const FlowSample& whole : wholes)
    {
        Reading last{whole.flow, whole.start, 0};
        for (; reading != m_readings.end() && reading->flow <= whole.flow; ++reading)
        {
            if (reading->flow == whole.flow && reading->time > whole.start &&
                reading->time < whole.end)
            {
                series.samples.push_back(
                    {whole.flow, last.time, reading->time, reading->bytes - last.bytes});
                last = *reading;
            }
        }
        series.samples.push_back({whole.flow, last.time, whole.end, whole.bytes - last.bytes});
    }
    return series;
}

} // namespace ns3::rdma
