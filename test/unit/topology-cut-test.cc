// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "ns3/rdma-gpu-cluster-helper.h"
#include "ns3/rdma-setup-error.h"
#include "ns3/rdma-topology-cut.h"
#include "ns3/rdma-topology-helpers.h"

#include <gtest/gtest.h>
#include <set>

using namespace ns3;
using namespace ns3::rdma;

TEST(TopologyCut, OnlyLinksToTheCoreOfAFatTreeCross)
{
    const Topology tree = FatTreeHelper(8, DataRate("100Gbps"), MicroSeconds(1)).Build();
    constexpr uint32_t FIRST_CORE = 128 + 64;
    for (const uint32_t processes : {2, 4, 8})
    {
        const std::vector<uint32_t> owners = CutTopology(tree, processes);
        for (uint32_t host = 0; host < 128; ++host)
        {
            ASSERT_EQ(owners[host], host * processes / 128);
        }
        for (const TopologyLink& link : tree.GetLinks())
        {
            ASSERT_TRUE(owners[link.a] == owners[link.b] || std::max(link.a, link.b) >= FIRST_CORE);
        }
        for (uint32_t process = 0; process < processes; ++process)
        {
            EXPECT_EQ(std::count(owners.begin() + FIRST_CORE, owners.end(), process),
                      16 / processes);
        }
    }
}

TEST(TopologyCut, EveryProcessGetsHosts)
{
    const Topology tree = FatTreeHelper(4, DataRate("100Gbps"), MicroSeconds(1)).Build();
    for (uint32_t processes = 1; processes <= 16; ++processes)
    {
        const std::vector<uint32_t> owners = CutTopology(tree, processes);
        EXPECT_EQ(std::set(owners.begin(), owners.begin() + 16).size(), processes);
    }
    EXPECT_THROW(CutTopology(tree, 17), SetupError);
}

TEST(TopologyCut, AServerStaysWhole)
{
    const Topology cluster = GpuClusterHelper(4, 8, GpuPreset::A100).Build();
    const std::vector<uint32_t> owners = CutTopology(cluster, 4);
    for (const TopologyLink& link : cluster.GetLinks())
    {
        ASSERT_TRUE(owners[link.a] == owners[link.b] || !cluster.IsNvLink(link));
    }
    EXPECT_THROW(CutTopology(cluster, 5), SetupError);
}
