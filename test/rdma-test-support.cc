// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-test-support.h"

#include "ns3/boolean.h"
#include "ns3/config.h"
#include "ns3/rdma-batched-simulator-impl.h"
#include "ns3/rdma-result-writers.h"
#include "ns3/rdma-topology-helpers.h"

#include <cstdlib>
#include <numeric>
#include <sstream>

using namespace ns3;
using namespace ns3::rdma;

namespace rdmatest
{

Suite::Suite(const std::string& name)
    : TestSuite(name, Type::SYSTEM)
{
}

bool
Suite::Add(TestCase* testCase)
{
    // ns-3 ends a suite at its first failed case, and cannot run one alone.
    const char* only = std::getenv("GPU_RDMA_TEST_CASE");
    if (only == nullptr || testCase->GetName() == only)
    {
        AddTestCase(testCase);
    }
    else
    {
        delete testCase;
    }
    return true;
}

IsolatedCase::IsolatedCase(const std::string& name)
    : TestCase(name)
{
}

void
IsolatedCase::DoTeardown()
{
    Reset();
}

uint32_t
CountSeeds(uint32_t usual)
{
    const char* wanted = std::getenv("GPU_RDMA_TEST_SEEDS");
    return wanted != nullptr ? std::stoul(wanted) : usual;
}

void
Reset()
{
    Simulator::Destroy();
    Config::Reset();
}

void
Restart(Engine engine)
{
    Reset();
    if (engine != Engine::DEFAULT)
    {
        Config::SetDefault("ns3::rdma::BatchedSimulatorImpl::Leapfrog",
                           BooleanValue(engine == Engine::BATCHED));
        BatchedSimulatorImpl::Enable();
    }
}

void
UseThreads(uint32_t count)
{
    Simulator::GetImplementation()->SetAttribute("Threads", UintegerValue(count));
    Simulator::GetImplementation()->SetAttribute("MinSharedEvents", UintegerValue(0));
}

Scenario
Prepare(const std::string& members, Engine engine)
{
    Restart(engine);
    return ReadScenario("{" + members + "}", "test", ".");
}

RunResults
Simulate(const std::string& members, Engine engine)
{
    return ScenarioRun(Prepare(members, engine)).Run();
}

Topology
MakeSwitchRing()
{
    Topology ring;
    ring.AddHosts(5);
    ring.AddSwitches(5);
    for (uint32_t host = 0; host < 5; ++host)
    {
        ring.AddLink({host, 5 + host, DataRate("100Gbps"), MicroSeconds(1)});
        ring.AddLink({5 + host, 5 + (host + 1) % 5, DataRate("100Gbps"), MicroSeconds(1)});
    }
    return ring;
}

std::string
Star(uint32_t hosts, const std::string& rate)
{
    return Concat(R"("topology": {"kind": "star", "delay": "1us", "hosts": )",
                  hosts,
                  R"(, "rate": ")",
                  rate,
                  "\"},");
}

std::string
PrintResults(const RunResults& results)
{
    std::ostringstream text;
    WriteSummaryJson(text, results);
    WriteFlowsCsv(text, results.flows);
    WriteCollectivesCsv(text, results.jobs);
    WriteIterationsCsv(text, results.jobs);
    WriteJobsCsv(text, results.jobs);
    WriteFederatedCsv(text, results.jobs);
    return text.str();
}

Pair::Pair(const Fabric& fabric, uint32_t from, uint32_t to, uint8_t priority, uint32_t firstPsn)
{
    const auto record = [this](const WorkCompletion& completion) {
        (completion.isReceive ? received : sent).push_back({completion, Simulator::Now()});
    };
    sender = fabric.GetNic(from)->CreateQueuePair(Create<CompletionQueue>(record));
    receiver = fabric.GetNic(to)->CreateQueuePair(Create<CompletionQueue>(record));
    sender->SetPriority(priority);
    receiver->SetPriority(priority);
    sender->SetFirstPsn(firstPsn);
    sender->Connect(receiver->GetAddress());
    receiver->Connect(sender->GetAddress());
}

void
Pair::Write(uint64_t bytes) const
{
    sender->PostSend({0, Opcode::WRITE, bytes});
}

Fabric
MakePlainStar(uint32_t hosts, RdmaHelper network)
{
    network.SetCongestionControl("ns3::rdma::NoCongestionControl");
    return StarHelper(hosts, DataRate("100Gbps"), MicroSeconds(1)).Install(network);
}

Switch&
GetHub(const Fabric& fabric)
{
    return *fabric.GetSwitches().Get(0)->GetObject<Switch>();
}

Port&
GetHostPort(const Fabric& fabric, uint32_t host)
{
    return *fabric.GetNic(host)->GetPorts().front();
}

void
RunFor(const Time& duration)
{
    Simulator::Stop(duration);
    Simulator::Run();
}

std::vector<double>
MeasureRates(const std::string& members, const Time& from, const Time& to)
{
    const auto runUntil = [&](const Time& stop) {
        return Simulate(Concat(members, R"(, "stop": ")", stop.GetNanoSeconds(), "ns\"")).flows;
    };
    const std::vector<FlowResult> early = runUntil(from);
    const std::vector<FlowResult> late = runUntil(to);
    std::vector<double> rates;
    rates.reserve(late.size());
    for (std::size_t i = 0; i < late.size(); ++i)
    {
        rates.push_back(8 * static_cast<double>(late[i].ackedBytes - early[i].ackedBytes) /
                        (to - from).GetSeconds());
    }
    return rates;
}

double
GetJainIndex(const std::vector<double>& shares)
{
    return Sum(shares) * Sum(shares) / static_cast<double>(shares.size()) /
           std::inner_product(shares.begin(), shares.end(), shares.begin(), 0.0);
}

double
Sum(const std::vector<double>& values)
{
    return std::accumulate(values.begin(), values.end(), 0.0);
}

} // namespace rdmatest
