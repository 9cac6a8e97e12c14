// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-call-model.h"

#include "rdma-situation.h"

#include "ns3/rdma-hash.h"
#include "ns3/rdma-messenger.h"
#include "ns3/rdma-switch-collective.h"

#include <numeric>

namespace ns3::rdma
{

namespace
{

uint64_t
HashCall(const CallSpec& spec)
{
    const Call& call = *spec.call;
    uint64_t hash = HashPair(HashPair(static_cast<uint64_t>(call.kind), call.bytes),
                             HashPair(call.root, call.isBuffered ? 1 : 0));
    for (const std::vector<uint64_t>& row : call.sizes)
    {
        hash = std::accumulate(row.begin(), row.end(), hash, HashPair);
    }
    return HashPair(
        hash,
        HashPair(std::hash<const void*>()(spec.algorithm), std::hash<const void*>()(spec.tuning)));
}

CallModel::Timing
MakeTiming(const Rehearsed& rehearsed)
{
    const auto [first, last] = std::minmax_element(rehearsed.exits.begin(), rehearsed.exits.end());
    // The fluid must hold the links for nearly all of the time in which bytes move.
    const Tick mostTail = std::max(*last / 64, MicroSeconds(100).GetTimeStep());
    const Tick start = std::max({Tick{1}, *first, *last - mostTail});
    CallModel::Timing timing{static_cast<double>(start),
                             rehearsed.exits,
                             std::max<Tick>(0, *last - start),
                             rehearsed.invited,
                             rehearsed.contention};
    for (Tick& lag : timing.lags)
    {
        lag -= start;
    }
    return timing;
}

/// @return What the GPUs add to a message's latency. The more, the less its path matters.
Tick
GetHopTicks(const Courier& courier, uint32_t next, Protocol protocol)
{
    const Gpu& gpu = courier.GetGpu();
    return protocol == Protocol::NONE ? 0
                                      : gpu.GetStepTime() + gpu.GetSyncTime(protocol, false) +
                                            (courier.IsNear(next) ? 0 : gpu.GetProxyTime(protocol));
}

/// Under a protocol the messages grow in number with the size, and the time in proportion.
/// @return The share of a call that is enough to rehearse, or 1.
double
GetSteadyShare(const CallSpec& spec)
{
    constexpr double ROUNDS = 8;
    const Tuning& tuning = *spec.tuning;
    const double share = ROUNDS * static_cast<double>(tuning.chunkBytes) * tuning.channels *
                         spec.group->GetSize() /
                         static_cast<double>(std::max<uint64_t>(1, spec.call->bytes));
    return tuning.protocol != Protocol::NONE && share < 1.0 / 3 ? share : 1;
}

} // namespace

CallModel::CallModel(FluidFabric& fabric, const std::vector<Messenger*>& messengers)
    : m_fabric(fabric),
      m_messengers(messengers)
{
}

Call
CallModel::Scale(const Call& call, double share)
{
    const auto scale = [share](uint64_t bytes) {
        return static_cast<uint64_t>(std::llround(static_cast<double>(bytes) * share));
    };
    Call scaled = call;
    scaled.bytes = scale(call.bytes);
    for (std::vector<uint64_t>& row : scaled.sizes)
    {
        std::transform(row.begin(), row.end(), row.begin(), scale);
    }
    return scaled;
}

uint64_t
CallModel::HashLayout(const Group& group)
{
    const auto [known, isNew] =
        m_layouts.try_emplace(group.GetNumber(),
                              HashPair(group.GetRailCount(), group.SpansLeaves() ? 1 : 0));
    std::map<uint32_t, uint32_t> nodes;
    for (uint32_t place = 0; isNew && place < group.GetSize(); ++place)
    {
        const Courier& courier = m_messengers[group.GetJobRank(place)]->GetCourier();
        const uint32_t node =
            nodes.try_emplace(courier.GetDirectory().ranks[courier.GetRank()].node, nodes.size())
                .first->second;
        known->second =
            HashPair(HashPair(known->second, courier.GetGpu().HashCosts()),
                     HashPair(HashPair(group.GetIsland(place), group.GetSlot(place)), node));
    }
    return known->second;
}

CallModel::Estimate&
CallModel::Find(
    const CallSpec& spec) // NOLINT(misc-no-recursion): a scaled call is not scaled again
{
    const uint64_t key = HashPair(HashCall(spec), HashLayout(*spec.group));
    const auto [known, isNew] =
        m_estimates.try_emplace(HashPair(key, spec.group->GetNumber()), Estimate{spec, nullptr});
    Estimate& estimate = known->second;
    if (isNew)
    {
        estimate.pattern = &m_patterns.try_emplace(key, Pattern{*spec.call}).first->second;
        estimate.spec.call = &estimate.pattern->call;
        estimate.priority =
            m_messengers[spec.group->GetJobRank(0)]->GetCourier().GetNic().GetPriority();
    }
    Refresh(estimate);
    return estimate;
}

CallModel::Estimate&
CallModel::FindScaled(const Estimate& estimate, double share) // NOLINT(misc-no-recursion): as above
{
    const Call call = Scale(*estimate.spec.call, share);
    CallSpec spec = estimate.spec;
    spec.call = &call;
    return Find(spec);
}

/// @return A hash of what the call's time depends on in it.
uint64_t
CallModel::MakeFootprint(Estimate& estimate)
{
    const Group& group = *estimate.spec.group;
    const RankDirectory& directory = m_messengers.front()->GetCourier().GetDirectory();
    const auto footprint = std::make_shared<Footprint>();
    std::map<uint32_t, double> networkPayloads;
    double latency = 0;
    double connections = 0;
    estimate.payload = 0;
    for (const Traffic& traffic : *estimate.pattern->traffic)
    {
        uint32_t from = group.GetJobRank(traffic.from);
        Envelope envelope{0, 0, group.GetJobRank(traffic.to), 0, EnvelopeKind::DATA};
        envelope.circuit = traffic.circuit != 0
                               ? SwitchCollective::NumberCircuit(
                                     static_cast<SwitchCollective::Circuit>(traffic.circuit - 1),
                                     group)
                               : 0;
        for (bool isFirst = true; directory.ranks[from].node != directory.ranks[envelope.peer].node;
             isFirst = false)
        {
            Courier& courier = *directory.ranks[from].courier;
            const uint32_t next = isFirst ? FindNextRank(courier, envelope) : envelope.peer;
            const std::vector<const Trail*> trails =
                ListTrails(courier, next, envelope.circuit, m_fabric);
            for (const Trail* trail : trails)
            {
                const uint64_t bytes = traffic.bytes / traffic.messages / trails.size();
                footprint->Add(*trail,
                               static_cast<double>(traffic.messages) *
                                   trail->GetWireBytes(Opcode::WRITE_WITH_IMMEDIATE, bytes),
                               GetCircuitScale(traffic.circuit, group));
                latency += static_cast<double>(
                    trail->GetReports(Opcode::WRITE_WITH_IMMEDIATE, bytes, 0, 0).completion +
                    GetHopTicks(courier, next, estimate.spec.tuning->protocol));
                ++connections;
            }
            estimate.payload += static_cast<double>(traffic.bytes);
            networkPayloads[from] += courier.IsNear(next) ? 0 : static_cast<double>(traffic.bytes);
            from = next;
        }
    }
    footprint->Close(m_fabric);
    estimate.footprint = footprint;
    estimate.networkPayloads.clear();
    for (const auto& [rank, bytes] : networkPayloads)
    {
        if (bytes > 0)
        {
            estimate.networkPayloads.emplace_back(&directory.ranks[rank].courier->GetMeter(),
                                                  bytes);
        }
    }

    // Only the links that are nearly the busiest set the time.
    double most = 0;
    double crowding = 0;
    for (const Footprint::Mark& mark : footprint->marks)
    {
        const double ticks = mark.bytes / m_fabric.GetCapacity(mark.link);
        estimate.busiestLink = ticks > most ? mark.link : estimate.busiestLink;
        most = std::max(most, ticks);
        crowding += ticks * ticks * ticks;
    }
    const CallSpec& spec = estimate.spec;
    estimate.family =
        HashPair(HashPair(static_cast<uint64_t>(spec.call->kind),
                          spec.algorithm->GetInstanceTypeId().GetHash()),
                 HashPair(static_cast<uint64_t>(spec.tuning->protocol), HashLayout(group)));
    estimate.kind =
        HashPair(estimate.family,
                 HashPair(Classify(most / std::max(1.0, footprint->sendingTicks), 4),
                          Classify(footprint->sendingTicks / std::max(1.0, estimate.payload), 2)));
    return HashPair(
        HashPair(Classify(most, 256), Classify(footprint->sendingTicks, 256)),
        HashPair(Classify(crowding, 8), Classify(latency / std::max(1.0, connections), 64)));
}

void
CallModel::Extrapolate(Estimate& estimate, double share) // NOLINT(misc-no-recursion): as above
{
    const Estimate& larger = FindScaled(estimate, share);
    const Estimate& smaller = FindScaled(estimate, share / 2);
    if (larger.timing == nullptr || smaller.timing == nullptr)
    {
        return;
    }
    Pattern& pattern = *estimate.pattern;
    pattern.traffic = larger.pattern->traffic;
    for (Traffic& traffic : *pattern.traffic)
    {
        traffic.bytes = std::llround(static_cast<double>(traffic.bytes) / share);
        traffic.messages = std::llround(static_cast<double>(traffic.messages) / share);
    }
    Timing timing = *larger.timing;
    const double step = timing.ticks + static_cast<double>(timing.tail - smaller.timing->tail) -
                        smaller.timing->ticks;
    timing.ticks += std::max(0.0, step) * 2 * (1 / share - 1);
    estimate.timing =
        &pattern.timings.try_emplace(MakeFootprint(estimate), std::move(timing)).first->second;
}

void
CallModel::Refresh(Estimate& estimate) // NOLINT(misc-no-recursion): as above
{
    if (std::exchange(estimate.epoch, m_fabric.GetEpoch()) == m_fabric.GetEpoch())
    {
        return;
    }
    if (const double share = GetSteadyShare(estimate.spec); share < 1)
    {
        Extrapolate(estimate, share);
        return;
    }
    Pattern& pattern = *estimate.pattern;
    std::optional<Rehearsed> rehearsed;
    if (!pattern.traffic)
    {
        rehearsed = Rehearse(estimate.spec, m_messengers, m_fabric);
        if (!rehearsed)
        {
            return;
        }
        pattern.traffic = rehearsed->traffic;
    }
    const uint64_t shape = MakeFootprint(estimate);
    if (pattern.timings.count(shape) == 0)
    {
        rehearsed = rehearsed ? rehearsed : Rehearse(estimate.spec, m_messengers, m_fabric);
        if (!rehearsed)
        {
            return;
        }
        pattern.timings.emplace(shape, MakeTiming(*rehearsed));
    }
    estimate.timing = &pattern.timings.at(shape);
}

std::pair<const CallModel::Timing*, double>
CallModel::FindSkewed(const Estimate& estimate, std::vector<Tick> leads)
{
    // A rank cannot use a lead that is longer than the call.
    const Timing& plain = *estimate.timing;
    const double whole = plain.ticks + static_cast<double>(plain.tail);
    double mean = 0;
    for (Tick& lead : leads)
    {
        lead = std::min<Tick>(lead, std::llround(whole));
        mean += static_cast<double>(lead) / static_cast<double>(leads.size());
    }
    constexpr double LEAST_SKEW = 1.0 / 256;
    if (mean < LEAST_SKEW * whole)
    {
        return {&plain, 1};
    }
    const uint64_t key = HashPair(
        HashPair(Classify(mean / whole, mean < whole / 16 ? 1 : 2), Classify(plain.ticks, 4)),
        HasRoot(estimate.spec.call->kind) && leads[estimate.spec.call->root] == 0 ? 1 : 0);
    auto known = estimate.pattern->skewed.find(key);
    if (known == estimate.pattern->skewed.end())
    {
        const double share = GetSteadyShare(estimate.spec);
        const Estimate& sample = share < 1 ? FindScaled(estimate, share) : estimate;
        const double scale =
            (sample.timing->ticks + static_cast<double>(sample.timing->tail)) / whole;
        for (Tick& lead : leads)
        {
            lead = std::llround(static_cast<double>(lead) * scale);
        }
        const std::optional<Rehearsed> rehearsed =
            Rehearse(sample.spec, m_messengers, m_fabric, leads);
        known = estimate.pattern->skewed
                    .try_emplace(key,
                                 rehearsed ? MakeTiming(*rehearsed) : *sample.timing,
                                 sample.timing->ticks)
                    .first;
    }
    return {&known->second.first, plain.ticks / known->second.second};
}

} // namespace ns3::rdma
