// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_TELEMETRY_H
#define RDMA_TELEMETRY_H

#include "ns3/rdma-ticks.h"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

namespace ns3::rdma
{

/// What one switch's egress port said of itself as a frame left it.
struct HopReport
{
    uint64_t port; ///< Differs between all ports of a fabric.
    Tick time;
    uint64_t sentBytes; ///< Before this frame.
    uint64_t queueBytes;
    uint64_t bitsPerSecond;
};

/// In-band telemetry: the frame extension in which switches report to a sender.
struct Telemetry
{
    static constexpr bool ECHOED = true;

    std::vector<HopReport> hops;

    std::vector<uint8_t> Pack() const
    {
        const auto* bytes = reinterpret_cast<const uint8_t*>(hops.data());
        return {bytes, bytes + hops.size() * sizeof(HopReport)};
    }

    void Unpack(const std::vector<uint8_t>& bytes)
    {
        hops.resize(bytes.size() / sizeof(HopReport));
        std::copy(bytes.begin(), bytes.end(), reinterpret_cast<uint8_t*>(hops.data()));
    }
};

/// What telemetry adds to a packet, unless an algorithm says otherwise: 2 bytes, and 8 per switch.
constexpr uint32_t
GetTelemetryBytes(uint32_t given, uint32_t switches)
{
    return given > 0 ? given : 2 + 8 * switches;
}

/// The last report of each port. Going by port, and not by place in the path, works with spraying.
class HopHistory
{
  public:
    /// Keeps a report. @return The one before it, unless there was none or this one is older.
    std::optional<HopReport> Exchange(const HopReport& report)
    {
        const auto last =
            std::partition_point(m_reports.begin(), m_reports.end(), [&](const HopReport& known) {
                return known.port < report.port;
            });
        if (last == m_reports.end() || last->port != report.port)
        {
            m_reports.insert(last, report);
            return std::nullopt;
        }
        return report.time > last->time ? std::optional(std::exchange(*last, report))
                                        : std::nullopt;
    }

  private:
    std::vector<HopReport> m_reports; ///< By port.
};

} // namespace ns3::rdma

#endif // RDMA_TELEMETRY_H
