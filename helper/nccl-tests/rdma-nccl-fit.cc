// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-nccl-fit.h"

#include "ns3/double.h"
#include "ns3/rdma-gpu-presets.h"
#include "ns3/rdma-setup-error.h"

#include <algorithm>
#include <boost/numeric/ublas/lu.hpp>
#include <boost/numeric/ublas/matrix.hpp>
#include <boost/numeric/ublas/matrix_proxy.hpp>
#include <cmath>
#include <utility>

namespace ns3::rdma
{

namespace
{

namespace ublas = boost::numeric::ublas;

/// Past this relative error, a sample pulls no harder.
constexpr double OUTLIER = 0.04;

/// Moving a cost by a factor of e counts as much as one sample with this error. With less, a
/// cost that few samples show drifts far to suit an odd one.
constexpr double PULL = 0.15;

constexpr int ROUNDS = 5;

/// A constant that is fitted.
struct Cost
{
    std::string key;
    std::string unit; ///< Empty for a share, which is at most 1.
    double value;
    bool (*matters)(const CollectiveResult& call, bool crossesNetwork);

    std::string Print(double logFactor) const
    {
        const double fitted = value * std::exp(logFactor);
        const double scale = unit == "Gbps" ? 1 : 1000;
        return Concat(std::round(scale * (unit.empty() ? std::min(fitted, 1.0) : fitted)) / scale,
                      unit);
    }
};

bool
ReducesInSwitch(const CollectiveResult& call)
{
    return call.algorithm == "nvls" || call.algorithm == "nvls-tree" || call.algorithm == "collnet";
}

std::vector<Cost>
ListCosts(const std::string& preset)
{
    const ServerProfile profile = GetServerProfile(GetGpuPresets().at(preset));
    const std::string gpu = "attributes.ns3::rdma::Gpu::";
    using Test = decltype(Cost::matters);
    const auto time = [&](const std::string& name, Test matters) {
        return Cost{gpu + name,
                    "us",
                    dynamic_cast<const TimeValue&>(*profile.gpu.at(name)).Get().GetSeconds() * 1e6,
                    matters};
    };
    const auto share = [&](const std::string& name, Test matters) {
        return Cost{gpu + name,
                    "",
                    dynamic_cast<const DoubleValue&>(*profile.gpu.at(name)).Get(),
                    matters};
    };
    const Test always = [](const CollectiveResult&, bool) { return true; };
    const Test onNetwork = [](const CollectiveResult&, bool crossesNetwork) {
        return crossesNetwork;
    };
    const auto gigabits = [](DataRate rate) {
        return static_cast<double>(rate.GetBitRate()) / 1e9;
    };
    return {
        {"topology.nvlinkRate", "Gbps", gigabits(profile.nvLinkRate), always},
        {gpu + "ChannelRate",
         "Gbps",
         gigabits(dynamic_cast<const DataRateValue&>(*profile.gpu.at("ChannelRate")).Get()),
         always},
        // In a shorter call it would stand in for latencies, and then spoil the largest.
        share("NicShare",
              [](const CollectiveResult& call, bool crossesNetwork) {
                  return crossesNetwork && call.meanRankTime > MilliSeconds(5);
              }),
        share("NvlsShare",
              [](const CollectiveResult& call, bool) { return ReducesInSwitch(call); }),
        time("LaunchTime", always),
        time("PeerLaunchTime",
             [](const CollectiveResult& call, bool) { return IsPeerToPeer(call.kind); }),
        time("StepTime", always),
        time("Ll128Time",
             [](const CollectiveResult& call, bool) { return call.protocol == Protocol::LL128; }),
        time("SimpleTime",
             [](const CollectiveResult& call, bool) { return call.protocol == Protocol::SIMPLE; }),
        time("SwitchTime",
             [](const CollectiveResult& call, bool) { return ReducesInSwitch(call); }),
        time("ProxyTime", onNetwork),
        time("PostTime", onNetwork),
        time("Ll128ProxyTime",
             [](const CollectiveResult& call, bool crossesNetwork) {
                 return crossesNetwork && call.protocol == Protocol::LL128;
             }),
        time("FlushTime", [](const CollectiveResult& call, bool crossesNetwork) {
            return crossesNetwork && call.protocol == Protocol::SIMPLE;
        })};
}

/// Gauss-Newton steps on the logarithms of the costs and of the times.
class Fit
{
  public:
    explicit Fit(const std::vector<NcclSample>& samples)
        : m_samples(samples),
          m_costs(ListCosts(samples.front().bench->preset)),
          m_logFactors(m_costs.size(), 0),
          m_slopes(samples.size(), m_costs.size(), 0)
    {
        m_errors = Measure(m_logFactors, &m_calls);
    }

    /// @return Whether it found better costs.
    bool Improve()
    {
        MeasureSlopes();
        for (ublas::vector<double> step = Solve(); ublas::norm_inf(step) > 0.03; step /= 3)
        {
            const ublas::vector<double> logFactors = m_logFactors + step;
            if (const ublas::vector<double> errors = Measure(logFactors, nullptr);
                GetLoss(errors, logFactors) < GetLoss(m_errors, m_logFactors))
            {
                m_errors = errors;
                m_logFactors = logFactors;
                return true;
            }
        }
        return false;
    }

    ScenarioKeys GetKeys(const ublas::vector<double>& logFactors) const
    {
        ScenarioKeys keys;
        for (std::size_t i = 0; i < m_costs.size(); ++i)
        {
            keys[m_costs[i].key] = m_costs[i].Print(logFactors[i]);
        }
        return keys;
    }

    ScenarioKeys GetKeys() const
    {
        return GetKeys(m_logFactors);
    }

  private:
    ublas::vector<double> Measure(const ublas::vector<double>& logFactors,
                                  std::vector<CollectiveResult>* calls) const
    {
        ublas::vector<double> errors(m_samples.size());
        for (std::size_t i = 0; i < m_samples.size(); ++i)
        {
            const NcclTiming timing =
                m_samples[i].bench->Time(m_samples[i].row.bytes, GetKeys(logFactors));
            errors[i] = std::log(timing.microseconds / m_samples[i].row.microseconds);
            if (calls != nullptr)
            {
                calls->push_back(timing.call);
            }
        }
        return errors;
    }

    void MeasureSlopes()
    {
        for (std::size_t cost = 0; cost < m_costs.size(); ++cost)
        {
            // A step in the link's rate must be small, or the library would choose anew.
            const double nudge = m_costs[cost].unit == "us" || cost == 1 ? -0.15 : -0.03;
            ublas::vector<double> nudged = m_logFactors;
            nudged[cost] += nudge;
            const ScenarioKeys keys = GetKeys(nudged);
            for (std::size_t i = 0; i < m_samples.size(); ++i)
            {
                const auto& [bench, row] = m_samples[i];
                if (m_costs[cost].value > 0 &&
                    m_costs[cost].matters(m_calls[i], bench->servers > 1))
                {
                    const double slope =
                        (std::log(bench->Time(row.bytes, keys).microseconds / row.microseconds) -
                         m_errors[i]) /
                        nudge;
                    // No time grows faster than its costs, but for the chances of congestion.
                    m_slopes(i, cost) = m_costs[cost].unit == "us" ? std::clamp(slope, 0.0, 1.0)
                                                                   : std::clamp(slope, -1.0, 0.0);
                }
            }
        }
    }

    static double GetLoss(const ublas::vector<double>& errors,
                          const ublas::vector<double>& logFactors)
    {
        double loss = PULL * PULL * ublas::inner_prod(logFactors, logFactors) / 2;
        for (const double error : errors)
        {
            loss += OUTLIER * (std::hypot(error, OUTLIER) - OUTLIER);
        }
        return loss;
    }

    /// @return The step that is best if the slopes hold, by least squares that are weighted anew.
    ublas::vector<double> Solve() const
    {
        ublas::vector<double> step(m_costs.size(), 0);
        for (int pass = 0; pass < 20; ++pass)
        {
            const ublas::vector<double> expected = m_errors + ublas::prod(m_slopes, step);
            ublas::matrix<double> weighted = ublas::trans(m_slopes);
            for (std::size_t i = 0; i < m_samples.size(); ++i)
            {
                ublas::column(weighted, i) *= OUTLIER / std::hypot(expected[i], OUTLIER);
            }
            ublas::matrix<double> normal =
                ublas::prod(weighted, m_slopes) +
                PULL * PULL * ublas::identity_matrix<double>(m_costs.size());
            step = -ublas::prod(weighted, m_errors) - PULL * PULL * m_logFactors;
            ublas::lu_factorize(normal);
            ublas::lu_substitute(std::as_const(normal), step);
        }
        for (std::size_t i = 0; i < m_costs.size(); ++i)
        {
            const double most = m_costs[i].unit.empty() && m_costs[i].value > 0
                                    ? -std::log(m_costs[i].value) - m_logFactors[i]
                                    : 1;
            step[i] = std::clamp(step[i], -1.0, std::clamp(most, 0.0, 1.0));
        }
        return step;
    }

    const std::vector<NcclSample>& m_samples;
    std::vector<Cost> m_costs;
    ublas::vector<double> m_logFactors;
    ublas::vector<double> m_errors;
    ublas::matrix<double> m_slopes; ///< Of each error, by each cost.
    std::vector<CollectiveResult> m_calls;
};

} // namespace

ScenarioKeys
FitNcclCosts(const std::vector<NcclSample>& samples)
{
    Fit fit(samples);
    for (int round = 0; round < ROUNDS && fit.Improve(); ++round)
    {
    }
    return fit.GetKeys();
}

} // namespace ns3::rdma
