// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_ENDPOINT_PROGRAMS_H
#define RDMA_ENDPOINT_PROGRAMS_H

#include "rdma-endpoint-program.h"
#include "rdma-program-list.h"

namespace ns3::rdma
{

/**
 * @ingroup gpu-rdma
 * Runs each hook of a NIC's programs, and checks the frames that they leave.
 */
class EndpointPrograms : public ProgramList<EndpointProgram>
{
  public:
    using Hook = EndpointProgram::Hook;

    void Add(const Ptr<EndpointProgram>& program, EndpointProgram::Host& host);

    void OnPost(const SendingEnd& sender, Tick now);
    void OnSend(const SendingEnd& sender, Frame& frame, bool isResend, Tick now);
    void OnDeparture(Port& port, Frame& frame, Tick now);
    bool OnReceive(Port& port, Frame& frame, Tick now);
    void OnAnswer(Port& port, const Frame& trigger, Frame& answer);
    bool OnSample(const SendingEnd& sender, AckSample& sample, Tick now);
    void OnAck(const SendingEnd& sender, const AckSample& sample, Tick now);
    void OnLoss(const SendingEnd& sender, const LossSample& loss, Tick now);
    void OnClose(uint32_t queuePair);

  protected:
    /// @return Whether no port can be taking a frame, so that an emitted one may leave at once.
    bool IsReceiving() const
    {
        return m_isReceiving;
    }

  private:
    bool m_isReceiving{false};
};

} // namespace ns3::rdma

#endif // RDMA_ENDPOINT_PROGRAMS_H
