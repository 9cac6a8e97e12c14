// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_REPLAYED_CALL_H
#define RDMA_REPLAYED_CALL_H

#include "rdma-job-replay.h"

namespace ns3::rdma
{

/**
 * @ingroup gpu-rdma
 * A call that moves as one fluid from its last entry. Where it needs packets, its ranks make a
 * smaller call of the same kind for a part of it. Its unit of work is the whole call.
 */
class ReplayedCall : public Activity
{
  public:
    ReplayedCall(JobReplay& job, uint64_t tag, CallModel::Estimate& estimate, Lineage& lineage);

    void Enter(uint32_t place);

    /// It never ends.
    void Cancel();

  private:
    /// The call that runs by packets.
    struct Packets
    {
        Call call;
        uint64_t tag;
        bool isLast;
        std::vector<Ptr<Collective>> players;
        uint32_t open;
        Tick end{0};
    };

    Plan MakePlan() override;
    double GetMark() const override;
    void OnMark(double late) override;
    void OnFlow(double units) override;
    std::optional<Part> StartPart(bool settlesSlowly) override;
    Situation& FindSituation(const Crowding& crowding) override;

    double GetPartTicks(bool settlesSlowly) const;
    bool IsTooLargeForAPart(const CallModel::Estimate& call, bool settlesSlowly) const;
    bool SettlesSlowly(const Crowding& crowding) const;
    bool StartsByPackets();
    void PreparePackets(double share, bool isLast);
    void EnterPackets(uint32_t place);
    void OnPacketsLeave(uint32_t place);
    void OnPacketsEnd();
    template <typename Test, typename Delay>
    void LeaveIf(Test isDue, Delay getDelay);
    void LeaveEarly();
    void SetMark();
    void Leave(uint32_t place, bool hasInvited, Tick end);
    void Finish();

    JobReplay& m_job;
    uint64_t m_tag;
    CallModel::Estimate& m_estimate;
    const Group& m_group;
    Lineage& m_lineage;
    std::vector<Tick> m_entries; ///< By place; NEVER once it has left.
    uint32_t m_entered{0};
    uint32_t m_lastPlace{0};
    Tick m_start{0};
    Tick m_end{0};
    const CallModel::Timing* m_timing{nullptr};
    double m_ticks{0};
    double m_mark{1}; ///< Where the next rank leaves.
    double m_fluidShare{0};
    std::unique_ptr<Packets> m_packets;
    Situation* m_awaited{nullptr};
    bool m_isCancelled{false};
};

} // namespace ns3::rdma

#endif // RDMA_REPLAYED_CALL_H
