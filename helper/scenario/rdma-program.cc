// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-program.h"

#include "rdma-hpcc-config.h"
#include "rdma-program-options.h"
#include "rdma-progress-line.h"
#include "rdma-scenario-run.h"

#include "ns3/boolean.h"
#include "ns3/config.h"
#include "ns3/rdma-batched-simulator-impl.h"
#include "ns3/rdma-hpcc-output.h"
#include "ns3/rdma-pcap-capture.h"
#include "ns3/rdma-processes.h"
#include "ns3/rdma-result-folder.h"
#include "ns3/rdma-result-table.h"
#include "ns3/rdma-result-text.h"

#include <chrono>
#include <csignal>
#include <ctime>
#include <fstream>
#include <iostream>
#include <set>
#include <unistd.h>

namespace ns3::rdma
{

namespace
{

constexpr int EXIT_BAD_INPUT = 2;
constexpr int EXIT_UNFINISHED = 3;

constexpr const char* DEMO_NAME = "the built-in demo";
constexpr const char* DEMO = R"({
  "topology": {"kind": "fat-tree", "k": 8, "rate": "100Gbps", "delay": "1us"},
  "jobs": [{
    "name": "demo", "hosts": 128, "iterations": 3,
    "steps": [
      {"compute": "2ms", "jitter": "100us"},
      {"collective": "all-reduce", "algorithm": "ring", "size": "32MiB"}
    ]
  }]
})";

volatile std::sig_atomic_t g_interrupted = 0;

void
OnSignal(int /* signal */)
{
    g_interrupted = 1;
}

/// Under MPI, one process speaks and writes for all.
bool
IsSpeaker()
{
    return Processes::GetOwn() == 0;
}

void
Report(const std::string& kind, const std::string& message)
{
    std::cerr << "gpu-rdma-sim: " << kind << ": " << FormatPrintable(message) << "\n";
}

double
GetCpuSeconds()
{
    return static_cast<double>(std::clock()) / CLOCKS_PER_SEC;
}

/// getrusage() would report the parent's peak if that was higher before exec.
uint64_t
GetPeakResidentBytes()
{
    std::ifstream status("/proc/self/status");
    std::string word;
    while (status >> word && word != "VmHWM:")
    {
    }
    uint64_t kibibytes = 0;
    status >> kibibytes;
    return kibibytes * 1024;
}

RunResults
RunWithProgress(ScenarioRun& run, const Scenario& scenario, bool quiet)
{
    std::optional<ProgressLine> line;
    if (!quiet && isatty(STDERR_FILENO) != 0)
    {
        line.emplace(std::cerr, scenario.stop);
    }
    run.GetSupervisor().TraceConnectWithoutContext("Progress",
                                                   Callback<void, double>([&](double share) {
                                                       if (line)
                                                       {
                                                           line->Update(share);
                                                       }
                                                       if (g_interrupted != 0)
                                                       {
                                                           run.GetSupervisor().Interrupt();
                                                       }
                                                   }));
    std::signal(SIGINT, OnSignal);
    std::signal(SIGTERM, OnSignal);
    return run.Run();
}

void
SelectEngine(const ProgramOptions& options, const Scenario& scenario)
{
    // The nodes of a scenario reach each other through links alone.
    Config::SetDefault("ns3::rdma::BatchedSimulatorImpl::Leapfrog", BooleanValue(true));
    // The engine is created before the rest, so its attributes cannot wait for ScenarioRun.
    for (const AttributeSetting& setting : scenario.attributes)
    {
        Config::SetDefault(setting.name, *setting.value);
    }
    if (options.engine == "batched")
    {
        BatchedSimulatorImpl::Enable();
    }
}

Scenario
ReadInput(const ProgramOptions& options, const std::string& name)
{
    Scenario scenario = options.hpccConfig ? ReadHpccConfig(name, options.overrides)
                        : options.scenario ? ReadScenarioFile(*options.scenario, options.overrides)
                                           : ReadScenario(DEMO, DEMO_NAME, ".", options.overrides);
    for (const uint32_t node : options.pcapNodes)
    {
        if (node >= scenario.topology.GetNodeCount())
        {
            throw SetupError("--pcap: node ",
                             node,
                             " is out of range: there are ",
                             scenario.topology.GetNodeCount(),
                             " nodes");
        }
    }
    return scenario;
}

int
Simulate(const ProgramOptions& options)
{
    if (options.engine == "mpi")
    {
        Processes::Start();
    }
    const bool quiet = options.quiet || !IsSpeaker();
    const std::string name = options.scenario.value_or(options.hpccConfig.value_or(DEMO_NAME));
    Scenario scenario;
    Processes::SetUpTogether([&] { scenario = ReadInput(options, name); });
    SelectEngine(options, scenario);
    std::optional<ScenarioRun> run;
    try
    {
        run.emplace(scenario);
    }
    catch (const SetupError& error)
    {
        throw SetupError(name, ": ", error.what());
    }
    std::optional<ResultFolder> folder;
    Processes::SetUpTogether([&] {
        folder.emplace(options.out);
        for (const uint32_t number : std::set(options.pcapNodes.begin(), options.pcapNodes.end()))
        {
            if (const Ptr<Node> node = run->GetFabric().GetNodes().Get(number);
                Processes::Runs(node))
            {
                CapturePcap(node, folder->GetPath(Concat("node-", number, ".pcap")));
            }
        }
    });
    std::optional<HpccOutput> hpcc;
    std::vector<ResultFile> more;
    if (scenario.hpccOutput)
    {
        hpcc.emplace(run->GetFabric(), scenario.flows.GetFlows());
    }
    for (std::size_t i = 0; IsSpeaker() && i < scenario.warnings.size(); ++i)
    {
        Report("warning", scenario.warnings[i]);
    }
    if (!quiet)
    {
        std::cout << "Simulating " << FormatPrintable(name) << " on "
                  << run->GetFabric().GetHosts().GetN() << " hosts\n"
                  << std::endl;
    }

    const double setupSeconds = GetCpuSeconds();
    const auto start = std::chrono::steady_clock::now();
    RunResults results = RunWithProgress(*run, scenario, quiet);
    const RunCost cost{
        options.engine,
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count(),
        Processes::Gather<ProcessCost>({{setupSeconds,
                                         GetCpuSeconds() - setupSeconds,
                                         GetPeakResidentBytes(),
                                         Simulator::GetEventCount()}})};
    if (hpcc)
    {
        hpcc->Finish();
        more = {{scenario.hpccOutput->fct,
                 [&](std::ostream& out) { hpcc->WriteFct(out, results.flows); }},
                {scenario.hpccOutput->pfc, [&](std::ostream& out) { hpcc->WritePfc(out); }}};
    }
    if (scenario.runAlone)
    {
        run.reset();
        RunJobsAlone(scenario, results, [&](ScenarioRun& alone) {
            return Processes::Sum(g_interrupted) != 0 ? RunResults()
                                                      : RunWithProgress(alone, scenario, quiet);
        });
    }
    const bool finished = results.outcome.status == WorkStatus::DONE;
    if (!IsSpeaker())
    {
        return finished ? EXIT_SUCCESS : EXIT_UNFINISHED;
    }

    // The table comes first, so that a full disk does not cost the user all results.
    std::signal(SIGPIPE, SIG_IGN);
    if (!quiet)
    {
        PrintResultTable(std::cout, results);
    }
    folder->Write(results, cost, scenario.json, more);
    if (!quiet)
    {
        std::cout << "Results are in " << FormatPrintable(options.out) << " ("
                  << FormatFixed(GetCpuSeconds(), 1) << " s of CPU)" << std::endl;
    }
    if (finished)
    {
        return EXIT_SUCCESS;
    }
    Report("unfinished", DescribeUnfinished(results));
    return EXIT_UNFINISHED;
}

} // namespace

int
RunProgram(int argc, const char* const* argv)
{
    Time::SetResolution(Time::PS);
    int status = EXIT_FAILURE;
    try
    {
        status = Simulate(ParseProgramOptions({argv + 1, argv + argc}));
    }
    catch (const SetupError& error)
    {
        if (IsSpeaker())
        {
            Report("error", error.what());
        }
        status = EXIT_BAD_INPUT;
    }
    catch (const std::exception& error)
    {
        Report("error", error.what());
        Processes::AbortOthers(status);
    }
    Simulator::Destroy();
    Processes::Finish();
    return status;
}

} // namespace ns3::rdma
