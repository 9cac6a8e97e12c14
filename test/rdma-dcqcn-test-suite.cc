// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-test-support.h"

#include "ns3/boolean.h"
#include "ns3/rdma-dcqcn.h"
#include "ns3/rdma-topology-helpers.h"

#include <cmath>
#include <deque>

using namespace ns3;
using namespace ns3::rdma;

namespace rdmatest::dcqcn_suite
{

Suite g_suite("gpu-rdma-dcqcn");

constexpr double LINE = 100e9;
constexpr double KEEP = 1019.0 / 1024;

Ptr<CongestionControl>
StartAlone()
{
    Restart();
    Ptr<CongestionControl> control = CreateObject<Dcqcn>()->Fork();
    control->Start({LINE, 4096, MicroSeconds(5)});
    return control;
}

RDMA_TEST(CutsFollowAlpha)
{
    const Ptr<CongestionControl> control = StartAlone();
    control->OnCnp();
    NS_TEST_EXPECT_MSG_EQ(control->GetRate(), LINE / 2, "alpha starts at 1");
    RunFor(MicroSeconds(3));
    control->OnCnp();
    NS_TEST_EXPECT_MSG_EQ(control->GetRate(), LINE / 2, "cuts are 4 us apart");
    RunFor(MicroSeconds(100));
    control->OnCnp();
    // Periods 0 and 3 had a CNP; 1, 2 and 4 to 102 had none.
    const double alpha = (KEEP * KEEP * KEEP + (1 - KEEP)) * std::pow(KEEP, 99);
    RDMA_EXPECT_NEAR(control->GetRate(), LINE / 2 * (1 - alpha / 2), 1e-9, "alpha has decayed");
}

RDMA_TEST(RecoveryIsFastThenAdditiveThenHyper)
{
    const Ptr<CongestionControl> control = StartAlone();
    control->OnCnp();
    NS_TEST_EXPECT_MSG_EQ(TimeStep(control->GetTimerDeadline()),
                          MicroSeconds(300),
                          "the increase timer");
    control->FireTimer();
    const double target = 0.75 * LINE;
    NS_TEST_EXPECT_MSG_EQ(control->GetRate(), target, "halfway back");
    RunFor(MicroSeconds(4));
    control->OnCnp();
    double rate = control->GetRate();
    control->FireTimer();
    rate = (rate + target) / 2;
    RDMA_EXPECT_NEAR(control->GetRate(), rate, 1e-12, "a cut after an increase lowers the target");
    control->FireTimer();
    rate = (rate + target + 20e6) / 2;
    RDMA_EXPECT_NEAR(control->GetRate(), rate, 1e-12, "5 Mb/s per 25 Gb/s");
    control->OnSend(32767 * 64);
    control->OnSend(32767 * 64);
    rate = ((rate + target + 40e6) / 2 + target + 240e6) / 2;
    RDMA_EXPECT_NEAR(control->GetRate(), rate, 1e-12, "hyper once both counters have passed");
    control->FireTimer();
    rate = (rate + target + 440e6) / 2;
    control->OnSend(32767 * 32);
    rate = (rate + target + 840e6) / 2;
    RDMA_EXPECT_NEAR(control->GetRate(),
                     rate,
                     1e-12,
                     "the second stage is half as long, and takes two steps");
}

RDMA_TEST(AFarTargetFallsToAnEighthAtTheFirstStage)
{
    const Ptr<CongestionControl> control = StartAlone();
    control->SetAttribute("LowersFarTarget", BooleanValue(true));
    while (control->GetRate() > LINE / 10)
    {
        control->OnCnp();
        RunFor(MicroSeconds(4));
    }
    const double rate = control->GetRate();
    control->FireTimer();
    RDMA_EXPECT_NEAR(control->GetRate(), (rate + LINE / 8) / 2, 1e-12, "halfway to that");
}

RDMA_TEST(MarksInsideTheIntervalDrawOneCnpAtItsEnd)
{
    const Ptr<CongestionControl> control = StartAlone();
    RDMA_EXPECT(control->OnMarkedPacket() && control->GetCnpDelay().IsZero(), "the first");
    RunFor(MicroSeconds(1));
    RDMA_EXPECT(control->OnMarkedPacket() && control->GetCnpDelay() == MicroSeconds(3),
                "the second");
    RDMA_EXPECT(!control->OnMarkedPacket(), "one is on its way already");
}

RDMA_TEST(AJobsWeightScalesOnlyTheIncrease)
{
    const Ptr<CongestionControl> control = StartAlone();
    control->SetWeight(4);
    control->OnCnp();
    NS_TEST_EXPECT_MSG_EQ(control->GetRate(), LINE / 2, "the cut is as ever");
}

RDMA_TEST(TheTimerStopsAtLineRate)
{
    const Ptr<CongestionControl> control = StartAlone();
    control->OnCnp();
    for (int i = 0; i < 20 && control->GetTimerDeadline() != NEVER; ++i)
    {
        control->FireTimer();
    }
    RDMA_EXPECT(control->GetRate() == LINE && control->GetTimerDeadline() == NEVER,
                "after at most 20 halvings");
}

RDMA_TEST(CnpsAreRealFramesAndSpaced)
{
    Restart();
    const Fabric fabric = StarHelper(3, DataRate("100Gbps"), MicroSeconds(1)).Install({});
    std::vector<Time> cnps;
    Trace<const Frame&>(GetHostPort(fabric, 0), "Tx", [&](const Frame& frame) {
        if (frame.kind == FrameKind::CNP && frame.destination == 1)
        {
            RDMA_EXPECT(frame.wireBytes == 98 && frame.priority == 6, "78 bytes in the frame");
            cnps.push_back(Simulator::Now());
        }
    });
    int rateChanges = 0;
    Trace<uint32_t, double>(*fabric.GetNic(1), "Rate", [&](uint32_t, double) { ++rateChanges; });
    Pair first(fabric, 1, 0);
    Pair second(fabric, 2, 0);
    first.Write(20'000'000);
    second.Write(20'000'000);
    Simulator::Run();
    RDMA_EXPECT(cnps.size() > 1 && rateChanges > 0, "the sender hears and reacts");
    for (std::size_t i = 1; i < cnps.size(); ++i)
    {
        NS_TEST_EXPECT_MSG_GT(cnps[i] - cnps[i - 1], NanoSeconds(3990), "CNP " << i);
    }
}

RDMA_TEST(AnIncastIsBusyAndFair)
{
    for (int seed = 1; seed <= 3; ++seed)
    {
        const std::vector<double> rates = MeasureRates(
            Concat(Star(17),
                   R"("traffic": {"kind": "incast", "senders": 16, "size": "1TB"}, "seed": )",
                   seed),
            MilliSeconds(20),
            MilliSeconds(70));
        NS_TEST_EXPECT_MSG_GT(Sum(rates) / GetEfficiency(4096) / LINE,
                              0.9,
                              "busy share, seed " << seed);
        NS_TEST_EXPECT_MSG_GT(GetJainIndex(rates), 0.95, "Jain index, seed " << seed);
    }
}

RDMA_TEST(MarksComeAtEveryRate)
{
    for (const uint64_t gbps : {1, 10, 800, 3200})
    {
        const RunResults results =
            Simulate(Concat(Star(3, Concat(gbps, "Gbps")),
                            R"("traffic": {"kind": "incast", "senders": 2, "size": "10MB"})"));
        RDMA_EXPECT(results.outcome.status == WorkStatus::DONE && results.totals.cnps > 0,
                    gbps << " Gb/s");
    }
}

} // namespace rdmatest::dcqcn_suite
