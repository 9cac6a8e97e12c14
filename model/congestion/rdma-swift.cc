// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-swift.h"

#include "ns3/double.h"
#include "ns3/rdma-serializer.h"
#include "ns3/string.h"

namespace ns3::rdma
{

NS_OBJECT_ENSURE_REGISTERED(Swift);

TypeId
Swift::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::rdma::Swift")
            .SetParent<CongestionControl>()
            .SetGroupName("GpuRdma")
            .AddConstructor<Swift>()
            .AddAttribute("BaseTarget",
                          "The target above the path's idle round trip. Zero means HopTarget.",
                          StringValue("0s"),
                          MakeTimeAccessor(&Swift::m_baseTarget),
                          MakeTimeChecker(Time(0)))
            .AddAttribute("HopTarget",
                          "What the target gains for each switch on the path. Zero means the time "
                          "of one packet.",
                          StringValue("0s"),
                          MakeTimeAccessor(&Swift::m_hopTarget),
                          MakeTimeChecker(Time(0)))
            .AddAttribute(
                "ScalingRange",
                "What the target gains for the smallest window. Zero means 100 times HopTarget.",
                StringValue("0s"),
                MakeTimeAccessor(&Swift::m_range),
                MakeTimeChecker(Time(0)))
            .AddAttribute(
                "ScalingMinWindow",
                "That smallest window, in packets. This default, and those from Increase on, are "
                "those of public ports.",
                DoubleValue(0.1),
                MakeDoubleAccessor(&Swift::m_rangeMinPackets),
                MakeDoubleChecker<double>(1e-6, 1))
            .AddAttribute("ScalingMaxWindow",
                          "The window from which the target gains nothing; at least 2. Zero means "
                          "what the link carries in 5 us.",
                          DoubleValue(0),
                          MakeDoubleAccessor(&Swift::m_givenMaxPackets),
                          MakeDoubleChecker<double>(0))
            .AddAttribute("Increase",
                          "The packets added per round trip below the target.",
                          DoubleValue(1),
                          MakeDoubleAccessor(&Swift::m_increase),
                          MakeDoubleChecker<double>(0, 1e6))
            .AddAttribute("Beta",
                          "The strength of a cut.",
                          DoubleValue(0.8),
                          MakeDoubleAccessor(&Swift::m_beta),
                          MakeDoubleChecker<double>(0, 1))
            .AddAttribute("MaxCut",
                          "The most of the window that one cut takes.",
                          DoubleValue(0.5),
                          MakeDoubleAccessor(&Swift::m_maxCut),
                          MakeDoubleChecker<double>(0, 1))
            .AddAttribute("MinWindow",
                          "The floor of the window, in packets. Below one, packets are paced.",
                          DoubleValue(0.001),
                          MakeDoubleAccessor(&Swift::m_minPackets),
                          MakeDoubleChecker<double>(1e-6, 1));
    return tid;
}

Ptr<CongestionControl>
Swift::Fork() const
{
    return CopyObject<Swift>(this);
}

bool
Swift::UsesControlPriority() const
{
    return true;
}

bool
Swift::UsesOwnPath() const
{
    return true;
}

void
Swift::OnStart()
{
    const OwnPath& path = GetPath().own;
    const double packet = 8 * GetPath().mtu / GetPath().lineRate;
    constexpr double RACK_RTT = 5e-6;
    m_rangeMaxPackets =
        std::max(2.0, m_givenMaxPackets > 0 ? m_givenMaxPackets : RACK_RTT / packet);
    const double hop = m_hopTarget.IsZero() ? packet : m_hopTarget.GetSeconds();
    m_floor = GetBaseRttSeconds() + (m_baseTarget.IsZero() ? hop : m_baseTarget.GetSeconds()) +
              path.switches * hop;
    m_rangeSeconds = m_range.IsZero() ? 100 * hop : m_range.GetSeconds();
    m_maxPackets =
        std::max(1.0, GetPath().lineRate * GetTarget(m_rangeMinPackets) / 8 / GetPath().mtu);
    m_rtt = GetPath().own.rtt.GetTimeStep();
    SetAckEvery(1);
    Apply(GetPath().lineRate * m_floor / 8 / GetPath().mtu);
}

double
Swift::GetTarget(double packets) const
{
    const double none = 1 / std::sqrt(m_rangeMaxPackets);
    return m_floor + m_rangeSeconds * std::clamp((1 / std::sqrt(packets) - none) /
                                                     (1 / std::sqrt(m_rangeMinPackets) - none),
                                                 0.0,
                                                 1.0);
}

void
Swift::OnAck(const AckSample& sample)
{
    m_rtt = sample.rtt.GetTimeStep();
    const double rtt = static_cast<double>(m_rtt) * GetSecondsPerTick();
    if (const double target = GetTarget(m_packets); rtt >= target)
    {
        Cut(1 - m_beta * (rtt - target) / rtt);
    }
    else
    {
        Apply(m_packets + GetWeight() * m_increase * static_cast<double>(sample.ackedBytes) /
                              GetPath().mtu / std::max(m_packets, 1.0));
    }
}

void
Swift::OnNak()
{
    Cut(0);
}

void
Swift::OnTimeout()
{
    Cut(0);
}

void
Swift::Cut(double factor)
{
    if (const Tick now = GetNowTicks(); now >= m_nextCut)
    {
        m_nextCut = now + m_rtt;
        Apply(m_packets * std::max(factor, 1 - m_maxCut));
    }
}

void
Swift::Apply(double packets)
{
    m_packets = std::clamp(packets, m_minPackets, m_maxPackets);
    const double bytes = m_packets * GetPath().mtu;
    SetWindow(static_cast<uint64_t>(std::ceil(bytes)));
    SetRate(m_packets >= 1
                ? GetPath().lineRate
                : std::max(1.0, 8 * bytes / (static_cast<double>(m_rtt) * GetSecondsPerTick())));
}

} // namespace ns3::rdma
