// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-child-processes.h"

#include "rdma-interrupts.h"

#include "ns3/rdma-setup-error.h"

#include <chrono>
#include <csignal>
#include <cstring>
#include <iostream>
#include <map>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

namespace ns3::rdma
{

namespace
{

std::string
DescribeDeath(int status)
{
    if (WIFSIGNALED(status))
    {
        return Concat("the process was ended by signal ",
                      WTERMSIG(status),
                      " (",
                      strsignal(WTERMSIG(status)),
                      ")");
    }
    return WEXITSTATUS(status) == 0
               ? ""
               : Concat("the process exited with status ", WEXITSTATUS(status));
}

/// An exception must not unwind into the parent's code, and nothing of the parent's is to be
/// destroyed.
[[noreturn]] void
BeChild(const std::function<void(std::size_t)>& run, std::size_t task) noexcept
{
    run(task);
    std::cout.flush();
    _exit(0);
}

} // namespace

void
RunInChildren(std::size_t tasks,
              std::size_t atOnce,
              const std::function<void(std::size_t)>& run,
              const std::function<bool(std::size_t, const std::string&)>& onEnd)
{
    // If whoever started us ignores it, children would vanish before they can be waited for.
    std::signal(SIGCHLD, SIG_DFL);
    std::map<pid_t, std::size_t> running;
    std::size_t next = 0;
    bool goesOn = true;
    while (!running.empty() || (goesOn && next < tasks))
    {
        if (IsInterrupted())
        {
            goesOn = false;
            for (const auto& [child, task] : running)
            {
                kill(child, SIGTERM);
            }
        }
        if (goesOn && next < tasks && running.size() < atOnce)
        {
            std::cout.flush();
            const pid_t child = fork();
            if (child == 0)
            {
                BeChild(run, next);
            }
            if (child > 0)
            {
                running[child] = next;
            }
            goesOn = child > 0 ||
                     onEnd(next, Concat("no process could be started: ", std::strerror(errno)));
            ++next;
            continue;
        }
        std::this_thread::sleep_for(std::chrono::milliseconds(2));
        for (const auto& [child, task] : std::map(running))
        {
            if (int status = 0; waitpid(child, &status, WNOHANG) == child)
            {
                running.erase(child);
                goesOn = onEnd(task, DescribeDeath(status)) && goesOn;
            }
        }
    }
}

} // namespace ns3::rdma
