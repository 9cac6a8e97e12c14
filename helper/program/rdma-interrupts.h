// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_INTERRUPTS_H
#define RDMA_INTERRUPTS_H

namespace ns3::rdma
{

/// From now on, Ctrl-C and SIGTERM only set a flag, and a failed write is an error and no signal.
void CatchInterrupts();

/// @return Whether Ctrl-C or SIGTERM has come.
bool IsInterrupted();

} // namespace ns3::rdma

#endif // RDMA_INTERRUPTS_H
