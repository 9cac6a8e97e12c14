// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-ideal-time.h"

#include "ns3/rdma-fabric-watch.h"
#include "ns3/rdma-outline.h"
#include "ns3/rdma-port-chooser.h"
#include "ns3/rdma-setup-error.h"
#include "ns3/rdma-transport.h"
#include "ns3/rdma-wire-sizes.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <numeric>
#include <optional>
#include <set>
#include <utility>
#include <vector>

namespace ns3::rdma
{

namespace
{

/// All that a lone flow's time depends on in a route.
struct Route
{
    std::vector<uint64_t> rates;
    Tick delay{0};
    bool lossy{false};
    bool splits{false};    ///< A flow may take several routes at once.
    uint64_t lastRates{0}; ///< Of all the last links that its first link leads to.

    bool IsNoSlowerThan(const Route& other) const
    {
        return delay <= other.delay && lastRates >= other.lastRates && (lossy || !other.lossy) &&
               std::equal(rates.begin(),
                          rates.end(),
                          other.rates.begin(),
                          other.rates.end(),
                          std::greater_equal<>());
    }
};

/// Keeps only the routes that are the fastest for some size of flow.
void
AddRoute(std::vector<Route>& routes, const Route& route)
{
    if (std::any_of(routes.begin(), routes.end(), [&](const Route& known) {
            return known.IsNoSlowerThan(route);
        }))
    {
        return;
    }
    routes.erase(std::remove_if(routes.begin(),
                                routes.end(),
                                [&](const Route& known) { return route.IsNoSlowerThan(known); }),
                 routes.end());
    // Their number can grow exponentially. Past a limit, the best of two is still a lower bound.
    constexpr std::size_t MAX_ROUTES = 64;
    const auto merged = std::find_if(routes.rbegin(), routes.rend(), [&](const Route& known) {
        return known.rates.size() == route.rates.size();
    });
    if (routes.size() < MAX_ROUTES || merged == routes.rend())
    {
        routes.push_back(route);
        return;
    }
    merged->delay = std::min(merged->delay, route.delay);
    merged->lossy = merged->lossy || route.lossy;
    merged->lastRates = std::max(merged->lastRates, route.lastRates);
    for (std::size_t i = 0; i < route.rates.size(); ++i)
    {
        merged->rates[i] = std::max(merged->rates[i], route.rates[i]);
    }
}

uint64_t
GetBestRate(const Link& link)
{
    uint64_t best = link.GetBitRate();
    for (const PastRate& past : link.GetPastRates())
    {
        best = std::max(best, past.bitsPerSecond);
    }
    return best;
}

void
Extend(Route& route, const Link& link)
{
    route.rates.push_back(GetBestRate(link));
    route.delay += link.GetDelayTicks();
    route.lossy = route.lossy || link.HasBeenFaulty();
}

/// Follows the routing tables from one port, one link further at each turn.
std::vector<Route>
FindRoutes(const LinkEnd& first, const Outline& destination, bool allAlike)
{
    struct Reached
    {
        const Outline* node;
        std::vector<Route> routes;
    };

    Route start;
    Extend(start, first.GetLink());
    const Outline& neighbour = first.GetPeer().GetNode();
    std::map<uint32_t, Reached> layer{{neighbour.GetId(), {&neighbour, {start}}}};
    std::vector<Route> routes;
    std::set<const Link*> lastLinks;
    while (!layer.empty())
    {
        if (const auto arrived = layer.extract(destination.GetId()))
        {
            routes.insert(routes.end(),
                          arrived.mapped().routes.begin(),
                          arrived.mapped().routes.end());
        }
        std::map<uint32_t, Reached> next;
        for (const auto& [id, reached] : layer)
        {
            const Outline& node = *reached.node;
            const bool splits =
                Switch::Like(node)->GetPrograms().Any(&NodeProgram::SplitsConnections);
            std::vector<uint32_t> ports = Switch::PeekRoutes(node, destination.GetId());
            ports.resize(allAlike && !ports.empty() ? 1 : ports.size());
            for (const uint32_t index : ports)
            {
                const LinkEnd& end = *node.GetEnds()[index];
                Reached& further = next[end.GetPeer().GetNode().GetId()];
                further.node = &end.GetPeer().GetNode();
                if (further.node == &destination)
                {
                    lastLinks.insert(&end.GetLink());
                }
                for (Route route : reached.routes)
                {
                    Extend(route, end.GetLink());
                    route.splits = route.splits || splits;
                    AddRoute(further.routes, route);
                }
            }
        }
        layer = std::move(next);
    }
    uint64_t lastRates = 0;
    for (const Link* link : lastLinks)
    {
        lastRates += GetBestRate(*link);
    }
    for (Route& route : routes)
    {
        // Of links that are all alike only one was followed, and any of the host's may be another.
        route.lastRates = allAlike ? lastRates * destination.GetEnds().size() : lastRates;
    }
    return routes;
}

/// Packets on a chain of store-and-forward links, with propagation left out.
class Pipeline
{
  public:
    /// @param step If positive, each packet's time on a link is rounded down to a multiple of it.
    Pipeline(const std::vector<uint64_t>& rates, long double ticksPerSecond, Tick step)
        : m_rates(rates),
          m_ticksPerSecond(ticksPerSecond),
          m_step(step),
          m_done(rates.size(), 0)
    {
    }

    /**
     * Sends equal packets after the earlier ones. The last leaves link j once the earlier ones have
     * left some link i, one packet has crossed i to j, and the rest have crossed the slowest of
     * those.
     */
    void Send(uint32_t bytes, uint64_t count)
    {
        for (std::size_t j = m_done.size(); count > 0 && j-- > 0;)
        {
            long double sum = 0;
            long double slowest = 0;
            long double done = 0;
            for (std::size_t i = j + 1; i-- > 0;)
            {
                sum += GetTime(m_rates[i], bytes);
                slowest = std::max(slowest, GetTime(m_rates[i], bytes));
                done = std::max(done, m_done[i] + sum + slowest * (count - 1));
            }
            m_done[j] = done;
        }
    }

    /// Holds the first link with one frame that goes no further.
    void Delay(uint32_t bytes)
    {
        m_done.assign(m_done.size(), GetTime(m_rates.front(), bytes));
    }

    /// @return When the last packet has left the last link.
    long double GetEnd() const
    {
        return m_done.back();
    }

    /// @return The time of one packet over all links.
    long double GetCrossing(uint32_t bytes) const
    {
        return std::accumulate(
            m_rates.begin(),
            m_rates.end(),
            0.0L,
            [&](long double sum, uint64_t rate) { return sum + GetTime(rate, bytes); });
    }

    /// @return The time of one packet on the slowest link.
    long double GetSlowest(uint32_t bytes) const
    {
        return GetTime(*std::min_element(m_rates.begin(), m_rates.end()), bytes);
    }

    /// @return The first link, and one with this rate in place of the last.
    Pipeline GetEnds(uint64_t lastRate) const
    {
        return {m_rates.size() > 1 ? std::vector{m_rates.front(), lastRate} : m_rates,
                m_ticksPerSecond,
                m_step};
    }

  private:
    long double GetTime(uint64_t rate, uint32_t bytes) const
    {
        const long double exact = 8 * m_ticksPerSecond * bytes / rate;
        return m_step > 0 ? std::floor(exact / m_step) * m_step : exact;
    }

    std::vector<uint64_t> m_rates;
    long double m_ticksPerSecond;
    Tick m_step;
    std::vector<long double> m_done; ///< When each link has sent all packets so far.
};

/// @param back The routes against the direction of the data.
long double
GetNetworkTicks(const WirePlan& plan,
                const std::vector<Route>& routes,
                const std::vector<Route>& back,
                Tick step)
{
    // Frames may take other routes than the data, so each gets its own fastest.
    const auto getFastest = [&, ticksPerSecond = GetTicksPerSecond()](const std::vector<Route>& way,
                                                                      const auto& getTicks) {
        long double least = INFINITY;
        for (const Route& route : way)
        {
            least = std::min(least,
                             getTicks(Pipeline(route.rates, ticksPerSecond, step), route) +
                                 route.delay);
        }
        return least;
    };
    const auto getCrossing = [&](const std::vector<Route>& way, uint32_t bytes) {
        return bytes > 0 ? getFastest(way,
                                      [&](const Pipeline& path, const Route&) {
                                          return path.GetCrossing(bytes);
                                      })
                         : 0;
    };
    // Side by side, the links between the ends may carry any rate, and then only delay the data.
    // The last links are at best one with the sum of their rates.
    const bool splits =
        std::any_of(routes.begin(), routes.end(), [](const Route& route) { return route.splits; });
    const auto getArrival = [&](bool ofLast) {
        return getFastest(routes, [&](const Pipeline& whole, const Route& route) {
            Pipeline path = splits ? whole.GetEnds(route.lastRates) : whole;
            const uint32_t shortest = std::min(plan.lastBytes, plan.middleBytes);
            path.Delay(plan.leadingAckBytes);
            path.Send(plan.firstBytes, plan.packets > 1 ? 1 : 0);
            path.Send(plan.middleBytes, plan.packets > 2 ? plan.packets - 2 : 0);
            path.Send(plan.lastBytes, ofLast ? 1 : 0);
            const long double between =
                splits ? whole.GetCrossing(shortest) -
                             whole.GetEnds(route.rates.back()).GetCrossing(shortest)
                       : 0;
            return std::max(path.GetEnd() + between,
                            ofLast ? whole.GetCrossing(plan.lastBytes) : 0);
        });
    };

    long double ticks = getArrival(true) + getCrossing(back, plan.ackBytes);
    // A short last packet arrives on the heels of the one before, and may queue behind its ACK.
    if (plan.previousIsAcked && !splits &&
        std::none_of(routes.begin(), routes.end(), [](const Route& route) { return route.lossy; }))
    {
        ticks =
            std::max(ticks,
                     getArrival(false) + getFastest(back, [&](const Pipeline& path, const Route&) {
                         return path.GetCrossing(plan.ackBytes) + path.GetSlowest(plan.ackBytes);
                     }));
    }
    // They go to and fro, and the last one comes to where the data starts.
    for (std::size_t i = 0; i < plan.crossings.size(); ++i)
    {
        ticks +=
            getCrossing((plan.crossings.size() - i) % 2 == 1 ? back : routes, plan.crossings[i]);
    }
    return ticks;
}

std::vector<Route>
ListRoutes(const Fabric& fabric,
           const Outline& from,
           const Outline& to,
           bool byNvLink,
           const FabricInfo& info)
{
    const bool allAlike = !byNvLink && fabric.IsUniform() && info.shortestPaths;
    const Nic& nic = *from.GetLike<Nic>();
    std::vector<uint32_t> firstPorts;
    if (from.IsBuilt())
    {
        const PortSet ports = byNvLink ? nic.GetPortChooser().FindWay(to.GetId()).ports
                                       : nic.GetRoutes().Lookup(to.GetId());
        firstPorts.assign(ports.begin(), ports.end());
    }
    else
    {
        firstPorts = from.FindRoutes(to.GetId());
    }
    std::vector<Route> routes;
    for (const uint32_t index : firstPorts)
    {
        const LinkEnd& first = *(byNvLink ? from.GetNvLinkEnds() : from.GetEnds())[index];
        for (Route& route : FindRoutes(first, to, allAlike))
        {
            // The one that stands for all may be sound where others are not.
            route.lossy = route.lossy || (allAlike && fabric.GetWatch().HasHadFault());
            route.splits = route.splits ||
                           (!byNvLink && nic.GetPrograms().Any(&NodeProgram::SplitsConnections));
            AddRoute(routes, route);
        }
    }
    return routes;
}

/// Where all links are alike, a route is known by its length, and by whether its sender sprays.
using KnownRoutes = std::map<std::pair<uint32_t, bool>, std::vector<Route>>;

std::vector<Route>
RecallRoutes(const Fabric& fabric,
             const Outline& sender,
             const Outline& receiver,
             const FabricInfo& info,
             KnownRoutes& known)
{
    const Nic& nic = *sender.GetLike<Nic>();
    const std::optional<uint32_t> links =
        sender.IsBuilt() ? nic.GetRoutes().FindDistanceFromGateway(receiver.GetId()) : std::nullopt;
    if (!links || !fabric.IsUniform() || !info.shortestPaths || info.multiPort ||
        fabric.GetWatch().HasHadFault())
    {
        return ListRoutes(fabric, sender, receiver, false, info);
    }
    const auto [routes, isNew] =
        known.try_emplace({*links, nic.GetPrograms().Any(&NodeProgram::SplitsConnections)});
    return isNew ? routes->second = ListRoutes(fabric, sender, receiver, false, info)
                 : routes->second;
}

Tick
FindIdealTicks(const Fabric& fabric, const Flow& flow, KnownRoutes& known)
{
    const Outline& sender = Outline::Of(fabric.GetHost(flow.source));
    const Outline& receiver = Outline::Of(fabric.GetHost(flow.destination));
    // The process of a READ may have built only its receiver, whose NIC then has the same settings.
    const Ptr<Nic> nic = fabric.GetNic(sender.IsBuilt() ? flow.source : flow.destination);
    const uint32_t peer = (sender.IsBuilt() ? receiver : sender).GetId();
    const FabricInfo& info = nic->GetFabricInfo();
    const Ptr<Transport> transport = Transport::Of(nic->GetNode(), flow.transport);
    const bool byNvLink = transport->TakesNvLink(peer);
    const std::vector<Route> routes = byNvLink
                                          ? ListRoutes(fabric, sender, receiver, true, info)
                                          : RecallRoutes(fabric, sender, receiver, info, known);
    // Shortest paths are the same in both directions.
    const std::vector<Route> back =
        byNvLink || info.shortestPaths ? routes : ListRoutes(fabric, receiver, sender, false, info);
    if (routes.empty() || back.empty() || flow.source == flow.destination)
    {
        return NEVER;
    }
    WirePlan plan = transport->Plan(peer, flow.verb, flow.bytes);
    if ((byNvLink ? sender.GetNvLinkEnds() : sender.GetEnds()).size() > 1)
    {
        plan.leadingAckBytes = 0;
    }
    const long double ticks =
        GetNetworkTicks(plan, routes, back, byNvLink ? 0 : nic->GetPorts().front()->GetTimeStep()) +
        plan.hostTime.GetTimeStep();
    return std::llround(std::min<long double>(ticks, Days(MAX_RUN_DAYS).GetTimeStep() + 1));
}

std::optional<Time>
ToIdealTime(const Flow& flow, Tick ticks)
{
    if (ticks == NEVER)
    {
        return std::nullopt;
    }
    if (ticks > Days(MAX_RUN_DAYS).GetTimeStep())
    {
        throw SetupError("a flow of ",
                         flow.bytes,
                         " bytes from host ",
                         flow.source,
                         " to host ",
                         flow.destination,
                         " needs more than the limit of ",
                         MAX_RUN_DAYS,
                         " days");
    }
    return TimeStep(ticks);
}

} // namespace

Tick
FindIdealTicks(const Fabric& fabric, const Flow& flow)
{
    KnownRoutes none;
    return FindIdealTicks(fabric, flow, none);
}

std::optional<Time>
GetIdealTime(const Fabric& fabric, const Flow& flow)
{
    return ToIdealTime(flow, FindIdealTicks(fabric, flow));
}

std::vector<std::optional<Time>>
GetIdealTimes(const Fabric& fabric, const std::vector<Flow>& flows)
{
    KnownRoutes known;
    const std::vector<Tick> ticks = Outline::AskEach(
        flows.size(),
        [&](std::size_t i) { return &Outline::Of(fabric.GetHost(flows[i].source)); },
        [&](std::size_t i) { return FindIdealTicks(fabric, flows[i], known); });
    std::vector<std::optional<Time>> times(flows.size());
    std::transform(flows.begin(), flows.end(), ticks.begin(), times.begin(), ToIdealTime);
    return times;
}

} // namespace ns3::rdma
