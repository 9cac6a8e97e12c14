// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_TUNING_H
#define RDMA_TUNING_H

#include "ns3/rdma-protocol.h"
#include "ns3/type-id.h"

#include <optional>

namespace ns3::rdma
{

/// What a job or a step asks of its library, besides an algorithm.
struct LibraryWishes
{
    std::optional<TypeId> tuner{};     ///< A Tuner.
    Protocol protocol{Protocol::NONE}; ///< NONE leaves it to that, as does zero in the next.
    uint32_t channels{0};
};

/// How a library has a call's data cut and moved. With no protocol, only `channels` counts.
struct Tuning
{
    Protocol protocol{Protocol::NONE};
    uint32_t channels{0};    ///< Zero leaves them to the algorithm.
    uint32_t allChannels{0}; ///< More, where peers have different ones.
    uint64_t chunkBytes{0};  ///< The most payload that a channel takes in one step.
    uint32_t chunkSlices{1}; ///< The messages that a chunk is cut into.
    uint32_t slots{0};       ///< The messages that a connection's buffer holds.
    uint32_t window{0};      ///< The slices that a channel works on at once.
};

} // namespace ns3::rdma

#endif // RDMA_TUNING_H
