// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-job-programs.h"

namespace ns3::rdma
{

NS_OBJECT_ENSURE_REGISTERED(JobLedger);

TypeId
JobLedger::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::rdma::JobLedger").SetParent<SwitchProgram>().SetGroupName("GpuRdma");
    return tid;
}

void
JobLedger::OnAdmit(const Frame& frame, Port& ingress, Tick now)
{
    if (JobControl* control = frame.Find<JobTag>() != nullptr ? controls.Get(ingress) : nullptr)
    {
        control->OnAdmit(frame, now);
    }
}

void
JobLedger::OnRelease(const Frame& frame, Port& ingress, Port& egress, Tick now)
{
    if (JobControl* control = frame.Find<JobTag>() != nullptr ? controls.Get(ingress) : nullptr)
    {
        const JobControl* exit = controls.Get(egress);
        control->OnRelease(frame, exit != nullptr && exit->HasYielded(), now);
    }
}

NS_OBJECT_ENSURE_REGISTERED(JobTagger);

TypeId
JobTagger::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::rdma::JobTagger").SetParent<EndpointProgram>().SetGroupName("GpuRdma");
    return tid;
}

void
JobTagger::OnSend(const SendingEnd& sender, Frame& frame, bool isResend, Tick /* now */)
{
    JobControl* control = sender.job != nullptr ? controls.Get(sender.port) : nullptr;
    if (control != nullptr && control->GetQueueCount() > 0)
    {
        control->OnDeparture(frame, frame.Add(JobTag::Of(*sender.job)));
    }
    if (control != nullptr && sender.control != nullptr)
    {
        sender.control->SetWeight(
            control->GetWeight(sender.job->GetProgress(isResend ? 0 : frame.payloadBytes)));
    }
}

bool
JobTagger::OnSample(const SendingEnd& /* sender */, AckSample& sample, Tick /* now */)
{
    return sample.answer->Find<Yielded>() == nullptr;
}

} // namespace ns3::rdma
