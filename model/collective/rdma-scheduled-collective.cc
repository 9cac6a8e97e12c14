// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-scheduled-collective.h"

#include "ns3/uinteger.h"

namespace ns3::rdma
{

void
Schedule::Add(const Step& step)
{
    Add(1, [step](uint32_t /* index */) { return step; });
}

void
Schedule::Add(uint32_t count, Generator generator, uint32_t period)
{
    m_runs.push_back({m_size, std::min(count, period), std::move(generator)});
    m_size += count;
}

void
Schedule::AddPeersTo(std::set<uint32_t>& peers) const
{
    for (const Run& run : m_runs)
    {
        for (uint32_t i = 0; i < run.period; ++i)
        {
            peers.insert(run.generator(i).peer);
        }
    }
}

uint32_t
Schedule::GetSize() const
{
    return m_size;
}

Step
Schedule::Get(uint32_t index) const
{
    const Run& run =
        *(std::upper_bound(m_runs.begin(),
                           m_runs.end(),
                           index,
                           [](uint32_t wanted, const Run& later) { return wanted < later.first; }) -
          1);
    return run.generator(index - run.first);
}

NS_OBJECT_ENSURE_REGISTERED(ScheduledCollective);

TypeId
ScheduledCollective::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::rdma::ScheduledCollective")
            .SetParent<SlicedCollective>()
            .SetGroupName("GpuRdma")
            .AddAttribute("Window",
                          "The most slices that a rank works on in each channel, which bounds its "
                          "memory. A library may allow fewer.",
                          UintegerValue(64),
                          MakeUintegerAccessor(&ScheduledCollective::m_window),
                          MakeUintegerChecker<uint32_t>(1, MAX_SLICES));
    return tid;
}

void
ScheduledCollective::OnPrepare()
{
    if (GetRankCount() == 1)
    {
        return;
    }
    const Shape shape = GetShape();
    m_parts = shape.channels * shape.slices;
    m_unfinishedParts = m_parts;
    for (uint32_t channel = 0; channel < shape.channels; ++channel)
    {
        m_schedules.push_back(MakeSchedule(channel));
    }
}

uint32_t
ScheduledCollective::CountPaths() const
{
    return GetRankCount() > 1 ? GetShape().channels : 1;
}

uint32_t
ScheduledCollective::CountLanes() const
{
    return std::max<uint32_t>(1, m_schedules.size());
}

std::set<uint32_t>
ScheduledCollective::ListPeers() const
{
    std::set<uint32_t> peers;
    for (uint32_t channel = 0; GetRankCount() > 1 && channel < CountPaths(); ++channel)
    {
        MakeSchedule(channel).AddPeersTo(peers);
    }
    peers.erase(peers.lower_bound(Transfer::SWITCH), peers.end());
    return peers;
}

Piece
ScheduledCollective::GetPiece(const Step& step, uint32_t part) const
{
    const bool isResult =
        GetCall().kind == CollectiveKind::ALL_TO_ALL && step.action != Transfer::Action::SEND;
    return {isResult ? RankBuffer::RESULT : RankBuffer::DATA, step.blocks, part, m_parts};
}

std::optional<uint64_t>
ScheduledCollective::GetNetworkBytes() const
{
    uint64_t bytes = 0;
    for (uint32_t channel = 0; channel < m_schedules.size(); ++channel)
    {
        for (uint32_t i = 0; i < m_schedules[channel].GetSize(); ++i)
        {
            if (const Step step = m_schedules[channel].Get(i);
                step.action == Transfer::Action::SEND &&
                (step.peer < Transfer::SWITCH ? IsRemote(step.peer) : IsRemoteSwitch(step.peer)))
            {
                bytes += GetBytes({RankBuffer::DATA,
                                   step.blocks,
                                   channel,
                                   static_cast<uint32_t>(m_schedules.size())});
            }
        }
    }
    return AddFlags(GetTuning().protocol, bytes);
}

void
ScheduledCollective::OnEnter()
{
    const auto channels = static_cast<uint32_t>(m_schedules.size());
    for (uint32_t channel = 0; channel < channels; ++channel)
    {
        for (uint32_t i = 0; i < m_schedules[channel].GetSize(); ++i)
        {
            if (const Step step = m_schedules[channel].Get(i);
                step.action != Transfer::Action::SEND && step.peer < Transfer::SWITCH)
            {
                // The largest slice is the first or the last.
                Expect(step.peer, GetPiece(step, channel));
                Expect(step.peer, GetPiece(step, m_parts - channels + channel));
            }
        }
    }
    const uint32_t window =
        GetTuning().window > 0 ? std::min(GetTuning().window, m_window) : m_window;
    for (uint32_t part = 0; part < std::min(m_parts, window * channels); ++part)
    {
        m_strands.push_back({part});
    }
    for (Strand& strand : m_strands)
    {
        Advance(strand);
    }
    if (m_parts == 0)
    {
        Finish();
    }
}

ScheduledCollective::Strand&
ScheduledCollective::GetStrand(uint32_t part)
{
    return m_strands[part % m_strands.size()];
}

bool
ScheduledCollective::TakeEarly(const Strand& strand)
{
    const auto early = m_early.find({strand.current.peer, strand.part});
    return early != m_early.end() && m_early.extract(early);
}

/// @return Whether that is over at once.
bool
ScheduledCollective::StoreCurrent(Strand& strand)
{
    strand.wait = Strand::Wait::STORE;
    return Store(strand.current.peer,
                 strand.part,
                 GetPiece(strand.current, strand.part),
                 strand.current.action);
}

void
ScheduledCollective::Advance(Strand& strand)
{
    const Schedule& schedule = m_schedules[strand.part % m_schedules.size()];
    while (true)
    {
        const bool isAtEnd = strand.step == schedule.GetSize();
        if (strand.openSends > 0 && (isAtEnd || strand.current.endsRound))
        {
            strand.wait = Strand::Wait::SENDS;
            return;
        }
        if (isAtEnd)
        {
            if (--m_unfinishedParts == 0)
            {
                Finish();
                OnLastStep();
            }
            strand = {static_cast<uint32_t>(strand.part + m_strands.size())};
            if (strand.part >= m_parts)
            {
                strand.wait = Strand::Wait::OVER;
                return;
            }
            continue;
        }
        strand.current = schedule.Get(strand.step++);
        if (strand.current.action == Transfer::Action::SEND)
        {
            ++strand.openSends;
            const Piece piece = GetPiece(strand.current, strand.part);
            strand.current.peer < Transfer::SWITCH
                ? Send(strand.current.peer, strand.part, piece)
                : SendToSwitch(strand.current.peer, strand.part, piece);
            continue;
        }
        strand.wait = Strand::Wait::DATA;
        if (!TakeEarly(strand) || !StoreCurrent(strand))
        {
            return;
        }
    }
}

void
ScheduledCollective::OnReceive(uint32_t peer, uint32_t label)
{
    Strand* strand = m_strands.empty() ? nullptr : &GetStrand(label);
    if (strand == nullptr || strand->wait != Strand::Wait::DATA || strand->part != label ||
        strand->current.peer != peer)
    {
        m_early.emplace(peer, label);
    }
    else if (StoreCurrent(*strand))
    {
        Advance(*strand);
    }
}

void
ScheduledCollective::OnStored(uint32_t /* peer */, uint32_t label)
{
    Advance(GetStrand(label));
}

void
ScheduledCollective::OnSendComplete(uint32_t /* peer */, uint32_t label)
{
    Strand& strand = GetStrand(label);
    if (--strand.openSends == 0 && strand.wait == Strand::Wait::SENDS)
    {
        Advance(strand);
    }
}

} // namespace ns3::rdma
