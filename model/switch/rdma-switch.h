// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_SWITCH_H
#define RDMA_SWITCH_H

#include "rdma-egress-marker.h"
#include "rdma-load-balancer.h"
#include "rdma-pfc-watchdog.h"
#include "rdma-shared-buffer.h"

#include "ns3/object.h"
#include "ns3/rdma-fabric-scale.h"
#include "ns3/rdma-port.h"
#include "ns3/rdma-program-list.h"
#include "ns3/traced-callback.h"

#include <memory>
#include <vector>

namespace ns3::rdma
{

class Outline;
class RoutingTable;

/// Why a switch dropped a frame.
enum class DropReason : uint8_t
{
    BUFFER_FULL,
    NO_ROUTE,
    PROGRAM, ///< A SwitchProgram chose to.
};

/// Totals of one switch since the start.
struct SwitchCounters
{
    uint64_t drops{0};
    uint64_t ecnMarks{0}; ///< A frame that was marked already does not count again.
    uint64_t trims{0};
};

/**
 * @ingroup gpu-rdma
 * A store-and-forward switch with a shared buffer and any number of ports, aggregated to a node.
 */
class Switch : public Object, public PortOwner, private SwitchProgram::Host
{
  public:
    /// The signature of the BufferBytes trace source.
    using BufferTracedCallback = void (*)(uint64_t bytes);
    /// The signature of the Drop trace source.
    using DropTracedCallback = void (*)(const Frame& frame, DropReason reason);

    static TypeId GetTypeId();

    /// @return A node's switch or its sample, or null for a host. Any thread may call it.
    static Switch* Like(const Outline& node);

    /// @return The numbers of a switch's ports to a host, whether it is built here or not.
    static std::vector<uint32_t> PeekRoutes(const Outline& node, uint32_t destination);

    /// Takes over a port of the same node.
    void AddPort(const Ptr<Port>& port);
    void SetRoutes(std::shared_ptr<const RoutingTable> routes);
    void SetScale(const FabricScale& scale);
    const FabricScale& GetScale() const;
    void SetLoadBalancer(const Ptr<LoadBalancer>& balancer);
    void SetBufferPolicy(const Ptr<BufferPolicy>& policy);
    void SetEgressMarker(const Ptr<EgressMarker>& marker);
    /// Adds a program after the earlier ones, before the Fabric is made.
    void AddProgram(const Ptr<SwitchProgram>& program);

    /**
     * Sizes the buffer and sets up the plug-ins for the current attributes. It runs again when the
     * simulation starts, so attributes may change until then.
     * @throws SetupError if the headroom does not fit.
     */
    void Configure();

    /// Takes up priorities that flow control has come to protect. @throws SetupError if it cannot.
    void UpdateLosslessPriorities();

    /// Fixes the random streams of the plug-ins. @return How many that took.
    int64_t AssignStreams(int64_t stream);

    const std::vector<Ptr<Port>>& GetPorts() const;
    const RoutingTable& GetRoutes() const;
    const SharedBuffer& GetBuffer() const;
    const PfcWatchdog& GetWatchdog() const;
    const LoadBalancer& GetLoadBalancer() const;
    /// @return Its programs, of which the balancer is the last.
    const ProgramList<SwitchProgram>& GetPrograms() const;
    const SwitchCounters& GetCounters() const;

    /// @return The headroom of long links that it got on top of a usual buffer.
    uint64_t GetAddedBytes() const;

  protected:
    void DoInitialize() override;
    void DoDispose() override;

  private:
    friend class Prefetcher;

    // The way of a frame: these are in rdma-switch-forwarding.cc.
    void Receive(Port& port, Frame& frame, Tick now) override;
    bool OnDequeue(Port& port, Frame& frame, uint64_t origin, Tick now) override;
    PortSet FindRoutes(uint32_t destination) const override;
    std::optional<HeldFrame> Hold(Passage& passage) override;
    void Release(HeldFrame&& held) override;
    void Discard(HeldFrame&& held) override;
    void Emit(Frame&& frame, Port* egress) override;
    Port* Route(const Frame& frame);
    void CheckDeparture(const Frame& frame, const Port& egress) const;
    bool GoesOn(const Passage& passage);
    void CountTrim(Passage& passage);
    void Forward(Passage& passage, Tick now);
    std::optional<uint64_t> Admit(Passage& passage, bool mayDisplace, Tick now);
    std::optional<uint64_t> Overflow(Passage& passage, bool mayDisplace, Tick now);
    void Displace(Passage& passage, Tick now);
    std::optional<uint64_t> TryToAdmit(Passage& passage, Tick now);
    void Free(Frame& frame, uint64_t room, Port& egress, Tick now);
    bool RunEgress(Port& port, Frame& frame, uint64_t room, Tick now);
    void Drop(const Frame& frame, DropReason reason);

    bool IsLong(const Port& port) const;
    uint64_t ReserveHeadroom(const Port& port);
    void CheckLossyRoom(const Port& port) const;
    uint32_t GetNodeId() const;
    std::size_t GetProgramCount() const;
    Ptr<SwitchProgram> GetProgram(std::size_t index) const;

    std::vector<Ptr<Port>> m_ports;
    std::shared_ptr<const RoutingTable> m_routes;
    SharedBuffer m_buffer;
    ProgramList<SwitchProgram> m_programs;
    Ptr<LoadBalancer> m_balancer;
    Ptr<EgressMarker> m_marker;
    TracedCallback<uint64_t> m_bufferTrace;
    TracedCallback<const Frame&> m_markTrace;
    TracedCallback<const Frame&, DropReason> m_dropTrace;
    SwitchCounters m_counters;
    uint32_t m_nodeId{0};
    Ptr<BufferPolicy> m_policy;
    Ptr<PfcWatchdog> m_watchdog{CreateObject<PfcWatchdog>()};
    uint64_t m_bufferBytes{0};
    uint64_t m_defaultPoolBytes{0};
    Time m_longLinkDelay;
    uint64_t m_addedBytes{0};
    uint64_t m_maxPortHeadroom{0};
    uint32_t m_reservedBytes{0};
    FabricScale m_scale;
    TracedCallback<const Frame&> m_trimTrace;
};

} // namespace ns3::rdma

#endif // RDMA_SWITCH_H
