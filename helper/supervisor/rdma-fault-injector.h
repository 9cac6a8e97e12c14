// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_FAULT_INJECTOR_H
#define RDMA_FAULT_INJECTOR_H

#include "ns3/data-rate.h"
#include "ns3/object.h"
#include "ns3/rdma-fabric.h"

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <vector>

namespace ns3::rdma
{

/// A change to the links between two nodes of a fabric; or if both are the same, to that switch or
/// GPU. What is left empty stays as it is.
struct Fault
{
    Time at;
    uint32_t a;
    uint32_t b;
    std::optional<uint32_t> link{}; ///< Which of several parallel links, from 0; all if empty.
    std::optional<bool> up{};
    std::optional<DataRate> rate{}; ///< At most the rate that the link was built with.
    std::optional<double> lossRate{};
    std::optional<double> gpuSlowdown{}; ///< See the attribute Gpu::Slowdown.

    static Fault SlowGpu(const Time& at, uint32_t host, double factor);
    static Fault SetSwitchUp(const Time& at, uint32_t node, bool up);
};

/// @return The links that a fault changes. @throws SetupError if it names none.
std::vector<Ptr<Link>> FindLinks(const Fabric& fabric, const Fault& fault);

/**
 * @ingroup gpu-rdma
 * Breaks, slows and repairs links, switches and GPUs during a run, and has the fabric route around
 * what is down.
 */
class FaultInjector : public Object
{
  public:
    static TypeId GetTypeId();

    /// Plans a fault, before the run. @throws SetupError if it names no link, or speeds one up.
    void Schedule(const Fabric& fabric, const Fault& fault) const;

  private:
    using Outages = std::map<const Link*, std::set<std::pair<uint32_t, uint32_t>>>;

    Time m_rerouteDelay;
    /// Why each link is down: the two nodes of each such fault. It outlives the injector.
    std::shared_ptr<Outages> m_outages{std::make_shared<Outages>()};
};

} // namespace ns3::rdma

#endif // RDMA_FAULT_INJECTOR_H
