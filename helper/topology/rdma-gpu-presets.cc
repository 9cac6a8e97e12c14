// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-gpu-presets.h"

#include "ns3/double.h"
#include "ns3/string.h"
#include "ns3/uinteger.h"

#include <array>
#include <cmath>

namespace ns3::rdma
{

namespace
{

/// What NCCL costs on a kind of server. gpu-rdma-nccl-tests --fit gives these.
struct FittedCosts
{
    const char* generation;
    double nvLink; ///< GB/s, as is the next.
    double channel;
    double nicShare;
    double nvlsShare;
    double launch; ///< Microseconds, as are the rest.
    double peerLaunch;
    double step;
    double ll128;
    double simple;
    double bySwitch;
    double proxy;
    double ll128Proxy;
    double flush;
    double post;
};

// clang-format off
constexpr FittedCosts AMPERE{"Ampere", 234, 21.6, 0.97, 0, 10.5, 1.94, 0.62, 1.33, 4.61, 0, 6.55, 0.66, 9.45, 2.02};
constexpr FittedCosts HOPPER{"Hopper", 360, 22.6, 0.929, 0.867, 5.6, 1.46, 0.57, 1.52, 1.55, 1.5, 5.31, 2.86, 11.3, 0.47};
constexpr FittedCosts BLACKWELL{"Blackwell", 698, 35.6, 0.939, 1, 8.48, 1.5, 1.07, 1.91, 1.89, 6.97, 3.94, 7.44, 6.22, 0.21};

// clang-format on

/// What a model's kernels reach on a kind of GPU. utils/compare-training --fit gives these.
struct FittedKernels
{
    double matrix; ///< Shares of the peak, as are the next three.
    double fp8;    ///< Zero if it has no such arithmetic.
    double attention;
    double memory;
    double overlap;
    double expert; ///< Microseconds.
};

constexpr FittedKernels A100_KERNELS{0.765, 0, 0.617, 0.772, 1.31, 297};
constexpr FittedKernels H100_KERNELS{0.612, 0.574, 0.75, 0.677, 1.92, 297};
constexpr FittedKernels B200_KERNELS{0.735, 0.505, 0.64, 0.806, 1.38, 163};
constexpr FittedKernels GB200_KERNELS{0.735, 0.505, 0.64, 0.806, 1.38, 58};

/// What its maker publishes.
struct Datasheet
{
    const char* name;
    const FittedCosts& costs;
    const FittedKernels& kernels;
    double nvLinkShare; ///< Of the links that the costs were fitted on.
    double nic;         ///< GB/s, as is the next.
    double memory;
    double teraflops; ///< Dense, in 16 bits.
    uint64_t gibibytes;
    uint32_t multiprocessors;
    uint32_t gpusPerServer;
    uint32_t serversPerDomain;
};

/// In the order of GpuPreset.
constexpr std::array<Datasheet, 7> PRESETS{{
    {"a100", AMPERE, A100_KERNELS, 1, 25, 1555, 312, 40, 108, 8, 1},
    {"h100", HOPPER, H100_KERNELS, 1, 50, 3350, 989, 80, 132, 8, 1},
    {"b200", BLACKWELL, B200_KERNELS, 1, 50, 8000, 2250, 180, 148, 8, 1},
    {"h200", HOPPER, H100_KERNELS, 1, 50, 4800, 989, 141, 132, 8, 1},
    {"h800", HOPPER, H100_KERNELS, 8.0 / 18, 50, 3350, 989, 80, 132, 8, 1},
    {"gb200", BLACKWELL, GB200_KERNELS, 1, 50, 8000, 2500, 186, 148, 4, 18},
    {"a100-80gb", AMPERE, A100_KERNELS, 1, 25, 2039, 312, 80, 108, 8, 1},
}};

DataRate
ToRate(double gigabytesPerSecond)
{
    return {static_cast<uint64_t>(std::llround(8 * gigabytesPerSecond)) * 1'000'000'000};
}

} // namespace

std::map<std::string, GpuPreset>
GetGpuPresets()
{
    std::map<std::string, GpuPreset> presets;
    for (const Datasheet& sheet : PRESETS)
    {
        presets.emplace(sheet.name, static_cast<GpuPreset>(presets.size()));
    }
    return presets;
}

ServerProfile
GetServerProfile(GpuPreset preset)
{
    const Datasheet& sheet = PRESETS.at(static_cast<std::size_t>(preset));
    const FittedCosts& costs = sheet.costs;
    const FittedKernels& kernels = sheet.kernels;
    const auto rate = [](double gigabytes) { return Create<DataRateValue>(ToRate(gigabytes)); };
    const auto time = [](double microseconds) {
        return Create<TimeValue>(NanoSeconds(std::llround(1000 * microseconds)));
    };
    // A reduction reads two buffers and writes one; a copy reads one and writes one.
    return {ToRate(sheet.nic),
            ToRate(costs.nvLink * sheet.nvLinkShare),
            NanoSeconds(50),
            {{"Generation", Create<StringValue>(costs.generation)},
             {"LaunchTime", time(costs.launch)},
             {"PeerLaunchTime", time(costs.peerLaunch)},
             {"StepTime", time(costs.step)},
             {"Ll128Time", time(costs.ll128)},
             {"SimpleTime", time(costs.simple)},
             {"SwitchTime", time(costs.bySwitch)},
             {"ProxyTime", time(costs.proxy)},
             {"Ll128ProxyTime", time(costs.ll128Proxy)},
             {"PostTime", time(costs.post)},
             {"FlushTime", time(costs.flush)},
             {"ChannelRate", rate(costs.channel)},
             {"NicShare", Create<DoubleValue>(costs.nicShare)},
             {"NvlsShare", Create<DoubleValue>(costs.nvlsShare)},
             {"ReduceRate", rate(sheet.memory / 3)},
             {"CopyRate", rate(sheet.memory / 2)},
             {"MemoryRate", rate(sheet.memory)},
             {"PeakFlops", Create<DoubleValue>(1e12 * sheet.teraflops)},
             {"PeakFp8Flops", Create<DoubleValue>(kernels.fp8 > 0 ? 2e12 * sheet.teraflops : 0)},
             {"Multiprocessors", Create<UintegerValue>(sheet.multiprocessors)},
             {"MemorySize", Create<UintegerValue>(sheet.gibibytes << 30)},
             {"MatrixEfficiency", Create<DoubleValue>(kernels.matrix)},
             {"Fp8Efficiency", Create<DoubleValue>(kernels.fp8 > 0 ? kernels.fp8 : kernels.matrix)},
             {"AttentionEfficiency", Create<DoubleValue>(kernels.attention)},
             {"MemoryEfficiency", Create<DoubleValue>(kernels.memory)},
             {"ExpertTime", time(kernels.expert)},
             {"OverlapSlowdown", Create<DoubleValue>(kernels.overlap)},
             {"SliceSize", Create<UintegerValue>(512 << 10)}},
            sheet.gpusPerServer,
            sheet.serversPerDomain};
}

} // namespace ns3::rdma
