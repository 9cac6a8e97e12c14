// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-timely.h"

#include "ns3/double.h"
#include "ns3/rdma-serializer.h"
#include "ns3/string.h"
#include "ns3/uinteger.h"

namespace ns3::rdma
{

NS_OBJECT_ENSURE_REGISTERED(Timely);

TypeId
Timely::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::rdma::Timely")
            .SetParent<CongestionControl>()
            .SetGroupName("GpuRdma")
            .AddConstructor<Timely>()
            .AddAttribute("LowThreshold",
                          "Below this round trip the rate rises. The defaults down to Beta are the "
                          "HPCC simulator's, but for Alpha.",
                          StringValue("50us"),
                          MakeTimeAccessor(&Timely::m_low),
                          MakeTimeChecker(Time(0)))
            .AddAttribute("HighThreshold",
                          "Above this round trip the rate falls.",
                          StringValue("500us"),
                          MakeTimeAccessor(&Timely::m_high),
                          MakeTimeChecker(NanoSeconds(1)))
            .AddAttribute("MinRtt",
                          "The gradient is the change of the round trip over this.",
                          StringValue("20us"),
                          MakeTimeAccessor(&Timely::m_minRtt),
                          MakeTimeChecker(NanoSeconds(1)))
            .AddAttribute(
                "Alpha",
                "The weight of the newest change, as in the sample code of TIMELY's authors.",
                DoubleValue(0.02),
                MakeDoubleAccessor(&Timely::m_alpha),
                MakeDoubleChecker<double>(0, 1))
            .AddAttribute("Beta",
                          "The strength of a cut.",
                          DoubleValue(0.8),
                          MakeDoubleAccessor(&Timely::m_beta),
                          MakeDoubleChecker<double>(0, 1))
            .AddAttribute("AdditiveStep",
                          "The rise per round. Zero means 0.1% of the line rate.",
                          DataRateValue(DataRate(0)),
                          MakeDataRateAccessor(&Timely::m_step),
                          MakeDataRateChecker())
            .AddAttribute(
                "HyperStep",
                "The same after HyperAfter rises in a row. Zero means 0.5% of the line rate.",
                DataRateValue(DataRate(0)),
                MakeDataRateAccessor(&Timely::m_hyperStep),
                MakeDataRateChecker())
            .AddAttribute("HyperAfter",
                          "See HyperStep.",
                          UintegerValue(5),
                          MakeUintegerAccessor(&Timely::m_hyperAfter),
                          MakeUintegerChecker<uint32_t>())
            .AddAttribute(
                "TimestampSize",
                "The bytes added to each packet. A NIC that keeps its own stamps needs none.",
                UintegerValue(0),
                MakeUintegerAccessor(&Timely::m_stampBytes),
                MakeUintegerChecker<uint32_t>(0, 256));
    return tid;
}

Ptr<CongestionControl>
Timely::Fork() const
{
    return CopyObject<Timely>(this);
}

bool
Timely::UsesControlPriority() const
{
    return true;
}

uint32_t
Timely::GetHeaderBytes(uint32_t /* switches */) const
{
    return m_stampBytes;
}

double
Timely::GetUsualMinShare() const
{
    return 0.01;
}

// With fewer ACKs a slow sender would have long rounds, and hardly recover.
void
Timely::OnStart()
{
    SetAckEvery(1);
}

void
Timely::OnAck(const AckSample& sample)
{
    if (!m_rounds.Ends(sample))
    {
        return;
    }
    const auto rtt = static_cast<double>(sample.rtt.GetTimeStep());
    const std::optional<double> previous = std::exchange(m_lastRtt, rtt);
    if (!previous)
    {
        return;
    }
    m_difference += m_alpha * (rtt - *previous - m_difference);
    if (sample.rtt < m_low || (sample.rtt <= m_high && m_difference <= 0))
    {
        SetRate(Bound(GetRate() + GetWeight() * (m_increases++ < m_hyperAfter
                                                     ? GetOrShare(m_step, 1e-3)
                                                     : GetOrShare(m_hyperStep, 5e-3))));
        return;
    }
    m_increases = 0;
    SetRate(Bound(GetRate() *
                  (1 - m_beta * (sample.rtt > m_high ? 1 - m_high.GetDouble() / rtt
                                                     : m_difference / m_minRtt.GetDouble()))));
}

} // namespace ns3::rdma
