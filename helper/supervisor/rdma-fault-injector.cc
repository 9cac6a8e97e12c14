// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-fault-injector.h"

#include "ns3/boolean.h"
#include "ns3/double.h"
#include "ns3/rdma-fabric-watch.h"
#include "ns3/rdma-gpu.h"
#include "ns3/rdma-link.h"
#include "ns3/rdma-outline.h"
#include "ns3/rdma-setup-error.h"
#include "ns3/rdma-switch.h"
#include "ns3/string.h"

#include <algorithm>
#include <vector>

namespace ns3::rdma
{

Fault
Fault::SlowGpu(const Time& at, uint32_t host, double factor)
{
    return {at, host, host, {}, {}, {}, {}, factor};
}

Fault
Fault::SetSwitchUp(const Time& at, uint32_t node, bool up)
{
    return {at, node, node, {}, up};
}

std::vector<Ptr<Link>>
FindLinks(const Fabric& fabric, const Fault& fault)
{
    std::vector<Ptr<Link>> links;
    if (fault.gpuSlowdown)
    {
        return links;
    }
    if (std::max(fault.a, fault.b) < fabric.GetNodes().GetN())
    {
        const Outline& a = Outline::Of(fabric.GetNodes().Get(fault.a));
        const Outline& b = Outline::Of(fabric.GetNodes().Get(fault.b));
        const bool isOfSwitch = fault.a == fault.b && a.GetLike<Switch>();
        for (const LinkEnd* end : a.ListAllEnds())
        {
            if (isOfSwitch || &end->GetPeer().GetNode() == &b)
            {
                links.emplace_back(&end->GetLink());
            }
        }
    }
    if (links.size() <= fault.link.value_or(0))
    {
        throw SetupError("nodes ",
                         fault.a,
                         " and ",
                         fault.b,
                         " have ",
                         links.size(),
                         " links between them, so a fault names one that does not exist");
    }
    return fault.link ? std::vector{links[*fault.link]} : links;
}

namespace
{

void
Apply(const Fault& fault, Link& link, std::set<std::pair<uint32_t, uint32_t>>& outages)
{
    if (fault.up)
    {
        const std::pair<uint32_t, uint32_t> nodes = std::minmax(fault.a, fault.b);
        *fault.up ? void(outages.erase(nodes)) : void(outages.insert(nodes));
        link.SetAttribute("Up", BooleanValue(outages.empty()));
    }
    if (fault.rate)
    {
        link.SetAttribute("DataRate", DataRateValue(*fault.rate));
    }
    if (fault.lossRate)
    {
        link.SetAttribute("LossRate", DoubleValue(*fault.lossRate));
    }
}

} // namespace

NS_OBJECT_ENSURE_REGISTERED(FaultInjector);

TypeId
FaultInjector::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::rdma::FaultInjector")
            .SetParent<Object>()
            .SetGroupName("GpuRdma")
            .AddConstructor<FaultInjector>()
            .AddAttribute("RerouteDelay",
                          "The time from a link going down or up until all routes reflect it. The "
                          "default is an assumption for a fabric with fast failure detection.",
                          StringValue("1ms"),
                          MakeTimeAccessor(&FaultInjector::m_rerouteDelay),
                          MakeTimeChecker(Time(0)));
    return tid;
}

void
FaultInjector::Schedule(const Fabric& fabric, const Fault& fault) const
{
    if (const std::optional<double> factor = fault.gpuSlowdown)
    {
        if (!(*factor >= 1 && *factor <= Gpu::MAX_SLOWDOWN))
        {
            throw SetupError("a slow GPU needs a factor from 1 to ",
                             Gpu::MAX_SLOWDOWN,
                             ", not ",
                             *factor);
        }
        Simulator::Schedule(fault.at - Simulator::Now(),
                            [factor, gpu = Gpu::Of(fabric.GetHost(fault.a))] {
                                gpu->SetAttribute("Slowdown", DoubleValue(*factor));
                            });
    }
    const std::vector<Ptr<Link>> links = FindLinks(fabric, fault);
    for (const Ptr<Link>& link : links)
    {
        // Headroom and credits were sized for the first rate.
        if (fault.rate && *fault.rate > link->GetDataRate())
        {
            throw SetupError("a fault cannot make the link between nodes ",
                             fault.a,
                             " and ",
                             fault.b,
                             " faster than its ",
                             link->GetDataRate().GetBitRate(),
                             " b/s");
        }
        Simulator::Schedule(fault.at - Simulator::Now(), [fault, link, outages = m_outages] {
            Apply(fault, *link, (*outages)[PeekPointer(link)]);
        });
    }
    if (fault.up)
    {
        fabric.GetWatch().RerouteAt(fault.at + m_rerouteDelay);
    }
}

} // namespace ns3::rdma
