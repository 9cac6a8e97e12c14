// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-fluid-fabric.h"

#include "rdma-footprint.h"

#include "ns3/node-list.h"
#include "ns3/rdma-job-control.h"
#include "ns3/rdma-link.h"
#include "ns3/rdma-multipath-balancers.h"
#include "ns3/rdma-nic-core.h"
#include "ns3/rdma-nv-switch.h"
#include "ns3/rdma-port.h"
#include "ns3/rdma-routing-table.h"
#include "ns3/uinteger.h"

#include <map>

namespace ns3::rdma
{

namespace
{

bool
SpreadsEvenly(const LoadBalancer& balancer)
{
    return typeid(balancer) == typeid(PacketSpray) || typeid(balancer) == typeid(AdaptiveRouting);
}

PriorityMask
GetStrictPriorities(const EgressScheduler& scheduler)
{
    UintegerValue mask(typeid(scheduler) == typeid(StrictPriorityScheduler) ? UINT8_MAX : 0);
    if (dynamic_cast<const EtsScheduler*>(&scheduler) != nullptr)
    {
        scheduler.GetAttribute("StrictPriorities", mask);
    }
    return mask.Get();
}

/// @return The rate of the narrowest link between switches from a port on, as a mean over paths.
double
GetWidth(const Port& port, uint32_t destination, std::map<const Switch*, double>& known)
{
    const auto* device = dynamic_cast<const Switch*>(port.GetPeer().GetOwner());
    if (device == nullptr)
    {
        return INFINITY;
    }
    // The first value ends a loop in routes that are being repaired.
    const auto [entry, isNew] = known.try_emplace(device, 1);
    if (isNew)
    {
        const std::vector<uint32_t> ports = device->GetRoutes().Peek(destination);
        double mean = 0;
        for (const uint32_t index : ports)
        {
            mean += GetWidth(*device->GetPorts()[index], destination, known) /
                    static_cast<double>(ports.size());
        }
        entry->second = std::max(1.0, mean);
    }
    return std::min(static_cast<double>(port.GetBitRate()), entry->second);
}

/// @return The ports by which a switch sends a connection's data on, with their shares of it.
std::vector<std::pair<const Port*, double>>
ListNextHops(const Switch& device,
             const Frame& frame,
             bool splits,
             std::map<const Switch*, double>* widths,
             Trail& trail)
{
    const std::vector<uint32_t> ports = device.GetRoutes().Peek(frame.destination);
    const LoadBalancer& balancer = device.GetLoadBalancer();
    if (const std::optional<uint32_t> port =
            ports.size() == 1 ? ports.front()
            : ports.empty() || splits
                ? std::nullopt
                : balancer.Predict(frame, {ports.data(), static_cast<uint32_t>(ports.size())}))
    {
        return {{PeekPointer(device.GetPorts()[*port]), 1}};
    }
    trail.isBroken = trail.isBroken || ports.empty();
    trail.isGuessed = trail.isGuessed || !SpreadsEvenly(balancer);
    // Short queues draw data to the faster links.
    const bool followsRates = typeid(balancer) == typeid(AdaptiveRouting);
    std::vector<std::pair<const Port*, double>> hops;
    double sum = 0;
    for (const uint32_t index : ports)
    {
        const Port* port = PeekPointer(device.GetPorts()[index]);
        const auto rate = static_cast<double>(port->GetBitRate());
        const double weight = followsRates ? rate
                              : widths != nullptr && !SpreadsEvenly(balancer)
                                  ? std::min(rate, GetWidth(*port, frame.destination, *widths))
                                  : 1;
        sum += hops.emplace_back(port, weight).second;
    }
    for (auto& hop : hops)
    {
        hop.second /= sum;
    }
    return hops;
}

} // namespace

bool
CanFollow(const LoadBalancer& balancer)
{
    const uint32_t port = 0;
    return SpreadsEvenly(balancer) || balancer.Predict(Frame{}, {&port, 1});
}

FluidFabric::FluidFabric(std::function<void(const Link&)> onChange)
    : m_onChange(std::move(onChange))
{
}

bool
FluidFabric::IsIdeal() const
{
    return !m_onChange;
}

std::optional<Trail>&
FluidFabric::GetTrailOf(const void* connection)
{
    return m_trails[connection];
}

FluidNetwork&
FluidFabric::GetNetwork()
{
    return m_network;
}

FluidNetwork&
FluidFabric::GetEmptyNetwork()
{
    return m_emptyNetwork;
}

uint32_t
FluidFabric::Find(const Port& port)
{
    const auto [entry, isNew] = m_numbers.try_emplace(&port, m_links.size());
    if (isNew)
    {
        const bool isNvLink = dynamic_cast<const NvSwitch*>(port.GetOwner()) != nullptr ||
                              dynamic_cast<const NvSwitch*>(port.GetPeer().GetOwner()) != nullptr;
        m_links.push_back({&port, 0, isNvLink});
        Read(entry->second);
        if (!IsIdeal() && !m_numbers.contains(&port.GetPeer()))
        {
            port.GetLink()->TraceConnectWithoutContext("Change",
                                                       MakeCallback(&FluidFabric::OnChange, this));
        }
    }
    return entry->second;
}

void
FluidFabric::OnChange(const Link& link)
{
    m_onChange(link);
}

void
FluidFabric::Read(uint32_t link)
{
    Entry& entry = m_links[link];
    const Port& port = *entry.port;
    const uint64_t rate = IsIdeal() ? port.GetBuiltRate() : port.GetBitRate();
    const double capacity =
        static_cast<double>(rate) / 8 / static_cast<double>(GetTicksPerSecond());
    if (std::exchange(entry.capacity, capacity) == capacity)
    {
        return;
    }
    LinkRules rules{capacity,
                    GetStrictPriorities(port.GetScheduler()),
                    JobControl::Of(port) != nullptr,
                    !entry.isNvLink};
    m_network.SetLink(link, rules);
    rules.isCongestible = !entry.isNvLink && port.GetSource() == nullptr;
    if (IsIdeal() && port.GetSource() == nullptr && port.GetPeer().GetSource() == nullptr)
    {
        constexpr double AMPLE = 1e6;
        rules.capacity *= AMPLE;
    }
    m_emptyNetwork.SetLink(link, rules);
}

void
FluidFabric::Refresh()
{
    ++m_epoch;
    for (uint32_t link = 0; link < m_links.size(); ++link)
    {
        Read(link);
    }
}

// As PortHome does, but the ports are busy with fluids.
const Port&
FluidFabric::ChoosePort(const Nic& nic, uint32_t destination, uint32_t number, bool isStripe)
{
    const PortChooser& chooser = nic.GetPortChooser();
    const PortChooser::Way way = chooser.FindWayToTry(destination);
    if (const PortChooser::Way built = chooser.FindBuiltWay(destination);
        isStripe && !built.IsEmpty() && way.Has(built.Get(number)))
    {
        return built.Get(number).GetPort();
    }
    const auto getLoad = [this](const Port& port) {
        return static_cast<double>(m_network.CountFluids(Find(port))) /
               static_cast<double>(port.GetBitRate());
    };
    const Port* least = &way.Get(number).GetPort();
    for (uint32_t i = 1; !isStripe && i < way.ports.size; ++i)
    {
        const Port& other = way.Get(number + i).GetPort();
        least = getLoad(other) < getLoad(*least) ? &other : least;
    }
    return *least;
}

FluidFabric::Front
FluidFabric::Cross(const Front& front,
                   const Frame& frame,
                   bool splits,
                   Widths* widths,
                   Trail& trail)
{
    std::map<uint32_t, std::pair<const Switch*, double>> reached; // By node, for a fixed order.
    for (const auto& [port, share] : front)
    {
        const uint32_t link = Find(*port);
        trail.hops.push_back({link, share});
        trail.delay += share * static_cast<double>(port->GetDelay());
        const double ticksPerByte = share / m_links[link].capacity;
        trail.ticksPerByte += ticksPerByte;
        trail.slowestTicksPerByte = std::max(trail.slowestTicksPerByte, ticksPerByte);
        trail.isBroken = trail.isBroken || !port->IsLinkUp();
        trail.isLossy = trail.isLossy || port->GetLink()->GetLossRate() > 0;
        if (const auto* device = dynamic_cast<const Switch*>(port->GetPeer().GetOwner()))
        {
            auto& entry = reached[port->GetPeer().GetNode()->GetId()];
            entry = {device, entry.second + share};
        }
    }

    Front next;
    for (const auto& [node, entry] : reached)
    {
        const auto& [device, share] = entry;
        const std::vector<Ptr<SwitchProgram>>& programs = device->GetPrograms().GetAll();
        const bool steers = std::any_of(
            programs.begin(),
            programs.end() - 1,
            [](const Ptr<SwitchProgram>& program) { return program->SplitsConnections(); });
        for (const auto& [port, part] :
             ListNextHops(*device, frame, splits || steers, widths, trail))
        {
            next.emplace_back(port, share * part);
        }
    }
    return next;
}

Trail
FluidFabric::FindTrail(const Nic& nic, const FrameFields& header, uint32_t number, bool isStripe)
{
    Trail trail;
    const PortChooser& chooser = nic.GetPortChooser();
    trail.isBroken = chooser.FindWay(header.destination).IsEmpty();
    if (chooser.FindWayToTry(header.destination).IsEmpty())
    {
        trail.topRate = 1;
        return trail;
    }
    const Port& first = ChoosePort(nic, header.destination, number, isStripe);
    trail.format = first.GetWire();
    trail.mtu = first.GetMtu();
    trail.topRate = GetCapacity(Find(first));
    bool splits = false;
    bool learns = false;
    if (!chooser.IsNvLink(first))
    {
        trail.sender = &nic.GetCore();
        trail.extraBytes = nic.GetExtraHeaderBytes();
        trail.receiverLatency =
            NodeList::GetNode(header.destination)->GetObject<Nic>()->GetLatency().GetTimeStep();
        splits = nic.GetPrograms().Any(&NodeProgram::SplitsConnections);
        learns = nic.GetPrograms().Any(&NodeProgram::AvoidsSlowPaths);
    }
    // Routes may loop while they are repaired.
    constexpr int MOST_LINKS = 255;
    Front front{{&first, 1}};
    Widths widths;
    for (int links = 0; !front.empty() && links < MOST_LINKS; ++links)
    {
        front = Cross(front, {header, {}}, splits, learns ? &widths : nullptr, trail);
    }
    trail.isBroken = trail.isBroken || !front.empty();
    return trail;
}

uint32_t
FluidFabric::GetEpoch() const
{
    return m_epoch;
}

const Port&
FluidFabric::GetPort(uint32_t link) const
{
    return *m_links[link].port;
}

double
FluidFabric::GetCapacity(uint32_t link) const
{
    return m_links[link].capacity;
}

bool
FluidFabric::IsNvLink(uint32_t link) const
{
    return m_links[link].isNvLink;
}

void
FluidFabric::AddTraffic(const Footprint& footprint, double share)
{
    for (const Footprint::Mark& mark : footprint.marks)
    {
        Entry& entry = m_links[mark.link];
        entry.traffic.bytes += mark.bytes * share;
        entry.traffic.ticks += mark.bytes * share / entry.capacity;
    }
}

FluidTraffic
FluidFabric::GetTraffic(const Port& port) const
{
    const auto entry = m_numbers.find(&port);
    return entry != m_numbers.end() ? m_links[entry->second].traffic : FluidTraffic{};
}

} // namespace ns3::rdma
