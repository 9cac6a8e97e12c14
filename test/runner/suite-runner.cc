// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

// Runs the suites where ns-3's own test-runner is not installed.

#include "ns3/nstime.h"
#include "ns3/rdma-processes.h"
#include "ns3/test.h"

#include <cstdlib>

int
main(int argc, char* argv[])
{
    // ns-3's runner always has nanoseconds, and programs set picoseconds: the models must suit
    // both.
    if (std::getenv("GPU_RDMA_TEST_PICOSECONDS") != nullptr)
    {
        ns3::Time::SetResolution(ns3::Time::PS);
    }
    if (std::getenv("GPU_RDMA_TEST_MPI") != nullptr)
    {
        ns3::rdma::Processes::Start();
    }
    const int status = ns3::TestRunner::Run(argc, argv);
    ns3::rdma::Processes::Finish();
    return status;
}
