// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_RESULT_FOLDER_H
#define RDMA_RESULT_FOLDER_H

#include "ns3/rdma-run-results.h"

#include <filesystem>
#include <functional>
#include <string>

namespace ns3::rdma
{

/// A file, and what fills it.
struct ResultFile
{
    std::string name;
    std::function<void(std::ostream&)> write; ///< Empty for one that is there already.
};

/// @return The files that every run writes, but for its report. They refer to the arguments.
std::vector<ResultFile> ListResultFiles(const RunResults& results, const std::string& scenarioJson);

/**
 * @ingroup gpu-rdma
 * The folder that takes a run's files. Its run.json lists them, so that the next run there can
 * remove those that it does not replace, and nothing else.
 */
class ResultFolder
{
  public:
    static constexpr const char* REPORT = "report.html";

    /**
     * Creates the folder and checks that it can take the results. Earlier ones stay until Write().
     * @throws SetupError if it cannot.
     */
    explicit ResultFolder(std::filesystem::path path);

    /// @return Whether a further file can have this name.
    static bool CanHold(const std::string& name);

    /// @return Where a file grows during the run. Write() gives it its name.
    std::filesystem::path GetStagingPath(const std::string& name) const;

    /**
     * Replaces the earlier results with these files and run.json.
     * @throws std::runtime_error naming the files that failed, after trying all.
     */
    void Write(std::vector<ResultFile> files, const RunCost& cost) const;

  private:
    /// @return Why that failed, or an empty string.
    std::string WriteOne(const ResultFile& file) const;

    std::filesystem::path m_path;
};

} // namespace ns3::rdma

#endif // RDMA_RESULT_FOLDER_H
