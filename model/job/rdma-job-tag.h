// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_JOB_TAG_H
#define RDMA_JOB_TAG_H

#include "ns3/rdma-frame-extension.h"
#include "ns3/rdma-job-meter.h"

#include <algorithm>
#include <cstdint>

namespace ns3::rdma
{

/**
 * @ingroup gpu-rdma
 * The extension in which a data frame tells the network of the training job that it belongs to.
 */
struct JobTag
{
    static constexpr uint32_t WIRE_BYTES = 8;

    uint16_t job;
    uint16_t iteration;  ///< Modulo 65,536.
    uint16_t volumeCode; ///< A 16-bit float, so that a larger volume has a larger code.
    uint16_t phase{0};   ///< Counted over all iterations, modulo 65,536.

    /// @return The tag of a sender's next frame.
    static JobTag Of(const JobMeter& meter)
    {
        return {meter.GetJob(),
                static_cast<uint16_t>(meter.GetIteration()),
                Encode(meter.GetVolume()),
                meter.GetPhaseCount()};
    }

    /// Also sets a reserved bit, and adds a JobPacketTag.
    void Write(ExtensionCapture& capture) const;

    /// @return The code of a number of bytes, rounded down to 11 significant bits.
    static constexpr uint16_t Encode(uint64_t bytes)
    {
        const int shift = 63 - __builtin_clzll(bytes | STEPS_PER_OCTAVE) - MANTISSA_BITS;
        return static_cast<uint16_t>((bytes >> shift) + shift * STEPS_PER_OCTAVE);
    }

    /// @return The payload that the sender still had to send in its phase, this frame's included.
    constexpr uint64_t GetVolume() const
    {
        const int shift = std::max(volumeCode >> MANTISSA_BITS, 1) - 1;
        return (volumeCode - shift * STEPS_PER_OCTAVE) << shift;
    }

    static constexpr int MANTISSA_BITS = 10;
    static constexpr uint64_t STEPS_PER_OCTAVE = 1 << MANTISSA_BITS;
};

/// Marks a frame that waited for other jobs, and its answer: that delay is no congestion.
struct Yielded
{
    static constexpr uint32_t WIRE_BYTES = 0;
    static constexpr bool ECHOED = true;

    static void Write(ExtensionCapture& capture)
    {
        capture.reservedBits |= 0x20;
    }
};

} // namespace ns3::rdma

#endif // RDMA_JOB_TAG_H
