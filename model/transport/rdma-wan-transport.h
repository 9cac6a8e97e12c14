// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_WAN_TRANSPORT_H
#define RDMA_WAN_TRANSPORT_H

#include "rdma-stream-transport.h"

#include "ns3/simple-channel.h"

#include <array>

namespace ns3::rdma
{

/// A long link of its own between two hosts, outside their fabric.
struct WanLink
{
    DataRate rate{100'000'000};
    Time delay{MilliSeconds(10)};
    double lossRate{0};
    std::optional<Time> downAt{}; ///< From then on it loses everything.
    std::optional<Time> upAt{};   ///< Until then.
};

/**
 * @ingroup gpu-rdma
 * TCP over WanLinks, with the segments and timers of the Internet.
 */
class WanTransport : public StreamTransport
{
  public:
    static TypeId GetTypeId();

    /// Lays a link, before either host listens. @throws SetupError if the two have one.
    static void Join(const Ptr<Node>& a, const Ptr<Node>& b, const WanLink& link);

    /// The same with the lower rate, the longer delay, the higher loss and the outages of two.
    static void Join(const Ptr<Node>& a,
                     const Ptr<Node>& b,
                     const WanLink& ofA,
                     const WanLink& ofB);

    /// Fixes the random streams of the losses on the way here. @return How many that took.
    int64_t AssignLossStreams(int64_t stream);

  protected:
    Traits GetTraits(uint32_t mtu) const override;
    void InstallInterfaces() override;
    bool IsOnFabric() const override;
    Path GetPath(std::optional<uint32_t> peer) const override;
    std::optional<Ipv4Address> FindAddress(uint32_t node) const override;

  private:
    struct Peer
    {
        Path path;
        Ptr<UniformRandomVariable> loss;
    };

    void Attach(uint32_t peer,
                const std::array<WanLink, 2>& ends,
                const Ptr<SimpleChannel>& channel);

    uint32_t m_segmentBytes{0};
    std::map<uint32_t, Peer> m_peers;
};

} // namespace ns3::rdma

#endif // RDMA_WAN_TRANSPORT_H
