// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_SCENARIO_SECTIONS_H
#define RDMA_SCENARIO_SECTIONS_H

#include "rdma-json-field.h"
#include "rdma-scenario.h"

#include "ns3/rdma-task-graph.h"
#include "ns3/rdma-trace-builder.h"
#include "ns3/rdma-training.h"

#include <filesystem>
#include <map>
#include <string>

namespace ns3::rdma
{

class HostPool;

/// Short names of plug-ins, and their TypeId names.
using PlugInNames = std::map<std::string, std::string>;

/// @return The "kind" of an object, which decides what other keys it may have.
std::string ReadKind(const JsonField& field, const std::vector<std::string>& kinds);

/// @return The TypeId name of a subclass of `base`, given in full or by a short name.
std::string ReadPlugIn(const JsonField& field, const PlugInNames& shortNames, const TypeId& base);

/// @return What one of these names stands for.
template <typename Value>
Value
ReadChoice(const JsonField& field, const std::map<std::string, Value>& choices)
{
    std::vector<std::string> names;
    names.reserve(choices.size());
    for (const auto& [name, value] : choices)
    {
        names.push_back(name);
    }
    return choices.at(field.AsChoice(names));
}

/// @return The number of a host of the topology.
uint32_t ReadHost(const JsonField& field, const Topology& topology);

/// Appends a list of hosts, none of which may be there already.
void AppendHosts(const JsonField& list, const Topology& topology, std::vector<uint32_t>& hosts);

/// @return A list of values, for which a single one may stand.
template <typename Value>
std::vector<Value>
ReadSeries(const JsonField& field, Value (JsonField::*read)() const)
{
    std::vector<Value> values;
    for (const JsonField& item : field.IsList() ? field.AsList() : std::vector{field})
    {
        values.push_back((item.*read)());
    }
    return values;
}

/// @return A rate that a link can have.
DataRate ReadLinkRate(const JsonField& field);

/// @return The TypeId name of the transport that an object's "transport" names, or the scenario's.
std::string ReadTransport(const JsonField& object, const Scenario& scenario);

/// Passes on a reader's warnings, which name no folder, to the user and to run.json.
void WarnAndLeaveOut(const std::vector<std::string>& notes, Scenario& scenario);

/// Reads "faults".
void ReadFaultsSection(const JsonField& field, Scenario& scenario);

/// Reads "topology".
void ReadTopologySection(const JsonField& field,
                         const std::filesystem::path& folder,
                         Scenario& scenario);

/// Reads "switchBuffers".
void ReadSwitchBuffers(const JsonField& field, Topology& topology);

/// Reads "flows".
void ReadFlowsSection(const JsonField& field,
                      const std::filesystem::path& folder,
                      Scenario& scenario);

/// Reads "traffic", and appends its flows.
void ReadTrafficSection(const JsonField& field,
                        const std::filesystem::path& folder,
                        Scenario& scenario);

/// @return A job's "steps", for so many ranks.
TaskGraph ReadSteps(const JsonField& field, uint32_t ranks);

/**
 * Reads a job's "trace", and gives the job what that says of its GPUs.
 * @param ranks As many as the job's "hosts" hold, if it has them.
 */
WorkloadTrace ReadTraceSection(const JsonField& field,
                               const std::filesystem::path& folder,
                               std::optional<uint32_t> ranks,
                               JobHelper& job,
                               Scenario& scenario);

/// Reads a job's "library", "algorithm", "protocol" and "channels".
void ReadLibrary(const JsonField& field, JobHelper& job);

/// Reads "calibration" into the keys and attributes that the scenario leaves open.
void ReadCalibration(boost::json::value& document, const std::filesystem::path& folder);

/// @return The algorithm that a field names for a kind of call. "auto" has no type.
ObjectFactory ReadAlgorithm(const JsonField& field, CollectiveKind kind);

/// @return A job's "training".
Training ReadTraining(const JsonField& field,
                      const std::filesystem::path& folder,
                      std::vector<std::string>& warnings);

/// @return A job that has the key "federated".
ScenarioJob ReadFederatedJob(const JsonField& job, const Scenario& scenario, HostPool& pool);

/// Reads "jobs".
void ReadJobsSection(const JsonField& field,
                     const std::filesystem::path& folder,
                     Scenario& scenario);

} // namespace ns3::rdma

#endif // RDMA_SCENARIO_SECTIONS_H
