// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_NCCL_TESTS_H
#define RDMA_NCCL_TESTS_H

namespace ns3::rdma
{

/**
 * @ingroup gpu-rdma
 * The program gpu-rdma-nccl-tests, which doc/nccl.rst describes.
 * @return Its exit status.
 */
int RunNcclTests(int argc, const char* const* argv);

} // namespace ns3::rdma

#endif // RDMA_NCCL_TESTS_H
