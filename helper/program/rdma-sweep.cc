// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-sweep.h"

#include "rdma-child-processes.h"
#include "rdma-exit-status.h"
#include "rdma-fingerprint.h"
#include "rdma-interrupts.h"
#include "rdma-single-run.h"

#include "ns3/rdma-memory-need.h"
#include "ns3/rdma-result-folder.h"
#include "ns3/rdma-result-text.h"
#include "ns3/rdma-setup-error.h"
#include "ns3/rdma-sweep-curves.h"
#include "ns3/rdma-sweep-point.h"
#include "ns3/rdma-sweep-report.h"

#include <boost/algorithm/string.hpp>
#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <chrono>
#include <iostream>
#include <map>
#include <set>

namespace ns3::rdma
{

namespace json = boost::json;

namespace
{

/// Runs a child's work. @return What that found, or else an "exit" status and a "message".
std::string
Answer(const std::function<json::object()>& work)
{
    const auto fail = [](int status, const char* message) {
        return json::serialize(json::object{{"exit", status}, {"message", message}});
    };
    try
    {
        return json::serialize(work());
    }
    catch (const SetupError& error)
    {
        return fail(EXIT_BAD_INPUT, error.what());
    }
    catch (const std::bad_alloc&)
    {
        return fail(EXIT_FAILURE, OUT_OF_MEMORY);
    }
    catch (const std::exception& error)
    {
        return fail(EXIT_FAILURE, error.what());
    }
}

/// @return A child's answer, with a death as a failure. It is null after an interrupt.
json::value
ParseAnswer(const ChildEnd& end)
{
    if (!end.death.empty())
    {
        return {{"exit", EXIT_UNFINISHED}, {"message", end.death}};
    }
    json::parse_options options;
    options.allow_invalid_utf8 = true;
    return end.answer.empty() ? json::value() : json::parse(end.answer, {}, options);
}

/// @return What the children may need together. A tenth is left for errors of the estimates.
uint64_t
GetMemoryBudget()
{
    return GetAvailableMemory() / 10 * 9;
}

class Sweeper
{
  public:
    explicit Sweeper(const ProgramOptions& options)
        : m_options(options),
          m_sweep(PlanSweep(options.sweep)),
          m_checks(m_sweep.runs.size())
    {
    }

    /// Reading draws random numbers, so even that is left to children: each run then equals a lone
    /// one.
    void CheckInputs()
    {
        std::set<std::string> warnings;
        std::map<std::size_t, std::string> refusals;
        // What reading takes is known only from the first, which therefore goes alone.
        std::optional<uint64_t> peak;
        const auto onEnd = [&](std::size_t number, const ChildEnd& end) {
            peak = std::max(peak.value_or(0), end.peakResidentBytes);
            const json::value answer = ParseAnswer(end);
            if (answer.is_object() && !answer.as_object().contains("exit"))
            {
                m_checks[number] = {std::string(answer.at("fingerprint").as_string()),
                                    answer.at("memory").to_number<uint64_t>()};
                Collect(answer.at("warnings"), warnings);
                Collect(answer.at("inputs"), m_inputs);
            }
            else if (answer.is_object() && answer.at("exit") == EXIT_BAD_INPUT)
            {
                refusals[number] = answer.at("message").as_string();
            }
            return refusals.empty();
        };
        RunInChildren({m_sweep.runs.size(),
                       [&](std::size_t) { return peak.value_or(UINT64_MAX); },
                       [&](std::size_t number) { return Answer([&] { return Check(number); }); },
                       onEnd},
                      m_options.CountRunsAtOnce(),
                      GetMemoryBudget());
        if (!refusals.empty())
        {
            const auto& [number, message] = *refusals.begin();
            throw SetupError(m_sweep.runs[number].folder, ": ", message);
        }
        for (const std::string& warning : warnings)
        {
            Report("warning", warning);
        }
    }

    /// Takes over the runs that the folder already has, and tells it of the rest.
    void Resume(const ResultFolder& folder)
    {
        std::vector<std::string> all;
        std::set<std::string> kept;
        for (std::size_t number = 0; number < m_sweep.runs.size(); ++number)
        {
            SweepRun run = m_sweep.runs[number];
            all.push_back(run.folder);
            if (ReadSweepPoint(GetOptions(number).out, run) && !run.fingerprint.empty() &&
                run.fingerprint == m_checks[number].fingerprint)
            {
                kept.insert(run.folder);
                m_sweep.runs[number] = std::move(run);
            }
            else
            {
                m_pending.push_back(number);
            }
        }
        for (const std::string& input : m_inputs)
        {
            folder.Spare(input);
        }
        folder.ExpectRuns(all, kept);
        if (!m_options.quiet && !kept.empty())
        {
            std::cout << "Keeping " << kept.size() << " of " << all.size()
                      << " runs, which are finished and unchanged" << std::endl;
        }
    }

    void Simulate(const ResultFolder& folder)
    {
        std::size_t ended = m_sweep.runs.size() - m_pending.size();
        const auto getStaged = [&](std::size_t task) {
            return folder.GetStagingPath(Concat("run-", m_pending[task] + 1));
        };
        const auto run = [&](std::size_t task) {
            return Answer([&] { return Run(m_pending[task], getStaged(task)); });
        };
        // No estimate knows how long queues will get, but the runs that have ended tell.
        uint64_t excess = 0;
        const auto getNeed = [&](std::size_t task) {
            const std::optional<uint64_t> estimate = m_checks[m_pending[task]].memory;
            return estimate ? *estimate + excess : UINT64_MAX;
        };
        const auto onEnd = [&](std::size_t task, const ChildEnd& end) {
            excess += end.peakResidentBytes - std::min(end.peakResidentBytes, getNeed(task));
            SweepRun& own = m_sweep.runs[m_pending[task]];
            Enter(ParseAnswer(end), getStaged(task), folder, own);
            if (!m_options.quiet && own.status != "not-run")
            {
                std::cout << "[" << ++ended << "/" << m_sweep.runs.size() << "] "
                          << FormatPrintable(own.folder) << ": " << own.status << std::endl;
            }
            return true;
        };
        RunInChildren({m_pending.size(), getNeed, run, onEnd},
                      m_options.CountRunsAtOnce(),
                      GetMemoryBudget());
    }

    const SweepResults& GetResults() const
    {
        return m_sweep;
    }

    /// @return Whether there were runs to make, and an interrupt came before any of them ended.
    bool HasNothingNew() const
    {
        return !m_pending.empty() &&
               std::all_of(m_pending.begin(), m_pending.end(), [&](std::size_t number) {
                   return m_sweep.runs[number].status == "not-run";
               });
    }

    /// @return Whether a run has files in its folder, even if not all.
    bool HasFiles(const SweepRun& run) const
    {
        return run.hasResults || m_admitted.count(run.folder) > 0;
    }

    std::size_t CountFailuresWith(int exitStatus)
    {
        return m_failures[exitStatus];
    }

  private:
    /// What reading a run's input told, if that came to an end.
    struct InputCheck
    {
        std::string fingerprint;
        std::optional<uint64_t> memory;
    };

    static void Collect(const json::value& list, std::set<std::string>& texts)
    {
        for (const json::value& text : list.as_array())
        {
            texts.emplace(text.as_string());
        }
    }

    ProgramOptions GetOptions(std::size_t number) const
    {
        const SweepRun& run = m_sweep.runs[number];
        ProgramOptions options = m_options;
        options.sweep.clear();
        options.out = std::filesystem::path(m_options.out) / run.folder;
        options.quiet = true;
        options.overrides.swept = m_sweep.keys;
        for (std::size_t i = 0; i < m_sweep.keys.size(); ++i)
        {
            // A swept attribute must also win over --ns3::, or all runs would be alike.
            const std::string& key = m_sweep.keys[i];
            if (boost::contains(key, "::"))
            {
                options.overrides.attributes.emplace_back(
                    boost::ierase_first_copy(key, "attributes."),
                    run.values[i]);
            }
            else
            {
                options.overrides.keys.emplace_back(key, run.values[i]);
            }
        }
        return options;
    }

    /// Runs in a child.
    json::object Check(std::size_t number) const
    {
        const ProgramOptions options = GetOptions(number);
        const Scenario scenario = ReadInput(options);
        json::array inputs;
        inputs.emplace_back(scenario.json.GetSource().string());
        for (const auto& [name, input] : scenario.json.GetInputs())
        {
            inputs.emplace_back(input.source.string());
        }
        return {{"fingerprint", m_fingerprinter.Take(options, scenario)},
                {"memory", EstimateMemory(scenario)},
                {"warnings", json::array(scenario.warnings.begin(), scenario.warnings.end())},
                {"inputs", inputs}};
    }

    /// Runs in a child.
    json::object Run(std::size_t number, const std::filesystem::path& staged) const
    {
        ProgramOptions options = GetOptions(number);
        options.out = staged;
        const Scenario scenario = ReadInput(options);
        const std::string fingerprint = m_fingerprinter.Take(options, scenario);
        if (const std::string& checked = m_checks[number].fingerprint;
            !checked.empty() && checked != fingerprint)
        {
            throw SetupError("its input has changed since the sweep began");
        }
        RunOnce(options, scenario, fingerprint);
        return {};
    }

    /// Gives an ended run its folder, and reads its results from there.
    void Enter(const json::value& answer,
               const std::filesystem::path& staged,
               const ResultFolder& folder,
               SweepRun& run)
    {
        const auto fail = [&](int exitStatus, std::string message) {
            run = {run.values, run.folder, "failed", std::move(message)};
            boost::replace_all(run.message, staged.string(), run.folder);
            ++m_failures[exitStatus];
        };
        // A child that died after writing all has lost nothing.
        if (!ReadSweepPoint(staged, run) && answer.is_object())
        {
            const bool says = answer.as_object().contains("exit");
            fail(says ? answer.at("exit").to_number<int>() : EXIT_FAILURE,
                 says ? std::string(answer.at("message").as_string()) : "its results are missing");
        }
        try
        {
            if (std::filesystem::exists(staged / "run.json"))
            {
                folder.AdmitRun(staged, run.folder);
                m_admitted.insert(run.folder);
            }
            std::filesystem::remove_all(staged);
        }
        catch (const std::filesystem::filesystem_error& error)
        {
            fail(EXIT_FAILURE, "its folder cannot be written: " + error.code().message());
        }
    }

    const ProgramOptions& m_options;
    const Fingerprinter m_fingerprinter;
    SweepResults m_sweep;
    std::vector<InputCheck> m_checks;
    std::set<std::string> m_inputs;
    std::vector<std::size_t> m_pending; ///< The runs that the folder did not have.
    std::set<std::string> m_admitted;
    std::map<int, std::size_t> m_failures; ///< Counts, by exit status.
};

/// Names the first run that is not done, and prefers one that failed.
std::string
DescribeTrouble(const std::vector<SweepRun>& runs, std::size_t done)
{
    const auto getRank = [](const SweepRun& run) {
        return run.status == "failed" ? 0 : run.status != "done" ? 1 : 2;
    };
    const SweepRun& first =
        *std::min_element(runs.begin(), runs.end(), [&](const SweepRun& a, const SweepRun& b) {
            return getRank(a) < getRank(b);
        });
    return Concat(runs.size() - done,
                  " of ",
                  runs.size(),
                  " runs; ",
                  first.folder,
                  ": ",
                  first.message.empty() ? "the sweep was interrupted" : first.message);
}

int
ReportEarlyInterrupt()
{
    Report("unfinished", "the sweep was interrupted before its first run, so nothing was written");
    return EXIT_UNFINISHED;
}

} // namespace

int
RunSweep(const ProgramOptions& options)
{
    const auto start = std::chrono::steady_clock::now();
    CatchInterrupts();
    Sweeper sweeper(options);
    sweeper.CheckInputs();
    if (IsInterrupted())
    {
        return ReportEarlyInterrupt();
    }
    const ResultFolder folder = OpenResultFolder(options);
    sweeper.Resume(folder);
    sweeper.Simulate(folder);

    const SweepResults& sweep = sweeper.GetResults();
    if (sweeper.CountFailuresWith(EXIT_BAD_INPUT) == sweep.runs.size())
    {
        throw SetupError(sweep.runs.front().folder, ": ", sweep.runs.front().message);
    }
    if (sweeper.HasNothingNew())
    {
        return ReportEarlyInterrupt();
    }
    if (!options.quiet)
    {
        PrintSweepTable(std::cout << "\n", sweep);
    }
    std::vector<ResultFile> files{
        {"sweep.csv", [&](std::ostream& out) { WriteSweepCsv(out, sweep); }},
        {"sweep-means.csv", [&](std::ostream& out) { WriteSweepMeansCsv(out, sweep); }},
        {"sweep-curves.csv", [&](std::ostream& out) { WriteSweepCurvesCsv(out, sweep); }},
        {ResultFolder::REPORT, [&](std::ostream& out) { WriteSweepReport(out, sweep); }}};
    std::size_t done = 0;
    for (const SweepRun& run : sweep.runs)
    {
        done += run.status == ToString(WorkStatus::DONE) ? 1 : 0;
        if (sweeper.HasFiles(run))
        {
            files.push_back({run.folder + "/run.json", nullptr});
        }
    }
    folder.Write(files,
                 {options.engine,
                  std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count(),
                  {}});
    if (!options.quiet)
    {
        std::cout << "Results are in " << FormatPrintable(options.out) << "; open "
                  << ResultFolder::REPORT << " there" << std::endl;
    }

    if (done == sweep.runs.size())
    {
        return EXIT_SUCCESS;
    }
    Report("unfinished", DescribeTrouble(sweep.runs, done));
    return sweeper.CountFailuresWith(EXIT_FAILURE) > 0 ? EXIT_FAILURE : EXIT_UNFINISHED;
}

} // namespace ns3::rdma
