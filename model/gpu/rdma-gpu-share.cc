// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-gpu-share.h"

#include "rdma-gpu.h"

#include "ns3/rdma-hot-memory.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace ns3::rdma
{

namespace
{

/// The cap keeps long tasks from overflowing the clock.
Tick
Lengthen(Tick ticks, double factor)
{
    constexpr double LONGEST = 0x1p61;
    return factor == 1 ? ticks
                       : std::llround(std::min(static_cast<double>(ticks) * factor, LONGEST));
}

} // namespace

TimeSlicer::TimeSlicer(const Ptr<Node>& host)
{
    m_timer.Bind<&TimeSlicer::EndDue>(host, this);
}

void
TimeSlicer::Advance(Tick now)
{
    const Tick time = now - std::exchange(m_updated, now) + m_remainder;
    if (m_busyShares > 0)
    {
        m_served += time / m_busyShares;
        m_remainder = time % m_busyShares;
    }
}

void
TimeSlicer::Stretch(double ratio, const GpuShare* share)
{
    if (m_work.empty())
    {
        return;
    }
    Advance(GetNowTicks());
    // Work that comes to end at one instant keeps its order.
    std::sort(m_work.rbegin(), m_work.rend());
    for (Work& work : m_work)
    {
        work.number = m_numbers++;
        if (share == nullptr || (work.share == share && work.yields))
        {
            const Tick left = std::max<Tick>(0, work.end - m_served);
            const Tick change = Lengthen(left, ratio) - left;
            work.end += change;
            work.healthyEnd += share != nullptr ? Lengthen(change, 1 / m_slowdown) : 0;
        }
    }
    std::make_heap(m_work.begin(), m_work.end());
    SetTimer();
}

void
TimeSlicer::SetSlowdown(double factor)
{
    Stretch(factor / std::exchange(m_slowdown, factor), nullptr);
}

void
TimeSlicer::SetTimer()
{
    if (m_work.empty())
    {
        m_timer.Cancel();
        return;
    }
    // The cap keeps many long tasks from overflowing the clock.
    constexpr Tick LONGEST = Tick{1} << 62;
    const Tick left = std::min(m_work.front().end - m_served, LONGEST / m_busyShares);
    m_timer.Set(m_updated + std::max<Tick>(0, left * m_busyShares - m_remainder));
}

void
TimeSlicer::EndDue(Tick now)
{
    Advance(now);
    while (!m_work.empty() && m_work.front().end <= m_served)
    {
        std::pop_heap(m_work.begin(), m_work.end());
        const Work work = m_work.back();
        m_work.pop_back();
        if (--work.share->m_tasks == 0)
        {
            work.share->SetBusy(false);
        }
        work.share->m_onEnd(work.task, now - work.healthyEnd);
    }
    SetTimer();
}

GpuShare::GpuShare(const Ptr<Node>& host, uint32_t gpu, EndHandler onEnd)
    : m_onEnd(std::move(onEnd))
{
    std::weak_ptr<TimeSlicer>& slicer = Gpu::Of(host)->m_slicers[gpu];
    m_slicer = slicer.expired() ? std::make_shared<TimeSlicer>(host) : slicer.lock();
    slicer = m_slicer;
    m_slicer->m_slowdown = Gpu::Of(host)->m_slowdown;
}

GpuShare::~GpuShare()
{
    Forget();
}

void
GpuShare::SetBusy(bool busy)
{
    const Tick lag = m_slicer->m_updated - m_slicer->m_served;
    m_wait += busy ? 0 : lag - m_lagAtStart;
    m_lagAtStart = lag;
    m_slicer->m_busyShares += busy ? 1 : -1;
    m_slicer->m_remainder = 0;
}

void
GpuShare::Start(uint32_t task, Tick duration, bool yields)
{
    const Tick healthy = Lengthen(duration, yields ? m_hindrance : 1);
    m_slicer->Advance(GetNowTicks());
    if (m_tasks++ == 0)
    {
        SetBusy(true);
    }
    auto& work = m_slicer->m_work;
    work.push_back({m_slicer->m_served + Lengthen(healthy, m_slicer->m_slowdown),
                    m_slicer->m_numbers++,
                    this,
                    task,
                    yields,
                    m_slicer->m_updated + healthy});
    std::push_heap(work.begin(), work.end());
    m_slicer->SetTimer();
}

void
GpuShare::SetHindrance(double factor)
{
    const double ratio = factor / std::exchange(m_hindrance, factor);
    if (m_tasks > 0)
    {
        m_slicer->Stretch(ratio, this);
    }
}

void
GpuShare::Forget()
{
    if (std::exchange(m_tasks, 0) > 0)
    {
        auto& work = m_slicer->m_work;
        work.erase(
            std::remove_if(work.begin(),
                           work.end(),
                           [this](const TimeSlicer::Work& one) { return one.share == this; }),
            work.end());
        std::make_heap(work.begin(), work.end());
        SetBusy(false);
    }
}

void
GpuShare::Stop()
{
    if (m_tasks > 0)
    {
        m_slicer->Advance(GetNowTicks());
        Forget();
        m_slicer->SetTimer();
    }
}

Tick
GpuShare::GetNextEnd() const
{
    return m_tasks > 0 ? m_slicer->m_timer.GetDeadline() : NEVER;
}

Tick
GpuShare::GetWait() const
{
    return m_wait;
}

void
GpuShare::ListHotMemory(HotMemory& hot) const
{
    hot.Add(*this);
    hot.Add(*m_slicer);
    m_slicer->m_timer.ListHotMemory(hot);
}

} // namespace ns3::rdma
