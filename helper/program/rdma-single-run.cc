// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-single-run.h"

#include "rdma-exit-status.h"
#include "rdma-interrupts.h"
#include "rdma-progress-line.h"

#include "ns3/boolean.h"
#include "ns3/config.h"
#include "ns3/rdma-batched-simulator-impl.h"
#include "ns3/rdma-hpcc-config.h"
#include "ns3/rdma-hpcc-output.h"
#include "ns3/rdma-message-writer.h"
#include "ns3/rdma-pcap-capture.h"
#include "ns3/rdma-processes.h"
#include "ns3/rdma-result-folder.h"
#include "ns3/rdma-result-table.h"
#include "ns3/rdma-result-text.h"
#include "ns3/rdma-run-report.h"
#include "ns3/rdma-scenario-run.h"
#include "ns3/rdma-setup-error.h"
#include "ns3/rdma-sweep-point.h"
#include "ns3/uinteger.h"

#include <chrono>
#include <fstream>
#include <iostream>
#include <map>
#include <unistd.h>

namespace ns3::rdma
{

namespace
{

constexpr const char* DEMO_NAME = "the built-in demo";
constexpr const char* MODEL_DEMO = R"({
  "topology": {"kind": "gpu-cluster", "preset": "h100", "servers": 128},
  "fidelity": "flow",
  "jobs": [{"name": "llama3-70b", "training": {
    "model": "llama3-70b", "sequence": 8192, "microBatchSize": 1, "globalBatchSize": 512,
    "tensorParallel": 8, "pipelineParallel": 4, "virtualStages": 5, "dataParallel": 32,
    "sequenceParallel": true, "sharding": "optimizer"
  }}]
})";

constexpr const char* RING_DEMO = R"({
  "topology": {"kind": "fat-tree", "k": 8, "rate": "100Gbps", "delay": "1us"},
  "jobs": [{
    "name": "demo", "hosts": 128, "iterations": 3,
    "steps": [
      {"compute": "2ms", "jitter": "100us"},
      {"collective": "all-reduce", "algorithm": "ring", "size": "32MiB"}
    ]
  }]
})";

/// Whoever tries a scheme or a setting needs packets, of which the model would have far too many.
const char*
ChooseDemo(const ProgramOptions& options)
{
    const bool triesSomething = !options.overrides.keys.empty() ||
                                !options.overrides.attributes.empty() ||
                                !options.pcapNodes.empty() || options.engine == "mpi";
    return triesSomething ? RING_DEMO : MODEL_DEMO;
}

using WallClock = std::chrono::steady_clock;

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

std::string
GetInputName(const ProgramOptions& options)
{
    return options.scenario.value_or(options.hpccConfig.value_or(DEMO_NAME));
}

RunResults
RunWithProgress(ScenarioRun& run, const Scenario& scenario, bool quiet)
{
    std::optional<ProgressLine> line;
    if (!quiet && isatty(STDERR_FILENO) != 0)
    {
        line.emplace(std::cerr, scenario.stop);
    }
    Supervisor& supervisor = run.GetSupervisor();
    supervisor.TraceConnectWithoutContext("Progress", Callback<void, double>([&](double share) {
                                              if (line)
                                              {
                                                  line->Update(share);
                                              }
                                              if (IsInterrupted())
                                              {
                                                  supervisor.Interrupt();
                                              }
                                          }));
    // The supervisor's next check can name a deadlock, but on a large fabric it is minutes away.
    std::optional<WallClock::time_point> deadline;
    Simulator::GetImplementation()->TraceConnectWithoutContext(
        "Window",
        Callback<void>([&] {
            if (IsInterrupted() && !deadline)
            {
                deadline = WallClock::now() + std::chrono::milliseconds(200);
            }
            if (deadline && WallClock::now() > *deadline)
            {
                supervisor.Interrupt();
                Simulator::Stop();
            }
        }));
    return run.Run();
}

std::shared_ptr<const ThreadCost>
WatchThreads()
{
    const auto cost = std::make_shared<ThreadCost>();
    const Ptr<SimulatorImpl> engine = Simulator::GetImplementation();
    if (UintegerValue threads; engine->GetAttributeFailSafe("Threads", threads))
    {
        cost->count = threads.Get();
        engine->TraceConnectWithoutContext(
            "Share",
            Callback<void, uint64_t, uint64_t, double>(
                [cost](uint64_t events, uint64_t ofBusiest, double seconds) {
                    cost->AddWindow(events, ofBusiest, seconds);
                }));
    }
    return cost;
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
    if (options.threads)
    {
        Config::SetDefault("ns3::rdma::BatchedSimulatorImpl::Threads",
                           UintegerValue(*options.threads));
    }
    if (options.engine != "default")
    {
        BatchedSimulatorImpl::Enable();
    }
}

/// The files that --pcap asks for. Under MPI, each process writes those of its own nodes.
class Captures
{
  public:
    Captures(const std::vector<uint32_t>& numbers, const Fabric& fabric, const ResultFolder& folder)
    {
        for (const uint32_t number : std::set(numbers.begin(), numbers.end()))
        {
            const std::string name = Concat("node-", number, ".pcap");
            m_names.push_back(name);
            if (const Ptr<Node> node = fabric.GetNodes().Get(number); Processes::Runs(node))
            {
                m_open[name] = CapturePcap(node, folder.GetStagingPath(name));
            }
        }
    }

    /// Appends the files.
    void Close(std::vector<ResultFile>& files)
    {
        for (const std::string& name : m_names)
        {
            const auto own = m_open.extract(name);
            if (own)
            {
                own.mapped()->Close();
            }
            files.push_back({name, nullptr});
            if (Processes::Sum(own && own.mapped()->Fail() ? 1 : 0) > 0)
            {
                files.back().write = [](std::ostream& out) { out.setstate(std::ios::failbit); };
            }
        }
    }

  private:
    std::vector<std::string> m_names;
    std::map<std::string, Ptr<PcapFileWrapper>> m_open;
};

void
Build(const ProgramOptions& options, const Scenario& scenario, std::optional<ScenarioRun>& run)
{
    SelectEngine(options, scenario);
    try
    {
        run.emplace(scenario);
    }
    catch (const SetupError& error)
    {
        throw SetupError(GetInputName(options), ": ", error.what());
    }
}

} // namespace

Scenario
ReadInput(const ProgramOptions& options)
{
    Scenario scenario = options.hpccConfig ? ReadHpccConfig(*options.hpccConfig, options.overrides)
                        : options.scenario
                            ? ReadScenarioFile(*options.scenario, options.overrides)
                            : ReadScenario(ChooseDemo(options), DEMO_NAME, ".", options.overrides);
    if (!options.pcapNodes.empty() && scenario.fidelity == Fidelity::FLOW)
    {
        throw SetupError(
            "--pcap: the fidelity flow has no packets; use packet, or hybrid for some");
    }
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

ResultFolder
OpenResultFolder(const ProgramOptions& options)
{
    return ResultFolder(options.out, [quiet = options.quiet](const std::string& note) {
        if (quiet)
        {
            Report("note", note);
        }
        else
        {
            std::cout << "Note: " << FormatPrintable(note) << std::endl;
        }
    });
}

RunResults
RunOnce(const ProgramOptions& options,
        const Scenario& scenario,
        const std::optional<std::string>& fingerprint)
{
    const bool speaks = Processes::GetOwn() == 0;
    const bool quiet = options.quiet || !speaks;
    std::optional<ScenarioRun> run;
    Build(options, scenario, run);
    CatchInterrupts();
    std::optional<ResultFolder> folder;
    Processes::SetUpTogether([&] {
        folder = OpenResultFolder(options);
        // The user may change the originals while the run lasts.
        for (const ResultFile& copy : ListInputCopies(scenario.json))
        {
            if (speaks)
            {
                folder->Stage(copy);
            }
        }
    });
    std::optional<Captures> captures;
    Processes::SetUpTogether(
        [&] { captures.emplace(options.pcapNodes, run->GetFabric(), *folder); });
    std::optional<HpccOutput> hpcc;
    if (scenario.hpccOutput)
    {
        hpcc.emplace(run->GetFabric(), scenario.flows.GetFlows(), scenario.hpccOutput->writesNodes);
    }
    for (std::size_t i = 0; !fingerprint && speaks && i < scenario.warnings.size(); ++i)
    {
        Report("warning", scenario.warnings[i]);
    }
    if (constexpr double HOUR = 3600;
        speaks && scenario.fidelity == Fidelity::PACKET && run->GetPacketSeconds() > HOUR)
    {
        Report("warning",
               Concat("by packets this takes roughly ",
                      FormatFixed(run->GetPacketSeconds() / HOUR, 0),
                      " h; --set=fidelity=hybrid or --set=fidelity=flow is far faster for training "
                      "jobs"));
    }
    if (!quiet)
    {
        std::cout << "Simulating " << FormatPrintable(GetInputName(options)) << " on "
                  << run->GetFabric().GetHosts().GetN() << " hosts\n"
                  << std::endl;
    }

    const std::shared_ptr<const ThreadCost> threads = WatchThreads();
    const double setupSeconds = GetCpuSeconds();
    const WallClock::time_point start = WallClock::now();
    RunResults results = RunWithProgress(*run, scenario, quiet);
    const RunCost cost{options.engine,
                       std::chrono::duration<double>(WallClock::now() - start).count(),
                       Processes::Gather<ProcessCost>({{setupSeconds,
                                                        GetCpuSeconds() - setupSeconds,
                                                        GetPeakResidentBytes(),
                                                        Simulator::GetEventCount()}}),
                       scenario.leftOut,
                       *threads};

    std::vector<ResultFile> files = ListResultFiles(results, scenario.json);
    files.push_back({ResultFolder::REPORT,
                     [&](std::ostream& out) { WriteRunReport(out, results, scenario.json); }});
    captures->Close(files);
    const std::shared_ptr<const MessageCollector> messages = run->GetMessages();
    if (scenario.writesMessages)
    {
        files.push_back(
            {MESSAGES_CSV, [&](std::ostream& out) { WriteMessagesCsv(out, *messages); }});
    }
    if (hpcc)
    {
        hpcc->Finish(messages->GetMessages());
        files.push_back({scenario.hpccOutput->fct,
                         [&](std::ostream& out) { hpcc->WriteFct(out, results.flows); }});
        files.push_back(
            {scenario.hpccOutput->pfc, [&](std::ostream& out) { hpcc->WritePfc(out); }});
    }
    if (scenario.runAlone)
    {
        run.reset();
        RunJobsAlone(scenario, results, [&](ScenarioRun& alone) {
            return Processes::Sum(IsInterrupted() ? 1 : 0) > 0
                       ? RunResults()
                       : RunWithProgress(alone, scenario, quiet);
        });
        if (Processes::Sum(IsInterrupted() ? 1 : 0) > 0 &&
            results.outcome.status == WorkStatus::DONE)
        {
            results.outcome.status = WorkStatus::STOPPED;
            results.outcome.cause = "the runs of each job alone were interrupted";
        }
    }
    if (!speaks)
    {
        return results;
    }

    // The table comes first, so that a full disk does not cost the user all results.
    if (!quiet)
    {
        PrintResultTable(std::cout, results);
    }
    if (const std::string doubt = DescribeFidelityDoubt(results.totals); !doubt.empty())
    {
        Report("warning", doubt);
    }
    const bool wasCutShort = IsInterrupted() && results.outcome.status != WorkStatus::DONE;
    folder->Write(files,
                  cost,
                  fingerprint ? DescribeSweepPoint(results, wasCutShort ? "" : *fingerprint) : "");
    if (!quiet)
    {
        std::cout << "Results are in " << FormatPrintable(options.out) << "; open "
                  << ResultFolder::REPORT << " there (" << FormatFixed(GetCpuSeconds(), 1)
                  << " s of CPU)" << std::endl;
    }
    return results;
}

} // namespace ns3::rdma
