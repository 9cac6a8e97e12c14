// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_TASK_GRAPH_H
#define RDMA_TASK_GRAPH_H

#include "ns3/nstime.h"
#include "ns3/object-factory.h"
#include "ns3/rdma-call.h"
#include "ns3/rdma-collective.h"
#include "ns3/rdma-compute-model.h"
#include "ns3/rdma-tuning.h"

#include <cstdint>
#include <map>
#include <variant>
#include <vector>

namespace ns3::rdma
{

/// Time on the GPU.
struct ComputeTask
{
    std::vector<Time> durations; ///< One for all ranks, or one for each.
    Time jitter{};               ///< Each rank adds a uniform draw up to this, anew each time.
    Time hostJitter{};           ///< The same, but the ranks of a server or host share the draw.
    std::optional<uint32_t> stream{}; ///< A rank's tasks of one stream run one at a time.
    double flops{0};                  ///< Work that adds the time of the Gpu's roofline.
    double memoryBytes{0};            ///< What that work reads and writes.
    /// They add their time, and collectives of the rank slow the task.
    std::shared_ptr<const KernelWork> kernels{};
};

/// Lists of a job's ranks.
using RankLists = std::vector<std::vector<uint32_t>>;

/// @return So many ranks from `first` on, in groups of `size` whose members are `stride` apart.
std::shared_ptr<const RankLists> MakeStridedGroups(uint32_t first,
                                                   uint32_t count,
                                                   uint32_t size,
                                                   uint32_t stride);

/// The parallelism that a call serves.
enum class Dimension : uint8_t
{
    TENSOR,
    CONTEXT,
    EXPERT,
    PIPELINE,
    DATA,
    OTHER,
};

/// @return The name in scenarios and results, such as "tensor".
std::string ToString(Dimension dimension);

/// A rank's part in a call.
struct CollectiveTask
{
    Call call;
    ObjectFactory algorithm{}; ///< If it has no type, the job or its library chooses one.
    /// Each of these makes the call on its own, and other ranks skip it. Null means all ranks.
    std::shared_ptr<const RankLists> groups{};
    uint64_t matchKey{0};       ///< Like an MPI tag: only tasks with the same one match.
    bool takesArguments{false}; ///< The group's lowest rank alone gives the sizes.
    LibraryWishes wishes{};     ///< They win over the job's.
    Dimension dimension{Dimension::OTHER};
};

/// A send, or a receive that takes the first fitting message to arrive, as in MPI.
struct MessageTask
{
    bool isSend;
    std::optional<uint32_t> peer;     ///< A receive with none takes any rank's message.
    std::optional<uint64_t> tag;      ///< Likewise.
    uint64_t bytes{0};                ///< Of a send, as are the next two.
    bool waitsForReceive{false};      ///< The data leaves only once a receive has taken it.
    uint32_t nic{0};                  ///< The NIC of both ranks that it goes through.
    std::optional<uint32_t> stream{}; ///< It takes a turn there to be launched.
};

/// A rank's share of one iteration of a model.
struct ModelShare
{
    double tokens;
    double flops; ///< What the model needs, without recomputation.
    Precision precision;
    uint64_t memoryBytes;
};

/**
 * @ingroup gpu-rdma
 * What a rank does in one iteration: tasks, each of which starts when those that it needs have
 * ended.
 */
class TaskGraph
{
  public:
    using Task = std::variant<ComputeTask, CollectiveTask, MessageTask>;

    /**
     * Appends a task. It can depend only on earlier ones, so there are no cycles.
     * @param leaders Tasks that only need to have started.
     * @return Its number, counted from 0.
     */
    uint32_t Add(Task task,
                 const std::vector<uint32_t>& dependencies,
                 const std::vector<uint32_t>& leaders = {});

    /// Appends an earlier task again, and keeps no second copy of it. @return Its new number.
    uint32_t Repeat(uint32_t earlier, const std::vector<uint32_t>& dependencies);

    /// Appends a task that depends on the last one of its stream, and on those in `after`. Calls
    /// match only within a stream.
    void Append(Task task, uint32_t stream = 0, std::vector<uint32_t> after = {});

    /// Sets room aside for so many tasks in all.
    void Reserve(uint32_t tasks);

    void SetModelShare(const ModelShare& share);

    /// @return Nothing unless it was made from a model.
    const std::optional<ModelShare>& GetModelShare() const;

    uint32_t GetSize() const;
    bool HasKernels() const;
    const Task& GetTask(uint32_t task) const;
    uint32_t GetDependencyCount(uint32_t task) const;
    /// @return The tasks that depend on none.
    const std::vector<uint32_t>& GetRoots() const;

    /// @return The tasks that depend on this one.
    const std::vector<uint32_t>& GetDependents(uint32_t task) const;

    /// @return The tasks that wait for this one to start.
    const std::vector<uint32_t>& GetFollowers(uint32_t task) const;

  private:
    struct Vertex
    {
        uint32_t task; ///< Its place in m_tasks.
        uint32_t dependencies;
        std::vector<uint32_t> dependents{};
        std::vector<uint32_t> followers{};
    };

    uint32_t AddVertex(uint32_t task,
                       const std::vector<uint32_t>& dependencies,
                       const std::vector<uint32_t>& leaders);

    std::vector<Task> m_tasks;
    std::vector<Vertex> m_vertices;
    std::vector<uint32_t> m_roots;
    std::optional<uint32_t> m_last; ///< Of stream 0, which has all that Add() was given.
    std::map<uint32_t, std::optional<uint32_t>> m_lastOfOthers;
    std::optional<ModelShare> m_modelShare;
    bool m_hasKernels{false};
};

} // namespace ns3::rdma

#endif // RDMA_TASK_GRAPH_H
