// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-queue-pair-base.h"

#include "rdma-nic-core.h"

#include "ns3/abort.h"
#include "ns3/rdma-log.h"

#include <optional>
#include <utility>

namespace ns3::rdma
{

QueuePairBase::QueuePairBase(NicCore& nic, uint32_t number, const Ptr<CompletionQueue>& completions)
    : m_nic(&nic),
      m_address{nic.nodeId, number, 0},
      m_priority(nic.priority),
      m_nicCounters(&nic.counters),
      m_completions(completions)
{
    NS_ABORT_MSG_UNLESS(completions, "A queue pair needs a completion queue");
}

void
QueuePairBase::SetPriority(uint8_t priority)
{
    NS_ABORT_MSG_IF(m_state > State::INIT || priority >= PRIORITIES,
                    "A priority is 0 to 7, and is set before the queue pair is ready");
    m_priority = priority;
}

void
QueuePairBase::SetJob(const Ptr<JobMeter>& meter)
{
    NS_ABORT_MSG_IF(m_state > State::INIT, "A job is set before the queue pair is ready");
    m_job = meter;
}

void
QueuePairBase::SetAutoReceive(bool enabled)
{
    m_autoReceive = enabled;
}

void
QueuePairBase::SetMessageHandler(MessageHandler handler)
{
    m_messageHandler = std::move(handler);
}

void
QueuePairBase::ChangeState(State from, State to)
{
    NS_ABORT_MSG_IF(
        m_state != from,
        "Queue pair "
            << m_address.number << " of node " << m_address.node
            << " must go through RESET, INIT, READY_TO_RECEIVE and READY_TO_SEND in turn");
    m_state = to;
    if (to == State::READY_TO_RECEIVE)
    {
        m_nic->UsePriority(m_priority);
    }
}

void
QueuePairBase::Initialize()
{
    ChangeState(State::RESET, State::INIT);
}

void
QueuePairBase::SetReadyToSend()
{
    ChangeState(State::READY_TO_RECEIVE, State::READY_TO_SEND);
}

void
QueuePairBase::SetFailed()
{
    Fail(CompletionStatus::FLUSHED, CompletionStatus::FLUSHED, GetNowTicks());
}

void
QueuePairBase::Reset()
{
    NS_ABORT_MSG_IF(m_state == State::CLOSED, "A closed queue pair cannot be reset");
    m_state = State::RESET;
    Halt();
    Forget();
    m_nic->programs.OnClose(m_address.number);
    m_sends = {};
    m_receives = {};
    m_fetching.Clear();
    m_reporting.Clear();
}

void
QueuePairBase::Close()
{
    if (std::exchange(m_state, State::CLOSED) == State::CLOSED)
    {
        return;
    }
    Halt();
    m_fetching.Clear();
    m_reporting.Clear();
    // This may drop the last reference, so nothing can follow it.
    std::exchange(m_nic, nullptr)->Remove(m_address.number);
}

bool
QueuePairBase::PostSend(const WorkRequest& request)
{
    NS_ABORT_MSG_IF(request.bytes > MAX_MESSAGE_BYTES,
                    "A message of " << request.bytes << " bytes is over the limit of 1 PiB");
    if ((m_state != State::READY_TO_SEND && m_state != State::FAILED) ||
        m_sends.GetSize() >= m_nic->queueDepth)
    {
        return false;
    }
    const Tick now = GetNowTicks();
    m_sends.Push(request);
    if (m_state == State::FAILED)
    {
        SetFailed();
    }
    else if (const Tick start =
                 m_overNvLink
                     ? now
                     : m_nic->ScheduleMessage(now,
                                              request.opcode == Opcode::READ ? 0 : request.bytes);
             start > now || !m_fetching.IsEmpty())
    {
        m_fetching.Push(m_nic->node, request, start);
    }
    else
    {
        Issue(request, now);
    }
    return true;
}

void
QueuePairBase::Fetch(const WorkRequest& request, Tick now)
{
    Issue(request, now);
}

bool
QueuePairBase::PostReceive(const ReceiveRequest& request)
{
    if (m_state == State::RESET || m_state == State::CLOSED ||
        m_receives.GetSize() >= m_nic->queueDepth)
    {
        return false;
    }
    m_receives.Push(request);
    if (m_state == State::FAILED)
    {
        SetFailed();
    }
    return true;
}

std::optional<ReceiveRequest>
QueuePairBase::PeekReceive() const
{
    if (!m_receives.IsEmpty())
    {
        return m_receives.GetFront();
    }
    return m_autoReceive ? std::optional(ReceiveRequest{0, MAX_MESSAGE_BYTES}) : std::nullopt;
}

void
QueuePairBase::CompleteSend(Tick now)
{
    EndSend(CompletionStatus::SUCCESS, now);
}

void
QueuePairBase::EndSend(CompletionStatus status, Tick now)
{
    const WorkRequest& request = m_sends.GetFront();
    Schedule({{request.id,
               status,
               request.opcode,
               false,
               request.bytes,
               request.immediate,
               m_address.number},
              true,
              false},
             now);
    m_sends.Pop();
}

void
QueuePairBase::CompleteMessage(WorkCompletion message, Tick now)
{
    const bool takesReceive = message.opcode != Opcode::WRITE && message.opcode != Opcode::READ;
    message.isReceive = true;
    message.queuePair = m_address.number;
    if (takesReceive && !m_receives.IsEmpty())
    {
        message.id = m_receives.GetFront().id;
        m_receives.Pop();
    }
    const bool toHandler = m_messageHandler && message.status == CompletionStatus::SUCCESS;
    if (takesReceive || toHandler)
    {
        Schedule({message, takesReceive, toHandler}, now);
    }
}

void
QueuePairBase::Fail(CompletionStatus oldestSend, CompletionStatus oldestReceive, Tick now)
{
    if (m_state == State::CLOSED)
    {
        return;
    }
    RDMA_LOG(g_queuePairLog,
             WARN,
             "queue pair " << m_address.number << " fails with status "
                           << static_cast<int>(oldestSend));
    m_state = State::FAILED;
    Halt();
    m_fetching.Clear();
    while (!m_sends.IsEmpty())
    {
        EndSend(std::exchange(oldestSend, CompletionStatus::FLUSHED), now);
    }
    while (!m_receives.IsEmpty())
    {
        CompleteMessage({0, std::exchange(oldestReceive, CompletionStatus::FLUSHED), Opcode::SEND},
                        now);
    }
}

void
QueuePairBase::Schedule(const Report& report, Tick now)
{
    m_reporting.Push(m_nic->node, report, m_overNvLink ? now : now + m_nic->latency.GetTimeStep());
}

void
QueuePairBase::Deliver(const Report& report, Tick /* now */)
{
    // Either handler may close this queue pair.
    const Ptr<QueuePairBase> keepAlive(this);
    if (report.toQueue && !m_completions->Push(report.completion))
    {
        SetFailed();
    }
    if (report.toHandler && m_state != State::CLOSED)
    {
        m_messageHandler(report.completion);
    }
    if (m_state != State::CLOSED && m_nic->IsCrowded() && IsIdle())
    {
        Trim();
    }
}

bool
QueuePairBase::IsIdle() const
{
    return m_sends.IsEmpty() && m_receives.IsEmpty() && m_reporting.IsEmpty();
}

void
QueuePairBase::Trim()
{
    m_sends.Trim();
    m_receives.Trim();
    m_fetching.Clear();
    m_reporting.Clear();
}

} // namespace ns3::rdma
