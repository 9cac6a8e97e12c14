// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-threads.h"

#include <mutex>
#include <optional>

namespace ns3::rdma
{

namespace
{

thread_local std::vector<Threads::Errand>* g_errands = nullptr;
thread_local uint32_t g_safeSinks = 0;
std::recursive_mutex g_sharedState;

} // namespace

Threads::SafeSinks::SafeSinks()
{
    ++g_safeSinks;
}

Threads::SafeSinks::~SafeSinks()
{
    --g_safeSinks;
}

Threads::Lock::Lock()
    : m_isHeld(AreRunning())
{
    if (m_isHeld)
    {
        g_sharedState.lock();
    }
}

Threads::Lock::Lock(const Object& callee)
    : m_isHeld(AreRunning() && !IsOfModule(callee.GetInstanceTypeId()))
{
    if (m_isHeld)
    {
        g_sharedState.lock();
    }
}

Threads::Lock::~Lock()
{
    if (m_isHeld)
    {
        g_sharedState.unlock();
    }
}

bool
Threads::AreRunning()
{
    return g_errands != nullptr;
}

void
Threads::Defer(std::function<void()> action)
{
    g_errands->push_back({GetNowTicks(), Simulator::GetContext(), std::move(action)});
}

void
Threads::SetErrands(std::vector<Errand>* errands)
{
    g_errands = errands;
}

std::string&
Threads::GetConfinement()
{
    static std::string cause;
    return cause;
}

void
Threads::Confine(const std::string& cause)
{
    InOrder([cause] { GetConfinement() = GetConfinement().empty() ? cause : GetConfinement(); });
}

void
Threads::ConfineForSink(const std::function<std::string()>& describe)
{
    if (g_safeSinks == 0 && GetConfinement().empty())
    {
        const Lock lock;
        Confine(describe());
    }
}

bool
Threads::IsOfModule(const TypeId& type)
{
    thread_local std::vector<std::optional<bool>> known;
    known.resize(std::max<std::size_t>(known.size(), type.GetUid() + 1));
    std::optional<bool>& answer = known[type.GetUid()];
    if (!answer)
    {
        const Lock lock;
        answer = type.GetName().rfind("ns3::rdma::", 0) == 0 && type.GetGroupName() == "GpuRdma";
    }
    return *answer;
}

} // namespace ns3::rdma
