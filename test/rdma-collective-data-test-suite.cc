// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-test-support.h"

#include "ns3/config.h"
#include "ns3/rdma-algorithm-choice.h"
#include "ns3/rdma-even-parts.h"
#include "ns3/rdma-hash.h"

#include <numeric>
#include <random>

using namespace ns3;
using namespace ns3::rdma;

namespace rdmatest::collective_data_suite
{

Suite g_suite("gpu-rdma-collective-data");

/// Holds the bytes that the simulator leaves out: each is a sum of numbers that name their origin.
class ShadowCall
{
  public:
    ShadowCall(const Call& call, const Group& group)
        : m_call(call),
          m_group(group),
          m_ranks(group.GetSize()),
          m_entries(m_ranks, NEVER)
    {
    }

    void Enter(uint32_t rank, Tick time)
    {
        m_entries[rank] = time;
    }

    /// @return Whether the transfer was possible.
    bool Apply(const Transfer& transfer)
    {
        const std::vector<uint64_t*> cells = Locate(transfer.rank, transfer.piece);
        const bool isSend = transfer.action == Transfer::Action::SEND;
        auto& wire = m_wires[{isSend ? transfer.rank : transfer.peer,
                              isSend ? transfer.peer : transfer.rank,
                              transfer.label}];
        if (transfer.peer >= Transfer::SWITCH)
        {
            PassSwitch(transfer, cells);
        }
        else if (isSend)
        {
            wire.emplace_back();
            for (const uint64_t* cell : cells)
            {
                wire.back().push_back(*cell);
            }
        }
        else
        {
            if (wire.empty() || wire.front().size() != cells.size())
            {
                return false;
            }
            for (std::size_t i = 0; i < cells.size(); ++i)
            {
                *cells[i] =
                    wire.front()[i] + (transfer.action == Transfer::Action::REDUCE ? *cells[i] : 0);
            }
            wire.pop_front();
        }
        const bool isOpen = m_entries[transfer.rank] != NEVER && m_left.count(transfer.rank) == 0;
        return cells.size() == m_call.GetBytes(transfer.piece, transfer.rank) &&
               (isOpen || transfer.piece.buffer == RankBuffer::STAGE);
    }

    /// @return Whether the rank has its result.
    bool Leave(uint32_t rank, Tick time)
    {
        m_left.insert(rank);
        bool isRight = m_call.kind != CollectiveKind::BARRIER ||
                       *std::max_element(m_entries.begin(), m_entries.end()) <= time;
        for (uint32_t block = 0; block < m_ranks; ++block)
        {
            const bool isExchange = m_call.kind == CollectiveKind::ALL_TO_ALL;
            const uint64_t first = isExchange ? 0 : GetEvenOffset(m_call.bytes, m_ranks, block);
            const uint64_t size = isExchange ? m_call.GetPairBytes(block, rank, m_ranks)
                                             : GetEvenPart(m_call.bytes, m_ranks, block);
            const std::deque<uint64_t>& cells =
                GetCells(rank,
                         isExchange ? RankBuffer::RESULT : RankBuffer::DATA,
                         isExchange ? block : 0,
                         first + size);
            for (uint64_t byte = first; byte < first + size; ++byte)
            {
                const std::optional<uint64_t> expected = GetExpected(rank, block, byte);
                isRight = isRight && (!expected || expected == cells[byte]);
            }
        }
        return isRight;
    }

    bool IsDrained() const
    {
        return m_left.size() == m_ranks &&
               std::all_of(m_wires.begin(), m_wires.end(), [](const auto& wire) {
                   return wire.second.empty();
               });
    }

  private:
    /// A switch adds up what it is given for each byte. The third joins a rail, the others an
    /// island.
    void PassSwitch(const Transfer& transfer, const std::vector<uint64_t*>& cells)
    {
        const bool joinsRail = transfer.peer == Transfer::SWITCH + 2;
        const uint32_t set =
            joinsRail ? m_group.GetSlot(transfer.rank) : m_group.GetIsland(transfer.rank);
        const std::vector<uint64_t*> sums = Locate(
            transfer.peer + 3 * set,
            {RankBuffer::STAGE, transfer.piece.blocks, transfer.piece.part, transfer.piece.parts});
        for (std::size_t i = 0; i < cells.size(); ++i)
        {
            transfer.action == Transfer::Action::SEND ? *sums[i] += *cells[i]
                                                      : *cells[i] = *sums[i];
        }
    }

    static uint64_t GetInput(uint32_t owner, uint32_t region, uint64_t byte)
    {
        return HashPair(HashPair(owner, region), byte);
    }

    std::optional<uint64_t> GetExpected(uint32_t rank, uint32_t block, uint64_t byte) const
    {
        const auto sum = [&] {
            uint64_t total = 0;
            for (uint32_t other = 0; other < m_ranks; ++other)
            {
                total += GetInput(other, 0, byte);
            }
            return total;
        };
        switch (m_call.kind)
        {
        case CollectiveKind::ALL_REDUCE:
            return sum();
        case CollectiveKind::REDUCE_SCATTER:
            return block == rank ? std::optional(sum()) : std::nullopt;
        case CollectiveKind::REDUCE:
            return rank == m_call.root ? std::optional(sum()) : std::nullopt;
        case CollectiveKind::ALL_GATHER:
            return GetInput(block, 0, byte);
        case CollectiveKind::ALL_TO_ALL:
            return block != rank ? std::optional(GetInput(block, rank, byte)) : std::nullopt;
        default:
            return GetInput(m_call.root, 0, byte);
        }
    }

    /// An all-to-all has a region for each peer, and any other call one.
    std::deque<uint64_t>& GetCells(uint32_t rank,
                                   RankBuffer buffer,
                                   uint32_t region,
                                   uint64_t least)
    {
        std::deque<uint64_t>& cells = m_memory[{rank, buffer, region}];
        while (cells.size() < least)
        {
            cells.push_back(buffer == RankBuffer::DATA ? GetInput(rank, region, cells.size()) : 0);
        }
        return cells;
    }

    std::vector<uint64_t*> Locate(uint32_t rank, const Piece& piece)
    {
        std::vector<uint64_t*> cells;
        const bool isExchange = m_call.kind == CollectiveKind::ALL_TO_ALL;
        for (uint32_t block = piece.blocks.first; block < piece.blocks.first + piece.blocks.count;
             ++block)
        {
            const bool isOwn = piece.buffer == RankBuffer::DATA;
            const uint32_t pair = piece.buffer == RankBuffer::STAGE ? block
                                  : isOwn                           ? rank * m_ranks + block
                                                                    : block * m_ranks + rank;
            const uint64_t size = isExchange
                                      ? m_call.GetPairBytes(pair / m_ranks, pair % m_ranks, m_ranks)
                                      : GetEvenPart(m_call.bytes, piece.blocks.of, block);
            const uint64_t cut = isExchange ? size : m_call.bytes / piece.blocks.of;
            const uint64_t start =
                isExchange ? 0 : GetEvenOffset(m_call.bytes, piece.blocks.of, block);
            const uint64_t end = piece.part + 1 == piece.parts
                                     ? size
                                     : GetEvenOffset(cut, piece.parts, piece.part + 1);
            std::deque<uint64_t>& memory =
                GetCells(rank, piece.buffer, isExchange ? block : 0, start + end);
            for (uint64_t byte = GetEvenOffset(cut, piece.parts, piece.part); byte < end; ++byte)
            {
                cells.push_back(&memory[start + byte]);
            }
        }
        return cells;
    }

    const Call& m_call;
    const Group& m_group;
    uint32_t m_ranks;
    std::vector<Tick> m_entries;
    std::set<uint32_t> m_left;
    std::map<std::tuple<uint32_t, RankBuffer, uint32_t>, std::deque<uint64_t>> m_memory;
    std::map<std::array<uint32_t, 3>, std::deque<std::vector<uint64_t>>> m_wires;
};

/// Follows every call of a run's one job.
class Shadow
{
  public:
    Shadow()
    {
        const Config::MatchContainer ranks =
            Config::LookupMatches("/NodeList/*/ApplicationList/*/$ns3::rdma::JobRank");
        for (auto rank = ranks.Begin(); rank != ranks.End(); ++rank)
        {
            Watch(*DynamicCast<JobRank>(*rank));
        }
    }

    /// @return The first call that went wrong, or an empty string.
    std::string Finish()
    {
        for (const auto& [number, call] : m_calls)
        {
            Check(call.IsDrained(), number, "leaves data on its way");
        }
        return m_calls.empty() ? "no call ran" : m_problem;
    }

  private:
    void Watch(JobRank& rank)
    {
        m_plan = rank.GetPlan();
        Trace<const TaskRecord&>(rank, "TaskStart", [this](const TaskRecord& task) {
            if (task.call != NO_CALL)
            {
                Get(task.call).Enter(m_plan->GetGroup(task.call).FindRank(task.rank), task.start);
            }
        });
        Trace<const TaskRecord&>(rank, "TaskEnd", [this](const TaskRecord& task) {
            if (task.call != NO_CALL)
            {
                Check(
                    Get(task.call).Leave(m_plan->GetGroup(task.call).FindRank(task.rank), task.end),
                    task.call,
                    "has a wrong result");
            }
        });
        Trace<const Transfer&>(rank, "Transfer", [this](const Transfer& transfer) {
            Check(Get(transfer.tag).Apply(transfer), transfer.tag, "makes an impossible transfer");
        });
    }

    ShadowCall& Get(uint32_t call)
    {
        return m_calls.try_emplace(call, m_plan->GetCall(call).task->call, m_plan->GetGroup(call))
            .first->second;
    }

    void Check(bool isRight, uint32_t number, const char* problem)
    {
        if (const JobPlan::PlannedCall& call = m_plan->GetCall(number);
            !isRight && m_problem.empty())
        {
            m_problem = Concat(call.algorithm->GetAlgorithm(),
                               " ",
                               call.task->call.Describe(),
                               " ",
                               problem);
        }
    }

    std::shared_ptr<const JobPlan> m_plan;
    std::map<uint32_t, ShadowCall> m_calls;
    std::string m_problem;
};

constexpr uint32_t JOB_RANKS = 36;

/// The last two take whole servers, without and with protocols.
constexpr uint32_t LAYOUTS = 5;

/// Every algorithm with every kind and root, on a random group, each after a random wait.
JobHelper
MakeJob(uint32_t size, bool isRegular, std::mt19937& random)
{
    std::vector<uint32_t> members(isRegular ? size : JOB_RANKS);
    std::iota(members.begin(), members.end(), 0);
    std::shuffle(members.begin(), members.end(), random);
    members.resize(size);
    const auto groups = std::make_shared<RankLists>(RankLists{members});
    JobHelper job("all");
    const auto add = [&](const Call& call, const std::string& type) {
        job.AddCompute(Time(0), MicroSeconds(random() % 2 * 100));
        job.AddStep(CollectiveTask{call, ObjectFactory(type), groups});
    };
    for (const CollectiveKind kind : GetCollectiveKinds())
    {
        for (const auto& [name, type] : GetAlgorithmNames(kind))
        {
            const bool needsSwitches = name == "nvls" || name == "nvls-tree" || name == "collnet";
            const bool canRun =
                !needsSwitches || (isRegular && (size <= 4 || kind == CollectiveKind::ALL_REDUCE));
            const uint32_t calls = (kind == CollectiveKind::SEND_RECEIVE && size != 2) || !canRun
                                       ? 0
                                   : HasRoot(kind) ? size
                                                   : 2;
            for (uint32_t i = 0; i < calls; ++i)
            {
                const uint64_t largest = (i + size) % 2 == 0 ? 8 : HasRoot(kind) ? 100 : 40 * size;
                add({kind,
                     kind == CollectiveKind::BARRIER ? 0 : random() % largest | 1,
                     HasRoot(kind) ? i : 0},
                    type);
            }
            if (kind == CollectiveKind::ALL_TO_ALL)
            {
                std::vector<std::vector<uint64_t>> sizes(size, std::vector<uint64_t>(size));
                for (std::vector<uint64_t>& row : sizes)
                {
                    std::generate(row.begin(), row.end(), [&] {
                        return random() % 2 * (random() % 50);
                    });
                }
                add(MakeUnevenAllToAll(sizes), type);
            }
        }
    }
    return job;
}

Scenario
MakeScenario(uint32_t size, uint32_t layout, Engine engine = Engine::BATCHED)
{
    const std::array<std::string, LAYOUTS> topologies{
        Star(36),
        Star(12),
        R"("topology": {"kind": "gpu-cluster", "servers": 9, "gpusPerServer": 4},)",
        R"("topology": {"kind": "gpu-cluster", "preset": "h100", "servers": 9, "gpusPerServer": 4, "switchRadix": 8},)",
        R"("topology": {"kind": "gpu-cluster", "preset": "h100", "servers": 9, "gpusPerServer": 4},)"};
    // Tiny limits, so that small buffers take every path that large ones do.
    Scenario scenario = Prepare(topologies.at(layout) + Fill(R"("seed": %, "attributes": {
        "ns3::rdma::Messenger::EagerLimit": 10, "ns3::rdma::ScheduledCollective::Window": 2,
        "ns3::rdma::SlicedCollective::MinChannelSize": 5, "ns3::rdma::Gpu::SliceSize": 7,
        "ns3::rdma::TolerantAllToAll::FragmentSize": 9, "ns3::rdma::TolerantAllToAll::Window": 20,
        "ns3::rdma::TolerantAllToAll::MessageOverhead": %, "ns3::rdma::BoardCollective::Fan": %, "ns3::rdma::Gpu::ReduceRate": "1Gbps"})",
                                                             size,
                                                             size % 3 * 1'000'000,
                                                             size % 4),
                                engine);
    std::mt19937 random(size * 3 + layout);
    JobHelper job = MakeJob(size, layout >= 3, random);
    job.SetLibrary(layout == 4 || (layout == 2 && size % 2 == 0) ? "ns3::rdma::NcclTuner"
                                                                 : "ns3::rdma::IdealTuner");
    job.SetProtocol(layout == 4 ? Protocol::SIMPLE : Protocol::NONE);
    job.SetChannels(layout == 4 ? 1 + size % 3 : 0);
    job.SetRanksPerHost(JOB_RANKS / scenario.topology.GetHosts().size());
    job.SetQueuePairs(size % 5 == 0 ? 3 : 1);
    scenario.jobs.push_back({job, scenario.topology.GetHosts()});
    return scenario;
}

RDMA_TEST(EveryRankEndsWithExactlyTheRightContributions)
{
    // The data does not depend on the clock, so one resolution goes all the way.
    const uint32_t largest = Time::GetResolution() == Time::PS ? 33 : 9;
    for (uint32_t size = 1; size <= largest; ++size)
    {
        for (uint32_t layout = 0;
             layout < (size < 4 || (size % 4 == 0 && size <= 20) ? LAYOUTS : 3);
             ++layout)
        {
            ScenarioRun run(MakeScenario(size, layout));
            Shadow shadow;
            const RunResults results = run.Run();
            NS_TEST_EXPECT_MSG_EQ(results.jobs.at(0).problem + shadow.Finish(),
                                  "",
                                  size << " ranks in layout " << layout);
        }
    }
}

RDMA_TEST(TheEnginesAgreeOnEveryAlgorithm)
{
    for (uint32_t layout = 0; layout < LAYOUTS; ++layout)
    {
        const std::string batched = PrintResults(ScenarioRun(MakeScenario(12, layout)).Run());
        RDMA_EXPECT(batched ==
                        PrintResults(ScenarioRun(MakeScenario(12, layout, Engine::DEFAULT)).Run()),
                    "layout " << layout);
    }
}

RDMA_TEST(TheTolerantRingAndItsHelpersGiveTheRightSums)
{
    // So slow that a few bytes make a long call. Some ranks come in time for the ring, and some
    // not.
    for (uint32_t seed = 0; seed < CountSeeds(6); ++seed)
    {
        std::mt19937 random(seed);
        Scenario scenario = Prepare(Fill(
            R"("topology": {"kind": "leaf-spine", "leaves": 3, "spines": 2, "hostsPerLeaf": 2, "rate": "1Gbps"},
            "mtu": 64, "seed": %, "attributes": {"ns3::rdma::Gpu::SliceSize": 100, "ns3::rdma::Gpu::CopyRate": "1Gbps", "ns3::rdma::Gpu::ReduceRate": "4Gbps"})",
            seed));
        const uint32_t each = 1 + seed % 4;
        const uint32_t ranks = 6 * each;
        std::vector<uint32_t> members(ranks);
        std::iota(members.begin(), members.end(), 0);
        std::shuffle(members.begin(), members.end(), random);
        members.resize(members.size() - seed % 3);
        JobHelper job("late");
        for (const CollectiveKind kind : {CollectiveKind::ALL_REDUCE,
                                          CollectiveKind::REDUCE_SCATTER,
                                          CollectiveKind::ALL_GATHER})
        {
            for (const auto& [jitter, late] : {std::pair{0, 0}, {5000, 0}, {0, 300}, {0, 5000}})
            {
                ComputeTask compute{std::vector(ranks, Time(0)), MicroSeconds(jitter)};
                compute.durations[members[random() % members.size()]] = MicroSeconds(late);
                job.AddStep(compute);
                job.AddStep(CollectiveTask{{kind, 40'000 + random() % 9},
                                           ObjectFactory("ns3::rdma::TolerantAllReduce"),
                                           std::make_shared<RankLists>(RankLists{members})});
            }
        }
        job.SetRanksPerHost(each);
        scenario.jobs.push_back({job, scenario.topology.GetHosts()});
        ScenarioRun run(scenario);
        Shadow shadow;
        const RunResults results = run.Run();
        NS_TEST_EXPECT_MSG_EQ(results.jobs.at(0).problem + shadow.Finish(), "", "seed " << seed);
    }
}

} // namespace rdmatest::collective_data_suite
