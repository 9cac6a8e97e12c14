// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-diagnosis.h"

#include "ns3/rdma-task-graph.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace ns3::rdma
{

std::string
ToString(Cause cause)
{
    return cause == Cause::COMPUTE  ? "compute"
           : cause == Cause::BUBBLE ? "bubble"
           : cause == Cause::LATE_PEER
               ? "late-peer"
               : ToString(static_cast<Dimension>(static_cast<uint8_t>(cause) - 1));
}

Breakdown
Breakdown::Apportion(const Sums& sums, uint32_t ranks, Tick iteration, Cause idle)
{
    Breakdown means{};
    std::transform(sums.begin(), sums.end(), means.begin(), [ranks](long double sum) {
        return std::llround(sum / ranks);
    });
    const auto getSurplus = [&] { return std::accumulate(means.begin(), means.end(), -iteration); };
    // Ranks that were early to end the last iteration have spent that lead waiting in this one.
    for (const Cause wait : {idle, Cause::BUBBLE, Cause::LATE_PEER})
    {
        means[wait] = std::max<Tick>(0, means[wait] - getSurplus());
    }
    if (const Tick surplus = getSurplus(); surplus > 0)
    {
        const long double share = static_cast<long double>(iteration) / (iteration + surplus);
        for (Tick& mean : means)
        {
            mean = static_cast<Tick>(mean * share);
        }
        *std::max_element(means.begin(), means.end()) -= getSurplus();
    }
    return means;
}

std::string
Culprit::GetKind() const
{
    return peer ? "link" : "gpu";
}

std::string
Culprit::Describe() const
{
    return GetKind() + " " + std::to_string(node) + (peer ? "-" + std::to_string(*peer) : "");
}

} // namespace ns3::rdma
