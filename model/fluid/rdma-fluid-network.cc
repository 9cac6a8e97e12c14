// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-fluid-network.h"

#include "ns3/rdma-prefetch.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace ns3::rdma
{

namespace
{

/// Of rounding.
constexpr double LOAD_NOISE = 1e-9;

/// A smaller gain is left unused, or each end of a flow would stir the whole network.
constexpr double LEAST_GAIN = 1e-4;

/// Priorities can make shares chase each other. After so many divisions a link only lowers them.
constexpr uint32_t MOST_DIVISIONS = 256;

} // namespace

void
FluidNetwork::SetLink(uint32_t link, const LinkRules& rules)
{
    m_links.resize(std::max<std::size_t>(m_links.size(), link + 1));
    m_links[link].rules = rules;
    if (!m_links[link].users.empty())
    {
        Queue(link);
    }
}

void
FluidNetwork::Queue(uint32_t link)
{
    if (!std::exchange(m_links[link].isQueued, true))
    {
        m_queue.push_back(link);
    }
}

void
FluidNetwork::AddLoad(uint32_t link, double load)
{
    Link& loaded = m_links[link];
    loaded.load = loaded.users.empty() ? 0 : loaded.load + load;
    if (loaded.boundFluids > 0 || loaded.load > loaded.rules.capacity * (1 + LOAD_NOISE))
    {
        Queue(link);
    }
}

uint32_t
FluidNetwork::Start(const std::vector<LinkUse>& uses, const Precedence& precedence, Tick now)
{
    if (m_freeNumbers.empty())
    {
        m_freeNumbers.push_back(m_fluids.size());
        m_fluids.emplace_back();
        m_due.Reserve(m_fluids.size());
    }
    const uint32_t number = m_freeNumbers.back();
    m_freeNumbers.pop_back();
    Fluid& fluid = m_fluids[number];
    fluid.precedence = precedence;
    fluid.speed = 1;
    fluid.served = fluid.contended = 0;
    fluid.goal = INFINITY;
    fluid.since = now;
    for (const LinkUse& use : uses)
    {
        PrefetchObject(m_links[use.link]);
    }
    for (const LinkUse& use : uses)
    {
        auto& users = m_links[use.link].users;
        users.push_back(
            {number, static_cast<uint32_t>(fluid.seats.size()), use.load, use.connections});
        fluid.seats.push_back({use.link, static_cast<uint32_t>(users.size() - 1), use.load});
        AddLoad(use.link, use.load);
    }
    return number;
}

void
FluidNetwork::Stop(uint32_t fluid)
{
    Fluid& stopped = m_fluids[fluid];
    if (stopped.bound != NO_LINK)
    {
        --m_links[std::exchange(stopped.bound, NO_LINK)].boundFluids;
    }
    for (const Seat& seat : stopped.seats)
    {
        PrefetchObject(m_links[seat.link]);
    }
    for (const Seat& seat : stopped.seats)
    {
        auto& users = m_links[seat.link].users;
        users[seat.place] = users.back();
        m_fluids[users.back().fluid].seats[users.back().seat].place = seat.place;
        users.pop_back();
        AddLoad(seat.link, -stopped.speed * seat.load);
    }
    stopped.seats.clear();
    SetGoal(fluid, INFINITY);
    m_freeNumbers.push_back(fluid);
}

void
FluidNetwork::SetGoal(uint32_t fluid, double served)
{
    m_fluids[fluid].goal = served;
    SetDue(fluid);
}

void
FluidNetwork::SetDue(uint32_t fluid)
{
    const Fluid& flowing = m_fluids[fluid];
    // Rounding up keeps a fluid from beating its links.
    const double ticks = flowing.goal <= flowing.served
                             ? 0
                             : std::ceil((flowing.goal - flowing.served) / flowing.speed - 1e-3);
    m_due.Set(fluid, ticks < 0x1p62 ? flowing.since + static_cast<Tick>(ticks) : NEVER);
}

void
FluidNetwork::SetSpeed(uint32_t fluid, double speed, uint32_t bound, Tick now)
{
    Fluid& flowing = m_fluids[fluid];
    flowing.contended = GetContended(fluid, now);
    flowing.served = GetServed(fluid, now);
    flowing.since = now;
    if (flowing.bound != NO_LINK)
    {
        --m_links[flowing.bound].boundFluids;
    }
    if (bound != NO_LINK)
    {
        ++m_links[bound].boundFluids;
    }
    flowing.bound = bound;
    const double change = speed - std::exchange(flowing.speed, speed);
    for (const Seat& seat : flowing.seats)
    {
        AddLoad(seat.link, change * seat.load);
    }
    if (!std::exchange(flowing.isListed, true))
    {
        m_changed.push_back(fluid);
    }
}

// A fluid that another link binds asks for no more than it gets there.
void
FluidNetwork::Divide(uint32_t link, Tick now)
{
    Link& divided = m_links[link];
    divided.divisions =
        std::exchange(divided.round, m_round) == m_round ? divided.divisions + 1 : 1;
    m_claims.resize(divided.users.size());
    divided.load = 0;
    for (uint32_t i = 0; i < m_claims.size(); ++i)
    {
        const User& user = divided.users[i];
        const Fluid& fluid = m_fluids[user.fluid];
        divided.load += fluid.speed * user.load;
        m_claims[i] = {user.load * (fluid.bound == link ? 1 : fluid.speed),
                       user.connections,
                       &fluid.precedence,
                       i};
    }
    DivideLink(divided.rules, m_claims);
    for (const LinkClaim& claim : m_claims)
    {
        const User& user = divided.users[claim.number];
        const Fluid& fluid = m_fluids[user.fluid];
        const double speed = claim.grant / user.load;
        if (speed < fluid.speed * (1 - LOAD_NOISE))
        {
            SetSpeed(user.fluid, speed, link, now);
        }
        else if (fluid.bound == link && divided.divisions <= MOST_DIVISIONS)
        {
            if (speed > 1 - LOAD_NOISE)
            {
                SetSpeed(user.fluid, 1, NO_LINK, now);
            }
            else if (speed > fluid.speed * (1 + LEAST_GAIN))
            {
                SetSpeed(user.fluid, speed, link, now);
            }
        }
    }
    divided.isQueued = false;
}

const std::vector<uint32_t>&
FluidNetwork::Solve(Tick now)
{
    m_changed.clear();
    for (++m_round; !m_queue.empty(); m_queue.pop_front())
    {
        Divide(m_queue.front(), now);
    }
    for (const uint32_t fluid : m_changed)
    {
        m_fluids[fluid].isListed = false;
        SetDue(fluid);
    }
    return m_changed;
}

Tick
FluidNetwork::GetNextDue() const
{
    return m_due.GetLeastKey();
}

std::optional<uint32_t>
FluidNetwork::TakeDue(Tick now)
{
    if (GetNextDue() > now)
    {
        return std::nullopt;
    }
    const uint32_t fluid = m_due.GetLeastSlot();
    SetGoal(fluid, INFINITY);
    return fluid;
}

double
FluidNetwork::GetSpeed(uint32_t fluid) const
{
    return m_fluids[fluid].speed;
}

double
FluidNetwork::GetServed(uint32_t fluid, Tick now) const
{
    const Fluid& flowing = m_fluids[fluid];
    return flowing.served + flowing.speed * static_cast<double>(now - flowing.since);
}

double
FluidNetwork::GetContended(uint32_t fluid, Tick now) const
{
    const Fluid& flowing = m_fluids[fluid];
    const bool isHeld = flowing.speed < FULL_SPEED && m_links[flowing.bound].rules.isCongestible;
    return flowing.contended +
           (isHeld ? flowing.speed * static_cast<double>(now - flowing.since) : 0);
}

uint32_t
FluidNetwork::GetBound(uint32_t fluid) const
{
    return m_fluids[fluid].bound;
}

std::size_t
FluidNetwork::CountFluids(uint32_t link) const
{
    return m_links[link].users.size();
}

double
FluidNetwork::GetUtilisation(uint32_t link) const
{
    return m_links[link].load / m_links[link].rules.capacity;
}

} // namespace ns3::rdma
