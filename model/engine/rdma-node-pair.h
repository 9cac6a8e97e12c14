// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_NODE_PAIR_H
#define RDMA_NODE_PAIR_H

#include "ns3/nstime.h"

#include <array>

namespace ns3::rdma
{

/**
 * @ingroup gpu-rdma
 * A second base for a Channel that names its two nodes itself. Under MPI their devices may be built
 * in other processes alone, and all must still plan the same partitions.
 */
class NodePair
{
  public:
    virtual ~NodePair() = default;

    virtual std::array<uint32_t, 2> GetNodeIds() const = 0;

    /// @return The least time in which one node acts on the other.
    virtual Time GetDelay() const = 0;
};

} // namespace ns3::rdma

#endif // RDMA_NODE_PAIR_H
