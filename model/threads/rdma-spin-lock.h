// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_SPIN_LOCK_H
#define RDMA_SPIN_LOCK_H

#include <thread>

namespace ns3::rdma
{

/**
 * @ingroup gpu-rdma
 * A lock of one byte, for a few instructions' work that seldom meets another's.
 */
class SpinLock
{
  public:
    void Acquire()
    {
        while (__atomic_exchange_n(&m_isHeld, true, __ATOMIC_ACQUIRE))
        {
            constexpr int SPINS = 1000;
            for (int spin = 0; __atomic_load_n(&m_isHeld, __ATOMIC_RELAXED); ++spin)
            {
                if (spin > SPINS)
                {
                    std::this_thread::yield();
                }
            }
        }
    }

    void Release()
    {
        __atomic_store_n(&m_isHeld, false, __ATOMIC_RELEASE);
    }

  private:
    bool m_isHeld{false};
};

} // namespace ns3::rdma

#endif // RDMA_SPIN_LOCK_H
