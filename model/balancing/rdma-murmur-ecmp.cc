// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-murmur-ecmp.h"

#include "ns3/rdma-outline.h"
#include "ns3/rdma-switch.h"

namespace ns3::rdma
{

namespace
{

uint32_t
RotateLeft(uint32_t word, int bits)
{
    return word << bits | word >> (32 - bits);
}

/// MurmurHash3 of 32 bits. ns-3's own has a fixed seed.
uint32_t
HashWords(const std::array<uint32_t, 3>& words, uint32_t hash)
{
    for (const uint32_t word : words)
    {
        hash = RotateLeft(hash ^ (RotateLeft(word * 0xCC9E2D51, 15) * 0x1B873593), 13) * 5 +
               0xE6546B64;
    }
    hash ^= sizeof(words);
    hash = (hash ^ hash >> 16) * 0x85EBCA6B;
    hash = (hash ^ hash >> 13) * 0xC2B2AE35;
    return hash ^ hash >> 16;
}

} // namespace

NS_OBJECT_ENSURE_REGISTERED(MurmurEcmp);

TypeId
MurmurEcmp::GetTypeId()
{
    static TypeId tid = TypeId("ns3::rdma::MurmurEcmp")
                            .SetParent<LoadBalancer>()
                            .SetGroupName("GpuRdma")
                            .AddConstructor<MurmurEcmp>();
    return tid;
}

uint32_t
MurmurEcmp::GetAddress(uint32_t node)
{
    return 0x0B000001 + 256 * node;
}

void
MurmurEcmp::Configure(const std::vector<Ptr<Port>>& ports)
{
    m_peers.clear();
    std::vector<uint32_t> switches;
    for (const Ptr<Port>& port : ports)
    {
        const Outline& peer = port->GetEnd().GetPeer().GetNode();
        m_seed = port->GetNode()->GetId();
        m_peers.push_back(peer.GetId());
        if (Switch::Like(peer) != nullptr)
        {
            switches.push_back(peer.GetId());
        }
    }
    m_ascends = std::is_sorted(switches.begin(), switches.end());
}

uint32_t
MurmurEcmp::Select(const Frame& frame, PortSet candidates)
{
    return Choose(frame, candidates);
}

std::optional<uint32_t>
MurmurEcmp::Predict(const Frame& frame, PortSet candidates) const
{
    return typeid(*this) == typeid(MurmurEcmp) ? std::optional(Choose(frame, candidates))
                                               : std::nullopt;
}

uint32_t
MurmurEcmp::Choose(const Frame& frame, PortSet candidates) const
{
    const UdpPorts ports{frame.entropy, frame.destinationPort};
    // There an answer swaps the two ports.
    const uint32_t both = frame.IsData() ? ports.source | uint32_t{ports.destination} << 16
                                         : ports.destination | uint32_t{ports.source} << 16;
    const uint32_t place =
        candidates.size - 1 -
        HashWords({GetAddress(frame.source), GetAddress(frame.destination), both}, m_seed) %
            candidates.size;
    if (m_ascends)
    {
        return candidates.ports[place];
    }
    std::vector<uint32_t> sorted(candidates.begin(), candidates.end());
    std::nth_element(sorted.begin(),
                     sorted.begin() + place,
                     sorted.end(),
                     [this](uint32_t a, uint32_t b) {
                         return std::pair(m_peers[a], a) < std::pair(m_peers[b], b);
                     });
    return sorted[place];
}

} // namespace ns3::rdma
