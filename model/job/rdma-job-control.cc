// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-job-control.h"

#include "rdma-job-programs.h"
#include "rdma-job-queues.h"
#include "rdma-job-rotations.h"

#include "ns3/rdma-log.h"
#include "ns3/rdma-nic.h"
#include "ns3/rdma-node-trace.h"
#include "ns3/rdma-switch.h"

namespace ns3::rdma
{

namespace
{

/// Tells a switch's or NIC's one program of this class about a port's job control.
template <typename Program, typename Device>
void
Enlist(Device& device, const Port& port, JobControl& control)
{
    Ptr<Program> program = DynamicCast<Program>(device.GetPrograms().Find(Program::GetTypeId()));
    if (!program)
    {
        program = CreateObject<Program>();
        device.AddProgram(program);
    }
    program->controls.Set(port, control);
}

} // namespace

NS_OBJECT_ENSURE_REGISTERED(JobControl);

TypeId
JobControl::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::rdma::JobControl")
            .SetParent<LinkProtocol>()
            .SetGroupName("GpuRdma")
            .AddTraceSource("Blocked",
                            "This port starts or ceases to hold a job back.",
                            MakeNodeTraceAccessor(&JobControl::m_blockedTrace),
                            "ns3::rdma::JobControl::JobTracedCallback")
            .AddTraceSource(
                "Pause",
                "This port told its peer to pause or resume a job. Reminders are left out.",
                MakeNodeTraceAccessor(&JobControl::m_pauseTrace),
                "ns3::rdma::JobControl::JobTracedCallback");
    return tid;
}

void
JobControl::Install(Port& port)
{
    port.AddProtocol(this);
    if (const Ptr<Switch> device = port.GetNode()->GetObject<Switch>())
    {
        Enlist<JobLedger>(*device, port, *this);
        if (GetQueueCount() > 0)
        {
            auto queues = std::make_unique<JobQueues>(*this, port);
            m_queues = queues.get();
            port.SetDiscipline(std::move(queues));
        }
        return;
    }
    Enlist<JobTagger>(*port.GetNode()->GetObject<Nic>(), port, *this);
    if (GetQueueCount() > 0)
    {
        auto& arbiter = dynamic_cast<Arbiter&>(*port.GetSource());
        auto rotations = std::make_unique<JobRotations>(*this, arbiter);
        m_rotations = rotations.get();
        arbiter.SetGrouping(std::move(rotations));
    }
}

JobControl*
JobControl::Of(const Port& port)
{
    for (const Ptr<LinkProtocol>& protocol : port.GetProtocols())
    {
        if (auto* control = dynamic_cast<JobControl*>(PeekPointer(protocol)))
        {
            return control;
        }
    }
    return nullptr;
}

bool
JobControl::HasYielded() const
{
    return m_queues != nullptr && m_queues->HasYielded();
}

void
JobControl::Yield(uint16_t job)
{
    if (m_queues != nullptr)
    {
        m_queues->Yield(job);
    }
}

void
JobControl::SetBlocked(uint16_t job, bool blocked, Tick now)
{
    if (blocked == IsBlocked(job))
    {
        return;
    }
    m_blocked.resize(std::max<std::size_t>(m_blocked.size(), job + 1));
    m_blocked[job] = blocked;
    m_blockedTrace(job, blocked);
    if (m_queues != nullptr)
    {
        m_queues->UpdateAll();
    }
    if (m_rotations != nullptr)
    {
        m_rotations->UpdateJob(job, now);
    }
    GetPort().UpdateQueues(now);
}

void
JobControl::ReportPause(uint16_t job, bool paused)
{
    if (paused)
    {
        CountPause();
    }
    RDMA_LOG(g_jobLog,
             INFO,
             "port " << GetPort().GetIndex() << (paused ? " pauses" : " resumes") << " job "
                     << job);
    m_pauseTrace(job, paused);
}

} // namespace ns3::rdma
