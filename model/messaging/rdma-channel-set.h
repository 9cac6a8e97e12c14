// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_CHANNEL_SET_H
#define RDMA_CHANNEL_SET_H

#include "rdma-envelope.h"

#include "ns3/rdma-gpu.h"
#include "ns3/rdma-ring-buffer.h"

#include <boost/unordered/unordered_flat_map.hpp>
#include <optional>

namespace ns3::rdma
{

/// How a rank's messages of one call use the GPU's channels.
struct ChannelSetup
{
    Protocol protocol;
    uint32_t channels;       ///< They share out the data for one peer.
    uint32_t allChannels;    ///< More, where peers have different ones.
    uint32_t paths;          ///< A message is of the channels with its label's number modulo this.
    uint32_t slots;          ///< The most messages of a path that a peer has yet to acknowledge.
    double connections;      ///< About how many send side by side.
    double nvLinkShare;      ///< Of that link's rate.
    double sendersPerServer; ///< From which it receives side by side.
    uint32_t heads;          ///< The blocks that a step by a switch goes through.
};

/**
 * @ingroup gpu-rdma
 * When the messages of one call may leave a rank, and when it can use those that come, under a
 * protocol. Channels that go in step on one path count as a single wider one.
 */
class ChannelSet
{
  public:
    ChannelSet(const ChannelSetup& setup,
               const Gpu& gpu,
               double nvLinkBitsPerSecond,
               double nicBitsPerSecond);

    /// @return Whether its connection has a free slot. If not, FreeSlot() hands it back later.
    bool TakeSlot(const Envelope& message);

    /// A message has been acknowledged. @return One that has taken its slot.
    std::optional<Envelope> FreeSlot(const Envelope& message);

    /// @return When its channel is free for a message that has a slot.
    Tick ScheduleChannel(const Envelope& message, Tick now);

    /// @return When such a message for a near peer then leaves.
    Tick ScheduleNvLink(const Envelope& message, Tick now);

    /// @return When a message that has waited for the Gpu's step time can be used.
    Tick ScheduleUse(const Envelope& message, bool isNear, Tick now);

    /// @return When the last of those is out of its connection's buffer.
    Tick GetEmptyTime() const;

  private:
    struct Connection
    {
        uint32_t open{0};
        RingBuffer<Envelope> waiting;
        SerialResource sender;
        uint64_t lastBytesIn{0};
        bool hasSent{false};
    };

    Connection& Find(const Envelope& message);
    double GetCopySeconds(uint64_t bytes, double channels) const;
    Tick GetSyncTime(const Envelope& message) const;
    double GetSyncSeconds(const Envelope& message) const;
    double GetPostSeconds() const;
    uint32_t CountPaths(const Envelope& message) const;
    double GetWidth() const;
    Tick ToTicks(double seconds) const;

    ChannelSetup m_setup;
    const Gpu& m_gpu;
    double m_nvLinkBytesPerSecond;
    double m_nicBytesPerSecond;
    double m_ticksPerSecond{static_cast<double>(GetTicksPerSecond())};
    boost::unordered_flat_map<uint64_t, Connection> m_connections; ///< By peer and path.
    boost::unordered_flat_map<uint32_t, Tick> m_lastUses;          ///< By peer.
    SerialResource m_nvLink;
    SerialResource m_proxy;
    uint32_t m_firstCircuit{0};
    uint64_t m_largestToSwitch{0};
    uint64_t m_bufferedBytes{0};
    Tick m_lastUse{0};
};

} // namespace ns3::rdma

#endif // RDMA_CHANNEL_SET_H
