// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

// It also runs under MPI. With GPU_RDMA_TEST_PRINTS, it leaves each seed's results in that folder.

#include "rdma-crossing.h"

#include "ns3/rdma-processes.h"

#include <cstdlib>
#include <fstream>

namespace rdmatest::parallel_suite
{

Suite g_suite("gpu-rdma-parallel");

RDMA_TEST(CrossedFeaturesGiveTheSameResultsOnAnyNumberOfThreads)
{
    for (uint32_t seed = 1001; seed <= 1000 + CountSeeds(36); ++seed)
    {
        std::vector<std::string> printed;
        for (const uint32_t threads : {1, 2, 8})
        {
            Crossing crossing(seed);
            const Scenario scenario =
                crossing.Make(seed % 4 == 0 ? Engine::LOCKSTEP : Engine::BATCHED);
            if (!crossing.overIp)
            {
                UseThreads(threads);
                printed.push_back(PrintResults(ScenarioRun(scenario).Run()));
                RDMA_EXPECT(printed.back() == printed.front(), "seed " << seed << ", " << threads);
            }
        }
        if (const char* folder = std::getenv("GPU_RDMA_TEST_PRINTS");
            folder != nullptr && !printed.empty() && Processes::GetOwn() == 0)
        {
            std::ofstream(Concat(folder, "/", seed, ".txt")) << printed.front();
        }
    }
}

} // namespace rdmatest::parallel_suite
