// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-test-support.h"

#include "ns3/rdma-fidelity-helper.h"
#include "ns3/string.h"

using namespace ns3;
using namespace ns3::rdma;

namespace rdmatest::fidelity_suite
{

Suite g_suite("gpu-rdma-fidelity");

constexpr double GOODPUT = 100e9 / 8 * GetEfficiency(4096);
constexpr std::array FAST{"flow", "hybrid"};

/// A user's rate control, which knows nothing of fluids.
class HalfRate : public CongestionControl
{
  public:
    static TypeId GetTypeId()
    {
        static TypeId tid =
            TypeId("rdmatest::HalfRate").SetParent<CongestionControl>().AddConstructor<HalfRate>();
        return tid;
    }

    Ptr<CongestionControl> Fork() const override
    {
        return CopyObject<HalfRate>(this);
    }

  private:
    void OnStart() override
    {
        SetRate(GetPath().lineRate / 2);
    }
};

NS_OBJECT_ENSURE_REGISTERED(HalfRate);

std::string
At(const std::string& fidelity)
{
    return Fill(R"("fidelity": "%",)", fidelity);
}

/// @return The member "jobs", for an all-reduce on a ring.
std::string
Ring(uint32_t hosts, const std::string& size, uint32_t iterations = 1)
{
    return Fill(
        R"("jobs": [{"hosts": %, "iterations": %, "steps": [{"collective": "all-reduce", "algorithm": "ring", "size": "%"}]}])",
        hosts,
        iterations,
        size);
}

double
GetSeconds(const RunResults& results, std::size_t job = 0)
{
    return results.jobs.at(job).GetTime().value().GetSeconds();
}

double
GetSeconds(const FlowResult& flow)
{
    return flow.completionTime.value().GetSeconds();
}

RDMA_TEST(ALoneFlowTakesItsIdealTime)
{
    for (const char* fidelity : FAST)
    {
        for (const char* verb : {"write", "send", "read"})
        {
            for (const uint64_t bytes : {1ULL, 5'000ULL, 3'000'000ULL, 50'000'000'000ULL})
            {
                const RunResults results =
                    Simulate(Star(2) + At(fidelity) +
                             Fill(R"("flows": [{"src": 0, "dst": 1, "size": %, "verb": "%"}])",
                                  bytes,
                                  verb));
                const double slowdown = results.flows.at(0).GetSlowdown().value();
                RDMA_EXPECT(slowdown >= 1 && slowdown < 1.01,
                            fidelity << " " << verb << " " << bytes << ": " << slowdown);
                NS_TEST_EXPECT_MSG_EQ(results.totals.deliveredBytes, bytes, fidelity);
                RDMA_EXPECT(results.totals.fidelity.contendedShare == 0, fidelity);
                RDMA_EXPECT(bytes < 1e9 || results.totals.GetPacketShare() < 0.01, fidelity);
            }
        }
    }
}

RDMA_TEST(FluidsShareALinkEqually)
{
    const RunResults results = Simulate(Star(4) + At("flow") + R"("flows": [
        {"src": 0, "dst": 3, "size": "1GB"}, {"src": 1, "dst": 3, "size": "2GB"},
        {"src": 2, "dst": 3, "size": "5GB"}])");
    RDMA_EXPECT_NEAR(GetSeconds(results.flows[0]), 3e9 / GOODPUT, 0.001, "a third");
    RDMA_EXPECT_NEAR(GetSeconds(results.flows[1]), 5e9 / GOODPUT, 0.001, "then half");
    RDMA_EXPECT_NEAR(GetSeconds(results.flows[2]), 8e9 / GOODPUT, 0.001, "then all");
    RDMA_EXPECT_NEAR(results.totals.fidelity.contendedShare.value(),
                     5.0 / 8,
                     0.001,
                     "3 GB go alone");
    NS_TEST_EXPECT_MSG_EQ(results.totals.dataPackets, 0, "");
    const auto busiest = std::max_element(results.ports.totals.begin(),
                                          results.ports.totals.end(),
                                          [](const PortResult& a, const PortResult& b) {
                                              return a.sendingSeconds < b.sendingSeconds;
                                          });
    RDMA_EXPECT_NEAR(busiest->sendingSeconds, 8e9 / GOODPUT, 0.001, "ports count fluids");
}

RDMA_TEST(FluidsTakeThePathsOfTheirPackets)
{
    const auto listUsed = [](const std::string& fidelity) {
        std::set<std::pair<uint32_t, uint32_t>> used;
        for (const PortResult& port :
             Simulate(At(fidelity) + R"("topology": {"kind": "fat-tree", "k": 4},
                 "congestionControl": "none", "traffic": {"kind": "permutation", "size": "1MB"})")
                 .ports.totals)
        {
            if (port.sendingSeconds > 0.5e6 / GOODPUT)
            {
                used.emplace(port.node, port.port);
            }
        }
        return used;
    };
    const auto byPackets = listUsed("packet");
    RDMA_EXPECT(byPackets.size() > 32 && listUsed("flow") == byPackets, byPackets.size());
}

RDMA_TEST(UncontendedCallsTakeTheTimeOfPackets)
{
    for (const char* library : {"nccl", "ideal"})
    {
        for (const char* call : {"all-reduce", "all-gather", "reduce-scatter", "broadcast"})
        {
            for (const char* size : {"8KB", "6MB"})
            {
                const std::string members =
                    Fill(R"("topology": {"kind": "gpu-cluster", "servers": 2, "gpusPerServer": 4},
                    "jobs": [{"hosts": 8, "library": "%", "iterations": 4, "steps": [{"compute": "50us", "jitter": "40us"},
                    {"collective": "%", "size": "%"}]}])",
                         library,
                         call,
                         size);
                const RunResults packets = Simulate(members);
                for (const char* fidelity : FAST)
                {
                    const RunResults results = Simulate(At(fidelity) + members);
                    RDMA_EXPECT_NEAR(GetSeconds(results),
                                     GetSeconds(packets),
                                     0.02,
                                     fidelity << " " << library << " " << call << " " << size);
                    RDMA_EXPECT_NEAR(results.totals.deliveredBytes,
                                     packets.totals.deliveredBytes,
                                     0.02,
                                     fidelity << " " << library << " " << call << " " << size);
                }
            }
        }
    }
}

// The larger job is one whose ranks are prefetched.
RDMA_TEST(ServersThatKeepToThemselvesTakeTheTimeOfOne)
{
    const auto time = [](uint32_t servers) {
        return GetSeconds(
            Simulate(At("flow") + Fill(R"("topology": {"kind": "gpu-cluster", "servers": %},
                "jobs": [{"placement": "packed", "training": {"tensorParallel": 8, "dataParallel": %,
                    "layers": 4, "forward": "1ms", "activationSize": "8MB", "gradientSize": 0}}])",
                                       servers,
                                       servers)));
    };
    RDMA_EXPECT_NEAR(time(40), time(1), 1e-9, "320 ranks");
}

RDMA_TEST(InHybridAUsersRateControlDecides)
{
    const std::string network =
        Star(4) + At("hybrid") + R"("congestionControl": "rdmatest::HalfRate",)";
    const RunResults ring = Simulate(network + Ring(4, "1GB", 10));
    RDMA_EXPECT_NEAR(GetSeconds(ring), 10 * 2 * 1.5e9 / GOODPUT, 0.01, "a call");
    RDMA_EXPECT(ring.totals.GetPacketShare() < 0.01, ring.totals.GetPacketShare());
    const RunResults flow =
        Simulate(network + R"("flows": [{"src": 0, "dst": 1, "size": "50GB"}])");
    RDMA_EXPECT_NEAR(GetSeconds(flow.flows[0]), 2 * 50e9 / GOODPUT, 0.01, "a flow");
}

RDMA_TEST(ChecksReportWhatAnIdealRateControlMisses)
{
    const auto check = [](const std::string& control) {
        return Simulate(
                   Star(4) + At("flow") +
                   Fill(
                       R"("congestionControl": "%", "attributes": {"ns3::rdma::Coordinator::CheckShare": 0.2},)",
                       control) +
                   Ring(4, "4MB", 50))
            .totals.fidelity;
    };
    const FidelityTotals halved = check("rdmatest::HalfRate");
    RDMA_EXPECT(halved.checks > 2 && halved.checks < 25, halved.checks);
    RDMA_EXPECT_NEAR(-halved.checkError.value(), 0.5, 0.03, "fluids take half of the time");
    RDMA_EXPECT(std::abs(check("none").worstCheckError.value()) < 0.01, "no rate control");
}

RDMA_TEST(ALinkThatSlowsDuringACallSlowsTheRestOfIt)
{
    for (const char* fidelity : FAST)
    {
        for (const int milliseconds : {10, 60, 100})
        {
            const double early = milliseconds * 1e-3;
            const RunResults results = Simulate(Star(8) + At(fidelity) +
                                                Fill(R"("congestionControl": "none",
                "faults": [{"at": "%ms", "linkSlow": [3, 8], "rate": "25Gbps"}],)",
                                                     milliseconds) +
                                                Ring(8, "800MB", 2));
            RDMA_EXPECT_NEAR(GetSeconds(results),
                             early + 4 * (2 * 1.4e9 / GOODPUT - early),
                             0.03,
                             fidelity << " at " << milliseconds);
        }
    }
}

RDMA_TEST(WorkStallsWhileItsLinkIsDownAndFailsIfItStaysSo)
{
    for (const char* fidelity : FAST)
    {
        for (const std::string& work :
             {Ring(2, "1GB"), std::string(R"("flows": [{"src": 0, "dst": 1, "size": "1GB"}])")})
        {
            const std::string start = Star(2) + At(fidelity) + work +
                                      R"(, "faults": [{"at": "10ms", "linkDown": [0, 2]})";
            const RunOutcome flap =
                Simulate(start + R"(, {"at": "30ms", "linkUp": [0, 2]}])").outcome;
            RDMA_EXPECT(flap.status == WorkStatus::DONE &&
                            flap.end.GetSeconds() > 1e9 / GOODPUT + 0.0199,
                        fidelity << ": " << flap.end);
            const WorkStatus status = Simulate(start + "]").outcome.status;
            RDMA_EXPECT(status == WorkStatus::NO_ROUTE || status == WorkStatus::RETRY_EXCEEDED,
                        fidelity << ": " << ToString(status));
        }
    }
}

RDMA_TEST(JobControlOrdersFluids)
{
    const auto run = [](const std::string& fidelity, const std::string& control) {
        return Simulate(
            At(fidelity) +
            Fill(R"("topology": {"kind": "dumbbell", "hostsPerSide": 2}, "jobControl": "%",
            "jobs": [{"hosts": [0, 2], "steps": [{"collective": "all-reduce", "algorithm": "ring", "size": "3GB"}]},
                     {"hosts": [1, 3], "steps": [{"collective": "all-reduce", "algorithm": "ring", "size": "1GB"}]}])",
                 control));
    };
    RDMA_EXPECT_NEAR(GetSeconds(run("flow", "none"), 1), 2e9 / GOODPUT, 0.005, "equal shares");
    for (const char* fidelity : FAST)
    {
        const RunResults shortest = run(fidelity, "jafc");
        RDMA_EXPECT_NEAR(GetSeconds(shortest, 1), 1e9 / GOODPUT, 0.04, fidelity);
        RDMA_EXPECT_NEAR(GetSeconds(shortest, 0), 4e9 / GOODPUT, 0.03, fidelity);
        RDMA_EXPECT_NEAR(GetSeconds(run(fidelity, "static-priority"), 0),
                         3e9 / GOODPUT,
                         0.03,
                         fidelity);
    }
}

RDMA_TEST(WhatAModeCannotModelIsRefusedWithOneThatCan)
{
    const std::vector<std::array<std::string, 4>> cases{
        {"flow", R"("loadBalancing": "conga",)", "Conga", "use hybrid"},
        {"flow", R"("jobControl": "mltcp",)", "Mltcp", "use hybrid"},
        {"flow",
         R"("faults": [{"at": "1us", "linkLoss": [0, 2], "lossRate": 0.01}],)",
         "lossRate",
         "use hybrid"},
        {"hybrid", R"("transport": "tcp",)", "Tcp", "use packet"},
        {"packet",
         R"("attributes": {"ns3::rdma::Coordinator::CheckShare": 0.1},)",
         "no effect",
         "hybrid"},
        {"flow",
         R"("attributes": {"ns3::rdma::Coordinator::LearningSize": 1},)",
         "no effect",
         "hybrid"}};
    for (const std::array<std::string, 4>& refused : cases)
    {
        const std::string message = CatchSetupError([&] {
            const ScenarioRun run(Prepare(Star(2) + At(refused[0]) + refused[1] + Ring(2, "1MB")));
        });
        RDMA_EXPECT(message.find(refused[2]) != std::string::npos &&
                        message.find(refused[3]) != std::string::npos,
                    refused[1] << ": " << message);
    }
}

RDMA_TEST(AScriptLearnsWhoEnteredLastAndWhichLinkBoundACall)
{
    Restart();
    const Fabric fabric = MakePlainStar(4);
    const Ptr<Object> coordinator = UseFidelity(fabric, Fidelity::FLOW);
    const Ptr<Link> slow = GetHostPort(fabric, 1).GetLink();
    slow->SetAttribute("DataRate", StringValue("50Gbps"));
    std::vector<ReplayRecord> records;
    Trace<const ReplayRecord&>(*coordinator, "Replay", [&](const ReplayRecord& record) {
        records.push_back(record);
    });
    JobHelper job("job");
    job.AddCompute({MilliSeconds(1), MilliSeconds(1), MilliSeconds(2), MilliSeconds(1)});
    job.AddCollective("ns3::rdma::RingAllReduce", 1'000'000'000);
    const JobCollector results(job.Install(fabric.GetHosts()));
    Simulator::Run();
    RDMA_EXPECT_NEAR(results.GetResult().GetTime().value().GetSeconds(),
                     2e-3 + 2 * 1.5e9 / GOODPUT,
                     0.01,
                     "");
    RDMA_EXPECT(records.size() == 1 && records[0].lastRank == 2 &&
                    records[0].bound->GetLink() == slow,
                records.size());
}

RDMA_TEST(LikeCallsOfALongJobShareARow)
{
    constexpr uint32_t ITERATIONS = 100'001;
    const RunResults results = Simulate(Star(2) + At("flow") + Ring(2, "10MB", ITERATIONS));
    const std::vector<CollectiveResult>& calls = results.jobs.at(0).collectives;
    NS_TEST_ASSERT_MSG_EQ(calls.size(), 1, "");
    RDMA_EXPECT(calls[0].calls == ITERATIONS && calls[0].lastIteration == ITERATIONS - 1, "");
    RDMA_EXPECT_NEAR(calls[0].transferTime.value().GetSeconds(), 10e6 / GOODPUT, 0.01, "the mean");
    RDMA_EXPECT_NEAR(results.totals.deliveredBytes, 20e6 * ITERATIONS, 1e-6, "");
}

} // namespace rdmatest::fidelity_suite
