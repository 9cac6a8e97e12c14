// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_CREW_H
#define RDMA_CREW_H

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace ns3::rdma
{

/**
 * @ingroup gpu-rdma
 * Threads that do rounds of tasks together with their caller. Each begins with its own tasks, whose
 * memory its cache may still hold, and then takes those of the others. A round waits only for tasks
 * that have begun, so a thread that has no core holds nobody up.
 */
class Crew
{
  public:
    /// It must not throw.
    using Task = std::function<void(uint32_t number)>;

    /// @param size With the caller's thread.
    explicit Crew(uint32_t size);
    ~Crew();
    Crew(const Crew&) = delete;
    Crew& operator=(const Crew&) = delete;

    /// @param ends For each thread, the number after its last task. The first begins with 0.
    void Run(const std::vector<uint32_t>& ends, const Task& task);

  private:
    /// A thread's next task in the lower half, and its end in the upper.
    struct alignas(64) Cursor
    {
        std::atomic<uint64_t> range{0};
    };

    void Serve(uint32_t member);
    void Work(uint32_t member);
    void Announce();
    void Dismiss();

    std::vector<Cursor> m_cursors;
    const Task* m_task{nullptr};
    std::atomic<uint32_t> m_unfinished{0};
    std::atomic<uint64_t> m_round{0};
    std::atomic<uint32_t> m_sleepers{0};
    std::atomic<bool> m_isDismissed{false};
    std::mutex m_mutex;
    std::condition_variable m_alarm;
    std::vector<std::thread> m_threads;
};

} // namespace ns3::rdma

#endif // RDMA_CREW_H
