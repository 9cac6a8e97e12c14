// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-memory-need.h"

#include "ns3/rdma-processes.h"
#include "ns3/rdma-setup-error.h"
#include "ns3/rdma-timeline-collector.h"
#include "ns3/rdma-work-memory.h"
#include "ns3/uinteger.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

namespace ns3::rdma
{

namespace
{

// Each of these is the growth of peak_rss_bytes with the number of such things.
constexpr double NODE_BYTES = 2400;
constexpr double LINK_BYTES = 5100;
constexpr double ROUTE_BYTES = 4;
constexpr double IP_STACK_BYTES = 15'000;
constexpr double OUTLINE_SHARE = 0.2; ///< Of a fabric's memory, which every process needs.

/// A node's links of one kind.
struct Attachment : HostLinks
{
    uint32_t firstPeer{UINT32_MAX};

    void Add(const TopologyLink& link, uint32_t peer)
    {
        ++ports;
        firstPeer = std::min(firstPeer, peer);
        cost = {2 * link.delay.GetSeconds(),
                cost.bytesPerSecond + static_cast<double>(link.rate.GetBitRate()) / 8};
    }
};

/// Reads from a scenario's graph what its nodes will know once they are built.
class MemorySurvey
{
  public:
    explicit MemorySurvey(const Scenario& scenario)
        : m_scenario(scenario),
          m_network(scenario.topology.GetNodeCount()),
          m_nvLink(m_network.size()),
          m_rails(m_network.size())
    {
        for (const TopologyLink& link : scenario.topology.GetLinks())
        {
            std::vector<Attachment>& side = scenario.topology.IsNvLink(link) ? m_nvLink : m_network;
            side[link.a].Add(link, link.b);
            side[link.b].Add(link, link.a);
        }
        std::map<uint32_t, uint32_t> serverSizes;
        for (const uint32_t host : scenario.topology.GetHosts())
        {
            m_rails[host] = serverSizes[GetServer(host)]++;
        }
        m_gpu->ApplyPreset(scenario.topology.GetGpuSettings());
        ApplyAttributes(*m_gpu);
        const auto timeline = CreateObject<TimelineCollector>();
        ApplyAttributes(*timeline);
        timeline->GetAttribute("Ranks", m_timelineRanks);
        timeline->GetAttribute("MaxTasks", m_timelineTasks);
    }

    std::vector<MemoryUse> List() const
    {
        std::vector<double> rates(m_network.size());
        for (std::size_t node = 0; node < rates.size(); ++node)
        {
            rates[node] = m_network[node].cost.bytesPerSecond + m_nvLink[node].cost.bytesPerSecond;
        }
        std::vector<MemoryUse> uses =
            ListMemoryUses(m_scenario.flows.GetFlows(), rates, m_scenario.stop);
        uses.push_back(MeasureFabric());
        for (const ScenarioJob& placed : m_scenario.jobs)
        {
            const auto* job = std::get_if<JobHelper>(&placed.job);
            const auto* federated = std::get_if<FederatedHelper>(&placed.job);
            const std::vector<MemoryUse> own =
                job != nullptr ? job->ListMemoryUses(GetSite(*job, placed.hosts))
                               : ListMemoryUses(federated->GetFederation(),
                                                GetDuration(federated->GetStartTime()));
            uses.insert(uses.end(), own.begin(), own.end());
        }
        return uses;
    }

  private:
    uint32_t GetServer(uint32_t host) const
    {
        return m_nvLink.at(host).ports > 0 ? m_nvLink[host].firstPeer : host;
    }

    std::optional<Time> GetDuration(const Time& start) const
    {
        return m_scenario.stop ? std::optional(*m_scenario.stop - start) : std::nullopt;
    }

    std::size_t CountIpHosts() const
    {
        const TypeId verbs = VerbsTransport::GetTypeId();
        std::set<uint32_t> hosts;
        for (const Flow& flow : m_scenario.flows.GetFlows())
        {
            if (flow.transport != verbs)
            {
                hosts.insert({flow.source, flow.destination});
            }
        }
        for (const ScenarioJob& placed : m_scenario.jobs)
        {
            if (const auto* job = std::get_if<JobHelper>(&placed.job);
                job != nullptr && job->GetTransport() != verbs)
            {
                hosts.insert(placed.hosts.begin(), placed.hosts.end());
            }
        }
        return hosts.size();
    }

    /// Switches and hosts with several ports have a route to each group of neighbouring hosts.
    MemoryUse MeasureFabric() const
    {
        std::set<uint32_t> groups;
        auto routers = std::count_if(m_network.begin(),
                                     m_network.end(),
                                     [](const Attachment& node) { return node.ports > 1; });
        for (const uint32_t host : m_scenario.topology.GetHosts())
        {
            groups.insert(m_network[host].firstPeer);
        }
        const std::size_t links = m_scenario.topology.GetLinks().size();
        const double whole = NODE_BYTES * static_cast<double>(m_network.size()) +
                             LINK_BYTES * static_cast<double>(links) +
                             ROUTE_BYTES * static_cast<double>(routers * groups.size());
        const uint32_t sharers = m_scenario.network.HasUserPlugIn() ? 1 : Processes::GetCount();
        return {whole * (OUTLINE_SHARE + (1 - OUTLINE_SHARE) / sharers) +
                    IP_STACK_BYTES * static_cast<double>(CountIpHosts()),
                Concat("the ", m_network.size(), " nodes and ", links, " links")};
    }

    void ApplyAttributes(Object& object) const
    {
        const std::string prefix = object.GetInstanceTypeId().GetName() + "::";
        for (const AttributeSetting& setting : m_scenario.attributes)
        {
            if (setting.name.rfind(prefix, 0) == 0)
            {
                object.SetAttribute(setting.name.substr(prefix.size()), *setting.value);
            }
        }
    }

    JobSite GetSite(const JobHelper& job, const std::vector<uint32_t>& hosts) const
    {
        JobSite site{{}, {}, m_gpu->RelaysAcrossRails(), GetDuration(job.GetStartTime())};
        site.timelineRanks = m_timelineRanks.Get();
        site.isFast = m_scenario.fidelity != Fidelity::PACKET;
        site.timelineTasks = m_timelineTasks.Get();
        for (const uint32_t host : hosts)
        {
            RankAddress address{};
            address.node = host;
            address.server = GetServer(host);
            address.rail = m_rails[host];
            address.leaf = m_network[host].firstPeer;
            address.ports = std::clamp(m_network[host].ports, 1U, MAX_STRIPES);
            address.nvLinkConnections = std::min(m_nvLink[host].ports, MAX_STRIPES);
            site.directory.ranks.insert(site.directory.ranks.end(), job.GetRanksPerHost(), address);
        }
        if (!hosts.empty())
        {
            site.costs = EstimateCosts(*m_gpu, m_nvLink[hosts.front()], m_network[hosts.front()]);
        }
        return site;
    }

    const Scenario& m_scenario;
    std::vector<Attachment> m_network; ///< By node, as are the next.
    std::vector<Attachment> m_nvLink;
    std::vector<uint32_t> m_rails;
    Ptr<Gpu> m_gpu{CreateObject<Gpu>()};
    UintegerValue m_timelineRanks;
    UintegerValue m_timelineTasks;
};

} // namespace

uint64_t
EstimateMemory(const Scenario& scenario)
{
    return SumMemory(MemorySurvey(scenario).List());
}

void
CheckMemory(const Scenario& scenario)
{
    RequireMemory(MemorySurvey(scenario).List());
}

} // namespace ns3::rdma
