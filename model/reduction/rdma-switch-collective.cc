// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-switch-collective.h"

#include "rdma-circuit-tree.h"

#include "ns3/rdma-messenger.h"
#include "ns3/rdma-schedule-patterns.h"

namespace ns3::rdma
{

namespace
{

/// Above these bits, the label of a circuit's message has that circuit's number plus one.
constexpr int PART_BITS = Envelope::LABEL_BITS - 2;

enum Meeting : uint32_t
{
    ARRIVED,
    GO,
};

/// @return The peer and the part of a message, as a schedule knows them.
std::pair<uint32_t, uint32_t>
ReadLabel(uint32_t peer, uint32_t label)
{
    const uint32_t circuit = label >> PART_BITS;
    return {circuit > 0 ? Transfer::SWITCH + circuit - 1 : peer, label % (1U << PART_BITS)};
}

} // namespace

NS_OBJECT_ENSURE_REGISTERED(SwitchCollective);

TypeId
SwitchCollective::GetTypeId()
{
    static TypeId tid = TypeId("ns3::rdma::SwitchCollective")
                            .SetParent<ScheduledCollective>()
                            .SetGroupName("GpuRdma");
    return tid;
}

uint32_t
SwitchCollective::NumberCircuit(Circuit circuit, const Group& group)
{
    return 1 + group.GetNumber() * CIRCUITS + circuit;
}

SwitchCollective::Circuit
SwitchCollective::GetCircuit(uint32_t number)
{
    return static_cast<Circuit>((number - 1) % CIRCUITS);
}

bool
SwitchCollective::Uses(Circuit circuit, const Call& call, const Group& group) const
{
    if (circuit == RAIL_SUM)
    {
        return UsesSharp() && group.GetIslandCount() > 1;
    }
    return UsesNvls() && group.GetLargestIsland() > 1 &&
           call.kind != (circuit == ISLAND_SUM ? CollectiveKind::ALL_GATHER
                                               : CollectiveKind::REDUCE_SCATTER);
}

std::string
SwitchCollective::FindObstacle(const Call& call, const Group& group) const
{
    if (!group.IsRegular())
    {
        return "it needs equally many ranks on each server, and a GPU for each";
    }
    if (group.GetIslandCount() > 1 && call.kind != CollectiveKind::ALL_REDUCE)
    {
        return "across servers it only all-reduces";
    }
    if (UsesNvls() && group.GetLargestIsland() > 1 && group.GetCosts().nvlsShare == 0)
    {
        return "it needs one link from each GPU to an NVSwitch that reduces, as from the preset "
               "h100 on; see ns3::rdma::Gpu::NvlsShare";
    }
    if (Uses(RAIL_SUM, call, group) && !group.GetCosts().reducesInNetwork)
    {
        return "it needs hosts with one port, and the transport rocev2, infiniband or uet";
    }
    return "";
}

void
SwitchCollective::Build(Circuit circuit, const Group& group, const RankDirectory& directory)
{
    const bool isRail = circuit == RAIL_SUM;
    const uint32_t size = isRail ? group.GetIslandCount() : group.GetLargestIsland();
    for (uint32_t set = 0; set < group.GetSize() / size; ++set)
    {
        std::vector<Courier*> members;
        for (uint32_t i = 0; i < size; ++i)
        {
            const uint32_t rank = isRail ? group.GetAtSlot(i, set) : group.GetAtSlot(set, i);
            members.push_back(directory.ranks[group.GetJobRank(rank)].courier);
        }
        BuildCircuit(NumberCircuit(circuit, group),
                     isRail                  ? Reduction::SUM
                     : circuit == ISLAND_SUM ? Reduction::SCATTER
                                             : Reduction::SPREAD,
                     members);
    }
}

SwitchCollective::Shape
SwitchCollective::GetShape() const
{
    const uint32_t islands = GetGroup().GetIslandCount();
    const uint32_t trees = islands > 2 && !UsesSharp() ? 2 : 1;
    // A protocol's channels pass through a tree one behind the other, as those of `tree` do.
    const uint32_t lanes = trees > 1 && GetTuning().protocol != Protocol::NONE
                               ? std::max(trees, GetTuning().channels)
                               : trees;
    return {lanes,
            ChooseSlices(GetCall().bytes / GetGroup().GetLargestIsland() / lanes,
                         2 + 2 * CeilLog2(islands),
                         lanes)};
}

void
SwitchCollective::AddIslandSteps(Schedule& schedule, Circuit circuit, const Blocks& own) const
{
    const bool sums = circuit == ISLAND_SUM;
    const Group& group = GetGroup();
    if (Uses(circuit, GetCall(), group))
    {
        const Blocks all{0, own.of, own.of};
        schedule.Add({Transfer::Action::SEND, Transfer::SWITCH + circuit, sums ? all : own});
        schedule.Add({Transfer::Action::COPY, Transfer::SWITCH + circuit, sums ? own : all});
    }
    else if (!UsesNvls())
    {
        const uint32_t others = own.of - 1;
        schedule.Add(2 * others, [=, &group, rank = GetRank()](uint32_t i) {
            const uint32_t slot = (own.first + (i < others ? 1 + i : 2 * others - i)) % own.of;
            Step step =
                GetExchangeStep(sums ? CollectiveKind::REDUCE_SCATTER : CollectiveKind::ALL_GATHER,
                                own.first,
                                own.of,
                                slot,
                                i < others);
            step.peer = group.GetAtSlot(group.GetIsland(rank), slot);
            return step;
        });
    }
}

Schedule
SwitchCollective::MakeSchedule(uint32_t channel) const
{
    const Group& group = GetGroup();
    const uint32_t slot = group.GetSlot(GetRank());
    const Blocks own{GetCall().kind == CollectiveKind::ALL_REDUCE ? slot : GetRank(),
                     1,
                     group.GetLargestIsland()};
    Schedule schedule;
    AddIslandSteps(schedule, ISLAND_SUM, own);
    if (Uses(RAIL_SUM, GetCall(), group))
    {
        schedule.Add({Transfer::Action::SEND, Transfer::SWITCH + RAIL_SUM, own});
        schedule.Add({Transfer::Action::COPY, Transfer::SWITCH + RAIL_SUM, own});
    }
    else if (group.GetIslandCount() > 1)
    {
        TreeLinks links;
        AddLinks(links,
                 GetTwinTreeLinks(group.GetIsland(GetRank()), group.GetIslandCount(), channel % 2),
                 [&](uint32_t island) { return group.GetAtSlot(island, slot); });
        AddUpwardSteps(schedule, links, GetCall().kind, own);
        AddDownwardSteps(schedule, links, GetCall().kind, own);
    }
    AddIslandSteps(schedule, ISLAND_SPREAD, own);
    return schedule;
}

/// @return Those that tell this rank of their arrival: an island's first rank hears from the rest,
/// and the first island's from the other islands.
std::vector<uint32_t>
SwitchCollective::ListFollowers() const
{
    const Group& group = GetGroup();
    const uint32_t island = group.GetIsland(GetRank());
    std::vector<uint32_t> followers;
    for (uint32_t i = 1; GetRank() == group.GetAtSlot(0, 0) && i < group.GetIslandCount(); ++i)
    {
        followers.push_back(group.GetAtSlot(i, 0));
    }
    for (uint32_t i = 1; group.GetSlot(GetRank()) == 0 && i < group.GetIslandSize(island); ++i)
    {
        followers.push_back(group.GetAtSlot(island, i));
    }
    return followers;
}

void
SwitchCollective::OnEnter()
{
    if (GetRankCount() == 1)
    {
        ScheduledCollective::OnEnter();
        return;
    }
    m_absent = 1 + ListFollowers().size();
    Arrive();
}

void
SwitchCollective::OnNotice(uint32_t /* peer */, uint32_t label)
{
    label == GO ? Go() : Arrive();
}

void
SwitchCollective::Arrive()
{
    const Group& group = GetGroup();
    const uint32_t leader =
        group.GetAtSlot(group.GetSlot(GetRank()) > 0 ? group.GetIsland(GetRank()) : 0, 0);
    if (--m_absent == 0)
    {
        leader == GetRank() ? Go() : Notify(leader, ARRIVED);
    }
}

void
SwitchCollective::Go()
{
    for (const uint32_t follower : ListFollowers())
    {
        Notify(follower, GO);
    }
    m_participation.messenger->TakeTurn(GetGroup().GetNumber(),
                                        [this] { ScheduledCollective::OnEnter(); });
}

void
SwitchCollective::OnLastStep()
{
    m_participation.messenger->EndTurn(GetGroup().GetNumber());
}

void
SwitchCollective::SendToSwitch(uint32_t peer, uint32_t part, const Piece& piece)
{
    const auto circuit = static_cast<Circuit>(peer - Transfer::SWITCH);
    const Group& group = GetGroup();
    const uint32_t island = group.GetIsland(GetRank());
    const uint32_t slot = group.GetSlot(GetRank());
    const uint32_t next = circuit == RAIL_SUM
                              ? group.GetAtSlot((island + 1) % group.GetIslandCount(), slot)
                              : group.GetAtSlot(island, slot + 1);
    ++m_openSends;
    (*m_participation.trace)(
        {m_participation.tag, GetRank(), peer, part, Transfer::Action::SEND, piece});
    Line& line = m_lines.at(circuit);
    line.waiting.emplace(part, piece);
    for (; !line.waiting.empty() && line.waiting.begin()->first == line.next; ++line.next)
    {
        // Blocks may differ by a byte, and all members must send equally many packets.
        Piece padded = line.waiting.extract(line.waiting.begin()).mapped();
        padded.blocks.first = 0;
        Envelope message = Address(next,
                                   (circuit + 1U) << PART_BITS | line.next,
                                   EnvelopeKind::DATA,
                                   GetBytes(padded));
        message.circuit = NumberCircuit(circuit, group);
        m_participation.messenger->Put(message);
    }
}

bool
SwitchCollective::IsRemoteSwitch(uint32_t peer) const
{
    return peer == Transfer::SWITCH + RAIL_SUM;
}

// In an all-gather, what comes back is the load.
double
SwitchCollective::GetNvLinkShare() const
{
    return !UsesNvls() || GetGroup().GetLargestIsland() == 1
               ? 1
               : GetGroup().GetCosts().nvlsShare /
                     (GetCall().kind == CollectiveKind::ALL_GATHER ? GetRankCount() : 1);
}

void
SwitchCollective::OnReceive(uint32_t peer, uint32_t label)
{
    const auto [source, part] = ReadLabel(peer, label);
    ScheduledCollective::OnReceive(source, part);
}

void
SwitchCollective::OnSendComplete(uint32_t peer, uint32_t label)
{
    const auto [target, part] = ReadLabel(peer, label);
    ScheduledCollective::OnSendComplete(target, part);
}

} // namespace ns3::rdma
