// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_TRANSPORT_H
#define RDMA_TRANSPORT_H

#include "ns3/object.h"
#include "ns3/rdma-nic.h"
#include "ns3/simple-ref-count.h"

#include <functional>
#include <optional>
#include <vector>

namespace ns3::rdma
{

/**
 * @ingroup gpu-rdma
 * The initiating end of a reliable, ordered connection. The other end only takes messages and
 * serves READs. Completions never occur inside a call to this class.
 */
class Connection : public SimpleRefCount<Connection>
{
  public:
    virtual ~Connection() = default;

    /// Queues a request; there is no limit on their number.
    virtual void Post(const WorkRequest& request) = 0;

    /// Ends the connection. Open requests get no completion.
    virtual void Close() = 0;

    /// Its work is over, but for what it may yet do for others. See QueuePair::Quiesce().
    virtual void Quiesce()
    {
    }

    /// Paces it to at most this wire rate, or lifts that with zero. Only verbs heed it.
    virtual void SetRateLimit(DataRate /* limit */)
    {
    }

    virtual const TransportCounters& GetCounters() const = 0;

    /// @return The queue pair that carries it, if one does.
    virtual const QueuePair* GetQueuePair() const
    {
        return nullptr;
    }
};

/// How a connection competes. Streams heed only the priority.
struct ConnectionOptions
{
    std::optional<uint8_t> priority{}; ///< If empty, the Priority of the Nic or the IpDevice.
    Ptr<JobMeter> job{};
    std::optional<uint64_t> pathKey{}; ///< See QueuePair::SetPathKey().
    std::optional<UdpPorts> udpPorts{};
    std::optional<uint8_t> stripe{}; ///< See QueuePair::SetStripe().
};

/// What takes a number of connections, each known by its index among them.
struct Listener
{
    /// Takes a message that has arrived in full, or a READ that was served.
    std::function<void(uint32_t index, const WorkCompletion& message)> onMessage;
    /// Called when part of a READ's response is sent again. It may be empty.
    std::function<void(uint32_t index)> onResend;
    /// Each connection carries one message, after which its state can go.
    bool singleMessage{false};
};

/// How one request crosses an idle path, for the closed form of its time. Sizes are wire bytes.
struct WirePlan
{
    uint64_t packets;
    uint32_t firstBytes; ///< Unused if there is only one packet.
    uint32_t middleBytes;
    uint32_t lastBytes;
    uint32_t ackBytes;               ///< Zero if the request completes where the data arrives.
    bool previousIsAcked;            ///< The packet before the last asks for an ACK too.
    uint32_t leadingAckBytes;        ///< Of a frame that leaves a lone port just ahead of the data.
    std::vector<uint32_t> crossings; ///< Frames that each cross the path before the data starts.
    Time hostTime;
};

/**
 * @ingroup gpu-rdma
 * A way to move messages between hosts. Workloads are written against it, so they run over any.
 */
class Transport : public Object
{
  public:
    static TypeId GetTypeId();

    /// @return A host's transport of this type, which is set up on first use, before the run.
    static Ptr<Transport> Of(const Ptr<Node>& host, const TypeId& type);

    /// Prepares for so many connections. @return The first of their consecutive numbers.
    virtual uint32_t Listen(uint32_t count, Listener listener) = 0;

    /// @param peer A node and one of the numbers that its transport's Listen() gave.
    virtual Ptr<Connection> Connect(const QueuePairAddress& peer,
                                    const ConnectionOptions& options,
                                    CompletionQueue::Handler onCompletion) = 0;

    /// @return Whether a connection to a node would take NVLink and not the network.
    virtual bool TakesNvLink(uint32_t /* node */) const
    {
        return false;
    }

    /// @return How a request on a new connection would get to a node, or a lower bound on it.
    virtual WirePlan Plan(uint32_t node, Opcode opcode, uint64_t bytes) const = 0;

    Nic& GetNic() const
    {
        return *m_nic;
    }

    /// Gives a host a transport that no TypeId can make, before the run. @throws SetupError.
    static void Install(const Ptr<Node>& host, const Ptr<Transport>& transport);

  protected:
    /// Called once, when the transport has its host.
    virtual void OnInstall()
    {
    }

    /// Called on a host's first transport before another joins it. @throws SetupError to refuse.
    virtual void CheckCompany(const TypeId& /* other */) const
    {
    }

  private:
    Nic* m_nic{nullptr};
};

} // namespace ns3::rdma

#endif // RDMA_TRANSPORT_H
