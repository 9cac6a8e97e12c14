// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_STREAM_SOCKET_H
#define RDMA_STREAM_SOCKET_H

#include "ns3/rdma-ip-device.h"
#include "ns3/rdma-transport-extensions.h"
#include "ns3/tcp-socket-base.h"

namespace ns3::rdma
{

/**
 * @ingroup gpu-rdma
 * ns-3's TCP socket, with what it lacks of Linux's behaviour, and with a cost per segment that does
 * not grow with the window.
 */
class StreamSocket : public TcpSocketBase
{
  public:
    static TypeId GetTypeId();

    StreamSocket() = default;
    StreamSocket(const StreamSocket& other);
    ~StreamSocket() override;
    StreamSocket& operator=(const StreamSocket&) = delete;

    /// @return A socket as the host's TcpL4Protocol would make it.
    static Ptr<StreamSocket> Make(const Ptr<Node>& host,
                                  const Ptr<TcpCongestionOps>& congestionControl);

    /// Replaces ns-3's 4 Gb/s, unless the user chose a value.
    void OfferMaxPacingRate(DataRate rate);

    /// Makes it shrink its window after a silence longer than its timeout (RFC 2861).
    void SetRestartsAfterIdle(bool restarts);

    int Send(Ptr<Packet> packet, uint32_t flags) override;

  protected:
    Ptr<TcpSocketBase> Fork() override;
    void DoForwardUp(Ptr<Packet> packet, const Address& from, const Address& to) override;
    void ReceivedAck(Ptr<Packet> packet, const TcpHeader& header) override;
    uint32_t AvailableWindow() const override;
    uint32_t SendDataPacket(SequenceNumber32 sequence, uint32_t most, bool withAck) override;

  private:
    bool HasNothingToResend() const;
    bool IsHostFull() const;
    void SendSoon(const Time& delay);
    void SendAll();
    void SendNewData();
    void RestartIfIdle();

    bool m_restartsAfterIdle{false};
    Time m_lastSent;
    Ptr<HostBacklog> m_backlog{Create<HostBacklog>()};
    uint32_t m_peakFlight{0}; ///< In bytes, since the last restart.
};

} // namespace ns3::rdma

#endif // RDMA_STREAM_SOCKET_H
