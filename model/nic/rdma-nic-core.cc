// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-nic-core.h"

#include "ns3/abort.h"
#include "ns3/rdma-hash.h"
#include "ns3/rdma-scoreboard.h"
#include "ns3/rdma-transport-extensions.h"
#include "ns3/rng-seed-manager.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace ns3::rdma
{

TypeId
NicCore::GetInstanceTypeId() const
{
    return Nic::GetTypeId();
}

void
NicCore::Clear()
{
    programs.Dispose();
    m_shortcuts.assign(1, {});
    for (const auto& [number, queuePair] : std::exchange(m_queuePairs, {}))
    {
        queuePair->Close();
    }
    m_parked.clear();
    m_reservations.clear();
    m_lateCnps.clear();
    m_cnpTimer.Unbind();
    ipHandler = nullptr;
    chooser.Clear();
    observer = nullptr;
}

void
NicCore::UsePriority(uint8_t used) const
{
    if (observer)
    {
        observer->OnPriorityUsed(used);
    }
}

void
NicCore::Add(const Ptr<QueuePairBase>& queuePair)
{
    m_queuePairs.emplace(queuePair->GetAddress().number, queuePair);
    if (m_queuePairs.size() <= m_shortcuts.size())
    {
        const uint32_t number = queuePair->GetAddress().number;
        GetShortcut(number) = {number, PeekPointer(queuePair)};
        return;
    }
    m_shortcuts.assign(2 * m_shortcuts.size(), {});
    for (const auto& [number, open] : m_queuePairs)
    {
        GetShortcut(number) = {number, PeekPointer(open)};
    }
}

Ptr<QueuePair>
NicCore::CreateQueuePair(const Ptr<CompletionQueue>& completions, uint32_t number)
{
    NS_ABORT_MSG_IF(number >= m_nextNumber || Find(number) != nullptr || IsRetired(number),
                    "Queue pair number " << number << " is not reserved, or is taken");
    auto queuePair = Create<QueuePair>(*this, number, completions);
    Add(queuePair);
    if (const auto parked = m_parked.find(number); parked != m_parked.end())
    {
        queuePair->Resume(parked->second);
        m_parked.erase(parked);
    }
    UpdateCrowded();
    return queuePair;
}

void
NicCore::OnRateChange(Port& /* port */)
{
    ReviewQueuePairs();
}

void
NicCore::ReviewQueuePairs()
{
    // In order of numbers: the order in a hash table must not decide who gets which port.
    for (const auto& [number, queuePair] : std::map(m_queuePairs.begin(), m_queuePairs.end()))
    {
        queuePair->Review(GetNowTicks());
    }
}

void
NicCore::UpdateCrowded()
{
    constexpr std::size_t MANY = 128;
    m_crowded = m_queuePairs.size() + m_parked.size() > MANY;
}

uint32_t
NicCore::TakeNumbers(uint32_t count)
{
    NS_ABORT_MSG_IF(count > UINT32_MAX - m_nextNumber,
                    "Node " << nodeId << " has run out of queue pair numbers");
    return std::exchange(m_nextNumber, m_nextNumber + count);
}

Ptr<DatagramQueuePair>
NicCore::CreateDatagramQueuePair(const Ptr<CompletionQueue>& completions)
{
    auto queuePair = Create<DatagramQueuePair>(*this, TakeNumbers(1), completions);
    Add(queuePair);
    return queuePair;
}

long double
NicCore::GetBusTicks(uint64_t bytes) const
{
    return pcieRate.GetBitRate() > 0 ? 8.0L * bytes * ticksPerSecond / pcieRate.GetBitRate() : 0;
}

long double
NicCore::GetFirstReadTicks(uint64_t bytes) const
{
    // The largest read of PCIe. The rest comes while that is sent.
    constexpr uint64_t FIRST_READ = 4096;
    return bytes <= inlineBytes ? 0 : GetBusTicks(std::min(bytes, FIRST_READ));
}

Tick
NicCore::GetFetchTicks(uint64_t bytes) const
{
    const long double onBus = GetFirstReadTicks(bytes);
    return latency.GetTimeStep() + (bytes <= inlineBytes ? 0 : dmaLatency.GetTimeStep()) +
           (onBus > 0 ? std::llround(onBus) : 0);
}

Tick
NicCore::ScheduleMessage(Tick now, uint64_t bytes, long double& nextMessage) const
{
    const Tick fetched = now + GetFetchTicks(bytes);
    if (messageRate == 0)
    {
        return fetched;
    }
    const long double start = std::max<long double>(fetched, nextMessage);
    nextMessage = start + static_cast<long double>(ticksPerSecond) / messageRate +
                  GetFirstReadTicks(bytes) / dmaEngines;
    return std::llround(start);
}

// It reads ahead by a packet, so that the bus and the link work at once.
Tick
NicCore::TakeBus(uint32_t bytes, Tick now)
{
    const long double ticks = GetBusTicks(bytes);
    m_busFree = std::max(m_busFree, now - ticks) + ticks;
    return std::llround(m_busFree);
}

uint32_t
NicCore::Reserve(uint32_t count, Nic::AcceptHandler accept)
{
    const uint32_t first = TakeNumbers(count);
    m_reservations.emplace(first + count, Reservation{first, std::move(accept)});
    return first;
}

void
NicCore::Remove(uint32_t number)
{
    for (Recent& recent : m_recent)
    {
        recent = recent.number == number ? Recent{} : recent;
    }
    if (GetShortcut(number).number == number)
    {
        GetShortcut(number) = {};
    }
    const bool isParked = m_parked.contains(number);
    m_queuePairs.erase(number);
    if (!isParked)
    {
        programs.OnClose(number);
    }
    UpdateCrowded();
}

void
NicCore::Park(uint32_t number, const QueuePair::Parked& state)
{
    m_parked.emplace(number, state);
}

void
NicCore::MarkRetired(uint32_t number)
{
    m_retired.resize(std::max<std::size_t>(m_retired.size(), number + 1));
    m_retired[number] = true;
}

bool
NicCore::IsRetired(uint32_t number) const
{
    return number < m_retired.size() && m_retired[number];
}

QueuePairBase*
NicCore::Find(uint32_t number) const
{
    if (const Recent& shortcut = GetShortcut(number); shortcut.number == number)
    {
        return shortcut.queuePair;
    }
    const auto found = m_queuePairs.find(number);
    return found != m_queuePairs.end() ? PeekPointer(found->second) : nullptr;
}

QueuePairBase*
NicCore::Accept(const Frame& frame)
{
    const uint32_t number = frame.destinationQp;
    const auto reservation = m_reservations.upper_bound(number);
    if (frame.kind == FrameKind::DATA && reservation != m_reservations.end() &&
        number >= reservation->second.first && !IsRetired(number))
    {
        reservation->second.accept(number, {frame.source, frame.sourceQp, 0}, frame.priority);
    }
    return Find(number);
}

AckTimeout
NicCore::GetAckTimeout(bool expectsLoss, const CongestionControl& control) const
{
    if (!ackTimeout.IsZero())
    {
        return {ackTimeout.GetTimeStep(), ackTimeout.GetTimeStep(), true, 0};
    }
    // A path over NVLink has no scale.
    if (keepsScore && expectsLoss && control.GetPath().scale != nullptr)
    {
        return {StaticCast<Scoreboard>(lossRecovery)->GetTimeout(fabric.scale).GetTimeStep(),
                losslessAckTimeout.GetTimeStep(),
                false,
                static_cast<float>(control.GetTimeoutRtts())};
    }
    const Tick least = (expectsLoss ? lossyAckTimeout : losslessAckTimeout).GetTimeStep();
    return {std::max(least, AckTimeout::FACTOR * GetIdleRtt(control).GetTimeStep()),
            losslessAckTimeout.GetTimeStep(),
            false,
            static_cast<float>(control.GetTimeoutRtts())};
}

const Time&
NicCore::GetIdleRtt(const CongestionControl& control) const
{
    return control.GetPath().own.rtt.IsZero() ? fabric.longestRtt : control.GetPath().own.rtt;
}

uint16_t
NicCore::GetEntropy(uint64_t key) const
{
    // RoCEv2 takes its source ports from the dynamic range.
    constexpr uint16_t DYNAMIC_PORTS = 0xC000;
    const uint64_t run = HashPair(RngSeedManager::GetSeed(), RngSeedManager::GetRun());
    return static_cast<uint16_t>(HashPair(HashPair(run, nodeId), key)) | DYNAMIC_PORTS;
}

void
NicCore::Receive(Port& port, Frame& frame, Tick now)
{
    if (programs.Uses(NicPrograms::Hook::ON_RECEIVE, port) && !programs.OnReceive(port, frame, now))
    {
        return;
    }
    if (frame.trimmed || frame.kind == FrameKind::CONTROL)
    {
        const auto* trim = frame.Find<TrimReport>();
        if (trim == nullptr || !keepsScore)
        {
            frame.ackRequest = false;
            Discard(port, frame, now);
            return;
        }
        frame.priority = trim->priority;
    }
    if (frame.kind == FrameKind::IP && ipHandler)
    {
        ipHandler(frame);
        return;
    }
    Recent& recent = m_recent[frame.kind == FrameKind::DATA ? 0 : 1];
    if (recent.number != frame.destinationQp || recent.queuePair == nullptr)
    {
        if (m_lookout != nullptr)
        {
            m_lookout->OnReceive(port);
        }
        QueuePairBase* known = Find(frame.destinationQp);
        recent = {frame.destinationQp, known != nullptr ? known : Accept(frame)};
    }
    if (recent.queuePair == nullptr || !recent.queuePair->Receive(port, frame, now))
    {
        Discard(port, frame, now);
    }
}

void
NicCore::Discard(Port& port, Frame& frame, Tick now)
{
    if (frame.IsData())
    {
        ++counters.discardedPackets;
        discardTrace(frame);
    }
    if (frame.ackRequest && IsRetired(frame.destinationQp))
    {
        SendAnswer(port, frame, MakeAnswer(port, frame, FrameKind::ACK, frame.psn), now);
    }
}

Frame
NicCore::MakeAnswer(const Port& port, const Frame& trigger, FrameKind kind, uint32_t psn) const
{
    const bool isCnp = kind == FrameKind::CNP;
    Frame answer =
        trigger.MakeAnswer(kind,
                           isCnp ? port.GetWire().GetCnpBytes() : port.GetWire().GetAckBytes());
    answer.psn = psn;
    answer.priority = isCnp || answersUseControlPriority ? controlPriority : trigger.priority;
    return answer;
}

// The port hands the origin back when the answer leaves, so it can carry the time of queueing.
void
NicCore::SendAnswer(Port& port, Frame& trigger, Frame&& answer, Tick now)
{
    if (!trigger.extensions.IsEmpty())
    {
        const uint32_t echoed = answer.extensions.TakeEchoed(trigger.extensions);
        answer.wireBytes += echoed;
        trigger.wireBytes -= echoed;
    }
    if (programs.Uses(NicPrograms::Hook::ON_ANSWER, port))
    {
        programs.OnAnswer(port, trigger, answer);
    }
    port.Enqueue(std::move(answer), now, now);
}

void
NicCore::SendCnp(Port& port, const Frame& trigger, Tick delay, Tick now)
{
    Frame cnp = MakeAnswer(port, trigger, FrameKind::CNP, 0);
    if (programs.Uses(NicPrograms::Hook::ON_ANSWER, port))
    {
        programs.OnAnswer(port, trigger, cnp);
    }
    if (delay <= 0)
    {
        port.Enqueue(std::move(cnp), now, now);
        return;
    }
    if (!m_cnpTimer.IsBound())
    {
        m_cnpTimer.Bind<&NicCore::SendLateCnps>(node, this);
    }
    m_lateCnps.emplace(now + delay, LateCnp{&port, std::move(cnp)});
    m_cnpTimer.Set(m_lateCnps.begin()->first);
}

void
NicCore::SendLateCnps(Tick now)
{
    LateCnp late = std::move(m_lateCnps.extract(m_lateCnps.begin()).mapped());
    late.port->Enqueue(std::move(late.frame), now, now);
    m_cnpTimer.Set(m_lateCnps.empty() ? NEVER : m_lateCnps.begin()->first);
}

bool
NicCore::OnDequeue(Port& port, Frame& frame, uint64_t origin, Tick now)
{
    frame.SetWait(now - static_cast<Tick>(origin));
    if (programs.Uses(NicPrograms::Hook::ON_DEPARTURE, port))
    {
        programs.OnDeparture(port, frame, now);
    }
    return true;
}

} // namespace ns3::rdma
