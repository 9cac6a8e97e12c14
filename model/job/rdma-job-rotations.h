// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_JOB_ROTATIONS_H
#define RDMA_JOB_ROTATIONS_H

#include "rdma-job-contest.h"

#include "ns3/rdma-arbiter.h"

#include <array>
#include <map>
#include <utility>

namespace ns3::rdma
{

/**
 * @ingroup gpu-rdma
 * Gives each job at a NIC's port a rotation of its own, so that all its queue pairs count as one.
 */
class JobRotations : public Arbiter::Grouping
{
  public:
    JobRotations(JobControl& control, Arbiter& arbiter);

    /// The job control has blocked a job or let it go.
    void UpdateJob(uint16_t job, Tick now);

    Arbiter::Rotation& Join(const JobMeter& job, uint8_t priority) override;
    void Leave(Arbiter::Rotation& rotation) override;
    void Update(Arbiter::Rotation& rotation) override;
    bool IsReady(uint8_t priority) const override;
    Arbiter::Rotation* Select(uint8_t priority, bool othersAreReady) override;

  private:
    struct JobRotation : Contender, Arbiter::Rotation
    {
        void Describe() override;

        uint8_t priority{0};
        uint32_t members{0};
    };

    JobControl& m_control;
    Arbiter& m_arbiter;
    std::array<JobContest, PRIORITIES> m_contests;
    std::map<std::pair<uint16_t, uint8_t>, JobRotation> m_jobs; ///< By job and priority.
    uint32_t m_nextPlace{0};
};

} // namespace ns3::rdma

#endif // RDMA_JOB_ROTATIONS_H
