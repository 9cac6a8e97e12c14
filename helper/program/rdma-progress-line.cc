// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-progress-line.h"

#include "ns3/rdma-result-text.h"
#include "ns3/rdma-setup-error.h"
#include "ns3/simulator.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace ns3::rdma
{

namespace
{

constexpr const char* WIPE_LINE = "\r\x1b[K";
constexpr std::chrono::milliseconds REDRAW_INTERVAL{200};

std::string
FormatDuration(double seconds)
{
    constexpr double LONG = 120;
    if (seconds < LONG)
    {
        return FormatFixed(std::ceil(seconds), 0) + " s";
    }
    return seconds / 60 < LONG ? FormatFixed(seconds / 60, 0) + " min"
                               : FormatFixed(seconds / 3600, 1) + " h";
}

} // namespace

ProgressLine::ProgressLine(std::ostream& terminal, std::optional<Time> stop)
    : m_terminal(terminal),
      m_stop(std::move(stop))
{
}

ProgressLine::~ProgressLine()
{
    m_terminal << WIPE_LINE << std::flush;
}

void
ProgressLine::Update(double workDone)
{
    const Clock::time_point now = Clock::now();
    if (now < m_nextDraw)
    {
        return;
    }
    m_nextDraw = now + REDRAW_INTERVAL;
    const double timeDone =
        m_stop && !m_stop->IsZero() ? Simulator::Now().GetDouble() / m_stop->GetDouble() : 0;
    m_terminal << WIPE_LINE
               << Format(std::max(workDone, timeDone),
                         Simulator::Now(),
                         std::chrono::duration<double>(now - m_start).count())
               << std::flush;
}

std::string
ProgressLine::Format(double share, const Time& simulated, double elapsedSeconds)
{
    const std::string left =
        share > 0 ? FormatDuration(elapsedSeconds * (1 - share) / share) : "unknown time";
    return Concat(FormatFixed(100 * share, 1),
                  "% done, ",
                  FormatFixed(simulated.GetSeconds() * 1e3, 3),
                  " ms simulated, ",
                  left,
                  " left");
}

} // namespace ns3::rdma
