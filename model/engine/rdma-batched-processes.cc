// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-batched-simulator-impl.h"

#include "ns3/rdma-setup-error.h"

#include <algorithm>
#include <cstring>
#include <exception>

namespace ns3::rdma
{

/// Heads each letter. Merged over all processes, it decides the next step of each.
struct BatchedSimulatorImpl::Outlook
{
    std::array<Tick, 2> earliest; ///< By side, with what is in the letters.
    Tick nextGlobal;
    Tick now;
    bool stops;
};

BatchedSimulatorImpl::Outlook
BatchedSimulatorImpl::Exchange()
{
    const EventKey next = m_global.events.GetNextKey();
    Outlook outlook{{m_sides[0].GetEarliest(), m_sides[1].GetEarliest()},
                    next == NO_EVENT ? NEVER : std::min(next.time, NEVER - 1),
                    g_lane.now,
                    m_stop};
    m_outgoing.resize(Processes::GetCount());
    for (Processes::Letter& letter : m_outgoing)
    {
        letter.resize(sizeof(Outlook));
    }
    if (m_mail)
    {
        m_mail->Collect(m_outgoing, [&](uint32_t node, Tick arrival) {
            Tick& earliest = outlook.earliest[GetPartition(node).side];
            earliest = std::min(earliest, arrival);
        });
    }
    for (Processes::Letter& letter : m_outgoing)
    {
        std::memcpy(letter.data(), &outlook, sizeof(Outlook));
    }
    Processes::Exchange(m_outgoing, m_incoming);

    // The other side of a leapfrog is behind the clock, and so may be its frames.
    const Tick now = std::exchange(g_lane.now, 0);
    for (const Processes::Letter& letter : m_incoming)
    {
        if (letter.empty())
        {
            continue;
        }
        Outlook other{};
        std::memcpy(&other, letter.data(), sizeof(Outlook));
        outlook = {{std::min(outlook.earliest[0], other.earliest[0]),
                    std::min(outlook.earliest[1], other.earliest[1])},
                   std::min(outlook.nextGlobal, other.nextGlobal),
                   std::max(outlook.now, other.now),
                   outlook.stops || other.stops};
        if (letter.size() > sizeof(Outlook))
        {
            g_lane.context = Simulator::NO_CONTEXT;
            m_mail->Deliver(letter.data() + sizeof(Outlook), letter.data() + letter.size());
        }
    }
    g_lane.now = std::max(now, outlook.now);
    return outlook;
}

// What is sent at an instant arrives later, so each process gets through it alone.
void
BatchedSimulatorImpl::RunInstant(Tick time)
{
    while (!m_stop && m_global.events.GetNextKey() < NO_EVENT &&
           std::min(m_global.events.GetNextKey().time, NEVER - 1) <= time)
    {
        RunGlobalEvent();
    }
}

void
BatchedSimulatorImpl::RunWithOthers()
{
    std::exception_ptr failure;
    const auto attempt = [&](const auto& step) {
        try
        {
            step();
        }
        catch (const SetupError&)
        {
            failure = std::current_exception();
            m_stop = true;
            m_isInWindow = false;
        }
    };
    bool isAhead = false;
    for (Outlook all = Exchange(); !all.stops; all = Exchange())
    {
        const Tick earliest = std::min(all.earliest[0], all.earliest[1]);
        isAhead = earliest < all.nextGlobal;
        if (isAhead)
        {
            attempt([&] {
                RunWindow(all.earliest,
                          all.nextGlobal < NEVER ? EventKey{all.nextGlobal, 0} : NO_EVENT);
            });
        }
        else if (all.nextGlobal < NEVER)
        {
            RunInstant(all.nextGlobal);
        }
        else
        {
            break;
        }
    }
    if (isAhead)
    {
        attempt([&] { failure ? void() : CatchUp(m_windowEnd); });
        Exchange();
    }
    Processes::SetUpTogether([&] { failure ? std::rethrow_exception(failure) : void(); });
}

} // namespace ns3::rdma
