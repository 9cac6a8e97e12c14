// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-federated-helper.h"

#include "rdma-job-numbers.h"
#include "rdma-work-memory.h"

#include "ns3/rdma-federated-worker.h"
#include "ns3/rdma-ip-device.h"
#include "ns3/rdma-link.h"
#include "ns3/rdma-setup-error.h"

namespace ns3::rdma
{

namespace
{

void
CheckParty(const Party& party, const Federation& federation)
{
    const auto refuse = [&](const auto&... parts) {
        throw SetupError("party \"", party.name, "\" ", parts...);
    };
    if (party.workers == 0 || party.workers > FederatedHelper::MAX_WORKERS)
    {
        refuse("needs 1 to ", FederatedHelper::MAX_WORKERS, " workers");
    }
    if (party.compute.empty() || party.dataBytes.empty())
    {
        refuse("needs a compute time and a data size");
    }
    const auto [shortest, longest] =
        std::minmax_element(party.compute.begin(), party.compute.end());
    if (std::min(*shortest, party.jitter).IsStrictlyNegative() ||
        (*longest + party.jitter).GetDays() * federation.iterations > MAX_RUN_DAYS)
    {
        refuse("has a negative time, or computes for longer than the limit of ",
               MAX_RUN_DAYS,
               " days");
    }
    if (*std::max_element(party.dataBytes.begin(), party.dataBytes.end()) > MAX_MESSAGE_BYTES ||
        !(static_cast<double>(party.resultBytes) * federation.encryptionFactor <=
          MAX_MESSAGE_BYTES))
    {
        refuse("has data or an encrypted result over the limit of 1 PiB");
    }
    if (const auto rate = static_cast<double>(party.encryptionRate.GetBitRate());
        rate > 0 && 8 * static_cast<double>(party.resultBytes) / rate * federation.iterations >
                        Days(MAX_RUN_DAYS).GetSeconds())
    {
        refuse("encrypts for longer than the limit of ", MAX_RUN_DAYS, " days");
    }
}

void
CheckWan(const WanLink& wan)
{
    if (wan.rate.GetBitRate() == 0 || !wan.delay.IsStrictlyPositive() ||
        wan.delay > Seconds(MAX_LINK_DELAY_SECONDS) || !(wan.lossRate >= 0 && wan.lossRate <= 1))
    {
        throw SetupError("the wide-area link needs a rate above 0, a delay above 0 and up to ",
                         MAX_LINK_DELAY_SECONDS,
                         " s, and a loss rate from 0 to 1");
    }
    if (wan.upAt && (!wan.downAt || *wan.upAt < *wan.downAt))
    {
        throw SetupError("the wide-area link cannot come up before it goes down");
    }
}

} // namespace

FederatedHelper::FederatedHelper(Federation federation)
    : m_federation(std::move(federation))
{
    const Federation& job = m_federation;
    if (job.parties.empty() || job.parties.size() > MAX_PARTIES)
    {
        throw SetupError("a federated job needs 1 to ", MAX_PARTIES, " parties");
    }
    if (job.iterations == 0 || job.iterations > JobPlan::MAX_ITERATIONS || job.queryBytes == 0 ||
        !(job.encryptionFactor >= 1) || job.start.IsStrictlyNegative())
    {
        throw SetupError("a federated job needs 1 to ",
                         JobPlan::MAX_ITERATIONS,
                         " iterations, a start from 0 on, and a query size and an encryption "
                         "factor of at least 1");
    }
    std::set<std::string> names;
    for (const Party& party : job.parties)
    {
        CheckParty(party, job);
        CheckWan(party.wan.value_or(job.wan));
        if (!names.insert(party.name).second)
        {
            throw SetupError("two parties are named \"", party.name, "\"");
        }
    }
    if (const TypeId transport = job.rpc.Create<RpcStack>()->GetTransport(job.transport);
        job.hasArbiter && transport != VerbsTransport::GetTypeId())
    {
        throw SetupError(
            "the arbiter limits queue pairs, so it needs RDMA over rocev2, infiniband or uet");
    }
}

const Federation&
FederatedHelper::GetFederation() const
{
    return m_federation;
}

const std::string&
FederatedHelper::GetName() const
{
    return m_federation.name;
}

Time
FederatedHelper::GetStartTime() const
{
    return m_federation.start;
}

ApplicationContainer
FederatedHelper::Install(const NodeContainer& hosts) const
{
    IpDevice::CheckIsOneProcess();
    const auto plan = std::make_shared<FederationPlan>(
        FederationPlan{m_federation, m_federation.rpc.Create<RpcStack>(), {}, {}});
    uint16_t& number = plan->federation.number;
    number = number != NO_JOB ? number : FindNextJobNumber();
    std::vector<uint32_t> firstHosts{0};
    for (const Party& party : m_federation.parties)
    {
        plan->workers.emplace_back(party.workers);
        plan->leaders.emplace_back();
        firstHosts.push_back(firstHosts.back() + party.workers);
    }
    if (hosts.GetN() != firstHosts.back() ||
        std::set(hosts.Begin(), hosts.End()).size() != hosts.GetN())
    {
        throw SetupError("job \"", GetName(), "\" needs ", firstHosts.back(), " different hosts");
    }
    RequireMemory(ListMemoryUses(m_federation, TimeStep(1)));
    const uint32_t parties = m_federation.parties.size();
    for (uint32_t a = 0; a < parties; ++a)
    {
        for (uint32_t b = a + 1; b < parties; ++b)
        {
            WanTransport::Join(hosts.Get(firstHosts[a]),
                               hosts.Get(firstHosts[b]),
                               m_federation.parties[a].wan.value_or(m_federation.wan),
                               m_federation.parties[b].wan.value_or(m_federation.wan));
        }
    }
    ApplicationContainer workers;
    for (uint32_t party = 0; party < parties; ++party)
    {
        for (uint32_t host = firstHosts[party]; host < firstHosts[party + 1]; ++host)
        {
            const auto worker = CreateObject<FederatedWorker>();
            worker->SetStartTime(m_federation.start);
            hosts.Get(host)->AddApplication(worker);
            worker->Join(plan, party, host - firstHosts[party]);
            workers.Add(worker);
            const Ptr<Nic> nic = hosts.Get(host)->GetObject<Nic>();
            nic->UsePriority(nic->GetPriority());
        }
    }
    AssignStreams(workers, GetFirstJobStream(number));
    return workers;
}

int64_t
FederatedHelper::AssignStreams(const ApplicationContainer& workers, int64_t stream)
{
    int64_t next = stream;
    for (auto worker = workers.Begin(); worker != workers.End(); ++worker)
    {
        next += DynamicCast<FederatedWorker>(*worker)->AssignWorkerStreams(next);
    }
    return next - stream;
}

} // namespace ns3::rdma
