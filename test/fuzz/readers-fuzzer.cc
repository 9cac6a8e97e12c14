// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

// Feeds each reader through a file. The first byte of the input chooses the reader, unless
// GPU_RDMA_FUZZ_READER gives it.

#include "ns3/rdma-aicb-file.h"
#include "ns3/rdma-cdf-file.h"
#include "ns3/rdma-chakra-file.h"
#include "ns3/rdma-flow-file.h"
#include "ns3/rdma-goal-file.h"
#include "ns3/rdma-hpcc-config.h"
#include "ns3/rdma-model-config.h"
#include "ns3/rdma-nccl-log.h"
#include "ns3/rdma-topology-file.h"
#include "ns3/rdma-topology-helpers.h"

#include <cstdlib>
#include <fstream>
#include <string_view>

using namespace ns3;
using namespace ns3::rdma;

namespace
{

void
Read(char kind, const std::string& path, std::vector<std::string>& warnings)
{
    switch (kind)
    {
    case 't':
    case 'p':
        ReadTopologyFile(path, warnings);
        break;
    case 'f':
    case 'r':
        ReadFlowFile(path,
                     StarHelper(8, DataRate("1Gbps"), Time(0)).Build(),
                     {kind == 'r' ? FlowDialect::NS3_RDMA : FlowDialect::BY_FIELDS, 1000, true});
        break;
    case 'm':
        ReadFlowFile(path, FatTreeHelper(4, DataRate("1Gbps"), Time(0)).Build());
        break;
    case 'c':
        ReadCdfFile(path);
        break;
    case 'n':
        ReadNcclLog(path);
        break;
    case 'j':
        ReadModelConfig(path);
        break;
    case 'g':
        ReadGoalFile(path);
        break;
    case 'a':
        ReadAicbFile(path, 8, warnings, {{{2, 4}}});
        break;
    case 'k':
        for (const char* name : {"ranks.0.et", "ranks.1.et"})
        {
            std::ofstream(name, std::ios::binary) << std::ifstream(path, std::ios::binary).rdbuf();
        }
        ReadChakraFiles("ranks", warnings, {{2}});
        break;
    case 'y':
        std::ofstream("rows") << "MODEL\n2\nr -1 1 ALLGATHER 64 1 NONE 0 1 NONE 0 1\n"
                                 "r -1 1 ALLREDUCE 65536 1 ALLTOALL 640 1 NONE 0 1";
        ReadScenario(R"({"topology": {"kind": "star", "hosts": 8}, "jobs": [{"trace": {"format":
                         "astra-sim", "path": "rows", "system": "input", "logicalTopology": "input"}}]})",
                     "scenario",
                     ".");
        break;
    case 'h':
        ReadHpccConfig(path,
                       {{{"topology", R"({"kind": "star", "hosts": 2})"}, {"flows", "[]"}}, {}});
        break;
    default:
        ReadScenarioFile(path);
    }
}

} // namespace

extern "C" int
LLVMFuzzerTestOneInput(const char* data, std::size_t size)
{
    [[maybe_unused]] static const bool isSetUp = (Time::SetResolution(Time::PS), true);
    if (size == 0)
    {
        return 0;
    }
    std::ofstream("input", std::ios::binary) << std::string_view(data + 1, size - 1);
    std::vector<std::string> warnings;
    try
    {
        static const char* const only = std::getenv("GPU_RDMA_FUZZ_READER");
        Read(only != nullptr ? only[0] : data[0], "input", warnings);
    }
    catch (const SetupError&)
    {
        return 0;
    }
    return 0;
}
