// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_COMPUTE_MODEL_H
#define RDMA_COMPUTE_MODEL_H

#include "rdma-gpu-arithmetic.h"

#include "ns3/object.h"

#include <vector>

namespace ns3::rdma
{

/**
 * @ingroup gpu-rdma
 * Gives kernels their times. This one is a roofline with an efficiency by shape; a subclass can
 * look up measured times instead. All ranks of a job share one.
 */
class ComputeModel : public Object
{
  public:
    static TypeId GetTypeId();

    /// @return How long a kernel takes with the GPU to itself.
    virtual double GetSeconds(const Kernel& kernel, const GpuArithmetic& gpu) const;
};

/// Kernels that run in a row.
struct KernelWork
{
    Ptr<const ComputeModel> model;
    std::vector<std::vector<Kernel>> lists; ///< Ranks take these in turn.
    uint32_t stride{1};                     ///< So many neighbouring ranks take the same.

    double GetSeconds(uint32_t rank, const GpuArithmetic& gpu) const;
};

} // namespace ns3::rdma

#endif // RDMA_COMPUTE_MODEL_H
