// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_JOB_QUEUES_H
#define RDMA_JOB_QUEUES_H

#include "rdma-job-contest.h"

#include "ns3/rdma-port.h"

#include <array>
#include <memory>
#include <vector>

namespace ns3::rdma
{

/**
 * @ingroup gpu-rdma
 * The tagged frames that wait at one egress port, in a limited number of queues.
 *
 * A job has a queue only while it has frames here. When none is free, it shares the one whose
 * volume is nearest to its own.
 */
class JobQueues : public QueueDiscipline
{
  public:
    JobQueues(JobControl& control, const Port& port);

    /// The job control has blocked a job or let it go.
    void UpdateAll();

    /// Notes that the frames in a job's queue have waited for other jobs further on.
    void Yield(uint16_t job);

    /// @return Whether the last tagged frame to leave had yielded.
    bool HasYielded() const
    {
        return m_lastYielded;
    }

    bool LetsPass(const Frame& frame) override;
    bool Push(Frame& frame, uint64_t origin) override;
    PriorityMask GetReady() const override;
    std::optional<WaitingFrame> Pop(uint8_t priority, const Frame* rival) override;
    uint64_t GetBacklog(const Frame& frame, uint64_t priorityBytes) const override;
    PortLoad GetLoad(const Frame& frame, const PortLoad& whole) override;
    bool Holds(uint32_t ingress, PriorityMask priorities) const override;

  private:
    struct Queue : Contender
    {
        void Describe() override;

        RingBuffer<WaitingFrame> frames;
        uint64_t bytes{0};
        uint32_t yieldedFrames{0}; ///< Counted from the front.
        uint8_t priority{0};
    };

    /// Keeps a job's frames in one queue, and so in order.
    struct Tenancy
    {
        uint16_t job;
        uint8_t priority;
        Queue* queue;
        uint32_t frames;
    };

    /// @return That tenancy, or where it belongs.
    std::vector<Tenancy>::iterator FindTenancy(uint16_t job, uint8_t priority);
    Queue& ChooseQueue(const JobTag& tag, uint8_t priority);
    void Update(Queue& queue);
    void CountSent(const Frame& frame, const JobTag& tag);

    JobControl& m_control;
    const Port& m_port;
    PriorityMask m_ready{0};
    bool m_lastYielded{false};
    uint64_t m_lastBacklog{0}; ///< What that frame's queue still held.
    std::vector<std::unique_ptr<Queue>> m_queues;
    std::vector<Tenancy> m_tenancies; ///< By job and priority.
    std::array<uint64_t, PRIORITIES> m_bytes{};
    uint64_t m_sentTagged{0};
    std::vector<uint64_t> m_sent{0}; ///< Bytes by job, and at NO_JOB as last reported.
    std::array<JobContest, PRIORITIES> m_contests;
};

} // namespace ns3::rdma

#endif // RDMA_JOB_QUEUES_H
