// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_DCQCN_H
#define RDMA_DCQCN_H

#include "rdma-congestion-control.h"

#include "ns3/data-rate.h"

#include <optional>

namespace ns3::rdma
{

/**
 * @ingroup gpu-rdma
 * DCQCN (Zhu et al., SIGCOMM 2015), with the timers and options of NVIDIA's NICs.
 *
 * The equations are in doc/dcqcn.rst.
 */
class Dcqcn : public CongestionControl
{
  public:
    static TypeId GetTypeId();

    Ptr<CongestionControl> Fork() const override;
    bool UsesEcn() const override;
    bool UsesOwnPath() const override;
    void OnSend(uint32_t wireBytes) override;
    void OnAck(const AckSample& sample) override;
    void OnCnp() override;
    bool OnMarkedPacket() override;
    Time GetCnpDelay() const override;

  protected:
    double GetUsualMinShare() const override;
    void OnTimer() override;

  private:
    void UpdateAlpha(Tick now);
    void ArmTimer(Tick now);
    void Cut(Tick now);
    int64_t GetHyperStage() const;
    uint32_t GetStageDivisor() const;
    void Increase();
    double GetScaled(DataRate step) const;

    Time m_cnpInterval;
    Time m_cutInterval;
    Time m_alphaInterval;
    Time m_increaseInterval;
    double m_gain{0};
    double m_initialAlpha{0};
    uint64_t m_byteCounter{0};
    uint32_t m_fastRecoveryStages{0};
    DataRate m_additiveStep;
    DataRate m_hyperStep;
    DataRate m_stepReferenceRate;
    uint32_t m_additiveStages{0};
    bool m_notifyInAcks{false};
    bool m_notifyInNaks{false};
    bool m_remembersMarks{false};
    bool m_hyperStepGrows{false};
    bool m_lowersFarTarget{false};
    bool m_cutsOnTimer{false};
    bool m_resets{false};
    bool m_clampTarget{false};

    bool m_throttled{false}; ///< From a CNP until the rate is back at line rate.
    double m_target{0};
    double m_alpha{0};
    Tick m_alphaPeriodStart{0};

    bool m_cnpInPeriod{false};
    Tick m_lastCut{0};
    Tick m_cutAt{NEVER};
    Tick m_increaseAt{NEVER};
    uint64_t m_bytesInStage{0};
    uint32_t m_timerStages{0};
    uint32_t m_byteStages{0};
    std::optional<Tick> m_lastCnpSent; ///< It may still lie ahead.
};

} // namespace ns3::rdma

#endif // RDMA_DCQCN_H
