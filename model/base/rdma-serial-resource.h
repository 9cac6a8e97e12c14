// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_SERIAL_RESOURCE_H
#define RDMA_SERIAL_RESOURCE_H

#include "rdma-ticks.h"

#include <algorithm>
#include <cmath>

namespace ns3::rdma
{

/// Something that works on one piece at a time, in the order of asking.
class SerialResource
{
  public:
    /// @return When work that is asked for now would start.
    Tick GetStart(Tick now) const
    {
        return std::max(now, m_end);
    }

    /// Queues work that takes so many seconds. @return When it ends.
    Tick Take(double seconds, Tick now)
    {
        // The cap keeps an absurdly low rate from overflowing the clock.
        constexpr long double LATEST = 0x1p62;
        const long double ticks = static_cast<long double>(seconds) * m_ticksPerSecond;
        m_free = std::min(std::max<long double>(m_free, now) + ticks, LATEST);
        m_end = std::llround(m_free);
        return GetStart(now);
    }

    /// The same for so many bytes at a positive rate.
    Tick Take(uint64_t bytes, double bitsPerSecond, Tick now)
    {
        return Take(8 * static_cast<double>(bytes) / bitsPerSecond, now);
    }

  private:
    long double m_free{0}; ///< In ticks, with the fraction carried.
    Tick m_end{0};
    Tick m_ticksPerSecond{GetTicksPerSecond()};
};

} // namespace ns3::rdma

#endif // RDMA_SERIAL_RESOURCE_H
