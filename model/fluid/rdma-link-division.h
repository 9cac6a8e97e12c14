// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_LINK_DIVISION_H
#define RDMA_LINK_DIVISION_H

#include "ns3/rdma-frame.h"

#include <vector>

namespace ns3::rdma
{

/// How a link shares its rate.
struct LinkRules
{
    double capacity{0};       ///< Bytes per tick.
    PriorityMask strict{0};   ///< These go first, highest first. The others get equal shares.
    bool ranksJobs{false};    ///< Within a priority, jobs go in order.
    bool isCongestible{true}; ///< A fluid that it holds back has met contention.
};

/// Where a fluid stands on a full link.
struct Precedence
{
    uint8_t priority{0};
    uint16_t job{0};    ///< Zero unless job control ranks it.
    double rank{0};     ///< The lowest goes first.
    double minShare{0}; ///< What its job gets even if it is last.
};

/// What one fluid asks of a link.
struct LinkClaim
{
    double demand;
    double connections; ///< Each gets an equal share.
    const Precedence* precedence;
    uint32_t number; ///< For the caller, since claims change places.
    double grant{0};
};

/// Grants each claim what the link's schedulers would give it under an ideal rate control.
void DivideLink(const LinkRules& rules, std::vector<LinkClaim>& claims);

} // namespace ns3::rdma

#endif // RDMA_LINK_DIVISION_H
