// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-job-replay.h"

#include "rdma-replayed-call.h"

#include "ns3/rdma-messenger.h"
#include "ns3/rdma-scheduled-collective.h"

namespace ns3::rdma
{

JobReplay::JobReplay(const Ptr<Coordinator>& coordinator, uint32_t ranks)
    : m_coordinator(coordinator),
      m_messengers(ranks),
      m_members(ranks),
      m_hot(ranks),
      m_model(coordinator->GetFabric(), m_messengers)
{
}

JobReplay::~JobReplay() = default;

void
JobReplay::Join(uint32_t rank,
                Messenger& messenger,
                LeaveHandler onLeave,
                std::function<bool()> isWatched)
{
    m_messengers.at(rank) = &messenger;
    m_members.at(rank).onLeave = std::move(onLeave);
    m_members.at(rank).isWatched = std::move(isWatched);
    m_hot.Place(rank, messenger.GetCourier().GetDirectory().ranks[rank].node);
}

// Only a schedule is sure to need no clock of its own. With a root, some ranks may be done before
// others enter, except where one message waits for its receiver.
JobReplay::Form
JobReplay::MakeForm(const CallSpec& spec)
{
    if (!m_isWatched)
    {
        m_isWatched = std::any_of(m_members.begin(), m_members.end(), [](const Member& member) {
            return member.isWatched();
        });
    }
    const Call& call = *spec.call;
    const bool isMessage = call.kind == CollectiveKind::SEND_RECEIVE;
    if (*m_isWatched || spec.group->GetSize() == 1 || spec.algorithm->ActsEarly() ||
        dynamic_cast<const ScheduledCollective*>(spec.algorithm) == nullptr ||
        (isMessage ? call.isBuffered || !m_messengers.front()->IsLarge(call.bytes)
                   : HasRoot(call.kind)))
    {
        return {true};
    }
    CallModel::Estimate& estimate = m_model.Find(spec);
    if (estimate.timing == nullptr || (isMessage && !estimate.timing->invited[1 - call.root]))
    {
        return {true};
    }
    return {true,
            &estimate,
            &m_lineages.try_emplace(spec.group->GetNumber(), Lineage{m_coordinator->TakeNumber()})
                 .first->second};
}

bool
JobReplay::Enter(uint32_t rank, uint64_t tag, uint32_t form, const CallSpec& spec)
{
    m_forms.resize(std::max<std::size_t>(m_forms.size(), form + 1));
    Form& known = m_forms[form];
    known = known.isKnown ? known : MakeForm(spec);
    if (known.estimate == nullptr)
    {
        return false;
    }
    std::unique_ptr<ReplayedCall>& call = m_calls[tag];
    if (!call)
    {
        call = std::make_unique<ReplayedCall>(*this, tag, *known.estimate, *known.lineage);
    }
    m_members[rank].calls.push_back(call.get());
    call->Enter(spec.group->FindRank(rank));
    return true;
}

void
JobReplay::Retire(uint64_t tag)
{
    const auto call = m_calls.find(tag);
    m_retired = std::move(call->second);
    m_calls.erase(call);
}

void
JobReplay::Disconnect(uint32_t rank)
{
    for (ReplayedCall* call : m_members[rank].calls)
    {
        call->Cancel();
    }
}

HotRanks&
JobReplay::GetHotRanks()
{
    return m_hot;
}

void
JobReplay::ListHotMemory(uint32_t rank, HotMemory& hot) const
{
    hot.Add(m_members[rank]);
    hot.AddFront(m_members[rank].calls);
}

bool
JobReplay::IsBusy(uint32_t rank) const
{
    const std::vector<ReplayedCall*>& calls = m_members[rank].calls;
    return std::any_of(calls.begin(), calls.end(), [](const ReplayedCall* call) {
        return call->IsActive();
    });
}

double
JobReplay::GetSentBytes(uint32_t rank) const
{
    return m_members[rank].sentBytes;
}

} // namespace ns3::rdma
