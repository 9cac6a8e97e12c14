// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_WORKLOAD_H
#define RDMA_WORKLOAD_H

#include "ns3/application.h"
#include "ns3/rdma-node-timer.h"
#include "ns3/rdma-verbs.h"

#include <string>

namespace ns3::rdma
{

/// How a flow, a job or a run ended. Later values are worse.
enum class WorkStatus : uint8_t
{
    DONE,
    STOPPED,
    RETRY_EXCEEDED,
    NO_ROUTE,
    DEADLOCK,
};

/// @return The name in results, such as "retry-exceeded".
std::string ToString(WorkStatus status);

/// @return What a send's completion means for the work that it was part of.
WorkStatus ToWorkStatus(CompletionStatus status);

/// Where an application stands.
struct WorkProgress
{
    double doneBytes{0};                 ///< An estimate of the payload acknowledged so far.
    double totalBytes{0};                ///< The same at the end.
    bool sending{false};                 ///< It waits for the network to complete a send.
    Tick nextWakeUp{NEVER};              ///< When it next acts by its own clock.
    Tick lastEnd{0};                     ///< When a piece of its work last ended, well or not.
    WorkStatus status{WorkStatus::DONE}; ///< The worst of what has ended.
    /// Messages sent less messages received. Over all ranks: those still inside a receiving host.
    int64_t messageBalance{0};

    /// Makes this stand for the other application too.
    WorkProgress& operator+=(const WorkProgress& other);
};

/**
 * @ingroup gpu-rdma
 * An application with a finite amount of work, which a Supervisor can follow to its end.
 *
 * Times inside the work count from the application's StartTime. At its StopTime it is abandoned.
 */
class Workload : public Application
{
  public:
    static TypeId GetTypeId();

    virtual WorkProgress GetProgress() const = 0;

    /**
     * @return What it has in common with all that can send to it, such as their job; or null. While
     * none of a team is sending, a Supervisor does not look at them until the first wakes up.
     */
    virtual const void* GetTeam() const
    {
        return nullptr;
    }

    /// Gives up all unfinished work, and reports it with this status through the trace sources.
    virtual void Abandon(WorkStatus status) = 0;

  protected:
    /// The start time has come, or the time given to WakeUpAt().
    virtual void OnWakeUp(Tick now) = 0;

    /// Asks for a call of OnWakeUp(), in place of any earlier request; NEVER cancels.
    void WakeUpAt(Tick time);

    /// @return When OnWakeUp() is due, or NEVER.
    Tick GetWakeUp() const;

    /// @return When the application starts or started.
    Tick GetStart() const;

    /// Lists what a wake-up touches.
    void ListTimer(HotMemory& hot) const;

    void DoInitialize() override;
    void DoDispose() override;

  private:
    void Fire(Tick now);
    void Stop(Tick now);

    Tick m_start{0};
    NodeTimer m_wakeUpTimer;
    NodeTimer m_stopTimer;
};

} // namespace ns3::rdma

#endif // RDMA_WORKLOAD_H
