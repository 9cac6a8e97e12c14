// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-arbiter.h"

#include <utility>

namespace ns3::rdma
{

Arbiter::Seat::Seat(Arbiter& arbiter, Sender& sender, uint8_t priority, const JobMeter* job)
    : m_arbiter(arbiter),
      m_sender(sender),
      m_job(job),
      m_priority(priority)
{
    if (job != nullptr && arbiter.m_grouping)
    {
        m_group = &arbiter.m_grouping->Join(*job, priority);
    }
}

Arbiter::Seat::~Seat()
{
    SetReady(false, 0);
    if (m_group != nullptr)
    {
        m_arbiter.m_grouping->Leave(*m_group);
    }
}

void
Arbiter::Seat::SetReady(bool ready, Tick now)
{
    if (ready == (m_after != nullptr))
    {
        return;
    }
    Seat*& next = (m_group != nullptr ? *m_group : m_arbiter.m_rotations[m_priority]).next;
    const bool isAlone = ready ? next == nullptr : m_after == this;
    if (isAlone)
    {
        next = m_before = m_after = ready ? this : nullptr;
    }
    else if (ready)
    {
        m_after = next;
        m_before = std::exchange(next->m_before, this);
        m_before->m_after = this;
    }
    else
    {
        next = next == this ? m_after : next;
        m_before->m_after = m_after;
        std::exchange(m_after, nullptr)->m_before = m_before;
    }
    if (isAlone)
    {
        if (m_group != nullptr)
        {
            m_arbiter.m_grouping->Update(*m_group);
        }
        m_arbiter.Announce(m_priority, ready ? now : NEVER);
    }
}

void
Arbiter::Claim::Set(Arbiter* arbiter)
{
    if (m_arbiter != nullptr)
    {
        --m_arbiter->m_claims;
    }
    m_arbiter = arbiter;
    if (m_arbiter != nullptr)
    {
        ++m_arbiter->m_claims;
    }
}

Arbiter::Arbiter(const Ptr<Port>& port)
    : m_port(port)
{
    port->SetSource(this);
}

void
Arbiter::SetGrouping(std::unique_ptr<Grouping> grouping)
{
    m_grouping = std::move(grouping);
}

// With a time of NEVER, a sender has left, which cannot make the port ready.
void
Arbiter::Announce(uint8_t priority, Tick now)
{
    const bool ready =
        m_rotations[priority].next != nullptr || (m_grouping && m_grouping->IsReady(priority));
    if (!ready || now != NEVER)
    {
        m_port->SetSourceReady(priority, ready, now);
    }
}

Frame
Arbiter::Pull(uint8_t priority, Tick now)
{
    Rotation& others = m_rotations[priority];
    Rotation* group = m_grouping ? m_grouping->Select(priority, others.next != nullptr) : nullptr;
    Rotation& chosen = group != nullptr ? *group : others;
    if (m_lookout != nullptr)
    {
        m_lookout->OnSend(chosen);
    }
    return std::exchange(chosen.next, chosen.next->m_after)->m_sender.Send(now);
}

} // namespace ns3::rdma
