// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_FLUID_NETWORK_H
#define RDMA_FLUID_NETWORK_H

#include "rdma-link-division.h"

#include "ns3/rdma-ticks.h"
#include "ns3/rdma-winner-tree.h"

#include <boost/container/small_vector.hpp>
#include <deque>
#include <optional>
#include <vector>

namespace ns3::rdma
{

/// What a fluid puts on one link.
struct LinkUse
{
    uint32_t link;
    double load; ///< Bytes per tick, at full speed.
    double connections{1};
};

/**
 * @ingroup gpu-rdma
 * Fluids that share links. Each has a speed from 0 to 1, which scales its load on all of them, and
 * is served so many ticks of work in a tick. The caller has the clock.
 *
 * Each fluid that is held back is bound by one link. A change divides only the links that it
 * overloads or relieves, and then those that this affects, which ends in max-min fairness.
 */
class FluidNetwork
{
  public:
    static constexpr uint32_t NO_LINK = UINT32_MAX;

    /// A slower fluid has met contention.
    static constexpr double FULL_SPEED = 0.98;

    /// Adds a link, or changes one. Speeds follow at the next Solve(), as after Start() and Stop().
    void SetLink(uint32_t link, const LinkRules& rules);

    /// @param uses Each link once. @return The fluid's number, which is used again after Stop().
    uint32_t Start(const std::vector<LinkUse>& uses, const Precedence& precedence, Tick now);

    void Stop(uint32_t fluid);

    /// Sets how much a fluid is to have been served when TakeDue() gives it. It may be infinite.
    void SetGoal(uint32_t fluid, double served);

    /// @return The fluids whose speed has changed.
    const std::vector<uint32_t>& Solve(Tick now);

    /// @return When a fluid next reaches its goal at the present speeds, or NEVER.
    Tick GetNextDue() const;

    /// @return A fluid that has reached its goal. It flows on, with none.
    std::optional<uint32_t> TakeDue(Tick now);

    double GetSpeed(uint32_t fluid) const;
    double GetServed(uint32_t fluid, Tick now) const;

    /// @return The part of that in which a congestible link held it back.
    double GetContended(uint32_t fluid, Tick now) const;

    /// @return The link that holds it back, or NO_LINK.
    uint32_t GetBound(uint32_t fluid) const;

    std::size_t CountFluids(uint32_t link) const;

    /// @return The share of its capacity that a link carries.
    double GetUtilisation(uint32_t link) const;

    /// Calls `visit(other)` for the fluids on each of its links that is fuller than a share.
    template <typename Visitor>
    void ForEachRival(uint32_t fluid, double share, Visitor visit) const
    {
        for (const Seat& seat : m_fluids[fluid].seats)
        {
            const Link& link = m_links[seat.link];
            if (link.users.size() > 1 && link.load > share * link.rules.capacity)
            {
                for (const User& user : link.users)
                {
                    if (user.fluid != fluid)
                    {
                        visit(user.fluid);
                    }
                }
            }
        }
    }

  private:
    struct Seat
    {
        uint32_t link;
        uint32_t place; ///< Among its users.
        double load;
    };

    struct User
    {
        uint32_t fluid;
        uint32_t seat;
        double load;
        double connections;
    };

    struct Fluid
    {
        std::vector<Seat> seats;
        Precedence precedence;
        double speed{1};
        double served{0}; ///< By `since`, as is the next.
        double contended{0};
        double goal{0};
        Tick since{0};
        uint32_t bound{NO_LINK};
        bool isListed{false}; ///< In m_changed.
    };

    struct alignas(64) Link
    {
        LinkRules rules;
        boost::container::small_vector<User, 2> users;
        double load{0};
        uint32_t boundFluids{0};
        uint32_t divisions{0}; ///< In the Solve() with the next number.
        uint32_t round{0};
        bool isQueued{false};
    };

    void AddLoad(uint32_t link, double load);
    void Queue(uint32_t link);
    void Divide(uint32_t link, Tick now);
    void SetSpeed(uint32_t fluid, double speed, uint32_t bound, Tick now);
    void SetDue(uint32_t fluid);

    std::vector<Link> m_links;
    std::vector<Fluid> m_fluids;
    std::vector<uint32_t> m_freeNumbers;
    std::deque<uint32_t> m_queue;
    std::vector<uint32_t> m_changed;
    std::vector<LinkClaim> m_claims;
    mutable WinnerTree m_due; ///< By fluid.
    uint32_t m_round{0};
};

} // namespace ns3::rdma

#endif // RDMA_FLUID_NETWORK_H
