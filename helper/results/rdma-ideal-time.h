// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_IDEAL_TIME_H
#define RDMA_IDEAL_TIME_H

#include "ns3/nstime.h"
#include "ns3/rdma-fabric.h"
#include "ns3/rdma-flow.h"

#include <optional>
#include <vector>

namespace ns3::rdma
{

/**
 * @return The completion time of a flow that is alone on its fastest route with no rate control, in
 * closed form, or nothing if it has no route. No run of the flow on these routes can be faster.
 * @throws SetupError if that is longer than any run.
 */
std::optional<Time> GetIdealTime(const Fabric& fabric, const Flow& flow);

/// @return The same for many flows, but sooner. If each process has built only its own nodes,
/// all must call it.
std::vector<std::optional<Time>> GetIdealTimes(const Fabric& fabric,
                                               const std::vector<Flow>& flows);

/// @return The same during a run, with each link at the best rate that it has had; NEVER if there
/// is none.
Tick FindIdealTicks(const Fabric& fabric, const Flow& flow);

} // namespace ns3::rdma

#endif // RDMA_IDEAL_TIME_H
