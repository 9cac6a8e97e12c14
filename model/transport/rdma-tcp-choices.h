// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_TCP_CHOICES_H
#define RDMA_TCP_CHOICES_H

#include "ns3/nstime.h"
#include "ns3/object.h"
#include "ns3/tcp-congestion-ops.h"

#include <cstdint>
#include <optional>
#include <set>
#include <string>

namespace ns3::rdma
{

class Transport;

/// What the user chose for a StreamTransport's sockets, other than by its own attributes.
struct TcpChoices
{
    std::optional<TypeId> congestionControl;
    std::optional<uint32_t> segmentBytes;
    std::optional<uint32_t> bufferBytes; ///< The lesser of SndBufSize and RcvBufSize.
    uint64_t largestWindow{UINT64_MAX};  ///< That a receiver can announce.
    std::set<std::string> given;         ///< The sockets' attributes that are to stay as they are.
};

/**
 * Reads ns-3's own TCP attributes. Where the transport's counterpart is set too, that one wins.
 * @throws SetupError for a value with which no connection can work.
 */
TcpChoices ReadTcpChoices(const Transport& transport);

/// @throws SetupError unless an attribute's value is a class that can be made, under `base`.
void CheckTcpClass(const std::string& attribute, const TypeId& type, const TypeId& base);

/// @return Whether one of ns-3's congestion controls reads TCP's time stamps.
bool NeedsTimestamps(const TypeId& congestionControl);

/// @throws SetupError for a congestion control that cannot see a fabric's delays.
void CheckSuitsFabric(const TypeId& congestionControl);

/// @return A congestion control for a path with this round trip.
Ptr<TcpCongestionOps> MakeTcpCongestionControl(const TypeId& type, const Time& rtt);

} // namespace ns3::rdma

#endif // RDMA_TCP_CHOICES_H
