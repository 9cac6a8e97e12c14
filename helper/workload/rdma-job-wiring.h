// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_JOB_WIRING_H
#define RDMA_JOB_WIRING_H

#include "ns3/rdma-job-plan.h"

namespace ns3::rdma
{

/// Once all ranks have joined: fills in those whose hosts only other processes have built.
void ShareAddresses(RankDirectory& directory);

/// @return Which of a job's ranks the fabric as built joins; empty if it plainly joins them all.
Reach FindReach(const RankDirectory& directory);

/// Tells the switches of the calls that they are to reduce, once a plan is placed.
void BuildCircuits(const JobPlan& plan, const RankDirectory& directory);

} // namespace ns3::rdma

#endif // RDMA_JOB_WIRING_H
