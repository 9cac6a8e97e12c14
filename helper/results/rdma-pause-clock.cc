// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-pause-clock.h"

#include "ns3/rdma-job-control.h"
#include "ns3/rdma-threads.h"

#include <algorithm>
#include <map>

namespace ns3::rdma
{

/// Listens to a host's ports for all its jobs, so that a pause costs the same however many there
/// are.
class PauseClock::Host : public Object
{
  public:
    static TypeId GetTypeId()
    {
        static TypeId tid =
            TypeId("ns3::rdma::HostPauseClock").SetParent<Object>().SetGroupName("GpuRdma");
        return tid;
    }

    explicit Host(const Nic& nic)
        : m_nic(nic)
    {
        const Threads::SafeSinks safe;
        for (const Ptr<Port>& port : nic.GetPorts())
        {
            port->TraceConnectWithoutContext("Blocked", MakeCallback(&Host::OnClassChange, this));
            if (JobControl* control = JobControl::Of(*port))
            {
                control->TraceConnectWithoutContext("Blocked",
                                                    MakeCallback(&Host::OnJobChange, this));
            }
        }
    }

    /// @return For how long the job or its class has been held back so far.
    Tick GetHeldTime(uint16_t job) const
    {
        const auto own = m_jobs.find(job);
        return m_class.Read(GetNowTicks()) +
               (own != m_jobs.end() ? own->second.Read(GetFreeTime()) : 0);
    }

  private:
    struct Stopwatch
    {
        Tick total{0};
        std::optional<Tick> since;

        Tick Read(Tick now) const
        {
            return total + now - since.value_or(now);
        }

        void Set(bool runs, Tick now)
        {
            *this = {Read(now), runs ? std::optional(now) : std::nullopt};
        }
    };

    Tick GetFreeTime() const
    {
        return GetNowTicks() - m_class.Read(GetNowTicks());
    }

    void OnClassChange(PriorityMask /* blocked */)
    {
        const auto holdsBack = [this](const Ptr<Port>& port) {
            return Contains(port->GetBlocked(), m_nic.GetPriority());
        };
        m_class.Set(std::any_of(m_nic.GetPorts().begin(), m_nic.GetPorts().end(), holdsBack),
                    GetNowTicks());
    }

    void OnJobChange(uint16_t job, bool /* blocked */)
    {
        const auto holdsBack = [job](const Ptr<Port>& port) {
            return JobControl::Of(*port) != nullptr && JobControl::Of(*port)->IsBlocked(job);
        };
        m_jobs[job].Set(std::any_of(m_nic.GetPorts().begin(), m_nic.GetPorts().end(), holdsBack),
                        GetFreeTime());
    }

    const Nic& m_nic;
    Stopwatch m_class;
    std::map<uint16_t, Stopwatch> m_jobs; ///< They count only time in which the class is free.
};

PauseClock::PauseClock(const Nic& nic, uint16_t job)
    : m_job(job)
{
    if (!nic.GetObject<Host>())
    {
        nic.GetObject<Node>()->AggregateObject(CreateObject<Host>(nic));
    }
    m_host = PeekPointer(nic.GetObject<Host>());
}

void
PauseClock::SetRunning(bool running)
{
    if (running != m_heldAtStart.has_value())
    {
        const Tick held = m_host->GetHeldTime(m_job);
        m_total += held - m_heldAtStart.value_or(held);
        m_heldAtStart = running ? std::optional(held) : std::nullopt;
    }
}

Tick
PauseClock::GetTotal() const
{
    return m_total;
}

} // namespace ns3::rdma
