// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-link-retry.h"

#include "rdma-port.h"

#include "ns3/rdma-node-trace.h"
#include "ns3/uinteger.h"

#include <utility>

namespace ns3::rdma
{

NS_OBJECT_ENSURE_REGISTERED(LinkRetry);

TypeId
LinkRetry::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::rdma::LinkRetry")
            .SetParent<LinkProtocol>()
            .SetGroupName("GpuRdma")
            .AddConstructor<LinkRetry>()
            .AddAttribute("MaxReplays",
                          "How often a frame is sent again before it is given up. An assumption.",
                          UintegerValue(7),
                          MakeUintegerAccessor(&LinkRetry::m_mostReplays),
                          MakeUintegerChecker<uint32_t>(1, 255))
            .AddTraceSource("Replay",
                            "A frame was corrupted, and will be sent again.",
                            MakeNodeTraceAccessor(&LinkRetry::m_replayTrace),
                            "ns3::rdma::Frame::TracedCallback");
    return tid;
}

void
LinkRetry::DoDispose()
{
    m_timer.Unbind();
    LinkProtocol::DoDispose();
}

void
LinkRetry::SetLossRate(double rate)
{
    m_corruption.SetRates(rate, 0);
}

void
LinkRetry::SetStream(int64_t stream)
{
    m_corruption.SetStream(stream);
}

LinkRetry::Fate
LinkRetry::Attempt(Frame& frame, Tick end)
{
    const bool isCorrupted = m_corruption.Strikes(frame);
    if (!isCorrupted || m_replays == m_mostReplays)
    {
        m_replays = 0;
        return isCorrupted ? Fate::FLUSHED : Fate::ARRIVES;
    }
    ++m_replays;
    m_replayTrace(frame);
    m_kept = std::move(frame);
    if (!m_timer.IsBound())
    {
        m_timer.Bind<&LinkRetry::OnNack>(GetPort().GetNode(), this);
    }
    m_timer.Set(end + 2 * GetPort().GetDelay());
    return Fate::KEPT;
}

void
LinkRetry::OnNack(Tick /* now */)
{
    RequestControlSlot();
}

std::optional<Frame>
LinkRetry::MakeControlFrame(Tick /* now */)
{
    return std::exchange(m_kept, std::nullopt);
}

} // namespace ns3::rdma
