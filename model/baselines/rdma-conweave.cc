// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-conweave.h"

#include "ns3/rdma-node-trace.h"
#include "ns3/string.h"
#include "ns3/uinteger.h"

#include <algorithm>
#include <iterator>

namespace ns3::rdma
{

NS_OBJECT_ENSURE_REGISTERED(ConWeave);

TypeId
ConWeave::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::rdma::ConWeave")
            .SetParent<LeafBalancer>()
            .SetGroupName("GpuRdma")
            .AddConstructor<ConWeave>()
            .AddAttribute("ReplyMargin",
                          "A reply that takes this much longer than on an idle path is late. Zero "
                          "means its authors' 4 us, or the time of 50 KB on the leaf's slowest "
                          "uplink if more.",
                          StringValue("0s"),
                          MakeTimeAccessor(&ConWeave::m_givenReplyMargin),
                          MakeTimeChecker(Time(0)))
            .AddAttribute("PathPause",
                          "A path that had an ECN mark is not chosen for so long. Zero means four "
                          "times that default, which is its authors' 16 us at 100 Gb/s, or the "
                          "longest round trip between leaves if more.",
                          StringValue("0s"),
                          MakeTimeAccessor(&ConWeave::m_givenPathPause),
                          MakeTimeChecker(Time(0)))
            .AddAttribute("FlushMargin",
                          "A tail that is so much later than the packets before it suggest is "
                          "taken for lost. Zero means 16 times the default of PathPause.",
                          StringValue("0s"),
                          MakeTimeAccessor(&ConWeave::m_givenFlushMargin),
                          MakeTimeChecker(Time(0)))
            .AddAttribute("TailWait",
                          "How long a tail is expected to take if nothing of its epoch has come "
                          "by its path. Zero means the same.",
                          StringValue("0s"),
                          MakeTimeAccessor(&ConWeave::m_givenTailWait),
                          MakeTimeChecker(Time(0)))
            .AddAttribute("IdleTime",
                          "A connection that was idle for so long may change its path with no "
                          "reordering at the last leaf. Zero means twice the sum of the last two.",
                          StringValue("0s"),
                          MakeTimeAccessor(&ConWeave::m_givenIdleTime),
                          MakeTimeChecker(Time(0)))
            .AddAttribute("ReorderSize",
                          "The bytes of memory that a leaf has for held frames beside its buffer. "
                          "Past that they take room in the buffer, and flow control counts them. "
                          "An assumption.",
                          UintegerValue(4 << 20),
                          MakeUintegerAccessor(&ConWeave::m_memoryBytes),
                          MakeUintegerChecker<uint64_t>())
            .AddAttribute("Samples",
                          "The paths that are drawn in search of one that is not paused. The "
                          "default is the paper's.",
                          UintegerValue(2),
                          MakeUintegerAccessor(&ConWeave::m_samples),
                          MakeUintegerChecker<uint32_t>(1, 1024))
            .AddAttribute("HeaderSize",
                          "The bytes added to each data packet between leaves.",
                          UintegerValue(6),
                          MakeUintegerAccessor(&ConWeave::m_headerBytes),
                          MakeUintegerChecker<uint8_t>(0, 8))
            .AddTraceSource("Reroute",
                            "A reply was late, and this frame is the tail of a path for which "
                            "another was drawn.",
                            MakeNodeTraceAccessor(&ConWeave::m_rerouteTrace),
                            "ns3::rdma::Frame::TracedCallback")
            .AddTraceSource("HeldBytes",
                            "The number of bytes that wait for tails changed.",
                            MakeNodeTraceAccessor(&ConWeave::m_heldTrace),
                            "ns3::rdma::ConWeave::HeldTracedCallback")
            .AddTraceSource("Timeout",
                            "Frames between these hosts were let go without their tail.",
                            MakeNodeTraceAccessor(&ConWeave::m_timeoutTrace),
                            "ns3::rdma::ConWeave::TimeoutTracedCallback");
    return tid;
}

uint32_t
ConWeave::GetHeaderBytes(uint32_t /* switches */) const
{
    return m_headerBytes;
}

bool
ConWeave::Reorders() const
{
    return false;
}

void
ConWeave::OnStart()
{
    LeafBalancer::OnStart();
    constexpr uint32_t LATE_QUEUE_BYTES = 50'000;
    Tick margin = MicroSeconds(4).GetTimeStep();
    for (const Ptr<Port>& port : GetPorts())
    {
        if (!IsOwn(port->GetPeerId()))
        {
            margin = std::max(margin, port->GetWireTime(LATE_QUEUE_BYTES));
        }
    }
    const Tick pause = std::max(4 * margin, GetLeaves().GetLongestRtt());
    m_replyMargin = GetOr(m_givenReplyMargin, margin);
    m_pathPause = GetOr(m_givenPathPause, pause);
    m_flushMargin = GetOr(m_givenFlushMargin, 16 * pause);
    m_tailWait = GetOr(m_givenTailWait, 16 * pause);
    m_idleTime = GetOr(m_givenIdleTime, 2 * (m_flushMargin + m_tailWait));
}

void
ConWeave::DoDispose()
{
    m_inbound.clear();
    LeafBalancer::DoDispose();
}

void
ConWeave::OnIngress(Passage& passage, Tick now)
{
    Frame& frame = passage.frame;
    if (auto* header = frame.Find<ConWeaveHeader>())
    {
        if (!IsOwn(frame.destination))
        {
            FollowPath(passage, header->path);
            return;
        }
        const ConWeaveHeader removed = *header;
        frame.Remove<ConWeaveHeader>();
        ForgetIdle(now);
        OnArrival(passage, removed, now);
    }
    else if (IsMovable(frame) && IsOutbound(frame))
    {
        ForgetIdle(now);
        FollowPath(passage, frame.Add(MakeHeader(frame, now), m_headerBytes).path);
    }
    else if (const auto* report = frame.Find<ConWeaveReport>();
             report != nullptr && IsOwn(frame.destination))
    {
        OnReport(*report, now);
        passage.Consume();
    }
}

void
ConWeave::FollowPath(Passage& passage, ConWeavePath& path)
{
    const PortSet ports = GetRoutes(passage.frame.destination);
    if (ports.size > 0 && passage.GetEgress() == nullptr)
    {
        passage.Steer(*GetPorts()[ports.ports[path.TakeDigit(ports.size)]]);
    }
}

/// Sweeps the tables whenever they have doubled, so that they need no timer.
void
ConWeave::ForgetIdle(Tick now)
{
    constexpr std::size_t FEW = 1024;
    if (m_outbound.size() + m_inbound.size() < 2 * m_entriesKept + FEW)
    {
        return;
    }
    for (auto entry = m_outbound.begin(); entry != m_outbound.end();)
    {
        entry = now - entry->second.last > m_idleTime ? m_outbound.erase(entry) : std::next(entry);
    }
    // The last leaf must remember longer than the first.
    for (auto entry = m_inbound.begin(); entry != m_inbound.end();)
    {
        const bool isIdle =
            (now - entry->second.last) / 2 > m_idleTime && entry->second.held.empty();
        entry = isIdle ? m_inbound.erase(entry) : std::next(entry);
    }
    m_entriesKept = m_outbound.size() + m_inbound.size();
}

} // namespace ns3::rdma
