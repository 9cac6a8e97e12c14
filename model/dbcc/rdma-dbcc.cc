// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-dbcc.h"

#include "rdma-dbcc-endpoint.h"

#include "ns3/double.h"
#include "ns3/rdma-wire-sizes.h"
#include "ns3/string.h"
#include "ns3/uinteger.h"

#include <algorithm>
#include <cmath>

namespace ns3::rdma
{

namespace
{

/// The derived scale of the target: a time, plus some frame times. Senders that share a queue must
/// agree on it, so no round trip has a part in it.
constexpr double SCALE_SECONDS = 0.42e-6;
constexpr double SCALE_FRAMES = 3;

/// It is at most this share of the time that the receiver's credits last.
constexpr double SCALE_CREDITS = 0.5;

/// From the first multiple of an equal share of its receiver to the second, a sender's target
/// bends down: to within a share of that time, and by at least a third.
constexpr double GREED_BEGINS = 1.05;
constexpr double GREED_ENDS = 1.3;
constexpr double GREED_CREDITS = 0.4;
constexpr double LEAST_GREED_CUT = 0.5;

/// Flattens the target near line rate, which helps a flow that crosses several queues.
constexpr double BEND = 0.6;

/// The least target, from the path's own round trip and the frame time.
constexpr double NOISE_RTTS = 0.02;
constexpr double NOISE_FRAMES = 0.5;

constexpr double ACKS_PER_WINDOW = 4;

/// The most that distance and gradient move the logarithm of the rate in a round.
constexpr double MOST_STEP = 0.1;

/// So many senders may share a bottleneck before the receiver, which cannot count them.
constexpr double UNSEEN_SENDERS = 128;

/// The window drains a queue, so a rate need not fall further than this below what gets through.
constexpr double LEAST_OF_CARRIED = 0.9;

/// A rate whose logarithm is further than this from its rest hurries, by at most the next share.
constexpr double FAR_FROM_REST = 0.15;
constexpr double MOST_HASTE = 0.5;

/// It does not while a round takes the queue this share of the way to the target.
constexpr double CLOSING_IN = 0.25;

/// A round trip of so many scales of the target gets the full haste.
constexpr double LONG_PATH_SCALES = 100;

} // namespace

NS_OBJECT_ENSURE_REGISTERED(Dbcc);

TypeId
Dbcc::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::rdma::Dbcc")
            .SetParent<CongestionControl>()
            .SetGroupName("GpuRdma")
            .AddConstructor<Dbcc>()
            .AddAttribute("TargetDelay",
                          "The scale of the target: the queueing delay that is added each time the "
                          "rate falls by a factor of e. Zero derives it from the link rate and "
                          "the receiver's credits.",
                          StringValue("0s"),
                          MakeTimeAccessor(&Dbcc::m_targetDelay),
                          MakeTimeChecker(Time(0)))
            .AddAttribute("FramesPerSender",
                          "The frames of queue that the target adds per sender. More makes a wide "
                          "incast fair sooner.",
                          DoubleValue(0.2),
                          MakeDoubleAccessor(&Dbcc::m_framesPerSender),
                          MakeDoubleChecker<double>(0, 100))
            .AddAttribute("DistanceGain",
                          "How much of the distance to the target one round corrects.",
                          DoubleValue(0.4),
                          MakeDoubleAccessor(&Dbcc::m_distanceGain),
                          MakeDoubleChecker<double>(0, 2))
            .AddAttribute("GradientGain",
                          "How much of the delay's growth one round corrects.",
                          DoubleValue(0.9),
                          MakeDoubleAccessor(&Dbcc::m_gradientGain),
                          MakeDoubleChecker<double>(0, 2))
            .AddAttribute("IdleGrowth",
                          "The share of the way to its rest that a rate also moves, for each round "
                          "in a row that it was far from it, as on an idle or a long path.",
                          DoubleValue(0.05),
                          MakeDoubleAccessor(&Dbcc::m_idleGrowth),
                          MakeDoubleChecker<double>(0, 1))
            .AddAttribute("NakFactor",
                          "Multiplies the rate after a loss that came with a queue, at most once "
                          "per round trip.",
                          DoubleValue(0.8),
                          MakeDoubleAccessor(&Dbcc::m_nakFactor),
                          MakeDoubleChecker<double>(0, 1))
            .AddAttribute("TimeoutFactor",
                          "Multiplies the rate when the path works again after timeouts.",
                          DoubleValue(0.25),
                          MakeDoubleAccessor(&Dbcc::m_timeoutFactor),
                          MakeDoubleChecker<double>(0, 1))
            .AddAttribute("InitialWindow",
                          "What may be sent before the first ACK, in round trips at line rate.",
                          DoubleValue(1.3),
                          MakeDoubleAccessor(&Dbcc::m_initialWindow),
                          MakeDoubleChecker<double>(0, 1000))
            .AddAttribute("MinRateShare",
                          "The floor of the rate, as a share of the line rate.",
                          DoubleValue(1e-4),
                          MakeDoubleAccessor(&Dbcc::m_minRateShare),
                          MakeDoubleChecker<double>(1e-6, 1))
            .AddAttribute("ProbeInterval",
                          "The most rounds of congestion between probes of the base round trip. "
                          "Zero sends none.",
                          UintegerValue(256),
                          MakeUintegerAccessor(&Dbcc::m_probeInterval),
                          MakeUintegerChecker<uint32_t>());
    return tid;
}

Ptr<CongestionControl>
Dbcc::Fork() const
{
    return CopyObject<Dbcc>(this);
}

std::vector<TypeId>
Dbcc::GetPrograms() const
{
    return {DbccEndpoint::GetTypeId()};
}

bool
Dbcc::UsesOwnPath() const
{
    return true;
}

bool
Dbcc::UsesControlPriority() const
{
    return true;
}

// A window that has shrunk sends nothing more that would reveal a loss.
double
Dbcc::GetTimeoutRtts() const
{
    return 1.25;
}

double
Dbcc::GetBaseRtt() const
{
    return m_baseRtt;
}

void
Dbcc::OnStart()
{
    m_maxRate = GetPath().lineRate;
    m_roundRate = m_maxRate;
    m_frameBits = 8.0 * (GetPath().mtu + ROCE_V2.overhead);
    // A sender that began behind a queue would take its first sample for the path, and claim too
    // much.
    m_baseRtt = GetBaseRttSeconds() +
                (ROCE_V2.overhead + ROCE_V2.GetAckBytes()) * GetPath().own.secondsPerByte;
    DeriveScales();
    SetWindow(static_cast<uint64_t>(m_initialWindow * m_maxRate / 8 * m_baseRtt) + 1);
    m_roundWindow = GetWindow();
}

// An offset between the two NICs' clocks would cancel out here.
Tick
Dbcc::MeasureReturnWait(const Frame& answer, Tick now)
{
    const auto* stamp = answer.Find<ReturnStamp>();
    if (stamp == nullptr)
    {
        return 0;
    }
    m_peersSenders = stamp->senders;
    m_quickestReturn = std::min(m_quickestReturn, now - stamp->time);
    return now - stamp->time - m_quickestReturn;
}

void
Dbcc::OnAnyAnswer(const Frame& answer, bool isOfThisPath, Tick now)
{
    if (isOfThisPath)
    {
        m_answerLateness = MeasureReturnWait(answer, now);
        if (const auto* peer = answer.Find<PeerInfo>())
        {
            OnPeerInfo(*peer);
        }
    }
    m_peerInfoDue = m_lacksPeerInfo;
}

void
Dbcc::OnSignal(const Frame& signal)
{
    if (signal.Find<Probe>() != nullptr)
    {
        const Tick now = GetNowTicks();
        const Tick ticks =
            now - signal.timestamp - signal.GetWait() - MeasureReturnWait(signal, now);
        OnProbe(static_cast<double>(ticks) * GetSecondsPerTick());
    }
}

void
Dbcc::OnPeerInfo(const PeerInfo& peer)
{
    m_lacksPeerInfo = false;
    // The wire keeps whole Mb/s, which must not slow a sender whose peer is its equal.
    const auto peerRate = static_cast<double>(peer.lineRate);
    m_maxRate = peerRate + PeerInfo::RATE_UNIT > GetPath().lineRate ? GetPath().lineRate : peerRate;
    m_roundRate = std::min(m_roundRate, m_maxRate);
    m_creditSeconds =
        peer.creditBytes > 0 ? 8 * static_cast<double>(peer.creditBytes) / m_maxRate : INFINITY;
    DeriveScales();
}

void
Dbcc::DeriveScales()
{
    m_scale = m_targetDelay.IsZero()
                  ? std::min(SCALE_SECONDS + SCALE_FRAMES * m_frameBits / m_maxRate,
                             m_creditSeconds * SCALE_CREDITS)
                  : m_targetDelay.GetSeconds();
    m_roundTarget = GetTargetDelay(m_roundRate);
}

double
Dbcc::GetTargetDelay(double rate) const
{
    const double senders = std::max(1.0, GetWeight() * m_maxRate / rate);
    const double shape = std::log(senders) - BEND * (1 - 1 / senders);
    const double target =
        m_scale * shape + m_framesPerSender * (senders - 1) * m_frameBits / m_maxRate;
    // Beyond one port's credits, a queue spills into the switch before, where a near sender does
    // not see it.
    const double greed =
        std::clamp((m_peersSenders / senders - GREED_BEGINS) / (GREED_ENDS - GREED_BEGINS),
                   0.0,
                   1.0);
    return std::max(GetNoise(),
                    target / (1 + greed * std::max(LEAST_GREED_CUT,
                                                   target / (GREED_CREDITS * m_creditSeconds))));
}

double
Dbcc::GetNoise() const
{
    return std::min(NOISE_RTTS * m_baseRtt + NOISE_FRAMES * m_frameBits / m_maxRate, m_scale / 2);
}

// Probes meet no queue, only frames that are on the wire. If the latest were all slow, or a few
// were slow by one amount, the path is longer than it was thought to be.
void
Dbcc::OnProbe(double rtt)
{
    std::rotate(m_probes.rbegin(), m_probes.rbegin() + 1, m_probes.rend());
    m_probes.front() = rtt;
    const auto areSlowAlike = [this](std::size_t count) {
        const auto [least, most] = std::minmax_element(m_probes.begin(), m_probes.begin() + count);
        return *least - m_baseRtt > 4 * (*most - *least) + GetNoise() / 8;
    };
    const double least = *std::min_element(m_probes.begin(), m_probes.end());
    m_baseRtt = areSlowAlike(4)                  ? rtt
                : least > m_baseRtt + GetNoise() ? least
                                                 : std::min(m_baseRtt, rtt);
    m_pathInDoubt = rtt > m_baseRtt + m_scale || areSlowAlike(m_probes[1] > 0 ? 2 : 1);
}

void
Dbcc::OnAck(const AckSample& sample)
{
    const double now = static_cast<double>(GetNowTicks()) * GetSecondsPerTick();
    const double rtt =
        static_cast<double>(sample.rtt.GetTimeStep() - m_answerLateness) * GetSecondsPerTick();
    if (m_lastRtt == 0)
    {
        m_lastRtt = rtt;
        m_roundStart = now;
    }
    m_baseRtt = sample.fullSize ? std::min(m_baseRtt, rtt) : m_baseRtt;
    const double returnWait = static_cast<double>(m_answerLateness) * GetSecondsPerTick();
    m_leastReturnWait = m_samples == 0 ? returnWait : std::min(m_leastReturnWait, returnWait);
    m_rttSum += rtt;
    ++m_samples;
    // A round ends with the first ACK of a packet that left after it began.
    if (now - rtt - returnWait >= m_roundStart - GetSecondsPerTick())
    {
        m_returnWait = m_leastReturnWait;
        EndRound(m_rttSum / m_samples, rtt, now);
    }
    else
    {
        Apply(Limit(m_roundRate * std::exp(std::min(0.0, GetStep(rtt, now))),
                    rtt,
                    std::max(m_lastWindow, m_roundWindow)));
    }
}

/// @return By how much the logarithm of the rate is to change.
double
Dbcc::GetStep(double rtt, double now) const
{
    const double round = std::max({rtt, now - m_roundStart, m_frameBits / m_roundRate});
    const double distance = (rtt - m_baseRtt - m_roundTarget) / round;
    const double floor = m_baseRtt + GetNoise();
    const double gradient =
        std::clamp((std::max(rtt, floor) - std::max(m_lastRtt, floor)) / round, -1.0, 1.0);
    return std::clamp(-m_distanceGain * distance - m_gradientGain * gradient,
                      -MOST_STEP,
                      MOST_STEP);
}

/// @return What to add to the step of a round, which is small on a long path or an idle one.
double
Dbcc::UpdateHaste(double rtt)
{
    const double queue = rtt - m_baseRtt;
    const double slope = m_scale + m_framesPerSender * GetWeight() * m_frameBits / m_roundRate;
    const double way = std::clamp((m_roundTarget - queue) / slope, -1.0, 1.0);
    const bool isClosingIn = (rtt - m_lastRtt) * way > CLOSING_IN * (m_roundTarget - queue) * way;
    if (std::abs(way) <= FAR_FROM_REST || isClosingIn)
    {
        m_farRounds = 0;
        return 0;
    }
    m_farRounds = way > 0 ? std::max(m_farRounds, 0) + 1 : std::min(m_farRounds, 0) - 1;
    // Where rounds are short, haste would only make the queue swing.
    const double need =
        queue < GetNoise() / 2 ? 1 : std::min(1.0, rtt / (LONG_PATH_SCALES * m_scale));
    return way * std::min(m_idleGrowth * need * (std::abs(m_farRounds) - 1), MOST_HASTE);
}

/// @return A rate brought near to what a window carried, if a packet took so long.
double
Dbcc::Limit(double rate, double rtt, uint64_t window) const
{
    const double packets = std::max(1.0, static_cast<double>(window) / GetPath().mtu);
    const double carried = packets * m_frameBits / rtt;
    // While it waits to send, it cannot see the queue go. One packet from each sender is long
    // enough.
    const double longestWait =
        std::max<double>(m_peersSenders, UNSEEN_SENDERS) * m_frameBits / m_maxRate;
    const double least = std::max(LEAST_OF_CARRIED * std::min(m_roundRate, carried),
                                  m_frameBits / (rtt + longestWait));
    return std::max(least, rtt > m_baseRtt + m_roundTarget ? std::min(rate, carried) : rate);
}

// A sender with less than a packet on its way has few rounds, and can overshoot by only one packet.
// When the queue is short it may at once double its rate, up to an equal share of its receiver.
double
Dbcc::GetLeap(double rtt) const
{
    const double sparseness = 1 - rtt * m_roundRate / m_frameBits;
    const double room = 1 - (rtt - m_baseRtt) / m_roundTarget;
    return sparseness > 0 && room > 0
               ? std::min(m_roundRate * (1 + sparseness * std::min(room * room, 1.0)),
                          GetWeight() * m_maxRate / std::max(1U, m_peersSenders))
               : 0;
}

void
Dbcc::EndRound(double meanRtt, double lastRtt, double now)
{
    const double growth = std::exp(GetStep(meanRtt, now) + UpdateHaste(meanRtt));
    BeginRound(Limit(std::max(m_roundRate * growth, GetLeap(meanRtt)), lastRtt, m_roundWindow));
    m_roundStart = now;
    m_lastRtt = meanRtt;
    m_rttSum = 0;
    m_samples = 0;

    // A sender that its receiver's other senders do not explain may be on a longer path than the
    // one that was looked up. Probes come at doubling gaps.
    if (m_probeInterval > 0 && m_roundRate * (2 * std::max(1U, m_peersSenders) - 1) < m_maxRate)
    {
        const uint64_t rounds = ++m_congestedRounds;
        if (std::exchange(m_pathInDoubt, false) || (rounds > 2 && (rounds & (rounds - 1)) == 0) ||
            rounds % m_probeInterval == 0)
        {
            m_probeDue = true;
        }
    }
}

void
Dbcc::BeginRound(double rate)
{
    m_roundRate = std::clamp(rate, m_minRateShare * m_maxRate, m_maxRate);
    m_roundTarget = GetTargetDelay(m_roundRate);
    Apply(m_roundRate);
    m_lastWindow = std::exchange(m_roundWindow, GetWindow());
}

void
Dbcc::Apply(double rate)
{
    SetRate(std::clamp(rate, m_minRateShare * m_maxRate, m_maxRate));
    const double packets = GetRate() * (m_baseRtt + m_returnWait + m_roundTarget) / m_frameBits;
    const double ackEvery =
        std::clamp(std::floor(packets / ACKS_PER_WINDOW), 1.0, double{UINT16_MAX});
    SetAckEvery(static_cast<uint32_t>(ackEvery));
    SetWindow(static_cast<uint64_t>((packets + ackEvery) * GetPath().mtu));
}

// A loss with no queue is not congestion, and slowing down would not prevent the next one.
void
Dbcc::OnNak()
{
    const double now = static_cast<double>(GetNowTicks()) * GetSecondsPerTick();
    if (m_lastRtt > m_baseRtt + GetNoise() && now - m_lastLossCut > m_lastRtt)
    {
        m_lastLossCut = now;
        BeginRound(m_roundRate * m_nakFactor);
    }
}

void
Dbcc::OnTimeout()
{
    BeginRound(m_roundRate * m_timeoutFactor);
    // The path may be another one now.
    m_congestedRounds = 0;
}

} // namespace ns3::rdma
