// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-party-leader.h"

#include "ns3/rdma-setup-error.h"

namespace ns3::rdma
{

namespace
{

double
ToSeconds(Tick ticks)
{
    return TimeStep(ticks).GetSeconds();
}

} // namespace

PartyLeader::PartyLeader(const Ptr<Node>& host,
                         FederationPlan& plan,
                         uint32_t party,
                         WorkerMesh& mesh,
                         WorkerMesh::Client& client,
                         IterationHandler onIteration)
    : m_plan(plan),
      m_mesh(mesh),
      m_client(client),
      m_onIteration(std::move(onIteration)),
      m_arbiter(CreateObject<BandwidthArbiter>()),
      m_optimizer(CreateObject<QueryOptimizer>()),
      m_record{0, party, 0}
{
    m_encryptionTimer.Bind<&PartyLeader::Upload>(host, this);
    m_optimizer->Start(plan.federation.queryBytes);
    if (plan.leaders.size() > 1)
    {
        m_wan = Transport::Of(host, WanTransport::GetTypeId());
        const auto onMessage = [this](uint32_t, const WorkCompletion& message) {
            OnMessage(message);
        };
        plan.leaders[party] = {host->GetId(),
                               m_wan->Listen(plan.leaders.size(), {onMessage, nullptr})};
    }
}

const Party&
PartyLeader::GetParty() const
{
    return m_plan.federation.parties[m_record.party];
}

void
PartyLeader::Start()
{
    for (uint32_t party = 0; party < m_plan.leaders.size(); ++party)
    {
        if (const QueuePairAddress& leader = m_plan.leaders[party]; party != m_record.party)
        {
            m_others.push_back(m_wan->Connect({leader.node, leader.number + m_record.party},
                                              {},
                                              [this, party](const WorkCompletion& completion) {
                                                  OnUploaded(party, completion);
                                              }));
        }
    }
    BeginIteration(0);
}

void
PartyLeader::Broadcast(WorkerMesh::Topic topic, uint64_t value)
{
    for (uint32_t worker = 0; worker < GetParty().workers; ++worker)
    {
        m_mesh.Signal(worker, topic, value);
    }
}

void
PartyLeader::BeginIteration(uint32_t iteration)
{
    m_phase = Phase::COMPUTE;
    m_record = {iteration, m_record.party, GetNowTicks()};
    m_busyWorkers = GetParty().workers;
    Broadcast(WorkerMesh::BEGIN, iteration);
}

void
PartyLeader::OnWorkerDone(Tick gpuWait)
{
    m_record.gpuWait = std::max(m_record.gpuWait, gpuWait);
    if (--m_busyWorkers > 0)
    {
        return;
    }
    if (m_phase == Phase::COMPUTE)
    {
        BeginTransfer();
    }
    else
    {
        BeginWait();
    }
}

void
PartyLeader::BeginTransfer()
{
    const Federation& federation = m_plan.federation;
    const uint64_t bytes = GetParty().GetDataBytes(m_record.iteration);
    m_phase = Phase::TRANSFER;
    m_record.compute = GetNowTicks() - m_record.start;
    m_busyWorkers = GetParty().workers;
    if (federation.hasArbiter)
    {
        const bool isLast = m_meetings[m_record.iteration].ready == m_others.size();
        const std::optional<double> limit =
            m_arbiter->Decide(ToSeconds(m_record.compute), static_cast<double>(bytes));
        m_record.rateLimit =
            limit && !isLast ? std::llround(std::ceil(8 * *limit / GetParty().workers)) : 0;
        Broadcast(WorkerMesh::LIMIT, m_record.rateLimit);
    }
    m_record.queryBytes =
        federation.hasOptimizer && bytes > 0
            ? m_optimizer->Propose(GetParty().GetPartitionBytes(m_record.iteration, 1, 0))
            : federation.queryBytes;
    Broadcast(WorkerMesh::PULL, m_record.queryBytes);
}

void
PartyLeader::BeginWait()
{
    m_phase = Phase::WAIT;
    m_record.transfer = GetNowTicks() - m_record.start - m_record.compute;
    const auto bytes = static_cast<double>(GetParty().GetDataBytes(m_record.iteration));
    const double seconds = ToSeconds(m_record.transfer);
    if (!m_record.wasLifted)
    {
        const double limit = static_cast<double>(m_record.rateLimit) / 8 * GetParty().workers;
        m_arbiter->OnTransfer(bytes, seconds, limit > 0 ? std::optional(limit) : std::nullopt);
    }
    // Under a limit, the speed says nothing of the size.
    if (m_plan.federation.hasOptimizer && bytes > 0 && m_record.rateLimit == 0)
    {
        m_optimizer->Report(bytes / seconds);
    }

    const auto rate = static_cast<double>(GetParty().encryptionRate.GetBitRate());
    if (rate == 0 || m_others.empty())
    {
        Upload(GetNowTicks());
        return;
    }
    m_record.encryption =
        Seconds(8 * static_cast<double>(GetParty().resultBytes) / rate).GetTimeStep();
    m_encryptionTimer.Set(GetNowTicks() + m_record.encryption);
}

void
PartyLeader::Upload(Tick /* now */)
{
    const auto bytes = static_cast<double>(GetParty().GetDataBytes(m_record.iteration));
    // A short notice goes ahead of the result, so that a limit elsewhere can be lifted at once.
    const Tick unlimited =
        Seconds(m_arbiter->GetUnlimitedTime(ToSeconds(m_record.compute), bytes)).GetTimeStep();
    const uint64_t resultBytes = std::llround(static_cast<double>(GetParty().resultBytes) *
                                              m_plan.federation.encryptionFactor);
    for (const Ptr<Connection>& other : m_others)
    {
        other->Post({0,
                     Opcode::WRITE_WITH_IMMEDIATE,
                     0,
                     2 * m_record.iteration,
                     {},
                     static_cast<uint64_t>(unlimited)});
        other->Post({0, Opcode::WRITE_WITH_IMMEDIATE, resultBytes, 2 * m_record.iteration + 1});
        m_openSends += 2;
    }
    EndIfMet();
}

void
PartyLeader::OnUploaded(uint32_t party, const WorkCompletion& completion)
{
    if (completion.status != CompletionStatus::SUCCESS)
    {
        m_client.OnFailure(
            Concat("party \"", m_plan.federation.parties[party].name, "\" over the wide-area link"),
            completion.status);
        return;
    }
    ++m_balance;
    if (--m_openSends == 0)
    {
        m_arbiter->OnUpload(
            ToSeconds(GetNowTicks() - m_record.start - m_record.compute - m_record.transfer));
        EndIfMet();
    }
}

void
PartyLeader::OnMessage(const WorkCompletion& message)
{
    --m_balance;
    const uint32_t iteration = message.immediate / 2;
    Meeting& meeting = m_meetings[iteration];
    if (message.immediate % 2 == 1)
    {
        ++meeting.results;
        EndIfMet();
        return;
    }
    meeting.slowest = std::max(meeting.slowest, ToSeconds(message.address));
    if (++meeting.ready == m_others.size() && iteration == m_record.iteration &&
        m_phase == Phase::TRANSFER && m_record.rateLimit > 0)
    {
        m_record.wasLifted = true;
        Broadcast(WorkerMesh::LIMIT, 0);
    }
}

void
PartyLeader::EndIfMet()
{
    if (m_phase != Phase::WAIT || m_encryptionTimer.IsPending() || m_openSends > 0 ||
        m_meetings[m_record.iteration].results < m_others.size())
    {
        return;
    }
    m_arbiter->OnOthers(m_meetings.extract(m_record.iteration).mapped().slowest);
    m_record.wait = GetNowTicks() - m_record.start - m_record.compute - m_record.transfer;
    m_phase = Phase::OVER;
    m_onIteration(m_record);
    if (m_record.iteration + 1 < m_plan.federation.iterations)
    {
        BeginIteration(m_record.iteration + 1);
    }
}

void
PartyLeader::Disconnect()
{
    m_phase = Phase::OVER;
    m_openSends = 0;
    m_encryptionTimer.Cancel();
    for (const Ptr<Connection>& other : std::exchange(m_others, {}))
    {
        other->Close();
    }
}

std::string
PartyLeader::DescribePhase() const
{
    return m_phase == Phase::COMPUTE    ? "computing"
           : m_phase == Phase::TRANSFER ? "pulling partitions"
                                        : "waiting for the other parties";
}

void
PartyLeader::AddProgress(WorkProgress& progress) const
{
    progress.sending = progress.sending || m_openSends > 0;
    progress.nextWakeUp = std::min(progress.nextWakeUp, m_encryptionTimer.GetDeadline());
    progress.messageBalance += m_balance;
}

} // namespace ns3::rdma
