// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_LINUX_CUBIC_H
#define RDMA_LINUX_CUBIC_H

#include "ns3/tcp-cubic.h"

namespace ns3::rdma
{

/**
 * @ingroup gpu-rdma
 * ns-3's Cubic with two rules of Linux's: it grows at least as fast as Reno would (RFC 9438, 4.3),
 * and a silence does not count as time on its curve.
 */
class LinuxCubic : public TcpCubic
{
  public:
    static TypeId GetTypeId();

    Ptr<TcpCongestionOps> Fork() override;
    uint32_t GetSsThresh(Ptr<const TcpSocketState> state, uint32_t bytesInFlight) override;
    void IncreaseWindow(Ptr<TcpSocketState> state, uint32_t segmentsAcked) override;
    void CwndEvent(Ptr<TcpSocketState> state, TcpSocketState::TcpCAEvent_t event) override;

  private:
    double m_renoSegments{0}; ///< Zero until the first loss.
    double m_renoIncrease{0}; ///< For each round trip.
};

} // namespace ns3::rdma

#endif // RDMA_LINUX_CUBIC_H
