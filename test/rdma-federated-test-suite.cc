// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-test-support.h"

using namespace ns3;
using namespace ns3::rdma;

namespace rdmatest::federated_suite
{

Suite g_suite("gpu-rdma-federated");

std::string
Federate(uint32_t iterations, const std::string& settings, const std::string& parties)
{
    return Star(12) + Fill(R"("jobs": [{"iterations": %, "federated": {% "parties": [%]}}])",
                           iterations,
                           settings,
                           parties);
}

std::string
TwoParties(const std::string& first, const std::string& second)
{
    return Fill(
        R"({"hosts": 3, "data": "6MB", "resultSize": 400, "compute": %}, {"hosts": 3, "data": "6MB", "resultSize": 500, "compute": %})",
        first,
        second);
}

const PartyRecord&
GetRecord(const JobResult& job, uint32_t iteration, uint32_t party)
{
    return job.parties.at(2 * iteration + party).record;
}

double
ToSeconds(Tick ticks)
{
    return TimeStep(ticks).GetSeconds();
}

const std::string ARBITER = R"("arbiter": true,)";

RDMA_TEST(ATransferTakesTheTimeOfItsBusiestThread)
{
    const std::string party = R"({"hosts": 2, "compute": "1ms", "data": "20MB"})";
    for (const auto& [rpc, perQuery] :
         {std::pair{"rdma", 5e-6 + 1e5 / 10e9}, {"grpc", 110e-6 + 1e5 / 1e9}})
    {
        const JobResult job =
            Simulate(Federate(1, Fill(R"("rpc": "%", "querySize": "100KB",)", rpc), party))
                .jobs.at(0);
        RDMA_EXPECT_NEAR(ToSeconds(job.parties.at(0).record.transfer),
                         101 * perQuery,
                         0.02,
                         "100 responses served, and the last received, by " << rpc);
        RDMA_EXPECT(job.status == WorkStatus::DONE && job.parties.at(0).record.wait == 0,
                    "one party waits for nobody");
    }
}

RDMA_TEST(PartiesWaitForTheSlowestAndItsEncryptedResult)
{
    const JobResult job =
        Simulate(
            Federate(
                3,
                R"("wan": {"rate": "8Mbps", "delay": "1ms"}, "encryptionFactor": 100,)",
                R"({"hosts": 1, "compute": ["500ms", "10ms"], "data": "1GB", "resultSize": 1000}, {"hosts": 2, "compute": "50ms", "data": 0}, {"hosts": 2, "compute": 0, "data": 1})"))
            .jobs.at(0);
    const double upload = 1e5 * 1500 / 1460 / 1e6 + 2e-3;
    RDMA_EXPECT_NEAR(job.iterations.at(0).time.value().GetSeconds(),
                     0.5 + upload,
                     0.005,
                     "the first party computes longest");
    RDMA_EXPECT_NEAR(job.iterations.at(2).time.value().GetSeconds(),
                     0.01 + upload,
                     0.02,
                     "now its result takes longest");
    RDMA_EXPECT(job.status == WorkStatus::DONE && job.parties.at(0).record.transfer == 0,
                "a lone worker pulls nothing");
}

/// @return The most bytes that a host sent in any 100 us after a time, and the job.
std::pair<double, JobResult>
MeasurePeak(const std::string& members, uint32_t host, const Time& from)
{
    ScenarioRun run(Prepare(members));
    std::map<int64_t, double> windows;
    double peak = 0;
    Trace<const Frame&>(GetHostPort(run.GetFabric(), host), "Tx", [&](const Frame& frame) {
        peak = std::max(peak,
                        windows[Simulator::Now().GetMicroSeconds() / 100] +=
                        Simulator::Now() > from ? frame.wireBytes : 0);
    });
    const JobResult job = run.Run().jobs.at(0);
    return {peak, job};
}

RDMA_TEST(TheArbiterSavesBandwidthAndNoTimeEvenWithJitter)
{
    for (const std::string& parties :
         {TwoParties(R"("200ms")", R"("80ms")"),
          TwoParties(R"("200ms", "jitter": "20ms")", R"("80ms", "jitter": "8ms")")})
    {
        const auto [freePeak, free] = MeasurePeak(Federate(20, "", parties), 4, MilliSeconds(300));
        const auto [peak, job] = MeasurePeak(Federate(20, ARBITER, parties), 4, MilliSeconds(300));
        NS_TEST_EXPECT_MSG_LT(peak, 0.1 * freePeak, parties);
        RDMA_EXPECT_NEAR(job.GetTime().value().GetSeconds(),
                         free.GetTime().value().GetSeconds(),
                         0.01,
                         parties);
        for (uint32_t i = 5; i < 20; ++i)
        {
            RDMA_EXPECT(GetRecord(job, i, 0).rateLimit == 0 && !GetRecord(job, i, 1).wasLifted,
                        "iteration " << i);
            RDMA_EXPECT_NEAR(GetRecord(job, i, 1).rateLimit,
                             GetRecord(job, 19, 1).rateLimit,
                             0.25,
                             "stable in iteration " << i);
        }
    }
}

RDMA_TEST(TheArbiterFollowsAChangeOfStraggler)
{
    const JobResult job =
        Simulate(Federate(12,
                          ARBITER,
                          TwoParties(R"(["200ms", "200ms", "200ms", "200ms", "80ms"])",
                                     R"(["80ms", "80ms", "80ms", "80ms", "200ms"])")))
            .jobs.at(0);
    for (uint32_t i = 0; i < 12; ++i)
    {
        NS_TEST_EXPECT_MSG_EQ(GetRecord(job, i, i < 4 ? 0 : 1).rateLimit,
                              0,
                              "the straggler of iteration " << i);
    }
    const double upload = 2 * 0.01 + 400 * 32 * 8 / 100e6;
    RDMA_EXPECT_NEAR(GetRecord(job, 9, 0).rateLimit,
                     8 * 2e6 / GetEfficiency(4096) / (0.95 * (0.2 + upload) - upload - 0.08),
                     0.02,
                     "just in time, within 5 iterations");
}

RDMA_TEST(ALimitIsLiftedAsSoonAsTheOthersAreReady)
{
    const JobResult job =
        Simulate(Federate(4,
                          ARBITER,
                          TwoParties(R"(["500ms", "500ms", "500ms", "100ms"])", R"("80ms")")))
            .jobs.at(0);
    const PartyRecord& late = GetRecord(job, 3, 1);
    RDMA_EXPECT(late.wasLifted && ToSeconds(late.compute + late.transfer) < 0.1 + 2 * 0.01 + 0.002,
                "within a round trip of the wide-area link");
}

RDMA_TEST(EqualPartiesAreNeverLimited)
{
    const JobResult job =
        Simulate(Federate(8, ARBITER, TwoParties(R"("50ms")", R"("50ms")"))).jobs.at(0);
    RDMA_EXPECT(job.parties.size() == 16 &&
                    std::all_of(job.parties.begin(),
                                job.parties.end(),
                                [](const PartyResult& row) { return row.record.rateLimit == 0; }),
                "no slack");
}

RDMA_TEST(ATenantGetsTheFreedBandwidth)
{
    const auto getSlowdown = [](const std::string& settings) {
        // The second party pulls from about 125 ms on, and with no limit for over 5 ms.
        return Simulate(
                   Federate(
                       2,
                       settings + R"("wan": {"delay": "1ms"},)",
                       R"({"hosts": 1, "compute": "120ms", "data": 0}, {"hosts": 2, "compute": "3ms", "data": "100MB"})") +
                   R"(, "flows": [{"src": 1, "dst": 5, "size": "40MB", "start": "126ms"}])")
            .flows.at(0)
            .GetSlowdown()
            .value();
    };
    NS_TEST_EXPECT_MSG_GT(getSlowdown(""), 1.5, "it shares a link");
    NS_TEST_EXPECT_MSG_LT(getSlowdown(ARBITER), 1.1, "it has nearly all of it");
}

Tick
GetLastTransfer(const std::string& costs,
                const std::string& settings,
                uint32_t iterations,
                const std::string& data = R"("16MB")")
{
    return Simulate(Federate(iterations,
                             settings,
                             Fill(R"({"hosts": 2, "compute": "1ms", "data": %})", data)) +
                    Fill(R"(, "attributes": {%})", costs))
        .jobs.at(0)
        .parties.back()
        .record.transfer;
}

Tick
SweepSizes(const std::string& costs, const std::string& data = R"("16MB")")
{
    Tick best = NEVER;
    for (int eighth = 12 * 8; eighth <= 23 * 8; ++eighth)
    {
        best = std::min(
            best,
            GetLastTransfer(costs,
                            Fill(R"("querySize": %,)", std::llround(std::exp2(eighth / 8.0))),
                            1,
                            data));
    }
    return best;
}

RDMA_TEST(TheOptimizerFindsTheBestSizeFromEitherEnd)
{
    for (
        const char* costs :
        {"",
         R"("ns3::rdma::RdmaRpcStack::PrepareCost": "200us", "ns3::rdma::RdmaRpcStack::CopyRate": "2GB/s")",
         R"("ns3::rdma::RdmaRpcStack::PrepareCost": "1us", "ns3::rdma::RpcStack::BufferSize": "256KiB")"})
    {
        const Tick best = SweepSizes(costs);
        for (const char* start : {"1KiB", "1GiB"})
        {
            RDMA_EXPECT_NEAR(
                GetLastTransfer(costs, Fill(R"("optimizer": true, "querySize": "%",)", start), 22),
                best,
                0.03,
                "from " << start << " with " << costs);
        }
    }
}

RDMA_TEST(TheOptimizerSearchesAgainWhenConditionsChange)
{
    std::string data = "[";
    for (int i = 0; i < 16; ++i)
    {
        data += R"("200KB",)";
    }
    RDMA_EXPECT_NEAR(GetLastTransfer("", R"("optimizer": true,)", 36, data + R"("16MB"])"),
                     SweepSizes(""),
                     0.03,
                     "after the data grows");
}

RDMA_TEST(ALinkThatFailsEndsTheJobOrOnlyDelaysIt)
{
    const std::string parties = TwoParties(R"("20ms")", R"("10ms")");
    const JobResult cut =
        Simulate(Federate(9, R"("wan": {"downAt": "100ms"},)", parties)).jobs.at(0);
    RDMA_EXPECT(cut.status == WorkStatus::RETRY_EXCEEDED &&
                    cut.problem.find("wide-area") != std::string::npos &&
                    cut.GetFinishedIterations() > 0,
                cut.problem);
    const JobResult mended =
        Simulate(Federate(3, R"("wan": {"downAt": "100ms", "upAt": "1s"},)", parties)).jobs.at(0);
    RDMA_EXPECT(mended.status == WorkStatus::DONE && mended.GetTime() > Seconds(1), mended.problem);
    const JobResult inside =
        Simulate(Federate(3, "", parties) + R"(, "faults": [{"at": "15ms", "linkDown": [1, 12]}])")
            .jobs.at(0);
    RDMA_EXPECT(inside.status != WorkStatus::DONE &&
                    inside.problem.find("worker on node") != std::string::npos,
                inside.problem);
    RDMA_EXPECT(CatchSetupError([&] {
                    Prepare(Federate(1, ARBITER + R"("rpc": "grpc",)", parties));
                }).find("needs RDMA") != std::string::npos,
                "no queue pairs");
}

RDMA_TEST(TheEnginesAgreeOverALossyLinkAndOnInfiniBand)
{
    for (const char* transport : {"rocev2", "infiniband"})
    {
        const std::string members =
            Federate(6,
                     ARBITER + R"("optimizer": true, "wan": {"lossRate": 0.03},)",
                     TwoParties(R"("90ms", "jitter": "9ms")", R"("10ms")")) +
            Fill(R"(, "transport": "%")", transport);
        const RunResults results = Simulate(members);
        RDMA_EXPECT(results.outcome.status == WorkStatus::DONE && results.totals.resentPackets > 0,
                    transport);
        NS_TEST_EXPECT_MSG_EQ(PrintResults(results),
                              PrintResults(Simulate(members, Engine::DEFAULT)),
                              transport);
    }
}

RDMA_TEST(TheWanStartsSlowlyAgainAfterASilence)
{
    const std::string members = Federate(
        2,
        R"("wan": {"rate": "1Gbps", "delay": "25ms"}, "encryptionFactor": 1,)",
        R"({"hosts": 1, "data": 0, "compute": "60s", "resultSize": "400KB"}, {"hosts": 1, "data": 0, "compute": "1s"})");
    const auto getWait = [&](const std::string& more) {
        return ToSeconds(GetRecord(Simulate(members + more).jobs.at(0), 1, 0).wait);
    };
    RDMA_EXPECT_NEAR(getWait(""), 5 * 0.05, 0.02, "274 segments from 10 take 5 round trips");
    RDMA_EXPECT_NEAR(
        getWait(R"(, "attributes": {"ns3::rdma::WanTransport::SlowStartAfterIdle": false})"),
        0.05 + 400e3 * 8 / 1e9,
        0.02,
        "or one, and their wire time, in the window that the first iteration left");
}

RDMA_TEST(ALinkIsAsSlowAsTheWorseOfItsParties)
{
    const JobResult job =
        Simulate(
            Federate(
                1,
                R"("wan": {"rate": "1Gbps", "delay": "1ms"}, "encryptionFactor": 1,)",
                R"({"hosts": 1, "data": 0, "compute": "1s", "resultSize": 10000, "encryptionRate": "800kbps"},
           {"hosts": 1, "data": 0, "compute": 0, "wan": {"rate": "1Mbps"}},
           {"hosts": 1, "data": 0, "compute": 0, "wan": {"delay": "30ms"}})"))
            .jobs.at(0);
    const PartyRecord& first = job.parties.at(0).record;
    RDMA_EXPECT_NEAR(ToSeconds(first.encryption), 0.1, 1e-6, "10 KB at 100 KB/s");
    RDMA_EXPECT_NEAR(ToSeconds(first.wait),
                     0.1 + (10000 + 7 * 40) * 8 / 1e6 + 2e-3,
                     0.01,
                     "the slow link");
    RDMA_EXPECT_NEAR(ToSeconds(job.parties.at(2).record.wait), 1.1 + 0.03, 0.001, "the long one");
}

} // namespace rdmatest::federated_suite
