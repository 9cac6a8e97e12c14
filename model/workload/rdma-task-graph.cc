// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-task-graph.h"

#include "ns3/rdma-setup-error.h"

#include <array>
#include <utility>

namespace ns3::rdma
{

std::shared_ptr<const RankLists>
MakeStridedGroups(uint32_t first, uint32_t count, uint32_t size, uint32_t stride)
{
    auto groups = std::make_shared<RankLists>(count / size);
    for (uint32_t i = 0; i < count; ++i)
    {
        (*groups)[i / (size * stride) * stride + i % stride].push_back(first + i);
    }
    return groups;
}

std::string
ToString(Dimension dimension)
{
    return std::array{"tensor", "context", "expert", "pipeline", "data", "other"}.at(
        static_cast<std::size_t>(dimension));
}

uint32_t
TaskGraph::Add(Task task,
               const std::vector<uint32_t>& dependencies,
               const std::vector<uint32_t>& leaders)
{
    const auto* compute = std::get_if<ComputeTask>(&task);
    m_hasKernels = m_hasKernels || (compute != nullptr && compute->kernels);
    m_tasks.push_back(std::move(task));
    return AddVertex(m_tasks.size() - 1, dependencies, leaders);
}

uint32_t
TaskGraph::Repeat(uint32_t earlier, const std::vector<uint32_t>& dependencies)
{
    return AddVertex(m_vertices.at(earlier).task, dependencies, {});
}

uint32_t
TaskGraph::AddVertex(uint32_t task,
                     const std::vector<uint32_t>& dependencies,
                     const std::vector<uint32_t>& leaders)
{
    const uint32_t number = GetSize();
    const auto getEarlier = [&](uint32_t other) -> Vertex& {
        if (other >= number)
        {
            throw SetupError("task ",
                             number,
                             " depends on task ",
                             other,
                             ", which does not come before it");
        }
        return m_vertices[other];
    };
    for (const uint32_t dependency : dependencies)
    {
        getEarlier(dependency).dependents.push_back(number);
    }
    for (const uint32_t leader : leaders)
    {
        getEarlier(leader).followers.push_back(number);
    }
    m_vertices.push_back({task, static_cast<uint32_t>(dependencies.size() + leaders.size())});
    if (m_vertices.back().dependencies == 0)
    {
        m_roots.push_back(number);
    }
    m_last = number;
    return number;
}

void
TaskGraph::Append(Task task, uint32_t stream, std::vector<uint32_t> after)
{
    if (auto* call = std::get_if<CollectiveTask>(&task); call != nullptr && stream != 0)
    {
        call->matchKey ^= uint64_t{stream} << 32;
    }
    const std::optional<uint32_t> lastOfFirst = m_last;
    std::optional<uint32_t>& last = stream == 0 ? m_last : m_lastOfOthers[stream];
    if (last)
    {
        after.push_back(*last);
    }
    const uint32_t number = Add(std::move(task), after);
    m_last = lastOfFirst;
    last = number;
}

void
TaskGraph::Reserve(uint32_t tasks)
{
    m_tasks.reserve(tasks);
    m_vertices.reserve(tasks);
}

void
TaskGraph::SetModelShare(const ModelShare& share)
{
    m_modelShare = share;
}

const std::optional<ModelShare>&
TaskGraph::GetModelShare() const
{
    return m_modelShare;
}

uint32_t
TaskGraph::GetSize() const
{
    return m_vertices.size();
}

bool
TaskGraph::HasKernels() const
{
    return m_hasKernels;
}

const TaskGraph::Task&
TaskGraph::GetTask(uint32_t task) const
{
    return m_tasks[m_vertices[task].task];
}

uint32_t
TaskGraph::GetDependencyCount(uint32_t task) const
{
    return m_vertices[task].dependencies;
}

const std::vector<uint32_t>&
TaskGraph::GetRoots() const
{
    return m_roots;
}

const std::vector<uint32_t>&
TaskGraph::GetDependents(uint32_t task) const
{
    return m_vertices[task].dependents;
}

const std::vector<uint32_t>&
TaskGraph::GetFollowers(uint32_t task) const
{
    return m_vertices[task].followers;
}

} // namespace ns3::rdma
