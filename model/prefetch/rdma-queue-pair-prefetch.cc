// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

// The arriving frames and the rotation say which queue pairs are next. Each pointer of theirs is
// followed a packet or two after the one before it. So the waits overlap with the work, and few
// lines are on their way at once, beyond which some processors drop prefetches.

#include "rdma-prefetcher.h"

#include "ns3/rdma-requester.h"

namespace ns3::rdma
{

namespace
{

/// How many arriving frames ahead each step is taken.
constexpr uint32_t NUMBER_LEAD = 7;
constexpr uint32_t QUEUE_PAIR_LEAD = 5;
constexpr uint32_t REQUESTER_LEAD = 3;
constexpr uint32_t LAST_LEAD = 1;

/// Of a QueuePairBase, and of what QueuePair adds, a packet touches about so much.
constexpr std::size_t BASE_BYTES = 128;
constexpr std::size_t ANSWER_BYTES = 48;
constexpr std::size_t DATA_BYTES = 136;

} // namespace

/// @param place Among the frames on their way to the port, as in the next two.
void
Prefetcher::FetchNumber(const Port& port, uint32_t place) const
{
    if (place < port.m_inbound.GetSize())
    {
        PrefetchLine(&m_nic->GetShortcut(port.m_inbound[place].frame.destinationQp));
    }
}

void
Prefetcher::FetchQueuePair(const Port& port, uint32_t place) const
{
    if (const QueuePairBase* base = place < port.m_inbound.GetSize()
                                        ? m_nic->Find(port.m_inbound[place].frame.destinationQp)
                                        : nullptr)
    {
        PrefetchBytes<BASE_BYTES>(base);
        port.m_inbound[place].frame.IsData() ? PrefetchBytes<DATA_BYTES>(FindDerivedPart(base))
                                             : PrefetchBytes<ANSWER_BYTES>(FindDerivedPart(base));
    }
}

/// @return The requester that a frame answers, if any.
const Requester*
Prefetcher::FindAnswered(const Port& port, uint32_t place) const
{
    if (place >= port.m_inbound.GetSize() || port.m_inbound[place].frame.IsData())
    {
        return nullptr;
    }
    const QueuePairBase* base = m_nic->Find(port.m_inbound[place].frame.destinationQp);
    return base != nullptr && typeid(*base) == typeid(QueuePair)
               ? static_cast<const QueuePair*>(base)->m_requester.get()
               : nullptr;
}

void
Prefetcher::FetchRequester(const Port& port, uint32_t place) const
{
    if (const Requester* requester = FindAnswered(port, place))
    {
        PrefetchObject(*requester);
    }
}

void
Prefetcher::FetchForAnswer(const Port& port, uint32_t place) const
{
    if (const Requester* requester = FindAnswered(port, place))
    {
        FetchControl(*requester);
    }
}

void
Prefetcher::FetchForSending(const Sender& sender)
{
    if (typeid(sender) == typeid(Requester))
    {
        const auto& requester = static_cast<const Requester&>(sender);
        PrefetchBytes<BASE_BYTES>(&requester.m_queuePair);
        PrefetchLine(&requester.m_queuePair.m_rateLimit);
        FetchControl(requester);
    }
}

void
Prefetcher::FetchControl(const Requester& requester)
{
    constexpr std::size_t CONTROL_BYTES = 96;
    constexpr std::size_t ALGORITHM_BYTES = 168;
    PrefetchBytes<CONTROL_BYTES>(requester.m_control);
    PrefetchBytes<ALGORITHM_BYTES>(FindDerivedPart(requester.m_control));
}

void
Prefetcher::OnReceive(const Port& port)
{
    FetchNumber(port, NUMBER_LEAD);
    FetchQueuePair(port, QUEUE_PAIR_LEAD);
    FetchRequester(port, REQUESTER_LEAD);
    FetchForAnswer(port, LAST_LEAD);
}

void
Prefetcher::OnSend(const Arbiter::Rotation& rotation)
{
    const Arbiter::Seat& second = *rotation.next->m_after;
    FetchForSending(second.m_sender);
    PrefetchBytes<sizeof(Requester)>(&second.m_after->m_sender);
    PrefetchObject(*second.m_after->m_after);
}

// The steps that packets before this turn would have taken.
void
Prefetcher::Scout()
{
    for (const std::unique_ptr<Arbiter>& arbiter : m_nic->chooser.m_network)
    {
        const auto catchUp = [&](auto step, uint32_t lead) {
            for (uint32_t place = 0; place <= lead; ++place)
            {
                (this->*step)(arbiter->GetPort(), place);
            }
        };
        const Arbiter::Seat* next = arbiter->m_rotations[DEFAULT_PRIORITY].next;
        catchUp(&Prefetcher::FetchNumber, NUMBER_LEAD);
        catchUp(&Prefetcher::FetchQueuePair, QUEUE_PAIR_LEAD);
        if (next != nullptr)
        {
            PrefetchBytes<sizeof(Requester)>(&next->m_sender);
            PrefetchBytes<sizeof(Requester)>(&next->m_after->m_sender);
            PrefetchObject(*next->m_after->m_after);
        }
        catchUp(&Prefetcher::FetchRequester, REQUESTER_LEAD);
        if (next != nullptr)
        {
            FetchForSending(next->m_sender);
        }
        catchUp(&Prefetcher::FetchForAnswer, LAST_LEAD);
    }
}

} // namespace ns3::rdma
