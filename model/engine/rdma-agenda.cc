// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-agenda.h"

#include "rdma-batched-simulator-impl.h"
#include "rdma-processes.h"

#include "ns3/abort.h"
#include "ns3/make-event.h"

namespace ns3::rdma
{

NS_OBJECT_ENSURE_REGISTERED(Agenda);

TypeId
Agenda::GetTypeId()
{
    static TypeId tid = TypeId("ns3::rdma::Agenda").SetParent<Object>().SetGroupName("GpuRdma");
    return tid;
}

Ptr<Agenda>
Agenda::Of(const Ptr<Node>& node)
{
    Ptr<Agenda> agenda = node->GetObject<Agenda>();
    if (!agenda)
    {
        agenda = CreateObject<Agenda>();
        agenda->m_nodeId = node->GetId();
        // The timers of a node that another process runs never fire here.
        agenda->m_running = !Processes::Runs(node);
        agenda->m_event =
            Ptr<EventImpl>(MakeEvent([self = PeekPointer(agenda)] { self->WakeUp(); }), false);
        agenda->m_batchedEngine =
            PeekPointer(DynamicCast<BatchedSimulatorImpl>(Simulator::GetImplementation()));
        node->AggregateObject(agenda);
    }
    return agenda;
}

void
Agenda::DoDispose()
{
    m_event->Cancel();
    m_running = true; // Timers that outlive the node must not schedule anything.
    Object::DoDispose();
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
Agenda::ScheduleWakeUp(Tick time)
{
    const Tick delay = time - GetNowTicks();
    NS_ABORT_MSG_IF(delay < 0, "A timer of node " << m_nodeId << " was set in the past");
    m_wakeUps.push_back(time);
    Simulator::ScheduleWithContext(m_nodeId, TimeStep(delay), GetPointer(m_event));
}

void
Agenda::FireDue(Tick now)
{
    while (m_deadlines.GetLeastKey() <= now)
    {
        // Most handlers set their timer again, so clearing its place in the tree can wait.
        m_firing = m_deadlines.GetLeastSlot();
        Slot& slot = m_slots[m_firing];
        slot.deadline = NEVER;
        slot.handler(slot.owner, now);
        if (m_firing != NO_SLOT)
        {
            Set(m_firing, NEVER);
        }
    }
}

void
Agenda::WakeUp()
{
    Tick next = m_wakeUps.back();
    m_wakeUps.pop_back();
    m_running = true;
    do
    {
        FireDue(next);
        next = m_deadlines.GetLeastKey();
    } while (m_batchedEngine != nullptr && m_batchedEngine->TryAdvance(next));
    m_running = false;
    if (next < m_wakeUps.back())
    {
        ScheduleWakeUp(next);
    }
}

} // namespace ns3::rdma
