// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_NODE_TRACE_H
#define RDMA_NODE_TRACE_H

#include "ns3/trace-source-accessor.h"

namespace ns3::rdma
{

/**
 * @ingroup gpu-rdma
 * @return An accessor by which a sink confines the run to one thread, unless Threads::SafeSinks
 * vouch for it.
 */
Ptr<const TraceSourceAccessor> WatchSinks(const Ptr<const TraceSourceAccessor>& inner);

/// In place of MakeTraceSourceAccessor(), for a source that fires in a node's events.
template <typename Member>
Ptr<const TraceSourceAccessor>
MakeNodeTraceAccessor(Member member)
{
    return WatchSinks(MakeTraceSourceAccessor(member));
}

} // namespace ns3::rdma

#endif // RDMA_NODE_TRACE_H
