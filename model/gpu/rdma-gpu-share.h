// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_GPU_SHARE_H
#define RDMA_GPU_SHARE_H

#include "ns3/node.h"
#include "ns3/rdma-node-timer.h"

#include <boost/container/small_vector.hpp>
#include <functional>
#include <memory>
#include <tuple>

namespace ns3::rdma
{

class GpuShare;

/**
 * @ingroup gpu-rdma
 * A GPU on which jobs take turns. The turns are short, so each of n jobs that compute does so at
 * 1/n of its speed. Tasks of one job overlap freely, as its graph says.
 */
class TimeSlicer
{
  public:
    explicit TimeSlicer(const Ptr<Node>& host);

    /// From now on all work takes so many times as long as on a healthy GPU.
    void SetSlowdown(double factor);

  private:
    friend class GpuShare;

    struct Work
    {
        Tick end; ///< As a value of m_served.
        uint64_t number;
        GpuShare* share;
        uint32_t task;
        bool yields;
        Tick healthyEnd; ///< On a healthy GPU of its own.

        bool operator<(const Work& other) const
        {
            return std::tie(end, number) > std::tie(other.end, other.number);
        }
    };

    void Advance(Tick now);
    /// Multiplies the time that is left of all work, or of what yields in one share.
    void Stretch(double ratio, const GpuShare* share);
    void SetTimer();
    void EndDue(Tick now);

    Tick m_updated{0};
    Tick m_served{0};    ///< What a job that always computed would have had by then.
    Tick m_remainder{0}; ///< Time that is too short to deal out yet.
    uint32_t m_busyShares{0};
    double m_slowdown{1};
    uint64_t m_numbers{0};
    boost::container::small_vector<Work, 1> m_work; ///< A heap.
    NodeTimer m_timer;
};

/**
 * @ingroup gpu-rdma
 * One job's use of a GPU.
 */
class GpuShare
{
  public:
    /// Takes a task that is over, and how much later that is than on a healthy GPU of its own.
    using EndHandler = std::function<void(uint32_t task, Tick late)>;

    /**
     * @param gpu Which of the host's GPUs: a job's n-th rank on a host has the n-th.
     * @param onEnd It must not call this class.
     */
    GpuShare(const Ptr<Node>& host, uint32_t gpu, EndHandler onEnd);
    GpuShare(const GpuShare&) = delete;
    GpuShare& operator=(const GpuShare&) = delete;
    ~GpuShare();

    /// Starts a task that takes so long on a healthy GPU of its own.
    void Start(uint32_t task, Tick duration, bool yields = false);

    /// From now on its tasks that yield take so many times as long.
    void SetHindrance(double factor);

    /// Drops all its tasks, and leaves their time to other jobs.
    void Stop();

    /// @return A time before which none of its tasks ends; NEVER if it has none.
    Tick GetNextEnd() const;

    /// @return How long other jobs had the GPU while it computed, until it was last idle.
    Tick GetWait() const;

    /// Lists what starting and ending a task touches.
    void ListHotMemory(HotMemory& hot) const;

  private:
    friend class TimeSlicer;

    void SetBusy(bool busy);
    void Forget();

    std::shared_ptr<TimeSlicer> m_slicer;
    EndHandler m_onEnd;
    double m_hindrance{1};
    uint32_t m_tasks{0};
    Tick m_wait{0};
    Tick m_lagAtStart{0};
};

} // namespace ns3::rdma

#endif // RDMA_GPU_SHARE_H
