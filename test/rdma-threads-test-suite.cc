// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-test-support.h"

#include "ns3/rdma-threads.h"
#include "ns3/simulator-impl.h"

#include <iostream>
#include <sstream>
#include <tuple>

using namespace ns3;
using namespace ns3::rdma;

namespace rdmatest::threads_suite
{

Suite g_suite("gpu-rdma-threads");

const std::string PERMUTATION =
    R"("topology": {"kind": "fat-tree", "k": 4}, "traffic": {"kind": "permutation", "size": "200KB"})";

/// Counts the windows that threads share, and keeps the warnings.
class Witness
{
  public:
    Witness()
        : m_usual(std::clog.rdbuf(warnings.rdbuf()))
    {
        Trace<uint64_t, uint64_t, double>(*Simulator::GetImplementation(),
                                          "Share",
                                          [this](uint64_t, uint64_t, double) { ++shared; });
    }

    ~Witness()
    {
        std::clog.rdbuf(m_usual);
    }

    Witness(const Witness&) = delete;
    Witness& operator=(const Witness&) = delete;

    std::ostringstream warnings;
    uint64_t shared{0};

  private:
    std::streambuf* m_usual;
};

RDMA_TEST(WhatIsNotSafeRunsOnOneThreadAndIsNamed)
{
    for (const auto& [keys, cause] : {std::pair{"", "a sink of ns3::rdma::Port::Tx"},
                                      {R"(, "transport": "tcp")", "IP"},
                                      {R"(, "fidelity": "hybrid")", "the fidelity hybrid"}})
    {
        ScenarioRun run(Prepare(PERMUTATION + keys));
        UseThreads(2);
        Trace<const Frame&>(GetHostPort(run.GetFabric(), 0), "Tx", [](const Frame&) {});
        const Witness witness;
        const WorkStatus status = run.Run().outcome.status;
        RDMA_EXPECT(status == WorkStatus::DONE && witness.shared == 0 &&
                        witness.warnings.str().find(cause) != std::string::npos,
                    cause << ": " << witness.warnings.str());
    }
}

RDMA_TEST(ActionsInOrderComeAsOnOneThread)
{
    for (const Engine engine : {Engine::BATCHED, Engine::LOCKSTEP})
    {
        std::vector<std::vector<std::tuple<Tick, uint32_t, uint32_t>>> logs;
        for (const uint32_t threads : {1, 3})
        {
            ScenarioRun run(Prepare(PERMUTATION, engine));
            UseThreads(threads);
            auto& log = logs.emplace_back();
            const Threads::SafeSinks safe;
            for (const Ptr<Port>& port : run.GetFabric().GetPorts())
            {
                Trace<const Frame&>(*port, "Rx", [&](const Frame& frame) {
                    Threads::InOrder([&, psn = frame.psn] {
                        log.emplace_back(GetNowTicks(), Simulator::GetContext(), psn);
                    });
                });
            }
            const Witness witness;
            run.Run();
            RDMA_EXPECT((witness.shared > 0) == (threads > 1), witness.warnings.str());
        }
        RDMA_EXPECT(logs[0] == logs[1] && !logs[0].empty(), logs[1].size());
    }
}

RDMA_TEST(AWindowWithLittleWorkIsNotShared)
{
    ScenarioRun run(Prepare(Star(2) + R"("flows": [{"src": 0, "dst": 1, "size": "1MB"}])"));
    Simulator::GetImplementation()->SetAttribute("Threads", UintegerValue(2));
    const Witness witness;
    run.Run();
    RDMA_EXPECT(witness.shared == 0 && witness.warnings.str().empty(), witness.shared);
}

RDMA_TEST(AScriptsEventsAndTheirHeirsRunAlone)
{
    ScenarioRun run(Prepare(PERMUTATION));
    UseThreads(2);
    uint32_t alone = 0;
    for (uint32_t node = 0; node < 16; ++node)
    {
        Simulator::ScheduleWithContext(node, MicroSeconds(5), [&] {
            alone += Threads::AreRunning() ? 0 : 1;
            Simulator::Schedule(MicroSeconds(10), [&] { alone += Threads::AreRunning() ? 0 : 1; });
        });
    }
    const Witness witness;
    run.Run();
    RDMA_EXPECT(alone == 32 && witness.shared > 0, alone);
}

RDMA_TEST(SwitchesThatAreNeighboursInARingTakeTurns)
{
    std::vector<std::string> printed;
    for (const uint32_t threads : {1, 4})
    {
        Scenario scenario = Prepare(
            Star(5) +
            R"("flowControl": "none", "traffic": {"kind": "permutation", "size": "500KB"})");
        scenario.topology = MakeSwitchRing();
        UseThreads(threads);
        printed.push_back(PrintResults(ScenarioRun(scenario).Run()));
    }
    RDMA_EXPECT(printed[0] == printed[1], printed[1]);
}

RDMA_TEST(ANodeCanStopTheRunOrFailIt)
{
    for (const bool throws : {false, true})
    {
        ScenarioRun run(Prepare(PERMUTATION));
        UseThreads(4);
        const Threads::SafeSinks safe;
        Trace<const Frame&>(GetHostPort(run.GetFabric(), 15), "Tx", [throws](const Frame& frame) {
            if (frame.IsData() && frame.psn == 30)
            {
                throws ? throw SetupError("from a node") : Simulator::Stop();
            }
        });
        std::string end;
        try
        {
            end = ToString(run.Run().outcome.status);
        }
        catch (const SetupError& error)
        {
            end = error.what();
        }
        RDMA_EXPECT(end == (throws ? "from a node" : "stopped") && !Threads::AreRunning(), end);
    }
}

/// Makes an ns-3 object for each connection, which uses what all nodes share.
class Drawing : public CongestionControl
{
  public:
    static TypeId GetTypeId()
    {
        static TypeId tid =
            TypeId("rdmatest::Drawing").SetParent<CongestionControl>().AddConstructor<Drawing>();
        return tid;
    }

    Ptr<CongestionControl> Fork() const override
    {
        return CopyObject<Drawing>(this);
    }

  protected:
    void OnStart() override
    {
        const auto random = CreateObject<UniformRandomVariable>();
        random->SetStream(1);
        SetRate(GetPath().lineRate * random->GetValue(0.5, 1));
    }
};

NS_OBJECT_ENSURE_REGISTERED(Drawing);

RDMA_TEST(AUsersRateControlNeedsNoLocks)
{
    std::vector<std::string> printed;
    for (const uint32_t threads : {1, 4})
    {
        ScenarioRun run(Prepare(
            R"("topology": {"kind": "fat-tree", "k": 4}, "congestionControl": "rdmatest::Drawing",
            "traffic": {"kind": "poisson", "load": 0.5, "cdf": "solar-rpc", "duration": "50us"})"));
        UseThreads(threads);
        printed.push_back(PrintResults(run.Run()));
    }
    RDMA_EXPECT(printed[0] == printed[1], printed[1]);
}

} // namespace rdmatest::threads_suite
