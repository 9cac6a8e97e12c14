// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-processes.h"

#include "ns3/global-value.h"
#include "ns3/rdma-setup-error.h"
#include "ns3/simulator.h"
#include "ns3/string.h"

#include <algorithm>
#include <numeric>

#ifdef GPU_RDMA_HAS_MPI
#include <mpi.h>
#include <utility>
#endif

namespace ns3::rdma
{

#ifdef GPU_RDMA_HAS_MPI

namespace
{

bool g_isStarted = false;
int g_count = 1;
int g_own = 0;
bool g_isSettingUp = false;

/// Takes a process from its wait for one that has failed to the end of SetUpTogether().
class FailureElsewhere : public std::exception
{
};

bool
HasAnyFailed(bool hasFailed)
{
    int failed = hasFailed ? 1 : 0;
    MPI_Allreduce(MPI_IN_PLACE, &failed, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    return failed != 0;
}

void
CheckThatAllCome()
{
    if (g_isSettingUp && HasAnyFailed(false))
    {
        throw FailureElsewhere();
    }
}

} // namespace

void
Processes::Start()
{
    if (!std::exchange(g_isStarted, true))
    {
        int provided = 0;
        MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
        MPI_Comm_size(MPI_COMM_WORLD, &g_count);
        MPI_Comm_rank(MPI_COMM_WORLD, &g_own);
    }
    GlobalValue::Bind("SimulatorImplementationType",
                      StringValue("ns3::rdma::BatchedSimulatorImpl"));
}

void
Processes::Finish()
{
    if (std::exchange(g_isStarted, false))
    {
        MPI_Finalize();
    }
}

void
Processes::Exchange(const std::vector<Letter>& outgoing, std::vector<Letter>& incoming)
{
    std::vector<MPI_Request> sends(g_count - 1);
    for (int step = 1; step < g_count; ++step)
    {
        const int to = (g_own + step) % g_count;
        NS_ABORT_MSG_IF(outgoing[to].size() > INT32_MAX, "Over 2 GiB cross to one process at once");
        MPI_Isend(outgoing[to].data(),
                  static_cast<int>(outgoing[to].size()),
                  MPI_BYTE,
                  to,
                  0,
                  MPI_COMM_WORLD,
                  &sends[step - 1]);
    }
    incoming.resize(g_count);
    for (int step = 1; step < g_count; ++step)
    {
        const int from = (g_own + g_count - step) % g_count;
        MPI_Status status;
        MPI_Probe(from, 0, MPI_COMM_WORLD, &status);
        int size = 0;
        MPI_Get_count(&status, MPI_BYTE, &size);
        incoming[from].resize(size);
        MPI_Recv(incoming[from].data(), size, MPI_BYTE, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    MPI_Waitall(g_count - 1, sends.data(), MPI_STATUSES_IGNORE);
}

void
Processes::AbortOthers(int status)
{
    if (GetCount() > 1)
    {
        MPI_Abort(MPI_COMM_WORLD, status);
    }
}

uint32_t
Processes::GetCount()
{
    return g_count;
}

uint32_t
Processes::GetOwn()
{
    return g_own;
}

void
Processes::GatherBytes(const void* own,
                       std::size_t count,
                       std::size_t itemSize,
                       const std::function<void*(std::size_t count)>& allocate)
{
    CheckThatAllCome();
    const auto ownCount = static_cast<int64_t>(count);
    std::vector<int64_t> wideCounts(GetCount());
    MPI_Allgather(&ownCount, 1, MPI_INT64_T, wideCounts.data(), 1, MPI_INT64_T, MPI_COMM_WORLD);
    const int64_t total = std::accumulate(wideCounts.begin(), wideCounts.end(), int64_t{0});
    NS_ABORT_MSG_IF(total > INT32_MAX, "MPI cannot gather " << total << " items");
    const std::vector<int> counts(wideCounts.begin(), wideCounts.end());
    std::vector<int> offsets(counts.size());
    std::exclusive_scan(counts.begin(), counts.end(), offsets.begin(), 0);

    MPI_Datatype item{};
    MPI_Type_contiguous(static_cast<int>(itemSize), MPI_BYTE, &item);
    MPI_Type_commit(&item);
    MPI_Allgatherv(own,
                   static_cast<int>(count),
                   item,
                   allocate(total),
                   counts.data(),
                   offsets.data(),
                   item,
                   MPI_COMM_WORLD);
    MPI_Type_free(&item);
}

void
Processes::BroadcastBytes(void* bytes, std::size_t count, uint32_t process)
{
    CheckThatAllCome();
    MPI_Bcast(bytes, static_cast<int>(count), MPI_BYTE, static_cast<int>(process), MPI_COMM_WORLD);
}

void
Processes::SetUpTogether(const std::function<void()>& step)
{
    if (g_count == 1 || std::exchange(g_isSettingUp, true))
    {
        step();
        return;
    }
    std::string own;
    try
    {
        step();
        CheckThatAllCome();
        g_isSettingUp = false;
        return;
    }
    catch (const SetupError& error)
    {
        own = error.what();
        HasAnyFailed(true);
    }
    catch (const FailureElsewhere&)
    {
        own.clear();
    }
    g_isSettingUp = false;
    const std::vector<std::string> messages = GatherText(own);
    throw SetupError(*std::find_if(messages.begin(), messages.end(), [](const std::string& text) {
        return !text.empty();
    }));
}

#else

void
Processes::Start()
{
    throw SetupError("this build has no MPI: install libopenmpi-dev, and configure it again");
}

void
Processes::Exchange(const std::vector<Letter>& /* outgoing */, std::vector<Letter>& /* incoming */)
{
}

void
Processes::Finish()
{
}

void
Processes::AbortOthers(int /* status */)
{
}

uint32_t
Processes::GetCount()
{
    return 1;
}

uint32_t
Processes::GetOwn()
{
    return 0;
}

void
Processes::GatherBytes(const void* /* own */,
                       std::size_t /* count */,
                       std::size_t /* itemSize */,
                       const std::function<void*(std::size_t count)>& /* allocate */)
{
    NS_ABORT_MSG("A lone process has nothing to gather");
}

void
Processes::BroadcastBytes(void* /* bytes */, std::size_t /* count */, uint32_t /* process */)
{
    NS_ABORT_MSG("A lone process has nobody to ask");
}

void
Processes::SetUpTogether(const std::function<void()>& step)
{
    step();
}

#endif

bool
Processes::Runs(const Ptr<Node>& node)
{
    return GetCount() == 1 || node->GetSystemId() == GetOwn();
}

uint64_t
Processes::Sum(uint64_t own)
{
    const std::vector<uint64_t> all = Gather(std::vector{own});
    return std::accumulate(all.begin(), all.end(), uint64_t{0});
}

std::vector<std::string>
Processes::GatherText(const std::string& own)
{
    const std::vector<char> all = Gather<char>({own.begin(), own.end()});
    std::vector<std::string> texts;
    auto next = all.begin();
    for (const std::size_t size : Gather(std::vector{own.size()}))
    {
        texts.emplace_back(next, next + size);
        next += size;
    }
    return texts;
}

} // namespace ns3::rdma
