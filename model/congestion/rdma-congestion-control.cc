// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-congestion-control.h"

#include "ns3/abort.h"
#include "ns3/boolean.h"
#include "ns3/rdma-enum-accessor.h"
#include "ns3/string.h"
#include "ns3/uinteger.h"

#include <algorithm>
#include <cmath>

namespace ns3::rdma
{

NS_OBJECT_ENSURE_REGISTERED(CongestionControl);

TypeId
CongestionControl::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::rdma::CongestionControl")
            .SetParent<Object>()
            .SetGroupName("GpuRdma")
            .AddAttribute(
                "Window",
                "A cap on unacknowledged bytes: None, Fixed at WindowSize, or that Scaled with the "
                "rate. Usual is Scaled for HPCC, PowerTCP and DCTCP, and else None.",
                EnumValue(USUAL),
                MakePortableEnumAccessor<WindowMode>(&CongestionControl::m_windowMode),
                MakeEnumChecker(USUAL, "Usual", NONE, "None", FIXED, "Fixed", SCALED, "Scaled"))
            .AddAttribute(
                "WindowSize",
                "That cap at line rate, in bytes. Zero means one bandwidth-delay product.",
                UintegerValue(0),
                MakeUintegerAccessor(&CongestionControl::m_windowBytes),
                MakeUintegerChecker<uint64_t>(0, uint64_t{1} << 50))
            .AddAttribute(
                "BaseRtt",
                "The round trip that the cap, HPCC, PowerTCP, DCTCP and Swift scale by. "
                "Zero means the path's own, when idle. For NSCC, zero means the fabric's longest.",
                StringValue("0s"),
                MakeTimeAccessor(&CongestionControl::m_givenRtt),
                MakeTimeChecker(Time(0)))
            .AddAttribute(
                "PerPath",
                "Whether a zero in those two stands for each connection's own path, and not for "
                "the fabric's longest, which an unused link can change.",
                BooleanValue(true),
                MakeBooleanAccessor(&CongestionControl::m_perPath),
                MakeBooleanChecker())
            .AddAttribute("WindowOfSlowestLink",
                          "Whether the cap's product takes the rate of the path's slowest link, as "
                          "it was at the start, and not the line rate.",
                          BooleanValue(false),
                          MakeBooleanAccessor(&CongestionControl::m_windowOfSlowestLink),
                          MakeBooleanChecker())
            .AddAttribute(
                "AckPriority",
                "Whether ACKs and NAKs travel in the priority of their Data, or in the Control "
                "priority. Usual is Control for DBCC, NSCC, RCCC, Swift and TIMELY.",
                EnumValue(AS_USUAL),
                MakePortableEnumAccessor<AckPriority>(&CongestionControl::m_ackPriority),
                MakeEnumChecker(AS_USUAL, "Usual", WITH_DATA, "Data", WITH_CONTROL, "Control"))
            .AddAttribute(
                "MinRate",
                "The floor of the rate for DCQCN, HPCC, PowerTCP, TIMELY and DCTCP. Zero means "
                "NVIDIA's 1 Mb/s for DCQCN, 1% for TIMELY, and else 0.1% of the line rate.",
                DataRateValue(DataRate(0)),
                MakeDataRateAccessor(&CongestionControl::m_minRate),
                MakeDataRateChecker());
    return tid;
}

void
CongestionControl::Start(const PathInfo& path)
{
    m_path = path;
    m_secondsPerTick = 1 / static_cast<double>(GetTicksPerSecond());
    const bool perPath = m_perPath && !path.own.rtt.IsZero();
    const Time& rtt = !m_givenRtt.IsZero() ? m_givenRtt : perPath ? path.own.rtt : path.longestRtt;
    m_baseRttSeconds = static_cast<double>(std::max<Tick>(1, rtt.GetTimeStep())) * m_secondsPerTick;
    m_minBitsPerSecond = GetOrShare(m_minRate, GetUsualMinShare());
    if (const WindowMode mode = m_windowMode == USUAL ? GetUsualWindow() : m_windowMode;
        mode != NONE)
    {
        const double rate = m_windowOfSlowestLink && path.own.leastRate > 0
                                ? std::min(path.own.leastRate, path.lineRate)
                                : path.lineRate;
        m_cap = m_windowBytes > 0 ? m_windowBytes
                                  : std::max(1LL, std::llround(rate / 8 * m_baseRttSeconds));
        m_capPerRate = mode == SCALED ? static_cast<double>(m_cap) / path.lineRate : 0;
    }
    m_rate = path.lineRate;
    OnStart();
}

void
CongestionControl::FireTimer()
{
    CancelTimer();
    OnTimer();
}

void
CongestionControl::SetRate(double bitsPerSecond)
{
    // Written so that NaN fails too: it would otherwise pass for the line rate.
    NS_ABORT_MSG_UNLESS(bitsPerSecond >= 1,
                        GetInstanceTypeId().GetName()
                            << " set a rate of " << bitsPerSecond << " b/s");
    m_rate = std::min(bitsPerSecond, m_path.lineRate);
    if (m_capPerRate > 0)
    {
        m_cap = std::max<int64_t>(1, static_cast<int64_t>(m_capPerRate * m_rate + 1e-6));
    }
}

void
CongestionControl::SetWindow(uint64_t bytes)
{
    m_window = bytes;
}

void
CongestionControl::SetAckEvery(uint32_t packets)
{
    m_ackEvery = std::max(1U, packets);
}

void
CongestionControl::SetTimer(const Time& delay)
{
    m_timerDeadline = GetNowTicks() + std::max<Tick>(1, delay.GetTimeStep());
}

void
CongestionControl::CancelTimer()
{
    m_timerDeadline = NEVER;
}

NS_OBJECT_ENSURE_REGISTERED(NoCongestionControl);

TypeId
NoCongestionControl::GetTypeId()
{
    static TypeId tid = TypeId("ns3::rdma::NoCongestionControl")
                            .SetParent<CongestionControl>()
                            .SetGroupName("GpuRdma")
                            .AddConstructor<NoCongestionControl>();
    return tid;
}

Ptr<CongestionControl>
NoCongestionControl::Fork() const
{
    return CopyObject<NoCongestionControl>(this);
}

bool
NoCongestionControl::UsesOwnPath() const
{
    return HasCap() && CongestionControl::UsesOwnPath();
}

} // namespace ns3::rdma
