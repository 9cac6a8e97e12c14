// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-uet-queues.h"

#include "rdma-rccc.h"

#include "ns3/double.h"
#include "ns3/node.h"
#include "ns3/rdma-nic.h"
#include "ns3/rdma-outline.h"
#include "ns3/rdma-setup-error.h"
#include "ns3/rdma-switch.h"
#include "ns3/rdma-transport-extensions.h"

#include <algorithm>
#include <cmath>

namespace ns3::rdma
{

namespace
{

/// On a very slow link, frames that merely coincide must not be trimmed.
constexpr double LEAST_QUEUE_FRAMES = 4;

const FabricScale&
GetScaleAt(const std::vector<Ptr<Port>>& ports)
{
    return ports.front()->GetNode()->GetObject<Switch>()->GetScale();
}

} // namespace

NS_OBJECT_ENSURE_REGISTERED(UetQueues);

TypeId
UetQueues::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::rdma::UetQueues")
            .SetParent<DynamicThreshold>()
            .SetGroupName("GpuRdma")
            .AddConstructor<UetQueues>()
            .AddAttribute("Size",
                          "A data queue, in bandwidth-delay products. Zero means 1 where switches "
                          "trim, and else 5.",
                          DoubleValue(0),
                          MakeDoubleAccessor(&UetQueues::m_bdps),
                          MakeDoubleChecker<double>(0, 1e6))
            .AddAttribute("HeaderFactor",
                          "The queue of ACKs and trimmed packets, over a data queue.",
                          DoubleValue(2),
                          MakeDoubleAccessor(&UetQueues::m_headerFactor),
                          MakeDoubleChecker<double>(0.01, 1e6));
    return tid;
}

double
UetQueues::GetBdpFrames(const FabricScale& scale)
{
    return std::ceil(scale.GetBdpBytes() / scale.frameBytes);
}

double
UetQueues::GetUsualBytes(const FabricScale& scale)
{
    return (scale.trims ? 1 : 5) * GetBdpFrames(scale) * scale.frameBytes;
}

void
UetQueues::Configure(const std::vector<Ptr<Port>>& ports)
{
    DynamicThreshold::Configure(ports);
    m_ports = &ports;
    if (!ports.empty())
    {
        const FabricScale& scale = GetScaleAt(ports);
        m_frameBytes = scale.frameBytes;
        m_bytesPerRate =
            (m_bdps > 0 ? m_bdps * GetBdpFrames(scale) * m_frameBytes : GetUsualBytes(scale)) /
            scale.hostRate;
    }
}

uint64_t
UetQueues::GetLimit(const BufferRequest& request) const
{
    const uint64_t ofPool = DynamicThreshold::GetLimit(request);
    if (request.lossless)
    {
        return ofPool;
    }
    const double queue =
        std::max(LEAST_QUEUE_FRAMES * m_frameBytes,
                 m_bytesPerRate * static_cast<double>((*m_ports)[request.port]->GetBitRate()));
    // The frame on the wire is part of its queue. Half of one makes up for a little more header.
    const double bytes =
        request.priority == CONTROL_PRIORITY ? m_headerFactor * queue : queue - m_frameBytes / 2;
    return std::min<uint64_t>(ofPool, static_cast<int64_t>(bytes));
}

// Else a sender that is in step with the port would get every place that falls free.
bool
UetQueues::DisplacesLast()
{
    return m_random->GetValue() < 0.5;
}

int64_t
UetQueues::AssignStreams(int64_t stream)
{
    m_random->SetStream(stream);
    return 1;
}

NS_OBJECT_ENSURE_REGISTERED(UetMarker);

TypeId
UetMarker::GetTypeId()
{
    static TypeId tid = TypeId("ns3::rdma::UetMarker")
                            .SetParent<EgressMarker>()
                            .SetGroupName("GpuRdma")
                            .AddConstructor<UetMarker>()
                            .AddAttribute("MinShare",
                                          "Kmin, in bandwidth-delay products.",
                                          DoubleValue(0.2),
                                          MakeDoubleAccessor(&UetMarker::m_minShare),
                                          MakeDoubleChecker<double>(0, 1e6))
                            .AddAttribute("MaxShare",
                                          "Kmax, likewise.",
                                          DoubleValue(0.8),
                                          MakeDoubleAccessor(&UetMarker::m_maxShare),
                                          MakeDoubleChecker<double>(0, 1e6));
    return tid;
}

void
UetMarker::Configure(const std::vector<Ptr<Port>>& ports, const SharedBuffer& /* buffer */)
{
    if (m_minShare > m_maxShare)
    {
        throw SetupError("ns3::rdma::UetMarker: MinShare is above MaxShare");
    }
    m_marksAt.clear();
    for (const Ptr<Port>& port : ports)
    {
        const FabricScale& scale = GetScaleAt(ports);
        m_frameBytes = scale.frameBytes;
        m_minPerRate =
            std::ceil(m_minShare * UetQueues::GetBdpFrames(scale)) * m_frameBytes / scale.hostRate;
        m_maxPerRate =
            std::ceil(m_maxShare * UetQueues::GetBdpFrames(scale)) * m_frameBytes / scale.hostRate;
        // A receiver that grants credits looks after its own link.
        const Ptr<Nic> nic = port->GetEnd().GetPeer().GetNode().GetLike<Nic>();
        m_marksAt.push_back(!nic || !nic->GetPrograms().Find(CreditExchange::GetTypeId()));
    }
}

void
UetMarker::Mark(Frame& frame, const Port& egress)
{
    const auto queue = static_cast<double>(egress.GetBacklog(frame));
    if (frame.ecn != Ecn::CAPABLE || queue == 0 || frame.trimmed || !m_marksAt[egress.GetIndex()])
    {
        return;
    }
    const auto rate = static_cast<double>(egress.GetBitRate());
    // The thresholds are for the end of a frame, by when a busy queue has about one more.
    const double excess = queue + m_frameBytes - std::max(m_minPerRate * rate, m_frameBytes);
    if (excess > 0 && m_random->GetValue() * (m_maxPerRate - m_minPerRate) * rate < excess)
    {
        frame.ecn = Ecn::MARKED;
    }
}

int64_t
UetMarker::AssignStreams(int64_t stream)
{
    m_random->SetStream(stream);
    return 1;
}

NS_OBJECT_ENSURE_REGISTERED(HeaderShareScheduler);

TypeId
HeaderShareScheduler::GetTypeId()
{
    static TypeId tid = TypeId("ns3::rdma::HeaderShareScheduler")
                            .SetParent<EtsScheduler>()
                            .SetGroupName("GpuRdma")
                            .AddConstructor<HeaderShareScheduler>()
                            .AddAttribute("Share",
                                          "The most of a link that headers take while data waits. "
                                          "The specification advises a quarter to a half.",
                                          DoubleValue(0.5),
                                          MakeDoubleAccessor(&HeaderShareScheduler::m_share),
                                          MakeDoubleChecker<double>(0.001, 0.999));
    return tid;
}

uint8_t
HeaderShareScheduler::Select(PriorityMask ready)
{
    return EtsScheduler::Select(m_allowance > 0 ? ready : ready & ~MaskOf(CONTROL_PRIORITY));
}

// Only frames that competed are reported, so an idle time saves nothing up.
void
HeaderShareScheduler::OnSelected(const Frame& frame)
{
    EtsScheduler::OnSelected(frame);
    m_allowance = frame.priority == CONTROL_PRIORITY
                      ? m_allowance - frame.wireBytes
                      : std::min(m_allowance, 0.0) + frame.wireBytes * m_share / (1 - m_share);
}

NS_OBJECT_ENSURE_REGISTERED(Trimmer);

TypeId
Trimmer::GetTypeId()
{
    static TypeId tid = TypeId("ns3::rdma::Trimmer")
                            .SetParent<SwitchProgram>()
                            .SetGroupName("GpuRdma")
                            .AddConstructor<Trimmer>();
    return tid;
}

bool
Trimmer::Trims() const
{
    return true;
}

void
Trimmer::OnOverflow(Passage& passage, Tick /* now */)
{
    Frame& frame = passage.frame;
    if (frame.kind == FrameKind::DATA && frame.payloadBytes > 0)
    {
        frame.Add(TrimReport{frame.psn,
                             frame.priority,
                             passage.GetEgress()->GetPeerId() == frame.destination});
        frame.Trim();
        frame.priority = CONTROL_PRIORITY;
    }
}

} // namespace ns3::rdma
