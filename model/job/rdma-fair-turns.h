// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_FAIR_TURNS_H
#define RDMA_FAIR_TURNS_H

#include "rdma-job-tag.h"

#include <boost/unordered/unordered_flat_map.hpp>

namespace ns3::rdma
{

/**
 * @ingroup gpu-rdma
 * Works out, for one port, when each job's phase would end if the jobs shared the port fairly.
 *
 * Time is counted in the bytes that each sender would have had by then.
 */
class FairTurns
{
  public:
    /**
     * @param levelShare Ends that differ by less than this share of a phase count as one.
     * @param aging How fast the clock runs, where 1 is fair sharing.
     */
    FairTurns(double levelShare, double aging);

    /// @return When the phase of a job's next frame would end.
    double GetEnd(const JobTag& tag);

    /// A frame with so much payload leaves.
    void Count(const JobTag& tag, uint32_t sender, uint32_t bytes);

  private:
    struct Job
    {
        double served{0}; ///< When it would have sent what it has. Ahead of the clock, it owes.
        double end{0};
        double slack{0};     ///< By how much `end` may be off, lest level jobs alternate.
        uint64_t senders{0}; ///< A bit for each, by a hash.
        uint32_t weight{0};  ///< Their number while it competes, and else zero.
        uint16_t phase{0};
        bool wasSeen{false}; ///< Since the last sweep.
    };

    Job& Find(const JobTag& tag);
    Job& Admit(const JobTag& tag);
    void SetWeight(Job& job, uint32_t weight);
    void Sweep();

    double m_levelShare;
    double m_aging;
    double m_clock{0};
    uint32_t m_weights{0};
    std::size_t m_framesSinceSweep{0};
    boost::unordered_flat_map<uint16_t, Job> m_jobs;
};

} // namespace ns3::rdma

#endif // RDMA_FAIR_TURNS_H
