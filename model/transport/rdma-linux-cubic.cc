// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-linux-cubic.h"

#include "ns3/double.h"
#include "ns3/tcp-socket-state.h"

#include <algorithm>

namespace ns3::rdma
{

NS_OBJECT_ENSURE_REGISTERED(LinuxCubic);

TypeId
LinuxCubic::GetTypeId()
{
    static TypeId tid = TypeId("ns3::rdma::LinuxCubic")
                            .SetParent<TcpCubic>()
                            .SetGroupName("GpuRdma")
                            .AddConstructor<LinuxCubic>();
    return tid;
}

Ptr<TcpCongestionOps>
LinuxCubic::Fork()
{
    return CopyObject<LinuxCubic>(this);
}

uint32_t
LinuxCubic::GetSsThresh(Ptr<const TcpSocketState> state, uint32_t bytesInFlight)
{
    const uint32_t threshold = TcpCubic::GetSsThresh(state, bytesInFlight);
    // Later releases of ns-3 have the rule, and an attribute for it.
    if (TypeId::AttributeInformation own;
        !GetTypeId().LookupAttributeByName("TcpFriendliness", &own))
    {
        DoubleValue beta;
        GetAttribute("Beta", beta);
        m_renoIncrease = 3 * (1 - beta.Get()) / (1 + beta.Get());
    }
    m_renoSegments = static_cast<double>(threshold) / state->m_segmentSize;
    return threshold;
}

void
LinuxCubic::IncreaseWindow(Ptr<TcpSocketState> state, uint32_t segmentsAcked)
{
    const bool avoidsCongestion = m_renoSegments > 0 && state->m_cWnd >= state->m_ssThresh;
    TcpCubic::IncreaseWindow(state, segmentsAcked);
    if (avoidsCongestion)
    {
        const double segments = state->GetCwndInSegments();
        m_renoSegments =
            std::min(segments + 1, m_renoSegments + m_renoIncrease * segmentsAcked / segments);
        state->m_cWnd = std::max(state->m_cWnd.Get(),
                                 static_cast<uint32_t>(m_renoSegments) * state->m_segmentSize);
    }
}

// Only a loss resets ns-3's clock, so the curve starts anew towards the window of before the
// silence.
void
LinuxCubic::CwndEvent(Ptr<TcpSocketState> state, TcpSocketState::TcpCAEvent_t event)
{
    if (event == TcpSocketState::CA_EVENT_CWND_RESTART && m_renoSegments > 0)
    {
        GetSsThresh(state, 0);
    }
    TcpCubic::CwndEvent(state, event);
}

} // namespace ns3::rdma
