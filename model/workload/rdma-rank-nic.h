// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_RANK_NIC_H
#define RDMA_RANK_NIC_H

#include "rdma-handover.h"
#include "rdma-job-plan.h"
#include "rdma-phase-planner.h"

#include "ns3/rdma-job-replay.h"
#include "ns3/traced-callback.h"

#include <functional>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <queue>

namespace ns3::rdma
{

/**
 * @ingroup gpu-rdma
 * Runs a rank's calls on one NIC, which may be another host's. Its methods are called at the rank,
 * and so are its handlers.
 *
 * A send that waits for its receive first sends a notice, which is matched in its place. A notice
 * back then lets the data go.
 */
class RankNic
{
  public:
    /// What it needs of its rank.
    struct Handlers
    {
        /// `end` may still lie ahead.
        std::function<void(uint64_t tag, bool hasInvited, Tick end)> onLeave;
        std::function<void(uint64_t tag)> onOffer; ///< A message wants a receive.
        std::function<void(uint32_t peer, CompletionStatus status)> onFailure;
        const TracedCallback<const Transfer&>* transferTrace;
        const TracedCallback<const MessageRecord&>* messageTrace;
    };

    /// Which it is.
    struct Site
    {
        Ptr<Node> rankHost;
        Ptr<Node> host;
        uint32_t rank;
        uint32_t nic;
        std::shared_ptr<RankDirectory> directory; ///< Of every rank's NIC with this number.
        std::shared_ptr<JobReplay> replay;        ///< Null if all calls are run message by message.
    };

    RankNic(const JobPlan& plan, const Site& site, Handlers handlers);
    RankNic(const RankNic&) = delete;
    RankNic& operator=(const RankNic&) = delete;
    ~RankNic();

    /// The rank starts. @return Whether the network looks at its phases.
    bool Begin();

    /// Tells its PhasePlanner something.
    void Plan(const std::function<void(PhasePlanner&)>& news);

    /// Enters a collective, sends a message, or takes one that was offered.
    void Enter(uint64_t tag);

    /// Stops for good.
    void Disconnect();

    const Courier& GetCourier() const;
    Messenger& GetMessenger() const;
    bool IsBusy() const;

    /// @return About how much payload has reached other ranks.
    double GetSentBytes() const;

    /// Lists what entering a replayed call touches.
    void ListHotMemory(HotMemory& hot) const;

    /// @return Whether it has ever had two calls open at once.
    bool HasHadSeveralCalls() const
    {
        return m_hasHadSeveralCalls;
    }

  private:
    /// A notice can overtake data, so it says how many messages with none were sent before it.
    struct PeerOrder
    {
        uint32_t sent{0};
        uint32_t arrived{0};
        std::queue<Envelope, std::list<Envelope>> notices;
    };

    /// Runs an action at once if there is no way to go.
    template <typename Action>
    static void Pass(const std::unique_ptr<Handover>& way, Action action)
    {
        if (way)
        {
            way->Push(std::move(action));
        }
        else
        {
            action();
        }
    }

    void EnterHere(uint64_t tag);
    bool TryReplay(uint64_t tag, const JobPlan::PlannedCall& call);
    void OnEarlyMessage(const Envelope& envelope);
    void Offer(uint64_t tag) const;
    Ptr<Collective> MakeCollective(uint64_t tag);
    Ptr<Collective> GetCollective(uint64_t tag);

    const JobPlan& m_plan;
    uint32_t m_rank;
    uint32_t m_nic;
    std::shared_ptr<JobReplay> m_replay;
    std::unique_ptr<Handover> m_toNic; ///< Null if it is the rank's own host, as is the next.
    std::unique_ptr<Handover> m_toRank;
    Ptr<Node> m_host;
    Handlers m_handlers;
    Ptr<Messenger> m_messenger;
    std::optional<PhasePlanner> m_phases; ///< Empty if nothing in the network looks at jobs.
    std::map<uint32_t, PeerOrder> m_peers;
    std::map<uint64_t, Ptr<Collective>> m_collectives; ///< By tag. They may outlast their task.
    bool m_hasHadSeveralCalls{false};
    Ptr<Collective> m_lastClosed; ///< It closes from its own code, so it is freed later.
};

} // namespace ns3::rdma

#endif // RDMA_RANK_NIC_H
