// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_SCENARIO_H
#define RDMA_SCENARIO_H

#include "rdma-attribute-setting.h"

#include "ns3/rdma-fault-injector.h"
#include "ns3/rdma-federated-helper.h"
#include "ns3/rdma-fidelity.h"
#include "ns3/rdma-flow-helper.h"
#include "ns3/rdma-helper.h"
#include "ns3/rdma-job-helper.h"
#include "ns3/rdma-saved-scenario.h"
#include "ns3/rdma-topology.h"
#include "ns3/rdma-user-defaults.h"

#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

namespace ns3::rdma
{

/// A job and where it runs.
struct ScenarioJob
{
    std::variant<JobHelper, FederatedHelper> job;
    std::vector<uint32_t> hosts; ///< Node numbers, in the order of the ranks or workers.

    const std::string& GetName() const
    {
        return std::visit([](const auto& helper) -> const std::string& { return helper.GetName(); },
                          job);
    }
};

/// What to call the results in the HPCC simulator's layout.
struct HpccFileNames
{
    std::string fct;
    std::string pfc;
    bool writesNodes{false}; ///< The fct file has node numbers in place of addresses.
};

/// The series to record beyond those that cost next to nothing.
struct TimeSeriesRequest
{
    Time interval;
    std::set<uint32_t> nodes; ///< The hottest ports if empty.
    bool flows{false};        ///< Each flow's goodput too.
};

/// A checked experiment, with its files read and its traffic drawn. It holds no simulation objects.
struct Scenario
{
    uint64_t seed{1};
    std::optional<uint32_t> rngSeed; ///< ns-3's RngSeed, where `seed` is its RngRun.
    std::optional<Time> stop;
    Topology topology;
    Fidelity fidelity{Fidelity::PACKET};
    std::string transport;  ///< The short name of the one that work uses unless it names another.
    std::string jobControl; ///< A TypeId name; empty for none.
    RdmaHelper network;
    std::vector<AttributeSetting> attributes; ///< Later ones win.
    FlowHelper flows;
    std::vector<ScenarioJob> jobs;
    bool runAlone{false}; ///< Each job is also to run with no other work.

    std::vector<Fault> faults;
    std::optional<HpccFileNames> hpccOutput;
    std::optional<TimeSeriesRequest> timeSeries;
    bool writesMessages{false};
    SavedScenario json; ///< The same scenario with every default filled in.
    std::vector<std::string> warnings;
    /// What its files hold that cannot change a result. These name no folder.
    std::vector<std::string> leftOut;
};

/// Changes to a scenario from the command line and the environment, as pairs of key and value.
struct ScenarioOverrides
{
    std::vector<std::pair<std::string, std::string>> keys;       ///< They win over the file.
    std::vector<std::pair<std::string, std::string>> attributes; ///< They win over everything.
    std::vector<std::string> swept{}; ///< Those of both that differ between the runs of a sweep.

    /// They win over the file, as they do over Config::SetDefault().
    std::vector<std::pair<std::string, std::string>> inheritedDefaults{
        ReadEnvironment("NS_ATTRIBUTE_DEFAULT")};
    /// RngRun and RngSeed among them stand in for seeds that the file does not give.
    std::vector<std::pair<std::string, std::string>> inheritedGlobals{
        ReadEnvironment("NS_GLOBAL_VALUE")};
};

/**
 * Reads a scenario, as doc/scenarios.rst describes it. Sets ns-3's run number to its seed.
 * @throws SetupError with the file, the line or key, and the cause.
 */
Scenario ReadScenarioFile(const std::filesystem::path& path,
                          const ScenarioOverrides& overrides = {});

/**
 * The same for a scenario in memory.
 * @param name Stands for the file in messages.
 * @param folder Where its relative paths start.
 */
Scenario ReadScenario(const std::string& text,
                      const std::string& name,
                      const std::filesystem::path& folder,
                      const ScenarioOverrides& overrides = {});

} // namespace ns3::rdma

#endif // RDMA_SCENARIO_H
