// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-frame-loss.h"

#include "ns3/rdma-threads.h"

namespace ns3::rdma
{

void
FrameLoss::SetRates(double rate, double controlRate)
{
    m_rate = rate;
    m_controlRate = controlRate;
    if (rate + controlRate > 0 && !m_random)
    {
        const Threads::Lock lock;
        m_random = CreateObject<UniformRandomVariable>();
        SetStream(m_stream);
    }
}

void
FrameLoss::SetFilter(const Filter& filter)
{
    m_filter = filter;
}

void
FrameLoss::SetStream(int64_t stream)
{
    m_stream = stream;
    if (m_random && stream >= 0)
    {
        m_random->SetStream(stream);
    }
}

bool
FrameLoss::IsPossible() const
{
    return m_rate + m_controlRate > 0 || !m_filter.IsNull();
}

bool
FrameLoss::Strikes(const Frame& frame)
{
    if (!m_filter.IsNull() && m_filter(frame))
    {
        return true;
    }
    const double rate = IsLinkControl(frame.kind) ? m_controlRate : m_rate;
    return rate > 0 && frame.kind != FrameKind::CNP && m_random->GetValue() < rate;
}

} // namespace ns3::rdma
