// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_RANK_DIRECTORY_H
#define RDMA_RANK_DIRECTORY_H

#include "ns3/rdma-verbs-transport.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <optional>
#include <vector>

namespace ns3::rdma
{

class Courier;

/// The most connections from one rank to another.
constexpr uint32_t MAX_STRIPES = 32;

/// Where a rank is, and how it can be reached.
struct RankAddress
{
    uint32_t node;
    uint32_t server;          ///< The first node of its NVLink domain; its own node if it has none.
    uint32_t rail;            ///< Its node's place in that domain.
    uint32_t firstConnection; ///< Each rank has its own numbers from here on.
    uint32_t firstNvLinkConnection;
    uint32_t ports; ///< To the network; at least 1.
    uint32_t nvLinkConnections;
    Courier* courier; ///< In the run, for ranks of the same node alone.
    uint32_t leaf{0}; ///< The node at the other end of its first port.
};

/// @return How many connections join two ranks over the network: at least `queuePairs`, and equally
/// many for each port at either end.
inline uint32_t
CountStripes(uint32_t queuePairs, const RankAddress& a, const RankAddress& b)
{
    const uint32_t step = std::lcm(a.ports, b.ports);
    return std::min((queuePairs + step - 1) / step * step, MAX_STRIPES);
}

/// The addresses of a job's ranks. It is complete before the run, and only read from then on.
struct RankDirectory
{
    std::vector<RankAddress> ranks;
    std::map<uint32_t, uint32_t> firstRankOfNode;
};

/// How the ranks of a job connect.
struct MessagingOptions
{
    TypeId transport{VerbsTransport::GetTypeId()};
    uint32_t queuePairs{1}; ///< Between two ranks, each way. Every message is spread over all.
    uint16_t job{1};        ///< The number in job tags.
    std::optional<uint8_t> port{}; ///< The one port that sends; all in turn if empty.
};

} // namespace ns3::rdma

#endif // RDMA_RANK_DIRECTORY_H
