// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-agenda.h"

#include "rdma-batched-simulator-impl.h"

#include "ns3/abort.h"
#include "ns3/make-event.h"
#include "ns3/rdma-processes.h"
#include "ns3/simulator.h"

#include <algorithm>
#include <utility>

namespace ns3::rdma
{

namespace
{

/// Timeouts lie further ahead than this, and frames mostly do not.
constexpr int FAR_MICROSECONDS = 10;

/// Ties an agenda to its node.
class AgendaHolder : public Object
{
  public:
    static TypeId GetTypeId()
    {
        static TypeId tid = TypeId("ns3::rdma::Agenda").SetParent<Object>().SetGroupName("GpuRdma");
        return tid;
    }

    Ptr<Agenda> agenda;

  private:
    void DoDispose() override
    {
        agenda->Close();
        Object::DoDispose();
    }
};

} // namespace

Ptr<Agenda>
Agenda::Of(const Ptr<Node>& node)
{
    Ptr<AgendaHolder> holder = node->GetObject<AgendaHolder>();
    if (!holder)
    {
        holder = CreateObject<AgendaHolder>();
        holder->agenda = Create<Agenda>(node);
        node->AggregateObject(holder);
    }
    return holder->agenda;
}

std::array<uint32_t, 3>
Agenda::ListComingNodes()
{
    const auto* partition = BatchedSimulatorImpl::g_lane.running;
    return partition != nullptr ? partition->events.Peek() : std::array<uint32_t, 3>{};
}

// The timers of a node that another process runs never fire here.
Agenda::Agenda(const Ptr<Node>& node)
    : m_running(!Processes::Runs(node)),
      m_far(MicroSeconds(FAR_MICROSECONDS).GetTimeStep()),
      m_nodeId(node->GetId()),
      m_batchedEngine(
          PeekPointer(DynamicCast<BatchedSimulatorImpl>(Simulator::GetImplementation())))
{
}

void
Agenda::Close()
{
    Cancel();
    for (const EventId& id : std::exchange(m_farWakeUps, {}))
    {
        id.PeekEventImpl()->Cancel();
    }
    m_running = true;
}

uint32_t
Agenda::Acquire(Handler handler, void* owner)
{
    if (m_freeSlots.empty())
    {
        m_freeSlots.push_back(m_slots.size());
        m_slots.emplace_back();
        m_deadlines.Reserve(m_slots.size());
    }
    const uint32_t slot = m_freeSlots.back();
    m_freeSlots.pop_back();
    m_slots[slot] = {NEVER, handler, owner};
    return slot;
}

void
Agenda::Release(uint32_t slot)
{
    Set(slot, NEVER);
    m_freeSlots.push_back(slot);
}

void
Agenda::SetFromAfar(uint32_t slot, Tick deadline)
{
    const BatchedSimulatorImpl::Visit visit(m_batchedEngine, m_nodeId);
    if (slot >= UNSORTED_WORDS * 64 || m_running)
    {
        Set(slot, deadline);
        return;
    }
    m_slots[slot].deadline = deadline;
    m_unsorted[slot / 64] |= uint64_t{1} << slot % 64;
    WakeUpBy(deadline);
}

void
Agenda::ScheduleWakeUp(Tick time)
{
    const Tick delay = time - GetNowTicks();
    NS_ABORT_MSG_IF(delay < 0, "A timer of node " << m_nodeId << " was set in the past");
    m_laterWakeUps.push_back(std::exchange(m_nextWakeUp, time));
    if (delay >= m_far && Simulator::GetContext() == m_nodeId)
    {
        const Ptr<EventImpl> event(MakeEvent([this] {
                                       m_farWakeUps.pop_back();
                                       Notify();
                                   }),
                                   false);
        m_farWakeUps.push_back(
            m_batchedEngine != nullptr
                ? EventId(event,
                          time,
                          m_nodeId,
                          static_cast<uint32_t>(
                              m_batchedEngine->Insert(m_nodeId, delay, GetPointer(event), false)
                                  .serial))
                : Simulator::Schedule(TimeStep(delay), event));
        return;
    }
    Ref();
    if (m_batchedEngine != nullptr)
    {
        m_batchedEngine->Insert(m_nodeId, delay, this, false);
        return;
    }
    Simulator::ScheduleWithContext(m_nodeId, TimeStep(delay), this);
}

// Even a cancelled event moves the clock, so one for a timeout that never came would run it on past
// the work.
void
Agenda::DropFarWakeUps()
{
    m_laterWakeUps.push_back(m_nextWakeUp);
    for (const EventId& id : m_farWakeUps)
    {
        m_laterWakeUps.erase(
            std::find(m_laterWakeUps.begin(), m_laterWakeUps.end(), static_cast<Tick>(id.GetTs())));
        Simulator::Remove(id);
    }
    m_farWakeUps.clear();
    m_nextWakeUp = m_laterWakeUps.back();
    m_laterWakeUps.pop_back();
}

inline void
Agenda::FireDue(Tick now)
{
    while (m_deadlines.GetLeastKey() <= now)
    {
        // Most handlers set their timer again, so clearing its place in the tree can wait.
        m_firing = m_deadlines.GetLeastSlot();
        Slot& slot = m_slots[m_firing];
        slot.deadline = NEVER;
        slot.handler(slot.owner, now);
        ++m_fired;
        if (m_firing != NO_SLOT)
        {
            Set(m_firing, NEVER);
        }
    }
}

void
Agenda::Notify()
{
    Tick next = std::exchange(m_nextWakeUp, m_laterWakeUps.back());
    m_laterWakeUps.pop_back();
    for (uint32_t word = 0; word < UNSORTED_WORDS; ++word)
    {
        for (uint64_t& bits = m_unsorted[word]; bits != 0; bits &= bits - 1)
        {
            const uint32_t slot = 64 * word + __builtin_ctzll(bits);
            m_deadlines.Set(slot, m_slots[slot].deadline);
        }
    }

    m_running = true;
    const uint32_t firedBefore = m_fired;
    do
    {
        FireDue(next);
        next = m_deadlines.GetLeastKey();
    } while (m_batchedEngine != nullptr && m_batchedEngine->TryAdvance(next));
    m_running = false;
    WakeUpBy(next);
    if (next == NEVER && !m_farWakeUps.empty())
    {
        DropFarWakeUps();
    }

    m_turns += m_fired != firedBefore && (m_batchedEngine == nullptr || m_batchedEngine->EndsTurn())
                   ? 1
                   : 0;
    if (m_turns > 1 && m_fired >= m_firingsPerListing * m_slots.size())
    {
        RelistHotMemory();
    }
}

Agenda::~Agenda() = default;

void
Agenda::SetHotSource(std::unique_ptr<HotSource> source)
{
    m_hotSource = std::move(source);
}

void
Agenda::ListHotMemory(uint32_t slot, HotMemory& hot) const
{
    const BatchedSimulatorImpl::Visit visit(m_batchedEngine, m_nodeId);
    hot.AddRange(this, &m_batchedEngine);
    hot.Add(m_slots[slot].deadline);
    hot.AddItems(m_laterWakeUps);
    m_batchedEngine->ListHotMemory(m_nodeId, hot);
}

void
Agenda::ListOwnMemory(uint32_t slot, HotMemory& hot) const
{
    hot.AddRange(this, &m_freeSlots);
    hot.Add(m_slots[slot]);
    hot.AddFront(m_laterWakeUps);
    hot.AddFront(m_farWakeUps);
    constexpr std::size_t MOST_BYTES = 256;
    const auto& tree = m_deadlines.GetStorage();
    hot.AddRange(tree.data(), tree.data() + std::min(tree.size(), MOST_BYTES / sizeof(tree[0])));
}

void
Agenda::RelistHotMemory()
{
    if (HotMemory* hot = m_batchedEngine != nullptr ? m_batchedEngine->GetHotMemory() : nullptr)
    {
        hot->Clear();
        hot->AddRange(this, &m_freeSlots);
        hot->AddItems(m_laterWakeUps);
        m_batchedEngine->ListHotMemory(m_nodeId, *hot);
        constexpr uint64_t SLOTS_PER_FIRING = 8;
        if (m_slots.size() * m_turns <= SLOTS_PER_FIRING * m_fired)
        {
            hot->AddItems(m_slots);
            hot->AddItems(m_deadlines.GetStorage());
        }
        if (m_hotSource)
        {
            m_hotSource->List(*hot, m_turns);
        }
    }
    // A listing costs about as much as one firing of each slot, so it soon becomes rare.
    constexpr uint32_t RAREST = 64;
    m_firingsPerListing = std::min(RAREST, 4 * m_firingsPerListing);
    m_fired = 0;
    m_turns = 0;
}

} // namespace ns3::rdma
