// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "unit-support.h"

#include "ns3/rdma-result-folder.h"
#include "ns3/rdma-scenario.h"

#include <csignal>
#include <cstdio>
#include <fcntl.h>
#include <map>
#include <sstream>
#include <sys/wait.h>
#include <utility>

namespace
{

int g_renamesUntilKill = 0;

} // namespace

/// Takes the place of the C library's, so that a test can die at each step of a change.
extern "C" int
rename(const char* from, const char* to) noexcept // NOLINT(readability-inconsistent-*)
{
    if (std::exchange(g_renamesUntilKill, g_renamesUntilKill - (g_renamesUntilKill > 0 ? 1 : 0)) ==
        1)
    {
        raise(SIGKILL);
    }
    return renameat(AT_FDCWD, from, AT_FDCWD, to);
}

namespace
{

using namespace ns3::rdma;

class ResultFolders : public testing::Test
{
  protected:
    using Texts = std::map<std::string, std::string>;

    void TearDown() override
    {
        std::filesystem::remove_all(m_path);
    }

    void Write(const Texts& texts) const
    {
        std::vector<ResultFile> files;
        for (const auto& entry : texts)
        {
            files.push_back({entry.first, [&](std::ostream& out) { out << entry.second; }});
        }
        Open().Write(files, {});
    }

    ResultFolder Open() const
    {
        return ResultFolder(m_path, [](const std::string&) {});
    }

    /// @return The visible files, with nothing for the content of JSON.
    Texts Read(const std::string& subfolder = "") const
    {
        Texts texts;
        for (const auto& entry : std::filesystem::directory_iterator(m_path / subfolder))
        {
            if (const std::string name = entry.path().filename();
                entry.is_regular_file() && name[0] != '.')
            {
                std::ostringstream text;
                text << std::ifstream(entry.path()).rdbuf();
                texts[name] = entry.path().extension() == ".json" ? "" : text.str();
            }
        }
        return texts;
    }

    bool IsKilledAt(int renames, const Texts& texts) const
    {
        const pid_t child = fork();
        if (child == 0)
        {
            g_renamesUntilKill = renames;
            Write(texts);
            _exit(0);
        }
        int status = 0;
        waitpid(child, &status, 0);
        return WIFSIGNALED(status);
    }

    const TempFile m_name{""};
    const std::filesystem::path m_path{m_name.GetPath() + ".results"};
};

TEST_F(ResultFolders, AreOldOrMarkedWhereverAKillComesAndTheNextRunFinishesTheChange)
{
    const Texts before{{"a", "old"}, {"b", "old"}, {"c", "mine"}, {"run.json", ""}};
    int marked = 0;
    for (int renames = 1;; ++renames)
    {
        SCOPED_TRACE(renames);
        std::filesystem::remove_all(m_path);
        Write({{"a", "old"}, {"b", "old"}});
        std::ofstream(m_path / "c") << "mine";
        const bool isKilled = IsKilledAt(renames, {{"a", "new"}, {"c", "new"}});
        if (Read() == before)
        {
            continue;
        }
        EXPECT_EQ(Read().count("RESULTS-INCOMPLETE.json"), isKilled ? 1 : 0);
        Open();
        EXPECT_EQ(Read(),
                  (Texts{{"a", "new"}, {"c", "new"}, {"c.orig", "mine"}, {"run.json", ""}}));
        EXPECT_EQ(Read("earlier-results/1"), (Texts{{"a", "old"}, {"b", "old"}, {"run.json", ""}}));
        if (!isKilled)
        {
            break;
        }
        ++marked;
    }
    EXPECT_GE(marked, 7) << "three files go, one is renamed and three come";
}

TEST_F(ResultFolders, LoseOnlyTheFileWhoseWriterRunsOutOfMemory)
{
    Write({{"a", "old"}});
    EXPECT_THROW(Open().Write({{"a", [](std::ostream&) { throw std::bad_alloc(); }},
                               {"b", [](std::ostream& out) { out << "new"; }}},
                              {}),
                 std::runtime_error);
    EXPECT_EQ(Read(), (Texts{{"RESULTS-INCOMPLETE.json", ""}, {"b", "new"}, {"run.json", ""}}));
    EXPECT_EQ(Read("earlier-results/1").at("a"), "old");
}

TEST_F(ResultFolders, GiveAScriptsScenarioItsInputs)
{
    Scenario scenario;
    {
        const TempFile flows("1\n0 1 3 100 1234 0\n");
        scenario =
            ReadScenario(R"({"topology": {"kind": "star", "hosts": 2}, "flows": {"file": ")" +
                             std::filesystem::path(flows.GetPath()).filename().string() + "\"}}",
                         "s.json",
                         testing::TempDir());
        const RunResults results;
        Open().Write(ListResultFiles(results, scenario.json), {});
    }
    EXPECT_EQ(scenario.json.find("\"/"), std::string::npos);
    EXPECT_EQ(ReadScenarioFile(m_path / "scenario.json").flows.GetFlows().at(0).bytes, 1234);
}

} // namespace
