// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_UET_HEADER_H
#define RDMA_UET_HEADER_H

#include "rdma-frame.h"

#include "ns3/packet.h"

namespace ns3::rdma
{

/// The UDP port of Ultra Ethernet Transport.
constexpr uint16_t UET_UDP_PORT = 4793;

/// @return What follows a frame's UDP header in that transport: the delivery header, and zeros.
Ptr<Packet> MakeUetPacket(const Frame& frame);

} // namespace ns3::rdma

#endif // RDMA_UET_HEADER_H
