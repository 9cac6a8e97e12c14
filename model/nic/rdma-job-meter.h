// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_JOB_METER_H
#define RDMA_JOB_METER_H

#include "ns3/object.h"
#include "ns3/rdma-ticks.h"

#include <algorithm>
#include <optional>
#include <vector>

namespace ns3::rdma
{

/// Stands in the place of a job's number for traffic of no job.
constexpr uint16_t NO_JOB = 0;

/**
 * @ingroup gpu-rdma
 * Follows how much one sender of a job has left to send. All its queue pairs share one, so more of
 * them do not make the job look smaller.
 *
 * An application may announce its iterations and phases. If it announces nothing, each burst after
 * an idle spell counts as an iteration.
 */
class JobMeter : public Object
{
  public:
    static TypeId GetTypeId();

    /// @param job From 1 on. All senders of a job use the same number, and no other job does.
    explicit JobMeter(uint16_t job);

    /// The phases that follow belong to this iteration.
    void BeginIteration(uint32_t iteration);

    /// A phase of communication begins. With no size, it is expected to be as in the last
    /// iteration.
    void BeginPhase(std::optional<uint64_t> bytes = std::nullopt);

    /// A phase that began with a size turns out to be larger.
    void ExtendPhase(uint64_t bytes);

    /// Called by queue pairs: a message is queued.
    void OnPost(uint64_t bytes, Tick now);

    /// Called by queue pairs: payload leaves for the first time.
    void OnSend(uint64_t bytes, Tick now)
    {
        m_sent += bytes;
        m_backlog -= std::min(m_backlog, bytes);
        m_lastSend = now;
    }

    uint16_t GetJob() const
    {
        return m_job;
    }

    /// @return What is left. Past the estimate it is the excess: the longer a phase, the longer its
    /// rest.
    uint64_t GetVolume() const
    {
        return std::max(m_backlog, m_expected > m_sent ? m_expected - m_sent : m_sent - m_expected);
    }

    uint32_t GetIteration() const
    {
        return m_iteration;
    }

    /// @return How many phases have begun, modulo 65,536.
    uint16_t GetPhaseCount() const
    {
        return m_phaseCount;
    }

    /// @return The share of the phase that is sent once so many more bytes are, from 0 to 1.
    double GetProgress(uint64_t leaving = 0) const;

  private:
    void EndPhase();
    void StartPhase(std::optional<uint64_t> bytes);

    Time m_idleTime;

    uint16_t m_job;
    uint16_t m_phaseCount{0};
    uint32_t m_iteration{0};
    uint64_t m_expected{0};
    uint64_t m_sent{0};
    uint64_t m_backlog{0};
    Tick m_lastSend{0};
    bool m_announces{false};
    bool m_inPhase{false};
    bool m_sizeIsKnown{false};
    std::size_t m_phase{0};          ///< Counted within the iteration.
    std::vector<uint64_t> m_history; ///< What each phase sent the last time.
};

} // namespace ns3::rdma

#endif // RDMA_JOB_METER_H
