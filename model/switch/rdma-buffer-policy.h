// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_BUFFER_POLICY_H
#define RDMA_BUFFER_POLICY_H

#include "ns3/data-rate.h"
#include "ns3/object.h"
#include "ns3/rdma-port.h"

#include <cstdint>

namespace ns3::rdma
{

/// A queue that wants room in a switch's shared pool.
struct BufferRequest
{
    uint64_t poolBytes;
    uint64_t freeBytes;
    uint32_t port; ///< The ingress port if lossless, the egress port if not.
    uint8_t priority;
    bool lossless;
};

/**
 * @ingroup gpu-rdma
 * Divides a switch's shared pool between its queues. Each switch has one.
 */
class BufferPolicy : public Object
{
  public:
    static TypeId GetTypeId();

    /// Called before the run with the switch's ports, in order of their numbers.
    virtual void Configure(const std::vector<Ptr<Port>>& /* ports */)
    {
    }

    /**
     * @return How many bytes of the pool the queue may hold; it must not fall as more is free. Past
     * it, a lossless frame takes headroom and a lossy one is dropped.
     */
    virtual uint64_t GetLimit(const BufferRequest& request) const = 0;

    /// Asked when a lossy packet finds no room. @return Whether the last one queued makes way for
    /// it.
    virtual bool DisplacesLast()
    {
        return false;
    }

    /// Fixes the random streams. @return How many that took.
    virtual int64_t AssignStreams(int64_t /* stream */)
    {
        return 0;
    }
};

/**
 * @ingroup gpu-rdma
 * Dynamic thresholds: a queue may hold alpha times what is still free.
 */
class DynamicThreshold : public BufferPolicy
{
  public:
    static TypeId GetTypeId();

    void Configure(const std::vector<Ptr<Port>>& ports) override;
    uint64_t GetLimit(const BufferRequest& request) const override;

  private:
    double m_losslessAlpha{0};
    double m_lossyAlpha{0};
    DataRate m_referenceRate;
    std::vector<double> m_alphaOfPort; ///< Empty if all have the same.
};

} // namespace ns3::rdma

#endif // RDMA_BUFFER_POLICY_H
