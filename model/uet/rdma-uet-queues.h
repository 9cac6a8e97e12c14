// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_UET_QUEUES_H
#define RDMA_UET_QUEUES_H

#include "ns3/random-variable-stream.h"
#include "ns3/rdma-buffer-policy.h"
#include "ns3/rdma-egress-marker.h"
#include "ns3/rdma-egress-scheduler.h"
#include "ns3/rdma-fabric-scale.h"
#include "ns3/rdma-switch-program.h"

namespace ns3::rdma
{

/**
 * @ingroup gpu-rdma
 * Gives each lossy egress queue about what its link carries in the fabric's round trip, and the
 * queue of headers twice that.
 */
class UetQueues : public DynamicThreshold
{
  public:
    static TypeId GetTypeId();

    /// @return The bytes of a queue at the hosts' rate, by default.
    static double GetUsualBytes(const FabricScale& scale);

    /// @return The round trip's bytes at that rate, in whole frames.
    static double GetBdpFrames(const FabricScale& scale);

    void Configure(const std::vector<Ptr<Port>>& ports) override;
    uint64_t GetLimit(const BufferRequest& request) const override;
    bool DisplacesLast() override;
    int64_t AssignStreams(int64_t stream) override;

  private:
    double m_bdps{0};
    double m_headerFactor{0};
    double m_bytesPerRate{0};
    double m_frameBytes{0};
    const std::vector<Ptr<Port>>* m_ports{nullptr};
    Ptr<UniformRandomVariable> m_random{CreateObject<UniformRandomVariable>()};
};

/**
 * @ingroup gpu-rdma
 * Marks with a chance that rises from 0 to 1 between two shares of what the link carries in the
 * fabric's round trip.
 */
class UetMarker : public EgressMarker
{
  public:
    static TypeId GetTypeId();

    void Configure(const std::vector<Ptr<Port>>& ports, const SharedBuffer& buffer) override;
    void Mark(Frame& frame, const Port& egress) override;
    int64_t AssignStreams(int64_t stream) override;

  private:
    double m_minShare{0};
    double m_maxShare{0};
    double m_minPerRate{0}; ///< In bytes for each bit per second, as is the next.
    double m_maxPerRate{0};
    double m_frameBytes{0};
    std::vector<bool> m_marksAt; ///< By port.
    Ptr<UniformRandomVariable> m_random{CreateObject<UniformRandomVariable>()};
};

/**
 * @ingroup gpu-rdma
 * Serves the queue of headers first, until it has had its share of the link. The other priorities
 * share the rest as under an EtsScheduler.
 */
class HeaderShareScheduler : public EtsScheduler
{
  public:
    static TypeId GetTypeId();

    uint8_t Select(PriorityMask ready) override;
    void OnSelected(const Frame& frame) override;

  private:
    double m_share{0};
    double m_allowance{1}; ///< The bytes of headers that may go before the next other frame.
};

/**
 * @ingroup gpu-rdma
 * Cuts the payload off a packet that finds no room, and sends its header on among the ACKs.
 */
class Trimmer : public SwitchProgram
{
  public:
    static TypeId GetTypeId();

    bool Trims() const override;

  private:
    void OnOverflow(Passage& passage, Tick now) override;
};

} // namespace ns3::rdma

#endif // RDMA_UET_QUEUES_H
