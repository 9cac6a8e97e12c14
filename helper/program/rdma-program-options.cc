// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-program-options.h"

#include "ns3/command-line.h"
#include "ns3/global-value.h"
#include "ns3/rdma-batched-simulator-impl.h"
#include "ns3/rdma-result-writers.h"
#include "ns3/rdma-suggestion.h"
#include "ns3/rdma-units.h"
#include "ns3/string.h"

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <cstdlib>
#include <functional>
#include <iostream>
#include <thread>

namespace ns3::rdma
{

namespace
{

struct Option
{
    std::string name;
    std::string help;
    std::string shownDefault;
    std::function<void(const std::string& value)> apply;
};

std::pair<std::string, std::string>
SplitAssignment(const std::string& text)
{
    const std::size_t equals = text.find('=');
    return {text.substr(0, equals), equals == std::string::npos ? "" : text.substr(equals + 1)};
}

void
AddOverride(ProgramOptions& options, const std::string& assignment)
{
    if (!boost::contains(assignment, "="))
    {
        throw SetupError("expected KEY=VALUE");
    }
    options.overrides.keys.push_back(SplitAssignment(assignment));
}

void
SetEngine(ProgramOptions& options, const std::string& engine)
{
    options.engine = boost::to_lower_copy(engine);
    if (options.engine != "batched" && options.engine != "default" && options.engine != "mpi")
    {
        throw SetupError("no engine has this name; the choices are batched, default, mpi");
    }
}

void
AddPcapNodes(ProgramOptions& options, const std::string& list)
{
    std::vector<std::string> numbers;
    for (const std::string& number : boost::split(numbers, list, boost::is_any_of(",")))
    {
        options.pcapNodes.push_back(ParseCount(number, 0, UINT32_MAX));
    }
}

void
SetQuiet(ProgramOptions& options, const std::string& text)
{
    const std::string value = boost::to_lower_copy(text);
    options.quiet = value.empty() || value == "true" || value == "1";
    if (!options.quiet && value != "false" && value != "0")
    {
        throw SetupError("expected true or false");
    }
}

std::vector<Option>
ListOptions(ProgramOptions& options)
{
    using Text = const std::string&;
    return {
        {"scenario",
         "The scenario file; without one, a built-in demo runs",
         "",
         [&](Text value) { options.scenario = value; }},
        {"hpccConfig",
         "A config file of the HPCC simulator, in place of a scenario",
         "",
         [&](Text value) { options.hpccConfig = value; }},
        {"set",
         "KEY=VALUE overrides a scenario key, such as topology.k=16; repeatable",
         "",
         [&](Text value) { AddOverride(options, value); }},
        {"sweep",
         "KEY=A,B,C makes one run for each value, and compares them; repeatable",
         "",
         [&](Text value) {
             const auto [key, list] = SplitAssignment(value);
             AddSweepAxis(options.sweep, key, list);
         }},
        {"parallel",
         "How many runs of a sweep go at once",
         "the cores, over the threads of each",
         [&](Text value) { options.parallel = ParseCount(value, 1, MAX_SWEEP_RUNS); }},
        {"threads",
         "How many threads one run takes; no result depends on it",
         "1",
         [&](Text value) {
             options.threads = ParseCount(value, 1, BatchedSimulatorImpl::MAX_THREADS);
         }},
        {"out", "The folder for results", options.out, [&](Text value) { options.out = value; }},
        {"engine",
         "batched, default for ns-3's own simulator, or mpi under mpirun",
         options.engine,
         [&](Text value) { SetEngine(options, value); }},
        {"pcap",
         "The nodes to capture on, such as 0,128",
         "",
         [&](Text value) { AddPcapNodes(options, value); }},
        {"quiet",
         "No progress line and no table",
         "false",
         [&](Text value) { SetQuiet(options, value); }},
        {"RngRun",
         "The same as --set=seed=VALUE",
         "",
         [&](Text value) { AddOverride(options, "seed=" + value); }},
        {"RngSeed",
         "The same as --set=rngSeed=VALUE",
         "",
         [&](Text value) { AddOverride(options, "rngSeed=" + value); }},
    };
}

bool
AsksForHelp(const std::string& name, const std::string& value)
{
    TypeId type;
    if (name == "PrintAttributes" && !TypeId::LookupByNameFailSafe(value, &type))
    {
        throw SetupError("no class has this name");
    }
    const std::vector<std::string> names{"help",
                                         "PrintHelp",
                                         "PrintGlobals",
                                         "PrintGroups",
                                         "PrintGroup",
                                         "PrintTypeIds",
                                         "PrintAttributes"};
    return std::count(names.begin(), names.end(), name) > 0;
}

void
PrintHelpAndExit(const std::vector<Option>& known, const std::string& argument)
{
    CommandLine commandLine("gpu-rdma-sim.cc");
    commandLine.Usage(
        "Simulates an RDMA network packet by packet, and writes the results as CSV, "
        "JSON and a page of plots.\n--ns3::rdma::Class::Attribute=VALUE sets an attribute; "
        "--PrintGroup=GpuRdma lists the classes.\nExit status: 0 if all work "
        "finished, 2 for bad input, 3 if work was left unfinished.");
    for (const Option& option : known)
    {
        commandLine.AddValue(option.name,
                             option.help,
                             {[](const std::string&) { return true; }},
                             option.shownDefault);
    }
    commandLine.Parse({"gpu-rdma-sim", argument});
}

void
ApplyArgument(const std::string& argument,
              const std::vector<Option>& known,
              ProgramOptions& options)
{
    if (!boost::starts_with(argument, "-"))
    {
        throw SetupError("expected an option, such as --scenario=FILE");
    }
    const auto [name, value] =
        SplitAssignment(boost::trim_left_copy_if(argument, boost::is_any_of("-")));
    if (name == "version" || name == "PrintVersion")
    {
        std::cout << DescribeVersion() << std::endl;
        std::exit(EXIT_SUCCESS);
    }
    if (AsksForHelp(name, value))
    {
        PrintHelpAndExit(known, argument);
    }
    const bool isAttribute = boost::contains(name, "::");
    const auto option =
        std::find_if(known.begin(), known.end(), [&name = name](const Option& candidate) {
            return boost::iequals(candidate.name, name);
        });
    if (!isAttribute && option == known.end())
    {
        std::vector<std::string> names{"--help"};
        for (const Option& candidate : known)
        {
            names.push_back("--" + candidate.name);
        }
        throw SetupError("unknown option", Suggest("--" + name, names));
    }
    if (value.empty() && (isAttribute || option->name != "quiet"))
    {
        throw SetupError("this option needs a value, as in --", name, "=VALUE");
    }
    if (isAttribute)
    {
        options.overrides.attributes.emplace_back(name, value);
    }
    else
    {
        option->apply(value);
    }
}

/// Turns a global value into the option that does its work, so that the command line can win.
void
InheritGlobal(const std::string& name, const std::string& value, ProgramOptions& options)
{
    const auto global = std::find_if(GlobalValue::Begin(),
                                     GlobalValue::End(),
                                     [&](const auto* known) { return known->GetName() == name; });
    if (global == GlobalValue::End())
    {
        std::vector<std::string> names;
        std::transform(GlobalValue::Begin(),
                       GlobalValue::End(),
                       std::back_inserter(names),
                       [](const auto* known) { return known->GetName(); });
        throw SetupError("unknown global value", Suggest(name, names));
    }
    if (name == "RngRun" || name == "RngSeed")
    {
        options.overrides.keys.emplace_back(name == "RngRun" ? "seed" : "rngSeed", value);
        (*global)->SetValue(StringValue("1"));
    }
    else if (name == "SimulatorImplementationType")
    {
        const std::string stock = "ns3::DefaultSimulatorImpl";
        if (value != stock && value != "ns3::rdma::BatchedSimulatorImpl")
        {
            throw SetupError("--engine chooses among the simulators that can run a scenario");
        }
        options.engine = value == stock ? "default" : "batched";
        (*global)->SetValue(StringValue(stock));
    }
    else if (!(*global)->GetChecker()->CreateValidValue(StringValue(value)))
    {
        throw SetupError(QuoteInput(value), " is not a valid value");
    }
}

void
InheritEnvironment(ProgramOptions& options)
{
    for (const auto& [name, value] : options.overrides.inheritedGlobals)
    {
        try
        {
            InheritGlobal(name, value, options);
        }
        catch (const SetupError& error)
        {
            throw SetupError("NS_GLOBAL_VALUE: ", name, ": ", error.what());
        }
    }
    // The scenario takes these over. ns-3 would apply them behind its back, and over the options.
    unsetenv("NS_ATTRIBUTE_DEFAULT");
}

} // namespace

std::size_t
ProgramOptions::CountRunsAtOnce() const
{
    return parallel.value_or(
        std::max(1U, std::thread::hardware_concurrency() / threads.value_or(1)));
}

bool
AsksForMpi(const std::vector<std::string>& arguments)
{
    bool asks = false;
    for (const std::string& argument : arguments)
    {
        const auto [name, value] =
            SplitAssignment(boost::trim_left_copy_if(argument, boost::is_any_of("-")));
        asks = boost::iequals(name, "engine") ? boost::iequals(value, "mpi") : asks;
    }
    return asks;
}

ProgramOptions
ParseProgramOptions(const std::vector<std::string>& arguments)
{
    ProgramOptions options;
    InheritEnvironment(options);
    const std::vector<Option> known = ListOptions(options);
    for (const std::string& argument : arguments)
    {
        try
        {
            ApplyArgument(argument, known, options);
        }
        catch (const SetupError& error)
        {
            throw SetupError(argument, ": ", error.what());
        }
    }
    if (options.scenario && options.hpccConfig)
    {
        throw SetupError("give --scenario or --hpccConfig, not both");
    }
    if (options.threads > 1U && options.engine == "default")
    {
        throw SetupError("--engine=default has one thread; --threads needs batched or mpi");
    }
    if (!options.sweep.empty() && options.engine == "mpi")
    {
        throw SetupError("--sweep starts its own processes, so it cannot have --engine=mpi");
    }
    return options;
}

} // namespace ns3::rdma
