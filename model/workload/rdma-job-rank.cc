// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-job-rank.h"

#include "rdma-phase-planner.h"
#include "rdma-rank-nic.h"

#include "ns3/rdma-gpu-share.h"
#include "ns3/rdma-hash.h"
#include "ns3/rdma-messenger.h"
#include "ns3/rdma-node-trace.h"
#include "ns3/rdma-setup-error.h"
#include "ns3/rng-seed-manager.h"

namespace ns3::rdma
{

NS_OBJECT_ENSURE_REGISTERED(JobRank);

TypeId
JobRank::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::rdma::JobRank")
            .SetParent<Workload>()
            .SetGroupName("GpuRdma")
            .AddConstructor<JobRank>()
            .AddTraceSource("TaskStart",
                            "This rank starts a task.",
                            MakeNodeTraceAccessor(&JobRank::m_taskStartTrace),
                            "ns3::rdma::TaskRecord::TracedCallback")
            .AddTraceSource("TaskEnd",
                            "This rank ends a task.",
                            MakeNodeTraceAccessor(&JobRank::m_taskEndTrace),
                            "ns3::rdma::TaskRecord::TracedCallback")
            .AddTraceSource("Match",
                            "A receive of this rank's has found its message, and so its call.",
                            MakeNodeTraceAccessor(&JobRank::m_matchTrace),
                            "ns3::rdma::TaskRecord::TracedCallback")
            .AddTraceSource("Message",
                            "Data that this rank sent is acknowledged.",
                            MakeNodeTraceAccessor(&JobRank::m_messageTrace),
                            "ns3::rdma::MessageRecord::TracedCallback")
            .AddTraceSource("Transfer",
                            "This rank sends, copies or reduces a piece of a call's data.",
                            MakeNodeTraceAccessor(&JobRank::m_transferTrace),
                            "ns3::rdma::Transfer::TracedCallback")
            .AddTraceSource("IterationEnd",
                            "This rank ends an iteration.",
                            MakeNodeTraceAccessor(&JobRank::m_iterationTrace),
                            "ns3::rdma::JobRank::IterationTracedCallback")
            .AddTraceSource("End",
                            "This rank completed, failed or was abandoned. It may still fail after "
                            "completing, while it forwards for others.",
                            MakeNodeTraceAccessor(&JobRank::m_endTrace),
                            "ns3::rdma::RankRecord::TracedCallback");
    return tid;
}

JobRank::JobRank() = default;

JobRank::~JobRank() = default;

void
JobRank::DoDispose()
{
    m_gpu.reset();
    m_nics.clear();
    m_replay.reset();
    Workload::DoDispose();
}

void
JobRank::Join(std::shared_ptr<const JobPlan> plan,
              uint32_t rank,
              const std::shared_ptr<RankDirectory>& directory,
              const std::shared_ptr<JobReplay>& replay)
{
    m_plan = std::move(plan);
    m_replay = replay;
    m_rank = rank;
    m_graph = &m_plan->GetGraph(rank);
    m_hasKernels = m_graph->HasKernels();
    AddNic(GetNode(), directory);
    m_device = &GetCourier().GetGpu();
    // Its timer is bound before this rank's, so all tasks that end at an instant are known then.
    m_gpu = std::make_unique<GpuShare>(GetNode(),
                                       rank - directory->firstRankOfNode.at(GetNode()->GetId()),
                                       [this](uint32_t task, Tick late) {
                                           m_running[task].excess += late;
                                           Schedule(task, Turn::END, GetNowTicks());
                                       });
}

void
JobRank::AddNic(const Ptr<Node>& host, const std::shared_ptr<RankDirectory>& directory)
{
    m_nics.push_back(std::make_unique<RankNic>(
        *m_plan,
        RankNic::Site{GetNode(),
                      host,
                      m_rank,
                      static_cast<uint32_t>(m_nics.size()),
                      directory,
                      m_nics.empty() ? m_replay : nullptr},
        RankNic::Handlers{
            [this](uint64_t tag, bool hasInvited, Tick end) { OnLeave(tag, hasInvited, end); },
            [this](uint64_t tag) { OnOffer(tag); },
            [this](uint32_t peer, CompletionStatus status) { OnFailure(peer, status); },
            &m_transferTrace,
            &m_messageTrace}));
}

const Courier&
JobRank::GetCourier() const
{
    return m_nics.front()->GetCourier();
}

void
JobRank::Plan(const std::function<void(PhasePlanner&)>& news)
{
    for (const std::unique_ptr<RankNic>& nic : m_nics)
    {
        nic->Plan(news);
    }
}

int64_t
JobRank::AssignJitterStream(int64_t stream)
{
    m_jitter->SetStream(stream);
    return 1;
}

const std::shared_ptr<const JobPlan>&
JobRank::GetPlan() const
{
    return m_plan;
}

uint32_t
JobRank::GetRank() const
{
    return m_rank;
}

bool
JobRank::HasOverlappedCalls() const
{
    return m_nics.size() != 1 || m_nics.front()->HasHadSeveralCalls();
}

Messenger*
JobRank::GetMessenger(uint32_t nic) const
{
    return nic < m_nics.size() ? &m_nics[nic]->GetMessenger() : nullptr;
}

void
JobRank::Begin(Tick now)
{
    m_totalBytes = m_plan->GetBusBytes(m_rank) * m_plan->GetSettings().iterations;
    for (const std::unique_ptr<RankNic>& nic : m_nics)
    {
        m_hasPhases = nic->Begin() || m_hasPhases;
    }
    if (m_graph->GetSize() > 0)
    {
        StartIteration(now);
    }
    while (m_graph->GetSize() == 0 && !m_status)
    {
        EndIteration(now);
    }
}

void
JobRank::SetSinkMemory(std::function<void(HotMemory&)> list)
{
    m_listSinkMemory = std::move(list);
}

void
JobRank::Prefetch()
{
    HotRanks& ranks = m_replay->GetHotRanks();
    ranks.PrefetchComing();
    // Its containers soon stop growing, so it lists them ever more rarely.
    ++m_wakeUps;
    if ((m_wakeUps & (m_wakeUps - 1)) != 0 || !ranks.IsUsed())
    {
        return;
    }
    HotMemory onLeave;
    m_replay->ListHotMemory(m_rank, onLeave);
    ListTimer(onLeave);
    onLeave.AddRange(&m_running, &m_taskStartTrace);
    if (!m_appointments.empty())
    {
        onLeave.Add(m_appointments.top());
    }
    onLeave.Tidy();

    HotMemory hot = onLeave;
    hot.AddRange(&m_plan, &m_streams);
    hot.AddSink(m_taskStartTrace);
    hot.AddSink(m_taskEndTrace);
    hot.AddItems(m_nics);
    m_nics.front()->ListHotMemory(hot);
    m_gpu->ListHotMemory(hot);
    m_device->ListHotMemory(hot);
    m_plan->ListHotMemory(m_rank, hot);
    if (m_listSinkMemory)
    {
        m_listSinkMemory(hot);
    }
    hot.Tidy();
    ranks.Relist(m_rank, onLeave, hot);
}

// Every task ends here, even one that takes no time, so long chains of them need no deep stack.
void
JobRank::OnWakeUp(Tick now)
{
    if (m_replay)
    {
        Prefetch();
    }
    if (!std::exchange(m_started, true))
    {
        Begin(now);
    }
    while (!m_appointments.empty() && std::get<Tick>(m_appointments.top()) <= now)
    {
        const auto [time, task, turn] = m_appointments.top();
        m_appointments.pop();
        if (turn == Turn::LAUNCH)
        {
            Launch(task, now);
        }
        else if (turn == Turn::LEAD)
        {
            Release(m_graph->GetFollowers(task), now);
        }
        else
        {
            EndTask(task, now);
        }
    }
    WakeUpAt(m_appointments.empty() ? NEVER : std::get<Tick>(m_appointments.top()));
}

void
JobRank::Schedule(uint32_t task, Turn turn, Tick time)
{
    m_appointments.emplace(time, task, turn);
    WakeUpAt(std::get<Tick>(m_appointments.top()));
}

void
JobRank::StartIteration(Tick now)
{
    if (m_hasPhases)
    {
        Plan([iteration = m_iteration](PhasePlanner& phases) { phases.BeginIteration(iteration); });
    }
    m_tasksLeft = m_graph->GetSize();
    Release(m_graph->GetRoots(), now);
}

Tick
JobRank::DrawJitter(const ComputeTask& compute, uint32_t task)
{
    double extra = compute.jitter.IsZero() ? 0 : m_jitter->GetValue() * compute.jitter.GetDouble();
    if (!compute.hostJitter.IsZero())
    {
        // Ranks share no state, so those of one server agree on a draw by hashing.
        const uint64_t run = HashPair(RngSeedManager::GetSeed(), RngSeedManager::GetRun());
        const uint64_t place = HashPair(m_plan->GetSettings().messaging.job,
                                        GetCourier().GetDirectory().ranks[m_rank].server);
        extra += static_cast<double>(HashPair(HashPair(run, place), HashPair(m_iteration, task))) *
                 0x1p-64 * compute.hostJitter.GetDouble();
    }
    return std::llround(extra);
}

void
JobRank::StartCompute(const ComputeTask& compute, TaskRecord& record)
{
    Tick duration = compute.durations[compute.durations.size() == 1 ? 0 : m_rank].GetTimeStep();
    const Tick jitter = DrawJitter(compute, record.task);
    record.excess = jitter + (compute.durations.size() > 1
                                  ? std::max<Tick>(0, duration - m_plan->GetUsualTime(compute))
                                  : 0);
    if (compute.kernels || compute.flops > 0 || compute.memoryBytes > 0)
    {
        constexpr double MOST_SECONDS = MAX_RUN_DAYS * 86'400.0;
        const double seconds =
            (compute.kernels ? compute.kernels->GetSeconds(m_rank, *m_device) : 0) +
            m_device->GetRooflineSeconds(compute.flops, compute.memoryBytes);
        duration += std::llround(std::clamp(seconds, 0.0, MOST_SECONDS) *
                                 static_cast<double>(GetTicksPerSecond()));
    }
    if (duration + jitter > 0)
    {
        m_gpu->Start(record.task, duration + jitter, compute.kernels != nullptr);
    }
    else
    {
        Schedule(record.task, Turn::END, record.start);
    }
}

// A collective holds multiprocessors even while it waits. A send or a receive holds few.
void
JobRank::CountCollective(uint32_t task, int change)
{
    const auto* call = std::get_if<CollectiveTask>(&m_graph->GetTask(task));
    if (call != nullptr && call->call.kind != CollectiveKind::SEND_RECEIVE)
    {
        m_openCollectives += change;
        if (m_openCollectives == std::max(change, 0))
        {
            m_gpu->SetHindrance(change > 0 ? m_device->overlapSlowdown : 1);
        }
    }
}

std::optional<uint32_t>
JobRank::FindStream(uint32_t task) const
{
    const auto* compute = std::get_if<ComputeTask>(&m_graph->GetTask(task));
    const auto* message = std::get_if<MessageTask>(&m_graph->GetTask(task));
    return compute != nullptr   ? compute->stream
           : message != nullptr ? message->stream
                                : std::nullopt;
}

/// @return Whether that was its last.
bool
JobRank::MeetDependency(uint32_t task)
{
    const uint32_t count = m_graph->GetDependencyCount(task);
    // Thousands of a model's tasks can have met one of two, so those get only a bit.
    if (count == 2)
    {
        const uint64_t bit = uint64_t{1} << task % 64;
        const uint64_t word = m_halfMet[task / 64] ^= bit;
        return (word != 0 ? word & bit : m_halfMet.Take(task / 64)) == 0;
    }
    return count <= 1 || (++m_metDependencies[task] == count && m_metDependencies.Take(task) > 0);
}

// Messages go first, so that compute that became ready with them does not hold them up.
void
JobRank::Release(const std::vector<uint32_t>& tasks, Tick now)
{
    for (const bool isMessage : {true, false})
    {
        for (const uint32_t task : tasks)
        {
            if (std::holds_alternative<MessageTask>(m_graph->GetTask(task)) == isMessage &&
                MeetDependency(task))
            {
                Admit(task, now);
            }
        }
    }
}

void
JobRank::FreeStream(uint32_t task, Tick now)
{
    if (const std::optional<uint32_t> stream = FindStream(task))
    {
        std::queue<uint32_t>& queue = m_streams[*stream];
        queue.pop();
        if (!queue.empty())
        {
            StartTask(queue.front(), now);
        }
    }
}

bool
JobRank::Communicates(const TaskRecord& record) const
{
    return record.call != NO_CALL || m_plan->FindMessage(m_rank, record.task) != nullptr;
}

void
JobRank::Admit(uint32_t task, Tick now)
{
    const std::optional<uint32_t> stream = FindStream(task);
    if (stream)
    {
        m_streams[*stream].push(task);
    }
    if (!stream || m_streams[*stream].size() == 1)
    {
        StartTask(task, now);
    }
}

void
JobRank::StartTask(uint32_t task, Tick now)
{
    const uint32_t call = m_plan->FindCall(m_rank, task);
    TaskRecord& record = m_running[task] = {m_rank, m_iteration, task, call, now, NEVER};
    if (!m_graph->GetFollowers(task).empty())
    {
        Schedule(task, Turn::LEAD, now);
    }
    m_taskStartTrace(record);
    if (!Communicates(record))
    {
        if (const auto* compute = std::get_if<ComputeTask>(&m_graph->GetTask(task)))
        {
            StartCompute(*compute, record);
        }
        else
        {
            Schedule(task, Turn::END, now);
        }
        return;
    }
    if (m_hasPhases)
    {
        Plan([task](PhasePlanner& phases) { phases.OnEnter(task); });
    }
    if (m_hasKernels)
    {
        CountCollective(task, 1);
    }
    const auto* collective = std::get_if<CollectiveTask>(&m_graph->GetTask(task));
    Schedule(task,
             Turn::LAUNCH,
             now + m_device->GetLaunchTime(collective == nullptr ||
                                           IsPeerToPeer(collective->call.kind)));
}

void
JobRank::Launch(uint32_t task, Tick now)
{
    const MessageTask* message = m_plan->FindMessage(m_rank, task);
    if (const uint32_t call = m_plan->FindCall(m_rank, task); call != NO_CALL)
    {
        Enter(task, call);
    }
    else if (!message->isSend)
    {
        Receive(m_matcher.Post({m_iteration, message->peer, message->tag}, task));
    }
    else
    {
        if (!message->waitsForReceive)
        {
            Schedule(task, Turn::END, GetCopyEnd(*message));
        }
        Receive(m_matcher.Offer({m_iteration, m_rank, message->tag}, task));
    }
    FreeStream(task, now);
}

void
JobRank::Enter(uint32_t task, uint32_t call)
{
    const uint64_t tag = m_plan->GetTag(m_iteration, call);
    const MessageTask* send = m_plan->GetCall(call).send;
    m_entered[tag] = task;
    m_nics.at(send != nullptr ? send->nic : 0)->Enter(tag);
}

void
JobRank::OnOffer(uint64_t tag)
{
    const uint32_t call = m_plan->GetCallOf(tag);
    Receive(m_matcher.Offer({m_plan->GetIterationOf(tag),
                             m_plan->GetGroup(call).GetJobRank(0),
                             m_plan->GetCall(call).send->tag},
                            call));
}

// A message is known by its call, or by its task if it is the rank's own.
void
JobRank::Receive(const std::optional<MessageMatcher::Match>& match)
{
    if (!match)
    {
        return;
    }
    if (match->sender == m_rank)
    {
        const MessageTask& send = *m_plan->FindMessage(m_rank, match->message);
        Schedule(match->receive, Turn::END, GetCopyEnd(send));
        if (send.waitsForReceive)
        {
            Schedule(match->message, Turn::END, GetCopyEnd(send));
        }
        return;
    }
    TaskRecord& record = m_running[match->receive];
    record.call = match->message;
    record.hasInvited = m_plan->GetCall(record.call).send->waitsForReceive;
    m_matchTrace(record);
    Enter(match->receive, record.call);
}

Tick
JobRank::GetCopyEnd(const MessageTask& send) const
{
    const Gpu& gpu = *m_device;
    const auto rate = static_cast<double>(gpu.GetCopyRate().GetBitRate());
    const Tick now = GetNowTicks();
    return (rate > 0 ? SerialResource().Take(send.bytes, rate, now) : now) + gpu.GetCopyLatency();
}

void
JobRank::OnLeave(uint64_t tag, bool hasInvited, Tick end)
{
    const uint32_t task = m_entered.Take(tag);
    TaskRecord& record = m_running[task];
    record.hasInvited = record.hasInvited || hasInvited;
    Schedule(task, Turn::END, std::max(end, GetNowTicks()));
}

void
JobRank::EndTask(uint32_t task, Tick now)
{
    TaskRecord record = m_running.Take(task);
    record.end = m_lastEnd = now;
    record.gpuWait = m_gpu->GetWait();
    m_taskEndTrace(record);
    if (m_hasKernels && record.call != NO_CALL)
    {
        CountCollective(task, -1);
    }
    if (!Communicates(record))
    {
        FreeStream(task, now);
    }
    else if (m_hasPhases)
    {
        Plan(&PhasePlanner::OnLeave);
    }
    Release(m_graph->GetDependents(task), now);
    if (--m_tasksLeft == 0)
    {
        EndIteration(now);
    }
}

void
JobRank::EndIteration(Tick now)
{
    m_iterationTrace(m_iteration, TimeStep(now));
    if (++m_iteration < m_plan->GetSettings().iterations)
    {
        StartIteration(now);
    }
    else
    {
        End(WorkStatus::DONE, "");
    }
}

void
JobRank::OnFailure(uint32_t peer, CompletionStatus status)
{
    m_lastEnd = GetNowTicks();
    End(ToWorkStatus(status),
        Concat(status == CompletionStatus::NO_ROUTE ? " has no route to" : " got no answer from",
               " rank ",
               peer,
               " on node ",
               GetCourier().GetDirectory().ranks[peer].node));
}

void
JobRank::Abandon(WorkStatus status)
{
    if (!m_status)
    {
        End(status, "");
    }
}

void
JobRank::End(WorkStatus status, const std::string& cause)
{
    m_status = status;
    RankRecord record{m_rank, status, GetStart(), ""};
    if (status != WorkStatus::DONE)
    {
        record.problem = Concat("rank ",
                                m_rank,
                                " on node ",
                                GetNode()->GetId(),
                                cause.empty() ? " was" : cause,
                                DescribeActivity());
        m_gpu->Stop();
        m_appointments = {};
        WakeUpAt(NEVER);
    }
    for (const std::unique_ptr<RankNic>& nic : m_nics)
    {
        if (status != WorkStatus::DONE)
        {
            nic->Disconnect();
        }
        nic->GetCourier().Quiesce();
    }
    m_endTrace(record);
}

std::string
JobRank::DescribeActivity() const
{
    const std::optional<uint32_t> task = m_running.FindLeastKey();
    if (!task)
    {
        return m_started ? " after its last step" : " not yet started";
    }
    return Concat(" in step ", *task, " of iteration ", m_iteration);
}

const void*
JobRank::GetTeam() const
{
    return m_plan.get();
}

WorkProgress
JobRank::GetProgress() const
{
    WorkProgress progress{0,
                          m_totalBytes,
                          false,
                          std::min(GetWakeUp(), m_gpu->GetNextEnd()),
                          m_lastEnd,
                          m_status.value_or(WorkStatus::DONE)};
    for (const std::unique_ptr<RankNic>& nic : m_nics)
    {
        progress.doneBytes += nic->GetSentBytes();
        progress.sending = progress.sending || nic->IsBusy();
        progress.messageBalance += nic->GetCourier().GetMessageBalance();
    }
    return progress;
}

} // namespace ns3::rdma
