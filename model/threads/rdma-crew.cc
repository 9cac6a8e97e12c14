// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-crew.h"

#include <chrono>

namespace ns3::rdma
{

Crew::Crew(uint32_t size)
    : m_cursors(size)
{
    try
    {
        for (uint32_t member = 1; member < size; ++member)
        {
            m_threads.emplace_back(&Crew::Serve, this, member);
        }
    }
    catch (...)
    {
        Dismiss();
        throw;
    }
}

Crew::~Crew()
{
    Dismiss();
}

void
Crew::Dismiss()
{
    m_isDismissed = true;
    Announce();
    for (std::thread& thread : m_threads)
    {
        thread.join();
    }
}

void
Crew::Announce()
{
    ++m_round;
    if (m_sleepers > 0)
    {
        const std::scoped_lock lock(m_mutex);
        m_alarm.notify_all();
    }
}

void
Crew::Run(const std::vector<uint32_t>& ends, const Task& task)
{
    m_task = &task;
    m_unfinished = ends.back();
    for (std::size_t member = 0; member < ends.size(); ++member)
    {
        m_cursors[member].range =
            uint64_t{ends[member]} << 32 | (member > 0 ? ends[member - 1] : 0);
    }
    Announce();
    Work(0);
    while (m_unfinished > 0)
    {
        std::this_thread::yield();
    }
}

// A round cannot end while a task of it is held, so whoever gets one may use its function. Tasks
// are not ordered among themselves, or ThreadSanitizer would miss their races.
void
Crew::Work(uint32_t member)
{
    for (std::size_t i = 0; i < m_cursors.size(); ++i)
    {
        std::atomic<uint64_t>& cursor = m_cursors[(member + i) % m_cursors.size()].range;
        for (uint64_t range = cursor.load(std::memory_order_relaxed);
             static_cast<uint32_t>(range) < range >> 32;)
        {
            if (cursor.compare_exchange_weak(range,
                                             range + 1,
                                             std::memory_order_acquire,
                                             std::memory_order_relaxed))
            {
                (*m_task)(static_cast<uint32_t>(range++));
                m_unfinished.fetch_sub(1, std::memory_order_release);
            }
        }
    }
}

void
Crew::Serve(uint32_t member)
{
    // Waking takes about a tenth of this.
    constexpr std::chrono::microseconds PATIENCE(500);
    for (uint64_t seen = 0;;)
    {
        const auto deadline = std::chrono::steady_clock::now() + PATIENCE;
        while (m_round == seen && std::chrono::steady_clock::now() < deadline)
        {
            std::this_thread::yield();
        }
        if (m_round == seen)
        {
            std::unique_lock lock(m_mutex);
            ++m_sleepers;
            m_alarm.wait(lock, [&] { return m_round != seen; });
            --m_sleepers;
        }
        seen = m_round;
        if (m_isDismissed)
        {
            return;
        }
        Work(member);
    }
}

} // namespace ns3::rdma
