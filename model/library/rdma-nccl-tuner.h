// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_NCCL_TUNER_H
#define RDMA_NCCL_TUNER_H

#include "rdma-ideal-tuner.h"
#include "rdma-nccl-model.h"

namespace ns3::rdma
{

/**
 * @ingroup gpu-rdma
 * The library `nccl`: it chooses, and cuts a call into channels and chunks, as NCCL 2.30 does.
 */
class NcclTuner : public Tuner
{
  public:
    static TypeId GetTypeId();

    std::vector<Choice> ListChoices(const Call& call,
                                    const Group& group,
                                    const std::optional<TypeId>& algorithm,
                                    const LibraryWishes& wishes) const override;
    uint32_t CountConnections() const override;

  private:
    Tuning TunePeers(const Call& call, const Group& group, const LibraryWishes& wishes) const;

    bool m_collNet{false};
    uint64_t m_peerChunkBytes{0};
    uint32_t m_sendRanks{0};
    Ptr<IdealTuner> m_fallback{CreateObject<IdealTuner>()};
};

} // namespace ns3::rdma

#endif // RDMA_NCCL_TUNER_H
