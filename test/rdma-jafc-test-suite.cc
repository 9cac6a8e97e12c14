// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-test-support.h"

#include "ns3/double.h"
#include "ns3/rdma-frame-header.h"
#include "ns3/rdma-jafc.h"
#include "ns3/rdma-job-packet-tag.h"
#include "ns3/rdma-topology-helpers.h"
#include "ns3/uinteger.h"

#include <array>
#include <deque>
#include <random>

using namespace ns3;
using namespace ns3::rdma;

namespace rdmatest::jafc_suite
{

Suite g_suite("gpu-rdma-jafc");

constexpr double GOODPUT = 100e9 / 8 * GetEfficiency(4096);
const std::string JAFC = R"("jobControl": "jafc",)";

/// Equal jobs across a dumbbell, each of which communicates for a share of its iteration.
std::string
EqualJobs(uint32_t count, double share, const std::string& more = "")
{
    std::string jobs;
    for (uint32_t i = 0; i < count; ++i)
    {
        jobs += Fill(
            R"({"hosts": [%, %], "iterations": 6, % "steps": [{"compute": "%s"}, {"collective": "all-reduce", "size": "8MB"}]},)",
            i,
            count + i,
            more,
            8e6 / GOODPUT * (1 - share) / share);
    }
    return Fill(R"("topology": {"kind": "dumbbell", "hostsPerSide": %}, "jobs": [%])", count, jobs);
}

/// @return The slowest iteration from the third on, over the job's iteration alone.
double
GetSettledSlowdown(const std::string& members)
{
    const Scenario scenario = Prepare(members);
    RunResults results = ScenarioRun(scenario).Run();
    RunJobsAlone(scenario, results);
    double worst = 0;
    for (const JobResult& job : results.jobs)
    {
        for (std::size_t i = 2; i < job.iterations.size(); ++i)
        {
            worst = std::max(worst,
                             job.iterations[i].time.value().GetDouble() /
                                 job.meanIterationAlone.value().GetDouble());
        }
    }
    return worst;
}

RDMA_TEST(EqualJobsFallIntoInterleavingWithEveryRateAndFlowControl)
{
    for (const char* rateControl : {"dcqcn", "dbcc", "ib-cc", "none"})
    {
        for (const char* flowControl : {"pfc", "credit"})
        {
            const std::string network =
                JAFC +
                Fill(R"("congestionControl": "%", "flowControl": "%",)", rateControl, flowControl);
            NS_TEST_EXPECT_MSG_LT(GetSettledSlowdown(network + EqualJobs(2, 0.47)), 1.05, network);
            NS_TEST_EXPECT_MSG_LT(GetSettledSlowdown(network + EqualJobs(3, 0.31)), 1.05, network);
        }
    }
    RDMA_EXPECT_NEAR(GetSettledSlowdown(R"("congestionControl": "none",)" + EqualJobs(2, 0.47)),
                     1.47,
                     0.02,
                     "fair sharing doubles the communication");
}

RDMA_TEST(TelemetryDoesNotSlowTheJobWhoseTurnItIs)
{
    for (const char* rateControl : {"hpcc", "pint", "powertcp"})
    {
        NS_TEST_EXPECT_MSG_LT(GetSettledSlowdown(JAFC +
                                                 Fill(R"("congestionControl": "%",)", rateControl) +
                                                 EqualJobs(3, 0.27)),
                              1.05,
                              rateControl);
    }
}

RDMA_TEST(ALearnedVolumeAndFixedPrioritiesInterleaveToo)
{
    NS_TEST_EXPECT_MSG_LT(GetSettledSlowdown(JAFC + EqualJobs(2, 0.47, R"("volume": "learned",)")),
                          1.05,
                          "learned");
    NS_TEST_EXPECT_MSG_LT(
        GetSettledSlowdown(R"("jobControl": "static-priority",)" + EqualJobs(2, 0.47)),
        1.05,
        "static");
}

/// A queue pair that an application tags itself.
struct Tagged
{
    Tagged(const Fabric& fabric, uint32_t from, uint32_t to, const Ptr<JobMeter>& meter)
        : sender(fabric.GetNic(from)->CreateQueuePair(Create<CompletionQueue>())),
          receiver(fabric.GetNic(to)->CreateQueuePair(Create<CompletionQueue>()))
    {
        sender->SetJob(meter);
        sender->Connect(receiver->GetAddress());
        receiver->Connect(sender->GetAddress());
    }

    void Write(uint64_t bytes) const
    {
        sender->PostSend({0, Opcode::WRITE, bytes});
    }

    double GetShare(const Time& time) const
    {
        return static_cast<double>(sender->GetCounters().ackedBytes) / time.GetSeconds() / GOODPUT;
    }

    Ptr<QueuePair> sender;
    Ptr<QueuePair> receiver;
};

RdmaHelper
MakeNetwork(const std::string& jobControl = "Jafc", const std::string& rateControl = "Dcqcn")
{
    Restart();
    RdmaHelper network;
    network.SetCongestionControl("ns3::rdma::" + rateControl);
    if (!jobControl.empty())
    {
        network.SetJobControl("ns3::rdma::" + jobControl);
    }
    return network;
}

RDMA_TEST(ATagCarriesJobIterationAndVolumeAndCostsBytes)
{
    const Fabric fabric = MakePlainStar(2, MakeNetwork());
    std::vector<Frame> frames;
    Trace<const Frame&>(*fabric.GetNic(1), "Deliver", [&](const Frame& frame) {
        frames.push_back(frame);
    });
    const Tagged pair(fabric, 0, 1, CreateObject<JobMeter>(7));
    for (const int millisecond : {0, 1})
    {
        Simulator::ScheduleWithContext(0, MilliSeconds(millisecond), [&] { pair.Write(8192); });
        Simulator::ScheduleWithContext(0, MilliSeconds(millisecond) + MicroSeconds(20), [&] {
            pair.Write(4096);
        });
    }
    Simulator::Run();
    NS_TEST_ASSERT_MSG_EQ(frames.size(), 6, "two bursts");
    // The first burst shows only what is queued. The second is expected to be like it.
    const std::array<uint64_t, 6> volumes{8192, 4096, 8192, 12288, 8192, 4096};
    for (std::size_t i = 0; i < frames.size(); ++i)
    {
        JobPacketTag tag;
        const Ptr<Packet> packet = ToPacket(frames[i]);
        RDMA_EXPECT(packet->PeekPacketTag(tag) && tag.Get().job == 7 &&
                        tag.Get().iteration == i / 3,
                    "frame " << i);
        NS_TEST_EXPECT_MSG_EQ(tag.Get().GetVolume(), volumes.at(i), "frame " << i);
        NS_TEST_EXPECT_MSG_EQ(frames[i].wireBytes,
                              4096 + 82 + 8 + (frames[i].first ? 16 : 0),
                              "frame " << i);
        NS_TEST_EXPECT_MSG_EQ(packet->GetSize() + 24, frames[i].wireBytes, "it is in the capture");
    }
}

/// @return The share of its link that a job gets, beside another's incast through a 200G link.
double
MeasureVictim(const RdmaHelper& network)
{
    DumbbellHelper dumbbell(9, DataRate("100Gbps"), MicroSeconds(1));
    dumbbell.SetBottleneckRate(DataRate("200Gbps"));
    const Fabric fabric = dumbbell.Install(network);
    for (uint32_t host = 0; host < 8; ++host)
    {
        Tagged(fabric, host, 9, CreateObject<JobMeter>(1)).Write(100'000'000);
    }
    const Tagged victim(fabric, 8, 10, CreateObject<JobMeter>(2));
    victim.Write(1'000'000'000);
    RunFor(MilliSeconds(10));
    return victim.GetShare(MilliSeconds(10));
}

RDMA_TEST(AnIncastPausesOnlyItsOwnJob)
{
    for (const char* rateControl : {"NoCongestionControl", "Dcqcn", "Dbcc"})
    {
        NS_TEST_EXPECT_MSG_GT(MeasureVictim(MakeNetwork("Jafc", rateControl)), 0.9, rateControl);
    }
    NS_TEST_EXPECT_MSG_LT(MeasureVictim(MakeNetwork("", "NoCongestionControl")),
                          0.3,
                          "PFC holds it to about one incast sender's rate");
}

RDMA_TEST(SmallJobsThatFillTheLinkDoNotStarveALargeOne)
{
    const auto getIterations = [](const std::string& network) {
        std::string jobs;
        for (uint32_t i = 0; i < 3; ++i)
        {
            jobs += Fill(
                R"({"hosts": [%, %], "iterations": 999, "steps": [{"compute": "%us"}, {"collective": "all-reduce", "size": "%MB"}]},)",
                i,
                3 + i,
                i < 2 ? 50 : 900,
                i < 2 ? 1 : 12);
        }
        std::vector<double> counts;
        for (
            const JobResult& job :
            Simulate(
                network +
                Fill(
                    R"("topology": {"kind": "dumbbell", "hostsPerSide": 3}, "congestionControl": "dbcc", "stop": "25ms", "jobs": [%])",
                    jobs))
                .jobs)
        {
            counts.push_back(static_cast<double>(job.iterations.size()));
        }
        return counts;
    };
    const std::vector<double> fair = getIterations("");
    const std::vector<double> ours = getIterations(JAFC);
    for (std::size_t job = 0; job < fair.size(); ++job)
    {
        NS_TEST_EXPECT_MSG_LT(fair[job] / ours[job], 1.25, "job " << job);
    }
}

RDMA_TEST(ALargeJobKeepsItsMinimumShareAndUntaggedTrafficAFairOne)
{
    for (const uint32_t smallJobsHost : {1, 2})
    {
        RdmaHelper network = MakeNetwork();
        network.SetJobControl("ns3::rdma::Jafc",
                              "MinShare",
                              DoubleValue(0.05),
                              "Queues",
                              UintegerValue(64));
        const Fabric fabric = StarHelper(3, DataRate("100Gbps"), MicroSeconds(1)).Install(network);
        const Tagged large(fabric, 1, 0, CreateObject<JobMeter>(1));
        large.Write(1'000'000'000);
        for (uint16_t job = 2; job < 62; ++job)
        {
            Simulator::ScheduleWithContext(
                smallJobsHost,
                MicroSeconds(uint64_t{160} * (job - 2)),
                [pair = Tagged(fabric, smallJobsHost, 0, CreateObject<JobMeter>(job))] {
                    pair.Write(2'000'000);
                });
        }
        RunFor(MilliSeconds(9));
        RDMA_EXPECT_NEAR(large.GetShare(MilliSeconds(9)),
                         0.05,
                         0.05,
                         "small jobs from host " << smallJobsHost);
    }
    const Fabric fabric = MakePlainStar(3, MakeNetwork());
    const Tagged job(fabric, 1, 0, CreateObject<JobMeter>(1));
    job.Write(1'000'000'000);
    Tagged(fabric, 2, 0, nullptr).Write(1'000'000'000);
    RunFor(MilliSeconds(5));
    RDMA_EXPECT_NEAR(job.GetShare(MilliSeconds(5)), 0.5, 0.02, "half each");
}

RDMA_TEST(MoreQueuePairsGainNothing)
{
    const auto getTime = [](const std::string& network, uint32_t queuePairs) {
        return Simulate(network +
                        Fill(R"("topology": {"kind": "dumbbell", "hostsPerSide": 2}, "jobs": [
            {"hosts": [0, 2], "iterations": 4, "queuePairs": %, "steps": [{"compute": "500us"}, {"collective": "all-reduce", "size": "16MB"}]},
            {"hosts": [0, 3], "iterations": 20, "steps": [{"compute": "200us"}, {"collective": "all-reduce", "size": "6MB"}]}])",
                             queuePairs))
            .jobs.at(0)
            .GetMeanIterationTime()
            .value()
            .GetSeconds();
    };
    RDMA_EXPECT_NEAR(getTime(JAFC, 16), getTime(JAFC, 1), 0.05, "with JAFC");
    NS_TEST_EXPECT_MSG_LT(getTime("", 16), 0.9 * getTime("", 1), "without it they do");
}

RDMA_TEST(ResultsSayHowLongAJobWasPausedAndSlowed)
{
    const Scenario scenario = Prepare(JAFC + EqualJobs(2, 1, R"("queuePairs": 1,)"));
    RunResults results = ScenarioRun(scenario).Run();
    RunJobsAlone(scenario, results);
    const JobResult& last = results.jobs.at(1);
    RDMA_EXPECT_NEAR(last.GetSlowdown().value(), 2, 0.03, "the link carries both");
    RDMA_EXPECT_NEAR(last.pausedTime.GetSeconds(),
                     6 * 8e6 / GOODPUT,
                     0.05,
                     "while the other sends");
    RDMA_EXPECT(last.GetIterationPercentile(99) >= last.GetMeanIterationTime() &&
                    results.totals.jobPauses > 0 && results.totals.pauses == 0,
                "by job, not by PFC");
}

RDMA_TEST(MltcpFavoursTheJobThatIsFurtherOn)
{
    const Fabric fabric =
        StarHelper(3, DataRate("100Gbps"), MicroSeconds(1)).Install(MakeNetwork("Mltcp", "Dbcc"));
    const Tagged ahead(fabric, 1, 0, CreateObject<JobMeter>(1));
    const Tagged behind(fabric, 2, 0, CreateObject<JobMeter>(2));
    ahead.Write(100'000'000);
    RunFor(MilliSeconds(4));
    behind.Write(10'000'000'000);
    // A newcomer starts at the line rate, and takes a millisecond to come down to its share.
    RunFor(MilliSeconds(1));
    const double atFirst = behind.GetShare(MilliSeconds(3));
    RunFor(MilliSeconds(3));
    const double share = behind.GetShare(MilliSeconds(3)) - atFirst;
    // The weights are 4 r + 0.25, with r from 0.5 to 1 for the one and 0 for the other.
    RDMA_EXPECT(share > 0.25 / 4.5 && share < 0.25 / 2.5, share << " after " << 3 * atFirst);
}

std::string
DrawMix(uint32_t seed)
{
    std::mt19937 random(seed);
    const auto pick = [&](std::initializer_list<const char*> choices) {
        return *(choices.begin() + random() % choices.size());
    };
    std::string jobs;
    for (uint32_t count = seed % 2 == 0 ? 64 : 2 + random() % 10; count > 0; --count)
    {
        const uint32_t first = random() % 4;
        const uint32_t second = 4 + random() % 6;
        const uint32_t third = 10 + random() % 6;
        const char* kind = pick({"all-reduce", "all-to-all", "reduce"});
        jobs += Fill(
            R"({"hosts": [%, %, %], "iterations": 2, "steps": [{"compute": 0, "jitter": "30us"}, {"collective": "%", "size": %}]},)",
            first,
            second,
            third,
            kind,
            random() % 600'000);
    }
    const char* flowControl = pick({"pfc", "credit"});
    // A lost PFC pause overruns the headroom with or without JAFC, so only credits lose theirs.
    return JAFC +
           Fill(
               R"("topology": {"kind": "fat-tree", "k": 4, "oversubscription": 2}, "seed": %, "flowControl": "%", "congestionControl": "%",
        "flows": [{"src": 5, "dst": 0, "size": "2MB"}], "jobs": [%], "attributes": {"ns3::rdma::Link::ControlLossRate": %})",
               seed,
               flowControl,
               pick({"dcqcn", "dbcc", "none"}),
               jobs,
               flowControl[0] == 'c' ? 0.05 : 0);
}

RDMA_TEST(RandomMixesNeitherDropNorDeadlockAndTheEnginesAgree)
{
    for (uint32_t seed = 1; seed <= 16; ++seed)
    {
        std::vector<std::string> printed;
        for (const Engine engine : {Engine::BATCHED, Engine::DEFAULT})
        {
            ScenarioRun run(Prepare(DrawMix(seed), engine));
            std::map<const Port*, uint32_t> jobPauses;
            for (const Ptr<Port>& port : run.GetFabric().GetPorts())
            {
                port->SetLossFilter(
                    FrameLoss::Filter([&count = jobPauses[PeekPointer(port)]](const Frame& frame) {
                        return frame.kind == FrameKind::LINK_CONTROL && ++count % 7 == 0;
                    }));
            }
            const RunResults results = run.Run();
            printed.push_back(PrintResults(results));
            uint64_t lost = 0;
            for (const Ptr<Port>& port : run.GetFabric().GetPorts())
            {
                lost += port->GetCounters().lostFrames;
            }
            RDMA_EXPECT(results.outcome.status == WorkStatus::DONE &&
                            results.totals.drops == lost && results.totals.resentPackets == 0,
                        "seed " << seed);
        }
        RDMA_EXPECT(printed[0] == printed[1], "seed " << seed);
    }
}

RDMA_TEST(TheOrderOfManyLanesChoosesAsALookAtEachDoes)
{
    // With shares of 1/32 or 1/64 neither way of counting rounds. A lane is always left out.
    for (const double minShare : {1.0 / 64, 0.05})
    {
        const auto scheme = CreateObjectWithAttributes<Jafc>("MinShare",
                                                             DoubleValue(minShare),
                                                             "Queues",
                                                             UintegerValue(32));
        const std::unique_ptr<LaneOrder> order = scheme->MakeLaneOrder();
        std::mt19937 random(1);
        std::array<JobLane, 33> scanned{};
        for (uint32_t i = 0; i < scanned.size(); ++i)
        {
            const uint16_t job = i < 32 ? i + 1 : NO_JOB;
            scanned[i] = {{job, 0, JobTag::Encode(random() % 1'000'000)}, 4096, 0, false, i};
        }
        std::array<JobLane, 33> ordered = scanned;
        std::size_t absent = 0;
        std::for_each(ordered.begin() + 1, ordered.end() - 1, [&](JobLane& lane) {
            order->Add(lane);
        });
        for (int packet = 0; packet < 3000; ++packet)
        {
            order->Add(ordered[absent]);
            absent = packet % 7 == 0 ? random() % 32 : absent;
            order->Remove(ordered[absent]);
            std::vector<JobLane*> lanes;
            lanes.reserve(scanned.size());
            for (JobLane& lane : scanned)
            {
                lanes.push_back(&lane);
            }
            lanes.erase(lanes.begin() + static_cast<std::ptrdiff_t>(absent));
            const std::size_t moved = (absent + 1 + random() % 31) % 32;
            scanned[moved].tag.volumeCode = JobTag::Encode(random() % 1'000'000);
            ++scanned[moved].tag.phase;
            ordered[moved].tag = scanned[moved].tag;
            order->Update(ordered[moved]);
            const uint32_t expected = scheme->Select(lanes).place;
            const uint32_t chosen = order->Select(&ordered.back()).place;
            NS_TEST_ASSERT_MSG_EQ(chosen, expected, "packet " << packet);
        }
    }
}

RDMA_TEST(FortyJobsOnOneNicGoInTurnAndEachKeepsAShare)
{
    const Fabric fabric = MakePlainStar(2, MakeNetwork());
    std::deque<Tagged> jobs;
    for (uint16_t job = 1; job <= 40; ++job)
    {
        jobs.emplace_back(fabric, 0, 1, CreateObject<JobMeter>(job)).Write(job * 200'000'000ULL);
    }
    RunFor(MilliSeconds(10));
    constexpr double SHARE = 8 * 0.01 / 40;
    RDMA_EXPECT_NEAR(jobs[0].GetShare(MilliSeconds(10)), 1 - 39 * SHARE, 0.01, "the smallest");
    for (std::size_t i = 1; i < jobs.size(); ++i)
    {
        // An ACK covers several packets of the 60.
        RDMA_EXPECT_NEAR(jobs[i].GetShare(MilliSeconds(10)), SHARE, 0.25, "job " << i + 1);
    }
}

} // namespace rdmatest::jafc_suite
