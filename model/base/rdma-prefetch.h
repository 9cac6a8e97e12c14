// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_PREFETCH_H
#define RDMA_PREFETCH_H

#include <cstddef>

namespace ns3::rdma
{

/// Starts to fetch a cache line. The address need not be valid.
inline void
PrefetchLine(const void* address)
{
    __builtin_prefetch(address);
    // GCC takes a function that only prefetches for one with no effect, and drops its calls.
    asm volatile("");
}

template <std::size_t BYTES>
void
PrefetchBytes(const void* first)
{
    const auto* bytes = static_cast<const char*>(first);
    for (std::size_t offset = 0; offset < BYTES - 1; offset += 64)
    {
        PrefetchLine(bytes + offset);
    }
    PrefetchLine(bytes + BYTES - 1);
}

template <typename T>
void
PrefetchObject(const T& object)
{
    PrefetchBytes<sizeof(T)>(&object);
}

} // namespace ns3::rdma

#endif // RDMA_PREFETCH_H
