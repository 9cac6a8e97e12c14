// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_REHEARSAL_H
#define RDMA_REHEARSAL_H

#include "rdma-call-spec.h"

namespace ns3::rdma
{

/// How a call went in a rehearsal.
struct Rehearsed
{
    std::vector<Tick> exits;   ///< By place, from the last entry.
    std::vector<bool> invited; ///< See Collective::HasInvited().
    std::vector<Traffic> traffic;
    double contention; ///< The most of a connection's bytes that a switch held back, as a share.
};

/**
 * Runs a call's algorithm with its messages as fluids on its real paths, which are empty, and on a
 * clock of its own. It only makes the connections that the call needs.
 * @param messengers By the job's rank.
 * @param leads How long before the last each place enters; empty if all enter together.
 * @return Nothing if some rank never leaves.
 */
std::optional<Rehearsed> Rehearse(const CallSpec& spec,
                                  const std::vector<Messenger*>& messengers,
                                  FluidFabric& fabric,
                                  const std::vector<Tick>& leads = {});

/// @return What a switch makes of the bytes of a circuit, numbered as in Traffic, for each member.
double GetCircuitScale(uint32_t circuit, const Group& group);

/// @return Courier::FindNext(), even of a rank on a host that another process alone has built.
uint32_t FindNextRank(const Courier& courier, const Envelope& envelope);

/// @return The ways of a Courier's connections to the next rank.
std::vector<const Trail*> ListTrails(Courier& courier,
                                     uint32_t next,
                                     uint32_t circuit,
                                     FluidFabric& fabric);

} // namespace ns3::rdma

#endif // RDMA_REHEARSAL_H
