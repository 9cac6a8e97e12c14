// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-telemetry-programs.h"

namespace ns3::rdma
{

NS_OBJECT_ENSURE_REGISTERED(TelemetryEndpoint);

TypeId
TelemetryEndpoint::GetTypeId()
{
    static TypeId tid = TypeId("ns3::rdma::TelemetryEndpoint")
                            .SetParent<EndpointProgram>()
                            .SetGroupName("GpuRdma")
                            .AddConstructor<TelemetryEndpoint>();
    return tid;
}

void
TelemetryEndpoint::OnSend(const SendingEnd& sender,
                          Frame& frame,
                          bool /* isResend */,
                          Tick /* now */)
{
    if (frame.ackRequest && sender.control != nullptr && sender.control->UsesTelemetry())
    {
        const uint32_t switches = GetLongestSwitches();
        frame.Fill(Telemetry{}, sender.control->GetHeaderBytes(switches)).hops.reserve(switches);
    }
}

bool
TelemetryEndpoint::OnSample(const SendingEnd& /* sender */, AckSample& sample, Tick /* now */)
{
    sample.telemetry = sample.answer->Find<Telemetry>();
    return true;
}

NS_OBJECT_ENSURE_REGISTERED(TelemetryReporter);

TypeId
TelemetryReporter::GetTypeId()
{
    static TypeId tid = TypeId("ns3::rdma::TelemetryReporter")
                            .SetParent<SwitchProgram>()
                            .SetGroupName("GpuRdma")
                            .AddConstructor<TelemetryReporter>();
    return tid;
}

void
TelemetryReporter::OnEgress(Passage& passage, Tick now)
{
    if (auto* telemetry =
            passage.frame.kind == FrameKind::DATA ? passage.frame.Find<Telemetry>() : nullptr)
    {
        const Port& port = *passage.GetEgress();
        const PortLoad load = port.GetLoad(passage.frame);
        telemetry->hops.push_back({uint64_t{GetNodeId()} << 32 | port.GetIndex(),
                                   now,
                                   load.sentBytes,
                                   load.queueBytes,
                                   port.GetBitRate()});
    }
}

} // namespace ns3::rdma
