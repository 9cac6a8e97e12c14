// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-job-meter.h"

#include "ns3/abort.h"
#include "ns3/string.h"

#include <utility>

namespace ns3::rdma
{

NS_OBJECT_ENSURE_REGISTERED(JobMeter);

TypeId
JobMeter::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::rdma::JobMeter")
            .SetParent<Object>()
            .SetGroupName("GpuRdma")
            .AddAttribute("IdleTime",
                          "For an application that announces nothing: how long it must have had "
                          "nothing to send for its next message to begin an iteration.",
                          StringValue("200us"),
                          MakeTimeAccessor(&JobMeter::m_idleTime),
                          MakeTimeChecker(Time(0)));
    return tid;
}

JobMeter::JobMeter(uint16_t job)
    : m_job(job)
{
    NS_ABORT_MSG_IF(job == NO_JOB, "Jobs are numbered from 1");
}

void
JobMeter::EndPhase()
{
    if (std::exchange(m_inPhase, false))
    {
        m_history.resize(std::max(m_history.size(), m_phase + 1));
        m_history[m_phase++] = m_sent;
    }
}

void
JobMeter::StartPhase(std::optional<uint64_t> bytes)
{
    EndPhase();
    m_inPhase = true;
    ++m_phaseCount;
    m_sizeIsKnown = bytes.has_value();
    m_expected = bytes.value_or(m_phase < m_history.size() ? m_history[m_phase] : 0);
    m_sent = 0;
}

void
JobMeter::BeginIteration(uint32_t iteration)
{
    EndPhase();
    m_announces = true;
    m_iteration = iteration;
    m_phase = 0;
}

void
JobMeter::BeginPhase(std::optional<uint64_t> bytes)
{
    m_announces = true;
    StartPhase(bytes);
}

void
JobMeter::ExtendPhase(uint64_t bytes)
{
    m_expected += m_sizeIsKnown ? bytes : 0;
}

void
JobMeter::OnPost(uint64_t bytes, Tick now)
{
    if (!m_announces && m_inPhase && m_backlog == 0 && now - m_lastSend > m_idleTime.GetTimeStep())
    {
        EndPhase();
        ++m_iteration;
        m_phase = 0;
    }
    if (!m_inPhase)
    {
        StartPhase(std::nullopt);
    }
    m_backlog += bytes;
    m_lastSend = now;
}

double
JobMeter::GetProgress(uint64_t leaving) const
{
    const uint64_t sent = m_sent + leaving;
    return sent == 0 ? 0
                     : static_cast<double>(sent) /
                           static_cast<double>(std::max({m_expected, m_sent + m_backlog, sent}));
}

} // namespace ns3::rdma
