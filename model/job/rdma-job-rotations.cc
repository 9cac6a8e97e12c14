// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-job-rotations.h"

namespace ns3::rdma
{

JobRotations::JobRotations(JobControl& control, Arbiter& arbiter)
    : m_control(control),
      m_arbiter(arbiter)
{
}

void
JobRotations::JobRotation::Describe()
{
    tag = JobTag::Of(*next->GetJob());
}

Arbiter::Rotation&
JobRotations::Join(const JobMeter& job, uint8_t priority)
{
    JobRotation& rotation = m_jobs[{job.GetJob(), priority}];
    if (rotation.members++ == 0)
    {
        rotation.tag.job = job.GetJob();
        rotation.nextBytes = m_arbiter.GetPort().GetMtu();
        rotation.priority = priority;
        rotation.place = m_nextPlace++;
    }
    return rotation;
}

void
JobRotations::Leave(Arbiter::Rotation& rotation)
{
    if (auto& job = static_cast<JobRotation&>(rotation); --job.members == 0)
    {
        m_jobs.erase({job.tag.job, job.priority});
    }
}

void
JobRotations::Update(Arbiter::Rotation& rotation)
{
    auto& job = static_cast<JobRotation&>(rotation);
    m_contests[job.priority].Set(job, job.next != nullptr && !m_control.IsBlocked(job.tag.job));
}

void
JobRotations::UpdateJob(uint16_t job, Tick now)
{
    for (auto entry = m_jobs.lower_bound({job, 0});
         entry != m_jobs.end() && entry->first.first == job;
         ++entry)
    {
        Update(entry->second);
        m_arbiter.Announce(entry->second.priority, now);
    }
}

bool
JobRotations::IsReady(uint8_t priority) const
{
    return !m_contests[priority].IsEmpty();
}

Arbiter::Rotation*
JobRotations::Select(uint8_t priority, bool othersAreReady)
{
    const uint32_t rivalBytes =
        othersAreReady ? m_arbiter.GetPort().GetMtu() : JobContest::NO_RIVAL;
    return IsReady(priority)
               ? static_cast<JobRotation*>(m_contests[priority].Choose(m_control, rivalBytes, true))
               : nullptr;
}

} // namespace ns3::rdma
