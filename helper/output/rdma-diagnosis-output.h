// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_DIAGNOSIS_OUTPUT_H
#define RDMA_DIAGNOSIS_OUTPUT_H

#include "ns3/rdma-job-result.h"

#include <ostream>

namespace ns3::rdma
{

void WriteBreakdownCsv(std::ostream& out, const std::vector<JobResult>& jobs);
void WriteBlameCsv(std::ostream& out, const std::vector<JobResult>& jobs);

/// Prints how fast the models train, where the time went, and what lengthened it most.
void PrintDiagnosis(std::ostream& out, const std::vector<JobResult>& jobs);

} // namespace ns3::rdma

#endif // RDMA_DIAGNOSIS_OUTPUT_H
