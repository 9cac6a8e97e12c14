// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_IP_DEVICE_H
#define RDMA_IP_DEVICE_H

#include "ns3/ipv4-address.h"
#include "ns3/net-device-queue-interface.h"
#include "ns3/rdma-nic.h"
#include "ns3/rdma-port-device.h"
#include "ns3/traced-callback.h"

namespace ns3
{
class QueueDisc;
} // namespace ns3

namespace ns3::rdma
{

struct HostBacklog;

/**
 * @ingroup gpu-rdma
 * A host's IPv4 interface to the fabric. Each packet rides in a frame, and there is no ARP,
 * broadcast or multicast.
 *
 * The one that Install() adds to a host spans all its ports. Each port of a host with an Internet
 * stack has another aggregated to it, which carries what the stack gives to that port.
 */
class IpDevice : public PortDevice
{
  public:
    static TypeId GetTypeId();

    /// Keeps the run on one thread. @throws SetupError if there are several processes.
    static void CheckIsOneProcess();

    /**
     * Gives a host ns-3's Internet stack and this interface, unless it has them.
     * @return The host's address.
     * @throws SetupError on a switch, or under MPI.
     */
    static Ipv4Address Install(const Ptr<Node>& host);

    /// Gives a node ns-3's IPv4 stack with static routes, unless it has one.
    static void InstallStack(const Ptr<Node>& node);

    /// @return The device that Install() added to a host; null if none.
    static Ptr<IpDevice> Of(const Ptr<Node>& host);

    /// @return The address of the host with this node id.
    static Ipv4Address GetAddressOf(uint32_t node);

    /// @throws SetupError unless this node is a host that can send IP.
    static void CheckCanSend(const Ptr<Node>& node);

    /// @return A new one that is aggregated to a host's port.
    static Ptr<IpDevice> Serve(const Ptr<Port>& port);

    /// @return The device that the stack knows: its port, or else itself.
    Ptr<NetDevice> GetStackDevice();

    /// @return The index of its interface in the host's stack; negative if it has none.
    int32_t GetInterface();

    /// @return Null if it has none.
    Ptr<QueueDisc> GetQueueDisc();

    /// On InfiniBand, has its priority given credits. Call it before the run.
    void ClaimLane() const;

    /// Until further notice, counts what is sent there, unless a queue disc holds it. Null ends
    /// that.
    void SetBacklog(HostBacklog* backlog);

    /// Hands a packet that has arrived to the stack.
    void Deliver(const Ptr<Packet>& packet);

    bool Send(Ptr<Packet> packet, const Address& dest, uint16_t protocol) override;
    void SetReceiveCallback(ReceiveCallback callback) override;
    Ptr<Channel> GetChannel() const override;
    bool IsLinkUp() const override;
    bool IsPointToPoint() const override;

  protected:
    void DoDispose() override;

  private:
    void AddTxQueue();
    Port* ChoosePort(uint32_t destination, uint32_t connection) const;
    uint32_t GetRingLimit() const;
    void WatchPorts();
    void TakeSlot(Frame& frame);
    void OnLeave(const Frame& frame);
    void FreeSlot(uint32_t bytes);

    Nic* m_nic{nullptr};
    Port* m_port{nullptr};
    HostBacklog* m_backlog{nullptr};
    ReceiveCallback m_receive;
    Ptr<NetDeviceQueue> m_txQueue;
    uint8_t m_priority{0};
    uint64_t m_queueLimit{0};
    uint32_t m_ringSize{0};
    uint32_t m_slotsTaken{0};
    bool m_watchesPorts{false};
    TracedCallback<Ptr<const Packet>> m_dropTrace;
};

} // namespace ns3::rdma

#endif // RDMA_IP_DEVICE_H
