// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-path-selection.h"

#include "ns3/rdma-setup-error.h"
#include "ns3/string.h"
#include "ns3/uinteger.h"

#include <algorithm>
#include <array>

namespace ns3::rdma
{

NS_OBJECT_ENSURE_REGISTERED(PathSelection);

TypeId
PathSelection::GetTypeId()
{
    static TypeId tid = TypeId("ns3::rdma::PathSelection")
                            .SetParent<EndpointProgram>()
                            .SetGroupName("GpuRdma")
                            .AddAttribute("Values",
                                          "How many entropy values a connection has: a power of "
                                          "two. Its paths get unequal shares of few.",
                                          UintegerValue(64),
                                          MakeUintegerAccessor(&PathSelection::m_values),
                                          MakeUintegerChecker<uint32_t>(1, 16384));
    return tid;
}

bool
PathSelection::AvoidsSlowPaths() const
{
    return true;
}

bool
PathSelection::SplitsConnections() const
{
    return m_values > 1;
}

int64_t
PathSelection::AssignStreams(int64_t stream)
{
    m_random->SetStream(stream);
    return 1;
}

void
PathSelection::OnStart()
{
    if ((m_values & (m_values - 1)) != 0)
    {
        throw SetupError("ns3::rdma::PathSelection::Values must be a power of two, not ", m_values);
    }
}

uint32_t
PathSelection::Draw()
{
    return m_random->GetInteger(0, m_values - 1);
}

uint32_t
PathSelection::TakeInTurn(Paths& paths)
{
    paths.mask = paths.turn % m_values == 0 ? Draw() : paths.mask;
    return paths.turn++ % m_values ^ paths.mask;
}

uint32_t
PathSelection::TakeUnpenalised(Paths& paths)
{
    uint32_t value = TakeInTurn(paths);
    for (uint32_t skipped = 0;
         !paths.penalties.empty() && paths.penalties[value] > 0 && skipped < m_values;
         ++skipped)
    {
        paths.penalties[value] -= skipped == 0 ? 1 : 0;
        value = TakeInTurn(paths);
    }
    return value;
}

void
PathSelection::Penalise(Paths& paths, uint32_t value, Verdict verdict) const
{
    constexpr std::array<uint8_t, 4> PENALTIES{0, 1, 4, 15};
    if (verdict != Verdict::GOOD)
    {
        paths.penalties.resize(m_values);
        paths.penalties[value] = std::min<uint8_t>(
            PENALTIES.back(),
            paths.penalties[value] + PENALTIES.at(static_cast<std::size_t>(verdict)));
    }
}

void
PathSelection::OnSend(const SendingEnd& sender, Frame& frame, bool /* isResend */, Tick now)
{
    if (frame.kind == FrameKind::DATA)
    {
        frame.entropy =
            (frame.entropy & ~(m_values - 1)) | Choose(m_paths[sender.header.sourceQp], now);
    }
}

void
PathSelection::OnAck(const SendingEnd& sender, const AckSample& sample, Tick now)
{
    Learn(m_paths[sender.header.sourceQp],
          sample.answer->entropy % m_values,
          sample.marked ? Verdict::MARKED : Verdict::GOOD,
          now);
}

void
PathSelection::OnLoss(const SendingEnd& sender, const LossSample& loss, Tick now)
{
    // Every path shares the last hop.
    const Verdict verdict = loss.cause == LossSample::Cause::TRIMMED_AT_LAST_HOP
                                ? (loss.marked ? Verdict::MARKED : Verdict::GOOD)
                            : loss.cause == LossSample::Cause::TIMED_OUT ? Verdict::LOST
                                                                         : Verdict::TRIMMED;
    Learn(m_paths[sender.header.sourceQp], loss.entropy % m_values, verdict, now);
}

void
PathSelection::OnClose(uint32_t queuePair)
{
    m_paths.erase(queuePair);
}

NS_OBJECT_ENSURE_REGISTERED(ObliviousPaths);

TypeId
ObliviousPaths::GetTypeId()
{
    static TypeId tid = TypeId("ns3::rdma::ObliviousPaths")
                            .SetParent<PathSelection>()
                            .SetGroupName("GpuRdma")
                            .AddConstructor<ObliviousPaths>();
    return tid;
}

bool
ObliviousPaths::AvoidsSlowPaths() const
{
    return false;
}

uint32_t
ObliviousPaths::Choose(Paths& paths, Tick /* now */)
{
    return TakeInTurn(paths);
}

void
ObliviousPaths::Learn(Paths& /* paths */,
                      uint32_t /* value */,
                      Verdict /* verdict */,
                      Tick /* now */)
{
}

NS_OBJECT_ENSURE_REGISTERED(BitmapPaths);

TypeId
BitmapPaths::GetTypeId()
{
    static TypeId tid = TypeId("ns3::rdma::BitmapPaths")
                            .SetParent<PathSelection>()
                            .SetGroupName("GpuRdma")
                            .AddConstructor<BitmapPaths>();
    return tid;
}

uint32_t
BitmapPaths::Choose(Paths& paths, Tick /* now */)
{
    return TakeUnpenalised(paths);
}

void
BitmapPaths::Learn(Paths& paths, uint32_t value, Verdict verdict, Tick /* now */)
{
    Penalise(paths, value, verdict);
}

NS_OBJECT_ENSURE_REGISTERED(RepsPaths);

TypeId
RepsPaths::GetTypeId()
{
    static TypeId tid = TypeId("ns3::rdma::RepsPaths")
                            .SetParent<PathSelection>()
                            .SetGroupName("GpuRdma")
                            .AddConstructor<RepsPaths>()
                            .AddAttribute("RingSize",
                                          "How many good values a connection remembers.",
                                          UintegerValue(8),
                                          MakeUintegerAccessor(&RepsPaths::m_ringSize),
                                          MakeUintegerChecker<uint32_t>(1, 4096))
                            .AddAttribute("FreezeTime",
                                          "For how long after a timeout it draws no new values.",
                                          StringValue("10ms"),
                                          MakeTimeAccessor(&RepsPaths::m_freezeTime),
                                          MakeTimeChecker(Time(0), Seconds(1000)));
    return tid;
}

uint32_t
RepsPaths::Choose(Paths& paths, Tick now)
{
    const bool isFrozen = now < paths.frozenUntil;
    if (!isFrozen && paths.toExplore > 0)
    {
        --paths.toExplore;
        return Draw();
    }
    if (!paths.good.IsEmpty())
    {
        return paths.good.Pop();
    }
    return isFrozen && !paths.recent.empty() ? paths.recent[paths.turn++ % paths.recent.size()]
                                             : Draw();
}

void
RepsPaths::Learn(Paths& paths, uint32_t value, Verdict verdict, Tick now)
{
    constexpr uint32_t DRAWS_AFTER_FREEZING = 16;
    if (verdict == Verdict::LOST)
    {
        // Else a ring of dead paths would be cycled until the connection failed.
        paths.recent.erase(std::remove(paths.recent.begin(), paths.recent.end(), value),
                           paths.recent.end());
        paths.frozenUntil =
            paths.toExplore == 0 ? now + m_freezeTime.GetTimeStep() : paths.frozenUntil;
        paths.toExplore = DRAWS_AFTER_FREEZING;
    }
    else if (verdict == Verdict::GOOD)
    {
        if (paths.good.GetSize() == m_ringSize)
        {
            paths.good.Pop();
        }
        if (paths.recent.size() == m_ringSize)
        {
            paths.recent.erase(paths.recent.begin());
        }
        paths.good.Push(value);
        paths.recent.push_back(value);
    }
}

NS_OBJECT_ENSURE_REGISTERED(MixedPaths);

TypeId
MixedPaths::GetTypeId()
{
    static TypeId tid = TypeId("ns3::rdma::MixedPaths")
                            .SetParent<PathSelection>()
                            .SetGroupName("GpuRdma")
                            .AddConstructor<MixedPaths>();
    return tid;
}

uint32_t
MixedPaths::Choose(Paths& paths, Tick /* now */)
{
    return paths.good.IsEmpty() ? TakeUnpenalised(paths) : paths.good.Pop();
}

void
MixedPaths::Learn(Paths& paths, uint32_t value, Verdict verdict, Tick /* now */)
{
    Penalise(paths, value, verdict);
    if (verdict == Verdict::GOOD)
    {
        paths.good.Push(value);
    }
}

} // namespace ns3::rdma
