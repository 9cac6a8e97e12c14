// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-job-queues.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace ns3::rdma
{

JobQueues::JobQueues(JobControl& control, const Port& port)
    : m_control(control),
      m_port(port)
{
}

void
JobQueues::Queue::Describe()
{
    nextBytes = frames.GetFront().frame.wireBytes;
}

std::vector<JobQueues::Tenancy>::iterator
JobQueues::FindTenancy(uint16_t job, uint8_t priority)
{
    return std::partition_point(m_tenancies.begin(),
                                m_tenancies.end(),
                                [&](const Tenancy& tenancy) {
                                    return tenancy.job != job ? tenancy.job < job
                                                              : tenancy.priority < priority;
                                });
}

JobQueues::Queue&
JobQueues::ChooseQueue(const JobTag& tag, uint8_t priority)
{
    const auto getDistance = [&](const Queue& queue) {
        return std::abs(queue.tag.volumeCode - tag.volumeCode);
    };
    Queue* nearest = nullptr;
    for (const std::unique_ptr<Queue>& queue : m_queues)
    {
        if (queue->frames.IsEmpty())
        {
            return *queue;
        }
        if (queue->priority == priority &&
            (nearest == nullptr || getDistance(*queue) < getDistance(*nearest)))
        {
            nearest = queue.get();
        }
    }
    // Priorities are paused separately, so they cannot share a queue even if none is left.
    if (nearest != nullptr && m_queues.size() >= m_control.GetQueueCount())
    {
        return *nearest;
    }
    Queue& added = *m_queues.emplace_back(std::make_unique<Queue>());
    added.place = m_queues.size();
    return added;
}

void
JobQueues::Update(Queue& queue)
{
    JobContest& contest = m_contests[queue.priority];
    if (!queue.frames.IsEmpty())
    {
        queue.tag = *queue.frames.GetFront().frame.Find<JobTag>();
    }
    contest.Set(queue, !queue.frames.IsEmpty() && !m_control.IsBlocked(queue.tag.job));
    m_ready =
        contest.IsEmpty() ? m_ready & ~MaskOf(queue.priority) : m_ready | MaskOf(queue.priority);
}

void
JobQueues::UpdateAll()
{
    for (const std::unique_ptr<Queue>& queue : m_queues)
    {
        Update(*queue);
    }
}

bool
JobQueues::LetsPass(const Frame& frame)
{
    const auto* tag = frame.Find<JobTag>();
    if (tag == nullptr)
    {
        return true;
    }
    m_lastYielded = false;
    m_lastBacklog = 0;
    const bool passes = m_port.GetTotalQueueBytes() == 0 && !m_control.IsBlocked(tag->job);
    if (passes)
    {
        CountSent(frame, *tag);
    }
    return passes;
}

void
JobQueues::CountSent(const Frame& frame, const JobTag& tag)
{
    m_sent.resize(std::max<std::size_t>(m_sent.size(), tag.job + 1));
    m_sent[tag.job] += frame.wireBytes;
    m_sentTagged += frame.wireBytes;
    m_control.OnDeparture(frame, tag);
}

bool
JobQueues::Push(Frame& frame, uint64_t origin)
{
    const auto* tag = frame.Find<JobTag>();
    if (tag == nullptr)
    {
        return false;
    }
    auto tenancy = FindTenancy(tag->job, frame.priority);
    if (tenancy == m_tenancies.end() || tenancy->job != tag->job ||
        tenancy->priority != frame.priority)
    {
        tenancy =
            m_tenancies.insert(tenancy,
                               {tag->job, frame.priority, &ChooseQueue(*tag, frame.priority), 0});
    }
    ++tenancy->frames;
    Queue& queue = *tenancy->queue;
    queue.bytes += frame.wireBytes;
    m_bytes[frame.priority] += frame.wireBytes;
    queue.priority = frame.priority;
    queue.frames.Emplace(std::move(frame), origin);
    if (queue.frames.GetSize() == 1)
    {
        Update(queue);
    }
    return true;
}

PriorityMask
JobQueues::GetReady() const
{
    return m_ready;
}

std::optional<WaitingFrame>
JobQueues::Pop(uint8_t priority, const Frame* rival)
{
    auto* chosen = static_cast<Queue*>(
        m_contests[priority].Choose(m_control,
                                    rival != nullptr ? rival->wireBytes : JobContest::NO_RIVAL,
                                    false));
    for (const std::unique_ptr<Queue>& queue : m_queues)
    {
        queue->yieldedFrames =
            std::exchange(queue->yields, false) ? queue->frames.GetSize() : queue->yieldedFrames;
    }
    if (chosen == nullptr)
    {
        return std::nullopt;
    }

    WaitingFrame waiting = chosen->frames.Pop();
    Frame& frame = waiting.frame;
    chosen->bytes -= frame.wireBytes;
    m_bytes[priority] -= frame.wireBytes;
    m_lastBacklog = chosen->bytes;
    m_lastYielded = chosen->yieldedFrames > 0;
    chosen->yieldedFrames -= m_lastYielded ? 1 : 0;
    const JobTag& tag = *frame.Find<JobTag>();
    CountSent(frame, tag);
    if (const auto tenancy = FindTenancy(tag.job, priority); --tenancy->frames == 0)
    {
        m_tenancies.erase(tenancy);
    }
    if (m_lastYielded && frame.Find<Yielded>() == nullptr)
    {
        frame.Add(Yielded{});
    }
    Update(*chosen);
    return waiting;
}

void
JobQueues::Yield(uint16_t job)
{
    for (auto tenancy = FindTenancy(job, 0); tenancy != m_tenancies.end() && tenancy->job == job;
         ++tenancy)
    {
        tenancy->queue->yieldedFrames = tenancy->queue->frames.GetSize();
    }
}

uint64_t
JobQueues::GetBacklog(const Frame& frame, uint64_t priorityBytes) const
{
    if (frame.Find<JobTag>() == nullptr)
    {
        return priorityBytes - m_bytes[frame.priority];
    }
    return m_lastYielded ? 0 : m_lastBacklog;
}

// The jobs that wait keep the link full, which must not slow the one whose turn it is.
PortLoad
JobQueues::GetLoad(const Frame& frame, const PortLoad& whole)
{
    if (const auto* tag = frame.Find<JobTag>())
    {
        return {m_sent[tag->job] - std::min<uint64_t>(m_sent[tag->job], frame.wireBytes),
                GetBacklog(frame, 0),
                tag->job};
    }
    m_sent[NO_JOB] =
        std::max(m_sent[NO_JOB], whole.sentBytes - std::min(whole.sentBytes, m_sentTagged));
    return {m_sent[NO_JOB],
            whole.queueBytes - std::accumulate(m_bytes.begin(), m_bytes.end(), uint64_t{0})};
}

bool
JobQueues::Holds(uint32_t ingress, PriorityMask priorities) const
{
    return std::any_of(m_queues.begin(), m_queues.end(), [&](const std::unique_ptr<Queue>& queue) {
        return Contains(priorities, queue->priority) && HoldsFrom(queue->frames, ingress);
    });
}

} // namespace ns3::rdma
