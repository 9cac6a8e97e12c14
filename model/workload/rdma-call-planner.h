// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_CALL_PLANNER_H
#define RDMA_CALL_PLANNER_H

#include "rdma-job-plan.h"

#include "ns3/rdma-tuner.h"

#include <map>
#include <set>
#include <tuple>

namespace ns3::rdma
{

/// @return The Tuner of a job's calls that name none, on GPUs of a generation.
TypeId ChooseTuner(const JobSettings& settings, Gpu::Generation generation);

/**
 * @ingroup gpu-rdma
 * Gives each call of a job the first of its library's choices that the group can run and route.
 */
class CallPlanner
{
  public:
    /// @param tunings Keeps what the calls point to.
    CallPlanner(const JobSettings& settings, const Reach& reach, std::deque<Tuning>& tunings);

    /// @return A group whose islands are in an order that a ring can follow, if it finds one.
    Group MakeGroup(std::vector<uint32_t> members,
                    const RankDirectory& directory,
                    const GroupCosts& costs,
                    uint32_t number) const;

    /// @throws SetupError naming the call, and why it cannot run.
    /// @return The algorithm, which the caller keeps alive.
    Ptr<const Collective> Plan(JobPlan::CallForm& call, const Group& group);

    /// Refuses algorithms of the job that none of its calls could take.
    void CheckAlgorithmsAreUsed() const;

  private:
    struct Decision
    {
        Ptr<const Collective> algorithm;
        const Tuning* tuning;
        uint32_t channels;
    };

    Decision Decide(const CollectiveTask& task,
                    const Group& group,
                    const Ptr<const Collective>& named);
    Ptr<const Collective> GetPrototype(const ObjectFactory& factory);
    std::string FindGap(const Collective& algorithm,
                        const Call& call,
                        const Group& group,
                        const Tuning& tuning);

    const JobSettings& m_settings;
    const Reach& m_reach;
    std::deque<Tuning>& m_tunings;
    bool m_hasUsedAlgorithms{false};
    std::map<TypeId, Ptr<const Tuner>> m_tuners;
    std::map<TypeId, Ptr<const Collective>> m_usualPrototypes;
    std::map<std::string, Ptr<const Collective>> m_namedPrototypes; ///< With their attributes.
    std::map<std::tuple<Protocol, uint32_t, uint32_t, uint64_t, uint32_t, uint32_t, uint32_t>,
             const Tuning*>
        m_knownTunings;
    /// By group, kind, bytes and root, for calls that ask for nothing themselves.
    std::map<std::tuple<uint32_t, CollectiveKind, uint64_t, uint32_t>, Decision> m_decisions;
    /// By group, algorithm, kind, root and paths.
    std::map<std::tuple<uint32_t, TypeId, CollectiveKind, uint32_t, uint32_t>, std::string> m_gaps;
};

} // namespace ns3::rdma

#endif // RDMA_CALL_PLANNER_H
