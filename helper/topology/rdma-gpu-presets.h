// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_GPU_PRESETS_H
#define RDMA_GPU_PRESETS_H

#include "ns3/data-rate.h"
#include "ns3/nstime.h"
#include "ns3/rdma-gpu.h"

#include <map>
#include <string>

namespace ns3::rdma
{

/// A kind of server.
enum class GpuPreset : uint8_t
{
    A100,
    H100,
    B200,
    H200,
    H800,
    GB200,
    A100_80GB,
};

/// What a preset stands for. doc/gpu-clusters.rst says where the numbers come from.
struct ServerProfile
{
    DataRate nicRate;
    DataRate nvLinkRate; ///< One way, per GPU, as much as NCCL's copies achieve.
    Time nvLinkDelay;
    GpuSettings gpu;
    uint32_t gpusPerServer;
    uint32_t serversPerDomain;
};

/// @return The presets by their names in scenarios, such as "h100".
std::map<std::string, GpuPreset> GetGpuPresets();

/// @return The numbers of a preset.
ServerProfile GetServerProfile(GpuPreset preset);

} // namespace ns3::rdma

#endif // RDMA_GPU_PRESETS_H
