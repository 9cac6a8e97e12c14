// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_PINT_H
#define RDMA_PINT_H

#include "ns3/random-variable-stream.h"
#include "ns3/rdma-congestion-control.h"
#include "ns3/rdma-endpoint-program.h"
#include "ns3/rdma-switch-program.h"

#include <map>
#include <vector>

namespace ns3::rdma
{

/**
 * @ingroup gpu-rdma
 * HPCC with PINT (Ben Basat et al., SIGCOMM 2020): switches work out their ports' utilisation, and
 * a packet brings back only the highest, as a power of LogBase.
 */
class Pint : public CongestionControl
{
  public:
    static TypeId GetTypeId();

    Ptr<CongestionControl> Fork() const override;
    std::vector<TypeId> GetPrograms() const override;
    uint32_t GetHeaderBytes(uint32_t switches) const override;
    void OnAck(const AckSample& sample) override;

  protected:
    WindowMode GetUsualWindow() const override;
    void OnStart() override;

  private:
    friend class PintEndpoint;

    double m_target{0};
    uint32_t m_maxStage{0};
    DataRate m_step;
    double m_logBase{0};
    double m_probability{0};

    RoundCounter m_rounds;
    double m_referenceRate{0}; ///< Zero before the first ACK.
    uint32_t m_stage{0};
};

/**
 * @ingroup gpu-rdma
 * Gives Pint's packets their digest, and lets it see a share of the ACKs.
 */
class PintEndpoint : public EndpointProgram
{
  public:
    static TypeId GetTypeId();

    int64_t AssignStreams(int64_t stream) override;

  private:
    void OnSend(const SendingEnd& sender, Frame& frame, bool isResend, Tick now) override;
    bool OnSample(const SendingEnd& sender, AckSample& sample, Tick now) override;

    Ptr<UniformRandomVariable> m_random{CreateObject<UniformRandomVariable>()};
};

/**
 * @ingroup gpu-rdma
 * Keeps each port's utilisation over about a round trip, and raises digests to it.
 */
class PintReporter : public SwitchProgram
{
  public:
    static TypeId GetTypeId();

    int64_t AssignStreams(int64_t stream) override;

  private:
    struct Average
    {
        double utilization{0};
        Tick time{0};
        uint64_t sentBytes{0};
    };

    void OnEgress(Passage& passage, Tick now) override;

    std::map<std::pair<uint32_t, uint32_t>, Average> m_averages; ///< By port and group.
    Ptr<UniformRandomVariable> m_random{CreateObject<UniformRandomVariable>()};
};

} // namespace ns3::rdma

#endif // RDMA_PINT_H
