// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_POWER_TCP_H
#define RDMA_POWER_TCP_H

#include "ns3/rdma-congestion-control.h"
#include "ns3/rdma-telemetry.h"

#include <vector>

namespace ns3::rdma
{

/**
 * @ingroup gpu-rdma
 * PowerTCP (Addanki et al., NSDI 2022): sets the window from the product of a link's arrival rate
 * and the bytes that it holds. The equations are in doc/baselines.rst.
 */
class PowerTcp : public CongestionControl
{
  public:
    static TypeId GetTypeId();

    Ptr<CongestionControl> Fork() const override;
    uint32_t GetHeaderBytes(uint32_t switches) const override;
    bool UsesTelemetry() const override;
    void OnAck(const AckSample& sample) override;

  protected:
    WindowMode GetUsualWindow() const override;
    void OnStart() override;

  private:
    struct Power
    {
        double value;   ///< 1 for a full link with no queue.
        double seconds; ///< Over which it was seen; zero if it was not.
    };

    /// Compares a report with the last one of its port, whose place it takes.
    Power Measure(const HopReport& report);

    double m_gain{0};
    double m_target{0};
    double m_leastArrival{0};
    DataRate m_step;
    bool m_fastReact{false};
    uint32_t m_telemetryBytes{0};

    RoundCounter m_rounds;
    double m_referenceRate{0};
    double m_power{1};
    HopHistory m_history;
};

} // namespace ns3::rdma

#endif // RDMA_POWER_TCP_H
