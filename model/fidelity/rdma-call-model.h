// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_CALL_MODEL_H
#define RDMA_CALL_MODEL_H

#include "rdma-rehearsal.h"

#include <map>
#include <memory>
#include <unordered_map>

namespace ns3::rdma
{

/**
 * @ingroup gpu-rdma
 * What a job's calls take with their links to themselves, and what they put on those. It rehearses
 * one call of each shape, and takes the others for its twins.
 */
class CallModel
{
  public:
    /// From the last entry on.
    struct Timing
    {
        double ticks;           ///< Until the fluid ends; at least 1.
        std::vector<Tick> lags; ///< How much later each place leaves; negative if earlier.
        Tick tail;              ///< The longest of those.
        std::vector<bool> invited;
        double contention; ///< See Rehearsed.
    };

  private:
    struct Pattern;

  public:
    /// One call of one group, as the fabric stands.
    struct Estimate
    {
        CallSpec spec;
        Pattern* pattern;
        std::shared_ptr<const Footprint> footprint{};
        const Timing* timing{nullptr}; ///< If all enter together. Null if they never leave.
        uint64_t family{0};            ///< The same for calls that only differ in size and paths.
        uint64_t kind{0};              ///< The same if those paths are alike too.
        double payload{0};             ///< Over all connections.
        std::vector<std::pair<JobMeter*, double>> networkPayloads{};
        uint32_t busiestLink{FluidNetwork::NO_LINK};
        uint32_t epoch{0};
        uint8_t priority{0};
    };

    CallModel(FluidFabric& fabric, const std::vector<Messenger*>& messengers);

    /// @return It stays in place, and holds until the fabric changes.
    Estimate& Find(const CallSpec& spec);

    /// Brings one up to date.
    void Refresh(Estimate& estimate);

    /// @return That of the same call at a share of its size.
    Estimate& FindScaled(const Estimate& estimate, double share);

    /// @param leads How long before the last each place has entered.
    /// @return The timing of a twin that was entered like that, and what its ticks are scaled by.
    std::pair<const Timing*, double> FindSkewed(const Estimate& estimate, std::vector<Tick> leads);

    /// @return A call at a share of its size.
    static Call Scale(const Call& call, double share);

  private:
    /// What calls have in common whose groups are laid out alike.
    struct Pattern
    {
        Call call;
        std::optional<std::vector<Traffic>> traffic{};
        std::map<uint64_t, Timing> timings{};                   ///< By the shape of the footprint.
        std::map<uint64_t, std::pair<Timing, double>> skewed{}; ///< With the ticks of no skew.
    };

    uint64_t HashLayout(const Group& group);
    uint64_t MakeFootprint(Estimate& estimate);
    void Extrapolate(Estimate& estimate, double share);

    FluidFabric& m_fabric;
    const std::vector<Messenger*>& m_messengers;
    std::unordered_map<uint32_t, uint64_t> m_layouts; ///< By group.
    std::unordered_map<uint64_t, Pattern> m_patterns;
    std::unordered_map<uint64_t, Estimate> m_estimates;
};

} // namespace ns3::rdma

#endif // RDMA_CALL_MODEL_H
