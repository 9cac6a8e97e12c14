// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_BOARD_TREE_H
#define RDMA_BOARD_TREE_H

#include "ns3/rdma-group.h"
#include "ns3/rdma-schedule-patterns.h"
#include "ns3/rdma-tuning.h"

#include <functional>

namespace ns3::rdma
{

/// How the boards of a call are joined. Places count islands from the root's.
struct BoardTree
{
    enum class Shape : uint8_t
    {
        FAN,  ///< Place p has the children from p times the fan plus 1. A fan of 1 is a chain.
        TWIN, ///< Two binary trees, each with half of the data.
        BINOMIAL,
        FLAT, ///< Every rank has a board of its own under the root's. Places count ranks.
    };

    /// What a call leaves open.
    struct Options
    {
        std::vector<uint32_t> keepers; ///< The numbers of boards that an island could have.
        uint32_t fan;                  ///< Unless zero, the only one to consider.
        const Tuning& tuning;
        uint32_t mostSlices;

        /// Gives the slices of so many bytes with no protocol, by the depth of their tree.
        std::function<uint32_t(uint64_t bytes, uint32_t depth)> slicer;
    };

    /// @return The tree that is estimated to be fastest when all ranks arrive together.
    static BoardTree Choose(const Call& call, const Group& group, const Options& options);

    /// @return The channels of each keeper.
    uint32_t CountTrees() const
    {
        return shape == Shape::TWIN ? 2 : 1;
    }

    /// @return Whether the root keeps no board. It has enough to do with dealing the data out, or
    /// gathering it.
    bool SparesRoot(const Group& group) const;

    /// @return The places next to one, on a channel.
    TreeLinks GetLinks(uint32_t place, uint32_t channel) const;

    Shape shape{Shape::FAN};
    uint32_t fan{1};
    uint32_t places{1};
    uint32_t keepers{1}; ///< The boards of each island, which share the bytes.
    uint32_t slices{1};
};

} // namespace ns3::rdma

#endif // RDMA_BOARD_TREE_H
