// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "rdma-sweep.h"

#include "rdma-child-processes.h"
#include "rdma-exit-status.h"
#include "rdma-interrupts.h"
#include "rdma-single-run.h"

#include "ns3/rdma-result-folder.h"
#include "ns3/rdma-result-table.h"
#include "ns3/rdma-result-text.h"
#include "ns3/rdma-setup-error.h"
#include "ns3/rdma-sweep-report.h"

#include <array>
#include <boost/algorithm/string.hpp>
#include <boost/interprocess/anonymous_shared_memory.hpp>
#include <chrono>
#include <iostream>
#include <map>
#include <set>

namespace ns3::rdma
{

namespace
{

/// What a child tells its parent, in memory that they share. All zeros is a child that told
/// nothing.
struct Digest
{
    static constexpr std::size_t MAX_METRICS = 32;

    int exitStatus;
    bool hasResults;
    WorkStatus status;
    std::array<std::optional<double>, MAX_METRICS> metrics;
    std::size_t sizeCount;
    std::array<SizeClass, MAX_SIZE_CLASSES> sizes;
    std::array<char, 2000> message;

    void SetMessage(const std::string& text)
    {
        message = {};
        text.copy(message.data(), message.size() - 1);
    }

    void SetResults(const RunResults& results)
    {
        const std::vector<Metric> all = ListMetrics(results);
        for (std::size_t i = 0; i < all.size(); ++i)
        {
            metrics.at(i) = all[i].value;
        }
        for (const SizeClass& alike : ClassifyBySize(results.flows))
        {
            sizes.at(sizeCount++) = alike;
        }
        status = results.outcome.status;
        exitStatus = status == WorkStatus::DONE ? EXIT_SUCCESS : EXIT_UNFINISHED;
        SetMessage(DescribeUnfinished(results));
        hasResults = true;
    }
};

class Sweeper
{
  public:
    explicit Sweeper(const ProgramOptions& options)
        : m_options(options),
          m_sweep(PlanSweep(options.sweep)),
          m_shared(
              boost::interprocess::anonymous_shared_memory(m_sweep.runs.size() * sizeof(Digest)))
    {
    }

    /// Reading draws random numbers, so even that is left to children: each run then equals a lone
    /// one.
    void CheckInputs()
    {
        std::vector<std::string> warnings;
        std::optional<std::size_t> firstBad;
        ForEachRun(
            [](const ProgramOptions& options, Digest& digest) {
                digest.SetMessage(boost::join(ReadInput(options).warnings, "\n"));
            },
            [&](std::size_t number, const Digest& digest) {
                if (digest.exitStatus == EXIT_BAD_INPUT)
                {
                    firstBad = std::min(firstBad.value_or(number), number);
                }
                else if (std::vector<std::string> own; digest.exitStatus == EXIT_SUCCESS)
                {
                    boost::split(own, std::string(digest.message.data()), boost::is_any_of("\n"));
                    warnings.insert(warnings.end(), own.begin(), own.end());
                }
                return !firstBad;
            });
        if (firstBad)
        {
            throw SetupError(m_sweep.runs[*firstBad].folder,
                             ": ",
                             GetDigest(*firstBad).message.data());
        }
        for (const std::string& warning : std::set(warnings.begin(), warnings.end()))
        {
            if (!warning.empty())
            {
                Report("warning", warning);
            }
        }
    }

    void Simulate()
    {
        std::size_t ended = 0;
        ForEachRun([](const ProgramOptions& options,
                      Digest& digest) { digest.SetResults(RunOnce(options, false)); },
                   [&](std::size_t number, const Digest& digest) {
                       Enter(digest, m_sweep.runs[number]);
                       ++m_exitStatuses[digest.exitStatus];
                       if (!m_options.quiet)
                       {
                           std::cout << "[" << ++ended << "/" << m_sweep.runs.size() << "] "
                                     << FormatPrintable(m_sweep.runs[number].folder) << ": "
                                     << m_sweep.runs[number].status << std::endl;
                       }
                       return true;
                   });
    }

    const SweepResults& GetResults() const
    {
        return m_sweep;
    }

    /// @return Whether a run has replaced the files in its folder, or some of them.
    bool HasWritten(std::size_t number) const
    {
        return m_sweep.runs[number].hasResults || GetDigest(number).exitStatus == EXIT_FAILURE;
    }

    std::size_t CountEndsWith(int exitStatus)
    {
        return m_exitStatuses[exitStatus];
    }

  private:
    Digest& GetDigest(std::size_t number) const
    {
        return static_cast<Digest*>(m_shared.get_address())[number];
    }

    ProgramOptions GetOptions(const SweepRun& run) const
    {
        ProgramOptions options = m_options;
        options.out = std::filesystem::path(m_options.out) / run.folder;
        options.quiet = true;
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

    void ForEachRun(const std::function<void(const ProgramOptions&, Digest&)>& inChild,
                    const std::function<bool(std::size_t, const Digest&)>& onEnd)
    {
        const auto run = [&](std::size_t number) {
            Digest& digest = GetDigest(number) = {};
            try
            {
                inChild(GetOptions(m_sweep.runs[number]), digest);
            }
            catch (const std::exception& error)
            {
                digest.exitStatus =
                    dynamic_cast<const SetupError*>(&error) != nullptr           ? EXIT_BAD_INPUT
                    : dynamic_cast<const std::runtime_error*>(&error) != nullptr ? EXIT_FAILURE
                                                                                 : EXIT_UNFINISHED;
                digest.SetMessage(error.what());
            }
        };
        RunInChildren(m_sweep.runs.size(),
                      m_options.parallel,
                      run,
                      [&](std::size_t number, const std::string& death) {
                          Digest& digest = GetDigest(number);
                          if (!death.empty())
                          {
                              digest = {};
                              digest.exitStatus = EXIT_UNFINISHED;
                              digest.SetMessage(death);
                          }
                          return onEnd(number, digest);
                      });
    }

    static void Enter(const Digest& digest, SweepRun& run)
    {
        run.hasResults = digest.hasResults;
        run.status = digest.hasResults ? ToString(digest.status) : "failed";
        run.message = digest.message.data();
        run.sizes.assign(digest.sizes.begin(), digest.sizes.begin() + digest.sizeCount);
        for (std::size_t i = 0; i < run.metrics.size(); ++i)
        {
            run.metrics[i].value = digest.metrics.at(i);
        }
    }

    const ProgramOptions& m_options;
    SweepResults m_sweep;
    boost::interprocess::mapped_region m_shared;
    std::map<int, std::size_t> m_exitStatuses;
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

} // namespace

int
RunSweep(const ProgramOptions& options)
{
    const auto start = std::chrono::steady_clock::now();
    Sweeper sweeper(options);
    sweeper.CheckInputs();
    const ResultFolder folder(options.out);
    sweeper.Simulate();

    const SweepResults& sweep = sweeper.GetResults();
    const std::size_t runs = sweep.runs.size();
    if (sweeper.CountEndsWith(EXIT_BAD_INPUT) == runs)
    {
        throw SetupError(sweep.runs.front().folder, ": ", sweep.runs.front().message);
    }
    if (std::all_of(sweep.runs.begin(), sweep.runs.end(), [](const SweepRun& run) {
            return run.status == "not-run";
        }))
    {
        Report("unfinished", "the sweep was interrupted before its first run");
        return EXIT_UNFINISHED;
    }
    if (!options.quiet)
    {
        PrintSweepTable(std::cout << "\n", sweep);
    }
    std::vector<ResultFile> files{
        {"sweep.csv", [&](std::ostream& out) { WriteSweepCsv(out, sweep); }},
        {"sweep-means.csv", [&](std::ostream& out) { WriteSweepMeansCsv(out, sweep); }},
        {ResultFolder::REPORT, [&](std::ostream& out) { WriteSweepReport(out, sweep); }}};
    for (std::size_t i = 0; i < runs; ++i)
    {
        if (sweeper.HasWritten(i))
        {
            files.push_back({sweep.runs[i].folder + "/run.json", nullptr});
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

    const std::size_t done = sweeper.CountEndsWith(EXIT_SUCCESS);
    if (done == runs)
    {
        return EXIT_SUCCESS;
    }
    Report("unfinished", DescribeTrouble(sweep.runs, done));
    return sweeper.CountEndsWith(EXIT_FAILURE) > 0 ? EXIT_FAILURE : EXIT_UNFINISHED;
}

} // namespace ns3::rdma
