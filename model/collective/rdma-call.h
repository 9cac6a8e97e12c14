// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_CALL_H
#define RDMA_CALL_H

#include <string>
#include <vector>

namespace ns3::rdma
{

/// What a collective computes.
enum class CollectiveKind : uint8_t
{
    ALL_REDUCE,
    REDUCE_SCATTER,
    ALL_GATHER,
    ALL_TO_ALL,
    BROADCAST,
    REDUCE,
    BARRIER,
    SEND_RECEIVE, ///< In a group of two, from the root to the other.
};

/// @return Every kind.
std::vector<CollectiveKind> GetCollectiveKinds();

/// @return The name in scenarios and results, such as "all-reduce".
std::string ToString(CollectiveKind kind);

/// @return Whether one rank of such a call is its root.
bool HasRoot(CollectiveKind kind);

/// @return Whether a library makes such a call of sends and receives.
bool IsPeerToPeer(CollectiveKind kind);

/// @return Bus bandwidth over algorithm bandwidth, as nccl-tests defines it.
double GetBusFactor(CollectiveKind kind, uint32_t ranks);

/// The memory of a rank.
enum class RankBuffer : uint8_t
{
    DATA,   ///< The input, and in place the result.
    RESULT, ///< Where an all-to-all delivers.
    STAGE,  ///< Empty at first. Others may use it before its rank enters, and after it has left.
};

/// Consecutive blocks of a buffer that is cut into `of` even ones.
struct Blocks
{
    uint32_t first{0};
    uint32_t count{1};
    uint32_t of{1};
};

/// The same part of each of some blocks. The last part takes the byte by which blocks may differ.
struct Piece
{
    RankBuffer buffer;
    Blocks blocks;
    uint32_t part{0};
    uint32_t parts{1};
};

/// The arguments of a collective, on which all ranks of its group agree.
struct Call
{
    CollectiveKind kind{CollectiveKind::ALL_REDUCE};
    uint64_t bytes{0}; ///< The whole buffer, as nccl-tests counts it.
    uint32_t root{0};  ///< A place in the group.
    /// For an uneven all-to-all, what each rank sends to each; `bytes` is then the largest sum.
    std::vector<std::vector<uint64_t>> sizes{};
    bool isBuffered{false}; ///< No message waits for its receiver, however large.

    /// @return What one of so many ranks sends to another in an all-to-all.
    uint64_t GetPairBytes(uint32_t from, uint32_t to, uint32_t ranks) const;

    /// @return What a rank sends to the others in an uneven all-to-all, and receives.
    std::pair<uint64_t, uint64_t> GetUnevenLoad(uint32_t rank) const;

    /// @return What the busiest link of so many ranks carries one way, which gives the bus
    /// bandwidth.
    double GetBusBytes(uint32_t ranks) const;

    /// @return The size of a piece at a rank. In an all-to-all a piece is of one block, and the
    /// stage has one for each pair: the sender times the ranks, plus the receiver.
    uint64_t GetBytes(const Piece& piece, uint32_t rank) const;

    /// Refuses a call that a group of so many cannot make. @throws SetupError.
    void Check(uint32_t ranks) const;

    /// @return Such as "reduce of 1024 bytes with root 2".
    std::string Describe() const;

    bool operator==(const Call& other) const;
};

/// @return An all-to-all with a row for each rank, of what it sends to each.
Call MakeUnevenAllToAll(std::vector<std::vector<uint64_t>> sizes);

} // namespace ns3::rdma

#endif // RDMA_CALL_H
