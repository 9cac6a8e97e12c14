// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-pfc-watchdog.h"

#include "ns3/rdma-node-trace.h"
#include "ns3/rdma-threads.h"
#include "ns3/string.h"

#include <algorithm>

namespace ns3::rdma
{

NS_OBJECT_ENSURE_REGISTERED(PfcWatchdog);

TypeId
PfcWatchdog::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::rdma::PfcWatchdog")
            .SetParent<Object>()
            .SetGroupName("GpuRdma")
            .AddConstructor<PfcWatchdog>()
            .AddAttribute("DetectionTime",
                          "How long a queue may stay blocked without a break. Zero turns the "
                          "watchdog off; SONiC uses 200 ms.",
                          StringValue("0s"),
                          MakeTimeAccessor(&PfcWatchdog::m_detectionTime),
                          MakeTimeChecker(Time(0)))
            .AddAttribute(
                "RestorationTime",
                "How long such a queue then throws its frames away. The default is SONiC's.",
                StringValue("200ms"),
                MakeTimeAccessor(&PfcWatchdog::m_restorationTime),
                MakeTimeChecker(NanoSeconds(1)))
            .AddTraceSource("Storm",
                            "A queue starts or stops throwing its frames away.",
                            MakeNodeTraceAccessor(&PfcWatchdog::m_stormTrace),
                            "ns3::rdma::PfcWatchdog::StormTracedCallback");
    return tid;
}

void
PfcWatchdog::DoDispose()
{
    m_watches.clear();
    Object::DoDispose();
}

Time
PfcWatchdog::GetDetectionTime() const
{
    return m_detectionTime;
}

void
PfcWatchdog::Watch(const std::vector<Ptr<Port>>& ports)
{
    if (m_detectionTime.IsZero())
    {
        return;
    }
    for (const Ptr<Port>& port : ports)
    {
        m_watches.emplace_back(*this, *port);
    }
}

PfcWatchdog::PortWatch::PortWatch(PfcWatchdog& watchdog, Port& port)
    : m_watchdog(watchdog),
      m_port(port)
{
    m_due.fill(NEVER);
    m_timer.Bind<&PortWatch::Update>(port.GetNode(), this);
    const Threads::SafeSinks own;
    port.TraceConnectWithoutContext("Blocked", MakeCallback(&PortWatch::OnBlocked, this));
}

void
PfcWatchdog::PortWatch::OnBlocked(PriorityMask /* blocked */)
{
    Update(GetNowTicks());
}

void
PfcWatchdog::PortWatch::Update(Tick now)
{
    for (uint8_t priority = 0; priority < PRIORITIES; ++priority)
    {
        Tick& due = m_due[priority];
        const bool blocked = Contains(m_port.GetBlocked(), priority) && m_port.IsLinkUp();
        if (due <= now && (blocked || Contains(m_discarding, priority)))
        {
            m_discarding ^= MaskOf(priority);
            due = Contains(m_discarding, priority)
                      ? now + m_watchdog.m_restorationTime.GetTimeStep()
                      : NEVER;
            m_port.SetDiscarding(m_discarding, now);
            m_watchdog.m_stormTrace(m_port.GetIndex(), priority, Contains(m_discarding, priority));
        }
        if (!Contains(m_discarding, priority))
        {
            due = blocked ? std::min(due, now + m_watchdog.m_detectionTime.GetTimeStep()) : NEVER;
        }
    }
    m_timer.Set(*std::min_element(m_due.begin(), m_due.end()));
}

} // namespace ns3::rdma
