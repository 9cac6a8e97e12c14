// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_ACK_TIMEOUT_H
#define RDMA_ACK_TIMEOUT_H

#include "ns3/rdma-ticks.h"

#include <algorithm>

namespace ns3::rdma
{

/**
 * @ingroup gpu-rdma
 * How long a sender waits for an acknowledgement.
 */
struct AckTimeout
{
    /// A timeout is at least this many idle round trips, and grows by this factor at each retry.
    static constexpr Tick FACTOR = 4;

    Tick least;    ///< The first timeout, on a short path.
    Tick most;     ///< Where retries stop growing.
    bool constant; ///< Always `least`, whatever the round trip.
    float rtts;    ///< The first is at least so many of the latest round trip.

    /// @return The timeout after so many in a row.
    Tick Get(Tick rtt, uint32_t retries) const
    {
        if (constant)
        {
            return least;
        }
        const Tick first =
            std::max(least, static_cast<Tick>(double{rtts} * static_cast<double>(rtt)));
        Tick timeout = first;
        for (uint32_t i = 0; i < retries && timeout < most; ++i)
        {
            timeout *= FACTOR;
        }
        return std::max(first, std::min(timeout, most));
    }
};

} // namespace ns3::rdma

#endif // RDMA_ACK_TIMEOUT_H
