// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-arbiter.h"

namespace ns3::rdma
{

Arbiter::Seat::Seat(Arbiter& arbiter, Sender& sender, uint8_t priority, JobMeter* meter)
    : m_arbiter(arbiter),
      m_sender(sender),
      m_meter(meter),
      m_home{this},
      m_node(m_home.begin()),
      m_priority(priority)
{
    ++m_arbiter.m_seats;
    if (meter != nullptr && arbiter.m_port->OrdersJobs())
    {
        m_job = &arbiter.Join(meter->GetJob(), priority);
    }
}

Arbiter::Seat::~Seat()
{
    SetReady(false, 0);
    --m_arbiter.m_seats;
    if (m_job != nullptr && --m_job->members == 0)
    {
        m_arbiter.m_jobs.remove_if([](const JobRotation& job) { return job.members == 0; });
    }
}

void
Arbiter::Seat::SetReady(bool ready, Tick now)
{
    if (ready == m_home.empty())
    {
        return;
    }
    std::list<Seat*>& rotation =
        m_job != nullptr ? m_job->seats : m_arbiter.m_untagged[m_priority].seats;
    if (ready)
    {
        rotation.splice(rotation.end(), m_home, m_node);
    }
    else
    {
        m_home.splice(m_home.end(), rotation, m_node);
    }
    if (rotation.size() == (ready ? 1 : 0))
    {
        m_arbiter.Announce(m_priority, ready ? now : NEVER);
    }
}

void
Arbiter::Seat::Account(Frame& frame, bool isResend, Tick now) const
{
    if (m_job != nullptr)
    {
        frame.tag = m_meter->GetTag();
        frame.wireBytes += wire::JOB_TAG;
    }
    m_meter->OnSend(isResend ? 0 : frame.payloadBytes, now);
}

Arbiter::Arbiter(const Ptr<Port>& port)
    : m_port(port)
{
    port->SetSource(this);
}

Arbiter::JobRotation&
Arbiter::Join(uint16_t job, uint8_t priority)
{
    auto found = std::find_if(m_jobs.begin(), m_jobs.end(), [&](const JobRotation& known) {
        return known.tag.job == job && known.priority == priority;
    });
    found = found != m_jobs.end() ? found : m_jobs.emplace(found);
    found->tag.job = job;
    found->priority = priority;
    ++found->members;
    return *found;
}

bool
Arbiter::IsReady(const JobRotation& job, uint8_t priority) const
{
    return job.priority == priority && !job.seats.empty() &&
           !m_port->GetJobControl()->IsBlocked(job.tag.job);
}

// With a time of NEVER, a sender has left, which cannot make the port ready.
void
Arbiter::Announce(uint8_t priority, Tick now)
{
    const bool ready = !m_untagged[priority].seats.empty() ||
                       std::any_of(m_jobs.begin(), m_jobs.end(), [&](const JobRotation& job) {
                           return IsReady(job, priority);
                       });
    if (!ready || now != NEVER)
    {
        m_port->SetSourceReady(priority, ready, now);
    }
}

void
Arbiter::UpdateJobs(Tick now)
{
    for (const JobRotation& job : m_jobs)
    {
        Announce(job.priority, now);
    }
}

Arbiter::Rotation&
Arbiter::SelectRotation(uint8_t priority)
{
    m_contenders.clear();
    for (JobRotation& job : m_jobs)
    {
        if (IsReady(job, priority))
        {
            m_contenders.push_back(&job);
        }
    }
    if (!m_untagged[priority].seats.empty())
    {
        m_contenders.push_back(&m_untagged[priority]);
    }
    if (m_contenders.size() == 1)
    {
        return static_cast<Rotation&>(*m_contenders.front());
    }
    for (JobLane* lane : m_contenders)
    {
        const Seat& next = *static_cast<Rotation*>(lane)->seats.front();
        lane->tag = next.m_job != nullptr ? next.m_meter->GetTag() : JobTag{};
        lane->nextBytes = m_port->GetMtu();
    }
    return static_cast<Rotation&>(m_port->GetJobControl()->Select(m_contenders));
}

Frame
Arbiter::Pull(uint8_t priority, Tick now)
{
    std::list<Seat*>& rotation =
        (m_jobs.empty() ? m_untagged[priority] : SelectRotation(priority)).seats;
    Sender& next = rotation.front()->m_sender;
    rotation.splice(rotation.end(), rotation, rotation.begin());
    return next.Send(now);
}

void
Arbiter::ListHotMemory(HotMemory& hot) const
{
    const std::list<Seat*>& seats = m_untagged[DEFAULT_PRIORITY].seats;
    hot.AddRange(this, &m_untagged);
    hot.Add(seats);
    if (!seats.empty())
    {
        hot.Add(seats.front());
    }
}

} // namespace ns3::rdma
