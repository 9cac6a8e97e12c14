// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "ns3/rdma-crew.h"
#include "ns3/rdma-share-trial.h"
#include "ns3/rdma-work-split.h"

#include <algorithm>
#include <gtest/gtest.h>
#include <numeric>
#include <random>

using namespace ns3::rdma;

TEST(WorkSplit, DealsOutEveryItemAndAboutEqualWeights)
{
    std::mt19937 random(1);
    for (int trial = 0; trial < 500; ++trial)
    {
        std::vector<uint32_t> weights(1 + random() % 300);
        std::generate(weights.begin(), weights.end(), [&] { return 1U << random() % 12; });
        const uint32_t threads = 1 + random() % 20;
        const WorkSplit split = SplitWork(weights, threads);
        ASSERT_EQ(split.runEnds.back(), weights.size());
        ASSERT_EQ(split.threadEnds.size(), threads);
        ASSERT_EQ(split.threadEnds.back(), split.runEnds.size());
        EXPECT_TRUE(std::is_sorted(split.runEnds.begin(), split.runEnds.end()));

        const double share = std::accumulate(weights.begin(), weights.end(), 0.0) / threads;
        auto first = weights.begin();
        for (const uint32_t runs : split.threadEnds)
        {
            const auto end = weights.begin() + (runs > 0 ? split.runEnds[runs - 1] : 0);
            EXPECT_NEAR(std::accumulate(first, end, 0.0),
                        share,
                        1 + *std::max_element(weights.begin(), weights.end()));
            first = end;
        }
    }
}

TEST(Crew, DoesEachTaskOnceInEachRound)
{
    Crew crew(4);
    std::vector<int> done(40);
    for (int round = 1; round <= 2000; ++round)
    {
        crew.Run({0, static_cast<uint32_t>(round % 40), 40, 40},
                 [&](uint32_t task) { ++done[task]; });
        ASSERT_EQ(std::count(done.begin(), done.end(), round), 40);
    }
}

TEST(ShareTrial, LosesLittleAgainstTheFasterWayAsThatChanges)
{
    ShareTrial trial;
    for (const double whenShared : {12e-6, 30e-6, 12e-6})
    {
        constexpr double ALONE = 20e-6;
        constexpr int WINDOWS = 50'000;
        double total = 0;
        for (int window = 0; window < WINDOWS; ++window)
        {
            const double seconds = trial.Shares() ? whenShared : ALONE;
            trial.Record(400, seconds);
            total += seconds;
        }
        EXPECT_LT(total, 1.06 * WINDOWS * std::min(whenShared, ALONE)) << whenShared;
    }
}
