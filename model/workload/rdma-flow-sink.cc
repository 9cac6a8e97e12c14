// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-flow-sink.h"

#include "ns3/rdma-node-trace.h"

#include <utility>

namespace ns3::rdma
{

NS_OBJECT_ENSURE_REGISTERED(FlowSink);

TypeId
FlowSink::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::rdma::FlowSink")
            .SetParent<Application>()
            .SetGroupName("GpuRdma")
            .AddConstructor<FlowSink>()
            .AddTraceSource("Resend",
                            "A packet of a flow that is read from here is sent again.",
                            MakeNodeTraceAccessor(&FlowSink::m_resendTrace),
                            "ns3::rdma::FlowSink::ResendTracedCallback")
            .AddTraceSource("Arrival",
                            "A flow has arrived here in full, or was read from here.",
                            MakeNodeTraceAccessor(&FlowSink::m_arrivalTrace),
                            "ns3::rdma::FlowSink::ResendTracedCallback");
    return tid;
}

uint32_t
FlowSink::Listen(const TypeId& transport, std::vector<uint32_t> flows)
{
    m_flows = std::move(flows);
    const auto onResend = [this](uint32_t index) { m_resendTrace(m_flows[index]); };
    const auto onMessage = [this](uint32_t index, const WorkCompletion& /* message */) {
        m_arrivalTrace(m_flows[index]);
    };
    return Transport::Of(GetNode(), transport)->Listen(m_flows.size(), {onMessage, onResend, true});
}

} // namespace ns3::rdma
