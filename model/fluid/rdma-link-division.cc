// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-link-division.h"

#include <algorithm>
#include <numeric>
#include <tuple>

namespace ns3::rdma
{

namespace
{

using ClaimIterator = std::vector<LinkClaim>::iterator;

/// Max-min fairness among connections.
void
FillEvenly(double capacity, ClaimIterator first, ClaimIterator last)
{
    std::sort(first, last, [](const LinkClaim& a, const LinkClaim& b) {
        return a.demand / a.connections < b.demand / b.connections;
    });
    double connections = std::accumulate(first, last, 0.0, [](double sum, const LinkClaim& claim) {
        return sum + claim.connections;
    });
    for (; first != last; ++first)
    {
        first->grant = std::min(first->demand,
                                std::max(capacity, 0.0) * first->connections /
                                    std::max(connections, first->connections));
        capacity -= first->grant;
        connections -= first->connections;
    }
}

/// Sorts claims by a key. @return One for each key, whose `number` is where its own begin.
template <typename Key>
std::vector<LinkClaim>
GroupClaims(ClaimIterator first, ClaimIterator last, Key getKey)
{
    std::stable_sort(first, last, [&](const LinkClaim& a, const LinkClaim& b) {
        return getKey(*a.precedence) < getKey(*b.precedence);
    });
    std::vector<LinkClaim> groups;
    for (auto claim = first; claim != last; ++claim)
    {
        if (groups.empty() || getKey(*groups.back().precedence) != getKey(*claim->precedence))
        {
            groups.push_back({0, 1, claim->precedence, static_cast<uint32_t>(claim - first)});
        }
        LinkClaim& group = groups.back();
        group.demand += claim->demand;
        group.precedence =
            claim->precedence->rank < group.precedence->rank ? claim->precedence : group.precedence;
    }
    return groups;
}

/// Calls `divide(grant, first, last)` for the claims of each group.
template <typename Divide>
void
DivideGroups(std::vector<LinkClaim> groups, ClaimIterator first, ClaimIterator last, Divide divide)
{
    std::sort(groups.begin(), groups.end(), [](const LinkClaim& a, const LinkClaim& b) {
        return a.number < b.number;
    });
    for (std::size_t i = 0; i < groups.size(); ++i)
    {
        divide(groups[i].grant,
               first + groups[i].number,
               i + 1 < groups.size() ? first + groups[i + 1].number : last);
    }
}

// As in Jafc, traffic of no job has an equal share, and is otherwise last.
void
FillByJob(double capacity, ClaimIterator first, ClaimIterator last)
{
    std::vector<LinkClaim> jobs =
        GroupClaims(first, last, [](const Precedence& of) { return of.job; });
    std::sort(jobs.begin(), jobs.end(), [](const LinkClaim& a, const LinkClaim& b) {
        return std::tuple(a.precedence->job == 0, a.precedence->rank, a.precedence->job) <
               std::tuple(b.precedence->job == 0, b.precedence->rank, b.precedence->job);
    });
    const double equalShare = 1 / static_cast<double>(jobs.size());
    double left = capacity;
    for (LinkClaim& job : jobs)
    {
        const Precedence& of = *job.precedence;
        job.grant =
            std::min(job.demand,
                     capacity * (of.job == 0 ? equalShare : std::min(of.minShare, equalShare)));
        left -= job.grant;
    }
    for (LinkClaim& job : jobs)
    {
        const double more = std::min(job.demand - job.grant, std::max(left, 0.0));
        job.grant += more;
        left -= more;
    }
    DivideGroups(std::move(jobs), first, last, FillEvenly);
}

} // namespace

void
DivideLink(const LinkRules& rules, std::vector<LinkClaim>& claims)
{
    if (std::all_of(claims.begin(), claims.end(), [&](const LinkClaim& claim) {
            const Precedence& first = *claims.front().precedence;
            return claim.precedence->priority == first.priority &&
                   (!rules.ranksJobs || claim.precedence->job == first.job);
        }))
    {
        FillEvenly(rules.capacity, claims.begin(), claims.end());
        return;
    }
    std::vector<LinkClaim> classes =
        GroupClaims(claims.begin(), claims.end(), [&](const Precedence& of) {
            return std::pair(!Contains(rules.strict, of.priority), -of.priority);
        });
    double left = rules.capacity;
    auto next = classes.begin();
    for (; next != classes.end() && Contains(rules.strict, next->precedence->priority); ++next)
    {
        next->grant = std::min(next->demand, left);
        left -= next->grant;
    }
    FillEvenly(left, next, classes.end());
    DivideGroups(std::move(classes),
                 claims.begin(),
                 claims.end(),
                 rules.ranksJobs ? FillByJob : FillEvenly);
}

} // namespace ns3::rdma
