// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-schedule-patterns.h"

namespace ns3::rdma
{

using Action = Transfer::Action;

namespace
{

/// A place's height is its lowest set bit. Place 0 sits on top, with one child.
TreeLinks
GetInOrderLinks(uint32_t place, uint32_t size)
{
    TreeLinks links;
    const uint32_t height = place > 0 ? place & ~(place - 1) : 1U << CeilLog2(size);
    if (place > 0)
    {
        const uint32_t above = (place - height) | 2 * height;
        links.parent = above < size ? above : place - height;
        if (height > 1)
        {
            links.children.push_back(place - height / 2);
        }
    }
    uint32_t distance = height / 2;
    while (place + distance >= size)
    {
        distance /= 2;
    }
    if (distance > 0)
    {
        links.children.push_back(place + distance);
    }
    return links;
}

} // namespace

uint32_t
CeilLog2(uint32_t count)
{
    uint32_t bits = 0;
    while (uint64_t{1} << bits < count)
    {
        ++bits;
    }
    return bits;
}

TreeLinks
GetBinomialLinks(uint32_t place, uint32_t size)
{
    TreeLinks links;
    if (place > 0)
    {
        links.parent = place & (place - 1);
    }
    for (uint32_t distance = (place > 0 ? place - *links.parent : 1U << CeilLog2(size)) / 2;
         distance > 0;
         distance /= 2)
    {
        if (place + distance < size)
        {
            links.children.push_back(place + distance);
        }
    }
    return links;
}

// Odd places are leaves, so the second tree moves all but the top one place on.
TreeLinks
GetTwinTreeLinks(uint32_t place, uint32_t size, uint32_t tree)
{
    const auto move = [size](uint32_t from, uint32_t by) {
        return from == 0 ? 0 : (from - 1 + by) % (size - 1) + 1;
    };
    TreeLinks links;
    AddLinks(links, GetInOrderLinks(move(place, tree), size), [&](uint32_t other) {
        return move(other, size - 1 - tree);
    });
    return links;
}

void
AddLinks(TreeLinks& links,
         const TreeLinks& places,
         const std::function<uint32_t(uint32_t)>& getRank)
{
    if (places.parent)
    {
        links.parent = getRank(*places.parent);
    }
    for (const uint32_t child : places.children)
    {
        links.children.push_back(getRank(child));
    }
}

void
AddUpwardSteps(Schedule& schedule,
               const TreeLinks& links,
               CollectiveKind kind,
               const Blocks& blocks)
{
    if (kind == CollectiveKind::BROADCAST || kind == CollectiveKind::SEND_RECEIVE)
    {
        return;
    }
    schedule.Add(links.children.size(), [children = links.children, blocks](uint32_t i) {
        return Step{Action::REDUCE, children[children.size() - 1 - i], blocks};
    });
    if (links.parent)
    {
        schedule.Add({Action::SEND, *links.parent, blocks});
    }
}

void
AddDownwardSteps(Schedule& schedule,
                 const TreeLinks& links,
                 CollectiveKind kind,
                 const Blocks& blocks)
{
    if (kind == CollectiveKind::REDUCE)
    {
        return;
    }
    if (links.parent)
    {
        schedule.Add({Action::COPY, *links.parent, blocks});
    }
    schedule.Add(links.children.size(), [children = links.children, blocks](uint32_t i) {
        return Step{Action::SEND, children[i], blocks};
    });
}

Schedule
MakeTreeSchedule(const TreeLinks& links, CollectiveKind kind)
{
    Schedule schedule;
    AddUpwardSteps(schedule, links, kind);
    AddDownwardSteps(schedule, links, kind);
    return schedule;
}

void
AddRingSteps(Schedule& schedule, const RingPlace& ring, CollectiveKind kind)
{
    const auto addRounds = [&](Action arrival, uint32_t firstLag) {
        schedule.Add(
            2 * (ring.size - 1),
            [ring, arrival, firstLag](uint32_t i) {
                const uint32_t lag = firstLag + (i + 1) / 2;
                const Blocks block{ring.getBlock((ring.place + ring.size - lag) % ring.size),
                                   1,
                                   ring.size};
                return i % 2 == 0 ? Step{Action::SEND, ring.next, block}
                                  : Step{arrival, ring.previous, block};
            },
            2);
    };
    if (kind != CollectiveKind::ALL_GATHER)
    {
        addRounds(Action::REDUCE, 1);
    }
    if (kind != CollectiveKind::REDUCE_SCATTER)
    {
        addRounds(Action::COPY, 0);
    }
}

Step
GetExchangeStep(CollectiveKind kind, uint32_t rank, uint32_t ranks, uint32_t peer, bool isSend)
{
    if (isSend)
    {
        return {Action::SEND, peer, {kind == CollectiveKind::ALL_GATHER ? rank : peer, 1, ranks}};
    }
    return kind == CollectiveKind::REDUCE_SCATTER ? Step{Action::REDUCE, peer, {rank, 1, ranks}}
                                                  : Step{Action::COPY, peer, {peer, 1, ranks}};
}

} // namespace ns3::rdma
