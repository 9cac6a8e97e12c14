// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-sliced-collective.h"

#include "ns3/uinteger.h"

namespace ns3::rdma
{

NS_OBJECT_ENSURE_REGISTERED(SlicedCollective);

TypeId
SlicedCollective::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::rdma::SlicedCollective")
            .SetParent<Collective>()
            .SetGroupName("GpuRdma")
            .AddAttribute("Channels",
                          "How many paths a call takes side by side. Zero means one for each rail.",
                          UintegerValue(0),
                          MakeUintegerAccessor(&SlicedCollective::m_channels),
                          MakeUintegerChecker<uint32_t>(0, MAX_CHANNELS))
            .AddAttribute("MinChannelSize",
                          "With Channels at zero: fewer are used if a message would have fewer "
                          "bytes than this.",
                          UintegerValue(4096),
                          MakeUintegerAccessor(&SlicedCollective::m_minChannelBytes),
                          MakeUintegerChecker<uint64_t>(1))
            .AddAttribute("SlicesPerHop",
                          "The most slices of a message for each hop of its pipeline. The inverse "
                          "is the share of the time that filling the pipeline takes.",
                          UintegerValue(32),
                          MakeUintegerAccessor(&SlicedCollective::m_slicesPerHop),
                          MakeUintegerChecker<uint32_t>(1, MAX_SLICES));
    return tid;
}

bool
SlicedCollective::HasGivenChannels() const
{
    return m_channels > 0 || (GetTuning().protocol == Protocol::NONE && GetTuning().channels > 0);
}

uint32_t
SlicedCollective::ChooseChannels(uint64_t messageBytes, uint32_t useful) const
{
    const Tuning& tuning = GetTuning();
    if (tuning.protocol == Protocol::NONE ? tuning.channels > 0 : m_channels == 0)
    {
        // Inside an island, a protocol's channels go in step and are simulated as one, but for
        // those that fill a chain.
        const bool inStep = tuning.protocol != Protocol::NONE && GetGroup().GetIslandCount() == 1 &&
                            !HasRoot(GetCall().kind);
        return inStep ? std::min(tuning.channels, useful) : tuning.channels;
    }
    return m_channels > 0 ? m_channels
                          : std::clamp<uint64_t>(messageBytes / m_minChannelBytes,
                                                 1,
                                                 std::min(useful, MAX_CHANNELS));
}

uint32_t
SlicedCollective::ChooseSlices(uint64_t messageBytes, uint32_t depth, uint32_t channels) const
{
    if (const Tuning& tuning = GetTuning(); tuning.protocol != Protocol::NONE)
    {
        // The slices of all channels must fit a label, beside the bits of a circuit.
        constexpr uint64_t MOST_SLICES = 1 << 19;
        const uint64_t bytes = messageBytes * channels / tuning.channels;
        const uint64_t chunks =
            std::max<uint64_t>(1, (bytes + tuning.chunkBytes - 1) / tuning.chunkBytes);
        return std::min(chunks * tuning.chunkSlices, MOST_SLICES);
    }
    return std::clamp<uint64_t>(
        messageBytes / GetGroup().GetCosts().sliceBytes,
        1,
        std::clamp<uint64_t>(uint64_t{depth} * m_slicesPerHop, 1, MAX_SLICES));
}

} // namespace ns3::rdma
