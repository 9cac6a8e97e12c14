// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-work-memory.h"

#include "ns3/rdma-call-merger.h"
#include "ns3/rdma-messenger.h"
#include "ns3/rdma-pairwise.h"
#include "ns3/rdma-processes.h"
#include "ns3/rdma-setup-error.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <queue>
#include <set>

namespace ns3::rdma
{

namespace
{

// Each of these is the growth of peak_rss_bytes with the number of such things.
constexpr double CONNECTION_BYTES = 1900; ///< Both ends, over verbs, while it has little to do.
constexpr double BUSY_CONNECTION_BYTES = 1500; ///< On top, while it has several packets to send.
constexpr double FLUID_CONNECTION_BYTES = 900; ///< On top, at a fast fidelity.
constexpr double REHEARSED_CONNECTION_BYTES = 1400; ///< On top, for blame.
constexpr double STREAM_CONNECTION_BYTES = 22'000;
constexpr double FLOW_CONNECTION_BYTES = 2700;
constexpr double PAIR_BYTES = 60;          ///< A message to a peer, in a call to all peers.
constexpr double INVITED_PAIR_BYTES = 350; ///< On top, if it waits for its receiver.
constexpr double RELAYED_PAIR_BYTES = 550; ///< On top, if it goes through a relay.
constexpr double RANK_BYTES = 5000;
constexpr double ITERATION_BYTES = 430;
constexpr double CALL_RESULT_BYTES = 320;
constexpr double SPAN_BYTES = 180;
constexpr double PARTY_RESULT_BYTES = 550;
constexpr double MPI_REPORT_BYTES = 200; ///< Of a task, which waits for the end of the run.

MemoryUse
CountUse(double count, double bytes, const std::string& what)
{
    return {count * bytes, Concat("the ", std::llround(count), " ", what)};
}

/// Under MPI, each process has the connections of its own hosts.
double
GetConnectionBytes(const TypeId& transport, double overVerbs = CONNECTION_BYTES)
{
    return (transport == VerbsTransport::GetTypeId() ? overVerbs : STREAM_CONNECTION_BYTES) /
           Processes::GetCount();
}

double
CountIterations(uint32_t planned, const std::optional<Time>& duration, double leastSeconds)
{
    return duration && leastSeconds > 0
               ? std::clamp<double>(std::ceil(duration->GetSeconds() / leastSeconds), 0, planned)
               : planned;
}

/// Ordered pairs of ranks that exchange messages, and their connections.
struct PeerCount
{
    double pairs{0};
    double network{0};
    double nvLink{0};
    double messageBytes{0}; ///< The memory of the messages of a call to all peers.
};

/// The most that the calls of a group ask for.
struct Demand
{
    double peers{0};
    double pairBytes{0}; ///< From one rank to another, in a call to all peers.
    bool isAtOnce{false};
};

/// The sizes are the defaults of a scenario's MTU and of Messenger::EagerLimit.
double
GetMessageMemory(const PeerCount& count, const Demand& demand, bool relays)
{
    const bool isBusy = demand.isAtOnce && (relays || demand.pairBytes > 4096);
    return count.pairs * (PAIR_BYTES + (demand.pairBytes > 16384 ? INVITED_PAIR_BYTES : 0) +
                          (relays ? RELAYED_PAIR_BYTES : 0)) +
           (isBusy ? (count.network + count.nvLink) * BUSY_CONNECTION_BYTES : 0);
}

PeerCount
CountGroupPeers(const Group& group, const Demand& demand, const JobSite& site, uint32_t queuePairs)
{
    const double peers = demand.peers;
    const double ranks = group.GetSize();
    std::map<uint32_t, double> ranksOfNode;
    double onOneNode = 0;
    double onOneIsland = 0;
    for (uint32_t place = 0; place < group.GetSize(); ++place)
    {
        onOneNode += 2 * ranksOfNode[site.directory.ranks[group.GetJobRank(place)].node]++;
        onOneIsland += group.GetIslandSize(group.GetIsland(place)) - 1;
    }
    const RankAddress& first = site.directory.ranks[group.GetJobRank(0)];
    const uint32_t stripes = CountStripes(queuePairs, first, first);
    if (peers < ranks - 1)
    {
        // Rings and trees keep to their node, and then to their island, where they can.
        const double nodes = ranksOfNode.size() > 1 ? static_cast<double>(ranksOfNode.size()) : 0;
        return group.GetIslandCount() > 1
                   ? PeerCount{ranks * peers, nodes * peers * stripes, 0}
                   : PeerCount{ranks * peers, 0, nodes * peers * first.nvLinkConnections};
    }
    const double pairs = ranks * (ranks - 1);
    const double rails = site.relaysAcrossRails ? group.GetRailCount() : 1;
    PeerCount count{pairs,
                    (pairs - onOneIsland) / rails * stripes,
                    (onOneIsland - onOneNode) * first.nvLinkConnections};
    count.messageBytes = GetMessageMemory(count, demand, rails > 1 && group.GetIslandCount() > 1);
    return count;
}

/// A rank keeps its connections, so a group adds none if a larger one has connected all its ranks.
PeerCount
CountJobPeers(const JobPlan& plan, const JobSite& site)
{
    std::map<const Group*, Demand> demands;
    for (const JobPlan::CallForm& call : plan.GetForms())
    {
        const uint32_t ranks = plan.GetGroup(call).GetSize();
        const double peers =
            std::min(call.algorithm->CountPeers(call.task->call, ranks), ranks - 1.0);
        Demand& demand = demands[&plan.GetGroup(call)];
        demand.peers = std::max(demand.peers, peers);
        if (peers == ranks - 1)
        {
            demand.pairBytes =
                std::max(demand.pairBytes, static_cast<double>(call.task->call.bytes) / ranks);
            demand.isAtOnce =
                demand.isAtOnce || dynamic_cast<const Pairwise*>(call.algorithm) == nullptr;
        }
    }
    std::vector<std::pair<const Group*, Demand>> groups(demands.begin(), demands.end());
    std::stable_sort(groups.begin(), groups.end(), [](const auto& a, const auto& b) {
        return a.second.peers > b.second.peers;
    });
    PeerCount sum;
    std::vector<const Group*> meshOfRank(plan.GetRankCount());
    for (const auto& [group, demand] : groups)
    {
        std::set<const Group*> meshes;
        for (uint32_t place = 0; place < group->GetSize(); ++place)
        {
            const Group*& mesh = meshOfRank[group->GetJobRank(place)];
            meshes.insert(mesh);
            mesh = mesh == nullptr && demand.peers == group->GetSize() - 1 ? group : mesh;
        }
        if (meshes.size() > 1 || *meshes.begin() == nullptr)
        {
            const PeerCount count =
                CountGroupPeers(*group, demand, site, plan.GetSettings().messaging.queuePairs);
            sum = {sum.pairs + count.pairs,
                   sum.network + count.network,
                   sum.nvLink + count.nvLink,
                   sum.messageBytes + count.messageBytes};
        }
    }
    // Groups that overlap in other ways were each counted in full.
    const double ranks = plan.GetRankCount();
    const double share = std::min(1.0, ranks * (ranks - 1) / std::max(sum.pairs, 1.0));
    return {share * sum.pairs, share * sum.network, share * sum.nvLink, share * sum.messageBytes};
}

/// @return The longest chain of a rank's tasks, on an idle network.
double
GetLeastIterationSeconds(const JobPlan& plan, uint32_t rank)
{
    const TaskGraph& graph = plan.GetGraph(rank);
    std::vector<double> starts(graph.GetSize());
    double last = 0;
    for (uint32_t task = 0; task < graph.GetSize(); ++task)
    {
        double end = starts[task];
        if (const auto* compute = std::get_if<ComputeTask>(&graph.GetTask(task)))
        {
            end += (*std::max_element(compute->durations.begin(), compute->durations.end()) +
                    (compute->jitter + compute->hostJitter) / 2)
                       .GetSeconds();
        }
        else if (const uint32_t call = plan.FindCall(rank, task);
                 call != NO_CALL && plan.GetGroup(call).GetSize() > 1)
        {
            const Group& group = plan.GetGroup(call);
            const double bytes = plan.GetCall(call).task->call.GetBusBytes(group.GetSize());
            end += group.GetIslandCount() > 1
                       ? group.GetCosts().network.Get(bytes / group.GetRailCount())
                       : group.GetCosts().local.Get(bytes);
        }
        for (const uint32_t dependent : graph.GetDependents(task))
        {
            starts[dependent] = std::max(starts[dependent], end);
        }
        last = std::max(last, end);
    }
    return last;
}

/// A host's links, of which the flows that are open take equal shares.
class SharedLinks
{
  public:
    /// Enters the time at which each flow that ends by `now` does so, if it is later than in
    /// `ends`.
    void Advance(double now, std::vector<double>& ends)
    {
        for (; !m_open.empty(); m_open.pop())
        {
            const auto [served, flow] = m_open.top();
            const auto count = static_cast<double>(m_open.size());
            const double end = m_now + (served - m_served) * count;
            if (end > now)
            {
                m_served += (now - m_now) / count;
                break;
            }
            ends[flow] = std::max(ends[flow], end);
            m_served = served;
            m_now = end;
        }
        m_now = now;
    }

    /// @param seconds What it would take alone.
    void Add(uint32_t flow, double seconds)
    {
        m_open.emplace(m_served + seconds, flow);
    }

  private:
    using Entry = std::pair<double, uint32_t>;

    double m_now{0};
    double m_served{
        0}; ///< The seconds that a flow would have had, had it been open from the first.
    std::priority_queue<Entry, std::vector<Entry>, std::greater<>> m_open;
};

/// @return The connections that are open when they take the most, if only hosts' links held flows
/// up.
MemoryUse
FindOpenFlows(const std::vector<Flow>& flows,
              const std::vector<double>& bytesPerSecond,
              const std::optional<Time>& stop)
{
    std::vector<std::pair<double, uint32_t>> starts;
    starts.reserve(flows.size());
    const double tick = 1 / static_cast<double>(GetTicksPerSecond());
    for (uint32_t i = 0; i < flows.size(); ++i)
    {
        if (const Flow& flow = flows[i];
            !flow.isTriggered && flow.start <= stop.value_or(flow.start) &&
            std::max(flow.source, flow.destination) < bytesPerSecond.size())
        {
            starts.emplace_back(static_cast<double>(flow.start.GetTimeStep()) * tick, i);
        }
    }
    std::sort(starts.begin(), starts.end());
    std::vector<double> ends(flows.size());
    for (const auto side : {&Flow::source, &Flow::destination})
    {
        std::vector<SharedLinks> hosts(bytesPerSecond.size());
        for (const auto& [start, flow] : starts)
        {
            const uint32_t host = flows[flow].*side;
            const double bytes = static_cast<double>(flows[flow].bytes) + 1;
            hosts[host].Advance(start, ends);
            hosts[host].Add(flow, bytesPerSecond[host] > 0 ? bytes / bytesPerSecond[host] : 0);
        }
        for (SharedLinks& host : hosts)
        {
            host.Advance(INFINITY, ends);
        }
    }
    std::priority_queue<std::pair<double, double>> open; // The negated end, and the memory.
    double bytes = 0;
    std::pair<double, std::size_t> most{0, 0};
    for (const auto& [start, flow] : starts)
    {
        for (; !open.empty() && -open.top().first <= start; open.pop())
        {
            bytes -= open.top().second;
        }
        const double own = GetConnectionBytes(flows[flow].transport, FLOW_CONNECTION_BYTES);
        open.emplace(-ends[flow], own);
        most = std::max(most, {bytes += own, open.size()});
    }
    return {most.first, Concat("the ", most.second, " flows that are open at once")};
}

} // namespace

std::vector<MemoryUse>
ListMemoryUses(const JobPlan& plan, const JobSite& site)
{
    const JobSettings& settings = plan.GetSettings();
    std::set<const TaskGraph*> graphs;
    double tasks = 0;
    double rankTasks = 0;
    double seconds = 0;
    for (uint32_t rank = 0; rank < plan.GetRankCount(); ++rank)
    {
        const TaskGraph& graph = plan.GetGraph(rank);
        rankTasks += graph.GetSize();
        if (graphs.insert(&graph).second)
        {
            tasks += graph.GetSize();
            seconds = site.duration ? std::max(seconds, GetLeastIterationSeconds(plan, rank)) : 0;
        }
    }
    // A stop may also come within the first iteration.
    const double iterations = site.duration && site.duration->GetSeconds() < seconds
                                  ? std::max(0.0, site.duration->GetSeconds() / seconds)
                                  : CountIterations(settings.iterations, site.duration, seconds);
    const double iterationBytes =
        ITERATION_BYTES +
        (CallMerger::IsNeeded(plan, site.isFast) ? 0 : CALL_RESULT_BYTES * plan.GetCallCount()) +
        (Processes::GetCount() > 1 ? MPI_REPORT_BYTES * rankTasks : 0);
    const PeerCount peers = iterations > 0 ? CountJobPeers(plan, site) : PeerCount{};
    const std::string job = Concat(" of job \"", settings.name, '"');
    const double connections = peers.network + peers.nvLink;
    const double spans =
        std::min(site.timelineRanks, plan.GetRankCount()) *
        std::min<double>(site.timelineTasks, iterations * rankTasks / plan.GetRankCount());
    return {
        CountUse(plan.GetRankCount(), RANK_BYTES, "ranks" + job),
        CountUse(spans, SPAN_BYTES, "spans in the timeline" + job),
        {TASK_BYTES * tasks, Concat("the ", std::llround(tasks), " steps", job)},
        {iterations * iterationBytes,
         Concat("the results of ", std::llround(std::ceil(iterations)), " iterations", job)},
        {peers.messageBytes / Processes::GetCount(),
         Concat("the messages of ", std::llround(peers.pairs), " pairs of ranks", job)},
        {connections * (REHEARSED_CONNECTION_BYTES + (site.isFast ? FLUID_CONNECTION_BYTES : 0)) +
             peers.network * GetConnectionBytes(settings.messaging.transport) +
             peers.nvLink * GetConnectionBytes(VerbsTransport::GetTypeId()),
         Concat("the ", std::llround(connections), " connections", job)}};
}

std::vector<MemoryUse>
ListMemoryUses(const Federation& federation, const std::optional<Time>& duration)
{
    double connections = 0;
    double seconds = 0;
    for (const Party& party : federation.parties)
    {
        connections += 2.0 * party.workers * (party.workers - 1);
        seconds = std::max(seconds, (party.compute.back() + party.jitter / 2).GetSeconds());
    }
    seconds += federation.parties.size() > 1 ? 2 * federation.wan.delay.GetSeconds() : 0;
    const std::string job = Concat(" of job \"", federation.name, '"');
    const TypeId transport = federation.rpc.Create<RpcStack>()->GetTransport(federation.transport);
    return {CountUse(connections, GetConnectionBytes(transport), "connections" + job),
            CountUse(CountIterations(federation.iterations, duration, seconds),
                     PARTY_RESULT_BYTES * static_cast<double>(federation.parties.size()),
                     "iterations" + job)};
}

std::vector<MemoryUse>
ListMemoryUses(const std::vector<Flow>& flows,
               const std::vector<double>& bytesPerSecond,
               const std::optional<Time>& stop)
{
    return {CountUse(static_cast<double>(flows.size()), FLOW_BYTES, "flows"),
            FindOpenFlows(flows, bytesPerSecond, stop)};
}

} // namespace ns3::rdma
