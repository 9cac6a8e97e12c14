// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-nic.h"

#include "rdma-nic-core.h"

#include "ns3/ipv4.h"
#include "ns3/object-factory.h"
#include "ns3/rdma-fork.h"
#include "ns3/rdma-scoreboard.h"

#include <utility>

namespace ns3::rdma
{

Nic::Nic()
    : m_core(std::make_unique<NicCore>())
{
}

Nic::~Nic() = default;

void
Nic::NotifyNewAggregate()
{
    if (const Ptr<Node> node = GetObject<Node>())
    {
        m_core->node = PeekPointer(node);
        m_core->nodeId = node->GetId();
        // By name, since IP builds on the NIC.
        const char* ipHost = "ns3::rdma::IpHost";
        if (GetObject<Ipv4>() && !GetObject<Object>(TypeId::LookupByName(ipHost)))
        {
            AggregateObject(ObjectFactory(ipHost).Create());
        }
    }
    Object::NotifyNewAggregate();
}

void
Nic::AddPort(const Ptr<Port>& port)
{
    port->SetOwner(m_core.get(), m_ports.size());
    m_ports.push_back(port);
    m_core->chooser.AddPort(port, false);
}

void
Nic::AddNvLinkPort(const Ptr<Port>& port)
{
    port->SetOwner(m_core.get(), m_nvLinkPorts.size());
    m_nvLinkPorts.push_back(port);
    m_core->chooser.AddPort(port, true);
}

void
Nic::SetNvLinkRoutes(std::shared_ptr<const NvLinkDomain> domain,
                     std::shared_ptr<const RoutingTable> routes)
{
    m_core->chooser.SetNvLinkRoutes(std::move(domain), std::move(routes), HasSettledRoutes());
}

bool
Nic::HasSettledRoutes() const
{
    return m_core->chooser.GetRoutes() && IsInitialized();
}

const std::vector<Ptr<Port>>&
Nic::GetNvLinkPorts() const
{
    return m_nvLinkPorts;
}

const NvLinkDomain&
Nic::GetNvLinkDomain() const
{
    return m_core->chooser.GetNvLinkDomain();
}

bool
Nic::ReachesByNvLink(uint32_t node) const
{
    return m_core->chooser.ReachesByNvLink(node);
}

const PortChooser&
Nic::GetPortChooser() const
{
    return m_core->chooser;
}

const FabricInfo&
Nic::GetFabricInfo() const
{
    return m_core->fabric;
}

void
Nic::SetRoutes(std::shared_ptr<const RoutingTable> routes, const FabricInfo& fabric)
{
    // Algorithms scale by the longest round trip, and must agree on it before and after a fault.
    const bool isFault = HasSettledRoutes();
    m_core->fabric = isFault ? m_core->fabric : fabric;
    m_core->chooser.SetRoutes(std::move(routes), isFault);
    m_core->ReviewQueuePairs();
}

void
Nic::SetFaults(const FabricFaults& faults)
{
    m_core->faults = faults;
    m_core->ReviewQueuePairs();
}

void
Nic::SetObserver(const Ptr<FabricObserver>& observer)
{
    m_core->observer = observer;
    observer->OnControlChosen(*m_core->congestionControl);
}

bool
Nic::HasLossRecovery() const
{
    return static_cast<bool>(m_core->lossRecovery);
}

void
Nic::SetIpHandler(IpHandler handler)
{
    m_core->ipHandler = std::move(handler);
}

Ptr<Node>
Nic::GetNode() const
{
    return m_core->node;
}

Time
Nic::GetLongestRtt() const
{
    return m_core->fabric.longestRtt;
}

Time
Nic::GetLatency() const
{
    return m_core->latency;
}

void
Nic::SetCongestionControl(const Ptr<CongestionControl>& prototype)
{
    ForkExactly(*prototype);
    m_core->congestionControl = prototype;
    m_core->answersUseControlPriority = prototype->HasUrgentAcks();
    if (m_core->observer)
    {
        m_core->observer->OnControlChosen(*prototype);
    }
}

void
Nic::SetLossRecovery(const Ptr<LossRecovery>& prototype)
{
    ForkExactly(*prototype);
    m_core->lossRecovery = prototype;
    m_core->keepsScore = static_cast<bool>(DynamicCast<Scoreboard>(prototype));
}

const std::vector<Ptr<Port>>&
Nic::GetPorts() const
{
    return m_ports;
}

const RoutingTable&
Nic::GetRoutes() const
{
    return *m_core->chooser.GetRoutes();
}

TransportCounters&
Nic::GetCounters()
{
    return m_core->counters;
}

uint32_t
Nic::GetAckEvery() const
{
    return m_core->ackEvery;
}

uint32_t
Nic::GetMaxOutstandingReads() const
{
    return m_core->maxOutstandingReads;
}

uint8_t
Nic::GetPriority() const
{
    return m_core->priority;
}

uint32_t
Nic::GetExtraHeaderBytes() const
{
    return m_core->congestionControl->GetHeaderBytes(m_core->fabric.longestSwitches);
}

void
Nic::DoInitialize()
{
    m_core->programs.Start(*m_core->node, m_ports, m_core->controlPriority);
    Object::DoInitialize();
}

void
Nic::DoDispose()
{
    m_core->Clear();
    m_nvLinkPorts.clear();
    m_ports.clear();
    Object::DoDispose();
}

void
Nic::AddProgram(const Ptr<EndpointProgram>& program)
{
    m_core->programs.Add(program);
}

const ProgramList<EndpointProgram>&
Nic::GetPrograms() const
{
    return m_core->programs;
}

std::size_t
Nic::GetProgramCount() const
{
    return GetPrograms().GetAll().size();
}

Ptr<EndpointProgram>
Nic::GetProgram(std::size_t index) const
{
    return GetPrograms().GetAll()[index];
}

void
Nic::UsePriority(uint8_t priority)
{
    m_core->UsePriority(priority);
}

std::size_t
Nic::GetQueuePairCount() const
{
    return m_core->GetQueuePairCount();
}

bool
Nic::IsCrowded() const
{
    return m_core->IsCrowded();
}

Ptr<QueuePair>
Nic::CreateQueuePair(const Ptr<CompletionQueue>& completions)
{
    return CreateQueuePair(completions, m_core->TakeNumbers(1));
}

Ptr<QueuePair>
Nic::CreateQueuePair(const Ptr<CompletionQueue>& completions, uint32_t number)
{
    return m_core->CreateQueuePair(completions, number);
}

Ptr<DatagramQueuePair>
Nic::CreateDatagramQueuePair(const Ptr<CompletionQueue>& completions)
{
    return m_core->CreateDatagramQueuePair(completions);
}

uint32_t
Nic::ReserveQueuePairs(uint32_t count, AcceptHandler accept)
{
    return m_core->Reserve(count, std::move(accept));
}

Tick
Nic::ScheduleMessage(Tick now, uint64_t bytes)
{
    return m_core->ScheduleMessage(now, bytes);
}

} // namespace ns3::rdma
