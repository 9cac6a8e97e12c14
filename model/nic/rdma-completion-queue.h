// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_COMPLETION_QUEUE_H
#define RDMA_COMPLETION_QUEUE_H

#include "rdma-verbs.h"

#include "ns3/rdma-ring-buffer.h"
#include "ns3/simple-ref-count.h"

#include <functional>
#include <optional>

namespace ns3::rdma
{

/**
 * @ingroup gpu-rdma
 * Collects the completions of any number of queue pairs on one node.
 */
class CompletionQueue : public SimpleRefCount<CompletionQueue>
{
  public:
    /// Takes a completion the moment that it occurs. It may post requests and close queue pairs.
    using Handler = std::function<void(const WorkCompletion&)>;

    /// Makes a queue that keeps so many completions for Poll(). One more fails its queue pair.
    explicit CompletionQueue(std::size_t capacity = SIZE_MAX);

    /// Makes a queue that passes each completion to a handler and keeps none.
    explicit CompletionQueue(Handler handler);

    /// @return The oldest completion, which is removed, or nothing.
    std::optional<WorkCompletion> Poll();

    /// @return Whether a completion was ever lost because the queue was full.
    bool HasOverrun() const;

    /// Called by queue pairs. @return False if the queue was full.
    bool Push(const WorkCompletion& completion);

  private:
    Handler m_handler;
    std::size_t m_capacity{SIZE_MAX};
    bool m_overrun{false};
    RingBuffer<WorkCompletion> m_completions;
};

} // namespace ns3::rdma

#endif // RDMA_COMPLETION_QUEUE_H
