// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-astra-system.h"

#include "ns3/rdma-even-parts.h"
#include "ns3/rdma-pairwise.h"
#include "ns3/rdma-ring.h"
#include "ns3/rdma-setup-error.h"

#include <algorithm>

namespace ns3::rdma
{

CallSplitter::CallSplitter(AstraSystem system, uint32_t ranks)
    : m_system(std::move(system)),
      m_ranks(ranks)
{
    if (m_system.dimensions.empty())
    {
        m_system.dimensions = {ranks};
    }
    uint64_t product = 1;
    for (const uint64_t size : m_system.dimensions)
    {
        product = std::min<uint64_t>(product * size, UINT32_MAX);
    }
    if (product != ranks)
    {
        throw SetupError("the dimensions hold ", product, " ranks, but there are ", ranks);
    }
}

std::vector<CallSplitter::Axis>
CallSplitter::Choose(const std::vector<bool>& isInvolved) const
{
    std::vector<Axis> axes;
    uint32_t stride = 1;
    for (uint32_t i = 0; i < m_system.dimensions.size(); stride *= m_system.dimensions[i++])
    {
        if (m_system.dimensions[i] > 1 && (i >= isInvolved.size() || isInvolved[i]))
        {
            axes.push_back({m_system.dimensions[i], stride, i});
        }
    }
    return axes;
}

std::vector<CallSplitter::Axis>
CallSplitter::Cut(const Axis& groups) const
{
    std::vector<Axis> axes;
    for (const Axis& whole : Choose({}))
    {
        const uint32_t low = std::max(whole.stride, groups.stride);
        const uint32_t high = std::min(whole.stride * whole.size, groups.stride * groups.size);
        if (high > low && high % low != 0)
        {
            return {groups};
        }
        if (high > low)
        {
            axes.push_back({high / low, low, whole.dimension});
        }
    }
    return axes;
}

std::shared_ptr<const RankLists>
CallSplitter::GetGroups(const std::vector<Axis>& axes)
{
    std::vector<uint32_t> key;
    for (const Axis& axis : axes)
    {
        key.insert(key.end(), {axis.size, axis.stride});
    }
    std::shared_ptr<const RankLists>& known = m_groups[key];
    if (!known)
    {
        RankLists groups;
        std::vector<uint32_t> groupOfRank(m_ranks);
        for (uint32_t rank = 0; rank < m_ranks; ++rank)
        {
            uint32_t lowest = rank;
            for (const Axis& axis : axes)
            {
                lowest -= rank / axis.stride % axis.size * axis.stride;
            }
            groupOfRank[rank] = lowest == rank ? groups.size() : groupOfRank[lowest];
            (lowest == rank ? groups.emplace_back() : groups[groupOfRank[rank]]).push_back(rank);
        }
        known = std::make_shared<RankLists>(std::move(groups));
    }
    return known;
}

ObjectFactory
CallSplitter::GetAlgorithm(CollectiveKind named, CollectiveKind run, uint32_t dimension) const
{
    const auto names = m_system.algorithms.find(named);
    if (names == m_system.algorithms.end())
    {
        return {};
    }
    const ObjectFactory algorithm(
        names->second[std::min<std::size_t>(dimension, names->second.size() - 1)]);
    return algorithm.Create<Collective>()->Computes(run) ? algorithm
           : run == CollectiveKind::ALL_TO_ALL ? ObjectFactory(Pairwise::GetTypeId().GetName())
                                               : ObjectFactory(Ring::GetTypeId().GetName());
}

std::vector<CollectiveTask>
CallSplitter::ListPhases(const CollectiveTask& task, const std::vector<Axis>& axes)
{
    const CollectiveKind kind = task.call.kind;
    const auto names = m_system.algorithms.find(kind);
    if (names == m_system.algorithms.end() || axes.size() <= 1 ||
        m_system.flatKinds.count(kind) > 0)
    {
        CollectiveTask whole = task;
        const bool hasNoPlace =
            axes.empty() && names != m_system.algorithms.end() && names->second.size() > 1;
        // ASTRA-sim takes a ring for a group that fits none of several dimensions.
        whole.algorithm = hasNoPlace && kind != CollectiveKind::ALL_TO_ALL
                              ? ObjectFactory(Ring::GetTypeId().GetName())
                              : GetAlgorithm(kind, kind, axes.empty() ? 0 : axes[0].dimension);
        return {whole};
    }
    const bool shrinks = kind != CollectiveKind::ALL_TO_ALL &&
                         (kind != CollectiveKind::ALL_REDUCE || m_system.scattersFirst);
    std::vector<CollectiveTask> phases;
    std::vector<CollectiveTask> gathers;
    uint64_t bytes = task.call.bytes;
    for (const Axis& axis : axes)
    {
        const auto make = [&](CollectiveKind run) {
            return CollectiveTask{{run, bytes},
                                  GetAlgorithm(kind, run, axis.dimension),
                                  GetGroups({axis}),
                                  task.matchKey,
                                  false,
                                  {},
                                  task.dimension};
        };
        if (kind == CollectiveKind::ALL_REDUCE && shrinks && &axis != &axes.back())
        {
            phases.push_back(make(CollectiveKind::REDUCE_SCATTER));
            gathers.push_back(make(CollectiveKind::ALL_GATHER));
        }
        else
        {
            (kind == CollectiveKind::ALL_GATHER ? gathers : phases).push_back(make(kind));
        }
        bytes /= shrinks ? axis.size : 1;
    }
    phases.insert(phases.end(), gathers.rbegin(), gathers.rend());
    return phases;
}

std::vector<CallSplitter::Part>
CallSplitter::Split(const CollectiveTask& task, const std::vector<Axis>& axes)
{
    if (!task.call.sizes.empty() || task.takesArguments)
    {
        return {{ListPhases(task, {}).front(), {}}};
    }
    const uint32_t chunks =
        HasRoot(task.call.kind) || task.call.bytes < uint64_t{m_system.splits} * m_ranks
            ? 1
            : m_system.splits;
    std::vector<Part> parts;
    for (uint32_t chunk = 0; chunk < chunks; ++chunk)
    {
        CollectiveTask own = task;
        own.call.bytes = GetEvenPart(task.call.bytes, chunks, chunk);
        const std::vector<CollectiveTask> phases = ListPhases(own, axes);
        for (uint32_t phase = 0; phase < phases.size(); ++phase)
        {
            const auto number = static_cast<uint32_t>(parts.size());
            Part& part = parts.emplace_back(Part{phases[phase], {}});
            if (phase > 0)
            {
                part.after.push_back(number - 1);
            }
            if (chunk >= m_system.activeChunks)
            {
                part.after.push_back(number - m_system.activeChunks * phases.size());
            }
        }
    }
    return parts;
}

} // namespace ns3::rdma
