// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-power-tcp.h"

#include "ns3/boolean.h"
#include "ns3/double.h"
#include "ns3/uinteger.h"

#include <algorithm>
#include <utility>

namespace ns3::rdma
{

NS_OBJECT_ENSURE_REGISTERED(PowerTcp);

TypeId
PowerTcp::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::rdma::PowerTcp")
            .SetParent<CongestionControl>()
            .SetGroupName("GpuRdma")
            .AddConstructor<PowerTcp>()
            .AddAttribute("Gain",
                          "Gamma, the weight of the new window. This and the next three defaults "
                          "are those of its authors' simulator.",
                          DoubleValue(0.9),
                          MakeDoubleAccessor(&PowerTcp::m_gain),
                          MakeDoubleChecker<double>(0.001, 1))
            .AddAttribute("Target",
                          "The power to hold, where 1 is a full link with no queue.",
                          DoubleValue(0.95),
                          MakeDoubleAccessor(&PowerTcp::m_target),
                          MakeDoubleChecker<double>(0.01, 10))
            .AddAttribute("LeastArrival",
                          "The share of a link's rate that is taken to arrive at least, which "
                          "limits how fast the window grows.",
                          DoubleValue(0.5),
                          MakeDoubleAccessor(&PowerTcp::m_leastArrival),
                          MakeDoubleChecker<double>(0.001, 1))
            .AddAttribute("AdditiveStep",
                          "Beta, as a rate. Zero means 0.6% of the line rate, which is 150 Mb/s at "
                          "25 Gb/s.",
                          DataRateValue(DataRate(0)),
                          MakeDataRateAccessor(&PowerTcp::m_step),
                          MakeDataRateChecker())
            .AddAttribute("FastReact",
                          "Whether each ACK moves the rate, and not only one per round.",
                          BooleanValue(true),
                          MakeBooleanAccessor(&PowerTcp::m_fastReact),
                          MakeBooleanChecker())
            .AddAttribute("TelemetrySize",
                          "The bytes added to each packet and ACK. Zero means 2, and 8 for each "
                          "switch on the fabric's longest path.",
                          UintegerValue(0),
                          MakeUintegerAccessor(&PowerTcp::m_telemetryBytes),
                          MakeUintegerChecker<uint32_t>(0, 256));
    return tid;
}

Ptr<CongestionControl>
PowerTcp::Fork() const
{
    return CopyObject<PowerTcp>(this);
}

uint32_t
PowerTcp::GetHeaderBytes(uint32_t switches) const
{
    return GetTelemetryBytes(m_telemetryBytes, switches);
}

bool
PowerTcp::UsesTelemetry() const
{
    return true;
}

CongestionControl::WindowMode
PowerTcp::GetUsualWindow() const
{
    return SCALED;
}

void
PowerTcp::OnStart()
{
    SetAckEvery(1);
    m_referenceRate = GetRate();
}

PowerTcp::Power
PowerTcp::Measure(const HopReport& report)
{
    const std::optional<HopReport> before = m_history.Exchange(report);
    if (!before)
    {
        return {0, 0};
    }
    const double seconds = static_cast<double>(report.time - before->time) * GetSecondsPerTick();
    const double capacity = static_cast<double>(report.bitsPerSecond) / 8;
    const double arrived = static_cast<double>(report.sentBytes + report.queueBytes) -
                           static_cast<double>(before->sentBytes + before->queueBytes);
    const double current = std::max(arrived / seconds / capacity, m_leastArrival);
    const double voltage =
        1 + static_cast<double>(report.queueBytes) / (capacity * GetBaseRttSeconds());
    return {current * voltage, seconds};
}

void
PowerTcp::OnAck(const AckSample& sample)
{
    if (sample.telemetry == nullptr)
    {
        return;
    }
    const bool endsRound = m_rounds.Ends(sample);
    if (!endsRound && !m_fastReact)
    {
        return;
    }
    Power highest{0, 0};
    for (const HopReport& report : sample.telemetry->hops)
    {
        const Power power = Measure(report);
        highest = power.value > highest.value ? power : highest;
    }
    if (highest.seconds == 0)
    {
        return;
    }
    m_power += std::min(highest.seconds / GetBaseRttSeconds(), 1.0) * (highest.value - m_power);
    const double aim =
        m_referenceRate * m_target / m_power + GetWeight() * GetOrShare(m_step, 6e-3);
    SetRate(Bound(m_gain * aim + (1 - m_gain) * m_referenceRate));
    m_referenceRate = endsRound ? GetRate() : m_referenceRate;
}

} // namespace ns3::rdma
