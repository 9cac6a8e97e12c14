// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-test-support.h"

#include "ns3/core-module.h"
#include "ns3/gpu-rdma-module.h"

#include <deque>
#include <map>
#include <random>
#include <set>

using namespace ns3;
using namespace ns3::rdma;

namespace rdmatest::seams_suite
{

Suite g_suite("gpu-rdma-seams");

template <typename Class, typename Parent>
TypeId
Register(const std::string& name)
{
    return TypeId(name).SetParent<Parent>().template AddConstructor<Class>();
}

/// The switches that a frame has passed.
struct Trail
{
    static constexpr uint32_t WIRE_BYTES = 200;
    static constexpr bool ECHOED = true;

    uint32_t switches;
};

/// Makes every frame much larger at its first switch.
class Grower : public SwitchProgram
{
  public:
    static TypeId GetTypeId()
    {
        static TypeId tid = Register<Grower, SwitchProgram>("Grower");
        return tid;
    }

    uint32_t GetHeaderBytes(uint32_t /* switches */) const override
    {
        return Trail::WIRE_BYTES;
    }

    void OnIngress(Passage& passage, Tick /* now */) override
    {
        auto* trail = passage.frame.Find<Trail>();
        ++(trail != nullptr ? *trail : passage.frame.Add(Trail{0})).switches;
    }
};

/// Grows frames, and does not say so.
class Smuggler : public Grower
{
  public:
    static TypeId GetTypeId()
    {
        static TypeId tid = Register<Smuggler, Grower>("Smuggler");
        return tid;
    }

    uint32_t GetHeaderBytes(uint32_t /* switches */) const override
    {
        return 0;
    }
};

/// Holds each data frame for 20 us.
class Delayer : public SwitchProgram
{
  public:
    static TypeId GetTypeId()
    {
        static TypeId tid = Register<Delayer, SwitchProgram>("Delayer");
        return tid;
    }

    void OnIngress(Passage& passage, Tick /* now */) override
    {
        if (std::optional<HeldFrame> held = passage.frame.IsData() ? Hold(passage) : std::nullopt)
        {
            m_held.push_back(std::move(*held));
            Schedule(MicroSeconds(20), [this] {
                Release(std::move(m_held.front()));
                m_held.pop_front();
            });
        }
    }

  private:
    std::deque<HeldFrame> m_held;
};

/// Adds up datagrams: passes on one for each three, which carries the sum of their immediate data.
class Adder : public SwitchProgram
{
  public:
    static TypeId GetTypeId()
    {
        static TypeId tid = Register<Adder, SwitchProgram>("Adder");
        return tid;
    }

    void OnIngress(Passage& passage, Tick /* now */) override
    {
        std::vector<HeldFrame>& parts = m_parts[passage.frame.psn];
        if (parts.size() < 2)
        {
            parts.push_back(*Hold(passage));
            return;
        }
        for (HeldFrame& part : parts)
        {
            passage.frame.immediate += part.frame.immediate;
            Discard(std::move(part));
        }
        parts.clear();
    }

  private:
    std::map<uint32_t, std::vector<HeldFrame>> m_parts;
};

/// Drops every 50th data frame as it leaves, and sends a control frame out by the same port.
class Culler : public SwitchProgram
{
  public:
    static TypeId GetTypeId()
    {
        static TypeId tid = Register<Culler, SwitchProgram>("Culler");
        return tid;
    }

    void OnEgress(Passage& passage, Tick /* now */) override
    {
        if (passage.frame.IsData() && ++m_frames % 50 == 0)
        {
            passage.Drop();
            Emit(MakeControlFrame(passage.frame.destination), *passage.GetEgress());
        }
    }

  private:
    uint64_t m_frames{0};
};

/// Sends all frames by the last port that the routes offer.
class LastPort : public SwitchProgram
{
  public:
    static TypeId GetTypeId()
    {
        static TypeId tid = Register<LastPort, SwitchProgram>("LastPort");
        return tid;
    }

    bool SplitsConnections() const override
    {
        return true;
    }

    bool Reorders() const override
    {
        return false;
    }

    void OnIngress(Passage& passage, Tick /* now */) override
    {
        const PortSet ports = GetRoutes(passage.frame.destination);
        passage.Steer(*GetPorts()[ports.ports[ports.size - 1]]);
    }
};

struct Wish
{
    static constexpr uint32_t WIRE_BYTES = 4;

    uint32_t packets;
};

struct Grant
{
    static constexpr uint32_t WIRE_BYTES = 4;
};

/// A sender asks for a credit for each packet, and a receiver grants one every microsecond.
class Granter : public EndpointProgram
{
  public:
    static TypeId GetTypeId()
    {
        static TypeId tid = Register<Granter, EndpointProgram>("Granter");
        return tid;
    }

    void OnPost(const SendingEnd& sender, Tick /* now */) override
    {
        SetBlocked(sender.header.sourceQp, true);
        Frame wish = MakeControlFrame(sender.header.destination);
        wish.sourceQp = sender.header.sourceQp;
        wish.Add(Wish{static_cast<uint32_t>(sender.unsentBytes / sender.port.GetMtu())});
        Emit(std::move(wish));
    }

    void OnSend(const SendingEnd& /* sender */,
                Frame& frame,
                bool /* isResend */,
                Tick /* now */) override
    {
        SetBlocked(frame.sourceQp, --m_credits[frame.sourceQp] == 0);
    }

    bool OnReceive(Port& /* port */, Frame& frame, Tick /* now */) override
    {
        if (frame.Find<Grant>() != nullptr)
        {
            ++m_credits[frame.destinationQp];
            SetBlocked(frame.destinationQp, false);
        }
        else if (frame.Find<Wish>() != nullptr)
        {
            m_wishes.push_back(frame);
            if (m_wishes.size() == 1)
            {
                GrantNext();
            }
        }
        return frame.kind != FrameKind::CONTROL;
    }

  private:
    void GrantNext()
    {
        Schedule(MicroSeconds(1), [this] {
            Frame wish = std::move(m_wishes.front());
            m_wishes.pop_front();
            Frame grant = MakeControlFrame(wish.source);
            grant.destinationQp = wish.sourceQp;
            grant.Add(Grant{});
            Emit(std::move(grant));
            if (--wish.Find<Wish>()->packets > 0)
            {
                m_wishes.push_back(std::move(wish));
            }
            if (!m_wishes.empty())
            {
                GrantNext();
            }
        });
    }

    std::map<uint32_t, uint32_t> m_credits;
    std::deque<Frame> m_wishes;
};

/// Lets a NIC's queue pairs have four packets unacknowledged between them.
class SharedWindow : public EndpointProgram
{
  public:
    static TypeId GetTypeId()
    {
        static TypeId tid = Register<SharedWindow, EndpointProgram>("SharedWindow");
        return tid;
    }

    void OnPost(const SendingEnd& sender, Tick /* now */) override
    {
        Note(sender);
    }

    void OnSend(const SendingEnd& sender,
                Frame& frame,
                bool /* isResend */,
                Tick /* now */) override
    {
        frame.ackRequest = true;
        Note(sender);
    }

    void OnAck(const SendingEnd& sender, const AckSample& /* sample */, Tick /* now */) override
    {
        Note(sender);
    }

    void OnClose(uint32_t queuePair) override
    {
        m_unacked.erase(queuePair);
    }

    std::size_t GetKnownCount() const
    {
        return m_unacked.size();
    }

  private:
    void Note(const SendingEnd& sender)
    {
        m_unacked[sender.header.sourceQp] = sender.unackedBytes;
        uint64_t total = 0;
        for (const auto& [queuePair, bytes] : m_unacked)
        {
            total += bytes;
        }
        for (const auto& [queuePair, bytes] : m_unacked)
        {
            SetBlocked(queuePair, total >= uint64_t{4} * sender.port.GetMtu());
        }
    }

    std::map<uint32_t, uint64_t> m_unacked;
};

/// On a ring of switches, always goes on to the next higher one while that link is up.
class Clockwise : public Routing
{
  public:
    static TypeId GetTypeId()
    {
        static TypeId tid = Register<Clockwise, Routing>("Clockwise");
        return tid;
    }

    std::vector<uint32_t> FindPorts(uint32_t node, uint32_t destination) const override
    {
        const auto& vertices = GetMap().GetVertices();
        const bool isWhole = std::all_of(vertices.begin(), vertices.end(), [](const auto& vertex) {
            return !vertex.isSwitch || vertex.edges.size() == 3;
        });
        if (!isWhole || IsLast(node, destination))
        {
            return GetMap().GetShortestPorts(node, destination);
        }
        const uint32_t count = vertices.size() / 2;
        for (const RouteMap::Edge& edge : vertices[node].edges)
        {
            if (edge.peer == count + (node + 1) % count)
            {
                return {edge.port};
            }
        }
        return {};
    }

  private:
    virtual bool IsLast(uint32_t node, uint32_t destination) const
    {
        return GetMap().IsAttached(node, destination);
    }
};

/// Never leaves the ring.
class Endless : public Clockwise
{
  public:
    static TypeId GetTypeId()
    {
        static TypeId tid = Register<Endless, Clockwise>("Endless");
        return tid;
    }

  private:
    bool IsLast(uint32_t /* node */, uint32_t /* destination */) const override
    {
        return false;
    }
};

NS_OBJECT_ENSURE_REGISTERED(Grower);
NS_OBJECT_ENSURE_REGISTERED(Smuggler);
NS_OBJECT_ENSURE_REGISTERED(Delayer);
NS_OBJECT_ENSURE_REGISTERED(Adder);
NS_OBJECT_ENSURE_REGISTERED(Culler);
NS_OBJECT_ENSURE_REGISTERED(LastPort);
NS_OBJECT_ENSURE_REGISTERED(Granter);
NS_OBJECT_ENSURE_REGISTERED(SharedWindow);
NS_OBJECT_ENSURE_REGISTERED(Clockwise);
NS_OBJECT_ENSURE_REGISTERED(Endless);

Scenario
PrepareRing(const std::string& members)
{
    Scenario scenario = Prepare(Star(10) + members);
    scenario.topology = MakeSwitchRing();
    return scenario;
}

RDMA_TEST(AnExtensionTakesWireTimeAndComesBackWithTheAnswer)
{
    RdmaHelper network;
    network.AddSwitchProgram("Grower");
    const Fabric fabric = MakePlainStar(2, network);
    std::vector<Frame> answers;
    Trace<const Frame&>(GetHostPort(fabric, 0), "Rx", [&](const Frame& frame) {
        answers.push_back(frame);
    });
    const Pair pair(fabric, 0, 1);
    pair.Write(4096);
    Simulator::Run();
    NS_TEST_ASSERT_MSG_EQ(answers.size(), 1, "one ACK");
    NS_TEST_EXPECT_MSG_EQ(answers.at(0).wireBytes, 86 + 200, "it has the field");
    NS_TEST_EXPECT_MSG_EQ(answers.at(0).Find<Trail>()->switches, 2, "there and back");
    NS_TEST_EXPECT_MSG_EQ(ToPacket(answers.at(0))->GetSize(), 86 + 200 - 24, "in a capture too");
    const double bytes = 4194 + (4194 + 200) + 2 * (86 + 200);
    RDMA_EXPECT_NEAR(pair.sent.at(0).time.GetSeconds(),
                     4e-6 + 8 * bytes / 100e9,
                     1e-3,
                     "four links");
}

RDMA_TEST(ProgramsThatGrowAndHoldFramesKeepEveryFabricLossless)
{
    for (uint32_t seed = 1; seed <= 8; ++seed)
    {
        std::mt19937 random(seed);
        const auto pick = [&](const std::vector<std::string>& choices) {
            return choices[random() % choices.size()];
        };
        const std::string members = Fill(
            R"("topology": {"kind": "fat-tree", "k": 4}, "seed": %, "mtu": %, "flowControl": "%", "congestionControl": "%",
               "loadBalancing": "%", "jobControl": "%", "switchProgram": [%],
               "traffic": {"kind": "incast", "senders": 9, "size": "200KB"},
               "jobs": [{"hosts": 8, "steps": [{"collective": "all-to-all", "size": "400KB"}]},
                        {"hosts": 8, "steps": [{"collective": "all-reduce", "size": "900KB"}]}],
               "attributes": {"ns3::rdma::Switch::SharedSize": "200KB", "ns3::rdma::Nic::ControlPriority": 3})",
            seed,
            seed % 2 == 0 ? 256 : 4096,
            seed % 4 < 2 ? "pfc" : "credit",
            pick({"none", "dcqcn", "hpcc", "dbcc"}),
            pick({"ecmp", "spray"}),
            pick({"jafc", "mltcp"}),
            pick({R"("Grower")", R"("Grower", "Delayer")"}));
        std::set<std::string> printed;
        for (const Engine engine : {Engine::BATCHED, Engine::LOCKSTEP, Engine::DEFAULT})
        {
            ScenarioRun run(Prepare(members, engine));
            const RunResults results = run.Run();
            printed.insert(PrintResults(results));
            RDMA_EXPECT(results.outcome.status == WorkStatus::DONE && results.totals.drops == 0,
                        members);
        }
        NS_TEST_EXPECT_MSG_EQ(printed.size(), 1, members);
    }
}

RDMA_TEST(AFrameThatOutgrowsTheHeadroomIsRefused)
{
    const std::string error = CatchSetupError([] {
        Simulate(Star(2) +
                 R"("switchProgram": "Smuggler", "flows": [{"src": 0, "dst": 1, "size": "1MB"}])");
    });
    RDMA_EXPECT(error.find("GetHeaderBytes()") != std::string::npos, error);
}

RDMA_TEST(HeldFramesTakeRoomInTheBufferAndTime)
{
    RdmaHelper network;
    network.AddSwitchProgram("Delayer");
    const Fabric fabric = MakePlainStar(2, network);
    uint64_t peak = 0;
    Trace<uint64_t>(GetHub(fabric), "BufferBytes", [&](uint64_t bytes) {
        peak = std::max(peak, bytes);
    });
    const Pair pair(fabric, 0, 1);
    pair.Write(4'096'000);
    Simulator::Run();
    RDMA_EXPECT_NEAR(peak, 20e-6 * 100e9 / 8, 0.04, "what arrives in 20 us");
    RDMA_EXPECT_NEAR(pair.sent.at(0).time.GetSeconds(),
                     24e-6 + 1001 * 4178 * 8 / 100e9,
                     1e-3,
                     "one hold");
    NS_TEST_EXPECT_MSG_EQ(GetHub(fabric).GetBuffer().GetUsedBytes(), 0, "afterwards");
}

RDMA_TEST(ASwitchAddsUpWhatThreeHostsSend)
{
    RdmaHelper network;
    network.AddSwitchProgram("Adder");
    const Fabric fabric = MakePlainStar(4, network);
    std::vector<uint32_t> sums;
    const auto root = fabric.GetNic(0)->CreateDatagramQueuePair(Create<CompletionQueue>(
        [&](const WorkCompletion& done) { sums.push_back(done.immediate); }));
    root->Open();
    root->SetAutoReceive(true);
    for (uint32_t host = 1; host <= 3; ++host)
    {
        const auto leaf = fabric.GetNic(host)->CreateDatagramQueuePair(
            Create<CompletionQueue>([](const WorkCompletion&) {}));
        leaf->Open();
        for (uint32_t part = 1; part <= 100; ++part)
        {
            leaf->PostSend(
                {part, Opcode::SEND_WITH_IMMEDIATE, 4096, host * part, root->GetAddress()});
        }
    }
    Simulator::Run();
    NS_TEST_EXPECT_MSG_EQ(sums.size(), 100, "one for three");
    for (uint32_t i = 0; i < sums.size(); ++i)
    {
        NS_TEST_EXPECT_MSG_EQ(sums[i], 6 * (i + 1), "part " << i);
    }
    RDMA_EXPECT_NEAR(Simulator::Now().GetSeconds(),
                     2e-6 + 101 * 4190 * 8 / 100e9,
                     0.01,
                     "no incast");
    RDMA_EXPECT(GetHub(fabric).GetBuffer().GetUsedBytes() == 0 &&
                    GetHub(fabric).GetCounters().drops == 0,
                "afterwards");
}

RDMA_TEST(ADropAtEgressIsCountedAndRecovered)
{
    RdmaHelper network;
    network.AddSwitchProgram("Culler");
    network.SetLossRecovery("ns3::rdma::SelectiveRepeat");
    const Fabric fabric = MakePlainStar(3, network);
    uint64_t dropped = 0;
    uint64_t notices = 0;
    Trace<const Frame&, DropReason>(GetHub(fabric), "Drop", [&](const Frame&, DropReason reason) {
        dropped += reason == DropReason::PROGRAM ? 1 : 0;
    });
    Trace<const Frame&>(GetHostPort(fabric, 0), "Rx", [&](const Frame& frame) {
        notices += frame.kind == FrameKind::CONTROL ? 1 : 0;
    });
    const Pair first(fabric, 1, 0);
    const Pair second(fabric, 2, 0);
    first.Write(2'000'000);
    second.Write(3'000'000);
    Simulator::Run();
    const uint64_t sent =
        first.sender->GetCounters().dataPackets + second.sender->GetCounters().dataPackets;
    NS_TEST_EXPECT_MSG_EQ(fabric.GetNic(0)->GetCounters().deliveredBytes, 5'000'000, "all arrives");
    RDMA_EXPECT(dropped == sent / 50 && notices == dropped,
                dropped << " and " << notices << " of " << sent);
}

RDMA_TEST(AProgramSteersPastTheBalancer)
{
    ScenarioRun run(
        Prepare(R"("topology": {"kind": "fat-tree", "k": 4}, "switchProgram": "LastPort",
        "traffic": {"kind": "permutation", "size": "100KB"})"));
    const RunResults results = run.Run();
    RDMA_EXPECT(results.outcome.status == WorkStatus::DONE && results.totals.resentPackets == 0,
                "go-back-N serves");
    uint32_t used = 0;
    for (uint32_t core = 32; core < 36; ++core)
    {
        const auto& ports = run.GetFabric().GetNodes().Get(core)->GetObject<Switch>()->GetPorts();
        used +=
            std::any_of(ports.begin(),
                        ports.end(),
                        [](const Ptr<Port>& port) { return port->GetCounters().sentFrames > 0; })
                ? 1
                : 0;
    }
    NS_TEST_EXPECT_MSG_EQ(used, 1, "of four cores");
}

RDMA_TEST(AReceiversCreditsPaceAnIncast)
{
    std::set<std::string> printed;
    for (const Engine engine : {Engine::BATCHED, Engine::LOCKSTEP, Engine::DEFAULT})
    {
        ScenarioRun run(
            Prepare(Star(9) + R"("endpointProgram": ["Granter"], "congestionControl": "none",
            "traffic": {"kind": "incast", "senders": 8, "size": 409600})",
                    engine));
        const RunResults results = run.Run();
        printed.insert(PrintResults(results));
        // A wish, a grant, a packet and its ACK cross two links each.
        RDMA_EXPECT_NEAR(results.outcome.end.GetSeconds(),
                         800e-6 + 8e-6,
                         0.002,
                         "a packet each microsecond");
        for (const Ptr<Port>& port : GetHub(run.GetFabric()).GetPorts())
        {
            RDMA_EXPECT(port->GetCounters().peakQueueBytes < 4096, "no packet waits");
        }
    }
    NS_TEST_EXPECT_MSG_EQ(printed.size(), 1, "on every engine");
}

RDMA_TEST(OneWindowServesAnyNumberOfQueuePairs)
{
    for (const uint32_t count : {1, 3, 200})
    {
        Restart();
        RdmaHelper network;
        network.AddEndpointProgram("SharedWindow");
        const Fabric fabric = MakePlainStar(2, network);
        std::deque<Pair> pairs;
        for (uint32_t i = 0; i < count; ++i)
        {
            pairs.emplace_back(fabric, 0, 1).Write(uint64_t{4096} * 1200 / count);
        }
        Simulator::Run();
        const double roundTrip = 4e-6 + 2 * (4178 + 86) * 8 / 100e9;
        RDMA_EXPECT_NEAR(Simulator::Now().GetSeconds(),
                         1200 * roundTrip / 4,
                         0.005,
                         count << " queue pairs");
        const auto program = DynamicCast<SharedWindow>(
            fabric.GetNic(0)->GetPrograms().Find(SharedWindow::GetTypeId()));
        pairs.back().sender->Close();
        NS_TEST_EXPECT_MSG_EQ(program->GetKnownCount(), count - 1, "it hears of a close");
    }
}

RDMA_TEST(ALongerRouteSetsTheTimesAndGivesWayAtAFault)
{
    const std::string flow = R"("flows": [{"src": 1, "dst": 0, "size": 4096}])";
    for (const auto& [routing, links] : {std::pair{"shortest-paths", 3 + 3}, {"Clockwise", 6 + 3}})
    {
        ScenarioRun run(PrepareRing(Fill(R"("routing": "%", )", routing) + flow));
        const RunResults results = run.Run();
        NS_TEST_EXPECT_MSG_EQ(results.outcome.end.GetMicroSeconds(),
                              links + (links - 3) / 3,
                              routing);
        NS_TEST_EXPECT_MSG_EQ(run.GetFabric().GetNic(0)->GetFabricInfo().longestSwitches,
                              (links == 6 ? 3 : 5),
                              routing);
        RDMA_EXPECT_NEAR(results.flows.at(0).idealTime->GetSeconds(),
                         results.outcome.end.GetSeconds(),
                         0.002,
                         routing);
    }
    const RunResults read =
        ScenarioRun(
            PrepareRing(
                R"("routing": "Clockwise", "flows": [{"src": 1, "dst": 0, "size": "100KB", "verb": "read"}])"))
            .Run();
    RDMA_EXPECT_NEAR(*read.flows.at(0).GetSlowdown(), 1, 0.002, "the request takes the short way");
    Scenario cut =
        PrepareRing(R"("routing": "Clockwise", "flows": [{"src": 1, "dst": 0, "size": "5MB"}])");
    cut.faults.push_back({MicroSeconds(100), 7, 8, {}, false});
    RDMA_EXPECT(ScenarioRun(cut).Run().outcome.status == WorkStatus::DONE, "by the other way");
}

RDMA_TEST(WhatCannotWorkIsRefusedBeforeTheRun)
{
    const std::string loop =
        CatchSetupError([] { const ScenarioRun run(PrepareRing(R"("routing": "Endless")")); });
    RDMA_EXPECT(loop.find("Endless sends frames for host") == 0 &&
                    loop.find("loop") != std::string::npos,
                loop);
    for (const auto& [member, cause] :
         {std::pair{R"("switchProgram": "Granter")", "not an implementation"},
          {R"("endpointProgram": ["Granter", "Nothing"])", "no class is named Nothing"},
          {R"("switchProgram": "ns3::rdma::PacketSpray")", "loadBalancing"},
          {R"("routing": "Grower")", "not an implementation"}})
    {
        const std::string error = CatchSetupError([member = member] { Prepare(Star(2) + member); });
        RDMA_EXPECT(error.find(cause) != std::string::npos, error);
    }
}

RDMA_TEST(AConnectionsPathIsKnownBeforeItSends)
{
    for (const std::string balancer : {"Ecmp", "MurmurEcmp", "PacketSpray"})
    {
        Restart();
        RdmaHelper network;
        network.SetLoadBalancer("ns3::rdma::" + balancer);
        const Fabric fabric =
            FatTreeHelper(4, DataRate("100Gbps"), MicroSeconds(1)).Install(network);
        std::map<uint32_t, std::vector<const Port*>> taken;
        for (const Ptr<Port>& port : fabric.GetPorts())
        {
            Trace<const Frame&>(*port,
                                "Tx",
                                [&taken, port = PeekPointer(port)](const Frame& frame) {
                                    if (frame.IsData())
                                    {
                                        taken[frame.source].push_back(port);
                                    }
                                });
        }
        std::deque<Pair> pairs;
        std::vector<std::vector<const Port*>> told;
        for (uint32_t host = 0; host < 16; ++host)
        {
            told.push_back(pairs.emplace_back(fabric, host, (host + 7) % 16).sender->FindPath());
            pairs.back().Write(1);
        }
        Simulator::Run();
        for (uint32_t host = 0; host < 16; ++host)
        {
            std::sort(told[host].begin(), told[host].end());
            std::sort(taken[host].begin(), taken[host].end());
            RDMA_EXPECT(balancer == "PacketSpray"
                            ? told[host].empty()
                            : told[host] == taken[host] && told[host].size() == 6,
                        balancer << " from " << host);
        }
    }
}

} // namespace rdmatest::seams_suite
