// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_SCHEDULE_PATTERNS_H
#define RDMA_SCHEDULE_PATTERNS_H

#include "rdma-scheduled-collective.h"

#include <functional>
#include <optional>
#include <vector>

namespace ns3::rdma
{

/// A rank's neighbours in a tree.
struct TreeLinks
{
    std::optional<uint32_t> parent{};
    std::vector<uint32_t> children{}; ///< Those with the most below them first.
};

/// @return The least k for which 2^k is at least this.
uint32_t CeilLog2(uint32_t count);

/// @return The neighbours of a place in a binomial tree whose root is place 0.
TreeLinks GetBinomialLinks(uint32_t place, uint32_t size);

/// @return Its neighbours in binary tree 0 or 1. Place 0 tops both, and a leaf of one is inside the
/// other.
TreeLinks GetTwinTreeLinks(uint32_t place, uint32_t size, uint32_t tree);

/// Adds the neighbours of a place to those of a rank, given the rank at each place.
void AddLinks(TreeLinks& links,
              const TreeLinks& places,
              const std::function<uint32_t(uint32_t)>& getRank);

/// Reduces up a tree, unless the call only hands data out.
void AddUpwardSteps(Schedule& schedule,
                    const TreeLinks& links,
                    CollectiveKind kind,
                    const Blocks& blocks = {});

/// Copies down a tree, unless the call is a reduce.
void AddDownwardSteps(Schedule& schedule,
                      const TreeLinks& links,
                      CollectiveKind kind,
                      const Blocks& blocks = {});

/// @return Both, one after the other.
Schedule MakeTreeSchedule(const TreeLinks& links, CollectiveKind kind);

/// A rank's view of a ring.
struct RingPlace
{
    uint32_t size;
    uint32_t place;
    uint32_t previous; ///< A rank.
    uint32_t next;
    std::function<uint32_t(uint32_t place)> getBlock; ///< Which block a place ends up owning.
};

/// Appends the rounds of a reduce-scatter, of an all-gather, or of both, as the call needs.
void AddRingSteps(Schedule& schedule, const RingPlace& ring, CollectiveKind kind);

/// @return The step of an all-to-all, reduce-scatter or all-gather with a peer.
Step GetExchangeStep(CollectiveKind kind,
                     uint32_t rank,
                     uint32_t ranks,
                     uint32_t peer,
                     bool isSend);

} // namespace ns3::rdma

#endif // RDMA_SCHEDULE_PATTERNS_H
