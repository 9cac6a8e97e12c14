// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_DIRECT_H
#define RDMA_DIRECT_H

#include "rdma-scheduled-collective.h"

#include <string>
#include <vector>

namespace ns3::rdma
{

/**
 * @ingroup gpu-rdma
 * Each rank sends straight to all that need its data, all at once.
 */
class Direct : public ScheduledCollective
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

  private:
    double CountSendersPerServer() const override;
};

} // namespace ns3::rdma

#endif // RDMA_DIRECT_H
