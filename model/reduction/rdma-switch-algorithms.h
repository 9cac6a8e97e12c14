// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_SWITCH_ALGORITHMS_H
#define RDMA_SWITCH_ALGORITHMS_H

#include "rdma-switch-collective.h"

namespace ns3::rdma
{

/**
 * @ingroup gpu-rdma
 * NVLink SHARP: the NVSwitch reduces and multicasts. Between servers the network's switches reduce.
 */
class Nvls : public SwitchCollective
{
  public:
    static TypeId GetTypeId();

    Ptr<Collective> Fork() const override;
    std::vector<CollectiveKind> GetKinds() const override;
    std::string GetAlgorithm() const override;

  private:
    bool UsesNvls() const override;
    bool UsesSharp() const override;
};

/**
 * @ingroup gpu-rdma
 * NVLink SHARP inside each server, and two binary trees between the heads of each block.
 */
class NvlsTree : public SwitchCollective
{
  public:
    static TypeId GetTypeId();

    Ptr<Collective> Fork() const override;
    std::vector<CollectiveKind> GetKinds() const override;
    std::string GetAlgorithm() const override;

  private:
    bool UsesNvls() const override;
    bool UsesSharp() const override;
};

/**
 * @ingroup gpu-rdma
 * NCCL's CollNet Direct: ranks send each block to its head, and the network's switches sum those of
 * all servers.
 */
class CollNet : public SwitchCollective
{
  public:
    static TypeId GetTypeId();

    Ptr<Collective> Fork() const override;
    std::vector<CollectiveKind> GetKinds() const override;
    std::string GetAlgorithm() const override;

  private:
    bool UsesNvls() const override;
    bool UsesSharp() const override;
};

} // namespace ns3::rdma

#endif // RDMA_SWITCH_ALGORITHMS_H
