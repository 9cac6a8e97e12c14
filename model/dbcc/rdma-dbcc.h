// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_DBCC_H
#define RDMA_DBCC_H

#include "rdma-dbcc-extensions.h"

#include "ns3/rdma-congestion-control.h"

#include <array>
#include <cmath>
#include <utility>

namespace ns3::rdma
{

/**
 * @ingroup gpu-rdma
 * Delay-based congestion control: our own design for the scheme of Liang, Daud and Ismail (2023).
 *
 * A sender steers the queueing delay to a target that rises as its own rate falls. Senders that
 * share a queue see one delay, so they can rest only at one rate. doc/dbcc.rst has the equations.
 */
class Dbcc : public CongestionControl
{
  public:
    static TypeId GetTypeId();

    Ptr<CongestionControl> Fork() const override;
    std::vector<TypeId> GetPrograms() const override;
    bool UsesOwnPath() const override;
    bool UsesControlPriority() const override;
    double GetTimeoutRtts() const override;
    void OnAck(const AckSample& sample) override;
    void OnSignal(const Frame& signal) override;
    void OnNak() override;
    void OnTimeout() override;

    /// For its endpoint program: an ACK or a NAK has come, which OnAck() may be about to report.
    void OnAnyAnswer(const Frame& answer, bool isOfThisPath, Tick now);

    /// @return Whether the next packet is to ask for the peer's PeerInfo, which it then does.
    bool TakePeerInfoRequest()
    {
        return std::exchange(m_peerInfoDue, false);
    }

    /// @return The same for a probe.
    bool TakeProbeRequest()
    {
        return std::exchange(m_probeDue, false);
    }

    /// @return The queueing delay, in seconds, at which a sender of this rate is at rest.
    double GetTargetDelay(double rate) const;

    /// @return The round trip with no queue, in seconds, as far as it is known.
    double GetBaseRtt() const;

  protected:
    void OnStart() override;

  private:
    Tick MeasureReturnWait(const Frame& answer, Tick now);
    void OnPeerInfo(const PeerInfo& peer);
    void OnProbe(double rtt);
    void DeriveScales();
    /// @return The delay that frames cause by merely coinciding.
    double GetNoise() const;
    double GetStep(double rtt, double now) const;
    double UpdateHaste(double rtt);
    double Limit(double rate, double rtt, uint64_t window) const;
    double GetLeap(double rtt) const;
    void EndRound(double meanRtt, double lastRtt, double now);
    void BeginRound(double rate);
    void Apply(double rate);

    Time m_targetDelay;
    double m_framesPerSender{0};
    double m_distanceGain{0};
    double m_gradientGain{0};
    double m_idleGrowth{0};
    double m_nakFactor{0};
    double m_timeoutFactor{0};
    double m_initialWindow{0};
    double m_minRateShare{0};
    uint32_t m_probeInterval{0};

    bool m_lacksPeerInfo{true};
    bool m_peerInfoDue{true};
    bool m_probeDue{false};
    Tick m_quickestReturn{NEVER};
    Tick m_answerLateness{0}; ///< By how much the last answer took longer than that.

    // Times are in seconds, and rates in bits per second.

    double m_maxRate{0};
    double m_frameBits{0};
    double m_creditSeconds{INFINITY}; ///< How long the receiver's credits last.
    uint32_t m_peersSenders{0};
    double m_scale{0}; ///< The target's rise each time the rate falls by a factor of e.

    double m_baseRtt{0};
    std::array<double, 8> m_probes{}; ///< The latest first.
    bool m_pathInDoubt{false};        ///< The last probe was slow, so the next round sends another.

    double m_roundRate{0}; ///< The rate at the start of the round, from which each ACK adjusts.
    double m_roundTarget{0};
    uint64_t m_roundWindow{0};
    uint64_t m_lastWindow{0}; ///< The previous round's, whose ACKs this one sees.
    double m_roundStart{0};
    double m_returnWait{0}; ///< The least of the previous round, as on a way back that grew longer.
    double m_leastReturnWait{0};
    double m_rttSum{0};
    uint32_t m_samples{0};
    double m_lastRtt{0};    ///< The mean of the previous round.
    int32_t m_farRounds{0}; ///< In a row; negative while the rate is too high.
    uint64_t m_congestedRounds{0};
    double m_lastLossCut{0};
};

} // namespace ns3::rdma

#endif // RDMA_DBCC_H
