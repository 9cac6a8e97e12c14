// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-endpoint-programs.h"

#include <utility>

namespace ns3::rdma
{

void
EndpointPrograms::Add(const Ptr<EndpointProgram>& program, EndpointProgram::Host& host)
{
    program->m_host = &host;
    ProgramList::Add(program);
}

void
EndpointPrograms::OnPost(const SendingEnd& sender, Tick now)
{
    Run(Hook::ON_POST, [&](EndpointProgram& program) { program.OnPost(sender, now); });
}

void
EndpointPrograms::OnSend(const SendingEnd& sender, Frame& frame, bool isResend, Tick now)
{
    Run(Hook::ON_SEND,
        [&](EndpointProgram& program) { program.OnSend(sender, frame, isResend, now); });
    CheckProgrammedFrame(frame, sender.port);
    if (frame.priority != sender.header.priority)
    {
        throw SetupError("a program of node ",
                         sender.header.source,
                         " changes a priority in OnSend(), where flow control has had its say");
    }
}

void
EndpointPrograms::OnDeparture(Port& port, Frame& frame, Tick now)
{
    const bool wasReceiving = std::exchange(m_isReceiving, false);
    Run(Hook::ON_DEPARTURE,
        [&](EndpointProgram& program) { program.OnDeparture(port, frame, now); });
    m_isReceiving = wasReceiving;
    CheckProgrammedFrame(frame, port);
}

bool
EndpointPrograms::OnReceive(Port& port, Frame& frame, Tick now)
{
    bool goesOn = true;
    m_isReceiving = true;
    Run(Hook::ON_RECEIVE,
        [&](EndpointProgram& program) { goesOn = goesOn && program.OnReceive(port, frame, now); });
    m_isReceiving = false;
    return goesOn;
}

void
EndpointPrograms::OnAnswer(Port& port, const Frame& trigger, Frame& answer)
{
    Run(Hook::ON_ANSWER,
        [&](EndpointProgram& program) { program.OnAnswer(port, trigger, answer); });
    CheckProgrammedFrame(answer, port);
}

bool
EndpointPrograms::OnSample(const SendingEnd& sender, AckSample& sample, Tick now)
{
    bool counts = true;
    Run(Hook::ON_SAMPLE, [&](EndpointProgram& program) {
        counts = program.OnSample(sender, sample, now) && counts;
    });
    return counts;
}

void
EndpointPrograms::OnAck(const SendingEnd& sender, const AckSample& sample, Tick now)
{
    m_isReceiving = true;
    Run(Hook::ON_ACK, [&](EndpointProgram& program) { program.OnAck(sender, sample, now); });
    m_isReceiving = false;
}

void
EndpointPrograms::OnLoss(const SendingEnd& sender, const LossSample& loss, Tick now)
{
    Run(Hook::ON_LOSS, [&](EndpointProgram& program) { program.OnLoss(sender, loss, now); });
}

void
EndpointPrograms::OnClose(uint32_t queuePair)
{
    Run(Hook::ON_CLOSE, [&](EndpointProgram& program) { program.OnClose(queuePair); });
}

} // namespace ns3::rdma
