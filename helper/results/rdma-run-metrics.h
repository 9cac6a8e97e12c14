// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_RUN_METRICS_H
#define RDMA_RUN_METRICS_H

#include "rdma-run-results.h"

#include <optional>
#include <vector>

namespace ns3::rdma
{

/// A mean of values that each stand for some number of things.
class WeightedMean
{
  public:
    void Add(double value, uint64_t count)
    {
        m_sum += value * static_cast<double>(count);
        m_count += count;
    }

    std::optional<double> Get() const
    {
        return m_count > 0 ? std::optional(m_sum / static_cast<double>(m_count)) : std::nullopt;
    }

    uint64_t GetCount() const
    {
        return m_count;
    }

  private:
    double m_sum{0};
    uint64_t m_count{0};
};

/// @return The mean of some numbers, if there are any.
std::optional<double> GetMean(const std::vector<double>& values);

/// @return Element floor(n * percent / 100) of n sorted numbers, from 0, or else the last.
std::optional<double> GetPercentile(const std::vector<double>& sorted, double percent);

/// @return The slowdowns of the flows that finished, sorted.
std::vector<double> GetSlowdowns(const std::vector<FlowResult>& flows);

/// One number that sums up a run.
struct Metric
{
    const char* column;
    const char* label; ///< For people, with the unit that `scale` leads to.
    double scale;
    int decimals;
    std::optional<double> value; ///< Empty if it does not apply.
};

/**
 * @return The same metrics in the same order for every run. What is left unfinished is the slowest,
 * so means and percentiles of flows, or of jobs, are empty unless all of those finished.
 */
std::vector<Metric> ListMetrics(const RunResults& results);

} // namespace ns3::rdma

#endif // RDMA_RUN_METRICS_H
