// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_TIMELINE_WRITER_H
#define RDMA_TIMELINE_WRITER_H

#include "ns3/rdma-run-results.h"

#include <ostream>

namespace ns3::rdma
{

/// Writes timeline.json: ranks, flows and port series in the Trace Event Format, which Perfetto
/// opens.
void WriteTimelineJson(std::ostream& out, const RunResults& results);

} // namespace ns3::rdma

#endif // RDMA_TIMELINE_WRITER_H
