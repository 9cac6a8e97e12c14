// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

// Like ib_write_bw and ib_write_lat: sweeps message sizes between two hosts on one short cable,
// over each of the four transports.

#include "ns3/core-module.h"
#include "ns3/gpu-rdma-module.h"

#include <iomanip>
#include <iostream>

using namespace ns3;

namespace
{

constexpr uint64_t DEPTH = 128;

DataRate g_rate("200Gbps");

/// Two hosts with a connection each way.
class Bench
{
  public:
    explicit Bench(const std::string& transport)
    {
        rdma::RdmaHelper network;
        if (transport == "infiniband")
        {
            network.UseInfiniBand();
        }
        rdma::Topology cable;
        cable.AddHosts(2);
        cable.AddLink({0, 1, g_rate, NanoSeconds(5)});
        const rdma::Fabric fabric = cable.Install(network);
        const TypeId type = transport == "iwarp" ? rdma::IwarpTransport::GetTypeId()
                            : transport == "tcp" ? rdma::TcpTransport::GetTypeId()
                                                 : rdma::VerbsTransport::GetTypeId();
        for (uint32_t host = 0; host < 2; ++host)
        {
            const Ptr<Node> peer = fabric.GetHosts().Get(1 - host);
            const auto onMessage = [this, host](uint32_t, const rdma::WorkCompletion&) {
                onArrival(1 - host);
            };
            const uint32_t number =
                rdma::Transport::Of(peer, type)->Listen(1, {onMessage, nullptr, false});
            const Ptr<rdma::Transport> own = rdma::Transport::Of(fabric.GetHosts().Get(host), type);
            Simulator::ScheduleWithContext(
                host,
                Time(0),
                [this, own, host, address = rdma::QueuePairAddress{peer->GetId(), number}] {
                    m_connections.at(host) =
                        own->Connect(address, {}, [this](const rdma::WorkCompletion&) {
                            onCompletion();
                        });
                });
        }
        // TCP's handshake is not part of what is measured.
        Simulator::Run();
    }

    ~Bench()
    {
        Simulator::Destroy();
    }

    Bench(const Bench&) = delete;
    Bench& operator=(const Bench&) = delete;

    void Write(uint32_t host, uint64_t bytes) const
    {
        m_connections.at(host)->Post({0, rdma::Opcode::WRITE, bytes});
    }

    std::function<void()> onCompletion = [] {};
    std::function<void(uint32_t host)> onArrival = [](uint32_t) {};

  private:
    std::array<Ptr<rdma::Connection>, 2> m_connections;
};

/// @return Gb/s with many writes in flight, after the first tenth of them.
double
MeasureBandwidth(const std::string& transport, uint64_t bytes)
{
    const uint64_t total = std::clamp<uint64_t>(20'000'000 / bytes, 20, 2000);
    uint64_t posted = 0;
    std::vector<Time> completions;
    Bench bench(transport);
    bench.onCompletion = [&] {
        completions.push_back(Simulator::Now());
        if (posted++ < total)
        {
            bench.Write(0, bytes);
        }
    };
    for (; posted < std::min(DEPTH, total); ++posted)
    {
        bench.Write(0, bytes);
    }
    Simulator::Run();
    const uint64_t skipped = total / 10;
    return 8e-9 * static_cast<double>(bytes * (total - 1 - skipped)) /
           (completions.back() - completions.at(skipped)).GetSeconds();
}

/// @return Microseconds for half of a ping-pong, once TCP's window has opened.
double
MeasureLatency(const std::string& transport, uint64_t bytes)
{
    constexpr std::size_t MESSAGES = 6;
    std::vector<Time> arrivals;
    Bench bench(transport);
    bench.onArrival = [&](uint32_t host) {
        arrivals.push_back(Simulator::Now());
        if (arrivals.size() < MESSAGES)
        {
            bench.Write(host, bytes);
        }
    };
    bench.Write(0, bytes);
    Simulator::Run();
    return (arrivals.back() - arrivals.at(MESSAGES - 3)).GetSeconds() * 1e6 / 2;
}

} // namespace

int
main(int argc, char* argv[])
{
    Time::SetResolution(Time::PS);
    // Fitted to real NICs: see doc/validation.rst.
    Config::SetDefault("ns3::rdma::Nic::Latency", StringValue("470ns"));
    Config::SetDefault("ns3::rdma::Nic::MessageRate", UintegerValue(5'600'000));
    Config::SetDefault("ns3::rdma::Nic::DmaLatency", StringValue("700ns"));
    Config::SetDefault("ns3::rdma::Nic::PcieRate", StringValue("230Gbps"));
    uint64_t maxBytes = 1 << 20;
    CommandLine commandLine(__FILE__);
    commandLine.AddValue("rate", "The rate of the link", g_rate);
    commandLine.AddValue("maxBytes", "The largest message", maxBytes);
    commandLine.Parse(argc, argv);

    std::cout << "transport        bytes      Gb/s  latency_us\n"
              << std::fixed << std::setprecision(2);
    for (const char* transport : {"rocev2", "infiniband", "iwarp", "tcp"})
    {
        for (uint64_t bytes = 2; bytes <= maxBytes; bytes *= 2)
        {
            std::cout << std::left << std::setw(12) << transport << std::right << std::setw(10)
                      << bytes << std::setw(10) << MeasureBandwidth(transport, bytes)
                      << std::setw(12) << MeasureLatency(transport, bytes) << "\n";
        }
    }
}
