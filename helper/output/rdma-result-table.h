// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_RESULT_TABLE_H
#define RDMA_RESULT_TABLE_H

#include "ns3/rdma-run-results.h"

#include <ostream>
#include <string>

namespace ns3::rdma
{

/// Writes a run's main figures as tables for a person to read.
void PrintResultTable(std::ostream& out, const RunResults& results);

/// @return One line that says what was left unfinished and why; empty if nothing was.
std::string DescribeUnfinished(const RunResults& results);

/// @return How far a run relied on fluids, in sentences; nothing if it had only packets.
std::string DescribeFidelity(const FabricTotals& totals);

/// @return Why its fidelity may be too coarse, or else nothing.
std::string DescribeFidelityDoubt(const FabricTotals& totals);

} // namespace ns3::rdma

#endif // RDMA_RESULT_TABLE_H
