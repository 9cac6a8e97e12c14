// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_LAZY_TIMER_H
#define RDMA_LAZY_TIMER_H

#include "rdma-node-timer.h"

namespace ns3::rdma
{

/**
 * @ingroup gpu-rdma
 * A NodeTimer that keeps its deadline itself, and goes to the agenda only when it must. That pays
 * where a node has hundreds, whose places there have left the cache.
 */
class LazyTimer
{
  public:
    /// As NodeTimer::Bind(). `Member` says which member of the owner this is.
    template <auto Member, auto Method, typename Owner>
    void Bind(const Ptr<Node>& node, Owner* owner)
    {
        m_timer.Bind(node, owner, [](void* self, Tick now) {
            if (auto* own = static_cast<Owner*>(self); (own->*Member).Expire(now))
            {
                (own->*Method)(now);
            }
        });
        m_deadline = m_wakeUp = NEVER;
    }

    void Unbind()
    {
        m_timer.Unbind();
    }

    /// Sets or moves the deadline, which must not be in the past; NEVER cancels.
    void Set(Tick deadline)
    {
        m_deadline = deadline;
        if (deadline != m_wakeUp)
        {
            m_wakeUp = deadline;
            m_timer.Set(deadline);
        }
    }

    /// The same, but an earlier wake-up stays and does nothing. It keeps the simulation going, so
    /// end with Set().
    void Postpone(Tick deadline)
    {
        m_deadline = deadline;
        if (deadline < m_wakeUp)
        {
            Set(deadline);
        }
    }

    Tick GetDeadline() const
    {
        return m_deadline;
    }

    bool IsPending() const
    {
        return m_deadline != NEVER;
    }

  private:
    /// @return Whether the wake-up was for the deadline.
    bool Expire(Tick now)
    {
        const bool isDue = m_deadline <= now;
        m_wakeUp = NEVER;
        Set(isDue ? NEVER : m_deadline);
        return isDue;
    }

    Tick m_deadline{NEVER};
    Tick m_wakeUp{NEVER}; ///< What the agenda has.
    NodeTimer m_timer;
};

} // namespace ns3::rdma

#endif // RDMA_LAZY_TIMER_H
