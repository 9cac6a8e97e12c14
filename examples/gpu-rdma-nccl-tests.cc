// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

// Like all_reduce_perf and its kin in nccl-tests: times one collective over a range of sizes. Given
// their logs, it compares the model with them, and fits it.

#include "ns3/gpu-rdma-module.h"

int
main(int argc, char* argv[])
{
    return ns3::rdma::RunNcclTests(argc, argv);
}
