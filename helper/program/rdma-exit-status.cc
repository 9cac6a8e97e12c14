// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-exit-status.h"

#include "ns3/rdma-result-text.h"

#include <iostream>

namespace ns3::rdma
{

void
Report(const std::string& kind, const std::string& message)
{
    std::cerr << "gpu-rdma-sim: " + kind + ": " + FormatPrintable(message) + "\n";
}

} // namespace ns3::rdma
