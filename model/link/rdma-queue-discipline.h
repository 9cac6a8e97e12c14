// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_QUEUE_DISCIPLINE_H
#define RDMA_QUEUE_DISCIPLINE_H

#include "ns3/rdma-frame.h"
#include "ns3/rdma-ring-buffer.h"

#include <optional>

namespace ns3::rdma
{

/// A frame in an egress queue. It fills one cache line exactly.
struct alignas(64) WaitingFrame
{
    Frame frame;
    uint64_t origin; ///< The owner's. At a switch, its lower half is the ingress port.
};

/// What telemetry tells a frame's sender of a port.
struct PortLoad
{
    uint64_t sentBytes; ///< Since the start, before this frame. It never falls.
    uint64_t queueBytes;
    uint32_t group{0}; ///< Frames of one group are told the same.
};

/// @return Whether a frame from this ingress port waits in a switch's queue.
inline bool
HoldsFrom(const RingBuffer<WaitingFrame>& frames, uint32_t ingress)
{
    for (uint32_t i = 0; i < frames.GetSize(); ++i)
    {
        if (static_cast<uint32_t>(frames[i].origin) == ingress)
        {
            return true;
        }
    }
    return false;
}

/**
 * @ingroup gpu-rdma
 * Keeps some of a port's frames in queues of its own, beside the port's FIFO for each priority.
 * When GetReady() changes by itself, it calls Port::UpdateQueues().
 */
class QueueDiscipline
{
  public:
    virtual ~QueueDiscipline() = default;

    /// The port is idle. @return Whether a new frame may leave at once.
    virtual bool LetsPass(const Frame& frame) = 0;

    /// @return Whether it has taken the frame, which otherwise joins the FIFO.
    virtual bool Push(Frame& frame, uint64_t origin) = 0;

    /// @return The priorities in which it has a frame to send.
    virtual PriorityMask GetReady() const = 0;

    /**
     * @param priority One of those.
     * @param rival The first frame of that priority's FIFO, or null.
     * @return Its next frame, or nothing if it is the rival's turn.
     */
    virtual std::optional<WaitingFrame> Pop(uint8_t priority, const Frame* rival) = 0;

    /// @return For a frame that is leaving, how many of its priority's bytes count as its backlog.
    virtual uint64_t GetBacklog(const Frame& frame, uint64_t priorityBytes) const = 0;

    /// @return For a frame that is leaving, the part of the port's load that concerns it.
    virtual PortLoad GetLoad(const Frame& /* frame */, const PortLoad& whole)
    {
        return whole;
    }

    /// @return Whether a frame from this ingress port waits in one of these priorities.
    virtual bool Holds(uint32_t ingress, PriorityMask priorities) const = 0;
};

} // namespace ns3::rdma

#endif // RDMA_QUEUE_DISCIPLINE_H
