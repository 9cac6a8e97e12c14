// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_RUN_REPORT_H
#define RDMA_RUN_REPORT_H

#include "ns3/rdma-run-results.h"

#include <ostream>

namespace ns3::rdma
{

/// Writes report.html. Its size has a bound that does not depend on the run.
void WriteRunReport(std::ostream& out, const RunResults& results, const std::string& scenarioJson);

} // namespace ns3::rdma

#endif // RDMA_RUN_REPORT_H
