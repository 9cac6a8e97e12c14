// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_SCENARIO_RUN_H
#define RDMA_SCENARIO_RUN_H

#include "rdma-scenario.h"

#include "ns3/rdma-federated-collector.h"
#include "ns3/rdma-message-collector.h"
#include "ns3/rdma-run-results.h"
#include "ns3/rdma-supervisor.h"
#include "ns3/rdma-timeline-collector.h"

#include <deque>
#include <map>
#include <optional>

namespace ns3::rdma
{

/**
 * @ingroup gpu-rdma
 * A scenario built in the simulator, ready to run. It leaves the choice of engine to the caller.
 */
class ScenarioRun
{
  public:
    /**
     * Sets the scenario's attribute defaults, and creates its nodes and applications.
     * @param onlyJob Leaves out all flows, and all jobs but this one.
     * @throws SetupError if they cannot work together.
     */
    explicit ScenarioRun(const Scenario& scenario,
                         std::optional<std::size_t> onlyJob = std::nullopt);

    const Fabric& GetFabric() const;

    /// @return What will run it, for following its progress or interrupting it.
    Supervisor& GetSupervisor() const;

    /// @return The jobs' messages after Run(), if the scenario asks for them or for an fct file.
    std::shared_ptr<const MessageCollector> GetMessages() const;

    /// @return Roughly the seconds of CPU that it takes by packets.
    double GetPacketSeconds() const;

    /// Runs until the work has ended or cannot end.
    RunResults Run();

  private:
    void InstallWork(const Scenario& scenario, std::optional<std::size_t> onlyJob);
    void StartSeries(const Scenario& scenario, const ApplicationContainer& flows);

    bool m_isWhole;
    Fabric m_fabric;
    double m_packetSeconds{0};
    Ptr<Supervisor> m_supervisor;
    std::optional<FlowCollector> m_flows;
    std::deque<std::variant<JobCollector, FederatedCollector>> m_jobs;
    std::map<std::size_t, Ptr<TimelineCollector>> m_timelines; ///< By place in m_jobs.
    Ptr<PortSampler> m_sampler{CreateObject<PortSampler>()};
    std::optional<RateCollector> m_rates;
    std::shared_ptr<MessageCollector> m_messages{std::make_shared<MessageCollector>()};
    Ptr<FlowSampler> m_flowSampler;
    std::optional<FaultCollector> m_faults;
};

/**
 * Runs each finished job alone, and enters its iteration time in the results of a run of the
 * scenario. It destroys the simulator before each.
 * @param run Calls ScenarioRun::Run(), or gives up by returning no job.
 */
void RunJobsAlone(const Scenario& scenario,
                  RunResults& results,
                  const std::function<RunResults(ScenarioRun&)>& run = &ScenarioRun::Run);

} // namespace ns3::rdma

#endif // RDMA_SCENARIO_RUN_H
