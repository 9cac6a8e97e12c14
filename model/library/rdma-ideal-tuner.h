// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_IDEAL_TUNER_H
#define RDMA_IDEAL_TUNER_H

#include "rdma-tuner.h"

namespace ns3::rdma
{

/**
 * @ingroup gpu-rdma
 * The library `ideal`: no protocols, and the algorithm with the least estimated time.
 */
class IdealTuner : public Tuner
{
  public:
    static TypeId GetTypeId();

    std::vector<Choice> ListChoices(const Call& call,
                                    const Group& group,
                                    const std::optional<TypeId>& algorithm,
                                    const LibraryWishes& wishes) const override;

  private:
    double m_collisionFactor{0};
    double m_incastFactor{0};
    uint32_t m_mostDirectRanks{0};
};

} // namespace ns3::rdma

#endif // RDMA_IDEAL_TUNER_H
