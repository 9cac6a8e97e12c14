// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_STATIC_PRIORITY_H
#define RDMA_STATIC_PRIORITY_H

#include "rdma-jafc.h"

namespace ns3::rdma
{

/**
 * @ingroup gpu-rdma
 * A baseline: the job with the lowest number always goes first, as if each had a lossless traffic
 * class of its own. Queues and pauses are those of Jafc, and so are their attributes.
 */
class StaticPriority : public Jafc
{
  public:
    static TypeId GetTypeId();

    std::optional<FluidRank> RankPhase(uint16_t job, double start, double seconds) const override;

  protected:
    uint64_t GetRank(const JobTag& tag) override;
    double GetMinShare() const override;

  private:
    double m_trickle{0};
};

} // namespace ns3::rdma

#endif // RDMA_STATIC_PRIORITY_H
