// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_DBCC_EXTENSIONS_H
#define RDMA_DBCC_EXTENSIONS_H

#include "ns3/rdma-frame-extension.h"
#include "ns3/rdma-ticks.h"

#include <cstdint>

namespace ns3::rdma
{

/// What one end of a connection tells the other of its port, on the first packet and its ACK.
struct PeerInfo
{
    static constexpr uint32_t WIRE_BYTES = 8;
    static constexpr uint64_t RATE_UNIT = 1'000'000;

    uint64_t lineRate;    ///< In bits per second; the wire keeps whole units.
    uint64_t creditBytes; ///< Zero if its link has no credits.

    void Write(ExtensionCapture& capture) const
    {
        capture.Write(lineRate / RATE_UNIT, 4);
        capture.Write(creditBytes, 4);
    }
};

/// Marks a frame of full size with no data, which passes all queues, and the signal that answers
/// it.
struct Probe
{
    static constexpr uint32_t WIRE_BYTES = 0;
};

/// When an ACK or a probe's answer left its NIC.
struct ReturnStamp
{
    static constexpr uint32_t WIRE_BYTES = 0;

    Tick time;
    uint32_t senders; ///< Those in the middle of a message to that port.
};

} // namespace ns3::rdma

#endif // RDMA_DBCC_EXTENSIONS_H
