// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_NCCL_MODEL_H
#define RDMA_NCCL_MODEL_H

#include "ns3/rdma-call.h"
#include "ns3/rdma-group.h"
#include "ns3/rdma-protocol.h"

namespace ns3::rdma
{

/// The algorithms that NCCL's tuner knows.
enum class NcclAlgorithm : uint8_t
{
    TREE,
    RING,
    COLLNET,
    NVLS,
    NVLS_TREE,
    PAT,
};

/**
 * @ingroup gpu-rdma
 * What NCCL 2.30 believes of a group: the channels that it would find, and how long it expects a
 * call to take. The figures are those of its `graph/tuning.cc`. They choose, and delay nothing.
 */
class NcclModel
{
  public:
    explicit NcclModel(const Group& group);

    /// @return The microseconds that it expects; infinite for what it would not run.
    double Estimate(CollectiveKind kind,
                    uint64_t bytes,
                    NcclAlgorithm algorithm,
                    Protocol protocol) const;

    /// @return The channels of its rings and trees.
    uint32_t CountChannels() const;

    uint32_t CountNvlsChannels() const;

    /// @return The gigabytes per second of a NIC.
    double GetNicRate() const;

  private:
    double GetLatency(CollectiveKind kind, NcclAlgorithm algorithm, Protocol protocol) const;
    double GetRate(CollectiveKind kind, NcclAlgorithm algorithm, Protocol protocol) const;
    double GetNvlsRate(CollectiveKind kind, NcclAlgorithm algorithm) const;

    const Group& m_group;
    std::size_t m_generation;
    std::size_t m_span; ///< 0, 1 or 2, for one, two or more servers.
    double m_ranks;
    double m_servers;
    double m_ranksPerServer;
    double m_nvLinkRate; ///< In GB/s, as are the next.
    double m_nicRate;
    double m_channelRate{0};
    double m_searchedChannels{0};
};

} // namespace ns3::rdma

#endif // RDMA_NCCL_MODEL_H
