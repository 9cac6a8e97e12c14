// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_JAFC_H
#define RDMA_JAFC_H

#include "rdma-job-backpressure.h"
#include "rdma-job-control.h"
#include "rdma-job-tag.h"

#include <vector>

namespace ns3::rdma
{

class FairTurns;

/**
 * @ingroup gpu-rdma
 * Job-aware flow control: our own design for the idea of Pan et al. (2026).
 *
 * The job whose phase fair sharing would end first goes first, the others keep a minimum share, and
 * a job that queues up is paused alone. doc/jafc.rst has the rules.
 */
class Jafc : public JobBackpressure
{
  public:
    static TypeId GetTypeId();

    Jafc();
    ~Jafc() override;

    uint32_t GetQueueCount() const override;
    JobLane& Select(const std::vector<JobLane*>& lanes) final;
    std::unique_ptr<LaneOrder> MakeLaneOrder() final;
    void OnDeparture(const Frame& frame, const JobTag& tag) override;
    std::optional<FluidRank> RankPhase(uint16_t job, double start, double seconds) const override;

  protected:
    /// @return A job's place in the order; the lowest goes first.
    virtual uint64_t GetRank(const JobTag& tag);

    /// @return The share of a busy link that a job gets even if it is last.
    virtual double GetMinShare() const;

  private:
    class Order;

    FairTurns& GetTurns();
    double GetShareAmong(std::size_t lanes) const;

    uint32_t m_queues{0};
    uint32_t m_classesPerOctave{0};
    double m_minShare{0};
    double m_aging{0};
    std::unique_ptr<FairTurns> m_turns;
};

} // namespace ns3::rdma

#endif // RDMA_JAFC_H
