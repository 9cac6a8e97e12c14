// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "ns3/rdma-due-times.h"
#include "ns3/rdma-event-queue.h"
#include "ns3/rdma-recent-map.h"
#include "ns3/rdma-ring-buffer.h"
#include "ns3/rdma-timetable.h"
#include "ns3/rdma-winner-tree.h"

#include <algorithm>
#include <deque>
#include <gtest/gtest.h>
#include <map>
#include <random>

using namespace ns3::rdma;

TEST(WinnerTree, AgreesWithAScanWhileItGrows)
{
    // With the larger steps, most times lie beyond what a word holds, on either side.
    for (const Tick step : {Tick{1}, Tick{1} << 54, Tick{1} << 57})
    {
        std::mt19937 random(1);
        WinnerTree tree;
        std::vector<Tick> times;
        for (int change = 0; change < 20'000; ++change)
        {
            if (change % 200 == 0)
            {
                times.push_back(NEVER);
                tree.Reserve(times.size());
            }
            const uint32_t slot =
                change % 2 == 0 ? random() % times.size()
                                : std::min_element(times.begin(), times.end()) - times.begin();
            const auto steps = static_cast<Tick>(random() % 40);
            times[slot] =
                random() % 4 == 0 ? NEVER : steps * step + static_cast<Tick>(random() % 3);
            tree.Set(slot, times[slot]);
            const auto least = std::min_element(times.begin(), times.end());
            ASSERT_EQ(tree.GetLeastKey(), *least);
            ASSERT_TRUE(*least == NEVER || tree.GetLeastSlot() == least - times.begin());
        }
    }
}

TEST(RingBuffer, AgreesWithADeque)
{
    std::mt19937 random(2);
    RingBuffer<int> ring;
    std::deque<int> reference;
    for (int step = 0; step < 20'000; ++step)
    {
        if (reference.empty() || random() % 100 < (step / 1000 % 2 == 0 ? 65U : 35U))
        {
            ring.Push(step);
            reference.push_back(step);
        }
        else
        {
            ASSERT_EQ(ring.GetFront(), reference.front());
            ASSERT_EQ(ring[ring.GetSize() - 1], reference.back());
            ring.Pop();
            reference.pop_front();
        }
        ASSERT_EQ(ring.GetSize(), reference.size());
    }
}

TEST(RingBuffer, GivesBackTheMemoryOfALongQueue)
{
    RingBuffer<int> ring;
    for (int round = 0; round < 2; ++round)
    {
        for (int i = 0; i < 1000; ++i)
        {
            ring.Push(i);
        }
        for (int i = 0; i < 1000; ++i, ring.Pop())
        {
            ASSERT_EQ(ring.GetFront(), i);
        }
        EXPECT_FALSE(ring.HasStorage());
    }
}

TEST(DueTimes, AgreesWithAScan)
{
    std::mt19937 random(3);
    for (const std::size_t slots : {1, 8, 9, 700})
    {
        DueTimes due(slots);
        std::vector<Tick> times(slots, NEVER);
        for (int step = 0; step < 3000; ++step)
        {
            const std::size_t slot = random() % slots;
            const auto time = static_cast<Tick>(random() % 1000);
            if (step % 100 == 99)
            {
                std::vector<uint32_t> expected;
                for (uint32_t i = 0; i < slots; ++i)
                {
                    if (times[i] <= time)
                    {
                        expected.push_back(i);
                        times[i] = NEVER;
                    }
                }
                std::vector<uint32_t> taken;
                due.TakeDue(time, taken);
                ASSERT_EQ(taken, expected);
            }
            else if (step % 3 == 0)
            {
                due.Set(slot, times[slot] = time);
            }
            else
            {
                due.Advance(slot, time);
                times[slot] = std::min(times[slot], time);
            }
            ASSERT_EQ(due.GetEarliest(), *std::min_element(times.begin(), times.end()));
        }
    }
}

TEST(RecentMap, AgreesWithAMap)
{
    std::mt19937 random(1);
    RecentMap<uint32_t, uint32_t> recent;
    std::map<uint32_t, uint32_t> plain;
    for (int change = 0; change < 2000; ++change)
    {
        const uint32_t key = random() % 4;
        if (plain.count(key) > 0 && random() % 4 > 0)
        {
            ASSERT_EQ(recent.Take(key), plain.extract(key).mapped());
        }
        else
        {
            ASSERT_EQ(++recent[key], ++plain[key]);
        }
        ASSERT_EQ(RecentMap(recent).FindLeastKey(),
                  plain.empty() ? std::nullopt : std::optional(plain.begin()->first));
        ASSERT_EQ(recent.FindLeastKey(), RecentMap(recent).FindLeastKey());
    }
}

TEST(Timetable, GivesItemsByTimeAndThenAsTheyCame)
{
    std::mt19937_64 random(1);
    Timetable<int> timetable;
    std::multimap<Tick, int> plain;
    Tick now = 0;
    for (int change = 0; change < 20'000; ++change)
    {
        if (!plain.empty() && random() % 2 == 0)
        {
            now = plain.begin()->first;
            ASSERT_EQ(timetable.Pop(), plain.extract(plain.begin()).mapped());
        }
        else
        {
            // Times of every size, many of them equal, and some in the past.
            const int bits = random() % 50;
            const Tick due = ((now >> bits) + static_cast<Tick>(random() % 4)) << bits;
            plain.emplace(std::max(due, now), change);
            timetable.Push(due, change);
        }
        ASSERT_EQ(timetable.GetNextDue(), plain.empty() ? NEVER : plain.begin()->first);
    }
}

TEST(EventQueue, ForeseesItsNextThreeEvents)
{
    std::mt19937 random(1);
    EventQueue queue;
    for (uint32_t serial = 0; serial < 1000; ++serial)
    {
        queue.Push({{static_cast<Tick>(random() % 50), serial}, nullptr, serial, false});
    }
    for (int round = 0; round < 300; ++round)
    {
        for (const uint32_t context : queue.Peek())
        {
            ASSERT_EQ(queue.Pop().context, context);
        }
    }
}
