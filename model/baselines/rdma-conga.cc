// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-conga.h"

#include "ns3/double.h"
#include "ns3/rdma-node-trace.h"
#include "ns3/string.h"
#include "ns3/uinteger.h"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

namespace ns3::rdma
{

void
CongaHeader::Write(ExtensionCapture& capture) const
{
    capture.Write((uplink % 16) << 12 | (load % 16U) << 8 | (feedbackUplink % 16) << 4 |
                      feedbackLoad % 16U,
                  wireBytes);
}

NS_OBJECT_ENSURE_REGISTERED(Conga);

TypeId
Conga::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::rdma::Conga")
            .SetParent<LeafBalancer>()
            .SetGroupName("GpuRdma")
            .AddConstructor<Conga>()
            .AddAttribute("Gap",
                          "The pause that ends a flowlet. Zero means 100 us, as in ConWeave's "
                          "simulator, or two of the longest round trips between leaves if more.",
                          StringValue("0s"),
                          MakeTimeAccessor(&Conga::m_givenGap),
                          MakeTimeChecker(Time(0)))
            .AddAttribute("TimeConstant",
                          "Tau, over which a link's load is averaged. Zero means the paper's "
                          "160 us, or four of those round trips if more.",
                          StringValue("0s"),
                          MakeTimeAccessor(&Conga::m_givenTimeConstant),
                          MakeTimeChecker(Time(0)))
            .AddAttribute("Decay",
                          "Alpha: this share of the bytes counted is forgotten after each such "
                          "share of TimeConstant.",
                          DoubleValue(0.2),
                          MakeDoubleAccessor(&Conga::m_decay),
                          MakeDoubleChecker<double>(0.001, 1))
            .AddAttribute("Age",
                          "A path with no news for so long counts as idle. Zero means three time "
                          "constants.",
                          StringValue("0s"),
                          MakeTimeAccessor(&Conga::m_givenAge),
                          MakeTimeChecker(Time(0)))
            .AddAttribute("Bits",
                          "Q, the bits of a load. The default is the paper's, as is the next.",
                          UintegerValue(3),
                          MakeUintegerAccessor(&Conga::m_bits),
                          MakeUintegerChecker<uint32_t>(1, 8))
            .AddAttribute("TableSize",
                          "The entries of a leaf's table. Connections that hash to one share it.",
                          UintegerValue(65536),
                          MakeUintegerAccessor(&Conga::m_tableSize),
                          MakeUintegerChecker<uint32_t>(1, 1 << 24))
            .AddAttribute("HeaderSize",
                          "The bytes added to each frame between leaves.",
                          UintegerValue(2),
                          MakeUintegerAccessor(&Conga::m_headerBytes),
                          MakeUintegerChecker<uint8_t>(0, 8))
            .AddTraceSource("Flowlet",
                            "A frame begins a flowlet, on this port, whose path has this load.",
                            MakeNodeTraceAccessor(&Conga::m_flowletTrace),
                            "ns3::rdma::Conga::FlowletTracedCallback");
    return tid;
}

uint32_t
Conga::GetHeaderBytes(uint32_t /* switches */) const
{
    return m_headerBytes;
}

void
Conga::OnStart()
{
    LeafBalancer::OnStart();
    const Tick rtt = GetLeaves().GetLongestRtt();
    m_gap = GetOr(m_givenGap, std::max(MicroSeconds(100).GetTimeStep(), 2 * rtt));
    const Tick constant =
        GetOr(m_givenTimeConstant, std::max(MicroSeconds(160).GetTimeStep(), 4 * rtt));
    m_age = GetOr(m_givenAge, 3 * constant);
    m_period = std::max<Tick>(1, std::llround(m_decay * static_cast<double>(constant)));
    m_levelsPerByte = 8.0 * (1U << m_bits) * static_cast<double>(GetTicksPerSecond()) /
                      static_cast<double>(constant);
    m_meters.resize(GetPorts().size());
}

uint8_t
Conga::Measure(const Port& port, uint32_t bytes, Tick now)
{
    // Periods are caught up here, so that nothing ticks on an idle link.
    Meter& meter = m_meters[port.GetIndex()];
    if (const int64_t period = now / m_period; period > meter.period)
    {
        meter.bytes *= std::pow(1 - m_decay, period - std::exchange(meter.period, period));
    }
    meter.bytes += bytes;
    const double level = meter.bytes * m_levelsPerByte / static_cast<double>(port.GetBitRate());
    return static_cast<uint8_t>(std::min<double>(level, (1U << m_bits) - 1));
}

uint8_t
Conga::GetLoad(const Reading& reading, Tick now) const
{
    return now - reading.time > m_age ? 0 : reading.load;
}

uint32_t
Conga::Select(const Frame& frame, PortSet candidates)
{
    if (!IsMovable(frame) || !IsOutbound(frame))
    {
        return Ecmp::Select(frame, candidates);
    }
    const Tick now = GetNowTicks();
    Flowlet& flowlet = m_flowlets[Hash(frame) % m_tableSize];
    if (now - std::exchange(flowlet.last, now) > m_gap ||
        std::find(candidates.begin(), candidates.end(), flowlet.port) == candidates.end())
    {
        flowlet.port = ChooseUplink(frame, candidates, flowlet.port, now);
    }
    return flowlet.port;
}

uint32_t
Conga::ChooseUplink(const Frame& frame, PortSet candidates, uint32_t former, Tick now)
{
    Peer& peer = m_peers[GetLeaves().Find(frame.destination)];
    // Among equals a flowlet stays where the last one was, and else chance decides.
    std::tuple<uint32_t, bool, uint64_t, uint32_t> best{UINT32_MAX, true, 0, 0};
    for (const uint32_t port : candidates)
    {
        const uint32_t load =
            std::max(Measure(*GetPorts()[port], 0, now), GetLoad(peer.to[port], now));
        best = std::min(best, {load, port != former, Draw(frame), port});
    }
    m_flowletTrace(frame, std::get<3>(best), std::get<0>(best));
    return std::get<3>(best);
}

void
Conga::AddFeedback(Peer& peer, CongaHeader& header, Tick now) const
{
    if (peer.from.empty())
    {
        return;
    }
    // The uplinks take turns, but those with news go first.
    const auto isNews = [](const auto& entry) { return entry.second.isNews; };
    const auto turn = peer.from.upper_bound(peer.fedBack);
    auto next = std::find_if(turn, peer.from.end(), isNews);
    if (next == peer.from.end())
    {
        next = std::find_if(peer.from.begin(), turn, isNews);
        next = next != peer.from.end() ? next : peer.from.begin();
    }
    next->second.isNews = false;
    peer.fedBack = next->first;
    header.feedbackUplink = next->first;
    header.feedbackLoad = GetLoad(next->second, now);
}

void
Conga::OnEgress(Passage& passage, Tick now)
{
    Frame& frame = passage.frame;
    const Port& port = *passage.GetEgress();
    auto* header = frame.Find<CongaHeader>();
    if (header == nullptr && IsOutbound(frame))
    {
        header = &frame.Add(CongaHeader{port.GetIndex()}, m_headerBytes);
        header->wireBytes = m_headerBytes;
        AddFeedback(m_peers[GetLeaves().Find(frame.destination)], *header, now);
    }
    if (header != nullptr)
    {
        header->load = std::max(header->load, Measure(port, frame.wireBytes, now));
    }
}

void
Conga::OnIngress(Passage& passage, Tick now)
{
    Frame& frame = passage.frame;
    const auto* header = IsOwn(frame.destination) ? frame.Find<CongaHeader>() : nullptr;
    if (header == nullptr)
    {
        return;
    }
    Peer& peer = m_peers[GetLeaves().Find(frame.source)];
    Reading& reading = peer.from[header->uplink];
    reading = {header->load, reading.isNews || header->load != reading.load, now};
    if (header->feedbackUplink != CongaHeader::NO_UPLINK)
    {
        peer.to[header->feedbackUplink] = {header->feedbackLoad, false, now};
    }
    frame.Remove<CongaHeader>();
}

} // namespace ns3::rdma
