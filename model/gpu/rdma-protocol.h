// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_PROTOCOL_H
#define RDMA_PROTOCOL_H

#include <cstdint>
#include <string>

namespace ns3::rdma
{

/// How a GPU tells its peer that data has arrived, as in NCCL.
enum class Protocol : uint8_t
{
    NONE,   ///< Data is all there is. Where a protocol is asked for, it leaves the choice open.
    LL,     ///< A flag of 4 bytes beside every 4.
    LL128,  ///< A flag of 8 bytes in every 128.
    SIMPLE, ///< A fence and a counter after each slice, which the receiver then copies out.
};

/// @return The name in scenarios and results, such as "ll128".
inline std::string
ToString(Protocol protocol)
{
    return protocol == Protocol::LL       ? "ll"
           : protocol == Protocol::LL128  ? "ll128"
           : protocol == Protocol::SIMPLE ? "simple"
                                          : "";
}

/// @return What so much payload takes with its flags.
constexpr uint64_t
AddFlags(Protocol protocol, uint64_t bytes)
{
    return bytes + (protocol == Protocol::LL      ? bytes
                    : protocol == Protocol::LL128 ? bytes / 15
                                                  : 0);
}

/// @return The payload of one step of a connection's buffer, where Simple's is given.
constexpr uint64_t
GetStepBytes(Protocol protocol, uint64_t ofSimple)
{
    return protocol == Protocol::LL ? 32 << 10 : protocol == Protocol::LL128 ? 576'000 : ofSimple;
}

} // namespace ns3::rdma

#endif // RDMA_PROTOCOL_H
