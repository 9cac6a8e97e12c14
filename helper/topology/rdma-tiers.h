// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_TIERS_H
#define RDMA_TIERS_H

#include <cstdint>
#include <vector>

namespace ns3::rdma
{

/// The nodes that each node is linked to.
using Neighbours = std::vector<std::vector<uint32_t>>;

/// @return The nodes by their distance from the nearest host. Those that reach none are left out.
std::vector<std::vector<uint32_t>> FindTiers(const std::vector<uint32_t>& hosts,
                                             const Neighbours& neighbours);

} // namespace ns3::rdma

#endif // RDMA_TIERS_H
