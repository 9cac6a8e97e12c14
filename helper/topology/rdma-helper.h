// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_HELPER_H
#define RDMA_HELPER_H

#include "rdma-plug-in-factory.h"

#include "ns3/net-device-container.h"
#include "ns3/node-container.h"
#include "ns3/rdma-job-control.h"
#include "ns3/rdma-link.h"
#include "ns3/rdma-nic.h"
#include "ns3/rdma-routing.h"
#include "ns3/rdma-switch.h"

#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace ns3::rdma
{

class Link;
class Mould;
class Nic;
class Outline;
class Switch;

/**
 * @ingroup gpu-rdma
 * Makes NICs, switches and links. By default they run RoCEv2 with DCQCN, ECMP, and PFC on the
 * priorities in use.
 *
 * Give it to a topology helper, or install and link nodes by hand and then make a Fabric of them.
 * Each Set method for a plug-in takes a TypeId name, then pairs of attribute name and value.
 */
class RdmaHelper
{
  public:
    RdmaHelper();

    /// Chooses each port's FlowControl.
    template <typename... Attributes>
    void SetFlowControl(const std::string& type, Attributes&&... attributes)
    {
        m_flowControl =
            MakePlugInFactory<FlowControl>(type, std::forward<Attributes>(attributes)...);
    }

    /// Chooses each port's EgressScheduler.
    template <typename... Attributes>
    void SetEgressScheduler(const std::string& type, Attributes&&... attributes)
    {
        m_scheduler =
            MakePlugInFactory<EgressScheduler>(type, std::forward<Attributes>(attributes)...);
    }

    /// Gives each port a JobControl; there is none by default.
    template <typename... Attributes>
    void SetJobControl(const std::string& type, Attributes&&... attributes)
    {
        m_jobControl = MakePlugInFactory<JobControl>(type, std::forward<Attributes>(attributes)...);
    }

    /// Chooses each NIC's CongestionControl.
    template <typename... Attributes>
    void SetCongestionControl(const std::string& type, Attributes&&... attributes)
    {
        m_congestionControl =
            MakePlugInFactory<CongestionControl>(type, std::forward<Attributes>(attributes)...);
    }

    /// Chooses each NIC's LossRecovery. By default that is go-back-N, or out-of-order placement if
    /// any balancer or program reorders.
    template <typename... Attributes>
    void SetLossRecovery(const std::string& type, Attributes&&... attributes)
    {
        m_lossRecovery =
            MakePlugInFactory<LossRecovery>(type, std::forward<Attributes>(attributes)...);
    }

    /// Chooses each switch's LoadBalancer.
    template <typename... Attributes>
    void SetLoadBalancer(const std::string& type, Attributes&&... attributes)
    {
        m_balancer = MakePlugInFactory<LoadBalancer>(type, std::forward<Attributes>(attributes)...);
    }

    /// Chooses each switch's BufferPolicy.
    template <typename... Attributes>
    void SetBufferPolicy(const std::string& type, Attributes&&... attributes)
    {
        m_bufferPolicy =
            MakePlugInFactory<BufferPolicy>(type, std::forward<Attributes>(attributes)...);
    }

    /// Chooses each switch's EgressMarker.
    template <typename... Attributes>
    void SetEgressMarker(const std::string& type, Attributes&&... attributes)
    {
        m_marker = MakePlugInFactory<EgressMarker>(type, std::forward<Attributes>(attributes)...);
    }

    /// Gives each switch a SwitchProgram, after those that it has.
    template <typename... Attributes>
    void AddSwitchProgram(const std::string& type, Attributes&&... attributes)
    {
        CheckIsNoBalancer(type);
        m_switchPrograms.push_back(
            MakePlugInFactory<SwitchProgram>(type, std::forward<Attributes>(attributes)...));
    }

    /// Gives each NIC an EndpointProgram, after those that it has.
    template <typename... Attributes>
    void AddEndpointProgram(const std::string& type, Attributes&&... attributes)
    {
        m_endpointPrograms.push_back(
            MakePlugInFactory<EndpointProgram>(type, std::forward<Attributes>(attributes)...));
    }

    /// Chooses the fabric's Routing; by default that is ShortestPathRouting.
    template <typename... Attributes>
    void SetRouting(const std::string& type, Attributes&&... attributes)
    {
        m_routing = MakePlugInFactory<Routing>(type, std::forward<Attributes>(attributes)...);
    }

    /// Chooses one of GetRateControlPresets(), such as "dcqcn-paper". @throws SetupError.
    void UseRateControlPreset(const std::string& name);

    /// Chooses InfiniBand: its headers, credits, and its congestion control with FECN and BECN.
    void UseInfiniBand();

    /// Chooses Ultra Ethernet: its headers, unordered delivery, NSCC and queues, and no PFC. Call
    /// it once.
    /// @param pathSelection A PathSelection, or empty for one path.
    /// @param trims Whether switches trim.
    void UseUltraEthernet(const std::string& pathSelection = "ns3::rdma::MixedPaths",
                          bool trims = true);

    void SetNicAttribute(const std::string& name, const AttributeValue& value);
    void SetSwitchAttribute(const std::string& name, const AttributeValue& value);
    void SetPortAttribute(const std::string& name, const AttributeValue& value);
    void SetLinkAttribute(const std::string& name, const AttributeValue& value);

    /// Makes each node a host.
    void InstallNics(const NodeContainer& nodes) const;

    /// Makes each node a switch.
    void InstallSwitches(const NodeContainer& nodes) const;

    /// Makes each node an NvSwitch, which can be linked to hosts only.
    static void InstallNvSwitches(const NodeContainer& nodes);

    /// Joins two hosts or switches by a new link. @return The new ports of `a` and `b`.
    NetDeviceContainer Connect(const Ptr<Node>& a, const Ptr<Node>& b) const;

    /// Under MPI, has a Topology build each node only in the process that runs it. The others have
    /// a bare Node with an Outline, so the script and its plug-ins must read no more of it.
    void BuildOwnNodesOnly();

    bool BuildsOwnNodesOnly() const;

    /// @return Whether any of its plug-ins is not the module's.
    bool HasUserPlugIn() const;

    /// @return One for a NIC that hosts share, and their links to it, which lose and mark nothing.
    RdmaHelper MakeForSharedNics() const;

  private:
    friend class Topology;

    /// @return A copy that is quicker at making many nodes, while no setting or default changes.
    RdmaHelper MakeForMany() const;
    template <typename Part>
    Ptr<Part> Make(const ObjectFactory& factory) const;
    static void CheckIsNoBalancer(const std::string& type);
    Ptr<Nic> MakeNic() const;
    Ptr<Switch> MakeSwitch() const;
    static Ptr<Switch> MakeNvSwitch();
    void Install(const Ptr<Node>& node, const Ptr<Object>& device) const;
    Ptr<Port> AddPort(const Ptr<Node>& node, const Outline& outline) const;
    Ptr<Link> MakeLink(const Ptr<Node>& a, const Ptr<Node>& b) const;

    ObjectFactory m_nic;
    ObjectFactory m_switch;
    ObjectFactory m_port;
    ObjectFactory m_link;
    ObjectFactory m_flowControl;
    ObjectFactory m_scheduler;
    ObjectFactory m_jobControl;
    ObjectFactory m_congestionControl;
    ObjectFactory m_lossRecovery;
    ObjectFactory m_balancer;
    ObjectFactory m_bufferPolicy;
    ObjectFactory m_marker;
    ObjectFactory m_routing;
    std::vector<ObjectFactory> m_switchPrograms;
    std::vector<ObjectFactory> m_endpointPrograms;
    std::shared_ptr<std::map<const ObjectFactory*, Mould>> m_moulds;
    bool m_buildsOwnNodesOnly{false};
};

} // namespace ns3::rdma

#endif // RDMA_HELPER_H
