// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_RATE_COLLECTOR_H
#define RDMA_RATE_COLLECTOR_H

#include "ns3/rdma-fabric.h"

#include <map>
#include <vector>

namespace ns3::rdma
{

/// From this time on, a queue pair may send at this rate.
struct RateChange
{
    Tick time;
    uint32_t node;
    uint32_t queuePair;
    double bitsPerSecond;
};

/**
 * @ingroup gpu-rdma
 * Records the rates that congestion control sets at some hosts. It must stay in place until the run
 * is over.
 */
class RateCollector
{
  public:
    /// @param interval Of a queue pair's changes within one of these, only the last is kept.
    RateCollector(const NodeContainer& hosts, const Time& interval);
    RateCollector(const RateCollector&) = delete;
    RateCollector& operator=(const RateCollector&) = delete;

    /// @return The changes in the order of time. Under MPI, every process must call it.
    std::vector<RateChange> GetResults() const;

  private:
    void Add(const RateChange& change);

    Tick m_interval;
    std::vector<RateChange> m_changes;
    std::map<std::pair<uint32_t, uint32_t>, std::size_t> m_latest; ///< By node and queue pair.
};

} // namespace ns3::rdma

#endif // RDMA_RATE_COLLECTOR_H
