// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-nccl-model.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace ns3::rdma
{

namespace
{

using Triple = std::array<double, 3>;

/// What differs between generations of GPUs. Rates are in GB/s, for one, two and more servers.
struct Generation
{
    double channelRate; ///< Of a ring that it finds inside a server.
    Triple ll;          ///< In all. Across servers it follows the usual host's processor.
    double ringLl128;   ///< For each channel, as are the next three.
    Triple treeLl128;
    Triple tree;
    Triple nvlsTree;
    double nvlsEfficiency;
    double postTime; ///< The microseconds that the host takes to post to the NIC.
};

constexpr std::array<Generation, 3> GENERATIONS{{
    {20, {87.7, 22.5, 19}, 20, {20, 20, 20}, {24, 23.6, 17.8}, {}, 0, 2},
    {30, {141, 39, 20.4}, 36.7, {36.7, 36.7, 29}, {38.7, 41.4, 36}, {0, 57.7, 45.5}, 0.85, 1},
    {45, {282, 39, 20.4}, 40, {55.6, 31.67, 20}, {70, 42.8, 24}, {0, 96, 80}, 0.74, 1},
}};

/// Microseconds, for LL, LL128 and Simple.
struct Latencies
{
    Triple base;
    Triple nvLink;
    Triple network;
};

/// In the order of NcclAlgorithm.
constexpr std::array<Latencies, 6> LATENCIES{{
    {{6.8, 14, 8.4}, {0.6, 1.25, 4}, {5, 8.5, 14}},
    {{6.6, 14, 8.4}, {0.6, 1.9, 3.4}, {2.7, 4, 14}},
    {{}, {0, 0, 3.7}, {0, 0, 31}},
    {{}, {0, 0, 25}, {0, 0, 18}},
    {{}, {0, 0, 25}, {0, 0, 20.9}},
    {{8, 8, 8}, {0, 0, 4}, {0, 0, 14}},
}};

/// The tenths of its rate that a tree reaches, by protocol, for each power of two from 64 bytes.
constexpr std::array<std::array<uint8_t, 24>, 3> TREE_TENTHS{{
    {10, 10, 10, 10, 9, 8, 7, 7, 7, 7, 6, 5, 4, 4, 5, 6, 7, 8, 9, 10, 10, 10, 10, 10},
    {10, 10, 10, 10, 10, 9, 8, 8, 8, 7, 6, 6, 6, 6, 6, 6, 8, 9, 9, 9, 9, 10, 10, 10},
    {9, 9, 9, 9, 9, 9, 9, 8, 7, 6, 6, 5, 5, 5, 5, 6, 7, 8, 7, 7, 8, 9, 9, 9},
}};

constexpr double MOST_SEARCHED_CHANNELS = 16;
constexpr double FASTEST_NETWORK_CHANNEL = 48;
constexpr uint32_t MOST_COLLNET_RANKS = 8; ///< In a server.

std::size_t
GetColumn(Protocol protocol)
{
    return static_cast<std::size_t>(protocol) - 1;
}

bool
Passes(CollectiveKind kind)
{
    return kind == CollectiveKind::ALL_GATHER || kind == CollectiveKind::REDUCE_SCATTER;
}

double
CountSteps(CollectiveKind kind, double ranks)
{
    return kind == CollectiveKind::ALL_REDUCE ? 2 * (ranks - 1) : Passes(kind) ? ranks - 1 : ranks;
}

} // namespace

NcclModel::NcclModel(const Group& group)
    : m_group(group),
      m_generation(std::max(group.GetCosts().generation, Gpu::AMPERE) - Gpu::AMPERE),
      m_span(std::min(group.GetIslandCount(), 3U) - 1),
      m_ranks(group.GetSize()),
      m_servers(group.GetIslandCount()),
      m_ranksPerServer(m_ranks / m_servers),
      m_nvLinkRate(std::min(group.GetCosts().local.bytesPerSecond / 1e9, 1e6)),
      // Its search takes 24 for 200 Gb/s, and 48 for 400.
      m_nicRate(0.96 * std::min(group.GetCosts().network.bytesPerSecond / 1e9, 1e6))
{
    if (m_servers == 1)
    {
        m_channelRate = std::min(GENERATIONS.at(m_generation).channelRate, m_nvLinkRate);
        m_searchedChannels =
            std::min(std::round(m_nvLinkRate / m_channelRate), MOST_SEARCHED_CHANNELS);
        return;
    }
    const double perNic = std::ceil(m_nicRate / FASTEST_NETWORK_CHANNEL);
    m_searchedChannels = std::min(group.GetRailCount() * perNic, MOST_SEARCHED_CHANNELS);
    m_channelRate = std::min(m_nicRate / perNic,
                             m_nvLinkRate / m_searchedChannels / (1 - 1 / m_ranksPerServer));
    // It splits a few fast ones.
    if (m_channelRate >= 25 && m_searchedChannels <= 4)
    {
        m_searchedChannels *= 2;
        m_channelRate /= 2;
    }
}

uint32_t
NcclModel::CountChannels() const
{
    return static_cast<uint32_t>(2 * m_searchedChannels);
}

uint32_t
NcclModel::CountNvlsChannels() const
{
    return m_group.GetCosts().generation != Gpu::BLACKWELL ? 16 : m_servers == 1 ? 24 : 32;
}

double
NcclModel::GetNicRate() const
{
    return m_nicRate;
}

double
NcclModel::GetLatency(CollectiveKind kind, NcclAlgorithm algorithm, Protocol protocol) const
{
    const std::size_t column = GetColumn(protocol);
    const Latencies& table = LATENCIES.at(static_cast<std::size_t>(algorithm));
    const double base = table.base.at(column);
    const double near = table.nvLink.at(column);
    const double far = (m_ranksPerServer == 1 ? LATENCIES.front() : table).network.at(column);
    const double depth = std::floor(std::log2(m_servers));
    switch (algorithm)
    {
    case NcclAlgorithm::TREE:
        return base + 2 * ((m_ranksPerServer - 1) * near + depth * far);
    case NcclAlgorithm::COLLNET:
        return 2 * (std::min(1.0, m_ranksPerServer - 1) * near + 0.4 * (m_ranksPerServer - 1)) +
               far;
    case NcclAlgorithm::NVLS:
        return near + (m_servers > 1 ? far : 0);
    case NcclAlgorithm::NVLS_TREE:
        return near + 2 * depth * far;
    case NcclAlgorithm::PAT:
        return base + depth * far / 3.5 + 2.8 * m_ranks;
    default:
        break;
    }
    if (HasRoot(kind))
    {
        return base + (m_servers == 1 ? near : m_ranks * table.network.at(column));
    }
    const bool isSimple = protocol == Protocol::SIMPLE;
    const double post =
        m_servers > 1 ? GENERATIONS.at(m_generation).postTime * (isSimple ? 3 : 1) : 0;
    const double farSteps = CountSteps(kind, m_servers);
    return (base + (CountSteps(kind, m_ranks) - farSteps) * std::max(near, post) + farSteps * far) *
           (isSimple && m_servers > 1 && kind == CollectiveKind::ALL_REDUCE ? 1.4 : 1);
}

double
NcclModel::GetNvlsRate(CollectiveKind kind, NcclAlgorithm algorithm) const
{
    const Generation& gpu = GENERATIONS.at(m_generation);
    const bool isTree = algorithm == NcclAlgorithm::NVLS_TREE;
    // To gather or scatter, each rank must be a head.
    if (m_group.GetLargestIsland() <= 2 || (isTree && m_servers == 1) ||
        (Passes(kind) && m_group.GetLargestIsland() > MOST_NVLS_HEADS))
    {
        return 0;
    }
    // Its search finds 8 heads of 40 where a ring gets 370.
    const double heads = m_group.CountHeads();
    double rate = 0.87 * m_nvLinkRate * gpu.nvlsEfficiency * (1 - 1 / heads) *
                  (Passes(kind) ? 1 - 1 / m_ranksPerServer : 2);
    if (m_servers > 1)
    {
        rate = std::min(rate, heads * m_nicRate * (isTree && m_servers == 2 ? 2 : 1));
        rate = isTree ? std::min(rate, heads * gpu.nvlsTree.at(m_span)) : rate;
    }
    return Passes(kind) ? rate : rate * m_ranks / CountSteps(kind, m_ranks);
}

/// @return The gigabytes per second of the whole buffer.
double
NcclModel::GetRate(CollectiveKind kind, NcclAlgorithm algorithm, Protocol protocol) const
{
    const Generation& gpu = GENERATIONS.at(m_generation);
    const double all = m_searchedChannels * m_channelRate;
    const double ll = gpu.ll.at(m_span);
    if (algorithm == NcclAlgorithm::RING)
    {
        return (protocol == Protocol::LL ? std::min(ll, all / 2)
                : protocol == Protocol::LL128
                    ? std::min(0.92 * all, m_searchedChannels * gpu.ringLl128)
                    : all) *
               m_ranks / CountSteps(kind, m_ranks);
    }
    if (algorithm == NcclAlgorithm::TREE && kind == CollectiveKind::ALL_REDUCE)
    {
        const double tree = std::min(0.92 * all, m_searchedChannels * gpu.tree.at(m_span));
        return (protocol == Protocol::LL ? std::min(tree / 3.8, ll)
                : protocol == Protocol::LL128
                    ? std::min(tree * (m_servers == 1 ? 7.0 / 9 : 15.0 / 16),
                               m_searchedChannels * gpu.treeLl128.at(m_span))
                    : tree) /
               2;
    }
    if (protocol != Protocol::SIMPLE || HasRoot(kind))
    {
        return 0;
    }
    switch (algorithm)
    {
    case NcclAlgorithm::PAT:
        return Passes(kind) && m_ranksPerServer == 1 ? 0.75 * all : 0;
    case NcclAlgorithm::COLLNET:
        return m_servers > 1 && m_group.GetLargestIsland() <= MOST_COLLNET_RANKS
                   ? all * (m_generation > 0 ? 0.85 : 1) / 2
                   : 0;
    case NcclAlgorithm::TREE:
        return 0;
    default:
        return GetNvlsRate(kind, algorithm);
    }
}

double
NcclModel::Estimate(CollectiveKind kind,
                    uint64_t bytes,
                    NcclAlgorithm algorithm,
                    Protocol protocol) const
{
    double rate = GetRate(kind, algorithm, protocol);
    const auto power = static_cast<std::size_t>(std::log2(std::max<uint64_t>(bytes / 64, 1)));
    // Blackwell's servers have a processor of Intel's or AMD's, unless their NVLink spans a rack.
    const bool hasLikeLoss = algorithm == NcclAlgorithm::NVLS_TREE &&
                             m_group.GetCosts().generation == Gpu::BLACKWELL &&
                             m_ranksPerServer <= 8;
    if (algorithm == NcclAlgorithm::TREE ? power < 23 : hasLikeLoss && power < 24)
    {
        rate *= TREE_TENTHS.at(GetColumn(protocol)).at(power) / 10.0;
    }
    return rate > 0
               ? GetLatency(kind, algorithm, protocol) + static_cast<double>(bytes) / (1000 * rate)
               : INFINITY;
}

} // namespace ns3::rdma
