// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-fabric-warnings.h"

#include "ns3/rdma-credit-flow-control.h"
#include "ns3/rdma-setup-error.h"
#include "ns3/rdma-switch.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <map>

namespace ns3::rdma
{

namespace
{

/// Link training across a cut. A port's buffer may depend on all links of its node.
void
ShareCreditSizes(const Outline::Ends& ends)
{
    Outline::Ends cut;
    std::copy_if(ends.begin(), ends.end(), std::back_inserter(cut), [](const LinkEnd* end) {
        return end->GetNode().GetProcess() != end->GetPeer().GetNode().GetProcess();
    });
    const auto getCredits = [&](std::size_t i) {
        Port* port = cut[i]->GetPort();
        return port != nullptr ? dynamic_cast<CreditFlowControl*>(&port->GetFlowControl())
                               : nullptr;
    };
    const std::vector<CreditFlowControl::Sizes> sizes = Outline::AskEach(
        cut.size(),
        [&](std::size_t i) { return &cut[i]->GetNode(); },
        [&](std::size_t i) {
            return getCredits(i) != nullptr ? getCredits(i)->DeriveSizes()
                                            : CreditFlowControl::Sizes{};
        });
    for (std::size_t i = 0; i < cut.size(); ++i)
    {
        if (!cut[i]->GetNode().IsBuilt() && getCredits(i) != nullptr)
        {
            getCredits(i)->FixSizes(sizes[i]);
        }
    }
}

} // namespace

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

    ShareCreditSizes(ends);
    std::vector<Extent> extents;
    std::vector<char> texts;
    for (std::size_t i = 0; i < ends.size(); ++i)
    {
        Port* port = ends[i]->GetPort();
        const std::string warning =
            ends[i]->GetNode().IsBuilt() ? port->GetFlowControl().Configure() : "";
        if (!warning.empty() && ends[i]->GetNode().IsRunHere())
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
