// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-channel-set.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace ns3::rdma
{

ChannelSet::ChannelSet(const ChannelSetup& setup,
                       const Gpu& gpu,
                       double nvLinkBitsPerSecond,
                       double nicBitsPerSecond)
    : m_setup(setup),
      m_gpu(gpu),
      m_nvLinkBytesPerSecond(nvLinkBitsPerSecond > 0 ? nvLinkBitsPerSecond / 8 : INFINITY),
      m_nicBytesPerSecond(nicBitsPerSecond > 0 ? nicBitsPerSecond / 8 : INFINITY)
{
}

// A circuit must keep its messages in order, so it has no paths.
ChannelSet::Connection&
ChannelSet::Find(const Envelope& message)
{
    return m_connections[uint64_t{message.peer} << 32 |
                         (message.circuit != 0 ? m_setup.paths + message.circuit
                                               : message.label % m_setup.paths)];
}

/// @return How many paths share a message's connection.
uint32_t
ChannelSet::CountPaths(const Envelope& message) const
{
    return message.circuit != 0 ? m_setup.paths : 1;
}

double
ChannelSet::GetWidth() const
{
    return static_cast<double>(m_setup.channels) / m_setup.paths;
}

double
ChannelSet::GetCopySeconds(uint64_t bytes, double channels) const
{
    const auto rate = static_cast<double>(m_gpu.GetChannelRate().GetBitRate());
    return rate > 0 ? 8 * static_cast<double>(bytes) / rate / channels : 0;
}

Tick
ChannelSet::ToTicks(double seconds) const
{
    // The cap keeps an absurdly low rate from overflowing the clock.
    return std::llround(std::min(seconds * m_ticksPerSecond, 0x1p61));
}

bool
ChannelSet::TakeSlot(const Envelope& message)
{
    Connection& connection = Find(message);
    if (connection.open == m_setup.slots * CountPaths(message))
    {
        connection.waiting.Push(message);
        return false;
    }
    ++connection.open;
    return true;
}

std::optional<Envelope>
ChannelSet::FreeSlot(const Envelope& message)
{
    Connection& connection = Find(message);
    if (connection.waiting.IsEmpty())
    {
        --connection.open;
        return std::nullopt;
    }
    const Envelope next = connection.waiting.GetFront();
    connection.waiting.Pop();
    return next;
}

// A thread block copies the heads' blocks one after the other, and a server has up to eight.
Tick
ChannelSet::GetSyncTime(const Envelope& message) const
{
    constexpr uint32_t HEADS = 8;
    const Tick time = m_gpu.GetSyncTime(m_setup.protocol, message.circuit != 0);
    return message.circuit != 0 ? time * std::max(m_setup.heads, HEADS) / HEADS : time;
}

double
ChannelSet::GetSyncSeconds(const Envelope& message) const
{
    return static_cast<double>(m_gpu.GetStepTime() + GetSyncTime(message)) / m_ticksPerSecond;
}

// All that one relay forwards comes on one connection, where NCCL groups the receives.
double
ChannelSet::GetPostSeconds() const
{
    constexpr double MOST_PER_POST = 8;
    return GetWidth() * static_cast<double>(m_gpu.GetPostTime()) / m_ticksPerSecond /
           (m_gpu.RelaysAcrossRails() ? std::min(m_setup.sendersPerServer, MOST_PER_POST) : 1);
}

Tick
ChannelSet::ScheduleChannel(const Envelope& message, Tick now)
{
    SerialResource& sender = Find(message).sender;
    const Tick start = sender.GetStart(now);
    sender.Take((GetSyncSeconds(message) + GetCopySeconds(message.bytes, GetWidth())) /
                    CountPaths(message),
                now);
    return start;
}

// Real channels share NVLink evenly, so they reach their fences together and the link idles. The
// port serves one message after the other, and would hide that.
Tick
ChannelSet::ScheduleNvLink(const Envelope& message, Tick now)
{
    m_firstCircuit = m_firstCircuit != 0 ? m_firstCircuit : message.circuit;
    m_largestToSwitch = std::max(m_largestToSwitch, message.circuit != 0 ? message.bytes : 0);
    // A head spreads each sum as it comes, beside the slices that are yet to be summed.
    const bool isSum = message.circuit != 0 && message.circuit != m_firstCircuit;
    // Peers have channels of their own, which all start at once.
    const bool isFirst = message.circuit == 0 && !std::exchange(Find(message).hasSent, true);
    const Tick start = isSum ? now : m_nvLink.GetStart(now);
    m_nvLink.Take((isFirst ? 0 : GetSyncSeconds(message) / m_setup.connections) +
                      (isSum ? 0 : static_cast<double>(message.bytes)) / m_nvLinkBytesPerSecond /
                          m_setup.nvLinkShare,
                  now);
    return start;
}

// A channel's copy to a near peer is the transfer itself. For a NIC or a switch, it comes first.
Tick
ChannelSet::ScheduleUse(const Envelope& message, bool isNear, Tick now)
{
    const bool isFromSwitch = message.circuit != 0;
    const uint64_t bytes = isFromSwitch && isNear ? m_largestToSwitch : message.bytes;
    const double onNvLink =
        isNear && !isFromSwitch ? static_cast<double>(bytes) / m_nvLinkBytesPerSecond : 0;
    const Tick wait = GetSyncTime(message) + (isNear ? 0 : m_gpu.GetProxyTime(m_setup.protocol)) +
                      ToTicks(std::max(0.0, GetCopySeconds(bytes, GetWidth()) - onNvLink));
    const Tick start = isNear ? now : m_proxy.GetStart(now);
    if (!isNear && m_gpu.GetPostTime() > 0)
    {
        m_proxy.Take(static_cast<double>(bytes) / m_nicBytesPerSecond + GetPostSeconds(), now);
    }
    Tick& use = m_lastUses[message.peer];
    use = std::max(use, start + wait);
    m_lastUse = std::max(m_lastUse, use);
    if (m_setup.protocol == Protocol::SIMPLE && !isFromSwitch)
    {
        m_bufferedBytes += bytes - std::exchange(Find(message).lastBytesIn, bytes);
    }
    return use;
}

Tick
ChannelSet::GetEmptyTime() const
{
    return m_lastUse + ToTicks(GetCopySeconds(m_bufferedBytes, m_setup.allChannels));
}

} // namespace ns3::rdma
