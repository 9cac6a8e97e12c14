// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-endpoint-program.h"

namespace ns3::rdma
{

NS_OBJECT_ENSURE_REGISTERED(EndpointProgram);

TypeId
EndpointProgram::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::rdma::EndpointProgram").SetParent<NodeProgram>().SetGroupName("GpuRdma");
    return tid;
}

void
EndpointProgram::Emit(Frame frame)
{
    m_host->Emit(std::move(frame), nullptr);
}

void
EndpointProgram::Emit(Frame frame, Port& port)
{
    m_host->Emit(std::move(frame), &port);
}

void
EndpointProgram::SetBlocked(uint32_t queuePair, bool blocked)
{
    m_host->SetBlocked(queuePair, *this, blocked);
}

bool
EndpointProgram::IsOpen(uint32_t queuePair) const
{
    return m_host->IsOpen(queuePair);
}

uint32_t
EndpointProgram::GetLongestSwitches() const
{
    return m_host->GetLongestSwitches();
}

void
EndpointProgram::OnPost(const SendingEnd& /* sender */, Tick /* now */)
{
    Unhook(ON_POST);
}

void
EndpointProgram::OnSend(const SendingEnd& /* sender */,
                        Frame& /* frame */,
                        bool /* isResend */,
                        Tick /* now */)
{
    Unhook(ON_SEND);
}

void
EndpointProgram::OnDeparture(Port& /* port */, Frame& /* frame */, Tick /* now */)
{
    Unhook(ON_DEPARTURE);
}

bool
EndpointProgram::OnReceive(Port& /* port */, Frame& /* frame */, Tick /* now */)
{
    Unhook(ON_RECEIVE);
    return true;
}

void
EndpointProgram::OnAnswer(Port& /* port */, const Frame& /* trigger */, Frame& /* answer */)
{
    Unhook(ON_ANSWER);
}

bool
EndpointProgram::OnSample(const SendingEnd& /* sender */, AckSample& /* sample */, Tick /* now */)
{
    Unhook(ON_SAMPLE);
    return true;
}

void
EndpointProgram::OnAck(const SendingEnd& /* sender */,
                       const AckSample& /* sample */,
                       Tick /* now */)
{
    Unhook(ON_ACK);
}

void
EndpointProgram::OnLoss(const SendingEnd& /* sender */,
                        const LossSample& /* loss */,
                        Tick /* now */)
{
    Unhook(ON_LOSS);
}

const FabricScale&
EndpointProgram::GetScale() const
{
    return m_host->GetScale();
}

void
EndpointProgram::OnClose(uint32_t /* queuePair */)
{
    Unhook(ON_CLOSE);
}

} // namespace ns3::rdma
