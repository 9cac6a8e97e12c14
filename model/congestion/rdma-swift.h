// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_SWIFT_H
#define RDMA_SWIFT_H

#include "rdma-congestion-control.h"

namespace ns3::rdma
{

/**
 * @ingroup gpu-rdma
 * Swift (Kumar et al., SIGCOMM 2020), its fabric window alone: holds the round trip at a target
 * that rises as the window shrinks. The equations are in doc/rate-control.rst.
 */
class Swift : public CongestionControl
{
  public:
    static TypeId GetTypeId();

    Ptr<CongestionControl> Fork() const override;
    bool UsesControlPriority() const override;
    bool UsesOwnPath() const override;
    void OnAck(const AckSample& sample) override;
    void OnNak() override;
    void OnTimeout() override;

    /// @return The round trip, in seconds, at which a window of so many packets is at rest.
    double GetTarget(double packets) const;

  protected:
    void OnStart() override;

  private:
    void Cut(double factor);
    void Apply(double packets);

    Time m_baseTarget;
    Time m_hopTarget;
    Time m_range;
    double m_rangeMinPackets{0};
    double m_givenMaxPackets{0};
    double m_increase{0};
    double m_beta{0};
    double m_maxCut{0};
    double m_minPackets{0};

    double m_packets{0};
    double m_rangeMaxPackets{0};
    double m_maxPackets{0};
    double m_floor{0}; ///< In seconds, as is the next.
    double m_rangeSeconds{0};
    Tick m_rtt{0};
    Tick m_nextCut{0};
};

} // namespace ns3::rdma

#endif // RDMA_SWIFT_H
