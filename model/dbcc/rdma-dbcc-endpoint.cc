// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-dbcc-endpoint.h"

#include "rdma-dbcc.h"

#include "ns3/rdma-transport-extensions.h"

#include <algorithm>
#include <utility>

namespace ns3::rdma
{

namespace
{

PeerInfo
DescribePort(const Port& port)
{
    return {port.GetBitRate() / PeerInfo::RATE_UNIT * PeerInfo::RATE_UNIT,
            std::min<uint64_t>(port.GetFlowControl().GetCreditBytes().value_or(0), UINT32_MAX)};
}

/// @return Null for another algorithm.
Dbcc*
GetDbcc(const SendingEnd& sender)
{
    // The first test is far quicker, and mostly enough.
    CongestionControl* control = sender.control;
    return control != nullptr && typeid(*control) == typeid(Dbcc) ? static_cast<Dbcc*>(control)
                                                                  : dynamic_cast<Dbcc*>(control);
}

} // namespace

NS_OBJECT_ENSURE_REGISTERED(DbccEndpoint);

TypeId
DbccEndpoint::GetTypeId()
{
    static TypeId tid = TypeId("ns3::rdma::DbccEndpoint")
                            .SetParent<EndpointProgram>()
                            .SetGroupName("GpuRdma")
                            .AddConstructor<DbccEndpoint>();
    return tid;
}

void
DbccEndpoint::OnSend(const SendingEnd& sender, Frame& frame, bool /* isResend */, Tick /* now */)
{
    // A packet that says more than its data leaves this to the next.
    Dbcc* dbcc = GetDbcc(sender);
    if (dbcc != nullptr && frame.operation != Operation::READ_REQUEST &&
        frame.Find<RemoteAddress>() == nullptr && frame.Find<RecutNotice>() == nullptr &&
        dbcc->TakePeerInfoRequest())
    {
        frame.ackRequest = true;
        frame.Add(DescribePort(sender.port));
    }
}

void
DbccEndpoint::OnDeparture(Port& port, Frame& frame, Tick now)
{
    const bool isProbe = frame.Find<Probe>() != nullptr;
    if (isProbe && frame.kind == FrameKind::CONTROL)
    {
        frame.timestamp = now;
    }
    else if (isProbe || (frame.kind == FrameKind::ACK && frame.Find<PeerInfo>() == nullptr))
    {
        frame.Add(ReturnStamp{now, static_cast<uint32_t>(GetSenders(port).size())});
    }
}

bool
DbccEndpoint::OnReceive(Port& port, Frame& frame, Tick /* now */)
{
    if (frame.kind == FrameKind::DATA && frame.last && !frame.first)
    {
        GetSenders(port).erase(frame.destinationQp);
    }
    else if (frame.kind == FrameKind::DATA && frame.first && !frame.last)
    {
        GetSenders(port).insert(frame.destinationQp);
    }
    if (frame.kind != FrameKind::CONTROL || frame.Find<Probe>() == nullptr)
    {
        return true;
    }
    Frame answer = MakeSignal(frame);
    answer.Add(Probe{});
    Emit(std::move(answer), port);
    return false;
}

// A sender that once asked is told again when its data comes in at another rate.
void
DbccEndpoint::OnAnswer(Port& port, const Frame& trigger, Frame& answer)
{
    if (answer.kind != FrameKind::ACK)
    {
        return;
    }
    const auto told = m_toldRates.find(answer.sourceQp);
    if (trigger.Find<PeerInfo>() != nullptr
            ? IsOpen(answer.sourceQp)
            : told != m_toldRates.end() && told->second != port.GetBitRate())
    {
        m_toldRates[answer.sourceQp] = port.GetBitRate();
        answer.Add(DescribePort(port));
    }
}

bool
DbccEndpoint::OnSample(const SendingEnd& sender, AckSample& sample, Tick now)
{
    if (Dbcc* dbcc = GetDbcc(sender))
    {
        dbcc->OnAnyAnswer(*sample.answer, sample.answer->timestamp >= sender.controlSince, now);
    }
    return true;
}

void
DbccEndpoint::OnAck(const SendingEnd& sender, const AckSample& /* sample */, Tick /* now */)
{
    if (Dbcc* dbcc = GetDbcc(sender); dbcc != nullptr && dbcc->TakeProbeRequest())
    {
        Frame probe = MakeControlFrame(sender.header.destination);
        probe.sourceQp = sender.header.sourceQp;
        probe.destinationQp = sender.header.destinationQp;
        probe.entropy = sender.header.entropy;
        probe.destinationPort = sender.header.destinationPort;
        probe.wireBytes = sender.port.GetWire().GetDataBytes(Operation::WRITE,
                                                             sender.port.GetMtu(),
                                                             false,
                                                             false);
        probe.Add(Probe{});
        Emit(std::move(probe), sender.port);
    }
}

void
DbccEndpoint::OnClose(uint32_t queuePair)
{
    m_toldRates.erase(queuePair);
    for (QueuePairSet& senders : m_senders)
    {
        senders.erase(queuePair);
    }
}

DbccEndpoint::QueuePairSet&
DbccEndpoint::GetSenders(const Port& port)
{
    m_senders.resize(std::max<std::size_t>(m_senders.size(), port.GetIndex() + 1));
    return m_senders[port.GetIndex()];
}

} // namespace ns3::rdma
