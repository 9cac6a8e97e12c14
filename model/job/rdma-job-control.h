// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_JOB_CONTROL_H
#define RDMA_JOB_CONTROL_H

#include "rdma-job-tag.h"

#include "ns3/rdma-link-protocol.h"
#include "ns3/traced-callback.h"

#include <algorithm>
#include <memory>
#include <optional>
#include <vector>

namespace ns3::rdma
{

class JobQueues;
class JobRotations;

/// What waits for a port on behalf of one job, or of all untagged traffic.
struct JobLane
{
    JobTag tag{};          ///< That of its next frame.
    uint32_t nextBytes{0}; ///< The size of its next frame; at a NIC, that of a full one.
    double credit{0};      ///< For the scheme's own use.
    bool yields{false}; ///< Set by the scheme: the frames that now wait say nothing of congestion.
    uint32_t place{0};  ///< Lanes are listed in this order.
    uint64_t rank{0};   ///< For a LaneOrder's own use.
};

/**
 * @ingroup gpu-rdma
 * Chooses as JobControl::Select() does, among so many jobs at a NIC that looking at each for every
 * packet would take too long. All lanes have the same `nextBytes`.
 */
class LaneOrder
{
  public:
    virtual ~LaneOrder() = default;

    /// A job's lane can send. It is left as it is until Remove().
    virtual void Add(JobLane& lane) = 0;
    virtual void Remove(JobLane& lane) = 0;

    /// A lane that was added has sent, and has a later tag.
    virtual void Update(JobLane& lane) = 0;

    /// @param untagged A further lane, or null. There are two or more in all.
    virtual JobLane& Select(JobLane* untagged) = 0;
};

/**
 * @ingroup gpu-rdma
 * The seam for schemes that act on a frame's job. Each port has one, or none.
 *
 * This class keeps the queues; the scheme decides their order, and when to pause a job. It tells
 * its peer as any LinkProtocol does.
 *
 * Threads: it may touch itself and its port.
 */
class JobControl : public LinkProtocol
{
  public:
    /// The signature of the Blocked and Pause trace sources.
    using JobTracedCallback = void (*)(uint16_t job, bool paused);

    static TypeId GetTypeId();

    /// Before the run, makes it that of a port that has its switch or NIC.
    void Install(Port& port);

    /// @return That of a port, or null.
    static JobControl* Of(const Port& port);

    /// @return How many queues the port has for jobs. With none, a NIC sends no tags.
    virtual uint32_t GetQueueCount() const
    {
        return 0;
    }

    /// @return The one of two or more lanes that sends next. None of them is paused.
    virtual JobLane& Select(const std::vector<JobLane*>& lanes)
    {
        return *lanes.front();
    }

    /// @return A faster way to the same choice, or null.
    virtual std::unique_ptr<LaneOrder> MakeLaneOrder()
    {
        return nullptr;
    }

    /// @return The CongestionControl weight of a job that has sent this share of its phase.
    virtual double GetWeight(double /* progress */) const
    {
        return 1;
    }

    /// A job's place among others when it moves as a fluid.
    struct FluidRank
    {
        double rank;     ///< The lowest goes first.
        double minShare; ///< Of a link, even if it is last.
    };

    /**
     * For the fast fidelities. `flow` refuses a scheme that gives nothing.
     * The job's phase began at `start`, and takes `seconds` at this port's rate.
     */
    virtual std::optional<FluidRank> RankPhase(uint16_t /* job */,
                                               double /* start */,
                                               double /* seconds */) const
    {
        return std::nullopt;
    }

    /// A tagged frame is about to leave by this port.
    virtual void OnDeparture(const Frame& /* frame */, const JobTag& /* tag */)
    {
    }

    /// The switch stored a tagged frame from this port.
    virtual void OnAdmit(const Frame& /* frame */, Tick /* now */)
    {
    }

    /// The switch sent such a frame on, after it had or had not yielded to other jobs there.
    virtual void OnRelease(const Frame& /* frame */, bool /* yielded */, Tick /* now */)
    {
    }

    /// @return Whether this port must hold a job's frames back.
    bool IsBlocked(uint16_t job) const
    {
        return job < m_blocked.size() && m_blocked[job];
    }

    /// @return While a tagged frame leaves this port: whether it yielded to other jobs here.
    bool HasYielded() const;

  protected:
    /// The frames of a job that wait here do so because other jobs went first further on.
    void Yield(uint16_t job);

    /// Holds a job's frames back at this port, or lets them go.
    void SetBlocked(uint16_t job, bool blocked, Tick now);

    /// Counts and traces a new order to the peer.
    void ReportPause(uint16_t job, bool paused);

  private:
    JobQueues* m_queues{nullptr}; ///< The port owns them, and its arbiter the next.
    JobRotations* m_rotations{nullptr};
    std::vector<bool> m_blocked; ///< By job.
    TracedCallback<uint16_t, bool> m_blockedTrace;
    TracedCallback<uint16_t, bool> m_pauseTrace;
};

} // namespace ns3::rdma

#endif // RDMA_JOB_CONTROL_H
