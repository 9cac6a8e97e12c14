// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-fluid-fabric.h"

#include "rdma-footprint.h"

#include "ns3/node-list.h"
#include "ns3/rdma-job-control.h"
#include "ns3/rdma-multipath-balancers.h"
#include "ns3/rdma-nic-core.h"
#include "ns3/rdma-outline.h"
#include "ns3/rdma-port.h"
#include "ns3/rdma-switch.h"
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
GetWidth(const LinkEnd& end, uint32_t destination, std::map<const Outline*, double>& known)
{
    const Outline& node = end.GetPeer().GetNode();
    if (Switch::Like(node) == nullptr)
    {
        return INFINITY;
    }
    // The first value ends a loop in routes that are being repaired.
    const auto [entry, isNew] = known.try_emplace(&node, 1);
    if (isNew)
    {
        const std::vector<uint32_t> ports = Switch::PeekRoutes(node, destination);
        double mean = 0;
        for (const uint32_t index : ports)
        {
            mean += GetWidth(*node.GetEnds()[index], destination, known) /
                    static_cast<double>(ports.size());
        }
        entry->second = std::max(1.0, mean);
    }
    return std::min(static_cast<double>(end.GetLink().GetBitRate()), entry->second);
}

/// @return The ports by which a switch sends a connection's data on, with their shares of it.
std::vector<std::pair<const LinkEnd*, double>>
ListNextHops(const Outline& node,
             const Frame& frame,
             bool splits,
             std::map<const Outline*, double>* widths,
             Trail& trail)
{
    const std::vector<uint32_t> ports = Switch::PeekRoutes(node, frame.destination);
    const LoadBalancer& balancer = Switch::Like(node)->GetLoadBalancer();
    const auto predict = [&] {
        return balancer.Predict(frame, {ports.data(), static_cast<uint32_t>(ports.size())});
    };
    if (const std::optional<uint32_t> port = ports.size() == 1         ? ports.front()
                                             : ports.empty() || splits ? std::nullopt
                                                                       : node.Ask(predict))
    {
        return {{node.GetEnds()[*port], 1}};
    }
    trail.isBroken = trail.isBroken || ports.empty();
    trail.isGuessed = trail.isGuessed || !SpreadsEvenly(balancer);
    // Short queues draw data to the faster links.
    const bool followsRates = typeid(balancer) == typeid(AdaptiveRouting);
    std::vector<std::pair<const LinkEnd*, double>> hops;
    double sum = 0;
    for (const uint32_t index : ports)
    {
        const LinkEnd* end = node.GetEnds()[index];
        const auto rate = static_cast<double>(end->GetLink().GetBitRate());
        const double weight = followsRates ? rate
                              : widths != nullptr && !SpreadsEvenly(balancer)
                                  ? std::min(rate, GetWidth(*end, frame.destination, *widths))
                                  : 1;
        sum += hops.emplace_back(end, weight).second;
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

std::vector<Trail>&
FluidFabric::GetTrailsOf(uint64_t key)
{
    return m_trails[key];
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
FluidFabric::Find(const LinkEnd& end)
{
    const auto [entry, isNew] = m_numbers.try_emplace(&end, m_links.size());
    if (isNew)
    {
        m_links.push_back({&end, 0, end.GetLink().IsNvLink()});
        Read(entry->second);
        if (!IsIdeal() && !m_numbers.contains(&end.GetPeer()))
        {
            end.GetLink().TraceConnectWithoutContext("Change",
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
    const LinkEnd& end = *entry.end;
    const uint64_t rate = IsIdeal() ? end.GetLink().GetBuiltRate() : end.GetLink().GetBitRate();
    const double capacity =
        static_cast<double>(rate) / 8 / static_cast<double>(GetTicksPerSecond());
    if (std::exchange(entry.capacity, capacity) == capacity)
    {
        return;
    }
    LinkRules rules = end.GetNode().Ask([&] {
        return LinkRules{capacity,
                         GetStrictPriorities(end.GetPort()->GetScheduler()),
                         JobControl::Of(*end.GetPort()) != nullptr,
                         !entry.isNvLink};
    });
    m_network.SetLink(link, rules);
    const bool isOfSwitch = Switch::Like(end.GetNode()) != nullptr;
    rules.isCongestible = !entry.isNvLink && isOfSwitch;
    if (IsIdeal() && isOfSwitch && Switch::Like(end.GetPeer().GetNode()) != nullptr)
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
        return static_cast<double>(m_network.CountFluids(Find(port.GetEnd()))) /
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
    std::map<uint32_t, std::pair<const Outline*, double>> reached; // By node, for a fixed order.
    for (const auto& [end, share] : front)
    {
        const uint32_t link = Find(*end);
        trail.hops.push_back({link, share});
        trail.delay += share * static_cast<double>(end->GetLink().GetDelayTicks());
        const double ticksPerByte = share / m_links[link].capacity;
        trail.ticksPerByte += ticksPerByte;
        trail.slowestTicksPerByte = std::max(trail.slowestTicksPerByte, ticksPerByte);
        trail.isBroken = trail.isBroken || !end->GetLink().IsUp();
        trail.isLossy = trail.isLossy || end->GetLink().GetLossRate() > 0;
        if (const Outline& node = end->GetPeer().GetNode(); Switch::Like(node) != nullptr)
        {
            auto& entry = reached[node.GetId()];
            entry = {&node, entry.second + share};
        }
    }
    Front next;
    for (const auto& [id, entry] : reached)
    {
        const auto& [node, share] = entry;
        const std::vector<Ptr<SwitchProgram>>& programs =
            Switch::Like(*node)->GetPrograms().GetAll();
        const bool steers = std::any_of(
            programs.begin(),
            programs.end() - 1,
            [](const Ptr<SwitchProgram>& program) { return program->SplitsConnections(); });
        for (const auto& [end, part] : ListNextHops(*node, frame, splits || steers, widths, trail))
        {
            next.emplace_back(end, share * part);
        }
    }
    return next;
}

FluidFabric::Departure
FluidFabric::Depart(const Nic& nic, uint32_t destination, uint32_t number, bool isStripe)
{
    const PortChooser& chooser = nic.GetPortChooser();
    const bool isBroken = chooser.FindWay(destination).IsEmpty();
    if (chooser.FindWayToTry(destination).IsEmpty())
    {
        return {isBroken};
    }
    const Port& port = ChoosePort(nic, destination, number, isStripe);
    return {isBroken,
            port.GetIndex(),
            chooser.IsNvLink(port),
            port.GetWire(),
            port.GetMtu(),
            nic.GetExtraHeaderBytes()};
}

Trail
FluidFabric::FindTrail(const FrameFields& header, uint32_t number, bool isStripe)
{
    const Outline& host = Outline::Of(NodeList::GetNode(header.source));
    const Nic& nic = *host.GetLike<Nic>();
    const Departure departure =
        host.Ask([&] { return Depart(nic, header.destination, number, isStripe); });
    Trail trail;
    trail.isBroken = departure.isBroken;
    if (!departure.port)
    {
        trail.topRate = 1;
        return trail;
    }
    const LinkEnd& first =
        *(departure.isNvLink ? host.GetNvLinkEnds() : host.GetEnds())[*departure.port];
    trail.format = departure.format;
    trail.mtu = departure.mtu;
    trail.topRate = GetCapacity(Find(first));
    bool splits = false;
    bool learns = false;
    if (!departure.isNvLink)
    {
        trail.sender = &nic.GetCore();
        trail.source = header.source;
        trail.extraBytes = departure.extraBytes;
        const Outline& receiver = Outline::Of(NodeList::GetNode(header.destination));
        trail.receiverLatency = receiver.GetLike<Nic>()->GetLatency().GetTimeStep();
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

const LinkEnd&
FluidFabric::GetEnd(uint32_t link) const
{
    return *m_links[link].end;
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
    const auto entry = m_numbers.find(&port.GetEnd());
    return entry != m_numbers.end() ? m_links[entry->second].traffic : FluidTraffic{};
}

} // namespace ns3::rdma
