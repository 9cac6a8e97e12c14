// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-call-planner.h"

#include "ns3/rdma-fork.h"
#include "ns3/rdma-nccl-tuner.h"
#include "ns3/rdma-ring-order.h"
#include "ns3/rdma-setup-error.h"
#include "ns3/rdma-sliced-collective.h"

namespace ns3::rdma
{

TypeId
ChooseTuner(const JobSettings& settings, Gpu::Generation generation)
{
    return settings.wishes.tuner.value_or(
        generation != Gpu::NO_GENERATION ? NcclTuner::GetTypeId() : IdealTuner::GetTypeId());
}

CallPlanner::CallPlanner(const JobSettings& settings,
                         const Reach& reach,
                         std::deque<Tuning>& tunings)
    : m_settings(settings),
      m_reach(reach),
      m_tunings(tunings)
{
}

Group
CallPlanner::MakeGroup(std::vector<uint32_t> members,
                       const RankDirectory& directory,
                       const GroupCosts& costs,
                       uint32_t number) const
{
    if (!m_reach)
    {
        return {std::move(members), directory, costs, number};
    }
    const Group plain(members, directory, costs, number);
    const auto getFirst = [&plain](uint32_t island) {
        return plain.GetJobRank(plain.GetAtSlot(island, 0));
    };
    std::vector<uint32_t> servers =
        FindRingOrder(plain.GetIslandCount(), [&](uint32_t a, uint32_t b) {
            return m_reach(getFirst(a), getFirst(b)) && m_reach(getFirst(b), getFirst(a));
        });
    for (uint32_t& island : servers)
    {
        island = directory.ranks[getFirst(island)].server;
    }
    return {std::move(members), directory, costs, number, servers};
}

Ptr<const Collective>
CallPlanner::GetPrototype(const ObjectFactory& factory)
{
    Ptr<const Collective>& prototype = m_namedPrototypes[Concat(factory)];
    if (!prototype)
    {
        prototype = factory.Create<Collective>();
        ForkExactly(*prototype); // Refuses a subclass with no Fork() before the run.
    }
    return prototype;
}

/// @return Two ranks that it would connect and the fabric does not, or else nothing.
std::string
CallPlanner::FindGap(const Collective& algorithm,
                     const Call& call,
                     const Group& group,
                     const Tuning& tuning)
{
    const auto [known, isNew] =
        m_gaps.try_emplace({group.GetNumber(),
                            algorithm.GetInstanceTypeId(),
                            call.kind,
                            call.root,
                            algorithm.Rehearse(call, group, 0, tuning)->CountPaths()});
    for (uint32_t rank = 0; isNew && rank < group.GetSize(); ++rank)
    {
        for (const uint32_t peer : algorithm.Rehearse(call, group, rank, tuning)->ListPeers())
        {
            if (!m_reach(group.GetJobRank(rank), group.GetJobRank(peer)))
            {
                return known->second = Concat("rank ",
                                              group.GetJobRank(rank),
                                              " has no route to rank ",
                                              group.GetJobRank(peer));
            }
        }
    }
    return known->second;
}

CallPlanner::Decision
CallPlanner::Decide(const CollectiveTask& task,
                    const Group& group,
                    const Ptr<const Collective>& named)
{
    const Call& call = task.call;
    const LibraryWishes& ofJob = m_settings.wishes;
    const LibraryWishes wishes{
        task.wishes.tuner.value_or(ChooseTuner(m_settings, group.GetCosts().generation)),
        task.wishes.protocol != Protocol::NONE || task.wishes.tuner == IdealTuner::GetTypeId()
            ? task.wishes.protocol
            : ofJob.protocol,
        task.wishes.channels > 0 ? task.wishes.channels : ofJob.channels};
    if (wishes.channels > SlicedCollective::MAX_CHANNELS)
    {
        throw SetupError("its channels are over the limit of ", SlicedCollective::MAX_CHANNELS);
    }
    if (named && !named->Computes(call.kind))
    {
        throw SetupError(named->GetInstanceTypeId().GetName(),
                         " cannot compute ",
                         ToString(call.kind));
    }
    Ptr<const Tuner>& tuner = m_tuners[*wishes.tuner];
    tuner =
        tuner ? tuner : Ptr<const Tuner>(ObjectFactory(wishes.tuner->GetName()).Create<Tuner>());

    std::string firstProblem;
    for (const auto& [type, tuning] :
         tuner->ListChoices(call,
                            group,
                            named ? std::optional(named->GetInstanceTypeId()) : std::nullopt,
                            wishes))
    {
        Ptr<const Collective>& usual = m_usualPrototypes[type];
        usual = usual || named
                    ? usual
                    : Ptr<const Collective>(ObjectFactory(type.GetName()).Create<Collective>());
        const Ptr<const Collective>& algorithm = named ? named : usual;
        if (!algorithm->Computes(call.kind))
        {
            continue;
        }
        if (tuning.protocol != Protocol::NONE &&
            (std::min<uint64_t>({tuning.channels,
                                 tuning.allChannels / std::max(tuning.channels, 1U),
                                 tuning.chunkBytes,
                                 tuning.chunkSlices,
                                 tuning.slots}) == 0))
        {
            throw SetupError(wishes.tuner->GetName(),
                             " gives a protocol no channels, chunks or slots");
        }
        std::string problem = algorithm->FindObstacle(call, group);
        problem = problem.empty() && m_reach ? FindGap(*algorithm, call, group, tuning) : problem;
        if (problem.empty())
        {
            const Tuning*& kept = m_knownTunings[{tuning.protocol,
                                                  tuning.channels,
                                                  tuning.allChannels,
                                                  tuning.chunkBytes,
                                                  tuning.chunkSlices,
                                                  tuning.slots,
                                                  tuning.window}];
            kept = kept != nullptr ? kept : &m_tunings.emplace_back(tuning);
            return {algorithm,
                    kept,
                    tuning.protocol != Protocol::NONE
                        ? tuning.channels
                        : algorithm->Rehearse(call, group, 0, tuning)->CountPaths()};
        }
        firstProblem =
            firstProblem.empty() ? Concat(algorithm->GetAlgorithm(), ": ", problem) : firstProblem;
    }
    throw SetupError(named ? "it cannot run as " : "no algorithm can run it; as ", firstProblem);
}

Ptr<const Collective>
CallPlanner::Plan(JobPlan::CallForm& call, const Group& group)
try
{
    const CollectiveTask& task = *call.task;
    const auto ofJob = m_settings.algorithms.find(task.call.kind);
    m_hasUsedAlgorithms = m_hasUsedAlgorithms || ofJob != m_settings.algorithms.end();
    const Ptr<const Collective> named = task.algorithm.IsTypeIdSet() ? GetPrototype(task.algorithm)
                                        : ofJob != m_settings.algorithms.end()
                                            ? GetPrototype(ofJob->second)
                                            : nullptr;
    // A trace may have millions of pairs, each with a size of its own.
    const bool recurs = group.GetSize() > 2 && !task.algorithm.IsTypeIdSet() &&
                        !task.wishes.tuner && task.wishes.protocol == Protocol::NONE &&
                        task.wishes.channels == 0;
    Decision own{};
    Decision& decision =
        recurs ? m_decisions[{group.GetNumber(), task.call.kind, task.call.bytes, task.call.root}]
               : own;
    decision = decision.algorithm ? decision : Decide(task, group, named);
    call.algorithm = PeekPointer(decision.algorithm);
    call.tuning = decision.tuning;
    call.channels = decision.channels;
    return decision.algorithm;
}

catch (const SetupError& error)
{
    throw SetupError("the ",
                     call.task->call.Describe(),
                     " in step ",
                     call.step,
                     " of rank ",
                     group.GetJobRank(0),
                     ": ",
                     error.what());
}

void
CallPlanner::CheckAlgorithmsAreUsed() const
{
    if (!m_settings.algorithms.empty() && !m_hasUsedAlgorithms)
    {
        throw SetupError("its algorithm would have no effect, since it has no ",
                         ToString(m_settings.algorithms.begin()->first),
                         " and no other call that this computes");
    }
}

} // namespace ns3::rdma
