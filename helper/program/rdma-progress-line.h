// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_PROGRESS_LINE_H
#define RDMA_PROGRESS_LINE_H

#include "ns3/nstime.h"

#include <chrono>
#include <optional>
#include <ostream>
#include <string>

namespace ns3::rdma
{

/**
 * @ingroup gpu-rdma
 * One line on a terminal that shows how far a run is and how long it may still take.
 */
class ProgressLine
{
  public:
    /// @param stop The run's stop time, which may come before the end of its work.
    ProgressLine(std::ostream& terminal, std::optional<Time> stop);
    /// Wipes the line.
    ~ProgressLine();
    ProgressLine(const ProgressLine&) = delete;
    ProgressLine& operator=(const ProgressLine&) = delete;

    /// Takes the share of the work that is done, and redraws a few times a second.
    void Update(double workDone);

    /// @return The text for a run that did this share of its work in so many seconds.
    static std::string Format(double share, const Time& simulated, double elapsedSeconds);

  private:
    using Clock = std::chrono::steady_clock;

    std::ostream& m_terminal;
    std::optional<Time> m_stop;
    Clock::time_point m_start{Clock::now()};
    Clock::time_point m_nextDraw{m_start};
};

} // namespace ns3::rdma

#endif // RDMA_PROGRESS_LINE_H
