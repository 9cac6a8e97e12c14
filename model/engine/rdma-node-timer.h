// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_NODE_TIMER_H
#define RDMA_NODE_TIMER_H

#include "rdma-agenda.h"

namespace ns3::rdma
{

/**
 * @ingroup gpu-rdma
 * A one-shot timer that runs in its node's context, allocates nothing, and is cheap to move.
 *
 * Timers of a node that are due together fire in an order that does not depend on the engine.
 */
class NodeTimer
{
  public:
    NodeTimer() = default;
    NodeTimer(const NodeTimer&) = delete;
    NodeTimer& operator=(const NodeTimer&) = delete;

    ~NodeTimer()
    {
        Unbind();
    }

    /// Makes the timer call `(owner->*Method)(Tick now)`.
    template <auto Method, typename Owner>
    void Bind(const Ptr<Node>& node, Owner* owner)
    {
        Bind(node, owner, [](void* self, Tick now) { (static_cast<Owner*>(self)->*Method)(now); });
    }

    /// Makes it call a function with the owner.
    void Bind(const Ptr<Node>& node, void* owner, Agenda::Handler handler)
    {
        Unbind();
        m_agenda = Agenda::Of(node);
        m_slot = m_agenda->Acquire(handler, owner);
    }

    /// Cancels the timer and lets go of the node.
    void Unbind()
    {
        if (m_agenda)
        {
            m_agenda->Release(m_slot);
            m_agenda = nullptr;
        }
    }

    /// @return Whether Bind() was called. The methods below need that.
    bool IsBound() const
    {
        return static_cast<bool>(m_agenda);
    }

    /// Sets or moves the deadline, which must not be in the past; NEVER cancels.
    void Set(Tick deadline)
    {
        if (deadline != GetDeadline())
        {
            m_agenda->Set(m_slot, deadline);
        }
    }

    /// Sets a timer that is not pending, from another node.
    void SetFromAfar(Tick deadline)
    {
        m_agenda->SetFromAfar(m_slot, deadline);
    }

    /// Clears the deadline.
    void Cancel()
    {
        Set(NEVER);
    }

    /// @return The deadline, or NEVER.
    Tick GetDeadline() const
    {
        return m_agenda->Get(m_slot);
    }

    /// @return Whether a deadline is set.
    bool IsPending() const
    {
        return GetDeadline() != NEVER;
    }

    /// Lists what setting and firing it touches.
    void ListHotMemory(HotMemory& hot) const
    {
        m_agenda->ListOwnMemory(m_slot, hot);
    }

  private:
    friend class Prefetcher;

    Ptr<Agenda> m_agenda;
    uint32_t m_slot{0};
};

} // namespace ns3::rdma

#endif // RDMA_NODE_TIMER_H
