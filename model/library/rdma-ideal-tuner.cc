// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-ideal-tuner.h"

#include "ns3/double.h"
#include "ns3/rdma-binomial.h"
#include "ns3/rdma-direct.h"
#include "ns3/rdma-double-binary-tree.h"
#include "ns3/rdma-halving-doubling.h"
#include "ns3/rdma-hierarchical.h"
#include "ns3/rdma-pat.h"
#include "ns3/rdma-ring.h"
#include "ns3/rdma-schedule-patterns.h"
#include "ns3/rdma-setup-error.h"
#include "ns3/rdma-switch-algorithms.h"
#include "ns3/uinteger.h"

#include <algorithm>
#include <cmath>

namespace ns3::rdma
{

namespace
{

/// The seconds that each algorithm takes for a call that has the fabric to itself.
class Estimator
{
  public:
    Estimator(const Call& call, const Group& group, double collisionFactor, double incastFactor)
        : m_kind(call.kind),
          m_bytes(static_cast<double>(call.bytes)),
          m_sliceBytes(static_cast<double>(group.GetCosts().sliceBytes)),
          m_passes(call.kind == CollectiveKind::ALL_REDUCE || call.kind == CollectiveKind::BARRIER
                       ? 2
                       : 1),
          m_ranks(group.GetSize()),
          m_islands(group.GetIslandCount()),
          m_islandSize(group.GetLargestIsland()),
          m_rails(group.GetRailCount()),
          m_local(group.GetCosts().local),
          m_network(m_islands > 1 ? group.GetCosts().network : HopCost{0, INFINITY}),
          m_collisions(group.SpansLeaves() ? collisionFactor : 1),
          m_incastFactor(incastFactor)
    {
    }

    /// A step's slices hide each other's latency.
    double GetRing() const
    {
        const double lap = (m_ranks - m_islands) * m_local.seconds + m_islands * m_network.seconds;
        const double whole =
            std::max(GetLocal(m_islands > 1 ? 1 - 1 / m_islandSize : 1), GetNetwork(1));
        if (HasRoot(m_kind))
        {
            return GetPipeline(lap * (1 - 1 / m_ranks), whole, m_ranks - 1, m_bytes / m_rails);
        }
        // A slice meets the network's rate only on the hops that leave an island.
        const double block = m_bytes / m_ranks / (m_islands > 1 ? m_rails : 1);
        const double perByte =
            (m_islandSize > 1 ? (m_ranks - m_islands) / m_local.bytesPerSecond : 0) +
            m_islands / m_network.bytesPerSecond;
        return m_passes * (m_ranks - 1) *
               std::max(whole, lap + perByte * block / CountSlices(block)) / m_ranks;
    }

    double GetTree() const
    {
        const double depth = CeilLog2(m_islands);
        // Between two islands, the ways up and down use opposite directions of one link.
        const double network =
            m_islands > 2 ? GetNetwork(m_passes) * m_collisions * GetIncast(m_bytes / m_rails)
                          : GetNetwork(1);
        const double hops = m_islandSize - 1 + depth;
        return GetPipeline(m_passes *
                               ((m_islandSize - 1) * m_local.seconds + depth * m_network.seconds),
                           std::max(GetLocal(m_passes), network),
                           m_passes * hops,
                           m_bytes / m_rails);
    }

    /// An all-reduce swaps the most with the nearest ranks, and the others with the farthest.
    double GetHalvingDoubling() const
    {
        const double players = 1U << (CeilLog2(m_ranks + 1) - 1);
        const double remote = (1 - 1 / m_islands) * (m_passes == 2 ? 1 : m_islandSize);
        const double pass = GetLogLatency(players) +
                            GetLocal(m_passes == 2 ? 1 - 1 / m_islandSize : 1 / m_islands) +
                            GetNetwork(players == m_ranks ? remote : m_islandSize) * m_collisions;
        const HopCost& handOver = m_islandSize > 1 ? m_local : m_network;
        return m_passes * pass + (players == m_ranks ? 0 : 2 * handOver.Get(m_bytes));
    }

    double GetPat() const
    {
        return CeilLog2(m_ranks) *
                   std::max(m_local.seconds * (m_islandSize > 1 ? 1 : 0), m_network.seconds) +
               GetLocal(1 - 1 / m_ranks) +
               GetNetwork(std::min(1 + std::log2(m_islandSize) / 2, m_islandSize) *
                          (1 - 1 / m_ranks)) *
                   m_collisions;
    }

    double GetHierarchical() const
    {
        const double latency = m_islandSize > 1 ? 2 * m_local.seconds : 0;
        if (m_kind != CollectiveKind::ALL_REDUCE)
        {
            const double depth = CeilLog2(m_islands);
            return latency +
                   m_passes * (depth * m_network.seconds + GetLocal(1) +
                               GetNetwork(depth) * m_collisions * GetIncast(m_bytes / m_rails));
        }
        const double local = GetLocal(2 - 2 / m_islandSize);
        const double network = GetNetwork(2 - 2 / m_islands);
        return latency + 2 * (m_islands - 1) * m_network.seconds + std::max(local, network) +
               std::min(local, network) / CountSlices(m_bytes / m_ranks);
    }

    double GetBinomial() const
    {
        return m_passes *
               (GetLogLatency(m_ranks) + GetLocal(CeilLog2(m_islandSize)) +
                GetNetwork(CeilLog2(m_islands) * m_rails) * m_collisions * GetIncast(m_bytes));
    }

    double GetDirect() const
    {
        const double share = HasRoot(m_kind) ? 1 : 1 / m_ranks;
        const double network = GetNetwork((m_ranks - m_islandSize) * share *
                                          (HasRoot(m_kind) ? m_rails : m_islandSize));
        return m_passes *
               (std::max(m_network.seconds + (m_islandSize > 1 ? m_local.seconds : 0), 0.0) +
                std::max(GetLocal(HasRoot(m_kind) ? m_ranks - 1 : 1 - share),
                         network * m_collisions *
                             GetIncast(m_ranks > 2 ? m_bytes * share * m_ranks : 0)));
    }

    /// The ranks meet first.
    double GetNvls() const
    {
        const double depth = CeilLog2(m_islands);
        const double network = m_islands > 2
                                   ? GetNetwork(2) * m_collisions * GetIncast(m_bytes / m_rails)
                                   : GetNetwork(1);
        return GetPipeline((m_passes + 1) * m_local.seconds + (2 * depth + 1) * m_network.seconds,
                           std::max(GetLocal(m_passes == 2 ? 1 + 1 / m_islandSize : 1), network),
                           1 + 2 * depth,
                           m_bytes / m_islandSize);
    }

  private:
    /// @return The time of so many times the call's bytes on a rank's NVLink.
    double GetLocal(double times) const
    {
        return m_islandSize > 1 ? times * m_bytes / m_local.bytesPerSecond : 0;
    }

    /// @return The same on all NICs of an island.
    double GetNetwork(double times) const
    {
        return times * m_bytes / m_rails / m_network.bytesPerSecond;
    }

    /// A short burst from several senders is over before rate control acts.
    double GetIncast(double bytesPerNic) const
    {
        const bool lasts = bytesPerNic / m_network.bytesPerSecond > 10 * m_network.seconds;
        return lasts && m_kind != CollectiveKind::BROADCAST ? m_incastFactor : 1;
    }

    double CountSlices(double bytes) const
    {
        return std::max(1.0, std::floor(bytes / m_sliceBytes));
    }

    /// @return The time of a message whose slices cross so many hops.
    double GetPipeline(double latency, double whole, double hops, double bytes) const
    {
        return latency +
               whole * (1 + (hops - 1) / std::min(CountSlices(bytes), 32 * hops) / m_passes);
    }

    double GetLogLatency(double ranks) const
    {
        const double inside = CeilLog2(m_islandSize);
        return inside * m_local.seconds +
               std::max(0.0, CeilLog2(ranks) - inside) * m_network.seconds;
    }

    CollectiveKind m_kind;
    double m_bytes;
    double m_sliceBytes;
    double m_passes; ///< An all-reduce goes there and back.
    double m_ranks;
    double m_islands;
    double m_islandSize;
    double m_rails;
    HopCost m_local;
    HopCost m_network;
    double m_collisions;
    double m_incastFactor;
};

} // namespace

NS_OBJECT_ENSURE_REGISTERED(IdealTuner);

TypeId
IdealTuner::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::rdma::IdealTuner")
            .SetParent<Tuner>()
            .SetGroupName("GpuRdma")
            .AddConstructor<IdealTuner>()
            .AddAttribute("CollisionFactor",
                          "How much slower it takes transfers to be where many leave their leaf at "
                          "once, as their paths may meet.",
                          DoubleValue(2.5),
                          MakeDoubleAccessor(&IdealTuner::m_collisionFactor),
                          MakeDoubleChecker<double>(1))
            .AddAttribute("IncastFactor",
                          "The same where several send to one rank for long enough to be slowed.",
                          DoubleValue(1.6),
                          MakeDoubleAccessor(&IdealTuner::m_incastFactor),
                          MakeDoubleChecker<double>(1))
            .AddAttribute("MaxDirectRanks",
                          "A larger group takes direct only if nothing else can run, since that "
                          "connects all pairs.",
                          UintegerValue(32),
                          MakeUintegerAccessor(&IdealTuner::m_mostDirectRanks),
                          MakeUintegerChecker<uint32_t>());
    return tid;
}

std::vector<Choice>
IdealTuner::ListChoices(const Call& call,
                        const Group& group,
                        const std::optional<TypeId>& algorithm,
                        const LibraryWishes& wishes) const
{
    if (wishes.protocol != Protocol::NONE)
    {
        throw SetupError("the library ideal has no protocols; take nccl for ",
                         ToString(wishes.protocol));
    }
    const Tuning tuning{Protocol::NONE, wishes.channels};
    if (algorithm || IsPeerToPeer(call.kind))
    {
        return {{algorithm.value_or(Direct::GetTypeId()), tuning}};
    }
    if (group.GetSize() == 1)
    {
        return {{Ring::GetTypeId(), tuning}};
    }
    const Estimator estimate(call, group, m_collisionFactor, m_incastFactor);
    // Of those that are about level, the earlier has fewer connections.
    std::vector<std::pair<double, TypeId>> times{
        {estimate.GetRing(), Ring::GetTypeId()},
        {1.01 * estimate.GetTree(), DoubleBinaryTree::GetTypeId()},
        {1.01 * estimate.GetBinomial(), Binomial::GetTypeId()},
        {1.02 * estimate.GetHalvingDoubling(), HalvingDoubling::GetTypeId()},
        {1.03 * estimate.GetPat(), Pat::GetTypeId()},
        {1.03 * estimate.GetHierarchical(), Hierarchical::GetTypeId()},
        {group.GetSize() <= m_mostDirectRanks ? 1.05 * estimate.GetDirect() : INFINITY,
         Direct::GetTypeId()}};
    if (group.GetLargestIsland() > 1 && MayChooseNvls())
    {
        times.emplace_back(1.05 * estimate.GetNvls(),
                           group.GetIslandCount() > 1 ? NvlsTree::GetTypeId() : Nvls::GetTypeId());
    }
    std::stable_sort(times.begin(), times.end(), [](const auto& a, const auto& b) {
        return a.first < b.first;
    });
    std::vector<Choice> choices;
    choices.reserve(times.size());
    for (const auto& [seconds, type] : times)
    {
        choices.push_back({type, tuning});
    }
    return choices;
}

} // namespace ns3::rdma
