// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-courier.h"

#include "rdma-even-parts.h"

#include "ns3/rdma-hash.h"
#include "ns3/rdma-outline.h"
#include "ns3/rdma-port-chooser.h"

#include <memory>

namespace ns3::rdma
{

Courier::Courier(const Ptr<Node>& host,
                 uint32_t rank,
                 const std::shared_ptr<RankDirectory>& directory,
                 const MessagingOptions& options,
                 Client& client)
    : m_client(client),
      m_rank(rank),
      m_directory(directory),
      m_options(options),
      m_host(Outline::Of(host)),
      m_nic(*m_host.GetLike<Nic>()),
      m_transport(m_host.IsBuilt() ? Transport::Of(host, options.transport) : nullptr),
      m_gpu(Gpu::Of(host)),
      m_meter(CreateObject<JobMeter>(options.job))
{
    const auto ranks = static_cast<uint32_t>(directory->ranks.size());
    RankAddress& address =
        directory->ranks.at(rank) = {host->GetId(), host->GetId(), 0, 0, 0, 0, 0, this};
    directory->firstRankOfNode.emplace(address.node, rank);
    Nic& nic = m_nic;
    nic.UsePriority(nic.GetPriority());
    if (!m_host.IsBuilt())
    {
        return;
    }
    m_stripeNumbers = nic.GetFabricInfo().multiPort ? MAX_STRIPES : options.queuePairs;
    const auto countPorts = [](const std::vector<Ptr<Port>>& ports) {
        return std::clamp<uint32_t>(ports.size(), 1, MAX_STRIPES);
    };
    const auto listen = [&](Transport& transport, uint32_t each, bool allAreUsed) {
        return transport.Listen(
            ranks * each,
            {[this, each, allAreUsed](uint32_t index, const WorkCompletion& message) {
                 const uint32_t peer = index / each;
                 OnStripe(peer, index % each, allAreUsed ? each : CountStripesTo(peer), message);
             },
             nullptr});
    };
    address.ports = countPorts(nic.GetPorts());
    address.firstConnection = listen(*m_transport, m_stripeNumbers, !nic.GetFabricInfo().multiPort);
    address.leaf = nic.GetPorts().empty() ? 0 : nic.GetPorts().front()->GetPeerId();
    if (const NvLinkDomain& domain = nic.GetNvLinkDomain(); !domain.empty())
    {
        address.server = domain.front();
        address.rail =
            std::lower_bound(domain.begin(), domain.end(), address.node) - domain.begin();
        m_nvLink = Transport::Of(host, VerbsTransport::GetTypeId());
        address.nvLinkConnections = countPorts(nic.GetNvLinkPorts());
        address.firstNvLinkConnection = listen(*m_nvLink, address.nvLinkConnections, true);
    }
}

uint32_t
Courier::GetRank() const
{
    return m_rank;
}

const RankDirectory&
Courier::GetDirectory() const
{
    return *m_directory;
}

Gpu&
Courier::GetGpu() const
{
    return *m_gpu;
}

JobMeter&
Courier::GetMeter() const
{
    return *m_meter;
}

const Outline&
Courier::GetHost() const
{
    return m_host;
}

Nic&
Courier::GetNic() const
{
    return m_nic;
}

bool
Courier::IsNear(uint32_t peer) const
{
    return m_directory->ranks[peer].server == m_directory->ranks[m_rank].server;
}

bool
Courier::HasWayTo(const RankAddress& peer) const
{
    return !GetNic().GetPortChooser().FindBuiltWay(peer.node).IsEmpty();
}

bool
Courier::Reaches(uint32_t peer) const
{
    const RankAddress& address = m_directory->ranks[peer];
    return m_host.Ask([&] {
        const std::optional<uint32_t> relay = FindRelay(address);
        return address.node == m_directory->ranks[m_rank].node ||
               (relay ? m_directory->ranks[*relay].courier : this)->HasWayTo(address);
    });
}

double
Courier::GetBitRate(bool ofNvLink) const
{
    double rate = 0;
    for (const LinkEnd* end : ofNvLink ? m_host.GetNvLinkEnds() : m_host.GetEnds())
    {
        rate += static_cast<double>(end->GetLink().GetBitRate());
    }
    return rate;
}

uint32_t
Courier::AddCircuit(uint32_t circuit, Courier& receiver)
{
    const auto onMessage = [&receiver, circuit, sender = m_rank](uint32_t,
                                                                 const WorkCompletion& message) {
        ++receiver.m_receivedWrites;
        Parcel parcel = Parcel::FromMessage(message);
        parcel.envelope.circuit = circuit;
        receiver.OnParcel(sender, parcel);
    };
    return m_circuitEnds[circuit] = receiver.m_host.Ask([&] {
        return (IsNear(receiver.m_rank) ? receiver.m_nvLink : receiver.m_transport)
            ->Listen(1, {onMessage, nullptr});
    });
}

/// Only a GPU that runs a rank of the job can relay for it.
std::optional<uint32_t>
Courier::FindRelay(const RankAddress& peer) const
{
    const RankAddress& own = m_directory->ranks[m_rank];
    const NvLinkDomain& domain = m_nic.GetNvLinkDomain();
    if (peer.server == own.server || peer.rail == own.rail || peer.rail >= domain.size() ||
        (!m_gpu->RelaysAcrossRails() && HasWayTo(peer)))
    {
        return std::nullopt;
    }
    const auto relay = m_directory->firstRankOfNode.find(domain[peer.rail]);
    return relay != m_directory->firstRankOfNode.end() ? std::optional(relay->second)
                                                       : std::nullopt;
}

void
Courier::Send(const Envelope& envelope)
{
    if (!m_connected)
    {
        return;
    }
    const RankAddress& peer = m_directory->ranks[envelope.peer];
    if (peer.node == m_directory->ranks[m_rank].node)
    {
        const Tick now = GetNowTicks();
        const auto rate = static_cast<double>(m_gpu->GetCopyRate().GetBitRate());
        m_copying.Push(m_nic.GetNode(),
                       envelope,
                       (rate > 0 ? m_copier.Take(envelope.bytes, rate, now) : now) +
                           m_gpu->GetCopyLatency());
    }
    else
    {
        const uint32_t next = FindNext(envelope);
        Forward({envelope, next != envelope.peer ? Parcel::Leg::TO_RELAY : Parcel::Leg::DIRECT},
                next);
    }
}

uint32_t
Courier::FindNext(const Envelope& envelope) const
{
    return envelope.circuit == 0
               ? FindRelay(m_directory->ranks[envelope.peer]).value_or(envelope.peer)
               : envelope.peer;
}

const std::vector<Ptr<Connection>>&
Courier::GetConnections(uint32_t next, uint32_t circuit)
{
    return GetRoute(next, circuit).connections;
}

uint8_t
Courier::GetStripe(uint32_t next, uint32_t connection) const
{
    return IsNear(next) ? connection : m_options.port.value_or(connection);
}

void
Courier::OnCopied(const Envelope& envelope, Tick /* now */)
{
    m_copiedBytes += envelope.bytes;
    m_directory->ranks[envelope.peer].courier->OnParcel(m_rank, {envelope, Parcel::Leg::DIRECT});
    if (envelope.kind == EnvelopeKind::DATA)
    {
        m_client.OnDelivery(envelope);
    }
}

uint32_t
Courier::CountStripesTo(uint32_t peer) const
{
    return m_options.port ? m_options.queuePairs
                          : CountStripes(m_options.queuePairs,
                                         m_directory->ranks[m_rank],
                                         m_directory->ranks[peer]);
}

Courier::Route&
Courier::GetRoute(uint32_t next, uint32_t circuit)
{
    Route& route = m_routes[circuit != 0 ? MAX_RANKS + circuit : next];
    if (!route.connections.empty())
    {
        return route;
    }
    const RankAddress& peer = m_directory->ranks[next];
    route.courier = this;
    const bool isNear = IsNear(next);
    const uint32_t count = circuit != 0 ? 1
                           : isNear     ? peer.nvLinkConnections
                                        : CountStripesTo(next);
    for (uint32_t i = 0; i < count; ++i)
    {
        // A job's paths must not depend on what else runs, or it could not be compared with itself.
        const uint32_t index = m_rank * count + i;
        const uint64_t pathKey = HashPair(HashPair(m_options.job, next),
                                          uint64_t{m_options.port.value_or(0)} << 32 | index);
        const uint8_t stripe = GetStripe(next, i);
        const auto handler = [&route, next, i](const WorkCompletion& completion) {
            route.courier->OnCompletion(next, route, i, completion);
        };
        const uint32_t number = circuit != 0 ? m_circuitEnds.at(circuit)
                                : isNear     ? peer.firstNvLinkConnection + index
                                             : peer.firstConnection + m_rank * m_stripeNumbers + i;
        route.connections.push_back(
            isNear ? m_nvLink->Connect({peer.node, number, 0},
                                       {std::nullopt, nullptr, std::nullopt, std::nullopt, stripe},
                                       handler)
                   : m_transport->Connect({peer.node, number, 0},
                                          {std::nullopt, m_meter, pathKey, std::nullopt, stripe},
                                          handler));
    }
    if (count > 1)
    {
        route.stripes = std::make_unique<StripeCounter>(count);
    }
    return route;
}

void
Courier::Forward(const Parcel& parcel, uint32_t next)
{
    const Envelope& envelope = parcel.envelope;
    Route& route = GetRoute(next, envelope.circuit);
    const bool isData = envelope.kind == EnvelopeKind::DATA;
    if (isData)
    {
        route.open.Push(parcel);
    }
    const uint64_t stripes = isData ? route.connections.size() : 1;
    for (uint64_t i = 0; i < stripes; ++i)
    {
        ++m_openWrites;
        route.connections[i]->Post(parcel.ToRequest(GetEvenPart(envelope.bytes, stripes, i)));
    }
}

void
Courier::OnCompletion(uint32_t next,
                      Route& route,
                      uint32_t connection,
                      const WorkCompletion& completion)
{
    if (!m_connected)
    {
        return;
    }
    --m_openWrites;
    if (completion.status != CompletionStatus::SUCCESS)
    {
        m_client.OnFailure(next, completion.status);
        return;
    }

    ++m_completedWrites;
    m_completedBytes += completion.bytes;
    if (Parcel::FromMessage(completion).envelope.kind != EnvelopeKind::DATA ||
        (route.stripes && !route.stripes->Add(connection, 0)))
    {
        return;
    }
    const auto [envelope, leg] = route.open.GetFront();
    route.open.Pop();
    if (leg == Parcel::Leg::DIRECT)
    {
        m_client.OnDelivery(envelope);
    }
    else if (leg == Parcel::Leg::FROM_RELAY)
    {
        Forward(
            {{envelope.tag, 0, next, envelope.label, EnvelopeKind::RECEIPT}, Parcel::Leg::DIRECT},
            envelope.peer);
    }
}

void
Courier::OnStripe(uint32_t previous,
                  uint32_t stripe,
                  uint32_t stripes,
                  const WorkCompletion& message)
{
    ++m_receivedWrites;
    Parcel parcel = Parcel::FromMessage(message);
    if (stripes > 1 && parcel.envelope.kind == EnvelopeKind::DATA)
    {
        const std::optional<uint64_t> bytes =
            m_arriving.try_emplace(previous, stripes).first->second.Add(stripe, message.bytes);
        if (!bytes)
        {
            return;
        }
        parcel.envelope.bytes = *bytes;
    }
    OnParcel(previous, parcel);
}

void
Courier::OnParcel(uint32_t previous, Parcel parcel)
{
    Envelope& envelope = parcel.envelope;
    if (!m_connected)
    {
        return;
    }
    if (envelope.kind == EnvelopeKind::RECEIPT)
    {
        m_client.OnDelivery(envelope);
    }
    else if (parcel.leg == Parcel::Leg::TO_RELAY)
    {
        const uint32_t receiver = std::exchange(envelope.peer, previous);
        Forward({envelope, Parcel::Leg::FROM_RELAY}, receiver);
    }
    else
    {
        envelope.peer = parcel.leg == Parcel::Leg::DIRECT ? previous : envelope.peer;
        m_client.OnArrival(envelope);
    }
}

void
Courier::Quiesce() const
{
    for (const auto& [next, route] : m_routes)
    {
        for (const Ptr<Connection>& connection : route.connections)
        {
            connection->Quiesce();
        }
    }
}

void
Courier::Disconnect()
{
    m_connected = false;
    m_openWrites = 0;
    m_copying.Clear();
    for (const auto& [next, route] : m_routes)
    {
        for (const Ptr<Connection>& connection : route.connections)
        {
            connection->Close();
        }
    }
}

bool
Courier::IsSending() const
{
    return m_openWrites > 0 || !m_copying.IsEmpty();
}

int64_t
Courier::GetMessageBalance() const
{
    return m_completedWrites - m_receivedWrites;
}

uint64_t
Courier::GetCompletedBytes() const
{
    return m_copiedBytes + m_completedBytes;
}

uint64_t
Courier::GetAckedBytes() const
{
    // With many peers, what is on its way is too slow to count.
    constexpr std::size_t FEW = 16;
    if (m_routes.size() > FEW)
    {
        return GetCompletedBytes();
    }
    uint64_t bytes = m_copiedBytes;
    for (const auto& [next, route] : m_routes)
    {
        for (const Ptr<Connection>& connection : route.connections)
        {
            bytes += connection->GetCounters().ackedBytes;
        }
    }
    return bytes;
}

} // namespace ns3::rdma
