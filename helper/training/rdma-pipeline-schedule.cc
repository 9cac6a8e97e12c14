// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-pipeline-schedule.h"

#include <queue>

namespace ns3::rdma
{

namespace
{

/// Writes passes down, and keeps the weights' halves that were put off.
class PassList
{
  public:
    void AddForward(uint32_t chunk)
    {
        m_passes.push_back({Pass::FORWARD, chunk});
    }

    void AddBackward(uint32_t chunk, bool putsWeightsOff, bool joinsPrevious = false)
    {
        m_passes.push_back({putsWeightsOff ? Pass::INPUTS : Pass::BACKWARD, chunk, joinsPrevious});
        if (putsWeightsOff)
        {
            m_putOff.push(chunk);
        }
    }

    /// Adds the oldest, if more than so many are put off.
    void AddWeights(std::size_t kept = 0)
    {
        if (m_putOff.size() > kept)
        {
            m_passes.push_back({Pass::WEIGHTS, m_putOff.front()});
            m_putOff.pop();
        }
    }

    std::vector<Pass> Finish()
    {
        while (!m_putOff.empty())
        {
            AddWeights();
        }
        return std::move(m_passes);
    }

  private:
    std::vector<Pass> m_passes;
    std::queue<uint32_t> m_putOff;
};

/// GPipe (Huang et al., 2019), 1F1B and its interleaving (Narayanan et al., 2021), and ZB-H1 (Qi et
/// al., 2024) differ in how far the forward passes lead, and the weights' halves lag.
std::vector<Pass>
ListOneWayPasses(const Layout& layout, uint32_t stage)
{
    const uint32_t stages = layout.pipelineParallel;
    const uint32_t chunks = layout.virtualStages;
    const uint32_t count = layout.microBatches * chunks;
    const bool isGpipe = layout.schedule == PipelineSchedule::GPIPE;
    const uint32_t later = stages - 1 - stage;
    const uint32_t lead =
        isGpipe ? count : std::min(count, chunks == 1 ? later : 2 * later + (chunks - 1) * stages);
    const uint32_t inARow = isGpipe ? layout.microBatches : stages;
    const uint32_t lag = layout.schedule == PipelineSchedule::ZERO_BUBBLE ? stage : 0;
    PassList list;
    for (uint32_t i = 0; i < count + lead; ++i)
    {
        if (i < count)
        {
            list.AddForward(i / inARow % chunks);
        }
        if (i >= lead)
        {
            list.AddBackward(chunks - 1 - (i - lead) / inARow % chunks,
                             layout.schedule == PipelineSchedule::ZERO_BUBBLE);
            list.AddWeights(lag);
        }
    }
    return list.Finish();
}

/// DualPipe (DeepSeek-V3, 2024) feeds half of the micro-batches in at each end.
std::vector<Pass>
ListTwoWayPasses(const Layout& layout, uint32_t stage)
{
    const uint32_t stages = layout.pipelineParallel;
    // The chunk that is early in its direction, and the one that is late.
    const uint32_t early = 2 * stage < stages ? 0 : 1;
    const uint32_t late = 1 - early;
    const uint32_t outside = std::min(stage, stages - 1 - stage);
    const uint32_t inside = stages / 2 - 1 - outside;
    PassList list;
    const auto addPair = [&list](uint32_t forward, bool overlaps) {
        list.AddForward(forward);
        list.AddBackward(1 - forward, false, overlaps);
    };
    for (uint32_t i = 0; i < 2 * inside; ++i)
    {
        list.AddForward(early);
    }
    for (uint32_t i = 0; i <= outside; ++i)
    {
        list.AddForward(early);
        list.AddForward(late);
    }
    for (uint32_t i = 0; i < inside; ++i)
    {
        list.AddBackward(late, true);
        list.AddWeights();
        list.AddForward(late);
    }
    for (uint32_t i = 0; i <= layout.microBatches / 2 - stages + outside; ++i)
    {
        addPair(early, i > 0 || inside > 0);
        addPair(late, true);
    }
    for (uint32_t i = 0; i < inside; ++i)
    {
        list.AddBackward(late, false);
        addPair(late, true);
    }
    for (uint32_t i = 0; i < 2 * (outside + 1); ++i)
    {
        list.AddBackward(i % 2 == 0 ? late : early, i > outside);
    }
    for (uint32_t i = 0; i < inside; ++i)
    {
        list.AddWeights();
        list.AddBackward(early, true);
    }
    return list.Finish();
}

} // namespace

std::vector<Pass>
ListPasses(const Layout& layout, uint32_t stage)
{
    return layout.schedule == PipelineSchedule::DUAL_PIPE ? ListTwoWayPasses(layout, stage)
                                                          : ListOneWayPasses(layout, stage);
}

} // namespace ns3::rdma
