// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-nscc.h"

#include "rdma-rccc.h"

#include "ns3/double.h"
#include "ns3/rdma-fabric-scale.h"
#include "ns3/rdma-ticks.h"
#include "ns3/string.h"

#include <algorithm>

namespace ns3::rdma
{

namespace
{

constexpr double REFERENCE_RTT = 12e-6;
constexpr double REFERENCE_BDP = 100e9 / 8 * REFERENCE_RTT;
constexpr double MOST_BDPS = 1.5;

} // namespace

NS_OBJECT_ENSURE_REGISTERED(Nscc);

TypeId
Nscc::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::rdma::Nscc")
            .SetParent<CongestionControl>()
            .SetGroupName("GpuRdma")
            .AddConstructor<Nscc>()
            .AddAttribute("Target",
                          "The queueing delay to aim at. Zero means the fabric's round trip, or "
                          "three quarters of it where switches trim.",
                          StringValue("0s"),
                          MakeTimeAccessor(&Nscc::m_givenTarget),
                          MakeTimeChecker(Time(0), Seconds(1000)))
            .AddAttribute("Gamma",
                          "How much of the excess delay a decrease takes off.",
                          DoubleValue(0.8),
                          MakeDoubleAccessor(&Nscc::m_gamma),
                          MakeDoubleChecker<double>(0, 1))
            .AddAttribute("DelayWeight",
                          "The weight of a sample in the average delay.",
                          DoubleValue(0.0125),
                          MakeDoubleAccessor(&Nscc::m_delayWeight),
                          MakeDoubleChecker<double>(0, 1))
            .AddAttribute(
                "QuickAdaptGate",
                "Quick adapt acts only if less than this share of the largest window was achieved.",
                DoubleValue(0.125),
                MakeDoubleAccessor(&Nscc::m_gateShare),
                MakeDoubleChecker<double>(0, 1))
            .AddAttribute("FastDelay",
                          "A whole window with less delay than this starts the fast increase.",
                          StringValue("1us"),
                          MakeTimeAccessor(&Nscc::m_fastDelay),
                          MakeTimeChecker(Time(0)));
    return tid;
}

Ptr<CongestionControl>
Nscc::Fork() const
{
    return CopyObject<Nscc>(this);
}

bool
Nscc::UsesEcn() const
{
    return true;
}

bool
Nscc::UsesControlPriority() const
{
    return true;
}

bool
Nscc::SparesLastHop() const
{
    return false;
}

double
Nscc::GetNow() const
{
    return static_cast<double>(GetNowTicks()) * GetSecondsPerTick();
}

void
Nscc::OnStart()
{
    const PathInfo& path = GetPath();
    const FabricScale scale =
        path.scale != nullptr ? *path.scale : FabricScale{path.longestRtt, path.lineRate, path.mtu};
    m_mss = path.mtu;
    m_bytesPerSecond = path.lineRate / 8 * m_mss / scale.frameBytes;
    m_networkRtt = IsBaseRttGiven() ? GetBaseRttSeconds() : scale.rtt.GetSeconds();
    m_baseRtt = m_networkRtt;
    m_target = !m_givenTarget.IsZero() ? m_givenTarget.GetSeconds()
                                       : (scale.trims ? 0.75 : 1) * m_networkRtt;
    m_scale = m_networkRtt * path.lineRate / 8 / REFERENCE_BDP;
    m_window = INFINITY;
    Apply();
    // The largest window is half a round trip more than the path holds. An ACK must come within
    // that.
    const double spare = (MOST_BDPS - 1) * m_baseRtt * m_bytesPerSecond / m_mss;
    SetAckEvery(static_cast<uint32_t>(std::clamp<double>(spare, 1, UINT16_MAX)));
}

void
Nscc::Apply()
{
    m_window = std::max(m_mss, std::min(m_window, MOST_BDPS * m_baseRtt * m_bytesPerSecond));
    // A packet may leave only if all of it fits.
    SetWindow(static_cast<uint64_t>(m_window - m_mss) + 1);
}

void
Nscc::Average(double delay)
{
    m_averageDelay += m_delayWeight * (delay - m_averageDelay);
}

void
Nscc::OnAck(const AckSample& sample)
{
    constexpr double SEVERE_TARGETS = 4;
    constexpr double ADJUST_PACKETS = 8;
    constexpr double ETA_PACKETS = 0.15;
    const auto bytes = static_cast<double>(sample.ackedBytes);
    // A short packet crosses each link sooner, and would make all others look delayed.
    m_baseRtt = sample.fullSize ? std::min(m_baseRtt, sample.rtt.GetSeconds()) : m_baseRtt;
    const double delay = std::max(0.0, sample.rtt.GetSeconds() - m_baseRtt);
    Average(!sample.marked && delay > m_target ? m_baseRtt / 4 : delay);
    m_achieved += bytes;
    m_sinceAdjusted += bytes;
    m_toIgnore -= bytes;
    if (!AdaptQuickly(sample.marked, delay > SEVERE_TARGETS * m_target, sample.flightBytes))
    {
        if (!sample.marked)
        {
            Increase(bytes, delay);
        }
        else if (delay >= m_target)
        {
            Decrease();
        }
        Apply();
        const bool isEtaDue = GetNow() - m_lastEta >= m_networkRtt;
        if (m_sinceAdjusted > ADJUST_PACKETS * m_mss || isEtaDue)
        {
            m_window += m_increase / m_window +
                        (isEtaDue ? ETA_PACKETS * m_mss * m_scale * GetWeight() : 0);
            m_lastEta = isEtaDue ? GetNow() : m_lastEta;
            m_increase = 0;
            m_sinceAdjusted = 0;
        }
    }
    Apply();
}

void
Nscc::Increase(double bytes, double delay)
{
    constexpr double FAIR_PACKETS = 5;
    constexpr double PROPORTIONAL_PACKETS = 4;
    constexpr double FAST_SHARE = 0.25;
    const double step = GetWeight() * m_scale * bytes;
    if (delay >= m_target)
    {
        m_increase += FAIR_PACKETS * m_mss * step;
        return;
    }
    const bool isUndelayed = delay < m_fastDelay.GetSeconds();
    m_undelayedBytes = isUndelayed ? m_undelayedBytes + bytes : 0;
    m_isFast = isUndelayed && (m_isFast || m_undelayedBytes > m_window);
    if (m_isFast)
    {
        m_window += FAST_SHARE * step;
    }
    else
    {
        m_increase += PROPORTIONAL_PACKETS * m_mss * step * (m_target - delay) / REFERENCE_RTT;
    }
}

void
Nscc::Decrease()
{
    m_isFast = false;
    m_undelayedBytes = 0;
    if (m_averageDelay > m_target && GetNow() - m_lastDecrease > m_baseRtt)
    {
        m_window *= std::max(0.5, 1 - m_gamma * (m_averageDelay - m_target) / m_averageDelay);
        m_lastDecrease = GetNow();
    }
}

/// @return Whether that has used the feedback up.
bool
Nscc::AdaptQuickly(bool isCongested, bool isSevere, uint64_t flightBytes)
{
    // A period in which the sender had nothing to send says nothing of the network.
    constexpr double IDLE_PERIODS = 16;
    if (GetNow() > m_periodEnd + IDLE_PERIODS * (m_baseRtt + m_target) && !isSevere)
    {
        m_periodEnd = 0;
        m_wasTrimmed = false;
    }
    bool isUsedUp = m_toIgnore > 0 && isCongested;
    if (!isUsedUp && GetNow() > m_periodEnd)
    {
        isUsedUp = m_periodEnd > 0 && (m_wasTrimmed || isSevere) &&
                   m_achieved < m_gateShare * MOST_BDPS * m_baseRtt * m_bytesPerSecond;
        if (isUsedUp)
        {
            m_window = m_achieved;
            m_toIgnore = static_cast<double>(flightBytes);
            m_wasTrimmed = false;
        }
        m_periodEnd = GetNow() + m_baseRtt + m_target;
        m_achieved = 0;
    }
    if (isUsedUp)
    {
        m_increase = 0;
        m_sinceAdjusted = 0;
    }
    return isUsedUp;
}

void
Nscc::OnLoss(const LossSample& loss)
{
    const bool isLastHop = loss.cause == LossSample::Cause::TRIMMED_AT_LAST_HOP;
    bool cuts = true;
    m_toIgnore -= loss.bytes;
    if (isLastHop || loss.cause == LossSample::Cause::TRIMMED)
    {
        // As in the consortium's simulator, though a header is faster than its packet was.
        const double rtt = GetNow() - static_cast<double>(loss.sentAt) * GetSecondsPerTick();
        m_baseRtt = loss.bytes == GetPath().mtu ? std::min(m_baseRtt, rtt) : m_baseRtt;
        Average(m_networkRtt);
        m_wasTrimmed = true;
        cuts = !AdaptQuickly(true, true, loss.flightBytes) && !(isLastHop && SparesLastHop());
    }
    m_window -= cuts ? loss.bytes : 0;
    Apply();
}

void
Nscc::OnNak()
{
    OnLoss({LossSample::Cause::OVERTAKEN, GetPath().mtu, 0, false, 0});
}

void
Nscc::OnTimeout()
{
    OnNak();
}

NS_OBJECT_ENSURE_REGISTERED(NsccWithRccc);

TypeId
NsccWithRccc::GetTypeId()
{
    static TypeId tid = TypeId("ns3::rdma::NsccWithRccc")
                            .SetParent<Nscc>()
                            .SetGroupName("GpuRdma")
                            .AddConstructor<NsccWithRccc>();
    return tid;
}

Ptr<CongestionControl>
NsccWithRccc::Fork() const
{
    return CopyObject<NsccWithRccc>(this);
}

std::vector<TypeId>
NsccWithRccc::GetPrograms() const
{
    return {CreditExchange::GetTypeId()};
}

bool
NsccWithRccc::SparesLastHop() const
{
    return true;
}

} // namespace ns3::rdma
