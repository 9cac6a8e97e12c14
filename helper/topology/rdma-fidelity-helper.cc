// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-fidelity-helper.h"

#include "rdma-fabric-watch.h"

#include "ns3/rdma-coordinator.h"
#include "ns3/rdma-fluid-transport.h"
#include "ns3/rdma-handover.h"
#include "ns3/rdma-job-control.h"
#include "ns3/rdma-link.h"
#include "ns3/rdma-nic-core.h"
#include "ns3/rdma-processes.h"
#include "ns3/rdma-setup-error.h"
#include "ns3/rdma-switch.h"
#include "ns3/rdma-threads.h"
#include "ns3/rdma-uet-queues.h"

namespace ns3::rdma
{

namespace
{

[[noreturn]] void
RefuseInFlow(const Object& scheme)
{
    throw SetupError("the fidelity flow cannot model ",
                     scheme.GetInstanceTypeId().GetName(),
                     "; use hybrid or packet");
}

/// Those of the module serve a rate control, job control or a reduction, which fluids know of.
template <typename Program>
void
CheckPrograms(const ProgramList<Program>& programs, const std::vector<TypeId>& ofRateControl)
{
    for (const Ptr<Program>& program : programs.GetAll())
    {
        const TypeId type = program->GetInstanceTypeId();
        const auto* balancer = dynamic_cast<const LoadBalancer*>(PeekPointer(program));
        if (balancer != nullptr
                ? !CanFollow(*balancer)
                : type.GetName().rfind("ns3::rdma::", 0) != 0 &&
                      std::count(ofRateControl.begin(), ofRateControl.end(), type) == 0)
        {
            RefuseInFlow(*program);
        }
    }
}

void
CheckFluidsSuffice(const Fabric& fabric)
{
    std::vector<TypeId> ofRateControl;
    for (auto host = fabric.GetHosts().Begin(); host != fabric.GetHosts().End(); ++host)
    {
        const Ptr<Nic> nic = (*host)->GetObject<Nic>();
        ofRateControl = nic->GetCore().congestionControl->GetPrograms();
        CheckPrograms(nic->GetPrograms(), ofRateControl);
    }
    for (auto node = fabric.GetSwitches().Begin(); node != fabric.GetSwitches().End(); ++node)
    {
        CheckPrograms((*node)->GetObject<Switch>()->GetPrograms(), ofRateControl);
    }
    for (const Ptr<Port>& port : fabric.GetPorts())
    {
        if (const JobControl* control = JobControl::Of(*port);
            control != nullptr && !control->RankPhase(1, 0, 0))
        {
            RefuseInFlow(*control);
        }
        if (const EgressScheduler& scheduler = port->GetScheduler();
            typeid(scheduler) != typeid(EtsScheduler) &&
            typeid(scheduler) != typeid(HeaderShareScheduler) &&
            typeid(scheduler) != typeid(StrictPriorityScheduler))
        {
            RefuseInFlow(scheduler);
        }
        if (port->GetLink()->GetLossRate() > 0)
        {
            throw SetupError(
                "the fidelity flow cannot model a link's LossRate; use hybrid or packet");
        }
    }
}

} // namespace

Ptr<Object>
UseFidelity(const Fabric& fabric, Fidelity fidelity)
{
    const NodeContainer& nodes = fabric.GetNodes();
    if (nodes.GetN() > 0 && Coordinator::Of(nodes.Get(0)))
    {
        throw SetupError("a fabric's fidelity is chosen only once");
    }
    if (fidelity == Fidelity::PACKET || nodes.GetN() == 0)
    {
        return nullptr;
    }
    if (Processes::GetCount() > 1)
    {
        throw SetupError("the fidelity ",
                         ToString(fidelity),
                         " runs in one process; MPI needs packet");
    }
    if (fidelity == Fidelity::FLOW)
    {
        CheckFluidsSuffice(fabric);
    }
    Threads::Confine("the fidelity " + ToString(fidelity));
    // The hosts run in one order of time. Switches keep their partitions, where packets are cheap.
    Ptr<Node> home;
    for (auto host = fabric.GetHosts().Begin(); host != fabric.GetHosts().End(); ++host)
    {
        if ((*host)->GetNDevices() > 0)
        {
            home = home ? home : *host;
            TieHosts(home, *host, "a fast fidelity");
        }
    }
    const auto coordinator = CreateObject<Coordinator>(fidelity, home ? home : nodes.Get(0));
    nodes.Get(0)->AggregateObject(coordinator);
    for (auto host = fabric.GetHosts().Begin(); host != fabric.GetHosts().End(); ++host)
    {
        if ((*host)->GetObject<Transport>())
        {
            throw SetupError("the fidelity must be chosen before flows and jobs are installed");
        }
        const auto transport = CreateObject<FluidTransport>();
        transport->SetCoordinator(coordinator);
        Transport::Install(*host, transport);
    }
    fabric.GetWatch().GetRerouteTrace().ConnectWithoutContext(
        MakeCallback(&Coordinator::OnFabricChange, PeekPointer(coordinator)));
    return coordinator;
}

} // namespace ns3::rdma
