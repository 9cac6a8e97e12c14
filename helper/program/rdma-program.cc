// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-program.h"

#include "rdma-exit-status.h"
#include "rdma-interrupts.h"
#include "rdma-single-run.h"
#include "rdma-sweep.h"

#include "ns3/rdma-processes.h"
#include "ns3/rdma-result-table.h"
#include "ns3/rdma-setup-error.h"
#include "ns3/simulator.h"

#include <cstdlib>
#include <iostream>

namespace ns3::rdma
{

namespace
{

/// MPI starts even if the options are bad, so that one process reports it; but not for --help.
ProgramOptions
Start(const std::vector<std::string>& arguments)
{
    const auto startMpi = [&] {
        if (AsksForMpi(arguments))
        {
            Processes::Start();
        }
    };
    ProgramOptions options;
    try
    {
        options = ParseProgramOptions(arguments);
    }
    catch (const SetupError&)
    {
        startMpi();
        throw;
    }
    startMpi();
    return options;
}

int
Simulate(const ProgramOptions& options)
{
    if (!options.sweep.empty())
    {
        return RunSweep(options);
    }
    ExitAtInterrupts(Processes::GetOwn() == 0);
    Scenario scenario;
    Processes::SetUpTogether([&] { scenario = ReadInput(options); });
    const RunResults results = RunOnce(options, scenario);
    if (results.outcome.status == WorkStatus::DONE)
    {
        return EXIT_SUCCESS;
    }
    if (Processes::GetOwn() == 0)
    {
        Report("unfinished", DescribeUnfinished(results));
    }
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
        status = Simulate(Start({argv + 1, argv + argc}));
    }
    catch (const SetupError& error)
    {
        // mpirun sends SIGTERM to the others once one process has ended with this status.
        CatchInterrupts();
        if (Processes::GetOwn() == 0)
        {
            Report("error", error.what());
        }
        status = EXIT_BAD_INPUT;
    }
    catch (const std::bad_alloc&)
    {
        // Neither a message that is put together nor tearing down the simulation can count on
        // memory.
        std::cout.flush();
        std::cerr << "gpu-rdma-sim: error: " << OUT_OF_MEMORY << ". No earlier results were lost\n";
        Processes::AbortOthers(status);
        std::_Exit(status);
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
