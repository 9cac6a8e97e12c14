// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_FABRIC_WATCH_H
#define RDMA_FABRIC_WATCH_H

#include "rdma-deadlock-watch.h"

#include "ns3/node-container.h"
#include "ns3/rdma-fabric-observer.h"
#include "ns3/rdma-link.h"
#include "ns3/rdma-nic.h"
#include "ns3/traced-callback.h"

#include <map>
#include <set>
#include <vector>

namespace ns3::rdma
{

/**
 * @ingroup gpu-rdma
 * Keeps a fabric right through a run, whoever changes it: tells the NICs of faults, rebuilds the
 * routes, has flow control protect the priorities in use, and adds the programs that rate controls
 * need.
 */
class FabricWatch : public FabricObserver
{
  public:
    explicit FabricWatch(NodeContainer nodes);

    /// Starts to follow the links of these ends.
    void Watch(const std::vector<const LinkEnd*>& ends);

    /// Has the routes rebuilt at a time, once however often that is asked for.
    void RerouteAt(const Time& time);

    /// @return Whether any link has been down, or had a loss rate.
    bool HasHadFault() const;

    /// @return Whether that was after the fabric was made, or the routes were rebuilt.
    bool HasChanged() const;

    /// Called just before the routes are rebuilt.
    TracedCallback<>& GetRerouteTrace();

    DeadlockWatch& GetDeadlockWatch();

    void OnPriorityUsed(uint8_t priority) override;
    void OnControlChosen(const CongestionControl& control) override;
    Tick GetStallInterval() const override;
    void OnStall() override;

  private:
    void OnFault(const Link& link);
    void OnRerouteDue();
    void AddProgram(const TypeId& type);

    NodeContainer m_nodes;
    DeadlockWatch m_deadlockWatch{m_nodes};
    PriorityMask m_usedPriorities{0};
    FabricFaults m_faults;
    bool m_changed{false};
    std::set<TypeId> m_programs;         ///< Those that rate controls have asked for.
    std::map<Tick, uint32_t> m_requests; ///< To reroute, by time.
    TracedCallback<> m_rerouteTrace;
};

} // namespace ns3::rdma

#endif // RDMA_FABRIC_WATCH_H
