// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-fabric-watch.h"

#include "rdma-route-builder.h"

#include "ns3/rdma-nv-switch.h"
#include "ns3/rdma-outline.h"
#include "ns3/rdma-processes.h"
#include "ns3/rdma-setup-error.h"
#include "ns3/rdma-telemetry-programs.h"
#include "ns3/rdma-threads.h"
#include "ns3/simulator.h"
#include "ns3/trace-source-accessor.h"

#include <tuple>

namespace ns3::rdma
{

FabricWatch::FabricWatch(NodeContainer nodes)
    : m_nodes(std::move(nodes))
{
}

void
FabricWatch::Watch(const std::vector<const LinkEnd*>& ends)
{
    // The links keep this alive, so that a script need not keep its Fabric.
    const Callback<void, const Link&> onFault =
        MakeCallback(&FabricWatch::OnFault, Ptr<FabricWatch>(this));
    const Ptr<const TraceSourceAccessor> faultSource =
        Link::GetTypeId().LookupTraceSourceByName("Fault");
    for (auto node = m_nodes.Begin(); node != m_nodes.End(); ++node)
    {
        if (const Ptr<Nic> nic = Outline::Of(*node).GetLike<Nic>())
        {
            nic->SetObserver(this);
        }
    }
    for (const LinkEnd* end : ends)
    {
        if (end->GetPort() != nullptr)
        {
            end->GetPort()->GetFlowControl().SetObserver(this);
        }
        Link& link = end->GetLink();
        if (end != link.GetEnds().data())
        {
            continue;
        }
        faultSource->ConnectWithoutContext(&link, onFault);
        if (!link.IsUp() || link.GetLossRate() > 0)
        {
            OnFault(link);
        }
    }
    m_changed = false;
}

void
FabricWatch::OnFault(const Link& link)
{
    m_changed = true;
    const FabricFaults before = m_faults;
    m_faults.any = true;
    if (link.GetLossRate() > 0)
    {
        (link.IsNvLink() ? m_faults.lossyNvLink : m_faults.lossyNetwork) = true;
    }
    if (before.any && std::tie(before.lossyNetwork, before.lossyNvLink) ==
                          std::tie(m_faults.lossyNetwork, m_faults.lossyNvLink))
    {
        return;
    }
    for (auto node = m_nodes.Begin(); node != m_nodes.End(); ++node)
    {
        if (const Ptr<Nic> nic = (*node)->GetObject<Nic>())
        {
            nic->SetFaults(m_faults);
        }
    }
}

// The last request of an instant does the work, since only its event is behind all faults of that
// instant.
void
FabricWatch::RerouteAt(const Time& time)
{
    ++m_requests[time.GetTimeStep()];
    Simulator::Schedule(time - Simulator::Now(),
                        [self = Ptr<FabricWatch>(this)] { self->OnRerouteDue(); });
}

void
FabricWatch::OnRerouteDue()
{
    const auto requests = m_requests.find(GetNowTicks());
    if (--requests->second == 0)
    {
        m_requests.erase(requests);
        m_rerouteTrace();
        m_changed = true;
        InstallRoutes(m_nodes);
    }
}

// The usual priority stands in until the first is used. Once the run has begun it may hold frames,
// and stays.
void
FabricWatch::OnPriorityUsed(uint8_t priority)
{
    if (Contains(m_usedPriorities, priority))
    {
        return;
    }
    if (Threads::AreRunning())
    {
        Threads::InOrder([this, priority] { OnPriorityUsed(priority); });
        return;
    }
    const bool isRunning = std::any_of(m_nodes.Begin(), m_nodes.End(), [](const Ptr<Node>& node) {
        return node->IsInitialized();
    });
    const PriorityMask before = m_usedPriorities != 0 ? m_usedPriorities : MaskOf(DEFAULT_PRIORITY);
    m_usedPriorities = (isRunning ? before : m_usedPriorities) | MaskOf(priority);
    if (m_usedPriorities == before)
    {
        return;
    }
    for (auto node = m_nodes.Begin(); node != m_nodes.End(); ++node)
    {
        for (const Ptr<Port>& port : GetPortsOf(*node))
        {
            FlowControl& control = port->GetFlowControl();
            const PriorityMask old = control.GetLosslessPriorities();
            control.SetUsedPriorities(m_usedPriorities);
            if (isRunning && control.GetLosslessPriorities() != old &&
                (Processes::GetCount() > 1 || port->GetQueueBytes(priority) > 0))
            {
                throw SetupError(
                    "priority ",
                    int{priority},
                    " can no longer be made lossless: call Nic::UsePriority() before the run");
            }
        }
        if (const Ptr<Switch> device = (*node)->GetObject<Switch>())
        {
            device->UpdateLosslessPriorities();
        }
    }
}

void
FabricWatch::OnControlChosen(const CongestionControl& control)
{
    std::vector<TypeId> types = control.GetPrograms();
    if (control.UsesTelemetry())
    {
        types.insert(types.end(), {TelemetryEndpoint::GetTypeId(), TelemetryReporter::GetTypeId()});
    }
    for (const TypeId& type : types)
    {
        if (m_programs.insert(type).second)
        {
            AddProgram(type);
        }
    }
}

void
FabricWatch::AddProgram(const TypeId& type)
{
    const bool isOfSwitch = type.IsChildOf(SwitchProgram::GetTypeId());
    if (!type.HasConstructor() || (!isOfSwitch && !type.IsChildOf(EndpointProgram::GetTypeId())))
    {
        throw SetupError("a rate control asks for ",
                         type.GetName(),
                         ", which is no implementation of SwitchProgram or EndpointProgram");
    }
    const ObjectFactory factory(type.GetName());
    for (auto node = m_nodes.Begin(); node != m_nodes.End(); ++node)
    {
        const Ptr<Switch> device = Outline::Of(*node).GetLike<Switch>();
        const Ptr<Nic> nic = Outline::Of(*node).GetLike<Nic>();
        if (isOfSwitch && device && !DynamicCast<NvSwitch>(device) &&
            !device->GetPrograms().Find(type))
        {
            device->AddProgram(factory.Create<SwitchProgram>());
        }
        else if (!isOfSwitch && nic && !nic->GetPrograms().Find(type))
        {
            nic->AddProgram(factory.Create<EndpointProgram>());
        }
    }
}

Tick
FabricWatch::GetStallInterval() const
{
    return m_deadlockWatch.GetInterval();
}

void
FabricWatch::OnStall()
{
    Threads::InOrder([this] { m_deadlockWatch.OnStall(); });
}

DeadlockWatch&
FabricWatch::GetDeadlockWatch()
{
    return m_deadlockWatch;
}

bool
FabricWatch::HasHadFault() const
{
    return m_faults.any;
}

bool
FabricWatch::HasChanged() const
{
    return m_changed;
}

TracedCallback<>&
FabricWatch::GetRerouteTrace()
{
    return m_rerouteTrace;
}

} // namespace ns3::rdma
