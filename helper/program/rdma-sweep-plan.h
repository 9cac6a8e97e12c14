// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_SWEEP_PLAN_H
#define RDMA_SWEEP_PLAN_H

#include "ns3/rdma-sweep-results.h"

#include <string>
#include <vector>

namespace ns3::rdma
{

/// One --sweep option.
struct SweepAxis
{
    std::string key;
    std::vector<std::string> values;
};

/// The most runs of one sweep.
constexpr std::size_t MAX_SWEEP_RUNS = 10'000;

/**
 * Appends the axis "KEY=A,B,C". A comma inside JSON's brackets or quotes belongs to its value, and
 * 1..5 stands for five values.
 * @throws SetupError if a key or a value is missing or repeated, or the runs are too many.
 */
void AddSweepAxis(std::vector<SweepAxis>& axes, const std::string& key, const std::string& list);

/// @return Every combination of values as a run that has not happened yet.
SweepResults PlanSweep(const std::vector<SweepAxis>& axes);

} // namespace ns3::rdma

#endif // RDMA_SWEEP_PLAN_H
