// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_SLICED_COLLECTIVE_H
#define RDMA_SLICED_COLLECTIVE_H

#include "rdma-collective.h"

namespace ns3::rdma
{

/**
 * @ingroup gpu-rdma
 * An algorithm that deals its buffer out to channels, which take different paths, and cuts each
 * channel's share into slices, which follow each other down that path.
 */
class SlicedCollective : public Collective
{
  public:
    static constexpr uint32_t MAX_CHANNELS = 64;
    static constexpr uint32_t MAX_SLICES = 4096;

    static TypeId GetTypeId();

  protected:
    /// @return Whether the user, and not a library, chose the number of paths.
    bool HasGivenChannels() const;

    /// @return Those that were asked for, or else as many of the useful ones as such a message
    /// fills.
    uint32_t ChooseChannels(uint64_t messageBytes, uint32_t useful) const;

    /// @return The slices for the message of one of so many channels, which crosses `depth` hops
    /// one after the other.
    uint32_t ChooseSlices(uint64_t messageBytes, uint32_t depth, uint32_t channels = 1) const;

  private:
    uint32_t m_channels{0};
    uint64_t m_minChannelBytes{0};

    uint32_t m_slicesPerHop{0};
};

} // namespace ns3::rdma

#endif // RDMA_SLICED_COLLECTIVE_H
