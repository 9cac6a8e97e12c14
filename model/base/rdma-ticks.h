// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_TICKS_H
#define RDMA_TICKS_H

#include "ns3/nstime.h"
#include "ns3/simulator.h"

#include <cstdint>
#include <limits>

/**
 * @defgroup gpu-rdma RDMA networks of GPU clusters
 */

namespace ns3::rdma
{

/// A time in steps of the simulator's resolution. Per-frame code uses it in place of Time, whose
/// every copy checks whether the resolution may still change.
using Tick = int64_t;

/// Later than any event.
constexpr Tick NEVER = std::numeric_limits<Tick>::max();

/// The longest run, in days. A picosecond clock wraps after 106.
constexpr int MAX_RUN_DAYS = 50;

/// @return The simulator's clock.
inline Tick
GetNowTicks()
{
    return Simulator::Now().GetTimeStep();
}

/// @return How many ticks make a second at the current resolution.
inline Tick
GetTicksPerSecond()
{
    return Time::FromInteger(1, Time::S).GetTimeStep();
}

} // namespace ns3::rdma

#endif // RDMA_TICKS_H
