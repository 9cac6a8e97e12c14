// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

// It also runs under MPI. With GPU_RDMA_TEST_PRINTS, it leaves each seed's results in that folder.

#include "rdma-crossing.h"

#include "ns3/rdma-outline.h"
#include "ns3/rdma-processes.h"
#include "ns3/rdma-topology-helpers.h"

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

RDMA_TEST(AProcessBuildsOnlyItsOwnNodesIfAsked)
{
    for (const bool isAsked : {false, true})
    {
        Restart(Engine::BATCHED);
        RdmaHelper network;
        if (isAsked)
        {
            network.BuildOwnNodesOnly();
        }
        const Fabric fabric =
            FatTreeHelper(4, DataRate("100Gbps"), MicroSeconds(1)).Install(network);
        for (auto node = fabric.GetNodes().Begin(); node != fabric.GetNodes().End(); ++node)
        {
            const bool isBuilt = !isAsked || Processes::Runs(*node);
            RDMA_EXPECT(((*node)->GetObject<Nic>() || (*node)->GetObject<Switch>()) == isBuilt,
                        "node " << (*node)->GetId());
        }
        // A fat tree has 3 k^3 / 4 links.
        RDMA_EXPECT(fabric.GetEnds().size() == 96, "all are outlined");
        for (const LinkEnd* end : fabric.GetEnds())
        {
            RDMA_EXPECT((end->GetPort() != nullptr) ==
                            (end->GetNode().IsBuilt() || end->GetPeer().GetNode().IsBuilt()),
                        "a port of node " << end->GetNode().GetId());
        }
    }
}

} // namespace rdmatest::parallel_suite
