// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_JOB_RANK_H
#define RDMA_JOB_RANK_H

#include "rdma-job-plan.h"
#include "rdma-message-matcher.h"
#include "rdma-task-graph.h"
#include "rdma-workload.h"

#include "ns3/random-variable-stream.h"
#include "ns3/rdma-collective.h"
#include "ns3/rdma-recent-map.h"
#include "ns3/traced-callback.h"

#include <memory>
#include <queue>
#include <tuple>

namespace ns3::rdma
{

class Courier;
class Gpu;
class GpuShare;
class JobReplay;
class Messenger;
class PhasePlanner;
class RankNic;

/// One run of a task on one rank.
struct TaskRecord
{
    uint32_t rank;
    uint32_t iteration;
    uint32_t task;
    /// Its number in the JobPlan; or NO_CALL if the rank computes, has no part in it, sends to
    /// itself, or has yet to find a message for its receive.
    uint32_t call;
    Tick start;
    Tick end;               ///< NEVER when the task starts.
    Tick gpuWait{0};        ///< At the end: see GpuShare::GetWait().
    bool hasInvited{false}; ///< At the end: see Collective::HasInvited().
    /// At the end of compute: what it took beyond the usual time, by jitter, a longer time for
    /// this rank, a slow GPU or other jobs.
    Tick excess{0};

    /// The signature of JobRank's TaskStart, Match and TaskEnd trace sources.
    using TracedCallback = void (*)(const TaskRecord& record);
};

/// How one rank ended.
struct RankRecord
{
    uint32_t rank;
    WorkStatus status;
    Tick start;
    std::string problem; ///< What the rank was doing, if it did not finish.

    /// The signature of JobRank's End trace source.
    using TracedCallback = void (*)(const RankRecord& record);
};

/**
 * @ingroup gpu-rdma
 * One rank of a job: runs its task graph, iteration after iteration, with no barrier between them.
 */
class JobRank : public Workload
{
  public:
    /// The signature of the IterationEnd trace source.
    using IterationTracedCallback = void (*)(uint32_t iteration, Time end);

    static TypeId GetTypeId();

    JobRank();
    ~JobRank() override;
    JobRank(const JobRank&) = delete;
    JobRank& operator=(const JobRank&) = delete;

    /// Joins a job, after its lower ranks. The application must already be on a node with a Nic.
    /// @param replay That of the whole job, at a fast fidelity.
    void Join(std::shared_ptr<const JobPlan> plan,
              uint32_t rank,
              const std::shared_ptr<RankDirectory>& directory,
              const std::shared_ptr<JobReplay>& replay = nullptr);

    /// Gives it its next NIC, until it has as many as the plan. Each number has its own directory.
    void AddNic(const Ptr<Node>& host, const std::shared_ptr<RankDirectory>& directory);

    /// Fixes the random stream for jitter. @return How many streams that took.
    int64_t AssignJitterStream(int64_t stream);

    const std::shared_ptr<const JobPlan>& GetPlan() const;
    uint32_t GetRank() const;

    /// @return What one of its NICs sends with; null once it is disposed of.
    Messenger* GetMessenger(uint32_t nic) const;

    /// @return Whether two of its calls may have been in each other's way.
    bool HasOverlappedCalls() const;

    /// Has the memory that a sink of its tasks touches fetched with its own.
    void SetSinkMemory(std::function<void(HotMemory&)> list);

    WorkProgress GetProgress() const override;
    const void* GetTeam() const override;
    void Abandon(WorkStatus status) override;

  protected:
    void OnWakeUp(Tick now) override;
    void DoDispose() override;

  private:
    enum class Turn : uint8_t
    {
        LEAD,
        END,
        LAUNCH,
    };

    /// When a task lets its followers go, ends, or starts its algorithm, and its number.
    using Appointment = std::tuple<Tick, uint32_t, Turn>;

    void Prefetch();
    void Begin(Tick now);
    void StartIteration(Tick now);
    bool MeetDependency(uint32_t task);
    void Release(const std::vector<uint32_t>& tasks, Tick now);
    void Admit(uint32_t task, Tick now);
    std::optional<uint32_t> FindStream(uint32_t task) const;
    void FreeStream(uint32_t task, Tick now);
    void StartTask(uint32_t task, Tick now);
    void Launch(uint32_t task, Tick now);
    void Enter(uint32_t task, uint32_t call);
    void OnOffer(uint64_t tag);
    void Receive(const std::optional<MessageMatcher::Match>& match);
    Tick GetCopyEnd(const MessageTask& send) const;
    void OnLeave(uint64_t tag, bool hasInvited, Tick end);
    void Plan(const std::function<void(PhasePlanner&)>& news);
    bool Communicates(const TaskRecord& record) const;
    void EndTask(uint32_t task, Tick now);
    void EndIteration(Tick now);
    void Schedule(uint32_t task, Turn turn, Tick time);
    void StartCompute(const ComputeTask& compute, TaskRecord& record);
    Tick DrawJitter(const ComputeTask& compute, uint32_t task);
    void CountCollective(uint32_t task, int change);
    const Courier& GetCourier() const;
    void OnFailure(uint32_t peer, CompletionStatus status);
    void End(WorkStatus status, const std::string& cause);
    std::string DescribeActivity() const;

    // What every task touches comes first, to share cache lines.
    std::shared_ptr<const JobPlan> m_plan;
    const TaskGraph* m_graph{nullptr};
    std::vector<std::unique_ptr<RankNic>> m_nics;
    std::shared_ptr<JobReplay> m_replay;
    const Gpu* m_device{nullptr};
    std::unique_ptr<GpuShare> m_gpu;
    uint32_t m_rank{0};
    uint32_t m_wakeUps{0};
    uint32_t m_iteration{0};
    uint32_t m_tasksLeft{0};
    int m_openCollectives{0}; ///< Counted only if it has kernels.
    bool m_hasKernels{false};
    bool m_hasPhases{false}; ///< Something in the network looks at jobs.
    bool m_started{false};
    Tick m_lastEnd{0};
    RecentMap<uint32_t, uint32_t> m_metDependencies; ///< Of tasks that have over two.
    RecentMap<uint32_t, uint64_t> m_halfMet;         ///< A bit for each of 64 tasks.
    RecentMap<uint32_t, TaskRecord> m_running;       ///< By task.
    RecentMap<uint64_t, uint32_t> m_entered;         ///< The task of each tag that the rank is in.
    std::priority_queue<Appointment, std::vector<Appointment>, std::greater<>> m_appointments;
    TracedCallback<const TaskRecord&> m_taskStartTrace;
    TracedCallback<const TaskRecord&> m_taskEndTrace;

    std::map<uint32_t, std::queue<uint32_t>> m_streams; ///< The running task, and those that wait.
    MessageMatcher m_matcher;
    Ptr<UniformRandomVariable> m_jitter{CreateObject<UniformRandomVariable>()};
    double m_totalBytes{0};
    std::optional<WorkStatus> m_status; ///< Set when the rank ends.
    TracedCallback<const TaskRecord&> m_matchTrace;
    TracedCallback<const Transfer&> m_transferTrace;
    TracedCallback<const MessageRecord&> m_messageTrace;
    TracedCallback<uint32_t, Time> m_iterationTrace;
    TracedCallback<const RankRecord&> m_endTrace;
    std::function<void(HotMemory&)> m_listSinkMemory;
};

} // namespace ns3::rdma

#endif // RDMA_JOB_RANK_H
