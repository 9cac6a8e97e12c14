// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-job-contest.h"

#include <algorithm>
#include <utility>

namespace ns3::rdma
{

void
JobContest::Set(Contender& job, bool contends)
{
    if (std::exchange(job.contends, contends) == contends)
    {
        return;
    }
    const auto place =
        std::partition_point(m_lanes.begin(), m_lanes.end(), [&](const JobLane* lane) {
            return lane->place < job.place;
        });
    if (contends)
    {
        m_lanes.insert(place, &job);
    }
    else
    {
        m_lanes.erase(place);
        m_lastChosen = m_lastChosen == &job ? nullptr : m_lastChosen;
    }
    if (m_order && contends)
    {
        job.Describe();
        m_order->Add(job);
    }
    else if (m_order)
    {
        m_order->Remove(job);
    }
}

Contender*
JobContest::Choose(JobControl& control, uint32_t rivalBytes, bool areAlike)
{
    if (constexpr std::size_t FEW = 32; areAlike && !m_order && m_lanes.size() > FEW)
    {
        m_order = control.MakeLaneOrder();
        for (std::size_t i = 0; m_order && i < m_lanes.size(); ++i)
        {
            static_cast<Contender*>(m_lanes[i])->Describe();
            m_order->Add(*m_lanes[i]);
        }
    }
    if (Contender* last = std::exchange(m_lastChosen, nullptr))
    {
        last->Describe();
        m_order->Update(*last);
    }
    m_untagged.nextBytes = rivalBytes;
    JobLane* untagged = rivalBytes != NO_RIVAL ? &m_untagged : nullptr;
    JobLane* chosen = m_lanes.front();
    if (m_lanes.size() > 1 || untagged != nullptr)
    {
        chosen = m_order ? &m_order->Select(untagged) : &LookAtEach(control, untagged);
    }
    auto* job = chosen != untagged ? static_cast<Contender*>(chosen) : nullptr;
    m_lastChosen = m_order ? job : nullptr;
    return job;
}

JobLane&
JobContest::LookAtEach(JobControl& control, JobLane* untagged)
{
    for (JobLane* lane : m_lanes)
    {
        static_cast<Contender*>(lane)->Describe();
    }
    if (untagged == nullptr)
    {
        return control.Select(m_lanes);
    }
    m_lanes.push_back(untagged);
    JobLane& chosen = control.Select(m_lanes);
    m_lanes.pop_back();
    return chosen;
}

} // namespace ns3::rdma
