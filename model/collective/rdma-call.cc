// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-call.h"

#include "ns3/rdma-even-parts.h"
#include "ns3/rdma-setup-error.h"
#include "ns3/rdma-verbs.h"

#include <array>
#include <numeric>
#include <tuple>

namespace ns3::rdma
{

namespace
{

constexpr std::array NAMES{"all-reduce",
                           "reduce-scatter",
                           "all-gather",
                           "all-to-all",
                           "broadcast",
                           "reduce",
                           "barrier",
                           "send-receive"};

} // namespace

std::vector<CollectiveKind>
GetCollectiveKinds()
{
    std::vector<CollectiveKind> kinds;
    kinds.reserve(NAMES.size());
    for (std::size_t i = 0; i < NAMES.size(); ++i)
    {
        kinds.push_back(static_cast<CollectiveKind>(i));
    }
    return kinds;
}

std::string
ToString(CollectiveKind kind)
{
    return NAMES.at(static_cast<std::size_t>(kind));
}

bool
HasRoot(CollectiveKind kind)
{
    return kind == CollectiveKind::BROADCAST || kind == CollectiveKind::REDUCE ||
           kind == CollectiveKind::SEND_RECEIVE;
}

bool
IsPeerToPeer(CollectiveKind kind)
{
    return kind == CollectiveKind::ALL_TO_ALL || kind == CollectiveKind::SEND_RECEIVE;
}

double
GetBusFactor(CollectiveKind kind, uint32_t ranks)
{
    const double others = (ranks - 1.0) / ranks;
    return HasRoot(kind) ? 1 : kind == CollectiveKind::ALL_REDUCE ? 2 * others : others;
}

uint64_t
Call::GetPairBytes(uint32_t from, uint32_t to, uint32_t ranks) const
{
    return sizes.empty() ? GetEvenPart(bytes, ranks, to) : sizes[from][to];
}

std::pair<uint64_t, uint64_t>
Call::GetUnevenLoad(uint32_t rank) const
{
    std::pair<uint64_t, uint64_t> load{0, 0};
    for (uint32_t peer = 0; peer < sizes.size(); ++peer)
    {
        load.first += peer != rank ? sizes[rank][peer] : 0;
        load.second += peer != rank ? sizes[peer][rank] : 0;
    }
    return load;
}

double
Call::GetBusBytes(uint32_t ranks) const
{
    if (sizes.empty())
    {
        return ranks > 1 ? static_cast<double>(bytes) * GetBusFactor(kind, ranks) : 0;
    }
    uint64_t most = 0;
    for (uint32_t rank = 0; rank < ranks; ++rank)
    {
        const auto [sent, received] = GetUnevenLoad(rank);
        most = std::max({most, sent, received});
    }
    return static_cast<double>(most);
}

uint64_t
Call::GetBytes(const Piece& piece, uint32_t rank) const
{
    const Blocks& blocks = piece.blocks;
    if (kind == CollectiveKind::ALL_TO_ALL)
    {
        const uint64_t block =
            piece.buffer == RankBuffer::DATA ? GetPairBytes(rank, blocks.first, blocks.of)
            : piece.buffer == RankBuffer::STAGE
                ? GetPairBytes(blocks.first / blocks.of, blocks.first % blocks.of, blocks.of)
                : GetPairBytes(blocks.first, rank, blocks.of);
        return GetEvenPart(block, piece.parts, piece.part);
    }
    const uint64_t larger =
        std::clamp<uint64_t>(bytes % blocks.of, blocks.first, blocks.first + blocks.count) -
        blocks.first;
    return blocks.count * GetEvenPart(bytes / blocks.of, piece.parts, piece.part) +
           (piece.part + 1 == piece.parts ? larger : 0);
}

std::string
Call::Describe() const
{
    return Concat(sizes.empty() ? "" : "uneven ",
                  ToString(kind),
                  kind == CollectiveKind::BARRIER ? "" : Concat(" of ", bytes, " bytes"),
                  HasRoot(kind) ? Concat(" with root ", root) : "");
}

bool
Call::operator==(const Call& other) const
{
    return std::tie(kind, bytes, root, sizes, isBuffered) ==
           std::tie(other.kind, other.bytes, other.root, other.sizes, other.isBuffered);
}

void
Call::Check(uint32_t ranks) const
{
    if (bytes > MAX_MESSAGE_BYTES)
    {
        throw SetupError("a collective is over the limit of 1 PiB");
    }
    if (kind == CollectiveKind::BARRIER && bytes > 0)
    {
        throw SetupError("a barrier has no size");
    }
    if (root >= ranks)
    {
        throw SetupError("root ", root, " is out of range in a group of ", ranks);
    }
    if (kind == CollectiveKind::SEND_RECEIVE && ranks != 2)
    {
        throw SetupError("a send-receive needs a group of 2 ranks, not ", ranks);
    }
    const auto fits = [ranks](const auto& list) { return list.size() == ranks; };
    if (!sizes.empty() && !(kind == CollectiveKind::ALL_TO_ALL && fits(sizes) &&
                            std::all_of(sizes.begin(), sizes.end(), fits)))
    {
        throw SetupError("uneven sizes need an all-to-all, and ", ranks, " rows of ", ranks);
    }
}

Call
MakeUnevenAllToAll(std::vector<std::vector<uint64_t>> sizes)
{
    uint64_t largest = 0;
    for (const std::vector<uint64_t>& row : sizes)
    {
        // The cap keeps a sum from wrapping to a size that would pass.
        const auto add = [](uint64_t sum, uint64_t size) {
            return std::min(sum + std::min(size, 2 * MAX_MESSAGE_BYTES), 2 * MAX_MESSAGE_BYTES);
        };
        largest = std::max(largest, std::accumulate(row.begin(), row.end(), uint64_t{0}, add));
    }
    return {CollectiveKind::ALL_TO_ALL, largest, 0, std::move(sizes)};
}

} // namespace ns3::rdma
