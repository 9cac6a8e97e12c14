// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-scoreboard.h"

namespace ns3::rdma
{

NS_OBJECT_ENSURE_REGISTERED(Scoreboard);

TypeId
Scoreboard::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::rdma::Scoreboard").SetParent<GoBackN>().SetGroupName("GpuRdma");
    return tid;
}

} // namespace ns3::rdma
