// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-traffic-generator.h"

#include "rdma-flow-helper.h"
#include "rdma-work-memory.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

namespace ns3::rdma
{

namespace
{

void
RequireRoomForFlows(double expected)
{
    if (!(expected <= MAX_FLOWS))
    {
        throw SetupError("this traffic has about ",
                         expected,
                         " flows, over the limit of ",
                         MAX_FLOWS);
    }
    RequireMemory({{FLOW_BYTES * expected, Concat("the ", std::llround(expected), " flows")}});
}

} // namespace

TrafficGenerator::TrafficGenerator(const Topology& topology)
    : m_hosts(topology.GetHosts()),
      m_bytesPerSecond(topology.GetNodeCount())
{
    for (const TopologyLink& link : topology.GetLinks())
    {
        for (const uint32_t node : {link.a, link.b})
        {
            m_bytesPerSecond[node] +=
                topology.IsNvLink(link) ? 0 : static_cast<double>(link.rate.GetBitRate()) / 8;
        }
    }
}

int64_t
TrafficGenerator::AssignStreams(int64_t stream)
{
    m_random->SetStream(stream);
    return 1;
}

void
TrafficGenerator::SetName(const std::string& name)
{
    m_name = name;
}

std::vector<Flow>
TrafficGenerator::Label(std::vector<Flow> flows, const std::string& pattern) const
{
    const auto name = std::make_shared<const std::string>(m_name.value_or(pattern));
    for (Flow& flow : flows)
    {
        flow.traffic = name;
    }
    return flows;
}

/// @return The bytes per second of all hosts.
double
TrafficGenerator::GetCapacity() const
{
    return std::accumulate(m_hosts.begin(), m_hosts.end(), 0.0, [this](double sum, uint32_t host) {
        return sum + m_bytesPerSecond[host];
    });
}

/// @return The gap between two arrivals of a Poisson process with a rate of 1.
double
TrafficGenerator::DrawGap() const
{
    return -std::log(1 - m_random->GetValue());
}

Time
TrafficGenerator::DrawDelay(const Time& most) const
{
    return TimeStep(static_cast<uint64_t>(m_random->GetValue() * most.GetDouble()));
}

void
TrafficGenerator::RequireHosts(uint64_t count) const
{
    if (m_hosts.size() < count)
    {
        throw SetupError("this traffic needs ",
                         count,
                         " hosts, but the topology has ",
                         m_hosts.size());
    }
}

std::vector<Flow>
TrafficGenerator::MakePermutation(uint64_t bytes)
{
    RequireHosts(2);
    // About one shuffle in e leaves nobody in place. std::shuffle differs between libraries.
    std::vector<uint32_t> targets = m_hosts;
    while (!std::equal(targets.begin(), targets.end(), m_hosts.begin(), std::not_equal_to<>()))
    {
        for (uint32_t i = targets.size() - 1; i > 0; --i)
        {
            std::swap(targets[i], targets[m_random->GetInteger(0, i)]);
        }
    }
    std::vector<Flow> flows;
    flows.reserve(m_hosts.size());
    for (std::size_t i = 0; i < m_hosts.size(); ++i)
    {
        flows.push_back({m_hosts[i], targets[i], bytes});
    }
    return Label(std::move(flows), "permutation");
}

std::vector<Flow>
TrafficGenerator::MakeIncast(uint32_t senders, uint64_t bytes, const Time& spread) const
{
    RequireHosts(uint64_t{senders} + 1);
    std::vector<Flow> flows;
    for (uint32_t i = 1; i <= senders; ++i)
    {
        flows.push_back({m_hosts[i], m_hosts[0], bytes, DrawDelay(spread)});
    }
    return Label(std::move(flows), "incast");
}

std::vector<Flow>
TrafficGenerator::MakeIncasts(uint32_t senders,
                              uint64_t bytes,
                              double load,
                              const Time& duration,
                              const Time& spread)
{
    RequireHosts(uint64_t{senders} + 1);
    if (senders == 0 || bytes == 0)
    {
        throw SetupError("incasts with no senders or no bytes cannot offer a load");
    }
    const double expected =
        load * duration.GetSeconds() * GetCapacity() / static_cast<double>(bytes);
    RequireRoomForFlows(expected);

    const double meanCount = expected / senders;
    std::vector<Flow> flows;
    std::vector<uint32_t> hosts = m_hosts;
    double count = DrawGap();
    while (count < meanCount)
    {
        for (uint32_t i = 0; i <= senders; ++i)
        {
            std::swap(hosts[i], hosts[m_random->GetInteger(i, hosts.size() - 1)]);
        }
        const Time start =
            TimeStep(static_cast<uint64_t>(count / meanCount * duration.GetDouble()));
        for (uint32_t i = 1; i <= senders; ++i)
        {
            flows.push_back({hosts[i], hosts[0], bytes, start + DrawDelay(spread)});
        }
        count += DrawGap();
    }
    return Label(std::move(flows), "incast");
}

std::vector<Flow>
TrafficGenerator::MakePoisson(const SizeDistribution& sizes, double load, const Time& duration)
{
    RequireHosts(2);
    const double flowsPerCapacity = load * duration.GetSeconds() / sizes.GetMean();
    RequireRoomForFlows(flowsPerCapacity * GetCapacity());

    std::vector<Flow> flows;
    for (uint32_t i = 0; i < m_hosts.size(); ++i)
    {
        const double meanCount = flowsPerCapacity * m_bytesPerSecond[m_hosts[i]];
        double count = DrawGap();
        while (count < meanCount)
        {
            const uint32_t other = m_random->GetInteger(0, m_hosts.size() - 2);
            const uint64_t bytes = sizes.GetQuantile(m_random->GetValue());
            const auto start = static_cast<uint64_t>(count / meanCount * duration.GetDouble());
            flows.push_back(
                {m_hosts[i], m_hosts[other < i ? other : other + 1], bytes, TimeStep(start)});
            count += DrawGap();
        }
    }
    std::stable_sort(flows.begin(), flows.end(), [](const Flow& a, const Flow& b) {
        return a.start < b.start;
    });
    return Label(std::move(flows), "poisson");
}

} // namespace ns3::rdma
