// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-test-support.h"

#include "ns3/rdma-dcqcn.h"
#include "ns3/rdma-psn.h"
#include "ns3/rdma-selective-repeat.h"
#include "ns3/rdma-topology-helpers.h"
#include "ns3/string.h"
#include "ns3/uinteger.h"

#include <deque>

using namespace ns3;
using namespace ns3::rdma;

namespace rdmatest::nic_suite
{

Suite g_suite("gpu-rdma-nic");

RDMA_TEST(RequestsCompleteInOrderAndOnlyImmediatesReachTheReceiver)
{
    Restart();
    Pair connection(MakePlainStar(2), 0, 1);
    std::vector<uint64_t> written;
    connection.receiver->SetMessageHandler(
        [&](const WorkCompletion& message) { written.push_back(message.bytes); });
    connection.receiver->SetAutoReceive(true);
    connection.sender->PostSend({7, Opcode::WRITE, 10'000});
    connection.sender->PostSend({8, Opcode::WRITE_WITH_IMMEDIATE, 4097, 0xCAFE});
    connection.sender->PostSend({9, Opcode::WRITE_WITH_IMMEDIATE, 0, 5});
    Simulator::Run();
    for (uint64_t i = 0; i < 3; ++i)
    {
        const WorkCompletion& completion = connection.sent.at(i).completion;
        RDMA_EXPECT(completion.id == 7 + i && completion.status == CompletionStatus::SUCCESS,
                    "request " << i);
    }
    NS_TEST_EXPECT_MSG_EQ(connection.received.size(), 2, "a plain WRITE is silent");
    const WorkCompletion& arrival = connection.received.at(0).completion;
    RDMA_EXPECT(arrival.immediate == 0xCAFE && arrival.bytes == 4097 &&
                    arrival.queuePair == connection.receiver->GetAddress().number,
                "the arrival");
    RDMA_EXPECT(written == (std::vector<uint64_t>{10'000, 4097, 0}), "memory shows all three");
}

RDMA_TEST(CompletionsWaitToBePolled)
{
    Restart();
    const Fabric fabric = MakePlainStar(2);
    const auto completions = Create<CompletionQueue>();
    const auto sender = fabric.GetNic(0)->CreateQueuePair(completions);
    const auto receiver = fabric.GetNic(1)->CreateQueuePair(Create<CompletionQueue>());
    sender->Connect(receiver->GetAddress());
    receiver->Connect(sender->GetAddress());
    sender->PostSend({3, Opcode::WRITE, 1});
    RDMA_EXPECT(!completions->Poll(), "nothing yet");
    Simulator::Run();
    NS_TEST_EXPECT_MSG_EQ(completions->Poll().value().id, 3, "the completion");
    RDMA_EXPECT(!completions->Poll(), "and only once");
}

RDMA_TEST(PacketsHaveTheirRealSizes)
{
    Restart();
    const Fabric fabric = MakePlainStar(2);
    std::vector<uint32_t> sizes;
    Trace<const Frame&>(GetHostPort(fabric, 0), "Tx", [&](const Frame& frame) {
        sizes.push_back(frame.wireBytes);
    });
    Pair connection(fabric, 0, 1);
    connection.receiver->PostReceive({});
    connection.sender->PostSend({0, Opcode::WRITE_WITH_IMMEDIATE, 2 * 4096 + 1});
    Simulator::Run();
    RDMA_EXPECT(sizes == (std::vector<uint32_t>{4096 + 82 + 16, 4096 + 82, 4 + 82 + 4}),
                "RETH first; padding and immediate last");
    NS_TEST_EXPECT_MSG_EQ(GetHostPort(fabric, 1).GetCounters().sentBytes, 86, "one ACK");
}

RDMA_TEST(AcksAreCoalesced)
{
    for (const uint32_t every : {1, 8, 1000})
    {
        Restart();
        RdmaHelper network;
        network.SetNicAttribute("AckEvery", UintegerValue(every));
        const Fabric fabric = MakePlainStar(2, network);
        Pair connection(fabric, 0, 1);
        connection.Write(uint64_t{100} * 4096);
        Simulator::Run();
        NS_TEST_EXPECT_MSG_EQ(GetHostPort(fabric, 1).GetCounters().sentFrames,
                              (100 + every - 1) / every,
                              "one per " << every);
    }
}

RDMA_TEST(SequenceNumbersWrapEvenDuringRecovery)
{
    Restart();
    const Fabric fabric = MakePlainStar(2);
    bool lost = false;
    GetHostPort(fabric, 1).SetLossFilter(FrameLoss::Filter(
        [&](const Frame& frame) { return frame.psn == 0xFFFFFF && !std::exchange(lost, true); }));
    std::vector<uint32_t> psns;
    Trace<const Frame&>(*fabric.GetNic(1), "Deliver", [&](const Frame& frame) {
        psns.push_back(frame.psn);
    });
    Pair connection(fabric, 0, 1, DEFAULT_PRIORITY, 0xFFFFFD);
    connection.Write(uint64_t{6} * 4096);
    Simulator::Run();
    RDMA_EXPECT(psns == (std::vector<uint32_t>{0xFFFFFD, 0xFFFFFE, 0xFFFFFF, 0, 1, 2}), "24 bits");
    RDMA_EXPECT(lost && connection.sent.size() == 1 && SumCounters(fabric).timeouts == 0,
                "a NAK across the wrap");
}

RDMA_TEST(QueuePairsShareAPortEqually)
{
    Restart();
    const Fabric fabric = MakePlainStar(301);
    std::deque<Pair> connections;
    for (uint32_t peer = 1; peer <= 300; ++peer)
    {
        connections.emplace_back(fabric, 0, peer).Write(1'000'000'000);
    }
    RunFor(MilliSeconds(5));
    for (const Pair& connection : connections)
    {
        NS_TEST_EXPECT_MSG_EQ_TOL(static_cast<double>(connection.sender->GetCounters().dataPackets),
                                  5e-3 * 100e9 / 8 / 4178 / 300,
                                  1,
                                  "packets of one of 300");
    }
}

RDMA_TEST(PacedQueuePairsGetTheirRatesOnASharedPort)
{
    Restart();
    const Fabric fabric = MakePlainStar(2);
    std::deque<Pair> connections;
    const std::vector<double> rates{45e9, 31e9, 7e9, 0.3e9};
    for (const double rate : rates)
    {
        connections.emplace_back(fabric, 0, 1)
            .sender->SetRateLimit(DataRate(static_cast<uint64_t>(rate)));
        connections.back().Write(1'000'000'000);
    }
    RunFor(MilliSeconds(20));
    for (std::size_t i = 0; i < rates.size(); ++i)
    {
        NS_TEST_EXPECT_MSG_EQ_TOL(
            static_cast<double>(connections[i].sender->GetCounters().dataPackets),
            20e-3 * rates[i] / 8 / 4178,
            2,
            rates[i] << " b/s");
    }
}

RDMA_TEST(ASlowSenderDoesNotTimeItselfOut)
{
    Restart();
    Pair connection(MakePlainStar(2), 0, 1);
    connection.sender->SetRateLimit(DataRate("100kbps"));
    connection.Write(100'000);
    Simulator::Run();
    RDMA_EXPECT(connection.sent.size() == 1 && connection.sender->GetCounters().timeouts == 0,
                "its gaps are five timeouts long");
}

RDMA_TEST(AHostUsesAllItsPorts)
{
    Restart();
    Topology topology;
    topology.AddHosts(2);
    topology.AddSwitches(2);
    for (const auto& [host, hub] : {std::pair{0U, 2U}, {0U, 3U}, {1U, 2U}, {1U, 3U}})
    {
        topology.AddLink({host, hub, DataRate("100Gbps"), MicroSeconds(1)});
    }
    const Fabric fabric = topology.Install({});
    Pair first(fabric, 0, 1);
    Pair second(fabric, 0, 1);
    first.Write(10'000'000);
    second.Write(10'000'000);
    Simulator::Run();
    for (const Pair* connection : {&first, &second})
    {
        RDMA_EXPECT_NEAR(connection->sent.at(0).time.GetSeconds(),
                         8e7 / (100e9 * GetEfficiency(4096)),
                         0.01,
                         "each has a port to itself");
    }
}

RDMA_TEST(HostsTalkBackToBackButNeverForward)
{
    Restart();
    Topology topology;
    topology.AddHosts(3);
    topology.AddLink({0, 1, DataRate("100Gbps"), MicroSeconds(1)});
    topology.AddLink({1, 2, DataRate("100Gbps"), MicroSeconds(1)});
    const Fabric fabric = topology.Install({});
    Pair neighbours(fabric, 1, 2);
    Pair strangers(fabric, 0, 2);
    neighbours.Write(1);
    strangers.Write(1);
    strangers.Write(1);
    Simulator::Run();
    RDMA_EXPECT(neighbours.sent.at(0).completion.status == CompletionStatus::SUCCESS, "one link");
    RDMA_EXPECT(strangers.sent.at(0).completion.status == CompletionStatus::NO_ROUTE,
                "through a host");
    RDMA_EXPECT(strangers.sent.at(1).completion.status == CompletionStatus::FLUSHED, "the rest");
}

/// A user's own algorithm: a constant window.
class FixedWindow : public CongestionControl
{
  public:
    static TypeId GetTypeId()
    {
        static TypeId tid = TypeId("rdmatest::FixedWindow")
                                .SetParent<CongestionControl>()
                                .AddConstructor<FixedWindow>();
        return tid;
    }

    Ptr<CongestionControl> Fork() const override
    {
        return CopyObject<FixedWindow>(this);
    }

  protected:
    void OnStart() override
    {
        SetWindow(4096);
    }
};

RDMA_TEST(AWindowSmallerThanTheAckIntervalDoesNotStall)
{
    const RunResults results = Simulate(
        Concat(Star(2),
               R"("flows": [{"src": 0, "dst": 1, "size": 4096000}], "congestionControl": ")",
               FixedWindow::GetTypeId().GetName(),
               "\""));
    const double roundTrip = 4e-6 + 2 * (4178 + 86) * 8 / 100e9;
    RDMA_EXPECT_NEAR(results.flows[0].completionTime.value().GetSeconds(),
                     1000 * roundTrip,
                     0.001,
                     "one packet per round trip");
}

RDMA_TEST(EndedFlowsLeaveNoQueuePairs)
{
    Scenario scenario = Prepare(Star(2));
    // More than a 16-bit port number can tell apart, beside one that stays open throughout.
    scenario.flows.Add({0, 1, 300'000'000});
    for (int i = 0; i < 70'000; ++i)
    {
        scenario.flows.Add({0, 1, 100, NanoSeconds(int64_t{340} * i)});
    }
    ScenarioRun run(scenario);
    std::size_t most = 0;
    Trace<double>(run.GetSupervisor(), "Progress", [&](double) {
        most = std::max(most, run.GetFabric().GetNic(0)->GetQueuePairCount());
    });
    NS_TEST_EXPECT_MSG_EQ(run.Run().totals.deliveredBytes, 307'000'000, "all arrive");
    NS_TEST_EXPECT_MSG_LT(most, 30, "about a round trip's worth are open at once");
    NS_TEST_EXPECT_MSG_EQ(run.GetFabric().GetNic(0)->GetQueuePairCount() +
                              run.GetFabric().GetNic(1)->GetQueuePairCount(),
                          0,
                          "none stay");
}

RDMA_TEST(ARoundTripLeavesOutAnAcksWaitHoweverLong)
{
    for (const Time& pause : {MicroSeconds(50), MilliSeconds(5), Seconds(5)})
    {
        Restart();
        RdmaHelper network;
        network.SetNicAttribute("AckTimeout", TimeValue(Seconds(10)));
        const Fabric fabric = MakePlainStar(2, network);
        std::vector<Time> rtts;
        Trace<uint32_t, Time>(*fabric.GetNic(0), "Rtt", [&](uint32_t, const Time& rtt) {
            rtts.push_back(rtt);
        });
        Port& port = GetHostPort(fabric, 1);
        Simulator::ScheduleWithContext(1, MicroSeconds(1), [&] {
            port.SetBlocked(MaskOf(DEFAULT_PRIORITY), GetNowTicks());
        });
        Simulator::ScheduleWithContext(1, pause, [&] { port.SetBlocked(0, GetNowTicks()); });
        Pair pair(fabric, 0, 1);
        pair.Write(1);
        Simulator::Run();
        RDMA_EXPECT(pair.sent.at(0).time > pause, "the ACK waited");
        RDMA_EXPECT_NEAR(rtts.at(0).GetSeconds(), 4.03e-6, 0.04, pause);
    }
}

RDMA_TEST(ASubclassThatWouldBeForkedAsItsParentIsRefusedByName)
{
    class Tweaked : public Dcqcn
    {
    };

    class Patient : public OutOfOrderPlacement
    {
    };

    Restart();
    const Ptr<Nic> nic = CreateObject<Nic>();
    const std::string control =
        CatchSetupError([&] { nic->SetCongestionControl(CreateObject<Tweaked>()); });
    RDMA_EXPECT(control.find("Tweaked would run as ns3::rdma::Dcqcn") != std::string::npos,
                control);
    const std::string recovery =
        CatchSetupError([&] { nic->SetLossRecovery(CreateObject<Patient>()); });
    RDMA_EXPECT(recovery.find("Patient") != std::string::npos, recovery);
}

RDMA_TEST(ACrowdedNicLetsIdleConnectionsGoAndKeepsTheirTiming)
{
    // Queue pairs that are never used make a NIC crowded, and change nothing else.
    const auto run = [](const char* members, int idle) {
        ScenarioRun scenario(Prepare(
            Star(5) + members +
            R"(, "jobs": [{"hosts": 5, "iterations": 3, "steps": [{"collective": "all-to-all", "size": "500KB"}, {"compute": "20us"}]}])"));
        for (int i = 0; i < 5 * idle; ++i)
        {
            scenario.GetFabric().GetNic(i % 5)->CreateQueuePair(Create<CompletionQueue>());
        }
        const RunResults results = scenario.Run();
        return std::pair(results, scenario.GetFabric().GetNic(0)->GetQueuePairCount() - idle);
    };
    for (const char* members : {R"("congestionControl": "dcqcn")",
                                R"("congestionControl": "dbcc", "jobControl": "jafc")",
                                R"("lossRate": 0.02, "lossRecovery": "selective")"})
    {
        const auto [plain, plainOpen] = run(members, 0);
        const auto [crowded, crowdedOpen] = run(members, 200);
        RDMA_EXPECT(crowdedOpen < plainOpen, "those that only receive are gone: " << members);
        NS_TEST_EXPECT_MSG_EQ(crowded.totals.deliveredBytes, plain.totals.deliveredBytes, members);
        RDMA_EXPECT_NEAR(crowded.outcome.end.GetSeconds(),
                         plain.outcome.end.GetSeconds(),
                         0.001,
                         members);
    }
}

RDMA_TEST(TheBusDelaysAMessageAndBoundsAllQueuePairsTogether)
{
    const auto getEnd = [](const std::string& attributes, const std::string& flows) {
        return Simulate(Star(3) + Fill(R"("attributes": {%}, "flows": [%])", attributes, flows))
            .outcome.end.GetSeconds();
    };
    const std::string bus =
        R"("ns3::rdma::Nic::PcieRate": "40Gbps", "ns3::rdma::Nic::DmaLatency": "700ns")";
    for (const auto& [bytes, delay] : {std::pair{200, 0.0}, {4000, 700e-9 + 8 * 4000 / 40e9}})
    {
        const std::string flow = Fill(R"({"src": 0, "dst": 1, "size": %})", bytes);
        NS_TEST_EXPECT_MSG_EQ_TOL(getEnd(bus, flow) - getEnd("", flow),
                                  delay,
                                  2e-9,
                                  bytes << " bytes");
    }
    RDMA_EXPECT_NEAR(
        getEnd(bus, R"({"src": 0, "dst": 1, "size": "2MB"}, {"src": 0, "dst": 2, "size": "3MB"})"),
        8 * 5e6 / 40e9,
        0.01,
        "its rate");
}

} // namespace rdmatest::nic_suite
