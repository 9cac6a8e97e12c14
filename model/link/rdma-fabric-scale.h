// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_FABRIC_SCALE_H
#define RDMA_FABRIC_SCALE_H

#include "ns3/nstime.h"

namespace ns3::rdma
{

/// What schemes with no settings of their own derive their queues, windows and timeouts from.
struct FabricScale
{
    Time rtt;           ///< Of a full frame and its ACK on the longest path, as at the hosts' rate.
    double hostRate{0}; ///< Of the fastest port of any host, in bits per second.
    uint32_t frameBytes{1}; ///< Of a full frame.
    bool trims{false};      ///< Switches cut the payload off a packet that they have no room for.

    /// @return The bytes that a host sends in that round trip.
    double GetBdpBytes() const
    {
        return rtt.GetSeconds() * hostRate / 8;
    }
};

} // namespace ns3::rdma

#endif // RDMA_FABRIC_SCALE_H
