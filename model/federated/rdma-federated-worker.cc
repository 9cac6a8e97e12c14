// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-federated-worker.h"

#include "ns3/rdma-setup-error.h"

namespace ns3::rdma
{

NS_OBJECT_ENSURE_REGISTERED(FederatedWorker);

TypeId
FederatedWorker::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::rdma::FederatedWorker")
            .SetParent<Workload>()
            .SetGroupName("GpuRdma")
            .AddConstructor<FederatedWorker>()
            .AddTraceSource("Iteration",
                            "The party that this worker leads ends an iteration.",
                            MakeTraceSourceAccessor(&FederatedWorker::m_iterationTrace),
                            "ns3::rdma::PartyRecord::TracedCallback")
            .AddTraceSource("Failure",
                            "This worker failed, or the party that it leads was abandoned. The "
                            "rank is the party's number.",
                            MakeTraceSourceAccessor(&FederatedWorker::m_failureTrace),
                            "ns3::rdma::RankRecord::TracedCallback");
    return tid;
}

void
FederatedWorker::DoDispose()
{
    m_gpu.reset();
    m_leader.reset();
    m_mesh.reset();
    Workload::DoDispose();
}

void
FederatedWorker::Join(const std::shared_ptr<FederationPlan>& plan, uint32_t party, uint32_t worker)
{
    m_plan = plan;
    m_party = party;
    WorkerMesh::Client& client = *this;
    m_mesh.emplace(GetNode(), *plan, party, worker, client);
    m_gpu.emplace(GetNode(), 0, [this](uint32_t /* task */, Tick /* late */) {
        WakeUpAt(GetNowTicks());
    });
    if (worker > 0)
    {
        return;
    }
    m_leader.emplace(GetNode(), *plan, party, *m_mesh, client, [this](const PartyRecord& record) {
        m_progress.lastEnd = GetNowTicks();
        m_finished = record.iteration + 1 == GetFederation().iterations;
        m_iterationTrace(record);
    });
    for (uint32_t i = 0; i < GetFederation().iterations; ++i)
    {
        m_progress.totalBytes +=
            static_cast<double>(GetFederation().parties[party].GetDataBytes(i));
    }
}

int64_t
FederatedWorker::AssignWorkerStreams(int64_t stream)
{
    m_jitter->SetStream(stream);
    const Ptr<WanTransport> wan = m_leader ? GetNode()->GetObject<WanTransport>() : nullptr;
    return 1 + (wan ? wan->AssignLossStreams(stream + 1) : 0);
}

const Federation&
FederatedWorker::GetFederation() const
{
    return m_plan->federation;
}

void
FederatedWorker::OnWakeUp(Tick /* now */)
{
    if (std::exchange(m_started, true))
    {
        const Tick wait = m_gpu->GetWait();
        m_mesh->Signal(0, WorkerMesh::COMPUTED, wait - std::exchange(m_reportedWait, wait));
        return;
    }
    m_mesh->Connect();
    if (m_leader)
    {
        m_leader->Start();
    }
}

void
FederatedWorker::OnSignal(WorkerMesh::Topic topic, uint64_t value)
{
    if (topic == WorkerMesh::BEGIN)
    {
        const Party& party = GetFederation().parties[m_party];
        m_iteration = value;
        m_gpu->Start(0,
                     party.GetCompute(m_iteration).GetTimeStep() +
                         std::llround(m_jitter->GetValue() * party.jitter.GetDouble()));
    }
    else if (topic == WorkerMesh::LIMIT)
    {
        m_mesh->SetRateLimit(value);
    }
    else if (topic == WorkerMesh::PULL)
    {
        m_mesh->Pull(m_iteration, value);
    }
    else
    {
        m_leader->OnWorkerDone(static_cast<Tick>(value));
    }
}

void
FederatedWorker::OnFailure(const std::string& peer, CompletionStatus status)
{
    m_progress.lastEnd = GetNowTicks();
    End(ToWorkStatus(status),
        (status == CompletionStatus::NO_ROUTE ? "has no route to " : "got no answer from ") + peer);
}

void
FederatedWorker::Abandon(WorkStatus status)
{
    if (m_leader)
    {
        End(status, "was " + m_leader->DescribePhase());
    }
}

void
FederatedWorker::End(WorkStatus status, const std::string& cause)
{
    if (std::exchange(m_finished, true))
    {
        return;
    }
    m_progress.status = status;
    m_mesh->Disconnect();
    if (m_leader)
    {
        m_leader->Disconnect();
    }
    m_gpu->Stop();
    WakeUpAt(NEVER);
    m_failureTrace({m_party,
                    status,
                    GetStart(),
                    Concat("party \"",
                           GetFederation().parties[m_party].name,
                           "\" on node ",
                           GetNode()->GetId(),
                           " ",
                           cause,
                           " in iteration ",
                           m_iteration)});
}

const void*
FederatedWorker::GetTeam() const
{
    return m_plan.get();
}

WorkProgress
FederatedWorker::GetProgress() const
{
    WorkProgress progress = m_progress;
    progress.nextWakeUp = std::min(GetWakeUp(), m_gpu->GetNextEnd());
    m_mesh->AddProgress(progress);
    if (m_leader)
    {
        m_leader->AddProgress(progress);
    }
    return progress;
}

} // namespace ns3::rdma
