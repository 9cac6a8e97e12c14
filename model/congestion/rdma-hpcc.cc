// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-hpcc.h"

#include "ns3/boolean.h"
#include "ns3/double.h"
#include "ns3/rdma-serializer.h"
#include "ns3/uinteger.h"

#include <optional>
#include <utility>

namespace ns3::rdma
{

NS_OBJECT_ENSURE_REGISTERED(Hpcc);

TypeId
Hpcc::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::rdma::Hpcc")
            .SetParent<CongestionControl>()
            .SetGroupName("GpuRdma")
            .AddConstructor<Hpcc>()
            .AddAttribute(
                "Target",
                "Eta, the utilisation to hold. This and the next default are the paper's.",
                DoubleValue(0.95),
                MakeDoubleAccessor(&Hpcc::m_target),
                MakeDoubleChecker<double>(0.01, 10))
            .AddAttribute("MaxStage",
                          "The rounds of additive increase before a multiplicative one.",
                          UintegerValue(5),
                          MakeUintegerAccessor(&Hpcc::m_maxStage),
                          MakeUintegerChecker<uint32_t>())
            .AddAttribute(
                "AdditiveStep",
                "Added at each step. Zero means 0.08 packets per base round trip, which is the "
                "paper's 80 bytes at its MTU of 1,000, but at most 1% of the line rate.",
                DataRateValue(DataRate(0)),
                MakeDataRateAccessor(&Hpcc::m_step),
                MakeDataRateChecker())
            .AddAttribute("FastReact",
                          "Whether each ACK moves the rate, and not only one per round.",
                          BooleanValue(true),
                          MakeBooleanAccessor(&Hpcc::m_fastReact),
                          MakeBooleanChecker())
            .AddAttribute("SampleFeedback",
                          "Whether a hop with no queue counts only once per round.",
                          BooleanValue(false),
                          MakeBooleanAccessor(&Hpcc::m_samplesFeedback),
                          MakeBooleanChecker())
            .AddAttribute("RatePerHop",
                          "Whether each hop has a loop of its own, of which the slowest counts.",
                          BooleanValue(false),
                          MakeBooleanAccessor(&Hpcc::m_ratePerHop),
                          MakeBooleanChecker())
            .AddAttribute("TelemetrySize",
                          "The bytes added to each packet and ACK. Zero means 2, and 8 for each "
                          "switch on the fabric's longest path.",
                          UintegerValue(0),
                          MakeUintegerAccessor(&Hpcc::m_telemetryBytes),
                          MakeUintegerChecker<uint32_t>(0, 256))
            .AddAttribute("ByteUnit",
                          "The bytes in which a port reports what it has sent.",
                          UintegerValue(1),
                          MakeUintegerAccessor(&Hpcc::m_byteUnit),
                          MakeUintegerChecker<uint64_t>(1))
            .AddAttribute("QueueUnit",
                          "The bytes in which it reports its queue.",
                          UintegerValue(1),
                          MakeUintegerAccessor(&Hpcc::m_queueUnit),
                          MakeUintegerChecker<uint64_t>(1));
    return tid;
}

Ptr<CongestionControl>
Hpcc::Fork() const
{
    return CopyObject<Hpcc>(this);
}

// Windows are whole packets, so a step that is a share of the line rate is lost on large ones.
double
Hpcc::GetStep(DataRate given, const PathInfo& path, double rttSeconds)
{
    return given.GetBitRate() > 0
               ? static_cast<double>(given.GetBitRate())
               : std::min(0.08 * 8 * path.mtu / rttSeconds, 0.01 * path.lineRate);
}

uint32_t
Hpcc::GetHeaderBytes(uint32_t switches) const
{
    return GetTelemetryBytes(m_telemetryBytes, switches);
}

bool
Hpcc::UsesTelemetry() const
{
    return true;
}

CongestionControl::WindowMode
Hpcc::GetUsualWindow() const
{
    return SCALED;
}

void
Hpcc::OnStart()
{
    SetAckEvery(1);
}

Hpcc::Load
Hpcc::Measure(const HopReport& before, const HopReport& now) const
{
    const double seconds =
        static_cast<double>(std::max<Tick>(1, now.time - before.time)) * GetSecondsPerTick();
    const uint64_t sent = (now.sentBytes / m_byteUnit - before.sentBytes / m_byteUnit) * m_byteUnit;
    const uint64_t queue = std::min(now.queueBytes, before.queueBytes) / m_queueUnit * m_queueUnit;
    const double bytesPerSecond =
        static_cast<double>(sent) / seconds + static_cast<double>(queue) / GetBaseRttSeconds();
    return {8 * bytesPerSecond / static_cast<double>(now.bitsPerSecond), seconds};
}

Hpcc::Loop
Hpcc::Step(Loop& loop, const Load& load) const
{
    loop.utilization +=
        std::min(load.seconds / GetBaseRttSeconds(), 1.0) * (load.utilization - loop.utilization);
    const bool multiplies = loop.utilization >= m_target || loop.stage >= m_maxStage;
    const double rate = loop.referenceRate * (multiplies ? m_target / loop.utilization : 1) +
                        GetWeight() * GetStep(m_step, GetPath(), GetBaseRttSeconds());
    return {Bound(rate), loop.utilization, multiplies ? 0 : loop.stage + 1};
}

void
Hpcc::OnAck(const AckSample& sample)
{
    if (sample.telemetry == nullptr)
    {
        return;
    }
    const std::vector<HopReport>& hops = sample.telemetry->hops;
    const bool endsRound = m_rounds.Ends(sample);
    if (!endsRound && !m_fastReact)
    {
        return;
    }
    m_loops.resize(m_ratePerHop ? hops.size() : 1, {GetRate()});
    double rate = INFINITY;
    const auto step = [&](Loop& loop, const Load& load) {
        const Loop next = Step(loop, load);
        rate = std::min(rate, next.referenceRate);
        loop = endsRound ? next : loop;
    };
    std::optional<Load> busiest;
    for (std::size_t i = 0; i < hops.size(); ++i)
    {
        const bool isLeftOut = m_samplesFeedback && !endsRound && hops[i].queueBytes < m_queueUnit;
        const std::optional<HopReport> before =
            isLeftOut ? std::nullopt : m_history.Exchange(hops[i]);
        if (!before)
        {
            rate = m_ratePerHop ? std::min(rate, m_loops[i].referenceRate) : rate;
            continue;
        }
        const Load load = Measure(*before, hops[i]);
        busiest = busiest.value_or(Load{0, 0});
        busiest = load.utilization > busiest->utilization ? load : *busiest;
        if (m_ratePerHop)
        {
            step(m_loops[i], load);
        }
    }
    if (busiest && !m_ratePerHop)
    {
        step(m_loops[0], *busiest);
    }
    if (busiest)
    {
        SetRate(rate);
    }
}

} // namespace ns3::rdma
