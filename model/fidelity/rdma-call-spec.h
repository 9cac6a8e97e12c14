// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_CALL_SPEC_H
#define RDMA_CALL_SPEC_H

#include "ns3/rdma-collective.h"
#include "ns3/rdma-footprint.h"

namespace ns3::rdma
{

class Courier;

/// What the time of a call depends on, besides the fabric. All of it outlives the call.
struct CallSpec
{
    const Call* call;
    const Group* group;
    const Collective* algorithm;
    const Tuning* tuning;
};

/// The messages of a call from one place in its group to another.
struct Traffic
{
    uint32_t from;
    uint32_t to;
    uint32_t circuit; ///< Zero, or one more than its SwitchCollective::Circuit.
    uint64_t bytes{0};
    uint64_t messages{0};
};

} // namespace ns3::rdma

#endif // RDMA_CALL_SPEC_H
