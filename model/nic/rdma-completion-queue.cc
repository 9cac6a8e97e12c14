// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-completion-queue.h"

#include "ns3/rdma-threads.h"

#include <utility>

namespace ns3::rdma
{

CompletionQueue::CompletionQueue(std::size_t capacity)
    : m_capacity(capacity)
{
}

CompletionQueue::CompletionQueue(Handler handler)
    : m_handler(std::move(handler))
{
    Threads::ConfineForSink([] { return "the handler of a CompletionQueue"; });
}

std::optional<WorkCompletion>
CompletionQueue::Poll()
{
    if (m_completions.IsEmpty())
    {
        return std::nullopt;
    }
    const WorkCompletion oldest = m_completions.GetFront();
    m_completions.Pop();
    return oldest;
}

bool
CompletionQueue::HasOverrun() const
{
    return m_overrun;
}

bool
CompletionQueue::Push(const WorkCompletion& completion)
{
    if (m_completions.GetSize() == m_capacity)
    {
        m_overrun = true;
        return false;
    }
    if (m_handler)
    {
        m_handler(completion);
    }
    else
    {
        m_completions.Push(completion);
    }
    return true;
}

} // namespace ns3::rdma
