// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_NSCC_H
#define RDMA_NSCC_H

#include "ns3/rdma-congestion-control.h"

namespace ns3::rdma
{

/**
 * @ingroup gpu-rdma
 * Ultra Ethernet's network-signal congestion control: a window that follows delay and ECN together,
 * and falls at once to what was achieved when packets are trimmed. Sizes are of payload.
 */
class Nscc : public CongestionControl
{
  public:
    static TypeId GetTypeId();

    Ptr<CongestionControl> Fork() const override;
    bool UsesEcn() const override;
    bool UsesControlPriority() const override;
    void OnAck(const AckSample& sample) override;
    void OnLoss(const LossSample& loss) override;
    void OnNak() override;
    void OnTimeout() override;

  protected:
    void OnStart() override;

    /// @return Whether a trim just before the receiver is another scheme's to answer.
    virtual bool SparesLastHop() const;

  private:
    double GetNow() const;
    void Average(double delay);
    bool AdaptQuickly(bool isCongested, bool isSevere, uint64_t flightBytes);
    void Increase(double bytes, double delay);
    void Decrease();
    void Apply();

    // Attributes.
    Time m_givenTarget;
    double m_gamma{0};
    double m_delayWeight{0};
    double m_gateShare{0};
    Time m_fastDelay;

    // Times are in seconds.
    double m_mss{0};
    double m_bytesPerSecond{0};
    double m_networkRtt{0};
    double m_target{0};
    double m_scale{0}; ///< The fabric's bandwidth-delay product over that of 100 Gb/s and 12 us.

    double m_window{0};
    double m_baseRtt{0};
    double m_averageDelay{0};
    double m_increase{0};      ///< Gathered since the last adjustment, times the window.
    double m_sinceAdjusted{0}; ///< The bytes acknowledged in that time.
    double m_lastEta{0};
    double m_lastDecrease{0};
    double m_undelayedBytes{0};
    bool m_isFast{false};

    double m_achieved{0}; ///< In this period of quick adapt.
    double m_periodEnd{0};
    double m_toIgnore{0};
    bool m_wasTrimmed{false};
};

/**
 * @ingroup gpu-rdma
 * NSCC with the receiver's credits beside it.
 */
class NsccWithRccc : public Nscc
{
  public:
    static TypeId GetTypeId();

    Ptr<CongestionControl> Fork() const override;
    std::vector<TypeId> GetPrograms() const override;

  protected:
    bool SparesLastHop() const override;
};

} // namespace ns3::rdma

#endif // RDMA_NSCC_H
