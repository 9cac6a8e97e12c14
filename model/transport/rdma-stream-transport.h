// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_STREAM_TRANSPORT_H
#define RDMA_STREAM_TRANSPORT_H

#include "rdma-tcp-choices.h"
#include "rdma-transport.h"

#include "ns3/data-rate.h"
#include "ns3/ipv4-address.h"
#include "ns3/ipv4-header.h"
#include "ns3/socket.h"

#include <map>

namespace ns3::rdma
{

class StreamConnection;

/**
 * @ingroup gpu-rdma
 * Messages as records in a connection of ns-3's own TCP, over an IpDevice.
 */
class StreamTransport : public Transport
{
  public:
    /// What sets one kind of stream apart from another.
    struct Traits
    {
        uint16_t port;
        uint32_t recordBytes;  ///< The most payload in one record.
        uint32_t segmentBytes; ///< TCP's MSS.
        bool slowStart;        ///< Otherwise the whole window is open from the start.
        bool offloaded;        ///< The NIC's latency and message rate apply.
        Tick cpuPerMessage;    ///< At each end.
        double cpuPerByte;     ///< In ticks, at each end.
    };

    static TypeId GetTypeId();

    uint32_t Listen(uint32_t count, Listener listener) override;
    Ptr<Connection> Connect(const QueuePairAddress& peer,
                            const ConnectionOptions& options,
                            CompletionQueue::Handler onCompletion) override;
    WirePlan Plan(uint32_t node, Opcode opcode, uint64_t bytes) const override;

  protected:
    /// What the window and the timers are sized for.
    struct Path
    {
        double bitsPerSecond;
        Time rtt;
    };

    virtual Traits GetTraits(uint32_t mtu) const = 0;

    /// Gives the host the interfaces that the streams use.
    virtual void InstallInterfaces();

    /// @param peer Empty for any.
    virtual Path GetPath(std::optional<uint32_t> peer) const;

    /// @return A node's address, if there is a route to it.
    virtual std::optional<Ipv4Address> FindAddress(uint32_t node) const;

    /// @return Whether its packets take the fabric, and so follow the NIC's choices and its MTU.
    virtual bool IsOnFabric() const;

    void OnInstall() override;
    void DoInitialize() override;
    void DoDispose() override;

    TypeId m_congestionControl;
    uint64_t m_windowBytes{0};
    Time m_minRto;
    uint32_t m_retries{0};
    bool m_restartsAfterIdle{false};

  private:
    friend class StreamConnection;

    struct Reservation
    {
        uint32_t first;
        Listener listener;
    };

    void Configure();
    Ptr<Socket> MakeSocket(std::optional<uint32_t> peer) const;
    void StartListening();
    void OnDeliver(const Ipv4Header& header, Ptr<const Packet> packet, uint32_t interface);
    bool OnRequest(Ptr<Socket> socket, const Address& from);
    Ptr<StreamConnection> Adopt(const Ptr<Socket>& socket, CompletionQueue::Handler onCompletion);

    Traits m_traits{};
    TcpChoices m_choices;
    bool m_expectsReordering{false};
    Ptr<Socket> m_listening;
    uint8_t m_arrivingTos{0};  ///< Of the latest packet for this host.
    uint8_t m_listeningTos{0}; ///< What the next accepted connection inherits.
    uint32_t m_nextNumber{0};
    std::map<uint32_t, Reservation> m_reservations; ///< By one past their last number.
    uint64_t m_nextConnection{0};
    std::map<uint64_t, Ptr<Connection>> m_connections; ///< Those that are open.
};

/**
 * @ingroup gpu-rdma
 * iWARP: MPA, DDP and RDMAP over a TCP that runs in the NIC. Each segment holds one MTU of payload.
 */
class IwarpTransport : public StreamTransport
{
  public:
    static TypeId GetTypeId();

  protected:
    Traits GetTraits(uint32_t mtu) const override;
};

/**
 * @ingroup gpu-rdma
 * Sockets in the host's kernel. Each end of a connection has one core, which pays for each message
 * and copies each byte.
 */
class TcpTransport : public StreamTransport
{
  public:
    static TypeId GetTypeId();

  protected:
    Traits GetTraits(uint32_t mtu) const override;

  private:
    Time m_messageCost;
    DataRate m_copyRate;
};

} // namespace ns3::rdma

#endif // RDMA_STREAM_TRANSPORT_H
