// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_CROSSING_H
#define RDMA_CROSSING_H

#include "rdma-test-support.h"

#include <map>
#include <random>
#include <string>
#include <vector>

namespace rdmatest
{

using namespace ns3;
using namespace ns3::rdma;

/// Draws runs in which faults, job control, several ports, NVLink, balancers and transports meet.
class Crossing
{
  public:
    explicit Crossing(uint32_t seed)
        : m_seed(seed),
          m_isUet(seed % 3 == 0),
          m_random(seed)
    {
    }

    Scenario Make(Engine engine, const std::string& fidelity = "packet")
    {
        const std::string transport =
            m_isUet ? "uet"
            : fidelity == "packet"
                ? Pick({"rocev2", "rocev2", "rocev2", "infiniband", "iwarp", "tcp"})
                : Pick({"rocev2", "infiniband"});
        m_isIdeal = fidelity == "flow";
        overIp = transport == "iwarp" || transport == "tcp";
        const std::string flowControl = m_isUet ? Pick({"none", "none", "none", "pfc"})
                                                : Pick({"pfc", "pfc", "credit", "none"});
        lossless = flowControl != "none" && !overIp && !m_isUet;
        const std::string jobControl =
            overIp ? "none"
                   : Pick({"none", "jafc", "static-priority", m_isIdeal ? "none" : "mltcp"});
        const char* control = m_isUet ? Pick({"nscc",
                                              "nscc",
                                              jobControl == "mltcp" ? "nscc" : "rccc",
                                              "nscc+rccc",
                                              "dcqcn"})
                              : jobControl == "mltcp"
                                  ? "dcqcn"
                                  : Pick({"dcqcn", "dbcc", "hpcc", "powertcp", "swift", "none"});
        const char* balancer = m_isIdeal ? Pick({"ecmp", "spray", "adaptive"})
                                         : Pick({"ecmp",
                                                 "ecmp",
                                                 "spray",
                                                 "adaptive",
                                                 "flowlet",
                                                 "conga",
                                                 "conweave",
                                                 "drill"});
        const int mtu = Pick({1024, 4096});
        const char* rerouteDelay = Pick({"0s", "3us", "40us"});
        const char* latency = Pick({"0s", "400ns"});
        const std::string work = MakeWork();
        const std::string mechanisms =
            overIp ? Pick({"", R"("congestionControl": "dctcp",)"})
                   : Fill(R"("flowControl": "%", "jobControl": "%", "congestionControl": "%",)",
                          flowControl,
                          jobControl,
                          control);
        Scenario scenario =
            Prepare(Star(HOSTS) + work + mechanisms + DrawUetKeys(balancer) +
                        Fill(R"("fidelity": "%",)", fidelity) +
                        Fill(
                            R"("seed": %, "transport": "%", "loadBalancing": "%", "mtu": %,
                "attributes": {"ns3::rdma::FaultInjector::RerouteDelay": "%", "ns3::rdma::Nic::Latency": "%", "ns3::rdma::Link::Retry": %, "ns3::rdma::Nic::LosslessAckTimeout": %})",
                            m_seed,
                            transport,
                            balancer,
                            mtu,
                            rerouteDelay,
                            latency,
                            m_seed % 5 == 0 ? "true" : "false",
                            overIp ? "null" : R"("4ms")"),
                    engine);
        scenario.topology = MakeTopology();
        for (uint32_t faults = Pick({0, 1, 2, 4}); faults > 0; --faults)
        {
            AddFault(scenario);
        }
        return scenario;
    }

    bool overIp{false};
    bool lossless{false}; ///< With no fault that loses or reroutes.
    uint64_t leastBytes{0};
    uint64_t mostBytes{0}; ///< A relay delivers a job's bytes a second time.

  private:
    static constexpr uint32_t HOSTS = 8;

    uint32_t Draw(uint32_t count)
    {
        return m_random() % count;
    }

    template <typename T>
    T Pick(std::initializer_list<T> choices)
    {
        return *(choices.begin() + Draw(choices.size()));
    }

    std::string DrawUetKeys(const std::string& balancer)
    {
        if (!m_isUet)
        {
            return "";
        }
        const char* trims = Pick({"true", "true", "false"});
        const bool isOrdered = balancer == "ecmp" && Draw(3) == 0;
        return Fill(R"("trimming": %, "lossRecovery": "%", "pathSelection": "%",)",
                    trims,
                    isOrdered ? "rod" : "rud",
                    isOrdered ? "single"
                              : Pick({"single", "oblivious", "bitmap", "reps", "mixed"}));
    }

    std::string MakeWork()
    {
        std::string flows;
        for (uint32_t count = 2 + Draw(8); count > 0; --count)
        {
            const uint32_t source = Draw(HOSTS);
            const uint32_t destination = (source + 1 + Draw(HOSTS - 1)) % HOSTS;
            const uint32_t bytes = 1 + Draw(Pick({10'000, overIp ? 100'000 : 1'000'000}));
            const char* verb = Pick({"write", "send", "read"});
            flows += Fill(R"({"src": %, "dst": %, "size": %, "verb": "%", "start": "%us"}%)",
                          source,
                          destination,
                          bytes,
                          verb,
                          Draw(50),
                          count > 1 ? "," : "");
            leastBytes += bytes;
        }
        mostBytes = leastBytes;
        std::string jobs;
        for (const char* hosts : {"0, 1, 4, 7", "2, 5, 3, 6"})
        {
            // Among four ranks a ring moves this six times and an all-to-all three times, in each
            // of two iterations.
            const uint32_t bytes = 16 * (1 + Draw(overIp ? 2'000 : 20'000));
            const std::string call = Pick(
                {R"("all-reduce", "algorithm": "ring")", R"("all-to-all", "algorithm": "direct")"});
            const uint64_t total =
                uint64_t{2} * bytes * (call.find("ring") != std::string::npos ? 6 : 3);
            const uint32_t queuePairs = 1 + Draw(3);
            jobs += Fill(
                R"(%{"hosts": [%], "iterations": 2, "queuePairs": %, "steps": [{"compute": "%us"}, {"collective": %, "size": %}]})",
                jobs.empty() ? "" : ",",
                hosts,
                queuePairs,
                Draw(30),
                call,
                bytes);
            leastBytes += total;
            mostBytes += 2 * total;
        }
        return Fill(R"("flows": [%], "jobs": [%], )", flows, jobs);
    }

    /// Planes of two leaves under spines, and perhaps NVSwitches for each half of the hosts.
    Topology MakeTopology()
    {
        Topology topology;
        topology.AddHosts(HOSTS);
        const bool alike = Draw(2) == 0;
        const auto link = [&](uint32_t a, uint32_t b) {
            const DataRate rate(alike ? "100Gbps" : Pick({"25Gbps", "100Gbps", "400Gbps"}));
            topology.AddLink({a, b, rate, NanoSeconds(alike ? 1000 : Pick({100, 1000, 5000}))});
        };
        for (uint32_t planes = 1 + Draw(3); planes > 0; --planes)
        {
            const uint32_t leaf = topology.AddSwitches(2);
            for (uint32_t host = 0; host < HOSTS; ++host)
            {
                for (uint32_t ports = Pick({1, 1, 1, 2}); ports > 0; --ports)
                {
                    link(host, leaf + host % 2);
                }
            }
            for (uint32_t spines = 1 + Draw(3); spines > 0; --spines)
            {
                const uint32_t spine = topology.AddSwitches(1);
                link(leaf, spine);
                link(leaf + 1, spine);
            }
        }
        const uint32_t nvSwitches = Draw(3);
        mostBytes = nvSwitches > 0 ? mostBytes : leastBytes;
        for (uint32_t i = 0; i < 2 * nvSwitches; ++i)
        {
            const uint32_t nvSwitch = topology.AddNvSwitches(1);
            for (uint32_t gpu = 0; gpu < HOSTS / 2; ++gpu)
            {
                topology.AddLink(
                    {i % 2 * HOSTS / 2 + gpu, nvSwitch, DataRate("400Gbps"), NanoSeconds(50)});
            }
        }
        return topology;
    }

    /// Each fault is repaired, so all work must end.
    void AddFault(Scenario& scenario)
    {
        const std::vector<TopologyLink>& links = scenario.topology.GetLinks();
        const TopologyLink& link = links[Draw(links.size())];
        Fault fault{MicroSeconds(Draw(60)), link.a, link.b};
        Fault repair{fault.at + MicroSeconds(1 + Draw(100)), link.a, link.b};
        const uint32_t kind = Draw(4);
        if (kind == 0)
        {
            fault.rate = DataRate("10Gbps");
            repair.rate = DataRate("25Gbps");
        }
        else if (kind == 1 && !m_isIdeal)
        {
            fault.lossRate = 0.1;
            repair.lossRate = 0;
        }
        else
        {
            fault.up = false;
            repair.up = true;
            if (scenario.topology.GetRole(link.b) != Topology::Role::HOST && Draw(4) == 0)
            {
                fault.a = repair.a = link.b;
            }
        }
        scenario.faults.push_back(Fault::SlowGpu(fault.at, Draw(HOSTS), 1.5));
        lossless = lossless && kind == 0;
        scenario.faults.insert(scenario.faults.end(), {fault, repair});
    }

    uint32_t m_seed;
    bool m_isUet;
    std::mt19937 m_random;
    bool m_isIdeal{false}; ///< It draws only what the fidelity flow can model.
};

} // namespace rdmatest

#endif // RDMA_CROSSING_H
