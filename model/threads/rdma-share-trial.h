// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_SHARE_TRIAL_H
#define RDMA_SHARE_TRIAL_H

#include <cstdint>

namespace ns3::rdma
{

/**
 * @ingroup gpu-rdma
 * Finds out whether sharing pays on thin windows. That depends on how far apart the cores are,
 * which can change during a run. So it keeps to the faster way, and now and then tries the other.
 */
class ShareTrial
{
  public:
    bool Shares() const
    {
        return m_prefersSharing != m_isTrying;
    }

    /// Takes a window that ran as Shares() said.
    void Record(uint64_t events, double seconds)
    {
        m_events += static_cast<double>(events);
        m_seconds += seconds;
        if (m_seconds < (m_isTrying ? TRIAL_SECONDS : USUAL_SECONDS))
        {
            return;
        }
        const double rate = m_events / m_seconds;
        m_prefersSharing = m_isTrying && rate > m_lastRate ? !m_prefersSharing : m_prefersSharing;
        m_isTrying = !m_isTrying;
        m_lastRate = rate;
        m_events = m_seconds = 0;
    }

  private:
    static constexpr double TRIAL_SECONDS = 0.002;
    static constexpr double USUAL_SECONDS = 0.032;

    bool m_prefersSharing{true};
    bool m_isTrying{false};
    double m_events{0}; ///< Since it last changed its way, as is the next.
    double m_seconds{0};
    double m_lastRate{0};
};

} // namespace ns3::rdma

#endif // RDMA_SHARE_TRIAL_H
