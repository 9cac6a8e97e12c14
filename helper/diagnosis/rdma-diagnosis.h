// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_DIAGNOSIS_H
#define RDMA_DIAGNOSIS_H

#include "ns3/rdma-ticks.h"

#include <array>
#include <optional>
#include <string>

namespace ns3::rdma
{

/// Where a rank's time goes. The six after the first are exposed transfers, by their Dimension.
enum class Cause : uint8_t
{
    COMPUTE,
    TENSOR,
    CONTEXT,
    EXPERT,
    PIPELINE,
    DATA,
    OTHER,
    BUBBLE,    ///< It is idle for want of another stage.
    LATE_PEER, ///< It waits for the rest of a group.
};

constexpr std::size_t CAUSE_COUNT = 9;

/// @return The name in results, such as "late-peer".
std::string ToString(Cause cause);

/// A time for each Cause.
struct Breakdown : std::array<Tick, CAUSE_COUNT>
{
    /// The ticks of all ranks together.
    using Sums = std::array<long double, CAUSE_COUNT>;

    /**
     * @return The means over so many ranks, as parts of an iteration of the whole job.
     * @param idle Takes the time for which they wait for the slowest to end it.
     */
    static Breakdown Apportion(const Sums& sums, uint32_t ranks, Tick iteration, Cause idle);

    Tick& operator[](Cause cause)
    {
        return at(static_cast<std::size_t>(cause));
    }

    Tick operator[](Cause cause) const
    {
        return at(static_cast<std::size_t>(cause));
    }
};

/// A GPU or a link that lengthens a job's critical path.
struct Culprit
{
    uint32_t node;
    std::optional<uint32_t> peer; ///< The higher end, if it is a link.
    Time cost;                    ///< Over all iterations.

    /// @return "gpu" or "link".
    std::string GetKind() const;

    /// @return Such as "link 3-17".
    std::string Describe() const;
};

} // namespace ns3::rdma

#endif // RDMA_DIAGNOSIS_H
