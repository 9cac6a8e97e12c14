// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_JOB_REPLAY_H
#define RDMA_JOB_REPLAY_H

#include "rdma-activity.h"
#include "rdma-call-model.h"
#include "rdma-hot-ranks.h"

#include <boost/unordered/unordered_flat_map.hpp>

namespace ns3::rdma
{

class ReplayedCall;

/**
 * @ingroup gpu-rdma
 * Sees every rank of a job enter its calls, and moves as a whole those that cannot get anywhere
 * before the last has.
 */
class JobReplay
{
  public:
    /// Takes a call that a rank is done with. `end` may still lie ahead.
    using LeaveHandler = std::function<void(uint64_t tag, bool hasInvited, Tick end)>;

    JobReplay(const Ptr<Coordinator>& coordinator, uint32_t ranks);
    ~JobReplay();
    JobReplay(const JobReplay&) = delete;
    JobReplay& operator=(const JobReplay&) = delete;

    /// Adds a rank, before the run.
    /// @param isWatched Says whether anything follows its messages. Then none are merged.
    void Join(uint32_t rank,
              Messenger& messenger,
              LeaveHandler onLeave,
              std::function<bool()> isWatched);

    /**
     * A rank enters a call. All get the same answer.
     * @param form The same small number for the calls that have the same spec.
     * @return False if the call must be run message by message.
     */
    bool Enter(uint32_t rank, uint64_t tag, uint32_t form, const CallSpec& spec);

    /// A rank stops for good, and so do the calls that it is in.
    void Disconnect(uint32_t rank);

    /// @return Whether a rank is in a call that is moving.
    bool IsBusy(uint32_t rank) const;

    /// @return About what a rank has sent as fluids.
    double GetSentBytes(uint32_t rank) const;

    HotRanks& GetHotRanks();

    /// Lists what a rank touches here when it enters or leaves a call.
    void ListHotMemory(uint32_t rank, HotMemory& hot) const;

  private:
    friend class ReplayedCall;

    struct Member
    {
        LeaveHandler onLeave;
        std::function<bool()> isWatched;
        std::vector<ReplayedCall*> calls;
        double sentBytes{0};
    };

    struct Form
    {
        bool isKnown{false};
        CallModel::Estimate* estimate{nullptr}; ///< Null if it is not replayed.
        Lineage* lineage{nullptr};
    };

    Form MakeForm(const CallSpec& spec);

    /// A call is over. It says so from its own code, so it is freed later.
    void Retire(uint64_t tag);

    Ptr<Coordinator> m_coordinator;
    std::vector<Messenger*> m_messengers;
    std::vector<Member> m_members;
    HotRanks m_hot;
    CallModel m_model;
    std::vector<Form> m_forms;
    std::optional<bool> m_isWatched;
    std::map<uint32_t, Lineage> m_lineages;                                     ///< By group.
    boost::unordered_flat_map<uint64_t, std::unique_ptr<ReplayedCall>> m_calls; ///< By tag.
    std::unique_ptr<ReplayedCall> m_retired;
    uint64_t m_nextPartTag{FIRST_PART_TAG};
    TracedCallback<const Transfer&> m_noTrace;
};

} // namespace ns3::rdma

#endif // RDMA_JOB_REPLAY_H
