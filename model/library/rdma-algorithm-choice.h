// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_ALGORITHM_CHOICE_H
#define RDMA_ALGORITHM_CHOICE_H

#include "ns3/rdma-call.h"

#include <map>
#include <string>

namespace ns3::rdma
{

/// @return The short names of the algorithms for a kind of call, and their TypeId names.
std::map<std::string, std::string> GetAlgorithmNames(CollectiveKind kind);

} // namespace ns3::rdma

#endif // RDMA_ALGORITHM_CHOICE_H
