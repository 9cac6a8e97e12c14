// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_PACKET_COST_H
#define RDMA_PACKET_COST_H

#include "rdma-scenario.h"

#include "ns3/rdma-job-plan.h"

namespace ns3::rdma
{

/// @return Roughly the seconds of CPU that a scenario's flows and these jobs take by packets.
double EstimatePacketSeconds(const Scenario& scenario,
                             const Fabric& fabric,
                             const std::vector<std::shared_ptr<const JobPlan>>& plans);

} // namespace ns3::rdma

#endif // RDMA_PACKET_COST_H
