// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef UNIT_SUPPORT_H
#define UNIT_SUPPORT_H

#include "ns3/rdma-setup-error.h"

#include <filesystem>
#include <fstream>
#include <gtest/gtest.h>
#include <string>
#include <unistd.h>

/// A file that exists for as long as this object does.
class TempFile
{
  public:
    explicit TempFile(const std::string& content)
        : m_path(testing::TempDir() + "gpu-rdma-XXXXXX")
    {
        close(mkstemp(m_path.data()));
        std::ofstream(m_path, std::ios::binary) << content;
    }

    ~TempFile()
    {
        unlink(m_path.c_str());
    }

    TempFile(const TempFile&) = delete;
    TempFile& operator=(const TempFile&) = delete;

    const std::string& GetPath() const
    {
        return m_path;
    }

  private:
    std::string m_path;
};

/// Succeeds if a function throws a SetupError whose message holds this text.
template <typename Function>
testing::AssertionResult
IsRefused(const Function& function, const std::string& part)
{
    try
    {
        function();
    }
    catch (const ns3::rdma::SetupError& error)
    {
        const bool holds = std::string(error.what()).find(part) != std::string::npos;
        return testing::AssertionResult(holds)
               << "the message is: " << error.what() << "\nexpected in it: " << part;
    }
    return testing::AssertionFailure() << "accepted; expected: " << part;
}

#endif // UNIT_SUPPORT_H
