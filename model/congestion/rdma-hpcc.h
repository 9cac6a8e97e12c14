// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_HPCC_H
#define RDMA_HPCC_H

#include "rdma-congestion-control.h"

namespace ns3::rdma
{

/**
 * @ingroup gpu-rdma
 * HPCC (Li et al., SIGCOMM 2019): sets the window from the busiest link's telemetry. The equations
 * are in doc/rate-control.rst.
 */
class Hpcc : public CongestionControl
{
  public:
    static TypeId GetTypeId();

    /// @return The additive step, in bits per second, that an AdditiveStep of `given` stands for.
    static double GetStep(DataRate given, const PathInfo& path, double rttSeconds);

    Ptr<CongestionControl> Fork() const override;
    uint32_t GetHeaderBytes(uint32_t switches) const override;
    bool UsesTelemetry() const override;
    void OnAck(const AckSample& sample) override;

  protected:
    WindowMode GetUsualWindow() const override;
    void OnStart() override;

  private:
    /// Of the whole path, or of one hop.
    struct Loop
    {
        double referenceRate;
        double utilization{1};
        uint32_t stage{0};
    };

    struct Load
    {
        double utilization;
        double seconds; ///< Over which it was seen.
    };

    Load Measure(const HopReport& before, const HopReport& now) const;

    /// @return The loop after one more step.
    Loop Step(Loop& loop, const Load& load) const;

    double m_target{0};
    uint32_t m_maxStage{0};
    DataRate m_step;
    bool m_fastReact{false};
    bool m_ratePerHop{false};
    bool m_samplesFeedback{false};
    uint32_t m_telemetryBytes{0};
    uint64_t m_byteUnit{0};
    uint64_t m_queueUnit{0};

    RoundCounter m_rounds;
    HopHistory m_history;
    std::vector<Loop> m_loops;
};

} // namespace ns3::rdma

#endif // RDMA_HPCC_H
