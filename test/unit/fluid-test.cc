// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "ns3/rdma-fluid-network.h"
#include "ns3/rdma-situation.h"

#include <gtest/gtest.h>
#include <map>
#include <numeric>
#include <random>

using namespace ns3::rdma;

namespace fluid_test
{

/// @return The grants, in the order of the demands.
std::vector<double>
Divide(const LinkRules& rules, const std::vector<std::pair<double, Precedence>>& demands)
{
    std::vector<LinkClaim> claims;
    claims.reserve(demands.size());
    for (const auto& [demand, precedence] : demands)
    {
        claims.push_back({demand, 1, &precedence, static_cast<uint32_t>(claims.size())});
    }
    DivideLink(rules, claims);
    std::vector<double> grants(claims.size());
    for (const LinkClaim& claim : claims)
    {
        grants[claim.number] = claim.grant;
    }
    return grants;
}

using Grants = std::vector<double>;

TEST(LinkDivision, WhatASmallClaimLeavesIsShared)
{
    EXPECT_EQ(Divide({12}, {{12, {}}, {2, {}}, {12, {}}}), (Grants{5, 2, 5}));
}

TEST(LinkDivision, PrioritiesShareEquallyUnlessOneIsStrict)
{
    const std::vector<std::pair<double, Precedence>> demands{{12, {1}}, {12, {1}}, {8, {3}}};
    EXPECT_EQ(Divide({12}, demands), (Grants{3, 3, 6}));
    EXPECT_EQ(Divide({12, 1 << 3}, demands), (Grants{2, 2, 8}));
}

TEST(LinkDivision, JobsGoInOrderButKeepTheirLeastShare)
{
    const std::vector<std::pair<double, Precedence>> demands{{16, {3, 1, 2, 0.125}},
                                                             {16, {3, 2, 1, 0.125}}};
    EXPECT_EQ(Divide({16, 0, true}, demands), (Grants{2, 14}));
    EXPECT_EQ(Divide({16, 0, false}, demands), (Grants{8, 8}));
}

TEST(FluidNetwork, AFluidSpeedsUpWhenItsRivalEnds)
{
    FluidNetwork network;
    network.SetLink(0, {1});
    const uint32_t small = network.Start({{0, 1}}, {}, 0);
    const uint32_t large = network.Start({{0, 1}}, {}, 0);
    network.SetGoal(small, 100);
    network.SetGoal(large, 300);
    network.Solve(0);
    ASSERT_EQ(network.GetNextDue(), 200);
    EXPECT_EQ(network.TakeDue(199), std::nullopt);
    EXPECT_EQ(network.TakeDue(200), small);
    network.Stop(small);
    network.Solve(200);
    EXPECT_EQ(network.GetNextDue(), 400);
    EXPECT_DOUBLE_EQ(network.GetContended(large, 400), 100);
}

struct Flow
{
    double top;
    std::vector<uint32_t> links;
};

/// The textbook's way: all rates rise together, and each stops at a full link or at its top.
std::map<uint32_t, double>
FillProgressively(const std::map<uint32_t, Flow>& flows, std::vector<double> room)
{
    std::map<uint32_t, double> rates;
    for (double level = 0; rates.size() < flows.size();)
    {
        std::vector<double> users(room.size());
        double step = INFINITY;
        for (const auto& [number, flow] : flows)
        {
            for (const uint32_t link :
                 rates.count(number) == 0 ? flow.links : std::vector<uint32_t>())
            {
                ++users[link];
                step = std::min({step, flow.top - level, room[link] / users[link]});
            }
        }
        level += step;
        for (std::size_t link = 0; link < room.size(); ++link)
        {
            room[link] -= step * users[link];
        }
        for (const auto& [number, flow] : flows)
        {
            if (level > flow.top - 1e-9 ||
                std::any_of(flow.links.begin(), flow.links.end(), [&](uint32_t link) {
                    return room[link] < 1e-9;
                }))
            {
                rates.emplace(number, level);
            }
        }
    }
    return rates;
}

TEST(FluidNetwork, AnySequenceOfChangesEndsInMaxMinFairness)
{
    for (uint32_t seed = 0; seed < 100; ++seed)
    {
        std::mt19937 random(seed);
        std::uniform_real_distribution<double> drawRate(1, 10);
        FluidNetwork network;
        std::vector<double> capacities(3 + random() % 10);
        const auto setLink = [&](uint32_t link) {
            network.SetLink(link, {capacities[link] = drawRate(random)});
        };
        std::vector<uint32_t> links(capacities.size());
        std::iota(links.begin(), links.end(), 0);
        std::for_each(links.begin(), links.end(), setLink);
        std::map<uint32_t, Flow> flows;
        for (Tick now = 0; now < 60; ++now)
        {
            if (const uint32_t change = random() % 8; change == 0)
            {
                setLink(random() % links.size());
            }
            else if (change < 3 && !flows.empty())
            {
                network.Stop(flows
                                 .extract(std::next(flows.begin(),
                                                    static_cast<int>(random() % flows.size())))
                                 .key());
            }
            else
            {
                std::shuffle(links.begin(), links.end(), random);
                const Flow flow{
                    drawRate(random),
                    {links.begin(), links.begin() + 1 + static_cast<int>(random() % 3)}};
                std::vector<LinkUse> uses(flow.links.size());
                std::transform(flow.links.begin(),
                               flow.links.end(),
                               uses.begin(),
                               [&](uint32_t link) {
                                   return LinkUse{link, flow.top};
                               });
                flows[network.Start(uses, {}, now)] = flow;
            }
            network.Solve(now);
            for (const auto& [number, rate] : FillProgressively(flows, capacities))
            {
                ASSERT_NEAR(network.GetSpeed(number) * flows[number].top, rate, 0.002 * rate)
                    << "seed " << seed << " at " << now;
            }
        }
    }
}

constexpr LearningLimits LIMITS{1000, 1e6, 0.005};

/// @return How many runs of 100 ticks it takes, whose stretches take turns.
Tick
CountRunsUntilKnown(Contention contention, double bytes, double even, double odd)
{
    Situation situation(LIMITS, contention);
    Tick runs = 0;
    for (; !situation.IsKnown(); ++runs)
    {
        situation.AddSample(100 * runs, 100 * runs + 100, bytes, runs % 2 == 0 ? even : odd, 1);
    }
    return runs;
}

TEST(Situation, IsKnownOnceItIsSteadyOrItsLimitsAreSpent)
{
    EXPECT_EQ(CountRunsUntilKnown(Contention::NONE, 1, 1.1, 1.1), 2);
    EXPECT_EQ(CountRunsUntilKnown(Contention::LASTING, 1, 1.1, 1.1), 4);
    EXPECT_EQ(CountRunsUntilKnown(Contention::LASTING, 1, 1, 2), 16 * LIMITS.settleTime / 100);
    EXPECT_EQ(CountRunsUntilKnown(Contention::LASTING, LIMITS.bytes / 5, 1, 2), 5);
}

TEST(Situation, TwinsThatRanSideBySideProveNothing)
{
    Situation situation(LIMITS, Contention::NONE);
    situation.AddSample(0, 100, 1, 1.5, 1);
    situation.AddSample(0, 100, 1, 1.5, 1);
    EXPECT_FALSE(situation.IsKnown());
}

} // namespace fluid_test
