// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#include "unit-support.h"

#include "ns3/rdma-nccl-log.h"

#include <boost/algorithm/string.hpp>

namespace nccl_log_test
{

using namespace ns3::rdma;

const std::string LOG =
    R"(# nThread 1 nGpus 1 minBytes 8 maxBytes 1048576 step: 2(factor) warmup iters: 5 iters: 20
# Collective test starting: broadcast_perf
#  Rank  0 Group  0 Pid    101 on     node-a device  0 [0x19] NVIDIA H200
#  Rank  1 Group  0 Pid    102 on     node-a device  1 [0x3b] NVIDIA H200
#  Rank  2 Group  0 Pid    201 on     node-b device  0 [0x19] NVIDIA H200
#  Rank  3 Group  0 Pid    202 on     node-b device  1 [0x3b] NVIDIA H200
node-a:101:111 [0] NCCL INFO NCCL_PROTO set by environment to LL128
#       size         count      type   redop    root     time   algbw   busbw #wrong
           0             0     float    none       2     0.20    0.00    0.00      0
           8             2     float    none       2    12.50    0.00    0.00      0
     1048576        262144     float    none       2    50.00   20.97   20.97    N/A
# Avg bus bandwidth    : 6.99
)";

NcclLog
Read(const std::string& text)
{
    return ReadNcclLog(TempFile(text).GetPath());
}

TEST(NcclLog, GivesTheSetUpAndTheTimesHoweverItWasSaved)
{
    const auto prefix = [](const std::string& word) {
        return word + boost::replace_all_copy(LOG, "\n", "\n" + word);
    };
    for (const std::string& text :
         {LOG,
          "\xEF\xBB\xBF\r\n" +
              boost::replace_all_copy(boost::replace_all_copy(boost::to_upper_copy(LOG), " ", "\t"),
                                      "\n",
                                      " # a note\r\n\r\n"),
          prefix("[1,0]<stdout>:"),
          prefix("0: ")})
    {
        const NcclLog log = Read(text);
        EXPECT_EQ(log.kind, CollectiveKind::BROADCAST);
        EXPECT_EQ(std::tuple(log.ranks, log.hosts, log.root), std::tuple(4U, 2U, 2U));
        EXPECT_EQ(log.environment.at("NCCL_PROTO"), "ll128");
        ASSERT_EQ(log.rows.size(), 2);
        EXPECT_EQ(log.rows[0].microseconds, 12.5);
        EXPECT_EQ(std::tuple(log.rows[1].bytes, log.rows[1].microseconds),
                  std::tuple(1048576U, 50.0));
    }
}

TEST(NcclLog, FindsTheTimeAmongOtherVersionsColumns)
{
    for (const char* row : {"4000 1000 float sum 2.0 2.00 3.00 1e-07",
                            "4000 1000 2.0 2.00 3.00 0e+00",
                            "4000,2.0,2.00,3.00"})
    {
        const NcclLog log = Read(row);
        EXPECT_EQ(log.rows.at(0).microseconds, 2) << row;
        EXPECT_EQ(log.rows.at(0).busFactor, 1.5) << row;
    }
}

TEST(NcclLog, NamesTheLineAndTheCause)
{
    EXPECT_TRUE(
        IsRefused([] { Read("\n4000 1000 float sum -1 9.0 2.00 3.00"); }, "line 2: no time"));
    EXPECT_TRUE(IsRefused([] { Read(LOG + "# Collective test starting: alltoall_perf"); },
                          "a second test"));
    EXPECT_TRUE(IsRefused([] { Read("Segmentation fault"); }, "no rows"));
}

} // namespace nccl_log_test
