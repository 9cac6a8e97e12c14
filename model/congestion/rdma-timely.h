// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_TIMELY_H
#define RDMA_TIMELY_H

#include "rdma-congestion-control.h"

#include <optional>

namespace ns3::rdma
{

/**
 * @ingroup gpu-rdma
 * TIMELY (Mittal et al., SIGCOMM 2015): once per round, follows the gradient of the round trip. The
 * equations are in doc/rate-control.rst.
 */
class Timely : public CongestionControl
{
  public:
    static TypeId GetTypeId();

    Ptr<CongestionControl> Fork() const override;
    bool UsesControlPriority() const override;
    uint32_t GetHeaderBytes(uint32_t switches) const override;
    void OnAck(const AckSample& sample) override;

  protected:
    double GetUsualMinShare() const override;
    void OnStart() override;

  private:
    Time m_low;
    Time m_high;
    Time m_minRtt;
    double m_alpha{0};
    double m_beta{0};
    DataRate m_step;
    DataRate m_hyperStep;
    uint32_t m_hyperAfter{0};
    uint32_t m_stampBytes{0};

    RoundCounter m_rounds;
    std::optional<double> m_lastRtt; ///< In ticks, as is the next.
    double m_difference{0};
    uint32_t m_increases{0};
};

} // namespace ns3::rdma

#endif // RDMA_TIMELY_H
