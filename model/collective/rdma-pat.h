// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_PAT_H
#define RDMA_PAT_H

#include "rdma-scheduled-collective.h"

namespace ns3::rdma
{

/**
 * @ingroup gpu-rdma
 * NCCL's parallel aggregated trees: each block has a binomial tree of its own, and all take their
 * rounds together. The farthest peer gets the fewest blocks.
 */
class Pat : public ScheduledCollective
{
  public:
    static TypeId GetTypeId();

    Ptr<Collective> Fork() const override;
    std::vector<CollectiveKind> GetKinds() const override;
    std::string GetAlgorithm() const override;
    double CountPeers(const Call& call, uint32_t ranks) const override;

  protected:
    Shape GetShape() const override;
    Schedule MakeSchedule(uint32_t channel) const override;
};

} // namespace ns3::rdma

#endif // RDMA_PAT_H
