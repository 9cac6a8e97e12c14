// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_SERIALIZER_H
#define RDMA_SERIALIZER_H

#include "ns3/rdma-ticks.h"

#include <cmath>

namespace ns3::rdma
{

/**
 * @ingroup gpu-rdma
 * Turns bytes into wire time with integer arithmetic.
 *
 * Each frame ends on a whole tick, rounded up. The next frame of a burst gets the rounding back, so
 * a burst takes its exact time to within a tick at any resolution.
 */
class Serializer
{
  public:
    /// @param step If positive, each frame is rounded down to a multiple of it instead.
    void SetRate(uint64_t bitsPerSecond, Tick ticksPerSecond, Tick step = 0)
    {
        m_step = step;
        const long double ticksPerByte = 8.0L * ticksPerSecond / bitsPerSecond;
        m_wholePerByte = static_cast<int64_t>(ticksPerByte);
        m_fractionPerByte = static_cast<int64_t>(std::ceil((ticksPerByte - m_wholePerByte) * ONE));
    }

    /// Notes that the wire went idle, so that the next frame starts on a whole tick.
    void EndBurst()
    {
        m_roundedUp = 0;
    }

    /// @return The ticks that the next frame of the burst takes.
    Tick Take(uint32_t bytes)
    {
        if (m_step > 0)
        {
            return (m_wholePerByte * bytes + (m_fractionPerByte * bytes >> FRACTION_BITS)) /
                   m_step * m_step;
        }
        const int64_t fraction = m_fractionPerByte * bytes - m_roundedUp;
        const int64_t carry = (fraction + ONE - 1) >> FRACTION_BITS;
        m_roundedUp = carry * ONE - fraction;
        return m_wholePerByte * bytes + carry;
    }

    /// @return How many bytes fit in a time.
    double GetBytesIn(Tick time) const
    {
        return static_cast<double>(time) /
               (static_cast<double>(m_wholePerByte) + static_cast<double>(m_fractionPerByte) / ONE);
    }

  private:
    static constexpr int FRACTION_BITS = 32;
    static constexpr int64_t ONE = int64_t{1} << FRACTION_BITS;

    int64_t m_wholePerByte{0};
    int64_t m_fractionPerByte{0};
    int64_t m_roundedUp{0};
    Tick m_step{0};
};

} // namespace ns3::rdma

#endif // RDMA_SERIALIZER_H
