// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-test-support.h"

#include "ns3/tcp-congestion-ops.h"

#include <cmath>
#include <random>

using namespace ns3;
using namespace ns3::rdma;

namespace rdmatest::stream_suite
{

Suite g_suite("gpu-rdma-stream");

std::string
Link(const std::string& transport, double gbps, double rttMicroseconds)
{
    return Fill(
        R"("topology": {"kind": "star", "hosts": 2, "rate": "%Gbps", "delay": "%ns"}, "transport": "%",)",
        gbps,
        std::llround(250 * rttMicroseconds),
        transport);
}

std::string
Flows(uint64_t bytes, bool bothWays = false)
{
    return Fill(R"("flows": [{"src": 0, "dst": 1, "size": %}%])",
                bytes,
                bothWays ? Fill(R"(, {"src": 1, "dst": 0, "size": %})", bytes) : "");
}

double
GetEnd(const std::string& members)
{
    return Simulate(members).outcome.end.GetSeconds();
}

RDMA_TEST(IwarpTakesTwoRoundTripsAndItsBytesEitherWay)
{
    for (uint32_t seed = 0; seed < CountSeeds(12); ++seed)
    {
        std::mt19937 random(seed);
        std::uniform_real_distribution<double> share;
        const double gbps = 25 << random() % 3;
        const double rtt = 2 * std::pow(500, share(random));
        const auto packets = static_cast<uint64_t>(std::pow(1000, share(random)));
        const bool bothWays = seed % 2 == 1;
        // The switch stores one packet, and the other way's ACKs share the link.
        const double bytes =
            static_cast<double>(packets) * (4096 + 98 + (bothWays ? 84 : 0)) + 4096 + 98;
        RDMA_EXPECT_NEAR(GetEnd(Link("iwarp", gbps, rtt) + Flows(4096 * packets, bothWays)),
                         2e-6 * rtt + 8e-9 * bytes / gbps,
                         0.03,
                         "seed " << seed);
    }
}

RDMA_TEST(TcpDoublesItsWindowEachRoundTrip)
{
    for (int rounds = 1; rounds <= 6; ++rounds)
    {
        const uint64_t bytes = uint64_t{4000} * 10 * ((1 << rounds) - 1);
        RDMA_EXPECT_NEAR(GetEnd(Link("tcp", 100, 1000) + Flows(bytes)),
                         1e-3 * (1 + rounds),
                         0.03,
                         bytes << " bytes");
    }
}

RDMA_TEST(AHostDropsNothingOfItsOwnStreams)
{
    const RunResults results =
        Simulate(Link("iwarp", 100, 100) + Flows(2'000'000) +
                 R"(, "attributes": {"ns3::rdma::IpDevice::QueueSize": 10000})");
    NS_TEST_EXPECT_MSG_EQ(results.totals.drops + results.totals.resentPackets,
                          0,
                          "they wait in the socket");
}

RDMA_TEST(EveryTcpOfNs3FillsAnIdleLinkOrIsRefused)
{
    uint32_t working = 0;
    for (uint16_t i = 0; i < TypeId::GetRegisteredN(); ++i)
    {
        const TypeId type = TypeId::GetRegistered(i);
        const bool isTcp =
            type.IsChildOf(TcpCongestionOps::GetTypeId()) || type.GetName() == "ns3::TcpCubic";
        if (!isTcp || !type.HasConstructor() || type.GetGroupName() != "Internet")
        {
            continue;
        }
        double end = 0;
        const std::string refusal = CatchSetupError([&] {
            end = GetEnd(
                Link("tcp", 100, 4) + Flows(4'096'000) +
                Fill(R"(, "attributes": {"ns3::rdma::StreamTransport::CongestionControl": "%"})",
                     type.GetName()));
        });
        if (refusal.empty())
        {
            ++working;
            RDMA_EXPECT_NEAR(end,
                             1000 * (4096 + 78) * 8 / 100e9 + 3 * 4e-6 + 7.25e-6,
                             0.04,
                             type.GetName());
        }
        RDMA_EXPECT(refusal.empty() || refusal.find("milliseconds") != std::string::npos, refusal);
    }
    NS_TEST_EXPECT_MSG_GT(working, 12, "Cubic and BBR among them");
}

RDMA_TEST(CubicKeepsUpWithRenoWhereRoundTripsAreShort)
{
    const auto getEnd = [](const char* name) {
        return GetEnd(
            Link("tcp", 100, 40) + Flows(30'000'000) +
            Fill(
                R"(, "lossRate": 0.002, "attributes": {"ns3::rdma::StreamTransport::CongestionControl": "%"})",
                name));
    };
    RDMA_EXPECT_NEAR(getEnd("ns3::TcpCubic"), getEnd("ns3::TcpLinuxReno"), 0.25, "RFC 9438, 4.3");
}

RDMA_TEST(IpOverInfiniBandHasItsHeadersAndLosesNothing)
{
    const std::string fabric = R"("transport": "infiniband",)";
    for (const int mtu : {2048, 4096})
    {
        RDMA_EXPECT_NEAR(
            MeasureRates(
                Star(2) + fabric +
                    Fill(
                        R"("mtu": %, "flows": [{"src": 0, "dst": 1, "size": "1TB", "transport": "tcp"}])",
                        mtu),
                MicroSeconds(100),
                MicroSeconds(1100))[0],
            100e9 * (mtu - 4 - 40) / (mtu + 34),
            0.005,
            "MTU " << mtu);
    }
    const RunResults incast = Simulate(
        Star(4) + fabric + R"("attributes": {"ns3::rdma::Switch::SharedSize": "30KB"}, "flows": [
        {"src": 1, "dst": 0, "size": "1MB", "transport": "tcp"}, {"src": 2, "dst": 0, "size": "1MB", "transport": "tcp"},
        {"src": 3, "dst": 0, "size": "1MB"}])");
    RDMA_EXPECT(incast.outcome.status == WorkStatus::DONE && incast.totals.drops == 0, "credits");
    RDMA_EXPECT(
        Simulate(
            Star(2) + fabric +
            R"("jobs": [{"federated": {"rpc": "grpc", "parties": [{"hosts": 2, "compute": 0, "data": "1MB"}]}}])")
                .outcome.status == WorkStatus::DONE,
        "gRPC");
}

} // namespace rdmatest::stream_suite
