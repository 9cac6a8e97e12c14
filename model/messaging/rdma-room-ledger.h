// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_ROOM_LEDGER_H
#define RDMA_ROOM_LEDGER_H

#include <cstdint>
#include <functional>
#include <map>
#include <utility>

namespace ns3::rdma
{

/**
 * @ingroup gpu-rdma
 * Admits one rank's calls to memory of a limited size at other ranks.
 *
 * A call waits only for those with lower tags, so ranks that enter two calls in opposite orders do
 * not wait for each other.
 */
class RoomLedger
{
  public:
    /// Starts a call once it fits beside the earlier ones, or is alone.
    void Request(uint64_t tag, uint64_t bytes, uint64_t room, std::function<void()> start)
    {
        m_calls[tag] = {bytes, room, std::move(start)};
        Admit();
    }

    void Release(uint64_t tag)
    {
        m_calls.erase(tag);
        Admit();
    }

  private:
    struct Entry
    {
        uint64_t bytes;
        uint64_t room;
        std::function<void()> start; ///< Empty once it has started.
    };

    void Admit()
    {
        uint64_t taken = 0;
        for (auto& [tag, call] : m_calls)
        {
            const bool isFirst = tag == m_calls.begin()->first;
            taken += call.bytes;
            if (call.start && (isFirst || (call.room > 0 && taken <= call.room)))
            {
                std::exchange(call.start, nullptr)();
            }
        }
    }

    std::map<uint64_t, Entry> m_calls;
};

} // namespace ns3::rdma

#endif // RDMA_ROOM_LEDGER_H
