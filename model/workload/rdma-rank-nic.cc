// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-rank-nic.h"

#include "ns3/rdma-hot-memory.h"
#include "ns3/rdma-job-control.h"
#include "ns3/rdma-messenger.h"
#include "ns3/rdma-threads.h"

namespace ns3::rdma
{

RankNic::RankNic(const JobPlan& plan, const Site& site, Handlers handlers)
    : m_plan(plan),
      m_rank(site.rank),
      m_nic(site.nic),
      m_replay(site.replay),
      m_host(site.host),
      m_handlers(std::move(handlers))
{
    MessagingOptions options = plan.GetSettings().messaging;
    if (plan.GetNicCount() > 1 && !plan.GetSettings().hasHostPerNic)
    {
        options.port = site.nic;
    }
    const auto onFailure = [this](uint32_t peer, CompletionStatus status) {
        Pass(m_toRank, [this, peer, status] { m_handlers.onFailure(peer, status); });
    };
    m_messenger = CreateObject<Messenger>(
        site.host,
        site.rank,
        site.directory,
        options,
        Messenger::Handlers{onFailure,
                            [this](const Envelope& envelope) { OnEarlyMessage(envelope); },
                            m_handlers.messageTrace});
    if (m_replay)
    {
        m_replay->Join(m_rank, *m_messenger, m_handlers.onLeave, [this] {
            return !m_handlers.transferTrace->IsEmpty() || !m_handlers.messageTrace->IsEmpty();
        });
    }
    if (site.host != site.rankHost)
    {
        TieHosts(site.rankHost, site.host, "a rank with several NICs");
        m_toNic = std::make_unique<Handover>(site.host);
        m_toRank = std::make_unique<Handover>(site.rankHost);
    }
}

RankNic::~RankNic()
{
    m_phases.reset();
    m_messenger->Dispose();
}

bool
RankNic::Begin()
{
    const std::vector<Ptr<Port>>& ports = m_host->GetObject<Nic>()->GetPorts();
    if (!ports.empty() && JobControl::Of(*ports.front()) != nullptr)
    {
        m_phases.emplace(m_plan, m_rank, GetCourier().GetMeter(), [this](uint32_t call) {
            const MessageTask* send = m_plan.GetCall(call).send;
            return (send != nullptr ? send->nic : 0) == m_nic
                       ? MakeCollective(call)->GetNetworkBytes()
                       : 0;
        });
    }
    return m_phases.has_value();
}

void
RankNic::Plan(const std::function<void(PhasePlanner&)>& news)
{
    if (m_phases)
    {
        Pass(m_toNic, [this, news] { news(*m_phases); });
    }
}

void
RankNic::Enter(uint64_t tag)
{
    Pass(m_toNic, [this, tag] { EnterHere(tag); });
}

bool
RankNic::TryReplay(uint64_t tag, const JobPlan::PlannedCall& call)
{
    return m_replay &&
           m_replay->Enter(m_rank,
                           tag,
                           call.form,
                           {&call.task->call, &m_plan.GetGroup(call), call.algorithm, call.tuning});
}

void
RankNic::EnterHere(uint64_t tag)
{
    const JobPlan::PlannedCall call = m_plan.GetCall(m_plan.GetCallOf(tag));
    const MessageTask* send = call.send;
    if (send == nullptr)
    {
        if (!TryReplay(tag, call))
        {
            GetCollective(tag)->Enter();
        }
        return;
    }
    const uint32_t sender = m_plan.GetGroup(call).GetJobRank(0);
    if (sender != m_rank)
    {
        GetCollective(tag)->Enter();
        if (send->waitsForReceive)
        {
            m_messenger->Put({tag, 0, sender, 0, EnvelopeKind::NOTICE});
        }
    }
    else if (uint32_t& sent = m_peers[*send->peer].sent; send->waitsForReceive)
    {
        m_messenger->Put(
            {tag, 0, *send->peer, sent % (1U << Envelope::LABEL_BITS), EnvelopeKind::NOTICE});
    }
    else
    {
        ++sent;
        GetCollective(tag)->Enter();
    }
}

void
RankNic::OnEarlyMessage(const Envelope& envelope)
{
    if (envelope.tag >= FIRST_PART_TAG)
    {
        return;
    }
    const JobPlan::PlannedCall call = m_plan.GetCall(m_plan.GetCallOf(envelope.tag));
    if (call.send == nullptr)
    {
        if (call.algorithm->ActsEarly())
        {
            GetCollective(envelope.tag)->Open();
        }
        return;
    }
    if (*call.send->peer != m_rank)
    {
        GetCollective(envelope.tag)->Enter();
        return;
    }
    PeerOrder& peer = m_peers[envelope.peer];
    if (call.send->waitsForReceive)
    {
        peer.notices.push(envelope);
    }
    else
    {
        ++peer.arrived;
        Offer(envelope.tag);
    }
    while (!peer.notices.empty() &&
           peer.notices.front().label == peer.arrived % (1U << Envelope::LABEL_BITS))
    {
        const uint64_t tag = peer.notices.front().tag;
        peer.notices.pop();
        Offer(tag);
    }
}

void
RankNic::Offer(uint64_t tag) const
{
    Pass(m_toRank, [this, tag] { m_handlers.onOffer(tag); });
}

Ptr<Collective>
RankNic::MakeCollective(uint64_t tag)
{
    const JobPlan::PlannedCall call = m_plan.GetCall(m_plan.GetCallOf(tag));
    const Group& group = m_plan.GetGroup(call);
    const auto onLeave = [this, tag] {
        Pass(m_toRank,
             [this,
              tag,
              hasInvited = m_collectives.at(tag)->HasInvited(),
              end = m_messenger->GetEmptyTime(tag)] { m_handlers.onLeave(tag, hasInvited, end); });
    };
    Ptr<Collective> collective = [&] {
        const Threads::Lock
            lock; // All ranks share the prototype, and a copy counts a reference to it.
        return call.algorithm->Fork();
    }();
    const Threads::Lock lock(*collective);
    collective->Prepare({&call.task->call,
                         &group,
                         group.FindRank(m_rank),
                         tag,
                         PeekPointer(m_messenger),
                         m_handlers.transferTrace,
                         onLeave,
                         [this, tag] { m_lastClosed = m_collectives.extract(tag).mapped(); },
                         *call.tuning});
    return collective;
}

Ptr<Collective>
RankNic::GetCollective(uint64_t tag)
{
    Ptr<Collective>& collective = m_collectives[tag];
    collective = collective ? collective : MakeCollective(tag);
    m_hasHadSeveralCalls = m_hasHadSeveralCalls || m_collectives.size() > 1;
    return collective;
}

void
RankNic::Disconnect()
{
    if (m_replay)
    {
        m_replay->Disconnect(m_rank);
    }
    m_messenger->Disconnect();
    if (m_toNic)
    {
        m_toNic->Clear();
        m_toRank->Clear();
    }
}

const Courier&
RankNic::GetCourier() const
{
    return m_messenger->GetCourier();
}

Messenger&
RankNic::GetMessenger() const
{
    return *m_messenger;
}

void
RankNic::ListHotMemory(HotMemory& hot) const
{
    hot.AddRange(this, &m_toRank);
}

bool
RankNic::IsBusy() const
{
    return m_messenger->IsBusy() || (m_replay && m_replay->IsBusy(m_rank)) ||
           (m_toNic && !(m_toNic->IsEmpty() && m_toRank->IsEmpty()));
}

double
RankNic::GetSentBytes() const
{
    return m_replay ? static_cast<double>(GetCourier().GetCompletedBytes()) +
                          m_replay->GetSentBytes(m_rank)
                    : static_cast<double>(GetCourier().GetAckedBytes());
}

} // namespace ns3::rdma
