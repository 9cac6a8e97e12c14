// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_FIDELITY_HELPER_H
#define RDMA_FIDELITY_HELPER_H

#include "rdma-fabric.h"

#include "ns3/rdma-fidelity.h"

namespace ns3::rdma
{

/**
 * Chooses how a fabric's flows and jobs are simulated. Call it before they are installed.
 * @return The Coordinator, for its attributes and trace sources; null for packets.
 * @throws SetupError naming what that fidelity cannot model, and one that can.
 */
Ptr<Object> UseFidelity(const Fabric& fabric, Fidelity fidelity);

} // namespace ns3::rdma

#endif // RDMA_FIDELITY_HELPER_H
