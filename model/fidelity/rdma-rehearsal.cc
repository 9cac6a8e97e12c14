// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-rehearsal.h"

#include "rdma-fluid-connection.h"
#include "rdma-timetable.h"

#include "ns3/rdma-messenger.h"
#include "ns3/rdma-outline.h"
#include "ns3/rdma-switch-collective.h"

#include <boost/container/small_vector.hpp>
#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_map.hpp>
#include <deque>
#include <numeric>

namespace ns3::rdma
{

namespace
{

/// The stage of one rehearsal. It carries envelopes as a Courier does.
class Rehearsal : public Messenger::Stage
{
  public:
    Rehearsal(const CallSpec& spec, const std::vector<Messenger*>& messengers, FluidFabric& fabric);

    std::optional<Rehearsed> Run(const std::vector<Tick>& leads);

  private:
    struct Player
    {
        Ptr<Messenger> messenger;
        Ptr<Collective> collective;
        SerialResource copier{};
        std::optional<Tick> exit{};
    };

    struct Host
    {
        Ptr<Gpu> gpu;
        long double nextMessage{0};
    };

    struct Letter
    {
        Envelope envelope; ///< As its sender gave it.
        uint32_t sender;
        Tick earliest{0};
    };

    struct Line;

    /// The connections from one rank to the next.
    struct Way
    {
        uint32_t from;
        uint32_t to;
        std::size_t stripes;
        const Trail* longest;
        Host* host;
        Line* line;
        RingBuffer<Letter> letters{};
        Trail::Reports last{0, 0};
    };

    /// Ways that move in step: one alone, or all of a circuit.
    struct Line
    {
        std::size_t members{1};
        boost::container::small_vector<Way*, 1> ways{};
        std::size_t readyWays{0};
        std::optional<uint32_t> fluid{};
        double goal{0};
        double served{0};
        double contended{0};
        std::vector<LinkUse> uses{};
        Footprint footprint{};
    };

    /// How a place's envelopes for a peer leave. The ways are null within a host.
    struct Route
    {
        Traffic traffic;
        Way* first{nullptr};
        Way* second{nullptr}; ///< From a relay.
    };

    struct Event
    {
        enum Kind : uint8_t
        {
            ENTER,
            CHORE,
            RELAY,
            ARRIVE,
            COMPLETE,
        };

        Kind kind;
        Messenger::Chore chore;
        uint32_t rank;
        Messenger* messenger;
        Envelope envelope;
    };

    Tick GetNow() const override;
    void Defer(Messenger& messenger,
               Tick due,
               Messenger::Chore chore,
               const Envelope& message) override;
    void Send(uint32_t rank, const Envelope& envelope) override;

    Host& GetHost(uint32_t rank);
    Route& GetRoute(uint32_t rank, const Envelope& envelope);
    Way& GetWay(uint32_t from, uint32_t to, uint32_t circuit);
    void Schedule(Tick due, Event::Kind kind, uint32_t rank, const Envelope& envelope = {});
    void Post(Way& way, Letter letter);
    void Serve(Line& line);
    void OnServed(Line& line);
    void Report(Way& way, const Letter& letter, Tick served);
    void Handle(const Event& event);

    const Group& m_group;
    const RankDirectory& m_directory;
    FluidFabric& m_fabric;
    FluidNetwork& m_network;
    TracedCallback<const Transfer&> m_noTrace;
    boost::unordered_map<uint32_t, Host> m_hosts; ///< By node.
    std::vector<Player> m_players;                ///< By place.
    std::deque<Route> m_routes;
    boost::unordered_flat_map<uint64_t, Route*> m_routeOfKey;
    boost::unordered_map<std::tuple<uint32_t, uint32_t, uint32_t>, Way> m_ways;
    std::deque<Line> m_lines;
    std::map<std::pair<uint32_t, uint32_t>, Line*> m_circuits; ///< By number, and island or rail.
    std::vector<Line*> m_lineOfFluid;
    Timetable<Event> m_events;
    Tick m_now{0};
};

Rehearsal::Rehearsal(const CallSpec& spec,
                     const std::vector<Messenger*>& messengers,
                     FluidFabric& fabric)
    : m_group(*spec.group),
      m_directory(messengers.front()->GetCourier().GetDirectory()),
      m_fabric(fabric),
      m_network(fabric.GetEmptyNetwork()),
      m_players(m_group.GetSize())
{
    for (uint32_t place = 0; place < m_group.GetSize(); ++place)
    {
        const uint32_t rank = m_group.GetJobRank(place);
        Player& player = m_players[place];
        player.messenger = Create<Messenger>(*messengers[rank], *this, *GetHost(rank).gpu);
        player.collective = spec.algorithm->Fork();
        const auto onLeave = [this, &player] {
            player.exit = std::max(m_now, player.messenger->GetEmptyTime(0));
        };
        player.collective->Prepare({spec.call,
                                    spec.group,
                                    place,
                                    0,
                                    PeekPointer(player.messenger),
                                    &m_noTrace,
                                    onLeave,
                                    [] {},
                                    *spec.tuning});
    }
}

Tick
Rehearsal::GetNow() const
{
    return m_now;
}

void
Rehearsal::Defer(Messenger& messenger, Tick due, Messenger::Chore chore, const Envelope& message)
{
    m_events.Push(due, {Event::CHORE, chore, 0, &messenger, message});
}

void
Rehearsal::Schedule(Tick due, Event::Kind kind, uint32_t rank, const Envelope& envelope)
{
    m_events.Push(due, {kind, {}, rank, nullptr, envelope});
}

Rehearsal::Host&
Rehearsal::GetHost(uint32_t rank)
{
    const RankAddress& address = m_directory.ranks[rank];
    Host& host = m_hosts[address.node];
    host.gpu = host.gpu ? host.gpu : address.courier->GetGpu().CopyIdle();
    return host;
}

Rehearsal::Way&
Rehearsal::GetWay(uint32_t from, uint32_t to, uint32_t circuit)
{
    if (const auto known = m_ways.find({from, to, circuit}); known != m_ways.end())
    {
        return known->second;
    }
    Line* line = nullptr;
    double scale = 1;
    if (circuit != 0)
    {
        const uint32_t place = m_group.FindRank(from);
        const bool isRail = SwitchCollective::GetCircuit(circuit) == SwitchCollective::RAIL_SUM;
        Line*& shared =
            m_circuits[{circuit, isRail ? m_group.GetSlot(place) : m_group.GetIsland(place)}];
        line = shared = shared != nullptr
                            ? shared
                            : &m_lines.emplace_back(Line{isRail ? m_group.GetIslandCount()
                                                                : m_group.GetLargestIsland()});
        scale = GetCircuitScale(SwitchCollective::GetCircuit(circuit) + 1, m_group);
    }
    else
    {
        line = &m_lines.emplace_back();
    }
    const std::vector<const Trail*> trails =
        ListTrails(*m_directory.ranks[from].courier, to, circuit, m_fabric);
    const Trail* longest =
        *std::max_element(trails.begin(), trails.end(), [](const Trail* a, const Trail* b) {
            return a->GetAnswerTicks() < b->GetAnswerTicks();
        });
    Way& way = m_ways
                   .emplace(std::tuple(from, to, circuit),
                            Way{from, to, trails.size(), longest, &GetHost(from), line})
                   .first->second;
    line->ways.push_back(&way);
    for (const Trail* trail : trails)
    {
        line->footprint.Add(*trail, 1 / static_cast<double>(trails.size()), scale);
    }
    if (line->ways.size() == line->members)
    {
        line->footprint.Close(m_fabric);
        line->uses = line->footprint.GetUses(line->footprint.sendingTicks);
    }
    return way;
}

Rehearsal::Route&
Rehearsal::GetRoute(uint32_t rank, const Envelope& envelope)
{
    const uint32_t circuit =
        envelope.circuit != 0 ? SwitchCollective::GetCircuit(envelope.circuit) + 1 : 0;
    Route*& route =
        m_routeOfKey[(uint64_t{circuit} * MAX_RANKS + rank) * MAX_RANKS + envelope.peer];
    if (route != nullptr)
    {
        return *route;
    }
    route = &m_routes.emplace_back(
        Route{{m_group.FindRank(rank), m_group.FindRank(envelope.peer), circuit}});
    if (m_directory.ranks[rank].node != m_directory.ranks[envelope.peer].node)
    {
        const uint32_t next = FindNextRank(*m_directory.ranks[rank].courier, envelope);
        route->first = &GetWay(rank, next, envelope.circuit);
        route->second = next != envelope.peer ? &GetWay(next, envelope.peer, 0) : nullptr;
    }
    return *route;
}

void
Rehearsal::Send(uint32_t rank, const Envelope& envelope)
{
    Route& route = GetRoute(rank, envelope);
    if (envelope.kind == EnvelopeKind::DATA)
    {
        route.traffic.bytes += envelope.bytes;
        ++route.traffic.messages;
    }
    if (route.first != nullptr)
    {
        Post(*route.first, {envelope, rank});
        return;
    }
    const Gpu& gpu = *GetHost(rank).gpu;
    const auto rate = static_cast<double>(gpu.GetCopyRate().GetBitRate());
    const Tick end =
        (rate > 0 ? m_players[route.traffic.from].copier.Take(envelope.bytes, rate, m_now)
                  : m_now) +
        gpu.GetCopyLatency();
    Schedule(end, Event::ARRIVE, rank, envelope);
    if (envelope.kind == EnvelopeKind::DATA)
    {
        Schedule(end, Event::COMPLETE, rank, envelope);
    }
}

void
Rehearsal::Post(Way& way, Letter letter)
{
    const std::size_t stripes = letter.envelope.kind == EnvelopeKind::DATA ? way.stripes : 1;
    for (std::size_t i = 0; i < stripes; ++i)
    {
        letter.earliest = way.longest->Fetch(Opcode::WRITE_WITH_IMMEDIATE,
                                             letter.envelope.bytes / stripes,
                                             m_now,
                                             way.host->nextMessage);
    }
    Line& line = *way.line;
    if (letter.envelope.kind != EnvelopeKind::DATA && way.letters.IsEmpty())
    {
        Report(way,
               letter,
               m_now + std::llround(way.longest->GetWireBytes(Opcode::WRITE_WITH_IMMEDIATE, 0) /
                                    way.longest->topRate));
        return;
    }
    way.letters.Push(letter);
    if (way.letters.GetSize() == 1 && ++line.readyWays == line.members)
    {
        Serve(line);
    }
}

void
Rehearsal::Serve(Line& line)
{
    if (!line.fluid)
    {
        line.fluid = m_network.Start(line.uses, {}, m_now);
        line.goal = 0;
        m_lineOfFluid.resize(std::max<std::size_t>(m_lineOfFluid.size(), *line.fluid + 1));
        m_lineOfFluid[*line.fluid] = &line;
    }
    const Way& way = *line.ways.front();
    line.goal += line.footprint.sendingTicks * static_cast<double>(way.stripes) *
                 way.longest->GetWireBytes(
                     Opcode::WRITE_WITH_IMMEDIATE,
                     (way.letters.GetFront().envelope.bytes + way.stripes - 1) / way.stripes);
    m_network.SetGoal(*line.fluid, line.goal);
}

void
Rehearsal::OnServed(Line& line)
{
    for (Way* way : line.ways)
    {
        Report(*way, way->letters.Pop(), m_now);
        line.readyWays -= way->letters.IsEmpty() ? 1 : 0;
    }
    if (line.readyWays == line.members)
    {
        Serve(line);
        return;
    }
    line.served += m_network.GetServed(*line.fluid, m_now);
    line.contended += m_network.GetContended(*line.fluid, m_now);
    m_network.Stop(*std::exchange(line.fluid, std::nullopt));
}

void
Rehearsal::Report(Way& way, const Letter& letter, Tick served)
{
    const Envelope& envelope = letter.envelope;
    const Trail::Reports reports = way.longest->GetReports(Opcode::WRITE_WITH_IMMEDIATE,
                                                           envelope.bytes / way.stripes,
                                                           served,
                                                           letter.earliest);
    way.last = {std::max(way.last.arrival, reports.arrival),
                std::max(way.last.completion, reports.completion)};
    const bool isForRelay = way.to != envelope.peer;
    Schedule(way.last.arrival, isForRelay ? Event::RELAY : Event::ARRIVE, letter.sender, envelope);
    if (!isForRelay && envelope.kind == EnvelopeKind::DATA)
    {
        const Tick receipt =
            way.from != letter.sender
                ? std::llround(GetRoute(letter.sender, envelope).first->longest->GetAnswerTicks())
                : 0;
        Schedule(way.last.completion + receipt, Event::COMPLETE, letter.sender, envelope);
    }
}

void
Rehearsal::Handle(const Event& event)
{
    Envelope envelope = event.envelope;
    switch (event.kind)
    {
    case Event::ENTER:
        m_players[m_group.FindRank(event.rank)].collective->Enter();
        break;
    case Event::CHORE:
        event.messenger->OnStageDue(event.chore, envelope);
        break;
    case Event::RELAY:
        Post(*GetRoute(event.rank, envelope).second, {envelope, event.rank});
        break;
    case Event::ARRIVE:
        static_cast<Courier::Client&>(
            *m_players[m_group.FindRank(std::exchange(envelope.peer, event.rank))].messenger)
            .OnArrival(envelope);
        break;
    case Event::COMPLETE:
        static_cast<Courier::Client&>(*m_players[m_group.FindRank(event.rank)].messenger)
            .OnDelivery(envelope);
        break;
    }
}

std::optional<Rehearsed>
Rehearsal::Run(const std::vector<Tick>& leads)
{
    const Tick lastEntry = leads.empty() ? 0 : *std::max_element(leads.begin(), leads.end());
    for (uint32_t place = 0; place < m_group.GetSize(); ++place)
    {
        Schedule(leads.empty() ? 0 : lastEntry - leads[place],
                 Event::ENTER,
                 m_group.GetJobRank(place));
    }
    while ((m_now = std::min(m_network.GetNextDue(), m_events.GetNextDue())) != NEVER)
    {
        while (const std::optional<uint32_t> fluid = m_network.TakeDue(m_now))
        {
            OnServed(*m_lineOfFluid[*fluid]);
        }
        while (m_events.GetNextDue() <= m_now)
        {
            Handle(m_events.Pop());
        }
        m_network.Solve(m_now);
    }

    Rehearsed result{{}, {}, {}, 0};
    for (const Line& line : m_lines)
    {
        result.contention =
            std::max(result.contention, line.served > 0 ? line.contended / line.served : 0);
        if (line.fluid)
        {
            m_network.Stop(*line.fluid);
        }
    }
    for (const Player& player : m_players)
    {
        if (!player.exit)
        {
            return std::nullopt;
        }
        result.exits.push_back(*player.exit - lastEntry);
        result.invited.push_back(player.collective->HasInvited());
    }
    for (const Route& route : m_routes)
    {
        if (route.traffic.messages > 0)
        {
            result.traffic.push_back(route.traffic);
        }
    }
    return result;
}

} // namespace

std::optional<Rehearsed>
Rehearse(const CallSpec& spec,
         const std::vector<Messenger*>& messengers,
         FluidFabric& fabric,
         const std::vector<Tick>& leads)
{
    return Rehearsal(spec, messengers, fabric).Run(leads);
}

double
GetCircuitScale(uint32_t circuit, const Group& group)
{
    const double members = group.GetLargestIsland();
    return circuit == SwitchCollective::ISLAND_SUM + 1      ? 1 / members
           : circuit == SwitchCollective::ISLAND_SPREAD + 1 ? members
                                                            : 1;
}

uint32_t
FindNextRank(const Courier& courier, const Envelope& envelope)
{
    // A relay is another GPU of the server.
    return courier.GetHost().GetNvLinkEnds().empty()
               ? envelope.peer
               : courier.GetHost().Ask([&] { return courier.FindNext(envelope); });
}

std::vector<const Trail*>
ListTrails(Courier& courier, uint32_t next, uint32_t circuit, FluidFabric& fabric)
{
    std::vector<const Trail*> trails;
    if (!fabric.IsIdeal())
    {
        for (const Ptr<Connection>& connection : courier.GetConnections(next, circuit))
        {
            trails.push_back(&dynamic_cast<FluidConnection&>(*connection).GetTrail());
        }
        return trails;
    }
    std::vector<Trail>& known = fabric.GetTrailsOf(uint64_t{courier.GetRank()} << 32 |
                                                   (circuit != 0 ? MAX_RANKS + circuit : next));
    for (bool hasMore = known.empty(); hasMore;)
    {
        struct Stripe
        {
            FrameFields header;
            bool hasMore;
        };

        const Stripe stripe = courier.GetHost().Ask([&] {
            const std::vector<Ptr<Connection>>& all = courier.GetConnections(next, circuit);
            return Stripe{all[known.size()]->GetQueuePair()->MakeHeader(),
                          known.size() + 1 < all.size()};
        });
        known.push_back(
            fabric.FindTrail(stripe.header, courier.GetStripe(next, known.size()), true));
        hasMore = stripe.hasMore;
    }
    trails.reserve(known.size());
    for (const Trail& trail : known)
    {
        trails.push_back(&trail);
    }
    return trails;
}

} // namespace ns3::rdma
