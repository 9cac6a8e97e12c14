// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_PORT_SAMPLER_H
#define RDMA_PORT_SAMPLER_H

#include "rdma-queue-collector.h"

#include "ns3/event-id.h"
#include "ns3/object.h"
#include "ns3/rdma-fabric.h"

#include <optional>
#include <set>
#include <vector>

namespace ns3::rdma
{

/// What one port did in a whole run.
struct PortResult
{
    /// What a port belongs to.
    enum class Owner : uint8_t
    {
        HOST,
        SWITCH,
        NV_SWITCH,
    };

    uint32_t node;
    uint32_t port; ///< Its place among the node's devices.
    uint32_t peer;
    Owner owner;
    uint64_t bitsPerSecond; ///< Of its link, as a mean over the run's time.
    uint64_t sentBytes;
    uint64_t peakQueueBytes;
    Tick blockedTime; ///< While PFC or a lack of credits held back any priority.
    double sendingSeconds;
    uint64_t trims{0}; ///< Of packets that were to leave here.

    bool WasUsed() const
    {
        return sentBytes > 0 || peakQueueBytes > 0 || blockedTime > 0;
    }
};

/// One port in one interval.
struct PortSample
{
    double bitsPerSecond; ///< Of wire time.
    double blockedShare;
    uint64_t queueBytes; ///< At its end.
    uint64_t peakQueueBytes;
    uint64_t trims{0};
};

/// One port over time.
struct PortSeries
{
    uint32_t port; ///< Its place in PortResults::totals.
    std::vector<PortSample> samples;
};

/// What a PortSampler found.
struct PortResults
{
    Tick start{0};
    Tick end{0};
    std::vector<PortResult> totals;   ///< In the order of Fabric::GetEnds().
    std::vector<Tick> times;          ///< The end of each interval. The first begins at `start`.
    std::vector<PortSeries> series;   ///< The hottest first.
    std::vector<QueueShare> queues{}; ///< Of all switches' ports, whether sampled or not.

    /// @return The share of the time from start to end that a port spent sending.
    double GetUtilisation(const PortResult& port) const;
};

/**
 * @ingroup gpu-rdma
 * Reads the ports of a fabric at intervals, and keeps the series of those that turn out hottest.
 *
 * The length of a run is not known in advance, so the interval doubles whenever the samples reach
 * their limit. A fabric can have one sampler.
 */
class PortSampler : public Object
{
  public:
    static TypeId GetTypeId();

    /// Keeps the series of all ports of these nodes, and of no others.
    void SetNodes(std::set<uint32_t> nodes);

    /// Call it before the run. @param start When the first work starts.
    void Start(const Fabric& fabric, const Time& start);

    /// Call it once, after the run. Under MPI, every process must. @param end When the work ended.
    PortResults Finish(const Time& end);

  private:
    using Sweep = std::vector<PortReading>;

    struct Sampled
    {
        uint32_t place; ///< In the fabric.
        Port* port;
    };

    void ScheduleSweep();
    void TakeSweep();
    void DropEverySecondSweep();
    std::vector<PortResult> GatherTotals(Tick end) const;
    std::vector<uint32_t> ChooseSeries(const std::vector<PortResult>& totals) const;
    std::vector<PortSample> GetSamples(uint32_t port, const PortResults& results) const;

    Time m_givenInterval;
    uint32_t m_hottest{0};
    uint64_t m_maxReadings{0};
    std::set<uint32_t> m_nodes;

    const Fabric* m_fabric{nullptr};
    std::optional<QueueCollector> m_queues;

    std::vector<Sampled> m_sampled; ///< The ports that are read here.
    Tick m_start{0};
    Tick m_interval{0};
    std::size_t m_maxSweeps{0};
    std::vector<Sweep> m_sweeps; ///< At the end of each interval.
    EventId m_event;
};

} // namespace ns3::rdma

#endif // RDMA_PORT_SAMPLER_H
