// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-switch.h"

#include "ns3/rdma-log.h"
#include "ns3/rdma-routing-table.h"

#include <algorithm>
#include <utility>

namespace ns3::rdma
{

namespace
{

/**
 * What the buffer has charged for a frame. It travels as the frame's origin, where a plain port
 * number stands for the size and priority that the frame has.
 */
struct Room
{
    /// The origin of an emitted frame.
    static constexpr uint64_t NONE = UINT64_MAX;

    uint32_t ingress;
    uint16_t bytes;
    uint8_t priority;

    uint64_t Pack() const
    {
        return uint64_t{priority} << 48 | uint64_t{bytes} << 32 | ingress;
    }

    static Room Unpack(uint64_t origin, const Frame& frame)
    {
        const auto ingress = static_cast<uint32_t>(origin);
        return origin == ingress ? Room{ingress, frame.wireBytes, frame.priority}
                                 : Room{ingress,
                                        static_cast<uint16_t>(origin >> 32),
                                        static_cast<uint8_t>(origin >> 48)};
    }

    /// Makes a frame look as it was charged. A second call undoes that.
    void SwapWith(Frame& frame)
    {
        std::swap(bytes, frame.wireBytes);
        std::swap(priority, frame.priority);
    }
};

} // namespace

inline Port*
Switch::Route(const Frame& frame)
{
    const PortSet hops = m_routes->Lookup(frame.destination);
    if (hops.size == 0)
    {
        Drop(frame, DropReason::NO_ROUTE);
        return nullptr;
    }
    return PeekPointer(m_ports[hops.size == 1 ? hops.ports[0] : m_balancer->Select(frame, hops)]);
}

void
Switch::Receive(Port& port, Frame& frame, Tick now)
{
    if (m_programs.Uses(SwitchProgram::ON_INGRESS | SwitchProgram::ON_ADMIT))
    {
        Passage passage(frame, &port);
        passage.m_mayBeHeld = true;
        m_programs.Run(SwitchProgram::ON_INGRESS, [&](SwitchProgram& program) {
            if (passage.m_fate == Passage::Fate::GOES_ON)
            {
                program.OnIngress(passage, now);
            }
        });
        Forward(passage, now);
        return;
    }
    Port* egress = Route(frame);
    if (egress == nullptr)
    {
        return;
    }
    if (!m_buffer.Admit(frame, port.GetIndex(), *egress, frame.priority))
    {
        Passage passage(frame, &port, egress);
        if (const std::optional<uint64_t> room = Overflow(passage, true, now))
        {
            passage.m_egress->Enqueue(std::move(frame), *room, now);
        }
        return;
    }
    m_bufferTrace(m_buffer.GetUsedBytes());
    egress->Enqueue(std::move(frame), port.GetIndex(), now);
}

bool
Switch::OnDequeue(Port& port, Frame& frame, uint64_t origin, Tick now)
{
    if (origin <= UINT32_MAX &&
        !m_programs.Uses(SwitchProgram::ON_RELEASE | SwitchProgram::ON_EGRESS))
    {
        m_buffer.Release(frame, origin);
        m_bufferTrace(m_buffer.GetUsedBytes());
    }
    else if (!RunEgress(port, frame, origin, now))
    {
        return false;
    }
    const Ecn before = frame.ecn;
    m_marker->Mark(frame, port);
    if (frame.ecn != before)
    {
        ++m_counters.ecnMarks;
        RDMA_LOG(g_switchLog,
                 DEBUG,
                 "port " << port.GetIndex() << " marks PSN " << frame.psn << " from node "
                         << frame.source);
        m_markTrace(frame);
    }
    return true;
}

void
Switch::Drop(const Frame& frame, DropReason reason)
{
    ++m_counters.drops;
    RDMA_LOG(g_switchLog,
             WARN,
             "drops PSN " << frame.psn << " from node " << frame.source << " to node "
                          << frame.destination
                          << (reason == DropReason::BUFFER_FULL ? ": no room"
                              : reason == DropReason::NO_ROUTE  ? ": no route"
                                                                : ": a program chose to"));
    m_dropTrace(frame, reason);
}

bool
Switch::GoesOn(const Passage& passage)
{
    if (passage.m_fate == Passage::Fate::DROPPED)
    {
        Drop(passage.frame, DropReason::PROGRAM);
    }
    return passage.m_fate == Passage::Fate::GOES_ON;
}

void
Switch::CountTrim(Passage& passage)
{
    if (passage.frame.trimmed && !std::exchange(passage.m_wasTrimmed, true))
    {
        ++m_counters.trims;
        passage.m_egress->CountTrim();
        m_trimTrace(passage.frame);
    }
}

void
Switch::CheckDeparture(const Frame& frame, const Port& egress) const
{
    if (egress.GetOwner() != this)
    {
        throw SetupError("a program of switch ",
                         m_nodeId,
                         " sends a frame by a port of another node");
    }
    CheckProgrammedFrame(frame, egress);
}

void
Switch::Forward(Passage& passage, Tick now)
{
    if (const std::optional<uint64_t> room =
            GoesOn(passage) ? Admit(passage, true, now) : std::nullopt)
    {
        passage.m_egress->Enqueue(std::move(passage.frame), *room, now);
    }
}

/// @return The frame's room, or nothing if it has ended.
std::optional<uint64_t>
Switch::Admit(Passage& passage, bool mayDisplace, Tick now)
{
    passage.m_mayBeHeld = false;
    passage.m_egress = passage.m_egress != nullptr ? passage.m_egress : Route(passage.frame);
    if (passage.m_egress == nullptr)
    {
        return std::nullopt;
    }
    const std::optional<uint64_t> room = TryToAdmit(passage, now);
    return room ? room : Overflow(passage, mayDisplace, now);
}

/// Queues a passage's packet in place of the last one, which the passage then carries on with.
void
Switch::Displace(Passage& passage, Tick now)
{
    Port& egress = *passage.m_egress;
    std::optional<WaitingFrame> last = egress.TakeLastLike(passage.frame, now);
    if (!last)
    {
        return;
    }
    if (last->origin == Room::NONE)
    {
        egress.Store(std::move(last->frame), last->origin, now);
        return;
    }
    const Room charged = Room::Unpack(last->origin, last->frame);
    Free(last->frame, last->origin, egress, now);
    if (const std::optional<uint64_t> room = TryToAdmit(passage, now))
    {
        egress.Store(std::move(passage.frame), *room, now);
    }
    else
    {
        Drop(passage.frame, DropReason::BUFFER_FULL);
    }
    passage.frame = std::move(last->frame);
    passage.m_ingress = PeekPointer(m_ports[charged.ingress]);
    passage.m_arrivedBytes = charged.bytes;
    passage.m_arrivedPriority = charged.priority;
    passage.m_wasTrimmed = passage.frame.trimmed;
}

std::optional<uint64_t>
Switch::Overflow(Passage& passage, bool mayDisplace, Tick now)
{
    if (mayDisplace && passage.frame.IsData() && m_policy->DisplacesLast())
    {
        Displace(passage, now);
    }
    std::optional<uint64_t> room;
    m_programs.Run(SwitchProgram::ON_OVERFLOW, [&](SwitchProgram& program) {
        if (!room && passage.m_fate == Passage::Fate::GOES_ON)
        {
            program.OnOverflow(passage, now);
            room = passage.m_fate == Passage::Fate::GOES_ON ? TryToAdmit(passage, now) : room;
        }
    });
    if (!room && GoesOn(passage))
    {
        Drop(passage.frame, DropReason::BUFFER_FULL);
    }
    return room;
}

std::optional<uint64_t>
Switch::TryToAdmit(Passage& passage, Tick now)
{
    Frame& frame = passage.frame;
    CountTrim(passage);
    if (frame.wireBytes != passage.m_arrivedBytes || frame.priority != passage.m_arrivedPriority ||
        passage.m_egress->GetOwner() != this)
    {
        CheckDeparture(frame, *passage.m_egress);
    }
    Room room{passage.m_ingress->GetIndex(),
              std::min(frame.wireBytes, passage.m_arrivedBytes),
              passage.m_arrivedPriority};
    const uint8_t queue = frame.priority;
    room.SwapWith(frame);
    const bool fits = m_buffer.Admit(frame, room.ingress, *passage.m_egress, queue);
    if (fits)
    {
        m_bufferTrace(m_buffer.GetUsedBytes());
        m_programs.Run(SwitchProgram::ON_ADMIT, [&](SwitchProgram& program) {
            program.OnAdmit(frame, *passage.m_ingress, now);
        });
    }
    room.SwapWith(frame);
    return fits ? std::optional(room.Pack()) : std::nullopt;
}

void
Switch::Free(Frame& frame, uint64_t room, Port& egress, Tick now)
{
    Room charged = Room::Unpack(room, frame);
    charged.SwapWith(frame);
    m_buffer.Release(frame, charged.ingress);
    if (m_programs.Uses(SwitchProgram::ON_RELEASE))
    {
        m_programs.Run(SwitchProgram::ON_RELEASE, [&](SwitchProgram& program) {
            program.OnRelease(frame, *m_ports[charged.ingress], egress, now);
        });
    }
    charged.SwapWith(frame);
    m_bufferTrace(m_buffer.GetUsedBytes());
}

bool
Switch::RunEgress(Port& port, Frame& frame, uint64_t room, Tick now)
{
    if (room != Room::NONE)
    {
        Free(frame, room, port, now);
    }
    if (!m_programs.Uses(SwitchProgram::ON_EGRESS))
    {
        return true;
    }
    Passage passage(frame,
                    room != Room::NONE ? PeekPointer(m_ports[static_cast<uint32_t>(room)])
                                       : nullptr,
                    &port);
    m_programs.Run(SwitchProgram::ON_EGRESS, [&](SwitchProgram& program) {
        if (passage.m_fate == Passage::Fate::GOES_ON)
        {
            program.OnEgress(passage, now);
        }
    });
    if (!GoesOn(passage))
    {
        return false;
    }
    if (passage.m_egress != &port || frame.priority != passage.m_arrivedPriority)
    {
        throw SetupError(
            "a program of switch ",
            m_nodeId,
            " gives a frame another port or priority in OnEgress(); do that in OnIngress()");
    }
    if (frame.wireBytes != passage.m_arrivedBytes)
    {
        CountTrim(passage);
        CheckProgrammedFrame(frame, port);
    }
    return true;
}

PortSet
Switch::FindRoutes(uint32_t destination) const
{
    return m_routes->Lookup(destination);
}

std::optional<HeldFrame>
Switch::Hold(Passage& passage)
{
    if (!passage.m_mayBeHeld)
    {
        throw SetupError("a program of switch ",
                         m_nodeId,
                         " holds a frame twice, or outside OnIngress()");
    }
    const std::optional<uint64_t> room = Admit(passage, false, GetNowTicks());
    passage.Consume();
    return room ? std::optional(HeldFrame{std::move(passage.frame), passage.m_egress, *room})
                : std::nullopt;
}

void
Switch::Release(HeldFrame&& held)
{
    CheckDeparture(held.frame, *held.egress);
    held.egress->Store(std::move(held.frame), held.room, GetNowTicks());
}

void
Switch::Discard(HeldFrame&& held)
{
    Free(held.frame, held.room, *held.egress, GetNowTicks());
}

void
Switch::Emit(Frame&& frame, Port* egress)
{
    egress = egress != nullptr ? egress : Route(frame);
    if (egress != nullptr)
    {
        Release({std::move(frame), egress, Room::NONE});
    }
}

} // namespace ns3::rdma
