// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-interrupts.h"

#include <csignal>

namespace ns3::rdma
{

namespace
{

volatile std::sig_atomic_t g_interrupted = 0;

void
OnSignal(int /* signal */)
{
    g_interrupted = 1;
}

} // namespace

void
CatchInterrupts()
{
    std::signal(SIGINT, OnSignal);
    std::signal(SIGTERM, OnSignal);
    std::signal(SIGPIPE, SIG_IGN);
    std::signal(SIGXFSZ, SIG_IGN);
}

bool
IsInterrupted()
{
    return g_interrupted != 0;
}

} // namespace ns3::rdma
