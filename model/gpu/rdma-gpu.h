// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_GPU_H
#define RDMA_GPU_H

#include "rdma-protocol.h"

#include "ns3/data-rate.h"
#include "ns3/node.h"
#include "ns3/object.h"
#include "ns3/rdma-gpu-arithmetic.h"
#include "ns3/rdma-serial-resource.h"
#include "ns3/rdma-ticks.h"

#include <map>
#include <memory>
#include <string>

namespace ns3::rdma
{

class HotMemory;
class TimeSlicer;

/// Values for attributes of a Gpu, by name.
using GpuSettings = std::map<std::string, Ptr<const AttributeValue>>;

/**
 * @ingroup gpu-rdma
 * What a host computes with, and spends on collectives besides the network. It is aggregated to the
 * node, and all ranks there share it. By default only copies between ranks cost time.
 */
class Gpu : public Object, public GpuArithmetic
{
  public:
    /// It decides which of NCCL's tables apply.
    enum Generation
    {
        NO_GENERATION,
        AMPERE,
        HOPPER,
        BLACKWELL,
    };

    static constexpr double MAX_SLOWDOWN = 1000;

    static TypeId GetTypeId();

    /// @return A host's Gpu, which is made on first use.
    static Ptr<Gpu> Of(const Ptr<Node>& host);

    /// Takes those of the settings whose attribute has not been given a default by the user.
    void ApplyPreset(const GpuSettings& settings);

    /// @return An idle copy, on no node.
    Ptr<Gpu> CopyIdle() const;

    /// @return A hash of all that it adds to the time of a collective.
    uint64_t HashCosts() const;

    /// @param isPeerToPeer Whether it is a send, a receive or an all-to-all.
    Tick GetLaunchTime(bool isPeerToPeer) const;

    /// Lists what starting a task reads.
    void ListHotMemory(HotMemory& hot) const;

    Tick GetStepTime() const;
    Tick GetCopyLatency() const;
    DataRate GetCopyRate() const;
    uint64_t GetSliceBytes() const;
    bool RelaysAcrossRails() const;
    Generation GetGeneration() const;
    DataRate GetChannelRate() const;
    double GetNvlsShare() const;
    Tick GetPostTime() const;

    /// @return What a protocol adds to the step time: for a peer's data, or for a switch's.
    Tick GetSyncTime(Protocol protocol, bool isFromSwitch) const;

    /// @return What it adds to that for data from the network.
    Tick GetProxyTime(Protocol protocol) const;

    /// @return The time of work that its arithmetic or its memory bounds.
    double GetRooflineSeconds(double flops, double bytes) const;

    /**
     * Takes a turn at reducing.
     * @param isFused It was done as the data came, and so only holds up later data.
     * @return When it is over.
     */
    Tick ScheduleReduction(uint64_t bytes, bool isFused, Tick now);

    /// Takes a turn at taking a message from the NIC. @return When it is there.
    Tick ScheduleIntake(uint64_t bytes, double nicBitsPerSecond, Tick now);

  private:
    friend class GpuShare;

    static TypeId AddProtocolAttributes(TypeId tid);
    static TypeId AddArithmeticAttributes(TypeId tid);
    void SetSlowdown(double factor);
    double GetSlowdown() const;

    Time m_launchTime;
    Time m_peerLaunchTime;
    Time m_stepTime;
    Time m_ll128Time;
    Time m_simpleTime;
    Time m_switchTime;
    Time m_proxyTime;
    Time m_ll128ProxyTime;
    Time m_flushTime;
    Time m_postTime;
    DataRate m_channelRate;
    double m_nvlsShare{0};
    Generation m_generation{NO_GENERATION};
    Time m_copyLatency;
    DataRate m_reduceRate;
    DataRate m_copyRate;
    double m_slowdown{1};
    uint64_t m_sliceBytes{0};
    double m_nicShare{1};
    bool m_railRelay{false};
    SerialResource m_reducer;
    SerialResource m_intake;
    std::map<uint32_t, std::weak_ptr<TimeSlicer>> m_slicers;
};

} // namespace ns3::rdma

#endif // RDMA_GPU_H
