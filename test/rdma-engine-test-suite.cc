// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-test-support.h"

#include "ns3/rdma-batched-simulator-impl.h"
#include "ns3/rdma-lazy-timer.h"
#include "ns3/rdma-partition-plan.h"
#include "ns3/rdma-topology-helpers.h"

#include <array>
#include <functional>
#include <random>

using namespace ns3;
using namespace ns3::rdma;

namespace rdmatest::engine_suite
{

Suite g_suite("gpu-rdma-engine");

RDMA_TEST(ShortLinksShareAPartition)
{
    Topology topology;
    topology.AddHosts(3);
    topology.AddSwitches(2);
    const DataRate rate("100Gbps");
    topology.AddLink({0, 3, rate, NanoSeconds(20)});
    topology.AddLink({1, 3, rate, Time(0)});
    topology.AddLink({3, 4, rate, NanoSeconds(700)});
    topology.AddLink({2, 4, rate, NanoSeconds(500)});
    topology.AddLink({0, 1, rate, NanoSeconds(200)});
    topology.Install({});
    const PartitionPlan plan = PlanPartitions(NanoSeconds(100));
    NS_TEST_EXPECT_MSG_EQ(plan.partitions, 3, "{0, 1, 3}, {2} and {4}");
    NS_TEST_EXPECT_MSG_EQ(plan.partitionOfNode[0], plan.partitionOfNode[1], "joined through 3");
    NS_TEST_EXPECT_MSG_EQ(TimeStep(plan.lookahead), NanoSeconds(500), "inner links do not count");
}

/// Each event draws its successor's node and delay from its own number, so order cannot matter.
std::vector<std::vector<std::pair<Tick, uint32_t>>>
RunRandomChains(Engine engine, bool byLinksOnly)
{
    constexpr uint32_t NODES = 6;
    Restart(engine);
    MakePlainStar(NODES - 1);
    std::vector<std::vector<std::pair<Tick, uint32_t>>> seen(NODES);
    std::function<void(uint32_t, uint32_t)> step = [&](uint32_t number, uint32_t left) {
        seen.at(Simulator::GetContext()).emplace_back(GetNowTicks(), number);
        std::mt19937 random(number);
        const uint32_t next = random();
        const uint32_t hub = NODES - 1;
        const uint32_t other =
            byLinksOnly && Simulator::GetContext() != hub ? hub : random() % NODES;
        const uint32_t node = random() % 2 == 0 ? Simulator::GetContext() : other;
        const Time delay =
            NanoSeconds(random() % 1500 + (node == Simulator::GetContext() ? 0 : 1000));
        if (left > 0)
        {
            Simulator::ScheduleWithContext(node, delay, [&step, next, left] {
                step(next, left - 1);
            });
        }
    };
    for (uint32_t chain = 0; chain < 20; ++chain)
    {
        Simulator::ScheduleWithContext(chain % NODES, Time(0), [&step, chain] {
            step(chain, 100);
        });
    }
    Simulator::Run();
    return seen;
}

RDMA_TEST(EachNodeSeesTheDefaultEnginesEventsInTimeOrder)
{
    for (const Engine engine : {Engine::LOCKSTEP, Engine::BATCHED})
    {
        auto batched = RunRandomChains(engine, engine == Engine::BATCHED);
        auto reference = RunRandomChains(Engine::DEFAULT, engine == Engine::BATCHED);
        for (std::size_t node = 0; node < batched.size(); ++node)
        {
            RDMA_EXPECT(
                std::is_sorted(batched[node].begin(),
                               batched[node].end(),
                               [](const auto& a, const auto& b) { return a.first < b.first; }),
                "node " << node);
            std::sort(batched[node].begin(), batched[node].end());
            std::sort(reference[node].begin(), reference[node].end());
            RDMA_EXPECT(!batched[node].empty() && batched[node] == reference[node],
                        "node " << node);
        }
    }
}

RDMA_TEST(AnEventOfNoNodeSeesAllNodesAtItsTime)
{
    Restart();
    MakePlainStar(2);
    std::array<int, 2> ticks{};
    for (uint32_t node = 0; node < 2; ++node)
    {
        for (int i = 1; i <= 50; ++i)
        {
            Simulator::ScheduleWithContext(node, NanoSeconds(int64_t{100} * i), [&ticks, node] {
                ++ticks.at(node);
            });
        }
    }
    Simulator::Schedule(NanoSeconds(2500), [&] {
        RDMA_EXPECT(ticks[0] == 25 && ticks[1] == 25, "ties go by the order of scheduling");
    });
    RunFor(NanoSeconds(3050));
    NS_TEST_EXPECT_MSG_EQ(ticks[0] + ticks[1], 60, "a stop set from outside is exact");
    NS_TEST_EXPECT_MSG_EQ(Simulator::Now(), NanoSeconds(3050), "the clock stays at the stop");
    Simulator::Run();
    NS_TEST_EXPECT_MSG_EQ(ticks[0] + ticks[1], 100, "a stopped run can go on");
    RDMA_EXPECT(Simulator::IsFinished(), "nothing is left");
}

RDMA_TEST(EventIdsAreJudgedByTheirOwnPartition)
{
    Restart();
    MakePlainStar(2);
    int runs = 0;
    EventId soon;
    EventId cancelled;
    EventId removed;
    Simulator::ScheduleWithContext(0, NanoSeconds(10), [&] {
        soon = Simulator::Schedule(NanoSeconds(500), [&] { ++runs; });
        cancelled = Simulator::Schedule(MicroSeconds(5), [&] { runs += 10; });
        removed = Simulator::Schedule(MicroSeconds(50), [&] { runs += 100; });
        RDMA_EXPECT(!soon.IsExpired(), "it has yet to run");
        NS_TEST_EXPECT_MSG_EQ(Simulator::GetDelayLeft(soon), NanoSeconds(500), "its delay");
    });
    Simulator::ScheduleWithContext(1, NanoSeconds(20), [&] {
        NS_TEST_EXPECT_MSG_EQ(soon.IsExpired(), (runs == 1), "expired exactly if it has run");
        cancelled.Cancel();
        Simulator::Remove(removed);
    });
    Simulator::Run();
    NS_TEST_EXPECT_MSG_EQ(runs, 1, "only the first event runs");
    RDMA_EXPECT(soon.IsExpired() && cancelled.IsExpired() && removed.IsExpired(), "all are over");
    NS_TEST_EXPECT_MSG_LT(Simulator::Now(), MicroSeconds(50), "a removed event moves no clock");
}

RDMA_TEST(OnlyAGraphWithNoOddCycleHasSides)
{
    const Fabric star = MakePlainStar(3);
    RDMA_EXPECT((PlanPartitions(Time(0)).sideOfPartition == std::vector<uint8_t>{0, 0, 0, 1}),
                "hosts and hub");
    RdmaHelper().Connect(star.GetHosts().Get(0), star.GetHosts().Get(1));
    RDMA_EXPECT(PlanPartitions(Time(0)).sideOfPartition.empty(), "a triangle");
}

RDMA_TEST(AStopFromANodeLeavesBothSidesAtOneTime)
{
    Restart();
    MakePlainStar(2);
    std::array<int, 3> ticks{};
    for (uint32_t node = 0; node < 3; ++node)
    {
        for (int i = 0; i < 100; ++i)
        {
            Simulator::ScheduleWithContext(node, NanoSeconds(int64_t{100} * i), [&ticks, node] {
                ++ticks.at(node);
            });
        }
    }
    Simulator::ScheduleWithContext(0, NanoSeconds(3500), [] { Simulator::Stop(); });
    Simulator::Run();
    RDMA_EXPECT(ticks[0] == ticks[2] && ticks[0] > 35 && ticks[0] <= 55,
                ticks[0] << " and " << ticks[2]);
}

RDMA_TEST(AnEventAtTheEndOfTheClockRuns)
{
    Restart();
    MakePlainStar(2);
    bool ran = false;
    Simulator::ScheduleWithContext(0, Simulator::GetMaximumSimulationTime(), [&] { ran = true; });
    Simulator::Run();
    RDMA_EXPECT(ran, "as on the default engine");
}

RDMA_TEST(NoWayOfRunningChangesAResult)
{
    const std::string scenario =
        R"("topology": {"kind": "fat-tree", "k": 4}, "congestionControl": "none", "mtu": 1000, "ackEvery": 1,
        "traffic": {"kind": "incast", "senders": 15, "size": "300KB"}, "attributes": {"ns3::rdma::Switch::SharedSize": "400KB"},
        "jobs": [{"hosts": 16, "steps": [{"collective": "all-to-all", "size": "200KB"}]}])";
    const RunResults reference = Simulate(scenario, Engine::DEFAULT);
    RDMA_EXPECT(reference.totals.pauses > 0, "pauses cross between the sides");
    for (const Engine engine : {Engine::LOCKSTEP, Engine::BATCHED})
    {
        NS_TEST_EXPECT_MSG_EQ(PrintResults(Simulate(scenario, engine)),
                              PrintResults(reference),
                              "engine " << static_cast<int>(engine));
    }
}

RDMA_TEST(ANodeStopsTheRunWithinAWindow)
{
    Restart(Engine::LOCKSTEP);
    MakePlainStar(2);
    bool lateRan = false;
    Simulator::ScheduleWithContext(0, MicroSeconds(3), [] { Simulator::Stop(NanoSeconds(10)); });
    Simulator::ScheduleWithContext(1, NanoSeconds(4001), [&] { lateRan = true; });
    Simulator::Run();
    RDMA_EXPECT(!lateRan && Simulator::Now() <= MicroSeconds(4), "the window is 1 us");
}

RDMA_TEST(NodesMadeDuringTheRunWork)
{
    Restart();
    std::optional<Pair> connection;
    Simulator::Schedule(MilliSeconds(1), [&] {
        connection.emplace(MakePlainStar(2), 0, 1);
        connection->Write(100'000);
    });
    Simulator::Run();
    NS_TEST_EXPECT_MSG_EQ(connection->sent.size(), 1, "the write completes");
}

RDMA_TEST(DestroyEventsRunUnlessCancelled)
{
    Restart();
    int runs = 0;
    Simulator::ScheduleDestroy([&] { ++runs; });
    Simulator::ScheduleDestroy([&] { runs += 10; }).Cancel();
    Simulator::Remove(Simulator::ScheduleDestroy([&] { runs += 100; }));
    Simulator::Destroy();
    NS_TEST_EXPECT_MSG_EQ(runs, 1, "only the first runs");
}

struct Alarm
{
    void Ring(Tick now)
    {
        NS_ABORT_UNLESS(now == GetNowTicks());
        log->emplace_back(now, number);
    }

    std::vector<std::pair<Tick, int>>* log{nullptr};
    int number{0};
    NodeTimer timer;
};

struct LazyAlarm : Alarm
{
    LazyTimer lazy;
};

RDMA_TEST(LazyTimersFireWhenPlainOnesDo)
{
    Restart(Engine::BATCHED);
    const Ptr<Node> node = CreateObject<Node>();
    std::array<std::vector<std::pair<Tick, int>>, 2> logs;
    std::array<Alarm, 4> plain;
    std::array<LazyAlarm, 4> others;
    for (int i = 0; i < 4; ++i)
    {
        plain.at(i).log = &logs.front();
        others.at(i).log = &logs.back();
        plain.at(i).number = others.at(i).number = i;
        plain.at(i).timer.Bind<&Alarm::Ring>(node, &plain.at(i));
        others.at(i).lazy.Bind<&LazyAlarm::lazy, &Alarm::Ring>(node, &others.at(i));
    }
    std::mt19937 random(1);
    for (Tick now = 0; now < 20'000; now += 10)
    {
        Simulator::ScheduleWithContext(node->GetId(), TimeStep(now), [&, now] {
            const std::size_t i = random() % 4;
            const Tick deadline = random() % 5 == 0 ? NEVER : now + 5 * (random() % 16);
            LazyTimer& lazy = others.at(i).lazy;
            RDMA_EXPECT(lazy.GetDeadline() == plain.at(i).timer.GetDeadline(), "at " << now);
            plain.at(i).timer.Set(deadline);
            random() % 4 == 0 ? lazy.Set(deadline) : lazy.Postpone(deadline);
        });
    }
    Simulator::Run();
    RDMA_EXPECT(logs.front().size() > 100 && logs.back() == logs.front(), logs.back().size());
}

RDMA_TEST(TimersDueTogetherFireInTheOrderOfBinding)
{
    for (const Engine engine : {Engine::BATCHED, Engine::DEFAULT})
    {
        Restart(engine);
        const Ptr<Node> node = CreateObject<Node>();
        std::vector<std::pair<Tick, int>> log;
        std::array<Alarm, 5> alarms;
        for (int i = 0; i < 5; ++i)
        {
            alarms.at(i).log = &log;
            alarms.at(i).number = i;
            alarms.at(i).timer.Bind<&Alarm::Ring>(node, &alarms.at(i));
        }
        alarms[4].timer.Set(5);
        alarms[3].timer.Set(900);
        alarms[2].timer.Set(70);
        alarms[1].timer.Set(10);
        alarms[0].timer.Set(70);
        alarms[1].timer.Set(70);
        alarms[3].timer.Set(20);
        alarms[4].timer.Cancel();
        Simulator::Run();
        const std::vector<std::pair<Tick, int>> expected{{20, 3}, {70, 0}, {70, 1}, {70, 2}};
        RDMA_EXPECT(log == expected, "moved timers fire once, and a cancelled one never");
    }
}

} // namespace rdmatest::engine_suite
