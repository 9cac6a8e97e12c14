// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_AGENDA_H
#define RDMA_AGENDA_H

#include "rdma-winner-tree.h"

#include "ns3/event-id.h"
#include "ns3/event-impl.h"
#include "ns3/node.h"
#include "ns3/rdma-ticks.h"

#include <array>
#include <memory>
#include <vector>

namespace ns3::rdma
{

class BatchedSimulatorImpl;
class HotMemory;
class HotSource;

/**
 * @ingroup gpu-rdma
 * The deadlines of one node's timers, as a single reusable simulator event.
 *
 * Engines order simultaneous events differently. The agenda runs what is due at one instant in the
 * order of its own slots, so every engine gives the same result. Models use it through NodeTimer.
 */
class alignas(64) Agenda : public EventImpl
{
  public:
    /// Called with the timer's owner and the current time.
    using Handler = void (*)(void* owner, Tick now);

    /// @return The agenda of a node, which is created on first use.
    static Ptr<Agenda> Of(const Ptr<Node>& node);

    /// @return A guess at the nodes of the next events, for prefetching.
    static std::array<uint32_t, 3> ListComingNodes();

    /// Use Of().
    explicit Agenda(const Ptr<Node>& node);
    ~Agenda() override;
    Agenda(const Agenda&) = delete;
    Agenda& operator=(const Agenda&) = delete;

    /// Called when the node is disposed of. Timers that outlive it schedule nothing.
    void Close();

    /// @return A new slot with no deadline.
    uint32_t Acquire(Handler handler, void* owner);

    /// Frees a slot for reuse.
    void Release(uint32_t slot);

    /// Moves a slot's deadline; NEVER clears it.
    void Set(uint32_t slot, Tick deadline)
    {
        m_slots[slot].deadline = deadline;
        m_deadlines.Set(slot, deadline);
        if (slot == m_firing)
        {
            m_firing = NO_SLOT;
        }
        WakeUpBy(deadline);
    }

    /// The same from another node. It leaves the sorting to this one, whose memory is far away.
    void SetFromAfar(uint32_t slot, Tick deadline);

    /// @return A slot's deadline, or NEVER.
    Tick Get(uint32_t slot) const
    {
        return m_slots[slot].deadline;
    }

    /// Sets what is asked now and then what to prefetch for the node.
    void SetHotSource(std::unique_ptr<HotSource> source);

    /// Lists what SetFromAfar() touches.
    void ListHotMemory(uint32_t slot, HotMemory& hot) const;

    /// Lists what setting and firing a slot touches.
    void ListOwnMemory(uint32_t slot, HotMemory& hot) const;

  private:
    static constexpr uint32_t NO_SLOT = UINT32_MAX;
    static constexpr uint32_t UNSORTED_WORDS = 3;

    struct Slot
    {
        Tick deadline;
        Handler handler;
        void* owner;
    };

    void WakeUpBy(Tick time)
    {
        if (!m_running && time < m_nextWakeUp)
        {
            ScheduleWakeUp(time);
        }
    }

    void Notify() override;
    void ScheduleWakeUp(Tick time);
    void DropFarWakeUps();
    void FireDue(Tick now);
    void RelistHotMemory();

    // What other nodes touch comes first.
    bool m_running{false};
    Tick m_nextWakeUp{NEVER};
    std::array<uint64_t, UNSORTED_WORDS> m_unsorted{}; ///< A bit for each slot.
    std::vector<Slot> m_slots;
    /// The times of the other pending simulator events. One is added only ahead of all: a stack.
    std::vector<Tick> m_laterWakeUps;
    Tick m_far; ///< From this delay on, a wake-up can be taken back.
    uint32_t m_nodeId;
    uint32_t m_firing{NO_SLOT}; ///< The slot being run, until its handler sets it again.
    BatchedSimulatorImpl* m_batchedEngine;
    WinnerTree m_deadlines;
    uint32_t m_fired{0}; ///< Since the hot memory was listed, as is the next.
    uint32_t m_turns{0};
    uint32_t m_firingsPerListing{1};   ///< For each slot.
    std::vector<EventId> m_farWakeUps; ///< A stack too.
    std::vector<uint32_t> m_freeSlots;
    std::unique_ptr<HotSource> m_hotSource;
};

} // namespace ns3::rdma

#endif // RDMA_AGENDA_H
