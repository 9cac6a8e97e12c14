// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_THREADS_H
#define RDMA_THREADS_H

#include "ns3/object.h"
#include "ns3/rdma-ticks.h"

#include <functional>
#include <string>
#include <vector>

namespace ns3::rdma
{

/**
 * @ingroup gpu-rdma
 * What code that runs in a node's events needs if it must reach beyond that node, since several
 * threads may be running nodes. On one thread all of it costs next to nothing.
 */
class Threads
{
  public:
    /// An action that waits for the end of a window.
    struct Errand
    {
        Tick time;
        uint32_t context;
        std::function<void()> action;
    };

    /// While one exists, the trace sinks and handlers that are connected count as safe: each keeps
    /// to its own node, or goes through InOrder(). Any other confines the run to one thread.
    class SafeSinks
    {
      public:
        SafeSinks();
        ~SafeSinks();
        SafeSinks(const SafeSinks&) = delete;
        SafeSinks& operator=(const SafeSinks&) = delete;
    };

    /// Lets one thread at a time use what ns-3 shares, as CreateObject() and a Packet do.
    class Lock
    {
      public:
        Lock();
        /// Locks only for a call into a class from outside the module, which may do such things.
        explicit Lock(const Object& callee);
        ~Lock();
        Lock(const Lock&) = delete;
        Lock& operator=(const Lock&) = delete;

      private:
        bool m_isHeld;
    };

    /// @return Whether other threads may be running nodes at this moment.
    static bool AreRunning();

    /// Runs an action with no other thread running: at once, or else after this window, with the
    /// clock as it is now. The order of such actions does not depend on the number of threads.
    template <typename Action>
    static void InOrder(Action&& action)
    {
        if (AreRunning())
        {
            Defer(std::forward<Action>(action));
        }
        else
        {
            action();
        }
    }

    /// Keeps the rest of this simulation on one thread. @param cause Such as "IP".
    static void Confine(const std::string& cause);

    /// The same for a sink or a handler, unless SafeSinks vouch for it.
    static void ConfineForSink(const std::function<std::string()>& describe);

    /// @return Whether a class is the module's, and so known to keep to its node.
    static bool IsOfModule(const TypeId& type);

  private:
    friend class BatchedSimulatorImpl;

    static void Defer(std::function<void()> action);
    /// Says where this thread's errands go; null once it runs alone again.
    static void SetErrands(std::vector<Errand>* errands);
    /// The first cause, or an empty string.
    static std::string& GetConfinement();
};

} // namespace ns3::rdma

#endif // RDMA_THREADS_H
