// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-fabric-warnings.h"

#include "ns3/rdma-setup-error.h"
#include "ns3/rdma-switch.h"

#include <cmath>
#include <map>

namespace ns3::rdma
{

std::string
DescribeRounding(const Outline::Ends& ends, const Port& like)
{
    constexpr double NOTICEABLE = 1.005;
    std::map<uint64_t, double> factors;
    for (const LinkEnd* end : ends)
    {
        const Port& port = end->GetPortOr(like);
        if (port.GetTimeStep() == 0 || end->GetLink().IsNvLink())
        {
            continue;
        }
        const uint64_t rate = end->GetLink().GetBitRate();
        const uint32_t bytes =
            port.GetWire().GetDataBytes(Operation::WRITE, port.GetMtu(), false, false);
        const Tick rounded = port.GetWireTime(bytes, rate);
        if (rounded == 0)
        {
            throw SetupError("ns3::rdma::Port::TimeStep rounds a full frame at ",
                             rate,
                             " b/s down to no time at all");
        }
        if (const double factor =
                8.0 * bytes / static_cast<double>(rate) / TimeStep(rounded).GetSeconds();
            factor > NOTICEABLE)
        {
            factors[rate] = factor;
        }
    }
    std::string text;
    for (const auto& [rate, factor] : factors)
    {
        text +=
            Concat(text.empty() ? "rounding to ns3::rdma::Port::TimeStep makes links fast: " : ", ",
                   static_cast<double>(rate) / 1e9,
                   " Gb/s by ",
                   std::round(1000 * (factor - 1)) / 10,
                   "%");
    }
    return text;
}

std::vector<std::string>
ConfigureFlowControl(const Outline::Ends& ends)
{
    struct Extent
    {
        std::size_t end;
        std::size_t size;
    };

    std::vector<Extent> extents;
    std::vector<char> texts;
    for (std::size_t i = 0; i < ends.size(); ++i)
    {
        Port* port = ends[i]->GetPort();
        const std::string warning = port != nullptr ? port->GetFlowControl().Configure() : "";
        if (!warning.empty() && Processes::Runs(port->GetNode()))
        {
            extents.push_back({i, warning.size()});
            texts.insert(texts.end(), warning.begin(), warning.end());
        }
    }
    texts = Processes::Gather(std::move(texts));
    std::map<std::size_t, std::string> byEnd;
    const char* next = texts.data();
    for (const auto& [end, size] : Processes::Gather(std::move(extents)))
    {
        byEnd[end].assign(next, size);
        next += size;
    }
    std::vector<std::string> warnings;
    warnings.reserve(byEnd.size());
    for (auto& [end, warning] : byEnd)
    {
        warnings.push_back(std::move(warning));
    }
    return warnings;
}

std::string
DescribeAddedBuffers(const NodeContainer& switches)
{
    const std::vector<uint64_t> added = Outline::AskEach(
        switches.GetN(),
        [&](std::size_t i) { return &Outline::Of(switches.Get(i)); },
        [&](std::size_t i) { return switches.Get(i)->GetObject<Switch>()->GetAddedBytes(); });
    std::string numbers;
    uint64_t most = 0;
    for (std::size_t i = 0; i < added.size(); ++i)
    {
        if (added[i] > 0)
        {
            numbers += Concat(numbers.empty() ? "" : ", ", switches.Get(i)->GetId());
            most = std::max(most, added[i]);
        }
    }
    return most == 0 ? ""
                     : Concat("the switches ",
                              numbers,
                              " get up to ",
                              most,
                              " bytes on top of their buffer, as headroom for long links; "
                              "switchBuffers sets their size");
}

} // namespace ns3::rdma
