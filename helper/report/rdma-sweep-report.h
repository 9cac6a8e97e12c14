// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_SWEEP_REPORT_H
#define RDMA_SWEEP_REPORT_H

#include "ns3/rdma-sweep-results.h"

#include <ostream>

namespace ns3::rdma
{

/// Writes the report.html that compares the runs of a sweep.
void WriteSweepReport(std::ostream& out, const SweepResults& sweep);

} // namespace ns3::rdma

#endif // RDMA_SWEEP_REPORT_H
