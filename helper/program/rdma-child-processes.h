// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_CHILD_PROCESSES_H
#define RDMA_CHILD_PROCESSES_H

#include <functional>
#include <string>

namespace ns3::rdma
{

/**
 * Runs each of so many tasks in a forked process, and waits for all. After an interrupt it passes
 * that on and starts no more.
 * @param run Called in the child with the task's number.
 * @param onEnd Called here with that number and how the child died, or an empty string if it did
 * not. It returns whether to start more.
 */
void RunInChildren(std::size_t tasks,
                   std::size_t atOnce,
                   const std::function<void(std::size_t)>& run,
                   const std::function<bool(std::size_t, const std::string&)>& onEnd);

} // namespace ns3::rdma

#endif // RDMA_CHILD_PROCESSES_H
