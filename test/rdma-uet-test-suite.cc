// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-test-support.h"

#include "ns3/rdma-switch.h"

#include <algorithm>
#include <set>

using namespace ns3;
using namespace ns3::rdma;

namespace rdmatest::uet_suite
{

Suite g_suite("gpu-rdma-uet");

const std::string UET = R"("transport": "uet",)";
const std::string TWO_LEAVES =
    R"("topology": {"kind": "leaf-spine", "leaves": 2, "spines": 4, "hostsPerLeaf": 4},)";
constexpr double FRAME_BYTES = 4096 + 122;
constexpr double FRAME_SECONDS = FRAME_BYTES * 8 / 100e9;
constexpr std::array SELECTIONS{"oblivious", "bitmap", "reps", "mixed"};

std::string
Flow(uint32_t source, uint32_t destination, uint32_t packets)
{
    return Fill(R"("flows": [{"src": %, "dst": %, "size": %}])",
                source,
                destination,
                4096 * packets);
}

std::string
Incast(uint32_t senders, uint32_t packets)
{
    return Star(senders + 1) + UET +
           Fill(R"("traffic": {"kind": "incast", "senders": %, "size": %})",
                senders,
                4096 * packets);
}

double
GetEnd(const RunResults& results)
{
    return results.outcome.end.GetSeconds();
}

RDMA_TEST(ALoneFlowStartsAtOnceAndTakesItsWireTime)
{
    for (const auto& [control, extra] : {std::pair{"nscc", 0}, {"rccc", 4}, {"nscc+rccc", 4}})
    {
        const RunResults results = Simulate(
            Star(2) + UET + Fill(R"("congestionControl": "%",)", control) + Flow(0, 1, 1000));
        RDMA_EXPECT_NEAR(GetEnd(results),
                         8 * (1001 * (FRAME_BYTES + extra) + 2 * 98) / 100e9 + 4e-6,
                         extra > 0 ? 0.012 : 1e-4,
                         control);
        RDMA_EXPECT(results.flows[0].GetSlowdown() >= 1 && results.totals.resentPackets == 0,
                    control);
    }
}

RDMA_TEST(ALoneFlowFillsASlowLinkToo)
{
    for (const char* rate : {"1Gbps", "10Gbps", "25Gbps"})
    {
        RDMA_EXPECT_NEAR(
            Simulate(Star(2, rate) + UET + Flow(0, 1, 1000)).flows[0].GetSlowdown().value(),
            1,
            0.01,
            rate);
    }
}

RDMA_TEST(OneAckAnswersFourPackets)
{
    for (const auto& [key, every] : {std::pair{"", 4}, {R"("ackEvery": 2,)", 2}})
    {
        ScenarioRun run(Prepare(Star(2) + UET + key + Flow(0, 1, 1000)));
        run.Run();
        RDMA_EXPECT_NEAR(GetHostPort(run.GetFabric(), 1).GetCounters().sentFrames,
                         1000.0 / every,
                         0.01,
                         key);
    }
}

RDMA_TEST(AnIncastKeepsItsLinkBusyAndEachTrimCostsOneResend)
{
    for (const char* control : {"nscc", "rccc", "nscc+rccc"})
    {
        for (const uint32_t senders : {3, 24})
        {
            const RunResults results =
                Simulate(Fill(R"("congestionControl": "%",)", control) + Incast(senders, 200));
            const FabricTotals& totals = results.totals;
            RDMA_EXPECT(totals.trims > 0 && totals.resentPackets == totals.trims &&
                            totals.drops + totals.timeouts + totals.pauses == 0,
                        control << ": " << totals.trims << " trims");
            RDMA_EXPECT_NEAR(GetEnd(results),
                             senders * 200 * FRAME_SECONDS + 4e-6,
                             0.08,
                             control << " from " << senders);
            uint64_t atPorts = 0;
            uint64_t overTime = 0;
            for (const PortSeries& series : results.ports.series)
            {
                atPorts += results.ports.totals[series.port].trims;
                for (const PortSample& sample : series.samples)
                {
                    overTime += sample.trims;
                }
            }
            RDMA_EXPECT(atPorts == totals.trims && overTime == totals.trims,
                        "the one port that trims is sampled");
        }
    }
}

RDMA_TEST(NoSenderOfAnIncastLocksTheOthersOut)
{
    double firstEnds = 0;
    constexpr uint32_t SEEDS = 8;
    for (uint32_t seed = 1; seed <= SEEDS; ++seed)
    {
        double first = 1;
        for (const FlowResult& flow : Simulate(Fill(R"("seed": %,)", seed) + Incast(3, 200)).flows)
        {
            first = std::min(first, flow.GetSlowdown().value() / 3);
        }
        firstEnds += first / SEEDS;
    }
    NS_TEST_EXPECT_MSG_GT(firstEnds, 0.6, "of a fair share's time, where a lock-out gives a third");
}

RDMA_TEST(HeadersLeaveDataHalfOfALink)
{
    // Without a rate control, the headers alone would fill the link twice.
    ScenarioRun run(
        Prepare(R"("congestionControl": "none", "stop": "60us",)" + Incast(70, 100'000)));
    double dataBytes = 0;
    Trace<const Frame&>(GetHostPort(run.GetFabric(), 0), "Rx", [&](const Frame& frame) {
        dataBytes += Simulator::Now() > MicroSeconds(10) && !frame.trimmed ? frame.wireBytes : 0;
    });
    run.Run();
    RDMA_EXPECT_NEAR(dataBytes * 8 / 50e-6, 50e9, 0.03, "the default share");
}

RDMA_TEST(AQueueHoldsWhatItsOwnLinkCarriesInARoundTrip)
{
    for (const int gbps : {100, 50})
    {
        ScenarioRun run(Prepare(
            Fill(R"("faults": [{"linkSlow": [0, 9], "rate": "%Gbps"}],)", gbps) + Incast(8, 100)));
        uint64_t longest = 0;
        Trace<uint8_t, uint64_t>(*GetHub(run.GetFabric()).GetPorts()[0],
                                 "QueueBytes",
                                 [&](uint8_t priority, uint64_t bytes) {
                                     longest = std::max(longest,
                                                        priority == DEFAULT_PRIORITY ? bytes : 0);
                                 });
        run.Run();
        // 2 x (2 us + a frame + an ACK) hold 14 frames, of which one is on the wire.
        RDMA_EXPECT_NEAR(longest,
                         (std::floor(14.0 * gbps / 100) - 1) * FRAME_BYTES,
                         0.001,
                         gbps << " Gb/s");
    }
}

RDMA_TEST(RandomLossCostsLittleMoreThanTheLostPackets)
{
    for (const char* keys : {"",
                             R"("trimming": false,)",
                             R"("congestionControl": "rccc",)",
                             R"("congestionControl": "nscc+rccc",)"})
    {
        for (uint32_t seed = 1; seed <= CountSeeds(3); ++seed)
        {
            ScenarioRun run(Prepare(TWO_LEAVES + UET + keys +
                                    Fill(R"("seed": %, "lossRate": 0.002,)", seed) +
                                    Flow(0, 4, 4000)));
            uint64_t lost = 0;
            for (const Ptr<Port>& port : run.GetFabric().GetPorts())
            {
                Trace<const Frame&>(*port, "Loss", [&](const Frame& frame) {
                    lost += frame.IsData() ? 1 : 0;
                });
            }
            const RunResults results = run.Run();
            RDMA_EXPECT(results.totals.deliveredBytes == uint64_t{4096} * 4000 &&
                            results.totals.resentPackets >= lost &&
                            results.totals.resentPackets <= lost * 3 / 2 + 4,
                        keys << results.totals.resentPackets << " resent for " << lost);
            // A loss near the end may cost a timeout, which is longest where queues are.
            NS_TEST_EXPECT_MSG_LT(GetEnd(results),
                                  1.15 * 4000 * FRAME_SECONDS + 320e-6,
                                  keys << "seed " << seed);
        }
    }
}

RDMA_TEST(WithNoTrimmingAnIncastDropsAndStillFillsItsLink)
{
    const RunResults results = Simulate(R"("trimming": false,)" + Incast(24, 400));
    RDMA_EXPECT(results.totals.trims == 0 && results.totals.drops > 0 &&
                    results.totals.deliveredBytes == uint64_t{24} * 4096 * 400,
                results.totals.drops << " drops");
    // The link may stand idle for a timeout and its doubled retry. A queue has 5 x 14 frames.
    const double timeout = 15e-6 + 6 * 70 * FRAME_SECONDS;
    const double idle = GetEnd(results) - 24 * 400 * FRAME_SECONDS;
    RDMA_EXPECT(idle > 0 && idle < 3 * timeout, idle << " s idle");
}

RDMA_TEST(OrderedDeliveryTakesOnePathAndGoesBackToAGap)
{
    ScenarioRun run(Prepare(TWO_LEAVES + UET + R"("lossRecovery": "rod",)" + Flow(0, 4, 300)));
    std::set<uint16_t> values;
    bool hasLost = false;
    GetHostPort(run.GetFabric(), 4).SetLossFilter(FrameLoss::Filter([&](const Frame& frame) {
        values.insert(frame.entropy);
        return frame.psn == 100 && !std::exchange(hasLost, true);
    }));
    const RunResults results = run.Run();
    // The next packet's NACK is back a round trip of four links later.
    const double behind = (8e-6 + 4 * FRAME_SECONDS) / FRAME_SECONDS + 1;
    RDMA_EXPECT(values.size() == 1 && results.totals.timeouts == 0, values.size() << " values");
    RDMA_EXPECT_NEAR(results.totals.resentPackets, behind, 0.05, "all that followed the gap");

    const RunResults incast = Simulate(R"("lossRecovery": "rod",)" + Incast(8, 200));
    RDMA_EXPECT(incast.totals.deliveredBytes == uint64_t{8} * 4096 * 200 &&
                    incast.totals.resentPackets > incast.totals.trims,
                "trims send it back too");
}

RDMA_TEST(ADeadLinkIsLeftBeforeTheRoutesChange)
{
    const auto run = [](const std::string& selection, const char* rerouteDelay) {
        return Simulate(
            TWO_LEAVES + UET + R"("stop": "100ms",)" +
            Fill(
                R"("pathSelection": "%", "faults": [{"at": "50us", "linkDown": [9, 10]}], "attributes": {"ns3::rdma::FaultInjector::RerouteDelay": "%"},)",
                selection,
                rerouteDelay) +
            Flow(0, 4, 5000));
    };
    std::map<std::string, double> lostShare;
    for (const char* selection : SELECTIONS)
    {
        const RunResults results = run(selection, "1s");
        RDMA_EXPECT(results.flows[0].status == WorkStatus::DONE ||
                        selection == std::string("oblivious"),
                    selection);
        lostShare[selection] = static_cast<double>(results.totals.resentPackets) /
                               static_cast<double>(results.totals.dataPackets);
    }
    RDMA_EXPECT_NEAR(lostShare["oblivious"], 0.25, 0.5, "about one of four spines");
    for (const char* learner : {"bitmap", "reps", "mixed"})
    {
        NS_TEST_EXPECT_MSG_LT(lostShare[learner], lostShare["oblivious"] / 2, learner);
    }
    for (const char* selection : {"single", "oblivious", "bitmap", "reps", "mixed"})
    {
        RDMA_EXPECT_NEAR(GetEnd(run(selection, "10us")),
                         5000 * FRAME_SECONDS,
                         0.1,
                         "rerouted soon, " << selection);
    }
}

RDMA_TEST(RoceSpraysFromItsSendersAndResendsNothing)
{
    for (const char* selection : SELECTIONS)
    {
        ScenarioRun run(Prepare(
            TWO_LEAVES +
            Fill(
                R"("pathSelection": "%", "lossRecovery": "selective", "flows": [{"src": 0, "dst": 4, "size": "8MB"}, {"src": 1, "dst": 5, "size": "8MB"}])",
                selection)));
        const RunResults results = run.Run();
        const auto usedUplinks =
            std::count_if(results.ports.totals.begin(),
                          results.ports.totals.end(),
                          [](const PortResult& port) {
                              return port.node == 8 && port.peer > 9 && port.sentBytes > 1'000'000;
                          });
        RDMA_EXPECT(usedUplinks == 4 && results.totals.resentPackets == 0, selection);
        RDMA_EXPECT_NEAR(results.flows[0].GetSlowdown().value(), 1, 0.03, selection);
    }
}

RDMA_TEST(ASendWaitsForItsReceiveAndAReadIsAnswered)
{
    Restart();
    RdmaHelper network;
    network.UseUltraEthernet();
    const Fabric fabric = MakePlainStar(2, network);
    const Pair pair(fabric, 0, 1);
    pair.sender->PostSend({1, Opcode::SEND, 50'000});
    pair.sender->PostSend({2, Opcode::READ, 50'000});
    RunFor(MilliSeconds(1));
    RDMA_EXPECT(pair.sent.empty(), "no receive is posted");
    pair.receiver->PostReceive({3, 50'000});
    RunFor(MilliSeconds(5));
    RDMA_EXPECT(pair.sent.size() == 2 &&
                    pair.sent.back().completion.status == CompletionStatus::SUCCESS,
                pair.sent.size());
}

RDMA_TEST(APeerThatIsCutOffEndsTheConnection)
{
    for (const char* control : {"nscc", "rccc"})
    {
        const RunResults results = Simulate(
            Star(2) + UET +
            Fill(R"("congestionControl": "%", "faults": [{"at": "20us", "linkDown": [1, 2]}],)",
                 control) +
            Flow(0, 1, 1000));
        RDMA_EXPECT(results.flows[0].status == WorkStatus::RETRY_EXCEEDED &&
                        results.totals.timeouts == 8,
                    control << ": " << results.totals.timeouts);
    }
}

RDMA_TEST(LinkRetryTurnsEachLossIntoOneRoundTripOfItsLink)
{
    for (const char* transport : {"uet", "rocev2", "infiniband"})
    {
        const std::string work =
            Star(2) +
            Fill(
                R"("transport": "%", "congestionControl": "none", "attributes": {"ns3::rdma::Link::Retry": true},)",
                transport) +
            Flow(0, 1, 20'000);
        const RunResults results =
            Simulate(work + R"(, "faults": [{"linkLoss": [0, 2], "lossRate": 0.02}])");
        RDMA_EXPECT(results.totals.drops + results.totals.resentPackets == 0, transport);
        RDMA_EXPECT_NEAR(GetEnd(results) - GetEnd(Simulate(work)),
                         20'000 * 0.02 / 0.98 * (2e-6 + FRAME_SECONDS),
                         0.15,
                         transport);
    }
    const RunResults flushed = Simulate(
        Star(2) + UET + R"("lossRate": 1, "attributes": {"ns3::rdma::Link::Retry": true},)" +
        Flow(0, 1, 1));
    RDMA_EXPECT(flushed.flows[0].status == WorkStatus::RETRY_EXCEEDED && flushed.totals.drops > 0,
                "it gives up");
}

RDMA_TEST(FluidsGoRoundASlowLinkAsTheirPacketsDo)
{
    // The slow link leads up from the senders' leaf, or down to the receivers'.
    for (const auto& [selection, leaf] : {std::pair{"reps", 8}, {"mixed", 9}})
    {
        const auto getEnd = [selection = selection, leaf = leaf](const char* fidelity) {
            return GetEnd(Simulate(
                TWO_LEAVES + UET +
                Fill(
                    R"("fidelity": "%", "pathSelection": "%", "faults": [{"linkSlow": [%, 10], "rate": "25Gbps"}], "flows": [
                {"src": 0, "dst": 4, "size": "20MB"}, {"src": 1, "dst": 5, "size": "20MB"}, {"src": 2, "dst": 6, "size": "20MB"}, {"src": 3, "dst": 7, "size": "20MB"}])",
                    fidelity,
                    selection,
                    leaf)));
        };
        const double allUplinks = 4 * 20e6 / 4096 * FRAME_SECONDS / 3.25;
        const double evenly = 3.25 * allUplinks;
        const double packets = getEnd("packet");
        RDMA_EXPECT(packets > allUplinks && packets < evenly / 2, selection << ": " << packets);
        RDMA_EXPECT_NEAR(getEnd("hybrid"), packets, 0.1, selection);
        RDMA_EXPECT_NEAR(getEnd("flow"), allUplinks, 0.02, selection);
    }
}

} // namespace rdmatest::uet_suite
