// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_NIC_H
#define RDMA_NIC_H

#include "rdma-datagram-queue-pair.h"
#include "rdma-queue-pair.h"

#include "ns3/object.h"
#include "ns3/rdma-endpoint-program.h"
#include "ns3/rdma-fabric-scale.h"
#include "ns3/rdma-program-list.h"

#include <functional>
#include <memory>
#include <vector>

namespace ns3::rdma
{

class NicCore;
class PortChooser;
class RoutingTable;

/// The node ids of the GPUs that share NVSwitches, in order.
using NvLinkDomain = std::vector<uint32_t>;

/// What routing tells a NIC of its whole fabric.
struct FabricInfo
{
    Time longestRtt;             ///< Between two hosts, when idle.
    uint32_t longestSwitches{0}; ///< The most switches on a path.
    bool shortestPaths{true};    ///< The routes are those with the fewest links.
    bool multiPort{false};       ///< Some host has several ports.
    FabricScale scale{};
};

/// What has gone wrong in a fabric so far.
struct FabricFaults
{
    bool any{false}; ///< Some link has been down, or had a loss rate.
    bool lossyNetwork{false};
    bool lossyNvLink{false};
};

/**
 * @ingroup gpu-rdma
 * The RDMA adapter of a host, aggregated to its node: its ports and its queue pairs.
 */
class Nic : public Object
{
  public:
    /// Takes a reserved number that has no queue pair yet, the peer that sends to it, and its
    /// class.
    using AcceptHandler =
        std::function<void(uint32_t number, const QueuePairAddress& peer, uint8_t priority)>;
    /// Takes an IP frame for this host.
    using IpHandler = std::function<void(const Frame& frame)>;

    /// The signature of the Timeout trace source.
    using TimeoutTracedCallback = void (*)(uint32_t queuePair);
    /// The signature of the Rate trace source.
    using RateTracedCallback = void (*)(uint32_t queuePair, double bitsPerSecond);
    /// The signature of the Rtt trace source.
    using RttTracedCallback = void (*)(uint32_t queuePair, Time rtt);

    /// The RnrRetryCount that, as in verbs, never runs out.
    static constexpr uint32_t UNLIMITED_RNR_RETRIES = 7;

    static TypeId GetTypeId();

    Nic();
    ~Nic() override;
    Nic(const Nic&) = delete;
    Nic& operator=(const Nic&) = delete;

    /// @return A new reliable queue pair, which lives until it is closed.
    Ptr<QueuePair> CreateQueuePair(const Ptr<CompletionQueue>& completions);

    /// @return A new datagram queue pair, which lives until it is closed.
    Ptr<DatagramQueuePair> CreateDatagramQueuePair(const Ptr<CompletionQueue>& completions);

    /**
     * Sets numbers aside for connections that are agreed in advance but take no memory until used.
     * @param accept Called when data comes for such a number with no queue pair; it may create one.
     * @return The first of `count` consecutive numbers.
     */
    uint32_t ReserveQueuePairs(uint32_t count, AcceptHandler accept);

    /// @return A new queue pair with a number from ReserveQueuePairs().
    Ptr<QueuePair> CreateQueuePair(const Ptr<CompletionQueue>& completions, uint32_t number);

    /// Takes a turn under the latencies and the message rate, given the bytes to read from memory.
    /// @return When the message may start.
    Tick ScheduleMessage(Tick now, uint64_t bytes = 0);

    /// Takes over a port of the same node.
    void AddPort(const Ptr<Port>& port);
    /// The same for a port to an NVSwitch. It is not among GetPorts(), and not in the routes.
    void AddNvLinkPort(const Ptr<Port>& port);

    /// Sets or replaces the routes by NVLink, past the NIC's rate control and latency. SetRoutes()
    /// must follow.
    void SetNvLinkRoutes(std::shared_ptr<const NvLinkDomain> domain,
                         std::shared_ptr<const RoutingTable> routes);

    /// Sets or replaces the routes.
    void SetRoutes(std::shared_ptr<const RoutingTable> routes, const FabricInfo& fabric);
    /// Tells queue pairs, open ones too, how soon to take a packet for lost.
    void SetFaults(const FabricFaults& faults);
    /// Sets the prototype that later queue pairs fork. @throws SetupError as ForkExactly() does.
    void SetCongestionControl(const Ptr<CongestionControl>& prototype);
    /// Sets the prototype that queue pairs fork. @throws SetupError as ForkExactly() does.
    void SetLossRecovery(const Ptr<LossRecovery>& prototype);
    /// Adds a program after the earlier ones, before the Fabric is made.
    void AddProgram(const Ptr<EndpointProgram>& program);
    /// Called by the fabric.
    void SetObserver(const Ptr<FabricObserver>& observer);
    /// Says that RDMA traffic will use a priority, which flow control then protects. Queue pairs
    /// call it when they get ready. @throws SetupError if buffers are too small for that.
    void UsePriority(uint8_t priority);
    /// @return Whether SetLossRecovery() was called.
    bool HasLossRecovery() const;
    /// Sets where IP frames go; with none they are dropped.
    void SetIpHandler(IpHandler handler);

    Ptr<Node> GetNode() const;
    const std::vector<Ptr<Port>>& GetPorts() const;
    const RoutingTable& GetRoutes() const;
    const std::vector<Ptr<Port>>& GetNvLinkPorts() const;

    /// @return It includes this host, unless it has no NVLink.
    const NvLinkDomain& GetNvLinkDomain() const;

    /// @return Whether NVLink leads to a node, as the routes now stand.
    bool ReachesByNvLink(uint32_t node) const;

    const PortChooser& GetPortChooser() const;
    const FabricInfo& GetFabricInfo() const;
    const ProgramList<EndpointProgram>& GetPrograms() const;

    Time GetLongestRtt() const;
    Time GetLatency() const;
    uint32_t GetAckEvery() const;
    uint32_t GetMaxOutstandingReads() const;

    /// @return What its congestion control adds to each data packet.
    uint32_t GetExtraHeaderBytes() const;

    uint8_t GetPriority() const;
    /// @return How many queue pairs are open.
    std::size_t GetQueuePairCount() const;

    /// @return Whether so many are open that idle ones should give back their memory.
    bool IsCrowded() const;

    /// @return The totals of all the host's traffic. Transports other than verbs add theirs.
    TransportCounters& GetCounters();

    /// @return What is for the module alone.
    NicCore& GetCore() const
    {
        return *m_core;
    }

  protected:
    void NotifyNewAggregate() override;
    void DoInitialize() override;
    void DoDispose() override;

  private:
    /// @return Whether new routes would be those after a fault, and not of a fabric still being
    /// built.
    bool HasSettledRoutes() const;
    std::size_t GetProgramCount() const;
    Ptr<EndpointProgram> GetProgram(std::size_t index) const;

    std::unique_ptr<NicCore> m_core;
    std::vector<Ptr<Port>> m_ports;
    std::vector<Ptr<Port>> m_nvLinkPorts;
};

} // namespace ns3::rdma

#endif // RDMA_NIC_H
